"""Encounters: rounds, the order of turns, and who has the turn now."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ccdsl.engine.actions import roster
from ccdsl.engine.game import ABSENT
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields
from ccdsl.engine.things import DEPARTED, LIVE, TIMERS, TURNS, WATCHES, Thing
from ccdsl.engine.time import timers
from ccdsl.errors import refusal

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

RANK = "@rank"
ACTED = "@acted"  # The round, counted over all encounters, in which it last had its turn.
_MOST_IDLE_ROUNDS = 100


@operation(Effect.READS)
def active(game: Game) -> Thing | None:
    creature: Thing | None = game.world.data["@active"]
    return creature if creature and creature.data[LIVE] else None


@operation(Effect.READS | Effect.REFUSES)
def acting(game: Game, word: str) -> Thing:
    if creature := active(game):
        return creature
    if word in game.ruleset.events:
        raise refusal(f"Who is to `{word}`?", "It is nobody's turn, so add `by NAME`.")
    raise refusal(
        f"`{word}` goes by whose turn it is, and it is nobody's.", "Name someone instead."
    )


@operation(Effect.READS)
def round_(game: Game) -> Any:
    return game.world.data["@round"]


@operation(Effect.WRITES)
def skip(game: Game) -> None:
    game.skipping = True


@operation(Effect.READS)
def skipped(game: Game) -> bool:
    return game.skipping and game.phase.endswith("turn")


def run_moment(game: Game, moment: str, creature: Thing | None = None) -> None:
    stage = game.stages.get(moment)
    if stage is not None and stage.armed and (hooks := stage[creature,]):
        game.run_hooks(hooks, creature)
    if game.world.data[WATCHES]:
        timers.review(game)


def _need_encounter(game: Game, word: str, running: bool = True) -> None:
    if game.depth:
        raise refusal(f"A timer cannot say `{word}`.", "Type it yourself when the time comes.")
    if running and not game.world.data["@round"]:
        raise refusal("No encounter is running.", "`start` begins one.")
    if not running and game.world.data["@round"]:
        raise refusal(
            "An encounter is already running.", "`next` passes the turn; `finish` ends it."
        )


@operation(Effect.ALL)
def start(game: Game) -> None:
    _need_encounter(game, "start", running=False)
    if not game.present:
        raise refusal("There is nobody to take a turn.", "`add` someone first.")
    fields.reset(game, "turn", "round", "encounter")
    game.record("start")
    game.phase = "start encounter"
    game.write(game.world, "@round", 1)
    timers.ring_due(game, game.world, "start encounter", 0)
    run_moment(game, "start encounter")
    _begin_round(game, 1)
    pass_turn(game)


@operation(Effect.ALL)
def next_(game: Game) -> None:
    _need_encounter(game, "next")
    game.spend_steps(len(game.present) // 20)  # It looks down the order.
    pass_turn(game)


@operation(Effect.ALL)
def finish(game: Game) -> None:
    _need_encounter(game, "finish")
    world = game.world
    game.record("finish")
    for key, value in (("@round", 0), ("@active", None), ("@order", ())):
        game.write(world, key, value)
    timers.run_out(game)
    run_moment(game, "end encounter")
    timers.ring_due(game, world, "end encounter", 0)
    fields.reset(game, "turn", "round", "encounter")


def pass_turn(game: Game) -> None:
    """End the running turn, if any, and go on until someone has a turn to play."""
    world = game.world.data
    last_round = world["@round"] + _MOST_IDLE_ROUNDS
    order: tuple[Thing, ...] = ()
    waiting = iter(order)
    while True:
        if world["@active"]:
            _end_turn(game, world["@active"])
        if order is not world["@order"]:
            waiting = iter(order := world["@order"])
        creature = _up_next(waiting, world["@rounds"])
        if creature is None:
            game.write(game.world, "@active", None)
            if not game.present:
                break
            if world["@round"] > last_round:
                message = f"Every turn for over {_MOST_IDLE_ROUNDS} rounds would be skipped."
                raise refusal(message, "`finish` the encounter, or end what is stopping them.")
            _end_round(game)
            _begin_round(game, world["@round"] + 1)
            order = ()
            continue
        _begin_turn(game, creature)
        if creature.data[LIVE] and (not game.skipping or _all_out(game)):
            break
    game.phase = ""


def _all_out(game: Game) -> bool:
    return all(roster.is_out(game, creature) for creature in game.creatures())


def _up_next(waiting: Iterator[Thing], this_round: int) -> Thing | None:
    for creature in waiting:
        if creature.data.get(ACTED) != this_round and _has_place(creature):
            return creature
    return None


def _has_place(creature: Thing) -> bool:
    return bool(creature.data[LIVE] or creature.data.get(TIMERS))


def _ring(game: Game, creature: Thing, moment: str) -> None:
    timers.ring_due(game, creature, moment, creature.data[TURNS])
    timers.ring_due(game, game.world, moment, 0)


def _begin_turn(game: Game, creature: Thing) -> None:
    data, world = creature.data, game.world.data
    acted, turns = data.get(ACTED, ABSENT), data.get(TURNS, ABSENT)
    # Three writes in one, since a simulation spends a tenth of its time here.
    game.journal += (
        (game.world, "@active", world["@active"]),
        (creature, ACTED, acted),
        (creature, TURNS, turns),
    )
    world["@active"], data[ACTED] = creature, world["@rounds"]
    data[TURNS] = 1 if turns is ABSENT else turns + 1
    game.phase, game.skipping = "start turn", False
    step = game.trace.add("turn", creature=creature) if game.trace and data[LIVE] else None
    if TIMERS in data or TIMERS in world:
        _ring(game, creature, "start turn")
    if data[LIVE]:
        run_moment(game, "start turn", creature)
    if TIMERS in data:
        _ring(game, creature, "after start turn")
    if step:
        step.facts["skipped"] = game.skipping
    game.phase = "skipped turn" if game.skipping else ""


def _end_turn(game: Game, creature: Thing) -> None:
    data, world = creature.data, game.world.data
    game.skipping = game.phase == "skipped turn"
    game.phase = "end turn"
    if data[LIVE]:
        run_moment(game, "end turn", creature)
    if TIMERS in data or TIMERS in world:
        _ring(game, creature, "end turn")
    if fields.RESETS["turn"] in world:
        fields.reset(game, "turn")


def _end_round(game: Game) -> None:
    game.phase = "end round"
    run_moment(game, "end round")
    timers.ring_due(game, game.world, "end round", game.world.data["@rounds"])
    fields.reset(game, "turn", "round")


def _begin_round(game: Game, number: int) -> None:
    world = game.world
    game.phase = "start round"
    game.write(world, "@round", number)
    game.write(world, "@rounds", world.data["@rounds"] + 1)
    game.record("round", number=number)
    timers.ring_due(game, world, "start round", world.data["@rounds"])
    run_moment(game, "start round")
    game.phase = ""
    _sort(game)


def _sort(game: Game) -> None:
    """While no rank changes the order stands, and with it any move that the GM has made."""
    world, seated = game.world, game.creatures()
    if departed := world.data.get(DEPARTED):
        game.write(world, DEPARTED, departed := tuple(filter(_has_place, departed)))
        seated += departed
    game.spend_steps(2 * len(seated))
    reranked = [_rank(game, creature) for creature in seated]
    order = world.data["@order"]
    if any(reranked) or set(order) != set(seated):
        order = tuple(filter(_has_place, order))
        is_stale = any(reranked) or len(order) != len(seated)
        game.write(world, "@order", tuple(sorted(seated, key=_place_of)) if is_stale else order)


def _place_of(creature: Thing) -> tuple[Any, int]:
    return (creature.data[RANK], creature.id)


def _rank(game: Game, creature: Thing) -> bool:
    """Work out where a creature goes, and tell whether that has changed."""
    old, ranking = creature.data.get(RANK), game.ruleset.turn_order
    if old is not None and not creature.data[LIVE]:
        return False
    rank = game.functions[ranking](creature) if ranking else ()
    if rank == old:
        return False
    game.write(creature, RANK, tuple(fields.storable(game, key) for key in rank))
    return True


def seat(game: Game, newcomers: list[Thing]) -> None:
    """Give joiners their sorted places. One whose place has passed waits for the next round."""
    world = game.world.data
    if not world["@round"] or game.phase in ("start encounter", "start round"):
        return
    order = list(world["@order"])
    current = order.index(world["@active"]) if world["@active"] else len(order)
    for newcomer in newcomers:
        _rank(game, newcomer)
        place = bisect_right(order, _place_of(newcomer), key=_place_of)
        order.insert(place, newcomer)
        if place <= current:
            game.write(newcomer, ACTED, world["@rounds"])
            current += 1
    game.spend_steps(len(order) // 100)
    game.write(game.world, "@order", tuple(order))


@operation(Effect.ALL)
def rerank(game: Game, creature: Thing) -> None:
    """Sort someone again in mid-round, if their turn is still to come."""
    world = game.world.data
    is_waiting = creature in world["@order"] and creature.data.get(ACTED) != world["@rounds"]
    if not is_waiting or game.phase == "start round" or not _rank(game, creature):
        return
    order = [one for one in world["@order"] if one is not creature]
    game.spend_steps(len(order) // 100)
    place = bisect_right(order, _place_of(creature), key=_place_of)
    if world["@order"][place] is not creature:
        game.write(game.world, "@order", (*order[:place], creature, *order[place:]))
        game.record("reorder", creature=creature, before=not place, other=order[max(place - 1, 0)])


@operation(Effect.ALL)
def reorder(game: Game, creature: Thing, before: bool, other: Thing) -> None:
    """Move someone. Whoever has had this round's turn gets no other, and nobody loses theirs."""
    _need_encounter(game, "reorder")
    order = [one for one in game.world.data["@order"] if one is not creature]
    if other not in order or not creature.data[LIVE]:
        raise refusal("That takes two different creatures in the order.", "`show` lists them.")
    order.insert(order.index(other) + (not before), creature)
    game.write(game.world, "@order", tuple(order))
    game.record("reorder", creature=creature, before=before, other=other)
