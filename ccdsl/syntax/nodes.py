"""The syntax tree. Spans are left out of equality, so two layouts of one rule compare equal.

`Expr`, `Statement`, `Command` and `Declaration` are closed unions. Add a new node to its union,
and mypy reports every `match` ending in `assert_never` that does not handle it yet.
"""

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
    # Generating `__eq__` and `__repr__` for each class would be 20% of the start-up time.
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

Arithmetic = Literal["+", "-", "*", "/"]
Comparison = Literal["==", "!=", "<", "<=", ">", ">=", "has", "in"]
Rounding = Literal["down", "nearest", "up"]


@_node
class Number(Node):
    value: int


@_node
class Decimal(Node):
    value: Fraction


@_node
class Text(Node):
    """Quoted text, split at its `{placeholders}`. The checker may take it as a name."""

    parts: tuple[str | Expr, ...]


@_node
class Var(Node):
    """Any bare name, `yes`, `no`, `none`, `me`, `this` and `it` among them."""

    name: Name


@_node
class Dice(Node):
    """`d6` has a count of 1, `d%` 100 sides, and `dF` no `sides`."""

    count: Expr
    sides: Expr | None
    modifiers: tuple[Modifier, ...]


@_node
class Labelled(Node):
    """`1d6[fire]`"""

    operand: Expr
    label: str
    label_span: Span = attrs.field(eq=False, repr=False)  # Without any brackets.
    is_certain: bool = attrs.field(eq=False, repr=False)  # A bare word may lack a sign instead.


@_node
class ListOf(Node):
    items: tuple[Expr, ...]


@_node
class MapOf(Node):
    """`["climbing": 50, "rowing": 5]`"""

    pairs: tuple[tuple[Expr, Expr], ...]


@_node
class Range(Node):
    """`1..6`"""

    low: Expr
    high: Expr


@_node
class Attr(Node):
    owner: Expr
    name: Name


@_node
class Index(Node):
    owner: Expr
    key: Expr


@_node
class Argument(Node):
    name: Name | None
    value: Expr


@_node
class Call(Node):
    """`max(a, b)`, `Owl(speed: 4)`, or with an owner `Ana.rank("rowing")`."""

    owner: Expr | None
    name: Name
    arguments: tuple[Argument, ...]


@_node
class Link(Node):
    operator: Arithmetic
    operand: Expr
    rounding: Rounding = "down"
    says_rounded: bool = attrs.field(default=False, eq=False, repr=False)


@_node
class Chain(Node):
    """Operators of one precedence, kept flat so that a long sum is not a deep tree."""

    first: Expr
    links: tuple[Link, ...]


@_node
class Power(Node):
    base: Expr
    exponent: Expr


@_node
class Negate(Node):
    operand: Expr


@_node
class Not(Node):
    operand: Expr


@_node
class Logic(Node):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@_node
class Compare(Node):
    """`a not in b` is a `Not` around this."""

    operator: Comparison
    left: Expr
    right: Expr


@_node
class Is(Node):
    """`tool is lamp`; `tool is not lamp` is a `Not` around this."""

    operand: Expr
    kind: Name


@_node
class Attempt(Node):
    """`X passes climb 20`, `X fails (climb 20 with rope)`, `X can climb 18`, `X cannot climb`"""

    subject: Expr
    verb: Literal["passes", "fails", "can", "cannot"]
    event: Fire


@_node
class OrElse(Node):
    """`chosen or else otherwise`"""

    chosen: Expr
    otherwise: Expr


@_node
class Conditional(Node):
    """`chosen if condition else otherwise`"""

    chosen: Expr
    condition: Expr
    otherwise: Expr


@_node
class Where(Node):
    items: Expr
    condition: Expr


@_node
class Summary(Node):
    """`count X`, `sum X`, `sum X by speed`, `lowest X by speed`, `highest X`, `highest of X`"""

    operator: Literal["count", "sum", "highest", "lowest"]
    items: Expr
    by: Expr | None = None


@_node
class Unmodified(Node):
    operand: Expr


@_node
class Chose(Node):
    name: Name


@_node
class Catalog(Node):
    name: Name


@_node
class RollOn(Node):
    table: Name
    arguments: tuple[Argument, ...] | None


@_node
class Everyone(Node):
    """`all owls`, which can stand only as a role or receiver in a command."""

    side: Name


Expr = (
    Number | Decimal | Text | Var | Dice | Labelled | ListOf | MapOf | Range | Attr | Index | Call
    | Chain | Power | Negate | Not | Logic | Compare | Is | Attempt | Conditional | Where | Summary
    | Unmodified | Chose | Catalog | RollOn | Everyone | OrElse
)  # fmt: skip


# Time

Unit = Literal["turn", "round", "second", "minute", "hour", "day", "week"]


