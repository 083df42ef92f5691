"""Things that happen later. A timer is kept by the creature whose turn it awaits, or the world."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from ccdsl.engine.actions import giving
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import fields
from ccdsl.engine.things import DEPARTED, LIVE, TIMERS, TURNS, WATCHES, Thing, things_in
from ccdsl.engine.values.conformance import conforms
from ccdsl.errors import Error, Refusal, refusal
from ccdsl.model.ruleset import BlockDef

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

KEEPER = "@timed by"  # The keeper of each of a gift's timers. It lasts until the last has rung.

Deferred = tuple[BlockDef, Thing | None, tuple[Any, ...]]


@attrs.frozen
class Timer:
    """At `moment`, once its count reaches `due`, this runs `deferred` or else ends `gift`.

    The moments are `start turn`, `after start turn`, `end turn`, `start round`, `end round`,
    `start encounter`, `end encounter`, `time`, and `while`, for which `deferred` is the test.
    """

    number: int
    moment: str
    due: int
    gift: Thing | None
    deferred: Deferred | None


def _place(game: Game, when: tuple[str, Any], subject: Thing | None) -> tuple[Thing, str, int]:
    """Return who keeps a timer for this moment, the moment's name and its due count."""
    name, detail = when
    world, active = game.world, game.world.data["@active"]
    in_round = bool(world.data["@round"]) and game.phase not in ("start encounter", "end round")
    this_round = world.data["@rounds"] + (not in_round)
    if name == "minutes":
        return world, "time", world.data["@time"] + operator.index(detail)
    if name == "turns" and (whose := subject or active):
        return whose, "end turn", whose.data.get(TURNS, 0) + operator.index(detail)
    if name == "rounds" and active:
        # Back at this place in the order, everyone has had just that many turns.
        return active, "after start turn", active.data[TURNS] + operator.index(detail)
    if name in ("turns", "rounds"):
        return world, "end round", this_round + operator.index(detail) - 1
    edge, *following, period = name.split()
    if period == "turn":
        whose = detail or (active if edge == "end" else None)
        if whose is None:
            return world, f"{edge} turn", 0
        is_now = edge == "end" and not following and whose is active and game.phase != "end turn"
        return whose, f"{edge} turn", whose.data.get(TURNS, 0) + (not is_now)
    if name == "start round" or name == "start next round":
        return world, "start round", world.data["@rounds"] + 1
    if period == "round":
        return world, "end round", this_round + (in_round and bool(following))
    return world, f"{edge} encounter", 0


def _kept(game: Game, deferred: Deferred) -> Deferred:
    """Return a block with the values that it sees as they are now."""
    block, this, seen = deferred
    values = ([None, *v[1:]] if isinstance(v, list) else fields.storable(game, v) for v in seen)
    return block, this, tuple(values)


