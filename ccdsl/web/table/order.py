"""The order of play as cards, then the bench, the scenery and the timers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import attrs
from nicegui import ui

from ccdsl.engine.actions.secrecy import is_secret, players_side
from ccdsl.engine.bookkeeping import BENCHED
from ccdsl.engine.game import Game
from ccdsl.engine.time import turns
from ccdsl.errors import printable
from ccdsl.table import sheets
from ccdsl.web.game import SharedGame
from ccdsl.web.widgets import Keyed, Region, box, button, labelled, meter, reveal, set_flag, text

_SIDE_COLOURS = 4


@attrs.frozen
class Card:
    name: str
    standing: sheets.Standing
    colour: int  # Which side it is on, as a number.
    is_benched: bool
    is_hidden: bool


@attrs.frozen
class Glance:
    round: int
    active: str | None
    turn_done: bool
    cards: dict[str, Card]
    timers: list[tuple[str, str, str]]
    scenery: list[str]


def side_colours(game: Game, standings: Iterable[sheets.Standing]) -> dict[str, int]:
    sides = dict.fromkeys([players_side(game), *sorted(each.side for each in standings)])
    return {side: place % _SIDE_COLOURS for place, side in enumerate(sides)}


@lru_cache(maxsize=1)
def glance(shared: SharedGame, revision: int) -> Glance:
    """Every page shares the result. `revision` is only part of the cache key."""
    table, status = shared.table, shared.table.status()
    with table.viewing():
        game, active = table.game, turns.active(table.game)
        standings = {one: sheets.standing(game, one) for one in sheets.in_order(game)}
        colours = side_colours(game, standings.values())
        cards = {
            one.name: Card(
                one.name,
                standing,
                colours[standing.side],
                BENCHED.is_set(one),
                is_secret(game, one),
            )
            for one, standing in standings.items()
        }
        rows = sheets.timer_rows(game)
        timers = [(str(row["number"]), str(row["what"]), str(row["when"])) for row in rows]
        scenery = [printable(each.name) for each in game.scenery()]
        name = active.name if active else None
        return Glance(status.round, name, status.turn_done, cards, timers, scenery)


class Order:
    def __init__(self, game: SharedGame, select: Callable[[str], object]) -> None:
        self._game, self._select = game, select
        self._active: str | None = None
        self._cards: Keyed[str, Card] = Keyed(self._card, draw_card, "cards")
        labelled(self._cards.element.props("role=group aria-keyshortcuts=o"), "Turn order")
        self._bench_title = text("Bench", "caption")
        self._bench: Keyed[str, Card] = Keyed(self._card, draw_card, "cards bench")
        self._scenery = Region(draw_scenery, "stack tight")
        self._timers = Region(self._draw_timers, "stack tight timers")

    def show(self, now: Glance, selected: str | None) -> None:
        benched = {name: card for name, card in now.cards.items() if card.is_benched}
        self._cards.show({name: card for name, card in now.cards.items() if name not in benched})
        self._bench.show(benched)
        self._bench_title.visible = bool(benched)
        for name, element in (self._cards.elements | self._bench.elements).items():
            set_flag(element, "aria-current", name == now.active)
            set_flag(element, "aria-pressed", name == selected)
            if name == now.active != self._active:
                reveal(element)
        self._active = now.active
        self._scenery.show(now.scenery)
        self._timers.show(now.timers)

    def _card(self, name: str) -> ui.element:
        return button("", partial(self._select, name), "card")

    def _draw_timers(self, timers: list[tuple[str, str, str]]) -> None:
        if timers:
            text("Timers", "caption")
        for number, what, when in timers:
            with box("timer"):
                with box("grow"):
                    text(what, "line")
                    text(when, "line quiet small")
                end = partial(self._game.run, f"end timer {number}")
                button("", end, "quiet", icon="close", hint=f"End {what}")


def draw_card(card: Card) -> None:
    standing = card.standing
    with box(f"face side-{card.colour}{' out' * standing.out}"):
        with box("top"):
            text(standing.name, "name")
            if card.is_hidden:
                text("hidden", "chip plain")
            if standing.out:
                text("out", "chip plain")
            if standing.health:
                text("{}/{}".format(*standing.health), "health")
        if standing.health:
            meter(*standing.health)
        text(_rest_of(standing), "figures")
        if standing.conditions:
            with box("cluster"):
                for condition in standing.conditions:
                    text(condition, "chip")


def _rest_of(standing: sheets.Standing) -> str:
    """Return the side and the pack's figures, less the health that the card has already."""
    figures = standing.figures.split(", ")
    if standing.health and figures[0].startswith("{}/{} ".format(*standing.health)):
        del figures[0]
    return " · ".join(filter(None, [standing.side, *figures]))


def draw_scenery(names: list[str]) -> None:
    if names:
        text("Scene", "caption")
        with box("cluster"):
            for name in names:
                text(name, "chip plain")
