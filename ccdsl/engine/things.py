"""Things in play. All that can change about one is in its `data`, and every value is immutable."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ccdsl.errors import refusal
from ccdsl.model.ruleset import GRANTED, Shape

LIVE_KEY = "@live"  # Declared with the other keys in `bookkeeping`, which imports this module.
NAME_KEY = "@name"

Duration = tuple[str, Any]  # A unit or moment, and its amount, creature or `while` test.
Event = list[Any]  # The values of an event's slots. Slot 0 holds the engine's notes on it.


class Thing:
    """A creature, a copy of a thing, or, with an id of 0, the unchanging original of either."""

    __slots__ = ("_first_name", "data", "id", "me", "parent", "shape")

    def __init__(self, id: int, shape: Shape, name: str, parent: Thing | None = None) -> None:
        self.id = id
        self.shape = shape
        self._first_name = name
        self.parent = parent
        self.me: Thing | None = parent.me if parent else self if shape.is_creature and id else None
        self.data: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def name(self) -> str:
        name: str = self.data.get(NAME_KEY, self._first_name)
        return name

    def family(self) -> list[Thing]:
        """Return this thing and all that it holds, however deep."""
        family = [self]
        for key in self.shape.holdings:
            if value := self.data.get(key):
                for held in things_in(value):
                    if held.parent is self or not self.id:  # Else it is only a reference.
                        family += held.family() if held.shape.holdings else (held,)
        return family

    @property
    def held_name(self) -> str:
        return f"{self.me.name}'s {self.name}" if self.me and self.me is not self else self.name

    @property
    def is_granted(self) -> bool:
        parent = self.parent
        return bool(parent and GRANTED in parent.shape.fields and self in parent.data[GRANTED])

    @property
    def in_play(self) -> bool:
        if not self.data.get(LIVE_KEY):
            return False
        if self.parent is None:
            return self.shape.is_creature
        return self.parent.in_play or self.is_in_scene

    @property
    def is_in_scene(self) -> bool:
        """Whether it was made for the scene, which is the only thing with a negative id."""
        return self.parent is not None and self.parent.id < 0


def things_in(value: object) -> Sequence[Thing]:
    if not isinstance(value, tuple):
        return (value,) if isinstance(value, Thing) else ()
    if value and isinstance(value[0], Thing) and None not in value:
        return value
    return [thing for item in value for thing in things_in(item)]


class Original(dict[str, object]):
    """The data of a thing as its pack declares it."""

    def __init__(self, name: str, values: dict[str, object]) -> None:
        super().__init__(values)
        self.name = name

    def __missing__(self, key: str) -> object:
        hint = "Ask someone's copy of it instead."
        raise refusal(f"`{self.name}` here is the original, which has no `{key}` yet.", hint)

    def __setitem__(self, key: str, value: object) -> None:
        hint = "Change someone's copy of it, or use `change` to alter the rules."
        raise refusal(f"`{self.name}` here is the original, which cannot be altered.", hint)
