"""Writing and describing names, alike at the prompt, in an editor and in print."""

from __future__ import annotations

from ccdsl.model.ruleset import Shape

DESCRIPTION = "text"  # A field of this name describes its thing.


def description(shape: Shape) -> str:
    field = shape.fields.get(DESCRIPTION)
    return field.constant if field and isinstance(field.constant, str) else ""
