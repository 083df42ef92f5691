"""Laying out one entry as a card, and the things of one kind as a table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count

import attrs

from ccdsl.book.comparison import Change, Pack
from ccdsl.book.pieces import Card, Cell, Grid
from ccdsl.book.sentences import Step
from ccdsl.errors import Source
from ccdsl.prose.english import capitalised, series, spaced
from ccdsl.syntax import nodes

USUAL = Cell("–")
_VALUES = ("field", "state", "formula")
_MOST_COLUMNS = 8
_WIDEST_CELL = 24
_WIDEST_NOTES = 40


def plain(words: str) -> str:
    """Put quotation marks for backticks, and spaces in the names of options."""
    words = re.sub(r"(?<=the option )\w+", lambda name: spaced(name[0]), words)
    return re.sub(r"`([^`]+)`", r"“\1”", words)


def _plain_steps(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return tuple(Step(_spaced_names(step.words), _plain_steps(step.under)) for step in steps)


def _spaced_names(words: str) -> str:
    """Space the names in a sentence, but for those in backticks, which are there to be typed."""
    return plain(re.sub(r"(`[^`]+`)|(?<=[^\W_])_(?=[^\W_])", lambda m: m[1] or " ", words))


def cell(change: Change) -> Cell:
    entry = change.entry
    words = entry.value or entry.about
    if change.after is None:
        return Cell("", was=words, marked=True)
    was = change.before.value if change.before and change.differs("value") else ""
    return Cell(plain(words), plain(was), marked=change.status != "same")


@attrs.define
class Cards:
    """Makes cards. If `brief`, a rule's own text stands in for its steps."""

    house: list[Pack]
    brief: bool
    anchors: dict[Change, str] = attrs.Factory(dict)
    _numbers: Iterator[int] = attrs.Factory(lambda: count(1))

    def mark(self, change: Change) -> str:
        if change.status == "same":
            return ""
        sources = set(_sources(change))
        titles = [p.title for p in self.house if any(file.source in sources for file in p.files)]
        first = ""
        if change.added_by:
            first = f"added by {change.added_by.title}, then "
            titles = [title for title in titles if title != change.added_by.title]
        whose = f" by {series(titles)}" if titles and len(self.house) > 1 else ""
        # Under its owner's name, a rule with no name of its own would seem to be the owner.
        what = "" if change.entry.name else "the following is "
        return f"House rule: {what}{first}{change.status}{whose}"

    def card(self, change: Change, tag: str = "", shown: frozenset[str] = frozenset()) -> Card:
        """Make an entry's card, without the fields that a table has `shown` already."""
        anchor = self.anchors.setdefault(change, f"entry-{next(self._numbers)}")
        return attrs.evolve(self._card(change, tag, shown, True), anchor=anchor)

    def _card(self, change: Change, tag: str, shown: frozenset[str], marks: bool) -> Card:
        entry = change.entry
        marks_parts = marks and change.status == "changed"
        parts = [part for part in change.parts if not part.entry.inherited or part.status != "same"]
        values = [part for part in parts if part.entry.form in _VALUES]
        facts = [
            (part.entry.name, attrs.evolve(cell(part), marked=marks_parts and cell(part).marked))
            for part in values
            if part.entry.name not in shown
        ]
        inner = (part for part in parts if part.entry.form not in _VALUES)
        was = ""
        was_steps: tuple[Step, ...] = ()
        if change.before and change.status == "changed":
            was = change.before.text if change.differs("text") else ""
            was_steps = () if was else tuple(change.steps_apart()[0])
        removed = change.after is None
        is_told = removed or (self.brief and (change.status != "changed" or bool(was)))
        return Card(
            title=capitalised(entry.name or ("tactics" if entry.form == "tactics" else "")),
            tag=tag,
            mark=self.mark(change) if marks else "",
            removed=removed,
            text=plain(entry.text),
            usage=entry.usage if entry.form == "action" and not removed else "",
            facts=facts,
            steps=() if entry.text and is_told else _plain_steps(entry.steps),
            was=plain(was),
            was_steps=_plain_steps(was_steps),
            grid=_rolls(change) if entry.rows else None,
            cards=[self._card(part, "", frozenset(), marks_parts) for part in inner],
        )

    def blocks(self, things: list[Change]) -> list[Card]:
        """Give each thing a card that stands alone, with the usual values that it keeps."""
        columns, blocks = _columns(things), []
        for thing in things:
            card, fields = self.card(thing, thing.entry.kind), _fields(thing)
            usual = {name: _in_column(fields[name]) for name in columns if name in fields}
            facts = {name: value for name, value in usual.items() if value != USUAL}
            blocks.append(attrs.evolve(card, facts=list((facts | dict(card.facts)).items())))
        return blocks

    def catalog(self, things: list[Change]) -> tuple[Grid | None, list[Card]]:
        """Put what the things have in common in a table, and give a card to each with more."""
        columns = _columns(things) if len(things) > 1 else []
        cards = {thing: self.card(thing, shown=frozenset(columns)) for thing in things}
        if not columns:
            return None, list(cards.values())
        rows, kept = [], []
        for thing, card in cards.items():
            fields = _fields(thing)
            values = [_in_column(fields[name]) if name in fields else USUAL for name in columns]
            if thing.status == "added":
                values = [Cell(value.words) for value in values]
            notes = "; ".join(f"{name}: {value.words}" for name, value in card.facts)
            is_plain = len(notes) <= _WIDEST_NOTES and not any(v.marked for _, v in card.facts)
            if is_plain and not (card.text or card.cards or card.was):
                del self.anchors[thing]
            else:
                kept.append(card)
                notes = "see below"
            name = Cell(card.title, marked=bool(card.mark), link=self.anchors.get(thing, ""))
            rows.append([name, *values, Cell(notes)])
        headings = ["Name", *map(capitalised, columns), "Notes"]
        if len(kept) == len(rows) or not any(row[-1].words for row in rows):
            return Grid(headings[:-1], [row[:-1] for row in rows]), kept  # Notes would add nothing.
        return Grid(headings, rows), kept


