"""`ccdsl book`: writes the players' handbook."""

from __future__ import annotations

import os
from pathlib import Path

import click

from ccdsl.book import formats, saved
from ccdsl.book.comparison import Comparison, compare, packs_in
from ccdsl.book.handbook import handbook
from ccdsl.book.layers import with_history
from ccdsl.book.pieces import Card
from ccdsl.cli.output import INPUT
from ccdsl.cli.pages import write_page
from ccdsl.engine.actions.secrecy import players_side
from ccdsl.errors import mistake, printable
from ccdsl.names import listing, name_key, suggest
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.syntax.file_names import require_portable
from ccdsl.table.table import Table


@click.command("book")
@click.argument("packs", metavar="[PACK]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="A .html or .md file to write.",
)
@click.option("--save", type=INPUT, help="Add character sheets and options from this saved game.")
@click.option("--side", "sides", multiple=True, help="Whose sheets to add, if not the players'.")
@click.option("--brief", is_flag=True, help="Leave out the steps of rules that have a text.")
def command(
    packs: tuple[str, ...], output: Path, save: Path | None, sides: tuple[str, ...], brief: bool
) -> None:
    """Write the players' handbook of a game, with its house rules applied and marked.

    The first pack to load is the game, and the rest are house rules. A save is only read, and
    brings the packs that it uses.
    """
    if not packs and not save:
        raise click.UsageError("Name a pack, or a saved game with --save.")
    if sides and not save:
        raise click.UsageError("--side picks character sheets, so it needs --save.")
    require_portable(output)
    requests = [Request.from_argument(pack) for pack in packs]
    notes: list[str] = []
    if save:
        with Table.copy_of(save) as table:
            sources = table.sources.plus(*requests)
            comparison = saved.with_options_of(table, _house_rules(sources))
            sheets, notes = _sheets(table, comparison, sides)
            notes += [line for line in table.notices if line.style == "warning"]
    else:
        sources = Sources().plus(*requests)
        comparison, sheets = _house_rules(sources), []
    _require_a_page(output)
    page = formats.render(handbook(comparison, sheets, brief), output.suffix.lower())
    write_page(output, page, "book")
    click.echo(printable("\n".join([f"Wrote {output}", *notes])))


def _house_rules(sources: Sources) -> Comparison:
    if not sources.files:
        raise mistake("This save uses no pack, so it has no rules to print.", "Name a pack too.")
    return with_history(compare(sources, packs_in(sources)[:1]))


def _sheets(
    table: Table, comparison: Comparison, asked: tuple[str, ...]
) -> tuple[list[Card], list[str]]:
    """Return the sheets to print, and a note on those that are not for the players' eyes."""
    sides = saved.sheets_by_side(table, comparison)
    for side in asked:
        if name_key(side) not in sides:
            hint = suggest(side, sides, f"Its sides are {listing(sides, 'and') or 'none'}.")
            raise mistake(f"Nobody in this save is on the side `{side}`.", hint)
    chosen = {name_key(side) for side in asked or [players_side(table.game)]}
    sheets = [sheet for side in sides if side in chosen for sheet in sides[side]]
    notes = [f"Character sheets: {listing((sheet.title for sheet in sheets), 'and') or 'none'}"]
    if not asked and (others := [side for side in sides if side not in chosen]):
        notes.append(f"Left out: {listing(others, 'and')} (choose sides with --side)")
    return sheets, notes


def _require_a_page(output: Path) -> None:
    hint = "Name a file that ends in `.html` or `.md`."
    if os.path.isdir(output):
        raise mistake(f"`{output}` is a folder.", hint)
    if any(
        path.suffix.lower() not in formats.TEMPLATES
        for path in (output, Path(os.path.realpath(output)))
    ):
        raise mistake(f"A handbook cannot be written to `{output}`.", hint)
