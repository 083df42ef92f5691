"""A word or name that can be offered, and how it is written."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from ccdsl.engine.things import Thing
from ccdsl.errors import Span
from ccdsl.model.ruleset import ChoiceDef, Entry
from ccdsl.model.types import Type
from ccdsl.names import in_quotes, name_key
from ccdsl.syntax.words import RESERVED

_Verbatim = Literal["keyword", "pack", "file", "type"]  # These are never put in quotes.
Sort = _Verbatim | Literal["name", "value", "enum", "enum value", "rule", "function"]

_BARE = re.compile(r"(?!(?i:d(?:[0-9]+|f))\b)[^\W\d]\w*(?: [^\W\d]\w*)*")


class Term(NamedTuple):
    """`meaning` is what the name stands for, or a caption. Only terms on show are described."""

    name: str
    sort: Sort
    meaning: Entry | ChoiceDef | Thing | Type | str = ""
    ending: str = ""  # What always follows it where it is offered.
    span: Span | None = None  # Where a local was bound.

    @property
    def is_name(self) -> bool:
        return self.sort not in get_args(_Verbatim)

    @property
    def fits_in_quotes(self) -> bool:
        """Whether to offer it after an opening quote."""
        return self.sort in ("value", "enum value", "rule") or self.written() != self.name

    def written(self, is_quoted: bool = False, allow_spaces: bool = False) -> str:
        if not self.is_name:
            return self.name
        return in_quotes(self.name) if is_quoted else quoted(self.name, allow_spaces)


Terms = Iterable[Term]


def quoted(name: str, allow_spaces: bool = False) -> str:
    """Put a name in quotes if it needs them. In a command, spaces alone do not."""
    is_bare = _BARE.fullmatch(name) and name_key(name) not in RESERVED
    return name if is_bare and (allow_spaces or " " not in name) else in_quotes(name)


def keywords(words: Iterable[str], caption: str = "") -> Terms:
    return (Term(word, "keyword", caption) for word in words)
