"""Check the limits on steps and numbers only where a fight's code could run away.

A sum is still checked when a field takes it, and inside a loop. Steps are still counted by events,
and by every loop but the simplest over creatures.
"""

import attrs

from ccdsl.engine.actions import roster
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.values import collections, numbers
from ccdsl.model import ir

_GROUPS = {name_of(each) for each in (roster.allies, roster.creatures, roster.enemies)}
_BOUNDED, _COUNTED = name_of(numbers.bounded), name_of(collections.counted)


def drop_limits(function: ir.AnyFunction) -> ir.AnyFunction:
    if isinstance(function, ir.Function) and function.nests:
        return function
    return attrs.evolve(function, body=_block(function.body))


def _block(body: ir.Block) -> ir.Block:
    return tuple(map(_statement, body))


def _statement(node: ir.Statement) -> ir.Statement:
    match node:
        case ir.For() if _is_flat(node.body):
            items = node.items
            if isinstance(items, ir.Call) and items.function == _COUNTED:
                items = items.arguments[0]
            if isinstance(items, ir.Call) and items.function in _GROUPS:
                return attrs.evolve(node, items=items, takes_steps=False)
        case ir.If() | ir.Frame() | ir.Reaction():
            return ir.with_blocks(node, _block)
        case ir.Store(place=ir.Local() | ir.Slot()):
            return attrs.evolve(node, value=_unchecked(node.value))
    return node


def _unchecked(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Call(arguments=[ir.Operation(operator="+" | "-") as sum_]) if (
            node.function == _BOUNDED
        ):
            return sum_
        case ir.Call(arguments=[ir.Operation(operator="*", right=right) as product]) if (
            node.function == _BOUNDED and _is_written_out(right)
        ):
            return product
    return node


def _is_written_out(node: ir.Expr) -> bool:
    if isinstance(node, ir.Conditional):
        return _is_written_out(node.chosen) and _is_written_out(node.otherwise)
    return isinstance(node, ir.Const)


def _is_flat(body: ir.Block) -> bool:
    for node in ir.walk(body):
        if isinstance(node, ir.For | ir.While | ir.Each | ir.Invoke):
            return False
        operation = OPERATIONS.get(node.function) if isinstance(node, ir.Call) else None
        if isinstance(node, ir.Call) and (not operation or Effect.FIRES in operation.effects):
            return False
    return True
