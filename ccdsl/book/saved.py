"""What a saved game adds to the handbook: its characters, and the options set at the table."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ccdsl.book.cards import Cards
from ccdsl.book.comparison import Comparison, pair
from ccdsl.book.pieces import Card, Cell
from ccdsl.engine.values.texts import wording
from ccdsl.model.ruleset import DESCRIPTION, FieldDef, Ruleset
from ccdsl.names import name_key
from ccdsl.prose.english import spaced
from ccdsl.table.sheets import TOLD_ELSEWHERE, Sheet
from ccdsl.table.table import Table


def sheets_by_side(table: Table, comparison: Comparison) -> dict[str, list[Card]]:
    printer = _Printer(table.game.ruleset, comparison)
    sides: dict[str, list[Card]] = {}
    for name in table.names()["creature"]:
        sheet = table.sheet(name)
        sides.setdefault(name_key(sheet.fields["side"]), []).append(printer.creature(sheet))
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
    ruleset: Ruleset
    comparison: Comparison

    def creature(self, sheet: Sheet) -> Card:
        fields = self.kind_fields(sheet)
        unprinted = {name for name, field in fields.items() if field.is_state}
        card = self.card(sheet, unprinted, list(self.held(sheet, sheet)))
        return attrs.evolve(card, tag=spaced(sheet.fields["side"]))

    def held(self, holder: Sheet, creature: Sheet) -> Iterator[Card]:
        """Give each thing its rules, and the values that are its own and not its holder's too."""
        for sheet in (each for sheets in holder.held.values() for each in sheets):
            fields = self.kind_fields(sheet)
            usual = {
                name
                for name, field in fields.items()
                if field.is_state or name in creature.fields or self.is_usual(sheet, field)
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
            yield from self.held(sheet, creature)

    def is_usual(self, sheet: Sheet, field: FieldDef) -> bool:
        return not field.required and sheet.fields[field.name] == field.constant

    def kind_fields(self, sheet: Sheet) -> dict[str, FieldDef]:
        kind = self.ruleset.kind(name_key(sheet.kind))
        return {field.name: field for field in kind.fields.values()} if kind else {}

    def card(self, sheet: Sheet, unprinted: set[str], cards: list[Card]) -> Card:
        facts, unlisted = [], {*TOLD_ELSEWHERE, *unprinted, *sheet.held}
        for name, value in sheet.fields.items():
            if name in unlisted or value in (None, "", [], {}):
                continue
            words = _words(self.ruleset, value)
            if name in sheet.stored:
                words += f" (base {_words(self.ruleset, sheet.stored[name])})"
            facts.append((spaced(name), Cell(words)))
        text = str(sheet.fields.get(DESCRIPTION) or "")
        return Card(title=sheet.name, tag=spaced(sheet.kind), text=text, facts=facts, cards=cards)


def _words(ruleset: Ruleset, value: object) -> str:
    if isinstance(value, list):
        return ", ".join(_words(ruleset, each) for each in value)
    if isinstance(value, dict):
        return ", ".join(f"{_words(ruleset, key)} = {_words(ruleset, value[key])}" for key in value)
    is_enum = isinstance(value, str) and value in ruleset.enum_values
    return spaced(str(value)) if is_enum else wording(value)
