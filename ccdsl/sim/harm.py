"""Who or what caused each fall in a creature's `health`.

The engine reports each write to a field that `health` depends on, with its cause. The ledger
compares `health` before and after. Its entries form a linked list in the game's state, newest
first, so that rolling back a refused command removes them too.
"""

from collections.abc import Callable
from typing import Optional

from ccdsl.engine.bookkeeping import Key
from ccdsl.engine.causes import Blame, RunningCause
from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import HEALTH, Shape

Cause = tuple[str | None, str | None]  # The names of who did it, and with what.
_Entry = tuple[Optional["_Entry"], Thing, Blame | None, int]  # The previous, victim, blame, fall.
ENTRIES = Key[_Entry | None]("@harm", None)


class HarmLedger:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._health = {shape: _health(game, shape) for shape in game.ruleset.shapes.values()}

    def observe(self, thing: Thing, key: str, cause: RunningCause) -> Callable[[], None] | None:
        game, victim = self._game, thing.me
        if not victim or key not in game.ruleset.health_fields:
            return None
        if not (health := self._health[victim.shape]):
            return None
        world = game.world.data
        before, earlier = health(victim), world.get(ENTRIES.key)

        def written() -> None:
            fall = before - health(victim)
            entry = latest = world.get(ENTRIES.key)
            while entry and entry is not earlier:  # What `on change` rules did is already counted.
                entry, other, _, amount = entry
                fall -= amount if other is victim else 0
            game.journal.append((game.world, ENTRIES.key, latest))
            world[ENTRIES.key] = (latest, victim, cause.things() if fall > 0 else None, fall)

        return written

    def totals(self) -> dict[Cause, int]:
        by_things: dict[Blame, int] = {}
        entry = ENTRIES.of(self._game.world)
        while entry:
            entry, _, blame, amount = entry
            if blame:
                by_things[blame] = by_things.get(blame, 0) + amount
        totals: dict[Cause, int] = {}
        for (by, means), amount in by_things.items():
            names = by.name if by else None, means.name if means else None
            totals[names] = totals.get(names, 0) + amount
        return totals


def _health(game: Game, shape: Shape) -> Callable[[Thing], int] | None:
    if define := shape.defines.get(HEALTH):
        function: Callable[[Thing], int] = game.functions[define.function]
        return function
    return (lambda thing: fields.member(game, thing, HEALTH)) if shape.member(HEALTH) else None
