"""Rolls: totals that remember their dice."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, cast

from ccdsl.dice.faces import Faces, Replay
from ccdsl.dice.formula import Formula
from ccdsl.dice.throw import Rethrow, Throw, unchanged_faces
from ccdsl.errors import Refusal

Which = Literal["all", "lowest", "highest"]


class FacesNeeded(Refusal):
    """A rule looked at the dice of a roll for which only a total was given."""


class Roll(int):
    """A total. Its text and faces are worked out on demand from its tape: the faces drawn."""

    _formula: Formula
    _tape: Sequence[int]
    _fresh: Sequence[int] | None = None
    _faces: tuple[int, ...] | None = None
    _text: str | None = None
    total = cast(int, int.real)  # The plain number. A property would cost a tenth of a roll.

    @property
    def formula(self) -> Formula:
        return self._formula

    @property
    def drawn(self) -> tuple[int, ...]:
        """Every face that was drawn for this roll, in order."""
        return tuple(self._tape if self._fresh is None else self._fresh)

    @cached_property
    def cost(self) -> int:
        return len(self._tape if self._fresh is None else self._fresh)

    @property
    def faces(self) -> tuple[int, ...]:
        """The values of the dice that were kept, in order."""
        if self._faces is None:
            throw = Throw(self._formula, self.replay())
            self._faces = tuple([die.value for die in throw.kept])
        return self._faces

    @cached_property
    def natural(self) -> int:
        plain = self._formula.plain
        return self - plain[3] if plain else sum(self.faces)

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = Throw(self._formula, self.replay()).text()
        return self._text

    def replay(self) -> Faces:
        """Return a source of faces that reproduces this roll."""
        return Replay(self._tape)


def roll(formula: Formula, faces: Faces) -> Roll:
    plain = formula.plain
    if plain and plain[0]:
        count, sides, kept, offset = plain
        tape = faces.draw(count, sides)
        result = Roll(sum(sorted(tape)[kept] if kept else tape, offset))
    elif formula.plain_terms:
        terms, total = formula.plain_terms
        every: list[int] = []
        for sign, (count, sides, kept, _) in terms:
            drawn = faces.draw(count, sides) if count else ()
            total += sign * sum(sorted(drawn)[kept] if kept else drawn)
            every += drawn
        result, tape = Roll(total), every
    else:
        throw = Throw(formula, faces)
        result, tape = Roll(throw.total), throw.tape
    result._formula = formula
    result._tape = tape
    return result


def reroll(old: Roll, which: Which, faces: Faces) -> Roll:
    """Roll again all the dice, or the first of the lowest or highest that were kept."""
    if which == "all":
        return roll(old.formula, faces)
    after = Rethrow(old.formula, faces, unchanged_faces(old.formula, old.replay(), which))
    result = Roll(after.total)
    result._formula, result._tape, result._fresh = old.formula, after.tape, after.fresh
    return result
