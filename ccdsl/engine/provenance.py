"""Whose figures a value was worked out from, so that narration can be kept from the players.

The traced variant opens a frame around each value that it stores or says, and notes in it each
thing whose figures are read meanwhile. Reading a local or an event's slot notes the sources that
it was stored with. `compile.passes.provenance` adds the calls.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from ccdsl.engine.things import Event, Thing

Sources = set[Thing | None]  # None stands for a source that is not known.


@attrs.frozen
class Placeholder:
    value: object
    sources: Sources


class Narration(str):
    """What a rule said, asked, or gave as a reason. `parts` are literal text and placeholders.

    `place` has the root of the trace and the step in it that was under way.
    """

    parts: Sequence[str | Placeholder]
    place: tuple[object, object] = (None, None)

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """A refusal may be sent to another process, where the game's things cannot follow."""
        return str, (str(self),)


@attrs.define
class EventSources:
    event: Event  # Held so that no other event can get its id.
    slots: dict[int, Sources] = attrs.Factory(dict)
    public: tuple[int, ...] = ()
    is_known: bool = False  # False for an event that a timer kept from an earlier command.


class Provenance:
    def __init__(self) -> None:
        self.frames: list[Sources] = [set()]
        self._events: dict[int, EventSources] = {}

    def close(self, frame: Sources) -> None:
        """Close a frame, and any within it that a refusal left open."""
        while len(self.frames) > 1 and (inner := self.frames.pop()) is not frame:
            frame |= inner

    def so_far(self) -> Sources:
        """Return the sources of the value that is being worked out, if there is one."""
        return set(self.frames[-1] if len(self.frames) > 1 else ())

    def of(self, event: Event) -> EventSources:
        return self._events.get(id(event)) or self._events.setdefault(
            id(event), EventSources(event)
        )

    def store(self, event: Event, index: int, sources: Sources) -> None:
        self.of(event).slots.setdefault(index, set()).update(sources)

    def begin(self, event: Event, roles: int) -> None:
        """Give each role the sources of the statement that fired the event."""
        self.of(event).is_known = True
        for index in range(1, roles + 1):
            self.store(event, index, self.so_far())

    def read(self, event: Event, index: int) -> None:
        known = self.of(event)
        if index not in known.public:
            self.frames[-1].update(known.slots.get(index, ()) if known.is_known else (None,))
