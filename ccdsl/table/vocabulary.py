"""Writing, describing and offering names, alike at the prompt, in an editor and in print."""

from __future__ import annotations

from collections.abc import Iterable

from ccdsl.model.ruleset import FieldDef, Shape

DESCRIPTION = "text"  # A field of this name describes its thing.
BLOCK_WORDS = ("if", "else", "for", "repeat", "while", "may", "offer", "at")
CLOSERS = {"(": ")", "[": "]"}


def in_quotes(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped.replace("{", "{{").replace("}", "}}")}"'


def description(shape: Shape) -> str:
    field = shape.fields.get(DESCRIPTION)
    return field.constant if field and isinstance(field.constant, str) else ""


def fields_left(shape: Shape, given: Iterable[str]) -> list[FieldDef]:
    """Return the fields whose keys are not yet `given`, the required ones first."""
    taken = set(given)
    left = [field for key, field in shape.fields.items() if key not in taken]
    return sorted(left, key=lambda field: not field.required)


def unclosed(keys: Iterable[str]) -> list[int]:
    """Return where among the words each bracket that is still open stands."""
    places = []
    for place, key in enumerate(keys):
        if key in CLOSERS:
            places.append(place)
        elif key in CLOSERS.values() and places:
            places.pop()
    return places
