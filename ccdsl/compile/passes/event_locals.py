"""Read an event's roles from its parameters, where nothing can change them.

This is sound only for a line-up, since a command typed later could change any role.
"""

from collections.abc import Container, Mapping

from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset


class EventLocals:
    def __init__(
        self,
        ruleset: Ruleset,
        functions: Mapping[str, ir.AnyFunction],
        stored: Container[tuple[str, int]],
    ) -> None:
        self._ruleset, self._stored = ruleset, stored
        self._modified = {
            (each.rule.stage, node.target)
            for each in functions.values()
            if isinstance(each, ir.RuleFunction) and each.rule.stage.startswith("modify ")
            for node in ir.statements_in(each.body)
            if isinstance(node, ir.Modify)
        }

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if not isinstance(function, ir.EventFunction):
            return function
        event = function.event
        steady = {
            role.index
            for role in event.roles
            if self._ruleset.is_creature(role.type.required)
            and not role.has_default
            and (event.key, role.index) not in self._stored
            and (f"modify {event.key}", role.index) not in self._modified
        }

        def local(node: ir.Expr) -> ir.Expr:
            match node:
                case ir.Slot(event=ir.Local(name=ir.EVENT)) if node.index in steady:
                    return ir.Local(node.type, ir.role_name(node.index))
            return node

        return ir.rewrite(function, local)
