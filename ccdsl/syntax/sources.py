"""Files and typed text, made into sources."""

import codecs
import os
import stat
from pathlib import Path

from ccdsl.errors import Source, mistake
from ccdsl.limits import MAX_PACK_BYTES
from ccdsl.names import suggest

_RESAVE = "Open it in your editor, choose Save As, and pick plain text with the encoding UTF-8."
_SIGNATURES = {
    b"{\\rtf": "a rich text (RTF) document",
    b"PK\x03\x04": "a word processor's document or a zip file",
    b"\xd0\xcf\x11\xe0": "a word processor's document",
    b"%PDF-": "a PDF document",
    codecs.BOM_UTF16_LE: "saved as UTF-16",
    codecs.BOM_UTF16_BE: "saved as UTF-16",
}


def text_source(name: str, text: str) -> Source:
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def read_source(path: Path, name: str | None = None) -> Source:
    """Read a UTF-8 file. `name` is what messages call it."""
    name = name or str(path)
    data = _read_bytes(path, name)
    for signature, form in _SIGNATURES.items():
        if data.startswith(signature):
            raise mistake(f"`{name}` is {form}, not plain UTF-8 text.", _RESAVE)
    if b"\0" in data:
        raise mistake(f"`{name}` is not plain UTF-8 text; it may be saved as UTF-16.", _RESAVE)
    try:
        return text_source(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"`{name}` is not saved as UTF-8, so a letter on line {line} cannot be read."
        raise mistake(message, _RESAVE) from None


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise mistake(f"`{name}` is a folder, not a file.", "Name one of the files in it.")
        with path.open("rb") as file:
            data = file.read(MAX_PACK_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise mistake(f"There is no file `{name}`.", _near_name(path)) from None
    except OSError as error:
        raise mistake(f"`{name}` cannot be read: {error.strerror}.") from None
    if len(data) > MAX_PACK_BYTES:
        message = f"`{name}` is larger than {MAX_PACK_BYTES // 10**6} MB."
        raise mistake(message, "Split it into several files.")
    return data


def _near_name(path: Path) -> str | None:
    try:
        return suggest(path.name, os.listdir(path.parent))
    except (OSError, ValueError):
        return None
