"""The types of the language, as plain data that a save can hold."""

from __future__ import annotations

from collections.abc import Iterable

import attrs


@attrs.frozen(cache_hash=True)
class Type:
    """`name` is an enum's name, a shape's id or an event's key. `item` is what is contained."""

    tag: str
    name: str = ""
    item: Type | None = None
    key: Type | None = None
    values: tuple[str, ...] = ()

    @property
    def inner(self) -> Type:
        return self.item or UNKNOWN

    @property
    def required(self) -> Type:
        """This type without its `?`."""
        return self.inner if self.tag == "optional" else self

    @property
    def element(self) -> Type:
        """This type without any `?` or `list of`."""
        return self.inner.element if self.tag in ("optional", "list") else self


NUMBER = Type("number")
TEXT = Type("text")
YES_NO = Type("yes/no")
DICE = Type("dice")
SIDE = Type("side")
NONE = Type("none")
UNKNOWN = Type("unknown")  # Fits every type, so that one mistake makes one message.

SIMPLE_TYPES = {simple.tag: simple for simple in (NUMBER, TEXT, YES_NO, DICE, SIDE)}

THING_KIND = "kind:thing"
CREATURE_KIND = "kind:creature"
SCENERY_KIND, SCENE_KIND = "kind:scenery", "kind:the_scene"
CONDITION_KIND = "kind:condition"


def thing_of(shape: str) -> Type:
    return Type("thing", shape)


def list_of(item: Type) -> Type:
    return Type("list", item=item)


def map_of(value: Type, key: Type) -> Type:
    return Type("map", item=value, key=key)


def enum_of(name: str, values: Iterable[str]) -> Type:
    return Type("enum", name, values=tuple(dict.fromkeys(values)))


def optional(inner: Type) -> Type:
    return inner if inner.tag in ("optional", "none", "unknown") else Type("optional", item=inner)


THING = thing_of(THING_KIND)
CREATURE = thing_of(CREATURE_KIND)
