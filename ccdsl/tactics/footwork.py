"""Closing in and keeping away, in games that track ranks or distance.

Who can reach whom changes from turn to turn, so it cannot be measured beforehand. It is found by
rehearsing blows and manoeuvres in the fight itself, which rolls no dice and leaves no trace.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import attrs

from ccdsl.engine.actions.rehearsals import objection
from ccdsl.engine.bookkeeping import ACTIVE
from ccdsl.engine.chance import Diceless
from ccdsl.engine.game import Game
from ccdsl.engine.state.fields import is_out
from ccdsl.engine.things import Thing
from ccdsl.tactics import moves
from ccdsl.tactics.moves import Move

LONGEST_WALK = 12  # In manoeuvres.
_DANGERS = (1, 1, 0.5, 0.25)  # From a foe who needs this many manoeuvres to strike.
_STEPS_AHEAD = 2

Manoeuvre = tuple[Move, Sequence[Thing]]


@attrs.frozen
class Footwork:
    """A creature's usual blow, its ways of changing its position, and a whole turn's budget."""

    blow: Move | None = None
    threat: float = 0
    budget: dict[str, object] = attrs.Factory(dict)
    manoeuvres: tuple[Move, ...] = ()


class Mover:
    def __init__(self, game: Game, creature: Thing, footwork: Footwork) -> None:
        self.game, self.creature, self.footwork = game, creature, footwork
        wanted = footwork.blow and footwork.blow.tool
        self._tool = next(
            (it for it in moves.at_hand(game, creature) if moves.label(it) == wanted), None
        )

    def reaches(self, foe: Thing) -> bool:
        """Tell whether its blow would be allowed from where it is, in a fresh turn."""
        blow = self.footwork.blow
        if not blow or (blow.tool and not self._tool):
            return False
        strike = partial(self._make_afresh, (blow, [foe]), self._tool)
        return objection(self.game, strike, self.creature) is None

    def walk(self, manoeuvre: Manoeuvre, is_there: Callable[[], bool], most: int) -> int | None:
        """Return how often a manoeuvre has to be made before a test holds, if it comes to."""
        found: list[int] = []

        def rehearse() -> None:
            for count in range(1, most + 1):
                self._make_afresh(manoeuvre, None)
                if is_there():
                    found.append(count)
                    return

        self._try(rehearse)
        return min(found, default=None)

    def closing(self, foes: Sequence[Thing]) -> Manoeuvre | None:
        """If it reaches none of its foes, return the start of the shortest way to one."""

        def is_there() -> bool:
            return any(map(self.reaches, foes))

        best, most = None, LONGEST_WALK
        for manoeuvre in () if is_there() else self._manoeuvres(foes):
            if count := self.walk(manoeuvre, is_there, most):
                best, most = manoeuvre, count - 1
        return best

    def is_awaiting(
        self, foes: Sequence[Mover], coming: Sequence[Mover], friends: Sequence[Thing]
    ) -> bool:
        """Tell whether no foe can strike anyone yet, and one must first walk into its reach."""
        able = [it for it in (self.creature, *friends) if not is_out(self.game, it)]
        is_quiet = not any(foe.reaches(one) for foe in foes for one in able)
        return is_quiet and any(map(self._outreaches, coming))

    def _outreaches(self, foe: Mover) -> bool:
        for manoeuvre in foe._manoeuvres([self.creature]):
            if steps := foe.walk(manoeuvre, partial(foe.reaches, self.creature), LONGEST_WALK):
                return bool(foe.walk(manoeuvre, partial(self.reaches, foe.creature), steps - 1))
        return False

    def withdrawal(self, foes: Sequence[Mover], is_costly: bool) -> Manoeuvre | None:
        """Return the manoeuvre that most lessens its danger, and from which it can still strike.

        One that `is_costly` may take the place of a blow, and so must put a foe far behind. Any
        other need only be a start, since a foe's steps may be longer than its own.
        """
        targets, outcomes = [it.creature for it in foes], list[tuple[list[float], Manoeuvre]]()

        def danger() -> float:
            needs = [(it.footwork.threat, it._steps_to(self.creature)) for it in foes]
            return sum(n * (1 if is_costly else _DANGERS[k]) for n, k in needs if k is not None)

        def rehearse(manoeuvre: Manoeuvre) -> None:
            moves.make(self.game, manoeuvre[0], self.creature, None, manoeuvre[1])
            if any(map(self.reaches, targets)):
                outcomes.append((dangers := [danger()], manoeuvre))
                for _ in range(0 if is_costly else _STEPS_AHEAD):
                    self._make_afresh(manoeuvre, None)
                    dangers.append(danger())

        if not (now := danger()):
            return None
        for manoeuvre in self._manoeuvres(targets):
            self._try(partial(rehearse, manoeuvre))
        better = (each for each in outcomes if each[0] < [now] * len(each[0]))
        return min(better, key=lambda each: each[0], default=(None, None))[1]

    def _try(self, command: Callable[[], None]) -> None:
        """Rehearse a command, and let the rehearsals within it go as deep as they would outside."""

        def rehearse() -> None:
            self.game.chance = Diceless(self.game.chance)
            command()

        objection(self.game, rehearse, self.creature)

    def _steps_to(self, foe: Thing) -> int | None:
        if self.reaches(foe):
            return 0
        is_there, most = partial(self.reaches, foe), len(_DANGERS) - 1
        counts = (self.walk(each, is_there, most) for each in self._manoeuvres([foe]))
        return min(filter(None, counts), default=None)

    def _manoeuvres(self, foes: Sequence[Thing]) -> Iterator[Manoeuvre]:
        for move in self.footwork.manoeuvres:
            yield from [(move, ())] if move.aim == "self" else ((move, [it]) for it in foes)

    def _make_afresh(self, manoeuvre: Manoeuvre, tool: Thing | None) -> None:
        game, one = self.game, self.creature
        game.put(game.world, ACTIVE, one)
        for key, value in self.footwork.budget.items():
            game.write(one, key, value)
        moves.make(game, manoeuvre[0], one, tool, manoeuvre[1])
