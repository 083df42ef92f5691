"""Who or what caused each fall in a creature's `health`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.model import ir
from ccdsl.model.ruleset import HEALTH, Shape

Cause = tuple[str | None, str | None]  # The names of who did it, and with what.
Write = Callable[..., None]


class Ledger:
    """Watches the writes to a few fields. Where a write names no means, the frames tell it."""

    KEY = "@harm"  # It is kept in the game's state, so that a refused command leaves no entry.

    def __init__(self, game: Game) -> None:
        self._game = game
        self._roles: dict[str, list[int]] = {}
        for event in game.ruleset.events.values():
            roles = [event.role("by"), event.role("with")]
            if any(roles):
                granted = (
                    shape.actions[event.key]
                    for shape in game.ruleset.shapes.values()
                    if event.key in shape.actions
                )
                for function in filter(game.functions.__contains__, (event.function, *granted)):
                    name = game.functions[function].__code__.co_name
                    self._roles[name] = [role.index if role else 0 for role in roles]
        self._gauges = {shape: _gauge(game, shape) for shape in game.ruleset.shapes.values()}
        game.functions["assign"] = self._watching(
            game.functions["assign"], game.ruleset.health_fields
        )

    def _watching(self, write: Write, watched: frozenset[str]) -> Write:
        game, world, gauges = self._game, self._game.world.data, self._gauges
        entries = self.KEY

        def watch(thing: Thing, key: str, value: Any, by: Any = None, means: Any = None) -> None:
            victim = thing.me
            if key not in watched or not victim or not (health := gauges[victim.shape]):
                write(thing, key, value)
                return
            before, earlier = health(victim), world.get(entries)
            write(thing, key, value)
            fall = before - health(victim)
            entry: Any = (latest := world.get(entries))
            while entry is not earlier:  # What `on change` rules did has been counted already.
                entry, other, _, amount = entry
                fall -= amount if other is victim else 0
            if fall > 0 and means:
                cause: Cause | None = (by and by.name, means.name)
            else:
                cause = self._cause(sys._getframe(1)) if fall > 0 else None
            game.journal.append((game.world, entries, latest))
            world[entries] = (latest, victim, cause, fall)

        return watch

    def _cause(self, frame: FrameType | None) -> Cause:
        """Read the innermost event's roles. With no `with`, the thing whose rule it was serves."""
        doer: Thing | None = None
        means: Thing | None = None
        has_roles = False
        while frame and not (has_roles and means):
            if frame.f_globals is self._game.functions:
                roles, found = self._roles.get(frame.f_code.co_name), frame.f_locals
                if roles and not has_roles:
                    has_roles = True
                    event = found[ir.EVENT]
                    doer, means = _thing(event[roles[0]]), _thing(event[roles[1]]) or means
                if means is None and (this := found.get(ir.THIS)) and this.me is not this:
                    means = this
            frame = frame.f_back
        return doer.name if doer else None, means.name if means else None

    def totals(self) -> dict[Cause, int]:
        totals: dict[Cause, int] = {}
        entry = self._game.world.data.get(self.KEY)
        while entry:
            entry, _, cause, amount = entry
            if cause:
                totals[cause] = totals.get(cause, 0) + amount
        return totals


def _gauge(game: Game, shape: Shape) -> Callable[[Thing], Any] | None:
    define = shape.defines.get(HEALTH)
    if define:
        function: Callable[[Thing], Any] = game.functions[define.function]
        return function
    return (lambda thing: fields.member(game, thing, HEALTH)) if shape.member(HEALTH) else None


def _thing(value: Any) -> Thing | None:
    return value if isinstance(value, Thing) else None
