"""Work out at compile time whatever depends only on constants."""

import operator
from collections.abc import Callable
from typing import Any

import attrs

from ccdsl.engine.registry import name_of
from ccdsl.engine.values.numbers import SMALL, bounded
from ccdsl.model import ir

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


def fold_constants(function: ir.AnyFunction) -> ir.AnyFunction:
    # A define may be asked about an event that never happened. Events and rules have their own.
    fold = _expression if isinstance(function, ir.Function) else _within_event
    return ir.rewrite(function, fold, _statement)


def _within_event(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Operation(operator="is", left=ir.Local(name=ir.EVENT), right=ir.Const(value=None)):
            return ir.Const(node.type, False)
    return _expression(node)


def _is_small(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) is int and abs(node.value) < SMALL


def _is_word(node: ir.Expr) -> bool:
    return isinstance(node, ir.Const) and type(node.value) in (str, bool)


def _expression(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Operation(left=ir.Const() as left, right=ir.Const() as right):
            are_words = node.operator in ("==", "!=") and _is_word(left) and _is_word(right)
            if node.operator in _OPERATORS and (
                are_words or (_is_small(left) and _is_small(right))
            ):
                return ir.Const(node.type, _OPERATORS[node.operator](left.value, right.value))
        case ir.Not(operand=ir.Const(value=bool(value))):
            return ir.Const(node.type, not value)
        case ir.Conditional(condition=ir.Const(value=bool(value))):
            return attrs.evolve(node.chosen if value else node.otherwise, type=node.type)
        case ir.Logic(operands=[ir.Const(value=bool(value)) as first, *rest]):
            if value == (node.operator == "or") or not rest:
                return first
            return _expression(attrs.evolve(node, operands=tuple(rest))) if rest[1:] else rest[0]
        case ir.Items(items=items) if all(_is_small(each) or _is_word(each) for each in items):
            constants = (each for each in items if isinstance(each, ir.Const))
            return ir.Const(node.type, tuple(each.value for each in constants))
        case ir.Inlined(value=ir.Const() as value, arguments=[]):
            return value
        case ir.Call(function="negate", arguments=[ir.Const() as only]) if _is_small(only):
            return ir.Const(node.type, -only.value)
        case ir.Call(arguments=[only]) if node.function == name_of(bounded) and _is_small(only):
            return only
    return node


def _statement(node: ir.Statement) -> ir.Statement:
    if not isinstance(node, ir.If):
        return node
    branches, otherwise = [], node.otherwise
    for test, body in node.branches:
        if not (isinstance(test, ir.Const) and type(test.value) is bool):
            branches.append((test, body))
        elif test.value:
            otherwise = body
            break
    if len(branches) == len(node.branches):
        return node
    return ir.If(node.span, tuple(branches), otherwise)
