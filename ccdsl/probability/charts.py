"""Line charts for the reports' pages. `chart.html.jinja` only draws what is placed here."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ccdsl import text_layout

WIDTH, HEIGHT = 560, 320
LEFT, RIGHT, TOP, BOTTOM = 54, 410, 14, 276  # Labels go to the right of the plot.
_LABEL_HEIGHT = 14
_TICKS = 5


class Point(NamedTuple):
    x: float
    y: float
    tip: str
    is_estimate: bool


class Series(NamedTuple):
    """`colour` is None for a thing that is only there to be compared to."""

    name: str
    colour: int | None
    points: list[Point]
    label_y: float = 0


class Chart(NamedTuple):
    title: str
    x_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    series: list[Series]


def chart(
    title: str, x_label: str, data: dict[str, list[Point]], colours: dict[str, int], is_chance: bool
) -> Chart:
    every = [point for row in data.values() for point in row]
    across, x_ticks = _axis([point.x for point in every], LEFT + 10, RIGHT - 10, least_step=1)
    up, y_ticks = _axis([0, *(point.y for point in every)], BOTTOM, TOP)
    series = [
        Series(name, colours.get(name), [p._replace(x=across(p.x), y=up(p.y)) for p in row])
        for name, row in data.items()
    ]
    plain = [each for each in series if each.colour is None]
    marked = _labelled([each for each in series if each.colour is not None])
    return Chart(
        title,
        x_label,
        [(across(tick), f"{tick:g}") for tick in x_ticks],
        [(up(tick), f"{tick * 100:g}%" if is_chance else f"{tick:g}") for tick in y_ticks],
        [*plain, *marked],
    )


def _axis(
    values: Sequence[float], start: float, end: float, least_step: float = 0
) -> tuple[Callable[[float], float], list[float]]:
    """Return the scale, and round ticks that take in all the values."""
    low, high = min(values), max(values)
    rough = max((high - low) / _TICKS, least_step) or 1
    powers = itertools.count(math.floor(math.log10(rough)))
    step = next(s * 10.0**p for p in powers for s in (1, 2, 5) if s * 10.0**p >= rough * 0.999)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)

    def scale(value: float) -> float:
        return round(start + (value / step - first) / (last - first) * (end - start), 1)

    return scale, [tick * step for tick in range(first, last + 1)]


def _labelled(series: list[Series]) -> list[Series]:
    """Put each name level with its last point, or as near as the other names allow."""
    placed: list[Series] = []
    ordered = sorted(series, key=lambda each: each.points[-1].y)
    for place, each in enumerate(ordered):
        highest = placed[-1].label_y + _LABEL_HEIGHT if placed else TOP
        lowest = BOTTOM - (len(ordered) - 1 - place) * _LABEL_HEIGHT
        label_y = min(max(each.points[-1].y, highest), lowest)
        placed.append(each._replace(name=text_layout.shortened(each.name, 21), label_y=label_y))
    return placed
