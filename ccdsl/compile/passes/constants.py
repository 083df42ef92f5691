"""Work out at compile time whatever depends only on constants."""

import operator
from collections.abc import Callable, Container
from functools import partial
from types import EllipsisType
from typing import Any

import attrs

from ccdsl.compile.passes.unread import is_idle
from ccdsl.engine.actions.dice_rolls import is_dice
from ccdsl.engine.values.numbers import SMALL
from ccdsl.model import ir
from ccdsl.model.ruleset import blank
from ccdsl.model.types import YES_NO

_OPERATORS: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ROLLED = ("number", "amount")  # Reading such a role may replace its dice with their total.


def fold_constants(function: ir.AnyFunction) -> ir.AnyFunction:
    # A define may be asked about an event that never happened. Events and rules have their own.
    is_define = isinstance(function, ir.Function) and not function.event
    return ir.rewrite(function, partial(folded, present=() if is_define else (ir.EVENT,)), decided)


def folded_test(test: ir.Expr) -> ir.Expr:
    return folded(ir.rewrite(test, partial(folded, present=())), ())


def _is_small(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) is int and abs(node.value) <= SMALL


def _is_word(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) in (str, bool)


def _is_present(value: ir.Expr, present: Container[str]) -> bool:
    return value.name in present if isinstance(value, ir.Local) else type(value) is ir.Record


def _is_copied(value: ir.Expr) -> bool:
    """Tell whether an argument can stand in a define's body, which cannot change an event."""
    if isinstance(value, ir.Slot):
        return isinstance(value.event, ir.Local) and not (
            value.pending or value.maybe_absent or value.type.required.tag in _ROLLED
        )
    return isinstance(value, ir.Const | ir.Local | ir.Record)


def _is_none(value: ir.Expr) -> ir.Expr:
    return ir.Operation(YES_NO, "is", value, ir.Const(value.type, None))


def folded(node: ir.Expr, present: Container[str]) -> ir.Expr:
    """Fold a node whose parts are folded already. The locals in `present` are never none."""
    match node:
        case ir.Operation():
            return _folded_operation(node, present)
        case ir.Logic():
            return _folded_logic(node, present)
        case ir.Call():
            return _folded_call(node, present)
        case ir.Slot(event=ir.Const(value=None)):
            return ir.Const(node.type, blank(node.type))
        case ir.Slot(maybe_absent=True) if _is_present(node.event, present):
            return attrs.evolve(node, maybe_absent=False)
        case ir.Inlined() if any(_is_copied(each.value) for each in node.arguments):
            return _with_arguments_in_place(node, present)
        case ir.Inlined(value=ir.Const() | ir.Local() as value, arguments=[]):
            return value
        case ir.Not(operand=ir.Const(value=bool(value))):
            return ir.Const(node.type, not value)
        case ir.Conditional(condition=ir.Const(value=bool(value))):
            return attrs.evolve(node.chosen if value else node.otherwise, type=node.type)
        case ir.Items(items=items) if all(_is_small(each) or _is_word(each) for each in items):
            constants = (each for each in items if isinstance(each, ir.Const))
            return ir.Const(node.type, tuple(each.value for each in constants))
    return node


def _folded_operation(node: ir.Operation, present: Container[str]) -> ir.Expr:
    match node.operator, node.left, node.right:
        case "is" | "is not", left, ir.Const(value=None | EllipsisType() as unset):
            if isinstance(left, ir.Const) or _is_present(left, present):
                is_unset = isinstance(left, ir.Const) and left.value is unset
                return ir.Const(node.type, is_unset == (node.operator == "is"))
        case sign, ir.Const() as left, ir.Const() as right if sign in _OPERATORS:
            are_words = sign in ("==", "!=") and _is_word(left) and _is_word(right)
            if are_words or (_is_small(left) and _is_small(right)):
                return ir.Const(node.type, _OPERATORS[sign](left.value, right.value))
        case ">", ir.Call(function="count", arguments=[ir.Read() as items]), ir.Const(value=0):
            return ir.Not(node.type, ir.Not(node.type, items))
    return node


def _folded_logic(node: ir.Logic, present: Container[str]) -> ir.Expr:
    decisive = node.operator == "or"
    match node.operands:
        case first, *_ if decisive and _is_present(first, present):
            return first
        case ir.Const(value=bool(value)) as first, *rest:
            if value == decisive or not rest:
                return first
            shorter = attrs.evolve(node, operands=tuple(rest))
            return _folded_logic(shorter, present) if rest[1:] else rest[0]
        case ir.Operation() as comparison, ir.Const(value=True) if not decisive:
            return comparison
        case *_, ir.Const(value=bool(value)) as last if value == decisive and is_idle(node):
            return last
    return node


def _folded_call(node: ir.Call, present: Container[str]) -> ir.Expr:
    match node.function, node.arguments:
        case "need", [value, _] if _is_present(value, present):
            return value
        case "same", [ir.Local(name=one), ir.Local(name=other)] if one == other:
            return ir.Const(node.type, True)
        case "same", [value, ir.Const(value=None)] | [ir.Const(value=None), value]:
            return folded(_is_none(value), present)
        case "is_unheld", [ir.Const(value=None), _]:
            return ir.Const(node.type, False)
        case "is_unheld", [thing, _] if all(_is_present(it, present) for it in node.arguments):
            return _is_none(ir.Holder(thing.type, thing))
        case "is_dice", [ir.Const(value=given)]:
            return ir.Const(node.type, is_dice(given))
        case "count", [ir.Const(value=tuple(values))]:
            return ir.Const(node.type, len(values))
        case "negate", [ir.Const() as only] if _is_small(only):
            return ir.Const(node.type, -only.value)
        case "bounded", [value] if _is_small(value):
            return value
    return node


def _with_arguments_in_place(node: ir.Inlined, present: Container[str]) -> ir.Expr:
    copied = {each.name: each.value for each in node.arguments if _is_copied(each.value)}

    def substituted(part: ir.Expr) -> ir.Expr:
        if isinstance(part, ir.Local) and part.name in copied:
            return attrs.evolve(copied[part.name], type=part.type)
        return folded(part, present)

    rest = tuple(each for each in node.arguments if each.name not in copied)
    return folded(ir.rewrite(attrs.evolve(node, arguments=rest), substituted), present)


def decided(node: ir.Statement) -> ir.Statement:
    """Drop the branches that constant conditions rule out, and a store to an absent event."""
    match node:
        case ir.Store(place=ir.Const()):
            return ir.Do(node.span, node.value)
        case ir.While(condition=ir.Const(value=False)):
            return ir.If(node.span, ())
    if not isinstance(node, ir.If):
        return node
    branches, otherwise = [], node.otherwise
    for test, body in node.branches:
        if not isinstance(test, ir.Const):
            branches.append((test, body))
        elif test.value:
            otherwise = body
            break
    return ir.If(node.span, tuple(branches), otherwise)
