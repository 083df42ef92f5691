"""Inline the conditions of the game's own rules into the events that they hook.

Such a rule is asked about every event and seldom applies. With its conditions tested in place, the
stage is skipped unless one of them holds or somebody's own rule is there too.
"""

import itertools
from collections.abc import Mapping

import attrs

from ccdsl.compile.passes.effects import EVENT_STAGES
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset
from ccdsl.model.types import YES_NO

_REPEATABLE = Effect.READS | Effect.REFUSES


class HookInliner:
    def __init__(self, ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction]) -> None:
        self._functions = functions
        self._rules: dict[str, list[str]] = {}
        for rule in sorted(ruleset.rules, key=lambda rule: (rule.position, rule.sequence)):
            self._rules.setdefault(rule.stage, []).append(rule.function)

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if not isinstance(function, ir.EventFunction):
            return function
        gates = []
        for stage in (f"{name} {function.event.key}" for name in EVENT_STAGES):
            tests = [self._test(name) for name in self._rules.get(stage, ())]
            if tests and all(tests):
                gates.append((stage, tuple(filter(None, tests))))
        return attrs.evolve(function, gates=tuple(gates))

    def _test(self, name: str) -> ir.Expr | None:
        """Return what must hold for a rule to do anything, as far as it can be tested twice."""
        rule = self._functions.get(name)
        if not isinstance(rule, ir.RuleFunction):
            return None
        guards = itertools.takewhile(self._is_repeatable, rule.guards)
        tests = tuple(ir.Inlined(YES_NO, guard.test, guard.span, rule.label) for guard in guards)
        return ir.Logic(YES_NO, "and", tests) if tests[1:] else next(iter(tests), None)

    def _is_repeatable(self, guard: ir.Guard) -> bool:
        return not guard.fires and self._only_reads(guard.test, (ir.THIS,), ())

    def _only_reads(self, code: ir.Expr, unknown: tuple[str, ...], within: tuple[str, ...]) -> bool:
        for node in ir.parts_of(code):
            match node:
                case ir.Local() if node.name in unknown:
                    return False
                case ir.Read(certain=False):
                    return False  # It may turn out to be a define that rolls.
                case ir.Call() if node.function in OPERATIONS:
                    if OPERATIONS[node.function].effects & ~_REPEATABLE:
                        return False
                case ir.Call():
                    callee = self._functions.get(node.function)
                    value = ir.returned_by(callee) if isinstance(callee, ir.Function) else None
                    if not value or node.function in within or within[3:]:
                        return False
                    if not self._only_reads(value, (), (*within, node.function)):
                        return False
        return True
