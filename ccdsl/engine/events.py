"""The parts of running an event that are not compiled into it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from ccdsl.engine import holdings
from ccdsl.engine.game import CancelAction
from ccdsl.engine.modifiers import fold
from ccdsl.engine.registry import operation, pure
from ccdsl.errors import Diagnostic, Refusal, refusal
from ccdsl.names import listing

if TYPE_CHECKING:
    from ccdsl.check.model import EventDef
    from ccdsl.engine.game import Game

_WAIVER = "To allow it this once, add `anyway` to the command."


@pure
def slot_of(event: list[Any] | None, index: int, absent: Any) -> Any:
    return absent if event is None else event[index]


@pure
def cancel_action() -> NoReturn:
    raise CancelAction


@operation
def forbidden(game: Game, hook: Callable[..., Any], reason: str, asked: bool) -> bool:
    """Heed a `forbid` rule. Someone's own attempt is refused; any other just does not happen."""
    if _is_waived(game, reason, asked):
        return False
    if asked:
        rule = next(r for r in game.ruleset.all_rules() if game.functions[r.function] is hook)
        source = rule.name or game.ruleset.shapes[rule.owner or ""].name
        raise Refusal(Diagnostic(None, reason, _WAIVER, ((rule.header, f"{source} forbids it."),)))
    game.record("forbidden", reason=reason)
    return True


@operation
def unmet(game: Game, reason: str) -> None:
    """Heed a `require`."""
    if not _is_waived(game, reason, asked=True):
        raise refusal(reason, _WAIVER)


def _is_waived(game: Game, reason: str, asked: bool) -> bool:
    told = game.direction
    # An action's own steps may be forbidden for the very reason that the GM has just waived.
    if not (told and told.anyway and (asked or reason in told.waived)):
        return False
    if reason not in told.waived:
        game.record("ignored", reason=reason)
    told.waived.add(reason)
    return True


@operation
def perform(game: Game, key: str, *arguments: Any) -> Any:
    """Run an action that a thing grants, as the first such thing of the performer's has it."""
    event, asked = game.ruleset.events[key], arguments[-1]
    by = event.role("by")
    performer = arguments[by.index - 1] if by else None
    if performer is None or performer is ... or not performer.id:
        raise refusal(f"Who is to `{event.name}`?", "Add `by NAME`.")
    for thing in holdings.family_of(game, performer):
        if function := thing.shape.actions.get(key):
            return game.functions[function](thing, *arguments)
    if asked:
        owners = listing(game.ruleset.shapes[owner].name for owner in event.owners)
        raise refusal(f"{performer.name} cannot `{event.name}`.", f"That takes {owners}.")
    return None


@operation
def overrule(game: Game, name: str, values: list[Any]) -> None:
    """Apply the GM's word to an event's roles and state, and note it for its results."""
    assert game.direction
    event = game.ruleset.events[name]
    for key, operator, operand in game.direction.overrules.get(event.key, ()):
        change, slot = (0, 0, operator, operand), event.slots.get(key)
        if not slot or slot.form != "result":
            _announce(game, event, key, operator, operand)
        if slot and slot.form != "result":
            values[slot.index] = fold(values[slot.index], [change])
        else:
            notes = values[0] = values[0] or {}
            notes.setdefault(key, []).append(change)


def _announce(game: Game, event: EventDef, key: str, operator: str, operand: Any) -> None:
    assert game.direction
    game.direction.overruled.add(event.key)
    game.record("overrule", event=event, name=key, operator=operator, value=operand)


@operation
def overruled_result(game: Game, event: EventDef, values: list[Any], key: str, value: Any) -> Any:
    """It is announced only now, after any narration that it contradicts."""
    for _, _, operator, operand in values[0].get(key, ()) if values[0] else ():
        _announce(game, event, key, operator, operand)
    return overruled(values, key, value)


@pure
def overruled(event: list[Any], key: str, value: Any) -> Any:
    return fold(value, event[0][key]) if event[0] and key in event[0] else value
