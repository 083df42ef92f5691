"""`ccdsl diff`: what a pack changes, in plain words."""

from __future__ import annotations

import shutil
import sys

import click

from ccdsl.book import differences
from ccdsl.book.comparison import compare, packs_in
from ccdsl.book.layers import with_rivals
from ccdsl.cli.output import against_option, json_option, print_json
from ccdsl.compile.program import checked
from ccdsl.errors import mistake
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.text_layout import WIDTH

_NARROWEST = 50


@click.command("diff")
@click.argument("pack")
@click.option("--full", is_flag=True, help="Also give every rule's steps, and the workings.")
@against_option("Compare with this pack, such as the game itself.")
@json_option
def command(pack: str, against: str | None, full: bool, as_json: bool) -> None:
    """Say what a pack of house rules changes.

    Lists what PACK changes, removes and adds, compared with the packs that it uses.
    """
    sources = Sources().plus(Request.from_argument(pack))
    base = packs_in(sources)[:-1]
    if against is not None:
        other = Sources().plus(Request.from_argument(against))
        checked(other)
        base = packs_in(other)
    comparison = with_rivals(compare(sources, base))
    if not comparison.house:
        hint = "Name the house rules first, and the game after `--against`."
        raise mistake(f"`{against}` already has all of `{pack}`.", hint)
    if as_json:
        print_json(differences.as_data(comparison))
        return
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    click.echo(differences.as_text(comparison, max(min(columns, WIDTH), _NARROWEST), full))
