"""Merges the paths through each part of a command, so that their numbers do not multiply.

A part is one pass of a loop that the compiler has marked (see `merge_points`). The loop is fed
the same item once for each path, and the game is rolled back in between. Paths that differ only in
number and yes-or-no fields form a group. The command then splits by group alone: it repeats one of
the group's paths, and those fields are overwritten with lazy values.
"""

from __future__ import annotations

import operator
from collections.abc import Generator, Hashable, Iterable, Iterator
from typing import NamedTuple, NoReturn, cast

import attrs

from ccdsl.engine.actions.answering import copied
from ccdsl.engine.bookkeeping import ABSENT, IDS, TIMER_COUNT
from ccdsl.engine.game import Direction, Game
from ccdsl.engine.things import Event, Thing
from ccdsl.probability import budgets
from ccdsl.probability.lazy import Lazy, LazyFlag
from ccdsl.probability.path_search import InnerPath, PathSearch, Unmergeable
from ccdsl.probability.snapshots import Origin, Slot, Snapshot
from ccdsl.probability.summaries import Case, Summary

_SCALARS = (int, Lazy, LazyFlag)


@attrs.define
class Sites:
    """The places in the rules where paths have been merged, and where they must not be."""

    merged: set[Hashable] = attrs.Factory(set)
    barred: set[Hashable] = attrs.Factory(set)


class _MergedEvent:
    """Stands for an event that finished inside a part, and so differs from path to path."""

    def __init__(self, site: Hashable) -> None:
        self._site = site

    def _needed(self, *_: object) -> NoReturn:
        raise Unmergeable(self._site)

    __bool__ = __getitem__ = __setitem__ = __iter__ = __eq__ = __str__ = _needed
    __hash__ = object.__hash__


class _Ending(NamedTuple):
    key: Hashable
    scalars: dict[Slot, object]
    others: dict[Slot, object]  # The rest of what was written, with nothing lazy left in it.
    finished: set[str]


class _Group(NamedTuple):
    example: InnerPath
    scalars: dict[Slot, object]
    finished: set[str]


class _Start:
    """The game at the start of a part, with what the journal does not cover."""

    def __init__(self, game: Game, origin: Origin, site: Hashable) -> None:
        self._game, self._site, self._mark, self.steps = game, site, len(game.journal), game.steps
        last_id, last_timer = IDS.of(game.world), TIMER_COUNT.of(game.world)
        self._origin = Origin(last_id, last_timer, origin.keeps_faces, origin.keeps_timer_numbers)
        self._action_steps = dict(game.action_steps)
        events = (*game.running.values(), *self._action_steps.values())
        self._events = [(event, event[:]) for event in events if isinstance(event, list)]
        self._flags = game.doer, game.is_doer_assumed, game.phase, game.skipping
        self._unreviewed = {*game.unreviewed}
        self._direction = game.direction
        self._told = copied(game.direction or Direction())

    def restore(self) -> None:
        game = self._game
        game.rollback(self._mark)
        game.unreviewed = {*self._unreviewed}
        game.action_steps.clear()
        game.action_steps.update(self._action_steps)
        game.doer, game.is_doer_assumed, game.phase, game.skipping = self._flags
        game.steps, game.direction = self.steps, self._direction and copied(self._told)

    def ending(self) -> _Ending:
        game = self._game
        if not all(all(map(operator.is_, event, values)) for event, values in self._events):
            raise Unmergeable(self._site)
        before = game.overwritten(self._mark)
        scalars: dict[Slot, object] = {}
        for (thing, key), old in list(before.items()):
            value = thing.data.get(key)
            is_field = 0 < thing.id <= self._origin.last_id and key in thing.shape.fields
            if is_field and isinstance(old, _SCALARS) and isinstance(value, _SCALARS):
                del before[thing, key]
                if value is not old:
                    scalars[thing, key] = value
        snapshot = Snapshot(game, self._origin, before)
        settled = {slot: int(value) for slot, value in snapshot.lazy.items()}
        unchanged = {
            slot: old for slot, old in before.items() if slot[0].id <= self._origin.last_id
        }
        steps = game.action_steps
        finished = {
            name for name, step in steps.items() if step is not self._action_steps.get(name)
        }
        # A rule can ask whether there has been such an action without reading it.
        actions = frozenset(name for name in finished if game.ruleset.events[name].is_action)
        flags = game.doer, game.is_doer_assumed, game.phase, game.skipping
        told = _frozen(attrs.astuple(game.direction or Direction(), recurse=False))
        key_ = snapshot.key, frozenset(settled.items()), actions, flags, told
        return _Ending(key_, scalars, unchanged | snapshot.writes | settled, finished)


