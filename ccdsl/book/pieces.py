"""The pieces of a handbook, whatever format it is printed in."""

from __future__ import annotations

from typing import Literal

import attrs

from ccdsl.book.sentences import Step


@attrs.frozen
class Cell:
    """A value, with what it `was` before a house rule. A `marked` one is new."""

    words: str
    was: str = ""
    marked: bool = False
    link: str = ""


@attrs.frozen
class Grid:
    headings: list[str]
    rows: list[list[Cell]]


@attrs.frozen(kw_only=True)
class Card:
    """One entry. Its `mark` names the house rules that added, changed or removed it."""

    title: str
    anchor: str = ""
    tag: str = ""
    mark: str = ""
    removed: bool = False
    text: str = ""
    usage: str = ""
    facts: list[tuple[str, Cell]] = attrs.Factory(list)
    steps: tuple[Step, ...] = ()
    was: str = ""
    was_steps: tuple[Step, ...] = ()
    grid: Grid | None = None
    cards: list[Card] = attrs.Factory(list)


@attrs.frozen(kw_only=True)
class Chapter:
    title: str
    intro: str = ""
    lists: list[tuple[str, list[Cell]]] = attrs.Factory(list)
    grid: Grid | None = None
    cards: list[Card] = attrs.Factory(list)
    layout: Literal["", "sheets", "boxes"] = ""


@attrs.frozen
class Handbook:
    title: str
    subtitle: str
    chapters: list[Chapter]
    is_loose: bool = False  # Pages to hand out or cut up, with no title or contents.
