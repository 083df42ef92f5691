"""Describing a declared name, the same way for completion and for hover."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum

import attrs

from ccdsl.check.conversions import spell_out
from ccdsl.check.declarations.events import plain_text
from ccdsl.complete.candidates import members_of
from ccdsl.complete.terms import Sort, Term, quoted
from ccdsl.errors import Span
from ccdsl.model.ruleset import (
    DESCRIPTION,
    ChoiceDef,
    DefineDef,
    Entry,
    EventDef,
    FieldDef,
    Ruleset,
    Shape,
    SharedDef,
    SlotDef,
)
from ccdsl.model.types import UNKNOWN, Type
from ccdsl.names import in_quotes, listing
from ccdsl.packs.declared import Merged
from ccdsl.syntax import nodes
from ccdsl.syntax.usage import usage_hint

# These have the names that the Language Server Protocol gives them.
Kind = Enum(
    "Kind",
    "Class Constant Enum EnumMember Event Field File Function Keyword Method Module Property "
    "Struct Text TypeParameter Value Variable",
)

_KINDS: dict[Sort, Kind] = {
    "enum": Kind.Enum,
    "enum value": Kind.EnumMember,
    "file": Kind.File,
    "function": Kind.Function,
    "pack": Kind.Module,
    "rule": Kind.Method,
    "type": Kind.TypeParameter,
}


@attrs.frozen
class Description:
    """`signature` is one line of code, `details` are more of them, and `text` is for people."""

    name: str
    kind: Kind
    signature: str = ""
    details: tuple[str, ...] = ()
    text: str = ""
    span: Span | None = None


def describe_term(ruleset: Ruleset, term: Term) -> Description:
    name, meaning = term.name, term.meaning
    if term.sort == "keyword":
        signature = describe(ruleset, meaning).signature if isinstance(meaning, Entry) else ""
        return Description(name, Kind.Keyword, signature, text=usage_hint(name) or "")
    match meaning:
        case Entry():
            return describe(ruleset, meaning)
        case ChoiceDef():
            return choice(meaning)
        case Type():
            return Description(name, Kind.Variable, _typed(ruleset, name, meaning), span=term.span)
    return Description(name, _KINDS.get(term.sort, Kind.Class))


def choice(choice: ChoiceDef) -> Description:
    line = choice.span.source.text.split("\n")[choice.span.line - 1]
    return Description(choice.name, Kind.Constant, line.strip().rstrip(":"), span=choice.span)


def describe(ruleset: Ruleset, entry: Entry) -> Description:
    name, span = entry.name, entry.span
    match entry:
        case Shape():
            return _shape(ruleset, entry)
        case EventDef():
            details = tuple(describe(ruleset, member).signature for member in members_of(entry))
            return Description(name, Kind.Event, entry.usage(), details, entry.text, span)
        case FieldDef():
            signature = ("state " if entry.is_state else "") + _typed(ruleset, name, entry.type)
            values = listing(entry.type.element.values)
            text = "Required. " if entry.required else ""
            text += f"One of {values}." if values else ""
            return Description(name, Kind.Field, signature, text=text.strip(), span=span)
        case SlotDef():
            word = entry.preposition if entry.form == "role" else entry.form
            signature = f"{word or ''} {_typed(ruleset, name, entry.type)}".strip()
            return Description(name, Kind.Property, signature, span=span)
        case SharedDef():
            word = "option" if entry.is_option else "shared state"
            return Description(
                name, Kind.Variable, f"{word} {_typed(ruleset, name, entry.type)}", span=span
            )
        case DefineDef() if ruleset.tables.get(entry.key) is entry:
            return Description(name, Kind.Struct, span.first_line.text.rstrip(":"), span=span)
        case DefineDef():
            inside = ", ".join(_typed(ruleset, each, of) for each, of in entry.parameters)
            called = f"{name}({inside})" if inside else name
            signature = f"define {_typed(ruleset, called, entry.type)}"
            return Description(name, Kind.Function, signature, span=span)
    return Description(name, Kind.Text, name, span=span)


def _typed(ruleset: Ruleset, name: str, of: Type) -> str:
    if of.tag == "event":
        return f"{name}: event {ruleset.events[of.name].name}"
    return name if of == UNKNOWN else f"{name}: {spell_out(ruleset, of)}"


def _shape(ruleset: Ruleset, shape: Shape) -> Description:
    text = shape.description
    if shape.is_kind:
        parent = "".join(f" is {ruleset.shapes[id].name}" for id in shape.ancestry[1:2])
        details = tuple(describe(ruleset, field).signature for field in shape.fields.values())
        return Description(
            shape.name, Kind.Class, f"kind {shape.name}{parent}", details, text, shape.span
        )
    inherited = ruleset.shapes[shape.kind].fields
    own = [
        field
        for key, field in shape.fields.items()
        if field is not inherited.get(key) and key != DESCRIPTION
    ]
    details = tuple(" ".join(each.span.text.split()) for each in own)
    signature = f"{ruleset.shapes[shape.kind].name} {quoted(shape.name)}"
    return Description(shape.name, Kind.Value, signature, details, text, shape.span)


def enums_and_rules(merged: Merged) -> Iterator[Description]:
    """Describe enums, their values and named rules, whose places a ruleset does not keep."""
    for declared in merged.each("enum"):
        if isinstance(enum := declared.node, nodes.Enum):
            name = enum.name.text
            signature = f"enum {name}: {', '.join(each.text for each in enum.values)}"
            yield Description(name, Kind.Enum, signature, span=enum.span)
            for each in enum.values:
                yield Description(
                    each.text, Kind.EnumMember, f"{each.text}: {name}", span=each.span
                )
    for declared in merged.declared.values():
        for node in (declared.node, *declared.members().values()):
            if isinstance(node, nodes.Rule):
                name, text = node.name.text, plain_text(node.text)
                yield Description(name, Kind.Method, f"rule {in_quotes(name)}", (), text, node.span)
