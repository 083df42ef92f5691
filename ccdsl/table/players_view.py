"""The state of play and its history, as the players may see it."""

from __future__ import annotations

from typing import Any

from ccdsl.engine.bookkeeping import ORDER, ROUND, TIME
from ccdsl.engine.game import Game
from ccdsl.engine.state import schedule
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.time import turns
from ccdsl.engine.values.texts import wording
from ccdsl.errors import printable
from ccdsl.model.ruleset import SECRET
from ccdsl.prose.english import spaced
from ccdsl.saves.store import Store
from ccdsl.table import sheets
from ccdsl.table.plain_data import plain
from ccdsl.table.sections import Entry, Figure, Section, sections
from ccdsl.table.telling import timing
from ccdsl.table.telling.audience import Audience
from ccdsl.text_layout import Line


def state(game: Game) -> dict[str, Any]:
    """Return what `sheets.state` does, less the options and all that is hidden.

    A creature of another side has only a `side`, `conditions`, a word for `health`, and `out`.
    """
    audience, world, active = Audience(game), game.world, turns.active(game)
    seen = list(filter(audience.sees, game.creatures()))
    theirs = list(filter(audience.knows_figures, seen))
    scene = [{"name": each.name, "fields": {}} for each in game.scenery() if audience.sees(each)]
    return {
        "round": ROUND.of(world),
        "clock": TIME.of(world),
        "active": active.name if active and audience.sees(active) else None,
        "order": [
            one.name for one in ORDER.of(world) if turns.takes_turns(one) and audience.sees(one)
        ],
        "creatures": {
            one.name: (_fields if one in theirs else _outline)(audience, one) for one in seen
        },
        "holdings": {one.name: _holdings(audience, one) for one in theirs},
        **({"scene": scene} if scene else {}),
        "timers": timers(audience),
    }


def log(store: Store) -> list[list[Line]]:
    entries = (store.entry(number + 1) for number in range(store.position))
    return [entry.lines_for_players for entry in entries if entry.lines_for_players]


def standing(audience: Audience, creature: Thing) -> sheets.Standing:
    """Return a creature at a glance. For another side's, `figures` is a word for its health."""
    full = sheets.standing(audience.game, creature)
    held = things_in(creature.data["conditions"])
    conditions = tuple(
        name for name, each in zip(full.conditions, held, strict=True) if audience.sees(each)
    )
    if audience.knows_figures(creature):
        figures = full.figures if audience.may_read(full.figures) else ""
        return sheets.Standing(full.name, full.side, figures, full.health, conditions, full.out)
    word = _health_word(*full.health) if full.health else ""
    return sheets.Standing(full.name, full.side, word, None, conditions, full.out)


def sheet(audience: Audience, creature: Thing) -> list[Section]:
    """Return the sections of a sheet of their side, and then whatever else it is seen to hold."""

    def censor(entry: Entry) -> Entry:
        label, value = entry
        is_open = audience.knows_figures(label) if isinstance(label, Thing) else True
        is_open = is_open and audience.may_read(wording(label))
        return label, _without_secrets(audience, value) if is_open else None

    def held(thing: Thing) -> Figure:
        _, brief = censor((thing, sheets.brief(game, thing)))
        return Figure(printable(thing.name), str(brief or ""), True)

    if not audience.knows_figures(creature):
        return []
    game = audience.game
    found = sections(game, creature, censor)
    listed = {each.label for section in found for each in section.figures if each.thing}
    for key in creature.shape.holdings:
        seen = map(held, filter(audience.sees, things_in(creature.data[key])))
        if figures := [each for each in seen if each.label not in listed]:
            title = spaced(creature.shape.fields[key].name.strip("()")).capitalize()
            found.append(Section(title, figures))
    return found


def _health_word(now: int, full: int) -> str:
    if now <= 0:
        return "down"
    return "unhurt" if now >= full else "hurt" if 2 * now > full else "badly hurt"


def _outline(audience: Audience, creature: Thing) -> dict[str, object]:
    row = standing(audience, creature)
    health = row.figures or None
    return {"side": row.side, "conditions": list(row.conditions), "health": health, "out": row.out}


def _fields(audience: Audience, thing: Thing) -> dict[str, object]:
    if not audience.knows_figures(thing):
        return {}
    members = (thing.shape.fields | thing.shape.shared).items()
    return {
        member.name: plain(_without_secrets(audience, sheets.reading(audience.game, thing, key)))
        for key, member in members
        if key != SECRET
    }


def _without_secrets(audience: Audience, value: object) -> object:
    def is_seen(item: object) -> bool:
        if isinstance(item, Thing):
            return audience.sees(item)
        return not isinstance(item, str) or audience.may_read(item)

    if isinstance(value, tuple):
        return tuple(_without_secrets(audience, item) for item in value if is_seen(item))
    if isinstance(value, dict):
        return {key: _without_secrets(audience, v) for key, v in value.items() if is_seen(key)}
    return value if is_seen(value) else None


def _holdings(audience: Audience, owner: Thing) -> dict[str, object]:
    return {
        owner.shape.fields[key].name: [
            {
                "name": each.name,
                "fields": _fields(audience, each),
                "held": _holdings(audience, each),
            }
            for each in things_in(owner.data[key])
            if audience.sees(each)
        ]
        for key in owner.shape.holdings
    }


def timers(audience: Audience) -> list[dict[str, object]]:
    """Leave out the timers' numbers, whose gaps would show that there are others."""
    game, rows = audience.game, []
    for together in schedule.combined(schedule.pending(game)):
        timer = together[0][1]
        if timer.target and audience.knows_figures(timer.target):
            row: dict[str, object] = {
                "what": timing.subject(game, timer),
                "when": timing.when(game, together),
            }
            rows += [row] if audience.may_read(wording(tuple(row.values()))) else []
    return rows
