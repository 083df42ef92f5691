"""What a bare name means, and what a name after a dot means."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from ccdsl.check import ir
from ccdsl.check.conversions import common, describe, fits, may_fit, present
from ccdsl.check.model import DefineDef, EventDef, FieldDef, Shape, SharedDef, SlotDef, blank
from ccdsl.check.scope import Scope, constant, table_variable
from ccdsl.check.types import (
    CREATURE,
    CREATURE_KIND,
    NONE,
    NUMBER,
    SIDE,
    TEXT,
    UNKNOWN,
    YES_NO,
    Type,
    enum_of,
    list_of,
    optional,
    thing_of,
)
from ccdsl.errors import Span
from ccdsl.names import a_or_an, listing, suggest
from ccdsl.syntax import nodes

_LITERALS = {
    "yes": constant(True, YES_NO),
    "no": constant(False, YES_NO),
    "none": constant(None, NONE),
}
_TABLE_FACTS = {
    "active": optional(CREATURE),
    "creatures": list_of(CREATURE),
    "round": NUMBER,
    "clock": NUMBER,
    "skipped": YES_NO,
}
_OTHER_LANGUAGES = {"true": "yes", "false": "no", "null": "none", "self": "me", "my": "me"}
BUILT_IN_NAMES = (*_LITERALS, *_TABLE_FACTS, "me", "this", "it", "giver", "allies", "enemies")


def bare_name(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr:
    """Resolve a name. Where it has several meanings, the wanted type may pick a later one."""
    found = variable(scope, name)
    if found and (want is None or found.type == NONE or may_fit(scope.ruleset, found.type, want)):
        return found
    if want and want.required == SIDE and not (found and found.type.tag == "thing"):
        return constant(name.key, SIDE)
    if found and want and want.required.tag not in ("enum", "thing"):
        return found
    return named_value(scope, name, want) or found or unknown_name(scope, name, want)


def variable(scope: Scope, name: nodes.Name) -> ir.Expr | None:
    key, ruleset = name.key, scope.ruleset
    if key in _LITERALS:
        return _LITERALS[key]
    if key in ("me", "this"):
        return _own(scope, name)
    for item in reversed(scope.items):
        if found := member(scope, item, name):
            return found
    if found := _nearby(scope, name):
        return found
    if key in scope.rule_state:
        return _shared(scope, name, scope.rule_state[key])
    if scope.shape and scope.shape.member(key):
        return member(scope, scope.this(), name)
    if scope.subject and ruleset.shapes[scope.subject.type.name].member(key):
        return member(scope, scope.subject, name)
    if key in ruleset.options:
        return _shared(scope, name, ruleset.options[key])
    if key in ruleset.defines and not ruleset.defines[key].parameters:
        return call_define(scope, ruleset.defines[key], (), name.span)
    if key in _TABLE_FACTS:
        return ir.Call(_TABLE_FACTS[key], key, ())
    if key in ("allies", "enemies"):
        return ir.Call(list_of(CREATURE), key, (_own(scope, name),))
    if key == "giver" and scope.shape:
        return member(scope, scope.this(), name)
    return None


def _own(scope: Scope, name: nodes.Name) -> ir.Expr:
    if scope.shape:
        if name.key == "this":
            return scope.this()
        if scope.stage in ("define", "value") and not scope.shape.is_creature:
            # These can be read from a thing that nobody holds.
            return present(scope, ir.Holder(optional(CREATURE), scope.this()), name.span)
        return scope.me()
    if scope.in_command and name.key != "this":
        return scope.call(CREATURE, "acting", constant(name.text), span=name.span)
    roles = [f"`{role.name}`" for role in scope.event.roles] if scope.event else []
    hint = f"Name one of the event's roles: {listing(roles)}." if roles else "Name whom you mean."
    return scope.report(name.span, f"`{name.text}` means something only inside a thing.", hint)


def _nearby(scope: Scope, name: nodes.Name) -> ir.Expr | None:
    """Find a local, or a value of the running event; a timer's block keeps a copy of it."""
    key = name.key
    for frame in reversed(scope.frames):
        if key in frame:
            return frame[key]
    if scope.event and (found := event_member(scope, scope.own_event(), scope.event, name)):
        return found
    if scope.outer:
        if key not in scope.captured:
            seen = _nearby(scope.outer, name) or _creature(scope.outer, name)
            if seen is None:
                return None
            scope.captured[key] = (ir.Local(seen.type, scope.checker.unique(key)), seen)
        return scope.captured[key][0]
    if scope.in_command and key in scope.checker.variables:
        return table_variable(name, scope.checker.variables[key])
    return None


def _shared(scope: Scope, name: nodes.Name, shared: SharedDef) -> ir.Expr:
    scope.checker.refer(name.span, shared)
    return ir.Shared(scope.checker.resolved(shared).type, shared)


