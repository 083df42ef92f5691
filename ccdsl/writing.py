"""Writing a user's file whole or not at all."""

import os
import shutil
from pathlib import Path

from ccdsl.errors import mistake


def write_whole(path: Path, data: bytes) -> None:
    """Swap in a finished copy, so that a full disk or a crash cannot leave half a file."""
    real = Path(os.path.realpath(path))
    if real.exists() and not os.access(real, os.W_OK):
        raise mistake(f"`{path}` is read-only, so it is left as it is.", "Make it writable first.")
    # What `tempfile` makes is private to its user, and would stay so under its new name.
    draft = real.with_name(f".ccdsl-{os.urandom(8).hex()}")
    try:
        try:
            with draft.open("xb") as file:
                if real.exists():
                    _copy_access(real, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        message = f"`{path}` cannot be written: {error.strerror}."
        raise mistake(message, "Nothing has changed.") from None


def _copy_access(old: Path, new: Path) -> None:
    before, after = old.stat(), new.stat()
    if (before.st_uid, before.st_gid) != (after.st_uid, after.st_gid):  # Both are 0 on Windows.
        shutil.chown(new, before.st_uid, before.st_gid)
    shutil.copymode(old, new)
