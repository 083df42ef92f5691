"""Cuts the text before a cursor into lines and words, however unfinished it is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ccdsl import syntax
from ccdsl.errors import Source, Span
from ccdsl.names import name_key
from ccdsl.syntax.lexemes import QUOTES
from ccdsl.syntax.splitting import indentation
from ccdsl.table.vocabulary import CLOSERS, unclosed

_LEFT_HANGING = ("(", "[", ",", "+", "-", "*", "/", "and", "or", "where")


class Word(NamedTuple):
    """A name, number, sign or quoted text."""

    kind: str
    span: Span

    @property
    def key(self) -> str:
        return name_key(self.span.text.strip("".join(QUOTES)))

    @property
    def is_name(self) -> bool:
        return self.kind in ("name", "keyword", "text")

    @property
    def bare(self) -> str:
        """Its key, unless it is in quotes and so cannot be a keyword or a sign."""
        return "" if self.kind == "text" else self.key


class Line(NamedTuple):
    """A line of code, with the further lines that an open bracket joins to it."""

    margin: int
    words: list[Word]


def words_in(span: Span) -> list[Word]:
    return [
        Word(piece.kind, Span(span.source, span.start + piece.start, span.start + piece.end))
        for piece in syntax.tokens(span.text)
    ]


def spanning(words: list[Word]) -> Span:
    return words[0].span.to(words[-1].span)


def open_brackets(words: list[Word]) -> list[int]:
    return unclosed(word.bare for word in words)


def clauses(words: list[Word]) -> Iterator[list[Word]]:
    """Split a line after each colon outside brackets. The last part may be empty."""
    start = 0
    for place, word in enumerate(words):
        if word.bare == ":" and not open_brackets(words[:place]):
            yield words[start : place + 1]
            start = place + 1
    yield words[start:]


def lines_before(source: Source, offset: int) -> list[Line]:
    """Return the lines up to `offset`. The last is the cursor's, even if it is still empty."""
    text = source.text
    words = [word for word in words_in(Span(source, 0, offset)) if word.kind != "comment"]
    lines: list[Line] = []
    for word in [*words, Word("cursor", Span(source, offset, offset))]:
        last = lines[-1].words if lines else []
        is_new = not last or "\n" in text[last[-1].span.end : word.span.start]
        if is_new and not (last and last[-1].bare in _LEFT_HANGING and open_brackets(last)):
            margin = min(len(indentation(text, word.span.start)), word.span.column - 1)
            lines.append(Line(margin, []))
        lines[-1].words.append(word)
    lines[-1].words.pop()
    return lines


def lead_up(lines: list[Line]) -> list[tuple[Line, bool]]:
    """Return the lines that bear on the last, each with whether it encloses it or only precedes."""
    found = []
    margin = lines[-1].margin
    for line in reversed(lines[:-1]):
        if line.margin <= margin:
            found.append((line, line.margin < margin))
            margin = line.margin
    return found[::-1]


def trailing_value(words: list[Word]) -> list[Word]:
    """Return the words at the end that make one value, such as `me.friends[1].speed`."""
    start = len(words)
    while start:
        if words[start - 1].bare in CLOSERS.values():
            if not (brackets := open_brackets(words[: start - 1])):
                break
            start = brackets[-1]
            before = words[start - 1]
            if start and before.span.end == words[start].span.start and before.kind != "operator":
                continue
        elif words[start - 1].is_name:
            start -= 1
        if not start or words[start - 1].bare != ".":
            break
        start -= 1
    return words[start:]
