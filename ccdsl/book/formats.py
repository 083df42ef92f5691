"""Printing a handbook as HTML or Markdown, in which whatever a pack says stays plain text."""

from __future__ import annotations

import re

import jinja2
from markupsafe import Markup

from ccdsl.book.pieces import Handbook
from ccdsl.errors import printable
from ccdsl.markdown import escaped

TEMPLATES = {".html": "book.html.jinja", ".htm": "book.html.jinja", ".md": "book.md.jinja"}


def render(book: Handbook, suffix: str) -> str:
    """Return the book in the format of a file with this suffix, one of those in `TEMPLATES`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ccdsl.book"),
        autoescape=True,
        finalize=_as_markdown if suffix == ".md" else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(TEMPLATES[suffix]).render(book=book)
    return printable(re.sub(r"\n{3,}", "\n\n", page)).strip() + "\n"


def _as_markdown(value: object) -> Markup:
    if isinstance(value, Markup):  # What a macro made is escaped already.
        return value
    return Markup(escaped(str(value)))
