"""Playing turns by tactics, for a simulation and for `auto` alike."""

from __future__ import annotations

from collections.abc import Callable

from ccdsl.engine.actions import commands, groups, improvising, reactions, roster
from ccdsl.engine.bookkeeping import (
    ACTIVE,
    AUTO,
    AUTO_NEXT,
    AUTO_SIDES,
    PLAYED,
    ROUND,
    TACTICS,
    TURNS,
    Deferred,
)
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields, originals
from ccdsl.engine.things import Thing
from ccdsl.engine.time import turns
from ccdsl.errors import Error, Refusal, refusal
from ccdsl.model.ruleset import HEALTH, TURN_DONE
from ccdsl.model.types import CREATURE_KIND
from ccdsl.names import name_key

MOST_ROUNDS = 100
_STOPS = ("decided", "stalled", "no tactics")  # The steps with which `play_on` gives up.


def has_tactics(creature: Thing) -> bool:
    """Whoever has none written improvises, if there is a `health` to measure their moves by."""
    shape = creature.shape
    return bool(shape.tactics or TACTICS.key in creature.data or shape.member(HEALTH))


def act(game: Game, creature: Thing) -> Refusal | None:
    """Run a creature's tactics. A refused step is taken back and ends them; earlier ones stand."""
    tactics: Callable[[Thing], object] | None
    if TACTICS.key in creature.data and (own := TACTICS.of(creature)):
        tactics = _compiled(game, creature, own)
    else:
        tactics = game.functions[name] if (name := creature.shape.tactics) else None
    try:
        if tactics:
            tactics(creature)
        elif has_tactics(creature):
            improvising.improvise(game, creature, None)
    except CancelAction:
        commands.settle(game)
    except Refusal as refused:
        if game.steps < 0:
            raise  # Running into the limit on every turn would take for ever.
        game.rollback(game.settled)
        game.interrupted()
        return refused
    return None


def _compiled(game: Game, creature: Thing, own: Deferred) -> Callable[[Thing], object]:
    block, _, captured = own
    try:
        function = game.compile_block(block)
    except Error as error:
        message = f"{creature.name}'s own tactics no longer fit the rules."
        hint = f"Set them again, or type `tactics off for {creature.name}`."
        raise refusal(f"{message} {error.diagnostics[0].message}", hint) from None
    return lambda me: function(me, *captured)


@operation(Effect.WRITES | Effect.NARRATES)
def set_tactics(game: Game, creature: Thing, tactics: Deferred | None) -> None:
    game.put_or_unset(creature, TACTICS, tactics)
    game.record("own tactics" if tactics else "usual tactics", creature=creature)


def sides_standing(game: Game) -> list[str]:
    standing = (one for one in game.unbenched() if not fields.is_out(game, one))
    return list(dict.fromkeys(roster.side_of(game, one) for one in standing))


def is_automatic(game: Game, creature: Thing) -> bool:
    """Tell whether a creature plays itself, and so makes its own choices and rolls."""
    if creature is PLAYED.of(game.world):
        return True
    if AUTO.is_set(creature):
        return AUTO.of(creature)
    sides, everyone = AUTO_SIDES.of(game.world), AUTO.of(game.world)
    # While everyone plays themselves, the sides that are listed are the exceptions.
    return everyone != (bool(sides) and roster.side_of(game, creature) in sides)


def is_done(game: Game, creature: Thing) -> bool:
    return bool(fields.member_or_fallback(game, creature, TURN_DONE))


@operation(Effect.ALL)
def automate(game: Game, members: tuple[Thing, ...], on: bool) -> None:
    for one in members:
        game.put(one, AUTO, on)
    _announce(game, [one.name for one in members], on)


@operation(Effect.ALL)
def automate_named(game: Game, name: str, on: bool) -> None:
    """A side is kept by its name, so that those who join it later play themselves too."""
    side = name_key(name)
    members = roster.side(game, side, asked=False)
    models = (originals.prototype(game, each.id) for each in game.ruleset.catalog(CREATURE_KIND))
    if not members and all(roster.side_of(game, model) != side for model in models):
        automate(game, groups.group(game, name), on)
        return
    others = tuple(each for each in AUTO_SIDES.of(game.world) if each != side)
    game.put(game.world, AUTO_SIDES, (*others, side) if on != AUTO.of(game.world) else others)
    for one in members:
        game.unset(one, AUTO)
    _announce(game, [f"all {name}"], on)


