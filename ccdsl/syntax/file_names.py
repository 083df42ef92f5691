"""Checks that a new file's name is valid on every system, since people share games."""

import os
import re
from pathlib import Path

from ccdsl.errors import Span, mistake, printable

_RESERVED_SIGNS = re.compile(r'[<>:"|?*\x00-\x1f]')
# Windows treats these names as devices, whatever their extension.
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.I)


def require_portable(path: Path, span: Span | None = None) -> None:
    """Refuse to make a file that Windows would misread. An existing file is accepted."""
    name = path.name
    if os.path.isfile(path):
        return
    if sign := _RESERVED_SIGNS.search(name):
        problem = f"cannot have `{printable(sign[0])}` in it on Windows"
    elif device := _DEVICE.match(name):
        problem = f"cannot be `{device[0]}` on Windows, where that is a device"
    elif name.endswith((".", " ")):
        problem = "cannot end in a dot or a space on Windows"
    else:
        return
    better = " ".join(_RESERVED_SIGNS.sub(" ", name).split()).rstrip(". ").replace(" .", ".")
    if not better or better.startswith(".") or _DEVICE.match(better):
        better = f"my_{better}"
    raise mistake(f"A file's name {problem}.", f"`{better}` works everywhere.", span)
