"""Checking `improvise`."""

from __future__ import annotations

from ccdsl.check.expressions import inference
from ccdsl.check.scope import FIRES, Scope, constant
from ccdsl.model import ir
from ccdsl.model.types import NUMBER
from ccdsl.syntax import nodes


def is_improvise(scope: Scope, node: nodes.Fire) -> bool:
    """A pack's own event of the same name comes first."""
    return node.event.key == "improvise" and node.event.key not in scope.ruleset.events


def improvise(scope: Scope, node: nodes.Fire) -> ir.Code:
    if scope.stage != "tactics":
        hint = "To have a turn played at the table, type `auto`."
        scope.report(node.span, "`improvise` belongs in `tactics`.", hint)
        return []
    if [role.preposition for role in node.roles] not in ([], [None]) or node.alias:
        hint = "Write `improvise`, or `improvise 1` for one action."
        scope.report(node.span, "`improvise` takes only a number of actions.", hint)
        return []
    most = inference.check(scope, node.roles[0].value, NUMBER) if node.roles else constant(None)
    scope.does(FIRES, node.span)
    return [scope.do(node.span, "improvise", scope.me(), most)]
