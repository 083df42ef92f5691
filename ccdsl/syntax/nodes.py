"""The syntax tree. Spans are left out of equality, so two layouts of one rule compare equal."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

import attrs

from ccdsl.dice import Modifier
from ccdsl.errors import Span
from ccdsl.names import name_key


@attrs.frozen
class Node:
    span: Span = attrs.field(eq=False, repr=False)


@attrs.frozen
class Name(Node):
    """A word, or quoted text standing where only a name can."""

    text: str

    @property
    def key(self) -> str:
        return name_key(self.text)


# Expressions


@attrs.frozen
class Expr(Node):
    pass


@attrs.frozen
class Number(Expr):
    value: int


@attrs.frozen
class Decimal(Expr):
    value: Fraction


@attrs.frozen
class Text(Expr):
    """Quoted text, split at its `{placeholders}`. The checker may take it as a name."""

    parts: tuple[str | Expr, ...]


@attrs.frozen
class Var(Expr):
    """Any bare name, `yes`, `no`, `none`, `me`, `this` and `it` among them."""

    name: Name


@attrs.frozen
class Dice(Expr):
    """`d6` has a count of 1, `d%` 100 sides, and `dF` no `sides`."""

    count: Expr
    sides: Expr | None
    modifiers: tuple[Modifier, ...]


@attrs.frozen
class Labelled(Expr):
    """`1d6[fire]`"""

    operand: Expr
    label: str


@attrs.frozen
class ListOf(Expr):
    items: tuple[Expr, ...]


@attrs.frozen
class MapOf(Expr):
    """`["climbing": 50, "lore": 5]`"""

    pairs: tuple[tuple[Expr, Expr], ...]


@attrs.frozen
class Range(Expr):
    """`1..6`"""

    low: Expr
    high: Expr


@attrs.frozen
class Attr(Expr):
    owner: Expr
    name: Name


@attrs.frozen
class Index(Expr):
    owner: Expr
    key: Expr


@attrs.frozen
class Argument(Node):
    name: Name | None
    value: Expr


@attrs.frozen
class Call(Expr):
    """`max(a, b)`, `Bogling(hp: 4)`, or with an owner `Ana.rank("lore")`."""

    owner: Expr | None
    name: Name
    arguments: tuple[Argument, ...]


@attrs.frozen
class Link(Node):
    operator: Literal["+", "-", "*", "/"]
    operand: Expr
    rounding: Literal["down", "nearest", "up"] = "down"


@attrs.frozen
class Chain(Expr):
    """Operators of one precedence, kept flat so that a long sum is not a deep tree."""

    first: Expr
    links: tuple[Link, ...]


@attrs.frozen
class Power(Expr):
    base: Expr
    exponent: Expr


@attrs.frozen
class Negate(Expr):
    operand: Expr


@attrs.frozen
class Not(Expr):
    operand: Expr


@attrs.frozen
class Logic(Expr):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@attrs.frozen
class Compare(Expr):
    """`a not in b` is a `Not` around this."""

    operator: Literal["==", "!=", "<", "<=", ">", ">=", "has", "in"]
    left: Expr
    right: Expr


@attrs.frozen
class Is(Expr):
    """`tool is weapon`; `tool is not weapon` is a `Not` around this."""

    operand: Expr
    kind: Name


@attrs.frozen
class Attempt(Expr):
    """`X passes save 20`, `X fails (feat 20 with agility)`, `X fails check 18 on wisdom`"""

    subject: Expr
    passes: bool
    event: Fire


@attrs.frozen
class Conditional(Expr):
    """`chosen if condition else otherwise`"""

    chosen: Expr
    condition: Expr
    otherwise: Expr


@attrs.frozen
class Where(Expr):
    items: Expr
    condition: Expr


@attrs.frozen
class Summary(Expr):
    """`count X`, `sum X`, `sum X by hp`, `lowest X by hp`, `highest X`, `highest of X`"""

    operator: Literal["count", "sum", "highest", "lowest"]
    items: Expr
    by: Expr | None


@attrs.frozen
class Unmodified(Expr):
    operand: Expr


@attrs.frozen
class Chose(Expr):
    name: Name


@attrs.frozen
class Catalog(Expr):
    name: Name


@attrs.frozen
class RollOn(Expr):
    table: Name


@attrs.frozen
class Everyone(Expr):
    """`all monsters`, which can stand only as a role or receiver in a command."""

    side: Name


# Time


@attrs.frozen
class Duration(Node):
    """`3 rounds`. The unit is singular."""

    amount: Expr
    unit: Literal["turn", "round", "minute", "hour", "day", "week"]


@attrs.frozen
class Boundary(Node):
    """`end of target's next turn`. `my` is `Var(me)`; a bare `start of turn` has no `whose`."""

    edge: Literal["start", "end"]
    period: Literal["turn", "round", "encounter"]
    whose: Expr | None = None
    next: bool = False


Moment = Boundary | Duration  # A duration is a moment as `every 4 hours` (or `every hour`).


# Statements


@attrs.frozen
class Statement(Node):
    pass


Block = tuple[Statement, ...]
AssignOperator = Literal["=", "+=", "-=", "*=", "/=", "at least", "at most"]


@attrs.frozen
class Assign(Statement):
    """With or without a leading `set`. The target is a `Var`, `Attr` or `Index`."""

    target: Expr
    operator: AssignOperator
    value: Expr


@attrs.frozen
class Let(Statement):
    name: Name
    value: Expr


@attrs.frozen
class Result(Statement):
    name: Name
    value: Expr


@attrs.frozen
class Role(Node):
    """`to target` in a statement or a rule's header. The leading role has no preposition."""

    preposition: Name | None
    value: Expr


