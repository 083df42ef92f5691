"""`show for players`: the table at a glance, as the players may see it."""

from __future__ import annotations

from ccdsl.table import players_view, sheets
from ccdsl.table.commands import Call
from ccdsl.table.commands.show import health_bar
from ccdsl.table.outcome import Outcome
from ccdsl.table.telling.audience import Audience
from ccdsl.text_layout import Line, columns, wrapped


def show(call: Call) -> Outcome:
    game = call.play.game
    with call.play.aside():
        audience, view = Audience(game), players_view.state(game)
        seen = filter(audience.sees, sheets.in_order(game))
        rows = [players_view.standing(audience, creature) for creature in seen]
    title = f"Round {view['round']}" if view["round"] else "No encounter is running"
    lines = wrapped(title + (f", {view['active']}'s turn" if view["active"] else ""), "", "heading")
    leads = [(">" * (row.name == view["active"]) or " ", row.name, row.side, "|") for row in rows]
    for row, lead in zip(rows, columns(leads, "<<<<") if rows else (), strict=True):
        bar = f"{health_bar(row.health)} " if row.health else ""
        words = filter(None, [row.gauge, ", ".join(row.conditions), "out" * row.out])
        lines += wrapped("; ".join(words), lead[:-1] + bar, "quiet" if row.out else "plain")
    for title, texts in (
        ("Scenery", [each["name"] for each in view.get("scene", ())]),
        ("Timers", [f"{each['what']}, {each['when']}" for each in view["timers"]]),
    ):
        lines += [Line(title, "heading")] * bool(texts)
        lines += [line for text in texts for line in wrapped(text, "  ", hang=4)]
    hint = 'The players have no side yet. Name it in a pack: `option players_side = "NAME"`.'
    notes = [] if audience.side else [Line(hint, "note")]
    return Outcome(lines + notes, lines_for_players=lines)
