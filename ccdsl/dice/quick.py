"""Rolling for simulations, where the same few formulas are rolled millions of times."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Sequence

from ccdsl.dice.faces import RandomFaces, faces_of
from ccdsl.dice.formula import Formula
from ccdsl.dice.modifiers import EXPLODING, REROLLING
from ccdsl.dice.parts import pools_in
from ccdsl.dice.rolls import Roll, roll

_MOST_OUTCOMES = 2048
_MOST_FORMULAS = 256


class _Digits:
    """The faces that stand for a number, a digit for each die."""

    def __init__(self, number: int) -> None:
        self._number = number

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        faces, drawn = faces_of(sides), []
        for _ in range(count):
            self._number, digit = divmod(self._number, len(faces))
            drawn.append(faces[digit])
        return drawn


@functools.lru_cache(_MOST_FORMULAS)
def _table(formula: Formula) -> list[Roll | None]:
    """Make a place for each equally likely outcome, or none if they are not few and fixed."""
    outcomes = 1
    for dice in pools_in(formula):
        if not dice.fixed or any(each.kind in EXPLODING | REROLLING for each in dice.modifiers):
            return []
        count, sides = dice.fixed
        outcomes *= len(faces_of(sides)) ** min(count, 16)
        if outcomes > _MOST_OUTCOMES or count > 16:
            return []
    return [None] * outcomes


def quick_roller(generator: random.Random) -> Callable[..., Roll]:
    """Make a roller that shares its Rolls. What it rolls depends on the generator alone."""
    faces, uniform = RandomFaces(generator), generator.random
    # Keyed by identity, which is quicker than a hash. Holding the formula keeps its id its own.
    tables: dict[int, tuple[list[Roll | None], int, Formula]] = {}

    def roll_quickly(formula: Formula, roller: object = None) -> Roll:
        entry = tables.get(id(formula))
        if entry is None:
            if len(tables) >= _MOST_FORMULAS:
                tables.clear()
            table = _table(formula)
            entry = tables[id(formula)] = table, len(table), formula
        table, size, _ = entry
        if not size:
            return roll(formula, faces)
        place = int(uniform() * size)
        result = table[place]
        if result is None:
            result = table[place] = roll(formula, _Digits(place))
        return result

    return roll_quickly
