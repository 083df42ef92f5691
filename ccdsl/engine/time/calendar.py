"""Game time outside the order of turns: `wait`, `every` and days."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from ccdsl.engine.game import ABSENT
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import Held
from ccdsl.engine.state import fields
from ccdsl.engine.things import SINCE, TIMERS, Thing
from ccdsl.engine.time import timers
from ccdsl.errors import refusal
from ccdsl.model.ruleset import MINUTES

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

_TOGETHER = "@together"  # While several act at once, the minute at which the last will be done.
_UNTOLD = {"rule", "passed over", "event", "field", "modifier", "change", "shared"}


@operation(Effect.READS)
def clock(game: Game) -> Any:
    game.may_differ = True
    return game.world.data["@time"]


@operation(Effect.ALL)
def wait(game: Game, duration: tuple[str, Any], together: bool = False) -> None:
    unit, amount = duration[0], operator.index(duration[1])
    if unit != "minutes":
        hint = "Use `next` in an encounter, or wait some minutes."
        raise refusal(f"{unit.capitalize()} pass only as creatures take them.", hint)
    if amount < 0:
        raise refusal("Time cannot run backwards.", "`undo` takes back a `wait`.")
    world = game.world
    if together and _TOGETHER in world.data:
        game.write(world, _TOGETHER, max(world.data[_TOGETHER], world.data["@time"] + amount))
        return
    game.record("wait", minutes=amount)
    if not world.data["@round"]:
        timers.run_out(game)
    _run_clock(game, world.data["@time"] + amount)


@operation(Effect.WRITES)
def begin_together(game: Game) -> bool:
    """Begin to gather shared waits, and tell whether they were not being gathered already."""
    if is_new := _TOGETHER not in game.world.data:
        game.write(game.world, _TOGETHER, game.world.data["@time"])
    return is_new


@operation(Effect.ALL)
def end_together(game: Game) -> None:
    """Let the longest of the shared waits pass, now that everyone has begun."""
    minutes = game.world.data[_TOGETHER] - game.world.data["@time"]
    game.erase(game.world, _TOGETHER)
    if minutes > 0:
        wait(game, ("minutes", minutes))


def _run_clock(game: Game, until: int) -> None:
    """Go from each moment at which something is due to the next.

    A rule that did nothing would do nothing again, so it is passed over until something changes.
    """
    world = game.world
    idle: set[Held] = set()
    while (now := world.data["@time"]) < until:
        repeating = _schedule(game)
        moments = [until]
        moments += [
            now + period - (now - since) % period
            for held, since, period in repeating
            if held not in idle
        ]
        moments += [t.due for t in world.data.get(TIMERS, ()) if t.moment == "time"]
        midnight = now - now % MINUTES["day"] + MINUTES["day"]
        moments += [midnight] * bool(world.data.get(fields.RESETS["day"]))
        game.spend_steps(len(moments))
        now = max(min(moments), now + 1)
        game.write(world, "@time", fields.storable(game, now))
        if now >= midnight and fields.RESETS["day"] in world.data:
            fields.reset(game, "day")
            idle.clear()
        for held, since, period in repeating:
            if (now - since) % period == 0 and held not in idle:
                _repeat(game, held, idle)
        mark = len(game.journal)
        timers.ring_due(game, world, "time", now)
        timers.review(game)
        if len(game.journal) > mark:
            idle.clear()


def _repeat(game: Game, held: Held, idle: set[Held]) -> None:
    """Run an `every` rule, and note which rules are idle after it."""
    told = game.trace.current.children if game.trace else []
    mark, told_before = len(game.journal), len(told)
    differed, game.may_differ = game.may_differ, False
    game.run_hooks([(game.functions[held[0].function], held[1])], None)
    timers.review(game)
    new_steps = (step for top in told[told_before:] for step in top.walk())
    if _has_changed(game, mark):
        idle.clear()
    elif not game.may_differ and all(step.kind in _UNTOLD for step in new_steps):
        idle.add(held)
    game.may_differ |= differed


def _has_changed(game: Game, mark: int) -> bool:
    before: dict[tuple[Thing, str], Any] = {
        (thing, key): old for thing, key, old in reversed(game.journal[mark:])
    }
    return any(thing.data.get(key, ABSENT) != old for (thing, key), old in before.items())


def _schedule(game: Game) -> list[tuple[Held, int, int]]:
    """Return each `every` rule, when its thing was given, and the minutes between its runs."""
    stage = game.stages.get("every")
    repeats = []
    for rule, this in stage.rules((None,)) if stage is not None else ():
        period = operator.index(game.functions[rule.period or ""](this))
        if period < 1:
            raise refusal("`every` needs a time of at least a minute.", span=rule.header)
        repeats.append(((rule, this), (this.data.get(SINCE) or 0) if this else 0, period))
    return repeats