@_node
class Duration(Node):
    """`3 rounds`. The unit is singular."""

    amount: Expr
    unit: Unit


@_node
class Boundary(Node):
    """`end of target's next turn`. `my` is `Var(me)`; a bare `start of turn` has no `whose`."""

    edge: Literal["start", "end"]
    period: Literal["turn", "round", "encounter"]
    whose: Expr | None = None
    next: bool = False


Moment = Boundary | Duration  # A duration is a moment as `every 4 hours` (or `every hour`).


# Statements


AssignOperator = Literal["=", "+=", "-=", "*=", "/=", "at least", "at most"]


@_node
class Assign(Node):
    """With or without a leading `set`. The target is a `Var`, `Attr` or `Index`."""

    target: Expr
    operator: AssignOperator
    value: Expr
    bonus: Name | None = attrs.field(default=None, repr=False)  # As in `glow += 2 as moon`.


@_node
class Let(Node):
    name: Name
    value: Expr


@_node
class Result(Node):
    name: Name
    value: Expr
    once_per: Name | None = None


@_node
class Role(Node):
    """`to target` in a statement or a rule's header. The leading role has no preposition."""

    preposition: Name | None
    value: Expr


@_node
class Fire(Node):
    """`warm 1d6 to target as gift`"""

    event: Name
    roles: tuple[Role, ...]
    alias: Name | None = None


@_node
class Until(Node):
    """`until wave to target`"""

    event: Name
    roles: tuple[Role, ...]


Ending = Boundary | Duration | Until | Expr  # After `until`, `for`, `until` and `while`.


@_node
class Give(Node):
    """It lasts until the first of its endings, or for good if it has none."""

    thing: Expr
    receiver: Expr
    lasting: tuple[Ending, ...]
    count: Expr | None = attrs.field(default=None, repr=False)
    source: Expr | None = attrs.field(default=None, repr=False)  # Who hands over their own copy.


@_node
class Take(Node):
    thing: Expr
    holder: Expr
    count: Expr | None = attrs.field(default=None, repr=False)


@_node
class End(Node):
    """`end this`, and `remove Ana`."""

    thing: Expr


@_node
class Summon(Node):
    """`summon Wolf for 3 rounds as wolf`"""

    creature: Expr
    lasting: tuple[Ending, ...]
    alias: Name | None
    count: Expr | None = attrs.field(default=None, repr=False)


@_node
class Say(Node):
    text: Expr
    is_last: bool = False
    is_secret: bool = False


@_node
class Signal(Node):
    word: Literal["cancel", "cancel action", "stop", "skip"]


@_node
class Require(Node):
    condition: Expr
    reason: Text


@_node
class Reroll(Node):
    """`reroll roll`, `reroll lowest of roll`"""

    target: Expr
    which: Literal["all", "lowest", "highest"]


@_node
class Choose(Node):
    """`choose [COUNT] NAME ["question"] from LIST`, `allot COUNT NAME ["question"] among LIST`"""

    verb: Literal["choose", "choose up to", "allot"]
    count: Expr | None
    name: Name
    question: Text | None
    options: Expr
    chooser: Expr | None = None


@_node
class May(Node):
    """The default may be any yes/no expression. The block may be left out."""

    name: Name
    question: Text
    default: Expr
    chooser: Expr | None = None
    body: Block = ()


@_node
class Offer(Node):
    name: Name
    chooser: Expr | None = None
    body: Block = ()


@_node
class If(Node):
    """`if` and each `else if`, flat."""

    branches: tuple[tuple[Expr, Block], ...]
    otherwise: Block


@_node
class ForEach(Node):
    name: Name
    items: Expr
    body: Block


@_node
class Repeat(Node):
    times: Expr
    body: Block


@_node
class While(Node):
    condition: Expr
    body: Block


@_node
class At(Node):
    """A block that runs once, later: `at` a boundary, or `after` a duration."""

    moment: Moment
    body: Block


@_node
class Wait(Node):
    duration: Duration
    manner: Literal["together"] | None = None


@_node
class Reorder(Node):
    """`reorder Ana before Grik`, `reorder Ana after Grik`"""

    creature: Expr
    before: bool
    other: Expr


@_node
class Rerank(Node):
    """`reorder Ana`: moves her to her current place in the `turn order`."""

    creature: Expr


# Commands. The grammar takes these only in commands and their blocks, so that a rule is free to
# use their words as names.


@_node
class Add(Node):
    """`add 3 Owl` and `add Owl(speed: 4)` have no `name`; `add Grik: Owl` has."""

    count: Expr | None
    name: Name | None
    creature: Expr


@_node
class Advance(Node):
    word: Literal["start", "next", "finish", "auto_turn", "auto_next", "auto_off"]


