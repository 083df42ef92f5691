"""`ccdsl balance`"""

from __future__ import annotations

from pathlib import Path

import click

from ccdsl.balance.judging import balance
from ccdsl.balance.page import balance_page
from ccdsl.balance.report import balance_lines
from ccdsl.cli.output import json_option, print_json, print_lines
from ccdsl.cli.pages import require_replaceable, write_page
from ccdsl.cli.progress import progress_bar
from ccdsl.errors import printable
from ccdsl.syntax.file_names import require_portable


@click.command("balance")
@click.argument("pack")
@click.option(
    "--html",
    is_flag=False,
    flag_value="balance.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write a page with charts, to this file or else to balance.html.",
)
@json_option
def command(pack: str, html: Path | None, as_json: bool) -> None:
    """Set what PACK adds among its game's own things, and name whatever stands out.

    For a whole game, or house rules that add nothing, this covers all the things.
    """

    if html and html.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"`{html}` does not end in `.html`.", param_hint="--html")
    if html:
        require_portable(html)
        require_replaceable(html, "balance")  # Before the trials, which take a while.
    with progress_bar("Trying") as show:
        report = balance(pack, show)
    if as_json:
        print_json(report.to_json())
    else:
        print_lines(balance_lines(report))
    if html:
        write_page(html, balance_page(report), "balance")
        click.echo(printable(f"Wrote {html}"), err=True)
