"""The intermediate representation: names resolved, conversions explicit, ready to become Python.

`Expr` and `Statement` are closed unions, so a `match` over one can end in `assert_never`.
`walk` and `rewrite` find a node's children from its fields, so a new node needs no code there.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeGuard, TypeVar, get_args

import attrs

from ccdsl.errors import Span
from ccdsl.model.ruleset import EventDef, RuleDef, SharedDef
from ccdsl.model.types import UNKNOWN, Type

# The names under which compiled functions receive their context.
THIS = "this"
EVENT = "event"
SUBJECT = "subject"

STATEMENTS_A_STEP = 8  # So that a huge body cannot be run a million times.


@attrs.frozen(eq=False)
class _Expr:
    type: Type


@attrs.frozen(eq=False)
class Const(_Expr):
    value: Any


@attrs.frozen(eq=False)
class Local(_Expr):
    name: str


@attrs.frozen(eq=False)
class Slot(_Expr):
    """A value of an event. A `pending` role may still hold dice, which are rolled on reading."""

    event: Expr
    of: EventDef
    index: int
    pending: bool = False
    maybe_absent: bool = False


@attrs.frozen(eq=False)
class Running(_Expr):
    """The innermost such event under way or, with `or_finished`, the running action's latest."""

    event: str
    or_finished: bool = False


@attrs.frozen(eq=False)
class Read(_Expr):
    """A field. Unless `certain`, it is checked at run time that the owner has it."""

    owner: Expr
    key: Expr
    certain: bool = True
    modified: bool = True


@attrs.frozen(eq=False)
class Shared(_Expr):
    variable: SharedDef


@attrs.frozen(eq=False)
class Holder(_Expr):
    thing: Expr


@attrs.frozen(eq=False)
class Call(_Expr):
    """A compiled function or one of the engine's operations. A pack never picks the name."""

    function: str
    arguments: tuple[Expr, ...]
    span: Span | None = None


@attrs.frozen(eq=False)
class Operation(_Expr):
    """`+ - * //`, a comparison, `is` or `is not`, with Python's meaning."""

    operator: str
    left: Expr
    right: Expr


@attrs.frozen(eq=False)
class Not(_Expr):
    operand: Expr


@attrs.frozen(eq=False)
class Logic(_Expr):
    operator: str
    operands: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Conditional(_Expr):
    condition: Expr
    chosen: Expr
    otherwise: Expr


@attrs.frozen(eq=False)
class Items(_Expr):
    items: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Each(_Expr):
    """The `value` for each item that meets the `condition`."""

    name: str
    items: Expr
    condition: Expr | None
    value: Expr


@attrs.frozen(eq=False)
class Spoken(_Expr):
    """Text for people. In a silent variant, only the parts that have effects are run."""

    text: Expr


@attrs.frozen(eq=False)
class Overruled(_Expr):
    """An event's result or define, which the GM may replace with `overruling`."""

    event: Expr
    key: str
    value: Expr
    result_of: EventDef | None = None


# The checker does not make the nodes from here to `Expr`: the compiler's passes do.


@attrs.frozen(eq=False)
class Attribute(_Expr):
    owner: Expr
    name: str


@attrs.frozen(eq=False)
class Index(_Expr):
    owner: Expr
    key: Expr


@attrs.frozen(eq=False)
class Invoke(_Expr):
    """A call to a compiled function that is picked at run time."""

    function: Expr
    arguments: tuple[Expr, ...]


@attrs.frozen(eq=False)
class Bind(_Expr):
    """A value that is also stored in a temporary, as with Python's `:=`."""

    name: str
    value: Expr


@attrs.frozen(eq=False)
class Inlined(_Expr):
    """What replaced a call. `span` and `label` place its errors; `arguments` run first."""

    value: Expr
    span: Span | None
    label: str | None = None
    arguments: tuple[Bind, ...] = ()


@attrs.frozen(eq=False)
class Record(_Expr):
    """A new list of an event's values. One with a `name` stands for an inlined event's."""

    items: tuple[Expr, ...]
    name: str = ""


Expr = (
    Const | Local | Slot | Running | Read | Shared | Holder | Call | Operation | Not | Logic
    | Conditional | Items | Each | Spoken | Overruled | Attribute | Index | Invoke | Bind | Inlined
    | Record
)  # fmt: skip

MISTAKE = Const(UNKNOWN, None)


@attrs.frozen(eq=False)
class _Statement:
    span: Span


@attrs.frozen(eq=False)
class Do(_Statement):
    value: Expr


