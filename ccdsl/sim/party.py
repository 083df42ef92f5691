"""What a fight costs the players' side: whether anyone drops or dies, and what each has left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import attrs

from ccdsl.engine.actions.roster import side_of
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.engine.bookkeeping import GIVER, LIVE
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording
from ccdsl.model.ruleset import DEAD, HEALTH, Shape

RESOURCES = "resources_left"  # A define of this name is a number, or a number for each label.
Supply = tuple[str, str]  # A creature's name, and `health` or the name of a resource.


@attrs.define
class Toll:
    """Sums over fights. `dropped` and `died` count fights, and not creatures."""

    sides: Counter[str] = attrs.Factory(Counter)
    dropped: int = 0
    died: int = 0
    before: Counter[Supply] = attrs.Factory(Counter)
    after: Counter[Supply] = attrs.Factory(Counter)

    def plus(self, other: Toll) -> Toll:
        dropped, died = self.dropped + other.dropped, self.died + other.died
        total = Toll(self.sides + other.sides, dropped, died)
        for each in (self, other):
            total.before.update(each.before)
            total.after.update(each.after)
        return total


class Party:
    """The players' side through one fight after another. Failing that side, the first one."""

    def __init__(self, game: Game, is_out: Mapping[Shape, Callable[[Thing], bool]]) -> None:
        self._game, self._is_out = game, is_out
        defines = ((it, it.defines.get(RESOURCES)) for it in game.ruleset.shapes.values())
        self._counters = {shape: it.function for shape, it in defines if it and not it.parameters}
        self._members: list[Thing] = []
        self._standing: list[Thing] = []
        self._living: list[Thing] = []
        self._has_dropped = False
        self._side = ""
        self._supplies: Counter[Supply] = Counter()  # At the start.
        self._is_fixed = False

    def fix_start(self, fighters: Sequence[Thing]) -> None:
        """Take this as the state in which all fights begin."""
        self._look_over(fighters)
        self._is_fixed = True

    def begin(self, fighters: Sequence[Thing], toll: Toll) -> None:
        if not self._is_fixed:
            self._look_over(fighters)
        self._has_dropped = False
        toll.sides[self._side] += 1
        for supply, amount in self._supplies.items():
            toll.before[supply] += amount

    def _look_over(self, fighters: Sequence[Thing]) -> None:
        sides = [side_of(self._game, one) for one in fighters]
        side = players_side(self._game)
        self._side = side = side if side in sides else next(iter(sides), side)
        members = [one for one, its in zip(fighters, sides, strict=True) if its == side]
        self._members = [one for one in members if not GIVER.of(one)] or members  # Not summons.
        self._standing = [one for one in self._members if not self._is_out[one.shape](one)]
        self._living = [one for one in self._members if not self._is_dead(one)]
        self._supplies = Counter()
        self._count(self._supplies)

    def watch(self) -> None:
        """Call this whenever someone may have dropped, since they may be back up before the end."""
        if not self._has_dropped:
            for one in self._standing:
                if self._is_out[one.shape](one) or not one.data[LIVE.key]:
                    self._has_dropped = True

    def end(self, toll: Toll) -> None:
        self.watch()
        has_died = any(map(self._is_dead, self._living))
        toll.dropped += self._has_dropped or has_died
        toll.died += has_died
        self._count(toll.after)

    def _is_dead(self, creature: Thing) -> bool:
        return bool(self._game.readers[DEAD][creature.shape](creature))

    def _count(self, sums: Counter[Supply]) -> None:
        game, counters = self._game, self._counters
        game.begin()
        for one in self._members:
            name = one.name
            if one.shape.member(HEALTH):
                sums[name, HEALTH] += max(game.readers[HEALTH][one.shape](one) or 0, 0)
            for thing in [it for it in one.family() if it.shape in counters] if counters else ():
                if not (left := game.functions[counters[thing.shape]](thing)):
                    continue
                if not isinstance(left, dict):
                    left = {"resources" if thing is one else thing.name: left}
                for label, amount in left.items():
                    if amount and isinstance(amount, int):
                        sums[name, wording(label)] += amount