class Merger:
    def __init__(self, game: Game, search: PathSearch, origin: Origin, sites: Sites) -> None:
        self._game, self._search, self._origin, self._sites = game, search, origin, sites

    def in_parts(self, site: Hashable, items: Iterable[object]) -> Iterable[object]:
        return items if site in self._sites.barred else self._passes(site, items)

    def _passes(self, site: Hashable, items: Iterable[object]) -> Iterator[object]:
        for item in items:
            is_known, merged = self._search.recall_part()
            if not is_known:
                merged = yield from self._explore(site, item)
            elif not merged:
                yield item
            if merged:
                summary, groups = merged
                group = groups[self._search.ask(summary, operator.getitem, 0)]
                yield from self._follow(site, item, group)

    def _explore(
        self, site: Hashable, item: object
    ) -> Generator[object, None, tuple[Summary, list[_Group]] | None]:
        """Run a part once for each path. If it has only one, that run stands."""
        search, start = self._search, _Start(self._game, self._origin, site)
        part = search.open_part(site)
        alike: dict[Hashable, list[tuple[InnerPath, _Ending]]] = {}
        while True:
            yield item
            if search.close_if_straight(part):
                return None
            self._sites.merged.add(site)
            ending = start.ending()
            alike.setdefault(ending.key, []).append((search.inner_path(part), ending))
            search.work.spend(40 + abs(start.steps - self._game.steps) * budgets.LAZY_STEP)
            start.restore()
            if not search.rewind(part):
                break
        merged = self._summed_up(part.serial, list(alike.values()))
        search.keep_summary(merged)
        return merged

    def _summed_up(
        self, serial: int, alike: list[list[tuple[InnerPath, _Ending]]]
    ) -> tuple[Summary, list[_Group]]:
        """The game must be as it was at the start of the part."""
        slots = [list({slot: None for _, end in each for slot in end.scalars}) for each in alike]
        cases = [
            Case(
                path, group, [_number(end.scalars.get(slot, _held(slot))) for slot in slots[group]]
            )
            for group, each in enumerate(alike)
            for path, end in each
        ]
        summary, groups = Summary(serial, cases, self._search), []
        for group, each in enumerate(alike):
            numbers = zip(slots[group], summary.numbers(group), strict=True)
            scalars = {slot: _like(_held(slot), number) for slot, number in numbers}
            shortest = min((path for path, _ in each), key=lambda path: len(path.steps))
            finished = {name for _, end in each for name in end.finished}
            groups.append(_Group(shortest, scalars, finished))
        return summary, groups

    def _follow(self, site: Hashable, item: object, group: _Group) -> Iterator[object]:
        game, search = self._game, self._search
        start = _Start(game, self._origin, site)
        search.repeat(group.example)
        yield item
        writes = start.ending().others
        search.serial()  # The summary counts as a roll.
        for (thing, key), value in group.scalars.items():
            writes[self._in_this_run(thing, site), key] = value
        for (thing, key), value in writes.items():
            if value is not thing.data.get(key, ABSENT):
                game.write(thing, key, value)
        for name in group.finished:
            game.action_steps[name] = cast(Event, _MergedEvent(site))
        game.may_differ = True
        search.work.spend(40 + len(writes))

    def _in_this_run(self, thing: Thing, site: Hashable) -> Thing:
        """Each run of a command makes its new things afresh, with the same ids."""
        if thing.id <= self._origin.last_id:
            return thing
        for written in dict.fromkeys(entry[0] for entry in self._game.journal):
            for each in written.family():
                if each.id == thing.id:
                    return each
        raise Unmergeable(site)


def _held(slot: Slot) -> object:
    return slot[0].data[slot[1]]


def _number(scalar: object) -> Lazy | int:
    number = scalar.number if isinstance(scalar, LazyFlag) else scalar
    assert isinstance(number, Lazy | int)
    return number


def _like(old: object, number: Lazy | int) -> object:
    """Give a number the type of the field that it is for."""
    if not isinstance(old, bool | LazyFlag):
        return number
    return LazyFlag(number) if isinstance(number, Lazy) else bool(number)


def _frozen(value: object) -> Hashable:
    match value:
        case set():
            return frozenset(value)
        case dict():
            return _frozen([*value.items()])
        case list() | tuple():
            return tuple(map(_frozen, value))
        case Lazy():
            return int(value)
    return value
