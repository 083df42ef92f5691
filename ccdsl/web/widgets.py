"""The small parts that pages are made of. All of them show users' text as text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from nicegui import html, ui

from ccdsl.errors import Error

Data = TypeVar("Data")
# The second click of a double click has `detail` 2, wherever it lands. A key press has 0.
_FIRST_CLICK_ONLY = "(event) => event.detail < 2 && emit()"


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def text(words: str, classes: str = "") -> ui.element:
    element: ui.element = html.span(words).classes(classes)
    return element


def heading(words: str, classes: str = "") -> ui.element:
    element: ui.element = html.h2(words).classes(classes)
    return element


def labelled(element: ui.element, label: str) -> ui.element:
    """Name an element for screen readers. `props("...")` would parse the label."""
    element.props["aria-label"] = label
    return element


def button(
    label: str,
    action: Callable[[], object],
    classes: str = "",
    icon: str | None = None,
    hint: str | None = None,
) -> ui.element:
    """Make a button that acts once on a double click, and shows any `Error` that it raises."""

    def act() -> None:
        with reporting():
            action()

    with box(f"button {classes}", "button").props("type=button") as element:
        if icon:
            text(icon, "material-icons").props("aria-hidden=true")
        if label:
            text(label, "label")
    if hint:
        element.props["title"] = hint
    if label or hint:
        labelled(element, label or hint or "")
    return element.on("click", act, [], js_handler=_FIRST_CLICK_ONLY)


def lines(narration: Iterable[str]) -> None:
    """Show `Line`s in their styles."""
    for line in narration:
        text(str(line), f"line {getattr(line, 'style', 'plain')}")


@contextmanager
def reporting() -> Iterator[None]:
    """Show a mistake or refusal to the page that caused it."""
    client = ui.context.client  # The element that was clicked may be gone by then.
    try:
        yield
    except Error as error:
        first = error.diagnostics[0]
        with client:
            message = " ".join(filter(None, (first.message, first.hint)))
            ui.notify(message, position="top", classes="complaint", multi_line=True)


class Region(Generic[Data]):
    """A part of a page that is drawn again only when its data differs, so focus and scroll stay."""

    def __init__(self, draw: Callable[[Data], object], classes: str = "", tag: str = "div") -> None:
        self.element, self._draw = box(classes, tag), draw
        self._shown: list[Data] = []

    def show(self, data: Data) -> None:
        if self._shown != [data]:
            self._shown = [data]
            with self.element.clear():
                self._draw(data)
