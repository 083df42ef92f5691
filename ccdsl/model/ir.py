"""Checked code: every name resolved, every conversion spelled out, ready to become Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from ccdsl.errors import Span
from ccdsl.model.ruleset import EventDef, RuleDef, SharedDef
from ccdsl.model.types import UNKNOWN, Type

# The names under which compiled functions receive their context.
THIS = "this"
EVENT = "event"
SUBJECT = "subject"


@attrs.frozen(eq=False)
class Expr:
    type: Type


@attrs.frozen(eq=False)
class Const(Expr):
    value: Any


@attrs.frozen(eq=False)
class Local(Expr):
    name: str


@attrs.frozen(eq=False)
class Slot(Expr):
    """A value of an event. A `pending` role may still hold dice, which reading it rolls."""

    event: Expr
    of: EventDef
    index: int
    pending: bool = False
    maybe_absent: bool = False


@attrs.frozen(eq=False)
class Running(Expr):
    """The innermost such event under way or, with `or_finished`, the running action's latest."""

    event: str
    or_finished: bool = False


@attrs.frozen(eq=False)
class Read(Expr):
    """A field. Unless `certain`, only play can tell whether the owner has it."""

    owner: Expr
    key: Expr
    certain: bool = True
    modified: bool = True


@attrs.frozen(eq=False)
class Shared(Expr):
    variable: SharedDef


@attrs.frozen(eq=False)
class Holder(Expr):
    thing: Expr


@attrs.frozen(eq=False)
class Call(Expr):
    """A compiled function or one of the engine's operations. A pack never picks the name."""

    function: str
    arguments: tuple[Expr, ...]
    span: Span | None = None


@attrs.frozen(eq=False)
class Operation(Expr):
    """`+ - * //`, a comparison, `is` or `is not`, with Python's meaning."""

    operator: str
    left: Expr
    right: Expr


@attrs.frozen(eq=False)
class Not(Expr):
    operand: Expr


@attrs.frozen(eq=False)
class Logic(Expr):
    operator: str
    operands: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Conditional(Expr):
    condition: Expr
    chosen: Expr
    otherwise: Expr


@attrs.frozen(eq=False)
class Items(Expr):
    items: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Each(Expr):
    """The `value` for each item that meets the `condition`."""

    name: str
    items: Expr
    condition: Expr | None
    value: Expr


@attrs.frozen(eq=False)
class Spoken(Expr):
    """Text for people. With nobody listening, only the parts that can affect play are run."""

    text: Expr


@attrs.frozen(eq=False)
class Overruled(Expr):
    """An event's result or define, unless the GM has said otherwise."""

    event: Expr
    key: str
    value: Expr
    result_of: EventDef | None = None


MISTAKE = Const(UNKNOWN, None)


@attrs.frozen(eq=False)
class Statement:
    span: Span


Block = tuple[Statement, ...]


@attrs.frozen(eq=False)
class Do(Statement):
    value: Expr


@attrs.frozen(eq=False)
class Store(Statement):
    """The place is a `Local`, `Slot`, `Read` or `Shared`.

    With `from_unmodified`, the place reads as unmodified while the value is worked out.
    """

    place: Expr
    value: Expr
    from_unmodified: bool = False


@attrs.frozen(eq=False)
class Modify(Statement):
    """A modifier's contribution to a slot (by index) or to the field being read (0)."""

    target: int
    operator: str
    value: Expr
    position: int


@attrs.frozen(eq=False)
class Say(Statement):
    text: Spoken
    is_last: bool = False


@attrs.frozen(eq=False)
class If(Statement):
    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block = ()


@attrs.frozen(eq=False)
class For(Statement):
    name: str
    items: Expr
    body: Block


@attrs.frozen(eq=False)
class While(Statement):
    condition: Expr
    body: Block


@attrs.frozen(eq=False)
class Stop(Statement):
    """Leave the innermost loop, or else the rule."""


@attrs.frozen(eq=False)
class Return(Statement):
    value: Expr


@attrs.frozen(eq=False)
class Refused(Statement):
    """Run the body, and take it back if it is refused.

    That has to happen, unless a creature is `excused`: then it may, if that creature is `out`.
    """

    body: Block
    excused: Expr | None = None


@attrs.frozen(eq=False)
class Reaction(Statement):
    """Run the body, and take it back if it cannot happen, unless the command is `who`'s own."""

    body: Block
    who: Expr
    event: Expr
    may_refuse: bool = False
    choice: str | None = None


@attrs.frozen(eq=False)
class Function:
    """One that `nests` can lead to other functions, so it counts towards the limits."""

    name: str
    label: str
    span: Span
    parameters: tuple[str, ...]
    body: Block
    nests: bool = False


@attrs.frozen(eq=False)
class Guard:
    """One of a header's conditions, and how `why not` words its failure."""

    test: Expr
    span: Span
    failure: str
    fires: bool = False


@attrs.frozen(eq=False)
class RuleFunction:
    """`busy_key` is set if the rule could set itself off again and is not `repeatable`."""

    rule: RuleDef
    label: str
    parameters: tuple[str, ...]
    guards: tuple[Guard, ...]
    body: Block
    busy_key: int | None


@attrs.frozen(eq=False)
class EventFunction:
    name: str
    event: EventDef
    has_this: bool
    defaults: tuple[Store, ...]
    states: Block
    body: Block


AnyFunction = Function | RuleFunction | EventFunction


def parts_of(node: Expr) -> Iterator[Expr]:
    yield node
    for value in () if isinstance(node, Const) else attrs.astuple(node, recurse=False):
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, Expr):
                yield from parts_of(part)


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        match statement:
            case If():
                for body in (*(body for _, body in statement.branches), statement.otherwise):
                    yield from statements_in(body)
            case _:
                yield from statements_in(getattr(statement, "body", ()))


def returned_by(function: Function | None) -> Expr | None:
    """Return a function's value, if it does nothing but give one."""
    match function.body if function else ():
        case [Return(value=value)]:
            return value
    return None


def is_a_name(node: Expr) -> bool:
    """Tell whether code merely names a thing, as opposed to giving a copy of it."""
    return isinstance(node, Call) and node.function == "prototype"


def is_brief(node: Expr) -> bool:
    """Tell whether code is so short that it may stand in both branches of a test."""
    return isinstance(node, Local | Const | Holder | Slot)