def _sources(change: Change) -> Iterator[Source]:
    if change.after:
        yield change.after.source
    for part in change.altered_parts:
        yield from _sources(part)


def _fields(thing: Change) -> dict[str, Change]:
    return {part.entry.name: part for part in thing.parts if part.entry.form == "field"}


def _in_column(field: Change) -> Cell:
    """Show a dash for an inherited default that is absent or computed; the kind gives it."""
    entry = field.entry
    is_plain = isinstance(entry.written, nodes.Number | nodes.Text | nodes.Var | nodes.Dice)
    return USUAL if entry.inherited and not (entry.value and is_plain) else cell(field)


def _columns(things: list[Change]) -> list[str]:
    """Choose the fields that many of the things set, and that are short in all of them."""
    counts: Counter[str] = Counter()
    short = {"stacking": False}  # Alone, it would give every game a dull table of conditions.
    for thing in things:
        for name, field in _fields(thing).items():
            counts[name] += not field.entry.inherited
            short[name] = short.get(name, True) and len(_in_column(field).words) <= _WIDEST_CELL
    common = [name for name in short if short[name] and counts[name] * 3 >= len(things)]
    best = sorted(common, key=lambda name: -counts[name])[:_MOST_COLUMNS]
    return [name for name in common if name in best]


def _rolls(change: Change) -> Grid:
    entry = change.entry
    if not change.before or change.status != "changed":
        rows = [[Cell(row.rolls), Cell(row.result)] for row in entry.rows]
        return Grid([entry.value, "Result"], rows)
    rows = [
        [Cell(rolls), Cell(new, old if old != new else "", old != new)]
        for rolls, old, new in change.rows_side_by_side()
    ]
    was = f" (was {change.before.value})" if change.differs("value") else ""
    return Grid([entry.value + was, "Result"], rows)
