"""Adding creatures, and resting."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from ccdsl.complete.terms import quoted
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.errors import mistake, printable
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import CREATURE_KIND
from ccdsl.names import name_key
from ccdsl.web.game import SharedGame
from ccdsl.web.table.action_form import ActionForm
from ccdsl.web.table.moves import GENERAL, Move, rests, title
from ccdsl.web.widgets import Region, box, button, dialog, labelled, reporting, text

_MOST_LISTED = 60


def add_creatures(game: SharedGame) -> None:
    ruleset = game.table.game.ruleset
    models = sorted(ruleset.catalog(CREATURE_KIND), key=lambda shape: shape.key)

    with dialog("Add creatures") as window:
        with box("cluster"):
            search = ui.input("Search").props("outlined dense autofocus autocomplete=off")
            search.classes("grow")
            count = ui.number("Count", value=1, min=1, precision=0)
            count.props("outlined dense").classes("amount")
        rows = box("models")
        told = ui.label().classes("line note told").props("role=status")

    def matching() -> list[Shape]:
        """Those whose names begin with the search come first, and mere descriptions last."""
        wanted = name_key(search.value or "")
        found = [each for each in models if wanted in name_key(f"{each.name} {about(each)}")]
        return sorted(
            found, key=lambda one: (not one.key.startswith(wanted), wanted not in one.key)
        )

    def about(shape: Shape) -> str:
        kind = ruleset.shapes[shape.kind].name
        return printable(" · ".join(filter(None, [title(kind), shape.description])))

    def add(shape: Shape) -> None:
        number = int(count.value or 1)
        outcome = game.run(f"add {f'{number} ' if number != 1 else ''}{quoted(shape.name)}")
        told.text = " ".join(f"{line.rstrip('.')}." for line in outcome.lines[:6])
        if outcome.pending:
            window.close()

    def add_first() -> None:
        with reporting():
            for shape in matching()[:1]:
                add(shape)
                search.run_method("select")

    def draw(shapes: list[Shape]) -> None:
        for shape in shapes[:_MOST_LISTED]:
            with button(shape.name, partial(add, shape), "model", "add") as element:
                text(about(shape), "note")
            labelled(element, f"Add {shape.name}")
        if len(shapes) > _MOST_LISTED:
            text(f"Search to find the other {len(shapes) - _MOST_LISTED:,}.", "muted small")
        if not shapes:
            text("Nobody fits. For someone new, type: add Ana: creature", "muted")

    listing = Region(draw, element=rows)
    search.on_value_change(lambda: listing.show(matching()))
    for field in (search, count):
        field.on("keydown.enter", add_first, [])
    listing.show(matching())


def rest(game: SharedGame) -> None:
    """Offer the game's own rests to the whole of the players' side."""
    if not (events := rests(game.table.game.ruleset)):
        raise mistake("This game has no action for resting.", "To let time pass: `wait 8 hours`.")
    everyone = f"all {quoted(players_side(game.table.game))}"
    with dialog("Rest") as window:
        for event in events:
            move = Move(GENERAL, title(event.name), (event,))
            ActionForm(game, move, everyone, {}, game.run, window.close)
