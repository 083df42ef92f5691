"""`ccdsl sim`"""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ccdsl.cli.output import (
    INPUT,
    Command,
    against_option,
    json_option,
    print_json,
    print_lines,
    seed_option,
)
from ccdsl.cli.pages import html_option, write_page
from ccdsl.cli.progress import progress_bar
from ccdsl.errors import Error, printable
from ccdsl.table.simulating.simulation import RUNS
from ccdsl.table.sizing.sizing import simulate, sweep
from ccdsl.table.sizing.variable import Variable

_POSITIVE = click.IntRange(min=1)


@contextmanager
def tidy_on_sigterm() -> Iterator[None]:
    """Exit by an exception, so that the workers are stopped and the terminal's cursor is back."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _variable(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> Variable | None:
    if len(texts) > 1:
        raise click.BadParameter("it varies one thing at a time.")
    try:
        return Variable.read(texts[0]) if texts else None
    except Error as error:
        first = error.diagnostics[0]
        raise click.BadParameter(f"{first.message} {first.hint}") from None


def vary_option(help: str, required: bool = False) -> Callable[[Command], Command]:
    return click.option(
        "--vary",
        metavar="NAME=2..8",
        multiple=True,
        callback=_variable,
        required=required,
        help=help,
    )


def runs_option(help: str) -> Callable[[Command], Command]:
    return click.option("--runs", type=_POSITIVE, default=RUNS, show_default=True, help=help)


jobs_option = click.option(
    "--jobs", type=_POSITIVE, help="How many processes.  [default: one for each core]"
)


@click.command("sim")
@click.argument("script", type=INPUT)
@runs_option("How many fights.")
@seed_option
@jobs_option
@against_option("Fight with and without this pack, and compare.")
@vary_option("Fight at each value of a `let` in the script, or of an option.")
@html_option("sim")
@json_option
def command(
    script: Path,
    runs: int,
    seed: int | None,
    jobs: int | None,
    against: str | None,
    vary: Variable | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Take SCRIPT, a .play file or a save, as set-up, then fight to the end by tactics, many times.

    Ctrl-C reports the fights that are finished.
    """
    if vary and against:
        raise click.UsageError("Use `--vary` or `--against`, one at a time.")
    total = runs * (len(vary.values) if vary else 1 if against is None else 2)
    with tidy_on_sigterm(), progress_bar("Fighting") as show:

        def progress(done: int) -> None:
            show(done, total)

        report = (
            sweep(script, vary, runs, seed, jobs, progress)
            if vary
            else simulate(script, runs, seed=seed, jobs=jobs, against=against, progress=progress)
        )
    if as_json:
        print_json(report.to_json())
    else:
        print_lines(report.lines())
    if html:
        from ccdsl.sim.page import sim_page  # Jinja is slow to import.

        write_page(html, sim_page(script.name, report), "sim")
        click.echo(printable(f"Wrote {html}"), err=True)
    if report.interrupted:
        raise KeyboardInterrupt
