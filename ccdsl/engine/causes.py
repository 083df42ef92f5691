"""What a change to someone's health is put down to, for a simulation to count."""

import attrs

from ccdsl.engine.things import Event, Thing

# The length of the journal by then, who did it, with what, and how much.
Harm = tuple[int, Thing | None, Thing | None, int]


@attrs.define
class RunningCause:
    """Rules compiled without narration keep this up to date as they run."""

    # The innermost event with a `by` or `with` role, and the slots of the two (0 for none).
    roles: tuple[Event, int, int] | None = None
    source: Thing | None = None  # The innermost thing, creatures apart, whose rule is running.

    def things(self) -> tuple[Thing | None, Thing | None]:
        """Return who did it, and with what."""
        event, by_slot, with_slot = self.roles or ([], 0, 0)
        return event[by_slot] if by_slot else None, event[with_slot] if with_slot else None
