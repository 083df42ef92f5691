"""What `--vary` names, and the values that it is to take."""

from __future__ import annotations

import re
from collections.abc import Sequence

import attrs

from ccdsl.errors import mistake
from ccdsl.sim.sweep import Value

_WHOLE = r"[-+]?[0-9]{1,15}"
_RANGE = re.compile(rf"({_WHOLE})\s*\.\.\s*({_WHOLE})(?:\s+by\s+([1-9][0-9]{{0,14}}))?")
_HINT = "Write it like `orcs=2..8`, `orcs=2,4,8` or `flanking=yes,no`."


@attrs.frozen
class Variable:
    name: str
    values: Sequence[Value]

    @classmethod
    def read(cls, text: str) -> Variable:
        name, _, written = (part.strip() for part in text.rpartition("="))
        items = [item.strip() for item in written.split(",")]
        if not name or not all(items) or not text.isprintable():
            raise mistake(f"`{text}` does not say what to vary, and over which values.", _HINT)
        if found := _RANGE.fullmatch(written):
            low, high = sorted((int(found[1]), int(found[2])))
            return cls(name, range(low, high + 1, int(found[3] or 1)))
        if ".." in written or re.fullmatch(r"[0-9]+-[0-9]+", written):
            raise mistake(f"`{written}` is not a range of whole numbers.", _HINT)
        values = [_value(item) for item in dict.fromkeys(items)]
        numbers = sorted(value for value in values if type(value) is int)
        return cls(name, numbers if len(numbers) == len(values) else values)


def _value(text: str) -> Value:
    if re.fullmatch(_WHOLE, text):
        return int(text)
    return {"yes": True, "no": False}.get(text.lower(), text)
