"""Dropping duplicate and follow-on errors, and sorting the rest by position."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator

from ccdsl.errors import Diagnostic, Span
from ccdsl.names import name_key, words_in
from ccdsl.syntax.splitting import split_commands, whole


def in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Keep the first message at each place, since a rule may be checked more than once."""
    files: dict[str, int] = {}
    unique: dict[tuple[int, int], Diagnostic] = {}
    for each in diagnostics:
        name, start = (each.span.source.name, each.span.start) if each.span else ("", 0)
        unique.setdefault((files.setdefault(name, len(files)), start), each)
    return [unique[place] for place in sorted(unique)]


def not_caused_by(causes: list[Diagnostic], diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Drop "no such name" errors about names in a declaration that failed to parse or merge."""
    broken = list(_declarations_at([cause.span for cause in causes if cause.span]))
    if any(span.text.startswith("use") for span in broken):
        return []
    doubtful = {word for span in broken for word in words_in(span.text)}

    def follows(diagnostic: Diagnostic) -> bool:
        named = re.findall("`([^`]*)`", diagnostic.message)
        is_absent = re.search(r"\b(no|not|nothing|needs)\b", diagnostic.message)
        return bool(is_absent) and not doubtful.isdisjoint(map(name_key, named))

    return [each for each in diagnostics if not follows(each)]


def _declarations_at(places: list[Span]) -> Iterator[Span]:
    """Yield the top-level declaration that each place is in."""
    split = {source: split_commands(whole(source)) for source in {p.source for p in places}}
    for place in places:
        declarations = split[place.source]
        following = bisect(declarations, place.start, key=lambda span: span.start)
        yield declarations[following - 1] if following else place
