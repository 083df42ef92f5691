"""Things that happen later. A timer is kept by the creature whose turn it awaits, or the world."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import attrs

from ccdsl.check.model import BlockDef
from ccdsl.engine import fields, giving
from ccdsl.engine.conformance import conforms
from ccdsl.engine.registry import operation
from ccdsl.engine.things import DEPARTED, LIVE, TIMERS, TURNS, WATCHES, Thing
from ccdsl.errors import Error, Refusal, refusal

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

KEEPER = "@timed by"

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


def _set(
    game: Game, keeper: Thing, moment: str, due: int, gift: Thing | None, deferred: Deferred | None
) -> Timer:
    number = game.world.data.get("@timer count", 0) + 1
    game.write(game.world, "@timer count", number)
    if deferred:
        values = tuple(
            [None, *v[1:]] if isinstance(v, list) else fields.storable(game, v) for v in deferred[2]
        )
        deferred = (deferred[0], deferred[1], values)
    timer = Timer(number, moment, due, gift, deferred)
    key = WATCHES if moment == "while" else TIMERS
    game.spend_steps(len(kept := keeper.data.get(key, ())) // 10 + 1)
    game.write(keeper, key, (*kept, timer))
    remember_if_awaited(game, keeper)
    game.record("timer set", timer=timer, keeper=keeper)
    return timer


@operation
def later(game: Game, when: tuple[str, Any], deferred: Deferred) -> None:
    this = deferred[1]
    _set(game, *_place(game, when, this.me if this else None), None, deferred)


def expire_later(game: Game, gift: Thing, holder: Thing, lasting: tuple[str, Any]) -> None:
    if not gift.data[LIVE]:
        return
    if lasting[0] in ("turns", "rounds", "minutes") and lasting[1] <= 0:
        giving.end(game, gift, False)
    elif lasting[0] == "while":
        game.write(gift, KEEPER, game.world)
        _set(game, game.world, "while", 0, gift, lasting[1])
    else:
        keeper, moment, due = _place(game, lasting, holder)
        game.write(gift, KEEPER, keeper)
        _set(game, keeper, moment, due, gift, None)


def _drop(game: Game, keeper: Thing, unwanted: Callable[[Timer], bool]) -> bool:
    for key in (TIMERS, WATCHES):
        kept = keeper.data.get(key, ())
        rest = tuple(timer for timer in kept if not unwanted(timer))
        if len(rest) < len(kept):
            game.spend_steps(len(kept) // 10)
            game.write(keeper, key, rest)
            if key == TIMERS and not rest:
                game.erase(keeper, key)
            return True
    return False


def keep_forever(game: Game, gift: Thing) -> None:
    """Drop the timer that would end a gift, if it has one."""
    if keeper := gift.data.get(KEEPER):
        game.erase(gift, KEEPER)
        _drop(game, keeper, lambda timer: timer.gift is gift)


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
    if not _drop(game, keeper, lambda each: each is timer):
        return  # An earlier timer has ended it.
    trace = game.trace
    outer = trace and trace.enter("timer", timer=timer)
    if timer.gift:
        game.erase(timer.gift, KEEPER)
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


@operation
def review(game: Game) -> None:
    """End whatever was given `while` something that is no longer so."""
    if WATCHES in game.busy:
        return
    game.busy.add(WATCHES)
    try:
        lapsed = True
        while lapsed:
            lapsed = False
            for watch in game.world.data[WATCHES]:
                if not _run(game, watch):
                    ring(game, game.world, watch)
                    lapsed = True
    finally:
        game.busy.discard(WATCHES)


@operation
def end_timer(game: Game, number: int) -> None:
    """Drop a timer without running its block. What it was timing ends now."""
    found = [pair for pair in pending(game) if pair[1].number == number]
    if not found:
        raise refusal(f"There is no timer {number}.", "`show` lists the timers.")
    keeper, timer = found[0]
    game.record("timer ended", timer=timer)
    if timer.gift:
        ring(game, keeper, timer)
    else:
        _drop(game, keeper, lambda each: each is timer)
