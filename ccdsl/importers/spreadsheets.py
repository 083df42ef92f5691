"""A CSV with a row for each thing, for any game. A cell is read by the type of its field."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction

from ccdsl.errors import Diagnostic, Error, Source, mistake
from ccdsl.importers.book_records import Leftover
from ccdsl.importers.corrections import cells_of, owners, things_by_row_name
from ccdsl.importers.pack_text import block, declaration, listed, quoted, spelled
from ccdsl.model.ruleset import DESCRIPTION, DOUBTFUL, FIGURES, FROM_THE_BOOK, Ruleset, Shape
from ccdsl.model.types import YES_NO, Type
from ccdsl.name_parts import misspelt
from ccdsl.names import a_or_an, closest, listing, name_key, suggest
from ccdsl.syntax.lexemes import PLAIN_SIGNS

_YES_NO = dict.fromkeys(("yes", "y", "true", "1", "x", "✓"), "yes")
_YES_NO |= dict.fromkeys(("no", "n", "false", "0"), "no")
_DICE = r"(?:\d*d(?:\d+|%|f)(?:[a-z!<>=]{1,3}\d*)*|\d+)(?: ?\[\w+\]| [^\W\d]+)?"
# The comma of `2,001` may mark thousands, so it splits nothing, and the number is refused.
_BETWEEN_ITEMS = re.compile(r"[;\n]|(?<!\d),|,(?!\d{3}\b)")
_DASHES = ("-", "–", "—")  # People type one for an empty cell.
_MARKS = (FROM_THE_BOOK, *DOUBTFUL)
_NEW = "new"  # The column that tells a new thing from a misspelt name.
_Row = tuple[int, list[str]]


def read_rows(
    source: Source, game: Ruleset, kind: Shape, leftovers: list[Leftover]
) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each row's name, place and declaration. One that the game has is changed."""
    (line, header), *rows = _from_header(source, kind)
    keys = [_key(cell) for cell in header]
    headings = dict(zip(keys, header, strict=True))
    _check_header(header, kind, f"{source.name}:{line}")
    things = things_by_row_name(game, kind)
    known = {name_key(name): thing for name, thing in things.items()}
    new_column = f"{_NEW}_row" if _NEW in kind.fields else _NEW
    mistakes: list[Diagnostic] = []
    for line, cells in rows:
        place = f"{source.name}:{line}"
        if not any(cells) or cells == header or "".join(cells) == "```":
            continue
        try:
            name, row = _named(keys, cells, place)
            mark = row.pop(new_column, "no")
            is_new = (
                mark not in _DASHES and _value(mark, YES_NO, f"{place}: `{new_column}`") == "yes"
            )
            if (thing := known.get(name_key(name))) and is_new:
                hint = f"Give it another name, or empty its `{new_column}` cell to change that one."
                raise mistake(f"{place}: The game has `{name}` already.", hint)
            if thing:
                row = _corrections(row, thing, place)
            elif not is_new and (meant := _meant(name, row, things)):
                hint = (
                    f"Did you mean {listing((f'`{each}`' for each in meant), most=6)}? "
                    f"If it is new, write `yes` for it in a column headed `{new_column}`."
                )
                raise mistake(f"{place}: The game has no {kind.name} called `{name}`.", hint)
            comments, lines = _lines(headings, row, name, place, thing or kind, leftovers)
            if not thing:
                yield name, place, [*comments, *declaration(game, kind.key, name, lines)]
            elif lines:
                for each in reversed(owners(game, thing)):
                    lines = block(
                        f"change {game.shapes[each.kind].key} {spelled(each.name)}", lines
                    )
                yield name, place, [*comments, *lines]
        except Error as error:
            mistakes += error.diagnostics
    if mistakes:
        raise Error(*mistakes[:10])


def _meant(name: str, row: dict[str, str], things: Collection[str]) -> list[str]:
    """Return the game's names that an unknown one may be a slip for."""
    found = misspelt(name, things)
    # A row with a mark most likely comes from the game's own sheet, so a looser likeness will do.
    if not found and name_key(row.get(FIGURES, "")) in _MARKS and (near := closest(name, things)):
        return [near]
    return found


