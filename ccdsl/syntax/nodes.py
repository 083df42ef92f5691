"""The syntax tree. Spans are left out of equality, so two layouts of one rule compare equal."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import attrs

from ccdsl.dice import Modifier
from ccdsl.errors import Span
from ccdsl.names import name_key

if TYPE_CHECKING:
    from attrs import frozen as _node
else:
    # Generating these for each of a hundred classes would be a fifth of the program's start-up.
    _node = attrs.frozen(eq=False, repr=False)


@_node
class Node:
    span: Span = attrs.field(eq=False, repr=False)

    def _parts(self) -> tuple[object, ...]:
        return tuple(getattr(self, field.name) for field in attrs.fields(type(self)) if field.eq)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other._parts() == self._parts()

    def __hash__(self) -> int:
        return hash((type(self), self._parts()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._parts()))})"


@_node
class Name(Node):
    """A word, or quoted text standing where only a name can."""

    text: str

    @property
    def key(self) -> str:
        return name_key(self.text)


# Expressions


@_node
class Expr(Node):
    pass


@_node
class Number(Expr):
    value: int


@_node
class Decimal(Expr):
    value: Fraction


@_node
class Text(Expr):
    """Quoted text, split at its `{placeholders}`. The checker may take it as a name."""

    parts: tuple[str | Expr, ...]


@_node
class Var(Expr):
    """Any bare name, `yes`, `no`, `none`, `me`, `this` and `it` among them."""

    name: Name


@_node
class Dice(Expr):
    """`d6` has a count of 1, `d%` 100 sides, and `dF` no `sides`."""

    count: Expr
    sides: Expr | None
    modifiers: tuple[Modifier, ...]


@_node
class Labelled(Expr):
    """`1d6[fire]`"""

    operand: Expr
    label: str


@_node
class ListOf(Expr):
    items: tuple[Expr, ...]


@_node
class MapOf(Expr):
    """`["climbing": 50, "lore": 5]`"""

    pairs: tuple[tuple[Expr, Expr], ...]


@_node
class Range(Expr):
    """`1..6`"""

    low: Expr
    high: Expr


@_node
class Attr(Expr):
    owner: Expr
    name: Name


@_node
class Index(Expr):
    owner: Expr
    key: Expr


@_node
class Argument(Node):
    name: Name | None
    value: Expr


@_node
class Call(Expr):
    """`max(a, b)`, `Owl(speed: 4)`, or with an owner `Ana.rank("lore")`."""

    owner: Expr | None
    name: Name
    arguments: tuple[Argument, ...]


@_node
class Link(Node):
    operator: Literal["+", "-", "*", "/"]
    operand: Expr
    rounding: Literal["down", "nearest", "up"] = "down"


@_node
class Chain(Expr):
    """Operators of one precedence, kept flat so that a long sum is not a deep tree."""

    first: Expr
    links: tuple[Link, ...]


@_node
class Power(Expr):
    base: Expr
    exponent: Expr


@_node
class Negate(Expr):
    operand: Expr


@_node
class Not(Expr):
    operand: Expr


@_node
class Logic(Expr):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@_node
class Compare(Expr):
    """`a not in b` is a `Not` around this."""

    operator: Literal["==", "!=", "<", "<=", ">", ">=", "has", "in"]
    left: Expr
    right: Expr


@_node
class Is(Expr):
    """`tool is lamp`; `tool is not lamp` is a `Not` around this."""

    operand: Expr
    kind: Name


@_node
class Attempt(Expr):
    """`X passes climb 20`, `X fails (climb 20 with rope)`, `X fails climb 18 on wall`"""

    subject: Expr
    passes: bool
    event: Fire


@_node
class Conditional(Expr):
    """`chosen if condition else otherwise`"""

    chosen: Expr
    condition: Expr
    otherwise: Expr


@_node
class Where(Expr):
    items: Expr
    condition: Expr


@_node
class Summary(Expr):
    """`count X`, `sum X`, `sum X by speed`, `lowest X by speed`, `highest X`, `highest of X`"""

    operator: Literal["count", "sum", "highest", "lowest"]
    items: Expr
    by: Expr | None


@_node
class Unmodified(Expr):
    operand: Expr


@_node
class Chose(Expr):
    name: Name


@_node
class Catalog(Expr):
    name: Name


@_node
class RollOn(Expr):
    table: Name


@_node
class Everyone(Expr):
    """`all owls`, which can stand only as a role or receiver in a command."""

    side: Name


# Time


@_node
class Duration(Node):
    """`3 rounds`. The unit is singular."""

    amount: Expr
    unit: Literal["turn", "round", "minute", "hour", "day", "week"]


@_node
class Boundary(Node):
    """`end of target's next turn`. `my` is `Var(me)`; a bare `start of turn` has no `whose`."""

    edge: Literal["start", "end"]
    period: Literal["turn", "round", "encounter"]
    whose: Expr | None = None
    next: bool = False


Moment = Boundary | Duration  # A duration is a moment as `every 4 hours` (or `every hour`).


# Statements


@_node
class Statement(Node):
    pass


Block = tuple[Statement, ...]
AssignOperator = Literal["=", "+=", "-=", "*=", "/=", "at least", "at most"]


@_node
class Assign(Statement):
    """With or without a leading `set`. The target is a `Var`, `Attr` or `Index`."""

    target: Expr
    operator: AssignOperator
    value: Expr


@_node
class Let(Statement):
    name: Name
    value: Expr


@_node
class Result(Statement):
    name: Name
    value: Expr


@_node
class Role(Node):
    """`to target` in a statement or a rule's header. The leading role has no preposition."""

    preposition: Name | None
    value: Expr


