"""What the default tactics know of a line-up, as it passes between processes and to the cache.

No measurement depends on which were made before it, so any process can make any of them. Those
that are made ahead of the fights only save time: a fight makes whichever it finds missing.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ccdsl import cache
from ccdsl.engine.game import Game
from ccdsl.errors import Error
from ccdsl.sim.rehearsal import Play, Rehearsal
from ccdsl.tactics.choosing import Overrides
from ccdsl.tactics.playbook import Playbook
from ccdsl.tactics.rig import Entrant

_FAILURES = Error, RecursionError  # These are reported only if a real fight meets them too.


class Measurements:
    """`line_up` sets up a game to measure, and `key` identifies it in the cache."""

    def __init__(self, line_up: Callable[[], Game], key: str) -> None:
        self._line_up, self._key = line_up, key
        self.playbook, self._last_merged = Playbook(line_up), b""
        self.overrides: Overrides | None = None  # Until the fight has been rehearsed.
        self.merge(cache.load("tactics", key) or b"")
        self._plans_kept = self.playbook.count_plans()

    def pickled(self) -> bytes:
        return pickle.dumps((self.playbook.measured, self.overrides))

    def merge(self, pickled: bytes) -> None:
        """Take whatever another process has measured further."""
        if pickled and pickled != self._last_merged:
            self._last_merged = pickled
            theirs, overrides = pickle.loads(pickled)
            self.overrides = self.overrides if overrides is None else overrides
            for entrant, known in theirs.items():
                if not self._has(entrant, known.is_weighed):
                    self.playbook.measured[entrant] = known

    def keep(self) -> None:
        if (plans := self.playbook.count_plans()) > self._plans_kept:
            self._plans_kept = plans
            cache.store("tactics", self._key, self.pickled())

    def missing(self, weighed: bool) -> list[Entrant]:
        """List who is yet to be surveyed, or else weighed, with the likely slowest first.

        Those with written tactics count too, since it finds how dangerous they are.
        """
        rig, usable = self.playbook.rig, self.playbook.usable
        models = [rig.named[name] for name in dict.fromkeys(rig.model_of.values())]
        with suppress(*_FAILURES):
            holdings = self.playbook.holdings
            models.sort(key=lambda one: -sum(shape in usable for shape, _ in holdings[one.name]))
        entrants = map(self.playbook.entrant, models)
        return [entrant for entrant in entrants if not self._has(entrant, weighed)]

    def make(self, entrant: Entrant, weighed: bool) -> None:
        with suppress(*_FAILURES), self.in_use():
            if weighed:
                known = self.playbook.weighed(entrant)
                self.playbook.danger(known)
                # Every worker will want the plan for a fresh turn.
                budget = tuple(known.footwork.budget.values())
                self.playbook.plan(known, (True, frozenset(), budget))
            else:
                self.playbook.surveyed(entrant)

    def rehearse(self, play: Play) -> Overrides:
        if self.overrides is None:
            found = Overrides()
            with suppress(*_FAILURES), self.in_use():
                found = Rehearsal(self.playbook, play).overrides()
            self.overrides = found
        return self.overrides

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """After an error, what is half done is dropped."""
        try:
            yield
        except _FAILURES:
            self.playbook, self._last_merged = Playbook(self._line_up), b""
            raise

    def _has(self, entrant: Entrant, weighed: bool) -> bool:
        known = self.playbook.measured.get(entrant)
        return known is not None and (known.is_weighed or not weighed)
