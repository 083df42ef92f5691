"""A running game kept in step with its store: each change reaches both or neither.

A command writes to the game through its journal. `commit` turns the journal into a delta of
records and appends it to the history; `travel` applies deltas backwards or forwards, for undo and
redo. If anything fails part-way, the game is rebuilt from the store. A save from disk is untrusted,
so its state is validated when it is opened, and each of its deltas when that is applied.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import attrs

from ccdsl import syntax
from ccdsl.compile.program import Session, compile_packs
from ccdsl.compile.units import Compiled, placed
from ccdsl.engine.bookkeeping import SEED, VARIABLES
from ccdsl.engine.game import WORLD_ID, Game
from ccdsl.engine.records import Delta, Record
from ccdsl.engine.trace import Step
from ccdsl.errors import Diagnostic, Error, Source, mistake
from ccdsl.limits import NUMBER_BOUND, NUMBER_DIGITS
from ccdsl.model.types import Names
from ccdsl.packs.loading import Sources
from ccdsl.saves import soundness
from ccdsl.saves.history import Entry, Explanation
from ccdsl.saves.migration import Migration
from ccdsl.saves.store import Store
from ccdsl.syntax import nodes
from ccdsl.table.running.table_chance import TableChance, Tape
from ccdsl.table.running.table_tactics import TableTactics
from ccdsl.table.telling.tracing import TableTrace
from ccdsl.text_layout import Line

_MOST_COMPILED = 256  # A page tries out each of a creature's moves on each target, at each click.


class StaleRules(Error):
    """The rules kept in a save do not pass this version's checks."""


