"""What every page has: the stylesheets, the top bar and the switch between light and dark."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from nicegui import ui

from ccdsl.web.widgets import box, button, labelled, text

GM_PAGES = {"Table": "/table", "Workshop": "/workshop", "Players": "/share", "Games": "/"}
# The choice is the browser's own, so that a shared screen and a phone can differ.
_RESTORE_THEME = (
    "<script>document.documentElement.dataset.theme = localStorage.theme ?? ''</script>"
)
_APPLY_THEME = "localStorage.theme && Quasar.Dark.set(localStorage.theme == 'dark')"
_SWITCH_THEME = """() => {
  Quasar.Dark.toggle();
  document.documentElement.dataset.theme = localStorage.theme =
    Quasar.Dark.isActive ? 'dark' : 'light';
}"""


@cache
def _stylesheet(name: str) -> str:
    return (files("ccdsl.web") / "styles" / f"{name}.css").read_text("utf-8")


def frame(title: str, *styles: str, pages: Mapping[str, str] = GM_PAGES) -> ui.element:
    """Begin a page, with `styles` from the folder of that name. Return the bar's free middle."""
    ui.page_title(f"{title} · ccdsl")
    ui.add_head_html(f'<meta name="referrer" content="same-origin">{_RESTORE_THEME}')
    ui.add_head_html(f"<style>{''.join(map(_stylesheet, ('theme', *styles)))}</style>")
    ui.run_javascript(_APPLY_THEME)
    with box("bar", "header"):
        text("ccdsl", "brand")
        with labelled(box("pages", "nav"), "Pages"):
            for name, path in pages.items():
                link = ui.link(name, path)
                if name == title:
                    link.props("aria-current=page")
        middle = box("middle")
        switch = button("", lambda: None, "quiet theme", icon="contrast", hint="Light or dark")
        switch.on("click", js_handler=_SWITCH_THEME)
    return middle
