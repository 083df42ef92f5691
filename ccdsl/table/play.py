"""A running game kept in step with its store: each change reaches both or neither."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ccdsl import syntax
from ccdsl.check.packs import Sources
from ccdsl.compile.program import Session, compile_packs
from ccdsl.compile.units import placed
from ccdsl.engine.game import WORLD_ID, Game
from ccdsl.engine.records import Delta, Record
from ccdsl.engine.trace import Step
from ccdsl.errors import Error, Source, mistake
from ccdsl.limits import NUMBER_BOUND, NUMBER_DIGITS
from ccdsl.syntax import nodes
from ccdsl.table import savefile, soundness
from ccdsl.table.chance import SEED, TableChance, Tape
from ccdsl.table.explanation import Explanation
from ccdsl.table.narration import TableTrace
from ccdsl.table.outcome import Line
from ccdsl.table.store import Entry, Store


class Play:
    """`key in play` tells whether a name needs no quotes in a command."""

    session: Session

    def __init__(self, store: Store) -> None:
        self.store, self.chance = store, TableChance()
        self._is_inherited = store.path is not None  # Then a stranger may have written it.
        with store.reading():
            self._unchecked = store.length()
        self._restore()

    @classmethod
    def new(cls, sources: Sources, seed: int) -> Play:
        records = Session(compile_packs(sources), TableChance()).codec.records
        if abs(seed) >= NUMBER_BOUND:
            raise mistake(f"A seed can have at most {NUMBER_DIGITS} digits.")
        records[WORLD_ID]["data"][SEED] = seed
        return cls(Store.new(sources, records, seed))

    @classmethod
    def open(cls, path: Path, hold: bool = True) -> Play:
        store = Store(savefile.opened(path, hold), path)
        try:
            play = cls(store)
        except BaseException:
            store.database.close()
            raise
        store.path = path if hold else None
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

    def session_on(self, sources: Sources, records: dict[int, Record]) -> Session:
        return Session(compile_packs(sources), self.chance, records)

    def adopt(self, session: Session) -> None:
        self.session, self.chance.game = session, session.game

    def take_back(self, before: Session) -> None:
        """Drop whatever a command that began on `before` has not committed."""
        self.game.rollback(0)
        if self.sources != self.store.sources(self.store.rules):
            self.adopt(before)

    def _restore(self) -> None:
        with self.store.reading():
            self._open_on(self.store.load())

    def _open_on(self, records: dict[int, Record]) -> None:
        program = compile_packs(self.store.sources(self.store.rules))
        if self._is_inherited:
            soundness.check_records(records, program.ruleset)
        self.adopt(Session(program, self.chance, records))
        if self._is_inherited:
            soundness.check_game(self.session.codec)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Change the store and the game. Whatever interrupts that, the store has the last word."""
        try:
            with self.store.writing():
                yield
        except BaseException:
            self._restore()
            raise

    def commit(
        self, text: str, answers: list[str], lines: list[Line], why: Explanation, matters: bool
    ) -> bool:
        """Make the journalled writes history. Without any, only a command that `matters` is."""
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
            store.append(Entry(text, delta, rules, answers, lines, why))
            delta.apply_to(codec.records)
            journal.clear()
        return True

    def travel(self, count: int, forward: bool) -> list[str]:
        """Undo or redo commands, and return their texts."""
        store, texts = self.store, []
        in_game = store.position - count * (not forward) >= self._unchecked
        with self.writing(), store.reading():
            for _ in range(count):
                entry = store.entry(store.position + forward)
                store.apply(entry.delta, forward)
                store.position += 1 if forward else -1
                store.rules = entry.rules[forward]
                in_game = in_game and entry.rules[0] == entry.rules[1]
                self._replay(entry, forward, in_game)
                texts.append(entry.text)
            if not in_game:
                self._open_on(self.session.codec.records)
        return texts

    def _replay(self, entry: Entry, forward: bool, in_game: bool) -> None:
        """Mend the records, and the game too unless it is to be opened on them afresh."""
        records = self.session.codec.records
        if in_game:
            self.session.codec.replay(entry.delta, forward)
        else:
            entry.delta.apply_to(records, forward)
        for id in () if forward else entry.delta.born:
            del records[id]

    def records_now(self) -> dict[int, Record]:
        """Return the state as data, with what the running command has done so far."""
        codec = self.session.codec
        if not self.game.journal:
            return codec.records
        delta: Delta = codec.delta(self.game.journal)
        codec.forget(delta)
        records = dict(codec.records)
        for id in {write[0] for write in delta.writes} - delta.born.keys():
            records[id] = {**records[id], "data": dict(records[id]["data"])}
        delta.apply_to(records)
        return records

    @contextmanager
    def aside(self) -> Iterator[Step]:
        """Look at the game, even in mid-command, and leave no mark. This gives the look's trace."""
        game, chance = self.game, self.chance
        mark = len(game.journal)
        before = (game.trace, game.steps, game.settled, game.phase, game.direction, game.depth)
        told = (chance.tape, chance.aside)
        game.trace, chance.tape, chance.aside = TableTrace(game), Tape(), True
        game.begin()
        try:
            yield game.trace.root
        finally:
            game.rollback(mark)
            game.trace, game.steps, game.settled, game.phase, game.direction, game.depth = before
            chance.tape, chance.aside = told

    def look(self, function: Callable[..., Any], *values: Any) -> tuple[Any, Step]:
        with self.aside() as root:
            try:
                return function(*values), root
            except Error as error:
                raise placed(error) from None

    def evaluate(
        self, text: Source | nodes.Expr, roll: bool = False, names: Any = (), values: Any = ()
    ) -> tuple[Any, Step]:
        node = syntax.parse_expression(text, self) if isinstance(text, Source) else text
        return self.look(self.session.expression(node, names, roll), *values)
