"""Things in play. All that can change about one is in its `data`, and every value is immutable."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from operator import attrgetter, contains
from typing import Any

from ccdsl.engine.layouts import layout_of
from ccdsl.errors import refusal
from ccdsl.model.ruleset import GRANTED, Shape

# These are declared with the other keys in `bookkeeping`, which imports this module.
LIVE_KEY, DORMANT_KEY = "@live", "@dormant"
NAME_KEY = "@name"
_SHAPE, _DATA = attrgetter("shape"), attrgetter("data")

Duration = tuple[str, Any]  # A unit or moment, and its amount, creature or `while` test.
Event = list[Any]  # The values of an event's slots. Slot 0 holds the engine's notes on it.


class Thing:
    """A creature, a copy of a thing, or, with an id of 0, the unchanging original of either."""

    __slots__ = (
        "_first_name",
        "data",
        "id",
        "known_family",
        "me",
        "parent",
        "shape",
        "takes_turns",
    )

    def __init__(self, id: int, shape: Shape, name: str, parent: Thing | None = None) -> None:
        self.id = id
        self.shape = shape
        self._first_name = name
        self.parent = parent
        self.me: Thing | None = parent.me if parent else self if shape.is_creature and id else None
        self.data: dict[str, Any] = {}
        self.known_family: Family | None = None  # Until its holdings change.
        self.takes_turns = False  # Whether it is a creature at the table, and not on the bench.

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def name(self) -> str:
        name: str = self.data.get(NAME_KEY, self._first_name)
        return name

    def family(self) -> Family:
        """Return this thing and all that it holds, however deep."""
        if self.known_family:
            return self.known_family
        family = Family(self.with_contents())
        if type(self.data) is dict:  # Otherwise its fields are worked out as they are read.
            self.known_family = family
        return family

    def with_contents(self) -> Sequence[Thing]:
        """Return its `family`, without the indexes, which most things are too small to need.

        A kept family also refers back to its thing, so only the garbage collector can free it.
        """
        if self.known_family:
            return self.known_family
        things = [self]
        for value in filter(None, map(self.data.get, self.shape.holdings)):
            for held in things_in(value):
                if held.parent is self or not self.id:  # Else it is only a reference.
                    things += held.with_contents() if held.shape.holdings else (held,)
        return things

    def forget_family(self) -> None:
        self.known_family = None
        if self.parent:
            self.parent.forget_family()

    @property
    def holders(self) -> list[Thing]:
        """What it is inside, from the nearest out to the creature."""
        return [self.parent, *self.parent.holders] if self.parent else []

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


class Family(list[Thing]):
    """A thing, then all that it holds. It never changes, but a tuple could have no slots."""

    __slots__ = ("has_rivals", "held", "layout")

    def __init__(self, things: Sequence[Thing]) -> None:
        self.extend(things)
        self.layout = layout = layout_of(tuple(map(_SHAPE, things)))
        self.held = layout.held
        # Whether any of them is dormant or could make another so.
        self.has_rivals = layout.has_rivals or any(
            map(contains, map(_DATA, things), repeat(DORMANT_KEY))
        )

    def copies_of(self, shape_id: str) -> list[Thing]:
        return [*map(self.__getitem__, self.held.get(shape_id, ()))]


def things_in(value: object) -> Sequence[Thing]:
    if not isinstance(value, tuple):
        return (value,) if isinstance(value, Thing) else ()
    if not value or (isinstance(value[0], Thing) and None not in value):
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
