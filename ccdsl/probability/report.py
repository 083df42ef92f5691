"""Odds as a GM reads them."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

import attrs

from ccdsl import text_layout
from ccdsl.dice.outcomes import Distribution, fraction_text
from ccdsl.probability import figures
from ccdsl.probability.figures import decimal, percent

_MOST_ROWS = 40
_BUCKETS = 24
_TAIL = Fraction(1, 2000)  # Buckets are sized to what is left without tails this thin.
_LONGEST_FRACTION = 24
_HUGE = 10**12


class Refused(NamedTuple):
    command: str
    chance: Fraction
    reason: str
    is_value: bool = False  # Whether it is a value that cannot be read, and no command.


@attrs.frozen
class OddsReport:
    """`samples` is the number of runs behind an estimate, and 0 if the odds are exact."""

    label: str
    distribution: Distribution
    samples: int = 0
    assumed: tuple[tuple[str, str], ...] = ()
    refused: tuple[Refused, ...] = ()

    @property
    def chance_margin(self) -> float:
        """The widest 95% margin that any one estimated chance can have."""
        return figures.share(self.samples // 2, self.samples).margin if self.samples else 0

    @property
    def mean_margin(self) -> float | None:
        spread = self.distribution.spread
        if spread is None:
            return None
        return figures.around(0, spread, self.samples).margin if self.samples else 0

    def to_json(self) -> dict[str, object]:
        data = self.distribution.to_json()
        if self.samples:
            margin = {"chance": self.chance_margin, "mean": self.mean_margin}
            data |= {"runs": self.samples, "margin": margin}
        if self.assumed:
            data["assumed"] = figures.assumptions_json(self.assumed)
        if self.refused:
            data["refused"] = [
                {**each._asdict(), "chance": fraction_text(each.chance)} for each in self.refused
            ]
        return data

    def lines(self) -> list[str]:
        odds, [rows] = self.distribution, _rows([self.distribution])
        tallest = max((chance for _, chance in rows), default=1)
        table = [["", "chance", ""]]
        table += [[name, percent(p), figures.bar(p / tallest, 28)] for name, p in rows]
        if _is_numeric(odds):
            table[0] += ["at least", "at most"]
            below = Fraction(0)
            for line, (_, chance) in zip(table[1:], rows, strict=True):
                line += [percent(1 - below), percent(below := below + chance)]
        body = text_layout.columns(table, ">><>>")
        return [
            *text_layout.paragraphs([self.headline()]),
            *body,
            *text_layout.paragraphs(self.notes()),
        ]

    def headline(self) -> str:
        odds = self.distribution
        if odds.mean is None or odds.spread is None:
            return self.label + (" (estimated)" if self.samples else "")
        if not _is_numeric(odds):
            return f"{self.label}: {self.chance_text(odds.chance(True))}"
        if self.samples:
            mean = f"about {decimal(odds.mean)} ± {decimal(self.mean_margin or 0)}"
        else:
            mean = decimal(odds.mean) + self._fraction(odds.mean)
        return f"{self.label}: mean {mean}, spread {decimal(odds.spread)}"

    def chance_text(self, chance: Fraction) -> str:
        if self.samples:
            _, low, high = figures.share(round(chance * self.samples), self.samples)
            return f"about {percent(chance, 1)} ({percent(low, 1)} to {percent(high, 1)})"
        return percent(chance) + self._fraction(chance)

    def _fraction(self, number: Fraction) -> str:
        text = fraction_text(number)
        is_telling = "/" in text and len(text) <= _LONGEST_FRACTION
        return f" ({text})" if is_telling and not self.distribution.unresolved else ""

    def notes(self) -> list[str]:
        notes = figures.assumptions(self.assumed)
        notes += [
            f"`{each.command}` cannot be read with chance {self.chance_text(each.chance)}: "
            f"{each.reason}"
            if each.is_value
            else f"`{each.command}` is refused with chance {self.chance_text(each.chance)}, "
            f"and then changes nothing: {each.reason}"
            for each in self.refused
        ]
        if self.samples:
            notes.append(
                f"`{self.label}` is too large to work out exactly. This is an estimate from "
                f"{self.samples:,} runs: each chance is within {self.chance_margin * 100:.1f} "
                "points, 95 times in 100."
            )
        elif left := self.distribution.unresolved:
            notes.append(f"`{self.label}` has an endless tail, cut off at {float(left):.0e}.")
        return notes


def side_by_side(reports: Sequence[OddsReport]) -> list[str]:
    """Show several distributions in one table, to one scale, a few columns at a time."""
    lines = text_layout.paragraphs(report.headline() for report in reports)
    rows = _rows([report.distribution for report in reports])
    tallest = max(chance for column in rows for _, chance in column)
    for first in range(0, len(reports), 3):
        shown = list(zip(reports, rows, strict=True))[first : first + 3]
        width = 60 // max(len(shown), 2) - 10
        table = [[""], *([name] for name, _ in rows[0])]
        for report, column in shown:
            table[0] += [
                "about" if report.samples else "",
                text_layout.shortened(report.label, width),
            ]
            for line, (_, p) in zip(table[1:], column, strict=True):
                line += [percent(p) if p else "", figures.bar(p / tallest, width)]
        lines += ["", *text_layout.columns(table, ">" + "><" * len(shown))]
    notes = dict.fromkeys(note for report in reports for note in report.notes())
    return lines + text_layout.paragraphs(notes)


def _is_number(outcome: object) -> bool:
    return type(outcome) is int


def _is_numeric(odds: Distribution) -> bool:
    return all(map(_is_number, odds.outcomes))


def _rows(every: Sequence[Distribution]) -> list[list[tuple[str, Fraction]]]:
    """Give each distribution the same named rows: numbers, bucketed if many, then the rest."""
    numbers = sorted({each for odds in every for each in odds.outcomes if _is_number(each)})
    groups = [[number] for number in numbers]
    if len(numbers) > _MOST_ROWS:
        groups = _buckets(numbers, [odds for odds in every if any(map(_is_number, odds.outcomes))])
    others = dict.fromkeys(each for odds in every for each in odds.outcomes if not _is_number(each))
    columns, spans = [], _spans(groups)
    for odds in every:
        is_counted = any(map(_is_number, odds.outcomes))
        tops = [odds.at_most(group[-1]) * is_counted for group in groups]
        column = [
            (span, top - below)
            for span, top, below in zip(spans, tops, [Fraction(0), *tops], strict=False)
        ]
        own = {each for each in odds.outcomes if not _is_number(each)}
        columns.append(
            column + [(_name(each), odds.chance(each) * (each in own)) for each in others]
        )
    return columns


def _buckets(numbers: list[int], every: Sequence[Distribution]) -> list[list[int]]:
    def first(reached: Callable[[int], bool]) -> int:
        return numbers[min(bisect.bisect(numbers, False, key=reached), len(numbers) - 1)]

    low = first(lambda number: any(odds.at_most(number) > _TAIL for odds in every))
    high = first(lambda number: all(odds.at_least(number + 1) < _TAIL for odds in every))
    needed = 1 if high - low < _MOST_ROWS else -(-(high - low + 1) // _BUCKETS)
    sizes = (int(step * 10**power) for power in itertools.count() for step in (1, 2, 5))
    size = next(size for size in sizes if size >= needed)

    def bucket(number: int) -> int:
        return min(max(number // size, low // size - 1), high // size + 1)

    return [list(group) for _, group in itertools.groupby(numbers, bucket)]


def _spans(groups: list[list[int]]) -> list[str]:
    """Label the rows, rounding huge numbers only as far as keeps them all apart."""
    ends = [dict.fromkeys((group[0], group[-1])) for group in groups]
    exact = {end: str(end) for pair in ends for end in pair}
    roundings = (
        {end: text if abs(end) < _HUGE else f"{end:.{digits}g}" for end, text in exact.items()}
        for digits in range(3, 16)
    )
    names = next((each for each in roundings if len(set(each.values())) == len(exact)), exact)
    return [" to ".join(names[end] for end in pair) for pair in ends]


def _name(outcome: object) -> str:
    if isinstance(outcome, bool):
        return "yes" if outcome else "no"
    return "none" if outcome is None else text_layout.shortened(str(outcome), 36)