@_node
class Fire(Statement):
    """`warm 1d6 to target as gift`"""

    event: Name
    roles: tuple[Role, ...]
    alias: Name | None = None


@_node
class Give(Statement):
    """`lasting` is `until` a boundary, `for` a duration, or `while` a condition."""

    thing: Expr
    receiver: Expr
    lasting: Boundary | Duration | Expr | None


@_node
class Take(Statement):
    thing: Expr
    holder: Expr


@_node
class End(Statement):
    """`end this`, and `remove Ana`."""

    thing: Expr


@_node
class Summon(Statement):
    """`summon Wolf for 3 rounds as wolf`"""

    creature: Expr
    lasting: Boundary | Duration | Expr | None
    alias: Name | None


@_node
class Say(Statement):
    text: Expr
    is_last: bool = False


@_node
class Signal(Statement):
    word: Literal["cancel", "cancel action", "stop", "skip"]


@_node
class Require(Statement):
    condition: Expr
    reason: Text


@_node
class Reroll(Statement):
    """`reroll roll`, `reroll lowest of roll`"""

    target: Expr
    which: Literal["all", "lowest", "highest"]


@_node
class Choose(Statement):
    """`choose [COUNT] NAME ["question"] from LIST`, `allot COUNT NAME ["question"] among LIST`"""

    verb: Literal["choose", "allot"]
    count: Expr | None
    name: Name
    question: Text | None
    options: Expr


@_node
class May(Statement):
    """The default may be any yes/no expression. The block may be left out."""

    name: Name
    question: Text
    default: Expr
    body: Block


@_node
class Offer(Statement):
    name: Name
    body: Block


@_node
class If(Statement):
    """`if` and each `else if`, flat."""

    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block


@_node
class ForEach(Statement):
    name: Name
    items: Expr
    body: Block


@_node
class Repeat(Statement):
    times: Expr
    body: Block


@_node
class While(Statement):
    condition: Expr
    body: Block


@_node
class At(Statement):
    """A block that runs once, later: `at` a boundary, or `after` a duration."""

    moment: Moment
    body: Block


@_node
class Wait(Statement):
    duration: Duration
    manner: Literal["together"] | None = None


