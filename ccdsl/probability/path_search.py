"""Finds every path that dice can take through a function, by depth-first search with replay.

The function runs once for each path. When it asks about an unknown that has several possible
answers, one is taken and the others are noted in the trail. The next run replays the trail up to
the last step with an answer left, and takes that one. `World` keeps the odds, given the answers.

A part of the function can have a search of its own, on the end of the same trail. Its steps are
then replaced by one that holds their summary (see `merging`).
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar, cast

from ccdsl.dice.weights import Weights, Work
from ccdsl.probability.lazy_world import Function, Negligible, Unknown, World

Result = TypeVar("Result")
Made = TypeVar("Made", bound=Unknown)
Branch = tuple[Hashable, list[int], int]  # An answer, the rows that give it, and their weight.

_PATH_COST = 60
# A path that has split this often and is this unlikely is taken for an endless loop's tail.
_MANY_SPLITS = 40
_NEGLIGIBLE = Fraction(1, 10**18)
PART = Unknown()  # What the step at the start of a part is about.


class _Step:
    """A question that the run asked, the answer on this path, and the answers yet to try."""

    __slots__ = ("answer", "others", "share", "splits", "unknown", "world")
    share: Fraction
    splits: int
    world: World

    def __init__(self, unknown: Unknown, answer: Any = None) -> None:
        self.unknown, self.answer = unknown, answer
        self.others: list[Branch] = []


class Unmergeable(Exception):
    """The search must start again, without merging the paths through the part at this site."""

    def __init__(self, site: Hashable) -> None:
        self.site = site


class Part(NamedTuple):
    """How the search stood at the start of a part."""

    site: Hashable
    position: int
    serial: int
    splits: int
    weight: Fraction
    unresolved: Fraction
    world: World


class InnerPath(NamedTuple):
    """A path through a part, with its chance once the part has been reached."""

    chance: Fraction
    world: World
    steps: list[_Step]


class PathSearch:
    """`budget` is in rough microseconds, and is shared by all calls of `paths`.

    A caller whose runs are costly may charge for them with `work.spend`.
    """

    def __init__(self, budget: float = 2_000_000) -> None:
        self.work = Work(budget)
        self.unresolved = Fraction(0)
        self._unknowns: dict[tuple[Hashable, ...], Unknown] = {}
        self._trail: list[_Step] = []
        self._open_parts: list[Part] = []
        self._script: list[_Step] = []  # Steps to repeat before the trail's, the next one last.
        self._world = World(self.work)
        self._weight = Fraction(1)
        self._position = self._serial = self._splits = 0
        self._running = False

    def paths(self, run: Callable[[], Result]) -> Iterator[tuple[Fraction, Result]]:
        """Give each path's chance and result. With `unresolved`, the chances add up to 1.

        `run` must do the same whenever it gets the same answers, and let exceptions that are not
        its own pass. A Lazy in its result can go to `weights_of` until the next path.
        """
        self.unresolved, self._weight, self._splits = Fraction(0), Fraction(1), 0
        self._world = World(self.work)
        trail = self._trail
        trail.clear()
        self._open_parts, self._script = [], []
        while True:
            self.work.spend(_PATH_COST + len(trail) * 2)
            self._position = self._serial = 0
            self._running = True
            try:
                result = run()
            except Negligible:
                self._check_parts(None)
                self.unresolved += self._weight
            else:
                self._check_parts(None)
                self._running = False
                if self._position < len(trail):
                    raise _unrepeatable()
                yield self._weight, result
            if not self._backtrack(0):
                return

    def recall_part(self) -> tuple[bool, Any]:
        """Tell whether the part that begins here has been searched, and give its summary."""
        step = self._replayed(PART)
        return (True, step.answer) if step else (False, None)

    def open_part(self, site: Hashable) -> Part:
        self._record(_Step(PART))
        counts = self._position, self._serial, self._splits
        part = Part(site, *counts, self._weight, self.unresolved, self._world.copy())
        self._open_parts.append(part)
        return part

    def close_if_straight(self, part: Part) -> bool:
        """Leave a part's steps in the trail if nothing in it has split the path."""
        self._check_parts(part)
        if self._splits == part.splits:
            self._open_parts.pop()
        return self._splits == part.splits

    def inner_path(self, part: Part) -> InnerPath:
        steps = [_Step(step.unknown, step.answer) for step in self._trail[part.position :]]
        self.work.spend(_PATH_COST + len(steps) * 2)
        return InnerPath(self._weight / part.weight, self._world, steps)

    def rewind(self, part: Part) -> bool:
        """Go back to the start of a part, and tell whether there is another path through it."""
        self._position, self._serial = part.position, part.serial
        if self._backtrack(part.position):
            return True
        self._open_parts.pop()
        self._weight, self._splits, self._world = part.weight, part.splits, part.world
        self.unresolved = part.unresolved
        return False

    def keep_summary(self, summary: object) -> None:
        self._trail[-1].answer = summary

    def repeat(self, path: InnerPath) -> None:
        """Answer the coming questions as this path did. The odds learn nothing from them."""
        self._script += reversed(path.steps)

    def _check_parts(self, expected: Part | None) -> None:
        """A part that is still open was left by an exception, so its paths do not meet again."""
        if self._open_parts and self._open_parts[-1] is not expected:
            raise Unmergeable(self._open_parts[-1].site)

    def _backtrack(self, start: int) -> bool:
        trail = self._trail
        while len(trail) > start and not trail[-1].others:
            trail.pop()
        return len(trail) > start

    def weigh(self, unknown: Unknown) -> Weights:
        """Give an unknown's distribution on the present path, without splitting it."""
        step = self._replayed(unknown)
        if step is None:
            world = self._world.copy()
            odds = world.table(unknown).odds_of(unknown)
            step = _Step(unknown, odds if world.resolved == 1 else odds.times(world.resolved))
            self._record(step)
        weights: Weights = step.answer
        return weights

    def serial(self) -> int:
        self._serial += 1
        return self._serial

    def unknown(self, kind: Callable[..., Made], *arguments: Hashable) -> Made:
        """Make an unknown, or find the one that an earlier path made in the same way."""
        key = (kind, *arguments)
        made = cast("Made | None", self._unknowns.get(key))
        if made is None:
            self.work.spend(8)
            made = self._unknowns[key] = kind(*arguments)
        return made

    def look(self, unknown: Unknown) -> None:
        """Work an unknown out now, without splitting."""
        if self._replayed(unknown) is None:
            self._place(unknown)
            self._record(_Step(unknown))

    def ask(self, unknown: Unknown, test: Function | None = None, mark: object = None) -> Any:
        """Split the path by the unknown's value, or by `test(value, mark)`."""
        step = self._replayed(unknown)
        if step:
            return step.answer
        self._place(unknown)
        table = self._world.tables[unknown]
        values, weights = table.columns[unknown], table.weights
        self.work.spend(5 + len(values) * 0.25)
        groups: dict[Hashable, list[int]] = {}
        for row, answer in enumerate([test(value, mark) for value in values] if test else values):
            groups.setdefault(answer, []).append(row)
        step = _Step(unknown, answer)
        if len(groups) == 1:
            self._record(step)
            return answer
        if not self._running:
            raise RuntimeError("a lazy number cannot split a path that has ended")
        self.work.require(len(groups) * _PATH_COST)
        step.others = [
            (answer, rows, sum([weights[row] for row in rows]))
            for answer, rows in reversed(groups.items())
        ]
        step.world, step.splits = self._world, self._splits + 1
        step.share = self._weight / sum(weights)
        self._record(step)
        self._take_next(step)
        return step.answer

    def _place(self, unknown: Unknown) -> None:
        world = self._world
        world.table(unknown)
        if world.resolved != 1:
            self.unresolved += self._weight * (1 - world.resolved)
            self._weight *= world.resolved
            world.resolved = 1

    def _record(self, step: _Step) -> None:
        self._trail.append(step)
        self._position += 1

    def _replayed(self, unknown: Unknown) -> _Step | None:
        """Answer from the trail, at no cost, up to the step where this path branches off."""
        if self._script:
            if self._script[-1].unknown is not unknown:
                raise _unrepeatable()
            return self._script.pop()
        if self._position == len(self._trail):
            return None
        step = self._trail[self._position]
        if step.unknown is not unknown:
            raise _unrepeatable()
        self._position += 1
        if self._position == len(self._trail):
            self._take_next(step)
        return step

    def _take_next(self, step: _Step) -> None:
        step.answer, rows, weight = step.others.pop()
        self._weight, self._splits = step.share * weight, step.splits
        if step.splits > _MANY_SPLITS and self._weight < _NEGLIGIBLE:
            raise Negligible
        self._world = step.world.copy() if step.others else step.world
        self._world.narrow(step.unknown, rows)


def _unrepeatable() -> RuntimeError:
    return RuntimeError("the explored function did not repeat itself on the same dice")
