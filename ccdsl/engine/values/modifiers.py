"""Applying modifiers, so that the result never depends on the order in which they arrive.

Each modifier rule appends a `Change` to a list. `fold` then applies the list pass by pass (`first`,
ordinary, `last`), and within a pass by operator: the highest `=`, then `+=` and `-=`, then all
factors at once, then `at least` and `at most`. Changes to an amount's parts go before the factors.

A map's `entry` operator has (key, value if absent, operator, operand), and `as`, for a named bonus,
has (name, operator, operand).
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from operator import itemgetter
from typing import Any

from ccdsl import dice
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import Hook
from ccdsl.engine.things import Event
from ccdsl.engine.values.amounts import max_amount, min_amount
from ccdsl.engine.values.collections import own_key, position, same
from ccdsl.engine.values.numbers import SMALL, as_dice, bounded, divide, exactly
from ccdsl.engine.values.texts import wording

Change = tuple[int, int, str, Any]  # Slot, pass, operator, value.
_SLOT = itemgetter(0)
_ROUNDINGS = ("down", "nearest", "up")


def fold(value: Any, changes: list[Change]) -> Any:
    if len(changes) == 1 and changes[0][2] == "=":
        return changes[0][3]
    if isinstance(value, int):  # Mere additions need no order.
        total = value
        for _, _, operator, operand in changes:
            if operator != "+=":
                break
            total += operand
        else:
            return total if -SMALL < total < SMALL else bounded(total)
    stored = value
    for turn in sorted({change[1] for change in changes}):
        by_operator: dict[str, list[Any]] = {}
        for _, position_, operator, operand in changes:
            if position_ == turn:
                by_operator.setdefault(operator, []).append(operand)
        if "as" in by_operator:
            return fold(stored, _without_names(changes))
        if settings := by_operator.pop("=", None):
            value = settings[0] if len(settings) == 1 else max(settings, key=_height)
        if "entry" in by_operator:
            value = _fold_entries(value, by_operator.pop("entry"))
        if by_operator and value is not None:
            value = (_fold_list if isinstance(value, tuple) else _fold_number)(value, by_operator)
    return value


def _without_names(changes: list[Change]) -> list[Change]:
    lost = outranked(changes)
    kept = (change for at, change in enumerate(changes) if at not in lost)
    return [(c[0], c[1], c[3][1], c[3][2]) if c[2] == "as" else c for c in kept]


def outranked(changes: Sequence[Change]) -> set[int]:
    """Return the places of the named bonuses that do not count.

    Of one name, the best bonus counts and so does the worst penalty. Factors are ranked apart.
    """
    best: list[tuple[tuple[object, ...], int, Any, Any]] = []
    named = [at for at, change in enumerate(changes) if change[2] == "as"]
    for at in named:
        name, operator, operand = changes[at][3]
        key = None
        if operator not in ("+=", "-=", "*="):
            key, *_, operator, operand = operand
        gain, per = _gain(operator, operand)
        is_penalty = bool(gain < 0)
        group = (changes[at][0], name, key, operator == "*=", is_penalty)
        size = -gain if is_penalty else gain
        rival = next((place for place, each in enumerate(best) if same(each[0], group)), None)
        if rival is None:
            best.append((group, at, size, per))
        elif size * best[rival][3] > best[rival][2] * per:
            best[rival] = (group, at, size, per)
    return set(named) - {each[1] for each in best}


def _gain(operator: str, operand: Any) -> tuple[Any, Any]:
    """Return how much a change raises a value, as a numerator and a denominator."""
    if operator == "*=":
        return operand[0] - operand[1], operand[1]
    gain, per = _height(operand)[1], 1
    if isinstance(operand, dice.Formula):
        gain, per = gain + dice.minimum(operand), 2
    return (gain if operator == "+=" else -gain), per


def _fold_entries(entries: dict[object, object], changes: list[Any]) -> dict[object, object]:
    entries = dict(entries)
    by_key: dict[object, list[Change]] = {}
    for key, absent, operator, operand in changes:
        key = own_key(entries, key)
        entries.setdefault(key, absent)
        by_key.setdefault(key, []).append((0, 0, operator, operand))
    return entries | {key: fold(entries[key], own) for key, own in by_key.items()}


def _height(value: Any) -> tuple[bool, Any, str]:
    """Sort key for competing `=` values. Those with no natural order sort by their text."""
    if isinstance(value, dice.Formula):
        return (True, dice.maximum(value), str(value))
    if isinstance(value, dice.Amount):
        return (True, value.total, " ".join(value.types))
    if hasattr(value, "__index__") or isinstance(value, Fraction):
        return (True, value, "")
    return (value is not None, 0, wording(value))


def _fold_number(value: Any, by_operator: dict[str, list[Any]]) -> Any:
    for amount in by_operator.get("+=", ()):
        value = value + amount
    for amount in by_operator.get("-=", ()):
        value = value - amount
    if parts := by_operator.get("part"):
        for label in sorted({part[0] for part in parts}):
            changes = [(0, 0, sign, operand) for each, sign, operand in parts if each == label]
            value = value.with_part(label, fold(value.part(label), changes))
    if factors := by_operator.get("*="):
        # Rounding after each factor would make 7 halved and doubled depend on their order.
        up = down = 1
        for multiplier, divisor, _ in factors:
            up, down = up * multiplier, down * divisor
        rounding = max((factor[2] for factor in factors), key=_ROUNDINGS.index)
        value = value if up == 1 else value * up
        if down != 1:
            is_exact = isinstance(value, Fraction)
            value = exactly(value, "/", down) if is_exact else divide(value, down, rounding)
    if isinstance(value, dice.Amount):
        value = max_amount(value, *floors) if (floors := by_operator.get("at least")) else value
        return min_amount(value, *caps) if (caps := by_operator.get("at most")) else value
    is_formula = isinstance(value, dice.Formula)
    for floor in by_operator.get("at least", ()):
        value = dice.larger(value, as_dice(floor)) if is_formula else max(value, floor)
    for ceiling in by_operator.get("at most", ()):
        value = dice.smaller(value, as_dice(ceiling)) if is_formula else min(value, ceiling)
    return value if is_formula else bounded(value)


def _fold_list(value: tuple[Any, ...], by_operator: dict[str, list[Any]]) -> tuple[Any, ...]:
    added = (item for items in by_operator.get("+=", ()) for item in items)
    kept = [*value, *sorted(added, key=_height)]
    for items in by_operator.get("-=", ()):
        for item in items:
            if (place := position(kept, item)) is not None:
                del kept[place]
    return tuple(kept)


@operation(Effect.ALL)
def modify(game: Game, hooks: tuple[Hook, ...], start: int, event: Event) -> None:
    """Run an event's modifiers. Each sees the event as it came in."""
    changes: list[Change] = []
    for hook, this in hooks[start:]:
        hook(this, event, changes)
    by_slot: dict[int, list[Change]] = {}
    for change in sorted(changes, key=_SLOT) if game.trace else changes:
        by_slot.setdefault(change[0], []).append(change)
    for slot, own in by_slot.items():
        old = event[slot]
        event[slot] = fold(old, own)
        if game.trace:
            game.trace.modified(slot, old, event[slot])
