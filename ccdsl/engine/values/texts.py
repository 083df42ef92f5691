"""Putting values into words."""

from __future__ import annotations

from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.things import Thing
from ccdsl.engine.values.numbers import bounded
from ccdsl.errors import refusal
from ccdsl.limits import MAX_LENGTH

_LETTERS_A_STEP = 100


def within_length(length: int, noun: str) -> None:
    if length > MAX_LENGTH:
        hint = "Look for something that keeps doubling."
        raise refusal(f"A {noun} can be at most {MAX_LENGTH:,} long.", hint)


def wording(value: object) -> str:
    """Return a value as narration shows it."""
    match value:
        case str():
            return value
        case Thing():
            return value.name
        case bool():
            return "yes" if value else "no"
        case int():
            return str(bounded(+value))
        case None:
            return "none"
        case tuple() | dict():
            return _wording_of_many(value)
        case list():
            return "an event"
    return str(value)


def _wording_of_many(values: tuple[object, ...] | dict[object, object]) -> str:
    parts, length = [], 0
    for each in values:
        inner = values[each] if isinstance(values, dict) else each
        part = f"[{wording(inner)}]" if isinstance(inner, tuple | dict) else wording(inner)
        parts.append(f"{wording(each)}: {part}" if isinstance(values, dict) else part)
        length += len(parts[-1])
        within_length(length // 10, "text")  # A list of long texts must not be spelled out whole.
    return ", ".join(parts) or "nothing"


@operation()
def text(game: Game, *values: object) -> str:
    parts = [wording(value) for value in values]
    within_length(length := sum(map(len, parts)), "text")
    game.spend_steps(length // _LETTERS_A_STEP)
    return "".join(parts)


@helper()
def spaced(value: object) -> str:
    return wording(value).replace("_", " ")


@operation(Effect.NARRATES)
def text_of_roll(game: Game, roll: int) -> str:
    if game.trace:
        game.trace.quote(roll)
    return str(getattr(roll, "text", None) or wording(roll))
