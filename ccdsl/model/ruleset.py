"""A checked ruleset: what every name means. The rules' bodies are apart, in `ir`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal

import attrs

from ccdsl.dice import Amount, constant
from ccdsl.errors import Span
from ccdsl.model.former_names import FormerNames, keys_of
from ccdsl.model.types import CREATURE_KIND, SCENERY_KIND, UNKNOWN, Type
from ccdsl.names import name_key

BUILT_IN_EVENTS = ("give", "take", "add", "remove")
# The members of a creature that the engine and the tools read. The prelude declares them.
OUT, DEAD, HEALTH, FULL_HEALTH, STATUS = "out", "dead", "health", "full_health", "status"
SIDE = "side"
DESCRIPTION = "text"  # A field of this name describes its thing.
SECRET = "secret"  # A yes/no field of this name keeps its thing from the players.
FIGURES = "figures"  # Any thing may say with this line where its numbers come from.
FROM_THE_BOOK, DOUBTFUL = "book", ("ours", "unconfirmed")
MANUAL = "manual"  # A field of this name says that the GM must apply the description.
STACKING, POTENCY = "stacking", "potency"  # What decides between copies of a condition.
GRANTED = "(granted)"  # The field that holds what a thing `grants`.
INSIDE = "_OF_"  # Joins an inner thing's id to its owner's. No key has capitals.
SCENERY = "scenery"  # The field of the scene that holds its things.
TURN_DONE, IN_HIDING = "turn_done", "in_hiding"
GROUPS = ("allies", "enemies", "creatures")  # What may follow `all`, besides a side.
SEVERAL = ("choose many", "choose up to")  # The forms of choice whose answer is a list.
PERIODS = ("turn", "round", "encounter", "day")
OWN_TURN = "my turn"  # The period of state that resets as its holder's turn starts or ends.
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 24 * 3600, "week": 7 * 24 * 3600}
PASSES = {"first": 0, None: 1, "last": 2}

_BLANKS = {"number": 0, "text": "", "side": "", "yes/no": False, "list": (), "map": {}}
_BLANKS |= {"dice": constant(0), "amount": Amount(), "fraction": Fraction(0)}


def blank(of: Type) -> object:
    """Return what a value of this type reads as before anything has set it."""
    return _BLANKS.get(of.tag)


@attrs.define(eq=False)
class Entry:
    """Something declared by name."""

    name: str
    span: Span
    key: str = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.key = sys.intern(name_key(self.name))  # Dictionaries then match it by identity.


@attrs.define(eq=False)
class Bound(Entry):
    """A field's `at least` or `at most`. Its function takes the thing and, for a map, the key."""

    function: str
    field: str | None = None  # The field that it names, if that is all it does.
    constant: int | None = None


@attrs.define(eq=False, kw_only=True)
class FieldDef(Entry):
    """A field or a state. It starts as `constant`, unless a `function` works it out."""

    type: Type = UNKNOWN
    owner: str  # The shape that declared it.
    is_state: bool = False
    required: bool = False
    holds: bool = False  # Whether it owns copies of the things in it, rather than referring.
    resets: str | None = None
    resets_on: tuple[str, ...] = ()  # Events, or `start turn` or `end turn`.
    constant: Any = None
    function: str | None = None
    mirrors: str | None = None  # The field that it starts equal to, modifiers and all.
    floor: Bound | None = None
    ceiling: Bound | None = None


@attrs.define(eq=False, kw_only=True)
class SharedDef(Entry):
    """An option, a `shared state` or a game rule's state: one value for the whole table."""

    slot: str
    type: Type = UNKNOWN
    resets: str | None = None
    resets_on: tuple[str, ...] = ()
    constant: Any = None
    function: str | None = None

    @property
    def is_option(self) -> bool:
        return self.slot.startswith("option ")


@attrs.define(eq=False, kw_only=True)
class DefineDef(Entry):
    function: str
    parameters: tuple[tuple[str, Type], ...] = ()
    type: Type = UNKNOWN
    effect: str | None = None  # What it does besides giving a value, as in "rolls dice".


@attrs.define(eq=False, kw_only=True)
class SlotDef(Entry):
    """One of an event's values. An event is a list; index 0 is the engine's."""

    index: int
    form: Literal["role", "state", "result"]
    type: Type = UNKNOWN
    preposition: str | None = None
    has_default: bool = False
    # For a result: the slots of finished events that it reads, and whether it only copies one.
    reports: tuple[tuple[EventDef, SlotDef], ...] = ()
    is_copy: bool = False

    @property
    def takes_dice(self) -> bool:
        """Whether it can be given dice, which the event rolls when they are first read."""
        return self.form == "role" and self.type.required.tag in ("number", "amount")


