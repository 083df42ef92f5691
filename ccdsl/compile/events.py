"""Emitting an event as one function, with its five stages in line."""

from __future__ import annotations

import ast

from ccdsl.compile.building import Code
from ccdsl.compile.statements import StatementEmitter, size, stops
from ccdsl.engine.actions.reactions import ACTION
from ccdsl.engine.bookkeeping import RESETS, WATCHES
from ccdsl.limits import MAX_DEPTH
from ccdsl.model import ir
from ccdsl.model.ruleset import BUILT_IN_EVENTS, PERIODS, EventDef, SlotDef, blank
from ccdsl.model.types import NUMBER

STATEMENTS_A_STEP = 8  # So that a huge body cannot be run a million times.


class EventEmitter(StatementEmitter):
    def nested(
        self, body: Code, steps: int, cleanup: Code | None = None, is_action: bool = False
    ) -> Code:
        """Count the body towards the limits on depth and steps."""

        def depth() -> ast.expr:
            return self.attribute("game", "depth")

        too_deep = self.operation(depth(), ">", self.constant(MAX_DEPTH))
        too_long = self.operation(self.attribute("game", "steps"), "<", self.constant(0))
        refuse = [self.do(self.call(self.attribute("game", "exceeded")))]
        guarded = [self.when(self.logic("or", too_deep, too_long), refuse), *body]
        catch = ("CancelAction", [self.returning()]) if is_action else None
        return [
            self.increase(self.attribute("game", "steps"), -steps),
            self.increase(depth(), 1),
            self.attempt(guarded, [self.increase(depth(), -1), *(cleanup or [])], catch),
        ]

    def event(self, node: ir.EventFunction) -> Code:
        event = node.event
        roles = [f"role {role.index}" for role in event.roles]
        rest = [
            self.constant(blank(slot.type)) for slot in list(event.slots.values())[len(roles) :]
        ]
        given = [
            self.either(
                self._is_omitted(role.index), self.constant(blank(role.type)), self.name(name)
            )
            if role.has_default
            else self.name(name)
            for role, name in zip(event.roles, roles, strict=True)
        ]
        setup = [self.assign(ir.EVENT, self.list_of([self.constant(None), *given, *rest]))]
        cleanup: Code = []
        if event.key in self.ruleset.tracked_events:
            setup.append(self.assign("around", self.item("running", self.constant(event.key))))
            setup.append(self.assign(self.item("running", self.constant(event.key)), ir.EVENT))
            cleanup.append(self.assign(self.item("running", self.constant(event.key)), "around"))
        if event.key in self.ruleset.tracked_events or event.is_action:
            self._keep_steps(event, setup, cleanup)
        if self.traced:
            setup.append(
                self.assign("outer", self.trace("enter_event", self.constant(event), ir.EVENT))
            )
            cleanup.append(self.do(self.trace("leave", "outer")))
        stages = [
            *self._begin(node),
            *self._note_doer(event),
            *self._note_action(event),
            *self._prepare(event),
            *self._body(node),
            *self._conclude(event),
        ]
        steps = 1 + size(node.body) // STATEMENTS_A_STEP
        body = [*setup, *self.nested(stages, steps, cleanup, event.is_action)]
        return self.function(node.name, [*[ir.THIS] * node.has_this, *roles, "asked"], body)

    def _keep_steps(self, event: EventDef, setup: Code, cleanup: Code) -> None:
        """Enter the event among the running action's steps. An action begins its own."""
        setup.append(self.assign("steps", self.attribute("game", "action_steps")))
        if event.key in self.ruleset.tracked_events:
            key = self.constant(event.key)
            setup.append(self.assign("latest", self.call(self.attribute("steps", "get"), key)))
            setup.append(self.assign(self.item("steps", key), ir.EVENT))
            cleanup.append(self.assign(self.item("steps", key), "latest"))
        if event.is_action:
            setup.append(self.assign(self.attribute("game", "action_steps"), self.empty_map()))
            cleanup.append(self.assign(self.attribute("game", "action_steps"), "steps"))

    def _creature_roles(self, event: EventDef) -> list[SlotDef]:
        things = (role for role in event.roles if role.type.required.tag == "thing")
        return [role for role in things if self.ruleset.shapes[role.type.required.name].is_creature]

    def _note_doer(self, event: EventDef) -> Code:
        """A command belongs to its `by` creature or, with no such role, the one it is about."""
        by, roles = event.role("by"), self._creature_roles(event)
        if by:
            roles = [by] if by in roles else []
        if not roles or not (by or event.is_action or event.key in BUILT_IN_EVENTS):
            return []
        outermost = self.operation(self.attribute("game", "depth"), "==", self.constant(1))
        note = self.assign(self.attribute("game", "doer"), self.slot(roles[0]))
        return [self.when(self.logic("and", self.name("asked"), outermost), [note])]

    def _note_action(self, event: EventDef) -> Code:
        by = event.role("by")
        if not (event.is_action and by):
            return []
        entry = self.item(self.attribute("game", "action_steps"), self.constant(ACTION))
        return [self.assign(entry, self.list_of([self.constant(event.name), self.slot(by)]))]

    def _is_omitted(self, index: int) -> ast.expr:
        return self.operation(f"role {index}", "is", self.constant(...))

    def slot(self, slot: SlotDef | int) -> ast.expr:
        return self.item(ir.EVENT, self.constant(slot if isinstance(slot, int) else slot.index))

    def _hooks(self, stage: str) -> ast.expr:
        return self.item(
            f"stage {stage}", self.tuple_of(list(map(self.slot, self.ruleset.stages[stage])))
        )

    def _if_hooked(self, stage: str, body: Code) -> Code:
        """Run the body with `hooks` set, if any rule concerns this event. No rule, no code."""
        if stage not in self.ruleset.stages:
            return []
        found = [self.assign("hooks", self._hooks(stage)), self.when(self.name("hooks"), body)]
        return [self.when(self.attribute(f"stage {stage}", "armed"), found)]

    def _each_hook(self, answered: Code) -> ast.stmt:
        call = self.call("hook", "owner", ir.EVENT)
        run = self.when(call, answered) if answered else self.do(call)
        return self.loop(self.tuple_of(["hook", "owner"]), self.name("hooks"), [run])

    def _begin(self, node: ir.EventFunction) -> Code:
        """Fill in omitted roles, turn bare names into someone's copies, and set the state."""
        code: Code = []
        for default in node.defaults:
            assert isinstance(default.place, ir.Slot)
            code.append(self.when(self._is_omitted(default.place.index), self.block((default,))))
        code += self._overrule("overrule_roles", node.event)
        by = node.event.role("by")
        for role in node.event.roles if by and by.type.required.tag == "thing" else ():
            of = role.type.required
            if by and of.tag == "thing" and not self.ruleset.shapes[of.name].is_creature:
                unheld = self.operation(
                    self.attribute(self.slot(role), "me"), "is", self.constant(None)
                )
                test = self.logic("and", self.slot(role), unheld)
                in_hand = self.call("in_hand", self.slot(role), self.slot(by))
                code.append(self.when(test, [self.assign(self.slot(role), in_hand)]))
        return [*code, *self.block(node.states)]

    def _overrule(self, operation: str, event: EventDef) -> Code:
        overrule = self.do(self.call(operation, self.constant(event), ir.EVENT))
        return [self.when(self.attribute("game", "direction"), [overrule])] * self.heeds_overrules

    def _prepare(self, event: EventDef) -> Code:
        """Run `forbid`, roll any dice given for numbers, then run `modify` and `before`."""
        gives_reason = self.operation("reason", "is not", self.constant(None))
        forbids = self.logic("and", gives_reason, self.call("forbidden", "hook", "reason", "asked"))
        ask = [self.assign("reason", self.call("hook", "owner", ir.EVENT))]
        ask.append(self.when(forbids, [self.returning()]))
        each = self.loop(self.tuple_of(["hook", "owner"]), self.name("hooks"), ask)
        code = self._if_hooked(f"forbid {event.key}", [each])
        for role in event.roles:
            if role.type.required == NUMBER:
                is_dice = self.negation(self.is_int(self.slot(role)))
                is_dice = self.logic(
                    "and", is_dice, self.operation(self.slot(role), "is not", self.constant(None))
                )
                code.append(
                    self.when(
                        is_dice, [self.do(self.pending(self.name(ir.EVENT), event, role.index))]
                    )
                )
        code += self._if_hooked(
            f"modify {event.key}", [self.do(self.call("modify", "hooks", ir.EVENT))]
        )
        code += self._overrule("overrule_state", event)
        return code + self._if_hooked(f"before {event.key}", self._before(event))

    def _before(self, event: EventDef) -> Code:
        """A rule may cancel the event, or end the action under way by putting its doer out."""
        by = event.role("by")
        if not (by and by in self._creature_roles(event)):
            return [self._each_hook([self.returning()])]
        fell = self.logic("and", self.name("able"), self.call("end_if_felled", "able"))
        ends = self.logic("or", self.call("hook", "owner", ir.EVENT), fell)
        each = self.tuple_of(["hook", "owner"])
        return [
            self.assign("able", self.call("able_doer", self.slot(by))),
            self.loop(each, self.name("hooks"), [self.when(ends, [self.returning()])]),
        ]

    def _body(self, node: ir.EventFunction) -> Code:
        body = self.breakable(node.body)
        if stops(node.body):
            body = [self.loop("once", self.constant((None,)), body)]
        replace = [self.assign("replaced", self.constant(True)), self.breaking()]
        instead = self._if_hooked(f"instead of {node.event.key}", [self._each_hook(replace)])
        if not instead:
            return body
        unless_replaced = self.when(self.negation(self.name("replaced")), body)
        return [self.assign("replaced", self.constant(False)), *instead, unless_replaced]

    def _conclude(self, event: EventDef) -> Code:
        code = [self.do(self.trace("happened"))] if self.traced else []
        code.append(
            self.when(
                self.item("world", self.constant(WATCHES.key)), [self.do(self.call("review"))]
            )
        )
        if event.key in self.ruleset.tracked_events and event.key not in PERIODS:
            is_awaited = self.operation(self.constant(RESETS[event.key].key), "in", "world")
            renew = self.do(self.call("renew", self.constant(event.key), ir.EVENT))
            code.append(self.when(is_awaited, [renew]))
        code += self._if_hooked(f"on {event.key}", [self._each_hook([])])
        code += [self.do(self.trace("conclude", ir.EVENT))] * self.traced
        if event.key in self.ruleset.tracked_events:
            # It stays readable, unless it ran within another of its name in this same action.
            is_inner = self.logic(
                "and", self.name("latest"), self.operation("latest", "is", "around")
            )
            code.append(self.when(self.negation(is_inner), [self.assign("latest", ir.EVENT)]))
        return [*code, self.returning(ir.EVENT)]
