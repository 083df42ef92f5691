"""The chapters of the handbook, and the sheets and cards that are printed alone."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ccdsl.book.cards import USUAL, Cards, cell
from ccdsl.book.comparison import DIFFERENCES, Change, Comparison
from ccdsl.book.pieces import Card, Cell, Chapter, Grid, Handbook
from ccdsl.book.places import CARDS, CHARACTER, EQUIPMENT, GM, Place, places_of
from ccdsl.names import a_or_an, listing, name_key
from ccdsl.prose.english import capitalised, series, spaced

_WORKINGS = ("kind", "event", "formula", "list", "field", "state")
_PLAYED = ("action", "rule")


def handbook(
    comparison: Comparison,
    sheets: list[Card],
    *,
    gm: bool = False,
    brief: bool = False,
    appendix: bool = False,
) -> Handbook:
    """Lay out the game that the comparison's base is, as its house packs leave it."""
    cards, standing = Cards(comparison.house, brief), _standing(comparison)
    groups = _groups(comparison)
    creatures = {place: things for place, things in groups.items() if things[0].entry.is_creature}

    def catalogs(name: str) -> Iterator[Chapter]:
        chosen = (place for place in groups if place.name == name and place not in creatures)
        return (_catalog(cards, place, groups[place]) for place in chosen)

    actions = attrs.evolve(cards, brief=brief or not appendix)
    chapters = [
        Chapter(
            title="How to play",
            intro="What you can do, and how each is typed. What is in [brackets] may be left out.",
            cards=list(_played(actions, standing, "action")),
        ),
        _options(standing),
        Chapter(title="Rules of play", cards=list(_played(cards, standing, "rule"))),
        *(chapter for name in (CHARACTER, EQUIPMENT, CARDS, "", GM) for chapter in catalogs(name)),
        Chapter(title="Random tables", cards=[cards.card(c) for c in _of(standing, "table")]),
        Chapter(
            title="Stat blocks" if gm else "Ready-made characters",
            cards=[card for things in creatures.values() for card in cards.blocks(things)],
            layout="boxes",
        ),
        *(
            _workings(cards, standing, "Appendix:")
            if appendix
            else _workings(cards, _reworked(standing), "Changed")
        ),
        Chapter(title="Character sheets", cards=sheets, layout="sheets"),
    ]
    chapters.insert(1, _house_rules(cards, comparison))
    whose = "Game master's handbook" if gm else "Players' handbook"
    house = series(pack.title for pack in comparison.house)
    return Handbook(
        _title(comparison),
        f"{whose}, with the house rules of {house}" if house else whose,
        [chapter for chapter in chapters if chapter.cards or chapter.grid or chapter.lists],
    )


def sheets_alone(comparison: Comparison, sheets: list[Card]) -> Handbook:
    chapter = Chapter(title="Character sheets", cards=sheets, layout="sheets")
    return Handbook(_title(comparison), chapter.title, [chapter], is_loose=True)


def cards_alone(comparison: Comparison) -> Handbook:
    """Lay out cards of what is carried or cast, or of every thing if the packs do not say."""
    cards, groups = Cards(comparison.house, brief=True), _groups(comparison)
    places = [place for place in groups if place.name in (EQUIPMENT, CARDS)]
    places = places or [place for place in groups if not groups[place][0].entry.is_creature]
    blocks = [card for place in places for card in cards.blocks(groups[place])]
    chapter = Chapter(title="Cards", cards=blocks, layout="boxes")
    return Handbook(_title(comparison), chapter.title, [chapter], is_loose=True)


def _title(comparison: Comparison) -> str:
    return series(pack.title for pack in comparison.base) or "Handbook"


def _standing(comparison: Comparison) -> list[Change]:
    return [c for c in comparison.changes.values() if c.after and not c.after.inherited]


def _groups(comparison: Comparison) -> dict[Place, list[Change]]:
    places = places_of(comparison.after)
    groups: dict[Place, list[Change]] = {}
    for thing in _of(_standing(comparison), "thing"):
        kind = thing.entry.kind
        groups.setdefault(places.get(kind, Place("", kind)), []).append(thing)
    return groups


def _of(changes: list[Change] | tuple[Change, ...], form: str) -> list[Change]:
    return [change for change in changes if change.entry.form == form]


def _house_rules(cards: Cards, comparison: Comparison) -> Chapter:
    """List what differs. It comes early in the book but is made last, to link to the rest."""
    lists: dict[str, list[Cell]] = {}
    for status in DIFFERENCES:
        for change in comparison.having(status):
            for each in _listed_changes(change):
                entry = each.entry
                if entry.name and (each.status != "added" or entry.form not in _WORKINGS):
                    noun = "usual value" if entry.form in ("field", "state") else entry.noun
                    name = spaced(entry.name) if entry.form == "option" else entry.name
                    link = Cell(name, link=cards.anchors.get(each, ""))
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
    """Keep only what house rules have altered, which even a book with no appendix must print."""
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
        rows.append(
            [Cell(capitalised(spaced(option.entry.name))), cell(option), *map(Cell, remarks)]
        )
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


def _catalog(cards: Cards, place: Place, things: list[Change]) -> Chapter:
    title = capitalised(_plural(place.kind))
    if place.name == CARDS:
        return Chapter(title=title, cards=cards.blocks(things), layout="boxes")
    if place.name == CHARACTER:
        title = f"Making a character: {_plural(place.kind)}"
    grid, entries = cards.catalog(things)
    has_dashes = grid and any(USUAL in row for row in grid.rows)
    intro = f"A dash stands for the usual value for {a_or_an(place.kind)}." if has_dashes else ""
    return Chapter(title=title, intro=intro, grid=grid, cards=entries)


def _workings(cards: Cards, standing: list[Change], heading: str) -> Iterator[Chapter]:
    yield Chapter(
        title=f"{heading} steps of play",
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
        title=f"{heading} terms",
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
