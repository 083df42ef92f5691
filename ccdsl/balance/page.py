"""A balance report as one web page, with no scripts and nothing to fetch."""

from __future__ import annotations

from pathlib import Path

import jinja2

from ccdsl.balance import charts
from ccdsl.balance.judging import Balance


def balance_page(report: Balance) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = Path(__file__).with_name("balance.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(report=report, charts=charts)
