"""Setting and running timers: `later` blocks, and the expiry of things given for a while.

A duration becomes an owner, a moment and a due count: "2 turns" is due at `end turn`, when the
owner's count of turns is 2 higher. `turns` and `calendar` call `fire_due` as each moment passes.
Endings that are combined in one `give` are a timer each, and the first to fire drops the rest. A
thing that was given several times ends when no timer is left. `review` runs the test of a `while`
after each event and command, and `end_awaiting` that of an `until` after each event.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial

import attrs

from ccdsl.engine.bookkeeping import (
    ACTED,
    ACTIVE,
    DEPARTED,
    LIVE,
    ROUND,
    ROUNDS,
    TIMED_BY,
    TIMERS,
    TURNS,
    WATCHES,
    Deferred,
    Timer,
    now,
)
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import ending, fields, schedule
from ccdsl.engine.things import Duration, Event, Thing
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import Error, Refusal, refusal

_COUNTED = ("turns", "rounds", "seconds")
_BETWEEN_ROUNDS = ("start encounter", "end round", "clock")
_Ending = tuple[Thing, str, int, Deferred | None]  # A timer's owner, moment, due count and test.


def round_length(game: Game) -> int:
    """Return the seconds that a round takes, which are 0 unless the game says otherwise."""
    function = game.ruleset.round_length
    return max(operator.index(game.functions[function]()), 0) if function else 0


def _place(game: Game, when: Duration, subject: Thing | None) -> tuple[Thing, str, int]:
    """Return the owner, the moment and the due count of a timer with this duration."""
    name, detail = when
    world, active = game.world, game.world.data[ACTIVE.key]
    if name == "rounds" and not active and (length := round_length(game)):
        name, detail = "seconds", detail * length
    if name == "seconds":
        # The round that is ending is over, although the clock has yet to count it.
        uncounted = round_length(game) if game.phase == "end round" else 0
        return world, "clock", now(world) + uncounted + operator.index(detail)
    if name == "turns" and (whose := subject or active):
        return whose, "end turn", TURNS.of(whose) + operator.index(detail)
    if name == "rounds" and active:
        # When the order comes back to this place, everyone has had that many turns.
        return active, "after start turn", TURNS.of(active) + operator.index(detail)
    in_round = bool(world.data[ROUND.key]) and game.phase not in _BETWEEN_ROUNDS
    this_round = world.data[ROUNDS.key] + (not in_round)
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
    owner, moment, due = _place(game, when, this.me if this else None)
    timer = schedule.add(game, owner, moment, due, None, _captured(game, deferred))
    game.record("timer set", timer=timer, together=[(owner, timer)])


def _ending(game: Game, when: Duration, holder: Thing | None) -> _Ending:
    if when[0] in ("while", "until"):
        return game.world, when[0], 0, _captured(game, when[1])
    return *_place(game, when, holder), None


def _ending_of(owner: Thing, timer: Timer) -> _Ending:
    if timer.second is not None:
        return owner, "clock", timer.second, None
    return owner, timer.moment, timer.due, timer.deferred


def _outlasts(these: list[_Ending], those: list[_Ending]) -> bool:
    """Tell whether the first of these endings is sure to come no sooner than the first of those."""
    return all(
        any((o, m, t) == (owner, moment, test) and d <= due for o, m, d, t in those)
        for owner, moment, due, test in these
    )


def expire_later(
    game: Game, target: Thing, holder: Thing | None, lasting: Sequence[Duration]
) -> None:
    """Set a thing to expire. Of two givings that can be compared, only the longer is kept."""
    if not target.data.get(LIVE.key):
        return
    is_timed = TIMED_BY.key in target.data
    for unit, amount in lasting:
        if unit in _COUNTED and amount <= 0:
            if not is_timed:
                ending.end(game, target, False)
            return
    endings = [_ending(game, each, holder) for each in lasting]
    for group in schedule.combined(schedule.ends_of(target)) if is_timed else ():
        earlier = [_ending_of(*pair) for pair in group]
        # An earlier `until` may be about to end with the very event that has renewed it.
        if _outlasts(earlier, endings) and all(timer.moment != "until" for _, timer in group):
            game.record("timer set", timer=group[0][1], together=group)
            return
        if _outlasts(endings, earlier):
            for pair in group:
                schedule.drop(game, *pair)
    group = [
        (owner, schedule.add(game, owner, moment, due, target, test, place))
        for place, (owner, moment, due, test) in enumerate(endings, int(len(endings) > 1))
    ]
    game.record("timer set", timer=group[0][1], together=group)


def runnable(game: Game, deferred: Deferred) -> Callable[..., object]:
    """Return a timer's code, or raise an `Error` if it means nothing under the present rules."""
    block, _, values = deferred
    kept = zip(values, block.captured, strict=True)
    if not all(conforms(game.ruleset, value, of) for value, (_, of) in kept):
        raise refusal("This timer remembers something that the rules no longer have.")
    return game.compile_block(block)


