"""Putting one thing through a trial's fights.

A thing's strength is the share of their health that the foes lose, over the share that its own side
loses. Unlike a chance to win, this goes on rising with a thing's power. Fight number n has the same
seed for every thing, so a copy scores just what its original does.
"""

from __future__ import annotations

import math
from functools import partial
from statistics import fmean, stdev
from typing import NamedTuple

from ccdsl.balance.measuring import Rating, TrialBench, rating_json
from ccdsl.balance.trials import Trial
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.engine.game import Game
from ccdsl.engine.state import originals
from ccdsl.errors import Refusal, Span, mistake
from ccdsl.model.ruleset import Shape
from ccdsl.packs.loading import Sources
from ccdsl.probability import figures
from ccdsl.probability.chances import Sampled
from ccdsl.sim.fights import Arena, Tally
from ccdsl.syntax.nodes import Measure
from ccdsl.tactics.choosing import Improviser
from ccdsl.tactics.playbook import Playbook
from ccdsl.tactics.rig import health_left, side_of

MEASURE = "strength in a fight"
_BATCH = 10  # Fights that share a set-up, with whatever that rolled.
_FEWEST_FIGHTS, _MOST_FIGHTS = 20, 80
_MOST_ROUNDS = 400  # In all, after which no more batches are begun.
_CLOSE_ENOUGH = 0.15  # The margin as a share of the strength.
_LEAST_LOSS = 0.02  # Keeps the strength of a side that is never hurt finite.


class Fighter(NamedTuple):
    name: str
    rating: Rating | None
    strength: float = 0
    margin: float = 0
    wins: float = 0
    fights: int = 0
    is_unused: bool = False  # The default tactics had it at hand, and never chose it.
    obstacle: str | None = None

    @property
    def counts(self) -> bool:
        return not (self.obstacle or self.is_unused)

    def differs_from(self, other: Fighter) -> bool:
        """Compare on a log scale. A side that is seldom hurt has a wide margin only upwards."""
        if not (self.strength and other.strength):
            return abs(self.strength - other.strength) > self.margin + other.margin
        margin = math.hypot(self.margin / self.strength, other.margin / other.strength)
        return abs(math.log(self.strength / other.strength)) > margin

    def cells(self) -> list[str]:
        strength = f"{self.strength:.3g} ± {self.margin:.2g}"
        rating = "" if self.rating is None else str(self.rating)
        return [rating, figures.percent(self.wins, 0), strength, "never used" * self.is_unused]

    def to_reference(self) -> dict[str, object]:
        return {"name": self.name, "rating": rating_json(self.rating)}

    def to_json(self) -> dict[str, object]:
        figure = {"value": self.strength, "exact": False, "margin": self.margin}
        return {
            **self.to_reference(),
            "obstacle": self.obstacle,
            "figures": {MEASURE: [None if self.obstacle else figure]},
            "wins": self.wins,
            "fights": self.fights,
            "unused": self.is_unused,
        }


Bout = tuple[float, float]  # The shares of their health that the foes lose, and the subject's side.


class Ring(TrialBench):
    """A trial's fight, in which one thing after another is the subject."""

    def __init__(self, sources: Sources, trial: Trial) -> None:
        super().__init__(sources, trial)
        self._sources, self._arena = sources, Arena(self.game, counts_harm=False)

    def score(self, shape: Shape) -> tuple[Fighter, set[Span]]:
        """Also return the statements that its fights reached."""
        tally, bouts, rating, wins = Tally(), list[Bout](), self.rating(shape), 0
        playbook = Playbook(partial(self._line_up, shape))
        self.game.improviser = Improviser(self.game, playbook, tally.held, tally.areas)
        self.session.reached.clear()
        is_unused = False
        try:
            while not (is_unused or _is_enough(bouts, tally)):
                wins += self._batch(shape, tally, bouts)
                uses = [count for (_, name), count in tally.held.items() if name == shape.name]
                is_unused = bool(uses) and not any(uses)
        except Refusal as refusal:
            return Fighter(shape.name, rating, obstacle=refusal.diagnostics[0].message), set()
        finally:
            self.game.rollback(0)
        results = (*_strength(bouts), wins / len(bouts), len(bouts), is_unused)
        return Fighter(shape.name, rating, *results), set(self.session.reached)

    def is_player(self, shape: Shape) -> bool:
        """Tell whether a thing is a creature that is written for the players' side."""
        game = self.game
        return shape.is_creature and (
            side_of(game, originals.prototype(game, shape.id)) == players_side(game)
        )

    def _line_up(self, shape: Shape) -> Game:
        bench = TrialBench(self._sources, self.trial)
        bench.game.improviser = lambda *_: None
        _set_up(bench, shape, 0)
        return bench.game

    def _batch(self, shape: Shape, tally: Tally, bouts: list[Bout]) -> int:
        """Return how many are won by the subject's side, which is that of the first creature."""
        game = self.game
        game.rollback(0)
        _set_up(self, shape, tally.runs)
        sides = {one: side_of(game, one) for one in game.unbenched()}
        if len(set(sides.values())) < 2:
            hint = "`add` creatures with different values of `side`."
            raise mistake("A fight needs at least two sides.", hint, self.trial.span)
        side = next(iter(sides.values()))
        teams = [[it for it in sides if (sides[it] == side) == is_own] for is_own in (False, True)]
        before, mark, won = (
            [health_left(game, it) for it in teams],
            len(game.journal),
            tally.wins[side],
        )
        for _ in range(_BATCH):
            self._arena.chance.generator.seed(tally.runs)
            self._arena.fight(tally)
            dealt, taken = (
                was - health_left(game, it) for was, it in zip(before, teams, strict=True)
            )
            bouts.append((max(dealt, 0), max(taken, 0)))
            game.rollback(mark)
        return tally.wins[side] - won


def _set_up(bench: TrialBench, shape: Shape, number: int) -> None:
    bench.game.chance = Sampled(f"set-up {number}")
    bench.take_up(shape)
    for step in bench.trial.steps:
        if not isinstance(step, Measure):
            bench.run(step)


def _strength(bouts: list[Bout]) -> tuple[float, float]:
    """Return a ratio of means, and its margin by the delta method."""
    taken = max(fmean(lost for _, lost in bouts), _LEAST_LOSS)
    strength = fmean(dealt for dealt, _ in bouts) / taken
    spread = stdev(dealt - strength * lost for dealt, lost in bouts) / taken
    return strength, figures.around(0, spread, len(bouts)).margin


def _is_enough(bouts: list[Bout], tally: Tally) -> bool:
    if len(bouts) < _FEWEST_FIGHTS:
        return False
    strength, margin = _strength(bouts)
    rounds = sum(length * count for length, count in tally.rounds.items())
    return (
        len(bouts) >= _MOST_FIGHTS or rounds >= _MOST_ROUNDS or margin <= strength * _CLOSE_ENOUGH
    )
