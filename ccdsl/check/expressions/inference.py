"""Checking expressions: working out each one's type and its code."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from ccdsl.check.conversions import common, convert, describe, rolled
from ccdsl.check.expressions import access, arithmetic, comparisons, lists, lookup, members, unknown
from ccdsl.check.scope import FIRES, Scope, constant
from ccdsl.check.statements import firing
from ccdsl.model import ir
from ccdsl.model.ruleset import GROUPS
from ccdsl.model.types import NUMBER, SIDE, TEXT, YES_NO, Type
from ccdsl.names import name_key, suggest
from ccdsl.syntax import nodes


def infer(scope: Scope, node: nodes.Expr, want: Type | None = None) -> ir.Expr:
    """Check an expression. `want` only helps to read it; the result may be of another type."""
    return _checkers()[type(node)](scope, node, want)


def check(scope: Scope, node: nodes.Expr, want: Type) -> ir.Expr:
    return convert(scope, infer(scope, node, want), want, node.span)


def value(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check an expression of any type, and roll it if it is dice."""
    return rolled(scope, infer(scope, node), node.span)


def shown(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check a value that is only to be looked at: a field's dice are shown, not rolled."""
    found = infer(scope, node)
    return found if isinstance(found, ir.Read | ir.Slot) else rolled(scope, found, node.span)


def as_name(node: nodes.Expr) -> nodes.Name | None:
    """Return the name that a bare word, or quoted text without placeholders, could be."""
    if isinstance(node, nodes.Text) and all(isinstance(part, str) for part in node.parts):
        return nodes.Name(node.span, "".join(map(str, node.parts)))
    return node.name if isinstance(node, nodes.Var) else None


def name_or_value(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check an expression in a place where quotes can only mean a name."""
    if isinstance(node, nodes.Text) and (name := as_name(node)):
        return lookup.bare_name(scope, name, None)
    return infer(scope, node)


def _text(scope: Scope, node: nodes.Text, want: Type | None) -> ir.Expr:
    name, wanted = as_name(node), want.required if want else TEXT
    if name is None:
        return spoken(scope, node).text
    if wanted.tag in ("thing", "enum"):
        captured = (
            lookup.variable(scope, name) if scope.outer or scope.checker.is_reviving else None
        )
        found = captured or lookup.named_value(scope, name, want)
        return found or unknown.unknown_name(scope, name, want)
    return constant(name_key(name.text), SIDE) if wanted == SIDE else constant(name.text, TEXT)


def spoken(scope: Scope, node: nodes.Expr) -> ir.Spoken:
    parts = tuple(
        constant(part, TEXT) if isinstance(part, str) else shown(scope, part)
        for part in (node.parts if isinstance(node, nodes.Text) else (node,))
    )
    return ir.Spoken(TEXT, ir.Call(TEXT, "text", parts, node.span))


def _number(scope: Scope, node: nodes.Number, want: Type | None) -> ir.Expr:
    return constant(node.value, NUMBER)


def _variable(scope: Scope, node: nodes.Var, want: Type | None) -> ir.Expr:
    return lookup.bare_name(scope, node.name, want)


def _not(scope: Scope, node: nodes.Not, want: Type | None) -> ir.Expr:
    return ir.Not(YES_NO, check(scope, node.operand, YES_NO))


def _logic(scope: Scope, node: nodes.Logic, want: Type | None) -> ir.Expr:
    return ir.Logic(YES_NO, node.operator, tuple(check(scope, o, YES_NO) for o in node.operands))


def _conditional(scope: Scope, node: nodes.Conditional, want: Type | None) -> ir.Expr:
    condition = check(scope, node.condition, YES_NO)
    chosen = infer(scope, node.chosen, want)
    otherwise = infer(scope, node.otherwise, want or chosen.type)
    of = common(scope.ruleset, chosen.type, otherwise.type)
    if of is None:
        one, other = (describe(scope.ruleset, side.type) for side in (chosen, otherwise))
        message = f"This is {other}, but the value before `if` is {one}."
        return scope.report(node.otherwise.span, message, "Make the two alike.")
    chosen = convert(scope, chosen, of, node.chosen.span)
    return ir.Conditional(of, condition, chosen, convert(scope, otherwise, of, node.otherwise.span))


def _unmodified(scope: Scope, node: nodes.Unmodified, want: Type | None) -> ir.Expr:
    before = len(scope.effects)
    field = infer(scope, node.operand)
    if isinstance(field, ir.Call) and ("#" in field.function or field.function == "member"):
        if any(effect == FIRES for effect, _ in scope.effects[before:]):
            message = "A define that sets off an event cannot be unmodified."
            return scope.report(node.span, message, "Leave out `unmodified`.")
        arguments = constant(field.function), *field.arguments
        return scope.call(field.type, "unmodified", *arguments, span=node.span)
    if isinstance(field, ir.Read):
        return ir.Read(field.type, field.owner, field.key, field.certain, modified=False)
    if field is ir.MISTAKE:
        return field
    return scope.report(
        node.span, "Only a field or a define can be unmodified.", "Write `unmodified me.FIELD`."
    )


def _chose(scope: Scope, node: nodes.Chose, want: Type | None) -> ir.Expr:
    scope.checker.chosen.append(node.name)
    return ir.Call(YES_NO, "chose", (constant(node.name.key),))


def _roll_on(scope: Scope, node: nodes.RollOn, want: Type | None) -> ir.Expr:
    tables = scope.ruleset.tables
    if node.table.key not in tables:
        names = [table.name for table in tables.values()]
        hint = suggest(node.table.text, names, 'Declare it with `table "NAME" on 1d6:`.')
        return scope.report(node.table.span, f"There is no table called `{node.table.text}`.", hint)
    return members.call_define(scope, tables[node.table.key], (), node.span)


def _everyone(scope: Scope, node: nodes.Everyone, want: Type | None) -> ir.Expr:
    group = node.side.text
    if node.side.key not in GROUPS:
        group = f"creatures where it.side == {group}"
    hint = f"Go through them with `for each one in {group}: …`."
    return scope.report(node.span, "`all` can name only those who do or get something.", hint)


@cache
def _checkers() -> dict[type, Callable[[Scope, Any, Type | None], ir.Expr]]:
    return {
        nodes.Number: _number,
        nodes.Decimal: arithmetic.decimal,
        nodes.Text: _text,
        nodes.Var: _variable,
        nodes.Dice: arithmetic.dice_term,
        nodes.Labelled: arithmetic.labelled,
        nodes.ListOf: lists.list_of_items,
        nodes.MapOf: lists.map_of_pairs,
        nodes.Range: lists.number_range,
        nodes.Attr: access.attribute,
        nodes.Index: access.index,
        nodes.Call: access.call,
        nodes.Chain: arithmetic.chain,
        nodes.Power: arithmetic.power,
        nodes.Negate: arithmetic.negate,
        nodes.Not: _not,
        nodes.Logic: _logic,
        nodes.Compare: comparisons.compare,
        nodes.Is: comparisons.is_a,
        nodes.Attempt: firing.attempt,
        nodes.Conditional: _conditional,
        nodes.Where: lists.where,
        nodes.Summary: lists.summary,
        nodes.Unmodified: _unmodified,
        nodes.Chose: _chose,
        nodes.Catalog: lists.catalog,
        nodes.RollOn: _roll_on,
        nodes.Everyone: _everyone,
    }
