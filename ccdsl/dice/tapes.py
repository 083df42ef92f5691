"""Enumerates every tape (sequence of faces) of a formula, for rules that look at single dice.

The search is depth first: throw the formula on a prefix, and when it runs out of faces, extend
the prefix in every possible way.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence

from ccdsl.dice.faces import Replay, faces_of
from ccdsl.dice.formula import Formula
from ccdsl.dice.pool_modifiers import Modifier
from ccdsl.dice.throw import Die, Known, Rethrow
from ccdsl.dice.weights import Weights, Work, mixed

Tape = tuple[int, ...]
_LONGEST_ODDS = 10**18


class _OutOfFaces(Exception):
    """A throw ran out of faces. It wants `count` more, each one of `faces`."""

    def __init__(self, count: int, faces: Sequence[int]) -> None:
        self.count, self.faces = count, faces


class _PartialThrow(Rethrow):
    """A throw that stops when the given faces run out."""

    def __init__(self, formula: Formula, given: Tape, known: Known) -> None:
        self._given = len(given)
        self._until: Modifier | None = None
        super().__init__(formula, Replay(given), dict(known))

    def chain(self, die: Die, modifier: Modifier, stage: int, sides: int | None) -> list[Die]:
        self._until = modifier if modifier.kind == "rr" else None
        added = super().chain(die, modifier, stage, sides)
        self._until = None
        return added

    def fetch(self, names: Sequence[Hashable], draw: Hashable, sides: int | None) -> Sequence[int]:
        wanted = sum((name, draw) not in self.known for name in names)
        if len(self.fresh) + wanted > self._given:
            faces = faces_of(sides)
            if self._until:  # Going straight to the final face keeps the odds exact.
                final = [face for face in faces if not self._until.matches(face, faces[-1])]
                raise _OutOfFaces(1, final)
            raise _OutOfFaces(wanted, faces)
        return super().fetch(names, draw, sides)


def _every(count: int, faces: Sequence[int], each: float, work: Work) -> Iterator[Tape]:
    work.spend(len(faces) ** min(count, 40) * (each + count * 0.1))
    return itertools.product(faces, repeat=count)


def all_tapes(formula: Formula, known: Known, work: Work) -> Weights:
    """Weigh the tapes that agree with the `known` faces. Endless explosions are cut short."""
    if formula.plain and not known:
        count, sides, _, _ = formula.plain
        ways = dict.fromkeys(_every(count, faces_of(sides), 3, work), 1)
        return Weights(ways, len(ways))
    by_odds: dict[int, dict[Tape, int]] = {}
    waiting: list[tuple[Tape, int]] = [((), 1)]
    while waiting:
        given, odds = waiting.pop()
        try:
            by_odds.setdefault(odds, {})[tuple(_PartialThrow(formula, given, known).tape)] = 1
        except _OutOfFaces as needed:
            if odds < _LONGEST_ODDS:
                each = 30 + formula.parts * 5 + (len(given) + len(known)) * 4
                more = _every(needed.count, needed.faces, each, work)
                odds *= len(needed.faces) ** needed.count
                waiting += [(given + faces, odds) for faces in more]
    return mixed([Weights(ways, odds) for odds, ways in by_odds.items()], work)
