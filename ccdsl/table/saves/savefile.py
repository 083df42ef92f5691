"""The SQLite file of a save: making one, recognising one, and holding it against other writers."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath

from ccdsl.errors import Error, mistake
from ccdsl.names import suggest
from ccdsl.syntax.paths import names_in

SUFFIX = ".ccsave"
APPLICATION_ID = int.from_bytes(b"ccds")
FORMAT = 1

_DATABASE_MARK = b"SQLite format 3\0"
_JOURNAL_MARK = bytes.fromhex("d9d505f920a163d7")
_TABLES = (
    "CREATE TABLE head (position INTEGER, rules INTEGER, seed TEXT, checksum INTEGER)",
    "CREATE TABLE state (thing INTEGER, key TEXT, value TEXT, PRIMARY KEY (thing, key))"
    " WITHOUT ROWID",
    "CREATE TABLE history (number INTEGER PRIMARY KEY, entry BLOB)",
    "CREATE TABLE rules (id INTEGER PRIMARY KEY, packs BLOB)",
    "CREATE TABLE texts (digest TEXT PRIMARY KEY, text BLOB) WITHOUT ROWID",
)


def damaged(name: object) -> Error:
    hint = "It has been left as it is. Open an earlier copy, if you have one."
    return mistake(f"`{name}` is damaged, and cannot be used as a save.", hint)


def taken(path: Path) -> Error:
    hint = "Pick another name; `load` opens a save that is already there."
    return mistake(f"`{path}` already exists.", hint)


def _foreign(name: object) -> Error:
    return mistake(f"`{name}` is not a ccdsl save.", "It has been left as it is.")


@contextmanager
def explained(name: object) -> Iterator[None]:
    """Word the failures of SQLite and of the disk for a GM."""
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                hint = "Close it there first, or play on a copy."
                raise mistake(f"`{name}` is open at another table.", hint) from None
            case sqlite3.SQLITE_READONLY:
                hint = "Nothing has changed. Make it writable, or `save as` elsewhere."
                raise mistake(f"`{name}` or its folder is read-only.", hint) from None
            case sqlite3.SQLITE_NOTADB:
                raise _foreign(name) from None
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR | sqlite3.SQLITE_CONSTRAINT:
                raise damaged(name) from None
        raise _unwritable(name, str(error)) from None
    except OSError as error:
        raise _unwritable(name, error.strerror) from None


def _unwritable(name: object, reason: str | None) -> Error:
    hint = "Nothing has changed. Check the folder and its free space, or `save as` elsewhere."
    return mistake(f"`{name}` cannot be written: {reason}.", hint)


class _Database(sqlite3.Connection):
    def __del__(self) -> None:
        self.close()  # A table with no save need not be closed, and Python 3.13 would warn.


def address_of(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a network share goes in its path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def _connect(path: Path | None, options: str = "mode=rw") -> sqlite3.Connection:
    address = f"{address_of(path.absolute())}?{options}" if path else ":memory:"
    return sqlite3.connect(
        address,
        timeout=0,
        isolation_level=None,
        check_same_thread=False,
        factory=_Database,
        uri=True,
    )


def in_memory() -> sqlite3.Connection:
    database = _connect(None)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for table in _TABLES:
        database.execute(table)
    return database


def is_vacant(path: Path) -> bool:
    """Tell whether a save can be made here. A kill while one is being made leaves an empty file."""
    return not os.path.lexists(path) or (os.path.isfile(path) and not os.path.getsize(path))


def looks_like_a_save(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_DATABASE_MARK)) == _DATABASE_MARK


def _hold(database: sqlite3.Connection) -> None:
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("PRAGMA cell_size_check = ON")
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    database.execute("BEGIN EXCLUSIVE")
    database.execute("ROLLBACK")


def copied(source: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """Write a whole save to a new file, and hold it."""
    with explained(path):
        if not os.path.lexists(path):
            path.touch(exist_ok=False)
        database = _connect(path)
        try:
            _hold(database)
            if os.path.getsize(path):
                raise taken(path)
        except BaseException:
            database.close()
            raise
        try:
            source.backup(database)
        except BaseException:
            database.close()
            with suppress(OSError):
                path.unlink()
            raise
        return database


def _check_header(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _foreign(path)
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        hint = "Update ccdsl to open it. It has been left as it is."
        raise mistake(f"`{path}` was saved by a newer ccdsl, in format {version}.", hint)
    if version != FORMAT:
        raise damaged(path)


def _check_whole(database: sqlite3.Connection, path: Path) -> None:
    _check_header(database, path)
    # Anything else in the schema, such as a trigger, would be a stranger's code.
    schema = sorted(str(sql) for (sql,) in database.execute("SELECT sql FROM sqlite_master"))
    if schema != sorted(_TABLES) or database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise damaged(path)


def _has_journal(path: Path) -> bool:
    """A journal that ends in its mark names a further file, which SQLite would delete."""
    journal = Path(f"{os.path.realpath(path)}-journal")
    if not journal.exists():
        return False
    if not journal.is_file():
        raise damaged(journal)
    with journal.open("rb") as file:
        file.seek(max(journal.stat().st_size - len(_JOURNAL_MARK), 0))
        if file.read() == _JOURNAL_MARK:
            raise mistake(f"`{journal}` was not made by ccdsl.", "Delete it to open the save.")
    return True


def opened(path: Path, hold: bool = True) -> sqlite3.Connection:
    """Open a save and hold it, or else make a private copy of it in memory."""
    if not os.path.isfile(path):
        saves = (name for name in names_in(path.parent) if name.lower().endswith(SUFFIX))
        raise mistake(f"There is no save `{path}`.", suggest(path.name, saves))
    with explained(path):
        # Opening another program's database in the usual way could make SQLite tidy it up.
        with closing(_connect(path, "mode=ro&immutable=1")) as look:
            is_torn = _has_journal(path)
            try:
                _check_header(look, path)
            except sqlite3.DatabaseError:
                if not is_torn:  # Otherwise its journal may yet mend it.
                    raise
            database = _connect(path) if hold else _copy_of(path, look)
        try:
            _hold(database)
            _check_whole(database, path)
            # A database browser may have left it in WAL mode, where a plain copy is not whole.
            if database.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                database.execute("PRAGMA journal_mode = DELETE")
        except BaseException:
            database.close()
            raise
        return database


def _copy_of(path: Path, unlocked: sqlite3.Connection) -> sqlite3.Connection:
    copy = _connect(None)
    with closing(_connect(path)) as source:
        try:
            source.execute("BEGIN")
            source.execute("SELECT 1 FROM sqlite_master").fetchall()
        except sqlite3.OperationalError:
            unlocked.backup(copy)  # A table holds it. The checks catch a copy made in mid-command.
        else:
            source.backup(copy)
    return copy
