"""Inline the conditions of the game's own rules into the events that they hook.

Such a rule is asked about every event and seldom applies. With its conditions tested in place, the
stage is skipped unless one of them holds or somebody's own rule is there too.
"""

import itertools

import attrs

from ccdsl.compile.passes.building import all_of
from ccdsl.compile.passes.effects import ACTING, EVENT_STAGES, Effects
from ccdsl.model import ir
from ccdsl.model.types import YES_NO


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

    def _is_repeatable(self, guard: ir.Guard) -> bool:
        return not (ir.mentions(guard)[ir.THIS] or self._effects.may(ACTING, guard))
