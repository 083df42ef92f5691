"""The start page: resume a game, open an example, or begin a bundled game."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from ccdsl.packs.locating import pack_names
from ccdsl.repl.opening import Arguments
from ccdsl.web.frame import frame
from ccdsl.web.game import SharedGame
from ccdsl.web.widgets import box, button


def add(game: SharedGame) -> None:
    def begin(pack: str) -> None:
        game.open(Arguments([pack], None, None, None))
        ui.navigate.to("/table")

    @ui.page("/")
    async def page() -> None:
        frame("Games")
        with box("panel cluster"):
            for pack in pack_names():
                button(pack, partial(begin, pack))
