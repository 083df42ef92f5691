"""Finding a game a file again, after another program has deleted or changed its save."""

from __future__ import annotations

import itertools
import os
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from ccdsl.errors import Error, mistake
from ccdsl.saves import autosave, savefile
from ccdsl.saves.connections import Database


def rescue(database: Database, path: Path) -> tuple[Path, str | None]:
    """Return the file that now has the whole game, and what to tell the GM. None is replaced."""
    if database.file:
        database.file.close()
    with suppress(Error), closing(savefile.opened(path)) as found:
        if savefile.have_same_rows(found, database):  # As when a sync folder puts a file back.
            database.file, found.file = found.file, None
            return path, None
    is_gone = not os.path.lexists(path)
    event = f"`{path}` was {'deleted or moved' if is_gone else 'changed by another program'}"
    for place in (partial(_free_name, path), autosave.new_autosave):
        with suppress(Error):
            savefile.copy_to(database, new := place())
            return new, f"{event}. Nothing is lost: the whole game goes on in `{new}`."
    hint = "The game is still here. To keep it, `save as` in a folder that you can write to."
    raise mistake(f"{event}, and no new file can be written.", hint)


def _free_name(path: Path) -> Path:
    endings = itertools.chain(["", "-kept"], (f"-kept-{n}" for n in itertools.count(2)))
    names = (path.with_stem(path.stem + ending) for ending in endings)
    return next(name for name in names if not os.path.lexists(name))
