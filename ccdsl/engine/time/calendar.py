"""Game time: `wait`, the time that rounds take, `every` and days."""

from __future__ import annotations

import operator

from ccdsl.engine.bookkeeping import (
    ABSENT,
    DORMANT,
    RESETS,
    ROUND,
    SECOND,
    SINCE,
    TIME,
    TIMERS,
    TOGETHER,
    WATCHES,
    now,
)
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import BoundRule, is_dormant, running_order
from ccdsl.engine.state import fields, resets
from ccdsl.engine.things import Duration
from ccdsl.engine.time import timers
from ccdsl.errors import refusal
from ccdsl.model.ruleset import SECONDS

_DAILY = RESETS["day"]
_UNNARRATED = {"rule", "passed over", "event", "field", "modifier", "change", "shared"}


@operation(Effect.READS)
def clock(game: Game) -> int:
    game.may_differ = True
    return TIME.of(game.world)


@operation(Effect.ALL)
def wait(game: Game, duration: Duration, together: bool = False) -> None:
    unit, amount = duration[0], operator.index(duration[1])
    if unit == "rounds" and not ROUND.of(game.world) and (length := timers.round_length(game)):
        unit, amount = "seconds", amount * length
    if unit != "seconds":
        hint = "Use `next` in an encounter, or wait some minutes."
        raise refusal(f"{unit.capitalize()} pass only as creatures take them.", hint)
    if amount < 0:
        raise refusal("Time cannot run backwards.", "`undo` takes back a `wait`.")
    world = game.world
    if together and TOGETHER.is_set(world):
        game.put(world, TOGETHER, max(TOGETHER.of(world), now(world) + amount))
        return
    game.record("wait", seconds=amount)
    if not ROUND.of(world):
        timers.run_out(game)
    _run_clock(game, now(world) + amount)


def count_round(game: Game) -> None:
    """Move the clock on by a round, if rounds take time."""
    if not (length := timers.round_length(game)):
        return
    world, repeating = game.world, game.stages.get("every")
    game.phase, until = "clock", now(world) + length
    is_awaited = TIMERS.is_set(world) or WATCHES.of(world) or _DAILY.is_set(world)
    if is_awaited or (repeating is not None and repeating.listeners):
        _run_clock(game, until)
    else:  # A fast path, for simulations.
        _set_clock(game, until)


def _set_clock(game: Game, second: int) -> None:
    if second // 60 != TIME.of(game.world):
        game.put(game.world, TIME, fields.storable(game, second // 60))
    if second % 60 != SECOND.of(game.world):
        game.put(game.world, SECOND, second % 60)


@operation(Effect.WRITES)
def begin_together(game: Game) -> bool:
    """Start collecting simultaneous waits. Return false if that had started already."""
    if is_new := not TOGETHER.is_set(game.world):
        game.put(game.world, TOGETHER, now(game.world))
    return is_new


@operation(Effect.ALL)
def end_together(game: Game) -> None:
    """Let the longest of the simultaneous waits pass, now that everyone has begun."""
    seconds = TOGETHER.of(game.world) - now(game.world)
    game.unset(game.world, TOGETHER)
    if seconds > 0:
        wait(game, ("seconds", seconds))


def _run_clock(game: Game, until: int) -> None:
    """Go from each moment at which something is due to the next.

    A rule that did nothing would do nothing again, so it is passed over until something changes.
    """
    world = game.world
    idle: set[BoundRule] = set()
    while (second := now(world)) < until:
        repeating = _schedule(game, second, until)
        moments = [until, *(due for bound, due, _ in repeating if bound not in idle)]
        moments += [t.second for t in TIMERS.of(world) if t.second is not None]
        midnight = second - second % SECONDS["day"] + SECONDS["day"]
        moments += [midnight] * bool(_DAILY.of(world))
        game.spend_steps(len(moments))
        second = max(min(moments), second + 1)
        _set_clock(game, second)
        if second >= midnight and _DAILY.is_set(world):
            resets.reset(game, "day")
            idle.clear()
        for bound, due, period in repeating:
            if (second - due) % period == 0 and bound not in idle:
                _repeat(game, bound, idle)
        mark = len(game.journal)
        timers.fire_on_time(game)
        timers.review(game)
        if len(game.journal) > mark:
            idle.clear()


def _repeat(game: Game, bound: BoundRule, idle: set[BoundRule]) -> None:
    """Run an `every` rule, and note which rules are idle after it."""
    told = game.trace.current.children if game.trace else []
    mark, told_before = len(game.journal), len(told)
    differed, game.may_differ = game.may_differ, False
    game.run_hooks([(game.functions[bound[0].function], bound[1])], None)
    timers.review(game)
    new_steps = (step for top in told[told_before:] for step in top.walk())
    if _has_changed(game, mark):
        idle.clear()
    elif not game.may_differ and all(step.kind in _UNNARRATED for step in new_steps):
        idle.add(bound)
    game.may_differ |= differed


def _has_changed(game: Game, mark: int) -> bool:
    before = game.overwritten(mark)
    return any(thing.data.get(key, ABSENT) != old for (thing, key), old in before.items())


def _schedule(game: Game, second: int, until: int) -> list[tuple[BoundRule, int, int]]:
    """Return the `every` rules that are due by `until`, each with its next time and its period."""
    stage = game.stages.get("every")
    repeats = []
    for bound in stage.listeners if stage is not None else ():
        rule, this = bound
        data = this.data if this else {}
        if DORMANT.key in data and is_dormant(bound):
            continue
        period = operator.index(game.functions[rule.period or ""](this))
        if period < 1:
            raise refusal("`every` needs a time of at least a second.", span=rule.header)
        since = (data.get(SINCE.key) or 0) * 60 + data.get(SECOND.key, 0)
        if (due := second + period - (second - since) % period) <= until:
            repeats.append((bound, due, period))
    return sorted(repeats, key=lambda repeat: running_order(repeat[0]))
