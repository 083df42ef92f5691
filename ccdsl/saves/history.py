"""What the history keeps of each command."""

from __future__ import annotations

import attrs

from ccdsl.engine.records import Delta
from ccdsl.text_layout import Line


@attrs.define
class Explanation:
    """A command's trace as text, for `why` and `why not`.

    `verdicts` says, for each rule that was tried, whether it fired. `stages` lists the times that
    each event, or other moment that rules can wait for, came up.
    """

    command: str
    tree: list[Line] = attrs.Factory(list)
    verdicts: dict[str, list[str]] = attrs.Factory(dict)
    stages: dict[str, list[str]] = attrs.Factory(dict)
    deciding: list[Line] = attrs.Factory(list)  # The short account. A format 1 save kept none.


@attrs.frozen
class Entry:
    """One command in the history. `rules` has the ids of the rules before and after it."""

    text: str
    delta: Delta
    rules: tuple[int, int]
    answers: list[str]
    lines: list[Line]
    explanation: Explanation
    lines_for_players: list[Line] = attrs.Factory(list)  # A format 1 save kept none.

    # The commands that a `run` played or, for an `amend`, those that `undo` or `redo` will put in
    # place of the ones from number `fork` up to this one.
    parts: list[Entry] = attrs.field(factory=list, kw_only=True)
    fork: int = attrs.field(default=0, kw_only=True)

    def played(self) -> list[Entry]:
        """Return the commands that would have this one's effect if they were typed."""
        if self.fork:
            return []
        return [each for part in self.parts for each in part.played()] or [self]

    @property
    def changes_rules(self) -> bool:
        return self.rules[0] != self.rules[1]