@attrs.frozen(eq=False)
class Store(_Statement):
    """The place is a `Local`, `Slot`, `Read` or `Shared`.

    With `from_unmodified`, the place reads as unmodified while the value is worked out. A field's
    write that has its `previous` value is known to need no check, and to have nothing to follow it.
    """

    place: Expr
    value: Expr
    from_unmodified: bool = False
    previous: Expr | None = None


@attrs.frozen(eq=False)
class Modify(_Statement):
    """A modifier's contribution to a slot (by index) or to the field being read (0)."""

    target: int
    operator: str
    value: Expr
    position: int


@attrs.frozen(eq=False)
class Say(_Statement):
    text: Spoken
    is_last: bool = False


@attrs.frozen(eq=False)
class If(_Statement):
    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block = ()


@attrs.frozen(eq=False)
class For(_Statement):
    name: str
    items: Expr
    body: Block
    takes_steps: bool = True


@attrs.frozen(eq=False)
class While(_Statement):
    condition: Expr
    body: Block


@attrs.frozen(eq=False)
class Stop(_Statement):
    """Leave the innermost loop, or else the rule."""


@attrs.frozen(eq=False)
class Return(_Statement):
    value: Expr


@attrs.frozen(eq=False)
class Refused(_Statement):
    """Run the body, and roll it back if it is refused.

    With no `excused`, not being refused is an error. With one, a refusal is allowed only if that
    creature is `out`.
    """

    body: Block
    excused: Expr | None = None


@attrs.frozen(eq=False)
class Reaction(_Statement):
    """Run the body. A refusal rolls back only the body, unless the command is `who`'s own."""

    body: Block
    who: Expr
    event: Expr
    may_refuse: bool = False
    choice: str | None = None


@attrs.frozen(eq=False)
class Frame(_Statement):
    """Run the body some `levels` deeper, with these events under way. Only passes make one.

    With any `steps`, it spends them and checks the limits. With `has_source`, harm is put down to
    the thing whose code this is. One that `is_action` has steps of its own, and can be cancelled.
    """

    body: Block
    events: tuple[tuple[EventDef, Expr], ...] = ()  # Each with its values, outermost first.
    steps: int = 0
    may_harm: bool = True
    has_source: bool = False
    levels: int = 1
    is_action: bool = False


Statement = (
    Do | Store | Modify | Say | If | For | While | Stop | Return | Refused | Reaction | Frame
)
Block = tuple[Statement, ...]
Code = list[Statement]


@attrs.frozen(eq=False)
class Function:
    """One that `nests` may call other functions, so it counts towards the depth limit."""

    name: str
    label: str
    span: Span
    parameters: tuple[str, ...]
    body: Block
    nests: bool = False
    may_harm: bool = True  # Whether it may lower someone's health. The optimiser works this out.
    event: EventDef | None = None  # The event that it was lowered from, if any.
    keeps_data: bool = False  # Whether it reads `this` so often as to keep its data in a local.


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
    may_harm: bool = True


@attrs.frozen(eq=False)
class Gate:
    """A test for each of the game's own rules of a stage, without which it would do nothing."""

    stage: str
    leading: tuple[Expr, ...]  # For those that run before any thing's rule.
    trailing: tuple[Expr, ...]


@attrs.frozen(eq=False)
class EventFunction:
    """The fields that have defaults hold what the optimiser has found out."""

    name: str
    event: EventDef
    has_this: bool
    defaults: tuple[Store, ...]
    states: Block
    body: Block
    may_harm: bool = True
    is_watched: bool = True  # Whether a `while` or `until` timer may exist.
    is_renewing: bool = True  # Whether a `once per` rule may be waiting for it.
    is_awaited: bool = True  # Whether an `until` timer may be.
    owned_stages: frozenset[str] | None = None  # Those that things' rules may hook, if known.
    armed_stages: frozenset[str] = frozenset()  # Those that things' rules hook from the start.
    gates: tuple[Gate, ...] = ()


AnyFunction = Function | RuleFunction | EventFunction
Node = Expr | Statement | Guard | Gate | AnyFunction


_EXPRESSIONS, _STATEMENTS = frozenset(get_args(Expr)), frozenset(get_args(Statement))
_NODES = frozenset(get_args(Node))
_FIELDS = {kind: [field.name for field in attrs.fields(kind)] for kind in _NODES}
_BRANCHES = (_NODES | {tuple}) - {Const, Local}
_N = TypeVar("_N", bound=Node)