def _blamed(timer: Timer, error: Error) -> Refusal:
    hint = f"This comes from timer {timer.number}; `end timer {timer.number}` drops it."
    first, *rest = error.diagnostics
    if "end timer" not in (first.hint or ""):
        first = attrs.evolve(first, hint=" ".join(filter(None, (first.hint, hint))))
    return Refusal(first, *rest).with_traceback(error.__traceback__)


def _code(game: Game, timer: Timer) -> Callable[..., object]:
    assert timer.deferred
    try:
        return runnable(game, timer.deferred)
    except Error as error:
        raise _blamed(timer, error) from None


def _run(game: Game, timer: Timer) -> None:
    assert timer.deferred
    function, (_, this, seen) = _code(game, timer), timer.deferred
    try:
        game.run_hooks([(function, this)], *seen)
    except Refusal as refused:
        raise _blamed(timer, refused) from None


def _is_met(game: Game, watch: Timer) -> object:
    """Run the test of a `while` or an `until`. It is kept ready, as it runs after every event."""
    known = game.watch_tests.get(watch.number)
    if not known or known[0] is not watch:
        assert watch.deferred
        _, this, seen = watch.deferred
        known = game.watch_tests[watch.number] = watch, partial(_code(game, watch), this, *seen)
    game.steps -= 1
    try:
        return known[1]()
    except Refusal as refused:
        raise _blamed(watch, refused) from None


def fire(game: Game, owner: Thing, timer: Timer) -> None:
    if not schedule.drop(game, owner, timer):
        return  # An earlier timer has ended it.
    if timer.target and timer.place:
        others = schedule.ends_of(timer.target)
        if all(each.lead == timer.lead for _, each in others):
            schedule.cancel_expiry(game, timer.target)
        for its_owner, each in others:
            if each.lead == timer.lead:
                schedule.drop(game, its_owner, each)
    if timer.target and TIMED_BY.key in timer.target.data:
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
    due = []
    for timer in owner.data.get(TIMERS.key, ()):
        if timer.moment == moment and timer.due <= count:
            due.append(timer)
    if due:
        _fire_all(game, owner, due)


def fire_on_time(game: Game) -> None:
    second = now(game.world)
    if due := [t for t in TIMERS.of(game.world) if (at := t.second) is not None and at <= second]:
        _fire_all(game, game.world, due)


def _fire_all(game: Game, owner: Thing, due: list[Timer]) -> None:
    for timer in sorted(due, key=_firing_order) if due[1:] else due:
        fire(game, owner, timer)


def _firing_order(timer: Timer) -> tuple[bool, int]:
    """Sort key for timers that fall due together.

    Things expire before other timers at the start of a period, and after them at the end. So one
    that lasts until the end of a turn still applies to whatever else happens at that moment.
    """
    return (timer.target is None) == timer.moment.startswith("start"), timer.number


def put_rounds_on_clock(game: Game) -> None:
    """As an encounter finishes, turn the whole rounds that each timer has left into time."""
    world, length = game.world, round_length(game)
    for owner, timer in schedule.pending(game) if length else ():
        is_yet_to_act = ACTED.of(owner) != ROUNDS.of(world)
        left = timer.due - TURNS.of(owner) - 1 - is_yet_to_act
        if timer.moment == "after start turn" and left > 0:
            schedule.drop(game, owner, timer)
            due = now(world) + left * length
            schedule.keep(game, world, attrs.evolve(timer, moment="clock", due=due))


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
    """Tell whether a creature, the holder of a thing, or scenery is no longer at the table."""
    if thing is None or thing.takes_turns:
        return False
    return bool(thing.me or thing.is_in_scene) and not LIVE.of(thing.me or thing)


@operation(Effect.ALL)
def review(game: Game) -> None:
    """End whatever was given `while` something that is no longer so."""
    if game.memos.lasting or WATCHES.key in game.busy:
        return
    game.busy.add(WATCHES.key)
    try:
        lapsed = True
        while lapsed:
            lapsed, passed = False, None
            for watch in game.world.data[WATCHES.key]:
                if watch.moment == "until":
                    continue
                if watch.deferred == passed or _is_met(game, watch):  # Many share one test.
                    passed = watch.deferred
                else:
                    fire(game, game.world, watch)
                    lapsed, passed = True, None
    finally:
        game.busy.discard(WATCHES.key)
    tests = (w.deferred[0] for w in WATCHES.of(game.world) if w.deferred and w.moment == "while")
    game.memos.lasting.hold(game.ruleset.blocks.get(test, "typed") for test in tests)


@operation(Effect.READS)
def just_ended(game: Game, name: str) -> Event | None:
    return game.just_ended.get(name)


@operation(Effect.ALL)
def end_awaiting(game: Game, watches: tuple[Timer, ...], name: str, event: Event) -> None:
    """End what lasts `until` this event. `watches` are those that were set before it began."""
    for watch in watches:
        if watch.moment == "until" and watch in WATCHES.of(game.world):
            game.just_ended = {name: event}
            if _is_met(game, watch):
                fire(game, game.world, watch)
    if all(watch.moment != "until" for watch in WATCHES.of(game.world)):
        game.memos.unawaited.hold(())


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
