"""The GM's word on an event's values. Its notes are kept in the event's first slot."""

from __future__ import annotations

from typing import Any

from ccdsl.engine.actions.dice_rolls import pending
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.things import Event
from ccdsl.engine.values.modifiers import fold
from ccdsl.model.ruleset import EventDef


@operation(Effect.ALL)
def overrule_roles(game: Game, event: EventDef, values: Event) -> None:
    """These come before all else, so that whatever is made from a role follows it."""
    assert game.direction
    for key, operator, operand in game.direction.overrules.get(event.key, ()):
        if (slot := event.slots.get(key)) and slot.form == "role":
            if operator != "=" and slot.type.required.tag == "number":
                by = event.role("by")
                pending(game, values, slot.index, by.index if by else 0, None)
            _announce(game, event, key, operator, operand)
            values[slot.index] = fold(values[slot.index], [(0, 0, operator, operand)])


@operation(Effect.ALL)
def overrule_state(game: Game, event: EventDef, values: Event) -> None:
    """These come after the modifiers. Results and defines are noted, for when they are made."""
    assert game.direction
    for key, operator, operand in game.direction.overrules.get(event.key, ()):
        change, slot = (0, 0, operator, operand), event.slots.get(key)
        notes = values[0] = values[0] or {}
        if not slot or slot.form == "state":
            _announce(game, event, key, operator, operand)
        if slot and operator == "=":
            notes[slot.index] = operand
        if not slot or slot.form == "result":
            notes.setdefault(key, []).append(change)
        elif slot.form == "state" or operator == "=":
            values[slot.index] = fold(values[slot.index], [change])


@helper()
def unless_forced(event: Event, index: int, value: Any) -> Any:
    """A value that the GM has set outright stays so, whatever the rules would make of it."""
    return event[0].get(index, value) if event[0] else value


def _announce(game: Game, event: EventDef, key: str, operator: str, operand: Any) -> None:
    assert game.direction
    game.direction.overruled.add(event.key)
    game.record("overrule", event=event, name=key, operator=operator, value=operand)


@operation(Effect.ALL)
def overruled_result(game: Game, event: EventDef, values: Event, key: str, value: Any) -> Any:
    """It is announced only now, after any narration that it contradicts."""
    for _, _, operator, operand in values[0].get(key, ()) if values[0] else ():
        _announce(game, event, key, operator, operand)
    return overruled(values, key, value)


@helper(Effect.REFUSES)
def overruled(event: Event, key: str, value: Any) -> Any:
    return fold(value, event[0][key]) if event[0] and key in event[0] else value
