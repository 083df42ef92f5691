"""Which moves a creature can make, and what each does at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

import attrs

from ccdsl.engine.bookkeeping import ALWAYS, GIVER, LIVE, TIMER_COUNT, now
from ccdsl.engine.game import Direction
from ccdsl.engine.state import fields, resets
from ccdsl.engine.things import Thing
from ccdsl.tactics import moves
from ccdsl.tactics.footwork import LONGEST_WALK
from ccdsl.tactics.moves import Aim, Form, Label, Move
from ccdsl.tactics.rig import Rig, area_size, conditions_of, full_health, health, side_of, vigour

BATCH = 10
_MOST_TRIALS = 40
_ENOUGH_HITS = 3  # The trials in which a move must tell, before their mean is trusted.
ENDLESS = 12  # A move that can be made this often in one turn is taken to cost nothing.
MOST_SAVING = 3  # In turns.

_MOST_AMOUNT = 9  # The greatest number that is tried in place of a role's default.
_FEW_TRIALS = 4
_EVEN = 0.6  # A falloff above this may be luck.

K = TypeVar("K")
T = TypeVar("T")
Budget = tuple[object, ...]  # The values of the fields that a creature spends and turns renew.
Sort = tuple[str | None, float]  # A creature's model, and how much its foes gain by felling it.
Sight = tuple[Sort, int | None]  # A foe's sort and health.
Use = tuple[Form, Label | None]
Supply = tuple[Label | None, str]  # A figure of one of the doer's things, or of the doer itself.
LeadUp = tuple["Option | None", ...]  # None stands for waiting until the next turn.


@attrs.define
class Effect:
    """What a move does when it is aimed at one sort of creature. Lists have an entry per trial."""

    changes: list[int] = attrs.Factory(list)  # In the target's health.
    raised: list[int] = attrs.Factory(list)  # A fallen target's health, or 0 if they stay out.
    own_loss: float = 0
    spill: float = 0  # The harm to other foes, less that to friends, as shares of their sides.
    spreads: bool = False  # Whether it does anything to the targets after the first.
    falloff: float = 1  # What it does to a later target, beside a first who is just alike.
    traced: list[int] = attrs.Factory(list)  # The trials in which it left something behind.
    on_target: set[str] = attrs.Factory(set)  # The shapes that it leaves there.
    on_doer: set[str] = attrs.Factory(set)
    settings: dict[str, object] = attrs.Factory(dict)  # The doer's fields that it sets.
    shifts: set[str] = attrs.Factory(set)  # Their keys, if it does nothing else to anyone.
    newcomers: set[str] = attrs.Factory(set)
    lasting: float = 0  # What it is worth in later turns. See `aftermath`.
    is_once: bool = False  # Whether it heals no more while what it left is still there.
    is_fleeting: bool = False  # Whether a target that it fells gets up again unaided.
    change: float = 0  # The mean of `changes`.
    offers: dict[str, list[int]] = attrs.Factory(dict)  # The trials in which each came up.

    @property
    def harm(self) -> float:
        return max(-self.change, 0)

    @property
    def chance(self) -> float:
        """How often it leaves something behind."""
        return len(self.traced) / len(self.changes)

    @property
    def always_misses(self) -> bool:
        return len(self.changes) > 1 and not (any(self.changes) or self.traced)

    @property
    def heals(self) -> bool:
        return max(self.changes) > 0 or any(self.raised)


class Table(dict[K, T]):
    """A function's results, each worked out when it is first looked up."""

    def __init__(self, function: Callable[[K], T]) -> None:
        self._function = function

    def __missing__(self, key: K) -> T:
        return self.setdefault(key, self._function(key))