def _creature(scope: Scope, name: nodes.Name) -> ir.Expr | None:
    checker = scope.checker
    here = checker.present.get(name.key)
    shape = here.shape if here else checker.expected.get(name.key)
    shape = shape or checker.expected.get(name.key.rstrip("0123456789") + "#")
    if shape is None:
        return None
    return scope.call(thing_of(shape.id), "named", constant(name.text), span=name.span)


def named_value(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr | None:
    """Find the creature at the table, the enum value or the thing with this name."""
    ruleset = scope.ruleset
    candidates: list[ir.Expr] = []
    if creature := _creature(scope, name):
        candidates.append(creature)
    if name.key in ruleset.enum_values:
        candidates.append(constant(name.key, enum_of("", [name.key])))
    things = scope.checker.things_named(name)
    fitting = [s for s in things if want and may_fit(ruleset, thing_of(s.id), want)]
    wanted = next((c for c in candidates if want and may_fit(ruleset, c.type, want)), None)
    if wanted or (candidates and not fitting):
        return wanted or candidates[0]
    if len(things := fitting or things) > 1:
        kinds = listing(a_or_an(ruleset.shapes[shape.kind].name) for shape in things)
        return scope.report(name.span, f"`{name.text}` could be {kinds}.", "Rename one of them.")
    scope.checker.refer(name.span, *things)
    return prototype(things[0]) if things else None


def prototype(shape: Shape) -> ir.Expr:
    return ir.Call(thing_of(shape.id), "prototype", (constant(shape.id),))


def named_shape(scope: Scope, value: ir.Expr) -> Shape | None:
    """Return the thing that this code merely names, as opposed to a copy of it."""
    is_name = isinstance(value, ir.Call) and value.function == "prototype"
    return scope.ruleset.shapes[value.type.name] if is_name else None


def unknown_name(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr:
    ruleset, key = scope.ruleset, name.key
    wanted = want.required if want else UNKNOWN
    message = f"There is nothing called `{name.text}` here."
    near = list(_names_in_reach(scope))
    hint = None
    if wanted.tag == "enum":
        near = list(wanted.values)
        message = f"`{name.text}` is not {describe(ruleset, wanted)}."
        hint = f"Write {listing(f'`{value}`' for value in near)}."
    elif wanted.tag == "thing" and wanted.name == CREATURE_KIND and scope.in_command:
        near = [creature.name for creature in scope.checker.present.values()]
        message = f"Nobody called `{name.text}` is at the table."
        hint = f"Here are {listing(near, 'and')}." if near else "Bring someone in with `add`."
    elif wanted.tag == "thing":
        message = f"There is no {ruleset.shapes[wanted.name].name} called `{name.text}`."
        near += [shape.name for shape in ruleset.catalog(wanted.name)]
    else:
        near += [shapes[0].name for shapes in ruleset.things.values()]
        near += ruleset.enum_values.values()
        hint = "Put it in quotes if it is text." if wanted == TEXT else None
    if key in _OTHER_LANGUAGES:
        return scope.report(name.span, message, f"Write `{_OTHER_LANGUAGES[key]}`.")
    if key == "it":
        hint = "`it` is for `where`, and for rules about `anyone`."
    elif key in ruleset.defines:
        wanted_names = ", ".join(parameter for parameter, _ in ruleset.defines[key].parameters)
        hint = f"Give it what it needs: `{name.text}({wanted_names})`."
    elif ruleset.shapes[CREATURE_KIND].member(key) and wanted.tag != "enum":
        hint = f"Say whose it is, as in `{_someone(scope)}.{name.text}`."
    elif ruleset.kind(key):
        hint = f"`{name.text}` is a kind. Name one of them, or test with `is {name.text}`."
    else:
        roles = [f"`{slot.name}`" for slot in scope.event.slots.values()] if scope.event else []
        offered = f"This event has {listing(roles, 'and')}." if roles else None
        hint = suggest(name.text, near, hint or offered or "Check its spelling, or declare it.")
    return scope.report(name.span, message, hint)


def _someone(scope: Scope) -> str:
    roles = scope.event.roles if scope.event else []
    names = [role.name for role in roles if role.type.required == CREATURE]
    names += [creature.name for creature in scope.checker.present.values()]
    return "me" if scope.shape else next(iter(names), "someone")


def _names_in_reach(scope: Scope) -> Iterator[str]:
    for frame in scope.frames:
        yield from frame
    if scope.event:
        yield from (*scope.event.slots, *scope.event.defines)
    if scope.outer:
        yield from _names_in_reach(scope.outer)
    for owner in (scope.this(), scope.subject, *scope.items):
        if owner and owner.type.tag == "thing":
            yield from member_names(scope.ruleset.shapes[owner.type.name])
    yield from (*scope.rule_state, *scope.ruleset.options, *scope.ruleset.defines)
    yield from (*scope.checker.variables, *BUILT_IN_NAMES)
    yield from (creature.name for creature in scope.checker.present.values())


def member_names(shape: Shape) -> list[str]:
    members = (*shape.fields.values(), *shape.shared.values(), *shape.defines.values())
    return [*(entry.name for entry in members), "name"]


def call_define(
    scope: Scope, define: DefineDef, arguments: tuple[ir.Expr, ...], span: Span
) -> ir.Call:
    scope.checker.refer(span, scope.checker.resolved(define))
    scope.nests = True
    if define.effect:
        scope.does(define.effect, span)
    return ir.Call(define.type, define.function, arguments, span)


def event_member(scope: Scope, owner: ir.Expr, event: EventDef, name: nodes.Name) -> ir.Expr | None:
    """Read a role, state, result or define. An event that did not happen gives blanks."""
    if name.key in event.defines:
        define = event.defines[name.key]
        return None if define.parameters else call_define(scope, define, (owner,), name.span)
    if name.key not in event.slots:
        return None
    slot: SlotDef = scope.checker.resolved(event.slots[name.key])
    scope.checker.refer(name.span, slot)
    own = isinstance(owner, ir.Local) and owner.name == ir.EVENT
    early = not own or scope.stage in ("forbid", "define", "value")
    pending = early and slot.form == "role" and slot.type.required == NUMBER
    is_set_later = slot.form != "role" or slot.has_default
    if own and scope.starting and is_set_later and slot.index >= scope.starting.index:
        message = f"`{slot.name}` is not set yet when `{scope.starting.name}` is worked out."
        return scope.report(name.span, message, f"Declare `{slot.name}` first.")
    may_be_unset = not own or slot.form == "result" or (is_set_later and scope.stage == "define")
    may_be_blank = may_be_unset and blank(slot.type) is None
    of = optional(slot.type) if may_be_blank else slot.type
    return ir.Slot(of, owner, event, slot.index, pending, maybe_absent=not own)


def declarations_of(scope: Scope, shape: Shape, key: str) -> list[FieldDef | SharedDef | DefineDef]:
    """Return what a member may turn out to be: the shape's own, then its descendants'."""
    declaring = scope.ruleset.members.get(key, ())
    own = shape.member(key)
    if own is None or isinstance(own, DefineDef):
        heirs = [heir.member(key) for heir in declaring if shape.id in heir.ancestry[1:]]
        return [entry for entry in (own, *heirs) if entry]
    return [own]


def member(
    scope: Scope, owner: ir.Expr, name: nodes.Name, arguments: tuple[ir.Expr, ...] = ()
) -> ir.Expr | None:
    """Read a thing's member. One that only some things of its kind have is checked in play."""
    if owner.type.tag != "thing":
        return None
    shape, key = scope.ruleset.shapes[owner.type.name], name.key
    entries = declarations_of(scope, shape, key)
    if not entries or (key in ("name", "giver") and not shape.member(key)):
        built_in = {"name": TEXT, "giver": optional(CREATURE)}
        return ir.Call(built_in[key], f"{key}_of", (owner,)) if key in built_in else None
    first = entries[0]
    if isinstance(first, DefineDef) and len(first.parameters) != len(arguments):
        needs = ", ".join(parameter for parameter, _ in first.parameters)
        return scope.report(
            name.span, f"`{name.text}` needs more.", f"Write `{name.text}({needs})`."
        )
    if len({tuple(of for _, of in getattr(entry, "parameters", ())) for entry in entries}) > 1:
        message = f"Things of this kind disagree about what `{name.text}` takes."
        return scope.report(name.span, message, "Declare it once, in their kind.")
    certain = shape.member(key) is not None
    scope.checker.refer(name.span, *entries)
    of = _agreed_type(scope, name, [scope.checker.resolved(entry).type for entry in entries])
    if all(isinstance(entry, FieldDef) for entry in entries):
        return ir.Read(of, owner, constant(key), certain)
    if certain and isinstance(first, SharedDef):
        return _shared(scope, name, first)
    calls = [
        call_define(scope, entry, (owner, *arguments), name.span)
        for entry in entries
        if isinstance(entry, DefineDef)
    ]
    if certain and len(entries) == 1:
        return calls[0]
    things = scope.ruleset.catalog(shape.id)
    if not certain and not (things and all(thing.member(key) for thing in things)):
        owner = ir.Call(owner.type, "having", (owner, constant(key)), name.span)
    return ir.Call(of, "member", (owner, constant(key), *arguments), name.span)


def _agreed_type(scope: Scope, name: nodes.Name, types: list[Type]) -> Type:
    def both(one: Type | None, other: Type) -> Type | None:
        return one and common(scope.ruleset, one, other)

    start: Type | None = UNKNOWN
    agreed = reduce(both, types, start)
    if agreed is None or not all(fits(scope.ruleset, each, agreed) for each in types):
        message = f"Things of this kind disagree about what sort of value `{name.text}` is."
        return scope.report(name.span, message, "Declare it once, in their kind.").type
    return agreed


def no_such_member(scope: Scope, shape: Shape, name: nodes.Name) -> ir.Expr:
    kind = scope.ruleset.shapes[shape.kind]
    known = member_names(shape)
    hint = suggest(name.text, known, f"It has {listing((f'`{n}`' for n in known), 'and')}.")
    return scope.report(name.span, f"This {kind.name} has no `{name.text}`.", hint)
