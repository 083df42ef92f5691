"""A choice among the moves that a budget allows, with all worked out that can be beforehand."""

from __future__ import annotations

from collections.abc import Container, Iterable
from functools import partial
from operator import mul
from typing import NamedTuple

import attrs

from ccdsl.tactics.survey import Option, Sight, Sort, Table

TRIFLE = 1e-6
_CARRIED = 0.5  # What a gain in the next turn is worth, beside one in this.
# Of two moves that can come in either order, one that helps the other is made first, or else the
# better. These are added to their weights, and are too small to decide anything but such a tie.
_PREPARING, _SOONER = 1e-5, 1e-10

Weights = dict[Option, float]  # What to multiply each move's worth by.
Row = tuple[float, ...]  # The same for each of a plan's options in order, or else empty.


@attrs.frozen
class Step:
    """A move that can be made now."""

    option: Option
    ends_turn: bool
    is_saving: bool
    is_final: bool  # Whether it cannot be made again in this turn, whatever the budget.


class _Term(NamedTuple):
    """How to rate a step from the worths of a plan's options."""

    place: int
    weight: float
    sequels: int  # The place of the row of the moves that could follow it.
    unlocked: int  # Those that cannot be made without it.


class Plan:
    """Its options are grouped by how much of the fight has to be read to appraise them.

    `next_turn` has the blows that the next turn allows if nothing is spent now, for a creature that
    carries its budget over. `falling` has the models who are out once they have no health.
    """

    def __init__(
        self,
        options: Iterable[Option],
        next_turn: Weights | None = None,
        falling: Container[str | None] = (),
    ) -> None:
        self.blows: list[Option] = []  # These only harm one foe.
        self.strikes: list[Option] = []  # The others that are aimed at foes.
        self.buffs: list[Option] = []  # These may be of use though nobody is hurt.
        self.remedies: list[Option] = []
        for option in options:
            if option.move.aim == "foe":
                (self.blows if option.is_blow else self.strikes).append(option)
            else:
                (self.buffs if option.is_buff else self.remedies).append(option)
        self._options = [*self.blows, *self.strikes, *self.buffs, *self.remedies]
        self.unneeded = [0.0] * len(self.remedies)
        healing = [it for it in (*self.buffs, *self.remedies) if it.heals]
        self.heals = bool(healing)
        self.heals_others = any(it.move.aim == "friend" for it in healing)
        self.is_plain = not (self.strikes or self.buffs)
        self.blow_worths = Table(self._blow_worths)
        # For a plain one, while nobody needs a remedy: the best step against a foe and its rate,
        # and then that rate alone, by sort and health.
        self.answers = Table(self._answer)
        self.rates = Table(self._rates)
        self.steps: list[Step] = []
        self._terms: list[_Term] = []
        self._rows: dict[Row, int] = {(): 0}
        self._kept = self._row(next_turn or {})
        self._left: dict[int, Row] = {}  # What each step leaves for the next turn.
        self._falling = falling

    def _row(self, weights: Weights) -> Row:
        return tuple(weights.get(option, 0) for option in self._options) if weights else ()

    def _share(self, weights: Weights) -> int:
        """Return the place of a row among the `_rows`. Most steps allow the same sequels."""
        return self._rows.setdefault(self._row(weights), len(self._rows))

    def add(
        self, step: Step, weight: float, sequels: Weights, unlocked: Weights, next_turn: Weights
    ) -> None:
        if self._kept and not step.is_saving:
            self._left[len(self.steps)] = self._row(next_turn)
        weight += _SOONER + _PREPARING * step.option.prepares
        place = self._options.index(step.option)
        self._terms.append(_Term(place, weight, self._share(sequels), self._share(unlocked)))
        self.steps.append(step)

    def best(self, worths: list[float]) -> tuple[float, Step | None]:
        """Rate the rest of the turn that begins with each step, given the options' worths."""
        after = [max(map(mul, worths, row)) if row else 0 for row in self._rows]
        rates = [
            (own := worths[place]) * weight + after[sequels if own > TRIFLE else unlocked]
            for place, weight, sequels, unlocked in self._terms
        ]
        if self._left:
            kept = max(map(mul, worths, self._kept))
            for place, left in self._left.items():
                rates[place] -= (kept - max(map(mul, worths, left), default=0)) * _CARRIED
        best = max(rates, default=0)
        return best, self.steps[rates.index(best)] if best > TRIFLE else None

    def _answer(self, sight: Sight) -> tuple[float, Step | None]:
        (model, _), health = sight
        if model in self._falling and (health or 0) <= 0:
            return 0, None
        return self.best(self.blow_worths[sight] + self.unneeded)

    def _blow_worths(self, sight: Sight) -> list[float]:
        return [option.worths[sight] for option in self.blows]

    def _rates(self, sort: Sort) -> Table[int | None, float]:
        return Table(partial(self._rate, sort))

    def _rate(self, sort: Sort, health: int | None) -> float:
        return self.answers[sort, health][0]