@attrs.define(eq=False, kw_only=True)
class EventDef(Entry):
    is_action: bool
    text: str = ""
    slots: dict[str, SlotDef] = attrs.Factory(dict)
    defines: dict[str, DefineDef] = attrs.Factory(dict)
    owners: list[str] = attrs.Factory(list)  # The shapes that grant it, if it is not everyone's.

    @property
    def function(self) -> str:
        return f"event {self.key}"

    @property
    def label(self) -> str:
        return f"{'action' if self.is_action else 'event'} {self.name}"

    @property
    def roles(self) -> list[SlotDef]:
        return [slot for slot in self.slots.values() if slot.form == "role"]

    @property
    def layout(self) -> tuple[str, ...]:
        """The order of the slots. A saved event can be read only if this has not changed."""
        return tuple(self.slots)

    def role(self, preposition: str | None) -> SlotDef | None:
        return next((role for role in self.roles if role.preposition == preposition), None)

    @property
    def cause_slots(self) -> list[int]:
        """The slots that say who does it and with what. Each is 0 if there is no such thing."""
        roles = self.role("by"), self.role("with")
        return [role.index if role and role.type.required.tag == "thing" else 0 for role in roles]

    def usage(self) -> str:
        """Return how to write it, as in `greet GUEST [by HOST]`."""
        words = [self.name]
        for role in sorted(self.roles, key=lambda role: role.preposition is not None):
            phrase = f"{role.preposition or ''} {role.name.upper()}".strip()
            omissible = role.has_default or role.type.tag == "optional" or role.preposition == "by"
            words.append(f"[{phrase}]" if omissible else phrase)
        return " ".join(words)


@attrs.frozen(eq=False, kw_only=True)
class RuleDef:
    """One header's hook on one stage.

    A stage is named like `before greet`, `field luck`, `change luck` or `start turn`. An `anchor`
    says that the rule applies only when that slot holds `me` or `this`, which is what lets an
    event find its rules without visiting every creature.
    """

    name: str  # Empty if the header stands in a thing with no `rule` line.
    span: Span
    header: Span
    owner: str | None
    stage: str
    function: str
    anchor: tuple[Literal["me", "this"], int] | None
    position: int
    sequence: int
    period: str | None = None  # For `every`, the function that gives its seconds.
    text: str = ""


@attrs.define(eq=False, kw_only=True)
class Shape(Entry):
    """A kind or a named thing, with all that it inherits."""

    id: str
    kind: str  # The id of its kind; for a kind, its own.
    ancestry: tuple[str, ...]  # Its own id, then ever more general ones.
    fields: dict[str, FieldDef] = attrs.Factory(dict)
    shared: dict[str, SharedDef] = attrs.Factory(dict)
    defines: dict[str, DefineDef] = attrs.Factory(dict)
    rules: list[RuleDef] = attrs.Factory(list)
    # The rules that have an anchor, by stage and anchor.
    anchored: dict[tuple[str, str, int], list[RuleDef]] = attrs.Factory(dict)
    actions: dict[str, str] = attrs.Factory(dict)
    tactics: str | None = None
    tactics_text: str = ""
    inner: tuple[Shape, ...] = ()  # The things declared inside it or its kinds.
    outer: str | None = None  # The id of the shape that it is declared inside.
    suppresses: tuple[str, ...] = ()  # Functions that test a thing of the same holder.
    holdings: tuple[str, ...] = ()
    bounded: tuple[str, ...] = ()  # The fields that have a bound.
    resetting: dict[str, list[str]] = attrs.Factory(dict)  # Its fields, by their `resets_on`.
    event_values: set[str] = attrs.Factory(set)  # The slots of events that its own lines read.
    figures: str = FROM_THE_BOOK
    original: str = ""  # Its own id, or that of the thing that its chain of `like` starts from.
    is_retired: bool = False  # Removed by a house rule, and kept for earlier packs that name it.
    is_creature: bool = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        self.is_creature = CREATURE_KIND in self.ancestry

    @property
    def is_scenery(self) -> bool:
        return SCENERY_KIND in self.ancestry

    @property
    def is_kind(self) -> bool:
        return self.id == self.kind

    @property
    def has_dormancy_test(self) -> bool:
        """Whether having one can switch off some thing's rules at any time."""
        return bool(self.suppresses) or POTENCY in self.fields or POTENCY in self.defines

    @property
    def description(self) -> str:
        field = self.fields.get(DESCRIPTION)
        return field.constant if field and isinstance(field.constant, str) else ""

    def member(self, key: str) -> FieldDef | SharedDef | DefineDef | None:
        return self.fields.get(key) or self.shared.get(key) or self.defines.get(key)

    def home_for(self, thing: Shape) -> FieldDef | None:
        """Return the field that `give` puts such a thing in: the closest kind, lists first."""
        homes = [self.fields[key] for key in self.holdings if key != GRANTED]
        by_kind = {home.type.element.name: home for home in reversed(homes)}
        by_kind |= {h.type.element.name: h for h in reversed(homes) if h.type.tag == "list"}
        return next((by_kind[kind] for kind in thing.ancestry if kind in by_kind), None)


