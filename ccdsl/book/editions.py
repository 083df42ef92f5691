"""Gathering what one book holds: the players' or the GM's, of some packs or of a saved game."""

from __future__ import annotations

import attrs

from ccdsl.book import saved
from ccdsl.book.comparison import Comparison, compare, packs_in
from ccdsl.book.layers import with_history
from ccdsl.book.pieces import Card
from ccdsl.book.withholding import for_players, private_files
from ccdsl.errors import mistake
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.table.table import Table


@attrs.frozen
class Edition:
    """`sheets` are by side, and `private` has the titles of the save's packs that are left out."""

    comparison: Comparison
    sheets: dict[str, list[Card]]
    private: list[str]


def edition(table: Table | None, requests: list[Request], gm: bool) -> Edition:
    sources = (table.sources if table else Sources()).plus(*requests)
    if not sources.files:
        raise mistake("This save uses no pack, so it has no rules to print.", "Name a pack too.")
    packs = packs_in(sources)
    private = private_files(sources, Sources().plus(*requests)) if table and not gm else set()
    if gm:
        comparison = with_history(compare(sources, packs[:1]))
    else:
        comparison = for_players(sources, private, table.game if table else None)
    if not table:
        return Edition(comparison, {}, [])
    comparison = saved.with_options_of(table, comparison)
    titles = [pack.title for pack in packs if pack.files[-1].id in private]
    return Edition(comparison, saved.sheets_by_side(table, comparison, gm), titles)
