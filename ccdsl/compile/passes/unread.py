"""Drop the code whose only work is a value that nothing reads, such as what narration left.

The walk goes backwards, carrying the locals that may yet be read (liveness analysis).
"""

import attrs

from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.values.numbers import bounded
from ccdsl.model import ir

_HARMLESS = Effect.READS | Effect.NARRATES


def drop_unread_values(function: ir.AnyFunction) -> ir.AnyFunction:
    return attrs.evolve(function, body=_block(function.body, set(), set()))


def _block(body: ir.Block, live: set[str], kept: set[str]) -> ir.Block:
    """`kept` has the locals that may be read after a jump, which any statement here could make."""
    needed = [each for node in reversed(body) if (each := _statement(node, live, kept))]
    return tuple(reversed(needed))


def _statement(node: ir.Statement, live: set[str], kept: set[str]) -> ir.Statement | None:
    match node:
        case ir.Say(text=value) | ir.Do(value=value) if is_idle(value):
            return None
        case ir.Store(place=ir.Local(name=name)):
            if name not in live and name not in kept and is_idle(node.value):
                return None
            live.discard(name)
            live.update(ir.mentions(node.value))
            return node
        case ir.If():
            after = set(live)
            otherwise = _block(node.otherwise, live, kept)
            branches: list[tuple[ir.Expr, ir.Block]] = []
            for test, body in reversed(node.branches):
                body = _block(body, needs := set(after), kept)
                if body or branches or otherwise or not is_idle(test):
                    branches.append((test, body))
                    live.update(needs, ir.mentions(test))
            is_needed = branches or otherwise
            return ir.If(node.span, tuple(reversed(branches)), otherwise) if is_needed else None
        case ir.Frame():
            body = _block(node.body, live, kept)
            live.update(ir.mentions(tuple(values for _, values in node.events)))
            return attrs.evolve(node, body=body)
        case ir.For() | ir.While():
            head = node.items if isinstance(node, ir.For) else node.condition
            live.update(ir.mentions(head))
            while True:  # What a pass needs at its start, the one before must leave.
                body = _block(node.body, needs := set(live), kept | live)
                if needs <= live:
                    return attrs.evolve(node, body=body)
                live |= needs
        case ir.Reaction() | ir.Refused():
            read = _read_in(node)
            node = attrs.evolve(node, body=_block(node.body, set(), kept | live | read))
            live.update(_read_in(node))
            return node
    live.update(ir.mentions(node))
    return node


def _read_in(node: ir.Statement) -> set[str]:
    stored = (each.place for each in ir.statements_in((node,)) if isinstance(each, ir.Store))
    return set(
        ir.mentions(node)
        - ir.mentions(tuple(each for each in stored if isinstance(each, ir.Local)))
    )


def is_idle(code: ir.Expr) -> bool:
    """Tell whether working out a value can neither change anything nor be refused."""
    for node in ir.parts_of(code):
        match node:
            case ir.Call():
                operation = OPERATIONS.get(node.function)
                if not operation or operation.effects & ~_HARMLESS:
                    return False
                if node.function == name_of(bounded):
                    return False
            case ir.Slot(pending=True) | ir.Read(certain=False) | ir.Invoke() | ir.Overruled():
                return False
            case ir.Shared() if node.variable.function:
                return False
    return True
