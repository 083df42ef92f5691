"""Finding what the default tactics do better to hold back, by playing the fight beforehand.

A move is measured alone and only a few rounds ahead. That can miss how it takes the slot of a
better one, or draws the foes' blows. So whole fights are played with each thing and without it,
and one that costs its side is held back. An opener, which is never chosen on its measure, is
tried the other way about. Each turn has its own dice, which are the same in both
fights of a pair, so that few pairs are needed.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterator
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from ccdsl.engine.actions import tactics
from ccdsl.engine.bookkeeping import ROUND
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.errors import Refusal
from ccdsl.sim.fights import Arena, Tally
from ccdsl.tactics.choosing import Holding, Improviser, Overrides, holder_name, may_improvise
from ccdsl.tactics.playbook import Playbook, Repertoire
from ccdsl.tactics.rig import health_left, side_of

_BATCH = 16
_MOST_PAIRS = 128
_MOST_TURNS = 30_000  # In all, after which nothing more is held back.
_LONGEST_TEST = 10_000  # In turns. Great battles vary less than skirmishes.
_VICTORY = 0.5  # What a win adds to a side's lead.
# A cost of about 0.12 in a side's lead is 10 points of its chance to win a close fight.
_TRIFLING, _BEARABLE = 0.04, 0.08
_ERRORS = 2  # How many standard errors make a result sure enough to stop at.
_SAFE_LEAD = 4  # In standard deviations. A side that leads by this much wins nearly always.


class _Result(NamedTuple):
    leads: dict[str, float]  # The share of its health that each side keeps, less its foes' share.
    used: set[Holding]


class Rehearsal:
    """`set_up` readies the arena's game for a fight. The game is then rolled back to its start."""

    def __init__(
        self, arena: Arena, playbook: Playbook, set_up: Callable[[], object] = lambda: None
    ) -> None:
        self._arena, self._playbook, self._set_up = arena, playbook, set_up
        self._results: dict[tuple[Overrides, int], _Result] = {}
        self._improvisers: dict[Overrides, Improviser] = {}
        self._number = self._turns = 0

    def overrides(self, sides: Container[str] | None = None) -> Overrides:
        """Try going without each thing in turn. Its holder may then use the others more."""
        overrides, stakes, playbook = Overrides(), dict[Holding, Repertoire](), self._playbook
        for one, side in playbook.rig.sides.items():
            if may_improvise(one) and (sides is None or side in sides):
                known = playbook.weighed(playbook.entrant(one))
                stakes |= {(holder_name(one), name): known for name in known.doubtful}
        tried = set[Holding]()
        while holding := self._next(
            overrides, {it: stakes[it] for it in stakes if it not in tried}
        ):
            if self._costs(holding, stakes[holding], overrides):
                overrides |= {holding}
                tried = {it for it in tried if it[0] != holding[0]} | overrides
            tried.add(holding)
        return overrides

    def _tells_unused(self, holding: Holding, known: Repertoire, overrides: Overrides) -> bool:
        """Tell whether it is an opener, or foes strike its holder the sooner for it."""
        names = frozenset(thing for holder, thing in overrides if holder == holding[0])
        opening = (name for opener in known.openers for name in opener.names)
        return holding[1] in (*opening, *self._playbook.danger(known, names).names)

    def _next(self, overrides: Overrides, untried: dict[Holding, Repertoire]) -> Holding | None:
        """Return what is most used, or else tells unused, among the sides that might lose."""
        if not untried or self._turns > _MOST_TURNS:
            return None
        results = [self._result(overrides, number) for number in range(_BATCH)]
        uses = Counter(holding for result in results for holding in result.used)
        for holding in sorted(untried, key=lambda it: -uses[it]):
            leads = [result.leads.get(untried[holding].entrant.side, 0) for result in results]
            is_safe = fmean(leads) > _SAFE_LEAD * stdev(leads)
            if not is_safe and (
                uses[holding] or self._tells_unused(holding, untried[holding], overrides)
            ):
                return holding
        return None

    def _costs(self, holding: Holding, known: Repertoire, overrides: Overrides) -> bool:
        costs, last_turn = list[float](), self._turns + _LONGEST_TEST
        for cost in self._differences(holding, known, overrides):
            costs.append(cost)
            if not len(costs) % _BATCH:
                mean, error = fmean(costs), stdev(costs) / sqrt(len(costs))
                if mean + _ERRORS * error < _BEARABLE:
                    return False
                if mean - _ERRORS * error > 0 or self._turns > last_turn:
                    break
        return mean > _TRIFLING

    def _differences(
        self, holding: Holding, known: Repertoire, overrides: Overrides
    ) -> Iterator[float]:
        side, tells_unused = known.entrant.side, self._tells_unused(holding, known, overrides)
        for number in range(_MOST_PAIRS):
            usual = without = self._result(overrides, number)
            if tells_unused or holding in usual.used:
                without = self._result(overrides | {holding}, number)
            yield without.leads.get(side, 0) - usual.leads.get(side, 0)

    def _result(self, overrides: Overrides, number: int) -> _Result:
        if (overrides, number) not in self._results:
            try:
                self._results[overrides, number] = self._fight(overrides, number)
            finally:
                self._arena.game.rollback(0)
        return self._results[overrides, number]

    def _fight(self, overrides: Overrides, number: int) -> _Result:
        arena, game, self._number = self._arena, self._arena.game, number
        if overrides not in self._improvisers:
            new = Improviser(game, self._playbook, Counter(), Counter(), overrides)
            self._improvisers[overrides] = new
        improviser = game.improviser = self._improvisers[overrides]
        arena.chance.generator.seed(number)
        self._set_up()
        improviser.held.clear()
        sides = {one: side_of(game, one) for one in game.unbenched()}
        arena.fight(tally := Tally(), self._act)
        leads = {}
        for side in set(sides.values()):
            own = [one for one in sides if sides[one] == side]
            lead = health_left(game, own) - health_left(game, [*sides.keys() - own])
            leads[side] = lead + _VICTORY * tally.wins[side]
        return _Result(leads, set(+improviser.held))

    def _act(self, game: Game, creature: Thing) -> Refusal | None:
        self._turns += 1
        turn = ROUND.of(game.world) << 32 | creature.id
        self._arena.chance.generator.seed(turn * _MOST_PAIRS + self._number)
        return tactics.act(game, creature)
