"""From the text before the cursor at a live table to a short menu.

A name in a command may be several words, so the name being typed could begin at any of the last few
words. Each start is tried, the earliest first, until one is clearly a name half typed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ccdsl.check.conversions import spell_out
from ccdsl.complete.candidates import Tiers
from ccdsl.complete.completer import fitting
from ccdsl.complete.place import Place
from ccdsl.complete.prefix import LONGEST_NAME, Line, Word, lines_before
from ccdsl.complete.terms import Term, Terms
from ccdsl.engine.things import Thing
from ccdsl.errors import Source, printable
from ccdsl.model.ruleset import ChoiceDef, DefineDef, EventDef, FieldDef, Shape, SharedDef, SlotDef
from ccdsl.model.types import UNKNOWN, Type
from ccdsl.names import name_key
from ccdsl.syntax.lexemes import QUOTES, TEXT
from ccdsl.table import sheets
from ccdsl.table.table import Table

_MOST = 50


class Offer(NamedTuple):
    """`text` takes the place of the last `replaces` characters."""

    name: str
    text: str
    replaces: int
    meta: str


class Match(NamedTuple):
    term: Term
    typed: str
    in_command: bool = False


def menu(table: Table, matches: Iterable[Match]) -> list[Offer]:
    offers: dict[str, Offer] = {}
    for term, typed, in_command in matches:
        text = term.written(typed[:1] in QUOTES, allow_spaces=in_command) + term.ending
        if term.name not in offers and text != typed:
            meta = printable(_caption(table, term))
            offers[term.name] = Offer(printable(term.name), printable(text), len(typed), meta)
            if len(offers) == _MOST:
                break
    return list(offers.values())


def matches(table: Table, text: str, own_commands: Terms = ()) -> Iterator[Match]:
    """Yield what could be typed at the end of `text`. A face may add commands of its own."""
    source, game = Source("", text), table.game
    *earlier, (margin, words) = lines_before(source, len(text))
    for at in _starts(source, words):
        typed = text[words[at].span.start :] if at < len(words) else ""
        key = name_key(typed.lstrip("".join(QUOTES)))
        place = Place.after([*earlier, Line(margin, words[:at])], game.ruleset, True, game.present)
        begun = f"{key}_" if key and typed[-1].isspace() else key
        tiers = iter(fitting(place, table, begun, is_quoted=typed[:1] in QUOTES))
        first = chain(next(tiers, ()), () if margin or at else own_commands)
        is_whole = is_begun = False
        for term in _matching(chain([first], tiers), begun):
            is_begun, is_whole = True, is_whole or name_key(term.name) == key
            yield Match(term, typed, place.scope.in_command)
        if is_begun and not is_whole and not typed.endswith(" "):
            return


def _starts(source: Source, words: list[Word]) -> Iterable[int]:
    """Return each word at which the name being typed could begin."""
    count, end = len(words), len(source.text)
    code_ends = max(source.text.rfind("\n"), words[-1].span.end if words else 0)
    if "#" in source.text[code_ends:]:
        return []
    if not words:
        return [0]
    last = words[-1]
    is_touching = last.span.end == end
    if is_touching and last.bare in (":", ",", "="):
        return []
    if is_touching and last.kind == "text":
        return [] if re.fullmatch(TEXT, last.span.text) else [count - 1]
    # A name can hold signs and numbers too, as `Two-Way Ladle` does.
    recent = range(max(count - LONGEST_NAME, 0), count)
    starts = [at for at in recent if words[at].kind in ("name", "keyword")]
    return [*starts, count] if not is_touching or last.kind == "operator" else starts


def _matching(tiers: Tiers, begun: str) -> Terms:
    """Yield the first tier's matches: at the start of a name, then at a later word."""
    inside = f"_{begun}" if len(begun) > 1 and not begun.endswith("_") else None
    for tier in tiers:
        later, is_found = [], False
        for term in tier:
            if (key := name_key(term.name)).startswith(begun):
                is_found = True
                yield term
            elif inside and inside in key and term.is_name:
                later.append(term)
        yield from later
        if later or is_found:
            return


def _caption(table: Table, term: Term) -> str:
    ruleset = table.game.ruleset
    match meaning := term.meaning:
        case str():
            return meaning
        case Thing():
            with table.play.aside():
                standing = sheets.standing(table.game, meaning)
            return ", ".join(filter(None, [standing.side, standing.figures]))
        case Shape():
            return meaning.description or ruleset.shapes[meaning.kind].name
        case EventDef():
            return meaning.usage()
        case ChoiceDef():
            owner = ruleset.shapes.get(meaning.owner or "")
            return f"{meaning.form}, of {owner.name}" if owner else meaning.form
        case SlotDef() if term.sort == "keyword":
            return meaning.name.upper()
        case Type() | DefineDef() | FieldDef() | SharedDef() | SlotDef():
            of = meaning if isinstance(meaning, Type) else meaning.type
            return "" if of == UNKNOWN else spell_out(ruleset, of)
    return ""
