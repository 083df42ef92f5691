"""Finding what the default tactics do better to hold back, by playing the fight beforehand.

A move is measured alone and only a few rounds ahead. That can miss how it takes the slot of a
better one, or draws the foes' blows. So whole fights are played with each thing and without it,
and one that costs its side is held back. Each turn has its own dice, which are the same in both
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
from ccdsl.tactics.choosing import HeldBack, Holding, Improviser, holder_name, may_improvise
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
        self._results: dict[tuple[HeldBack, int], _Result] = {}
        self._improvisers: dict[HeldBack, Improviser] = {}
        self._number = self._turns = 0

    def held_back(self, sides: Container[str] | None = None) -> HeldBack:
        """Try going without each thing in turn. Its holder may then use the others more."""
        held_back, stakes, playbook = HeldBack(), dict[Holding, Repertoire](), self._playbook
        for one, side in playbook.rig.sides.items():
            if may_improvise(one) and (sides is None or side in sides):
                known = playbook.weighed(playbook.entrant(one))
                stakes |= {(holder_name(one), name): known for name in known.dispensable}
        tried = set[Holding]()
        while holding := self._next(
            held_back, {it: stakes[it] for it in stakes if it not in tried}
        ):
            if self._costs(holding, stakes[holding], held_back):
                held_back |= {holding}
                tried = {it for it in tried if it[0] != holding[0]} | held_back
            tried.add(holding)
        return held_back

    def _is_feared(self, holding: Holding, known: Repertoire, held_back: HeldBack) -> bool:
        """Tell whether foes strike its holder the sooner for it."""
        names = frozenset(thing for holder, thing in held_back if holder == holding[0])
        return holding[1] in self._playbook.danger(known, names).names

    def _next(self, held_back: HeldBack, untried: dict[Holding, Repertoire]) -> Holding | None:
        """Return what is most used, or else feared, among the sides that might lose."""
        if not untried or self._turns > _MOST_TURNS:
            return None
        results = [self._result(held_back, number) for number in range(_BATCH)]
        uses = Counter(holding for result in results for holding in result.used)
        for holding in sorted(untried, key=lambda it: -uses[it]):
            leads = [result.leads.get(untried[holding].entrant.side, 0) for result in results]
            is_safe = fmean(leads) > _SAFE_LEAD * stdev(leads)
            if not is_safe and (
                uses[holding] or self._is_feared(holding, untried[holding], held_back)
            ):
                return holding
        return None

    def _costs(self, holding: Holding, known: Repertoire, held_back: HeldBack) -> bool:
        costs, last_turn = list[float](), self._turns + _LONGEST_TEST
        for cost in self._differences(holding, known, held_back):
            costs.append(cost)
            if not len(costs) % _BATCH:
                mean, error = fmean(costs), stdev(costs) / sqrt(len(costs))
                if mean + _ERRORS * error < _BEARABLE:
                    return False
                if mean - _ERRORS * error > 0 or self._turns > last_turn:
                    break
        return mean > _TRIFLING

    def _differences(
        self, holding: Holding, known: Repertoire, held_back: HeldBack
    ) -> Iterator[float]:
        side, is_feared = known.entrant.side, self._is_feared(holding, known, held_back)
        for number in range(_MOST_PAIRS):
            usual = without = self._result(held_back, number)
            if is_feared or holding in usual.used:
                without = self._result(held_back | {holding}, number)
            yield without.leads.get(side, 0) - usual.leads.get(side, 0)

    def _result(self, held_back: HeldBack, number: int) -> _Result:
        if (held_back, number) not in self._results:
            try:
                self._results[held_back, number] = self._fight(held_back, number)
            finally:
                self._arena.game.rollback(0)
        return self._results[held_back, number]

    def _fight(self, held_back: HeldBack, number: int) -> _Result:
        arena, game, self._number = self._arena, self._arena.game, number
        if held_back not in self._improvisers:
            new = Improviser(game, self._playbook, Counter(), Counter(), held_back)
            self._improvisers[held_back] = new
        improviser = game.improviser = self._improvisers[held_back]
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
