"""What a formula's parts tell without a roll: its pools, its added number and its bounds."""

from __future__ import annotations

from functools import lru_cache
from operator import index

from ccdsl.dice.faces import faces_of
from ccdsl.dice.formula import (
    Chain,
    Constant,
    Extreme,
    Formula,
    Labelled,
    Negated,
    Pool,
    combine,
    constant,
    extreme,
    labelled,
    pool,
)
from ccdsl.dice.guards import calculate, zero_divisor
from ccdsl.dice.pool_modifiers import BOUNDING, EXPLODING, REROLLING, SELECTING, Modifier

Bounds = tuple[int, int]


def pools_in(formula: Formula) -> list[Pool]:
    """List the pools in rolling order, leaving out those that only give a count or sides."""
    match formula:
        case Pool():
            return [formula]
        case Chain():
            return [dice for operand in formula.operands for dice in pools_in(operand)]
        case Negated() | Labelled():
            return pools_in(formula.operand)
        case Extreme():
            return pools_in(formula.left) + pools_in(formula.right)
    return []


def only_dice(formula: Formula) -> Formula:
    """Leave out the numbers that are added or taken away. Multipliers and divisors stay."""
    if not pools_in(formula):
        return constant(0)
    match formula:
        case Chain():
            first = formula.operands[0]
            result = only_dice(first) if formula.is_sum or pools_in(first) else first
            for symbol, operand in formula.links():
                stays = symbol == "/" or (symbol == "*" and not pools_in(operand))
                result = combine(result, symbol, operand if stays else only_dice(operand))
            return result
        case Negated():
            return -only_dice(formula.operand)
        case Labelled():
            return labelled(only_dice(formula.operand), formula.label)
        case Extreme():
            sides = [only_dice(side) for side in (formula.left, formula.right) if pools_in(side)]
            return extreme(formula.which, *sides) if len(sides) == 2 else sides[0]
    return formula


def sides_of(formula: Formula) -> int:
    """Give the size of the first die, or 0 if there is none."""
    return next((maximum(dice.sides) for dice in pools_in(formula) if dice.sides), 0)


def rerolling(formula: Formula, highest: int) -> Formula:
    """Have each die that shows `highest` or less rolled once more, before its other modifiers."""
    match formula:
        case Pool():
            again = Modifier("ro", index(highest), "<=")
            return pool(formula.count, formula.sides, (again, *formula.modifiers))
        case Chain():
            result = rerolling(formula.operands[0], highest)
            for symbol, operand in formula.links():
                result = combine(result, symbol, rerolling(operand, highest))
            return result
        case Negated():
            return -rerolling(formula.operand, highest)
        case Labelled():
            return labelled(rerolling(formula.operand, highest), formula.label)
        case Extreme():
            left, right = rerolling(formula.left, highest), rerolling(formula.right, highest)
            return extreme(formula.which, left, right)
    return formula


def swapping(formula: Formula, other: Formula) -> Formula:
    """Put `other` in place of the first pool, which passes on its label if it has one."""
    match formula:
        case Pool():
            return other
        case Chain():
            operands = list(formula.operands)
            for place, operand in enumerate(operands):
                if pools_in(operand):
                    operands[place] = swapping(operand, other)
                    break
            result = operands[0]
            for symbol, operand in zip(formula.operators, operands[1:], strict=True):
                result = combine(result, symbol, operand)
            return result
        case Negated():
            return -swapping(formula.operand, other)
        case Labelled():
            bare = other.operand if isinstance(other, Labelled) else other
            return labelled(swapping(formula.operand, bare), formula.label)
        case Extreme() if pools_in(formula.left):
            return extreme(formula.which, swapping(formula.left, other), formula.right)
        case Extreme():
            return extreme(formula.which, formula.left, swapping(formula.right, other))
    return formula


def added_number(formula: Formula) -> int | None:
    """Say by how much a total exceeds the sum of its kept dice, if that is always the same."""
    match formula:
        case Constant():
            return formula.value
        case Pool() if not formula.counts_matches:
            return 0
        case Labelled():
            return added_number(formula.operand)
        case Chain() if formula.is_sum:
            added = 0
            for sign, operand in formula.signed():
                more = added_number(operand)
                if more is None or (sign < 0 and pools_in(operand)):
                    return None
                added += sign * more
            return added
    return None


def minimum(formula: Formula) -> int:
    return bounds(formula)[0]


def maximum(formula: Formula) -> int:
    return bounds(formula)[1]


@lru_cache(maxsize=1024)
def bounds(formula: Formula) -> Bounds:
    """Find the lowest and highest totals by interval arithmetic, ignoring explosions."""
    match formula:
        case Constant():
            return formula.value, formula.value
        case Labelled():
            return bounds(formula.operand)
        case Negated():
            low, high = bounds(formula.operand)
            return -high, -low
        case Extreme():
            return _combined(bounds(formula.left), formula.which, bounds(formula.right))
        case Chain():
            result = bounds(formula.operands[0])
            for symbol, operand in formula.links():
                result = _combined(result, symbol, bounds(operand))
            return result
    assert isinstance(formula, Pool)
    counts = {max(count, 0) for count in bounds(formula.count)}
    dice = {max(sides, 1) for sides in bounds(formula.sides)} if formula.sides else {None}
    totals = [
        kept * value
        for count in counts
        for sides in dice
        for kept, values in [kept_dice(formula, count, sides)]
        for value in values
    ]
    return min(totals), max(totals)


def _combined(left: Bounds, symbol: str, right: Bounds) -> Bounds:
    others = list(right)
    if symbol == "/":
        others = [each for each in (*right, -1, 1) if each and right[0] <= each <= right[1]]
        if not others:
            raise zero_divisor()
    corners = [calculate(one, symbol, other) for one in left for other in others]
    return min(corners), max(corners)


def kept_dice(dice: Pool, count: int, sides: int | None) -> tuple[int, Bounds]:
    """Say how many of a pool's dice are kept, and the least and most that each adds."""
    values = faces = faces_of(sides)
    top = faces[-1]
    for modifier in dice.modifiers:
        if modifier.kind in EXPLODING:
            continue
        if modifier.kind in SELECTING:
            count = len(range(count)[modifier.kept(count)])
            continue
        marks = modifier.boundary_values(values, top)
        if modifier.kind in BOUNDING:
            reached = [modifier.bounded(value) for value in marks]
        elif modifier.kind in REROLLING:
            reached = [value for value in marks if not modifier.matches(value, top)]
            if len(reached) < len(marks):
                fresh = modifier.boundary_values(faces, top)
                standing = [face for face in fresh if not modifier.matches(face, top)]
                reached += fresh if modifier.kind == "ro" else standing or fresh
        else:
            reached = [int(modifier.matches(value, top)) for value in marks]
        values = range(min(reached), max(reached) + 1)
    return count, (values[0], values[-1])