@attrs.frozen
class Fire(Statement):
    """`deal 1d6 to target as blow`"""

    event: Name
    roles: tuple[Role, ...]
    alias: Name | None = None


@attrs.frozen
class Give(Statement):
    """`lasting` is `until` a boundary, `for` a duration, or `while` a condition."""

    thing: Expr
    receiver: Expr
    lasting: Boundary | Duration | Expr | None


@attrs.frozen
class Take(Statement):
    thing: Expr
    holder: Expr


@attrs.frozen
class End(Statement):
    """`end this`, and `remove Ana`."""

    thing: Expr


@attrs.frozen
class Summon(Statement):
    """`summon Wolf for 3 rounds as wolf`"""

    creature: Expr
    lasting: Boundary | Duration | Expr | None
    alias: Name | None


@attrs.frozen
class Say(Statement):
    text: Expr


@attrs.frozen
class Signal(Statement):
    word: Literal["cancel", "cancel action", "stop", "skip"]


@attrs.frozen
class Require(Statement):
    condition: Expr
    reason: Text


@attrs.frozen
class Reroll(Statement):
    """`reroll roll`, `reroll lowest of roll`"""

    target: Expr
    which: Literal["all", "lowest", "highest"]


@attrs.frozen
class Choose(Statement):
    """`choose [COUNT] NAME ["question"] from LIST`, `allot COUNT NAME ["question"] among LIST`"""

    verb: Literal["choose", "allot"]
    count: Expr | None
    name: Name
    question: Text | None
    options: Expr


@attrs.frozen
class May(Statement):
    """The default may be any yes/no expression. The block may be left out."""

    name: Name
    question: Text
    default: Expr
    body: Block


@attrs.frozen
class Offer(Statement):
    name: Name
    body: Block


@attrs.frozen
class If(Statement):
    """`if` and each `else if`, flat."""

    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block


@attrs.frozen
class ForEach(Statement):
    name: Name
    items: Expr
    body: Block


@attrs.frozen
class Repeat(Statement):
    times: Expr
    body: Block


@attrs.frozen
class While(Statement):
    condition: Expr
    body: Block


