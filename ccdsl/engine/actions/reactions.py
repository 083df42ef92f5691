"""Reactions: what rules do in answer to a command. One that cannot happen is taken back alone."""

from __future__ import annotations

from typing import Any, NamedTuple

from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import Hook
from ccdsl.engine.things import LIVE_KEY, Event, Thing
from ccdsl.engine.trace import Step
from ccdsl.errors import Impossible
from ccdsl.model.ruleset import OUT

ACTION = "@action"  # Among an action's steps, its own name and its doer.


class Checkpoint(NamedTuple):
    writes: int
    step: Step | None
    children: int
    phase: str


class Reaction(NamedTuple):
    """Events are not journalled, so the values of those under way are copied here."""

    who: Thing | None
    start: Checkpoint
    events: list[tuple[Event, Event]]
    action_steps: dict[str, Event | None]


@operation(Effect.READS)
def checkpoint(game: Game) -> Checkpoint:
    step = game.trace.current if game.trace else None
    return Checkpoint(len(game.journal), step, len(step.children) if step else 0, game.phase)


def take_back(game: Game, start: Checkpoint) -> None:
    game.rollback(start.writes)
    game.phase = start.phase
    if game.trace and start.step:
        game.trace.current = start.step
        del start.step.children[start.children :]


@operation(Effect.READS)
def begin_reaction(game: Game, who: Thing | None, event: Event | None) -> Reaction | None:
    """Save a checkpoint. Return none for the command's own doer, who is not reacting."""
    return None if who is not None and who is game.doer else mark(game, who, event)


def mark(game: Game, who: Thing | None, event: Event | None) -> Reaction:
    events = [(each, each[:]) for each in filter(None, (event, *game.running.values()))]
    return Reaction(who, checkpoint(game), events, dict(game.action_steps))


def restore(game: Game, reaction: Reaction) -> None:
    take_back(game, reaction.start)
    for event, values in reaction.events:
        event[:] = values
    game.action_steps.clear()
    game.action_steps.update(reaction.action_steps)


@operation(Effect.ALL)
def abandon(
    game: Game,
    reaction: Reaction | None,
    cause: Impossible | CancelAction,
    may_refuse: bool,
    choice: str | None,
) -> None:
    """End a reaction that cannot go on, or pass the cause up if it concerns the command.

    A rule that `may_refuse` does so with a `require` of its own, but not with one further in.
    """
    if reaction is None:
        raise cause
    if isinstance(cause, CancelAction):
        if cause.by is None or cause.by is not reaction.who or cause.depth <= game.depth:
            raise cause
        return
    if may_refuse and cause.depth == game.depth:
        raise cause
    restore(game, reaction)
    if choice and game.direction:
        game.direction.chosen.discard(choice)
    game.record("forbidden", reason=cause.diagnostics[0].message)


@operation(Effect.ALL)
def react_with(game: Game, function: str, by: int | None, *arguments: Any) -> object:
    """Run an action that a rule sets off. Given `by`, that argument says whose reaction it is."""
    reaction = begin_reaction(game, None if by is None else arguments[by], None)
    try:
        return game.functions[function](*arguments)
    except Impossible as cause:
        abandon(game, reaction, cause, False, None)
    return None


def _can_act(game: Game, creature: Thing) -> bool:
    return creature.data[LIVE_KEY] and not game.readers[OUT][creature.shape](creature)


@operation(Effect.ALL)
def interrupts(game: Game, hooks: tuple[Hook, ...], event: Event, by: Thing | None) -> bool:
    """Run `before` rules. One may cancel the event, or end the action by putting its doer out."""
    action, journal = game.action_steps.get(ACTION), game.journal
    able = by if by and action and by is action[1] and _can_act(game, by) else None
    writes = len(journal)
    for hook, this in hooks:
        if hook(this, event):
            return True
        if able and writes != (writes := len(journal)) and not _can_act(game, able):
            game.record("forbidden", reason=f"{able.name}'s `{action and action[0]}` ends there")
            raise CancelAction(None, game.depth)
    return False
