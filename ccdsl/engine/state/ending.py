"""Taking a thing or a creature out of play, by firing the event that lets rules respond."""

from __future__ import annotations

from ccdsl.engine.bookkeeping import ASIDE, DISPLACED, LIVE
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import holdings, schedule, writes
from ccdsl.engine.things import Thing, things_in
from ccdsl.errors import refusal
from ccdsl.model.ruleset import SCENERY


@operation(Effect.ALL)
def end(game: Game, thing: Thing, asked: bool) -> None:
    if thing.shape.is_creature:
        if LIVE.of(thing):
            game.functions["event remove"](thing, asked)
    elif thing.me and thing.parent and thing.data.get(LIVE.key):
        take_copy(game, thing, asked)
    elif thing.is_in_scene and LIVE.of(thing):
        _clear_away(game, thing)
    elif ASIDE.is_set(thing):
        game.unset(thing, ASIDE)
        schedule.cancel_expiry(game, thing)


def _clear_away(game: Game, scenery: Thing) -> None:
    before = game.scenery()
    game.write(game.world, SCENERY, tuple(each for each in before if each is not scenery))
    holdings.retire(game, scenery)
    game.record("cleared away", thing=scenery)
    if None in game.unreviewed:
        writes.review_all(game)


def take_copy(game: Game, held: Thing, asked: bool) -> bool:
    assert held.parent and held.me
    if not (key := field_of(held)):
        end_parked(game, held)
        return True
    if held.parent.shape.fields[key].type.tag == "thing" and not due_back(held):
        hint = "Give another in its place."
        raise refusal(f"{held.me.name} cannot do without {held.name}.", hint)
    return game.functions["event take"](held, held.me, asked) is not None


def field_of(held: Thing) -> str:
    """Name the field that a thing is in. One that is parked is in none."""
    holder = held.parent
    assert holder
    for key in holder.shape.holdings:
        if (value := holder.data[key]) and held in things_in(value):
            return key
    return ""


def due_back(thing: Thing) -> Thing | None:
    """Return what gets its place back when this thing ends, skipping any that have expired."""
    displaced = DISPLACED.of(thing)
    while displaced and not ASIDE.is_set(displaced):
        displaced = DISPLACED.of(displaced)
    return displaced


def end_parked(game: Game, thing: Thing) -> None:
    """End a thing that the rules have no place for. What it displaced is parked instead."""
    back, holder = DISPLACED.of(thing), thing.parent
    if back and holder and ASIDE.is_set(back):
        game.unset(back, ASIDE)
        game.put(back, LIVE, True)
        for key in [key for key, value in holder.data.items() if value is thing]:
            game.write(holder, key, back)
    game.unset(thing, DISPLACED)
    holdings.retire(game, thing)
