"""Which moves a creature can make, and what each does at once."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property
from statistics import fmean

import attrs

from ccdsl.engine.bookkeeping import GIVER, LIVE, TIMER_COUNT, now
from ccdsl.engine.state import fields, resets
from ccdsl.engine.things import Thing
from ccdsl.tactics import moves
from ccdsl.tactics.moves import Aim, Form, Label, Move
from ccdsl.tactics.rig import Rig, area_size, full_health, health, side_of

BATCH = 20
_MOST_TRIALS = 100
_CLOSE_ENOUGH = 0.22  # The standard error as a share of the mean, were the dice not spread.
ENDLESS = 12  # A move that can be made this often in one turn is taken to cost nothing.
MOST_SAVING = 3  # In turns.

Budget = tuple[
    object, ...
]  # The values of a creature's fields that are spent and renewed by turns.
Use = tuple[Form, Label | None]
LeadUp = tuple["Option | None", ...]  # None stands for waiting until the next turn.


@attrs.define
class Effect:
    """What a move does when it is aimed at one sort of creature. Lists have an entry per trial."""

    changes: list[int] = attrs.Factory(list)  # In the target's health.
    raised: list[int] = attrs.Factory(list)  # A fallen target's health, or 0 if they stay out.
    own_loss: float = 0
    spill: float = 0  # The harm to other foes, less that to friends, as shares of their sides.
    spreads: bool = False  # Whether it does anything to the targets after the first.
    traced: list[int] = attrs.Factory(list)  # The trials in which it left something behind.
    on_target: set[str] = attrs.Factory(set)  # The shapes that it leaves there.
    on_doer: set[str] = attrs.Factory(set)
    settings: dict[str, object] = attrs.Factory(dict)  # The doer's fields that it sets.
    newcomers: set[str] = attrs.Factory(set)
    lasting: float = 0  # What it is worth in later turns. See `aftermath`.
    change: float = 0  # The mean of `changes`.
    _shares: dict[int, float] = attrs.Factory(dict)

    @property
    def harm(self) -> float:
        return max(-self.change, 0)

    def share_of(self, left: int) -> float:
        """Return the part of this much health that it takes, on average."""
        if left not in self._shares:
            self._shares[left] = fmean(min(-each, left) for each in self.changes) / left
        return self._shares[left]

    @property
    def heals(self) -> bool:
        return max(self.changes) > 0 or any(self.raised)


@attrs.define(eq=False, slots=False)
class Option:
    move: Move
    lead: Thing | None  # A target on whom it is allowed, or none for the doer.
    lead_up: LeadUp = ()  # What must come first.
    effects: dict[Thing | None, Effect] = attrs.Factory(dict)  # By the target's model.
    is_for_fallen: bool = False

    @cached_property
    def harm(self) -> float:
        harms = [each.harm for each in self.effects.values()]
        return fmean(harms) if harms and self.move.aim == "foe" else 0

    @property
    def is_idle(self) -> bool:
        effects = self.effects.values()
        return not any(it.harm or it.heals or it.lasting > 0 or it.spill > 0 for it in effects)

    @property
    def may_pay(self) -> bool:
        """A move with no target may be worth what it allows next."""
        return self.move.aim == "self" or not self.is_idle

    @cached_property
    def spreads(self) -> bool:
        return self.move.reach > 1 and (
            not self.harm or any(each.spreads for each in self.effects.values())
        )


class Survey:
    """Made and used during the doer's turn in the rig."""

    def __init__(self, rig: Rig, doer: Thing) -> None:
        self.rig, self.game, self.doer = rig, rig.game, doer

    def options(self, forms: list[Form]) -> tuple[list[Option], tuple[str, ...]]:
        """Also return the keys of the doer's budget."""
        things = moves.at_hand(self.game, self.doer)
        pairs = [(form, tool) for form in forms for tool in moves.uses(form, things)]
        found = {pair: list(self._allowed(*pair, ())) for pair in pairs}
        first = [option for options in found.values() for option in options]
        keys = self._budget_keys(first)
        for option in first:
            self._measure(option, keys)
        blocked = [pair for pair in pairs if not found[pair]]
        for lead_up, hopeful in self._lead_ups(first, keys, blocked):
            with self.rig.undone():
                self.replay(lead_up)
                later = {pair: list(self._allowed(*pair, lead_up)) for pair in hopeful}
            for pair, options in later.items():
                for option in options:
                    self._measure(option, keys)
                if options:
                    found[pair] = options
                    blocked.remove(pair)
        options = [each for options in found.values() for each in self._distinct(options)]
        return options, keys

    def _lead_ups(
        self, first: list[Option], keys: tuple[str, ...], blocked: list[Use]
    ) -> Iterator[tuple[LeadUp, list[Use]]]:
        """Yield what might allow a refused move, with the moves that are worth trying after it."""
        if blocked and (not keys or self.saves_up(keys)):
            yield from (((None,) * turns, blocked) for turns in range(1, MOST_SAVING + 1))
        strongest = max(first, key=lambda option: option.harm, default=None)
        armed = (each for each in first if each.harm and each.move.form.tool)
        if opener := next(armed, None):
            yield (opener,), blocked
        for option in first:
            tool, is_granted = option.move.tool, bool(option.move.form.event.owners)
            if strongest and not strongest.harm:
                hopeful = blocked
            elif any(each.traced for each in option.effects.values()):
                hopeful = [
                    (form, other)
                    for form, other in blocked
                    if (tool and other == tool) or (is_granted and form.event.owners)
                ]
            else:
                continue
            if hopeful:
                yield (option, None), hopeful

    def saves_up(self, keys: tuple[str, ...]) -> bool:
        """Tell whether what is left of one turn carries over to the next."""
        before = self.budget(keys)
        with self.rig.undone():
            self.rig.wait(self.doer)
            return self.budget(keys) != before

    def budget(self, keys: tuple[str, ...]) -> Budget:
        return tuple([self.doer.data.get(key) for key in keys])

    def set_budget(self, keys: tuple[str, ...], budget: Budget) -> None:
        for key, value in zip(keys, budget, strict=True):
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

    def _make(self, option: Option) -> bool:
        targets = self.rig.targets(option.move, self.doer, option.lead or self.doer)
        return self.rig.make(option.move, self.doer, targets)

    def spend(self, option: Option) -> bool:
        """Make a move, and keep only what it does to the figures of the doer and its things."""
        game = self.game
        self.rig.dice.begin(None)
        with self.rig.undone():
            self.stage(option.move.aim, option.lead or self.doer, option.is_for_fallen)
            mark = len(game.journal)
            is_allowed = self._make(option)
            own = [(t, k) for t, k, _ in game.journal[mark:] if t.me is self.doer and k != LIVE.key]
            kept = [(t, k, t.data.get(k)) for t, k in own if k not in game.ruleset.health_fields]
        for thing, key, value in kept:
            if isinstance(value, int | dict) and LIVE.of(thing):
                game.write(thing, key, value)
        return is_allowed

    def stage(self, aim: Aim, lead: Thing, is_fallen: bool = False) -> bool:
        """Wound a friend, so that healing has something to show."""
        if is_fallen:
            return lead is not self.doer and self.rig.fell(lead)
        if aim != "foe":
            share = 2 if aim == "self" else 3
            self.rig.set_health(lead, -(-full_health(self.game, lead) // share))
        return True

    def _leads(self, aim: Aim) -> list[Thing]:
        """Return one of each sort that such a move could be aimed at."""
        if aim == "self":
            return [self.doer]
        others = sorted(self.rig.others(self.doer, aim == "foe"), key=lambda it: it is self.doer)
        sorts: dict[Thing, Thing] = {}
        for one in others:
            sorts.setdefault(self.rig.model_of[one], one)
        return list(sorts.values())

    def _allowed(self, form: Form, tool: Label | None, lead_up: LeadUp) -> Iterator[Option]:
        aims: list[Aim] = ["foe", "friend"] if form.target or form.group else []
        if not form.needs_target:
            aims.append("self")
        for aim in aims:
            most = min(area_size(self.game), len(self.rig.others(self.doer, aim == "foe")))
            reaches = range(most, 0, -1) if form.group and aim != "self" else [1]
            states = [False, True] if aim == "friend" else [False]
            tries = (
                Option(
                    Move(form, tool, aim, reach), None if aim == "self" else lead, lead_up, {}, down
                )
                for down, reach, lead in itertools.product(states, reaches, self._leads(aim))
                if not (down and reach > 1)
            )
            option, is_harmful = next(filter(None, map(self._tried, tries)), (None, False))
            if option:
                yield option
                if option.move.reach > 1 and is_harmful:
                    yield attrs.evolve(option, move=attrs.evolve(option.move, reach=1), effects={})
            if is_harmful:
                return

    def _tried(self, option: Option) -> tuple[Option, bool] | None:
        """If the move is allowed, also tell whether it is seen to hurt a foe."""
        lead, clock = option.lead or self.doer, now(self.game.world)
        for trial in range(BATCH if option.move.aim == "foe" else 1):
            with self.rig.undone():
                if not self.stage(option.move.aim, lead, option.is_for_fallen):
                    return None
                before = health(self.game, lead)
                self.rig.dice.begin(trial, BATCH)
                if not self._make(option) or now(self.game.world) != clock:
                    return (option, False) if trial else None
                if option.move.aim == "foe" and health(self.game, lead) < before:
                    return option, True
                if not self.rig.dice.has_rolled:
                    break
        return option, False

    def _budget_keys(self, options: list[Option]) -> tuple[str, ...]:
        """Find the fields that moves change, and that change again by the next turn."""
        data, keys, seen = self.doer.data, set[str](), set[frozenset[str]]()
        plain = [key for key in self.doer.shape.fields if isinstance(data.get(key), int)]
        for option in options:
            with self.rig.undone():
                self.stage(option.move.aim, option.lead or self.doer, option.is_for_fallen)
                before = dict(data)
                self.rig.dice.begin(None)
                self._make(option)
                spent = {key: data[key] for key in plain if data[key] != before[key]}
                if spent and frozenset(spent) not in seen:
                    seen.add(frozenset(spent))
                    self.rig.wait(self.doer)
                    keys.update(key for key, value in spent.items() if data[key] != value)
        return tuple(sorted(keys - self.game.ruleset.health_fields))

    def _distinct(self, options: list[Option]) -> list[Option]:
        """Drop the single form of a move, unless its harm is shared out among its targets."""
        several = next((each for each in options if each.harm and each.move.reach > 1), None)
        if several is None:
            return options
        return [each for each in options if each is several or each.harm > several.harm * 1.2]

    def _measure(self, option: Option, keys: tuple[str, ...]) -> None:
        with self.rig.undone():
            self.replay(option.lead_up)
            for lead in self._leads(option.move.aim):
                with self.rig.undone():
                    is_staged = self.stage(option.move.aim, lead, option.is_for_fallen)
                    effect = self._effect(option.move, lead, keys) if is_staged else None
                if effect:
                    option.effects[None if option.lead is None else self.rig.model_of[lead]] = (
                        effect
                    )
            if option.move.aim == "friend" and any(each.heals for each in option.effects.values()):
                raised = self._raised(option)
                for effect in option.effects.values():
                    effect.raised = raised

    def _raised(self, option: Option) -> list[int]:
        game, lead, results = self.game, option.lead or self.doer, []
        if self.stage("friend", lead, is_fallen=True):
            for trial in range(BATCH):
                with self.rig.undone():
                    self.rig.dice.begin(trial, BATCH)
                    self.rig.make(option.move, self.doer, [lead])
                    results.append(0 if fields.is_out(game, lead) else max(health(game, lead), 1))
        return results

    def _effect(self, move: Move, lead: Thing, keys: tuple[str, ...]) -> Effect | None:
        game, rig, doer, effect = self.game, self.rig, self.doer, Effect()
        targets, side = rig.targets(move, doer, lead), side_of(game, doer)
        before = {one: health(game, one) for one in (doer, *rig.line_up)}
        totals = [
            sum(full_health(game, one) for one in rig.others(doer, foes)) for foes in (False, True)
        ]
        caught_others, ever_stood = set[bool](), False  # Whether the first target stood, each time.
        for trial in range(_MOST_TRIALS):
            with rig.undone():
                mark = len(game.journal)
                rig.dice.begin(trial, BATCH)
                if not rig.make(move, doer, targets) and not trial:
                    return None
                touched = {thing.me for thing, _, _ in game.journal[mark:]}
                changes = {
                    it: health(game, it) - was for it, was in before.items() if it in touched
                }
                effect.changes.append(changes.pop(lead, 0))
                effect.own_loss -= 0 if doer in targets else changes.pop(doer, 0)
                is_standing = not fields.is_out(game, lead)
                ever_stood |= is_standing
                for one, change in changes.items():
                    if one in targets:
                        if change:
                            caught_others.add(is_standing)
                    else:
                        is_foe = rig.sides[one] != side
                        effect.spill += (-change if is_foe else change) / max(totals[is_foe], 1)
                if is_standing and self._note_traces(effect, mark, lead, keys):
                    effect.traced.append(trial)
                if not rig.dice.has_rolled or _is_settled(effect.changes):
                    break
        # A move that goes on to the others only when the first has fallen does not spread.
        effect.spreads = ever_stood in caught_others
        effect.change = fmean(effect.changes)
        effect.own_loss /= len(effect.changes)
        effect.spill /= len(effect.changes)
        return effect

    def _note_traces(self, effect: Effect, mark: int, lead: Thing, keys: tuple[str, ...]) -> bool:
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
                    effect.on_doer.add(thing.shape.id)
            elif key == TIMER_COUNT.key:
                found |= not answers
            elif key == LIVE.key:
                found |= old is True and thing.me is lead
            elif key in thing.shape.fields and key not in game.ruleset.health_fields and new != old:
                if thing is lead and lead is not doer:
                    field = thing.shape.fields[key]
                    found |= not (field.resets or field.resets_on) and isinstance(new, int | str)
                elif thing is doer and key not in keys and isinstance(new, int | str):
                    settings[key] = new
        if settings and lead is doer and not found and not any(effect.changes):
            effect.settings, found = settings, True
        return found


def _is_settled(changes: list[int]) -> bool:
    count = len(changes)
    if count % BATCH:
        return False
    mean = fmean(changes)
    variance = fmean(each * each for each in changes) - mean * mean
    return variance / count <= (mean * _CLOSE_ENOUGH) ** 2
