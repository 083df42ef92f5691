"""State that `resets`, and `once per` rules.

Each write to such state, and each use of such a rule, is listed on the world under its period or
event. A reset visits only that list, so it costs nothing for what was never touched.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from ccdsl.engine.bookkeeping import ABSENT, ASIDE, LIVE, RESETS, SPENT
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state.fields import storable
from ccdsl.engine.things import Event, Thing, things_in
from ccdsl.model.ruleset import OWN_TURN, PERIODS, Ruleset

PERIOD_RESETS = {period: RESETS[period] for period in (*PERIODS, OWN_TURN)}


@operation(Effect.WRITES)
def reset_later(game: Game, period: str, thing: Thing, key: str) -> None:
    world, listed = game.world.data, (PERIOD_RESETS.get(period) or RESETS[period]).key
    if (place := (thing, key)) not in (waiting := world.get(listed, ())):
        game.journal.append((game.world, listed, waiting or ABSENT))
        world[listed] = waiting + (place,)  # noqa: RUF005 (unpacking is slower)


def reset(game: Game, *periods: str) -> None:
    """Reset the state, and renew the `once per` rules, that wait for these periods."""
    for period in periods:
        if waiting := game.world.data.get(listed := PERIOD_RESETS[period].key):
            game.erase(game.world, listed)
            for thing, key in waiting:
                if (field := thing.shape.fields.get(key)) is None:
                    game.erase(thing, key)
                elif thing.takes_turns or thing.in_play or ASIDE.is_set(thing):
                    value = field.constant
                    if field.function:
                        value = storable(game, game.functions[field.function](thing))
                    game.write(thing, key, value)


@operation(Effect.READS)
def is_spent(game: Game, this: Thing | None, rule: str, period: str, event: Event | None) -> bool:
    if event:
        return bool(event[0] and (this, rule) in event[0])
    return SPENT.prefix + rule in (this or game.world).data


@operation(Effect.WRITES)
def spend(game: Game, this: Thing | None, rule: str, period: str, event: Event | None) -> None:
    """Use up a `once per`, for the event that is under way or else until the period comes round."""
    if event:
        event[0] = {**(event[0] or {}), (this, rule): ABSENT}
    elif not is_spent(game, this, rule, period, None):
        game.put(this or game.world, spent := SPENT[rule], True)
        reset_later(game, period, this or game.world, spent.key)


@lru_cache(16)
def _parties(ruleset: Ruleset, name: str) -> list[list[int]]:
    """Return the slots of an event's creatures: who it is done `to`, its subject, then all."""
    roles = ruleset.events[name].roles
    slots = {it.preposition: it.index for it in roles if ruleset.is_creature(it.type.element)}
    return [*([slots[word]] for word in ("to", None) if word in slots), [*slots.values()]]


def happened_to(game: Game, name: str, event: Event) -> Sequence[Thing]:
    """Return the creatures that an event happened to. With none, it happened to everyone."""
    for slots in _parties(game.ruleset, name):
        if creatures := [one for slot in slots for one in things_in(event[slot])]:
            return creatures
    return ()


@operation(Effect.READS | Effect.WRITES)
def renew(game: Game, name: str, event: Event) -> None:
    """Renew the `once per` this event rules of the creatures that it has just happened to."""
    whom = happened_to(game, name, event)
    waiting = []
    for thing, key in RESETS[name].of(game.world):
        if whom and thing.me and thing.me not in whom:
            waiting += [(thing, key)] * LIVE.of(thing.me)
        else:
            game.erase(thing, key)
    game.put_or_unset(game.world, RESETS[name], tuple(waiting))
