"""Rolling dice with no game around them."""

from __future__ import annotations

import random
from typing import Any, NamedTuple, cast

from ccdsl import dice
from ccdsl.arguments import require_seed, require_text
from ccdsl.syntax.formulas import read_formula

# The module's own generator is reseeded in a forked process; a private one would repeat itself.
_FACES = dice.RandomFaces(cast(random.Random, random))


class Worked(NamedTuple):
    """The value of an expression that is more than dice, and the expression with its faces."""

    total: Any
    text: str


def roll(text: str, seed: int | None = None) -> dice.Roll | Worked:
    """Roll dice. The result has a `total`, and a `text` that shows each face.

    >>> roll("3d1 + 2").text
    '3d1 (1, 1, 1) + 2'
    >>> roll("3d1 > 2").total
    True
    """
    require_text("text", text)
    require_seed(seed)
    formula = read_formula(text)
    if formula is None:
        return _work_out(text, seed)
    return dice.roll(formula, _FACES if seed is None else dice.RandomFaces(random.Random(seed)))


def _work_out(text: str, seed: int | None) -> Worked:
    from ccdsl.errors import Source
    from ccdsl.table.plain_data import plain
    from ccdsl.table.table import Table
    from ccdsl.table.telling.narration import has_dice

    with Table(seed=seed) as table:
        value, root = table.play.evaluate(Source("<dice>", text), roll=True)
    if has_dice(value):
        return Worked(value.total, value.text)
    done, rest = "", text.strip()
    for step in root.walk():
        if step.kind == "roll" and has_dice(rolled := step.facts["roll"]):
            before, found, after = rest.partition(str(rolled.formula))
            if found:
                done, rest = done + before + rolled.text, after
            else:
                rest += f" [{rolled.text}]"
    return Worked(plain(value), done + rest)
