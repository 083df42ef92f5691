"""Game time: `wait`, the time that rounds take, `every` and days."""

from __future__ import annotations

from operator import index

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
from ccdsl.engine.stages import BoundRule, Stage, is_dormant, running_order
from ccdsl.engine.state import fields, resets
from ccdsl.engine.things import Duration
from ccdsl.engine.time import timers
from ccdsl.engine.trace import Step
from ccdsl.errors import refusal
from ccdsl.model.ruleset import SECONDS

_DAILY, _DAY = RESETS["day"], SECONDS["day"]
_DORMANT, _SINCE, _SECOND = DORMANT.key, SINCE.key, SECOND.key
_UNNARRATED = {"rule", "passed over", "event", "field", "modifier", "change", "shared"}


@operation(Effect.READS)
def clock(game: Game) -> int:
    game.may_differ = True
    return TIME.of(game.world)


@operation(Effect.ALL)
def wait(game: Game, duration: Duration, together: bool = False) -> None:
    unit, amount = duration[0], index(duration[1])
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
    game.phase = "clock"
    _run_clock(game, now(game.world) + length)


def _set_clock(game: Game, second: int) -> None:
    world = game.world
    if second // 60 != world.data[TIME.key]:
        game.put(world, TIME, fields.storable(game, second // 60))
    if second % 60 != world.data.get(SECOND.key, 0):
        game.put(world, SECOND, second % 60)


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
    world, stage = game.world, game.stages.get("every")
    idle: set[BoundRule] = set()
    while (second := now(world)) < until:
        repeating = _schedule(game, stage, second, until) if stage is not None else []
        midnight = second - second % _DAY + _DAY
        moments = [midnight] if world.data.get(_DAILY.key) else []
        for bound, due, _ in repeating:
            moments += [due] * (bound not in idle)
        for timer in world.data.get(TIMERS.key, ()):
            moments += [at] if (at := timer.second) is not None else []
        if not (repeating or world.data[WATCHES.key] or min(moments, default=until + 1) <= until):
            _set_clock(game, until)
            return
        game.spend_steps(len(moments) + 1)
        second = max(min([until, *moments]), second + 1)
        _set_clock(game, second)
        if second >= midnight and _DAILY.is_set(world):
            resets.reset(game, "day")
            idle.clear()
        for bound, due, period in repeating:
            if (second - due) % period == 0 and bound not in idle:
                _repeat(game, bound, idle)
        mark = len(game.journal)
        if TIMERS.key in world.data:
            timers.fire_on_time(game)
        if world.data[WATCHES.key]:
            timers.review(game)
        if len(game.journal) > mark:
            idle.clear()


def _repeat(game: Game, bound: BoundRule, idle: set[BoundRule]) -> None:
    """Run an `every` rule, and note which rules are idle after it."""
    told = game.trace.current.children if game.trace else []
    mark, told_before = len(game.journal), len(told)
    differed, game.may_differ = game.may_differ, False
    game.run_hooks([(game.functions[bound[0].function], bound[1])], None)
    if game.world.data[WATCHES.key]:
        timers.review(game)
    if len(game.journal) > mark and _has_changed(game, mark):
        idle.clear()
    elif not (game.may_differ or (game.trace and _is_narrated(told[told_before:]))):
        idle.add(bound)
    game.may_differ |= differed


def _is_narrated(steps: list[Step]) -> bool:
    return any(step.kind not in _UNNARRATED for top in steps for step in top.walk())


def _has_changed(game: Game, mark: int) -> bool:
    before = game.overwritten(mark)
    return any(thing.data.get(key, ABSENT) != old for (thing, key), old in before.items())


def _schedule(
    game: Game, stage: Stage, second: int, until: int
) -> list[tuple[BoundRule, int, int]]:
    """Return the `every` rules that are due by `until`, each with its next time and its period."""
    repeats, functions, span = [], game.functions, until - second
    for rule, this in stage.listeners:
        data = this.data if this else {}
        if _DORMANT in data and is_dormant((rule, this)):
            continue
        if (period := index(functions[rule.period or ""](this))) < 1:
            raise refusal("`every` needs a time of at least a second.", span=rule.header)
        since = (data.get(_SINCE) or 0) * 60 + data.get(_SECOND, 0)
        if (left := (since - second) % period or period) <= span:
            repeats.append(((rule, this), second + left, period))
    if len(repeats) > 1:
        repeats.sort(key=lambda repeat: running_order(repeat[0]))
    return repeats
