"""What a command gives back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, get_args

import attrs

from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording
from ccdsl.errors import printable

if TYPE_CHECKING:
    from ccdsl.table.requests import Pending

Style = Literal["plain", "heading", "roll", "value", "note", "quiet", "warning"]


class Line(str):
    """A line of output: plain text, never markup or control codes, and a `style` to show it in."""

    style: Style

    def __new__(cls, text: str, style: Style = "plain") -> Line:
        line = super().__new__(cls, printable(text))
        line.style = style
        return line

    @classmethod
    def from_data(cls, data: Any) -> Line:
        text, style = data
        return cls(text, style if style in get_args(Style) else "plain")


@attrs.define
class Outcome:
    """All that one or more commands did.

    `lines` is everything to show, in order. `printed` has the value of each `print` and the object
    of each `odds`, and `events` a dict for each thing that happened; both are ready for JSON.
    `pending` is what the table is waiting to be told, if anything.
    """

    lines: list[Line] = attrs.Factory(list)
    printed: list[Any] = attrs.Factory(list)
    events: list[dict[str, Any]] = attrs.Factory(list)
    pending: Pending | None = None

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def extend(self, later: Outcome) -> None:
        self.lines += later.lines
        self.printed += later.printed
        self.events += later.events


def plain(value: Any) -> Any:
    """Return a game's value as JSON data. A thing is its name, and dice are their notation."""
    match value:
        case None | bool() | str():
            return value
        case int():
            return +value
        case Thing():
            return value.name
        case tuple():
            return [plain(item) for item in value]
        case dict():
            entries: dict[str, Any] = {}
            for key, item in value.items():
                name = wording(key)  # One who has left may share a name with one who came later.
                entries[f"{name} #{len(entries) + 1}" if name in entries else name] = plain(item)
            return entries
    return wording(value)


def answer_text(form: str, answer: Any) -> str:
    """Word the answer to a question. Of shares, only those that are something are told."""
    if form == "allot":
        answer = {option: share for option, share in answer.items() if share}
    return wording(answer)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
