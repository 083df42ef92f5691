"""Originals: what a thing's bare name stands for."""

from __future__ import annotations

import itertools

from ccdsl import dice
from ccdsl.engine.bookkeeping import LIVE
from ccdsl.engine.chance import Chance
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import making
from ccdsl.engine.things import Original, Thing
from ccdsl.engine.trace import Trace
from ccdsl.errors import Refusal
from ccdsl.model.ruleset import Shape


class _Average(Chance):
    """Rolls average faces, so that reading an original's fields uses up nobody's dice."""

    def roll(self, formula: dice.Formula, roller: Thing | None) -> dice.Roll:
        self.drawn = itertools.count()
        return dice.roll(formula, self)

    def draw(self, count: int, sides: int | None) -> list[int]:
        # Middling faces, in a fixed sequence that varies enough to end any rerolling.
        middle = [(sides + 1) // 2, sides // 2 + 1] if sides else [0, 0]
        if count == 1 and (drawn := next(self.drawn)) > 1:
            return [drawn % sides + 1 if sides else drawn % 3 - 1]
        return [middle[die % 2] for die in range(count)]


class _Declared(Original):
    """An original's data, worked out when read, since it may depend on options or the game."""

    def __init__(self, game: Game, shape: Shape) -> None:
        super().__init__(shape.name, {LIVE.key: False})
        self._game, self._shape = game, shape

    def __missing__(self, key: str) -> object:
        game, shape = self._game, self._shape
        if (constant := making.plan_for(shape, True).constants.get(key)) is not None:
            self.update({key: constant})
            return constant
        mark, chance, trace = len(game.journal), game.chance, game.trace
        game.chance, game.trace = _Average(), trace and Trace()
        try:
            data = making.build(game, shape, shape.name, {}, None, is_original=True).data
        finally:
            game.chance, game.trace = chance, trace
            game.rollback(mark)
        if shape.id not in game.ruleset.unsettled:
            self.update(data)
        return data[key]

    def get(self, key: str, default: object = None, /) -> object:
        if key not in self._shape.fields:
            return super().get(key, default)
        try:
            return self[key]
        except Refusal:
            return default


@operation(Effect.READS)
def prototype(game: Game, shape_id: str) -> Thing:
    if shape_id not in game.originals:
        shape = game.ruleset.shapes[shape_id]
        original = game.originals[shape_id] = Thing(0, shape, shape.name)
        original.data = _Declared(game, shape)
        game.has_original_creature |= shape.is_creature
    return game.originals[shape_id]


@operation(Effect.READS | Effect.REFUSES)
def catalog(game: Game, kind: str) -> tuple[Thing, ...]:
    game.spend_steps(len(game.ruleset.shapes) // 10)
    if kind not in game.catalogs:
        game.catalogs[kind] = tuple(prototype(game, each.id) for each in game.ruleset.catalog(kind))
    return game.catalogs[kind]
