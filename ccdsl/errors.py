"""Places in a user's text, and mistakes as data, so that all front ends show them alike."""

from __future__ import annotations

import re
from typing import Literal

import attrs

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EXCERPT_WIDTH = 160


def printable(text: str) -> str:
    """Replace whatever a terminal would obey rather than show."""
    return _CONTROL.sub("\ufffd", text)


@attrs.frozen
class Source:
    """A file's text, or a typed command. Lines end in a bare newline."""

    name: str
    text: str = attrs.field(repr=False)
    # The offsets of the newlines that stand for a word processor's line breaks.
    soft_breaks: frozenset[int] = attrs.field(default=frozenset(), eq=False, kw_only=True)


@attrs.frozen
class Span:
    """The characters `source.text[start:end]`."""

    source: Source = attrs.field(hash=False)  # Balance hashes a span for each statement run.
    start: int
    end: int

    def __reduce__(self) -> tuple[object, ...]:
        """A game in the cache has thousands of these, which load sooner than by attrs' own way."""
        return Span, (self.source, self.start, self.end)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def first_line(self) -> Span:
        end = self.source.text.find("\n", self.start, self.end)
        return self if end < 0 else Span(self.source, self.start, end)

    def starts_in(self, outer: Span) -> bool:
        return self.source is outer.source and outer.start <= self.start <= outer.end

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """Return the span's first line, with carets under it."""
        from rich.cells import cell_len  # Only a mistake needs it, so it stays out of start-up.

        text = self.source.text
        line_end = text.find("\n", self.start)
        line_end = len(text) if line_end < 0 else line_end
        before = text[self.start - self.column + 1 : self.start][-_EXCERPT_WIDTH:]
        rest = text[self.start : min(line_end, self.start + _EXCERPT_WIDTH)]
        before, rest = before.replace("\t", "  "), rest.replace("\t", " ")
        carets = "^" * max(cell_len(rest[: self.end - self.start]), 1)
        number = str(self.line)
        return (
            f"  {number} | {before}{rest}\n  {' ' * len(number)} | {' ' * cell_len(before)}{carets}"
        )


@attrs.frozen
class Diagnostic:
    """What is wrong, where, and what to do. `related` points at other places that matter.

    A mistake that `is_playable` leaves the rules able to run, so it does not lock a saved game.
    """

    span: Span | None
    message: str
    hint: str | None = None
    related: tuple[tuple[Span, str], ...] = ()
    severity: Literal["error", "warning"] = "error"
    is_playable: bool = False

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        if self.span:
            lines = [f"{self.span}: {lines[0]}", self.span.excerpt()]
            if self.span.start - self.span.column in self.span.source.soft_breaks:
                lines.append("  A word processor's line break, often invisible, starts this line.")
        if self.hint:
            lines.append(f"  {self.hint}")
        for span, label in self.related:
            lines += [f"{span}: note: {label}", span.excerpt()]
        return printable("\n".join(lines))


class Error(Exception):
    """A mistake in a user's input. Whatever raised it has changed nothing."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))


class Refusal(Error):
    """A well-formed command that a rule or a limit turned down."""


class Impossible(Refusal):
    """Something that cannot be done as the game stands. In a reaction, it ends only that."""

    depth: int | None = None  # For a `require`, how many events were running.


def mistake(message: str, hint: str | None = None, span: Span | None = None) -> Error:
    return Error(Diagnostic(span, message, hint))


def refusal(message: str, hint: str | None = None, span: Span | None = None) -> Refusal:
    """Make a refusal. One without a span gets the place of the rule that was running."""
    return Refusal(Diagnostic(span, message, hint))
