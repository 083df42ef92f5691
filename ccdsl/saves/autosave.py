"""Where the prompt keeps games that have not been given a file of their own."""

from __future__ import annotations

import itertools
import os
import time
from contextlib import suppress
from pathlib import Path

from ccdsl.cache import own_folder
from ccdsl.saves import savefile
from ccdsl.syntax.paths import names_in

_LATEST = "latest.txt"


def folder() -> Path:
    return Path(os.environ.get("CCDSL_HOME") or own_folder("data")) / "autosaves"


def make_folder() -> None:
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)


def new_autosave(is_piped: bool = False) -> Path:
    """Reserve a file for a new game, to be passed to `Table(save=…)` or `save_as`.

    A piped game goes in a folder of its own, where `latest` does not look.
    """
    home = folder() / "piped" if is_piped else folder()
    stamp = time.strftime("%Y-%m-%d-%H%M%S")
    with savefile.explained(folder()):
        make_folder()
        home.mkdir(exist_ok=True)
        for number in itertools.count(1):
            stem = stamp if number == 1 else f"{stamp}-{number}"
            path = home / f"{stem}{savefile.SUFFIX}"
            with suppress(FileExistsError):
                path.touch(exist_ok=False)
                break
    return path


def remember(save: Path) -> None:
    """Note the save that is being played, so that `latest` finds it in any folder."""
    with suppress(OSError):
        make_folder()
        (folder() / _LATEST).write_bytes(os.fsencode(save.absolute()))


def latest() -> Path | None:
    """Return the game that was played last, of the autosaves and the one that was remembered."""
    saves = [folder() / name for name in names_in(folder()) if name.endswith(savefile.SUFFIX)]
    with suppress(OSError):
        saves.insert(0, Path(os.fsdecode((folder() / _LATEST).read_bytes())))
    played = [path for path in saves if os.path.isfile(path) and os.path.getsize(path)]
    return max(played, key=os.path.getmtime, default=None)
