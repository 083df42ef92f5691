"""Gathers every operation, bound to one game, under the name that compiled code uses."""

from __future__ import annotations

from types import MethodType
from typing import Any

from ccdsl.engine import calendar, commands, events, giving, registry
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.stages import Stage
from ccdsl.errors import Refusal

# Importing a module registers its operations, and these lead to all the others.
_MODULES = (calendar, commands, events, giving)


def namespace(game: Game) -> dict[str, Any]:
    stages: dict[str, Stage] = {f"stage {name}": stage for name, stage in game.stages.items()}
    return {
        "__builtins__": {},
        **registry.PURE,
        **{name: MethodType(function, game) for name, function in registry.WITH_GAME.items()},
        **stages,
        "game": game,
        "world": game.world.data,
        "running": game.running,
        "busy": game.busy,
        "journal": game.journal.append,
        "type": type,
        "int": int,
        "CancelAction": CancelAction,
        "Refusal": Refusal,
    }
