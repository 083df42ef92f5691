"""The table: one game, the rules that it is played by, and the commands that change either."""

from __future__ import annotations

import os
import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from ccdsl import syntax
from ccdsl.arguments import as_path, require, require_seed, require_text
from ccdsl.engine.actions import rehearsals, roster
from ccdsl.engine.bookkeeping import QUEUE
from ccdsl.engine.game import Game
from ccdsl.engine.records import Record
from ccdsl.errors import Diagnostic, Error, Span, mistake
from ccdsl.model.types import Names
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import SUFFIX, Request
from ccdsl.saves import savefile
from ccdsl.syntax import nodes
from ccdsl.syntax.splitting import whole
from ccdsl.table import players_view, sheets
from ccdsl.table.commands import (
    COMMANDS,
    Call,
    TableCommand,
    as_table_command,
    command_for,
)
from ccdsl.table.confinement import confined
from ccdsl.table.outcome import Outcome
from ccdsl.table.plain_data import plain
from ccdsl.table.requests import Pending, is_back
from ccdsl.table.running.resuming import resume
from ccdsl.table.running.runner import Attempt, Runner
from ccdsl.table.running.scripts import RunningScript
from ccdsl.table.running.stored_game import Play
from ccdsl.table.running.table_tactics import ProgressBar, no_progress_bar
from ccdsl.table.telling.audience import Audience
from ccdsl.table.telling.narrator import narrate
from ccdsl.text_layout import Line

if TYPE_CHECKING:
    from ccdsl.table.simulating.simulation import Fight

PathLike = str | os.PathLike[str]
_STEPS_PER_QUERY, _STEPS_PER_LINE = 2000, 50  # So that a loop of `show` meets the step limit.
_MOST_QUOTED = 50
_NOT_IN_A_RUN = ("undo", "redo", "amend", "load", "save as")
_REHEARSABLE = (nodes.Fire, nodes.Give, nodes.Take, nodes.Advance)


def read_script(path: Path) -> Span:
    source = syntax.read_source(path)
    if path.suffix.lower() == SUFFIX:
        hint = (
            f'A script is a .play file of commands, which can start with `use "{path.name}"`. '
            "To run a pack's examples, use `ccdsl test`."
        )
        raise mistake(f"`{path}` is a pack, not a script.", hint)
    return whole(source)


