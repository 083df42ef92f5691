"""What a move is worth after it is made: a stun, a blessing, a poison or a summons.

The next rounds are played twice on the same dice, with the move and without it. Those whom it
concerns make their usual blow in each of their turns, and its wounds are counted and
undone, so that nobody falls. The difference is what the move is worth.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

import attrs

from ccdsl.engine.bookkeeping import ACTIVE, ORDER, ROUNDS
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.tactics.moves import Form, Move
from ccdsl.tactics.rig import conditions_of, full_health, health, side_of, vigour
from ccdsl.tactics.survey import BATCH, ENDLESS, Budget, Effect, Option, Survey, mark_of

ROUNDS_AHEAD = 3
_DISCOUNT = 0.8  # For each round, since the fight or the effect may end first.
_SPREAD = 10  # The dice are spread evenly over this many rounds, whichever trials those are in.
_MOST_ROUNDS = 40
_CLOSE_ENOUGH = 0.25  # The standard error, beside the mean or what the doer's usual turn gains.
_CAUTION = 0.5  # In standard errors.
_NEGLIGIBLE = 0.001
_DEFENCE = 0.6  # Foes may turn from someone who is well guarded to someone who is not.
_NEARLY = 0.8  # A first wound can make this good a target the best.
_SHIELDING = 0.4  # What a newcomer's health is worth, beside that of the side itself.


@attrs.frozen
class Routine:
    """A creature's strongest blow that does not soon run out, and how often a turn allows it."""

    move: Move | None = None
    times: int = 0
    harm: float = 0  # Of a turn of those.
    threat: float = 0  # The harm of a usual turn, in which it uses all that it has.
    harms: Mapping[str | None, float] = attrs.Factory(dict)  # Of one blow, by the victim's model.
    names: frozenset[str] = frozenset()  # Of what makes up its threat.


class _Scene(NamedTuple):
    """Whom a move was aimed at, and whether it is a blow that leaves a mark on the doer alone."""

    lead: Thing
    is_on_doer: bool
    caught: int  # How many it would be aimed at in a fight.


