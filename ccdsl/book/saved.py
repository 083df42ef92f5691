"""What a saved game adds to the handbook: its characters, and the options set at the table."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ccdsl.book.cards import Cards, plain
from ccdsl.book.comparison import Comparison, pair
from ccdsl.book.pieces import Card, Cell
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.values.texts import wording
from ccdsl.errors import printable
from ccdsl.model.ruleset import DESCRIPTION, SECRET, FieldDef, Ruleset
from ccdsl.names import name_key
from ccdsl.prose.english import spaced
from ccdsl.table import players_view, sheets
from ccdsl.table.sections import Section, fields_left_out
from ccdsl.table.sheets import TOLD_ELSEWHERE, Sheet
from ccdsl.table.table import Table
from ccdsl.table.telling.audience import Audience


def sheets_by_side(table: Table, comparison: Comparison, gm: bool) -> dict[str, list[Card]]:
    sides: dict[str, list[Card]] = {}
    with table.viewing():
        audience = None if gm else Audience(table.game)
        printer = _Printer(table.game, comparison, audience)
        for creature in filter(printer.shows, table.game.creatures()):
            side = name_key(wording(creature.data["side"]))
            if audience:  # A sheet is for whoever plays the creature, whatever its side.
                audience.side = side
            sides.setdefault(side, []).append(printer.creature(creature))
    return sides


def with_options_of(table: Table, comparison: Comparison) -> Comparison:
    """Put the values that `option` commands have set in place of the packs' own."""
    with Table(table.sources) as fresh:
        usual = fresh.state()["options"]
    changes = dict(comparison.changes)
    for name, value in table.state()["options"].items():
        change = changes.get(("option", name_key(name)))
        if change and change.after and value != usual[name]:
            words = _words(table.game.ruleset, value)
            restored = change.before and change.before.value == words
            after = attrs.evolve(change.entry, value=words, written=value)
            changes["option", name_key(name)] = pair(
                change.before, change.before if restored else after
            )
    return attrs.evolve(comparison, changes=changes)


@attrs.frozen
class _Printer:
    """Prints what the `audience` may know, or everything if there is none."""

    game: Game
    comparison: Comparison
    audience: Audience | None

    def shows(self, thing: Thing) -> bool:
        return not self.audience or self.audience.sees(thing)

    def may_read(self, words: str) -> bool:
        return not self.audience or self.audience.may_read(words)

    def creature(self, creature: Thing) -> Card:
        sheet = sheets.sheet(self.game, creature)
        sections = sheet.sections
        if self.audience:
            titles = {section.title for section in sections}
            seen = players_view.sheet(self.audience, creature)
            sections = [section for section in seen if section.title in titles]
        left_out = fields_left_out(self.game, creature)
        fields = creature.shape.fields.items()
        unprinted = {field.name for key, field in fields if field.is_state or key in left_out}
        cards = [*map(_section, sections), *self.held(creature, sheet)]
        card = self.card(sheet, unprinted, cards)
        gauge = sheets.standing(self.game, creature).gauge
        if sections and gauge and self.may_read(gauge):
            card = attrs.evolve(card, facts=[("now", Cell(gauge)), *card.facts])
        return attrs.evolve(card, tag=spaced(sheet.fields["side"]))

    def held(self, holder: Thing, creature: Sheet) -> Iterator[Card]:
        """Give each thing its rules, and the values that are its own and not its holder's too."""
        things = (each for key in holder.shape.holdings for each in things_in(holder.data[key]))
        for thing in filter(self.shows, things):
            if self.audience and not self.audience.knows_figures(thing):
                yield Card(title=printable(thing.name))
                continue
            sheet = sheets.sheet(self.game, thing)
            kind = self.game.ruleset.shapes.get(thing.shape.kind, thing.shape)
            usual = {
                field.name
                for field in kind.fields.values()
                if field.is_state or field.name in creature.fields or _is_usual(sheet, field)
            }
            change = self.comparison.changes.get(
                (f"thing {name_key(sheet.kind)}", name_key(sheet.name))
            )
            rules = Cards([], brief=True).card(change).cards if change else []
            is_described = bool(sheet.fields.get(DESCRIPTION))
            rules = [
                rule for rule in rules if not rule.removed and (rule.title or not is_described)
            ]
            yield self.card(sheet, usual, rules)
            yield from self.held(thing, creature)

    def card(self, sheet: Sheet, unprinted: set[str], cards: list[Card]) -> Card:
        facts, unlisted = [], {*TOLD_ELSEWHERE, SECRET, *unprinted, *sheet.held}
        for name, value in sheet.fields.items():
            if name in unlisted or value in (None, "", [], {}):
                continue
            words = _words(self.game.ruleset, value)
            if name in sheet.stored:
                words += f" (base {_words(self.game.ruleset, sheet.stored[name])})"
            if self.may_read(words):
                facts.append((spaced(name), Cell(words)))
        text = str(sheet.fields.get(DESCRIPTION) or "")
        text = plain(text) if self.may_read(text) else ""
        return Card(title=sheet.name, tag=spaced(sheet.kind), text=text, facts=facts, cards=cards)


def _is_usual(sheet: Sheet, field: FieldDef) -> bool:
    return not field.required and sheet.fields.get(field.name) == field.constant


def _section(section: Section) -> Card:
    return Card(
        title=section.title,
        text=", ".join(figure.text for figure in section.figures if not figure.label),
        facts=[(figure.label, Cell(figure.text)) for figure in section.figures if figure.label],
    )


def _words(ruleset: Ruleset, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(_words(ruleset, each) for each in value)
    if isinstance(value, dict):
        return ", ".join(f"{_words(ruleset, key)} = {_words(ruleset, value[key])}" for key in value)
    is_enum = isinstance(value, str) and value in ruleset.enum_values
    return spaced(str(value)) if is_enum else wording(value)
