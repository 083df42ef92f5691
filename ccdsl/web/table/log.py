"""The log: each command with its narration, opening into its `why`."""

from __future__ import annotations

from nicegui import html, ui

from ccdsl.web.game import LogEntry, SharedGame
from ccdsl.web.widgets import Keyed, Region, box, labelled, lines, text


class Log:
    def __init__(self, game: SharedGame) -> None:
        self._game = game
        with labelled(box("log").props("role=log tabindex=0"), "Log"):
            self._entries: Keyed[LogEntry, LogEntry] = Keyed(_entry, _draw_entry, "entries")

    def show(self) -> None:
        entries = filter(None, [*self._game.log, self._game.waiting])
        self._entries.show({entry: entry for entry in entries})


def _entry(entry: LogEntry) -> ui.element:
    """What `show`, `odds` and the like print is laid out in columns."""
    is_printed = not entry.number and any("  " in line for line in entry.lines)
    return box("entry aside printed" if is_printed else "entry")


def _draw_entry(entry: LogEntry) -> None:
    if entry.why:
        with box("", "details") as details:
            with html.summary():
                text(entry.command, "command")
                text("why", "why-mark")
            why = Region(_draw_why, "why")
        details.on("toggle", lambda: why.show(entry), [])
    elif entry.command:
        text(entry.command, "command")
    lines(entry.lines)


def _draw_why(entry: LogEntry) -> None:
    lines(entry.deciding or entry.why)
    if entry.deciding:
        with box("more", "details"):
            html.summary("Every step")
            lines(entry.why)
