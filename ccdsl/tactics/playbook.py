"""All that has been measured about a line-up. Each part is worked out when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple

import attrs

from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.tactics import moves
from ccdsl.tactics.aftermath import Aftermath, Routine
from ccdsl.tactics.footwork import LONGEST_WALK, Footwork, Mover
from ccdsl.tactics.moves import Form, Label
from ccdsl.tactics.plans import Plan, Step, Weights
from ccdsl.tactics.rig import Entrant, HeldCondition, Rig, conditions_of, full_health
from ccdsl.tactics.survey import (
    ENDLESS,
    MOST_SAVING,
    Budget,
    Effect,
    Option,
    Sight,
    Sort,
    Supply,
    Survey,
    Table,
)

_USUAL_FIGHT = 5  # In turns.
_RARE = 0.15  # What a blow leaves less often than this, as after a fumble, is not weighed.
_LEAST_THREAT = 0.25  # Beside the average, since even the harmless must fall.
_PATIENCE = 0.85  # For each turn spent saving up, in which the saver may fall.
_FLEETING = 0.25  # For harm to a foe who will get up again from it.
_THRIFT = 0.9  # For a move that costs more than its plain form, and so must do better.
_SPARING = 0.95  # For a move that uses up something which no turn renews.

# Whether the move is the turn's first, the options that are ruled out, and then the budget.
PlanKey = tuple[bool, frozenset[Option], Budget]


class Opening(NamedTuple):
    """A move that a budget allows: how often, what it leaves, and after how many idle turns."""

    option: Option
    times: int
    left: Budget
    saving: int = 0

    @property
    def is_free(self) -> bool:
        return self.times >= ENDLESS

    @property
    def weight(self) -> float:
        move = self.option.move
        times = self.times if self.option.harm and not self.is_free else 1
        thrift = _THRIFT if move.amount or move.offer else 1
        thrift *= _SPARING if self.option.uses_up else 1
        return times * thrift * _PATIENCE**self.saving / (self.saving + 1)


class Danger(NamedTuple):
    """What a creature's usual turn costs its foes, as harm, and the names of what does that."""

    amount: float
    names: frozenset[str]


@attrs.define(eq=False, slots=False)
class Repertoire:
    entrant: Entrant
    options: list[Option] = attrs.Factory(list)
    tools: set[Label | None] = attrs.Factory(set)  # All that the rules let it aim at someone.
    keys: tuple[str, ...] = ()
    # Moves that give it new things to use, as a change of shape does. Their worth is not measured.
    openers: list[Option] = attrs.Factory(list)
    routine: Routine = attrs.Factory(Routine)
    footwork: Footwork = attrs.Factory(Footwork)
    is_weighed: bool = False
    saves_up: bool = False
    openings: dict[Budget, list[Opening]] = attrs.Factory(dict)
    next_budgets: dict[Budget, Budget] = attrs.Factory(dict)
    plans: dict[PlanKey, Plan] = attrs.Factory(dict)
    supplies: dict[Option, list[Supply]] = attrs.Factory(dict)
    shortages: dict[tuple[Option, str], bool] = attrs.Factory(dict)  # By the stock, as text.
    dangers: dict[frozenset[str], Danger] = attrs.Factory(dict)  # By the names that it holds back.

    def named(self, names: frozenset[str]) -> frozenset[Option]:
        return frozenset(it for it in self.options if not names.isdisjoint(it.names))

    @cached_property
    def doubtful(self) -> list[str]:
        """Name its openers, and what it might do better without: not its usual or only blow."""
        blows = [it for it in self.options if it.harm]
        usual = {name for it in blows if it.move is self.routine.move for name in it.names}
        others = {name for it in blows for name in it.names} - usual
        useful = (it for it in self.options if not it.is_idle or it in self.openers)
        return sorted(
            {
                name
                for option in useful
                for name in option.names
                if name not in usual or (others and (option.uses_up or not option.is_blow))
            }
        )

    @cached_property
    def budget_in(self) -> Callable[[dict[str, Any]], Budget]:
        """What reads its budget from a creature's data. `itemgetter` makes no shorter tuples."""
        return itemgetter(*self.keys) if len(self.keys) > 1 else partial(_values, self.keys)


