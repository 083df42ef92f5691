"""Finding things in their holders' fields, and putting them in and taking them out."""

from __future__ import annotations

from ccdsl.engine.bookkeeping import ASIDE, DISPLACED, DORMANT, GIVER, STATED, TIMED_BY
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import making, schedule
from ccdsl.engine.things import Family, Thing, things_in
from ccdsl.engine.values.collections import agrees, same
from ccdsl.engine.values.texts import wording
from ccdsl.errors import refusal
from ccdsl.names import name_key


def family_of(game: Game, holder: Thing) -> Family:
    game.spend_steps(len(family := holder.family()))
    return family


def find_held(game: Game, holder: Thing, wanted: Thing) -> Thing | None:
    """Return this very copy if the holder has it, or else the closest of the same thing."""
    family = holder.known_family or holder.family()
    if not (places := family.held.get(wanted.shape.id)):
        return None
    if len(places) == 1:
        own = family[places[0]]
        return own if own is wanted or same(own, wanted) else None
    game.spend_steps(len(alike := family.copies_of(wanted.shape.id)))
    if wanted in alike:
        return wanted
    matching = (copy for copy in alike if same(copy, wanted))
    return max(matching, key=lambda copy: (agrees(copy, wanted), _rank(copy)), default=None)


def _rank(copy: Thing) -> tuple[bool, bool]:
    return DORMANT.key not in copy.data, not copy.is_granted


@operation(Effect.READS)
def held_named(
    game: Game, holder: Thing | None, name: str, shapes: tuple[str, ...], otherwise: Thing | None
) -> Thing | None:
    """Find what a holder has by this name, among things of these shapes."""
    key, family = name_key(name), family_of(game, holder)[1:] if holder else ()
    named = (t for t in family if t.shape.id in shapes and key in (t.shape.key, name_key(t.name)))
    return max(named, key=_rank, default=otherwise)


@operation(Effect.READS | Effect.REFUSES)
def needed_named(
    game: Game, holder: Thing | None, name: str, shapes: tuple[str, ...], otherwise: Thing | None
) -> Thing:
    if found := held_named(game, holder, name, shapes, otherwise):
        return found
    if holder is None:
        raise refusal(f"Whose {name}?", "Add `by NAME`.")
    raise refusal(f"{holder.name} has no {name}.", f"`show {holder.name}` lists what they have.")


@helper()
def with_inner(listed: tuple[Thing, ...] | None, inner: tuple[Thing, ...]) -> tuple[Thing, ...]:
    shapes = {thing.shape for thing in things_in(listed)}
    return (*(listed or ()), *(thing for thing in inner if thing.shape not in shapes))


@helper(Effect.REFUSES)
def all_granted(inner: tuple[Thing, ...], *granted: tuple[Thing, ...]) -> tuple[Thing, ...]:
    things = with_inner(tuple(things_in(granted)), inner)
    if creature := next((thing for thing in things if thing.shape.is_creature), None):
        raise refusal(f"{creature.name} is a creature, so it cannot be granted.")
    return things


def described(wanted: Thing) -> str:
    """Name a thing as it was asked for, with any fields that tell it from other copies."""
    keys = () if wanted.parent else STATED.of(wanted)
    stated = ", ".join(f"{key}: {wording(wanted.data[key])}" for key in keys)
    return f"{wanted.name}({stated})" if stated else wanted.name


@operation(Effect.READS)
def holds(game: Game, holder: Thing, wanted: Thing | None) -> bool:
    held = wanted and find_held(game, holder, wanted)
    return held is not None and DORMANT.of(held) != "suppressed"


@operation(Effect.READS | Effect.REFUSES)
def held_copy(game: Game, holder: Thing, wanted: Thing) -> Thing:
    if (own := find_held(game, holder, wanted)) is None:
        who = holder.name or "The scene"
        raise refusal(f"{who} has no {described(wanted)}.", "`has` tests for one.")
    return own


@helper()
def is_unheld(thing: Thing | None, holder: Thing | None) -> bool:
    """Tell whether `in_hand` may have anything to do."""
    return thing is not None and thing.me is None and holder is not None


@operation(Effect.ALL)
def in_hand(game: Game, thing: Thing, holder: Thing | None) -> Thing:
    """Turn a thing's bare name into the holder's copy, or a temporary copy for one event."""
    if holder is None or holder.me is None or thing.shape.is_creature or thing.is_in_scene:
        return thing
    own = None if thing.id else find_held(game, holder, thing)
    if own is None and not thing.id and making.plan_for(thing.shape, True).required:
        return thing
    return own or making.copy(game, thing, holder)


def refill(game: Game, holder: Thing, key: str, value: object) -> None:
    """Set a field that holds things: keep the copies that stay, and copy the rest."""
    leaving = dict.fromkeys(things_in(holder.data[key]))
    game.spend_steps(len(leaving))
    arriving: list[Thing] = []

    def placed(item: object) -> object:
        if isinstance(item, tuple):
            return tuple(map(placed, item))
        if item in leaving:
            del leaving[item]
        elif isinstance(item, Thing):
            arriving.append(item := making.copy(game, item, holder))
        return item

    game.write(holder, key, placed(value))
    for thing in leaving:
        retire(game, thing)
    for thing in arriving:
        game.set_live(thing, True)


def retire(game: Game, thing: Thing) -> None:
    """Take a thing out of play, with the timers that would have ended it or anything in it."""
    for each in thing.with_contents() if thing.shape.holdings else (thing,):
        if each is thing or thing.me is not thing:  # A leaver's timers may use its things.
            game.set_live(each, False)
        if TIMED_BY.key in each.data:
            schedule.cancel_expiry(game, each)
        if displaced := each.data.get(DISPLACED.key):
            retire(game, displaced)
    game.erase(thing, ASIDE.key)


def gift(game: Game, model: Thing, holder: Thing, giver: Thing | None) -> Thing:
    """Make a copy for a holder, and note who it is from."""
    thing = making.copy(game, model, holder)
    if giver:
        for each in thing.with_contents() if thing.shape.holdings else (thing,):
            each.data[GIVER.key] = giver
    return thing
