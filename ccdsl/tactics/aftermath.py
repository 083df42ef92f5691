"""What a move is worth after it is made: a stun, a blessing, a poison or a summons.

The next rounds are played twice on the same dice, with the move and without it. Those whom it
concerns make their strongest attack in each of their turns, and the attack is measured and taken
back, so that nobody falls. The difference is what the move is worth.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

import attrs

from ccdsl.engine.bookkeeping import ACTIVE, ORDER, ROUNDS
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.tactics.moves import Move
from ccdsl.tactics.rig import Rig, full_health, health, side_of
from ccdsl.tactics.survey import BATCH, Effect, Option

ROUNDS_AHEAD = 3
_DISCOUNT = 0.8  # For each round, since the fight or the effect may end first.
_TRIALS = 10
_SHIELDING = 0.4  # What a newcomer's health is worth, beside that of the side itself.


@attrs.frozen
class Routine:
    """A creature's strongest attack, how often a turn allows it, and the harm that it then does."""

    move: Move | None = None
    times: int = 0
    threat: float = 0


class Aftermath:
    """`routines` are by model, and for newcomers by shape. Used during the doer's turn."""

    def __init__(
        self, rig: Rig, doer: Thing, own: Routine, routines: Mapping[Thing | str, Routine]
    ) -> None:
        self.rig, self.game, self.doer = rig, rig.game, doer
        self._own, self._routines = own, routines
        self._side = side_of(rig.game, doer)
        self._foes, self._friends = rig.others(doer, True), rig.others(doer, False)
        self._rates = {doer: 1 / full_health(self.game, doer)}  # What a point of health is worth.
        for members, sign in ((self._friends, 1), (self._foes, -1)):
            total = sum(full_health(self.game, one) for one in members)
            self._rates |= dict.fromkeys(members, sign / total)
        self._baselines: dict[tuple[Thing, int], list[float]] = {}

    def afresh(self) -> Aftermath:
        """Return one for the state that the game is in now."""
        return Aftermath(self.rig, self.doer, self._own, self._routines)

    def _routine(self, one: Thing) -> Routine:
        if one is self.doer:
            return self._own
        return self._routines.get(self.rig.model_of.get(one) or one.shape.id, Routine())

    def worth(self, option: Option, effect: Effect, lead: Thing, sequels: Sequence[Move]) -> float:
        """Return it as a share of a side's health. `sequels` are the moves that it allows."""
        game, rig, gains = self.game, self.rig, []
        is_certain = len(effect.changes) == 1
        trials = effect.traced * _TRIALS if is_certain else effect.traced
        with rig.undone():
            if option.move.aim != "foe":
                rig.set_health(lead, -(-full_health(game, lead) * 3 // 4))
            for number, trial in enumerate(trials[:_TRIALS]):
                if (lead, number) not in self._baselines:
                    with rig.undone():
                        self._baselines[lead, number] = list(self._rounds(lead, number, ()))
                with rig.undone():
                    before, present = health(game, lead), game.creatures()
                    rig.dice.begin(trial, BATCH)
                    rig.make(option.move, self.doer, [] if option.lead is None else [lead])
                    rig.set_health(lead, before)
                    gains.append(self._gain(effect, lead, number, sequels) + self._cover(present))
                if len(gains) == _TRIALS // 2 and not any(gains):
                    break
        return sum(gains) / len(gains) * len(effect.traced) / len(effect.changes)

    def _cover(self, earlier: Sequence[Thing]) -> float:
        joined = (one for one in self.game.creatures() if one not in earlier)
        friends = (one for one in joined if side_of(self.game, one) == self._side)
        cover = sum(full_health(self.game, one) for one in friends) * self._rates[self.doer]
        return min(cover, 1) * _SHIELDING

    def _gain(self, effect: Effect, lead: Thing, number: int, sequels: Sequence[Move]) -> float:
        gain, marks = 0.0, effect.on_target | effect.on_doer
        pairs = zip(
            self._rounds(lead, number, sequels), self._baselines[lead, number], strict=False
        )
        for lap, (changed, usual) in enumerate(pairs):
            gain += (changed - usual) * _DISCOUNT**lap
            left = itertools.chain(lead.family(), self.doer.family(), self.game.scenery())
            if marks and not effect.newcomers and marks.isdisjoint(it.shape.id for it in left):
                break
        return gain

    def _attacks(self, lead: Thing) -> dict[Thing, tuple[Thing, float]]:
        """Return whose turns count, each with their victim and a weight."""
        doer = self.doer

        def threat(one: Thing) -> float:
            return self._routine(one).threat

        if lead in self._foes:
            ally = max((one for one in self._friends if one is not doer), key=threat, default=doer)
            return {lead: (ally, 1), doer: (lead, 1), ally: (lead, 1)}
        foe = max(self._foes, key=threat)
        drawn = sum(map(threat, self._foes)) / max(threat(foe), 1) / max(len(self._friends), 1)
        return {doer: (self._foes[0], 1), lead: (self._foes[0], 1), foe: (lead, drawn)}

    def _balance(self) -> float:
        return sum(max(health(self.game, one), 0) * rate for one, rate in self._rates.items())

    def _rounds(self, lead: Thing, number: int, sequels: Sequence[Move]) -> Iterator[float]:
        """Yield what the doer's side gains up to and in each of the doer's next turns."""
        rig, world, attacks = self.rig, self.game.world, self._attacks(lead)
        start, lap, gain, balance = ROUNDS.of(world), 0, 0.0, self._balance()
        while lap < ROUNDS_AHEAD and (active := ACTIVE.of(world)):
            rig.dice.begin(number, _TRIALS, f"after {active.name} {ROUNDS.of(world)}")
            if not rig.pass_turn() or not (active := ACTIVE.of(world)):
                return
            if active in attacks or active not in self._rates:
                victim, weight = attacks.get(active, (self._foes[0], 1))
                rig.dice.begin(number, _TRIALS, f"{active.name} {ROUNDS.of(world)}")
                gain += weight * self._turn(active, victim, sequels if active is self.doer else ())
            order = ORDER.of(world)
            is_past = self.doer in order and order.index(active) >= order.index(self.doer)
            if ROUNDS.of(world) - start + is_past > lap + 1:
                earlier, balance = balance, self._balance()
                yield gain + balance - earlier
                lap, gain = lap + 1, 0

    def _turn(self, one: Thing, victim: Thing, sequels: Sequence[Move]) -> float:
        game, routine = self.game, self._routine(one)
        if fields.is_out(game, one):
            return 0
        if side_of(game, victim) == side_of(game, one):  # One of them has changed sides.
            victim = next(iter(self.rig.others(one, True)), victim)
        with self.rig.undone():
            before = max(health(game, victim), 0)
            for move in (*sequels, *([routine.move] * routine.times if routine.move else ())):
                self.rig.make(move, one, [] if move.aim == "self" else [victim])
            return (max(health(game, victim), 0) - before) * self._rates[victim]
