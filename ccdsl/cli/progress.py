"""A progress bar for long work, shown only on a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_A_FRAME = 0.1


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yield a function to call with the amount done and the total, if that is known."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    # Slow to import, and only a terminal needs them.
    from rich.console import Console
    from rich.progress import Progress

    # With no thread of its own to refresh it, it is safe to start worker processes by forking.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, due = bar.add_task(label, total=None), 0.0

        def show(done: int, total: int | None) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_A_FRAME
                bar.update(task, completed=done, total=total, refresh=True)

        yield show