class Play:
    """`key in play` tells whether a name needs no quotes in a command."""

    session: Session
    uncommitted: frozenset[tuple[int, str]] = frozenset()  # What a waiting command has written.

    def __init__(self, store: Store) -> None:
        self.store, self.chance = store, TableChance()
        self._is_untrusted = store.path is not None
        with store.reading():
            self._unchecked = store.length()  # History up to here needs validating.

    @classmethod
    def new(cls, sources: Sources, seed: int) -> Play:
        records = Session(compile_packs(sources), TableChance()).codec.records
        if abs(seed) >= NUMBER_BOUND:
            raise mistake(f"A seed can have at most {NUMBER_DIGITS} digits.")
        records[WORLD_ID]["data"][SEED.key] = seed
        play = cls(Store.new(sources, records, seed))
        play.restore()
        return play

    @property
    def game(self) -> Game:
        return self.session.game

    @property
    def sources(self) -> Sources:
        return self.session.program.sources

    def __contains__(self, key: object) -> bool:
        rules = self.game.ruleset
        known = (self.game.present, rules.things, rules.enum_values, rules.tables, rules.events)
        return any(key in names for names in known)

    def migrate(self, sources: Sources, trace: TableTrace | None = None) -> list[str]:
        """Put the game under other rules, by journalled writes, and list what had to be parked."""
        before = self.session
        program = compile_packs(sources, is_edit=sources.texts.keys() <= self.sources.texts.keys())
        self.adopt(Session(program, self.chance, before.codec.records))
        return self._fit(before, trace)

    def carry_over(self, sources: Sources) -> list[str]:
        """Do as `migrate` does, for a stored game that cannot be opened on its own rules."""
        program, records = compile_packs(sources), self.store.load()
        soundness.check_records(records, program.ruleset)
        self.adopt(Session(program, self.chance, records))
        parked = self._fit(Session(program, TableChance()), None)
        soundness.check_game(self.session.codec)
        return parked

    def _fit(self, before: Session, trace: TableTrace | None) -> list[str]:
        self.game.trace = trace or TableTrace(self.game)
        with self.session.transaction():
            return Migration(self.session.codec, before.codec).run()

    def adopt(self, session: Session) -> None:
        self.session, self.chance.game = session, session.game
        self.tactics = session.game.improviser = TableTactics(session)
        self._compiled: dict[object, Compiled] = {}

    def compiled(self, node: nodes.Statement | nodes.Option) -> Compiled:
        """Compile a command. The result is cached until the things or variables in play change."""
        key = (node.span, self.game.movements, *VARIABLES.of(self.game.world).items())
        if key not in self._compiled:
            if len(self._compiled) == _MOST_COMPILED:
                self._compiled.clear()
            self._compiled[key] = self.session.command(node)
        return self._compiled[key]

    def take_back(self, before: Session) -> None:
        """Drop whatever a command that began on `before` has not committed."""
        self.game.rollback(0)
        if self.sources != self.store.sources(self.store.rules):
            self.adopt(before)

    def restore(self) -> None:
        """Rebuild the game from the store."""
        with self.store.reading():
            self._open_on(self.store.load())

    def _open_on(self, records: dict[int, Record], is_edit: bool = False) -> None:
        sources = self.store.sources(self.store.rules)
        try:
            program = compile_packs(sources, is_edit=True) if is_edit else compile_packs(sources)
        except Error as error:
            message = "The rules of that time have mistakes, so the game cannot go back to them."
            raise StaleRules(Diagnostic(None, message), *error.diagnostics) from None
        if self._is_untrusted:
            soundness.check_records(records, program.ruleset)
        self.adopt(Session(program, self.chance, records))
        if self._is_untrusted:
            soundness.check_game(self.session.codec)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Change the store and the game. On any failure, the game is rebuilt from the store."""
        try:
            with self.store.writing():
                yield
        except BaseException:
            self.restore()
            raise

    def commit(
        self,
        text: str,
        answers: list[str],
        lines: list[Line],
        why: Explanation,
        matters: bool,
        keeps_undone: bool = False,
        lines_for_players: Sequence[Line] = (),
    ) -> bool:
        """Add the command to the history, unless it wrote nothing and `matters` is false."""
        store, codec, journal = self.store, self.session.codec, self.game.journal
        new_rules = self.sources != store.sources(store.rules)
        if not (journal or matters or new_rules):
            return False
        with self.writing():
            delta = codec.delta(journal)
            if not (delta.writes or matters or new_rules):
                codec.forget(delta)
                journal.clear()
                return False
            rules = (store.rules, store.add_rules(self.sources) if new_rules else store.rules)
            self._unchecked = min(self._unchecked, store.position)
            entry = Entry(text, delta, rules, answers, lines, why, list(lines_for_players))
            store.append(entry, keeps_undone)
            if store.length() > store.position:
                self._unchecked = store.length()
            delta.apply_to(codec.records)
            journal.clear()
        return True

    def interpose(self, text: str, lines: list[Line]) -> None:
        """Commit a change of rules ahead of the commands that were undone, and keep those."""
        self.commit(text, [], lines, Explanation(text), matters=True, keeps_undone=True)

    def lift_interposed(self) -> bool:
        """Undo and drop what `interpose` added, so that `redo` runs under its original rules."""
        store, lifted = self.store, False
        while store.position and store.entry(store.position + 1).rules[0] != store.rules:
            with self.writing():
                self.travel(1, forward=False)
                store.replace(store.position + 1, store.position + 1, [])
            lifted = True
        return lifted

    def pending_delta(self) -> Delta:
        """Return what the running command has changed so far, without committing it."""
        delta = self.session.codec.delta(self.game.journal)
        self.session.codec.forget(delta)
        return delta

    def replace(self, first: int, last: int, entries: Sequence[Entry]) -> None:
        """Rewrite part of the history. The new entries may have come from a save."""
        self.store.replace(first, last, entries)
        self._unchecked = self.store.length() if self._is_untrusted else 0

    def travel(self, count: int, forward: bool, swaps: bool = True) -> list[str]:
        """Undo or redo commands, and return their texts.

        Passing an `amend` swaps the commands before it for their other version, if `swaps`.
        """
        store, texts = self.store, list[str]()
        with self.writing(), store.reading():
            while left := min(count - len(texts), count if forward else store.position):
                texts += self._step(left, forward, stops_at_forks=swaps) or [self._swap(forward)]
        return texts

    def _swap(self, forward: bool) -> str:
        store = self.store
        number = store.position + forward
        amendment = store.entry(number)
        first, other = amendment.fork, amendment.parts
        kept = attrs.evolve(amendment, parts=store.entries(first, number - 1))
        self._step(store.position - first + 1, forward=False)
        self.replace(first, number, [*other, kept])
        self._step(len(other) + forward, forward=True)
        return amendment.text

    def _step(self, count: int, forward: bool, stops_at_forks: bool = False) -> list[str]:
        store, codec, texts = self.store, self.session.codec, []
        earliest = store.position if forward else store.position - count
        in_game, is_trusted = True, earliest >= self._unchecked
        with self.writing(), store.reading():
            for _ in range(count):
                entry = store.entry(store.position + 1 if forward else store.position)
                if entry.fork and stops_at_forks:
                    break
                store.apply(entry.delta, forward)
                store.position += 1 if forward else -1
                store.rules = entry.rules[1] if forward else entry.rules[0]
                in_game = in_game and not entry.changes_rules
                if not in_game:  # The game is rebuilt below, so only its records need to change.
                    entry.delta.apply_to(codec.records, forward)
                elif is_trusted:
                    codec.replay(entry.delta, forward)
                else:
                    soundness.replay_checked(codec, entry.delta, forward)
                for id in () if forward else entry.delta.born:
                    del codec.records[id]
                texts.append(entry.text)
            if not in_game:
                self._open_on(codec.records, is_edit=True)
        return texts

    def records_now(self) -> dict[int, Record]:
        """Return the state as data, with what the running command has done so far."""
        if not self.game.journal:
            return self.session.codec.records
        delta, records = self.pending_delta(), dict(self.session.codec.records)
        for id in {write[0] for write in delta.writes} - delta.born.keys():
            records[id] = {**records[id], "data": dict(records[id]["data"])}
        delta.apply_to(records)
        return records

    def snapshot(self) -> Callable[[], Play]:
        """Return a lazy copy of the game in mid-command, which outlasts the rollback."""
        records = dict(self.records_now())
        written = frozenset((thing.id, key) for thing, key, _ in self.game.journal)

        @cache
        def view() -> Play:
            other = copy.copy(self)
            other.chance, other.uncommitted = TableChance(), written
            other.adopt(Session(self.session.program, other.chance, records))
            return other

        return view

    @contextmanager
    def aside(self) -> Iterator[Step]:
        """Run code against the game, even in mid-command, then roll it back. Yield its trace."""
        game, chance = self.game, self.chance
        mark = len(game.journal)
        before = (game.trace, game.steps, game.settled, game.phase, game.direction, game.depth)
        dice_state = (chance.tape, chance.aside)
        game.trace, chance.tape, chance.aside = TableTrace(game), Tape(), True
        game.begin()
        try:
            yield game.trace.root
        finally:
            game.rollback(mark)
            game.trace, game.steps, game.settled, game.phase, game.direction, game.depth = before
            chance.tape, chance.aside = dice_state

    def look(self, function: Callable[..., object], *values: object) -> tuple[object, Step]:
        with self.aside() as root:
            try:
                return function(*values), root
            except Error as error:
                raise placed(error) from None

    def evaluate(
        self,
        text: Source | nodes.Expr,
        roll: bool = False,
        names: Names = (),
        values: Sequence[object] = (),
    ) -> tuple[object, Step]:
        node = syntax.parse_expression(text, self) if isinstance(text, Source) else text
        return self.look(self.session.expression(node, names, roll), *values)
