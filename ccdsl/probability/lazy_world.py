"""The joint distribution of all unknowns on one path, stored as independent tables.

A table has a column for each unknown and a weight for each row. An operation on two tables makes
a new table that holds only the result, and marks its operands as hidden behind it. If one of them
is asked about again, the tables are joined, keeping the rows that agree with the result.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ccdsl.dice.weights import Weights, Work, added, paired

Row = tuple[Hashable, ...]
Cases = dict[Hashable, dict[Row, int]]
Function = Callable[[Any, Any], Hashable]


class Unknown:
    """A value that depends on dice. It is the same object on every path that reaches it."""

    depth = 0
    serial = 0  # The number of the latest roll that it depends on.
    sources: tuple[Unknown, ...] = ()
    # Bounds over all paths, so they may be wider than on the present one.
    low: float = -math.inf
    high: float = math.inf

    def place(self, world: World) -> None:
        """Add this unknown's column to the world."""
        raise NotImplementedError


class Cover(Unknown):
    """An unknown behind which the tables that it was worked out from can be hidden."""

    def explain(self, world: World, cases: Cases) -> list[Unknown]:
        """Weigh the hidden rows that give each value in `cases`, and return their columns."""
        raise NotImplementedError


class Table(NamedTuple):
    columns: dict[Unknown, Sequence[Hashable]]
    weights: Sequence[int]

    def odds_of(self, unknown: Unknown) -> Weights:
        ways: dict[Hashable, int] = {}
        for value, weight in zip(self.columns[unknown], self.weights, strict=True):
            ways[value] = ways.get(value, 0) + weight
        return Weights(ways, sum(self.weights))

    def rows(self, unknowns: Sequence[Unknown]) -> Iterable[Row]:
        columns = [self.columns[each] for each in unknowns]
        return zip(*columns, strict=True) if columns else [()] * len(self.weights)

    def rows_by(self, unknown: Unknown) -> dict[Hashable, list[tuple[Row, int]]]:
        groups: dict[Hashable, list[tuple[Row, int]]] = {}
        rows = zip(zip(*self.columns.values(), strict=True), self.weights, strict=True)
        for value, row in zip(self.columns[unknown], rows, strict=True):
            groups.setdefault(value, []).append(row)
        return groups


class Operation(Cover):
    """A function of two operands, of which one may be known."""

    def __init__(self, function: Function, left: Any, right: Any) -> None:
        self.function, self.left, self.right = function, left, right
        self.sources = tuple([each for each in (left, right) if isinstance(each, Unknown)])
        self.depth = 1 + max([each.depth for each in self.sources])
        self.serial = max([each.serial for each in self.sources])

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

    def explain(self, world: World, cases: Cases) -> list[Unknown]:
        first, second = world.tables[self.left], world.tables[self.right]
        lefts, rights = first.rows_by(self.left), second.rows_by(self.right)
        world.work.spend(len(lefts) * len(rights) * 0.3)
        for left, left_rows in lefts.items():
            for right, right_rows in rights.items():
                case = cases.get(self.function(left, right))
                if case is not None:
                    world.work.spend(1 + len(left_rows) * len(right_rows) * 0.4)
                    for row, weight in left_rows:
                        for other, other_weight in right_rows:
                            case[row + other] = weight * other_weight
        return [*first.columns, *second.columns]


class World:
    """Tables are never changed, only replaced, so a copy of the world is cheap."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.tables: dict[Unknown, Table] = {}
        self.hidden: dict[Unknown, Cover] = {}
        # The share of the path's chance not lost to cut-off tails since the last reset.
        self.resolved: Fraction | int = 1

    def copy(self) -> World:
        self.work.spend(1 + len(self.tables) / 50)
        world = World(self.work)
        world.tables, world.hidden = self.tables.copy(), self.hidden.copy()
        return world

    def table(self, unknown: Unknown) -> Table:
        """Find the table in which this has a column, conditioned on this path."""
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

    def derive(
        self, unknown: Unknown, source: Unknown, function: Callable[[Any], Hashable]
    ) -> None:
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
        columns: dict[Unknown, Sequence[Hashable]]
        columns = {key: [column[row] for row in rows] for key, column in table.columns.items()}
        columns.update(zip(names, zip(*found, strict=True), strict=True))
        self.store(Table(columns, weights))

    def joined(self, unknowns: Sequence[Unknown]) -> Table:
        """Find or make one table that has a column for each of these."""
        for unknown in [*unknowns, *unknowns]:  # Working one out may hide an earlier one.
            self.table(unknown)
        tables = {id(self.tables[each]): self.tables[each] for each in unknowns}
        joined, *others = tables.values() or [Table({}, [1])]
        for other in others:
            size, other_size = len(joined.weights), len(other.weights)
            self.work.require(size * other_size)
            columns: dict[Unknown, Sequence[Hashable]] = {
                key: [value for value in column for _ in range(other_size)]
                for key, column in joined.columns.items()
            }
            columns.update({key: [*column] * size for key, column in other.columns.items()})
            joined = Table(columns, [a * b for a in joined.weights for b in other.weights])
            self.store(joined)
        return joined

    def _uncover(self, cover: Cover) -> None:
        cases: Cases = {value: {} for value in self.tables[cover].columns[cover]}
        details = cover.explain(self, cases)
        for detail in details:
            del self.hidden[detail]
        self.refine([cover], details, lambda value: whole(cases[value]))


class Negligible(Exception):
    """The path is deep in an endless tail, and is given up as unresolved."""


def whole(ways: dict[Any, int]) -> Weights:
    """Normalise weights, so that their chances add up to 1."""
    return Weights(ways, sum(ways.values()) or 1)
