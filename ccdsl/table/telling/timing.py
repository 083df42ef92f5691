"""Durations and timers, in words."""

from __future__ import annotations

from collections.abc import Sequence

from ccdsl.engine.bookkeeping import ROUNDS, TURNS, Timer, now
from ccdsl.engine.game import Game
from ccdsl.engine.state.ending import due_back
from ccdsl.engine.state.schedule import combined, ends_of
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import SECONDS
from ccdsl.names import counted
from ccdsl.table.telling.endings import command_words, ending_words


def duration(seconds: int) -> str:
    parts = []
    for unit in ("day", "hour", "minute", "second"):
        count, seconds = divmod(seconds, SECONDS[unit])
        if count:
            parts.append(counted(count, unit))
    return " ".join(parts) or "0 minutes"


def _moment(game: Game, owner: Thing, timer: Timer) -> str:
    *_, edge, period = timer.moment.split()
    if period == "encounter":
        return f"the {edge} of the encounter"
    if period == "round":
        whose, ahead = "the", timer.due - ROUNDS.of(game.world)
    elif owner is game.world:
        whose, ahead = "the", 1
    else:
        whose, ahead = f"{owner.name}'s", timer.due - TURNS.of(owner)
    if ahead > 1 and timer.moment == "after start turn":
        return f"{whose} turn in {counted(ahead, 'round')}"
    if ahead > 1:
        return f"the {edge} of {whose} {period}, {counted(ahead, period)} from now"
    return f"the {edge} of {whose} {'next ' if ahead == 1 else ''}{period}"


def when(game: Game, together: Sequence[tuple[Thing, Timer]]) -> str:
    """Say how long one giving lasts, or when a block will run."""
    ends, tests = (
        [_when(game, *pair) for pair in together if (pair[1].moment == "while") == is_test]
        for is_test in (False, True)
    )
    words = ", ".join(filter(None, (" or ".join(ends), " and ".join(tests))))
    target = together[0][1].target
    if target and len(combined(ends_of(target))) > 1:
        words += " at least"
    if target and (back := due_back(target)):
        words += f", and then {back.name} comes back"
    return words


def _when(game: Game, owner: Thing, timer: Timer) -> str:
    if timer.is_watch and timer.deferred:
        return ending_words(game, timer.deferred)
    if timer.second is not None:
        return f"{'for' if timer.target else 'in'} {duration(timer.second - now(game.world))}"
    return f"{'until' if timer.target else 'at'} {_moment(game, owner, timer)}"


def subject(game: Game, timer: Timer) -> str:
    """Say what a timer is about."""
    if timer.target or not timer.deferred:
        return timer.target.held_name if timer.target else "nothing"
    block, this, _ = timer.deferred
    if this:
        return this.held_name
    return block.rule or command_words(game, timer.deferred)
