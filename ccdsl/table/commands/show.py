"""`show`: the table at a glance, a creature's sheet, or a thing."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable

from rich.cells import cell_len

from ccdsl.engine.actions import groups, tactics
from ccdsl.engine.bookkeeping import (
    ALWAYS,
    AUTO_NEXT,
    DORMANT,
    QUEUE,
    REAL_DICE,
    TACTICS,
    now,
)
from ccdsl.engine.game import Game
from ccdsl.engine.state import originals
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Source, mistake
from ccdsl.model.ruleset import DESCRIPTION
from ccdsl.name_parts import fitting, in_the_singular
from ccdsl.names import listing, name_key, suggest
from ccdsl.saves import parking
from ccdsl.table import players_view, sections, sheets
from ccdsl.table.commands import Call
from ccdsl.table.outcome import Outcome
from ccdsl.table.telling import timing
from ccdsl.table.telling.audience import Audience
from ccdsl.table.telling.explanation import rule_title
from ccdsl.text_layout import Line, Style, columns, grid, padded, wrapped

_IN_FULL = " fully"
_BAR = 10
_WIDEST_NAME = 22
_EMPTY: tuple[object, ...] = (None, "", (), {})


def show(call: Call) -> Outcome:
    game = call.play.game
    with call.play.aside():
        if not call.argument:
            seen = players_view.glance(Audience(game, is_gm=True))
            scene, parked = _held(game, game.world, 1), _listed("Parked", parking.parked(game))
            timers = _timers(seen.timers)
            return Outcome(_roster(game, seen) + scene + timers + parked + _arrangements(game))
        is_taken = "scene" in game.present or "scene" in game.ruleset.things
        if name_key(call.argument) == "scene" and not is_taken:
            empty = Line("The scene holds nothing. `give NAME to scene` adds scenery.", "quiet")
            scenery = [line for each in game.scenery() for line in _sheet(game, each)]
            return Outcome(scenery or [empty])
        name, in_full = call.argument, False
        if name.lower().endswith(_IN_FULL) and name_key(name) not in game.ruleset.things:
            name, in_full = name[: -len(_IN_FULL)].strip('"“” '), True
        lines: list[Line] = []
        for thing in dict.fromkeys(each for item in _items(name) for each in _named(call, item)):
            lines += [Line("")] * bool(lines) + _sheet(game, thing, in_full)
        return Outcome(lines)


def show_for_players(call: Call) -> Outcome:
    with call.play.aside():
        seen = players_view.glance(audience := Audience(call.play.game))
    lines, rows = wrapped(_title(seen), style="heading"), [c.standing for c in seen.cards.values()]
    leads = [(">" * (row.name == seen.active) or " ", row.name, row.side, "|") for row in rows]
    for row, lead in zip(rows, columns(leads, "<<<<"), strict=True):
        lines += wrapped(_condition(row), lead[:-1] + _bar(row), "quiet" if row.out else "plain")
    lines += _listed("Scenery", seen.scenery)
    lines += _listed("Timers", [f"{each['what']}, {each['when']}" for each in seen.timers])
    hint = 'The players have no side yet. Name it in a pack: `option players_side = "NAME"`.'
    notes = [] if audience.side else [Line(hint, "note")]
    return Outcome(lines + notes, lines_for_players=lines)


def _items(argument: str) -> list[str]:
    """Split `[Ana, Owl1..3]` into its items. Anything else is one item."""
    items = re.findall(r'(?:"[^"]*"|[^,\[\]])+', argument) if argument.startswith("[") else []
    return [item.strip('"“” ') for item in items] or [argument]


def _named(call: Call, argument: str) -> list[Thing]:
    game, key = call.play.game, name_key(argument)
    local = {name: value for (name, _), value in zip(call.names, call.values, strict=True)}
    known = (local.get(key), game.world.data.get(f"let {key}"), game.present.get(key))
    if things := next(filter(None, map(things_in, known)), None):
        return list(things)
    if scenery := [each for each in game.scenery() if name_key(each.name) == key]:
        return scenery
    if shapes := game.ruleset.things.get(key) or game.ruleset.inner_things.get(key):
        return [originals.prototype(game, shape.id) for shape in shapes]
    side = key.removeprefix("all_")
    if members := [one for one in game.creatures() if side in (one.data["side"], "creatures")]:
        return members
    if "." in key:
        source = Source("<command>", argument)
        if things := things_in(call.evaluate(source)[0]):
            return list(things)
        message = f"`{argument}` is a value, and not a creature or thing."
        raise mistake(message, f"Write `print {argument}`.", call.span)
    if key.startswith("all_"):
        return list(groups.group(game, side.replace("_", " ")))
    names = call.table.names()
    declared = [*names["thing"], *names["model"]]
    found = (
        fitting(argument, names["creature"])
        or in_the_singular(argument, declared)
        or fitting(argument, declared, plural=True)
    )
    if len(found) > 1:
        raise mistake(f"`{argument}` could be {listing(found)}.", "Say which.", call.span)
    if found and (whole := name_key(found[0])) in game.present:
        return [game.present[whole]]
    if found and (shapes := game.ruleset.things.get(name_key(found[0]))):
        return [originals.prototype(game, shape.id) for shape in shapes]
    otherwise = "`print` shows a value, and `help` explains the rules."
    hint = suggest(argument, [*names["creature"], *names["side"], *declared], otherwise)
    raise mistake(f"There is no creature or thing called `{argument}`.", hint, call.span)


def _bar(row: sheets.Standing) -> str:
    """The bar is full only at full health, and empty only at 0 or less."""
    if not row.health:
        return ""
    now, full = row.health
    if now <= 0:
        filled = 0
    elif now >= full:
        filled = _BAR
    else:
        filled = min(max(now * _BAR // full, 1), _BAR - 1)
    return f"[{'#' * filled}{'-' * (_BAR - filled)}] "


def _condition(row: sheets.Standing, is_benched: bool = False) -> str:
    parts = [row.gauge, ", ".join(row.conditions), "out" * row.out, "benched" * is_benched]
    return "; ".join(filter(None, parts))


def _title(seen: players_view.Glance) -> str:
    title = f"Round {seen.round}" if seen.round else "No encounter is running"
    return title + (f", {seen.active}'s turn" if seen.active else "")


def _roster(game: Game, seen: players_view.Glance) -> list[Line]:
    clock = f" ({timing.duration(now(game.world))} on the clock)" if now(game.world) else ""
    lines, cards = wrapped(_title(seen) + clock, style="heading"), seen.cards.values()
    if not cards:
        return [*lines, Line("Nobody is at the table. `add` brings someone in.", "quiet")]
    names = min(max(cell_len(card.standing.name) for card in cards), _WIDEST_NAME)
    sides = min(max(cell_len(card.standing.side) for card in cards), _WIDEST_NAME)
    for card in cards:
        row, bar, is_active = card.standing, _bar(card.standing), card.name == seen.active
        mark = ">" if is_active else " "
        lead = f"{mark} {padded(row.name, names)}  {padded(row.side, sides)}  {bar}"
        style: Style = "heading" if is_active else "quiet" if row.out else "plain"
        lines += wrapped(
            _condition(row, card.is_benched), lead, style, names + sides + 6 + len(bar)
        )
    return lines


def _timers(rows: list[dict[str, object]]) -> list[Line]:
    texts = ((f"{row['what']}, {row['when']}", f"  {row['number']}. ") for row in rows)
    return _section("Timers", [line for text, lead in texts for line in wrapped(text, lead)])


def _listed(title: str, texts: Iterable[str], hang: int = 4) -> list[Line]:
    return _section(title, [line for text in texts for line in wrapped(text, "  ", hang=hang)])


def _section(title: str, lines: list[Line]) -> list[Line]:
    return lines and [Line(title, "heading"), *lines]


def _arrangements(game: Game) -> list[Line]:
    """List what the GM has set up and might forget."""
    world, notes = game.world, []
    for_all = REAL_DICE.of(world)
    others = [
        one.name for one in game.creatures() if one.data.get(REAL_DICE.key, for_all) != for_all
    ]
    if for_all or others:
        who = ["everyone" if for_all else "", listing(others, "and")]
        notes.append(f"Real dice for {' but '.join(filter(None, who))}")
    for holder in (world, *game.creatures()):
        standing = ALWAYS.of(holder).items()
        if answers := {name: each for name, each in standing if name in game.ruleset.choices}:
            notes.append(f"{holder.name or 'Everyone'} always answers {wording(answers)}")
    if automatic := [one.name for one in game.creatures() if tactics.is_automatic(game, one)]:
        notes.append(f"Auto is on for {listing(automatic, 'and')}")
    if AUTO_NEXT.of(world):
        notes.append("Turns pass by themselves")
    if taught := [one.name for one in game.creatures() if TACTICS.is_set(one)]:
        notes.append(f"Tactics were set for {listing(taught, 'and')}")
    if queued := QUEUE.of(world):
        notes.append(f"Queued faces: {listing(map(str, queued), 'and', most=30)}")
    return [line for note in notes for line in wrapped(note, style="quiet", hang=2)]


def _figures(
    game: Game, thing: Thing, briefly: bool = False, without: Container[str] = ()
) -> list[str]:
    """Word a thing's fields. `briefly` leaves out those that are as usual for its kind."""
    cells, kind = [], game.ruleset.shapes[thing.shape.kind]
    for key, field in thing.shape.fields.items():
        if key in without or (field.required and not thing.id):
            continue
        value, stored = sheets.reading(game, thing, key), thing.data[key]
        if field.holds or key in sheets.TOLD_ELSEWHERE or value in _EMPTY:
            continue
        usual = kind.fields.get(key)
        default = usual.constant if usual and not (usual.required or usual.function) else 0
        if field.is_state:  # Show a count that has run down to 0, but not one that starts there.
            is_idle = value == stored == 0 and not (field.constant or field.function)
        else:
            is_idle = briefly and value == stored == default
        if not is_idle:
            base = f" (base {wording(stored)})" if wording(stored) != wording(value) else ""
            cells.append(f"{field.name} {wording(value)}{base}")
    for key, variable in thing.shape.shared.items():
        if (value := sheets.reading(game, thing, key)) or variable.constant:
            cells.append(f"{variable.name} {wording(value)} (shared)")
    return cells


