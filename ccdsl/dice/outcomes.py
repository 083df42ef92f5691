"""`Distribution`, the public result of working out odds."""

from __future__ import annotations

import decimal
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any, TypeGuard

from ccdsl.arguments import require

Outcome = int | bool | Fraction | str | None


class Distribution:
    """Outcomes and their chances, which with `unresolved` add up to 1.

    `exact` is false when the weights are counts from a simulation. `order` has the values of the
    enum that the outcomes belong to, as declared.
    """

    def __init__(
        self,
        weights: Mapping[Any, int],
        total: int,
        *,
        exact: bool = True,
        order: Sequence[str] = (),
    ) -> None:
        self._weights = weights
        self._total = total
        self.exact = exact
        self.order = order

    @classmethod
    def from_samples(cls, counts: Mapping[Any, int], order: Sequence[str] = ()) -> Distribution:
        return cls(dict(counts), sum(counts.values()), exact=False, order=order)

    @cached_property
    def outcomes(self) -> tuple[Any, ...]:
        """Every outcome that can happen: numbers upward, an enum as declared, the rest by name."""
        numbers = sorted(filter(_is_number, self._weights))
        declared = [value for value in self.order if value in self._weights]
        rest = set(self._weights).difference(numbers, declared)
        return (*numbers, *declared, *sorted(rest, key=outcome_text))

    def items(self) -> Iterator[tuple[Outcome, Fraction]]:
        return ((outcome, self.chance(outcome)) for outcome in self.outcomes)

    def chance(self, outcome: Outcome) -> Fraction:
        require("outcome", outcome, Hashable, "a number, a bool or a str")
        return Fraction(self._weights.get(outcome, 0), self._total)

    def at_least(self, number: int | Fraction) -> Fraction:
        require("number", number, Real, "a number")
        return self._chance_that(lambda outcome: _is_number(outcome) and outcome >= number)

    def at_most(self, number: int | Fraction) -> Fraction:
        require("number", number, Real, "a number")
        return self._chance_that(lambda outcome: _is_number(outcome) and outcome <= number)

    def _chance_that(self, holds: Callable[[Outcome], bool]) -> Fraction:
        ways = sum(ways for outcome, ways in self._weights.items() if holds(outcome))
        return Fraction(ways, self._total)

    @cached_property
    def unresolved(self) -> Fraction:
        """The chance left in the tails of exploding dice and loops that were cut off."""
        return 1 - Fraction(sum(self._weights.values()), self._total)

    def _moment(self, power: int) -> Fraction | None:
        if not self._weights or not all(map(_is_number, self._weights)):
            return None
        weighted = sum(outcome**power * ways for outcome, ways in self._weights.items())
        return Fraction(weighted, sum(self._weights.values()))

    @cached_property
    def mean(self) -> Fraction | None:
        """The mean of the resolved outcomes, with yes as 1 and no as 0. Texts have none."""
        return self._moment(1)

    @cached_property
    def variance(self) -> Fraction | None:
        squares = self._moment(2)
        return None if squares is None or self.mean is None else squares - self.mean**2

    @property
    def spread(self) -> float | None:
        """The standard deviation."""
        return None if self.variance is None else math.sqrt(self.variance)

    def to_json(self) -> dict[str, object]:
        return {
            "exact": self.exact,
            "mean": None if self.mean is None else fraction_text(self.mean),
            "distribution": {outcome_text(key): fraction_text(p) for key, p in self.items()},
            "unresolved": fraction_text(self.unresolved),
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution):
            return NotImplemented
        return self.exact == other.exact and list(self.items()) == list(other.items())

    def __repr__(self) -> str:
        mean = "" if self.mean is None else f", mean {float(self.mean):.6g}"
        estimate = "" if self.exact else ", estimated"
        return f"<Distribution of {len(self._weights)} outcomes{mean}{estimate}>"


def _is_number(outcome: object) -> TypeGuard[int | Fraction]:
    return isinstance(outcome, int | Fraction)


def outcome_text(outcome: object) -> str:
    return str(outcome).lower() if outcome is None or isinstance(outcome, bool) else str(outcome)


def fraction_text(fraction: Fraction) -> str:
    """Write a fraction as `str` does, but through Decimal, which has no limit on digits."""
    top, bottom = map(decimal.Decimal, fraction.as_integer_ratio())
    return str(top) if bottom == 1 else f"{top}/{bottom}"
