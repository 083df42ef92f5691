"""What one path has done to a game, in a form that equals that of any path with the same effect."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import attrs

from ccdsl import dice
from ccdsl.dice.faces import Replay
from ccdsl.engine.bookkeeping import ABSENT, IDS, LIVE, TIMER_COUNT, Timer
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.probability.lazy import Lazy
from ccdsl.probability.lazy_rolls import LazyRoll

Slot = tuple[Thing, str]

_SIMPLE = frozenset({int, bool, str, type(None), type(ABSENT)})


@attrs.frozen
class Origin:
    """The counters as they stood before any path, and how much a snapshot must tell apart."""

    last_id: int
    last_timer: int
    keeps_faces: bool
    keeps_timer_numbers: bool

    @classmethod
    def of(cls, game: Game, keeps_faces: bool, keeps_timer_numbers: bool) -> Origin:
        world = game.world.data
        return cls(world[IDS.key], world.get(TIMER_COUNT.key, 0), keeps_faces, keeps_timer_numbers)


class Snapshot:
    """Taken while the path runs, since a lazy number inside a list or a new thing must split it.

    `writes` leads from the origin to here, but for the fields in `lazy`. In `key`, new things and
    timers go by their order alone, and those that nothing refers to any more are left out.
    """

    def __init__(self, game: Game, origin: Origin) -> None:
        self._origin = origin
        self._born: list[Thing] = []
        self._timers: list[int] = []
        self.writes: dict[Slot, Any] = {}
        self.lazy: dict[Slot, Lazy] = {}
        before = {(thing, key): old for thing, key, old in reversed(game.journal)}
        for slot, old in before.items():
            thing, key = slot
            value = thing.data.get(key, ABSENT)
            if thing.id > origin.last_id:
                if thing.me is thing and LIVE.of(thing):
                    self._settled(thing)
            elif value is old:
                continue
            elif key.startswith("let ") and hasattr(value, "formula"):
                self.writes[slot] = self._settled_roll(value)
            elif isinstance(value, Lazy):
                self.lazy[slot] = value
            elif (value := self._settled(value)) != old:
                self.writes[slot] = value
        for thing in self._born:  # This grows as it goes.
            self._settled(thing.parent)
            erased = {key: ABSENT for owner, key in before if owner is thing}
            for key, value in {**erased, **thing.data}.items():
                self.writes[thing, key] = self._settled(value)
        self.key = self._key(game.world)

    def _settled(self, value: Any) -> Any:
        if type(value) in _SIMPLE:
            return value
        match value:
            case tuple() | list():
                return type(value)([self._settled(each) for each in value])
            case Thing() if value.id > self._origin.last_id and value not in self._born:
                self._born.append(value)
            case Lazy() | dice.Roll():
                return int(value)
            case dict():
                return {self._settled(key): self._settled(each) for key, each in value.items()}
            case Timer() if value.number > self._origin.last_timer:
                self._timers.append(value.number)
                self._settled(value.target)
                return attrs.evolve(value, deferred=self._settled(value.deferred))
        return value

    def _settled_roll(self, roll: LazyRoll | dice.Roll) -> dice.Roll:
        """A `let` keeps its dice, but few commands look at them, and totals are far fewer."""
        if not isinstance(roll, LazyRoll):
            return roll
        if self._origin.keeps_faces:
            return dice.roll(roll.formula, Replay(roll.explorer.ask(roll.tape)))
        return dice.stated(roll.formula, int(roll))

    def _key(self, world: Thing) -> frozenset[Hashable]:
        self._born.sort(key=lambda thing: thing.id)
        self._timers.sort()
        counters = [(world, IDS.key)]
        if not self._origin.keeps_timer_numbers:
            counters.append((world, TIMER_COUNT.key))
        frozen = self._frozen
        return frozenset(
            [
                ((frozen(slot[0]), slot[1]), frozen(value))
                for slot, value in self.writes.items()
                if slot not in counters and (value is not ABSENT or slot[0] not in self._born)
            ]
        )

    def _frozen(self, value: Any) -> Any:
        if type(value) in _SIMPLE:
            return value
        match value:
            case Thing() if value.id > self._origin.last_id:
                place = self._born.index(value)
                return (place, value.shape, value.name, self._frozen(value.parent))
            case tuple() | list():
                return tuple([self._frozen(each) for each in value])
            case dict():
                return self._frozen([*value.items()])
            case dice.Roll():
                return (int(value), value.text)
            case Timer() if value.number > self._origin.last_timer:
                place = self._timers.index(value.number)
                number = value.number if self._origin.keeps_timer_numbers else place
                return self._frozen((number, value.moment, value.due, value.target, value.deferred))
            case Timer():
                return value.number
        return value
