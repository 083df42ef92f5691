"""Showing narration, questions and mistakes."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs
import click
from rich.cells import cell_len

from ccdsl.errors import Diagnostic, Error, Refusal
from ccdsl.table.requests import ChoiceRequest, Pending
from ccdsl.text_layout import Line, Style, padded, wrapped

TYPED = "<typed>"  # The source name of a command that is still on the screen.
_ROWS_KEPT_FREE, _FEWEST_ROWS = 12, 8  # Below a menu come the question, the answer and the bar.
_HOW_TO_ANSWER = {
    "choose": "Type a name or a number.",
    "choose many": "Type names or numbers, with commas between.",
    "choose up to": "Type names or numbers, with commas between, or `none`.",
    "allot": "Type each with its share, with commas between.",
}


class _Code(Line):
    """A quoted line, or the carets under it, which wrapping would misalign."""


def is_dumb() -> bool:
    return os.environ.get("TERM") in ("dumb", "unknown")


def short_path(path: Path) -> str:
    """Write a path as briefly as `load` and the shell will take it."""
    for base, lead in ((Path.cwd(), ""), (Path(os.path.expanduser("~")), "~")):
        if base != base.parent and path.is_relative_to(base):
            return str(lead / path.relative_to(base))
    return str(path)


@attrs.frozen
class Screen:
    """`write` prints styled lines, on standard error if told to; `report` prints a failure."""

    write: Callable[[Iterable[str], bool], None]
    report: Callable[[Exception], None]

    def show(self, lines: Iterable[Line], err: bool = False) -> None:
        if (sys.stderr if err else sys.stdout).isatty():
            width = max(shutil.get_terminal_size().columns, 20)
            lines = [part for line in lines for part in _wrapped(line, width)]
        self.write(map(str, lines) if is_dumb() else lines, err)

    def clear(self) -> None:
        if not is_dumb():
            click.clear()

    def tell(self, text: str, style: Style = "quiet") -> None:
        """Print a message about the session on standard error, apart from the game's output."""
        self.show([Line(line, style) for line in text.split("\n")], err=True)

    def complain(self, failure: Exception) -> None:
        if not isinstance(failure, Error):
            self.report(failure)
            return
        for diagnostic in failure.diagnostics:
            self.show(_mistake(diagnostic, isinstance(failure, Refusal)), err=True)

    def pose(self, request: Pending) -> None:
        lines = [Line(request.prompt, "heading")]
        if not isinstance(request, ChoiceRequest):
            lines.append(Line("Enter alone has the table roll. Ctrl-C cancels.", "quiet"))
        elif request.form != "may":
            lines[:0] = _numbered(request.options, request.details)
            how = f"{_HOW_TO_ANSWER[request.form]} Enter alone takes {request.default}."
            how += " `back` takes back an answer."
            lines.append(Line(how, "quiet"))
        self.show(lines, err=True)


def _numbered(options: list[str], details: list[str]) -> list[Line]:
    """Lay options out in columns, so as to leave the question in view."""
    # Where the options are numbers, a bare number is the option and not its place.
    mark = "#{}  " if any(each.lstrip("-").isdigit() for each in options) else "{}. "
    cells = [f"  {mark.format(number)}{option}" for number, option in enumerate(options, 1)]
    if details:
        names = max(map(cell_len, cells))
        cells = [
            f"{padded(cell, names)}  {text}".rstrip()
            for cell, text in zip(cells, details, strict=True)
        ]
    screen, width = shutil.get_terminal_size(), max(map(cell_len, cells), default=1)
    columns = max(min((screen.columns - 1) // width, -(-len(cells) // _FEWEST_ROWS)), 1)
    if not details:  # Figures are worth scrolling for.
        cells = cells[: columns * max(screen.lines - _ROWS_KEPT_FREE, _FEWEST_ROWS)]
    rows = -(-len(cells) // columns)
    lines = [
        Line("".join(padded(cell, width) for cell in cells[row::rows]).rstrip())
        for row in range(rows)
    ]
    if more := len(options) - len(cells):
        lines.append(Line(f"  and {more:,} more, which Tab completes", "quiet"))
    return lines


def _mistake(diagnostic: Diagnostic, is_refusal: bool) -> list[Line]:
    """Put the message first, and give a place only where it is not the line just typed."""
    span = diagnostic.span
    if not sys.stdin.isatty():
        return [Line(line, "warning") for line in str(diagnostic).split("\n")]
    message = diagnostic.message
    if diagnostic.severity == "error":
        message = f"{'Refused' if is_refusal else 'Error'}: {message}"
    lines = [Line(message, "warning")]
    if span and span.source.name != TYPED:
        lines.append(Line(f"  [{span}]", "quiet"))
    is_all = span and span.text.strip() == span.source.text.strip()
    if span and not is_refusal and not is_all:
        lines += [_Code(line) for line in span.excerpt().split("\n")]
    if diagnostic.hint:
        lines.append(Line(f"  {diagnostic.hint}"))
    return lines + [Line(f"  {label} [{place}]", "quiet") for place, label in diagnostic.related]


def _wrapped(line: Line, width: int) -> list[Line]:
    """Break a long line between words, which the terminal itself would not."""
    if len(line) <= width or "\n" in line or isinstance(line, _Code):
        return [line]
    hang = min(len(line) - len(line.lstrip()) + 2, width // 2)
    return wrapped(line, "", line.style, hang, width, break_long_words=False)
