"""Fitting text to an 80-column screen."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from ccdsl.table.outcome import Line, Style

WIDTH = 80
_WIDEST_LABEL = 34


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def wrapped(
    text: str, lead: str = "", style: Style = "plain", hang: int | None = None
) -> list[Line]:
    """Wrap text after `lead`, with its later lines under its start or else indented by `hang`."""
    indent = " " * (cell_len(lead) if hang is None else hang)
    lines = textwrap.wrap(
        text, WIDTH, initial_indent=lead, subsequent_indent=indent, break_on_hyphens=False
    )
    return [Line(line, style) for line in lines or [lead.rstrip()]]


def two_columns(rows: Sequence[tuple[str, str]]) -> list[Line]:
    width = max((cell_len(label) for label, _ in rows if len(label) <= _WIDEST_LABEL), default=0)
    lines = []
    for label, text in rows:
        if cell_len(label) > width:
            lines += wrapped(label, "  ", hang=4)
            label = ""
        lines += wrapped(text, f"  {padded(label, width)}  ") if label or text else []
    return lines


def grid(cells: Sequence[str]) -> list[Line]:
    """Lay out short cells in even columns. A long one takes as many as it needs."""
    column, rows = (WIDTH - 2) // 4, [""]
    for cell in cells:
        if rows[-1] and cell_len(rows[-1] + cell) > WIDTH - 2:
            rows.append("")
        rows[-1] += padded(cell, (cell_len(cell) + 1) // column * column + column)
    return [line for row in rows if row for line in wrapped(row.rstrip(), "  ", hang=4)]
