"""95% intervals, and numbers and bars as the reports show them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple

from ccdsl.names import listing
from ccdsl.text_layout import shortened

Z = 1.959964  # A normal variable is within this many deviations of its mean 95 times in 100.
_STUDENT = {1: 12.706, 2: 4.303, 3: 3.182}
_EIGHTHS = " ▏▎▍▌▋▊▉"


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def to_json(self) -> dict[str, float]:
        return self._asdict()


def share(count: int, runs: int) -> Estimate:
    """Wilson's interval, which is still valid at 0% and 100%."""
    rate, pull = count / runs, Z * Z / runs
    middle = (rate + pull / 2) / (1 + pull)
    margin = Z * math.sqrt(rate * (1 - rate) / runs + pull / runs / 4) / (1 + pull)
    low, high = middle - margin if count else 0.0, middle + margin if count < runs else 1.0
    return Estimate(rate, low, high)


def average(total: int, squares: int, runs: int) -> Estimate:
    mean = Fraction(total, runs)
    return around(float(mean), math.sqrt(Fraction(squares, runs) - mean * mean), runs)


def around(mean: float, spread: float, runs: int) -> Estimate:
    """Student's interval. Its factor is tabled for the fewest runs, and otherwise a series."""
    freedom = max(runs - 1, 1)
    factor = _STUDENT.get(freedom, Z + 2.372 / freedom + 2.82 / freedom**2 + 3.3 / freedom**3)
    margin = factor * spread / math.sqrt(freedom)
    return Estimate(mean, mean - margin, mean + margin)


def difference(first: Estimate, second: Estimate, tests: int) -> Estimate:
    """Newcombe's interval for `second - first`, widened by Bonferroni's rule for many `tests`."""
    widening = NormalDist().inv_cdf(1 - 0.025 / tests) / Z
    change = second.mean - first.mean
    below = math.hypot(second.mean - second.low, first.high - first.mean)
    above = math.hypot(second.high - second.mean, first.mean - first.low)
    return Estimate(change, change - below * widening, change + above * widening)


def percent(chance: Fraction | float, places: int = 2) -> str:
    """Rounding never makes the possible look impossible, or the likely look certain."""
    least = 10**-places
    text = f"{float(chance * 100):.{places}f}"
    if chance > 0 and float(text) == 0:
        return f"<{least:.{places}f}%"
    return f">{100 - least:.{places}f}%" if chance < 1 and float(text) == 100 else f"{text}%"


def decimal(number: Fraction | float, places: int = 2) -> str:
    size = abs(float(number))
    if size >= 10**12:
        return f"{float(number):.{places + 1}g}"
    if 0 < size < 10**-places / 2:
        return f"<{10**-places}" if number > 0 else f">-{10**-places}"
    return f"{float(number):.{places}f}".rstrip("0").rstrip(".")


def bar(fullness: Fraction | float, width: int) -> str:
    whole, eighths = divmod(round(max(fullness, 0) * width * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths].strip()).ljust(width)


def all_of(names: list[str]) -> str:
    return listing(names, "and", most=len(names))


def assumptions_json(assumed: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"choice": name, "answer": answer} for name, answer in assumed]


def assumptions(assumed: Iterable[tuple[str, str]]) -> list[str]:
    """Word the defaults that were taken, given as each choice's name and answer."""
    answers: dict[str, list[str]] = {}
    for name, answer in assumed:
        answers.setdefault(name, []).append(answer)
    parts = [f"{name}: {shortened(' or '.join(each), 60)}" for name, each in answers.items()]
    return [f"Assumed {'; '.join(parts)}."] if parts else []