def _set(
    game: Game, keeper: Thing, moment: str, due: int, gift: Thing | None, deferred: Deferred | None
) -> Timer:
    number = game.world.data.get("@timer count", 0) + 1
    game.write(game.world, "@timer count", number)
    timer = Timer(number, moment, due, gift, deferred)
    key = WATCHES if moment == "while" else TIMERS
    game.spend_steps(len(kept := keeper.data.get(key, ())) // 10 + 1)
    game.write(keeper, key, (*kept, timer))
    remember_if_awaited(game, keeper)
    game.record("timer set", timer=timer, keeper=keeper)
    return timer


@operation(Effect.ALL)
def later(game: Game, when: tuple[str, Any], deferred: Deferred) -> None:
    this = deferred[1]
    _set(game, *_place(game, when, this.me if this else None), None, _kept(game, deferred))


def expire_later(game: Game, gift: Thing, holder: Thing, lasting: tuple[str, Any]) -> None:
    """Set an end for a gift. Of two ends that can be compared, only the later is kept."""
    if not gift.data[LIVE]:
        return
    if lasting[0] in ("turns", "rounds", "minutes") and lasting[1] <= 0:
        if KEEPER not in gift.data:
            giving.end(game, gift, False)
        return
    test = _kept(game, lasting[1]) if lasting[0] == "while" else None
    keeper, moment, due = (game.world, "while", 0) if test else _place(game, lasting, holder)
    for its_keeper, earlier in ends_of(gift):
        if (its_keeper, earlier.moment, earlier.deferred) == (keeper, moment, test):
            if earlier.due >= due:
                game.record("timer set", timer=earlier, keeper=keeper)
                return
            _drop(game, keeper, earlier)
    game.write(gift, KEEPER, (*keepers_of(gift), keeper))
    _set(game, keeper, moment, due, gift, test)


def keepers_of(gift: Thing) -> Sequence[Thing]:
    return things_in(gift.data.get(KEEPER))  # A format 1 save has one keeper, and no list.


def ends_of(gift: Thing) -> list[tuple[Thing, Timer]]:
    """Return the timers that a gift lasts for, each with its keeper."""
    return [
        (keeper, timer)
        for keeper in dict.fromkeys(keepers_of(gift))
        for key in (TIMERS, WATCHES)
        for timer in keeper.data.get(key, ())
        if timer.gift is gift
    ]


def _drop(game: Game, keeper: Thing, timer: Timer) -> bool:
    key = WATCHES if timer.moment == "while" else TIMERS
    kept = keeper.data.get(key, ())
    rest = tuple([each for each in kept if each is not timer])
    if len(rest) == len(kept):
        return False
    game.spend_steps(len(kept) // 10)
    game.write(keeper, key, rest)
    if key == TIMERS and not rest:
        game.erase(keeper, key)
    if timer.gift and keeper in (keepers := list(keepers_of(timer.gift))):
        keepers.remove(keeper)
        game.write(timer.gift, KEEPER, tuple(keepers))
        if not keepers:
            game.erase(timer.gift, KEEPER)
    return True


def keep_forever(game: Game, gift: Thing) -> None:
    """Drop the timers that would end a gift, if it has any."""
    if KEEPER in gift.data:
        for keeper, timer in ends_of(gift):
            _drop(game, keeper, timer)
        game.erase(gift, KEEPER)  # A `while` that is parked is not among its ends.


def remember_if_awaited(game: Game, creature: Thing) -> None:
    departed = game.world.data.get(DEPARTED, ())
    gone = creature is not game.world and not creature.data[LIVE]
    if gone and creature.data.get(TIMERS) and creature not in departed:
        game.write(game.world, DEPARTED, (*departed, creature))


def pending(game: Game) -> list[tuple[Thing, Timer]]:
    """Return every timer with its keeper, oldest first."""
    keepers = (game.world, *game.creatures(), *game.world.data.get(DEPARTED, ()))
    kept = [(keeper, t) for keeper in keepers for t in keeper.data.get(TIMERS, ())]
    kept += [(game.world, watch) for watch in game.world.data[WATCHES]]
    return sorted(kept, key=lambda pair: pair[1].number)


def runnable(game: Game, deferred: Deferred) -> Callable[..., Any]:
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
        hints = (
            " ".join(filter(None, (first.hint, hint)))
            if "end timer" not in (first.hint or "")
            else first.hint
        )
        raise Refusal(attrs.evolve(first, hint=hints), *rest).with_traceback(
            error.__traceback__
        ) from None


def ring(game: Game, keeper: Thing, timer: Timer) -> None:
    if not _drop(game, keeper, timer):
        return  # An earlier timer has ended it.
    if timer.gift and KEEPER in timer.gift.data:
        return  # It has a later end.
    trace = game.trace
    outer = trace and trace.enter("timer", timer=timer)
    if timer.gift:
        game.run_hooks([(partial(giving.end, game), timer.gift)], False)
    else:
        _run(game, timer)
    if trace and outer:
        trace.leave(outer)


def ring_due(game: Game, keeper: Thing, moment: str, count: int) -> None:
    if TIMERS not in keeper.data:
        return
    due = [t for t in keeper.data.get(TIMERS, ()) if t.moment == moment and t.due <= count]
    for timer in sorted(due, key=_ringing_order):
        ring(game, keeper, timer)


def _ringing_order(timer: Timer) -> tuple[bool, int]:
    """What lasts until an end is there for all that happens then; until a start, for none of it."""
    return (timer.gift is None) == timer.moment.startswith("start"), timer.number


def run_out(game: Game) -> None:
    """Ring every turn and round timer, since there will be no more turns to wait for."""
    while due := [pair for pair in pending(game) if pair[1].moment.endswith(("turn", "round"))]:
        game.spend_steps(len(game.present))
        for keeper, timer in sorted(due, key=lambda pair: pair[1].gift is not None):
            ring(game, keeper, timer)
    game.erase(game.world, DEPARTED)


@helper(Effect.READS)
def has_left(thing: Thing | None) -> bool:
    """Tell whether a creature, or the holder of a thing, is no longer at the table."""
    return bool(thing and thing.me and not thing.me.data[LIVE])


@operation(Effect.ALL)
def review(game: Game) -> None:
    """End whatever was given `while` something that is no longer so."""
    if WATCHES in game.busy:
        return
    game.busy.add(WATCHES)
    try:
        lapsed = True
        while lapsed:
            lapsed, passed = False, None
            for watch in game.world.data[WATCHES]:
                if watch.deferred == passed or _run(game, watch):  # Many often share one test.
                    passed = watch.deferred
                else:
                    ring(game, game.world, watch)
                    lapsed, passed = True, None
    finally:
        game.busy.discard(WATCHES)


@operation(Effect.ALL)
def end_timer(game: Game, number: int) -> None:
    """Drop a timer without running its block. What it was timing ends now."""
    found = [pair for pair in pending(game) if pair[1].number == number]
    if not found:
        raise refusal(f"There is no timer {number}.", "`show` lists the timers.")
    keeper, timer = found[0]
    game.record("timer ended", timer=timer)
    if timer.gift:
        for its_keeper, each in ends_of(timer.gift):
            ring(game, its_keeper, each)
    else:
        _drop(game, keeper, timer)
