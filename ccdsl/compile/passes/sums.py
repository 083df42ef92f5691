"""Check sums against the limit on numbers.

Adding can pass the limit only slightly, so a sum is checked where it is kept, not at every `+`.
"""

import attrs

from ccdsl.engine.actions.performing import perform
from ccdsl.engine.actions.reactions import react_with
from ccdsl.engine.registry import name_of
from ccdsl.engine.values.numbers import bounded
from ccdsl.model import ir
from ccdsl.model.types import NUMBER

FIRING_EVENTS = ("event ", name_of(perform), name_of(react_with))


def check_sums(function: ir.AnyFunction) -> ir.AnyFunction:
    return ir.rewrite(function, _expression, _statement)


def _expression(node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Items():
            return attrs.evolve(node, items=tuple(map(_checked, node.items)))
        case ir.Call() if node.function.startswith(FIRING_EVENTS):
            return attrs.evolve(node, arguments=tuple(map(_checked, node.arguments)))
    return node


def _statement(node: ir.Statement) -> ir.Statement:
    if isinstance(node, ir.Store) and not isinstance(node.place, ir.Read):  # Fields check theirs.
        return attrs.evolve(node, value=_checked(node.value))
    return node


def _checked(node: ir.Expr) -> ir.Expr:
    is_sum = isinstance(node, ir.Operation) and node.type == NUMBER
    return ir.Call(NUMBER, name_of(bounded), (node,)) if is_sum else node