@_node
class Rerank(Statement):
    """`reorder Ana`: to wherever the `turn order` now puts her."""

    creature: Expr


# Commands. The grammar takes these only in commands and their blocks, so that a rule is free to
# use their words as names.


@_node
class Command(Statement):
    pass


@_node
class Add(Command):
    """`add 3 Owl` and `add Owl(speed: 4)` have no `name`; `add Grik: Owl` has."""

    count: Expr | None
    name: Name | None
    creature: Expr


@_node
class Advance(Command):
    word: Literal["start", "next", "finish"]


@_node
class QueueDice(Command):
    """`dice 10 10 3`. Faces may be negative or zero, for Fudge dice. `dice none` has none."""

    faces: tuple[int, ...]


@_node
class RollDice(Command):
    """`roll EXPR`, `roll on TABLE`, or bare dice."""

    value: Expr


@_node
class Print(Command):
    value: Expr


@_node
class Expect(Command):
    condition: Expr


@_node
class ExpectRefused(Command):
    command: Statement


@_node
class Answer(Node):
    """`wild`, `not retry` or `second: Grik`. `value` is a bool for the first two."""

    name: Name
    value: Expr | bool


@_node
class Directed(Command):
    """Any one-line command, then `choosing a, b`, `overruling aim.bonus += 2, …` or `anyway`."""

    command: Statement
    answers: tuple[Answer, ...]
    overrules: tuple[Assign, ...]
    anyway: bool


@_node
class Always(Command):
    """`always retry, not dodge [for Ana]` sets standing answers."""

    answers: tuple[Answer, ...]
    creature: Expr | None


@_node
class AskAgain(Command):
    """`always ask retry, dodge [for Ana]` clears them."""

    names: tuple[Name, ...]
    creature: Expr | None


@_node
class RealDice(Command):
    """`real dice [on|off] [for Ana, Bo]`"""

    on: bool
    creatures: tuple[Expr, ...]


@_node
class Reorder(Command):
    """`reorder Ana before Grik`, `reorder Ana after Grik`"""

    creature: Expr
    before: bool
    other: Expr


@_node
class EndTimer(Command):
    """`end timer 3`"""

    number: int


@_node
class Note(Command):
    """`note "The bridge is out"`"""

    text: Text


@_node
class Odds(Command):
    """`odds A, B [after COMMAND; COMMAND]`"""

    values: tuple[Expr, ...]
    commands: Block


@_node
class Why(Command):
    """`why`, `why Ana.luck`"""

    value: Expr | None


@_node
class Housekeeping(Command):
    """A command about the table rather than the game, with its one name, path or count.

    `undo [N]`, `redo [N]`, `log [N]`, `why not NAME`, `show [NAME]`, `help [NAME]`,
    `save as PATH`, `load PATH`, `export PATH`, `reload [from PATH]`, `seed N`, `answer TEXT`
    """

    word: str
    argument: Name | None


# Declarations


@_node
class TypeName(Node):
    """`number`, `yes/no`, `lamp`"""

    name: Name


@_node
class ListType(Node):
    item: TypeRef


@_node
class MapType(Node):
    """`number per text`"""

    value: TypeRef
    key: TypeRef


@_node
class OptionalType(Node):
    inner: TypeRef


TypeRef = TypeName | ListType | MapType | OptionalType


@_node
class Declaration(Node):
    pass


@_node
class Bound(Node):
    """`, at most top_speed`, after a field or state."""

    operator: Literal["at least", "at most"]
    value: Expr


@_node
class Field(Declaration):
    """`speed: number = 10`, `lamps: list of lamp`, `glow: 40`.

    `glow: number` and `colour: red` look alike, so both have a `Var` value and no type.
    One that is `by_name` names things without holding them.
    """

    name: Name
    type: TypeRef | None
    value: Expr | None
    bounds: tuple[Bound, ...] = ()
    by_name: bool = attrs.field(default=False, repr=False)


