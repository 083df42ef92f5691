"""Who is at the table: adding, naming, finding and removing creatures."""

from __future__ import annotations

import operator
from contextlib import suppress
from itertools import filterfalse

from ccdsl.engine.bookkeeping import ACTIVE, BENCHED, GIVER, LIVE, NAME, NUMBERED, STATED
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields, holdings, making, schedule, writes
from ccdsl.engine.things import Duration, Event, Thing
from ccdsl.engine.time import timers, turns
from ccdsl.engine.values.collections import counted
from ccdsl.errors import refusal
from ccdsl.limits import MAX_CREATURES, MAX_STEPS
from ccdsl.model.ruleset import SIDE
from ccdsl.model.types import CREATURE
from ccdsl.names import listing, name_key, suggest

_STEPS_A_NEWCOMER = 500
_MOST_KEPT = 100  # Lists of enemies, which in a crowd are long.
_RETURN = "return_from_bench"  # A game may declare this event, to give someone their place.


@operation(Effect.READS)
def creatures(game: Game) -> tuple[Thing, ...]:
    return game.unbenched()


def side_of(game: Game, creature: Thing) -> str:
    is_modified = SIDE in game.field_stages
    side: str = fields.read(game, creature, SIDE) if is_modified else creature.data[SIDE]
    return side


@operation(Effect.READS)
def allies(game: Game, me: Thing) -> tuple[Thing, ...]:
    if (friends := game.friends.get(me)) is None:
        others = {me, *enemies(game, me)}
        friends = tuple(filterfalse(others.__contains__, game.unbenched()))
        if me in game.foes:
            game.friends[me] = friends
    return friends


@operation(Effect.READS)
def enemies(game: Game, me: Thing) -> tuple[Thing, ...]:
    if (foes := game.foes.get(me)) is None:
        mine, everyone = side_of(game, me), counted(game, game.unbenched())
        foes = tuple([one for one in everyone if side_of(game, one) != mine])
        if me.takes_turns and SIDE not in game.field_stages and len(game.foes) < _MOST_KEPT:
            game.foes[me] = foes
    return foes


@operation(Effect.READS | Effect.REFUSES)
def side(game: Game, name: str, asked: bool) -> tuple[Thing, ...]:
    members = [one for one in game.unbenched() if side_of(game, one) == name]
    if asked and not members:
        sides = list(dict.fromkeys(side_of(game, one) for one in game.unbenched()))
        known = f"The sides here are {listing(sides, 'and')}." if sides else None
        raise refusal(f"Nobody is on the side `{name}`.", suggest(name, sides, known))
    return tuple(members)


@operation(Effect.READS | Effect.REFUSES)
def named(game: Game, name: str) -> Thing:
    creature = game.present.get(name_key(name))
    if creature is None:
        hint = suggest(name, (one.name for one in game.creatures()), "Bring them in with `add`.")
        raise refusal(f"Nobody called `{name}` is at the table.", hint)
    return creature


@operation(Effect.READS | Effect.REFUSES)
def room_for(game: Game, count: int) -> range:
    count = operator.index(count)
    if count < 1:
        raise refusal("At least one has to be added.", "Give a count of 1 or more.")
    if len(game.present) + count > MAX_CREATURES:
        raise refusal(
            f"A table can have at most {MAX_CREATURES:,} creatures.", "`remove` some first."
        )
    if game.steps == MAX_STEPS:  # One command can fill the table, however much each of them holds.
        game.steps += count * _STEPS_A_NEWCOMER
    return range(count)


def _numbered(game: Game, stem: str) -> str:
    """Number a name. A number is never used twice, so that the log stays unambiguous."""
    counter = NUMBERED[name_key(stem)]
    number = counter.of(game.world) + 1
    while name_key(f"{stem}{number}") in game.present:
        number += 1
    game.put(game.world, counter, number)
    return f"{stem}{number}"


def _bring_in(
    game: Game, model: Thing, name: str, giver: Thing | None, asked: bool
) -> Thing | None:
    room_for(game, 1)
    if not name_key(name):
        raise refusal("A creature needs a name.")
    newcomer = making.copy(game, model, None, name)
    if giver:
        newcomer.data[GIVER.key] = giver
    with suppress(CancelAction):  # The newcomer may be in play already, and needs a place.
        game.functions["event add"](newcomer, asked)
    return newcomer if LIVE.of(newcomer) else None


def _is_repeat(game: Game, name: str) -> bool:
    key = name_key(name)
    return key in game.present or NUMBERED[key].is_set(game.world)