class Playbook:
    """`copy` makes a private game with the line-up, on which to measure."""

    def __init__(self, copy: Callable[[], Game]) -> None:
        self._copy = copy
        self.measured: dict[Entrant, Repertoire] = {}  # Plain data, which can be cached.

    @cached_property
    def rig(self) -> Rig:
        return Rig(self._copy())

    @cached_property
    def forms(self) -> list[Form]:
        return moves.forms(self.rig.game.ruleset)

    @cached_property
    def usable(self) -> set[str]:
        """The shapes that an action takes, or that grant one."""
        kinds, keys = {it.tool_kind for it in self.forms}, {it.key for it in self.forms}
        return {
            shape.id
            for shape in self.rig.game.ruleset.shapes.values()
            if not (kinds.isdisjoint(shape.ancestry) and keys.isdisjoint(shape.actions))
        }

    @cached_property
    def holdings(self) -> dict[str, set[Label]]:
        game, named = self.rig.game, self.rig.named.items()
        return {name: set(map(moves.label, moves.at_hand(game, one))) for name, one in named}

    @cached_property
    def routines(self) -> dict[str, Routine]:
        models = self.rig.model_of.items()
        return {model: self.surveyed(self.entrant(one)).routine for one, model in models}

    def entrant(self, one: Thing) -> Entrant:
        return Entrant(self.rig.model_of[one], one.shape.id, self.rig.sides[one])

    @cached_property
    def _threats(self) -> dict[str | None, float]:
        """The harm that each sort of creature does in a turn. Newcomers are taken to be average."""
        measured = {model: routine.threat for model, routine in self.routines.items()}
        usual = fmean(measured.values()) if any(measured.values()) else 1
        return {None: usual} | {it: max(n, usual * _LEAST_THREAT) for it, n in measured.items()}

    @cached_property
    def _falling(self) -> set[str | None]:
        """The models who are out once they have no health left."""
        return {it for it in self.routines if self.rig.is_out_at_nothing(self.rig.named[it])}

    @cached_property
    def _rising(self) -> set[str]:
        """The models who get up again after they fall, unless something stops them."""
        return {it for it in self.routines if self.rig.rises(self.rig.named[it])}

    def count_plans(self) -> int:
        return sum(len(known.plans) for known in self.measured.values())

    def model_of(self, creature: Thing) -> str | None:
        """Name the one in the line-up that stands for a creature of the real game."""
        same = self.rig.named.get(creature.name)
        return self.rig.model_of[same] if same and same.shape.id == creature.shape.id else None

    def sort_of(self, creature: Thing, held_back: frozenset[str]) -> tuple[Sort, float]:
        """Also return its threat."""
        if (model := self.model_of(creature)) is None:
            return (None, self._threats[None]), self._threats[None]
        danger = self.danger(self.weighed(self.entrant(self.rig.named[model])), held_back)
        least = self._threats[None] * _LEAST_THREAT
        return (model, max(danger.amount, least)), self._threats[model]

    def danger(self, known: Repertoire, held_back: frozenset[str] = frozenset()) -> Danger:
        """Add to its threat what it heals and hinders. What it holds back does not count."""
        if held_back not in known.dangers:
            barred, routine, support = known.named(held_back), known.routine, Danger(0, frozenset())
            left = [it for it in known.options if it not in barred]
            helpful = [it for it in left if it.move.aim != "self" and (it.lasts or it.heals)]
            if helpful or not held_back.isdisjoint(routine.names):
                with self._survey(known) as survey:
                    support = _support(survey, helpful)
                    routine = self._routine(survey, left) if barred else routine
            amount, names = routine.threat + support.amount, routine.names | support.names
            known.dangers[held_back] = Danger(amount, names)
        return known.dangers[held_back]

    def surveyed(self, entrant: Entrant) -> Repertoire:
        if entrant not in self.measured:
            self.measured[entrant] = self._unhindered(self._repertoire(entrant))
        return self.measured[entrant]

    def _repertoire(self, entrant: Entrant) -> Repertoire:
        known = Repertoire(entrant)
        with self.rig.turn_of(entrant) as doer:
            if doer:
                survey = Survey(self.rig, doer)
                known.options = [it for it in survey.options(self.forms) if it.effects]
                known.tools = {it.move.tool for it in known.options if it.move.form.is_aimed}
                known.keys, known.saves_up = survey.keys, survey.saves_up()
                routine = known.routine = self._routine(survey, known.options)
                budget = dict(zip(survey.keys, survey.budget(), strict=True))
                known.footwork = Footwork(routine.move, routine.threat, budget)
        return known

    def _unhindered(self, known: Repertoire) -> Repertoire:
        """Measure again without the conditions that hide a move, since those may soon end.

        The foes' are shed only if nothing harms them, or a ward against one move would be ignored.
        """
        entrant, passive = known.entrant, self._conditions[False]
        own = [it for it in passive if it[0] == entrant.name]
        theirs = [it for it in passive if self.rig.sides[self.rig.named[it[0]]] != entrant.side]
        for shed in (own, own + theirs if theirs else []):
            if shed:
                freed = self._repertoire(entrant._replace(shed=(*entrant.shed, *shed)))
                known = freed if _useful(freed) - _useful(known) else known
            if known.routine.move:
                break
        return known

    @cached_property
    def _conditions(self) -> dict[bool, list[HeldCondition]]:
        """Those in the line-up, by whether they bring a move, such as an escape."""
        found: dict[bool, list[HeldCondition]] = {False: [], True: []}
        for name, one in self.rig.named.items():
            for condition in conditions_of(one):
                brought = (each.shape.id for each in condition.with_contents())
                found[not self.usable.isdisjoint(brought)].append((name, moves.label(condition)))
        return found

    def escaped(self, creature: Thing, model: str | None) -> tuple[HeldCondition, ...]:
        """Return the conditions that brought its model a move, and that it no longer has."""
        began = [each for each in self._conditions[True] if each[0] == model]
        return tuple(it for it in began if it[1] not in map(moves.label, conditions_of(creature)))

    def _routine(self, survey: Survey, options: list[Option]) -> Routine:
        """The threat is taken over several turns, since the strongest move may soon run out."""
        rated, fresh = [], survey.budget()
        for option in options:
            is_walked_to = any(option.lead_up) and all(it.may_move for it in option.lead_up if it)
            if option.harm and not option.move.offer and (is_walked_to or not option.lead_up):
                for opening in self._opening(survey, option, fresh):
                    times = 1 if opening.is_free else opening.times
                    caught = option.move.reach if option.spreads else 1
                    rated.append((option.harm * times * caught, times, option))
        if not rated:
            return Routine()
        rated.sort(key=lambda each: -each[0])
        total, names = 0.0, set[str]()
        with self.rig.undone():
            survey.replay(rated[0][2].lead_up)
            for _ in range(_USUAL_FIGHT):
                survey.set_budget(fresh)
                if best := next((each for each in rated if survey.spend(each[2])), None):
                    total += best[0]
                    names.update(best[2].names)
        steady = (each for each in rated if self._never_runs_out(survey, each[2], fresh))
        _, times, option = next(steady, rated[0])
        harms = {model: effect.harm for model, effect in option.effects.items()}
        threat = total / _USUAL_FIGHT
        return Routine(option.move, times, option.harm * times, threat, harms, frozenset(names))

    def _never_runs_out(self, survey: Survey, option: Option, fresh: Budget) -> bool:
        with self.rig.undone():
            survey.replay(option.lead_up)
            for _ in range(2 * _USUAL_FIGHT):
                survey.set_budget(fresh)
                if not survey.spend(option):
                    return False
        return True

    def weighed(self, entrant: Entrant) -> Repertoire:
        """Also measure what each move is worth in later turns."""
        known = self.surveyed(entrant)
        if known.is_weighed:
            return known
        routines = dict(self.routines)
        effects = (effect for option in known.options for effect in option.effects.values())
        for shape in {shape for effect in effects for shape in effect.newcomers}:
            routines[shape] = self.surveyed(Entrant(None, shape, entrant.side)).routine
        rising = self._rising  # This is measured from the start, and not from the doer's turn.
        with self.rig.turn_of(known.entrant) as doer:
            if doer and self.rig.others(doer, True):
                survey = Survey(self.rig, doer, known.keys)
                self._find_manoeuvres(survey, known)
                start = partial(Aftermath, survey, known.routine, routines, self.forms)
                usual = start()
                for option in known.options:
                    for model in rising.intersection(option.effects) if option.harm else ():
                        effect, lead = option.effects[model], self.rig.named[model]
                        effect.is_fleeting = survey.is_fleeting(option, effect, lead)
                    with self.rig.undone():
                        survey.replay(option.lead_up)
                        option.uses_up = survey.uses_up(option)
                        self._weigh(option, known, start() if option.lead_up else usual)
        # A move with no target may be worth what it allows next.
        known.options = [it for it in known.options if it.move.aim == "self" or not it.is_idle]
        known.openers = [it for it in known.options if self._is_opener(it)]
        own_threat = sum(
            self._threats[model]
            for one, model in self.rig.model_of.items()
            if self.rig.sides[one] == entrant.side
        )
        foes = sum(side != entrant.side for side in self.rig.sides.values())
        for option in known.options:
            # Those in an area are struck, on average, once half of the others have fallen.
            pressure = own_threat * 2 / (foes + 1) if option.spreads else own_threat
            option.worths = Table(partial(_worth, option.effects))
            option.outlooks = Table(partial(_outlook, option.effects, pressure))
        known.is_weighed = True
        return known

    def _is_opener(self, option: Option) -> bool:
        if option.move.aim != "self" or option.lead_up or option.usual.lasting > 0:
            return False
        tools = {form.tool_kind for form in self.forms if form.is_aimed}
        shapes = map(self.rig.game.ruleset.shapes.get, option.usual.on_doer)
        return any(shape and not tools.isdisjoint(shape.ancestry) for shape in shapes)

    def _find_manoeuvres(self, survey: Survey, known: Repertoire) -> None:
        """Hand over to its footwork the moves which change who can strike whom."""
        if not (candidates := [it for it in known.options if it.may_move and not it.lead_up]):
            return
        rig, doer = self.rig, survey.doer
        me = Mover(rig.game, doer, known.footwork)
        foes = [
            Mover(rig.game, it, self.surveyed(self.entrant(it)).footwork)
            for it in rig.others(doer, True)
        ]

        def reaches() -> list[tuple[bool, bool]]:
            return [(me.reaches(it.creature), it.reaches(doer)) for it in foes]

        def is_manoeuvre(option: Option) -> bool:
            targets = [rig.named[option.lead]] if option.lead else []
            return bool(me.walk((option.move, targets), lambda: reaches() != usual, LONGEST_WALK))

        usual = reaches()
        if found := list(filter(is_manoeuvre, candidates)):
            blows = {it.move.form.key for it in known.options if it.harm}  # Such as a charge.
            others = [form for form in self.forms if form.key not in blows]
            manoeuvres = tuple(survey.moves_like(found, others))
            known.footwork = attrs.evolve(known.footwork, manoeuvres=manoeuvres)
            forms = {move.form.key for move in manoeuvres}
            known.options = [it for it in known.options if it.move.form.key not in forms]

    def _weigh(self, option: Option, known: Repertoire, aftermath: Aftermath) -> None:
        """Play out the most dangerous target, and scale the others by their threat and chance."""
        least = _RARE if option.harm else 0
        marked = {model: it for model, it in option.effects.items() if it.chance > least}
        if option.move.aim == "foe":  # The doer may concentrate on a foe whom it cannot affect.
            marked = {model: it for model, it in marked.items() if it.on_target} or marked
        if not marked or option.is_for_fallen:
            return
        threats = self._threats
        if option.move.aim == "friend":  # A buff does little for what soon runs out.
            threats = threats | {it: max(self.routines[it].harm, 1) for it in marked if it}
        first = max(marked, key=threats.__getitem__)
        sequels = [it.move for it in known.options if it.harm and it.lead_up == (option, None)]
        lead = self.rig.named[first] if first else aftermath.doer
        worth = aftermath.worth(option, marked[first], lead, sequels)
        for model, effect in marked.items():
            scale = threats[model] / threats[first] if effect.on_target else 1
            effect.lasting = worth * effect.chance * scale

    def supplies(self, known: Repertoire, option: Option) -> list[Supply]:
        if option not in known.supplies:
            with self._survey(known) as survey:
                known.supplies[option] = survey.supplies(option)
        return known.supplies[option]

    def is_short(self, known: Repertoire, option: Option, stock: list[object]) -> bool:
        """Tell whether these values of its supplies are enough to explain a move's refusal."""
        if (key := (option, repr(stock))) not in known.shortages:
            with self._survey(known) as survey:
                values = dict(zip(self.supplies(known, option), stock, strict=True))
                known.shortages[key] = survey.is_refused_with(option, values)
        return known.shortages[key]

    @contextmanager
    def _survey(self, known: Repertoire) -> Iterator[Survey]:
        """Go on to the turn of a creature that has options, and so has been surveyed before."""
        with self.rig.turn_of(known.entrant) as doer:
            assert doer
            yield Survey(self.rig, doer, known.keys)

    def plan(self, known: Repertoire, key: PlanKey) -> Plan:
        is_first, barred, budget = key

        def unbarred(weights: Weights) -> Weights:
            return {option: n for option, n in weights.items() if option not in barred}

        now = [it for it in self._openings(known, budget) if it.option not in barred]
        now = [it for it in now if is_first or not _ends_turn(it)]
        allowed = {opening.option for opening in now}
        if known.routine.move and not known.saves_up:
            # A move that is worth nothing in itself need be considered only if it allows another.
            now = [
                it
                for it in now
                if not (it.option.is_idle and allowed >= unbarred(self._sequels(known, it)).keys())
            ]
        sequels = [unbarred(self._sequels(known, opening)) for opening in now]
        kept = unbarred(self._next_turn(known, budget)) if known.saves_up and now else {}
        later = [unbarred(self._next_turn(known, it.left)) if kept else {} for it in now]
        options = chain((opening.option for opening in now), kept, *sequels, *later)
        plan = Plan(dict.fromkeys(options), kept, self._falling)
        for opening, after, then in zip(now, sequels, later, strict=True):
            option = opening.option
            is_final = opening.times == 1 and option.is_idle
            step = Step(option, _ends_turn(opening), bool(opening.saving), is_final)
            unlocked = {it: n for it, n in after.items() if it not in allowed}
            plan.add(step, opening.weight, after, unlocked, then)
        known.plans[key] = plan
        return plan

    def _sequels(self, known: Repertoire, opening: Opening) -> Weights:
        return _weights(
            each
            for each in ([] if _ends_turn(opening) else self._openings(known, opening.left))
            if each.option is not opening.option
            and not each.option.is_idle
            and not (_ends_turn(each) or each.option.lead_up[-1:] == (None,))
        )

    def _openings(self, known: Repertoire, budget: Budget) -> list[Opening]:
        if budget not in known.openings:
            with self.rig.turn_of(known.entrant) as doer:
                known.openings[budget] = [
                    opening
                    for option in known.options
                    if doer
                    for opening in self._opening(Survey(self.rig, doer, known.keys), option, budget)
                    if opening.left != budget or not option.is_idle or not known.routine.move
                ]
        return known.openings[budget]

    def _next_turn(self, known: Repertoire, left: Budget) -> Weights:
        """Return the blows that the next turn allows, if this much is left of this one."""
        if left not in known.next_budgets:
            with self._survey(known) as survey:
                survey.set_budget(left)
                self.rig.wait(survey.doer)
                known.next_budgets[left] = survey.budget()
        openings = self._openings(known, known.next_budgets[left])
        return _weights(each for each in openings if each.option.harm and not each.saving)

    def _opening(self, survey: Survey, option: Option, budget: Budget) -> Iterator[Opening]:
        is_saved_for = bool(option.lead_up) and not any(option.lead_up)
        with self.rig.undone():
            if not (is_saved_for and survey.keys):
                survey.replay(option.lead_up)
            survey.set_budget(budget)
            for saving in range(MOST_SAVING + 1 if is_saved_for else 1):
                if saving:
                    self.rig.wait(survey.doer)
                lefts = list[Budget]()
                while len(lefts) < ENDLESS and survey.spend(option):
                    lefts.append(survey.budget())
                if lefts:
                    # Only harm is counted for each repeat, so any other move is paid for once.
                    yield Opening(option, len(lefts), lefts[-1 if option.harm else 0], saving)
                    return


