"""Checking fields' bounds, and indexing the fields that bounds and modifiers depend on."""

from __future__ import annotations

import attrs

from ccdsl.check.expressions import inference
from ccdsl.check.reads import Reads, names_in
from ccdsl.check.scope import Checker, Scope
from ccdsl.model import ir
from ccdsl.model.ruleset import Bound, FieldDef
from ccdsl.model.types import NUMBER, UNKNOWN
from ccdsl.syntax import nodes

_KEY = "key"


def declare_bounds(scope: Scope, field: FieldDef, written: tuple[nodes.Bound, ...]) -> None:
    """Give a field its bounds, in place of those that it inherits. `none` removes one."""
    for place, node in enumerate(written):
        if any(earlier.operator == node.operator for earlier in written[:place]):
            scope.report(node.span, f"`{node.operator}` is given twice.", "Keep one of them.")
        is_lifted = isinstance(node.value, nodes.Var) and node.value.name.key == "none"
        bound = None if is_lifted else _declare(scope, field, node)
        if node.operator == "at least":
            field.floor = bound
        else:
            field.ceiling = bound


def _declare(outer: Scope, field: FieldDef, node: nodes.Bound) -> Bound:
    checker = outer.checker
    scope = attrs.evolve(outer, frames=[{}], effects=[], nests=True)
    bound = Bound(node.operator, node.value.span, checker.unique("bound"))

    def finish() -> None:
        of = checker.resolved(field).type
        if of.tag == "map":
            scope.frames[0]["it"], of = ir.Local(of.key or UNKNOWN, _KEY), of.inner
        if of not in (NUMBER, UNKNOWN):
            message = f"`{field.name}` is not a number, so it cannot have a bound."
            scope.report(node.span, message, f"Leave out `{node.span.text}`.")
        value = inference.check(scope, node.value, NUMBER)
        scope.must_be_pure("A bound")
        match value:
            case ir.Const():
                bound.constant = value.value
            case ir.Read(owner=ir.Local(name=ir.THIS), key=ir.Const(value=key), certain=True):
                bound.field = key
        scope.function(bound.function, node.value.span, (ir.THIS, _KEY), value)

    checker.pending[bound] = finish
    return bound


def index(checker: Checker, reads: Reads) -> None:
    """Record which writes can move a bound or a modified field, so that the rest stay fast."""
    ruleset = checker.ruleset
    fields = [field for shape in ruleset.shapes.values() for field in shape.fields.values()]
    functions = {bound.function for f in fields for bound in (f.floor, f.ceiling) if bound}
    ruleset.bound_inputs = reads.fields_behind(*functions)
    ruleset.has_unsettled_bounds = reads.looks_at_the_table(*functions) or any(
        field.resets or (field.type.element.tag == "thing" and not field.holds)
        for field in fields
        if field.key in ruleset.bound_inputs
    )
    ruleset.has_unsettled_bounds |= reads.looks_at_a_giver(*functions)
    modified = [name.split()[1] for name in ruleset.stages if name.startswith("field ")]
    ruleset.followed_fields = tuple(
        key for key in modified if key in ruleset.bound_inputs or f"change {key}" in ruleset.stages
    )
    followed = set(ruleset.followed_fields)
    moving = {each for each in functions if followed and followed & reads.fields_behind(each)}
    ruleset.modified_bounds = frozenset(
        f.key for f in fields for b in (f.floor, f.ceiling) if b and b.function in moving
    )
    stages = {f"field {key}" for key in ruleset.followed_fields}
    rules = (each for each in checker.functions if isinstance(each, ir.RuleFunction))
    modifiers = [each for each in rules if each.rule.stage in stages]
    read = [name for function in modifiers for name in names_in(function)]
    ruleset.modifier_inputs = reads.fields_behind(*read)
    ruleset.has_unsettled_modifiers = reads.looks_at_the_table(*read) or any(
        key in modified and key not in ruleset.followed_fields for key in ruleset.modifier_inputs
    )
    ruleset.has_unsettled_modifiers |= any(
        isinstance(node, ir.Running) for function in modifiers for node in ir.walk(function)
    )
    ruleset.any_holding_matters = (
        reads.tests_holdings(*read, *functions)
        or ruleset.has_unsettled_bounds
        or ruleset.has_unsettled_modifiers
    )