class Aftermath:
    """`routines` are by model, and for newcomers by shape. Used during the doer's turn."""

    def __init__(
        self, survey: Survey, own: Routine, routines: Mapping[str, Routine], forms: Sequence[Form]
    ) -> None:
        rig, doer = survey.rig, survey.doer
        self.rig, self.game, self.doer = rig, rig.game, doer
        self._survey, self._own, self._routines = survey, own, routines
        self._forms = [form for form in forms if form.is_granted and not form.needs_target]
        self._side = side_of(rig.game, doer)
        self._foes, self._friends = rig.others(doer, True), rig.others(doer, False) or [doer]
        self._rates = {doer: 1 / full_health(self.game, doer)}  # What a point of health is worth.
        for members, sign in ((self._friends, 1), (self._foes, -1)):
            total = sum(full_health(self.game, one) for one in members)
            self._rates |= dict.fromkeys(members, sign / total)
        self._baselines: dict[tuple[_Scene, int, Budget], list[float]] = {}
        self._usual_gain = -own.threat * self._rates[self._foes[0]]

    def _routine(self, one: Thing) -> Routine:
        if one is self.doer:
            return self._own
        return self._routines.get(self.rig.model_of.get(one) or one.shape.id, Routine())

    def worth(self, option: Option, effect: Effect, lead: Thing, sequels: Sequence[Move]) -> float:
        """Return a share of a side's health, if it takes effect. It allows the `sequels`."""
        gains, number = list[float](), 0
        stakes = effect.chance * (option.move.reach if option.spreads else 1)
        kept = self._chance_kept(option, effect, lead, bool(sequels))
        with self.rig.undone():
            # The target is wounded, so that any health that comes back does so in both cases.
            self.rig.set_health(lead, -(-full_health(self.game, lead) * 2 // 3))
            for trial in itertools.cycle(effect.traced):
                self.rig.dice.begin(trial, BATCH)
                gain, rounds = self._trial(option, effect, lead, number, sequels, kept)
                gains.append(gain)
                batch, number = number // _SPREAD, number + max(rounds, 1)
                if number // _SPREAD > batch:
                    mean, error = fmean(gains), pstdev(gains) / len(gains) ** 0.5
                    scale = max(abs(mean), self._usual_gain / stakes)
                    if number >= _MOST_ROUNDS or error <= scale * _CLOSE_ENOUGH:
                        break
        # The best of many moves would otherwise often be merely the luckiest.
        return max(mean - _CAUTION * error - _NEGLIGIBLE, 0) if mean > 0 else mean

    def _chance_kept(self, option: Option, effect: Effect, lead: Thing, has_sequels: bool) -> float:
        """Return the chance that what a move leaves on the doer outlasts a round of blows."""
        rig, doer = self.rig, self.doer
        is_plain_blow = effect.harm and not (option.spreads or effect.on_target or has_sequels)
        if is_plain_blow or not effect.on_doer:
            return 1
        if not (attackers := [foe for foe in self._foes if self._preys_on(foe, doer)]):
            return 1
        # The trials of a move on oneself show what blows do to it, but let nobody fall.
        marks = set[str]() if lead is doer else effect.on_doer
        lost = 0
        for number, trial in zip(range(BATCH), itertools.cycle(effect.traced)):
            with rig.undone():
                rig.dice.begin(trial, BATCH)
                rig.make(option.move, doer, rig.targets(option.move, doer, lead))
                lost += any(self._ends(marks, attackers, number) for _ in rig.line_up[1:])
        return 1 - lost / BATCH

    def _preys_on(self, foe: Thing, friend: Thing) -> bool:
        """Tell whether a foe is likely to strike someone first, as `appraisal` would choose."""
        harms = self._routine(foe).harms

        def worth(one: Thing) -> float:
            share = harms.get(self.rig.model_of.get(one), 0) / full_health(self.game, one)
            return share * self._routine(one).threat

        return worth(friend) >= _NEARLY * max(map(worth, self._friends))

    def _ends(self, marks: set[str], attackers: Sequence[Thing], number: int) -> bool:
        """Play the next turn, and tell whether its blows fell the doer or end a move's effect."""
        rig, doer = self.rig, self.doer
        foe = ACTIVE.of(self.game.world) if rig.pass_turn() else None
        if not (foe and foe in attackers and (routine := self._routine(foe)).move):
            return False
        marks = marks & doer.family().held.keys()
        rig.dice.begin(number, BATCH, foe.name)
        for _ in range(routine.times):
            rig.make(routine.move, foe, [] if routine.move.aim == "self" else [doer])
        return fields.is_out(self.game, doer) or not marks <= doer.family().held.keys()

    def _trial(
        self,
        option: Option,
        effect: Effect,
        lead: Thing,
        number: int,
        sequels: Sequence[Move],
        kept: float,
    ) -> tuple[float, int]:
        """Return the gain, and for how many rounds it was followed. `number` picks their dice."""
        game, rig = self.game, self.rig
        is_on_doer = bool(effect.harm and effect.on_doer and not effect.on_target)
        scene = _Scene(lead, is_on_doer, option.move.reach if option.spreads else 1)
        with rig.undone():
            before, present = health(game, lead), game.creatures()
            rig.make(option.move, self.doer, [] if option.lead is None else [lead])
            rig.set_health(lead, before)
            left = self._survey.budget()
            cover, at_once = self._cover(present), self._rest_of_turn(scene, number)
            later = list(self._while_it_lasts(effect, scene, number, sequels))
        usual = self._baseline(scene, number, left, len(later))
        pairs = enumerate(zip(later, usual[1:], strict=False))
        gain = sum((changed - plain) * (_DISCOUNT * kept) ** lap for lap, (changed, plain) in pairs)
        gain *= (1 + kept) / 2  # It may be lost at any point of the first round.
        return gain + cover + at_once - usual[0], len(later)

    def _baseline(self, scene: _Scene, number: int, left: Budget, rounds: int) -> list[float]:
        """Play on without the move, though with its cost paid, as choosing allows for that."""
        if len(self._baselines.get((scene, number, left), ())) <= rounds:
            with self.rig.undone():
                self._survey.set_budget(left)
                at_once = self._rest_of_turn(scene, number)
                later = itertools.islice(self._rounds(scene, number, ()), rounds)
                self._baselines[scene, number, left] = [at_once, *later]
        return self._baselines[scene, number, left]

    def _rest_of_turn(self, scene: _Scene, number: int) -> float:
        self.rig.dice.begin(number, _SPREAD, "at once")
        victim, weight = self._exchanges(scene)[self.doer]
        return weight * self._turn(self.doer, victim, ())

    def _cover(self, earlier: Sequence[Thing]) -> float:
        joined = (one for one in self.game.creatures() if one not in earlier)
        friends = (one for one in joined if side_of(self.game, one) == self._side)
        cover = sum(full_health(self.game, one) for one in friends) * self._rates[self.doer]
        return min(cover, 1) * _SHIELDING

    def _while_it_lasts(
        self, effect: Effect, scene: _Scene, number: int, sequels: Sequence[Move]
    ) -> Iterator[float]:
        marks = effect.on_target | effect.on_doer
        for gain in self._rounds(scene, number, sequels):
            yield gain
            left = itertools.chain(scene.lead.family(), self.doer.family(), self.game.scenery())
            if marks and not effect.newcomers and marks.isdisjoint(map(mark_of, left)):
                return

    def _exchanges(self, scene: _Scene) -> dict[Thing, tuple[Thing, float]]:
        """Return whose turns count, each with their victim and a weight."""
        doer, lead = self.doer, scene.lead

        def threat(one: Thing) -> float:
            return self._routine(one).threat

        def harm(one: Thing) -> float:
            return max(self._routine(one).harm, 1)

        if lead in self._foes:
            ally = max((one for one in self._friends if one is not doer), key=harm, default=doer)
            victim = doer if scene.is_on_doer else ally
            # The side's blows are shared among all whom the move catches.
            blows = dict.fromkeys((doer, ally), (lead, 1 / scene.caught))
            return {lead: (victim, max(threat(lead) / harm(lead), 1)), **blows}
        # Each of its share of the foes strikes, since a guard may be used up by the first.
        share = max(len(self._foes) // len(self._friends), 1)
        foes = sorted(self._foes, key=threat, reverse=True)[:share]
        drawn = sum(map(threat, self._foes)) / sum(map(harm, foes)) / len(self._friends)
        # Health only buys time, which is worth less to a side that does harm more slowly.
        ours = sum(map(threat, self._friends)) * -self._rates[self._foes[0]]
        theirs = sum(map(threat, self._foes)) * self._rates[doer]
        pace = ours / theirs if ours < theirs else 1
        if not self._preys_on(foes[0], lead):  # It will be struck once it has to fight on alone.
            pace *= threat(lead) / max(sum(map(threat, self._friends)), 1)
        blows = dict.fromkeys(foes, (lead, drawn * _DEFENCE * pace))
        return {doer: (self._foes[0], 1), lead: (self._foes[0], 1), **blows}

    def _balance(self) -> float:
        return sum(max(vigour(self.game, one), 0) * rate for one, rate in self._rates.items())

    def _rounds(self, scene: _Scene, number: int, sequels: Sequence[Move]) -> Iterator[float]:
        """Yield what the doer's side gains up to and in each of the doer's next turns."""
        rig, world, exchanges = self.rig, self.game.world, self._exchanges(scene)
        start, lap, gain, balance = ROUNDS.of(world), 0, 0.0, self._balance()
        while lap < ROUNDS_AHEAD and (active := ACTIVE.of(world)):
            rig.dice.begin(number + lap, _SPREAD, f"after {active.name}")
            if not rig.pass_turn() or not (active := ACTIVE.of(world)):
                return
            if active in exchanges or active not in self._rates:
                victim, weight = exchanges.get(active, (self._foes[0], 1))
                rig.dice.begin(number + lap, _SPREAD, active.name)
                own = sequels if active is self.doer else ()
                gain += weight * self._turn(active, victim, own)
            order = ORDER.of(world)
            is_past = self.doer in order and order.index(active) >= order.index(self.doer)
            if ROUNDS.of(world) - start + is_past > lap + 1:
                earlier, balance = balance, self._balance()
                yield gain + balance - earlier
                lap, gain = lap + 1, 0

    def _struggles(self, one: Thing) -> bool:
        """Have a foe who cannot strike take an action that a condition grants, as an escape."""
        if one not in self._foes:
            return False
        granted = {key for each in conditions_of(one) for key in each.shape.actions}
        escapes = (Move(form, None, "self") for form in self._forms if form.key in granted)
        return any(self.rig.make(move, one, []) for move in escapes)

    def _turn(self, one: Thing, victim: Thing, sequels: Sequence[Move]) -> float:
        """Return what a blow gains. Its wounds are then undone."""
        game, rig, routine = self.game, self.rig, self._routine(one)

        def is_foe(it: Thing) -> bool:
            return not fields.is_out(game, it) and side_of(game, it) != side_of(game, one)

        target = victim if is_foe(victim) else next(filter(is_foe, rig.others(one, True)), None)
        if target is None or fields.is_out(game, one):
            return 0
        before, mark = health(game, target), len(game.journal)
        for move in (*sequels, *([routine.move] * routine.times if routine.move else ())):
            targets = [] if move.aim == "self" else [target]
            for _ in range(ENDLESS):
                if rig.make(move, one, targets) or not self._struggles(one):
                    break
        gain = (max(vigour(game, target), 0) - max(before, 0)) * self._rates[target]
        if fields.is_out(game, target):
            game.rollback(mark)
        else:
            rig.set_health(target, before)
        return gain
