"""`export`: the log as Markdown to read, or as a script that plays the game again."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ccdsl.check.packs import Request, bundled_folder, locate
from ccdsl.errors import Error, Source, mistake, printable
from ccdsl.syntax.layout import whole
from ccdsl.table import savefile
from ccdsl.table.chance import QUEUE
from ccdsl.table.commands import Call
from ccdsl.table.housekeeping import FilesForbidden, path_of
from ccdsl.table.outcome import Line, Outcome, counted
from ccdsl.table.store import Entry, Store
from ccdsl.table.table import Table

_DICE = re.compile(r"dice\b[-+0-9,\s]*", re.IGNORECASE)


def export(call: Call) -> Outcome:
    table, path = call.table, path_of(call)
    store, form = table.play.store, path.suffix.lower()
    if form not in (".md", ".play"):
        hint = "End it in `.md` for a log to read, or in `.play` for a script that replays."
        raise mistake(f"`{path.name}` does not say what to export.", hint, call.span)
    entries = [store.entry(number + 1) for number in range(store.position)]
    lines = [Line(f"Wrote {counted(len(entries), 'command')} to {path.name}", "note")]
    if form == ".md":
        _write(path, _markdown(entries))
        return Outcome(lines)
    queued = len(table.game.world.data.get(QUEUE, ()))
    script = "\n".join(_script(store, entries, queued, path.parent)) + "\n"
    replays = _replays(table, script, path)
    _write(path, script)
    if not replays:
        problem = "It does not replay to this state under the packs as they are now."
        lines.append(Line(f"{problem} The save has the game whole.", "warning"))
    return Outcome(lines)


def escaped(text: str) -> str:
    """Make text mean only itself in Markdown."""
    text = re.sub(r"[\\`*_\[\]<>&|~#$]|^[-+=]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^([0-9]+)([.)])", r"\1\\\2", text)


def _markdown(entries: list[Entry]) -> str:
    parts = ["# Game log"]
    for number, entry in enumerate(entries, 1):
        parts.append(f"**{number}. {escaped(printable(entry.text))}**")
        if told := [f"- {escaped(line)}" for line in entry.lines if line.strip()]:
            parts.append("\n".join(told))
    return "\n\n".join(parts) + "\n"


def _use(request: Request | Source, folder: Path) -> str:
    if isinstance(request, Source):
        return request.text.rstrip()
    path = Path(request.base, request.name)
    with suppress(Error):
        path = locate(request)
    if not request.is_path and path.is_relative_to(bundled_folder()):
        return f"use {request.name}"
    with suppress(ValueError):  # On Windows, there is no way from one drive to another.
        path = Path(os.path.relpath(path.resolve(), folder.resolve()))
    return f'use "{"./" * (not path.suffix and not path.is_absolute())}{path.as_posix()}"'


def _script(store: Store, entries: list[Entry], queued: int, folder: Path) -> Iterator[str]:
    """The seed gives the table's own dice again, and each `answer` what somebody typed."""
    yield f"seed {store.first_seed}"
    for request in store.sources(entries[0].rules[0] if entries else store.rules).requests:
        yield _use(request, folder)
    for entry, text in zip(entries, _without_last_faces(entries, queued), strict=True):
        yield from (f'answer "{answer}"' for answer in entry.answers)
        if entry.rules[0] != entry.rules[1]:
            before, after = (store.sources(id).requests for id in entry.rules)
            added = [_use(request, folder) for request in after[len(before) :]]
            yield from added or ["# The packs were edited and reloaded here."]
        elif text:
            yield printable(text)


def _without_last_faces(entries: list[Entry], count: int) -> list[str]:
    """Leave out the faces that are still queued, since a script may not end with any."""
    texts = [entry.text for entry in entries]
    for place in reversed(range(len(texts))):
        if count and (found := _DICE.fullmatch(texts[place].partition("#")[0])):
            faces = found[0].replace(",", " ").split()[1:]
            kept = faces[: max(len(faces) - count, 0)]
            texts[place] = f"dice {' '.join(kept)}" if kept else ""
            count -= len(faces) - len(kept)
    return texts


def _replays(table: Table, script: str, path: Path) -> bool:
    with Table(files=False) as again:
        try:
            again.run_span(whole(Source(path.name, script)), path.parent)
        except FilesForbidden:  # No table puts such a command in its history.
            raise savefile.damaged(table.save) from None
        except Error:
            return False
        return again.state() == table.state()


def _write(path: Path, text: str) -> None:
    """A file is replaced only if all that it holds is how the new text begins."""
    with savefile.explained(path):
        if os.path.lexists(path) and not _is_superseded(path, text):
            raise mistake(f"`{path}` already exists.", "Pick another name, or delete it first.")
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".export-")
        try:
            with open(handle, "w", encoding="utf-8", newline="\n") as file:
                file.write(text)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)


def _is_superseded(path: Path, text: str) -> bool:
    data = text.encode()
    return (
        path.is_file() and path.stat().st_size <= len(data) and data.startswith(path.read_bytes())
    )
