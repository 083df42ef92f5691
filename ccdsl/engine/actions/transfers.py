"""`give` and `take`, which are events that rules can see.

`give` copies the thing and fires the event, whose body is `carry_out_give`. A condition that is
already held follows its `stacking`. A temporary thing that replaces another sets it aside and
refers to it (`DISPLACED`), so that the earlier one returns when the temporary one is taken.
What a thing `grants` is given after it, one by one, so that rules can forbid or respond to each.
"""

from __future__ import annotations

from functools import lru_cache
from operator import attrgetter

from ccdsl.engine.bookkeeping import ASIDE, DISPLACED, GIVER, LIVE, SECOND, SINCE, STATED, TIMED_BY
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import ending, holdings, schedule, writes
from ccdsl.engine.things import Duration, Event, Thing, things_in
from ccdsl.engine.time import timers
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import refusal
from ccdsl.model.ruleset import GRANTED, STACKING, Shape
from ccdsl.model.types import CONDITION_KIND
from ccdsl.names import a_or_an

_SHAPE = attrgetter("shape")
_home_for = lru_cache(256)(Shape.home_for)


@operation(Effect.ALL)
def give(
    game: Game,
    model: Thing,
    receiver: Thing,
    giver: Thing | None,
    lasting: tuple[Duration, ...] | None,
    asked: bool,
) -> None:
    fire_give(game, holdings.gift(game, model, receiver, giver), receiver, lasting, asked)


def fire_give(
    game: Game, item: Thing, receiver: Thing, lasting: tuple[Duration, ...] | None, asked: bool
) -> None:
    game.givings.append(lasting)
    try:
        game.functions["event give"](item, receiver, lasting is not None, asked)
    finally:
        game.givings.pop()


