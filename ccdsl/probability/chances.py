"""Dice and choices for when nobody is at the table."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from ccdsl import dice
from ccdsl.dice import Which
from ccdsl.engine.chance import Chance, Question
from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording
from ccdsl.probability.explorer import Explorer
from ccdsl.probability.merging import Merger


class Unattended(Chance):
    """Takes each choice's default, and counts how often, by its name and the answer."""

    def __init__(self) -> None:
        self.assumed: Counter[tuple[str, str]] = Counter()

    def decide(self, question: Question) -> object:
        self.assumed[question.name, wording(question.default)] += 1
        return question.default


class Explored(Unattended):
    """Rolls lazy dice, so that a command can be followed down every path."""

    def __init__(self, explorer: Explorer) -> None:
        super().__init__()
        self.explorer = explorer
        self.merger: Merger | None = None

    def in_parts(self, site: Hashable, items: Iterable[object]) -> Iterable[object]:
        return self.merger.in_parts(site, items) if self.merger else items

    def roll(self, formula: dice.Formula, roller: Thing | None) -> Any:
        return self.explorer.roll(formula)

    def reroll(self, roll: dice.Roll, which: Which, roller: Thing | None) -> Any:
        return self.explorer.reroll(roll, which)


class Sampled(Unattended):
    """Rolls from a generator of its own, which has nothing to do with the table's."""

    def __init__(self, seed: int | str, charge: Callable[[int], None] = lambda _: None) -> None:
        super().__init__()
        self.generator = random.Random(seed)
        self.uniform = self.generator.random
        self.faces = dice.RandomFaces(self.generator)
        # A method around it would cost as much as the roll itself.
        self.roll = dice.quick_roller(self.generator, charge)  # type: ignore[method-assign]

    def reroll(self, roll: dice.Roll, which: Which, roller: Thing | None) -> dice.Roll:
        if which == "all":
            return self.roll(roll.formula, roller)
        return dice.reroll(roll, which, self.faces)