@attrs.frozen
class ChoiceDef:
    name: str
    form: str  # may, offer, choose, choose many, choose up to or allot
    type: Type  # Of one option.
    owner: str | None
    span: Span


@attrs.frozen(cache_hash=True)
class BlockDef:
    """What a timer runs, in a form that can be compiled again from a save."""

    owner: str | None
    rule: str
    text: str
    captured: tuple[tuple[str, Type], ...]
    roles: tuple[tuple[str, str], ...]  # (name, preposition) that nested events inherit.
    is_test: bool
    in_command: bool


@attrs.define(eq=False)
class Ruleset:
    shapes: dict[str, Shape] = attrs.Factory(dict)
    # By name; kinds may share one. The list is empty if only inner things have the name.
    things: dict[str, list[Shape]] = attrs.Factory(dict)
    inner_things: dict[str, list[Shape]] = attrs.Factory(dict)  # By name.
    removed: dict[str, str] = attrs.Factory(dict)  # By name, a sentence that says where.
    enums: dict[str, Type] = attrs.Factory(dict)
    enum_values: dict[str, str] = attrs.Factory(dict)  # Each one's key, to its spelling.
    part_types: dict[str, Type] = attrs.Factory(dict)  # The enum of each type that a part can have.
    events: dict[str, EventDef] = attrs.Factory(dict)
    defines: dict[str, DefineDef] = attrs.Factory(dict)
    fallbacks: dict[str, DefineDef] = attrs.Factory(dict)  # The prelude's `out`, `dead` and so on.
    tables: dict[str, DefineDef] = attrs.Factory(dict)
    options: dict[str, SharedDef] = attrs.Factory(dict)
    shared: dict[str, SharedDef] = attrs.Factory(dict)  # All of them, by slot.
    rules: list[RuleDef] = attrs.Factory(list)  # Those outside any thing.
    turn_order: str | None = None
    round_length: str | None = None  # The function that gives its seconds.
    resetting: set[str] = attrs.Factory(set)  # Every `resets_on`.
    rule_state: dict[str, dict[str, SharedDef]] = attrs.Factory(dict)  # Of those outside things.
    members: dict[str, list[Shape]] = attrs.Factory(dict)  # Who declares a member, by its key.
    choices: dict[str, list[ChoiceDef]] = attrs.Factory(dict)
    blocks: dict[BlockDef, str] = attrs.Factory(dict)
    stages: dict[str, tuple[int, ...]] = attrs.Factory(dict)  # Each one's anchor slots.
    tracked_events: set[str] = attrs.Factory(set)  # Those read from outside, as in `greet.guest`.
    reassigned: set[tuple[str, int]] = attrs.Factory(set)  # The slots of events that rules change.
    unsettled: set[str] = attrs.Factory(set)  # Shapes whose defaults read the game's state.
    health_fields: frozenset[str] = frozenset()  # Those that `health` is worked out from.
    self_using: frozenset[str] = frozenset()  # Shapes whose own rules use them, as in a reaction.
    # What the engine needs, to notice that a bound or a modified field has moved.
    bound_inputs: frozenset[str] = frozenset()  # The fields that bounds are worked out from.
    has_unsettled_bounds: bool = False  # Whether one reads beyond its own creature.
    followed_fields: tuple[str, ...] = ()  # Those with modifiers that a bound or `on change` sees.
    modifier_inputs: frozenset[str] = frozenset()  # The fields that those modifiers read.
    modified_bounds: frozenset[str] = frozenset()  # The fields whose bounds read one of those.
    has_unsettled_modifiers: bool = False  # Whether they read more than plain fields.
    any_holding_matters: bool = False  # Whether a thing with no such modifier can move a bound.
    former: FormerNames = attrs.Factory(FormerNames)
    uses: frozenset[str] = frozenset()  # The keys of the `once per` rules.
    secret_files: frozenset[str] = frozenset()  # The files of the packs that are secret, by name.
    game_files: frozenset[str] = frozenset()  # The files of the bundled games, by name.

    def in_game(self, span: Span) -> bool:
        return span.source.name in self.game_files

    def nearest(self, span: Span, namesakes: list[Shape]) -> list[Shape]:
        """Prefer a bundled game's things in its own files, and the table's own anywhere else."""
        in_game = self.in_game(span)
        return [each for each in namesakes if self.in_game(each.span) == in_game] or namesakes

    def in_secret_pack(self, span: Span) -> bool:
        return span.source.name in self.secret_files

    def is_secret(self, shape: Shape, data: Mapping[str, object] | None = None) -> bool:
        """Tell whether a kind or thing is declared secret, or else a copy with this `data` is."""
        if shape.outer and data is None and self.is_secret(self.shapes[shape.outer]):
            return True
        field = shape.fields.get(SECRET)
        if field and field.type.tag == "yes/no":
            if (data or {}).get(SECRET, field.constant):
                return True
            if field.span.source is shape.span.source:
                return False  # `secret: no` makes an exception within a secret pack.
        return self.in_secret_pack(shape.span)

    def shape_id(self, id: str) -> str:
        """Return the id that a shape from a save has now, if it or its kind has been renamed."""
        if id in self.shapes or not self.former.all:
            return id
        if INSIDE in id:
            own, _, outer = id.partition(INSIDE)
            old_kind, _, key = own.partition(":")
            kind = self.shape_id(f"kind:{old_kind}").removeprefix("kind:")
            renamed = f"{kind}:{key}{INSIDE}{self.shape_id(outer)}"
            return renamed if renamed in self.shapes else id
        old_kind, _, key = id.partition(":")
        kinds = {shape.key: shape for shape in self.shapes.values() if shape.is_kind}
        if old_kind == "kind":
            return f"kind:{self.former.now('kind', key, kinds)}"
        kind = self.former.now("kind", old_kind, kinds)
        owners = [old_kind, *keys_of(kinds[kind].ancestry if kind in kinds else ())]
        names = [name_key(name) for name in self.former.since("thing", key, owners)]
        ids = [f"{kind}:{name}" for name in (key, *names)]
        ids += [shape.id for name in names for shape in self.things.get(name, ())]
        return next((each for each in ids if each in self.shapes), id)

    def kind(self, key: str) -> Shape | None:
        return self.shapes.get(f"kind:{key}")

    def is_creature(self, of: Type) -> bool:
        return of.tag == "thing" and self.shapes[of.name].is_creature

    def catalog(self, kind: str, with_inner: bool = False) -> list[Shape]:
        """Return the named things of a kind (given by id), in the order declared."""
        things = (s for s in self.shapes.values() if not (s.is_kind or s.is_retired))
        return [
            thing for thing in things if kind in thing.ancestry and (with_inner or not thing.outer)
        ]

    def events_with(self, thing: Shape) -> list[str]:
        """Name the events, actions aside, that happen only `with` a thing of this very kind."""
        tools = ((event, event.role("with")) for event in self.events.values())
        return [
            event.name
            for event, tool in tools
            if tool and tool.type.required.name == thing.kind and not event.is_action
        ]

    def held_roles(self, event: EventDef) -> list[SlotDef]:
        """Return the roles in which a thing's bare name stands for the doer's own copy."""
        by = event.role("by")
        roles = event.roles if by and by.type.required.tag == "thing" else ()
        things = (role for role in roles if role.type.required.tag == "thing")
        return [role for role in things if not self.is_creature(role.type.required)]

    def can_be_held(self, thing: Shape) -> bool:
        shapes = self.shapes.values()
        has_home = any(shape.home_for(thing) for shape in shapes if shape.is_kind)
        return has_home or any(GRANTED in shape.fields for shape in shapes)

    def all_rules(self) -> Iterator[RuleDef]:
        yield from self.rules
        for shape in self.shapes.values():
            yield from (rule for rule in shape.rules if rule.owner == shape.id)
