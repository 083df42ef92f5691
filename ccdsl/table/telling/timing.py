"""Durations and timers, in words."""

from __future__ import annotations

from ccdsl.engine.bookkeeping import ROUNDS, TIME, TURNS, Timer
from ccdsl.engine.game import Game
from ccdsl.engine.state.ending import due_back
from ccdsl.engine.state.schedule import owners_of
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import MINUTES
from ccdsl.names import counted


def duration(minutes: int) -> str:
    parts = []
    for unit in ("day", "hour", "minute"):
        count, minutes = divmod(minutes, MINUTES[unit])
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


def when(game: Game, owner: Thing, timer: Timer) -> str:
    """Say how long a timed effect lasts, or when its block will run."""
    if timer.moment == "while" and timer.deferred:
        words = f"while {timer.deferred[0].text}"
    elif timer.moment == "time":
        words = f"{'for' if timer.target else 'in'} {duration(timer.due - TIME.of(game.world))}"
    else:
        words = f"{'until' if timer.target else 'at'} {_moment(game, owner, timer)}"
    if timer.target and len(owners_of(timer.target)) > 1:
        words += " at least"
    if timer.target and (back := due_back(timer.target)):
        words += f", and then {back.name} comes back"
    return words


def subject(timer: Timer) -> str:
    """Say what a timer is about."""
    if timer.target or not timer.deferred:
        return timer.target.held_name if timer.target else "nothing"
    block, this, _ = timer.deferred
    if this:
        return this.held_name
    return block.rule or " ".join(block.text.partition(":")[2].split())
