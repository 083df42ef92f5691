"""Rolling for simulations, where the same few formulas are rolled millions of times.

A formula with few equally likely outcomes gets a lookup table, so a roll is one random index.
Each entry is filled in on first use, by reading its index as one digit for each die.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Sequence
from math import floor

from ccdsl.dice.faces import RandomFaces, faces_of
from ccdsl.dice.formula import Formula
from ccdsl.dice.parts import pools_in
from ccdsl.dice.pool_modifiers import EXPLODING, REROLLING
from ccdsl.dice.rolls import Roll, roll

_MOST_OUTCOMES = 2048
_MOST_FORMULAS = 1024


class _Digits:
    """Draws the digits of a mixed-radix number as faces."""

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
    """Make an empty entry for each outcome, or no entries if there are too many or they vary."""
    outcomes = 1
    for dice in pools_in(formula):
        if not dice.fixed or any(each.kind in EXPLODING | REROLLING for each in dice.modifiers):
            return []
        count, sides = dice.fixed
        outcomes *= len(faces_of(sides)) ** min(count, 16)
        if outcomes > _MOST_OUTCOMES or count > 16:
            return []
    return [None] * outcomes


@functools.lru_cache(_MOST_FORMULAS)
def outcomes(formula: Formula) -> tuple[Roll, ...]:
    """Return the table from which a quick roller picks evenly, if the formula has one."""
    return tuple(roll(formula, _Digits(place)) for place in range(len(_table(formula))))


def quick_roller(
    generator: random.Random, charge: Callable[[int], None] = lambda _: None
) -> Callable[..., Roll]:
    """Make a roller that shares its Rolls. What it rolls depends on the generator alone.

    A roll that has no table may take long, so `charge` is told how many dice it took.
    """
    faces, uniform = RandomFaces(generator), generator.random
    # Keyed by identity, which is quicker than a hash. Holding the formula stops its id's reuse.
    tables: dict[int, tuple[list[Roll | None], float, Formula]] = {}

    def roll_quickly(formula: Formula, roller: object = None) -> Roll:
        try:
            table, size, _ = tables[id(formula)]
        except KeyError:
            if len(tables) >= _MOST_FORMULAS:
                tables.clear()
            table = _table(formula)
            tables[id(formula)] = table, (size := float(len(table))), formula
        if not size:
            charge((rolled := roll(formula, faces)).cost)
            return rolled
        if (result := table[place := floor(uniform() * size)]) is None:
            result = table[place] = roll(formula, _Digits(place))
        return result

    return roll_quickly
