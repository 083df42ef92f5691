"""`ccdsl web`: the table in a browser."""

from __future__ import annotations

from pathlib import Path

import click

from ccdsl.cli.extras import require_library
from ccdsl.cli.output import NEW_FILE, seed_option
from ccdsl.cli.play import sorted_arguments


@click.command("web")
@click.argument("files", nargs=-1, metavar="[PACK...] [SCRIPT.play]")
@click.option("--save", type=NEW_FILE, help="Open or create this save.")
@seed_option
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this port.")
@click.option("--share", is_flag=True, help="Let the players watch, on the local network.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def command(
    files: tuple[str, ...],
    save: Path | None,
    seed: int | None,
    port: int | None,
    share: bool,
    no_browser: bool,
) -> None:
    """Serve the table to a browser, with these packs and after this script."""
    require_library("nicegui", "The table in a browser")
    arguments = sorted_arguments(files, save, seed)
    from ccdsl.web.server import serve  # It needs NiceGUI, which is optional.

    serve(arguments, port, share, not no_browser, click.echo)
