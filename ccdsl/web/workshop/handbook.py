"""The GM's handbook of the game in play, as a page. This runs in a worker."""

from __future__ import annotations

from pathlib import Path

from ccdsl.book import formats
from ccdsl.book.editions import edition
from ccdsl.book.handbook import handbook
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.names import name_key
from ccdsl.packs.loading import Sources
from ccdsl.table.table import Table


def handbook_page(sources: Sources, save: Path | None) -> str:
    with Table.copy_of(save) if save else Table(sources) as table:
        held = edition(table, [], gm=True)
        sheets = held.sheets.get(name_key(players_side(table.game)), [])
    return formats.render(handbook(held.comparison, sheets, gm=True), ".html")
