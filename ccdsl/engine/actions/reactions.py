"""Reactions: what rules do in answer to a command. One that cannot happen is taken back alone."""

from __future__ import annotations

from typing import Any

from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.stages import Hook
from ccdsl.engine.things import LIVE_KEY, Event, Thing
from ccdsl.engine.trace import Step
from ccdsl.errors import Impossible
from ccdsl.model.ruleset import OUT

ACTION = "@action"  # Among an action's steps, its own name and its doer.

# Both are plain tuples, since fights make a great many of them.
# The length of the journal, the phase, and the step of the trace with its number of children.
Checkpoint = tuple[int, str, Step | None, int]
# Who reacts, and from where. Events are not journalled, so it also has those under way, copies of
# their values, and the action's steps.
Reaction = tuple[Thing | None, Checkpoint, list[Event], list[Event], dict[str, Event | None]]


@operation(Effect.READS)
def checkpoint(game: Game) -> Checkpoint:
    if trace := game.trace:
        return len(game.journal), game.phase, trace.current, len(trace.current.children)
    return len(game.journal), game.phase, None, 0


def take_back(game: Game, start: Checkpoint) -> None:
    writes, phase, step, children = start
    game.rollback(writes)
    game.phase = phase
    if game.trace and step:
        game.trace.current = step
        del step.children[children:]


@operation(Effect.READS)
def begin_reaction(game: Game, who: Thing | None, event: Event | None) -> Reaction | None:
    """Save a checkpoint. Return none for the command's own doer, who is not reacting."""
    return None if who is not None and who is game.doer else mark(game, who, event)


def mark(game: Game, who: Thing | None, event: Event | None) -> Reaction:
    events = [*filter(None, (event, *game.running.values()))]
    return who, checkpoint(game), events, [*map(list.copy, events)], game.action_steps.copy()


def restore(game: Game, reaction: Reaction) -> None:
    _, start, events, copies, action_steps = reaction
    take_back(game, start)
    for event, values in zip(events, copies, strict=True):
        event[:] = values
    game.action_steps.clear()
    game.action_steps.update(action_steps)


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
        if cause.by is None or cause.by is not reaction[0] or cause.depth <= game.depth:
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


@operation(Effect.ALL)
def interrupts(
    game: Game, hooks: tuple[Hook, ...], start: int, event: Event, by: Thing | None
) -> bool:
    """Run `before` rules. One may cancel the event, or end the action by putting its doer out."""
    action, journal = game.action_steps.get(ACTION), game.journal
    able = by if by and action and by is action[1] and by.data[LIVE_KEY] else None
    if able and (is_out := game.readers[OUT][able.shape])(able):
        able = None
    writes = len(journal)
    for hook, this in hooks[start:]:
        if hook(this, event):
            return True
        if writes != len(journal) and able:
            if is_out(able) or not able.data[LIVE_KEY]:
                reason = f"{able.name}'s `{action and action[0]}` ends there"
                game.record("forbidden", reason=reason)
                raise CancelAction(None, game.depth)
            writes = len(journal)
    return False
