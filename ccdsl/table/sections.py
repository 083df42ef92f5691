"""The sections of a sheet, which a pack declares as defines whose names end in `_on_sheet`."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Error, Span, printable
from ccdsl.limits import MAX_STEPS
from ccdsl.model.ruleset import DefineDef
from ccdsl.prose.english import spaced

_SUFFIX = "_on_sheet"
Entry = tuple[object, object]  # A label and its value.


@attrs.frozen
class Figure:
    """One entry in a section. Either part may be empty. `thing` is set if it tells of one held."""

    label: str
    text: str
    thing: bool = False


@attrs.frozen
class Section:
    title: str
    figures: list[Figure]


def declared(thing: Thing) -> list[DefineDef]:
    """Leave out any that rolls or writes, since looking at a sheet must change nothing."""
    defines = thing.shape.defines.values()
    return [
        each
        for each in defines
        if each.key.endswith(_SUFFIX) and len(each.parameters) <= 1 and not each.effect
    ]


def sections(
    game: Game, thing: Thing, censor: Callable[[Entry], Entry] = lambda entry: entry
) -> list[Section]:
    found = (
        Section(
            spaced(each.key.removesuffix(_SUFFIX)).capitalize(), _figures(game, thing, each, censor)
        )
        for each in declared(thing)
    )
    return [section for section in found if section.figures]


def listed_things(thing: Thing, define: DefineDef) -> list[Thing]:
    """Return the things that a section has a line for: those held that fit its parameter."""
    kinds = {of.required.name for _, of in define.parameters if of.required.tag == "thing"}
    held = (each for key in thing.shape.holdings for each in things_in(thing.data[key]))
    return [each for each in held if not kinds.isdisjoint(each.shape.ancestry)]


def fields_left_out(game: Game, thing: Thing) -> set[str]:
    """Return the fields of each pack that declares a section, as it has chosen what to show."""
    packs = {_pack(each.span) for each in declared(thing)}
    originals = (
        game.ruleset.shapes[field.owner].fields.get(key, field)
        for key, field in thing.shape.fields.items()
    )
    return {field.key for field in originals if _pack(field.span) in packs}


def _pack(span: Span) -> str:
    return span.source.name.rpartition("/")[0] or span.source.name


def _figures(
    game: Game, thing: Thing, define: DefineDef, censor: Callable[[Entry], Entry]
) -> list[Figure]:
    def read(*arguments: object) -> object:
        game.steps = MAX_STEPS
        try:
            return fields.member(game, thing, define.key, *arguments)
        except Error as error:  # The rest of the sheet is still of use.
            return f"({error.diagnostics[0].message})"

    pairs: list[Entry]
    if define.parameters:
        values = define.parameters[0][1].required.values
        pairs = [(spaced(value), read(value)) for value in values]
        pairs += [(each, read(each)) for each in listed_things(thing, define)]
    elif isinstance(whole := read(), dict):
        pairs = list(whole.items())
    else:
        pairs = [("", each) for each in (whole if isinstance(whole, tuple) else (whole,))]
    return [
        Figure(printable(wording(label)), printable(wording(value)), isinstance(label, Thing))
        for label, value in map(censor, pairs)
        if value not in (None, "", ())
    ]
