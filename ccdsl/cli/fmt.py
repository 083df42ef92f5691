"""`ccdsl fmt`: lays out packs and scripts in one style."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import tempfile
from pathlib import Path

import click

from ccdsl import syntax
from ccdsl.check.packs import SUFFIX, Request, locate
from ccdsl.errors import Diagnostic, Error, mistake, printable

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
                _replace(file, tidy)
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
    path = Path(os.path.expanduser(argument))
    if not os.path.isdir(path) and path.suffix.lower() not in _SUFFIXES:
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
        found += [Path(parent, name) for name in names if not name.startswith((".", "~"))]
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


def _replace(file: Path, data: bytes) -> None:
    """Swap in a finished copy, so that a full disk or a crash cannot leave half a file."""
    real = file.resolve()
    if not os.access(real, os.W_OK):
        raise mistake(f"`{file}` is read-only, so it is left as it is.", "Make it writable first.")
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=real.parent) as folder:
            draft = Path(folder, real.name)
            with draft.open("wb") as output:
                output.write(data)
                output.flush()
                os.fsync(output.fileno())
            _keep_owner(real, draft)
            shutil.copymode(real, draft)
            draft.replace(real)
    except OSError as error:
        message = f"`{file}` cannot be rewritten: {error.strerror}."
        raise mistake(message, "It is left as it was.") from None


def _keep_owner(old: Path, new: Path) -> None:
    before, after = old.stat(), new.stat()
    if (before.st_uid, before.st_gid) != (after.st_uid, after.st_gid):
        shutil.chown(new, before.st_uid, before.st_gid)
