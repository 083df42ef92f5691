"""The one interface through which all chance and all choice pass."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import attrs

from ccdsl.dice import Formula, Roll, Which
from ccdsl.engine.things import Thing
from ccdsl.errors import refusal


@attrs.frozen
class Question:
    """A `may` (yes or no), `choose` (an option), `choose many` (a tuple) or `allot` (a dict)."""

    form: str
    name: str
    text: str
    chooser: Thing | None
    default: Any
    options: tuple[object, ...] = ()
    count: int = 1


class Chance:
    """Behind this stands a generator, queued faces, a person, or the odds explorer."""

    # Given this, optimised code may pick a roll from its own table of a formula's outcomes.
    uniform: Callable[[], float] | None = None

    def roll(self, formula: Formula, roller: Thing | None) -> Roll:
        raise NotImplementedError

    def reroll(self, roll: Roll, which: Which, roller: Thing | None) -> Roll:
        raise NotImplementedError

    def decide(self, question: Question) -> object:
        return question.default

    def in_parts(self, site: Hashable, items: Iterable[object]) -> Iterable[object]:
        """Feed a loop whose passes leave nothing but the game changed, so may be tried again."""
        return items

    def queue(self, faces: Sequence[int]) -> None:
        raise refusal("Dice cannot be queued here.", "Leave out the `dice` command.")


class DiceWanted(Exception):
    """The rest of the command depends on dice."""


class Diceless(Chance):
    """Stops a command at its first roll, and leaves its choices to another."""

    def __init__(self, chooser: Chance) -> None:
        self._chooser = chooser

    def roll(self, formula: Formula, roller: Thing | None) -> Roll:
        raise DiceWanted

    def reroll(self, roll: Roll, which: Which, roller: Thing | None) -> Roll:
        raise DiceWanted

    def decide(self, question: Question) -> object:
        return self._chooser.decide(question)
