"""The lowest and highest totals of a formula, with exploding dice taken as not exploding."""

from __future__ import annotations

from ccdsl.dice.faces import faces_of
from ccdsl.dice.formula import (
    Chain,
    Constant,
    Extreme,
    Formula,
    Labelled,
    Negated,
    Pool,
)
from ccdsl.dice.guards import calculate, zero_divisor
from ccdsl.dice.modifiers import BOUNDING, EXPLODING, REROLLING, SELECTING

Bounds = tuple[int, int]


def minimum(formula: Formula) -> int:
    return bounds(formula)[0]


def maximum(formula: Formula) -> int:
    return bounds(formula)[1]


def bounds(formula: Formula) -> Bounds:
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
        marks = modifier.landmarks(values, top)
        if modifier.kind in BOUNDING:
            reached = [modifier.bounded(value) for value in marks]
        elif modifier.kind in REROLLING:
            reached = [value for value in marks if not modifier.matches(value, top)]
            if len(reached) < len(marks):
                fresh = modifier.landmarks(faces, top)
                standing = [face for face in fresh if not modifier.matches(face, top)]
                reached += fresh if modifier.kind == "ro" else standing or fresh
        else:
            reached = [int(modifier.matches(value, top)) for value in marks]
        values = range(min(reached), max(reached) + 1)
    return count, (values[0], values[-1])
