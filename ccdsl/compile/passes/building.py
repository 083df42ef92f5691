"""Short ways for passes to build IR. Nothing looks at the types of the nodes that they add."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial

from ccdsl.engine.registry import name_of
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.types import UNKNOWN, Type

const, local = partial(ir.Const, UNKNOWN), partial(ir.Local, UNKNOWN)
dot, index = partial(ir.Attribute, UNKNOWN), partial(ir.Index, UNKNOWN)
test, negation = partial(ir.Operation, UNKNOWN), partial(ir.Not, UNKNOWN)
either = partial(ir.Conditional, UNKNOWN)
NONE, GAME, WORLD, EVENT = const(None), local("game"), local("world"), local(ir.EVENT)
SUBJECT, WRITES = local(ir.SUBJECT), local("writes")

_NUMBERS = itertools.count()


def temporary(of: Type = UNKNOWN) -> ir.Local:
    """All passes draw on one count, since inlining brings their locals into one function."""
    return ir.Local(of, f"local {next(_NUMBERS)}")


def all_of(*tests: ir.Expr) -> ir.Expr:
    return ir.Logic(UNKNOWN, "and", tests) if tests[1:] else next(iter(tests), const(True))


def any_of(*tests: ir.Expr) -> ir.Expr:
    return ir.Logic(UNKNOWN, "or", tests) if tests[1:] else next(iter(tests), const(False))


def call(operation: Callable[..., object], *arguments: ir.Expr, of: Type = UNKNOWN) -> ir.Call:
    return ir.Call(of, name_of(operation), arguments)


def is_int(value: ir.Expr) -> ir.Expr:
    return test("is", call(type, value), local("int"))


def block(span: Span, *body: ir.Statement) -> ir.If:
    """Make several statements stand as one."""
    return ir.If(span, (), body)


def when(
    span: Span, condition: ir.Expr, *body: ir.Statement, otherwise: Sequence[ir.Statement] = ()
) -> ir.If:
    return ir.If(span, ((condition, body),), tuple(otherwise))
