"""Dice for trials, which get close to the true average in few rolls.

Within each batch of trials, every roll is spread evenly over its range (Latin hypercube sampling).
Trials come in pairs, whose first dice are close and whose later ones are opposites. So if the first
decides a hit, the harm of the two hits is close to average (antithetic sampling).

Two trials of one number roll alike, so that their difference is not down to luck. Dice are matched
by their order or, in a named scene, by their formula, so that an extra die shifts no others.
"""

from __future__ import annotations

import functools
import random
from collections import Counter

from ccdsl import dice
from ccdsl.dice.faces import faces_of
from ccdsl.engine.chance import Chance
from ccdsl.engine.things import Thing


@functools.lru_cache(4096)
def _column(key: str, size: int, is_first: bool) -> list[float]:
    """Return one die's quantile in each trial of a batch, whose size is even."""
    generator, column = random.Random(key), list[float]()
    for band in generator.sample(range(size // 2), size // 2):
        if is_first:
            column += [(2 * band + half + generator.random()) / size for half in (0, 1)]
        else:
            low = (band + generator.uniform(0.001, 0.999)) / size
            column += generator.sample([low, 1 - low], 2)
    return column


class SpreadDice(Chance):
    def __init__(self) -> None:
        self.has_rolled = False
        self._trial: int | None = None
        self._batch, self._scene, self._formula = 2, "", ""
        self._counts: Counter[str] = Counter()

    def begin(self, trial: int | None, batch: int = 2, scene: str = "") -> None:
        """With no trial number, every die shows its middle face."""
        self._trial, self._batch, self._scene, self.has_rolled = trial, batch, scene, False
        self._counts.clear()

    def draw(self, count: int, sides: int | None) -> list[int]:
        faces = faces_of(sides)
        return [faces[int(self._quantile() * len(faces))] for _ in range(count)]

    def _quantile(self) -> float:
        self.has_rolled = True
        self._counts[self._formula] += 1
        nth = self._counts[self._formula]
        if self._trial is None and nth <= 8:  # A loop may be waiting for some other face.
            return 0.5
        batch, place = divmod(self._trial or 0, self._batch)
        key = f"{self._scene} {self._formula} {nth} {batch}"
        return _column(key, self._batch, nth == 1 and not self._scene)[place]

    def roll(self, formula: dice.Formula, roller: Thing | None) -> dice.Roll:
        self._formula = self._scene and str(formula)
        return dice.roll(formula, self)

    def reroll(self, roll: dice.Roll, which: dice.Which, roller: Thing | None) -> dice.Roll:
        self._formula = self._scene and str(roll.formula)
        return dice.reroll(roll, which, self)
