"""What a change to someone's health is put down to, for a simulation to count."""

from collections.abc import Callable

import attrs

from ccdsl.engine.things import Event, Thing

Blame = tuple[Thing | None, Thing | None]


@attrs.define
class RunningCause:
    """Rules compiled without narration keep this up to date as they run."""

    # The innermost event with a `by` or `with` role, and the slots of the two (0 for none).
    roles: tuple[Event, int, int] | None = None
    source: Thing | None = None  # The innermost thing, creatures apart, whose rule is running.

    def things(self) -> Blame:
        """Return who did it, and with what. With no `with`, the source serves."""
        event, by_slot, with_slot = self.roles or ([None], 0, 0)
        by, means = event[by_slot], event[with_slot]
        return by if type(by) is Thing else None, means if type(means) is Thing else self.source


# It is called before a write, and what it returns is called after the write.
HealthObserver = Callable[[Thing, str, RunningCause], Callable[[], None] | None]