def walk(tree: object, branches: frozenset[type] = _BRANCHES) -> Iterator[Node]:
    """Yield every node in a node or a tuple of them: parents first, in the order of the fields."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        if type(part) is tuple:
            waiting += part[::-1]
        elif _is_node(part):
            yield part
            if type(part) in branches:
                waiting += [getattr(part, field) for field in _FIELDS[type(part)][::-1]]


def parts_of(tree: Node | Block) -> Iterator[Expr]:
    return (node for node in walk(tree) if isinstance(node, Expr))


def calls_in(tree: object) -> set[str]:
    return {node.function for node in walk(tree) if isinstance(node, Call)}


def mentions(tree: object) -> Counter[str]:
    """Count how often each local is read or stored."""
    return Counter(node.name for node in walk(tree) if isinstance(node, Local))


def statements_in(block: Block) -> Iterator[Statement]:
    return (node for node in walk(block, _STATEMENTS) if isinstance(node, Statement))


def rewrite(
    node: _N,
    change: Callable[[Expr], Expr],
    change_statement: Callable[[Statement], Statement] = lambda statement: statement,
) -> _N:
    """Apply `change` to every expression below `node`, children first. The rest is shared."""

    def children(part: Any) -> Any:
        old = part if type(part) is tuple else [getattr(part, f) for f in _FIELDS[type(part)]]
        new = []
        for each in old:  # One frame a level, so that the deepest nesting allowed fits the stack.
            kind = type(each)
            inner = children(each) if kind in _BRANCHES else each
            if kind in _EXPRESSIONS:
                inner = change(inner)
            new.append(change_statement(inner) if kind in _STATEMENTS else inner)
        if all(map(operator.is_, old, new)):
            return part
        return tuple(new) if type(part) is tuple else type(part)(*new)

    rewritten: _N = children(node) if type(node) in _BRANCHES else node
    return rewritten


def operands(node: Expr) -> list[Expr]:
    """Return an expression's own parts, in the order in which they are worked out."""
    values = (getattr(node, field) for field in _FIELDS[type(node)] if type(node) in _BRANCHES)
    parts = (part for value in values for part in (value if type(value) is tuple else (value,)))
    return [part for part in parts if type(part) in _EXPRESSIONS]


def with_operands(node: _N, new: Iterable[Expr]) -> _N:
    waiting = iter(new)

    def replaced(old: Any) -> Any:
        if type(old) is tuple:
            return tuple(map(replaced, old))
        return next(waiting) if type(old) in _EXPRESSIONS else old

    return type(node)(*(replaced(getattr(node, field)) for field in _FIELDS[type(node)]))


def blocks_of(node: Statement) -> list[Block]:
    if isinstance(node, If):
        return [*(body for _, body in node.branches), node.otherwise]
    return [node.body] if isinstance(node, For | While | Refused | Reaction | Frame) else []


def with_blocks(node: Statement, change: Callable[[Block], Block]) -> Statement:
    if isinstance(node, If):
        branches = tuple((test, change(body)) for test, body in node.branches)
        return If(node.span, branches, change(node.otherwise))
    if isinstance(node, For | While | Refused | Reaction | Frame):
        return attrs.evolve(node, body=change(node.body))
    return node


def size(body: Block) -> int:
    """Count the written statements that one pass may run. Loops count their own."""
    total = 0
    for node in {node.span.start: node for node in body[::-1]}.values():
        alternatives = blocks_of(node) if isinstance(node, If | Reaction) else ()
        largest = max(map(size, alternatives), default=0)
        total += largest if isinstance(node, Reaction) else largest or 1
    return total


def _is_node(value: object) -> TypeGuard[Node]:
    return type(value) in _NODES


def do(span: Span, operation: str, *arguments: Expr) -> Do:
    """Call an operation for its effect alone."""
    return Do(span, Call(UNKNOWN, operation, arguments))


def returned_by(function: Function | None) -> Expr | None:
    """Return a function's value, if it does nothing but give one."""
    match function.body if function else ():
        case [Return(value=value)]:
            return value
    return None


def name_of(function: AnyFunction) -> str:
    return function.rule.function if isinstance(function, RuleFunction) else function.name


def role_name(index: int) -> str:
    """Name the parameter in which an event's function receives a role."""
    return f"role {index}"


def keys_of(node: Read) -> tuple[str, ...]:
    return (node.key.value,) if isinstance(node.key, Const) else node.key.type.values


def is_a_name(node: Expr) -> bool:
    """Tell whether code refers to a declared thing itself, and not to a copy."""
    return isinstance(node, Call) and node.function == "prototype"


def is_brief(node: Expr) -> bool:
    """Tell whether code is cheap enough to duplicate without a temporary."""
    return isinstance(node, Local | Const | Holder | Slot)
