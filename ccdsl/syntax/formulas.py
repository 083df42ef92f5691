"""Reads dice arithmetic that needs no table."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable

from ccdsl import dice
from ccdsl.dice import Formula
from ccdsl.dice.formula import combine
from ccdsl.errors import Error

_TERM = r"(?:([0-9]{0,9})d([0-9]{1,9})(k[hl][0-9]{1,9})?|([0-9]{1,9}))"
_PLAIN_SUM = re.compile(rf"{_TERM}(?: *[-+] *{_TERM})*")
_SIGNED_TERM = re.compile(rf"([-+]?) *{_TERM}")


@functools.lru_cache(1024)
def read_formula(text: str) -> Formula | None:
    """Give None for a sound expression that is more than dice, numbers and `+ - * / max min`."""
    # Most rolls are plain sums, for which loading the grammar would be most of the work.
    if _PLAIN_SUM.fullmatch(text):
        with contextlib.suppress(Error):  # The grammar can say where the mistake is.
            return _plain_sum(text)
    return _shape_reader()(text)


def _plain_sum(text: str) -> Formula:
    result = dice.constant(0)
    for sign, count, sides, keep, number in _SIGNED_TERM.findall(text):
        modifiers = dice.read_modifiers(keep, "", None) if keep else ()
        term = dice.pool(int(count or 1), int(sides), modifiers) if sides else int(number)
        if sides:
            dice.check_unambiguous(f"d{sides}", int(sides), modifiers)
        result = combine(result, sign or "+", term)
    return result


@functools.cache
def _shape_reader() -> Callable[[str], Formula | None]:
    """Import it once: an `import` in each call would cost a tenth of a roll."""
    from ccdsl.syntax.formula_shapes import read_by_shape

    return read_by_shape
