"""What a command gives back."""

from __future__ import annotations

from typing import Any

import attrs

from ccdsl.table.requests import Pending
from ccdsl.text_layout import Line


@attrs.define
class Outcome:
    """All that one or more commands did.

    `lines` is everything to show, in order. `printed` has the value of each `print` and the object
    of each `odds`, and `events` a dict for each thing that happened; both are ready for JSON.
    `pending` is what the table is waiting to be told, if anything. `lines_for_players`
    is all that may be shown to the players: every other field is for the GM.
    """

    lines: list[Line] = attrs.Factory(list)
    printed: list[Any] = attrs.Factory(list)
    events: list[dict[str, Any]] = attrs.Factory(list)
    pending: Pending | None = None
    lines_for_players: list[Line] = attrs.Factory(list)
    clears: bool = False  # Whether the screen is to be cleared first.

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def extend(self, later: Outcome) -> None:
        self.clears |= later.clears
        self.lines += later.lines
        self.lines_for_players += later.lines_for_players
        self.printed += later.printed
        self.events += later.events
