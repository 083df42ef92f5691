"""`ccdsl tune`"""

from __future__ import annotations

from pathlib import Path

import click

from ccdsl.balance.tuning import tune_figure
from ccdsl.cli.output import INPUT, json_option, print_json, print_lines, seed_option
from ccdsl.cli.progress import progress_bar
from ccdsl.cli.sim import jobs_option, runs_option, tidy_on_sigterm, vary_option
from ccdsl.packs.locating import SUFFIX
from ccdsl.table.sizing.sizing import tune
from ccdsl.table.sizing.variable import Variable


def _share(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    percentage = click.FLOAT(text.removesuffix("%"))
    if not 0 <= percentage <= 100 or (0 < percentage < 1 and "%" not in text):
        raise click.BadParameter("it is a percentage from 0 to 100, as in `--wins 75`.")
    return float(percentage / 100)


@click.command("tune")
@click.argument("file", type=INPUT)
@vary_option("A script's `let`, an option or a THING.FIGURE, and its values.", required=True)
@click.option("--wins", callback=_share, metavar="PERCENT", help="How often the players win.")
@runs_option("The most fights at any one value.")
@seed_option
@jobs_option
@json_option
def command(
    file: Path,
    vary: Variable,
    wins: float | None,
    runs: int,
    seed: int | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find the value that makes a fight as hard as you want, or brings a thing into line.

    \b
      ccdsl tune bridge.play --vary orcs=1..20 --wins 75
      ccdsl tune lamps.ccd --vary '"Old Lamp".glow=1..9'
    """
    if file.suffix.lower() == SUFFIX or file.is_dir():
        if wins is not None:
            raise click.UsageError("`--wins` is for a script or a save, and this is a pack.")
        with progress_bar("Judging") as show:
            found = tune_figure(str(file), vary.name, vary.values, show)
        print_json(found.to_json()) if as_json else print_lines(found.lines())
        return
    if wins is None:
        raise click.UsageError("Say how often the players should win, as in `--wins 75`.")
    with tidy_on_sigterm(), progress_bar("Fighting") as show:
        tuning = tune(file, vary, wins, runs, seed, jobs, show)
    print_json(tuning.to_json()) if as_json else print_lines(tuning.lines())
    if tuning.tried.interrupted:
        raise KeyboardInterrupt
