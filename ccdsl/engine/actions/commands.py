"""What only a command does: directing the next action, showing, asserting, and settling up."""

from __future__ import annotations

from ccdsl.engine.actions import answering
from ccdsl.engine.actions.reactions import Checkpoint, take_back
from ccdsl.engine.bookkeeping import ACTIVE, LIVE, ROUND, VARIABLES, WATCHES
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields, resets, writes
from ccdsl.engine.things import Thing
from ccdsl.engine.time import timers, turns
from ccdsl.engine.values.collections import weighed
from ccdsl.engine.values.texts import text, wording
from ccdsl.errors import Diagnostic, Error, Impossible, Refusal
from ccdsl.model.ruleset import OWN_TURN
from ccdsl.model.types import Type


class Unmet(Error):
    """A failed `expect`."""


@operation(Effect.ALL)
def direct(
    game: Game,
    answers: tuple[tuple[str, object], ...],
    overrules: tuple[tuple[str, str, str, object], ...],
    anyway: bool,
    named: tuple[str, ...],
) -> None:
    answering.expect_answers(game, answers, named)
    direction = answering.direction(game)
    direction.anyway = anyway
    for event, key, operator, value in overrules:
        direction.overrules.setdefault(event, []).append((key, operator, value))


@operation(Effect.ALL)
def settle(game: Game) -> None:
    """Do what falls due between one command and the next."""
    if game.depth:
        return
    game.doer, game.is_doer_assumed = None, False
    world = game.world.data
    if world[WATCHES.key] and not game.memos.lasting:
        timers.review(game)
    if (active := world[ACTIVE.key]) is None or not active.takes_turns:
        if not world[ROUND.key]:
            resets.reset(game, "turn", "round", OWN_TURN)
        elif not LIVE.of(active) if active else game.present:
            turns.pass_turn(game)
    if (
        (game.watched_fields and (game.unreviewed or game.ruleset.has_unsettled_modifiers))
        or (game.has_dormancy_tests and game.with_rivals())
        or game.ruleset.has_unsettled_bounds
    ):
        writes.settle(game)
    if game.trace:
        if game.direction:
            _note_unused(game)
        game.settled_steps = len(game.trace.current.children)
    game.direction = None
    game.settled = len(game.journal)


def forget_unsettled(game: Game, start: Checkpoint) -> None:
    """Drop what was told and directed since the last `settle`, once that has been rolled back."""
    _, phase, step, _ = start
    take_back(game, (game.settled, phase, step, game.settled_steps))
    game.direction, game.doer, game.is_doer_assumed = None, None, False


def _note_unused(game: Game) -> None:
    told = answering.direction(game)
    for name, answers in told.answers.items():
        is_offer = all(choice.form == "offer" for choice in game.ruleset.choices[name])
        if is_offer and answers[0] and name not in told.answered:
            game.record("unused", name=name)
    for event in told.overrules.keys() - told.overruled:
        game.record("unused", name=event)


@operation(Effect.WRITES)
def declare(game: Game, name: str, of: Type) -> None:
    game.put(game.world, VARIABLES, {**VARIABLES.of(game.world), name: of})


def _shown(game: Game, value: object) -> str:
    """Word a value, charging steps twice, since it is kept both as text and as data."""
    return text(game, weighed(game, weighed(game, value)))


@operation(Effect.NARRATES)
def print_(game: Game, value: object) -> None:
    if value is game.world:  # The scene has no name to print.
        value = tuple(game.scenery())
    game.record("print", value=value, text=_shown(game, value))


@operation(Effect.NARRATES)
def show_roll(game: Game, value: object) -> None:
    game.record("total", value=value, text=_shown(game, value))


@operation(Effect.NARRATES)
def note(game: Game, words: str) -> None:
    game.record("note", text=words)


@operation(Effect.ALL)
def ask_table(game: Game, question: object, names: object, values: tuple[object, ...]) -> None:
    game.ask_table(question, names, values)


@operation(Effect.REFUSES)
def expect(game: Game, met: bool, seen: tuple[tuple[str, object], ...]) -> None:
    if not met:
        facts = [f"`{side}` is {wording(value)}" for side, value in seen if side != wording(value)]
        detail = f": {', and '.join(facts)}" if facts else ""
        raise Unmet(Diagnostic(None, f"This is not as expected{detail}."))


@operation(Effect.ALL)
def recover(game: Game, checkpoint: Checkpoint, refusal: Refusal, excused: Thing | None) -> None:
    """Roll back a refused command that was expected to fail, or whose `excused` doer cannot act."""
    if excused and game.steps < 0:
        raise refusal
    take_back(game, checkpoint)
    game.direction, game.doer, game.is_doer_assumed = None, None, False
    if excused and not (isinstance(refusal, Impossible) or fields.is_out(game, excused)):
        raise refusal
    if game.steps < 0:
        game.begin()
    reason = refusal.diagnostics[0].message
    if excused and excused.name not in reason:
        reason = f"{excused.name} is passed over: {reason}"
    game.record("forbidden" if excused else "refused", reason=reason)


@operation(Effect.REFUSES)
def not_refused(game: Game) -> None:
    raise Unmet(Diagnostic(None, "This was expected to be refused, but it went through."))
