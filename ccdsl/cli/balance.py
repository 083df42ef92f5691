"""`ccdsl balance`"""

from __future__ import annotations

from pathlib import Path

import click

from ccdsl.balance.judging import balance
from ccdsl.balance.page import balance_page
from ccdsl.balance.report import balance_lines
from ccdsl.cli.output import json_option, print_json, print_lines
from ccdsl.cli.pages import html_option, write_page
from ccdsl.cli.progress import progress_bar
from ccdsl.errors import printable


@click.command("balance")
@click.argument("pack")
@click.option("--only", metavar="NAME", help="Judge just this thing, which may be the game's own.")
@html_option("balance")
@json_option
def command(pack: str, only: str | None, html: Path | None, as_json: bool) -> None:
    """Set what PACK adds among its game's own things, and name whatever stands out.

    For a whole game, or house rules that add nothing, this covers all the things.
    """

    with progress_bar("Trying") as show:
        report = balance(pack, show, only=only)
    if as_json:
        print_json(report.to_json())
    else:
        print_lines(balance_lines(report))
    if html:
        write_page(html, balance_page(report), "balance")
        click.echo(printable(f"Wrote {html}"), err=True)
