"""Setting and running timers: `later` blocks, and the expiry of things given for a while.

A duration becomes an owner, a moment and a due count: "2 turns" is due at `end turn`, when the
owner's count of turns is 2 higher. `turns` and `calendar` call `fire_due` as each moment passes.
A thing may have several timers that cannot be compared, and ends when the last has fired. A `while`
timer has no moment: `review` runs its test after each event and command.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import attrs

from ccdsl.engine.bookkeeping import (
    ACTIVE,
    DEPARTED,
    LIVE,
    ROUND,
    ROUNDS,
    TIME,
    TIMED_BY,
    TIMERS,
    TURNS,
    WATCHES,
    Deferred,
    Timer,
)
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import ending, fields, schedule
from ccdsl.engine.things import Duration, Thing
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import Error, Refusal, refusal


def _place(game: Game, when: Duration, subject: Thing | None) -> tuple[Thing, str, int]:
    """Return the owner, the moment and the due count of a timer with this duration."""
    name, detail = when
    world, active = game.world, ACTIVE.of(game.world)
    in_round = bool(ROUND.of(world)) and game.phase not in ("start encounter", "end round")
    this_round = ROUNDS.of(world) + (not in_round)
    if name == "minutes":
        return world, "time", TIME.of(world) + operator.index(detail)
    if name == "turns" and (whose := subject or active):
        return whose, "end turn", TURNS.of(whose) + operator.index(detail)
    if name == "rounds" and active:
        # When the order comes back to this place, everyone has had that many turns.
        return active, "after start turn", TURNS.of(active) + operator.index(detail)
    if name in ("turns", "rounds"):
        return world, "end round", this_round + operator.index(detail) - 1
    edge, *following, period = name.split()
    if period == "turn":
        whose = detail or (active if edge == "end" else None)
        if whose is None:
            return world, f"{edge} turn", 0
        is_now = edge == "end" and not following and whose is active and game.phase != "end turn"
        return whose, f"{edge} turn", TURNS.of(whose) + (not is_now)
    if name == "start round" or name == "start next round":
        return world, "start round", ROUNDS.of(world) + 1
    if period == "round":
        return world, "end round", this_round + (in_round and bool(following))
    return world, f"{edge} encounter", 0


def _captured(game: Game, deferred: Deferred) -> Deferred:
    """Freeze the values that a block captures, in a form that can be saved."""
    block, this, seen = deferred
    values = ([None, *v[1:]] if isinstance(v, list) else fields.storable(game, v) for v in seen)
    return block, this, tuple(values)


@operation(Effect.ALL)
def later(game: Game, when: Duration, deferred: Deferred) -> None:
    this = deferred[1]
    schedule.add(
        game, *_place(game, when, this.me if this else None), None, _captured(game, deferred)
    )


def expire_later(game: Game, target: Thing, holder: Thing, lasting: Duration) -> None:
    """Set a thing to expire. Of two timers that can be compared, only the later is kept."""
    if not LIVE.of(target):
        return
    if lasting[0] in ("turns", "rounds", "minutes") and lasting[1] <= 0:
        if not TIMED_BY.is_set(target):
            ending.end(game, target, False)
        return
    test = _captured(game, lasting[1]) if lasting[0] == "while" else None
    owner, moment, due = (game.world, "while", 0) if test else _place(game, lasting, holder)
    for its_owner, earlier in schedule.ends_of(target):
        if (its_owner, earlier.moment, earlier.deferred) == (owner, moment, test):
            if earlier.due >= due:
                game.record("timer set", timer=earlier, keeper=owner)
                return
            schedule.drop(game, owner, earlier)
    game.put(target, TIMED_BY, (*schedule.owners_of(target), owner))
    schedule.add(game, owner, moment, due, target, test)


def runnable(game: Game, deferred: Deferred) -> Callable[..., object]:
    """Return a timer's code, or raise an `Error` if it means nothing under the present rules."""
    block, _, values = deferred
    kept = zip(values, block.captured, strict=True)
    if not all(conforms(game.ruleset, value, of) for value, (_, of) in kept):
        raise refusal("This timer remembers something that the rules no longer have.")
    return game.compile_block(block)


