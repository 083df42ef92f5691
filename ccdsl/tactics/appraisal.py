"""What a measured move is worth as the fight stands, in units of threat.

A creature's threat is the harm that it does in a usual turn, and its danger adds what it heals and
hinders. Taking a fraction of a foe's remaining health is worth that fraction of their danger, so
the dangerous and the nearly fallen are struck first. Whatever was measured as a share of a side is
worth that share of all the foes' threat.

This runs for every move of every fight, so it looks up all that it can, and reads no more of the
fight than the moves on offer need.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter, call, getitem, itemgetter

from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import DEAD, FULL_HEALTH, HEALTH, IN_HIDING, OUT
from ccdsl.tactics.plans import TRIFLE, Plan, Step
from ccdsl.tactics.rig import full_health, health
from ccdsl.tactics.survey import Effect, Option, Sight, Sort, Table

_LATER = 1.3  # Later harm is measured on the unhurt, but will be aimed where it counts most.
_HEALING = 0.7  # For someone who is about to fall.
_RAISING = 0.35  # For being back on one's feet at all.
_THREAT, _NAME, _HEALTH = attrgetter("threat"), attrgetter("name"), itemgetter(1)

Targets = tuple[Thing, ...]


class Standing:
    """A creature, the one that it was measured as, and the functions that read its state."""

    def __init__(self, game: Game, creature: Thing, sort: Sort, threat: float) -> None:
        self.creature, self.threat = creature, threat
        self.model, self.danger = self.sort = sort
        self.is_out, self.is_dead, self.is_hiding, self.health, self.full_health = (
            game.readers[key][creature.shape] for key in (OUT, DEAD, IN_HIDING, HEALTH, FULL_HEALTH)
        )
        self._last_health: int | None = None
        self._was_needy = False

    def is_needy(self) -> bool:
        """Its full health can be slow to read, and so is read only when its health has moved."""
        if (left := self.health(self.creature)) != self._last_health:
            self._last_health = left
            self._was_needy = (left or 0) * 2 <= (self.full_health(self.creature) or 0)
        return self._was_needy and not self.is_dead(self.creature)


class Appraisal:
    """One side's view of the fight, which it looks at afresh for each choice."""

    _foes: Sequence[Standing] = ()  # Those who can be aimed at.
    _sights: Sequence[Sight] = ()  # Of each of those.
    _needy: Sequence[Standing] = ()
    _foes_threat = _time_left = 1.0
    _later = 1.0  # What a share of a side is worth, if it is gained in later turns.

    def __init__(self, game: Game, friends: list[Standing], enemies: list[Standing]) -> None:
        self.game, self._friends, self._enemies = game, friends, enemies
        self._creatures = [*map(attrgetter("creature"), enemies)]
        self._healths = [*map(attrgetter("health"), enemies)]
        self._own_threat: float = sum(map(_THREAT, friends))
        self._rates: dict[Plan, list[Table[int | None, float]]] = {}  # Each enemy's, by health.
        self._alone: Table[Option, Plan] = Table(lambda option: Plan([option]))
        self._values: dict[Option, list[float]] = {}  # By target, for all but plain blows.
        self._among: dict[Option, Sequence[Standing]] = {}  # The targets, unless they are foes.

    def choose(self, plan: Plan, me: Standing) -> tuple[Step | None, Targets | None]:
        """Return the step that begins the best rest of the turn, if any is worth taking."""
        self._needy = self._look_for_need(plan, me) if plan.heals else ()
        if plan.is_plain and not self._needy:
            if not (tables := self._rates.get(plan) or self._rates_for(plan)):
                return None, None
            # The choice then depends on one foe alone, so only the likeliest is looked at closely.
            healths = [*map(call, self._healths, self._creatures)]
            rates = [*map(getitem, tables, healths)]
            while (rate := max(rates)) > TRIFLE:
                foe = self._enemies[place := rates.index(rate)]
                if not (foe.is_out(one := foe.creature) or foe.is_hiding(one)):
                    step = plan.answers[foe.sort, healths[place]][1]
                    assert step
                    if step.option.strikes_one:
                        return step, (one,)
                    return step, next(self.aims_afresh(step.option, me), None)
                rates[place] = 0
        step = plan.best(worths)[1] if (worths := self._worths(plan, me)) else None
        return step, next(self._aims(step.option), None) if step else None

    def _rates_for(self, plan: Plan) -> list[Table[int | None, float]]:
        if plan.blows:
            self._rates[plan] = [plan.rates[it.sort] for it in self._enemies]
        return self._rates.get(plan, [])

    def aims_afresh(self, option: Option, me: Standing) -> Iterator[Targets]:
        """Yield all the targets that are worth trying, the best first."""
        plan = self._alone[option]
        self._needy = self._look_for_need(plan, me) if plan.heals else ()
        self._among[option] = ()
        return self._aims(option) if self._worths(plan, me) else iter(())

    def targets(self) -> list[Thing]:
        return [it.creature for it in self._standing_foes()]

    def _standing_foes(self) -> list[Standing]:
        """Those in hiding count only if no others are left."""
        return [
            it for it in self._enemies if not (it.is_out(it.creature) or it.is_hiding(it.creature))
        ] or [it for it in self._enemies if not it.is_out(it.creature)]

    def _look_for_need(self, plan: Plan, me: Standing) -> list[Standing]:
        return [*filter(Standing.is_needy, self._friends if plan.heals_others else (me,))]

    def _worths(self, plan: Plan, me: Standing) -> list[float]:
        """Return what each of a plan's options is worth, or nothing if no foe is left."""
        foes = self._foes = self._standing_foes()
        if not foes:
            return []
        sights = self._sights = [(it.sort, it.health(it.creature)) for it in foes]
        self._foes_threat = sum(map(_THREAT, foes))
        to_go = max(sum(filter(None, map(_HEALTH, sights))), len(foes)) / self._own_threat
        self._time_left = min(to_go / 1.5, 1)  # Less than 1 as the foes near their end.
        self._later = _LATER * self._time_left * self._foes_threat
        by_blow = zip(*map(plan.blow_worths.__getitem__, sights), strict=True)
        worths: list[float] = [*map(max, by_blow)]
        for option in plan.strikes:
            worths.append(self._strike(option, me, sights))
        for option in plan.buffs:
            worths.append(self._help(option, me, self._friends))
        if self._needy:
            return worths + [self._help(option, me, self._needy) for option in plan.remedies]
        return worths + plan.unneeded

    def _aims(self, option: Option) -> Iterator[Targets]:
        move = option.move
        if move.aim == "self":
            yield ()
            return
        if not (among := self._foes if move.aim == "foe" else self._among[option]):
            return
        if option.is_blow:
            values = [*map(option.worths.__getitem__, self._sights)]
        else:
            values = self._values[option]
        places = range(len(among))
        if option.prepares and move.aim == "foe":
            places = places[::-1]  # Of foes who are alike, the first will soon be felled anyway.
        if move.reach == 1:
            yield (among[max(places, key=values.__getitem__)].creature,)
        first, *rest = sorted(places, key=values.__getitem__, reverse=True)
        useful = [among[it].creature for it in (first, *rest) if it == first or values[it] > TRIFLE]
        if option.spreads:
            yield tuple(useful[: move.reach])
            return
        for one in useful[move.reach == 1 :]:
            yield (one, *(it for it in useful if it is not one))[: move.reach]

    def _strike(self, option: Option, me: Standing, sights: list[Sight]) -> float:
        """Appraise a move at foes that does more than harm one of them."""
        if option.needs and not any(self._is_there({it}, me) for it in option.needs):
            return 0
        usual, outlooks = option.usual, map(option.outlooks.__getitem__, sights)
        later = self._later
        if option.marks:
            values = [
                now
                if marks and marks <= foe.creature.family().held.keys()
                else min(now + then * later, foe.danger)  # Nothing is better than felling them.
                for (now, then, marks), foe in zip(outlooks, self._foes, strict=True)
            ]
        elif option.lasts and self._is_new(usual, me, me):
            values = [now + then * later for now, then, _ in outlooks]
        else:
            values = [*map(option.worths.__getitem__, sights)]
        return self._in_all(option, me, values)

    def _help(self, option: Option, me: Standing, among: Sequence[Standing]) -> float:
        if option.needs and not any(self._is_there({it}, me) for it in option.needs):
            return 0
        if option.move.aim == "self":
            return self._in_all(option, me, [self._gain(option.usual, me, me)])
        self._among[option], effects, usual = among, option.effects, option.usual
        values = [
            self._gain(effect, me, it)
            if (effect := effects.get(it.model) if it.model else usual)
            else 0
            for it in among
        ]
        return self._in_all(option, me, values)

    def _in_all(self, option: Option, me: Standing, values: list[float]) -> float:
        """Sum up what a move does to its best targets, to bystanders and to the doer."""
        self._values[option], best, usual = values, max(values), option.usual
        if option.spreads and best > 0:
            others = sorted(values)[-option.move.reach : -1]
            best += sum(filter(TRIFLE.__lt__, others)) * option.falloff
        if usual.spill and (usual.spill < 0 or len(self._foes) > 1):
            best += usual.spill * _LATER * self._foes_threat
        return best - self._risk(me, usual.own_loss) if usual.own_loss > 0 else best

    def _gain(self, effect: Effect, me: Standing, friend: Standing) -> float:
        """Return what a move does for one of the doer's side."""
        one, change, worth = friend.creature, effect.change, 0.0
        if effect.lasting and not friend.is_out(one) and self._is_new(effect, me, friend):
            worth = effect.lasting * self._later
        if change < 0:
            # A price in health may rise, so it is paid only from the upper half.
            can_spare = (health(self.game, one) + change) * 2 > full_health(self.game, one)
            is_bearable = can_spare and friend is me
            return worth - (self._risk(me, -change) if is_bearable else self._foes_threat)
        if friend not in self._needy or (effect.is_once and not self._is_new(effect, me, friend)):
            return worth
        left, blow = health(self.game, one), self._foes_threat / len(self._foes)
        if not friend.is_out(one):
            gain = min(change, full_health(self.game, one) - left)
            saved, absorbed = _HEALING * gain / (max(left, 0) + gain + blow), gain / blow
        elif effect.raised and left <= 0:  # Otherwise it is not for want of health.
            gains = [it for it in map(min(left + 1, 0).__add__, effect.raised) if it > 0]
            gain, chance = sum(gains) / (len(gains) or 1), len(gains) / len(effect.raised)
            saved = (_RAISING + _HEALING * gain / (gain + blow)) * chance
            absorbed = (1 + gain / blow) * chance
        else:
            return worth
        # Healing that makes up for less than one foe's turn cannot keep up with the harm.
        return worth + saved * min(absorbed, 1) * self._stake(friend) * self._time_left

    def _stake(self, friend: Standing) -> float:
        """Return what a friend is worth: as much of the foes as they are of their own side."""
        living = [it.threat for it in self._friends if it is friend or not it.is_dead(it.creature)]
        return friend.threat / sum(living) * self._foes_threat

    def _risk(self, me: Standing, loss: float) -> float:
        return loss / max(health(self.game, me.creature) - loss, 0.5) * self._stake(me)

    def _is_new(self, effect: Effect, me: Standing, target: Standing) -> bool:
        """What is still there from the last time is worth nothing more."""
        marks = effect.on_target or (not effect.newcomers and effect.on_doer)
        if marks and self._is_there(marks, target if effect.on_target else me):
            return False
        return not (effect.settings and effect.settings.items() <= me.creature.data.items())

    def _is_there(self, marks: set[str], holder: Standing) -> bool:
        missing = marks.difference(holder.creature.family().held)
        return not missing or missing.issubset(map(_NAME, self.game.scenery()))
