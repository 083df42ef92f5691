"""Lower an event to a plain function, with its five stages in line. Every variant needs this."""

from collections.abc import Callable, Iterator
from functools import partial

from ccdsl.compile.passes.building import (
    EVENT,
    GAME,
    NONE,
    WORLD,
    all_of,
    any_of,
    call,
    const,
    dot,
    either,
    index,
    local,
    negation,
    test,
    when,
)
from ccdsl.compile.passes.exits import without_exits
from ccdsl.compile.units import Variant, heeds_overrules
from ccdsl.engine.actions import dice_rolls, overrules, performing, reactions
from ccdsl.engine.bookkeeping import RESETS, WATCHES
from ccdsl.engine.state import holdings, renewals, resets
from ccdsl.engine.time import timers
from ccdsl.engine.values import modifiers
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import BUILT_IN_EVENTS, PERIODS, Ruleset, SlotDef, blank
from ccdsl.model.types import UNKNOWN

HOOKS = "hooks "  # With a stage's name, the local that holds its hooks.
ASKED = local("asked")
_STEPS, _OMITTED = dot(GAME, "action_steps"), const(...)
Statements = Iterator[ir.Statement]


def lower_event(ruleset: Ruleset, variant: Variant, function: ir.AnyFunction) -> ir.AnyFunction:
    if not isinstance(function, ir.EventFunction):
        return function
    return _Lowering(ruleset, variant, function).function()


def review_timers(span: Span) -> ir.Statement:
    """The operation's own first test is made here too, as a call may need an event's frame."""
    is_due = all_of(index(WORLD, const(WATCHES.key)), negation(local("lasting")))
    return when(span, is_due, ir.Do(span, call(timers.review)))


