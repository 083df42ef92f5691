"""Lists (tuples) and maps (dicts that are never changed in place), and what counts as the same."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from itertools import repeat
from typing import NoReturn, TypeVar

from ccdsl.dice import Formula
from ccdsl.engine.bookkeeping import STATED
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, helpers, operation
from ccdsl.engine.things import Thing
from ccdsl.engine.values.conformance import conforms
from ccdsl.engine.values.numbers import bounded
from ccdsl.engine.values.texts import within_length, wording
from ccdsl.errors import Diagnostic, Impossible, refusal
from ccdsl.limits import MAX_LENGTH
from ccdsl.model.types import Type
from ccdsl.names import name_key

helpers(name_key=name_key, keys=tuple, times=range, rank=tuple.index, tuple=tuple, count=len)

T = TypeVar("T")

_LETTERS_A_WEIGHT, _WEIGHT_A_STEP = 10, 4
_COMPOUND = (tuple, dict, Formula)
_KEY = operator.itemgetter(0)


@helper()
def same(one: object, other: object) -> bool:
    """The language's `==`. Copies of a thing are equal; a creature equals itself or its original.

    A literal with fields, which nobody holds, equals only the copies that agree with those fields.
    Texts match as names do, so that a capital typed at the table does not lose a bonus.
    """
    if one is other:
        return True
    if isinstance(one, str):
        return isinstance(other, str) and name_key(one) == name_key(other)
    if isinstance(one, Thing):
        if not isinstance(other, Thing) or one.shape is not other.shape:
            return False
        if not (one.id and other.id):
            return True
        return not one.shape.is_creature and all(
            each.parent or agrees(copy, each) for each, copy in ((one, other), (other, one))
        )
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and (one == other or all(map(same, one, other)))
    if isinstance(one, dict) and isinstance(other, dict) and len(one) == len(other):
        return all(has_key(other, k) and same(v, entry(other, k, None)) for k, v in one.items())
    return bool(one == other)


def agrees(copy: Thing, model: Thing) -> bool:
    """Tell whether a copy has the name and the fields that were stated in making the model."""
    if model.name != model.shape.name and not same(copy.name, model.name):
        return False
    stated = STATED.of(model)
    return all(same(copy.data.get(key), model.data.get(key)) for key in stated)


@helper(Effect.REFUSES)
def missing(what: str) -> NoReturn:
    hint = f"Name one in the command, or have the rule test `{what} != none` first."
    raise Impossible(Diagnostic(None, f"`{what}` is needed here, but there is none.", hint))


@helper(Effect.REFUSES)
def has_none(owner: Thing, field: str, hint: str) -> NoReturn:
    raise Impossible(Diagnostic(None, f"{owner.name} has no {field.replace('_', ' ')}.", hint))


@helper(Effect.REFUSES)
def need(value: T | None, what: str) -> T:
    return missing(what) if value is None else value


@helper(Effect.REFUSES)
def refuse(reason: str) -> NoReturn:
    raise refusal(reason)


@helper()
def each_once(creatures: Sequence[Thing]) -> tuple[Thing, ...]:
    return tuple(dict.fromkeys(creatures))


@helper()
def is_a(thing: Thing | None, shape: str) -> bool:
    return thing is not None and shape in thing.shape.ancestry


@helper()
def alike(one: Thing | None, other: Thing | None) -> bool:
    return one is not None and other is not None and one.shape.original == other.shape.original


@operation(Effect.REFUSES)
def narrow(game: Game, value: T, of: Type, noun: str) -> T:
    """Check in play that a value is of a narrower kind or enum than could be known at load."""
    if isinstance(value, tuple):
        for item in counted(game, value):
            narrow(game, item, of.required.inner, noun)
    elif not conforms(game.ruleset, value, of):
        raise refusal(f"{wording(value)} is not {noun}.")
    return value


def _weight(value: object, room: int = MAX_LENGTH) -> int:
    """Count all that is inside a value, since a short list may hold long ones many times over."""
    if isinstance(value, str):
        return 1 + len(value) // _LETTERS_A_WEIGHT
    if isinstance(value, Formula):
        return value.parts
    if isinstance(value, dict):
        return _weight(tuple(value), room) + _weight(tuple(value.values()), room)
    if not isinstance(value, tuple) or not value:
        return 1
    if isinstance(value[0], int | Thing):
        return len(value)
    total = 0
    for item in value:
        total += _weight(item, room - total)
        if total > room:
            break
    return total


def weighed(game: Game, value: T) -> T:
    """Charge the step budget for copying or comparing a value, and return it."""
    within_length(weight := _weight(value), "list")
    game.spend_steps(weight // _WEIGHT_A_STEP)
    return value


@operation()
def same_contents(game: Game, one: object, other: object) -> bool:
    return same(weighed(game, one), other)


@operation(Effect.REFUSES)
def counted(game: Game, items: Sequence[T]) -> Sequence[T]:
    game.steps -= len(items)
    if game.steps < 0:
        game.exceeded()
    return items


@operation(Effect.REFUSES)
def range_(game: Game, low: int, high: int) -> tuple[int, ...]:
    low, high = operator.index(low), operator.index(high)
    within_length(high - low + 1, "list")
    game.spend_steps(max(high - low, 0) // _WEIGHT_A_STEP)
    return tuple(range(low, high + 1))


@helper()
def first(items: tuple[T, ...]) -> T | None:
    return items[0] if items else None


@helper()
def last(items: tuple[T, ...]) -> T | None:
    return items[-1] if items else None


@helper(Effect.REFUSES)
def item(items: tuple[T, ...], place: int) -> T:
    if not 1 <= place <= len(items):
        hint = "Places are counted from 1."
        raise refusal(f"A list of {len(items)} has no place {wording(place)}.", hint)
    return items[operator.index(place) - 1]


def position(items: Sequence[object], wanted: object) -> int | None:
    """Return where an item is, preferring that very copy to another of the same thing."""
    if isinstance(wanted, Thing):
        if wanted in items:
            return items.index(wanted)
        if wanted.takes_turns and all(map(getattr, items, repeat("id"), repeat(1))):
            return None  # A creature equals nothing else but its original.
    for place, item in enumerate(items):
        if same(item, wanted):
            return place
    return None


@operation()
def contains(game: Game, items: tuple[object, ...], wanted: object) -> bool:
    if not items:
        return False
    if isinstance(wanted, _COMPOUND):  # Anything else is compared at no extra cost.
        weighed(game, items)
    return wanted in counted(game, items) or position(items, wanted) is not None


@operation(Effect.REFUSES)
def joined(game: Game, items: tuple[object, ...], more: tuple[object, ...]) -> tuple[object, ...]:
    if not more:
        return items
    within_length(len(items) + len(more), "list")
    game.spend_steps(len(more) + len(items) // 10)
    return items + more


@operation(Effect.REFUSES)
def without(
    game: Game, items: tuple[object, ...], unwanted: tuple[object, ...]
) -> tuple[object, ...]:
    kept = list(items)
    for each in unwanted:
        if (place := position(counted(game, kept), weighed(game, each))) is not None:
            del kept[place]
    return tuple(kept)


@helper()
def sum_(numbers: tuple[int, ...]) -> int:
    return bounded(sum(numbers))


@helper()
def highest(pairs: tuple[tuple[int, T], ...]) -> T | None:
    return max(pairs, key=_KEY)[1] if pairs else None


@helper()
def lowest(pairs: tuple[tuple[int, T], ...]) -> T | None:
    return min(pairs, key=_KEY)[1] if pairs else None


@helper()
def sorted_(pairs: tuple[tuple[int, T], ...]) -> tuple[T, ...]:
    return tuple(item for _, item in sorted(pairs, key=_KEY))


@operation(Effect.REFUSES)
def reversed_(game: Game, items: tuple[T, ...]) -> Sequence[T]:
    return counted(game, items[::-1])


@operation(Effect.REFUSES)
def first_few(game: Game, count: int, items: tuple[T, ...]) -> Sequence[T]:
    return counted(game, items[: max(count, 0)])


@operation(Effect.REFUSES)
def last_few(game: Game, count: int, items: tuple[T, ...]) -> Sequence[T]:
    return counted(game, items[max(len(items) - count, 0) :])


@helper()
def nearest_item(items: tuple[T, ...], place: int) -> T:
    return items[max(0, min(place, len(items) - 1))]


def own_key(entries: dict[object, object], key: object) -> object:
    """Find a key as the map has it, so that capitals or a copy do not make a second entry."""
    if entries and key not in entries and isinstance(key, Thing | str):
        return next((known for known in entries if same(known, key)), key)
    return key


@helper()
def has_key(entries: dict[object, object], key: object) -> bool:
    return bool(entries) and own_key(entries, key) in entries


@operation(Effect.REFUSES)
def map_(game: Game, keys: tuple[object, ...], values: tuple[object, ...]) -> dict[object, object]:
    entries: dict[object, object] = {}
    for key, value in zip(keys, values, strict=True):
        game.spend_steps(len(entries) // 10)
        entries[own_key(entries, key)] = value
    return entries


@helper()
def entry(entries: dict[object, object], key: object, absent: object) -> object:
    return entries[key] if key in entries else entries.get(own_key(entries, key), absent)


@operation(Effect.REFUSES)
def with_entry(
    game: Game, entries: dict[object, object], key: object, value: object
) -> dict[object, object]:
    if type(value) is int:
        bounded(value)
    if not entries:
        return {key: value}
    game.spend_steps(len(entries) // 10)
    return {**entries, own_key(entries, key): value}