@operation(Effect.ALL)
def add(game: Game, models: tuple[Thing, ...], name: str | None) -> None:
    if name and len(models) == 1 and name_key(name) in game.present:
        raise refusal(
            f"{name} is already at the table.", "Pick another name, or `remove` them first."
        )
    newcomers = []
    for model in models:
        own = name or model.name
        if len(models) > 1 or (name is None and _is_repeat(game, own)):
            own = _numbered(game, own)
        newcomers.append(_bring_in(game, model, own, None, asked=True))
    turns.seat(game, [one for one in newcomers if one])


@operation(Effect.ALL)
def summon(
    game: Game,
    model: Thing,
    summoner: Thing | None,
    lasting: tuple[Duration, ...] | None,
    asked: bool,
) -> Thing | None:
    return next(iter(summon_all(game, (model,), summoner, lasting, asked)), None)


@operation(Effect.ALL)
def summon_all(
    game: Game,
    models: tuple[Thing, ...],
    summoner: Thing | None,
    lasting: tuple[Duration, ...] | None,
    asked: bool,
) -> tuple[Thing, ...]:
    newcomers = []
    for model in models:
        is_numbered = len(models) > 1 or _is_repeat(game, model.name)
        name = _numbered(game, model.name) if is_numbered else model.name
        if not model.id or LIVE.of(model) or len(models) > 1:
            model = making.copy(game, model, None)
        if summoner and SIDE not in STATED.of(model):
            game.write(model, SIDE, summoner.data[SIDE])
        if newcomer := _bring_in(game, model, name, summoner, asked):
            newcomers.append(newcomer)
    if newcomers:
        turns.seat(game, newcomers)
    if lasting:
        for newcomer in newcomers:
            timers.expire_later(game, newcomer, newcomer, lasting)
    return tuple(newcomers)


@operation(Effect.ALL)
def carry_out_add(game: Game, event: Event) -> bool:
    newcomer = event[1]
    if not newcomer.id or name_key(newcomer.name) in game.present:
        return False
    game.set_live(newcomer, True)
    stated = STATED.of(newcomer)
    for key, field in newcomer.shape.fields.items():
        # Only now are its own things' modifiers live, and a pool should start full.
        if field.mirrors in game.field_stages and key not in stated:
            game.write(newcomer, key, fields.read(game, newcomer, field.mirrors))
    writes.admit(game, newcomer)
    game.record("add", creature=newcomer)
    return True


@operation(Effect.ALL)
def carry_out_remove(game: Game, event: Event) -> bool:
    leaver = event[1]
    if not (leaver.id and LIVE.of(leaver)):
        return False
    holdings.retire(game, leaver)
    schedule.remember_if_awaited(game, leaver)
    game.record("remove", creature=leaver)
    return True


@operation(Effect.ALL)
def rename(game: Game, creature: Thing, name: str) -> None:
    if game.present.get(name_key(name), creature) is not creature:
        raise refusal(f"{name} is already at the table.", "Pick another name.")
    if not name_key(name):
        raise refusal("A creature needs a name.")
    game.record("rename", creature=creature, old=creature.name, new=name)
    game.forget_name(creature)
    game.put(creature, NAME, name)
    game.reindex(creature)


@operation(Effect.READS)
def in_company(game: Game, one: Thing, other: Thing | None) -> bool:
    """Tell whether the holders of two things are both on the bench, or both off it."""
    if not (one.me and other and other.me):
        return True
    return BENCHED.is_set(one.me) == BENCHED.is_set(other.me)


@operation(Effect.ALL)
def bench(game: Game, creature: Thing) -> None:
    if BENCHED.is_set(creature):
        raise refusal(f"{creature.name} is already on the bench.", "`unbench` brings them back.")
    game.put(creature, BENCHED, True)
    game.reindex(creature)
    game.record("bench", creature=creature)
    if ACTIVE.of(game.world) is creature and not game.depth:
        turns.pass_turn(game)


@operation(Effect.ALL)
def unbench(game: Game, creature: Thing) -> None:
    if not BENCHED.is_set(creature):
        raise refusal(f"{creature.name} is not on the bench.", "`show` marks those who are.")
    game.unset(creature, BENCHED)
    game.reindex(creature)
    game.record("unbench", creature=creature)
    event = game.ruleset.events.get(_RETURN)
    if event and not event.owners and [role.type for role in event.roles] == [CREATURE]:
        game.functions[event.function](creature, False)
    turns.seat_again(game, creature)