def _key(heading: str) -> str:
    return name_key(heading.replace("-", " "))


def _from_header(source: Source, kind: Shape) -> list[_Row]:
    """Return the rows from the header on, split by the sign that finds most fields in it."""
    best: tuple[int, list[_Row]] = (0, [])
    failure = None
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(source.text), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        rows: list[_Row] = []
        line, error = 1, None
        try:
            for cells in reader:
                rows.append((line, [cell.strip() for cell in cells]))
                line = reader.line_num + 1
        except csv.Error as cause:
            hint = 'Look for a `"` that is not closed. Inside quotes, write it twice.'
            error = mistake(f"{source.name}:{line}: This row cannot be read ({cause}).", hint)
        for index, (_, cells) in enumerate(rows):
            keys = set(map(_key, cells))
            if "name" in keys and (score := len(keys & {"name", *kind.fields})) > best[0]:
                best, failure = (score, rows[index:]), error
    if failure:
        raise failure
    if not best[1]:
        hint = f"The header needs `name`, and may have {_field_names(kind)}."
        raise mistake(f"{source.name}:1: No row is a header with a `name` column.", hint)
    return best[1]


def _field_names(kind: Shape) -> str:
    return listing((f"`{key}`" for key in kind.fields if key != "name"), "and", most=30)


def _check_header(header: list[str], kind: Shape, place: str) -> None:
    keys = [_key(cell) for cell in header]
    unused = [key for key in kind.fields if key not in keys]
    for heading, key in zip(header, keys, strict=True):
        if key and keys.count(key) > 1:
            raise mistake(f"{place}: Two columns are headed `{heading}`.", "Rename or delete one.")
        is_known = key in ("name", FIGURES, _NEW, f"{_NEW}_row", *kind.fields)
        if key and not is_known and (meant := closest(key, unused)):
            hint = f"Did you mean `{meant}`? To keep it as text, head it `{key} notes`."
            if not key.endswith("_notes"):
                raise mistake(
                    f"{place}: {a_or_an(kind.name).capitalize()} has no `{heading}`.", hint
                )


def _named(keys: list[str], cells: list[str], place: str) -> tuple[str, dict[str, str]]:
    if any(cell for index, cell in enumerate(cells) if index >= len(keys) or not keys[index]):
        hint = "Give the column a heading, or put quotes around a cell that has a comma in it."
        raise mistake(f"{place}: This row has a cell under no heading.", hint)
    row = {key: cell for key, cell in zip(keys, cells, strict=False) if cell}
    if not (name := " ".join(row.pop("name", "").split())):
        raise mistake(f"{place}: This row has no name.")
    if re.fullmatch(r"(?i)(grand |sub-?)?totals?:?", name):
        hint = "Delete it, or give it another name if it is a thing."
        raise mistake(f"{place}: This row looks like the sheet's total.", hint)
    return name, row


def _corrections(row: dict[str, str], thing: Shape, place: str) -> dict[str, str]:
    """Keep the cells whose values differ. If a figure does, the row's are now the book's."""
    old, fields = cells_of(thing), thing.fields

    def meaning(key: str, cell: str) -> str:
        """A spreadsheet may save 1 as `1.0`, and yes as `TRUE`."""
        with suppress(Error):  # A bad cell is reported when its line is written.
            cell = _value(cell, fields[key].type, place) if key in fields else cell
        return name_key(cell)

    row = {key: cell for key, cell in row.items() if cell not in _DASHES}
    if FIGURES not in fields and name_key(row.get(FIGURES, FROM_THE_BOOK)) not in _MARKS:
        message = f"{place}: `{FIGURES}` is `{row[FIGURES]}`, which is not one of its marks."
        raise mistake(message, "Where a row is right already, empty that cell.")
    new = {k: cell for k, cell in row.items() if meaning(k, cell) != meaning(k, old.get(k, ""))}
    is_corrected = any(key in fields and key != DESCRIPTION for key in new)
    if old[FIGURES] in DOUBTFUL and (is_corrected or FIGURES not in row):
        new.setdefault(FIGURES, FROM_THE_BOOK)
    return new


