"""The pending timers: adding, listing and dropping them. `time.timers` runs them.

A timer is stored on its owner, which is the creature whose turn it waits for, or else the world.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ccdsl.engine.bookkeeping import (
    DEPARTED,
    LIVE,
    TIMED_BY,
    TIMER_COUNT,
    TIMERS,
    WATCHES,
    Deferred,
    Timer,
)
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing, things_in


def add(
    game: Game,
    owner: Thing,
    moment: str,
    due: int,
    target: Thing | None,
    deferred: Deferred | None,
    place: int = 0,
) -> Timer:
    number = game.world.data.get(TIMER_COUNT.key, 0) + 1
    game.put(game.world, TIMER_COUNT, number)
    return keep(game, owner, Timer(number, moment, due, target, deferred, place))


def keep(game: Game, owner: Thing, timer: Timer) -> Timer:
    key = WATCHES if timer.is_watch else TIMERS
    game.spend_steps(len(kept := key.of(owner)) // 10 + 1)
    game.put(owner, key, (*kept, timer))
    if key is WATCHES:
        game.memos.lasting.clear()
        game.memos.unawaited.clear()
    if target := timer.target:
        owners = owners_of(target) if TIMED_BY.key in target.data else ()
        game.put(target, TIMED_BY, (*owners, owner))
    if not (owner.takes_turns or owner is game.world):
        remember_if_awaited(game, owner)
    return timer


def owners_of(target: Thing) -> Sequence[Thing]:
    return things_in(TIMED_BY.of(target))  # A format 1 save may hold one owner, not a list.


def ends_of(target: Thing) -> list[tuple[Thing, Timer]]:
    """Return the timers that would end a thing, each with its owner."""
    return [
        (owner, timer)
        for owner in dict.fromkeys(owners_of(target))
        for key in (TIMERS, WATCHES)
        for timer in key.of(owner)
        if timer.target is target
    ]


def combined(timers: Iterable[tuple[Thing, Timer]]) -> list[list[tuple[Thing, Timer]]]:
    """Group timers by the statement that set them."""
    groups: dict[int, list[tuple[Thing, Timer]]] = {}
    for owner, timer in sorted(timers, key=lambda pair: pair[1].number):
        groups.setdefault(timer.lead, []).append((owner, timer))
    return list(groups.values())


def drop(game: Game, owner: Thing, timer: Timer) -> bool:
    key = WATCHES if timer.is_watch else TIMERS
    kept = key.of(owner)
    rest = tuple([each for each in kept if each is not timer])
    if len(rest) == len(kept):
        return False
    if rest or key is WATCHES:
        game.spend_steps(len(kept) // 10)
        game.put(owner, key, rest)
    else:
        game.erase(owner, key.key)
    if timer.target and owner in (owners := list(owners_of(timer.target))):
        owners.remove(owner)
        game.put_or_unset(timer.target, TIMED_BY, tuple(owners))
    return True


def cancel_expiry(game: Game, target: Thing) -> None:
    """Drop the timers that would end a thing, if it has any."""
    if TIMED_BY.is_set(target):
        for owner, timer in ends_of(target):
            drop(game, owner, timer)
        game.unset(target, TIMED_BY)  # `ends_of` misses a parked `while` timer.


def remember_if_awaited(game: Game, creature: Thing) -> None:
    """Keep a removed creature's place in the turn order while it still owns timers."""
    departed = DEPARTED.of(game.world)
    if not LIVE.of(creature) and TIMERS.of(creature) and creature not in departed:
        game.put(game.world, DEPARTED, (*departed, creature))
        game.memos.ranked.clear()


def pending(game: Game) -> list[tuple[Thing, Timer]]:
    """Return every timer with its owner, oldest first."""
    owners = (game.world, *game.creatures(), *DEPARTED.of(game.world))
    kept = [(owner, t) for owner in owners for t in TIMERS.of(owner)]
    kept += [(game.world, watch) for watch in WATCHES.of(game.world)]
    return sorted(kept, key=lambda pair: pair[1].number)
