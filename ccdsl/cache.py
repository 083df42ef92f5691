"""A private, disposable store for whatever is slow to work out.

Entries are keyed by their inputs and by the program's version. One that is missing, damaged or
impossible to write only costs the time to make it again.
"""

import contextlib
import hashlib
import io
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

_DIGEST_BYTES = 32
_ENTRIES_KEPT = 200
_LONGEST_CLAIM = 30  # In seconds. A process that is killed leaves its claim behind.
_LONGEST_KEY = 60


def own_folder(sort: str) -> Path:
    """Return the user's `cache` or `data` folder for this program."""

    try:
        return Path(getattr(platformdirs, f"user_{sort}_dir")("ccdsl", appauthor=False))
    except RuntimeError:  # A user with no home, as in a container, can keep nothing.
        return Path(os.devnull)


def folder() -> Path:
    return Path(os.environ.get("CCDSL_CACHE") or own_folder("cache"))


@cache
def program_version() -> str:
    """Identify this Python and this copy of the program, down to an edit in a checkout."""
    stamps = [sys.version]
    for parent, folders, files in os.walk(os.path.dirname(__file__)):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(files):
            if name.endswith((".py", ".lark", ".ccd")):
                status = os.stat(os.path.join(parent, name))
                stamps.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return "\n".join(stamps)


def cached(kind: str, key: str, make: Callable[[], bytes], version: str | None = None) -> bytes:
    """Return what `make` gave for this `key` before, or call it and keep the result."""
    data = load(kind, key, version)
    if data is None:
        data = make()
        store(kind, key, data, version)
    return data


def load(kind: str, key: str, version: str | None = None) -> bytes | None:
    """Return an entry if it is whole. `version` stands in for the whole program's version."""
    path = _path(kind, key, version)
    try:
        with path.open("rb") as file:
            if not _is_private(os.fstat(file.fileno())):
                return None
            digest, data = file.read(_DIGEST_BYTES), file.read()
    except OSError:
        return None
    return data if digest == _digest(data) else None


def store(kind: str, key: str, data: bytes, version: str | None = None) -> None:
    path = _path(kind, key, version)
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
        try:
            with open(handle, "wb") as file:
                file.write(_digest(data) + data)
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
        entries = sorted(path.parent.glob(f"{kind}-*.cache"), key=os.path.getmtime)
        for stale in entries[:-_ENTRIES_KEPT]:
            stale.unlink()


def pickled(value: object, interning: bool) -> bytes:
    """Interned strings load more slowly, but dictionaries then match them by identity."""
    (_Interning if interning else pickle.Pickler)(file := io.BytesIO()).dump(value)
    return file.getvalue()


def unpickled(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


class _Interning(pickle.Pickler):
    def persistent_id(self, value: object) -> str | None:
        return value if type(value) is str and len(value) <= _LONGEST_KEY else None


class _Unpickler(pickle.Unpickler):
    persistent_load = staticmethod(sys.intern)


@contextlib.contextmanager
def claim(kind: str, key: str) -> Iterator[bool]:
    """Yield false if another process is making this entry, so that it need not be made twice."""
    path, is_mine = _path(kind, key, None).with_suffix(".claim"), True
    with contextlib.suppress(OSError):
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            is_mine = abs(time.time() - path.stat().st_mtime) > _LONGEST_CLAIM
    try:
        yield is_mine
    finally:
        if is_mine:
            with contextlib.suppress(OSError):
                path.unlink()


def _path(kind: str, key: str, version: str | None) -> Path:
    identity = f"{version or program_version()}\0{key}".encode(errors="surrogatepass")
    return folder() / f"{kind}-{_digest(identity).hex()}.cache"


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES).digest()


def _is_private(status: os.stat_result) -> bool:
    """Entries may hold code, so one that another user could have written is not trusted."""
    if sys.platform == "win32":
        return True
    return status.st_uid == os.getuid() and not status.st_mode & 0o022
