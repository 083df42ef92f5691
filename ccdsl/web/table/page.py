"""The GM's table: its layout, and what each part is told after a command."""

from __future__ import annotations

from nicegui import ui

from ccdsl.web.frame import frame
from ccdsl.web.game import SharedGame
from ccdsl.web.widgets import Region, lines, reporting


def add(game: SharedGame) -> None:
    @ui.page("/table")
    async def page() -> None:
        frame("Table")
        log: Region[list[str]] = Region(lines, "panel log")

        def show() -> None:
            log.show([line for entry in game.log for line in entry.lines])

        def run(command: str) -> None:
            with reporting():
                game.run(command)

        field = ui.input().props("aria-label=Command")
        field.on("keydown.enter", lambda: run(field.value or ""))
        game.changed.subscribe(show)
        show()
