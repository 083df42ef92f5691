"""The default tactics at the table, where the line-up changes from one encounter to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from ccdsl.compile.program import Session, compile_packs
from ccdsl.engine.actions.roster import side_of
from ccdsl.engine.bookkeeping import GIVER, ROUND, ROUNDS
from ccdsl.engine.chance import Chance
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.errors import Error

if TYPE_CHECKING:
    from ccdsl.tactics.choosing import Improviser
    from ccdsl.tactics.playbook import Playbook

_MOST_TURNS = 3000  # To rehearse. The table is waiting, so only what is plain to see is found.

# Given a label, it yields a function to call with the amount done and the total, if that is known.
ProgressBar = Callable[[str], AbstractContextManager[Callable[[int, int | None], None]]]


def no_progress_bar(label: str) -> AbstractContextManager[Callable[[int, int | None], None]]:
    return nullcontext(lambda done, total: None)


class TableTactics:
    """Measures once in an encounter, and again if the GM adds or renames someone.

    A side's fight is rehearsed when it first improvises, as most often only one side ever does.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self.progress_bar: ProgressBar = no_progress_bar
        self._playbook: Playbook | None = None
        self._improvisers: dict[str, Improviser] = {}  # By side.
        self._encounter = 0
        self._line_up: set[tuple[int, str]] = set()

    def __call__(self, doer: Thing, most: int | None) -> None:
        game = self._session.game
        encounter = ROUNDS.of(game.world) - ROUND.of(game.world)
        line_up = {(one.id, one.name) for one in game.unbenched() if not GIVER.of(one)}
        if encounter != self._encounter or not line_up <= self._line_up:
            self._playbook, self._improvisers = None, {}
            self._encounter, self._line_up = encounter, line_up
        if (side := side_of(game, doer)) not in self._improvisers:
            with self.progress_bar("Weighing up the moves") as show:
                self._improvisers[side] = self._improviser(side, lambda: show(0, None))
        self._improvisers[side](doer, most)

    def _improviser(self, side: str, tick: Callable[[], None]) -> Improviser:
        # The prompt opens sooner without these.
        from ccdsl.sim.fights import Arena
        from ccdsl.sim.paired_fights import PairedFights
        from ccdsl.sim.rehearsal import Rehearsal
        from ccdsl.tactics.choosing import Improviser, Overrides
        from ccdsl.tactics.playbook import Playbook

        playbook = self._playbook or Playbook(self._copy)
        try:
            for one in playbook.rig.line_up:
                tick()
                playbook.weighed(playbook.entrant(one))
            fights = PairedFights(Arena(self._copy()), playbook, tick)
            rehearsal = Rehearsal(playbook, partial(map, fights.play), _MOST_TURNS)
            overrides = rehearsal.overrides({side})
        except (Error, RecursionError):  # It is reported if the real fight meets it too.
            playbook, overrides = Playbook(self._copy), Overrides()
        self._playbook = playbook
        game = self._session.game
        return Improviser(game, playbook, Counter(), Counter(), overrides, heeds_secrets=True)

    def _copy(self) -> Game:
        program = compile_packs(self._session.program.sources, "sampled")
        return Session(program, Chance(), dict(self._session.codec.records)).game
