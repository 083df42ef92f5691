"""Specialise the rules to a line-up: to what is in a game, and what that can come to hold.

The rules of everything else are left out, and with them the stages that only they hook and the
records that only they read. An option becomes a constant, a define that has one version left is
called directly, and a test for what cannot be there is settled. That may leave more out of reach.
"""

from __future__ import annotations

from collections.abc import Mapping

import attrs

from ccdsl.compile.passes.building import NONE, const, test
from ccdsl.compile.passes.constants import fold_constants
from ccdsl.compile.passes.reach import ANY_COMMAND, reach, tested_name
from ccdsl.compile.passes.unread import is_idle
from ccdsl.compile.units import LineUp
from ccdsl.engine.actions import answering, commands, performing
from ccdsl.engine.registry import name_of
from ccdsl.engine.state import fields, resets
from ccdsl.engine.time import timers
from ccdsl.engine.values import collections
from ccdsl.model import ir
from ccdsl.model.ruleset import DEAD, Ruleset, Shape

_ROUNDS = 2
_MEMBER, _IS_A, _SPEND = name_of(fields.member), name_of(collections.is_a), name_of(resets.spend)
_ENDED, _IS_DEAD = name_of(timers.just_ended), name_of(fields.is_dead)
# Each of these answers no, unless one of those beside it has run.
_DEPENDING = {
    name_of(performing.assumed): {ANY_COMMAND, name_of(performing.assume)},
    name_of(answering.offer): {ANY_COMMAND, name_of(commands.direct), name_of(answering.always)},
}


class Specialiser:
    """`functions` are those that can run, and `ruleset` has only the stages that they hook."""

    def __init__(
        self, ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction], line_up: LineUp | None
    ) -> None:
        """With no line-up, anything may be there, and any code may have been typed."""
        self._events, self._line_up = ruleset.events, line_up
        self._options = dict(line_up.options if line_up else ())  # No rule can set one.
        for is_last in (*[False] * (_ROUNDS if line_up else 1), True):
            self._reached = reached = reach(ruleset, functions, line_up)
            self.shapes = frozenset(reached & ruleset.shapes.keys())
            self.possible = [shape for id, shape in ruleset.shapes.items() if id in self.shapes]
            functions = {
                name: each if is_last else fold_constants(ir.rewrite(each, self._settled))
                for name, each in functions.items()
                if name in reached
            }
        rules = [each.rule for each in functions.values() if isinstance(each, ir.RuleFunction)]
        hooked = {rule.stage for rule in rules}
        self.ruleset = attrs.evolve(
            ruleset,
            members={key: [s for s in self.possible if s.member(key)] for key in ruleset.members},
            stages={name: slots for name, slots in ruleset.stages.items() if name in hooked},
            rules=[rule for rule in ruleset.rules if rule.function in reached],
        )
        self.tactics = {shape.tactics for shape in self.possible if shape.tactics}
        self.may_assume = not reached.isdisjoint(_DEPENDING[name_of(performing.assumed)])
        self.is_open = ANY_COMMAND in reached
        tests = (name for block, name in ruleset.blocks.items() if block.is_test)
        self.is_watched = not (line_up and reached.isdisjoint(tests))
        self.owned_stages = frozenset(rule.stage for rule in rules if rule.owner)
        present = line_up.shapes if line_up else ()
        self._armed = frozenset(rule.stage for rule in rules if rule.owner in present)
        calls = [node for node in ir.walk(tuple(functions.values())) if isinstance(node, ir.Call)]
        self._periods, self._endings = _constants(calls, _SPEND, 2), _constants(calls, _ENDED, 0)
        self.functions = list(map(self._informed, functions.values()))

    def _informed(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if isinstance(function, ir.Function) and function.name in self.tactics:
            return attrs.evolve(function, may_harm=False, keeps_data=True)  # No means of harm.
        if not isinstance(function, ir.EventFunction):
            return function
        return attrs.evolve(
            function,
            is_watched=self.is_watched,
            is_renewing=function.event.key in self._periods,
            is_awaited=function.event.key in self._endings or not self._line_up,
            owned_stages=self.owned_stages,
            armed_stages=self._armed,
        )

    def _settled(self, node: ir.Expr) -> ir.Expr:
        match node:
            case ir.Overruled():
                return node.value  # Nobody is there to overrule it.
            case ir.Shared() if node.variable.slot in self._options:
                return ir.Const(node.type, self._options[node.variable.slot])
            case ir.Running() if self._events[node.event].function not in self._reached:
                return ir.Const(node.type, None)
            case ir.Call(arguments=[owner, ir.Const(value=key), *rest]) if node.function == _MEMBER:
                return self._member(node, owner, key, rest) or node
            case ir.Call(arguments=[creature]) if node.function == _IS_DEAD:
                return self._member(node, creature, DEAD, []) or node
            case ir.Call() if self._is_never_so(node) and all(map(is_idle, node.arguments)):
                return ir.Const(node.type, False)
            case ir.Call(arguments=[thing, ir.Const(value=id)]) if node.function == _IS_A:
                if (shapes := self._shapes_of(thing)) and all(id in s.ancestry for s in shapes):
                    return attrs.evolve(test("is not", thing, NONE), type=node.type)
        return node

    def _member(
        self, node: ir.Call, owner: ir.Expr, key: str, rest: list[ir.Expr]
    ) -> ir.Expr | None:
        """Read a member directly, if all that the owner may be have one version of it."""
        shapes = self._shapes_of(owner)
        if shapes and all(key in it.fields and it.fields[key].type == node.type for it in shapes):
            return ir.Read(node.type, owner, const(key))
        match [*{it.defines[key].function if key in it.defines else None for it in shapes}]:
            case [str(only)]:
                return ir.Call(node.type, only, (owner, *rest), node.span)
        return None

    def _is_never_so(self, node: ir.Call) -> bool:
        match tested_name(node) or node:
            case ir.Call(arguments=[ir.Const(value=id)]) as name if name is not node:
                return id not in self.shapes
            case ir.Call(arguments=[_, ir.Const(value=id)]) if node.function == _IS_A:
                return not any(id in shape.ancestry for shape in self.possible)
        return node.function in _DEPENDING and self._reached.isdisjoint(_DEPENDING[node.function])

    def _shapes_of(self, value: ir.Expr) -> list[Shape]:
        return [shape for shape in self.possible if value.type.required.name in shape.ancestry]


def _constants(calls: list[ir.Call], operation: str, place: int) -> set[object]:
    given = (call.arguments[place] for call in calls if call.function == operation)
    return {each.value for each in given if isinstance(each, ir.Const)}