@attrs.frozen
class At(Statement):
    moment: Moment
    body: Block


@attrs.frozen
class Wait(Statement):
    duration: Duration


# Commands. The grammar takes these only in commands and their blocks, so that a rule is free to
# use their words as names.


@attrs.frozen
class Command(Statement):
    pass


@attrs.frozen
class Add(Command):
    """`add 3 Bogling` and `add Bogling(hp: 4)` have no `name`; `add Grik: Bogling` has."""

    count: Expr | None
    name: Name | None
    creature: Expr


@attrs.frozen
class Advance(Command):
    word: Literal["start", "next", "finish"]


@attrs.frozen
class QueueDice(Command):
    """`dice 10 10 3`. Faces may be negative or zero, for Fudge dice."""

    faces: tuple[int, ...]


@attrs.frozen
class RollDice(Command):
    """`roll EXPR`, `roll on TABLE`, or bare dice."""

    value: Expr


@attrs.frozen
class Print(Command):
    value: Expr


@attrs.frozen
class Expect(Command):
    condition: Expr


@attrs.frozen
class ExpectRefused(Command):
    command: Statement


@attrs.frozen
class Answer(Node):
    """`wild`, `not retry` or `second: Grik`. `value` is a bool for the first two."""

    name: Name
    value: Expr | bool


@attrs.frozen
class Directed(Command):
    """Any one-line command, then `choosing a, b`, `overruling aim.bonus += 2, …` or `anyway`."""

    command: Statement
    answers: tuple[Answer, ...]
    overrules: tuple[Assign, ...]
    anyway: bool


@attrs.frozen
class Always(Command):
    """`always retry, not dodge [for Ana]` sets standing answers."""

    answers: tuple[Answer, ...]
    creature: Expr | None


@attrs.frozen
class AskAgain(Command):
    """`always ask retry, dodge [for Ana]` clears them."""

    names: tuple[Name, ...]
    creature: Expr | None


@attrs.frozen
class RealDice(Command):
    """`real dice [on|off] [for Ana, Bo]`"""

    on: bool
    creatures: tuple[Expr, ...]


@attrs.frozen
class Reorder(Command):
    """`reorder Ana before Grik`, `reorder Ana after Grik`"""

    creature: Expr
    before: bool
    other: Expr


@attrs.frozen
class EndTimer(Command):
    """`end timer 3`"""

    number: int


@attrs.frozen
class Note(Command):
    """`note "The bridge is out"`"""

    text: Text


@attrs.frozen
class Odds(Command):
    """`odds A, B [after COMMAND; COMMAND]`"""

    values: tuple[Expr, ...]
    commands: Block


@attrs.frozen
class Why(Command):
    """`why`, `why Ana.endurance`"""

    value: Expr | None


@attrs.frozen
class Housekeeping(Command):
    """A command about the table rather than the game, with its one name, path or count.

    `undo [N]`, `redo [N]`, `log [N]`, `why not NAME`, `show [NAME]`, `help [NAME]`,
    `save as PATH`, `load PATH`, `export PATH`, `reload`
    """

    word: str
    argument: Name | None


# Declarations


@attrs.frozen
class TypeName(Node):
    """`number`, `yes/no`, `weapon`"""

    name: Name


@attrs.frozen
class ListType(Node):
    item: TypeRef


@attrs.frozen
class MapType(Node):
    """`number per text`"""

    value: TypeRef
    key: TypeRef


@attrs.frozen
class OptionalType(Node):
    inner: TypeRef


TypeRef = TypeName | ListType | MapType | OptionalType


@attrs.frozen
class Declaration(Node):
    pass


@attrs.frozen
class Field(Declaration):
    """`hp: number = 10`, `weapons: list of weapon`, `ds: 40`.

    `ds: number` and `type: ranged` look alike, so both have a `Var` value and no type.
    """

    name: Name
    type: TypeRef | None
    value: Expr | None


