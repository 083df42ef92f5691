"""From the command line's arguments to a table: resumed, or new and set up by its script."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import attrs

from ccdsl.engine.bookkeeping import ROUND
from ccdsl.errors import Error
from ccdsl.names import listing
from ccdsl.packs.locating import pack_names
from ccdsl.repl import autosaving
from ccdsl.repl.loop import LEAVING, Loop
from ccdsl.repl.reading import BareTerminal, Pipe, Reader
from ccdsl.repl.screen import Screen, is_dumb, short_path
from ccdsl.saves import savefile
from ccdsl.table.running.table_tactics import ProgressBar
from ccdsl.table.table import Table
from ccdsl.text_layout import Line


@attrs.frozen
class Arguments:
    packs: Sequence[str] = ()
    script: Path | None = None
    save: Path | None = None
    seed: int | None = None
    why_new: str = ""  # Told after the script's narration, which would push it off the screen.

    def table(self) -> Table:
        """Open the save if it holds a game. A new one is written only once its script has run."""
        resumes = self.save is not None and not savefile.is_vacant(self.save)
        return Table(*self.packs, seed=self.seed, save=self.save if resumes else None)


def play(arguments: Arguments, screen: Screen, progress_bar: ProgressBar) -> int:
    """Run a whole session, and return its exit status."""
    reader = _reader()
    is_attended = not isinstance(reader, Pipe)
    opened_with = autosaving.named_files(arguments.packs, arguments.script)
    try:
        arguments = _settled(arguments, reader, screen) if is_attended else arguments
    except EOFError:
        return 0
    with arguments.table() as table:
        resumes = table.save is not None
        table.progress_bar, table.jobs = progress_bar, None
        screen.show(table.notices, err=True)
        if arguments.script:
            try:
                with table.all_or_nothing() if resumes else nullcontext():
                    table.run_file(arguments.script)
            finally:
                screen.show(table.last.lines)
        if arguments.save:
            table.save_as(arguments.save)
        table.asks = is_attended
        autosaver = autosaving.Autosaver(table, partial(screen.tell, style="warning"), opened_with)
        if is_attended:
            if resumes:
                screen.show(table.run("show").lines)
            screen.show(_welcome(table), err=True)
            if arguments.why_new:
                screen.tell(f"This is a new game, since {arguments.why_new}", "warning")
            autosaver.check_folder()
        autosaver.save_changes()
        return Loop(table, reader, screen, autosaver).run()


def _reader() -> Reader:
    sys.stdin = sys.stdin or io.StringIO()  # A closed input is an empty one.
    if not sys.stdin.isatty():
        if isinstance(sys.stdin, io.TextIOWrapper):  # `Pipe` reports any stray byte.
            sys.stdin.reconfigure(encoding="utf-8", errors="surrogateescape", newline=None)
        return Pipe()
    if is_dumb() or not sys.stdout.isatty():
        return BareTerminal()
    # Imported here because prompt_toolkit is slow to load, and a pipe does not need it.
    from ccdsl.repl.line_editor import Editor

    return Editor()


def _settled(arguments: Arguments, reader: Reader, screen: Screen) -> Arguments:
    """Ask whether to go on with an earlier game, where there is one that fits."""
    save, script = arguments.save, arguments.script
    if save:
        if script and not savefile.is_vacant(save):
            screen.tell(f"{save.name} holds {autosaving.describe(save)}", "plain")
            if not _agrees(reader, f"Run {script.name} in it as well?", default=False):
                return attrs.evolve(arguments, script=None)
        return arguments
    # A seed asks for a game that can be repeated, which a resumed one is not.
    if arguments.seed is not None or not (last := autosaving.last_game(arguments.packs, script)):
        return arguments
    try:
        screen.tell(f"There is {autosaving.describe(last)}", "plain")
    except Error as error:
        return attrs.evolve(arguments, why_new=error.diagnostics[0].message)
    is_outdated = script is not None and script.stat().st_mtime > last.stat().st_mtime
    if is_outdated:
        screen.tell(f"{script} has been edited since. Only a new game runs it again.", "warning")
    if _agrees(reader, "Resume it?", default=not is_outdated):
        return Arguments(save=last)
    screen.tell(f"It stays in {short_path(last)}, which `load` opens.")
    return arguments


def _agrees(reader: Reader, question: str, default: bool) -> bool:
    label = f"{question} yes or no [{'yes' if default else 'no'}]: "
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    while (typed := reader.answer(label, ["yes", "no"]).strip().lower()) not in answers:
        if typed in LEAVING:
            raise EOFError
    return answers[typed]


def _welcome(table: Table) -> list[Line]:
    game, packs = table.game, autosaving.pack_titles(table.sources)
    if ROUND.of(game.world):
        first = "Type an action (`help actions` lists them), then `next` to pass the turn."
    elif game.present:
        first = "Type `start` to begin an encounter, or `show` to see the table."
    elif packs:
        first = "Type `add` and a space to see who can join, then `start` an encounter."
    else:
        first = f"Type `use` and a game ({listing(pack_names())}), or dice such as `2d6`."
    rest = "Tab completes. Try `show`, `why`, `undo` and `help`; `quit` leaves."
    return [Line(f"ccdsl: {packs}" if packs else "ccdsl", "heading"), Line(first), Line(rest)]
