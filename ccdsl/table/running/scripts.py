"""A script that `run` has begun. Its commands are played one by one, and then joined into one."""

from __future__ import annotations

from pathlib import Path

import attrs

from ccdsl.engine.records import joined
from ccdsl.saves.history import Entry
from ccdsl.table.running.stored_game import Play


@attrs.frozen
class RunningScript:
    """`later` counts the commands that wait behind it, and `undone` is what `redo` had before."""

    text: str
    path: Path
    later: int
    position: int
    undone: list[Entry]

    def finish(self, play: Play) -> None:
        store = play.store
        parts = store.entries(self.position + 1, store.position)
        if not parts:
            return
        whole = Entry(
            self.text,
            joined([part.delta for part in parts], play.session.codec.records),
            (parts[0].rules[0], parts[-1].rules[1]),
            [],
            [line for part in parts for line in part.lines],
            parts[-1].explanation,
            [line for part in parts for line in part.lines_for_players],
            parts=parts,
        )
        with play.writing():
            play.replace(self.position + 1, store.position, [whole])
            store.position = self.position + 1

    def abandon(self, play: Play) -> None:
        if count := play.store.position - self.position:
            with play.writing():
                play.travel(count, forward=False)
                play.replace(self.position + 1, play.store.length(), self.undone)
