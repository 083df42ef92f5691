"""The chapters of the players' handbook."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ccdsl.book.cards import USUAL, Cards, cell
from ccdsl.book.comparison import DIFFERENCES, Change, Comparison
from ccdsl.book.pieces import Card, Cell, Chapter, Grid, Handbook
from ccdsl.names import a_or_an, listing, name_key
from ccdsl.prose.english import capitalised, series

_WORKINGS = ("kind", "event", "formula", "list", "field", "state")
_PLAYED = ("action", "rule")


def handbook(comparison: Comparison, sheets: list[Card], brief: bool = False) -> Handbook:
    """Lay out the game that the comparison's base is, as its house packs leave it."""
    cards = Cards(comparison.house, brief)
    standing = [c for c in comparison.changes.values() if c.after and not c.after.inherited]
    chapters = [
        _options(standing),
        Chapter(
            title="Actions",
            intro="Each is a command. What stands in [brackets] may be left out.",
            cards=list(_played(cards, standing, "action")),
        ),
        Chapter(title="Rules", cards=list(_played(cards, standing, "rule"))),
        *_catalogs(cards, standing),
        Chapter(title="Random tables", cards=[cards.card(c) for c in _of(standing, "table")]),
        *_workings(cards, _reworked(standing) if brief else standing),
        Chapter(title="Character sheets", cards=sheets, is_sheets=True),
    ]
    chapters.insert(0, _house_rules(cards, comparison))
    house = series(pack.title for pack in comparison.house)
    return Handbook(
        series(pack.title for pack in comparison.base),
        f"Players' handbook, with the house rules of {house}" if house else "Players' handbook",
        [chapter for chapter in chapters if chapter.cards or chapter.grid or chapter.lists],
    )


def _of(changes: list[Change] | tuple[Change, ...], form: str) -> list[Change]:
    return [change for change in changes if change.entry.form == form]


def _house_rules(cards: Cards, comparison: Comparison) -> Chapter:
    """List what differs. It comes first in the book but is made last, to link to the rest."""
    lists: dict[str, list[Cell]] = {}
    for status in DIFFERENCES:
        for change in comparison.having(status):
            for each in _listed_changes(change):
                entry = each.entry
                if entry.name and (each.status != "added" or entry.form not in _WORKINGS):
                    noun = "usual value" if entry.form in ("field", "state") else entry.noun
                    link = Cell(entry.name, link=cards.anchors.get(each, ""))
                    lists.setdefault(f"{each.status} {_plural(noun)}", []).append(link)
    order = sorted(lists, key=lambda label: DIFFERENCES.index(label.split()[0]))
    return Chapter(
        title="House rules",
        intro="This table plays these differently from the base game. The rest of the book gives "
        "the rules as they now stand, and marks each house rule where it applies.",
        lists=[(capitalised(label), lists[label]) for label in order],
    )


def _listed_changes(change: Change) -> list[Change]:
    """A change to a kind is a change to everything of that kind, so each part is listed."""
    if change.entry.form != "kind":
        return [change]
    parts = change.altered_parts
    if change.status == "changed":
        return parts
    return [change, *(part for part in parts if part.entry.form in _PLAYED)]


def _reworked(standing: list[Change]) -> list[Change]:
    """Keep only what house rules have altered, which even a brief book must print."""
    return [
        attrs.evolve(change, parts=tuple(p for p in change.altered_parts if p.before))
        for change in standing
        if change.status == "changed"
    ]


def _options(standing: list[Change]) -> Chapter:
    readers: dict[str, list[str]] = {}
    for change in standing:
        for part in (change, *change.parts):
            name = (part if change.entry.form == "kind" and part.entry.name else change).entry.name
            for key in part.after.options if part.after and not part.after.inherited else ():
                readers.setdefault(key, []).append(capitalised(name.split(" (")[0]))
    rows = []
    for option in _of(standing, "option"):
        affected = dict.fromkeys(filter(None, readers.get(name_key(option.entry.name), ())))
        remarks = (option.entry.about, listing(affected, "and", most=4))
        rows.append([Cell(option.entry.name), cell(option), *map(Cell, remarks)])
    grid = Grid(["Option", "At this table", "May be", "Affects"], rows)
    intro = "Where tables differ, these say how this one plays."
    return Chapter(title="Options", intro=intro, grid=grid if rows else None)


def _played(cards: Cards, standing: list[Change], form: str) -> Iterator[Card]:
    for change in standing:
        if change.entry.form == form:
            yield cards.card(change)
        elif change.entry.form == "kind":
            tag = f"every {change.entry.name}"
            yield from (cards.card(part, tag) for part in _of(change.parts, form))


def _catalogs(cards: Cards, standing: list[Change]) -> Iterator[Chapter]:
    kinds: dict[str, list[Change]] = {}
    for thing in _of(standing, "thing"):
        kinds.setdefault(thing.entry.kind, []).append(thing)
    for kind, things in kinds.items():
        grid, entries = cards.catalog(things)
        has_dashes = grid and any(USUAL in row for row in grid.rows)
        intro = f"A dash stands for the usual value for {a_or_an(kind)}." if has_dashes else ""
        yield Chapter(title=capitalised(_plural(kind)), intro=intro, grid=grid, cards=entries)


def _workings(cards: Cards, standing: list[Change]) -> Iterator[Chapter]:
    yield Chapter(
        title="Steps of play",
        intro="Actions are made of these events, and rules refer to them by name.",
        cards=[cards.card(event) for event in _of(standing, "event")],
    )
    terms = [
        cards.card(_without_played(kind), f"a kind of {kind.entry.kind}" if kind.entry.kind else "")
        for kind in _of(standing, "kind")
    ]
    for form, title in (("formula", "Formulas"), ("list", "Lists")):
        facts = [(change.entry.name, cell(change)) for change in _of(standing, form)]
        terms.append(Card(title=title, facts=facts))
    yield Chapter(
        title="Terms",
        intro="What each kind of thing has, with its usual value, and how figures are worked out. "
        "Division rounds down unless it says otherwise.",
        cards=[card for card in terms if card.facts or card.cards],
    )


def _without_played(kind: Change) -> Change:
    return attrs.evolve(kind, parts=tuple(p for p in kind.parts if p.entry.form not in _PLAYED))


def _plural(noun: str) -> str:
    if noun.endswith(("ss", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}s" if noun.isascii() and not noun.endswith("s") else noun
