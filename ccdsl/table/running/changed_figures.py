"""Telling which figures of the things in play a change of rules has altered."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ccdsl.dice import Formula
from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording
from ccdsl.model.former_names import keys_of
from ccdsl.saves.parking import called
from ccdsl.table import sheets
from ccdsl.table.running.stored_game import Play
from ccdsl.text_layout import Line


def _entries(value: object) -> dict[str, str]:
    """Word a figure, or each of those in a `per` field under its key in brackets."""
    parts = {f"[{wording(k)}]": v for k, v in value.items()} if type(value) is dict else {"": value}
    return {place: wording(v) for place, v in parts.items() if isinstance(v, int | Formula)}


def _figures(play: Play) -> dict[Thing, dict[str, dict[str, str]]]:
    """Read the numbers, dice and yes/no fields, and the numbers that are worked out from them."""
    game, found = play.game, {}
    with play.aside():
        for thing in (each for creature in game.creatures() for each in creature.family()):
            shape = thing.shape
            pure = [k for k, d in shape.defines.items() if not d.effect and d.type.tag == "number"]
            values = {key: sheets.reading(game, thing, key) for key in (*shape.fields, *pure)}
            found[thing] = {key: _entries(value) for key, value in values.items()}
    return found


@contextmanager
def telling_changed_figures(play: Play) -> Iterator[list[Line]]:
    """Give a list that, after the rules have been changed within this, says what that did."""
    before = {thing.id: figures for thing, figures in _figures(play).items()}
    lines: list[Line] = []
    yield lines
    former = play.game.ruleset.former
    for thing, figures in _figures(play).items():
        changes, owners = [], keys_of(thing.shape.ancestry)
        for old, was in before.get(thing.id, {}).items():
            key = former.now("field", former.now("define", old, figures, owners), figures, owners)
            for place, now in figures.get(key, {}).items():
                if was.get(place, now) != now and (member := thing.shape.member(key)):
                    changes.append(f"{member.name}{place} {was[place]} -> {now}")
        if changes:
            lines.append(Line(f"  {called(thing)}: {', '.join(changes)}", "warning"))
    if lines:
        lines.insert(0, Line("These figures have changed:", "warning"))
