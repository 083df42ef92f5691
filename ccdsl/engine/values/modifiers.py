"""Applying modifiers, so that the result never depends on the order in which they arrive.

Each modifier rule appends a `Change` to a list. `fold` then applies the list pass by pass (`first`,
ordinary, `last`), and within a pass by operator: the highest `=`, then `+=` and `-=`, then all
factors at once, then `at least` and `at most`. Changes to an amount's parts go before the factors.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from ccdsl import dice
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import Hook
from ccdsl.engine.things import Event
from ccdsl.engine.values.amounts import max_amount, min_amount
from ccdsl.engine.values.collections import position
from ccdsl.engine.values.numbers import as_dice, bounded, divide, exactly
from ccdsl.engine.values.texts import wording

Change = tuple[int, int, str, Any]  # Slot, pass, operator, value.
_ROUNDINGS = ("down", "nearest", "up")


def fold(value: Any, changes: list[Change]) -> Any:
    if len(changes) == 1 and changes[0][2] == "+=" and isinstance(value, int):
        return bounded(value + changes[0][3])
    for turn in sorted({change[1] for change in changes}):
        by_operator: dict[str, list[Any]] = {}
        for _, position_, operator, operand in changes:
            if position_ == turn:
                by_operator.setdefault(operator, []).append(operand)
        if settings := by_operator.pop("=", None):
            value = settings[0] if len(settings) == 1 else max(settings, key=_height)
        if by_operator and value is not None:
            value = (_fold_list if isinstance(value, tuple) else _fold_number)(value, by_operator)
    return value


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
def modify(game: Game, hooks: tuple[Hook, ...], event: Event) -> None:
    """Run an event's modifiers. Each sees the event as it came in."""
    changes: list[Change] = []
    for hook, this in hooks:
        hook(this, event, changes)
    if changes:
        for slot in sorted({change[0] for change in changes}):
            old = event[slot]
            event[slot] = fold(old, [change for change in changes if change[0] == slot])
            if game.trace:
                game.trace.modified(slot, old, event[slot])
