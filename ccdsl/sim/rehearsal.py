"""Finding where the default tactics should overrule their measures, by playing the fight first.

A move is measured alone and only a few rounds ahead. That can miss how it takes the slot of a
better one, or draws the foes' blows. So whole fights are played with each thing and without it,
and one that costs its side is held back. An opener, whose worth cannot be measured, is tried the
other way about.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain
from math import sqrt
from statistics import fmean, stdev

from ccdsl.sim.paired_fights import Result, Series
from ccdsl.tactics.choosing import Holding, Overrides, holder_name, is_mentioned, may_improvise
from ccdsl.tactics.playbook import Playbook, Repertoire

Play = Callable[[list[Series]], Iterable[list[Result]]]

_SERIES = 4  # Fixed, so that the result does not depend on how many workers there are.
_BATCH = 16
_MOST_PAIRS = 128
_MOST_TURNS = 30_000
_TESTS = 3  # No one test may take more than one part in this many of the turns.
# A gain of about 0.12 in a side's lead is 10 points of its chance to win a close fight.
_TRIFLING, _SMALL = 0.04, 0.08
_ERRORS = 2  # How many standard errors make a result sure enough to stop at.
_SAFE_LEAD = 4  # In standard deviations. A side that leads by this much wins nearly always.
_NOTICED = 0.8  # A holder whose danger falls below this share may be passed over by its foes.


class Rehearsal:
    """`play` may share the fights out. After `most_turns`, nothing more is tried."""

    def __init__(self, playbook: Playbook, play: Play, most_turns: int = _MOST_TURNS) -> None:
        self._playbook, self._play, self._most_turns = playbook, play, most_turns
        self._results: dict[tuple[Overrides, int], Result] = {}
        self._holders: dict[Holding, Repertoire] = {}
        self._overrides, self._turns = Overrides(), 0

    def overrides(self, sides: Container[str] | None = None) -> Overrides:
        """Try one thing at a time. Once one is overruled, its holder's others are tried again."""
        playbook, tried = self._playbook, set[Holding]()
        for one, side in playbook.rig.sides.items():
            if may_improvise(one) and (sides is None or side in sides):
                known = playbook.weighed(playbook.entrant(one))
                names = (name for name in known.doubtful if not is_mentioned(one, name))
                self._holders |= {(holder_name(one), name): known for name in names}
        while holding := self._next([it for it in self._holders if it not in tried]):
            tried.add(holding)
            if self._pays(holding):
                self._overrides |= {holding}
                tried = {it for it in tried if it[0] != holding[0]} | self._overrides
        return self._overrides

    def _next(self, untried: list[Holding]) -> Holding | None:
        """Return what is most used, or else matters unused, among the sides that might lose."""
        if not untried or self._turns > self._most_turns:
            return None
        results = self._fought(self._overrides, range(_BATCH))
        uses = Counter(holding for result in results for holding in result.used)
        # Written tactics may use a thing that is held back, so it must not seem to be given up.
        improvisers = {holder for holder, _ in uses}
        written = {it for result in results for it in result.harmful if not uses[it]}
        left = (it for it in untried if it[0] in improvisers and it not in written)
        for holding in sorted(left, key=lambda it: -uses[it]):
            leads = [self._lead(holding, result) for result in results]
            is_safe = fmean(leads) > _SAFE_LEAD * stdev(leads)
            if not is_safe and (uses[holding] or self._matters_unused(holding)):
                return holding
        return None

    def _lead(self, holding: Holding, result: Result) -> float:
        return result.leads.get(self._holders[holding].entrant.side, 0)

    def _matters_unused(self, holding: Holding) -> bool:
        """Tell whether it is an opener, or foes strike its holder the sooner for it."""
        known, (holder, name) = self._holders[holding], holding
        if any(name in opener.names for opener in known.openers):
            return True
        names = frozenset(thing for who, thing in self._overrides if who == holder)
        danger = self._playbook.danger(known, names)
        return (
            name in danger.names
            and self._playbook.danger(known, names | {name}).amount < danger.amount * _NOTICED
        )

    def _pays(self, holding: Holding) -> bool:
        """Tell whether a side gains by overruling one more thing."""
        gains, last_turn = list[float](), self._turns + self._most_turns // _TESTS
        while len(gains) < _MOST_PAIRS:
            gains += self._gains(holding, range(len(gains), len(gains) + _BATCH))
            mean, error = fmean(gains), stdev(gains) / sqrt(len(gains))
            if mean + _ERRORS * error < _SMALL:
                return False
            if mean - _ERRORS * error > 0 or self._turns > last_turn:
                return mean > max(error, _TRIFLING)
        return mean > _TRIFLING

    def _gains(self, holding: Holding, numbers: range) -> list[float]:
        """A fight in which it played no part is taken to go the same way."""
        usual = dict(zip(numbers, self._fought(self._overrides, numbers), strict=True))
        is_all = self._matters_unused(holding)
        changed = [number for number in numbers if is_all or holding in usual[number].used]
        other = dict(zip(changed, self._fought(self._overrides | {holding}, changed), strict=True))
        return [
            self._lead(holding, other.get(number, result)) - self._lead(holding, result)
            for number, result in usual.items()
        ]

    def _fought(self, overrides: Overrides, numbers: Sequence[int]) -> list[Result]:
        new = [number for number in numbers if (overrides, number) not in self._results]
        series = [Series(overrides, new[at : at + _SERIES]) for at in range(0, len(new), _SERIES)]
        for number, result in zip(new, chain.from_iterable(self._play(series)), strict=True):
            self._results[overrides, number] = result
            self._turns += result.turns
        return [self._results[overrides, number] for number in numbers]
