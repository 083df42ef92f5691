"""What is still possible on one path: tables of joint outcomes, with a column for each unknown.

Unknowns in different tables are independent. Combining two tables makes a new one that holds only
the result, and hides them under it; they are brought back, row by row, only if asked about again.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ccdsl.dice.weights import Weights, Work, added, paired

Row = tuple[Any, ...]
Function = Callable[[Any, Any], Hashable]


class Unknown:
    """A value that depends on dice. It is the same object on every path that reaches it."""

    depth = 0
    # True on every path, so they may be wider than what is left on this one.
    low: float = -math.inf
    high: float = math.inf

    def place(self, world: World) -> None:
        """Give this a column."""
        raise NotImplementedError


class Table(NamedTuple):
    columns: dict[Unknown, Sequence[Any]]
    weights: Sequence[int]

    def odds_of(self, unknown: Unknown) -> Weights:
        ways: dict[Any, int] = {}
        for value, weight in zip(self.columns[unknown], self.weights, strict=True):
            ways[value] = ways.get(value, 0) + weight
        return Weights(ways, sum(self.weights))

    def rows_by(self, unknown: Unknown) -> dict[Any, list[tuple[Row, int]]]:
        groups: dict[Any, list[tuple[Row, int]]] = {}
        rows = zip(zip(*self.columns.values(), strict=True), self.weights, strict=True)
        for value, row in zip(self.columns[unknown], rows, strict=True):
            groups.setdefault(value, []).append(row)
        return groups


class Operation(Unknown):
    """A function of two operands, of which one may be known."""

    def __init__(self, function: Function, left: Any, right: Any) -> None:
        self.function, self.left, self.right = function, left, right
        self.depth = 1 + max(getattr(left, "depth", 0), getattr(right, "depth", 0))

    def place(self, world: World) -> None:
        function, left, right = self.function, self.left, self.right
        if not isinstance(left, Unknown):
            world.derive(self, right, lambda value: function(left, value))
            return
        if not isinstance(right, Unknown):
            world.derive(self, left, lambda value: function(value, right))
            return
        world.table(left)
        world.table(right)  # Working this out may hide the left again.
        first, second = world.table(left), world.table(right)
        if first is second:
            column = list(map(function, first.columns[left], first.columns[right]))
            world.store(Table({**first.columns, self: column}, first.weights))
            return
        one, other = first.odds_of(left), second.odds_of(right)
        if function is operator.add:
            odds = added(one, other, world.work)
        elif function is operator.sub:
            odds = added(one, other.mapped(operator.neg), world.work)
        else:
            odds = paired(one, other, function, world.work, 1)
        world.begin(self, odds)
        world.hidden.update(dict.fromkeys([*first.columns, *second.columns], self))


class World:
    """Tables are never changed, only replaced, so a copy of the world is cheap."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.tables: dict[Unknown, Table] = {}
        self.hidden: dict[Unknown, Operation] = {}
        # What is left of the path after the endless tails cut off since this was last reset.
        self.resolved: Fraction | int = 1

    def copy(self) -> World:
        self.work.spend(1 + len(self.tables) / 50)
        world = World(self.work)
        world.tables, world.hidden = self.tables.copy(), self.hidden.copy()
        return world

    def table(self, unknown: Unknown) -> Table:
        """Find the table in which this has a column, with weights that are true of this path."""
        if unknown not in self.tables:
            unknown.place(self)
        covers, cover = [], self.hidden.get(unknown)
        while cover:
            covers.append(cover)
            cover = self.hidden.get(cover)
        for cover in reversed(covers):
            self._uncover(cover)
        return self.tables[unknown]

    def store(self, table: Table) -> None:
        self.work.spend(3 + len(table.weights) * (0.3 + 0.05 * len(table.columns)))
        self.tables.update(dict.fromkeys(table.columns, table))

    def begin(self, unknown: Unknown, odds: Weights) -> None:
        weights = list(odds.ways.values())
        if sum(weights) != odds.total:
            self.resolved *= odds.mass
        self.store(Table({unknown: list(odds.ways)}, weights))

    def derive(self, unknown: Unknown, source: Unknown, function: Callable[[Any], Any]) -> None:
        table = self.table(source)
        values = table.columns[source]
        self.work.spend(len(values) * (0.2 if isinstance(values[0], int) else 5))
        self.store(Table({**table.columns, unknown: list(map(function, values))}, table.weights))

    def narrow(self, unknown: Unknown, rows: list[int]) -> None:
        table = self.tables[unknown]
        columns = {key: [column[row] for row in rows] for key, column in table.columns.items()}
        self.store(Table(dict(columns), [table.weights[row] for row in rows]))

    def refine(
        self, sources: list[Unknown], details: Iterable[Unknown], given: Callable[..., Weights]
    ) -> None:
        """Add columns, by splitting each row as `given(*its sources)` weighs rows of details."""
        table = self.table(sources[0])
        keys = list(zip(*(table.columns[source] for source in sources), strict=True))
        cases = {key: given(*key) for key in dict.fromkeys(keys)}
        splits = [(cases[key], weight) for key, weight in zip(keys, table.weights, strict=True)]
        names = list(details)
        width = len(names) + len(table.columns)
        self.work.spend(sum(len(case.ways) + 2 for case, _ in splits) * (0.5 + 0.1 * width))
        scale = math.lcm(*{case.total // math.gcd(case.total, weight) for case, weight in splits})
        rows: list[int] = []
        weights: list[int] = []
        found: list[Row] = []
        for row, (case, weight) in enumerate(splits):
            share = weight * scale // case.total
            rows += [row] * len(case.ways)
            weights += [share * ways for ways in case.ways.values()]
            found += case.ways
        self.resolved *= Fraction(sum(weights), sum(table.weights) * scale)
        if not weights:
            raise Negligible
        columns: dict[Unknown, Sequence[Any]]
        columns = {key: [column[row] for row in rows] for key, column in table.columns.items()}
        columns.update(zip(names, zip(*found, strict=True), strict=True))
        self.store(Table(columns, weights))

    def _uncover(self, cover: Operation) -> None:
        first, second = self.tables[cover.left], self.tables[cover.right]
        lefts, rights = first.rows_by(cover.left), second.rows_by(cover.right)
        self.work.spend(len(lefts) * len(rights) * 0.3)
        cases: dict[Any, dict[Row, int]] = {
            value: {} for value in self.tables[cover].columns[cover]
        }
        for left, left_rows in lefts.items():
            for right, right_rows in rights.items():
                case = cases.get(cover.function(left, right))
                if case is not None:
                    self.work.spend(1 + len(left_rows) * len(right_rows) * 0.4)
                    for row, weight in left_rows:
                        for other, other_weight in right_rows:
                            case[row + other] = weight * other_weight
        details = [*first.columns, *second.columns]
        for detail in details:
            del self.hidden[detail]
        self.refine([cover], details, lambda value: whole(cases[value]))


class Negligible(Exception):
    """The path is deep in an endless tail, and is given up as unresolved."""


def whole(ways: dict[Any, int]) -> Weights:
    """Take these as all the ways that there are."""
    return Weights(ways, sum(ways.values()) or 1)
