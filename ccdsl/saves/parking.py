"""Where values wait while the rules have no place for them, and the list of what is waiting.

A value whose field is gone stays under its own key. One that no longer fits its field moves aside.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ccdsl.engine.actions.choices import ALWAYS
from ccdsl.engine.actions.commands import VARIABLES
from ccdsl.engine.things import LIVE, WATCHES, Thing
from ccdsl.engine.time import timers
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Error

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

# Each of these goes before a field's key.
PARKED = "@parked "
PARKED_ORDER = "@parked-order "  # A list as it would be with its parked items in it.
STAND_IN = (
    "@stand-in "  # The default that took a parked value's place, to tell it from a newer one.
)

LOST_MODEL = "@lost model"  # The name of what a creature was, while the rules lack it.


def has_ended(value: Any) -> bool:
    """Tell whether this is a held thing that is no longer in its holder's hands."""
    return isinstance(value, Thing) and value.parent is not None and not value.data.get(LIVE)


def works(game: Game, timer: timers.Timer) -> bool:
    try:
        return not timer.deferred or bool(timers.runnable(game, timer.deferred))
    except Error:
        return False


def called(thing: Thing) -> str:
    return f"{thing.me.name}'s {thing.name}" if thing.me and thing.me is not thing else thing.name


def parked(game: Game) -> list[str]:
    """Return a line for each thing that is parked."""
    lines = list(_of_the_table(game))
    for creature in game.creatures():
        lines += [line for thing in creature.family() for line in _of(thing)]
    for holder in (game.world, *game.creatures()):
        lost = [name for name in holder.data.get(ALWAYS, ()) if name not in game.ruleset.choices]
        lines += [f"{holder.name or 'everyone'}'s standing answer to `{name}`" for name in lost]
    return lines


def _of_the_table(game: Game) -> Iterator[str]:
    data = game.world.data
    for key, value in data.items():
        slot = key.removeprefix(PARKED)
        if slot.startswith(("state ", "option ")) and key not in game.ruleset.shared:
            yield from _listed(f"`{slot.rpartition(' ')[2]}`", value)
    for name in data.get(PARKED + VARIABLES, ()):
        if name not in data.get(VARIABLES, ()):
            yield f"`{name}`, made by `let`"
    for watch in data.get(PARKED + WATCHES, ()):
        if timers.KEEPER in watch.gift.data:
            yield f"the `while` that ends {wording(watch.gift)}"
    for _, timer in timers.pending(game):
        if not works(game, timer):
            yield f"timer {timer.number}, to be mended or ended before it is due"


def _of(thing: Thing) -> Iterator[str]:
    if model := thing.data.get(LOST_MODEL):
        yield f"the rules of {model}, for {thing.name}"
    for key, value in thing.data.items():
        name = key.removeprefix(PARKED)
        if not name.startswith("@") and key not in thing.shape.fields:
            yield from _listed(f"`{name}` of {called(thing)}", value)


def _listed(what: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{wording({key: each})}, from {what}" for key, each in value.items()]
    if isinstance(value, tuple):
        return [f"{wording(item)}, from {what}" for item in value if not has_ended(item)]
    return [] if has_ended(value) else [f"{what} ({wording(value)})"]