@_node
class Followed(Node):
    """`pelt Bo then next`, `pelt Bo then auto`"""

    command: Statement
    sequel: Advance


@_node
class Automate(Node):
    """`auto owls`, `auto off for Owl1`"""

    group: Expr
    on: bool = True


@_node
class SetTactics(Node):
    """`tactics for Owl1: …`. `tactics off for Owl1` has no `body`."""

    creature: Expr
    body: Block


@_node
class QueueDice(Node):
    """`dice 10 10 3`. Faces may be negative or zero, for Fudge dice. `dice none` has none."""

    faces: tuple[int, ...]


@_node
class RollDice(Node):
    """`roll EXPR`, `roll on TABLE`, or bare dice."""

    value: Expr


@_node
class Print(Node):
    value: Expr


@_node
class Expect(Node):
    condition: Expr


@_node
class Secretly(Node):
    command: Statement


@_node
class ExpectRefused(Node):
    command: Statement


@_node
class Answer(Node):
    """`wild`, `not retry` or `second: Grik`. `value` is a bool for the first two."""

    name: Name
    value: Expr | bool


@_node
class Directed(Node):
    """Any one-line command, then `choosing a, b`, `overruling aim.bonus += 2, …` or `anyway`."""

    command: Statement
    answers: tuple[Answer, ...]
    overrules: tuple[Assign, ...]
    anyway: bool


@_node
class Always(Node):
    """`always retry, not dodge [for Ana]` sets standing answers."""

    answers: tuple[Answer, ...]
    creature: Expr | None


@_node
class AskAgain(Node):
    """`always ask retry, dodge [for Ana]` clears them."""

    names: tuple[Name, ...]
    creature: Expr | None


@_node
class RealDice(Node):
    """`real dice [on|off] [for Ana, Bo]`"""

    on: bool
    creatures: tuple[Expr, ...]


@_node
class Delay(Node):
    """`delay until after Bo`"""

    other: Expr


@_node
class Tag(Node):
    """`tag Owl "Ringed" for 2 rounds`"""

    party: Expr
    label: Text
    lasting: tuple[Ending, ...]


@_node
class Untag(Node):
    party: Expr
    label: Text


@_node
class EndTimer(Node):
    """`end timer 3`"""

    number: int


@_node
class Note(Node):
    """`note "The bridge is out"`"""

    text: Text


@_node
class Odds(Node):
    """`odds A, B [after COMMAND; COMMAND]`"""

    values: tuple[Expr, ...]
    commands: Block


@_node
class Why(Node):
    """`why`, `why Ana.luck`"""

    value: Expr | None


@_node
class Housekeeping(Node):
    """A command about the table rather than the game, with its one name, path or count.

    `undo [N]`, `redo [N]`, `log [N]`, `why not NAME`, `show [NAME]`, `help [NAME]`,
    `save as PATH`, `load PATH`, `export PATH`, `reload [from PATH]`, `seed N`, `answer TEXT`,
    `run PATH`, `clear`, `export SUBJECT to PATH`, `amend SUBJECT: COMMAND`
    """

    word: str
    argument: Name | None
    for_players: bool = attrs.field(default=False, repr=False)
    subject: Name | None = attrs.field(default=None, repr=False)


Command = (
    Followed | Automate | SetTactics |
    Add | Advance | QueueDice | RollDice | Print | Expect | ExpectRefused | Directed | Always
    | AskAgain | RealDice | EndTimer | Note | Odds | Why | Housekeeping | Secretly
    | Delay | Tag | Untag
)  # fmt: skip
RuleStatement = (
    Assign | Let | Result | Fire | Give | Take | End | Summon | Say | Signal | Require | Reroll
    | Choose | May | Offer | If | ForEach | Repeat | While | At | Wait | Reorder | Rerank
)  # fmt: skip
Statement = RuleStatement | Command
Block = tuple[Statement, ...]


# Declarations


@_node
class TypeName(Node):
    """`number`, `yes/no`, `lamp`"""

    name: Name


@_node
class ListType(Node):
    item: TypeRef


@_node
class PartedType(Node):
    """`amount of colour`, `dice of colour`"""

    form: Name
    enum: Name


@_node
class MapType(Node):
    """`number per text`"""

    value: TypeRef
    key: TypeRef


@_node
class OptionalType(Node):
    inner: TypeRef


TypeRef = TypeName | ListType | PartedType | MapType | OptionalType


@_node
class Bound(Node):
    """`, at most top_speed`, after a field or state."""

    operator: Literal["at least", "at most"]
    value: Expr


