"""A report as one web page, with no scripts and nothing to fetch."""

from __future__ import annotations

import re

import jinja2
from markupsafe import Markup, escape

from ccdsl.probability import charts


def rendered(template: str, **values: object) -> str:
    """`template` is a path within the package."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ccdsl", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["prose"] = _prose
    return environment.get_template(template, globals={"plot": charts}).render(values)


def _prose(text: str) -> Markup:
    """Set what is between backticks as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
