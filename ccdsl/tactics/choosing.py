"""Playing a turn by making the most worthwhile move, again and again, until none is left."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from ccdsl.engine.bookkeeping import ACTIVE
from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import Shape
from ccdsl.tactics import moves
from ccdsl.tactics.appraisal import Appraisal, Threats
from ccdsl.tactics.moves import Label
from ccdsl.tactics.playbook import Opening, Playbook, Repertoire
from ccdsl.tactics.rig import Entrant, area_size, side_of
from ccdsl.tactics.survey import Budget, Option

_MOST_MOVES = 30
_TRIFLE = 1e-4
_CARRIED = 0.5  # What a gain in the next turn is worth, beside one in this.
_PATIENCE = 0.85  # For each turn spent saving up, in which the saver may fall.


class Improviser:
    """`copy` makes a private game with the same line-up, on which to measure."""

    def __init__(self, game: Game, copy: Callable[[], Game]) -> None:
        self.game, self._copy = game, copy
        self.held: Counter[tuple[str, str]] = Counter()  # Uses, by who holds what.
        self.areas: Counter[int] = Counter()  # Uses, by the most foes that they may catch.
        self._known: dict[tuple[str, str, tuple[Label, ...]], Repertoire] = {}
        self._listed: dict[Repertoire, list[str]] = {}
        self._is_usable: dict[Shape, bool] = {}

    @cached_property
    def playbook(self) -> Playbook:
        return Playbook(self._copy())

    @cached_property
    def _threats(self) -> Threats:
        return Threats(self.playbook)

    def __call__(self, doer: Thing, most: int | None) -> None:
        game, refused = self.game, set[Option]()
        active = ACTIVE.of(game.world)
        for made in range(_MOST_MOVES if most is None else min(most, _MOST_MOVES)):
            things = self._usable(doer)
            known = self._repertoire(doer, things)
            budget = tuple([doer.data[key] for key in known.keys])
            openings = [
                each
                for each in self.playbook.openings(known, budget)
                if each.option not in refused and not (made and (each.is_free or each.saving))
            ]
            if not made:
                for name in self._listed[known]:
                    self.held[_name(doer), name] += 0
            chosen = openings and self._move(doer, known, things, openings, refused, not made)
            if not chosen or chosen.is_free or chosen.saving:
                return
            if ACTIVE.of(game.world) is not active or fields.is_out(game, doer):
                return

    def _usable(self, doer: Thing) -> dict[Label, Thing]:
        """Return the things that an action takes, or that grant one."""
        found: dict[Label, Thing] = {}
        for thing in moves.at_hand(self.game, doer)[1:]:
            shape = thing.shape
            if shape not in self._is_usable:
                self._is_usable[shape] = any(
                    moves.fits(form, shape) or form.event.key in shape.actions
                    for form in self.playbook.forms
                )
            if self._is_usable[shape]:
                found.setdefault((shape.id, thing.name), thing)
        return found

    def _repertoire(self, doer: Thing, things: dict[Label, Thing]) -> Repertoire:
        playbook, side = self.playbook, side_of(self.game, doer)
        model = playbook.models.get(doer.name)
        if model and model.shape.id != doer.shape.id:
            model = None
        key = (model.name if model else doer.shape.id, side, tuple(things))
        if key not in self._known:
            had = set(map(moves.label, moves.at_hand(playbook.rig.game, model))) if model else ()
            gained = tuple(each for each in things if each not in had)
            entrant = Entrant(model.name if model else None, doer.shape.id, side, gained)
            self._known[key] = playbook.weighed(entrant)
            self._listed[self._known[key]] = self._worth_listing(doer)
        return self._known[key]

    def _worth_listing(self, doer: Thing) -> list[str]:
        """Name what the doer holds that can be aimed at someone, and the actions granted to it."""
        things, names = doer.family(), []
        for form in self.playbook.forms:
            if form.event.owners:
                is_held = any(form.event.key in each.shape.actions for each in things)
                names += [form.event.name] * is_held
            elif form.target or form.group:
                names += [each.name for each in things if moves.fits(form, each.shape)]
        return names

    def _move(
        self,
        doer: Thing,
        known: Repertoire,
        things: dict[Label, Thing],
        openings: list[Opening],
        refused: set[Option],
        is_first: bool,
    ) -> Opening | None:
        """Make the best move that is allowed, and return it."""
        appraisal = Appraisal(self.game, doer, self._threats)
        if not appraisal.foes:
            return None
        openings = [it for it in openings if it.option.move.tool in (None, *things)]
        rated = [(self._rate(each, known, appraisal, openings, refused), each) for each in openings]
        rated.sort(key=lambda pair: pair[0], reverse=True)
        for (rate, _), opening in rated:
            if rate <= _TRIFLE:
                break
            option = opening.option
            if opening.saving or self._make(doer, option, things, appraisal, is_thorough=False):
                return opening
            refused.add(option)
        for opening in self._last_resorts(known, rated) if is_first else ():
            if self._make(doer, opening.option, things, appraisal, is_thorough=True):
                return opening
        return None

    def _last_resorts(
        self, known: Repertoire, rated: list[tuple[tuple[float, float], Opening]]
    ) -> Iterator[Opening]:
        """With nothing else to do: any target at all, then any move that may free the doer."""
        yield from (opening for (rate, _), opening in rated if rate > _TRIFLE)
        if not known.routine.move:
            wanted = {step for each in known.options if each.harm for step in each.lead_up}
            for _, opening in rated:
                move = opening.option.move
                is_granted = known.entrant.gained and move.form.event.owners and move.aim == "self"
                if opening.option in wanted or is_granted:
                    yield opening

    def _rate(
        self,
        opening: Opening,
        known: Repertoire,
        appraisal: Appraisal,
        openings: list[Opening],
        refused: set[Option],
    ) -> tuple[float, float]:
        """Return the worth of the rest of a turn that begins with this move, and the move's own."""
        own = appraisal.picks(opening.option)[0][0]
        total = own * _repeats(opening)
        if opening.saving:
            return total * _PATIENCE**opening.saving / (opening.saving + 1), own
        if not opening.is_free:
            now = () if own > _TRIFLE else [each.option for each in openings]
            total += max(self._sequels(known, opening, appraisal, {*now, *refused}), default=0)
        if known.saves_up:
            budget = tuple([appraisal.doer.data[key] for key in known.keys])
            kept, spent = (self._next_turn(known, it, appraisal) for it in (budget, opening.left))
            total -= (kept - spent) * _CARRIED
        return round(total, 9), own

    def _next_turn(self, known: Repertoire, left: Budget, appraisal: Appraisal) -> float:
        openings = self.playbook.openings(known, self.playbook.next_budget(known, left))
        ready = (each for each in openings if each.option.harm and not each.saving)
        return max((appraisal.picks(it.option)[0][0] * _repeats(it) for it in ready), default=0)

    def _sequels(
        self, known: Repertoire, first: Opening, appraisal: Appraisal, barred: set[Option]
    ) -> Iterator[float]:
        budget: Budget = first.left
        yield 0
        for each in self.playbook.openings(known, budget):
            option = each.option
            is_plain = not (each.is_free or each.saving or option.lead_up[-1:] == (None,))
            if is_plain and option is not first.option and option not in barred:
                yield appraisal.picks(option)[0][0] * _repeats(each)

    def _make(
        self,
        doer: Thing,
        option: Option,
        things: dict[Label, Thing],
        appraisal: Appraisal,
        is_thorough: bool,
    ) -> bool:
        """Try the best targets. A reason that comes twice is taken to hold for all of them."""
        move, reasons = option.move, set[str]()
        tool = things[move.tool] if move.tool else None
        for place, (worth, targets) in enumerate(appraisal.picks(option)):
            if place and worth <= _TRIFLE:
                break
            reason = moves.attempt(self.game, move, doer, tool, targets)
            if reason is None:
                self._count_use(doer, option)
                return True
            if reason in reasons and not is_thorough:
                break
            reasons.add(reason)
        return False

    def _count_use(self, doer: Thing, option: Option) -> None:
        move = option.move
        if option.spreads and move.aim == "foe":
            self.areas[area_size(self.game)] += 1
        if move.tool:
            self.held[_name(doer), move.tool[1]] += 1
        if move.form.event.owners:
            self.held[_name(doer), move.form.event.name] += 1


def _repeats(opening: Opening) -> int:
    return opening.times if opening.option.harm and not opening.is_free else 1


def _name(creature: Thing) -> str:
    return creature.name if creature.shape.is_kind else creature.shape.name
