"""Loads `grammar.lark` into Lark's LALR(1) parser, which is cached because it is slow to build.

The rest of the package spells a keyword or sign terminal as the grammar does, in double quotes.
`LARK_NAMES` gives the names that Lark made up for those.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ccdsl.cache import cached

Start = Literal["declaration", "command_line", "expression_line", "trial_line", "until_line"]

END = "$END"
GRAMMAR = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")


class Branch(NamedTuple):
    """A rule that has matched. A leaf is a terminal, and None is an optional part left out."""

    label: str
    parts: list[Branch | lark.Token | None]

    @property
    def children(self) -> list[Branch]:
        """Lark reads this only to flatten what a `*` or `+` has matched, and appends to it.

        That would alter the parser copies that are kept for backtracking, so it gets a new list,
        and repetitions stay nested until the nodes are built.
        """
        return [self]


def _compile() -> bytes:
    saved = io.BytesIO()
    # Tokens come from our scanner, so Lark's lexer is never run. "basic" is the quickest to load.
    # Spans are worked out by counting leaves: Lark's `propagate_positions` is much slower.
    options = {"lexer": "basic", "keep_all_tokens": True, "tree_class": Branch}
    lark.Lark(GRAMMAR, parser="lalr", start=list(get_args(Start)), **options).save(saved)
    return saved.getvalue()


_VERSION = f"{sys.version} {lark.__version__} {Path(__file__).stat().st_mtime_ns}"
LARK = lark.Lark.load(io.BytesIO(cached("grammar", GRAMMAR, _compile, _VERSION)))
LARK_NAMES = {f'"{terminal.pattern.value}"': terminal.name for terminal in LARK.terminals}
_SPELLINGS = {name: spelling for spelling, name in LARK_NAMES.items()}


def accepted_by(parser: InteractiveParser) -> frozenset[str]:
    """Return the terminals that `parser` can take next."""
    names: set[str] = parser.accepts()  # type: ignore[no-untyped-call]
    return frozenset(_SPELLINGS.get(name, name) for name in names)


def keywords_after(start: Start, *terminals: str) -> frozenset[str]:
    """Return the keywords that can follow `terminals`."""
    parser = LARK.parse_interactive(start=start)
    for terminal in terminals:
        parser.feed_token(lark.Token(LARK_NAMES.get(terminal, terminal), ""))
    return keywords_among(accepted_by(parser))


def keywords_among(terminals: Iterable[str]) -> frozenset[str]:
    return frozenset(each[1:-1] for each in terminals if each[0] == '"' and each[1].isalpha())
