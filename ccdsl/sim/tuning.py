"""Finding the value at which the players' side wins nearest to a given share of fights.

A few values, spread over the range, get a few fights each. Wherever two neighbours lie on either
side of the target, the value halfway between them is tried. Further fights go only to the nearest
value so far, and to any whose interval says that it might be nearer still.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import attrs

from ccdsl import text_layout
from ccdsl.engine.values.texts import wording
from ccdsl.probability.figures import Estimate, percent
from ccdsl.sim.report import FightReport
from ccdsl.sim.sweep import Sweep, Value

_NEAR = 0.10
_NEGLIGIBLE = 0.01  # It is not worth fighting on to get nearer by less than this.
_FIRST_VALUES = 5
_GROWTH = 3


@attrs.frozen
class Tuning:
    """`tried` has every value that was fought, and `report` is that of the nearest, `value`."""

    target: float
    value: Value
    report: FightReport
    tried: Sweep

    @property
    def is_near(self) -> bool:
        return abs(self.report.summary.wins.mean - self.target) <= _NEAR

    def sentence(self) -> str:
        summary, target = self.report.summary, f"{self.target * 100:g}%"
        found = f"{self.tried.name} = {wording(self.value)}"
        result = f"{summary.side} win {percent(summary.wins.mean, 0)} of fights"
        if self.is_near:
            return f"With {found}, {result}, which is the nearest to {target}."
        return f"No value comes near {target}. The nearest is {found}, with which {result}."

    def lines(self) -> list[str]:
        return [*text_layout.paragraphs([self.sentence()]), "", *self.tried.lines()]

    def to_json(self) -> dict[str, object]:
        wins = self.report.summary.wins
        return {
            "summary": self.sentence(),
            "value": self.value,
            "wins": wins.mean,
            "interval": wins[1:],
            "target": self.target,
            "near": self.is_near,
            "fights": sum(report.runs for _, report in self.tried.results),
            "interrupted": self.tried.interrupted,
            **self.tried.to_json(),
        }


def tuned(
    name: str,
    values: Sequence[Value],
    target: float,
    fight: Callable[[Value, int], FightReport],
    runs: range,
) -> Tuning:
    """`fight` brings a value up to so many fights, which are from `runs.start` to `runs.stop`."""
    last, reports, interrupted = len(values) - 1, dict[int, FightReport](), False
    first = {last * step // (_FIRST_VALUES - 1) for step in range(_FIRST_VALUES)}
    waiting = sorted(first if type(values[0]) is int else range(last + 1))
    try:
        while not interrupted:
            place = waiting.pop(0) if waiting else _next_place(reports, target, runs.stop)
            if place is None:
                break
            count = reports[place].runs * _GROWTH if place in reports else runs.start
            reports[place] = fight(values[place], min(count, runs.stop))
            interrupted = reports[place].interrupted
    except KeyboardInterrupt:
        if not reports:
            raise
        interrupted = True
    best = _nearest(reports, target)
    tried = [(values[place], reports[place]) for place in sorted(reports)]
    return Tuning(target, values[best], reports[best], Sweep(name, tried, interrupted))


def expected_fights(values: Sequence[Value], runs: range, done: int) -> int:
    """Guess at a search's total: few fights for each value tried, and all for two near ones.

    If it runs longer than that, the end is kept a little ahead.
    """
    tried = len(values)
    if type(values[0]) is int:
        tried = min(tried, _FIRST_VALUES + (tried // _FIRST_VALUES).bit_length())
    return max(tried * min(runs.start, runs.stop) + 2 * len(runs), done + runs.start)


def _wins(reports: dict[int, FightReport]) -> dict[int, Estimate]:
    return {place: reports[place].summary.wins for place in sorted(reports)}


def _nearest(reports: dict[int, FightReport], target: float) -> int:
    """Of values that do equally well, prefer the one at which the result begins to change.

    If it never does, the health that is left shows which comes closest to changing it.
    """
    wins = _wins(reports)
    edges = {place for a, b in pairwise(wins) if wins[a].mean != wins[b].mean for place in (a, b)}

    def distance(place: int) -> tuple[float, bool, float]:
        excess, health = wins[place].mean - target, reports[place].summary.health_left or 0
        return abs(excess), place not in edges, health * excess

    return min(wins, key=distance)


def _next_place(reports: dict[int, FightReport], target: float, most: int) -> int | None:
    wins = _wins(reports)
    best = _nearest(reports, target)
    miss = abs(wins[best].mean - target)
    if miss <= _NEGLIGIBLE and 0 < wins[best].mean < 1:
        return best if reports[best].runs < most else None
    for low, high in pairwise(wins):
        if high - low > 1 and (wins[low].mean < target) != (wins[high].mean < target):
            return (low + high) // 2
    rivals = [
        place
        for place, (mean, low, high) in wins.items()
        if place == best
        or (mean != wins[best].mean and max(low - target, target - high, 0) < miss - _NEGLIGIBLE)
    ]
    unsure = (place for place in rivals if reports[place].runs < most)
    return min(unsure, key=lambda place: reports[place].runs, default=None)