class _Lowering:
    def __init__(self, ruleset: Ruleset, variant: Variant, node: ir.EventFunction) -> None:
        self.ruleset, self.variant, self.node = ruleset, variant, node
        self.event, self.key, self.span = node.event, node.event.key, node.event.span
        self.do, self.store = partial(ir.Do, self.span), partial(ir.Store, self.span)
        self.when, self.cancel = partial(when, self.span), ir.Return(self.span, NONE)
        self.is_tracked = self.key in ruleset.tracked_events
        self.watches = local(f"watches before {self.key}")
        by = node.event.role("by")
        self.by = by if by and by.type.required.tag == "thing" else None

    def function(self) -> ir.Function:
        node, event = self.node, self.event
        values = ir.Record(UNKNOWN, (NONE, *map(self.initial, event.slots.values())))
        stages = (*self.begin(), *self.prepare(), *self.body(), *self.conclude())
        steps = 1 + ir.size(node.body) // ir.STATEMENTS_A_STEP
        has_source = node.has_this and node.may_harm
        terms = steps, node.may_harm, has_source
        frame = ir.Frame(self.span, stages, ((event, EVENT),), *terms, is_action=event.is_action)
        watching = [self.store(self.watches, index(WORLD, const(WATCHES.key)))] * node.is_awaited
        body = self.store(EVENT, values), *watching, frame, *self.finish()
        roles = (ir.role_name(role.index) for role in event.roles)
        parameters = *[ir.THIS] * node.has_this, *roles, ASKED.name
        result = ir.Return(self.span, EVENT)
        return ir.Function(
            node.name, event.label, self.span, parameters, (*body, result), event=event
        )

    def slot(self, slot: SlotDef) -> ir.Slot:
        return ir.Slot(slot.type, EVENT, self.event, slot.index)

    def initial(self, slot: SlotDef) -> ir.Expr:
        given, unset = local(ir.role_name(slot.index)), const(blank(slot.type))
        if slot.has_default:
            return either(test("is", given, _OMITTED), unset, given)
        return given if slot.form == "role" else unset

    def begin(self) -> Statements:
        """Fill in omitted roles, turn bare names into someone's copies, and set the state."""
        event = self.event
        for default in self.node.defaults:
            assert isinstance(default.place, ir.Slot)
            yield self.when(test("is", local(ir.role_name(default.place.index)), _OMITTED), default)
        yield from self.overrule(overrules.overrule_roles)
        for tool in map(self.slot, self.ruleset.held_roles(event)):
            assert self.by
            in_hand = self.store(tool, call(holdings.in_hand, tool, self.slot(self.by)))
            yield self.when(call(holdings.is_unheld, tool, self.slot(self.by)), in_hand)
        yield from self.node.states
        if doer := self.doer():
            is_command = all_of(ASKED, test("==", dot(GAME, "depth"), const(1)))
            yield self.when(is_command, self.store(dot(GAME, "doer"), self.slot(doer)))
        if event.is_action and (by := event.role("by")):
            action = ir.Record(UNKNOWN, (const(event.name), self.slot(by)))
            yield self.store(index(_STEPS, const(reactions.ACTION)), action)

    def doer(self) -> SlotDef | None:
        """A command belongs to its `by` creature or, with no such role, the one it is about."""
        event = self.event
        roles = [role for role in event.roles if self.ruleset.is_creature(role.type.required)]
        if by := event.role("by"):
            return by if by in roles else None
        return roles[0] if roles and (event.is_action or self.key in BUILT_IN_EVENTS) else None

    def overrule(self, operation: Callable[..., object]) -> Statements:
        if heeds_overrules(self.variant):
            overrule = self.do(call(operation, const(self.event), EVENT))
            yield self.when(dot(GAME, "direction"), overrule)

    def hooked(self, name: str, run: Callable[[ir.Expr, ir.Expr], ir.Statement]) -> Statements:
        """Run a stage's hooks, if any rule concerns this event. No rule, no code."""
        if (stage := f"{name} {self.key}") not in self.ruleset.stages:
            return
        cache, hooks = local(f"stage {stage}"), local(HOOKS + stage)
        slots = list(self.event.slots.values())
        subjects = tuple(self.slot(slots[anchor - 1]) for anchor in self.ruleset.stages[stage])
        key = subjects[0] if len(subjects) == 1 else ir.Items(UNKNOWN, subjects)
        find, owned = self.store(hooks, index(cache, key)), self.node.owned_stages
        if not (gate := next((it for it in self.node.gates if it.stage == stage), None)):
            is_armed = const(True) if stage in self.node.armed_stages else dot(cache, "armed")
            yield self.when(is_armed, find, self.when(hooks, run(hooks, const(0))))
            return
        start = local(f"start of {stage}")
        first: ir.Expr = const(len(gate.leading))
        for place, condition in reversed(list(enumerate(gate.leading))):
            first = either(condition, const(place), first)
        yield self.store(start, first)
        may_apply = any_of(test("<", start, const(len(gate.leading))), *gate.trailing)
        if owned is not None and stage not in owned:
            yield self.when(may_apply, find, run(hooks, start))
            return
        count = ir.Call(UNKNOWN, "count", (hooks,))
        has_others = test(">", count, const(len(gate.leading) + len(gate.trailing)))
        is_due = any_of(has_others, may_apply) if gate.trailing else test(">", count, start)
        yield from (find, self.when(is_due, run(hooks, start)))

    def run(self, operation: Callable[..., object], hooks: ir.Expr, start: ir.Expr) -> ir.Do:
        return self.do(call(operation, hooks, start, EVENT))

    def prepare(self) -> Statements:
        """Run `forbid`, roll any dice given for numbers, then run `modify` and `before`."""

        def cancel_if(
            operation: Callable[..., object], last: ir.Expr, hooks: ir.Expr, start: ir.Expr
        ) -> ir.If:
            return self.when(call(operation, hooks, start, EVENT, last), self.cancel)

        yield from self.hooked("forbid", partial(cancel_if, performing.forbids, ASKED))
        roller = self.slot(self.by) if self.by else NONE
        for value in (self.slot(role) for role in self.event.roles if role.takes_dice):
            is_amount = value.type.required.tag == "amount"
            roll = call(dice_rolls.roll_amount if is_amount else dice_rolls.roll, value, roller)
            yield self.when(call(dice_rolls.is_dice, value), self.store(value, roll))
        yield from self.hooked("modify", partial(self.run, modifiers.modify))
        yield from self.overrule(overrules.overrule_state)
        doer = roller if self.by and self.by is self.doer() else NONE
        yield from self.hooked("before", partial(cancel_if, reactions.interrupts, doer))

    def body(self) -> Statements:
        body = without_exits(self.node.body, ir.Stop, local(f"{self.key} goes on"))
        replaced = local(f"{self.key} is replaced")

        def offer(hooks: ir.Expr, start: ir.Expr) -> ir.Store:
            return self.store(replaced, call(performing.replaces, hooks, start, EVENT))

        if instead := tuple(self.hooked("instead of", offer)):
            body = (
                self.store(replaced, const(False)),
                *instead,
                self.when(negation(replaced), *body),
            )
        yield from body

    def trace(self, method: str, *arguments: ir.Expr) -> Statements:
        if self.variant == "traced":
            yield self.do(ir.Invoke(UNKNOWN, dot(dot(GAME, "trace"), method), arguments))

    def conclude(self) -> Statements:
        key = const(self.key)
        yield from self.trace("happened")
        if self.node.is_watched:
            yield review_timers(self.span)
        if self.is_tracked and self.node.is_renewing and self.key not in PERIODS:
            is_awaited = test("in", const(RESETS[self.key].key), WORLD)
            yield self.when(is_awaited, self.do(call(resets.renew, key, EVENT)))
        if self.key in self.ruleset.resetting:
            yield self.do(call(renewals.reset_on, key, EVENT))
        yield from self.hooked("on", partial(self.run, performing.respond))
        if self.node.is_awaited:
            awaited = call(timers.end_awaiting, self.watches, key, EVENT)
            yield self.when(all_of(self.watches, negation(local("unawaited"))), self.do(awaited))
        yield from self.trace("conclude", EVENT)

    def finish(self) -> Statements:
        """It stays readable, unless it ran within another of its name in this same action."""
        key = const(self.key)
        keep, around = self.store(index(_STEPS, key), EVENT), index(local("running"), key)
        if self.is_tracked and self.event.is_action:
            yield keep
        elif self.is_tracked:
            latest = ir.Running(UNKNOWN, self.key, or_finished=True)
            yield self.when(any_of(test("is", around, NONE), test("is not", latest, around)), keep)
