"""Drop the code whose only work is a value that nothing reads, such as what narration left."""

from collections import Counter

import attrs

from ccdsl.compile.passes.narration import mentions
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.values.numbers import bounded
from ccdsl.model import ir

_HARMLESS = Effect.READS | Effect.NARRATES


def drop_unread_values(function: ir.AnyFunction) -> ir.AnyFunction:
    counts = mentions(function)
    return attrs.evolve(function, body=_block(function.body, counts))


def _block(body: ir.Block, counts: Counter[str]) -> ir.Block:
    return tuple(kept for node in body if (kept := _statement(node, counts)))


def _statement(node: ir.Statement, counts: Counter[str]) -> ir.Statement | None:
    match node:
        case ir.Say() if _is_idle(node.text):
            return None
        case ir.Store(place=ir.Local(name=name)) if counts[name] == 1 and _is_idle(node.value):
            return None
        case ir.If():
            branches = [(test, _block(body, counts)) for test, body in node.branches]
            otherwise = _block(node.otherwise, counts)
            while branches and not (otherwise or branches[-1][1]) and _is_idle(branches[-1][0]):
                branches.pop()
            return ir.If(node.span, tuple(branches), otherwise) if branches or otherwise else None
        case ir.For() | ir.While() | ir.Reaction() | ir.Refused():
            return attrs.evolve(node, body=_block(node.body, counts))
    return node


def _is_idle(code: ir.Expr) -> bool:
    """Tell whether working out a value can neither change anything nor be refused."""
    for node in ir.parts_of(code):
        match node:
            case ir.Call():
                operation = OPERATIONS.get(node.function)
                if not operation or operation.effects & ~_HARMLESS:
                    return False
                if node.function == name_of(bounded):
                    return False
            case ir.Slot(pending=True) | ir.Read() | ir.Invoke() | ir.Overruled() | ir.Each():
                return False
            case ir.Shared() if node.variable.function:
                return False
    return True
