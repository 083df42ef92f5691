"""Gathers every operation, bound to one game, under the name that compiled code uses."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import floor
from types import MethodType
from typing import Any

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
from ccdsl.engine.registry import OPERATIONS, helpers
from ccdsl.engine.stages import Stage
from ccdsl.engine.state import fields, originals
from ccdsl.engine.things import Thing
from ccdsl.engine.time import calendar, turns
from ccdsl.engine.values import sourcing
from ccdsl.errors import Impossible, Refusal
from ccdsl.model.ruleset import Shape

__all__ = ["OPERATIONS", "namespace"]

helpers(type=type)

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
    game.readers = {
        key: _Versions(game, key, fields.member_or_fallback) for key in game.ruleset.fallbacks
    }
    game.versions = {key: _Versions(game, key, fields.member) for key in game.ruleset.members}
    stages: dict[str, Stage] = {f"stage {name}": stage for name, stage in game.stages.items()}
    return {
        "__builtins__": {},
        **{
            name: MethodType(each.function, game) if each.takes_game else each.function
            for name, each in OPERATIONS.items()
        },
        **stages,
        **{fields.reader_of(key): fields.reader(game, key) for key in game.field_stages},
        **{moment: partial(turns.run_moment, game, moment) for moment in turns.MOMENTS},
        **{f"versions of {key}": each for key, each in game.versions.items()},
        "game": game,
        "world": game.world.data,
        "running": game.running,
        "cause": game.cause,
        "busy": game.busy,
        "unmodified fields": game.unmodified,
        "journal": game.journal.append,
        "writes": game.journal,
        "harm": game.harm.append,
        "memos": game.memos,
        "lasting": game.memos.lasting,
        "unawaited": game.memos.unawaited,
        "int": int,
        "getattr": getattr,
        "floor": floor,
        "CancelAction": CancelAction,
        "Refusal": Refusal,
        "Setback": (Impossible, CancelAction),
    }


class _Versions(dict[Shape, Callable[..., Any]]):
    """Each shape's own function for a member that subkinds override, found when first needed."""

    def __init__(self, game: Game, key: str, read: Callable[[Game, Thing, str], object]) -> None:
        self.game, self.key, self.read = game, key, read

    def __missing__(self, shape: Shape) -> Callable[..., Any]:
        game, key, read = self.game, self.key, self.read
        if define := shape.defines.get(key):
            self[shape] = game.functions[define.function]
        elif key in shape.fields and key in game.field_stages:
            reader = game.functions[fields.reader_of(key)]
            self[shape] = lambda thing, *_: reader(thing)
        elif key in shape.fields:
            self[shape] = lambda thing, *_: thing.data[key]
        else:
            self[shape] = lambda thing, *_: read(game, thing, key)
        return self[shape]