def _support(survey: Survey, options: list[Option]) -> Danger:
    """Make the most helpful move in each of several turns. The doer keeps up only one of a kind."""
    foes = sum(full_health(survey.game, one) for one in survey.rig.others(survey.doer, True))
    worths, fresh, total, names = {}, survey.budget(), 0.0, set[str]()
    for option in (it for it in options if not it.lead_up):
        effects, caught = option.effects.values(), option.move.reach if option.spreads else 1
        healing = max(it.change for it in effects) if option.move.aim == "friend" else 0
        worths[option] = (max(it.lasting for it in effects) * foes + max(healing, 0)) * caught
    ranked = sorted(filter(lambda it: worths[it] > 0, worths), key=lambda it: -worths[it])
    with survey.rig.undone():
        for _ in range(_USUAL_FIGHT):
            survey.set_budget(fresh)
            if best := next(filter(survey.spend, ranked), None):
                total += worths[best]
                names.update(best.names)
                ranked = [it for it in ranked if it.usual.on_doer.isdisjoint(best.usual.on_doer)]
    return Danger(total / _USUAL_FIGHT, frozenset(names))


def _values(keys: tuple[str, ...], data: dict[str, Any]) -> Budget:
    return tuple(map(data.get, keys))


def _useful(known: Repertoire) -> set[tuple[str, Label | None, str]]:
    return {
        (option.move.form.key, option.move.tool, option.move.aim)
        for option in known.options
        if option.harm or option.heals or any(each.traced for each in option.effects.values())
    }


