"""The paths through a part of a command, summed up as one unknown.

Paths that differ only in some numbers form a group. The unknown's value is a group and its numbers.
Its odds are joint with those of the earlier rolls that the part read, so that one roll used by
several parts stays one roll.
"""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, cast

from ccdsl.dice.weights import Weights, mixed
from ccdsl.probability.lazy import Lazy
from ccdsl.probability.lazy_world import Cases, Cover, Operation, Row, Unknown, World
from ccdsl.probability.path_search import PART, InnerPath, PathSearch


class Case(NamedTuple):
    """A path, its group, and the numbers that it ends with."""

    path: InnerPath
    group: int
    numbers: Sequence[Lazy | int]


class Summary(Cover):
    """Rolls with a serial number above `before` were made inside the part."""

    def __init__(self, before: int, cases: Sequence[Case], search: PathSearch) -> None:
        self.serial, self._search = before + 1, search
        asked = [step.unknown for case in cases for step in case.path.steps]
        asked += [n.unknown for case in cases for n in case.numbers if isinstance(n, Lazy)]
        self._inputs = _inputs(asked, before)
        self.sources = tuple(self._inputs)
        self._joint = mixed(map(self._weigh, cases), search.work)
        self._odds = self._joint.mapped(operator.itemgetter(1))

    def _weigh(self, case: Case) -> Weights:
        """Weigh the pairs of the inputs' values and the summary's, on one path."""
        world = case.path.world
        lazy = [number.unknown for number in case.numbers if isinstance(number, Lazy)]
        table = world.joined([*lazy, *self._inputs])
        size = len(table.weights)
        world.work.spend(10 + size * (1.2 + 0.1 * len(case.numbers)))
        columns = [
            [value + number.offset for value in cast(list[int], table.columns[number.unknown])]
            if isinstance(number, Lazy)
            else [int(number)] * size
            for number in case.numbers
        ]
        values = zip([case.group] * size, *columns, strict=True)
        ways: dict[Hashable, int] = {}
        pairs = zip(table.rows(self._inputs), values, strict=True)
        for pair, weight in zip(pairs, table.weights, strict=True):
            ways[pair] = ways.get(pair, 0) + weight
        return Weights(ways, sum(table.weights)).times(case.path.chance * world.resolved)

    def numbers(self, group: int) -> list[Lazy | int]:
        rows = [value for value in self._odds.ways if value[0] == group]
        numbers: list[Lazy | int] = []
        for place, column in list(enumerate(zip(*rows, strict=True)))[1:]:
            number = Operation(operator.getitem, self, place)
            number.low, number.high = min(column), max(column)
            numbers.append(column[0] if number.low == number.high else Lazy(self._search, number))
        return numbers

    def place(self, world: World) -> None:
        self._hidden = world.joined(self._inputs)
        common = math.gcd(self._odds.total, *self._odds.ways.values())
        ways = {value: count // common for value, count in self._odds.ways.items()}
        world.begin(self, Weights(ways, self._odds.total // common))
        world.hidden.update(dict.fromkeys(self._hidden.columns, self))

    def explain(self, world: World, cases: Cases) -> list[Unknown]:
        table, details = self._hidden, list(self._hidden.columns)
        rows: dict[Row, list[tuple[Row, int]]] = {}
        totals: Counter[Row] = Counter()
        weighed = zip(table.rows(details), table.weights, strict=True)
        for inputs, row in zip(table.rows(self._inputs), weighed, strict=True):
            rows.setdefault(inputs, []).append(row)
            totals[inputs] += row[1]
        scale = math.lcm(*totals.values())
        pairs = [pair for pair in self._joint.ways if pair[1] in cases and pair[0] in rows]
        shares = [self._joint.ways[pair] * (scale // totals[pair[0]]) for pair in pairs]
        common = math.gcd(*shares)  # Or else the weights would double in length with each part.
        world.work.spend(sum([1.5 + len(rows[inputs]) * 0.6 for inputs, _ in pairs]))
        for (inputs, value), share in zip(pairs, shares, strict=True):
            share //= common
            case = cases[value]
            for hidden, weight in rows[inputs]:
                case[hidden] = weight * share
        return details


def _inputs(asked: Iterable[Unknown], before: int) -> list[Unknown]:
    """Find the earlier unknowns through which alone the part depends on earlier rolls."""
    seen = dict.fromkeys(asked)
    pending, inputs = list(seen), []
    for unknown in pending:  # The list grows during the loop.
        is_derived = isinstance(unknown, Operation) and len(unknown.sources) == 1
        if unknown.serial > before or is_derived:
            fresh = [each for each in dict.fromkeys(unknown.sources) if each not in seen]
            seen.update(dict.fromkeys(fresh))
            pending += fresh
        elif unknown is not PART:
            inputs.append(unknown)
    return inputs
