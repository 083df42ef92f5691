"""Emitting whole functions: defines, rules, and events with their five stages."""

from __future__ import annotations

import ast

from ccdsl.check import ir
from ccdsl.check.model import EventDef, RuleDef, SlotDef, blank
from ccdsl.check.types import NUMBER
from ccdsl.compile.building import Code
from ccdsl.compile.statements import StatementEmitter, size, stops
from ccdsl.engine.things import LIVE, WATCHES
from ccdsl.limits import MAX_DEPTH

_STATEMENTS_A_STEP = 8  # So that a huge body cannot be run a million times.


class FunctionEmitter(StatementEmitter):
    def emit(self, node: ir.AnyFunction) -> Code:
        self.stop = self.returning
        if isinstance(node, ir.EventFunction):
            self.label = f"{'action' if node.event.is_action else 'event'} {node.event.name}"
            with self.at(node.event.span):
                return self._event(node)
        self.label = node.label
        if isinstance(node, ir.RuleFunction):
            with self.at(node.rule.header):
                return self._rule(node)
        with self.at(node.span):
            self.calls_out = False
            body = self.block(node.body)
            body = self._nested(body, 1) if node.nests and self.calls_out else body
            return self.function(node.name, node.parameters, body)

    def _nested(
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

    def _rule(self, node: ir.RuleFunction) -> Code:
        rule = node.rule
        stage, _, subject = rule.stage.rpartition(" ")
        self.name_slots(self.ruleset.events[subject] if stage == "modify" else None, subject)
        tests = self._still_applies(rule, stage, subject) if rule.owner and stage != "field" else []
        code = [self.when(self.negation(test), [self.returning()]) for test in tests]
        handled = stage == "instead of"
        if handled:
            self.stop = lambda: self.returning(self.constant(True))
        body = self.block(node.body)
        if size(node.body) > _STATEMENTS_A_STEP:
            body = [*self.spend(size(node.body) // _STATEMENTS_A_STEP), *body]
        if self.traced:
            enter = self.assign("outer", self.trace("enter_rule", self.constant(rule), ir.THIS))
            body = [enter, self.attempt(body, [self.do(self.trace("leave", "outer"))])]
        body += [self.stop()] * handled
        guards = [self._guard(node, guard) for guard in node.guards]
        quiet = next((at for at, guard in enumerate(node.guards) if guard.fires), len(guards))
        rest = self._once_at_a_time(node, [*guards[quiet:], *body])
        return self.function(rule.function, node.parameters, [*code, *guards[:quiet], *rest])

    def _still_applies(self, rule: RuleDef, stage: str, subject: str) -> list[ast.expr]:
        """An earlier rule of the stage may have taken this thing away, or redirected the event."""
        is_creature = self.ruleset.shapes[rule.owner or ""].is_creature
        whose = {"this": self.name(ir.THIS), "me": self.attribute(ir.THIS, "me")}
        live = {
            word: self.item(self.attribute(thing, "data"), self.constant(LIVE))
            for word, thing in whose.items()
        }
        if rule.anchor is None:
            return [live["this"]] if is_creature else [live["this"], live["me"]]
        word, slot = rule.anchor
        tests = [live["this"]] if word == "me" and not is_creature else []
        if stage in ("before", "instead of", "on") and (subject, slot) in self.ruleset.reassigned:
            tests.append(self.operation(self._value(slot), "is", whose[word]))
        return tests

    def _guard(self, node: ir.RuleFunction, guard: ir.Guard) -> ast.stmt:
        with self.at(guard.span):
            return self.when(
                self.negation(self.expression(guard.test)), self._pass_over(node, guard)
            )

    def _pass_over(self, node: ir.RuleFunction, guard: ir.Guard | None = None) -> Code:
        if not self.traced:
            return [self.returning()]
        span, reason = (
            (guard.span, guard.failure) if guard else (node.rule.header, "it was already running")
        )
        facts = (
            self.constant(node.rule),
            self.name(ir.THIS),
            self.constant(span),
            self.constant(reason),
        )
        return [self.do(self.trace("passed_over", *facts)), self.returning()]

    def _once_at_a_time(self, node: ir.RuleFunction, body: Code) -> Code:
        if node.busy_key is None:
            return body
        return [
            self.assign("copy", self.tuple_of([ir.THIS, self.constant(node.busy_key)])),
            self.when(self.operation("copy", "in", "busy"), self._pass_over(node)),
            self.do(self.call(self.attribute("busy", "add"), "copy")),
            self.attempt(body, [self.do(self.call(self.attribute("busy", "discard"), "copy"))]),
        ]

    def _event(self, node: ir.EventFunction) -> Code:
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
        if self.traced:
            setup.append(
                self.assign("outer", self.trace("enter_event", self.constant(event), ir.EVENT))
            )
            cleanup.append(self.do(self.trace("leave", "outer")))
        stages = [
            *self._begin(node),
            *self._prepare(event),
            *self._body(node),
            *self._conclude(event),
        ]
        steps = 1 + size(node.body) // _STATEMENTS_A_STEP
        body = [*setup, *self._nested(stages, steps, cleanup, event.is_action)]
        return self.function(node.name, [*[ir.THIS] * node.has_this, *roles, "asked"], body)

    def _is_omitted(self, index: int) -> ast.expr:
        return self.operation(f"role {index}", "is", self.constant(...))

    def _value(self, slot: SlotDef | int) -> ast.expr:
        return self.item(ir.EVENT, self.constant(slot if isinstance(slot, int) else slot.index))

    def _hooks(self, stage: str) -> ast.expr:
        return self.item(
            f"stage {stage}", self.tuple_of(list(map(self._value, self.ruleset.stages[stage])))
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
        by = node.event.role("by")
        for role in node.event.roles if by and by.type.required.tag == "thing" else ():
            of = role.type.required
            if by and of.tag == "thing" and not self.ruleset.shapes[of.name].is_creature:
                unheld = self.operation(
                    self.attribute(self._value(role), "me"), "is", self.constant(None)
                )
                test = self.logic("and", self._value(role), unheld)
                in_hand = self.call("in_hand", self._value(role), self._value(by))
                code.append(self.when(test, [self.assign(self._value(role), in_hand)]))
        return [*code, *self.block(node.states)]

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
                is_dice = self.negation(self.is_int(self._value(role)))
                is_dice = self.logic(
                    "and", is_dice, self.operation(self._value(role), "is not", self.constant(None))
                )
                code.append(
                    self.when(
                        is_dice, [self.do(self.pending(self.name(ir.EVENT), event, role.index))]
                    )
                )
        code += self._if_hooked(
            f"modify {event.key}", [self.do(self.call("modify", "hooks", ir.EVENT))]
        )
        if self.heeds_overrules:
            overrule = self.do(self.call("overrule", self.constant(event.key), ir.EVENT))
            code.append(self.when(self.attribute("game", "direction"), [overrule]))
        return code + self._if_hooked(f"before {event.key}", [self._each_hook([self.returning()])])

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
            self.when(self.item("world", self.constant(WATCHES)), [self.do(self.call("review"))])
        )
        code += self._if_hooked(f"on {event.key}", [self._each_hook([])])
        return [*code, self.returning(ir.EVENT)]
