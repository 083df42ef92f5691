"""Making one message of one mistake, and putting the messages in reading order."""

from __future__ import annotations

import re

import attrs

from ccdsl.errors import Diagnostic, Span
from ccdsl.names import name_key, words_in

_DECLARATION_START = re.compile(r"^[^\s#]", re.MULTILINE)


def in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Keep the first message at each place, since a rule may be checked more than once."""
    files: dict[str, int] = {}
    unique: dict[tuple[int, int], Diagnostic] = {}
    for each in diagnostics:
        name, start = (each.span.source.name, each.span.start) if each.span else ("", 0)
        unique.setdefault((files.setdefault(name, len(files)), start), each)
    return [unique[place] for place in sorted(unique)]


def not_caused_by(causes: list[Diagnostic], diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Leave out what may only follow from a declaration that could not be read or applied."""
    broken = [_declaration_at(cause.span) for cause in causes if cause.span]
    if any(span.text.startswith("use") for span in broken):
        return []
    doubtful = {word for span in broken for word in words_in(span.text)}

    def follows(diagnostic: Diagnostic) -> bool:
        named = re.findall("`([^`]*)`", diagnostic.message)
        is_absent = re.search(r"\b(no|not|nothing|needs)\b", diagnostic.message)
        return bool(is_absent) and not doubtful.isdisjoint(map(name_key, named))

    return [each for each in diagnostics if not follows(each)]


def _declaration_at(span: Span) -> Span:
    text = span.source.text
    starts = [match.start() for match in _DECLARATION_START.finditer(text, 0, span.start + 1)]
    following = _DECLARATION_START.search(text, span.start + 1)
    start, end = starts[-1] if starts else 0, following.start() if following else len(text)
    return attrs.evolve(span, start=start, end=end)
