"""Starting worker processes, and seeing that they end with their parent."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from ccdsl.errors import mistake

if TYPE_CHECKING:
    from multiprocessing.context import DefaultContext
    from multiprocessing.synchronize import Event

_MOST_ON_WINDOWS = 61

_worker = threading.local()


def cores() -> int:
    if multiprocessing.current_process().daemon:
        return 1  # Such a process, as in a `multiprocessing.Pool`, may not start others.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def start_method() -> str:
    """Return the program's choice. Failing that, fork where it is safe, as it loads nothing."""
    if chosen := multiprocessing.get_start_method(allow_none=True):
        return chosen
    if sys.platform == "linux" and threading.active_count() == 1:
        return "fork"
    return multiprocessing.get_all_start_methods()[0]


@contextmanager
def pool(count: int) -> Iterator[Executor]:
    context = cast("DefaultContext", multiprocessing.get_context(method := start_method()))
    if method != "fork":
        _require_a_guarded_main(context)
    stop = context.Event()
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    with ProcessPoolExecutor(count, context, _start_worker, (stop,)) as workers:
        try:
            yield workers
        finally:
            stop.set()


def is_wanted() -> bool:
    """Return false in a worker whose pool is closing."""
    stop: Event | None = getattr(_worker, "stop", None)
    return not (stop and stop.is_set())


def _require_a_guarded_main(context: DefaultContext) -> None:
    """Start one idle process, to see that importing the main program does not simulate again.

    A pool would find that out too, but with a traceback from each of its workers.
    """
    probe = context.Process()
    try:
        probe.start()
    except RuntimeError:
        # This process is itself a probe, still importing the program. Its parent explains.
        raise SystemExit(1) from None
    except (EOFError, ConnectionError):
        pass  # The fork server imported the program, and stopped in that way.
    else:
        probe.join()
    if probe.exitcode != 0:
        hint = (
            "Each worker imports your program, so it must be a file, and call `simulate` only"
            ' under `if __name__ == "__main__":`. Or pass `jobs=1`.'
        )
        raise mistake("The worker processes cannot start.", hint)


def _start_worker(stop: Event) -> None:
    follow_parent()
    _worker.stop = stop


def follow_parent() -> None:
    """Set up a worker process so that it ends with its parent, and not before."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A fork inherits the parent's handler.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
