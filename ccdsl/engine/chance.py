"""The one interface through which all chance and all choice pass."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs

from ccdsl.dice import Formula, Roll, Which
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.things import Thing
from ccdsl.errors import refusal

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

REAL_DICE = "@real dice"


@attrs.frozen
class Question:
    """A `may` (yes or no), `choose` (an option), `choose many` (a tuple) or `allot` (a dict)."""

    form: str
    name: str
    text: str
    chooser: Thing | None
    default: Any
    options: tuple[Any, ...] = ()
    count: int = 1


class Chance:
    """Behind this stands a generator, queued faces, a person, or the odds explorer."""

    def roll(self, formula: Formula, roller: Thing | None) -> Roll:
        raise NotImplementedError

    def reroll(self, roll: Roll, which: Which, roller: Thing | None) -> Roll:
        raise NotImplementedError

    def decide(self, question: Question) -> Any:
        return question.default

    def queue(self, faces: Sequence[int]) -> None:
        raise refusal("Dice cannot be queued here.", "Leave out the `dice` command.")


@operation(Effect.ROLLS | Effect.NARRATES | Effect.REFUSES)
def roll(game: Game, formula: Formula, roller: Thing | None) -> Roll:
    game.may_differ = True
    rolled = game.chance.roll(formula, roller)
    game.steps -= rolled.cost
    if game.steps < 0:
        game.exceeded()
    if game.trace:
        game.trace.add("roll", roll=rolled, roller=roller)
    return rolled


@operation(Effect.ROLLS | Effect.NARRATES | Effect.REFUSES)
def reroll(game: Game, earlier: Any, which: Which, roller: Thing | None) -> Any:
    if not hasattr(earlier, "formula"):
        hint = "Reroll it before anything is added to it or put in its place."
        raise refusal("This is a plain number by now, with no dice to roll again.", hint)
    game.may_differ = True
    rolled = game.chance.reroll(earlier, which, roller)
    game.spend_steps(rolled.cost)
    if game.trace:
        game.trace.add("roll", roll=rolled, roller=roller, again=which)
    return rolled


@operation(Effect.WRITES | Effect.ROLLS | Effect.NARRATES | Effect.REFUSES)
def pending(game: Game, event: list[Any] | None, index: int, by: int, absent: Any) -> Any:
    """Read a number role, rolling the dice that it was given if nothing has yet."""
    if event is None:
        return absent
    if isinstance(value := event[index], Formula):
        value = event[index] = roll(game, value, event[by] if by else None)
    return value


@operation(Effect.WRITES | Effect.REFUSES)
def queue_dice(game: Game, faces: tuple[int, ...]) -> None:
    game.chance.queue(faces)


@operation(Effect.WRITES | Effect.NARRATES)
def real_dice(game: Game, on: bool, creatures: tuple[Thing, ...]) -> None:
    for creature in () if creatures else game.creatures():
        game.erase(creature, REAL_DICE)
    for holder in creatures or (game.world,):
        game.write(holder, REAL_DICE, on)
    game.record("real dice", on=on, creatures=creatures)


def rolls_real_dice(game: Game, roller: Thing | None) -> bool:
    for_everyone = game.world.data.get(REAL_DICE, False)
    return bool(roller.data.get(REAL_DICE, for_everyone) if roller else for_everyone)