def _worked_out(game: Game, thing: Thing) -> list[Line]:
    """Show the defines that are numbers. The others are mostly a pack's inner workings."""
    defines = thing.shape.defines.items()
    pure = [(key, each) for key, each in defines if key not in sheets.FIGURES and not each.effect]
    values = [(each.name, sheets.reading(game, thing, key)) for key, each in pure]
    cells = [f"{name} {value}" for name, value in values if type(value) is int and value]
    return _section("Worked out", grid(cells))


def _declared(section: sections.Section) -> list[Line]:
    if section.figures[0].thing:
        return _listed(section.title, (f"{each.label}: {each.text}" for each in section.figures), 6)
    cells = [f"{each.label} {each.text}".strip() for each in section.figures]
    return _section(section.title, grid(cells))


def _held_figures(game: Game, thing: Thing, is_tidy: bool) -> list[str]:
    """On a declared sheet, a thing shows only its `in_brief`, or else its state."""
    if not is_tidy:
        return _figures(game, thing, briefly=True)
    if thing.shape.member(sheets.IN_BRIEF):
        return list(filter(None, [sheets.brief(game, thing)]))
    fixed = {key for key, field in thing.shape.fields.items() if not field.is_state}
    return _figures(game, thing, briefly=True, without=fixed)


def _held(game: Game, thing: Thing, depth: int, is_tidy: bool = False) -> list[Line]:
    lines, indent = [], "  " * depth
    defines = sections.declared(thing) if is_tidy else []
    listed = {id(each) for define in defines for each in sections.listed_things(thing, define)}
    for key in thing.shape.holdings:
        held = [x for x in things_in(thing.data[key]) if id(x) not in listed or DORMANT.of(x)]
        if held and depth == 1:
            lines.append(Line(thing.shape.fields[key].name.strip("()").capitalize(), "heading"))
        for each in held:
            cells = _held_figures(game, each, is_tidy)
            name = f"{each.name} ({DORMANT.of(each)})" if DORMANT.of(each) else each.name
            text = f"{name}: {', '.join(cells)}" if cells else name
            lines += wrapped(text, indent, hang=len(indent) + 4)
            lines += _held(game, each, depth + 1, is_tidy)
    return lines


