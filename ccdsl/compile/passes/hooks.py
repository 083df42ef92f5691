"""Inline the conditions of the game's own rules into the events that they hook.

Such a rule is asked about every event and seldom applies. With its conditions tested in place, the
stage starts at the first rule that may apply, and is skipped if there is none.
"""

import itertools
import math
from collections.abc import Sequence

import attrs

from ccdsl.compile.passes.building import (
    SUBJECT,
    all_of,
    any_of,
    call,
    const,
    dot,
    either,
    index,
    local,
    negation,
)
from ccdsl.compile.passes.effects import ACTING, EVENT_STAGES, Effects
from ccdsl.engine.actions.answering import is_directed
from ccdsl.engine.state.fields import read, reader_of
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import RuleDef
from ccdsl.model.types import UNKNOWN, YES_NO

_MOST_CASES = 4


class HookInliner:
    def __init__(self, effects: Effects, looks_inside: bool = True) -> None:
        """One that `looks_inside` also skips a rule whose statements would all do nothing."""
        self._effects, self._looks_inside = effects, looks_inside

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if not isinstance(function, ir.EventFunction):
            return function
        gates = map(self._gate, (f"{name} {function.event.key}" for name in EVENT_STAGES))
        return attrs.evolve(function, gates=tuple(filter(None, gates)))

    def _gate(self, stage: str) -> ir.Gate | None:
        rules = self._effects.game_rules(stage)
        tests = tuple(self._test(rule) or const(True) for rule in rules)
        owned = (it.rule.position for it in self._effects.rules_of(stage) if it.rule.owner)
        earliest = min(owned, default=math.inf)
        count = sum(it.rule.position <= earliest for it in rules)
        return ir.Gate(stage, tests[:count], tests[count:]) if rules else None

    def _test(self, rule: ir.RuleFunction) -> ir.Expr | None:
        """Return what must hold for a rule to do anything, as far as it can be tested twice."""
        tests = [ir.Inlined(YES_NO, it.test, it.span, rule.label) for it in rule.guards]
        replaces = rule.rule.stage.startswith("instead of")  # It does that even with nothing.
        return self._needed(rule, tests, rule.body if self._looks_inside and not replaces else ())

    def _needed(
        self, rule: ir.RuleFunction, tests: Sequence[ir.Expr], body: ir.Block
    ) -> ir.Expr | None:
        """The same for a block that depends on some tests."""
        known = list(itertools.takewhile(self._is_repeatable, tests))
        match tests[len(known) :], body:
            case [ir.Call(function="offer"), *_], _:
                known.append(call(is_directed))
            case [], [_, *_] if all(isinstance(it, ir.If) and not it.otherwise for it in body):
                each = [
                    self._needed(rule, _terms(condition, node.span, rule.label), block)
                    for node in body
                    if isinstance(node, ir.If)
                    for condition, block in node.branches
                ]
                known += [any_of(*filter(None, each))] * (all(each) and len(each) <= _MOST_CASES)
        return all_of(*known) if known else None

    def reader(self, key: str) -> ir.Function | None:
        """Make a field's reader test the conditions of its one modifier, if those go by `me`."""
        stage = f"field {key}"
        match self._effects.rules_of(stage):
            case [ir.RuleFunction(rule=RuleDef(anchor=("me", _))) as rule]:
                guards = (ir.rewrite(guard, _holder_as_subject) for guard in rule.guards)
                gate = self._test(attrs.evolve(rule, guards=tuple(guards), body=()))
            case _:
                return None
        # While the modifier runs, its conditions see the field unmodified.
        if not gate or self._effects.may(reader_of(key), gate):
            return None
        stored = ir.Read(UNKNOWN, SUBJECT, const(key), modified=False)
        # The conditions might be refused, so they are not tried where the modifier may be ignored.
        may_hold = any_of(local("unmodified fields"), gate)
        applies = all_of(index(local(f"stage {stage}"), SUBJECT), may_hold)
        is_idle = all_of(dot(SUBJECT, "takes_turns"), negation(applies))
        value = either(is_idle, stored, call(read, SUBJECT, const(key)))
        span = rule.rule.header
        return ir.Function(
            reader_of(key), rule.label, span, (ir.SUBJECT,), (ir.Return(span, value),)
        )

    def _is_repeatable(self, test: ir.Expr) -> bool:
        is_slow = any(isinstance(node, ir.Each) for node in ir.walk(test))  # To do twice.
        return not (is_slow or ir.mentions(test)[ir.THIS] or self._effects.may(ACTING, test))


def _terms(condition: ir.Expr, span: Span, label: str) -> list[ir.Expr]:
    if isinstance(condition, ir.Call) and condition.function == "offer":
        return [condition]
    return [ir.Inlined(YES_NO, condition, span, label)]


def _holder_as_subject(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Holder(thing=ir.Local(name=ir.THIS)):
            return attrs.evolve(SUBJECT, type=node.type)
    return node
