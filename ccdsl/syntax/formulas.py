"""Reads dice arithmetic that needs no game, with two caches in front of the parser.

The first is keyed by the text. The second is keyed by the text's shape, in which every digit is 0,
so that `2d6 + 3` and `4d8 + 1` share one parse.
"""

from __future__ import annotations

import functools
import re

from ccdsl.dice import Formula
from ccdsl.errors import Source
from ccdsl.syntax import nodes
from ccdsl.syntax.dice_reader import formula_of, is_formula
from ccdsl.syntax.parser import parse_expression

_CACHE_SIZE = 1024
_ZEROED = bytes.maketrans(b"123456789", b"0" * 9)
_AVERAGED = re.compile(r"\d[^-+*/,\w]*\(")
_trees: dict[bytes, nodes.Expr] = {}


@functools.lru_cache(_CACHE_SIZE)
def read_formula(text: str) -> Formula | None:
    """Return None for a valid expression that is more than dice, numbers and `+ - * / max min`."""
    source, shape = Source("<dice>", text), text.encode(errors="surrogatepass").translate(_ZEROED)
    tree = _trees.get(shape)
    if tree is None:
        tree = parse_expression(source)
        if not is_formula(tree):
            return None
        if len(_trees) >= _CACHE_SIZE:
            _trees.clear()
        if not _AVERAGED.search(text):  # Whether `7 (2d6)` parses depends on its numbers.
            _trees[shape] = tree
    return formula_of(tree, source)
