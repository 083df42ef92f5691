"""Text to start from: a blank thing, a copy of one, or imported stat blocks."""

from __future__ import annotations

from ccdsl.complete.terms import quoted
from ccdsl.errors import Source, mistake, printable
from ccdsl.importers.importing import GAME, Imported, import_stat_blocks
from ccdsl.model.ruleset import DESCRIPTION, Ruleset, Shape
from ccdsl.model.types import SCENE_KIND, THING_KIND
from ccdsl.names import in_quotes, name_key
from ccdsl.packs.loading import Sources, parsed
from ccdsl.syntax import nodes
from ccdsl.syntax.sources import text_source, with_plain_breaks

_DESCRIBED = f'  {DESCRIPTION}: "What the players are told about it."'
OTHERS = {
    "rule": [_DESCRIBED, "  # Add lines that begin with `on`, `before`, `after` or `modify`."],
    "example": [
        "  add Ana: creature",
        "  # Fix the rolls with `dice 12 4`, give a command, then say what must be so.",
        '  expect Ana.name == "Ana"',
    ],
}


def kinds(ruleset: Ruleset) -> list[Shape]:
    """Return the kinds that a thing can be of, those with the most things first."""
    found = (each for each in ruleset.shapes.values() if each.is_kind and not each.is_retired)
    usable = [kind for kind in found if kind.id not in (THING_KIND, SCENE_KIND)]
    return sorted(usable, key=lambda kind: -len(_things_of(ruleset, kind)))


def _things_of(ruleset: Ruleset, kind: Shape) -> list[Shape]:
    return [thing for thing in ruleset.catalog(kind.id) if thing.kind == kind.id]


def models(ruleset: Ruleset, kind: Shape) -> list[Shape]:
    """Return the things that can be copied. A copy of one with an action would declare it twice."""
    places = [event.span for event in ruleset.events.values()]
    things = _things_of(ruleset, kind)
    return [it for it in things if not any(place.starts_in(it.span) for place in places)]


def template(ruleset: Ruleset, word: str, name: str, model: Shape | None = None) -> str:
    """Write a new declaration. `word` is a kind's name, or one of `OTHERS`."""
    if not (name := " ".join(printable(name).split())):
        raise mistake("It needs a name.")
    heading = f"{quoted(word)} {in_quotes(name)}:"
    if not (kind := ruleset.kind(name_key(word))):
        return "\n".join([f"{word} {in_quotes(name)}:", *OTHERS[word]])
    if any(thing.key == name_key(name) for thing in _things_of(ruleset, kind)):
        hint = f"Pick another name, or write `change {heading}` to alter it."
        raise mistake(f"There is already a `{name}`.", hint)
    for node in parsed(Source("", model.span.text))[0] if model else ():
        if isinstance(node, nodes.Thing):
            text, old = node.span.source.text, node.name.span
            return text[: old.start] + in_quotes(name) + text[old.end :]
    return "\n".join([heading, _DESCRIBED, *_usual_fields(ruleset, kind)])


def _usual_fields(ruleset: Ruleset, kind: Shape) -> list[str]:
    """Write the fields that are required or that most things set, with the commonest value.

    Optional text is left out, since it describes one thing and would be untrue of a new one.
    """
    peers, lines = _things_of(ruleset, kind), []
    for key, field in kind.fields.items():
        given = (peer.fields[key] for peer in peers if peer.fields[key] is not field)
        written = [" ".join(each.span.text.split()) for each in given if "#" not in each.span.text]
        is_usual = len(written) * 2 > len(peers) and field.type.required.tag != "text"
        if key != DESCRIPTION and (field.required or is_usual):
            lines.append(f"  {max(written, key=written.count, default=f'{field.name}: ')}")
    return lines


def require_importable(game: Sources) -> None:
    if not any(file.folder == GAME for file in game.files):
        hint = "For another game, `ccdsl import` reads a spreadsheet."
        raise mistake(f"Stat blocks become rules for `{GAME}`, which this game does not use.", hint)


def imported(pasted: str) -> Imported:
    return import_stat_blocks([with_plain_breaks(text_source("pasted", pasted))])
