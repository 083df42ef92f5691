"""Rolls lazy dice during a path search, and gives the odds of the values that a path ends with."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ccdsl.dice import Formula, Roll, Which, pool, reroll, roll
from ccdsl.dice.weights import Weights, certain
from ccdsl.errors import Refusal
from ccdsl.probability.lazy import Lazy
from ccdsl.probability.lazy_rolls import LazyRoll, Total, reroll_one
from ccdsl.probability.lazy_world import Operation, Unknown
from ccdsl.probability.path_search import PathSearch


class Explorer(PathSearch):
    def roll(self, formula: Formula) -> LazyRoll | Roll:
        try:
            total = self.unknown(Total, self.serial(), formula) if formula.least_dice else None
        except Refusal:
            total = None  # Only some faces may lead to the refusal, so they are taken one by one.
        if total is None:
            return roll(formula, self)
        if total.is_cut:
            self.look(total)
        return LazyRoll(Lazy(self, total), formula, total.tape)

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        """Give real faces, splitting the path for each, as `Faces` do."""
        return [int(self.roll(pool(1, sides))) for _ in range(count)]

    def reroll(self, old: LazyRoll | Roll, which: Which) -> LazyRoll | Roll:
        if which == "all":
            return self.roll(old.formula)
        if isinstance(old, LazyRoll):
            return reroll_one(self, old.formula, old.tape, which)
        return reroll(old, which, self)

    def weights_of(self, value: Hashable) -> Weights:
        """Give the odds of a value on the present path, without splitting it."""
        if not isinstance(value, Lazy):
            return certain(int(value) if isinstance(value, Roll) else value)
        offset = value.offset
        ways, total = self.weigh(value.unknown)
        return Weights({each + offset: count for each, count in ways.items()}, total)

    def joint_weights(self, values: Sequence[Lazy]) -> Weights:
        """Give the odds of several numbers together, as tuples, without splitting the path."""
        row: Unknown | tuple[int, ...] = ()
        for value in values:
            row = self.unknown(Operation, _appended, row, value.operand())
        return self.weigh(row) if isinstance(row, Unknown) else certain(row)


def _appended(row: tuple[int, ...], value: int) -> tuple[int, ...]:
    return (*row, value)
