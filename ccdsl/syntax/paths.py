"""Paths as people type them, so that a script or pack means the same on every system."""

import os
import unicodedata
from pathlib import Path


def typed_path(base: Path, text: str) -> Path:
    """Return the path that `text` names from the folder `base`, with either kind of slash."""
    return base / os.path.expanduser(text.replace("\\", "/"))


def as_on_disk(path: Path) -> Path:
    """Respell a path whose file differs only in case or in how its accents are stored.

    Windows and macOS ignore case, and macOS also Unicode form, so packs made there may rely on it.
    """
    if os.path.lexists(path):
        return path
    found = Path()
    for part in path.parts:
        alike = [part]
        if not os.path.lexists(found / part):
            alike = [name for name in names_in(found) if _folded(name) == _folded(part)]
        if len(alike) != 1:
            return path
        found /= alike[0]
    return found


def is_respelling(one: str, other: str) -> bool:
    """Tell whether two paths differ at most in case or accents, and lead to the same file."""
    try:
        return _folded(one) == _folded(other) and os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def names_in(folder: Path) -> list[str]:
    """List a folder, without hidden files such as editors' backups and macOS metadata."""
    try:
        return sorted(name for name in os.listdir(folder) if not is_hidden(name))
    except (OSError, ValueError):
        return []


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~"))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
