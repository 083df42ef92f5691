"""Handing things over, giving by quantity, and tags."""

from __future__ import annotations

import operator
from collections.abc import Mapping

import attrs

from ccdsl.engine.actions import transfers
from ccdsl.engine.bookkeeping import GIVER, HIDDEN, LIVE, SECOND, SINCE, SPENT, TIMERS, Timer
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import ending, fields, holdings, making, schedule
from ccdsl.engine.things import Duration, Thing
from ccdsl.errors import refusal
from ccdsl.model.ruleset import STACKING
from ccdsl.model.types import CONDITION_KIND
from ccdsl.names import listing, name_key, suggest


@operation(Effect.REFUSES)
def quantity(game: Game, count: int) -> int:
    if count < 0:
        raise refusal("A quantity cannot be negative.", "`take` takes some away.")
    return +count


@operation(Effect.READS | Effect.REFUSES)
def require_enough(game: Game, payer: Thing, key: str, amount: int) -> None:
    if (held := fields.having(payer, key).data[key]) < amount:
        name = payer.shape.fields[key].name
        raise refusal(f"{payer.name} has only {operator.index(held)} {name}.")


@operation(Effect.READS | Effect.REFUSES)
def only_one_held(game: Game, holder: Thing | None, typed: str, names: tuple[str, ...]) -> Thing:
    """Find a holder's thing by a word that could mean any of these names."""
    held = {t.name: t.shape.id for t in holder.family()[1:] if t.name in names} if holder else {}
    if len(held) > 1:
        raise refusal(f"`{typed}` could be {listing(held)}.", "Say which.")
    if holder and not held:
        hint = f"`show {holder.name}` lists what they have. For anything else, type its whole name."
        raise refusal(f"{holder.name} has no {typed}.", hint)
    return holdings.needed_named(game, holder, next(iter(held), typed), tuple(held.values()), None)


@operation(Effect.READS | Effect.NARRATES)
def tell_figure(game: Game, holder: Thing, key: str, amount: int, is_gain: bool) -> None:
    if game.trace:
        name, now = holder.shape.fields[key].name, holder.data[key]
        kind = "gain" if is_gain else "loss"
        game.record(kind, holder=holder, name=name, amount=amount, now=now)


@operation(Effect.ALL)
def hand_over(
    game: Game,
    wanted: Thing,
    source: Thing,
    receiver: Thing,
    lasting: tuple[Duration, ...] | None,
) -> None:
    """A thing's holder never changes, so a copy takes over its state, timers and references."""
    if source is receiver:
        raise refusal(f"{source.name} is on both sides of this.", "Name someone else after `to`.")
    held = holdings.find_held(game, source, wanted) or wanted
    family = held.family()
    ends = [pair for each in family for pair in schedule.ends_of(each)]
    transfers.take(game, held, source, asked=True)
    item = making.copy(game, held, receiver)
    successors = dict(zip(family, item.family(), strict=False))
    for old, new in successors.items():
        notes = (GIVER.key, HIDDEN.key, SINCE.key, SECOND.key, *(k.key for k in SPENT.among(old)))
        new.data.update({key: old.data[key] for key in notes if key in old.data})
    transfers.fire_give(game, item, receiver, lasting, asked=True)
    if not LIVE.of(item):  # It has only renewed a condition that the receiver had.
        return
    for owner, timer in ends:
        if timer.target and LIVE.of(target := successors.get(timer.target, timer.target)):
            schedule.keep(game, owner, attrs.evolve(timer, target=target))
    _redirect(game, item, successors)


def _redirect(game: Game, item: Thing, successors: Mapping[Thing, Thing]) -> None:
    """Point `let` names, timers, pending resets and the thing's own parts at the new copies."""

    def moved(value: object) -> object:
        match value:
            case Thing():
                return successors.get(value, value)
            case tuple():
                return tuple(map(moved, value))
            case Timer(deferred=(block, this, seen)):
                this = this and successors.get(this, this)
                return attrs.evolve(value, deferred=(block, this, tuple(map(moved, seen))))
        return value

    places = [(thing, key) for thing in (game.world, *item.family()) for key in thing.data]
    places += [(one, TIMERS.key) for one in game.creatures() if TIMERS.is_set(one)]
    for thing, key in places:
        old = thing.data[key]
        if isinstance(old, Thing | tuple) and (new := moved(old)) != old:
            game.write(thing, key, new)


def _tags(creature: Thing) -> dict[str, Thing]:
    """A tag is a condition of no declared sort, with a name of its own."""
    held = (each for each in creature.family() if each.shape.id == CONDITION_KIND)
    return {name_key(each.name): each for each in held}


@operation(Effect.ALL)
def tag(
    game: Game, creature: Thing, label: str, lasting: tuple[Duration, ...] | None, is_secret: bool
) -> None:
    if not name_key(label):
        raise refusal("A tag needs some words.", 'Write them in quotes: `"On fire"`.')
    if earlier := _tags(creature).get(name_key(label)):
        ending.end(game, earlier, asked=True)
    shape = game.ruleset.shapes[CONDITION_KIND]
    item = making.build(game, shape, str(label), {STACKING: "separate"}, creature, False)
    if is_secret:  # A tag has no declaration, which could have been hidden beforehand.
        game.put(item, HIDDEN, True)
    transfers.fire_give(game, item, creature, lasting, asked=True)


@operation(Effect.ALL)
def untag(game: Game, creature: Thing, label: str) -> None:
    tags = _tags(creature)
    if name_key(label) not in tags:
        names = [each.name for each in tags.values()]
        others = f"Their tags are {listing(names, 'and')}." if names else None
        hint = suggest(label, names, others or "`take` takes a declared thing or condition.")
        raise refusal(f"{creature.name} has no tag `{label}`.", hint)
    ending.end(game, tags[name_key(label)], asked=True)