@attrs.frozen
class State(Declaration):
    name: Name
    type: TypeRef | None
    value: Expr | None
    shared: bool
    resets: Name | None


@attrs.frozen
class Parameter(Node):
    preposition: Name | None
    name: Name
    type: TypeRef
    default: Expr | None


@attrs.frozen
class Define(Declaration):
    name: Name
    parameters: tuple[Parameter, ...]
    value: Expr


@attrs.frozen
class OnEvent(Node):
    """`before attack, cast by me`; also `modify me`, whose one "event" is `me`."""

    stage: Literal["forbid", "modify", "before", "instead of", "on"]
    events: tuple[Name, ...]
    roles: tuple[Role, ...]


@attrs.frozen
class OnChange(Node):
    """`on change of me.hp`"""

    field: Expr


@attrs.frozen
class Handler(Declaration):
    """A header and its block. A `forbid` has a `reason` in place of the block."""

    trigger: OnEvent | OnChange | Moment
    when: Expr | None
    once_per: Name | None
    position: Literal["first", "last"] | None
    repeatable: bool
    body: Block
    reason: Text | None = None


@attrs.frozen
class Rule(Declaration):
    """`text` is an optional `text: "…"` line, for help and the handbook."""

    name: Name
    text: Text | None
    members: tuple[Handler | State, ...]


@attrs.frozen
class Event(Declaration):
    """An event or action. Its state, defines and `text:` line are lifted out of the body."""

    is_action: bool
    name: Name
    parameters: tuple[Parameter, ...]
    text: Text | None
    members: tuple[State | Define, ...]
    body: Block


@attrs.frozen
class Tactics(Declaration):
    """Its statements may be `Directed`, as in `attack foe choosing wild`."""

    body: Block


Member = Field | State | Define | Handler | Rule | Event | Tactics


@attrs.frozen
class Kind(Declaration):
    """A kind or thing with nothing to add needs no colon or block."""

    name: Name
    parent: Name | None
    members: tuple[Member, ...]


@attrs.frozen
class Thing(Declaration):
    kind: Name
    name: Name
    like: Name | None
    members: tuple[Member, ...]


@attrs.frozen
class Enum(Declaration):
    name: Name
    values: tuple[Name, ...]


@attrs.frozen
class Row(Node):
    low: int
    high: int
    value: Expr


@attrs.frozen
class Table(Declaration):
    name: Name
    dice: Expr
    rows: tuple[Row, ...]


@attrs.frozen
class TurnOrder(Declaration):
    """`turn order: lowest segment, highest agility`; each key is (highest first?, value)."""

    keys: tuple[tuple[bool, Expr], ...]


@attrs.frozen
class Option(Declaration):
    name: Name
    value: Expr


@attrs.frozen
class Use(Declaration):
    """`use caverns`, `use darkenfold.criticals`, or with `is_path`, `use "marsh.ccd"`."""

    name: Name
    is_path: bool


@attrs.frozen
class PackHeader(Declaration):
    name: Name
    title: str | None


@attrs.frozen
class Change(Declaration):
    """`change …` or `replace …` around any named declaration, or around `turn order`."""

    verb: Literal["change", "replace"]
    declaration: Declaration


@attrs.frozen
class Remove(Declaration):
    """`remove rule "Mercy" from Paladin`, `remove weapon "Wood Axe"`, `remove turn order`.

    `what` is `rule`, `event`, `action`, `define`, `table`, `turn order` (with no name) or a kind.
    """

    what: Name
    name: Name | None
    owner: Name | None


@attrs.frozen
class Example(Declaration):
    """The commands stay as text: their names are only known as the example runs."""

    name: Name
    commands: Span = attrs.field(eq=False, repr=False)


@attrs.frozen
class Trial(Declaration):
    """How `balance` tries each thing of a kind. Like an example, its lines are read later.

    trial weapon:
      …
    """

    kind: Name
    lines: Span = attrs.field(eq=False, repr=False)
