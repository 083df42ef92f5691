"""Formulas and rolls as JSON values, for saves."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from ccdsl.dice.faces import Replay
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
from ccdsl.dice.pool_modifiers import Modifier, read_modifiers, read_unjoined, write_modifiers
from ccdsl.dice.rolls import FacesNeeded, Roll, roll
from ccdsl.dice.throw import Throw
from ccdsl.dice.totals import stated
from ccdsl.errors import Error
from ccdsl.limits import MAX_DEPTH

TailReader = Callable[[str], tuple[Modifier, ...]]


def to_data(formula: Formula) -> object:
    match formula:
        case Constant():
            return formula.value
        case Pool():
            sides = formula.sides and to_data(formula.sides)
            return ["dice", to_data(formula.count), sides, write_modifiers(formula.modifiers)]
        case Negated():
            return ["negate", to_data(formula.operand)]
        case Labelled():
            return ["label", to_data(formula.operand), formula.label]
        case Extreme():
            return [formula.which, to_data(formula.left), to_data(formula.right)]
    assert isinstance(formula, Chain)
    return ["chain", formula.operators, *map(to_data, formula.operands)]


def from_data(data: object) -> Formula:
    """Rebuild a formula, or raise ValueError if `to_data` could not have given this."""
    try:
        return _read(data, MAX_DEPTH, read_modifiers)
    except Error as error:
        raise ValueError(error.diagnostics[0].message) from error


def _read(data: object, room: int, read_tail: TailReader) -> Formula:
    if room < 0:
        raise ValueError("a dice formula is nested too deeply")

    def part(inner: object) -> Formula:
        return _read(inner, room - 1, read_tail)

    match data:
        case int() if not isinstance(data, bool):
            return constant(data)
        case ["dice", count, sides, str(tail)]:
            die = None if sides is None else part(sides)
            return pool(part(count), die, read_tail(tail))
        case ["negate", operand]:
            return -part(operand)
        case ["label", operand, str(label)]:
            return labelled(part(operand), label)
        case ["max" | "min" as which, left, right]:
            return extreme("max" if which == "max" else "min", part(left), part(right))
        case ["chain", str(symbols), first, *rest] if set(symbols) <= set("+-*/"):
            result = part(first)
            for symbol, operand in zip(symbols, rest, strict=True):
                result = combine(result, symbol, part(operand))
            return result
    raise ValueError("this is not a dice formula")


def roll_to_data(rolled: Roll) -> list[object]:
    """Keep a roll's formula and faces, or its total where a player gave only that."""
    try:
        return [to_data(rolled.formula), list(Throw(rolled.formula, rolled.replay()).tape)]
    except FacesNeeded:
        return [to_data(rolled.formula), rolled.total]


def roll_from_data(data: object) -> Roll:
    with contextlib.suppress(ValueError):
        rolled = _read_roll(data, read_modifiers)
        if roll_to_data(rolled) == data:
            return rolled
    # Version 0.1 rolled `rr1rr2` one test after the other, and its saves hold those faces.
    return _read_roll(data, read_unjoined)


def _read_roll(data: object, read_tail: TailReader) -> Roll:
    try:
        match data:
            case [formula, int(total)]:
                return stated(_read(formula, MAX_DEPTH, read_tail), total)
            case [formula, list(faces)] if all(type(face) is int for face in faces):
                return roll(_read(formula, MAX_DEPTH, read_tail), Replay(faces))
    except Error as error:
        raise ValueError(error.diagnostics[0].message) from error
    raise ValueError("this is not a roll")
