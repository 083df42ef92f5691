"""From the text before the cursor to a menu. A name may be several words, in any case."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ccdsl import syntax
from ccdsl.errors import printable
from ccdsl.names import name_key
from ccdsl.repl.context import LONGEST_NAME, Context
from ccdsl.repl.reading import commands_in
from ccdsl.repl.vocabulary import Term, Terms, Vocabulary, autosaves, paths
from ccdsl.syntax.highlight import Piece
from ccdsl.syntax.lexemes import QUOTES, TEXT
from ccdsl.syntax.splitting import indentation
from ccdsl.syntax.words import RESERVED
from ccdsl.table.table import Table
from ccdsl.table.vocabulary import in_quotes

_MOST = 50
_QUOTES = "".join(QUOTES)
_BARE = re.compile(r"(?!(?i:d(?:[0-9]+|f))\b)[^\W\d]\w*(?: [^\W\d]\w*)*")
_FILE = re.compile(r'(?i)\s*(use|load|export|save\s+as)\s+("?)([^"#\n]*)')
_SUFFIXES = {"use": (".ccd",), "export": (".md", ".play")}


class Offer(NamedTuple):
    """`text` takes the place of the last `replaces` characters."""

    name: str
    text: str
    replaces: int
    meta: str


def completions(table: Table, text: str) -> list[Offer]:
    """Return what could be typed at the end of `text`, the likeliest first."""
    known, offers = Vocabulary(table), dict[str, Offer]()
    for term, typed in _candidates(known, text):
        if term.name not in offers and (written := _written(term, typed)) != typed:
            about = printable(known.explain(term.about))
            offers[term.name] = Offer(printable(term.name), printable(written), len(typed), about)
            if len(offers) == _MOST:
                break
    return list(offers.values())


def _candidates(known: Vocabulary, text: str) -> Iterator[tuple[Term, str]]:
    if file := _FILE.fullmatch(text.rpartition("\n")[2]):
        word, quote, typed = file[1].lower(), file[2], file[3]
        packs = known.of_sort("pack") if word == "use" and not quote else []
        kept = autosaves(known.table.save) if word == "load" else []
        found = (*packs, *paths(typed, _SUFFIXES.get(word, (".ccsave",))), *kept)
        for term in sorted(found, key=lambda term: term.name.endswith("/")):
            if term.name.lower().startswith(typed.lower()):
                yield term._replace(ending="" if term.name.endswith("/") else quote), typed
        return
    line, above = _statement(text)
    pieces = syntax.tokens(line)
    keys = _keys(line, pieces)
    for at in _starts(line, pieces):
        typed = line[pieces[at].start :] if at < len(pieces) else ""
        is_whole, is_begun = False, False
        for term in _matching(Context(known, keys[:at], above).terms(), typed):
            is_begun = True
            is_whole = is_whole or name_key(term.name) == name_key(typed)
            yield term, typed
        if is_begun and not is_whole and not typed.endswith(" "):
            return


def _keys(line: str, pieces: list[Piece]) -> list[str]:
    return [name_key(line[p.start : p.end].strip(_QUOTES)) or '"' for p in pieces]


def _statement(text: str) -> tuple[str, list[list[str]]]:
    """Return the statement that is being typed, and the words of each line that encloses it."""
    commands = commands_in(f"{text}x")
    start = text.rfind("\n", 0, commands[-1].start) + 1 if commands else len(text)
    *earlier, line = text[start:].split("\n")
    while earlier and not syntax.is_complete(re.sub(":", " ", "\n".join(earlier))):
        line = f"{earlier.pop().partition('#')[0]} {line}"
    above: list[list[str]] = []
    depth = len(indentation(line, 0))
    for outer in reversed(earlier):
        if outer.strip() and len(indentation(outer, 0)) < depth:
            depth = len(indentation(outer, 0))
            above.insert(0, _keys(outer, syntax.tokens(outer)))
    return line, above


def _starts(line: str, pieces: list[Piece]) -> Sequence[int]:
    """Return each piece at which the name being typed could begin, the earliest first."""
    count = len(pieces)
    if not pieces:
        return range(1)
    last = pieces[-1]
    is_touching = last.end == len(line)
    if last.kind == "comment" or (is_touching and line[-1] in ":,="):
        return range(0)
    if last.kind == "text" and is_touching:
        return range(0) if re.fullmatch(TEXT, line[last.start :]) else range(count - 1, count)
    # A name can hold signs and numbers too, as `Two-Way Ladle` does.
    recent = range(max(count - LONGEST_NAME, 0), count)
    starts = [at for at in recent if pieces[at].kind in ("name", "keyword")]
    may_begin_afresh = not is_touching or last.kind == "operator"
    return [*starts, count] if may_begin_afresh else starts


def _matching(terms: Terms, typed: str) -> Iterator[Term]:
    """Yield the terms that begin with what was typed, then those with a later word that does."""
    key = name_key(typed.lstrip(_QUOTES))
    begun = f"{key}_" if key and typed[-1].isspace() else key
    later, spares, is_found = [], [], False
    for term in terms:
        known = name_key(term.name)
        if term.is_spare:
            if known.startswith(begun):
                spares.append(term)
        elif known.startswith(begun):
            is_found = True
            yield term
        elif term.is_name and len(key) > 1 and key == begun and f"_{key}" in known:
            later.append(term)
    yield from later if later or is_found else spares


def _written(term: Term, typed: str) -> str:
    name = term.name
    is_bare = _BARE.fullmatch(name) and name_key(name) not in RESERVED
    if term.is_name and (typed[:1] in QUOTES or not is_bare):
        name = in_quotes(name)
    return name + term.ending
