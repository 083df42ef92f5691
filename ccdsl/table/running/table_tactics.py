"""The default tactics at the table, where the line-up changes from one encounter to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from ccdsl.compile.program import Session, compile_packs
from ccdsl.engine.bookkeeping import GIVER, ROUND, ROUNDS
from ccdsl.engine.chance import Chance
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing


class TableTactics:
    """Measures once in an encounter, and again if the GM adds or renames someone."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._improviser: Callable[[Thing, int | None], None] | None = None
        self._encounter = 0
        self._line_up: set[tuple[int, str]] = set()

    def __call__(self, doer: Thing, most: int | None) -> None:
        from ccdsl.tactics.choosing import Improviser  # The prompt opens sooner without it.
        from ccdsl.tactics.playbook import Playbook

        game = self._session.game
        encounter = ROUNDS.of(game.world) - ROUND.of(game.world)
        line_up = {(one.id, one.name) for one in game.unbenched() if not GIVER.of(one)}
        if not (self._improviser and encounter == self._encounter and line_up <= self._line_up):
            self._improviser = Improviser(
                game, Playbook(self._copy), Counter(), Counter(), heeds_secrets=True
            )
            self._encounter, self._line_up = encounter, line_up
        self._improviser(doer, most)

    def _copy(self) -> Game:
        program = compile_packs(self._session.program.sources, "sampled")
        return Session(program, Chance(), dict(self._session.codec.records)).game
