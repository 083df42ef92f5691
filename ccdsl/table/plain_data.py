"""A game's values as JSON data."""

from __future__ import annotations

from fractions import Fraction

from ccdsl.dice import Amount
from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording


def plain(value: object) -> object:
    """Return a game's value as JSON data. A thing is its name, and dice or `1/4` are text."""
    match value:
        case None | bool() | str():
            return value
        case int():
            return +value
        case Fraction() if value.denominator == 1:
            return value.numerator
        case Amount():
            return {"total": value.total, "parts": {each: value.part(each) for each in value.types}}
        case Thing():
            return value.name
        case tuple():
            return [plain(item) for item in value]
        case dict():
            entries: dict[str, object] = {}
            for key, item in value.items():
                name = wording(key)  # A creature that has left may share a later one's name.
                entries[f"{name} #{len(entries) + 1}" if name in entries else name] = plain(item)
            return entries
    return wording(value)


def answer_text(form: str, answer: object) -> str:
    """Word the answer to a question. Shares of 0 are left out."""
    if form == "allot" and isinstance(answer, dict):
        answer = {option: share for option, share in answer.items() if share}
    return wording(answer)
