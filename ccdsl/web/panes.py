"""The tabs that switch between a table's three panes, on a screen with room for only one."""

from __future__ import annotations

from functools import partial

from nicegui import ui

from ccdsl.web.widgets import box, button, labelled, set_flag


class Panes:
    def __init__(self, table: ui.element, middle: str = "Play") -> None:
        self._table = table
        tabs = {
            "order": ("Order", "format_list_numbered"),
            "play": (middle, "casino"),
            "log": ("Log", "notes"),
        }
        with labelled(box("pane-tabs", "nav"), "Parts of the table"):
            self._tabs = {
                pane: button(label, partial(self.open, pane), "quiet", icon)
                for pane, (label, icon) in tabs.items()
            }

    def open(self, pane: str) -> None:
        self._table.props["data-pane"] = pane
        for each, tab in self._tabs.items():
            set_flag(tab, "aria-pressed", each == pane)
