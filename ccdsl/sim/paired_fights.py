"""Fights in which each turn has its own dice, so that two of one number differ little by luck."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ccdsl.engine.actions import tactics
from ccdsl.engine.bookkeeping import ROUND
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.errors import Refusal
from ccdsl.sim.fights import Arena, Tally
from ccdsl.tactics.choosing import Holding, Improviser, Overrides, holder_name
from ccdsl.tactics.playbook import Playbook
from ccdsl.tactics.rig import health_left, side_of

_VICTORY = 0.5  # What a win adds to a side's lead.


class Series(NamedTuple):
    overrides: Overrides
    numbers: Sequence[int]


class Result(NamedTuple):
    leads: dict[str, float]  # The share of its health that each side keeps, less its foes' share.
    used: set[Holding]  # When improvising.
    harmful: set[Holding]  # What did harm, by any tactics.
    turns: int


class PairedFights:
    """`set_up` readies the arena's game for a fight. The game is then rolled back to its start."""

    def __init__(self, arena: Arena, playbook: Playbook, set_up: Callable[[], object]) -> None:
        self._arena, self._playbook, self._set_up = arena, playbook, set_up
        self._number = self._turns = 0

    def play(self, series: Series) -> list[Result]:
        game, results, held = self._arena.game, [], Counter[Holding]()
        game.improviser = Improviser(game, self._playbook, held, Counter(), series.overrides)
        for number in series.numbers:
            self._number, self._turns = number, 0
            try:
                results.append(self._fight(held))
            finally:
                game.rollback(0)
        return results

    def _fight(self, held: Counter[Holding]) -> Result:
        arena, game, tally, leads = self._arena, self._arena.game, Tally(), {}
        arena.chance.generator.seed(self._number)
        self._set_up()
        held.clear()
        sides = {one: side_of(game, one) for one in game.unbenched()}
        arena.fight(tally, self._act)
        for side in set(sides.values()):
            own = [one for one in sides if sides[one] == side]
            lead = health_left(game, own) - health_left(game, [*sides.keys() - own])
            leads[side] = lead + _VICTORY * tally.wins[side]
        names = {one.name: holder_name(one) for one in sides}
        harmful = {(names[by], means) for by, means in tally.harm if by in names and by and means}
        return Result(leads, set(+held), harmful, self._turns)

    def _act(self, game: Game, creature: Thing) -> Refusal | None:
        self._turns += 1
        seed = self._number << 48 | ROUND.of(game.world) << 32 | creature.id
        self._arena.chance.generator.seed(seed)
        return tactics.act(game, creature)
