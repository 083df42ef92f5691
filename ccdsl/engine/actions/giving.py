"""`give` and `take`, which are events that rules can see."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ccdsl.engine.actions import roster
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import changes, holdings, making
from ccdsl.engine.things import ASIDE, DISPLACED, GIVER, LIVE, SINCE, STATED, Thing, things_in
from ccdsl.engine.time import timers
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import refusal
from ccdsl.model.types import CONDITION_KIND
from ccdsl.names import a_or_an

if TYPE_CHECKING:
    from ccdsl.engine.game import Game


@operation(Effect.ALL)
def give(
    game: Game, model: Thing, receiver: Thing, giver: Thing | None, lasting: Any, asked: bool
) -> None:
    gift = holdings.with_giver(making.copy(game, model, receiver), giver)
    game.givings.append(lasting)
    try:
        game.functions["event give"](gift, receiver, lasting is not None, asked)
    finally:
        game.givings.pop()


@operation(Effect.ALL)
def carry_out_give(game: Game, event: list[Any]) -> bool:
    gift, receiver = event[1], event[2]
    if gift.parent is not receiver or gift.data[LIVE]:  # A rule has redirected it.
        gift = holdings.with_giver(making.copy(game, gift, receiver), gift.data.get(GIVER))
    home = receiver.shape.home_for(gift.shape)
    if home is None or not receiver.id:
        kind = game.ruleset.shapes[gift.shape.kind].name
        raise refusal(f"{receiver.name} has no place for {a_or_an(kind)}.")
    game.spend_steps(len(held := things_in(receiver.data[home.key])) // 10 + 1)
    stacking = gift.data["stacking"] if CONDITION_KIND in gift.shape.ancestry else "separate"
    earlier = next((thing for thing in held if thing.shape is gift.shape), None)
    if earlier and stacking == "keep":
        game.record("kept", thing=earlier, holder=receiver)
        return False
    lasting = game.givings[-1]
    if earlier and stacking == "refresh":
        if not (lasting and timers.KEEPER in earlier.data):  # For good is the latest end of all.
            lasting = None
            timers.keep_forever(game, earlier)
        event[1] = _refreshed(game, earlier, gift)
    elif home.type.required.tag == "list":
        event[1] = _attached(game, gift, home.key, (*held, gift))
    else:
        while held and held[0].data[LIVE]:  # A rule about the taking may have refilled the field.
            if not _make_way(game, held[0], gift, is_temporary=bool(lasting)):
                return False
            held = things_in(receiver.data[home.key])
        event[1] = _attached(game, gift, home.key, gift)
    game.record("give", thing=event[1], holder=receiver, again=event[1] is earlier)
    if lasting:
        timers.expire_later(game, event[1], receiver, lasting)
    return True


def _make_way(game: Game, held: Thing, gift: Thing, is_temporary: bool) -> bool:
    """Take what fills a field for one. For a temporary gift it is only set aside."""
    if is_temporary:
        game.write(held, ASIDE, True)
    game.busy.add(mark := (DISPLACED, held))  # What it displaced must not come back now.
    try:
        is_taken = game.functions["event take"](held, held.me, False) is not None
    finally:
        game.busy.discard(mark)
    if not is_taken:
        game.erase(held, ASIDE)
        return False
    if is_temporary and DISPLACED not in gift.data:
        game.write(gift, DISPLACED, held)
    return True


def due_back(gift: Thing) -> Thing | None:
    """Return what gets its place back when a gift ends, passing over any whose time has run out."""
    displaced: Thing | None = gift.data.get(DISPLACED)
    while displaced and ASIDE not in displaced.data:
        displaced = displaced.data.get(DISPLACED)
    return displaced


def _bring_back(game: Game, thing: Thing) -> None:
    """Tell the `on give` rules, which saw it taken. No rule can stop it, or it would be lost."""
    game.record("give", thing=thing, holder=thing.me, again=False)
    if (stage := game.stages.get("on give")) is not None:
        event: list[Any] = [None, thing, thing.me, timers.KEEPER in thing.data]
        game.run_hooks(stage[tuple(event[slot] for slot in stage.anchors)], event)


def _attached(game: Game, gift: Thing, key: str, value: Any) -> Thing:
    assert gift.parent
    old = gift.parent.data[key]
    game.write(gift.parent, key, value)
    game.set_live(gift, True)
    changes.changed(game, gift.parent, key, old)
    return gift


def _refreshed(game: Game, earlier: Thing, gift: Thing) -> Thing:
    """Start the copy that is already there over again, keeping its place in the order."""
    for key, field in gift.shape.fields.items():
        if not field.holds and earlier.data[key] is not gift.data[key]:
            game.write(earlier, key, gift.data[key])
    for key in (GIVER, SINCE, STATED):
        if earlier.data.get(key) is not gift.data.get(key):
            game.write(earlier, key, gift.data.get(key, () if key == STATED else None))
    return earlier


@operation(Effect.ALL)
def take(game: Game, wanted: Thing, holder: Thing, asked: bool) -> bool:
    held = holdings.find_held(game, holder, wanted)
    if held is None:
        if asked:
            raise refusal(
                f"{holder.name} has no {holdings.described(wanted)}.",
                f"`show {holder.name}` lists what they have.",
            )
        return False
    return _take_copy(game, held, asked)


def _take_copy(game: Game, held: Thing, asked: bool) -> bool:
    assert held.parent and held.me
    is_needed = held.parent.shape.fields[_field_of(held)].type.tag == "thing"
    if is_needed and not due_back(held):
        hint = "Give another in its place."
        raise refusal(f"{held.me.name} cannot do without {held.name}.", hint)
    return game.functions["event take"](held, held.me, asked) is not None


def _field_of(held: Thing) -> str:
    holder = held.parent
    assert holder
    return next(key for key in holder.shape.holdings if held in things_in(holder.data[key]))


def _less(value: Any, thing: Thing) -> Any:
    if isinstance(value, tuple):
        return tuple(_less(item, thing) for item in value if item is not thing)
    return None if value is thing else value


@operation(Effect.ALL)
def carry_out_take(game: Game, event: list[Any]) -> bool:
    held = event[1]
    if not (held.id and held.parent and held.data[LIVE]):
        return False
    holder, key = held.parent, _field_of(held)
    old, of = holder.data[key], holder.shape.fields[key].type
    back = None if (DISPLACED, held) in game.busy else due_back(held)
    if back and conforms(game.ruleset, back, of):
        game.erase(held, DISPLACED)
        game.erase(back, ASIDE)
        game.write(holder, key, back)
        game.set_live(back, True)
    elif of.tag != "thing":  # Otherwise its replacement is about to come.
        game.write(holder, key, _less(old, held))
    if ASIDE in held.data:
        game.set_live(held, False)  # Its timers go on running.
    else:
        holdings.retire(game, held)
    game.record("take", thing=held, holder=held.me)
    if back and back.data[LIVE]:
        _bring_back(game, back)
    changes.changed(game, holder, key, old)
    return True


@operation(Effect.ALL)
def end(game: Game, thing: Thing, asked: bool) -> None:
    if thing.shape.is_creature:
        roster.remove(game, thing, asked)
    elif thing.me and thing.parent and thing.data[LIVE]:
        holder = thing.parent
        if any(thing in things_in(holder.data[key]) for key in holder.shape.holdings):
            _take_copy(game, thing, asked)
        else:
            end_parked(game, thing)
    elif ASIDE in thing.data:
        game.erase(thing, ASIDE)
        timers.keep_forever(game, thing)


def end_parked(game: Game, thing: Thing) -> None:
    """End a thing that the rules have no place for. What it displaced is parked in its stead."""
    back, holder = thing.data.get(DISPLACED), thing.parent
    if back and holder and ASIDE in back.data:
        game.erase(back, ASIDE)
        game.write(back, LIVE, True)
        for key in [key for key, value in holder.data.items() if value is thing]:
            game.write(holder, key, back)
    game.erase(thing, DISPLACED)
    holdings.retire(game, thing)
