"""The default tactics at the table, where the line-up changes from one encounter to the next."""

from __future__ import annotations

from collections import Counter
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


class TableTactics:
    """Measures once in an encounter, and again if the GM adds or renames someone.

    A side's fight is rehearsed when it first improvises, as most often only one side ever does.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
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
            self._improvisers[side] = self._improviser(side)
        self._improvisers[side](doer, most)

    def _improviser(self, side: str) -> Improviser:
        # The prompt opens sooner without these.
        from ccdsl.sim.fights import Arena
        from ccdsl.sim.rehearsal import Rehearsal
        from ccdsl.tactics.choosing import HeldBack, Improviser
        from ccdsl.tactics.playbook import Playbook

        playbook = self._playbook or Playbook(self._copy)
        try:
            held_back = Rehearsal(Arena(self._copy()), playbook).held_back({side})
        except (Error, RecursionError):  # It is reported if the real fight meets it too.
            playbook, held_back = Playbook(self._copy), HeldBack()
        self._playbook = playbook
        game = self._session.game
        return Improviser(game, playbook, Counter(), Counter(), held_back, heeds_secrets=True)

    def _copy(self) -> Game:
        program = compile_packs(self._session.program.sources, "sampled")
        return Session(program, Chance(), dict(self._session.codec.records)).game
