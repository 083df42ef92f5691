"""The SQLite file of a save: creating, recognising and opening one.

Opening copies the file into an in-memory database, and checks its header, schema and pages there.
A journal left by a crash is first tried on a temporary copy, so a bad one cannot harm the save.
"""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from ccdsl.errors import Error, mistake
from ccdsl.names import suggest
from ccdsl.saves.connections import HEADER_BYTES, Database, HeldFile, in_use
from ccdsl.syntax.paths import names_in

SUFFIX = ".ccsave"
APPLICATION_ID = int.from_bytes(b"ccds")
FORMAT = 1
CHECKSUMS = 2**62

_JOURNAL_MARK = bytes.fromhex("d9d505f920a163d7")
_JOURNAL_MODE, _COMMIT_COUNT = slice(18, 20), slice(24, 28)  # Places in SQLite's header.
_WAL = b"\2\2"
_AS_IT_IS = "mode=ro&immutable=1"  # With no regard to locks or journals.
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
                raise in_use(name) from None
            case sqlite3.SQLITE_READONLY:
                raise _read_only(name) from None
            case sqlite3.SQLITE_NOTADB:
                raise _foreign(name) from None
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR | sqlite3.SQLITE_CONSTRAINT:
                raise damaged(name) from None
        raise _unwritable(name, str(error)) from None
    except PermissionError:
        raise _read_only(name) from None
    except OSError as error:
        raise _unwritable(name, error.strerror) from None


def _read_only(name: object) -> Error:
    hint = "Nothing has changed. Make it writable, or `save as` elsewhere."
    return mistake(f"`{name}` or its folder is read-only.", hint)


def _unwritable(name: object, reason: str | None) -> Error:
    hint = "Nothing has changed. Check the folder and its free space, or `save as` elsewhere."
    return mistake(f"`{name}` cannot be written: {reason}.", hint)


def in_memory() -> Database:
    database = Database()
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for table in _TABLES:
        database.execute(table)
    return database


def is_vacant(path: Path) -> bool:
    """Tell whether a save can be made here. A kill while one is being made leaves an empty file."""
    return not os.path.lexists(path) or (os.path.isfile(path) and not os.path.getsize(path))


def checksum(thing: int, key: str, value: str) -> int:
    """Return what a row of `state` adds to the checksum in `head`."""
    return zlib.crc32(f"{thing} {key} {value}".encode())


def copy_to(database: Database, path: Path) -> None:
    """Write a whole game to a new file, which from now on is the one that it is kept in."""
    with explained(path):
        if not os.path.lexists(path):
            path.touch(exist_ok=False)
        file = HeldFile(path)
        if os.path.getsize(path):
            file.close()
            raise taken(path)
        try:
            database.backup(file.database)
            file.note_contents()
        except BaseException:
            file.close()
            with suppress(OSError):
                path.unlink()
            raise
        database.switch_to(file)


def have_same_rows(one: Database, other: Database) -> bool:
    queries = (f"SELECT * FROM {table.split()[2]} ORDER BY 1, 2" for table in _TABLES)
    pairs = (zip_longest(one.execute(query), other.execute(query)) for query in queries)
    return all(left == right for rows in pairs for left, right in rows)


def _check_header(database: Database, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _foreign(path)
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        hint = "Update ccdsl to open it. It has been left as it is."
        raise mistake(f"`{path}` was saved by a newer ccdsl, in format {version}.", hint)
    if version != FORMAT:
        raise damaged(path)


def _check_whole(database: Database, path: Path) -> None:
    _check_header(database, path)
    # Anything else in the schema, such as a trigger, would be untrusted code.
    schema = sorted(str(sql) for (sql,) in database.execute("SELECT sql FROM sqlite_master"))
    if schema != sorted(_TABLES) or database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise damaged(path)


def _journal_of(path: Path) -> Path | None:
    """A journal that ends in its mark names a further file, which SQLite would delete."""
    journal = Path(f"{os.path.realpath(path)}-journal")
    if not journal.exists():
        return None
    if not journal.is_file():
        raise damaged(journal)
    with journal.open("rb") as file:
        file.seek(max(journal.stat().st_size - len(_JOURNAL_MARK), 0))
        if file.read() == _JOURNAL_MARK:
            raise mistake(f"`{journal}` was not made by ccdsl.", "Delete it to open the save.")
    return journal


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _read(path: Path, options: str = _AS_IT_IS) -> Database:
    with closing(Database(path, options)) as source:
        _check_header(source, path)
        source.backup(copy := Database())
    _check_whole(copy, path)
    return copy


def _recovered(path: Path, journal: Path) -> Database | None:
    """Return the game as it was before an unfinished commit, if the journal is this file's own.

    SQLite plays a journal into whatever file has its name, even a backup that was put there
    since. So it is tried on a copy: its own file comes out sound, and at most one commit older.
    """
    with tempfile.TemporaryDirectory() as folder, suppress(Error, sqlite3.Error, FileNotFoundError):
        trial = Path(shutil.copyfile(path, Path(folder, "trial")))
        shutil.copyfile(journal, f"{trial}-journal")
        game = _read(trial, "mode=rw")
        now, before = (int.from_bytes(_header(each)[_COMMIT_COUNT]) for each in (path, trial))
        total = sum(checksum(*row) for row in game.execute("SELECT * FROM state")) % CHECKSUMS
        head = game.execute("SELECT checksum FROM head").fetchall()
        if now - before in (0, 1) and head == [(total,)]:
            return game
    return None


def _leave_wal_mode(path: Path) -> None:
    """A database browser may have left it in WAL mode, where a plain copy is not whole."""
    with closing(Database(path)) as database:
        _check_whole(database, path)
        database.execute("PRAGMA journal_mode = DELETE")


def opened(path: Path, hold: bool = True) -> Database:
    """Read a save into memory. Unless it is to be held, its file is only read."""
    if not os.path.isfile(path):
        saves = (name for name in names_in(path.parent) if name.lower().endswith(SUFFIX))
        raise mistake(f"There is no save `{path}`.", suggest(path.name, saves))
    with explained(path), ExitStack() as on_failure:
        if _header(path)[_JOURNAL_MODE] == _WAL and not _journal_of(path):
            _read(path).close()  # Opening another program's database would make SQLite tidy it.
            if not hold:
                return _read(path, "mode=rw")
            _leave_wal_mode(path)
        file = on_failure.enter_context(closing(HeldFile(path))) if hold else None
        journal = _journal_of(path)
        recovered = _recovered(path, journal) if journal else None
        database = recovered or _read(path)
        if file and journal:
            if recovered:
                file.database.execute("PRAGMA user_version").fetchall()  # Any read rolls it back.
                file.note_contents()
            journal.unlink(missing_ok=True)
        database.file = file
        on_failure.pop_all()
        return database