@_node
class Field(Node):
    """`speed: number = 10`, `lamps: list of lamp`, `glow: 40`.

    `glow: number` and `colour: red` look alike, so both have a `Var` value and no type.
    A `by_name` field refers to things by name, and does not own them.
    """

    name: Name
    type: TypeRef | None
    value: Expr | None
    bounds: tuple[Bound, ...] = ()
    by_name: bool = attrs.field(default=False, repr=False)


@_node
class State(Node):
    name: Name
    type: TypeRef | None
    value: Expr | None
    shared: bool
    resets: Name | Boundary | tuple[Name, ...] | None  # After `each`, `at` or `on`.
    bounds: tuple[Bound, ...] = ()


@_node
class Parameter(Node):
    preposition: Name | None
    name: Name
    type: TypeRef
    default: Expr | None


@_node
class Define(Node):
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
class Handler(Node):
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
class Rule(Node):
    """`text` is an optional `text: "…"` line, for help and the handbook."""

    name: Name
    text: Text | None
    members: tuple[Handler | State, ...]


@_node
class Event(Node):
    """An event or action. Its state, defines and `text:` line are lifted out of the body."""

    is_action: bool
    name: Name
    parameters: tuple[Parameter, ...]
    text: Text | None
    members: tuple[State | Define, ...]
    body: Block


@_node
class Tactics(Node):
    """Its statements may be `Directed`, as in `wave friend choosing wild`."""

    body: Block


@_node
class Grants(Node):
    """`grants Glowing, Warm`. Each value is a thing or a list of things."""

    values: tuple[Expr, ...]


@_node
class Suppresses(Node):
    """`suppresses it is lamp`"""

    test: Expr


@_node
class Kind(Node):
    """A kind or thing with nothing to add needs no colon or block."""

    name: Name
    parent: Name | None
    members: tuple[Member, ...]


@_node
class Thing(Node):
    kind: Name
    name: Name
    like: Name | None
    members: tuple[Member, ...]


@_node
class Enum(Node):
    name: Name
    values: tuple[Name, ...]


@_node
class Row(Node):
    low: int
    high: int
    value: Expr


@_node
class Table(Node):
    name: Name
    dice: Expr
    rows: tuple[Row, ...]


@_node
class TurnOrder(Node):
    """`turn order: lowest age, highest luck`; each key is (highest first?, value)."""

    keys: tuple[tuple[bool, Expr], ...]


@_node
class RoundLength(Node):
    length: Duration


@_node
class Option(Node):
    name: Name
    value: Expr
    text: Text | None = None


@_node
class Use(Node):
    """`use marsh`, `use marsh.nights`, or with `is_path`, `use "marsh.ccd"`."""

    name: Name
    is_path: bool


@_node
class PackSecrecy(Node):
    """`secret: yes`, outside any declaration."""

    is_secret: bool


@_node
class PackHeader(Node):
    name: Name
    title: str | None


@_node
class Change(Node):
    """`change …` or `replace …` around any named declaration, or around `turn order`."""

    verb: Literal["change", "replace"]
    declaration: Declaration


@_node
class Remove(Node):
    """`remove rule "Glow" from Owl`, `remove lamp "Old Lamp"`, `remove turn order`.

    `what` is `rule`, `event`, `action`, `define`, `table`, `turn order` (with no name) or a kind.
    """

    what: Name
    name: Name | None
    owner: Name | None


@_node
class Formerly(Node):
    """`formerly field glow in Owl, now shine`. `what` is a sort of declaration, or a kind."""

    what: Name
    old: Name
    owner: Name | None
    name: Name


@_node
class Example(Node):
    """The commands stay as text: their names are only known as the example runs."""

    name: Name
    commands: Span = attrs.field(eq=False, repr=False)


@_node
class Trial(Node):
    """How `balance` tries each thing of a kind. Like an example, its lines are read later.

    trial lamp:
      …
    trial lamp in "a night raid":
      …
    """

    kind: Name
    fight: Name | None
    lines: Span = attrs.field(eq=False, repr=False)


@_node
class Vary(Node):
    """`vary practice over [0, 10]`, in a trial."""

    name: Name
    value: Expr


@_node
class CompareBy(Node):
    """`compare by weight: subject.weight`, in a trial."""

    name: Name
    value: Expr


@_node
class Discount(Node):
    """`discount price: 50`, in a trial."""

    name: Name
    value: Expr


@_node
class Measure(Node):
    """The mean of `value`, over the mean of `per`. One with a `verb` is something a thing does."""

    name: str
    verb: str | None
    value: Expr
    per: Expr | None


Member = (
    Field | State | Define | Handler | Rule | Event | Tactics | Grants | Suppresses | Thing | Change
)
Declaration = (
    Member | Kind | Enum | Table | RoundLength
    | TurnOrder | Option | Use | PackHeader | PackSecrecy | Remove | Formerly | Example | Trial
)  # fmt: skip
