"""`ccdsl diff`: what a pack changes, in plain words."""

from __future__ import annotations

import shutil
import sys

import click

from ccdsl.book import report
from ccdsl.book.changes import compare, packs_in
from ccdsl.check.packs import Request, Sources
from ccdsl.cli.output import json_option, print_json

_WIDTH = 80
_NARROWEST = 50


@click.command("diff")
@click.argument("pack")
@click.option("--full", is_flag=True, help="Also give every rule's steps, and the workings.")
@json_option
def command(pack: str, full: bool, as_json: bool) -> None:
    """Say what a pack of house rules changes.

    Lists what PACK changes, removes and adds, compared with the packs that it uses.
    """
    sources = Sources().plus(Request.from_argument(pack))
    comparison = compare(sources, packs_in(sources)[:-1])
    if as_json:
        print_json(report.as_data(comparison))
        return
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH
    click.echo(report.as_text(comparison, max(min(columns, _WIDTH), _NARROWEST), full))
