"""The parts of running an event that are not compiled into it.

A stage runs its hooks from `start` on. The event has found that the earlier ones do not apply.
"""

from __future__ import annotations

from typing import Any, NoReturn

from ccdsl.engine.bookkeeping import DORMANT
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.stages import Hook
from ccdsl.engine.state import holdings
from ccdsl.engine.things import Event, Thing
from ccdsl.errors import Diagnostic, Impossible, refusal
from ccdsl.names import listing

_WAIVER = "To allow it this once, add `anyway` to the command."


@operation(Effect.REFUSES)
def cancel_action(game: Game, by: Thing | None) -> NoReturn:
    raise CancelAction(by, game.depth)


@operation(Effect.WRITES)
def assume(game: Game, doer: Thing | None) -> Thing | None:
    game.is_doer_assumed = True
    return doer


@operation(Effect.READS)
def assumed(game: Game) -> bool:
    return game.is_doer_assumed and game.depth == 1


@operation(Effect.ALL)
def forbids(game: Game, hooks: tuple[Hook, ...], start: int, event: Event, asked: bool) -> bool:
    """Apply `forbid` rules: refuse an event that a command asked for, and skip any other."""
    for hook, this in hooks[start:]:
        reason: Any = hook(this, event)
        if reason is None or _is_waived(game, reason, asked):
            continue
        if asked:
            rules = this.shape.rules if this else game.ruleset.rules
            rule = next(each for each in rules if each.function == hook.__name__)
            owner = game.ruleset.shapes.get(rule.owner or "")
            source = owner.name if owner and not rule.name else f'The rule "{rule.name}"'
            related = ((rule.header, f"{source} forbids it."),)
            raise Impossible(Diagnostic(None, reason, _WAIVER, related))
        game.record("forbidden", reason=reason)
        return True
    return False


@helper(Effect.ALL)
def replaces(hooks: tuple[Hook, ...], start: int, event: Event) -> bool:
    """Run `instead of` rules until one applies, and tell whether one did."""
    return any(hook(this, event) for hook, this in hooks[start:])


@helper(Effect.ALL)
def respond(hooks: tuple[Hook, ...], start: int, event: Event) -> None:
    for hook, this in hooks[start:]:
        hook(this, event)


@operation(Effect.ALL)
def unmet(game: Game, reason: str) -> None:
    """Refuse because a `require` has failed, unless the command said `anyway`."""
    if not _is_waived(game, reason, asked=True):
        failure = Impossible(Diagnostic(None, reason, _WAIVER))
        failure.depth = game.depth
        raise failure


def _is_waived(game: Game, reason: str, asked: bool) -> bool:
    told = game.direction
    # An action's own steps may be forbidden for the very reason that the GM has just waived.
    if not (told and told.anyway and (asked or reason in told.waived)):
        return False
    if reason not in told.waived:
        game.record("ignored", reason=reason)
    told.waived.add(reason)
    return True


@operation(Effect.ALL)
def perform(game: Game, key: str, *arguments: Any) -> object:
    """Run an action that things grant, using the first such thing that the performer holds."""
    event, asked = game.ruleset.events[key], arguments[-1]
    by = event.role("by")
    performer = arguments[by.index - 1] if by else None
    if performer is None or performer is ... or not performer.id:
        raise refusal(f"Who is to `{event.name}`?", "Add `by NAME`.")
    for thing in (*holdings.family_of(game, performer), *game.scenery()):
        if function := thing.shape.actions.get(key):
            is_general = function == game.ruleset.shapes[thing.shape.kind].actions.get(key)
            if DORMANT.of(thing) and not (is_general and thing is performer):
                continue
            return game.functions[function](thing, *arguments)
    if asked:
        owners = listing(game.ruleset.shapes[owner].name for owner in event.owners)
        message = f"{performer.name} cannot `{event.name}`."
        raise Impossible(Diagnostic(None, message, f"That takes {owners}."))
    return None
