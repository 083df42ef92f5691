"""Describing a declared name, the same way for completion and for hover."""

from __future__ import annotations

import re
from collections.abc import Iterator

import attrs
from lsprotocol.types import CompletionItemKind as Kind

from ccdsl.check.conversions import spell_out
from ccdsl.check.declarations.events import plain_text
from ccdsl.errors import Span
from ccdsl.model.ruleset import (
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
from ccdsl.names import listing
from ccdsl.packs.declarations import Merged
from ccdsl.syntax import nodes
from ccdsl.syntax.usage import usage_hint
from ccdsl.syntax.words import RESERVED
from ccdsl.table.vocabulary import DESCRIPTION, description, in_quotes

_DICE = re.compile(r"(?i)d([0-9]+|f)\b")


@attrs.frozen
class Term:
    """`signature` is one line of code, `details` are more of them, and `text` is for people."""

    name: str
    kind: Kind
    signature: str = ""
    details: tuple[str, ...] = ()
    text: str = ""
    span: Span | None = None
    ending: str = ""  # What always follows it where it is offered.

    @property
    def written(self) -> str:
        return self.name if self.kind in _NEVER_QUOTED else quoted(self.name)


_NEVER_QUOTED = (Kind.Keyword, Kind.Module, Kind.TypeParameter)


def quoted(name: str) -> str:
    """Put a name in quotes if it needs them."""
    if name.isidentifier() and name not in RESERVED and not _DICE.match(name):
        return name
    return in_quotes(name)


def members_of(owner: Shape | EventDef) -> list[Entry]:
    if isinstance(owner, EventDef):
        return [*owner.slots.values(), *owner.defines.values()]
    return [*owner.fields.values(), *owner.shared.values(), *owner.defines.values()]


def keyword(word: str) -> Term:
    return Term(word, Kind.Keyword, text=usage_hint(word) or "")


def value(ruleset: Ruleset, name: str, of: Type, span: Span | None = None) -> Term:
    """Describe a local, a creature at the table or a built-in name."""
    return Term(name, Kind.Variable, _typed(ruleset, name, of), span=span)


def choice(choice: ChoiceDef) -> Term:
    line = choice.span.source.text.split("\n")[choice.span.line - 1]
    return Term(choice.name, Kind.Constant, line.strip().rstrip(":"), span=choice.span)


def describe(ruleset: Ruleset, entry: Entry) -> Term:
    name, span = entry.name, entry.span
    match entry:
        case Shape():
            return _shape(ruleset, entry)
        case EventDef():
            details = tuple(describe(ruleset, member).signature for member in members_of(entry))
            return Term(name, Kind.Event, entry.usage(), details, entry.text, span)
        case FieldDef():
            signature = ("state " if entry.is_state else "") + _typed(ruleset, name, entry.type)
            values = listing(entry.type.element.values)
            text = "Required. " if entry.required else ""
            text += f"One of {values}." if values else ""
            return Term(name, Kind.Field, signature, text=text.strip(), span=span)
        case SlotDef():
            word = entry.preposition if entry.form == "role" else entry.form
            signature = f"{word or ''} {_typed(ruleset, name, entry.type)}".strip()
            return Term(name, Kind.Property, signature, span=span)
        case SharedDef():
            word = "option" if entry.is_option else "shared state"
            return Term(
                name, Kind.Variable, f"{word} {_typed(ruleset, name, entry.type)}", span=span
            )
        case DefineDef() if ruleset.tables.get(entry.key) is entry:
            return Term(name, Kind.Struct, span.first_line.text.rstrip(":"), span=span)
        case DefineDef():
            inside = ", ".join(_typed(ruleset, each, of) for each, of in entry.parameters)
            called = f"{name}({inside})" if inside else name
            signature = f"define {_typed(ruleset, called, entry.type)}"
            return Term(name, Kind.Function, signature, span=span)
    return Term(name, Kind.Text, name, span=span)


def _typed(ruleset: Ruleset, name: str, of: Type) -> str:
    if of.tag == "event":
        return f"{name}: event {ruleset.events[of.name].name}"
    return name if of == UNKNOWN else f"{name}: {spell_out(ruleset, of)}"


def _shape(ruleset: Ruleset, shape: Shape) -> Term:
    text = description(shape)
    if shape.is_kind:
        parent = "".join(f" is {ruleset.shapes[id].name}" for id in shape.ancestry[1:2])
        details = tuple(describe(ruleset, field).signature for field in shape.fields.values())
        return Term(shape.name, Kind.Class, f"kind {shape.name}{parent}", details, text, shape.span)
    inherited = ruleset.shapes[shape.kind].fields
    own = [
        field
        for key, field in shape.fields.items()
        if field is not inherited.get(key) and key != DESCRIPTION
    ]
    details = tuple(" ".join(each.span.text.split()) for each in own)
    signature = f"{ruleset.shapes[shape.kind].name} {quoted(shape.name)}"
    return Term(shape.name, Kind.Value, signature, details, text, shape.span)


def enums(merged: Merged) -> Iterator[tuple[Term, list[Term]]]:
    """Yield each enum with its values. A ruleset does not keep their places."""
    for declared in merged.each("enum"):
        if isinstance(enum := declared.node, nodes.Enum):
            name = enum.name.text
            signature = f"enum {name}: {', '.join(each.text for each in enum.values)}"
            values = [
                Term(each.text, Kind.EnumMember, f"{each.text}: {name}", span=each.span)
                for each in enum.values
            ]
            yield Term(name, Kind.Enum, signature, span=enum.span), values


def rules(merged: Merged) -> Iterator[Term]:
    for declared in merged.declared.values():
        for node in (declared.node, *declared.members().values()):
            if isinstance(node, nodes.Rule):
                name, text = node.name.text, plain_text(node.text)
                yield Term(name, Kind.Method, f"rule {in_quotes(name)}", (), text, node.span)
