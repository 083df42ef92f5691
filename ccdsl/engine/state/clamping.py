"""Keeping a value within its field's `at least` and `at most`."""

from __future__ import annotations

from typing import Any

from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import Bound, FieldDef


def limit(game: Game, thing: Thing, bound: Bound, key: Any = None) -> Any:
    return game.functions[bound.function](thing, key) if bound.constant is None else bound.constant


def within(
    game: Game, thing: Thing, field: FieldDef, value: Any, old: Any = None, key: Any = None
) -> Any:
    """Return the nearest value that the bounds allow. Where they cross, `at most` wins.

    Given the `old` value, only the bound that it moves towards applies. That spares most writes
    the work, and a value from before the bound existed is not cut short by a step back towards it.
    """
    if type(value) is dict:
        before = old or {}
        return {k: within(game, thing, field, v, before.get(k), k) for k, v in value.items()}
    if field.floor and (old is None or value < old):
        floor = limit(game, thing, field.floor, key)
        if value < floor:
            value = floor if old is None else min(floor, old)
    if field.ceiling and (old is None or value > old):
        ceiling = limit(game, thing, field.ceiling, key)
        if value > ceiling:
            value = ceiling if old is None else max(ceiling, old)
    return value
