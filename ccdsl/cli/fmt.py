"""`ccdsl fmt`: lays out packs and scripts in one style."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

import click

from ccdsl import syntax
from ccdsl.errors import Diagnostic, Error, mistake, printable
from ccdsl.packs.locating import SUFFIX, Request, locate
from ccdsl.syntax.paths import as_on_disk, is_hidden, typed_path
from ccdsl.syntax.sources import require_no_save
from ccdsl.writing import write_whole

_SUFFIXES = (SUFFIX, ".play")


@click.command("fmt")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Only list the files that would change.")
def command(paths: tuple[str, ...], check: bool) -> None:
    """Tidy the layout of packs and scripts, in place.

    Each PATH is a .ccd or .play file, a folder to search for them, or a pack's name. Comments and
    meaning are kept, and a file that cannot be read as rules or commands is left alone.
    """
    files = {os.path.realpath(file): file for path in paths for file in _files(path)}
    mistakes: list[Diagnostic] = []
    untidy = 0
    for file in files.values():
        try:
            if (tidy := _tidied(file)) is None:
                continue
            if not check:
                write_whole(file, tidy)
        except Error as error:
            mistakes += error.diagnostics
        else:
            untidy += 1
            click.echo(printable(f"{'Would tidy' if check else 'Tidied'} {file}"))
    if mistakes:
        raise Error(*mistakes)
    if not untidy:
        click.echo(f"{len(files):,} {'file is' if len(files) == 1 else 'files are'} already tidy.")
    elif check:
        click.get_current_context().exit(1)


def _files(argument: str) -> list[Path]:
    path = as_on_disk(typed_path(Path(), argument))
    if not os.path.isdir(path) and path.suffix.lower() not in _SUFFIXES:
        require_no_save(path, argument)
        if os.path.exists(path):
            hint = "Their names end in `.ccd` and `.play`."
            raise mistake(f"`{argument}` is neither a pack nor a script.", hint)
        path = locate(Request.from_argument(argument))
    if not os.path.isdir(path):
        return [path]
    found = []
    for parent, folders, names in os.walk(path):
        # Hidden names are a tool's own: a repository, a virtual environment, an editor's backup.
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not is_hidden(name)]
    if found := sorted(file for file in found if file.suffix.lower() in _SUFFIXES):
        return found
    raise mistake(f"The folder `{argument}` has no `.ccd` or `.play` files in it.")


def _tidied(file: Path) -> bytes | None:
    """Return what the file should hold, in its own line endings, unless it already does."""
    text = syntax.format_source(syntax.read_source(file))
    old = file.read_bytes()
    ending = re.search(rb"\r\n?|\n", old)
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) else b""
    new = mark + text.encode().replace(b"\n", ending[0] if ending else b"\n")
    return None if new == old else new
