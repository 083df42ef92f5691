"""Emitting whole functions: defines, and rules with their guards."""

from __future__ import annotations

import ast

from ccdsl.compile.building import Code
from ccdsl.compile.events import STATEMENTS_A_STEP, EventEmitter
from ccdsl.compile.statements import size
from ccdsl.engine.bookkeeping import LIVE
from ccdsl.model import ir
from ccdsl.model.ruleset import RuleDef


class FunctionEmitter(EventEmitter):
    def emit(self, node: ir.AnyFunction) -> Code:
        self.stop = self.returning
        self.within = node.event if isinstance(node, ir.EventFunction) else None
        if isinstance(node, ir.EventFunction):
            self.label = node.event.label
            with self.at(node.event.span):
                return self.event(node)
        self.label = node.label
        if isinstance(node, ir.RuleFunction):
            with self.at(node.rule.header):
                return self._rule(node)
        with self.at(node.span):
            self.calls_out = False
            body = self.block(node.body)
            body = self.nested(body, 1) if node.nests and self.calls_out else body
            return self.function(node.name, node.parameters, body)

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
        if size(node.body) > STATEMENTS_A_STEP:
            body = [*self.spend(size(node.body) // STATEMENTS_A_STEP), *body]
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
            word: self.item(self.attribute(thing, "data"), self.constant(LIVE.key))
            for word, thing in whose.items()
        }
        if rule.anchor is None:
            return [live["this"]] if is_creature else [live["this"], live["me"]]
        word, slot = rule.anchor
        tests = [live["this"]] if word == "me" and not is_creature else []
        if stage in ("before", "instead of", "on") and (subject, slot) in self.ruleset.reassigned:
            tests.append(self.operation(self.slot(slot), "is", whose[word]))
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
