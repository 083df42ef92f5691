"""All that the players' screens show, taken from `players_view` once for each change."""

from __future__ import annotations

from functools import lru_cache

import attrs

from ccdsl.engine.bookkeeping import BENCHED, ROUND
from ccdsl.engine.time import turns
from ccdsl.errors import printable
from ccdsl.names import name_key
from ccdsl.table import players_view, sheets
from ccdsl.table.outcome import Outcome
from ccdsl.table.sections import Section
from ccdsl.table.telling.audience import Audience
from ccdsl.text_layout import Line
from ccdsl.web.game import LogEntry, SharedGame
from ccdsl.web.table.order import Card, side_colours


@attrs.frozen
class View:
    """`party` names the creatures whose sheets they may read."""

    round: int = 0
    active: str | None = None
    cards: dict[str, Card] = attrs.Factory(dict)
    party: list[str] = attrs.Factory(list)
    scenery: list[str] = attrs.Factory(list)
    timers: list[tuple[str, str]] = attrs.Factory(list)


@lru_cache(maxsize=1)
def view(shared: SharedGame, revision: int) -> View:
    """Every page shares the result. `revision` is only part of the cache key."""
    if not shared.is_open:
        return View()
    with shared.table.viewing():
        game = shared.table.game
        audience, active = Audience(game), turns.active(game)
        seen = filter(audience.sees, sheets.in_order(game))
        rows = {one: players_view.standing(audience, one) for one in seen}
        colours = side_colours(game, rows.values())
        return View(
            ROUND.of(game.world),
            active.name if active in rows and active else None,
            {
                one.name: Card(one.name, row, colours[row.side], BENCHED.is_set(one), False)
                for one, row in rows.items()
            },
            sorted(one.name for one in rows if audience.knows_figures(one)),
            [printable(each.name) for each in game.scenery() if audience.sees(each)],
            [(str(row["what"]), str(row["when"])) for row in players_view.timers(audience)],
        )


@lru_cache(maxsize=16)
def sheet(shared: SharedGame, revision: int, name: str) -> list[Section]:
    with shared.table.viewing():
        game = shared.table.game
        return players_view.sheet(Audience(game), game.present[name_key(name)])


class Story:
    """What the players were told by the commands in the GM's log, and by one that is asking."""

    def __init__(self, game: SharedGame) -> None:
        self._game = game
        self._told: dict[LogEntry, list[Line]] = {}
        self._so_far: list[Line] = []
        self._outcome: Outcome | None = None
        game.changed.subscribe(self._follow)
        self._follow()

    @property
    def entries(self) -> dict[object, list[Line]]:
        entries: dict[object, list[Line]] = {**dict(self._told.items()), None: self._so_far}
        return {key: lines for key, lines in entries.items() if lines}

    def _follow(self) -> None:
        if not self._game.is_open:
            return
        table, before = self._game.table, self._told
        self._told = {
            entry: before[entry]
            if entry in before
            else table.play.store.entry(entry.number).lines_for_players
            for entry in self._game.log
            if entry.number
        }
        added = [line for entry in self._told if entry not in before for line in self._told[entry]]
        if not table.pending:
            self._so_far = []
        elif table.last is not self._outcome:
            # Commands that were typed along with the one that is asking are in the history now.
            self._so_far = [*self._so_far, *table.last.lines_for_players][len(added) :]
        self._outcome = table.last
