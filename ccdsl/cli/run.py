"""`ccdsl run`"""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path

import click

from ccdsl.cli.output import (
    INPUT,
    NEW_FILE,
    diagnostic_json,
    json_option,
    print_json,
    print_lines,
    report,
    seed_option,
)
from ccdsl.errors import Error, printable
from ccdsl.saves import savefile
from ccdsl.table.table import Table


@click.command("run")
@click.argument("script", type=INPUT)
@seed_option
@click.option(
    "--save",
    type=NEW_FILE,
    help="Open or create this save, and commit the script to it whole or not at all.",
)
@json_option
def command(script: Path, seed: int | None, save: Path | None, as_json: bool) -> None:
    """Run the commands in SCRIPT, a .play file, and narrate them."""

    # A new save is written only once the script has succeeded.
    resumes = save is not None and not savefile.is_vacant(save)
    with Table(save=save) if resumes else Table(seed=seed) as table:
        print_lines(table.notices, err=True)
        failure, told = None, len(table.notices)
        try:
            with table.all_or_nothing() if save else nullcontext():
                if resumes and seed is not None:
                    table.run(f"seed {seed}")
                table.run_file(script)
            if save and not resumes:
                table.save_as(save)
        except Error as error:
            failure = error
        outcome = table.last
        if as_json:
            result = {"printed": outcome.printed, "events": outcome.events, "state": table.state()}
            errors = {"errors": list(map(diagnostic_json, failure.diagnostics))} if failure else {}
            print_json(result | errors)
            print_lines(table.notices[told:], err=True)
        else:
            print_lines(outcome.lines)
    if failure:
        report(failure)
        if save:
            click.echo(printable(f"Nothing of the script was kept in {save}."), err=True)
        raise click.exceptions.Exit(1)
