"""The word at a position in a file."""

from __future__ import annotations

import re

import attrs

from ccdsl.complete.prefix import Word, words_in
from ccdsl.errors import Source, Span
from ccdsl.syntax.lexemes import REST_OF_LINE, TEXT, end_of


@attrs.frozen
class Cursor:
    """The word that a position is in, and the placeholder that it is in, if any."""

    word: Span
    is_quoted: bool = False
    placeholder: Span | None = None
    text: Span | None = None  # The quoted text around the placeholder.


def cursor_at(source: Source, offset: int) -> Cursor | None:
    """Return what is being typed or pointed at, unless it is a comment, a number or dice."""
    start = source.text.rfind("\n", 0, offset) + 1
    line = Span(source, start, end_of(REST_OF_LINE, source.text, offset, len(source.text)))
    word = _word_at(line, offset)
    if word.kind != "text":
        return Cursor(word.span) if word.is_name else None
    if opened := re.search(r"(?<!\{)(?:\{\{)*\{([^{}]*)\Z", source.text[word.span.start : offset]):
        code = Span(source, word.span.start + opened.start(1), word.span.end)
        inner = _word_at(code, offset)
        before = Span(source, code.start, inner.span.start)
        is_word = inner.is_name and inner.kind != "text"
        return Cursor(inner.span, False, before, word.span) if is_word else None
    is_closed = re.fullmatch(TEXT, word.span.text)
    if is_closed and offset == word.span.end:
        return None
    return Cursor(word.span if is_closed else attrs.evolve(word.span, end=offset), is_quoted=True)


def _word_at(line: Span, offset: int) -> Word:
    touching = [word for word in words_in(line) if word.span.start <= offset <= word.span.end]
    words = [word for word in touching if word.kind != "operator"]
    return words[0] if words else Word("name", Span(line.source, offset, offset), "")
