"""Game time outside the order of turns: `wait`, `every` and days."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from ccdsl.check.model import MINUTES
from ccdsl.engine import fields, timers
from ccdsl.engine.registry import operation
from ccdsl.engine.stages import Held
from ccdsl.engine.things import SINCE, TIMERS
from ccdsl.errors import refusal

if TYPE_CHECKING:
    from ccdsl.engine.game import Game


@operation
def clock(game: Game) -> Any:
    return game.world.data["@time"]


@operation
def wait(game: Game, duration: tuple[str, Any]) -> None:
    unit, amount = duration[0], operator.index(duration[1])
    if unit != "minutes":
        hint = "Use `next` in an encounter, or wait some minutes."
        raise refusal(f"{unit.capitalize()} pass only as creatures take them.", hint)
    if amount < 0:
        raise refusal("Time cannot run backwards.", "`undo` takes back a `wait`.")
    world = game.world
    game.record("wait", minutes=amount)
    if not world.data["@round"]:
        timers.run_out(game)
    until = world.data["@time"] + amount
    while (now := world.data["@time"]) < until:
        repeating = _next_repeats(game, now)
        moments = [until, *(due for due, _ in repeating)]
        moments += [t.due for t in world.data.get(TIMERS, ()) if t.moment == "time"]
        midnight = now - now % MINUTES["day"] + MINUTES["day"]
        moments += [midnight] * bool(world.data.get(fields.RESETS["day"]))
        game.spend_steps(len(moments))
        game.write(world, "@time", fields.storable(game, now := max(min(moments), now + 1)))
        if now >= midnight:
            fields.reset(game, "day")
        for due, (rule, this) in repeating:
            if due == now:
                game.run_hooks([(game.functions[rule.function], this)], None)
                timers.review(game)
        timers.ring_due(game, world, "time", now)
        timers.review(game)


def _next_repeats(game: Game, now: int) -> list[tuple[int, Held]]:
    """Return when each `every` rule is next due, counted from when its thing was given."""
    stage = game.stages.get("every")
    repeats = []
    for rule, this in stage.rules((None,)) if stage is not None else ():
        period = operator.index(game.functions[rule.period or ""](this))
        if period < 1:
            raise refusal("`every` needs a time of at least a minute.", span=rule.header)
        since = (this.data.get(SINCE) or 0) if this else 0
        repeats.append((now + period - (now - since) % period, (rule, this)))
    return repeats