@attrs.define(eq=False, slots=False)
class Option:
    """Its cached properties are read only once what they sum up has been measured."""

    move: Move
    lead: str | None  # A target on whom it is allowed, or none for the doer.
    lead_up: LeadUp = ()  # What must come first.
    is_for_fallen: bool = False
    effects: dict[str | None, Effect] = attrs.Factory(dict)  # By the target's model.
    uses_up: bool = False  # Whether it spends something that no turn renews.
    # Once it is weighed: what its harm to a foe is worth. An outlook adds its worth in later turns,
    # and the marks which show that the foe is already under its effect.
    worths: Table[Sight, float] = attrs.field(init=False)
    outlooks: Table[Sight, tuple[float, float, set[str]]] = attrs.field(init=False)

    def varied(self, **changes: Any) -> Option:
        return attrs.evolve(self, move=attrs.evolve(self.move, **changes), effects={})

    @cached_property
    def usual(self) -> Effect:
        return next(iter(self.effects.values()))

    @cached_property
    def lasts(self) -> bool:
        return any(each.lasting for each in self.effects.values())

    @cached_property
    def prepares(self) -> bool:
        return self.lasts and not self.harm

    @cached_property
    def needs(self) -> set[str]:
        """What a move in an earlier turn leaves with the doer, if this one is allowed by that."""
        earlier = filter(None, self.lead_up if None in self.lead_up else ())
        return {mark for step in earlier for it in step.effects.values() for mark in it.on_doer}

    @cached_property
    def is_blow(self) -> bool:
        """Whether it does nothing but harm to one foe."""
        is_more = self.spreads or self.lasts or self.needs or self.usual.spill
        return self.move.aim == "foe" and not (is_more or self.usual.own_loss > 0)

    @cached_property
    def strikes_one(self) -> bool:
        return self.move.aim == "foe" and self.move.reach == 1

    @cached_property
    def is_buff(self) -> bool:
        """Whether it does more for a friend than heal."""
        return bool(self.lasts or self.usual.spill or self.usual.harm)

    @cached_property
    def may_move(self) -> bool:
        """Whether it rolls no dice and only sets the doer's fields, such as where it stands."""
        effects = self.effects.values()
        is_more = any(it.changes != [0] or it.on_target or it.on_doer or it.spill for it in effects)
        return not (self.move.tool or is_more) and any(it.shifts for it in effects)

    @cached_property
    def names(self) -> list[str]:
        """What a use of it is counted under."""
        tool, form = self.move.tool, self.move.form
        return [*(tool[1:] if tool else ()), *([form.name] if form.is_granted else ())]

    @cached_property
    def heals(self) -> bool:
        return any(each.heals for each in self.effects.values())

    @cached_property
    def marks(self) -> bool:
        return any(each.lasting and each.on_target for each in self.effects.values())

    @cached_property
    def harm(self) -> float:
        harms = [each.harm for each in self.effects.values()]
        return fmean(harms) if harms and self.move.aim == "foe" else 0

    @property
    def is_idle(self) -> bool:
        effects = self.effects.values()
        return not any(it.harm or it.heals or it.lasting > 0 or it.spill > 0 for it in effects)

    @cached_property
    def falloff(self) -> float:
        return min(each.falloff for each in self.effects.values())

    @cached_property
    def spreads(self) -> bool:
        return self.move.reach > 1 and (
            not self.harm or any(each.spreads for each in self.effects.values())
        )