def _lines(
    headings: dict[str, str],
    row: dict[str, str],
    name: str,
    place: str,
    shape: Shape,
    leftovers: list[Leftover],
) -> tuple[list[str], list[str]]:
    """Return the comments for above a thing, and its lines. `shape` is the thing, or its kind."""
    # Notes join a new thing's text, but must not take the place of the text that a game's has.
    notes_are_text = shape.is_kind and DESCRIPTION in shape.fields
    lines, notes = [], [row.pop(DESCRIPTION)] if notes_are_text and DESCRIPTION in row else []
    for key, cell in row.items():
        heading = headings.get(key, key)  # A correction may add `figures`, which has no column.
        if field := shape.fields.get(key):
            if cell not in _DASHES:
                lines.append(f"{key}: {_value(cell, field.type, f'{place}: `{heading}`')}")
        elif key == FIGURES and name_key(cell) in _MARKS:
            lines.append(f"{FIGURES}: {name_key(cell)}")
        else:
            notes.append(f"{heading}: {cell}")
            leftovers.append(Leftover(name, heading, "column", place, cell))
    if notes and notes_are_text:
        return [], [*lines, f"{DESCRIPTION}: {quoted('; '.join(notes))}"]
    return [f"# {quoted(note)}" for note in notes], lines


def _value(cell: str, of: Type, place: str) -> str:
    signed = " ".join(cell.translate(PLAIN_SIGNS).lower().split())
    items = [item.strip() for item in _BETWEEN_ITEMS.split(cell.strip("[]")) if item.strip()]
    hint = None
    match of.tag:
        case "optional":
            return "none" if signed == "none" else _value(cell, of.inner, place)
        case "list":
            return listed(_value(item, of.inner, place) for item in items)
        case "map" if of.key:
            pairs = [re.fullmatch(r"(.+?)(?: ?[:=] ?| )([^ ]+)", item) for item in items]
            if all(pairs):
                return listed(
                    f"{_value(pair[1], of.key, place)}: {_value(pair[2], of.inner, place)}"
                    for pair in filter(None, pairs)
                )
            wanted = "pairs such as `lore: 2, craft: 1`"
        case "number":
            # Three digits after a point or comma may be thousands or decimals, so they are refused.
            if found := re.fullmatch(r"([+-]?\d{1,15})(?:[.,]00?)?", signed):
                return str(int(found[1]))
            if re.fullmatch(r"-?\d(\.\d{1,15})?e\+?(0?\d|1[0-5])", signed) and (
                (number := Fraction(signed)).denominator == 1
            ):
                return str(number)
            wanted = "a whole number, with no separators or units"
        case "fraction":
            if re.fullmatch(r"-?\d{1,9}(?:/[1-9]\d{0,8}|[.,]\d{1,2}|(?<=\b0)[.,]\d{3})?", signed):
                return str(Fraction(signed.replace(",", ".")))
            wanted = "a number such as `2` or `1/4`"
        case "dice" | "amount":
            if re.fullmatch(rf"-?{_DICE}(?: ?[-+*/] ?{_DICE})*", signed):
                return re.sub(r"(?<=.) ?([-+*/]) ?", r" \1 ", signed).replace(" [", "[")
            wanted = "dice such as `2d6 + 1`"
        case "yes/no":
            if signed in _YES_NO:
                return _YES_NO[signed]
            wanted = "`yes` or `no`"
        case "enum":
            if known := [value for value in of.values if _key(value) == _key(cell)]:
                return known[0] if known[0].isidentifier() else quoted(known[0])
            wanted, hint = listing(f"`{value}`" for value in of.values), suggest(cell, of.values)
        case "side":
            return spelled(cell)
        case _:
            return quoted(cell)
    raise mistake(f"{place} is `{cell}`, but must be {wanted}.", hint)
