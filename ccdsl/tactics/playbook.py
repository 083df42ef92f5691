"""All that has been measured about a line-up. Each part is worked out when it is first needed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import attrs

from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.tactics import moves
from ccdsl.tactics.aftermath import Aftermath, Routine
from ccdsl.tactics.rig import Entrant, Rig
from ccdsl.tactics.survey import ENDLESS, MOST_SAVING, Budget, Option, Survey

_USUAL_FIGHT = 5  # In turns.
_MISAIMED = -0.02  # A move that does this badly on one target is not weighed on the others.
_RARE = 0.15  # What a blow leaves less often than this, as after a fumble, is not weighed.


class Opening(NamedTuple):
    """A move that a budget allows: how often, what is then left, and after how many idle turns."""

    option: Option
    times: int
    left: Budget
    saving: int = 0

    @property
    def is_free(self) -> bool:
        return self.times >= ENDLESS


@attrs.define(eq=False)
class Repertoire:
    entrant: Entrant
    options: list[Option] = attrs.Factory(list)
    keys: tuple[str, ...] = ()
    fresh: Budget = ()
    routine: Routine = attrs.Factory(Routine)
    is_weighed: bool = False
    saves_up: bool = False
    next_budgets: dict[Budget, Budget] = attrs.Factory(dict)
    openings: dict[Budget, list[Opening]] = attrs.Factory(dict)


class Playbook:
    def __init__(self, game: Game) -> None:
        self.rig = Rig(game)
        self.forms = moves.forms(game.ruleset)
        self.models = {one.name: model for one, model in self.rig.model_of.items()}
        self._surveyed: dict[Entrant, Repertoire] = {}

    def entrant(self, model: Thing) -> Entrant:
        return Entrant(model.name, model.shape.id, self.rig.sides[model])

    @cached_property
    def routines(self) -> dict[Thing, Routine]:
        return {one: self.surveyed(self.entrant(one)).routine for one in self.models.values()}

    def surveyed(self, entrant: Entrant) -> Repertoire:
        if entrant not in self._surveyed:
            known = Repertoire(entrant)
            with self.rig.turn_of(entrant) as doer:
                if doer:
                    survey = Survey(self.rig, doer)
                    options, known.keys = survey.options(self.forms)
                    known.options = [each for each in options if each.effects]
                    known.fresh = survey.budget(known.keys)
                    known.saves_up = survey.saves_up(known.keys)
                    known.routine = self._routine(survey, known)
            self._surveyed[entrant] = known
        return self._surveyed[entrant]

    def _routine(self, survey: Survey, known: Repertoire) -> Routine:
        """The threat is taken over several turns, since the strongest move may soon run out."""
        rated = []
        for option in known.options:
            if option.harm and not option.lead_up:
                for opening in self._opening(survey, known, option, known.fresh):
                    times = 1 if opening.is_free else opening.times
                    caught = option.move.reach if option.spreads else 1
                    rated.append((option.harm * times * caught, times, option))
        if not rated:
            return Routine()
        rated.sort(key=lambda each: -each[0])
        total = 0.0
        with self.rig.undone():
            for _ in range(_USUAL_FIGHT):
                survey.set_budget(known.keys, known.fresh)
                total += next((harm for harm, _, option in rated if survey.spend(option)), 0)
        _, times, strongest = rated[0]
        return Routine(strongest.move, times, total / _USUAL_FIGHT)

    def weighed(self, entrant: Entrant) -> Repertoire:
        """Also measure what each move is worth in later turns."""
        known = self.surveyed(entrant)
        if known.is_weighed:
            return known
        routines: dict[Thing | str, Routine] = dict(self.routines.items())
        effects = (effect for option in known.options for effect in option.effects.values())
        for shape in {shape for effect in effects for shape in effect.newcomers}:
            routines[shape] = self.surveyed(Entrant(None, shape, entrant.side)).routine
        with self.rig.turn_of(entrant) as doer:
            if doer and self.rig.others(doer, True):
                aftermath = Aftermath(self.rig, doer, known.routine, routines)
                for option in known.options:
                    self._weigh(option, known, aftermath)
        known.options = [each for each in known.options if each.may_pay]
        known.is_weighed = True
        return known

    def _weigh(self, option: Option, known: Repertoire, aftermath: Aftermath) -> None:
        sequels = [it.move for it in known.options if it.harm and it.lead_up == (option, None)]
        with self.rig.undone():
            if option.lead_up:
                aftermath = aftermath.afresh()
                Survey(self.rig, aftermath.doer).replay(option.lead_up)
            for model, effect in option.effects.items():
                is_rare = option.harm and len(effect.traced) < len(effect.changes) * _RARE
                if effect.traced and not (is_rare or option.is_for_fallen):
                    lead = model or aftermath.doer
                    effect.lasting = aftermath.worth(option, effect, lead, sequels)
                    if effect.lasting < _MISAIMED and not option.harm:
                        break

    def openings(self, known: Repertoire, budget: Budget) -> list[Opening]:
        if budget not in known.openings:
            with self.rig.turn_of(known.entrant) as doer:
                known.openings[budget] = [
                    opening
                    for option in known.options
                    if doer
                    for opening in self._opening(Survey(self.rig, doer), known, option, budget)
                    if opening.left != budget or not option.is_idle or not known.routine.move
                ]
        return known.openings[budget]

    def next_budget(self, known: Repertoire, left: Budget) -> Budget:
        """Return what the next turn starts with, if this much is left of this one."""
        if left not in known.next_budgets:
            with self.rig.turn_of(known.entrant) as doer:
                assert doer  # It has been surveyed.
                survey = Survey(self.rig, doer)
                survey.set_budget(known.keys, left)
                self.rig.wait(doer)
                known.next_budgets[left] = survey.budget(known.keys)
        return known.next_budgets[left]

    def _opening(
        self, survey: Survey, known: Repertoire, option: Option, budget: Budget
    ) -> Iterator[Opening]:
        is_saved_for = bool(option.lead_up) and not any(option.lead_up)
        with self.rig.undone():
            if not (is_saved_for and known.keys):
                survey.replay(option.lead_up)
            survey.set_budget(known.keys, budget)
            for saving in range(MOST_SAVING + 1 if is_saved_for else 1):
                if saving:
                    self.rig.wait(survey.doer)
                times = 0
                while times < ENDLESS and survey.spend(option):
                    times += 1
                if times:
                    yield Opening(option, times, survey.budget(known.keys), saving)
                    return