@operation(Effect.ALL)
def automate_everyone(game: Game, on: bool) -> None:
    """This covers whoever comes later too, on any side."""
    _clear_automation(game)
    game.put(game.world, AUTO, on)
    _announce(game, ["all creatures"], on)


def _clear_automation(game: Game) -> None:
    game.unset(game.world, AUTO_SIDES)
    for one in (game.world, *game.creatures()):
        game.unset(one, AUTO)


def _announce(game: Game, names: list[str], on: bool) -> None:
    active = turns.active(game)
    waiting = active if on and active and is_automatic(game, active) else None
    game.record("auto", names=names, on=on, waiting=waiting)


@operation(Effect.ALL)
def auto_off(game: Game) -> None:
    _clear_automation(game)
    game.unset(game.world, AUTO_NEXT)
    game.record("auto off")


@operation(Effect.ALL)
def auto_next(game: Game) -> None:
    game.put(game.world, AUTO_NEXT, True)
    game.record("auto next")


@operation(Effect.ALL)
def auto_turn(game: Game) -> None:
    turns.need_encounter(game, "auto")
    creature = turns.acting(game, "auto")
    if not has_tactics(creature):
        hint = f"Give some with `tactics for {creature.name}: …`, or pass the turn with `next`."
        raise refusal(f"{creature.name} has no tactics.", hint)
    _play_turn(game, creature)
    play_on(game)


@operation(Effect.ALL)
def play_on(game: Game) -> None:
    """Play turns until one needs the GM, or the fight is decided."""
    last_round = ROUND.of(game.world) + MOST_ROUNDS
    while (creature := turns.active(game)) and _needs_nobody(game, creature):
        if len(sides := sides_standing(game)) < 2:
            game.record("decided", side=next(iter(sides), None))
            return
        if ROUND.of(game.world) >= last_round:
            game.record("stalled", rounds=MOST_ROUNDS)
            return
        if not is_automatic(game, creature):
            _pass_turn(game)
        elif has_tactics(creature) or fields.is_out(game, creature):
            _play_turn(game, creature)
        else:
            game.record("no tactics", creature=creature)
            return


def pass_if_done(game: Game, before: Thing | None) -> None:
    """After any command, go on if it used up the turn under `auto next`, or moved it on."""
    creature = turns.active(game)
    if game.trace and any(step.kind in _STOPS for step in game.trace.root.children):
        return
    if before and creature is not before:
        play_on(game)
    elif before and _passes_by_itself(game, before) and len(sides_standing(game)) > 1:
        _pass_turn(game)
        play_on(game)


def _passes_by_itself(game: Game, creature: Thing) -> bool:
    return AUTO_NEXT.of(game.world) and is_done(game, creature)


def _needs_nobody(game: Game, creature: Thing) -> bool:
    return is_automatic(game, creature) or _passes_by_itself(game, creature)


def _pass_turn(game: Game) -> None:
    turns.pass_turn(game)
    commands.settle(game)


def _play_turn(game: Game, creature: Thing) -> None:
    turn, was_contested = TURNS.of(creature), len(sides_standing(game)) > 1
    game.put(game.world, PLAYED, creature)
    commands.settle(game)
    start = reactions.checkpoint(game)
    refused = None if fields.is_out(game, creature) else act(game, creature)
    if refused:
        commands.forget_unsettled(game, start)
    game.unset(game.world, PLAYED)
    if was_contested and len(sides := sides_standing(game)) < 2:
        if not _needs_nobody(game, creature):  # Otherwise `play_on` says so.
            game.record("decided", side=next(iter(sides), None))
        return
    if refused:
        game.record("tactics refused", creature=creature, reason=refused.diagnostics[0].message)
    if ACTIVE.of(game.world) is creature and TURNS.of(creature) == turn:
        _pass_turn(game)
