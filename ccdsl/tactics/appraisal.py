"""What a measured move is worth as the fight stands, in shares of a side's strength.

A creature's share of its side is its part of the harm that the side can do. Taking a fraction of
someone's remaining health is worth that fraction of their share, so the dangerous and the nearly
fallen are struck first.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.tactics.playbook import Playbook
from ccdsl.tactics.rig import full_health, health, side_of
from ccdsl.tactics.survey import Effect, Option

_LEAST_THREAT = 0.25  # Beside the average, since even the harmless must fall.
_LATER = 1.5  # Later harm is measured on the unhurt, but will be aimed where it counts most.
_HEALING = 0.7  # For someone who is about to fall.
_RAISING = 0.35  # For being back on one's feet at all.


class Standing(NamedTuple):
    creature: Thing
    model: Thing | None
    health: int
    threat: float


Pick = tuple[float, Sequence[Thing]]  # A worth, and the targets that give it.


class Threats:
    """The harm that each sort of creature does in a turn."""

    def __init__(self, playbook: Playbook) -> None:
        self.models = playbook.models
        measured = {model: routine.threat for model, routine in playbook.routines.items()}
        self.usual = fmean(measured.values()) if any(measured.values()) else 1
        least = self.usual * _LEAST_THREAT
        self.of: dict[Thing | None, float] = {it: max(n, least) for it, n in measured.items()}
        self.of[None] = self.usual


class Appraisal:
    """Holds for one moment of one creature's turn."""

    def __init__(self, game: Game, doer: Thing, threats: Threats) -> None:
        self.game, self.doer, self._threats = game, doer, threats
        self._side = side = side_of(game, doer)
        self._own_side: list[Thing] = []
        self.foes: list[Standing] = []
        self._foes_threat = 0.0
        for one in game.unbenched():
            if side_of(game, one) == side:
                self._own_side.append(one)
            elif not fields.is_out(game, one):
                self.foes.append(foe := self._standing(one))
                self._foes_threat += foe.threat
        self._picks: dict[Option, list[Pick]] = {}

    def _standing(self, one: Thing) -> Standing:
        model = self._threats.models.get(one.name)
        return Standing(one, model, health(self.game, one), self._threats.of[model])

    @cached_property
    def _friends(self) -> list[Standing]:
        return [self._standing(one) for one in self._own_side if not fields.is_dead(self.game, one)]

    @cached_property
    def _own_threat(self) -> float:
        return sum(each.threat for each in self._friends) or 1

    @cached_property
    def _time_left(self) -> float:
        """Return 1 for a fight with rounds to go, and less as the foes near their end."""
        return min(sum(max(foe.health, 1) for foe in self.foes) / self._own_threat / 1.5, 1)

    def picks(self, option: Option) -> list[Pick]:
        """Return the ways to aim a move, the best first."""
        if option not in self._picks:
            self._picks[option] = self._aimed(option)
        return self._picks[option]

    def _aimed(self, option: Option) -> list[Pick]:
        aim, effects = option.move.aim, option.effects
        usual = next(iter(effects.values()))
        aside = self._side_effects(usual)
        if aim == "self":
            return [(self._help(self._standing(self.doer), usual) + aside, ())]
        worth, among = (self._harm, self.foes) if aim == "foe" else (self._help, self._friends)
        ranked = [(worth(it, effects.get(it.model, usual)), it.creature) for it in among]
        ranked.sort(key=lambda pair: -pair[0])
        if option.move.reach == 1:
            return [(value + aside, (one,)) for value, one in ranked]
        if option.spreads:
            caught = [pair for pair in ranked[: option.move.reach] if pair[0] > 0] or ranked[:1]
            return [(sum(value for value, _ in caught) + aside, [one for _, one in caught])]
        spares = [one for _, one in ranked[: option.move.reach]]
        return [
            (value + aside, [one, *(it for it in spares if it is not one)][: option.move.reach])
            for value, one in ranked
        ]

    def _side_effects(self, effect: Effect) -> float:
        worth = effect.spill * _LATER if effect.spill < 0 or len(self.foes) > 1 else 0
        return worth - self._risk(effect.own_loss) if effect.own_loss > 0 else worth

    def _risk(self, loss: float) -> float:
        me = self._standing(self.doer)
        return loss / max(me.health - loss, 0.5) * me.threat / self._own_threat

    def _harm(self, foe: Standing, effect: Effect) -> float:
        left = max(foe.health, 1)
        taken = effect.share_of(left)
        worth = taken * foe.threat / self._foes_threat
        if effect.lasting:
            lives_on = (1 - taken) * min(left / self._own_threat, 1)
            worth += self._lasting(foe.creature, effect) * lives_on
        return worth

    def _help(self, friend: Standing, effect: Effect) -> float:
        game, one = self.game, friend.creature
        share, blow = friend.threat / self._own_threat, self._foes_threat / len(self.foes)
        if fields.is_out(game, one):
            gains = (max(each + min(friend.health + 1, 0), 0) for each in effect.raised)
            worths = [_RAISING + _HEALING * it / (it + blow) if it else 0 for it in gains]
            return share * fmean(worths) * self._time_left if worths else 0
        worth = self._lasting(one, effect) if effect.lasting else 0
        change, full = effect.change, full_health(game, one)
        if change < 0:
            return worth - (self._risk(-change) if one is self.doer else share)
        if change and friend.health * 2 <= full:
            gain = min(change, full - friend.health)
            worth += (
                share * _HEALING * gain / (max(friend.health, 0) + gain + blow) * self._time_left
            )
        return worth

    def _lasting(self, target: Thing, effect: Effect) -> float:
        """What is still there from the last time is worth nothing more."""
        if effect.on_target or (effect.on_doer and not effect.newcomers):
            marks = effect.on_target or effect.on_doer
            things = (*target.family(), *self.game.scenery())
            if not effect.on_target and target is not self.doer:
                things += tuple(self.doer.family())
            if marks <= {each.shape.id for each in things}:
                return 0
        if effect.settings and effect.settings.items() <= self.doer.data.items():
            return 0
        return effect.lasting * _LATER * self._time_left