@operation(Effect.ALL)
def carry_out_give(game: Game, event: Event) -> bool:
    item, receiver = event[1], event[2]
    source, is_new = item.parent, not item.data.get(LIVE.key)
    if source and is_new and (GRANTED, item) in game.busy:
        granted = _held_back(game, item)
        _attached(game, item, GRANTED, (*source.data[GRANTED], item))
        if granted:
            _grant(game, item, granted)
        return True
    if source is not receiver or not is_new:  # A rule has redirected it.
        item = holdings.gift(game, item, receiver, GIVER.of(item))
    home = _home_for(receiver.shape, item.shape)
    if home is None or not receiver.id:
        kind = game.ruleset.shapes[item.shape.kind].name
        raise refusal(f"{receiver.name} has no place for {a_or_an(kind)}.")
    game.spend_steps(len(held := things_in(receiver.data[home.key])) // 10 + 1)
    earlier, stacking = None, "separate"
    if item.shape in map(_SHAPE, held):
        earlier = next(thing for thing in held if thing.shape is item.shape)
        stacking = item.data[STACKING] if CONDITION_KIND in item.shape.ancestry else stacking
    if earlier and stacking == "keep":
        game.record("kept", thing=earlier, holder=receiver)
        return False
    lasting, grants = game.givings[-1], GRANTED in item.data
    granted = _held_back(game, item) if grants else ()
    if earlier and stacking == "refresh":
        if not (lasting and TIMED_BY.is_set(earlier)):  # Permanent outlasts any timer.
            lasting = None
            schedule.cancel_expiry(game, earlier)
        event[1] = _refreshed(game, earlier, item)
    elif home.type.required.tag == "list":
        event[1] = _attached(game, item, home.key, (*held, item))
    else:
        while held and LIVE.of(held[0]):  # A rule about the taking may have refilled the field.
            if not _make_way(game, held[0], item, is_temporary=bool(lasting)):
                return False
            held = things_in(receiver.data[home.key])
        event[1] = _attached(game, item, home.key, item)
    if game.trace:
        game.record("give", thing=event[1], holder=receiver, again=event[1] is earlier)
    if lasting:
        timers.expire_later(game, event[1], receiver, lasting)
    if grants:
        _grant(game, event[1], granted)
    return True


def _held_back(game: Game, item: Thing) -> tuple[Thing, ...]:
    granted: tuple[Thing, ...] = item.data.get(GRANTED, ())
    if granted:
        game.write(item, GRANTED, ())
    return granted


def _grant(game: Game, source: Thing, models: tuple[Thing, ...]) -> None:
    """Give what a thing grants. One that is given again keeps those that it still grants."""
    wanted = list(models)
    for held in source.data.get(GRANTED, ()):
        if again := next((model for model in wanted if model.shape is held.shape), None):
            wanted.remove(again)
            _refreshed(game, held, again)
        else:
            ending.take_copy(game, held, False)
    for model in wanted:
        if source.me and source.in_play:
            item = holdings.gift(game, model, source, GIVER.of(source))
            game.busy.add(mark := (GRANTED, item))
            try:
                fire_give(game, item, source.me, None, False)
            finally:
                game.busy.discard(mark)


def _run_afterwards(game: Game, name: str, thing: Thing, *roles: object) -> None:
    """Run an event's `on` rules alone, for something that no rule can forbid."""
    if (stage := game.stages.get(f"on {name}")) is not None:
        event: Event = [None, thing, thing.me, *roles]
        subjects = tuple(map(event.__getitem__, stage.anchors))
        game.run_hooks(stage[subjects[0] if len(subjects) == 1 else subjects], event)


def _granted_by(source: Thing) -> list[Thing]:
    return [each for held in source.data.get(GRANTED, ()) for each in (held, *_granted_by(held))]


def _make_way(game: Game, held: Thing, item: Thing, is_temporary: bool) -> bool:
    """Empty a field that holds one thing. For a temporary item, the old one is only set aside."""
    if is_temporary:
        game.put(held, ASIDE, True)
    game.busy.add(mark := (DISPLACED, held))  # What it displaced must not come back now.
    try:
        is_taken = game.functions["event take"](held, held.me, False) is not None
    finally:
        game.busy.discard(mark)
    if not is_taken:
        game.unset(held, ASIDE)
        return False
    if is_temporary and not DISPLACED.is_set(item):
        game.put(item, DISPLACED, held)
    return True


def _bring_back(game: Game, thing: Thing) -> None:
    """Run the `on give` rules for a returning thing. None can forbid it, or it would be lost."""
    game.record("give", thing=thing, holder=thing.me, again=False)
    for each in (thing, *_granted_by(thing)):
        _run_afterwards(game, "give", each, TIMED_BY.is_set(each))


def _attached(game: Game, item: Thing, key: str, value: object) -> Thing:
    assert item.parent
    old = item.parent.data[key]
    game.write(item.parent, key, value)
    game.set_live(item, True)
    writes.changed(game, item.parent, key, old)
    return item


def _refreshed(game: Game, earlier: Thing, item: Thing) -> Thing:
    """Reset the copy that is already held to the new one's values, keeping its position."""
    for key, field in item.shape.fields.items():
        if not field.holds and earlier.data[key] is not item.data[key]:
            game.write(earlier, key, item.data[key])
    for note in (GIVER, SINCE, SECOND, STATED):
        if (value := note.of(item)) is not note.of(earlier):
            game.write(earlier, note.key, value)
    return earlier


@operation(Effect.ALL)
def take(game: Game, wanted: Thing | None, holder: Thing, asked: bool) -> bool:
    if wanted is None:
        return False
    held = holdings.find_held(game, holder, wanted)
    if held is None:
        if asked:
            raise refusal(
                f"{holder.name} has no {holdings.described(wanted)}.",
                f"`show {holder.name}` lists what they have.",
            )
        return False
    if held.parent and held.is_granted:
        if asked:
            source = held.parent
            while source.parent and source.is_granted:
                source = source.parent
            hint = f"Write `take {source.name} from {holder.name}`." if source.parent else None
            raise refusal(f"{holder.name}'s {held.name} comes from {source.name}.", hint)
        return False
    return ending.take_copy(game, held, asked)


def _without(value: object, thing: Thing) -> object:
    if not isinstance(value, tuple):
        return None if value is thing else value
    if thing in value:
        place = value.index(thing)
        return value[:place] + value[place + 1 :]
    return tuple(_without(each, thing) for each in value)


@operation(Effect.ALL)
def carry_out_take(game: Game, event: Event) -> bool:
    held = event[1]
    if not (held.id and held.parent and held.data.get(LIVE.key)):
        return False
    holder, key = held.parent, ending.field_of(held)
    old, of = holder.data[key], holder.shape.fields[key].type
    may_return = DISPLACED.key in held.data and (DISPLACED, held) not in game.busy
    back = ending.due_back(held) if may_return else None
    if back and conforms(game.ruleset, back, of):
        game.unset(held, DISPLACED)
        game.unset(back, ASIDE)
        game.write(holder, key, back)
        game.set_live(back, True)
    elif of.tag != "thing":  # Otherwise its replacement is about to come.
        game.write(holder, key, _without(old, held))
    if ASIDE.key in held.data:
        game.set_live(held, False)  # Its timers go on running.
    else:
        holdings.retire(game, held)
    if game.trace:
        game.record("take", thing=held, holder=held.me)
    if back and LIVE.of(back):
        _bring_back(game, back)
    writes.changed(game, holder, key, old)
    for granted in _granted_by(held) if GRANTED in held.data else ():
        _run_afterwards(game, "take", granted)
    return True
