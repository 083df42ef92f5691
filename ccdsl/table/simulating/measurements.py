"""What the default tactics know of a line-up, as it passes between processes and to the cache.

No measurement depends on which were made before it, so any process can make any of them. Those
that are made ahead of the fights only save time: a fight makes whichever it finds missing.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Container
from contextlib import suppress

from ccdsl import cache
from ccdsl.engine.actions.tactics import has_tactics
from ccdsl.engine.bookkeeping import TACTICS
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.errors import Error
from ccdsl.names import words_in
from ccdsl.tactics.playbook import Playbook, Repertoire
from ccdsl.tactics.rig import Entrant


def may_improvise(creature: Thing) -> bool:
    own = TACTICS.of(creature)
    written = own[0].text if own else creature.shape.tactics_text
    return "improvise" in words_in(written) if written else has_tactics(creature)


class Measurements:
    """`line_up` sets up a game to measure, and `key` identifies it in the cache."""

    def __init__(self, line_up: Callable[[], Game], key: str) -> None:
        self._line_up, self._key = line_up, key
        self.playbook, self._last_merged = Playbook(line_up), b""
        self.merge(cache.load("tactics", key) or b"")
        self._plans_kept = self.playbook.count_plans()

    def pickled(self) -> bytes:
        return pickle.dumps(self.playbook.measured)

    def merge(self, pickled: bytes) -> None:
        """Take whatever another process has measured further."""
        if pickled and pickled != self._last_merged:
            self._last_merged = pickled
            theirs: dict[Entrant, Repertoire] = pickle.loads(pickled)
            for entrant, known in theirs.items():
                if not self._has(entrant, known.is_weighed):
                    self.playbook.measured[entrant] = known

    def keep(self) -> None:
        if (plans := self.playbook.count_plans()) > self._plans_kept:
            self._plans_kept = plans
            cache.store("tactics", self._key, self.pickled())

    def missing(self, improvisers: Container[str], weighed: bool) -> list[Entrant]:
        """List who is yet to be surveyed, or else weighed, with the likely slowest first.

        Everyone is surveyed, since that finds how dangerous they are.
        """
        rig, usable = self.playbook.rig, self.playbook.usable
        names = (it for one, it in rig.model_of.items() if one.name in improvisers or not weighed)
        models = [rig.named[name] for name in dict.fromkeys(names)]
        with suppress(Error, RecursionError):  # As in `make`.
            holdings = self.playbook.holdings
            models.sort(key=lambda one: -sum(shape in usable for shape, _ in holdings[one.name]))
        entrants = (Entrant(one.name, one.shape.id, rig.sides[one]) for one in models)
        return [entrant for entrant in entrants if not self._has(entrant, weighed)]

    def make(self, entrant: Entrant, weighed: bool) -> None:
        try:
            if weighed:
                known = self.playbook.weighed(entrant)
                # Every worker will want the plan for a fresh turn.
                budget = tuple(known.footwork.budget.values())
                self.playbook.plan(known, (True, frozenset(), budget))
            else:
                self.playbook.surveyed(entrant)
        except (Error, RecursionError):
            # It is reported only if a fight needs this measurement. Drop what is half done.
            self.playbook, self._last_merged = Playbook(self._line_up), b""

    def _has(self, entrant: Entrant, weighed: bool) -> bool:
        known = self.playbook.measured.get(entrant)
        return known is not None and (known.is_weighed or not weighed)