def _share_taken(effects: dict[str | None, Effect], sight: Sight) -> tuple[Effect, float]:
    """Return a move's effect on a foe, and the mean share of their health that it takes."""
    (model, _), health = sight
    effect, left = effects.get(model, next(iter(effects.values()))), max(health or 0, 1)
    taken = sum([min(-each, left) for each in effect.changes]) / len(effect.changes) / left
    return effect, taken * _FLEETING if effect.is_fleeting else taken


def _worth(effects: dict[str | None, Effect], sight: Sight) -> float:
    (_, danger), _ = sight
    return _share_taken(effects, sight)[1] * danger


def _outlook(
    effects: dict[str | None, Effect], pressure: float, sight: Sight
) -> tuple[float, float, set[str]]:
    """A lasting effect is worth less on a foe who will soon fall to the harm of each round."""
    (_, danger), health = sight
    effect, taken = _share_taken(effects, sight)
    lives_on = (1 - taken) * min(max(health or 0, 0) / max(pressure, 1), 1)
    return taken * danger, effect.lasting * lives_on, effect.on_target


def _ends_turn(opening: Opening) -> bool:
    return opening.is_free or bool(opening.saving)


def _weights(openings: Iterable[Opening]) -> Weights:
    return {each.option: each.weight for each in openings}
