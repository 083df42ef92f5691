"""A balance report as one web page, with no scripts and nothing to fetch."""

from __future__ import annotations

from ccdsl.balance import charts
from ccdsl.balance.judging import Balance
from ccdsl.probability.page import rendered


def balance_page(report: Balance) -> str:
    return rendered("balance/balance.html.jinja", report=report, charts=charts)
