"""Rolls made with real dice, for which the player gives only the total."""

from __future__ import annotations

from ccdsl.dice.faces import Faces, Replay, faces_of
from ccdsl.dice.formula import Formula, Pool, split_offset
from ccdsl.dice.parts import added_number, bounds, kept_dice, pools_in
from ccdsl.dice.pool_modifiers import EXPLODING
from ccdsl.dice.rolls import FacesNeeded, Roll, roll
from ccdsl.errors import Diagnostic, Refusal, refusal

_MOST_TRIED = 1000
_RARE = 1e-9


class _Stated(Roll):
    """A total from which not every face can be deduced."""

    @property
    def natural(self) -> int:
        added = added_number(self._formula)
        return sum(self.faces) if added is None else self - added

    def replay(self) -> Faces:
        message = f"A rule needs to see each die of {self._formula}, and only the total was given."
        raise FacesNeeded(Diagnostic(None, message, "Give the faces one by one."))


def stated(formula: Formula, total: int) -> Roll:
    """Make a roll from its total, refusing one that the dice cannot give."""
    _check_possible(formula, total)
    if (tape := _forced_tape(formula, total)) is not None:
        return roll(formula, Replay(tape))
    result = _Stated(total)
    result._formula, result._tape, result._text = formula, (), f"{formula} (total {total})"
    dice, offset = split_offset(formula)
    if isinstance(dice, Pool) and not dice.counts_matches:
        natural = total - offset
        if dice.fixed and all(modifier.kind != "!" for modifier in dice.modifiers):
            kept, (low, high) = kept_dice(dice, *dice.fixed)
            if kept == 1 or (not _explodes(dice) and natural in (kept * low, kept * high)):
                result._faces = (natural // kept,) * kept if kept else ()
    return result


def _explodes(formula: Formula) -> bool:
    return any(
        any(modifier.kind in EXPLODING for modifier in dice.modifiers)
        or any(size and _explodes(size) for size in (dice.count, dice.sides))
        for dice in pools_in(formula)
    )


def _check_possible(formula: Formula, total: int) -> None:
    low, high = bounds(formula)
    if not _explodes(formula) and not low <= total <= high:
        raise refusal(f"{formula} cannot total {total}.", f"Its totals are {low} to {high}.")
    if formula.plain:
        return
    # Imported here so that a plain roll does not load the odds at start-up.
    from ccdsl.dice.distribution import TooLarge, distribution

    try:
        odds = distribution(formula)
    except (TooLarge, Refusal):
        return  # The possible totals are unknown, so accept this one.
    # Past the point where an endless tail is cut, the list is not complete.
    above = total > odds.outcomes[len(odds.outcomes) // 2]
    edge = odds.outcomes[-1 if above else 0]
    onward = odds.chance(edge) + (odds.at_least(total) if above else odds.at_most(total))
    in_cut_tail = odds.unresolved and edge != (high if above else low) and onward < _RARE
    if not odds.chance(total) and not in_cut_tail:
        nearest = sorted(sorted(odds.outcomes, key=lambda other: abs(other - total))[:2])
        raise refusal(
            f"{formula} cannot total {total}.", f"It can total {' or '.join(map(str, nearest))}."
        )


def _forced_tape(formula: Formula, total: int) -> list[int] | None:
    """Find the one tape that gives the total, where there is one die or all the dice are alike."""
    pools = pools_in(formula)
    if not pools:
        return []
    [dice, *others] = pools
    if others or not dice.fixed or dice.modifiers:
        return None
    count, sides = dice.fixed
    faces = faces_of(sides)
    if formula.plain:
        natural = total - formula.plain[3]
        alike = (natural,) if count == 1 else (faces[0], faces[-1])
        return next(([face] * count for face in alike if face * count == natural), None)
    if count != 1 or len(faces) > _MOST_TRIED:
        return None
    fitting = [face for face in faces if _gives(formula, face, total)]
    return fitting if len(fitting) == 1 else None


def _gives(formula: Formula, face: int, total: int) -> bool:
    try:
        return roll(formula, Replay([face])) == total
    except Refusal:
        return False
