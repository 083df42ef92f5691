"""The secrets in the links: the GM's, the one for watching, and those for one character.

They are kept beside the autosaves, so that open pages come back after a restart.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import attrs
from nicegui import Event

from ccdsl.errors import Error
from ccdsl.writing import write_whole

_SECRET_BYTES = 18


@attrs.frozen
class Seat:
    """What a player's link is for: a character in the game with this save, or just watching."""

    save: str = ""
    character: str | None = None


WATCHING = Seat()
Seats = dict[str, Seat]  # By the secret in the link.


class Links:
    """`changed` is emitted when a player's link is made or withdrawn."""

    def __init__(self, file: Path) -> None:
        self.changed: Event[[]] = Event()
        self._file = file
        gm, self._seats = _read(file)
        self.gm = gm or secrets.token_urlsafe(_SECRET_BYTES)
        self.hand_out(WATCHING)

    def is_gm(self, secret: str) -> bool:
        return secrets.compare_digest(secret.encode(), self.gm.encode())

    def seat(self, secret: str) -> Seat | None:
        return self._seats.get(secret)

    def secret(self, seat: Seat) -> str | None:
        return next((secret for secret, each in self._seats.items() if each == seat), None)

    def characters(self, save: str) -> list[str]:
        seats = self._seats.values()
        return [seat.character for seat in seats if seat.character and seat.save == save]

    def hand_out(self, seat: Seat) -> None:
        if self.secret(seat) is None:
            secret = secrets.token_urlsafe(_SECRET_BYTES)
            self._change(lambda seats: _without(seat, seats) | {secret: seat})

    def withdraw(self, seat: Seat) -> None:
        """The link for watching is replaced, since there is always one."""
        self._change(partial(_without, seat))
        self.hand_out(WATCHING)

    def move(self, old_save: str, new_save: str) -> None:
        moves = {Seat(old_save, name): Seat(new_save, name) for name in self.characters(old_save)}
        self._change(lambda seats: {key: moves.get(seat, seat) for key, seat in seats.items()})

    def _change(self, change: Callable[[Seats], Seats]) -> None:
        """Change the file as it is now, so as not to bring back what another table withdrew."""
        self._seats = change(self._seats)
        kept = change(_read(self._file)[1])
        players = [[secret, seat.save, seat.character] for secret, seat in kept.items()]
        with suppress(OSError, Error):  # With nowhere to keep them, they last for this run.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch(0o600)
            write_whole(self._file, json.dumps({"gm": self.gm, "players": players}).encode())
        self.changed.emit()


def _without(seat: Seat, seats: Seats) -> Seats:
    return {secret: each for secret, each in seats.items() if each != seat}


def _read(file: Path) -> tuple[str | None, Seats]:
    try:
        kept = json.loads(file.read_bytes())
        return kept["gm"], {secret: Seat(*seat) for secret, *seat in kept["players"]}
    except (OSError, ValueError, TypeError, KeyError):  # Then new links are made.
        return None, {}
