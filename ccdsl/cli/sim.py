"""`ccdsl sim`"""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ccdsl.cli.output import (
    INPUT,
    against_option,
    json_option,
    print_json,
    print_lines,
    seed_option,
)
from ccdsl.cli.progress import progress_bar
from ccdsl.table.simulating.simulation import simulate

_POSITIVE = click.IntRange(min=1)


@contextmanager
def _tidy_on_sigterm() -> Iterator[None]:
    """Exit by an exception, so that the workers are stopped and the terminal's cursor is back."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@click.command("sim")
@click.argument("script", type=INPUT)
@click.option("--runs", type=_POSITIVE, default=1000, show_default=True, help="How many fights.")
@seed_option
@click.option("--jobs", type=_POSITIVE, help="How many processes.  [default: one for each core]")
@against_option("Fight with and without this pack, and compare.")
@json_option
def command(
    script: Path, runs: int, seed: int | None, jobs: int | None, against: str | None, as_json: bool
) -> None:
    """Run SCRIPT, a .play file, as set-up, then fight to the end by tactics, many times.

    Ctrl-C reports the fights that are finished.
    """

    with _tidy_on_sigterm(), progress_bar("Fighting") as show:
        total = runs * (1 if against is None else 2)
        report = simulate(
            script,
            runs,
            seed=seed,
            jobs=jobs,
            against=against,
            progress=lambda done: show(done, total),
        )
    if as_json:
        print_json(report.to_json())
    else:
        print_lines(report.lines())
    if report.interrupted:
        raise KeyboardInterrupt
