"""Inline the conditions of the game's own rules into the events that they hook.

Such a rule is asked about every event and seldom applies. With its conditions tested in place, the
stage is skipped unless one of them holds or somebody's own rule is there too.
"""

import itertools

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
from ccdsl.engine.state.fields import read, reader_of
from ccdsl.model import ir
from ccdsl.model.ruleset import RuleDef
from ccdsl.model.types import UNKNOWN, YES_NO


class HookInliner:
    def __init__(self, effects: Effects) -> None:
        self._effects = effects

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if not isinstance(function, ir.EventFunction):
            return function
        gates = []
        for stage in (f"{name} {function.event.key}" for name in EVENT_STAGES):
            tests = list(map(self._test, self._effects.game_rules(stage)))
            if tests and all(tests):
                gates.append((stage, tuple(filter(None, tests))))
        return attrs.evolve(function, gates=tuple(gates))

    def _test(self, rule: ir.AnyFunction | None) -> ir.Expr | None:
        """Return what must hold for a rule to do anything, as far as it can be tested twice."""
        if not isinstance(rule, ir.RuleFunction):
            return None
        guards = itertools.takewhile(self._is_repeatable, rule.guards)
        tests = tuple(ir.Inlined(YES_NO, guard.test, guard.span, rule.label) for guard in guards)
        return all_of(*tests) if tests else None

    def reader(self, key: str) -> ir.Function | None:
        """Make a field's reader test the conditions of its one modifier, if those go by `me`."""
        stage = f"field {key}"
        match self._effects.rules_of(stage):
            case [ir.RuleFunction(rule=RuleDef(anchor=("me", _))) as rule]:
                guards = (ir.rewrite(guard, _holder_as_subject) for guard in rule.guards)
                gate = self._test(attrs.evolve(rule, guards=tuple(guards)))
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

    def _is_repeatable(self, guard: ir.Guard) -> bool:
        return not (ir.mentions(guard)[ir.THIS] or self._effects.may(ACTING, guard))


def _holder_as_subject(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Holder(thing=ir.Local(name=ir.THIS)):
            return attrs.evolve(SUBJECT, type=node.type)
    return node
