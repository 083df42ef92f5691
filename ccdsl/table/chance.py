"""Chance at the table: queued faces first, then a seeded generator."""

from __future__ import annotations

import random
from collections.abc import Sequence

from ccdsl import dice
from ccdsl.engine.chance import Chance, Which
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing

SEED = "@seed"
DRAWS = "@draws"
QUEUE = "@queued faces"


class TableChance(Chance):
    """Its state is part of the game's, so refusal, undo and saves need do nothing more for it."""

    game: Game

    def roll(self, formula: dice.Formula, roller: Thing | None) -> dice.Roll:
        return dice.roll(formula, self)

    def reroll(self, roll: dice.Roll, which: Which, roller: Thing | None) -> dice.Roll:
        return dice.reroll(roll, which, self)

    def queue(self, faces: Sequence[int]) -> None:
        world = self.game.world
        self.game.write(world, QUEUE, (*world.data.get(QUEUE, ()), *faces))

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        game, world = self.game, self.game.world
        queued = world.data.get(QUEUE, ())
        faces = list(queued[:count])
        for face in faces:
            dice.check_face(face, sides)
        if faces:
            game.write(world, QUEUE, queued[count:])
        if len(faces) < count:
            draws = world.data.get(DRAWS, 0)
            game.write(world, DRAWS, draws + 1)
            generator = random.Random(f"{world.data[SEED]} {draws}")
            faces += dice.RandomFaces(generator).draw(count - len(faces), sides)
        return faces
