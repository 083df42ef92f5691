"""Checking the functions that sort a list or pick from it."""

from __future__ import annotations

from ccdsl.check.expressions import inference, lists
from ccdsl.check.scope import ROLLS, Scope, constant
from ccdsl.model import ir
from ccdsl.model.types import NUMBER, UNKNOWN, Type, optional
from ccdsl.syntax import nodes

USAGES = {
    "sorted": "`sorted(LIST)` or `sorted(LIST, by: FIELD)`",
    "reversed": "`reversed(LIST)`",
    "first": "`first(3, LIST)`",
    "last": "`last(3, LIST)`",
    "random": "`random(LIST)` or `random(2, LIST)`",
}


def call(scope: Scope, node: nodes.Call, want: Type | None) -> ir.Expr:
    key, values = node.name.key, [argument.value for argument in node.arguments]
    want = want if want and want.required.tag == "list" else None
    match key, [argument.name and argument.name.key for argument in node.arguments]:
        case "sorted", [None] | [None, "by"]:
            return _sorted(scope, lists.items(scope, values[0], want), *values)
        case "reversed", [None]:
            source = lists.items(scope, values[0], want)
            return scope.call(source.type, "reversed", source, span=node.span)
        case "random", [None]:
            source = lists.items(scope, values[0])
            item = lists.item_type(scope, source.type, values[0].span)
            one = _random(scope, node, constant(1, NUMBER), source)
            return ir.Call(optional(item), "first", (one,))
        case "first" | "last" | "random", [None, None] if not _is_list(scope, values[0]):
            count = inference.check(scope, values[0], NUMBER)
            source = lists.items(scope, values[1], want)
            if key == "random":
                return _random(scope, node, count, source)
            return scope.call(source.type, f"{key}_few", count, source, span=node.span)
    return scope.report(node.span, f"`{key}` is not written this way.", f"Write {USAGES[key]}.")


def _is_list(scope: Scope, node: nodes.Expr) -> bool:
    return inference.infer(scope.trial(), node).type.tag == "list"


def _random(scope: Scope, node: nodes.Call, count: ir.Expr, source: ir.Expr) -> ir.Expr:
    scope.does(ROLLS, node.span)
    return scope.call(source.type, "random_few", count, source, scope.actor(), span=node.span)


def _sorted(
    scope: Scope, source: ir.Expr, node: nodes.Expr, by: nodes.Expr | None = None
) -> ir.Expr:
    if source.type == UNKNOWN:
        return ir.MISTAKE
    item = scope.temporary(lists.item_type(scope, source.type, node.span))
    key = lists.sort_key(scope, item, by, node.span)
    if key is None:
        hint = f"Add the field to go by: `sorted({node.span.text}, by: FIELD)`."
        return scope.report(node.span, "`sorted` needs numbers to go by.", hint)
    pairs = ir.Each(UNKNOWN, item.name, source, None, ir.Items(UNKNOWN, (key, item)))
    return ir.Call(source.type, "sorted", (pairs,))