class Table:
    """A game in progress. Every mistake raises `ccdsl.Error` and changes nothing.

    `packs` are bundled names or paths. With `save`, that file is opened or created, and each
    command is committed to it. With `asks`, a command that needs a choice or real dice waits for
    `answer`; otherwise nobody is there, so choices take their defaults and the table rolls.
    Without `files`, commands cannot save, load or export, and text given to `run` can `use` only
    bundled packs and those that the table was given.

    `notices` has what opening a save had to say, and any move to another file since. `last` is the
    outcome of the latest `run` or `answer`; after an error, it has what the commands before the
    faulty one did.

    >>> table = Table(seed=1)
    >>> table.run("add Ana: creature").lines
    ['Ana joins']
    """

    def __init__(
        self,
        *packs: PathLike | Sources,
        seed: int | None = None,
        save: PathLike | None = None,
        asks: bool = False,
        files: bool = True,
    ) -> None:
        require_seed(seed)
        require("asks", asks, int, "True or False")
        require("files", files, int, "True or False")
        save = None if save is None else as_path("save", save)
        for pack in packs:
            if not isinstance(pack, Sources):
                as_path("pack", pack)
        self.asks, self.files = asks, files
        self.jobs: int | None = 1  # How many processes `sim` may use. None is one for each core.
        self.progress_bar: ProgressBar = no_progress_bar
        self._is_confined = False  # Whether the commands under way are untrusted.
        self.is_untouched = False  # Whether it is only a script's set-up, which `load` may drop.
        self.runner, self.last = Runner(), Outcome()
        self.notices: list[Line] = []
        self._attempt: Attempt | None = None
        self._is_closed = False
        self._waiting: deque[tuple[Span, Path]] = deque()
        self._scripts: list[RunningScript] = []
        self._given = [Request.from_argument(p) for p in packs if not isinstance(p, Sources)]
        if save is None or savefile.is_vacant(save):
            sources = next((pack for pack in packs if isinstance(pack, Sources)), Sources())
            seed = random.getrandbits(48) if seed is None else seed
            self.play = Play.new(sources.plus(*self._given), seed)
            if save is not None:
                self.save_as(save)
        else:
            self.play, self.notices = resume(save, self._given, seed)

    @classmethod
    def copy_of(cls, save: PathLike) -> Table:
        """Open a saved game in memory. The file is never changed, and may be in use."""
        table = cls()
        table.play.store.database.close()
        table.play, table.notices = resume(as_path("save", save), hold=False)
        return table

    def __enter__(self) -> Table:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the save, after checking that it has the whole game."""
        self.cancel()
        self.keep_safe()
        self.play.store.database.close()
        self._is_closed = True

    def keep_safe(self) -> list[Line]:
        """Move the game to a new file if another program has changed its save, and say so."""
        self.play.store.keep_safe()
        return self._take_save_notices()

    def _take_save_notices(self) -> list[Line]:
        news, self.play.store.news = self.play.store.news, []
        self.notices += news
        self.last.lines += news
        return news

    def _require_open(self) -> None:
        if self._is_closed:
            hint = f"Its game is safe in `{self.save}`, which a new table can open."
            raise mistake("This table is closed.", hint if self.save else None)

    # Commands

    def run(self, text: str) -> Outcome:
        """Run one or more commands, each whole or not at all, as far as the first mistake."""
        require_text("text", text)
        span = whole(syntax.text_source("<command>", text))
        return self.run_span(span, Path.cwd(), is_confined=not self.files)

    def run_file(self, path: PathLike) -> Outcome:
        """Run a script. Its paths are relative to it, and it must use all the dice it queues."""
        self.last = Outcome()
        span = read_script(path := as_path("path", path))
        outcome = self.run_span(span, path.absolute().parent)
        if not outcome.pending:
            self.require_no_queued_faces(span)
        return outcome

    def run_span(self, span: Span, base: Path, is_confined: bool = False) -> Outcome:
        """Run the commands in part of a source, with paths relative to `base`."""
        self.last = Outcome(pending=self.pending)
        self._require_open()
        commands = syntax.split_commands(span)
        if self._attempt is None:
            self._is_confined = is_confined
            self._waiting = deque((command, base) for command in commands)
            return self._run_waiting()
        with self.viewing():
            for command in commands:
                self._start(command, base)
        return self.last

    @property
    def pending(self) -> Pending | None:
        """What the table is waiting to be told. Until then, it runs only read-only commands."""
        return self._attempt.paused.request if self._attempt and self._attempt.paused else None

    @property
    def pending_for_players(self) -> Pending | None:
        """`pending` less what the players may not read, or None if only the GM may be asked."""
        return self._attempt.request_for_players if self._attempt and self.pending else None

    def answer(self, answer: object = None) -> Outcome:
        """Answer what is `pending`, as typed text or as a value, and go on.

        An answer that does not fit raises an error, and the request is still pending. The answer
        `back` takes back the one before, whose request is then pending again.
        """
        attempt, self.last = self._attempt, Outcome(pending=self.pending)
        self._require_open()
        if attempt is None or attempt.paused is None:
            raise mistake("Nothing is waiting for an answer.")
        place = attempt.paused.place
        if is_back(attempt.paused.request, answer):
            return self._go_back(attempt)
        attempt.tape.answers[place : place + 1] = [attempt.paused.request.recorded(answer)]
        self._attempt = self.last.pending = None
        try:
            with self._scripts_whole():
                self._try(attempt)
        finally:
            self._take_save_notices()
        return self._run_waiting()

    def _go_back(self, attempt: Attempt) -> Outcome:
        tape = attempt.tape
        if not tape.answers:
            raise mistake("This is the command's first question.", "Answer it, or cancel it.")
        tape.answers.pop()
        tape.reused.discard(len(tape.answers))
        attempt.told.clear()
        self._attempt = None
        self._try(attempt)
        if self.pending:  # What leads up to that question has been told already.
            self.last = Outcome()
        return self._run_waiting()

    def cancel(self) -> None:
        """Drop the command that is waiting for an answer, and any that were to follow it."""
        self._attempt = self.runner.unrecorded = None
        self._waiting.clear()
        if self._scripts:
            outermost, self._scripts = self._scripts[0], []
            outermost.abandon(self.play)

    def begin_script(self, path: Path, text: str) -> None:
        """Put a script's commands ahead of any that are waiting, for the command `run`."""
        if any(script.path == path.resolve() for script in self._scripts):
            raise mistake(f"`{path.name}` runs itself.", "Take that `run` out of it.")
        commands, store = syntax.split_commands(read_script(path)), self.play.store
        undone, later = store.entries(store.position + 1, store.length()), len(self._waiting)
        self._scripts.append(RunningScript(text, path.resolve(), later, store.position, undone))
        self._waiting.extendleft((each, path.absolute().parent) for each in reversed(commands))

    @contextmanager
    def _scripts_whole(self) -> Iterator[None]:
        """On a failure within a `run`, take back all that it has done."""
        try:
            yield
        except BaseException as failure:
            if not self._scripts:
                raise
            news = f"Nothing that `{self._scripts[0].path.name}` did has been kept."
            self.cancel()
            if not isinstance(failure, Error):
                raise
            note = Diagnostic(None, news, severity="warning")
            raise type(failure)(*failure.diagnostics, note) from None

    def require_no_queued_faces(self, script: Span) -> None:
        """Complain of any `dice` or `answer` that a script or example did not use."""
        faces = QUEUE.of(self.game.world)
        if left := faces or self.runner.answers:
            word = "dice" if faces else "answer"
            commands = reversed(syntax.split_commands(script))
            last = next((c for c in commands if c.text.lower().startswith(word)), None)
            message = f"Nothing used `{word} {' '.join(map(str, left[:_MOST_QUOTED]))}`."
            raise mistake(message, "Left over at the end: remove it, or check what rolls.", last)

    @contextmanager
    def viewing(self) -> Iterator[None]:
        """Look at the game with what a waiting command has done so far, which is not yet kept."""
        play = self.play
        if self._attempt and self._attempt.so_far:
            self.play = self._attempt.so_far()
        try:
            with self.play.aside():
                yield
        finally:
            self.play = play

    def _run_waiting(self) -> Outcome:
        with self._scripts_whole():
            while (self._waiting or self._scripts) and self._attempt is None:
                if self._scripts and self._scripts[-1].later == len(self._waiting):
                    self._scripts[-1].finish(self.play)
                    self._scripts.pop()
                else:
                    self._start(*self._waiting.popleft())
        self.last.pending = self.pending
        return self.last

    def _start(self, span: Span, base: Path) -> None:
        node: nodes.Node = syntax.parse_command(span, self.play)
        command = command_for(node := as_table_command(node, self.game.ruleset))
        if self._scripts and command and command.word in _NOT_IN_A_RUN:
            message = f"`{command.word}` cannot be part of a script that `run` plays."
            raise mistake(message, "Type it before or after.", span)
        if self._attempt and not (command and command.looks):
            message = "The last command is still waiting for an answer."
            raise mistake(message, "Answer it, or cancel it.", span)
        if self._is_confined:
            in_use = (each for each in self.sources.requests if isinstance(each, Request))
            node, base = confined(node, base, [*self._given, *in_use])
        try:
            if isinstance(node, TableCommand) and command and command.handler:
                self.last.extend(Call(self, node, base).run())
            elif self._attempt and isinstance(node, nodes.Statement):
                # Using any dice would change the course of the command that is waiting.
                self.last.extend(narrate(self.play.look(self.play.compiled(node))[1]))
            else:
                self._try(self.runner.attempt(node, span, base, self.asks))
        except Error as error:
            first, *rest = error.diagnostics
            raise type(error)(attrs.evolve(first, span=first.span or span), *rest) from None
        finally:
            self._take_save_notices()

    def _try(self, attempt: Attempt) -> None:
        def ask_table(node: TableCommand, names: Names, values: tuple[object, ...]) -> None:
            outcome = Call(self, node, attempt.base, names, values).run()
            self.game.spend_steps(_STEPS_PER_QUERY + _STEPS_PER_LINE * len(outcome.lines))
            self.game.record("told", outcome=outcome)

        self.play.tactics.progress_bar = self.progress_bar
        self.last.extend(self.runner.run(self.play, attempt, ask_table))
        if attempt.paused:
            self._attempt = attempt

    # Looking

    @property
    def game(self) -> Game:
        return self.play.game

    @property
    def sources(self) -> Sources:
        """The text of the rules in use."""
        return self.play.sources

    @property
    def records(self) -> dict[int, Record]:
        """The whole state as JSON data, on which another session can open. Do not change it."""
        return self.play.session.codec.records

    def value(self, expression: str) -> Any:
        """Return an expression's value as plain data. It reads queued faces, but uses none up."""
        require_text("expression", expression)
        self.play.chance.peeks = True
        try:
            with self.viewing():
                return plain(self.play.evaluate(syntax.text_source("<value>", expression))[0])
        finally:
            self.play.chance.peeks = False

    def why_refused(self, command: str) -> str | None:
        """Return the reason why a command would be refused, or None if it would be allowed.

        Nothing changes, and nobody is asked. Like `can`, it looks as far as the first roll.
        """
        require_text("command", command)
        span = whole(syntax.text_source("<command>", command))
        with self.viewing():
            node = syntax.parse_command(span, self.play)
            plain_node = node.command if isinstance(node, nodes.Directed) else node
            if not isinstance(node, nodes.Statement) or not isinstance(plain_node, _REHEARSABLE):
                hint = "Give one action, event, `give`, `take`, `start`, `next` or `finish`."
                raise mistake("This command cannot be tried out.", hint, span)
            return rehearsals.objection(self.game, self.play.compiled(node))

    def state(self, players: bool = False) -> dict[str, Any]:
        """Return the clock, order, creatures, timers and options, ready for JSON.

        With `players`, return only what they may see.
        """
        with self.viewing():
            return players_view.state(Audience(self.game, is_gm=not players))

    def log_for_players(self) -> list[list[Line]]:
        """Return what the players were told by each command in the history that told them any."""
        entries = self.play.store.entries(1, self.history_length)
        return [entry.lines_for_players for entry in entries if entry.lines_for_players]

    def status(self) -> sheets.Status:
        """Return the round, and whose turn it is with the figures that the pack picks."""
        with self.viewing():
            return sheets.status(self.game)

    def sheet(self, name: str) -> sheets.Sheet:
        """Return a creature's fields and all that it holds."""
        require_text("name", name)
        with self.viewing():
            return sheets.sheet(self.game, roster.named(self.game, name))

    def names(self) -> dict[str, list[str]]:
        """Return the names that a command could use now, by sort.

        The sorts are `command`, `creature` (at the table), `side`, `model` (what `add` takes),
        `thing`, `kind`, `action`, `event`, `rule`, `option`, `table`, `choice` and `timer`.
        """
        return {"command": list(COMMANDS), **sheets.names(self.game)}

    def fight(self) -> Fight:
        """Return a copy of the game as it stands, whose `simulate` may be called anywhere."""
        from ccdsl.table.simulating.simulation import Fight  # Slow to import, and seldom needed.

        with self.viewing():
            return Fight.of(self.play)

    # Saves

    @property
    def save(self) -> Path | None:
        """The file that each command is committed to."""
        return self.play.store.path

    @property
    def history_length(self) -> int:
        """How many commands can be undone."""
        return self.play.store.position

    def save_as(self, path: PathLike) -> None:
        """Copy the game and its history to a new file, and go on there. Nothing is overwritten."""
        self._require_open()
        store, path = self.play.store, as_path("path", path).absolute()
        if store.database.in_transaction:
            raise mistake("`save_as` cannot be used within `all_or_nothing`.", "Call it after.")
        if self._is_own(path):
            self.keep_safe()
        if self._is_own(path):
            return
        if not savefile.is_vacant(path):
            raise savefile.taken(path)
        store.move_to(path)

    def load(self, path: PathLike) -> list[Line]:
        """Leave this game as it stands in its own file, and go on with a saved one."""
        self._require_open()
        path = as_path("path", path).absolute()
        self.keep_safe()
        if self._is_own(path):
            return [Line(f"{path.name} is the game that is being played.", "quiet")]
        if self.asks and self.save is None and self.game.present and not self.is_untouched:
            raise mistake("This game is not saved, and would be lost.", "Use `save as` first.")
        other, self.notices = resume(path)
        lines = [Line(f"Loaded {path.name}", "note")]
        if self.save and self.history_length:
            lines.append(Line(f"The game before it is kept in {self.save}", "quiet"))
        self.play.store.database.close()
        self.play = other
        self.runner = Runner()
        return [*lines, *self.notices]

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Keep the commands that are run within this only if it ends without an error."""
        self._require_open()
        with self.play.writing():
            yield
        self._take_save_notices()

    def played_anew(self, script: Span, base: Path) -> Table:
        """Return a new table on which a script has run. It is closed, and only to be looked at."""
        with Table(seed=0, files=False) as other:
            other.run_span(script, base)
            return other

    def _is_own(self, path: Path) -> bool:
        with suppress(OSError):  # Either file may be missing.
            return bool(self.save and os.path.samefile(path, self.save))
        return False
