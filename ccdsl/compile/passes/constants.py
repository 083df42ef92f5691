"""Work out at compile time whatever depends only on constants."""

import operator
from collections.abc import Callable, Container
from functools import partial
from types import EllipsisType
from typing import Any

import attrs

from ccdsl.compile.passes.unread import is_idle
from ccdsl.engine.actions.dice_rolls import is_dice
from ccdsl.engine.registry import name_of
from ccdsl.engine.values.numbers import SMALL, bounded
from ccdsl.model import ir
from ccdsl.model.ruleset import blank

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
_COPIED = (ir.Const, ir.Local, ir.Record)


def fold_constants(function: ir.AnyFunction) -> ir.AnyFunction:
    # A define may be asked about an event that never happened. Events and rules have their own.
    is_define = isinstance(function, ir.Function) and not function.event
    return ir.rewrite(function, partial(folded, present=() if is_define else (ir.EVENT,)), decided)


def _is_small(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) is int and abs(node.value) < SMALL


def _is_word(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) in (str, bool)


def folded(node: ir.Expr, present: Container[str]) -> ir.Expr:
    """Fold a node whose parts are folded already. The locals in `present` are never none."""

    def is_present(value: ir.Expr) -> bool:
        return value.name in present if isinstance(value, ir.Local) else type(value) is ir.Record

    match node:
        case ir.Operation(
            operator="is" | "is not", right=ir.Const(value=None | EllipsisType() as unset)
        ):
            if isinstance(node.left, ir.Const) or is_present(node.left):
                is_blank = isinstance(node.left, ir.Const) and node.left.value is unset
                return ir.Const(node.type, is_blank == (node.operator == "is"))
        case ir.Slot(event=ir.Const(value=None)):
            return ir.Const(node.type, blank(node.type))
        case ir.Slot(maybe_absent=True) if is_present(node.event):
            return attrs.evolve(node, maybe_absent=False)
        case (
            ir.Logic(operator="or", operands=[first, *_])
            | ir.Call(function="need", arguments=[first, _])
        ) if is_present(first):
            return first
        case ir.Call(function="same", arguments=[ir.Local(name=one), ir.Local(name=other)]) if (
            one == other
        ):
            return ir.Const(node.type, True)
        case ir.Call(
            function="same", arguments=[one, ir.Const(value=None)] | [ir.Const(value=None), one]
        ):
            return folded(ir.Operation(node.type, "is", one, ir.Const(one.type, None)), present)
        case ir.Inlined() if any(isinstance(each.value, _COPIED) for each in node.arguments):
            return _with_arguments_in_place(node, present)
        case ir.Operation(left=ir.Const() as left, right=ir.Const() as right):
            are_words = node.operator in ("==", "!=") and _is_word(left) and _is_word(right)
            if node.operator in _OPERATORS and (
                are_words or (_is_small(left) and _is_small(right))
            ):
                return ir.Const(node.type, _OPERATORS[node.operator](left.value, right.value))
        case ir.Operation(
            operator=">",
            left=ir.Call(function="count", arguments=[ir.Read() as items]),
            right=ir.Const(value=0),
        ):
            return ir.Not(node.type, ir.Not(node.type, items))
        case ir.Not(operand=ir.Const(value=bool(value))):
            return ir.Const(node.type, not value)
        case ir.Conditional(condition=ir.Const(value=bool(value))):
            return attrs.evolve(node.chosen if value else node.otherwise, type=node.type)
        case ir.Logic(operands=[ir.Const(value=bool(value)) as first, *rest]):
            if value == (node.operator == "or") or not rest:
                return first
            return (
                folded(attrs.evolve(node, operands=tuple(rest)), present) if rest[1:] else rest[0]
            )
        case ir.Logic(operator="and", operands=[ir.Operation() as test, ir.Const(value=True)]):
            return test  # A comparison gives yes or no already.
        case ir.Logic(operands=[*_, ir.Const(value=bool(value)) as last]) if value == (
            node.operator == "or"
        ) and is_idle(node):
            return last
        case ir.Items(items=items) if all(_is_small(each) or _is_word(each) for each in items):
            constants = (each for each in items if isinstance(each, ir.Const))
            return ir.Const(node.type, tuple(each.value for each in constants))
        case ir.Inlined(value=ir.Const() | ir.Local() as value, arguments=[]):
            return value
        case ir.Call(function="is_unheld", arguments=[ir.Const(value=None), _]):
            return ir.Const(node.type, False)
        case ir.Call(function="is_unheld", arguments=[thing, holder]) if is_present(
            thing
        ) and is_present(holder):
            return ir.Operation(
                node.type, "is", ir.Holder(holder.type, thing), ir.Const(holder.type, None)
            )
        case ir.Call(function="is_dice", arguments=[ir.Const(value=value)]):
            return ir.Const(node.type, is_dice(value))
        case ir.Call(function="count", arguments=[ir.Const(value=tuple(values))]):
            return ir.Const(node.type, len(values))
        case ir.Call(function="negate", arguments=[ir.Const() as only]) if _is_small(only):
            return ir.Const(node.type, -only.value)
        case ir.Call(arguments=[only]) if node.function == name_of(bounded) and _is_small(only):
            return only
    return node


def _with_arguments_in_place(node: ir.Inlined, present: Container[str]) -> ir.Expr:
    copied = {each.name: each.value for each in node.arguments if isinstance(each.value, _COPIED)}

    def substituted(part: ir.Expr) -> ir.Expr:
        if isinstance(part, ir.Local) and part.name in copied:
            return attrs.evolve(copied[part.name], type=part.type)
        return folded(part, present)

    rest = tuple(each for each in node.arguments if each.name not in copied)
    return folded(ir.rewrite(attrs.evolve(node, arguments=rest), substituted), present)


def decided(node: ir.Statement) -> ir.Statement:
    """Drop the branches that constant conditions rule out, and a store to an absent event."""
    if isinstance(node, ir.Store) and isinstance(node.place, ir.Const):
        return ir.Do(node.span, node.value)
    match node:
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
