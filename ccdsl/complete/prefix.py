"""Cuts the text before a cursor into lines and words, however unfinished it is."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from ccdsl import syntax
from ccdsl.errors import Source, Span
from ccdsl.names import name_key
from ccdsl.syntax.lexemes import QUOTES, REST_OF_LINE, end_of
from ccdsl.syntax.splitting import carries_on, indentation

CLOSERS = {"(": ")", "[": "]"}
LONGEST_NAME = 6  # In words.


class Word(NamedTuple):
    """A name, number, sign or quoted text."""

    kind: str
    span: Span
    key: str

    @property
    def is_name(self) -> bool:
        return self.kind in ("name", "keyword", "text")

    @property
    def ends_value(self) -> bool:
        return self.kind not in ("operator", "keyword") or self.key in CLOSERS.values()

    @property
    def bare(self) -> str:
        """Its key, unless it is in quotes and so cannot be a keyword or a sign."""
        return "" if self.kind == "text" else self.key


class Line(NamedTuple):
    """A line of code, with the further lines that an open bracket joins to it."""

    margin: int
    words: list[Word]


def words_in(span: Span) -> list[Word]:
    source, start, text, quotes = span.source, span.start, span.text, "".join(QUOTES)
    return [
        Word(
            kind, Span(source, start + begin, start + end), name_key(text[begin:end].strip(quotes))
        )
        for kind, begin, end in syntax.tokens(text)
    ]


def with_names_joined(words: list[Word], names: Container[str]) -> list[Word]:
    """Make one word of each known name that is written as several, as commands allow."""
    joined, at = [], 0
    while at < len(words):
        word, after = words[at], at + 1
        for end in range(min(at + LONGEST_NAME, len(words)), after, -1):
            span = spanning(words[at:end])
            if (key := name_key(span.text)) in names:
                word, after = Word("name", span, key), end
                break
        joined.append(word)
        at = after
    return joined


def spanning(words: list[Word]) -> Span:
    return words[0].span.to(words[-1].span)


def open_brackets(words: list[Word]) -> list[int]:
    """Return the index of each bracket that is still open."""
    places = []
    for place, word in enumerate(words):
        if word.bare in CLOSERS:
            places.append(place)
        elif word.bare in CLOSERS.values() and places:
            places.pop()
    return places


def lines_before(source: Source, offset: int) -> list[Line]:
    """Return the lines up to `offset`. The last is the cursor's, even if it is still empty."""
    text = source.text
    words = [word for word in words_in(Span(source, 0, offset)) if word.kind != "comment"]
    lines: list[Line] = []
    for word in [*words, Word("cursor", Span(source, offset, offset), "")]:
        last = lines[-1].words if lines else []
        is_new = not last or "\n" in text[last[-1].span.end : word.span.start]
        if is_new and last:
            line = text[word.span.start : end_of(REST_OF_LINE, text, word.span.start, offset)]
            is_new = not carries_on(spanning(last).text, line)
        if is_new:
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