class Survey:
    """Made and used during the doer's turn in the rig. `keys` are the fields of its budget."""

    def __init__(self, rig: Rig, doer: Thing, keys: tuple[str, ...] = ()) -> None:
        self.rig, self.game, self.doer, self.keys = rig, rig.game, doer, keys
        self._bars: dict[Use, str] = {}  # The one reason for which a move was refused on everyone.

    def options(self, forms: list[Form]) -> list[Option]:
        """Also find the `keys`."""
        things = moves.at_hand(self.game, self.doer)
        pairs = [(form, tool) for form in forms for tool in moves.uses(self.game, form, things)]
        found = {pair: list(self._allowed(pair, ())) for pair in pairs}
        self.keys = self._budget_keys([option for options in found.values() for option in options])
        first = [it for options in found.values() for it in self._measured(options)]
        later: list[Option] = []
        blocked = [pair for pair in pairs if not found[pair]]
        for lead_up, hopeful in self._lead_ups(first, blocked):
            with self.rig.undone():
                self.replay(lead_up)
                opened = {pair: list(self._allowed(pair, lead_up)) for pair in hopeful}
            for pair, options in opened.items():
                if options:
                    later += self._measured(options)
                    blocked.remove(pair)
        aimed = {(it.move.form, it.move.tool) for it in (*first, *later) if it.move.aim == "foe"}
        distant = [pair for pair in pairs if pair[0].is_aimed and pair not in aimed]
        return [*first, *later, *self._walked_to(first, distant), *self._heightened(first)]

    def _walked_to(self, first: list[Option], distant: list[Use]) -> list[Option]:
        """Find the moves at foes that are allowed only after the doer has changed its position."""
        found: list[Option] = []
        for option in (it for it in first if it.may_move):
            with self.rig.undone():
                for steps in range(1, LONGEST_WALK + 1):
                    self.replay((option, None))
                    for use in tuple(distant):
                        move, walk = Move(*use, "foe"), (option, None) * steps
                        if near := self._first_allowed(move, walk, set()):
                            found.append(self._widest(near))
                            distant.remove(use)
                            self.keys = tuple(sorted({*self.keys, *self._budget_keys([near])}))
        return self._measured(found)

    def _measured(self, options: list[Option]) -> list[Option]:
        """Measure the ways of using one thing in one action, and add those that take an offer."""
        options = [self._measure(option) for option in options]
        dearer = [
            option.varied(offer=name)
            for option in options
            for name, trials in option.effects.get(option.lead, Effect()).offers.items()
            if self._costs_more(option.varied(offer=name), option, trials)
        ]
        return [*options, *(self._measure(option) for option in dearer)]

    def _heightened(self, options: list[Option]) -> Iterator[Option]:
        """Give a blow the greatest number that it takes, if no plain one then does as much harm."""
        for option in options:
            form = option.move.form
            if form.amount is None or option.move.offer or not option.harm:
                continue
            higher = (option.varied(amount=amount) for amount in range(_MOST_AMOUNT, 0, -1))
            most = next((each for each in higher if self._refusal(each) is None), None)
            if not (most and self._harm(most) > self._harm(option)):
                continue
            if self._costs_more(most, option, range(_FEW_TRIALS)):
                alike = (it for it in options if it.move.form is form)
                to_beat = max(it.harm for it in alike if it.spreads >= option.spreads)
                if self._measure(most).harm > to_beat:
                    yield most

    def _costs_more(self, option: Option, plain: Option, trials: Sequence[int]) -> bool:
        """An extra that is to be had for nothing stands for a circumstance, which is for the GM."""
        for trial in trials[:_FEW_TRIALS]:
            with self.rig.undone():
                self.replay(plain.lead_up)
                dear, usual = (self._own_writes(each, trial) or {} for each in (option, plain))
            before = {(thing.shape, key): new for (thing, key), new in usual.items()}
            if not any(
                before.get((thing.shape, key)) != new and (key == LIVE.key or type(new) is not bool)
                for (thing, key), new in dear.items()
            ):
                return False
        return True

    def _lead_ups(
        self, first: list[Option], blocked: list[Use]
    ) -> Iterator[tuple[LeadUp, list[Use]]]:
        """Yield what might allow a refused move, with the moves that are worth trying after it."""
        if blocked and (not self.keys or self.saves_up()):
            yield from (((None,) * turns, blocked) for turns in range(1, MOST_SAVING + 1))
        strongest = max(first, key=lambda option: option.harm, default=None)
        armed = (each for each in first if each.harm and each.move.form.tool_kind)
        if opener := next(armed, None):
            yield (opener,), blocked
        for option in first:
            tool, is_granted = option.move.tool, option.move.form.is_granted
            if strongest and not strongest.harm:
                hopeful = blocked
            elif any(each.traced for each in option.effects.values()):
                hopeful = [
                    (form, other)
                    for form, other in blocked
                    if (tool and other == tool) or (is_granted and form.is_granted)
                ]
            else:
                continue
            if hopeful:
                yield (option, None), hopeful

    def moves_like(self, manoeuvres: list[Option], forms: list[Form]) -> Iterator[Move]:
        """Yield the moves that set the same fields as these, at once or after one of them."""
        keys = {key for it in manoeuvres for effect in it.effects.values() for key in effect.shifts}
        things, data = moves.at_hand(self.game, self.doer), self.doer.data
        foe = self._leads("foe")[0]

        def shifts(move: Move, lead_up: LeadUp) -> bool:
            with self.rig.undone():
                self.replay(lead_up)
                before = {key: data[key] for key in keys}
                self.rig.make(move, self.doer, self.rig.targets(move, self.doer, foe))
                return not before.items() <= data.items()

        for form in forms:
            move = Move(form, None, "foe" if form.is_aimed else "self")
            lead_ups = [(), *((it, None) for it in manoeuvres)]
            is_untooled = None in moves.uses(self.game, form, things)
            if is_untooled and any(shifts(move, it) for it in lead_ups):
                yield move

    def saves_up(self) -> bool:
        """Tell whether what is left of one turn carries over to the next."""
        before = self.budget()
        with self.rig.undone():
            self.rig.wait(self.doer)
            return self.budget() != before

    def budget(self) -> Budget:
        return tuple([self.doer.data.get(key) for key in self.keys])

    def set_budget(self, budget: Budget) -> None:
        for key, value in zip(self.keys, budget, strict=True):
            if self.doer.data[key] != value:
                self.game.write(self.doer, key, value)
                if period := self.doer.shape.fields[key].resets:
                    resets.reset_later(self.game, period, self.doer, key)

    def replay(self, lead_up: LeadUp) -> None:
        """A move in an earlier turn is made with the first dice on which it leaves its mark."""
        for step in lead_up:
            if step is None:
                self.rig.wait(self.doer)
                continue
            if lead_up[-1] is None:
                traced = (trial for each in step.effects.values() for trial in each.traced)
                self.rig.dice.begin(next(traced, None), BATCH)
                self._make(step)
            else:
                self.spend(step)

    def _lead(self, option: Option) -> Thing:
        return self.rig.named[option.lead] if option.lead else self.doer

    def _make(self, option: Option) -> str | None:
        """Return the reason, if it is refused."""
        targets = self.rig.targets(option.move, self.doer, self._lead(option))
        return self.rig.refusal(option.move, self.doer, targets)

    def _own_writes(self, option: Option, trial: int | None) -> dict[tuple[Thing, str], Any] | None:
        """Return what a move would do to the doer and its things, or none if it is refused."""
        game = self.game
        with self.rig.undone():
            self._stage(option, self._lead(option))
            mark = len(game.journal)
            self.rig.dice.begin(trial, BATCH)
            if self._make(option) is not None:
                return None
            written = ((thing, key) for thing, key, _ in game.journal[mark:])
            return {(it, key): it.data.get(key) for it, key in written if it.me is self.doer}

    def _figures(self, option: Option) -> dict[tuple[Thing, str], object] | None:
        """Return what a move would do to the figures of the doer and its things."""
        if (writes := self._own_writes(option, None)) is None:
            return None
        others = {LIVE.key, *self.game.ruleset.health_fields}
        return {
            (thing, key): value
            for (thing, key), value in writes.items()
            if key not in others and isinstance(value, int | dict) and LIVE.of(thing)
        }

    def spend(self, option: Option) -> bool:
        """Make a move, and keep only what it does to those figures."""
        figures = self._figures(option)
        for (thing, key), value in (figures or {}).items():
            self.game.write(thing, key, value)
        return figures is not None

    def supplies(self, option: Option) -> list[Supply]:
        """Return the fields that a move draws on and no turn renews, if it needs no lead-up."""
        return [
            (None if thing is self.doer else moves.label(thing), key)
            for thing, key in (not option.lead_up and self._figures(option)) or ()
            if key in thing.shape.fields and not (thing is self.doer and key in self.keys)
        ]

    def uses_up(self, option: Option) -> bool:
        """Tell whether a move changes a figure that no turn renews, or is the end of its tool."""
        for (thing, key), new in (self._own_writes(option, None) or {}).items():
            if key == LIVE.key and not new and moves.label(thing) == option.move.tool:
                return True
            is_renewed = thing is self.doer and key in self.keys
            is_figure = key in thing.shape.fields and type(new) in (int, dict) and LIVE.of(thing)
            is_health = key in self.game.ruleset.health_fields
            if is_figure and not (is_renewed or is_health) and new != thing.data.get(key):
                return True
        return False

    def is_refused_with(self, option: Option, stock: dict[Supply, object]) -> bool:
        things = {None: self.doer} | {moves.label(it): it for it in self.doer.family()}
        with self.rig.undone():
            for (label, key), value in stock.items():
                self.game.write(things[label], key, value)
            return self._figures(option) is None

    def _stage(self, option: Option, lead: Thing, is_fallen: bool = False) -> bool:
        """Wound a friend, so that healing has something to show."""
        if is_fallen or option.is_for_fallen:
            return lead is not self.doer and self.rig.fell(lead)
        if option.move.aim != "foe":
            share = 2 if option.move.aim == "self" else 3
            self.rig.set_health(lead, -(-full_health(self.game, lead) // share))
        return True

    def _leads(self, aim: Aim) -> list[Thing]:
        """Return one of each sort that such a move could be aimed at."""
        if aim == "self":
            return [self.doer]
        others = sorted(self.rig.others(self.doer, aim == "foe"), key=lambda it: it is self.doer)
        sorts: dict[str, Thing] = {}
        for one in others:
            sorts.setdefault(self.rig.model_of[one], one)
        return list(sorts.values())

    def _allowed(self, use: Use, lead_up: LeadUp) -> Iterator[Option]:
        """Yield a move for each aim that allows one, unless it has already hurt a foe."""
        form, reasons = use[0], set[str]()
        aims: list[Aim] = [] if form.target is None and form.group is None else ["foe", "friend"]
        if not form.needs_target:
            aims.append("self")
        for aim in aims:
            option = self._first_allowed(Move(*use, aim), lead_up, reasons)
            if option:
                yield (widest := self._widest(option))
                if aim == "foe" and (harm := self._harm(widest)):
                    # The single form is kept only if harm is shared out among the targets.
                    if widest is not option and self._harm(option) > harm * 1.2:
                        yield option
                    return
            elif reasons == {self._bars.get(use)}:
                return  # Nothing has changed.
        if len(reasons) == 1 and not lead_up:
            self._bars[use] = reasons.pop()

    def _first_allowed(self, move: Move, lead_up: LeadUp, reasons: set[str]) -> Option | None:
        """A reason that was given for a foe too is taken to hold for all the doer's friends."""
        earlier = set(reasons)
        for is_fallen in (False, True) if move.aim == "friend" else (False,):
            for lead in self._leads(move.aim):
                option = Option(move, None if move.aim == "self" else lead.name, lead_up, is_fallen)
                reason = self._refusal(option)
                if reason is None:
                    return option
                reasons.add(reason)
                if reason in earlier:
                    break
        return None

    def _widest(self, option: Option) -> Option:
        move = option.move
        if move.form.group is None or move.aim == "self" or option.is_for_fallen:
            return option
        most = min(area_size(self.game), len(self.rig.others(self.doer, move.aim == "foe")))
        wider = (option.varied(reach=reach) for reach in range(most, 1, -1))
        return next((each for each in wider if self._refusal(each) is None), option)

    def _refusal(self, option: Option) -> str | None:
        clock = now(self.game.world)
        with self.rig.undone():
            self._stage(option, self._lead(option))
            self.rig.dice.begin(0, BATCH)
            reason = self._make(option)
            return reason if now(self.game.world) == clock else "It takes longer than a turn."

    def _harm(self, option: Option) -> float:
        """Return a rough mean of the harm to the first target, from few trials."""
        lead, total = self._lead(option), 0
        before = vigour(self.game, lead)
        for trial in range(BATCH):
            with self.rig.undone():
                self.rig.dice.begin(trial, BATCH)
                self._make(option)
                total += max(before - vigour(self.game, lead), 0)
            if not self.rig.dice.has_rolled or (total and trial >= _FEW_TRIALS):
                break
        return total / (trial + 1)

    def _budget_keys(self, options: list[Option]) -> tuple[str, ...]:
        """Find the fields that moves change, and that change again by the next turn."""
        data, keys, seen = self.doer.data, set[str](), set[frozenset[str]]()
        plain = [key for key in self.doer.shape.fields if isinstance(data.get(key), int)]
        for option in options:
            with self.rig.undone():
                self._stage(option, self._lead(option))
                before = dict(data)
                self.rig.dice.begin(None)
                self._make(option)
                spent = {key: data[key] for key in plain if data[key] != before[key]}
                if spent and frozenset(spent) not in seen:
                    seen.add(frozenset(spent))
                    self.rig.wait(self.doer)
                    keys.update(key for key, value in spent.items() if data[key] != value)
        return tuple(sorted(keys - self.game.ruleset.health_fields))

    def _measure(self, option: Option) -> Option:
        with self.rig.undone():
            self.replay(option.lead_up)
            for lead in self._leads(option.move.aim):
                with self.rig.undone():
                    alike = next(iter(option.effects.values()), None)
                    effect = self._stage(option, lead) and self._effect(option.move, lead, alike)
                    # A foe may parry the first blow of a round, so try a second if none tells.
                    if effect and option.move.aim == "foe" and effect.always_misses:
                        budget = self.budget()
                        self.rig.make(option.move, self.doer, [lead])
                        self.set_budget(budget)
                        effect = self._effect(option.move, lead) or effect
                if effect:
                    option.effects[option.lead and self.rig.model_of[lead]] = effect
            if option.move.aim != "foe" and any(each.heals for each in option.effects.values()):
                is_once = self._heals_once(option)
                raised = self._raised(option) if option.move.aim == "friend" else []
                for effect in option.effects.values():
                    effect.raised, effect.is_once = raised, is_once
        return option

    def _heals_once(self, option: Option) -> bool:
        """Tell whether the health comes with something that a second use cannot give again."""
        lead, budget = self._lead(option), self.budget()
        if not any(each.on_target or each.on_doer for each in option.effects.values()):
            return False
        with self.rig.undone():
            for _ in range(2):
                self.set_budget(budget)
                self._stage(option, lead)
                before = health(self.game, lead)
                self.rig.dice.begin(None)
                self._make(option)
            return health(self.game, lead) <= before

    def _raised(self, option: Option) -> list[int]:
        game, lead, results = self.game, self._lead(option), []
        if self._stage(option, lead, is_fallen=True):
            for trial in range(BATCH):
                with self.rig.undone():
                    self.rig.dice.begin(trial, BATCH)
                    self.rig.make(option.move, self.doer, [lead])
                    results.append(0 if fields.is_out(game, lead) else max(health(game, lead), 1))
        return results

    def is_fleeting(self, option: Option, effect: Effect, lead: Thing) -> bool:
        """Fell a foe with a move at its most harmful, and tell whether they get up again."""
        rig = self.rig
        with rig.undone():
            self.replay(option.lead_up)
            rig.set_health(lead, 1)
            rig.dice.begin(effect.changes.index(min(effect.changes)), BATCH)
            rig.make(option.move, self.doer, rig.targets(option.move, self.doer, lead))
            return rig.gets_up(lead)

    @cached_property
    def _offers(self) -> list[str]:
        """Name the offers of the doer's things, but for any that has a standing answer."""
        shapes = {each.shape.id for each in moves.at_hand(self.game, self.doer)[1:]}
        answered = {*ALWAYS.of(self.doer), *ALWAYS.of(self.game.world)}
        return [
            name
            for name, choices in self.game.ruleset.choices.items()
            if name not in answered
            and any(it.form == "offer" and it.owner in shapes for it in choices)
        ]

    def _effect(self, move: Move, lead: Thing, alike: Effect | None = None) -> Effect | None:
        """If it never fails, and at first does the same as to someone `alike`, it is the same."""
        game, rig, doer, effect = self.game, self.rig, self.doer, Effect()
        targets, side = rig.targets(move, doer, lead), side_of(game, doer)
        before = {one: vigour(game, one) for one in (doer, *rig.line_up)}
        totals = [
            sum(full_health(game, one) for one in rig.others(doer, foes)) for foes in (False, True)
        ]
        caught_others, ever_stood = set[bool](), False  # Whether the first target stood, each time.
        landed: list[int] = []
        full, model = full_health(game, lead), rig.model_of.get(lead)
        twins = [it for it in targets[1:] if rig.model_of[it] == model]
        twins_change = twins_marked = 0
        for trial in range(_MOST_TRIALS):
            with rig.undone():
                mark = len(game.journal)
                rig.dice.begin(trial, BATCH)
                told = Direction({name: [False] for name in self._offers})
                if rig.refusal(move, doer, targets, told) is not None and not trial:
                    return None
                for name in sorted(told.answered):
                    effect.offers.setdefault(name, []).append(trial)
                touched = {thing.me for thing, _, _ in game.journal[mark:]}
                changes = {
                    it: vigour(game, it) - was for it, was in before.items() if it in touched
                }
                if changes.get(lead, 0) < 0 and full_health(game, lead) < full:
                    changes[lead] = self._vigour_once_over(lead, mark) - before[lead]
                effect.changes.append(changes.pop(lead, 0))
                effect.own_loss -= 0 if doer in targets else changes.pop(doer, 0)
                twins_change += sum(changes.get(it, 0) for it in twins)
                is_standing = not fields.is_out(game, lead)
                ever_stood |= is_standing
                for one, change in changes.items():
                    if one in targets:
                        if change:
                            caught_others.add(is_standing)
                    else:
                        is_foe = rig.sides[one] != side
                        effect.spill += (-change if is_foe else change) / max(totals[is_foe], 1)
                if is_standing and self._note_traces(effect, mark, lead):
                    effect.traced.append(trial)
                    if not effect.on_target.isdisjoint(lead.family().held):
                        landed.append(trial)
                twins_marked += sum(
                    not effect.on_target.isdisjoint(it.family().held) for it in twins
                )
                if alike and _is_repeating(effect, alike, move):
                    return attrs.evolve(alike)
                if not rig.dice.has_rolled or _is_settled(effect):
                    break
        # A move that goes on to the others only when the first has fallen does not spread.
        effect.spreads = ever_stood in caught_others
        effect.traced = landed or effect.traced  # The doer may concentrate, though the foe resists.
        effect.change = fmean(effect.changes)
        if twins and (effect.harm or landed):
            falloff = (
                twins_change / sum(effect.changes) if effect.harm else twins_marked / len(landed)
            )
            falloff /= len(twins)
            effect.falloff = max(falloff, 0) if falloff < _EVEN else 1
        effect.own_loss /= len(effect.changes)
        effect.spill /= len(effect.changes)
        return effect

    def _vigour_once_over(self, lead: Thing, mark: int) -> int:
        """End the conditions given since `mark`. A change of shape only sets health aside."""
        given = {thing for thing, key, _ in self.game.journal[mark:] if key == LIVE.key}
        with self.rig.undone():
            for condition in (it for it in conditions_of(lead) if it in given):
                self.rig.end(condition)
            return vigour(self.game, lead)

    def _note_traces(self, effect: Effect, mark: int, lead: Thing) -> bool:
        """Tell whether a move has changed anything besides health and what it costs."""
        game, doer, found = self.game, self.doer, False
        settings: dict[str, object] = {}
        written = game.journal[mark:]
        # What the target does in answer is no part of the move.
        answers = {it for it, key, _ in written if key == LIVE.key and GIVER.of(it) is lead}
        answers = set() if lead is doer else answers
        for thing, key, old in written:
            new = thing.data.get(key)
            if thing in answers:
                continue
            if key == LIVE.key and thing.in_play:
                found = True
                if thing.me is thing:
                    effect.newcomers.add(thing.shape.id)
                elif thing.me is lead and lead is not doer:
                    effect.on_target.add(thing.shape.id)
                elif thing.me is doer or thing.is_in_scene:
                    effect.on_doer.add(mark_of(thing))
            elif key == TIMER_COUNT.key:
                found |= not answers
            elif key == LIVE.key:
                found |= old is True and thing.me is lead
            elif key in thing.shape.fields and key not in game.ruleset.health_fields and new != old:
                if thing is lead and lead is not doer:
                    field = thing.shape.fields[key]
                    found |= not (field.resets or field.resets_on) and isinstance(new, int | str)
                elif thing is doer and key not in self.keys and isinstance(new, int | str):
                    settings[key] = new
        if settings and not found and not any(effect.changes):
            effect.shifts.update(settings)
            if lead is doer:
                effect.settings, found = settings, True
        return found


def mark_of(thing: Thing) -> str:
    """The scene may hold things of one shape from several moves, so those go by their names."""
    return thing.name if thing.is_in_scene else thing.shape.id


def _is_repeating(effect: Effect, alike: Effect, move: Move) -> bool:
    count = len(effect.changes)
    if (
        count != (_FEW_TRIALS if move.aim == "foe" else 2)
        or effect.changes != alike.changes[:count]
    ):
        return False
    is_sure = move.aim != "foe" or (all(alike.changes) and not alike.traced)
    marks = (effect.on_target, effect.on_doer) == (alike.on_target, alike.on_doer)
    return is_sure and marks and effect.traced == [it for it in alike.traced if it < count]


def _is_settled(effect: Effect) -> bool:
    """A move that never tells is given two batches, since it may do so on one face of a d20."""
    count = len(effect.changes)
    if count % BATCH:
        return False
    hits = max(count - effect.changes.count(0), len(effect.traced))
    return hits >= _ENOUGH_HITS or (count > BATCH and not hits)
