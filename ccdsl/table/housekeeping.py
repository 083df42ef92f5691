"""Commands that move through the history, or between files."""

from __future__ import annotations

import os
from pathlib import Path

from ccdsl.errors import Diagnostic, Error, mistake, refusal
from ccdsl.table import savefile
from ccdsl.table.commands import Call
from ccdsl.table.outcome import Line, Outcome, counted

_MOST_LISTED = 10


class FilesForbidden(Error):
    """A command would touch a file, on a table that may not."""


def _travel(call: Call, forward: bool, available: int) -> Outcome:
    word, count = call.node.word, call.count(1)
    if count > available:
        there = f"is only {counted(1, 'command')}" if available == 1 else f"are only {available:,}"
        raise refusal(f"There {there if available else 'is nothing'} to {word}.", None, call.span)
    texts = call.table.play.travel(count, forward)
    call.table.forget_the_moment()
    verb = "Redid" if forward else "Undid"
    lines = [Line(f"{verb}: {text.splitlines()[0]}", "note") for text in texts[:_MOST_LISTED]]
    if count > _MOST_LISTED:
        lines.append(Line(f"and {count - _MOST_LISTED:,} more", "note"))
    return Outcome(lines)


def undo(call: Call) -> Outcome:
    return _travel(call, False, call.table.play.store.position)


def redo(call: Call) -> Outcome:
    store = call.table.play.store
    return _travel(call, True, store.length() - store.position)


def answer(call: Call) -> Outcome:
    call.table.runner.answers.append(call.argument)
    return Outcome()


def path_of(call: Call) -> Path:
    """Return the file that a command names, relative to the script that it is in."""
    if not call.table.files:
        message = f"An example cannot use `{call.node.word}`, since a pack may not touch files."
        raise FilesForbidden(Diagnostic(call.node.span, message, "Put it in a .play script."))
    if not Path(call.argument).name or "\0" in call.argument:
        raise mistake(f"`{call.node.word}` needs the name of a file.", None, call.span)
    return call.base / os.path.expanduser(call.argument.replace("\\", "/"))


def _save_path(call: Call) -> Path:
    path = path_of(call)
    if call.table.play.store.database.in_transaction:
        message = f"`{call.node.word}` cannot be used in a script that is run with `--save`."
        raise mistake(message, "Leave out one or the other.", call.node.span)
    if path.suffix.lower() == savefile.SUFFIX or (
        call.node.word == "load" and os.path.isfile(path)
    ):
        return path
    return path.with_name(path.name + savefile.SUFFIX)


def save_as(call: Call) -> Outcome:
    call.table.save_as(path := _save_path(call))
    return Outcome([Line(f"Saved as {path.name}. Each command is kept there from now on.", "note")])


def load(call: Call) -> Outcome:
    return Outcome(call.table.load(_save_path(call)))
