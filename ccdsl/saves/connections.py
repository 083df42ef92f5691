"""A game's database, which is in memory, and the file to which each transaction is copied.

Other programs can replace, delete or overwrite a save at any time, so the file is never the only
copy of a game that is being played.
"""

from __future__ import annotations

import os
import re
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import FileIO
from pathlib import Path, PurePath

from ccdsl.errors import Error, mistake

# SQLite's own lock is a POSIX record lock, which a process loses when it closes any handle on the
# file, as `shutil.copy` does. These locks belong to one handle.
if sys.platform == "win32":
    import msvcrt

    _UNUSED_BYTE = 0x40000000  # Windows bars reading what is locked; SQLite keeps no data here.

    def _set_lock(file: FileIO, is_held: bool) -> None:
        file.seek(_UNUSED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK if is_held else msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _set_lock(file: FileIO, is_held: bool) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_held else fcntl.LOCK_UN)


HEADER_BYTES = 100
Statement = tuple[str, Sequence[object]]


def in_use(name: object) -> Error:
    hint = "Close it there first, or play on a copy."
    return mistake(f"`{name}` is open at another table.", hint)


def address_of(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a network share goes in its path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


class Database(sqlite3.Connection):
    """A connection that repeats its changes in `file`, if it has one, as it commits them."""

    file: HeldFile | None = None

    def __init__(self, path: Path | None = None, options: str = "mode=rw") -> None:
        address = f"{address_of(path.absolute())}?{options}" if path else ":memory:"
        super().__init__(
            address, timeout=0, isolation_level=None, check_same_thread=False, uri=True
        )
        self.changes: list[Statement] = []  # Those of the transaction under way.
        self.execute("PRAGMA trusted_schema = OFF")
        self.execute("PRAGMA cell_size_check = ON")

    def change(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Execute a statement that writes. One that is given to `execute` never reaches `file`."""
        cursor = self.execute(statement, values)
        self.changes.append((statement, values))
        return cursor

    def begin_with(self, changes: Sequence[Statement]) -> None:
        self.execute("BEGIN")
        for change in changes:
            self.execute(*change)

    def commit_to_both(self) -> None:
        """Commit here if and only if the file does, wherever Ctrl-C strikes."""
        if self.file is None:
            self.commit()
            return
        disk, was_sent = self.file.database, False
        try:
            disk.begin_with(self.changes)
            was_sent = True
            disk.commit()
        except sqlite3.Error:
            was_sent = False
            raise
        finally:
            if was_sent and not disk.in_transaction:
                self.commit()
            else:
                disk.rollback()
            self.file.note_contents()

    def switch_to(self, file: HeldFile | None) -> None:
        old, self.file = self.file, file
        if old:
            old.close()

    def close(self) -> None:
        self.switch_to(None)
        super().close()

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # It may never have been opened.
            super().close()  # A table with no save need not be closed, and Python 3.13 would warn.


class HeldFile:
    """A file that is locked against other tables, and watched for what other programs do."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._handle = FileIO(path, "r+")
        try:
            _set_lock(self._handle, True)
        except (BlockingIOError, PermissionError):
            raise in_use(path) from None
        self.note_contents()
        self.database = Database(path, "mode=rw&nolock=1")

    def _fingerprint(self, status: os.stat_result) -> tuple[object, ...]:
        self._handle.seek(0)  # The header counts commits, which a coarse clock may not tell apart.
        header = self._handle.read(HEADER_BYTES)
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, header

    def note_contents(self) -> None:
        self._noted = self._fingerprint(os.fstat(self._handle.fileno()))

    def is_as_noted(self) -> bool:
        try:
            return self._fingerprint(self.path.stat()) == self._noted
        except (OSError, ValueError):  # The second is for a file that has been closed.
            return False

    def close(self) -> None:
        self.database.close()
        with suppress(OSError, ValueError):
            _set_lock(self._handle, False)  # A forked process may still have the handle.
        self._handle.close()

    def __del__(self) -> None:
        with suppress(AttributeError):  # The file could not be opened.
            self._handle.close()
