"""Carrying what was made from a file over to its edited text, in which the lines may have moved."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, TypeVar, cast

import attrs

from ccdsl.errors import Span

_T = TypeVar("_T")
Fields = Mapping[type, tuple[str, ...]]


def fields_in(*modules: ModuleType) -> dict[type, tuple[str, ...]]:
    """Return the names of the fields of each class that these modules declare."""
    return {
        kind: tuple(field.name for field in attrs.fields(kind))
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and attrs.has(kind) and kind.__module__ == module.__name__
    }


def mover(place: Callable[[Span], Span], fields: Fields) -> Callable[[_T], _T]:
    """Return a deep copier that puts each span through `place`.

    It enters containers and the classes in `fields`, and copies each object once over all calls.
    """
    copies: dict[int, object] = {}
    originals: list[object] = []  # Kept, so that no id is used again.
    entered = {Span, tuple, list, dict, *fields}
    write = object.__setattr__

    def move(part: Any) -> Any:
        kind = type(part)
        if kind is Span:
            return place(part)
        if kind is tuple or kind is list:
            return kind(map(move, part))
        if kind is dict:
            return dict(zip(part, map(move, part.values()), strict=True))
        if kind not in fields:
            return part
        if (copy := copies.get(id(part))) is None:
            copy = copies[id(part)] = object.__new__(kind)
            originals.append(part)
            for name in fields[kind]:
                value = getattr(part, name)
                write(copy, name, move(value) if type(value) in entered else value)
        return copy

    return cast("Callable[[_T], _T]", move)


def shifted(span: Span, old: Span, new: Span) -> Span:
    """Return the span's place in `new`, which has the same text as the `old` that it is in."""
    if span.source != old.source:
        return span
    shift = new.start - old.start
    return Span(new.source, span.start + shift, span.end + shift)
