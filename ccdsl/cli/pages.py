"""Writing a page that may replace an earlier one of its sort, and nothing else.

A page ends with a comment that has the command's name and a digest of the rest. That tells it from
another file, and from a page that someone has edited since.
"""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from ccdsl.errors import mistake
from ccdsl.writing import write_whole

_SIGNATURE_START = b"\n<!-- ccdsl "


def _signed(page: bytes, command: str) -> bytes:
    return (
        page
        + _SIGNATURE_START
        + f"{command} {hashlib.sha256(page).hexdigest()[:16]} -->\n".encode()
    )


def require_replaceable(path: Path, command: str) -> None:
    if not os.path.exists(path):
        return
    try:
        # Git and some sync tools change line endings, which is no edit.
        old = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else None
    except OSError as error:
        raise mistake(f"`{path}` cannot be read: {error.strerror}.", "Pick another name.") from None
    if old is None or (old and old != _signed(old.rpartition(_SIGNATURE_START)[0], command)):
        is_edited = old and _SIGNATURE_START + command.encode() in old
        problem = "has been edited since it was written" if is_edited else "was not written"
        message = f"`{path}` {problem} by `ccdsl {command}`, so it is left as it is."
        raise mistake(message, "Pick another name, or delete it first.")


def write_page(path: Path, page: str, command: str) -> None:
    require_replaceable(path, command)
    write_whole(path, _signed(page.encode(), command))
