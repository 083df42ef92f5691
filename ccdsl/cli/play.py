"""`ccdsl` with no command: the prompt."""

from __future__ import annotations

from pathlib import Path

import click

from ccdsl.cli.output import NEW_FILE, print_lines, report, seed_option
from ccdsl.cli.progress import progress_bar
from ccdsl.repl.opening import Arguments, play
from ccdsl.repl.screen import Screen
from ccdsl.saves import savefile
from ccdsl.syntax.sources import is_save


class _Unnamed(click.Context):
    @property
    def command_path(self) -> str:
        return self.find_root().command_path


class _Prompt(click.Command):
    """Nobody types this command's name, so its usage leaves that out."""

    context_class = _Unnamed


@click.command("play", cls=_Prompt)
@click.argument("files", nargs=-1, metavar="[PACK...] [SCRIPT.play]")
@click.option("--save", type=NEW_FILE, help="Open or create this save.")
@seed_option
def command(files: tuple[str, ...], save: Path | None, seed: int | None) -> None:
    """Open the prompt with these packs, after running the script if there is one."""
    arguments = sorted_arguments(files, save, seed)
    raise click.exceptions.Exit(play(arguments, Screen(print_lines, report), progress_bar))


def sorted_arguments(files: tuple[str, ...], save: Path | None, seed: int | None) -> Arguments:
    """Tell the packs, the script and the save apart."""
    paths = [Path(file) for file in files]
    saves = [path for path in paths if path.suffix.lower() == savefile.SUFFIX or is_save(path)]
    scripts = [path for path in paths if path.suffix.lower() == ".play" and path not in saves]
    packs = [file for file in files if Path(file) not in (*scripts, *saves)]
    for named in saves:
        savefile.opened(named).close()  # A typo in its name must not begin a new game.
    saves += [save] if save else []
    if scripts[1:] or saves[1:]:
        raise click.UsageError(f"Name one {'script' if scripts[1:] else 'save'} at a time.")
    return Arguments(packs, next(iter(scripts), None), next(iter(saves), None), seed)
