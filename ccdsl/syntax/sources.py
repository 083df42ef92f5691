"""Reads files and typed text into `Source` objects."""

import codecs
import os
import re
import stat
from pathlib import Path

from ccdsl.errors import Error, Source, Span, mistake
from ccdsl.limits import MAX_PACK_BYTES
from ccdsl.names import suggest
from ccdsl.syntax.paths import as_on_disk, names_in

_RESAVE = "Open it in your editor, choose Save As, and pick plain text with the encoding UTF-8."
_SIGNATURES = {
    b"{\\rtf": "a rich text (RTF) document",
    b"PK\x03\x04": "a word processor's document or a zip file",
    b"\xd0\xcf\x11\xe0": "a word processor's document",
    b"<!DOCTYPE": "a web page",
    b"%PDF-": "a PDF document",
    codecs.BOM_UTF16_LE: "saved as UTF-16",
    codecs.BOM_UTF16_BE: "saved as UTF-16",
}
_DATABASE = b"SQLite format 3\0"
_SAVE_ID, _SAVE_ID_AT = b"ccds", 68  # The application id in a save's header.
_ADDED_ENDINGS = (".txt", ".rtf", ".docx")
# Word processors end a line with these, and a comment must not run on past one.
_SOFT_BREAK = re.compile("[\v\f\x85\u2028\u2029]")


def text_source(name: str, text: str) -> Source:
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def with_plain_breaks(source: Source) -> Source:
    """End every line in a newline. Each character keeps its offset."""
    breaks = frozenset(found.start() for found in _SOFT_BREAK.finditer(source.text))
    return Source(source.name, _SOFT_BREAK.sub("\n", source.text), soft_breaks=breaks)


def read_source(path: Path, name: str | None = None, most: int = MAX_PACK_BYTES) -> Source:
    """Read a UTF-8 file. `name` is what messages call it."""
    return with_plain_breaks(read_as_written(path, name, most))


def read_as_written(path: Path, name: str | None = None, most: int = MAX_PACK_BYTES) -> Source:
    name, path = name or str(path), as_on_disk(path)
    require_no_save(path, name)
    return decoded(_read_bytes(path, name, most), name, most)


def decoded(data: bytes, name: str, most: int) -> Source:
    if len(data) > most:
        raise mistake(
            f"`{name}` is larger than {most // 10**6} MB.", "Split it into several files."
        )
    require_plain_text(data, name)
    try:
        return text_source(name, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise not_utf8(name, len(data[: error.start + 1].splitlines())) from None


def require_plain_text(data: bytes, name: str) -> None:
    """Refuse a file whose first bytes show another format."""
    for signature, form in _SIGNATURES.items():
        if data.startswith(signature):
            raise mistake(f"`{name}` is {form}, not plain UTF-8 text.", _RESAVE)
    if data.startswith(_DATABASE):
        hint = "To play on, name the save as an argument, as in `ccdsl campaign.ccsave`."
        raise mistake(f"`{name}` is a saved game or another database, not text.", hint)
    if b"\0" in data:
        raise mistake(f"`{name}` is not plain UTF-8 text; it may be saved as UTF-16.", _RESAVE)


def not_utf8(name: str, line: int) -> Error:
    message = f"`{name}` is not saved as UTF-8, so a letter on line {line} cannot be read."
    return mistake(message, _RESAVE)


def is_save(path: Path) -> bool:
    """Recognise a saved game, whatever it is called."""
    if not os.path.isfile(path):
        return False
    if path.suffix.lower() == ".ccsave":
        return True
    try:
        with path.open("rb") as file:
            header = file.read(_SAVE_ID_AT + len(_SAVE_ID))
    except OSError:
        return False
    return header.startswith(_DATABASE) and header[_SAVE_ID_AT:] == _SAVE_ID


def require_no_save(path: Path, name: str, span: Span | None = None) -> None:
    if is_save(path):
        hint = (
            f'`ccdsl "{name}"` plays on, `ccdsl sim "{name}"` sizes its fight, '
            "and `book` and `run` take it after `--save`."
        )
        raise mistake(f"`{name}` is a saved game, not a pack or a script.", hint, span)


def _read_bytes(path: Path, name: str, most: int) -> bytes:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise mistake(f"`{name}` is a folder, not a file.", "Name one of the files in it.")
        with path.open("rb") as file:
            return file.read(most + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise _missing(path, name) from None
    except OSError as error:
        raise mistake(f"`{name}` cannot be read: {error.strerror}.") from None


def _missing(path: Path, name: str) -> Error:
    # Suggest only files of the same type, so an untrusted script cannot list a folder.
    suffix = path.suffix or ".play"
    others = (each for each in names_in(path.parent) if each.endswith(suffix))
    return misnamed(path) or mistake(
        f"There is no file `{name}`.", suggest(path.stem + suffix, others)
    )


def misnamed(path: Path, span: Span | None = None) -> Error | None:
    """Explain a missing file that exists with an extra extension, which desktops hide."""
    for stem in () if os.path.lexists(as_on_disk(path)) else (path, path.parent / path.stem):
        for other in (as_on_disk(Path(f"{stem}{ending}")) for ending in _ADDED_ENDINGS):
            if os.path.isfile(other):
                message = (
                    f"`{other.name}` ends in `{other.suffix}`, which an editor may have added."
                )
                hint = f"Save it as plain text named `{path.name}`. Your system may hide endings."
                return mistake(message, hint, span)
    return None


def without_added_ending(name: str) -> str:
    stem, ending = os.path.splitext(name)
    return stem if ending.lower() in _ADDED_ENDINGS else name
