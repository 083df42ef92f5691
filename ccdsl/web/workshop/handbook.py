"""The players' handbook of the game in play, as a page. This runs in a worker."""

from __future__ import annotations

from pathlib import Path

from ccdsl.book import formats, saved
from ccdsl.book.comparison import compare, packs_in
from ccdsl.book.handbook import handbook
from ccdsl.book.layers import with_history
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.names import name_key
from ccdsl.packs.loading import Sources
from ccdsl.table.table import Table


def handbook_page(sources: Sources, save: Path | None) -> str:
    comparison, sheets = with_history(compare(sources, packs_in(sources)[:1])), []
    if save:
        with Table.copy_of(save) as table:
            comparison = saved.with_options_of(table, comparison)
            sides = saved.sheets_by_side(table, comparison)
            sheets = sides.get(name_key(players_side(table.game)), [])
    return formats.render(handbook(comparison, sheets), ".html")