@_node
class State(Declaration):
    name: Name
    type: TypeRef | None
    value: Expr | None
    shared: bool
    resets: Name | None
    bounds: tuple[Bound, ...] = ()


@_node
class Parameter(Node):
    preposition: Name | None
    name: Name
    type: TypeRef
    default: Expr | None


@_node
class Define(Declaration):
    name: Name
    parameters: tuple[Parameter, ...]
    value: Expr


@_node
class OnEvent(Node):
    """`before wave, bow by me`; also `modify me`, whose one "event" is `me`."""

    stage: Literal["forbid", "modify", "before", "instead of", "on"]
    events: tuple[Name, ...]
    roles: tuple[Role, ...]


@_node
class OnChange(Node):
    """`on change of me.speed`, `on change of unmodified me.speed`"""

    field: Expr


@_node
class Handler(Declaration):
    """A header and its block. A `forbid` has a `reason` in place of the block."""

    trigger: OnEvent | OnChange | Moment
    when: Expr | None
    once_per: Name | None
    position: Literal["first", "last"] | None
    repeatable: bool
    body: Block
    reason: Text | None = None
    even_when: Name | None = None


@_node
class Rule(Declaration):
    """`text` is an optional `text: "…"` line, for help and the handbook."""

    name: Name
    text: Text | None
    members: tuple[Handler | State, ...]


@_node
class Event(Declaration):
    """An event or action. Its state, defines and `text:` line are lifted out of the body."""

    is_action: bool
    name: Name
    parameters: tuple[Parameter, ...]
    text: Text | None
    members: tuple[State | Define, ...]
    body: Block


@_node
class Tactics(Declaration):
    """Its statements may be `Directed`, as in `wave friend choosing wild`."""

    body: Block


Member = Field | State | Define | Handler | Rule | Event | Tactics


@_node
class Kind(Declaration):
    """A kind or thing with nothing to add needs no colon or block."""

    name: Name
    parent: Name | None
    members: tuple[Member, ...]


@_node
class Thing(Declaration):
    kind: Name
    name: Name
    like: Name | None
    members: tuple[Member, ...]


@_node
class Enum(Declaration):
    name: Name
    values: tuple[Name, ...]


@_node
class Row(Node):
    low: int
    high: int
    value: Expr


@_node
class Table(Declaration):
    name: Name
    dice: Expr
    rows: tuple[Row, ...]


@_node
class TurnOrder(Declaration):
    """`turn order: lowest age, highest luck`; each key is (highest first?, value)."""

    keys: tuple[tuple[bool, Expr], ...]


@_node
class Option(Declaration):
    name: Name
    value: Expr


@_node
class Use(Declaration):
    """`use marsh`, `use marsh.nights`, or with `is_path`, `use "marsh.ccd"`."""

    name: Name
    is_path: bool


@_node
class PackHeader(Declaration):
    name: Name
    title: str | None


@_node
class Change(Declaration):
    """`change …` or `replace …` around any named declaration, or around `turn order`."""

    verb: Literal["change", "replace"]
    declaration: Declaration


@_node
class Remove(Declaration):
    """`remove rule "Glow" from Owl`, `remove lamp "Old Lamp"`, `remove turn order`.

    `what` is `rule`, `event`, `action`, `define`, `table`, `turn order` (with no name) or a kind.
    """

    what: Name
    name: Name | None
    owner: Name | None


@_node
class Formerly(Declaration):
    """`formerly field glow in Owl, now shine`. `what` is a sort of declaration, or a kind."""

    what: Name
    old: Name
    owner: Name | None
    name: Name


@_node
class Example(Declaration):
    """The commands stay as text: their names are only known as the example runs."""

    name: Name
    commands: Span = attrs.field(eq=False, repr=False)


@_node
class Trial(Declaration):
    """How `balance` tries each thing of a kind. Like an example, its lines are read later.

    trial lamp:
      …
    """

    kind: Name
    lines: Span = attrs.field(eq=False, repr=False)