def _run(game: Game, timer: Timer) -> Any:
    assert timer.deferred
    function = None
    try:
        function = runnable(game, timer.deferred)
        return game.run_hooks([(function, timer.deferred[1])], *timer.deferred[2])
    except Error as error:
        if function and not isinstance(error, Refusal):
            raise
        hint = f"This comes from timer {timer.number}; `end timer {timer.number}` drops it."
        first, *rest = error.diagnostics
        if "end timer" not in (first.hint or ""):
            first = attrs.evolve(first, hint=" ".join(filter(None, (first.hint, hint))))
        raise Refusal(first, *rest).with_traceback(error.__traceback__) from None


def fire(game: Game, owner: Thing, timer: Timer) -> None:
    if not schedule.drop(game, owner, timer):
        return  # An earlier timer has ended it.
    if timer.target and TIMED_BY.is_set(timer.target):
        return  # Another of its timers has yet to fire.
    trace = game.trace
    outer = trace and trace.enter("timer", timer=timer)
    if timer.target:
        game.run_hooks([(partial(ending.end, game), timer.target)], False)
    else:
        _run(game, timer)
    if trace and outer:
        trace.leave(outer)


def fire_due(game: Game, owner: Thing, moment: str, count: int) -> None:
    if not TIMERS.is_set(owner):
        return
    due = [t for t in TIMERS.of(owner) if t.moment == moment and t.due <= count]
    for timer in sorted(due, key=_firing_order):
        fire(game, owner, timer)


def _firing_order(timer: Timer) -> tuple[bool, int]:
    """Sort key for timers that fall due together.

    Things expire before other timers at the start of a period, and after them at the end. So one
    that lasts until the end of a turn still applies to whatever else happens at that moment.
    """
    return (timer.target is None) == timer.moment.startswith("start"), timer.number


def run_out(game: Game) -> None:
    """Fire every turn and round timer, since there will be no more turns to wait for."""
    while due := [
        pair for pair in schedule.pending(game) if pair[1].moment.endswith(("turn", "round"))
    ]:
        game.spend_steps(len(game.present))
        for owner, timer in sorted(due, key=lambda pair: pair[1].target is not None):
            fire(game, owner, timer)
    game.unset(game.world, DEPARTED)


@helper(Effect.READS)
def has_left(thing: Thing | None) -> bool:
    """Tell whether a creature, or the holder of a thing, is no longer at the table."""
    return bool(thing and thing.me and not LIVE.of(thing.me))


@operation(Effect.ALL)
def review(game: Game) -> None:
    """End whatever was given `while` something that is no longer so."""
    if WATCHES.key in game.busy:
        return
    game.busy.add(WATCHES.key)
    try:
        lapsed = True
        while lapsed:
            lapsed, passed = False, None
            for watch in WATCHES.of(game.world):
                if watch.deferred == passed or _run(game, watch):  # Many often share one test.
                    passed = watch.deferred
                else:
                    fire(game, game.world, watch)
                    lapsed, passed = True, None
    finally:
        game.busy.discard(WATCHES.key)


@operation(Effect.ALL)
def end_timer(game: Game, number: int) -> None:
    """Drop a timer without running its block. What it was timing ends now."""
    found = [pair for pair in schedule.pending(game) if pair[1].number == number]
    if not found:
        raise refusal(f"There is no timer {number}.", "`show` lists the timers.")
    owner, timer = found[0]
    game.record("timer ended", timer=timer)
    if timer.target:
        for its_owner, each in schedule.ends_of(timer.target):
            fire(game, its_owner, each)
    else:
        schedule.drop(game, owner, timer)
