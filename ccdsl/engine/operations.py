"""Gathers every operation, bound to one game, under the name that compiled code uses."""

from __future__ import annotations

from types import MethodType

from ccdsl.engine.actions import (
    belongings,
    commands,
    improvising,
    overrules,
    performing,
    rehearsals,
    roster,
    scene,
    secrecy,
    tactics,
    transfers,
)
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import OPERATIONS
from ccdsl.engine.stages import Stage
from ccdsl.engine.state import fields, originals
from ccdsl.engine.time import calendar
from ccdsl.engine.values import sourcing
from ccdsl.errors import Impossible, Refusal
from ccdsl.model.ruleset import Shape

__all__ = ["OPERATIONS", "namespace"]

# Importing a module registers its operations, and these lead to all the others.
_MODULES = (
    belongings,
    calendar,
    tactics,
    commands,
    improvising,
    originals,
    overrules,
    performing,
    rehearsals,
    roster,
    scene,
    secrecy,
    sourcing,
    transfers,
)


def namespace(game: Game) -> dict[str, object]:
    stages: dict[str, Stage] = {f"stage {name}": stage for name, stage in game.stages.items()}
    return {
        "__builtins__": {},
        **{
            name: MethodType(each.function, game) if each.takes_game else each.function
            for name, each in OPERATIONS.items()
        },
        **stages,
        **{f"versions of {key}": _Versions(game, key) for key in game.ruleset.members},
        "game": game,
        "world": game.world.data,
        "running": game.running,
        "cause": game.cause,
        "busy": game.busy,
        "journal": game.journal.append,
        "type": type,
        "int": int,
        "CancelAction": CancelAction,
        "Refusal": Refusal,
        "Setback": (Impossible, CancelAction),
    }


class _Versions(dict[Shape, object]):
    """Each shape's own function for a define that subkinds override, found when first needed."""

    def __init__(self, game: Game, key: str) -> None:
        self.game, self.key = game, key

    def __missing__(self, shape: Shape) -> object:
        define = shape.defines.get(self.key)
        if define is None:
            return lambda thing, *_: fields.having(thing, self.key)
        return self.setdefault(shape, self.game.functions[define.function])
