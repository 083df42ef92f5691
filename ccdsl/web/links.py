"""The secrets in the links: the GM's, the one for watching, and those for one character.

They are kept beside the autosaves, so that open pages come back after a restart.
"""

from __future__ import annotations

import json
import secrets
from contextlib import suppress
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


class Links:
    """`changed` is emitted when a player's link is made or withdrawn."""

    def __init__(self, file: Path) -> None:
        self.changed: Event[[]] = Event()
        self._file, self.gm = file, secrets.token_urlsafe(_SECRET_BYTES)
        self._seats: dict[str, Seat] = {}
        with suppress(OSError, ValueError, TypeError, KeyError):  # Then the links are new ones.
            kept = json.loads(file.read_bytes())
            self._seats = {secret: Seat(*seat) for secret, *seat in kept["players"]}
            self.gm = kept["gm"] or self.gm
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
            self._keep(self._seats | {secrets.token_urlsafe(_SECRET_BYTES): seat})

    def withdraw(self, seat: Seat) -> None:
        """The link for watching is replaced, since there is always one."""
        self._keep({secret: each for secret, each in self._seats.items() if each != seat})
        self.hand_out(WATCHING)

    def move(self, old_save: str, new_save: str) -> None:
        self._keep(
            {
                secret: Seat(new_save, seat.character)
                if seat.character and seat.save == old_save
                else seat
                for secret, seat in self._seats.items()
            }
        )

    def _keep(self, seats: dict[str, Seat]) -> None:
        self._seats = seats
        players = [[secret, seat.save, seat.character] for secret, seat in seats.items()]
        with suppress(OSError, Error):  # With nowhere to keep them, they last for this run.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch(0o600)
            write_whole(self._file, json.dumps({"gm": self.gm, "players": players}).encode())
        self.changed.emit()