def _sheet(game: Game, thing: Thing, in_full: bool = False) -> list[Line]:
    shape = thing.shape
    about = [shape.name if shape.name != thing.name else game.ruleset.shapes[shape.kind].name]
    if shape.outer and not thing.id:
        about.append(f"of {game.ruleset.shapes[shape.outer].name}")
    if shape.is_creature:
        about.append(wording(sheets.reading(game, thing, "side")))
    lines = wrapped(f"{thing.held_name} ({', '.join(about)})", style="heading")
    if isinstance(text := thing.data.get(DESCRIPTION), str) and text:
        lines += wrapped(text, "  ")
    if shape.is_creature:
        row = sheets.standing(game, thing)
        if summary := _condition(row):
            lines += wrapped(summary, f"  {_bar(row)}")
    is_tidy = bool(sections.declared(thing)) and not in_full
    if is_tidy:
        lines += [line for each in sections.sections(game, thing) for line in _declared(each)]
        others = _figures(game, thing, without=sections.fields_left_out(game, thing))
        lines += _section("Other", grid(others))
    else:
        lines += grid(_figures(game, thing))
    lines += _worked_out(game, thing) if in_full and thing.id else []
    lines += _held(game, thing, 1, is_tidy)
    own = (rule for rule in shape.rules if rule.owner == shape.id != shape.kind)
    rules = (f"{rule.name}: {rule.text}" if rule.text else rule_title(rule) for rule in own)
    lines += _listed(f"Rules (`help {shape.name}` has them in full)", dict.fromkeys(rules))
    return lines + (_timers(players_view.timers(Audience(game, True), thing)) if thing.id else [])
