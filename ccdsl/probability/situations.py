"""The states that a game may be in between two commands, with equal states merged."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import NamedTuple

from ccdsl.dice.weights import Weights, mixed
from ccdsl.engine.bookkeeping import ABSENT
from ccdsl.engine.game import Game
from ccdsl.probability.explorer import Explorer
from ccdsl.probability.lazy import Lazy
from ccdsl.probability.lazy_world import Unknown, World, whole
from ccdsl.probability.snapshots import Slot, Snapshot


class Situation(NamedTuple):
    chance: Fraction
    writes: dict[Slot, object]

    def enter(self, game: Game) -> None:
        """Apply the writes to a game at its origin. Rolling back to 0 undoes them."""
        writes = [(thing, key, value) for (thing, key), value in self.writes.items()]
        game.journal += [(thing, key, thing.data.get(key, ABSENT)) for thing, key, _ in writes]
        game.put_back(writes)


class Ending(NamedTuple):
    """A path's end, and the chances of the rows of values that its lazy fields may have."""

    snapshot: Snapshot
    rows: Weights


class _Carried(Unknown):
    """A field's odds as earlier commands have left them."""

    def __init__(self, odds: Weights) -> None:
        common = math.gcd(*odds.ways.values())
        self._odds = whole({value: ways // common for value, ways in odds.ways.items()})
        self.low, self.high = min(odds.ways), max(odds.ways)

    def place(self, world: World) -> None:
        world.begin(self, self._odds)


def merged(endings: list[Ending], explorer: Explorer) -> list[Situation]:
    """Merge equal states, and those that differ only in the field that varies most.

    That field stays lazy, so the next command runs once for all its values. The game must be at
    its origin.
    """
    carried = _most_varied(endings)
    groups: dict[Hashable, tuple[dict[Slot, object], list[Weights]]] = {}
    for snapshot, rows in endings:
        explorer.work.spend(10 + len(rows.ways) * 1.5)
        key, value = snapshot.key, None
        if carried and carried not in snapshot.lazy:
            value = snapshot.writes.get(carried, _at_origin(carried))
            key = key - {(carried, value)}
        for others, ways in _by_other_fields(list(snapshot.lazy), rows, carried, value).items():
            explorer.work.spend(8 + len(snapshot.writes) * 0.2)
            changed = [(slot, each) for slot, each in others if each != _at_origin(slot)]
            # A field that may be `none` has no odds as a number.
            is_number = type(next(iter(ways))) is int
            group = groups.setdefault(
                (key.union(changed), is_number or value), ({**snapshot.writes, **dict(others)}, [])
            )
            group[1].append(Weights(ways, rows.total))
    situations = []
    for writes, cases in groups.values():
        odds = mixed(cases, explorer.work)
        if carried:
            is_settled = len(odds.ways) == 1
            writes[carried] = min(odds.ways) if is_settled else Lazy(explorer, _Carried(odds))
        situations.append(Situation(odds.mass, writes))
    return situations


def _at_origin(slot: Slot) -> object:
    return slot[0].data.get(slot[1], ABSENT)


def _most_varied(endings: Iterable[Ending]) -> Slot | None:
    variety: Counter[Slot] = Counter()
    for snapshot, rows in endings:
        for slot, column in zip(snapshot.lazy, zip(*rows.ways, strict=True), strict=False):
            variety[slot] += len(set(column))
    return max(variety, key=variety.__getitem__, default=None)


def _by_other_fields(
    slots: list[Slot], rows: Weights, carried: Slot | None, value: object
) -> dict[tuple[tuple[Slot, int], ...], dict[object, int]]:
    """Group the carried field's ways by the other lazy fields. If it is not lazy, it is `value`."""
    if slots == [carried]:
        return {(): {row[0]: ways for row, ways in rows.ways.items()}} if rows.ways else {}
    groups: dict[tuple[tuple[Slot, int], ...], dict[object, int]] = {}
    for row, ways in rows.ways.items():
        fields: dict[Slot, int] = dict(zip(slots, row, strict=True))
        own = fields.pop(carried, value) if carried else value
        groups.setdefault(tuple(fields.items()), {})[own] = ways
    return groups
