"""Checking a filter on an event's role, such as `to me` in a rule's header or after `until`."""

from __future__ import annotations

import attrs

from ccdsl.check.conversions import describe, may_fit, widened
from ccdsl.check.expressions import comparisons, inference
from ccdsl.check.scope import Scope, constant
from ccdsl.model import ir
from ccdsl.model.ruleset import EventDef, SlotDef
from ccdsl.model.types import YES_NO
from ccdsl.syntax import nodes


def role_test(
    scope: Scope, event: EventDef, slot: SlotDef, role: ir.Expr, node: nodes.Expr
) -> ir.Expr:
    """Return a test of whether the value in a role is what the filter names."""
    word = node.name.key if isinstance(node, nodes.Var) else ""
    if word == "anyone":
        return ir.Operation(YES_NO, "is not", role, constant(None))
    if isinstance(node, nodes.Var) and scope.ruleset.kind(word) and word not in event.slots:
        return comparisons.kind_test(scope, role, nodes.Is(node.span, node, node.name))
    # Hide the event's own names, or `to target` would compare a role with itself.
    value = inference.infer(attrs.evolve(scope, event=None), node, slot.type)
    have = widened(scope.ruleset, value.type)
    if word != "none" and not may_fit(scope.ruleset, have, slot.type):
        what = f"`{slot.name}` of `{event.name}` is {describe(scope.ruleset, slot.type)}"
        hint = f"It goes `{event.usage()}`."
        return scope.report(node.span, f"{what}, so it is never `{node.span.text}`.", hint)
    return comparisons.equal(scope, role, value)
