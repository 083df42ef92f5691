"""Simulating a fight many times.

The runs are split into chunks of a fixed size, each with its own seed, so the result is the same
however they are shared out. The first chunk is timed in this process, and workers are started only
if the rest would take long. Each worker builds a scenario's game once and reuses it.
"""

from __future__ import annotations

import multiprocessing
import os
import random
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ccdsl.arguments import as_path, require, require_seed, wrong_type
from ccdsl.errors import mistake
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.sim.fights import Tally
from ccdsl.sim.report import Comparison, FightReport
from ccdsl.table.simulating.house import House
from ccdsl.table.simulating.scenario import Pack, Scenario, Staging, read_scenario

if TYPE_CHECKING:
    from multiprocessing.synchronize import Event

Progress = Callable[[int], object]
Chunk = tuple[int, str, int]  # Which scenario, the seed, and how many fights.

_CHUNK = 50  # Fixed, so that the result does not depend on how many workers there are.
_WORTH_SHARING = 0.5  # Seconds of work below which starting processes would only slow it down.
_MOST_ON_WINDOWS = 61
_MOST_STAGINGS = 4
_AHEAD = 4

_worker = threading.local()  # A game cannot be shared between threads.


def simulate(
    script: Pack,
    runs: int = 1000,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    packs: Sequence[Pack] = (),
    against: Pack | None = None,
    progress: Progress | None = None,
) -> FightReport | Comparison:
    """Run a `.play` file as set-up, then fight to the end by `tactics`, `runs` times.

    The work goes to `jobs` processes, one for each core by default, or to `executor`, which is
    kept busy as if it had `jobs` workers and is left open. With `against`, the fight is also run
    with that pack, and the two are compared. `progress` is called with the fights done so far.
    After Ctrl-C the report has those that were finished, and is marked `interrupted`.
    """
    script = as_path("script", script)
    require("runs", runs, int, "an int")
    require_seed(seed)
    require("jobs", jobs, int | None, "an int or None")
    if executor is not None and not hasattr(executor, "submit"):
        raise wrong_type("executor", executor, "an Executor or None")
    if isinstance(packs, str) or not isinstance(packs, Collection):
        raise wrong_type("packs", packs, "a list of names or paths")
    if against is not None:
        as_path("against", against)
    if progress is not None and not callable(progress):
        raise wrong_type("progress", progress, "a function or None")
    if runs < 1 or (jobs is not None and jobs < 1):
        raise mistake("A simulation needs at least one run and one job.")
    seed = random.getrandbits(32) if seed is None else seed
    scenarios = [read_scenario(script, packs, seed, House())]
    if against is not None:
        files = Sources().plus(Request.from_argument(against)).texts.keys()
        if not (own := frozenset(files - scenarios[0].sources.texts.keys())):
            hint = "Take it out of the script, so that the fight can be run without it too."
            raise mistake(f"`{against}` is already in use, so there is nothing to compare.", hint)
        scenarios.append(read_scenario(script, [*packs, against], seed, House(own)))
    unplayed = [_staging(scenario).require_a_fight() for scenario in scenarios]
    tallies, interrupted = [Tally() for _ in scenarios], False
    try:
        with ExitStack() as stack:
            for which, tally in _results(scenarios, runs, seed, jobs or _cores(), executor, stack):
                tallies[which] = tallies[which].plus(tally)
                if progress:
                    progress(sum(each.runs for each in tallies))
    except KeyboardInterrupt:
        if not all(tally.runs for tally in tallies):
            raise KeyboardInterrupt("No fights had finished, so there is no report.") from None
        interrupted = True
    except BrokenExecutor:
        hint = "It may have run out of memory, or been killed. Try again with fewer jobs."
        raise mistake("A worker stopped before its fights were done.", hint) from None
    finally:
        vars(_worker).pop("stagings", None)
    reports = [
        FightReport(tally, seed, interrupted, tuple(left))
        for tally, left in zip(tallies, unplayed, strict=True)
    ]
    return reports[0] if against is None else Comparison(reports[0], reports[1], str(against))


def _cores() -> int:
    if multiprocessing.current_process().daemon:
        return 1  # Such a process, as in a `multiprocessing.Pool`, may not start others.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _results(
    scenarios: list[Scenario],
    runs: int,
    seed: int,
    jobs: int,
    executor: Executor | None,
    stack: ExitStack,
) -> Iterator[tuple[int, Tally]]:
    """Yield each chunk's tally, in order, with only a few chunks under way at a time."""
    chunks: Iterator[Chunk] = (
        (which, f"{seed} {which} {first}", min(_CHUNK, runs - first))
        for first in range(0, runs, _CHUNK)
        for which in range(len(scenarios))
    )
    if executor is None:
        for which, chunk_seed, count in chunks:
            started = time.process_time()
            yield which, fight_chunk(scenarios[which], chunk_seed, count)
            ahead = (time.process_time() - started) / count * (runs * len(scenarios) - count)
            if jobs > 1 and ahead > _WORTH_SHARING:
                break
        else:
            return
        executor = stack.enter_context(_processes(min(jobs, runs * len(scenarios) // _CHUNK + 1)))
    waiting: deque[tuple[int, Future[Tally]]] = deque()
    stack.callback(lambda: [future.cancel() for _, future in waiting])
    for which, chunk_seed, count in chunks:
        waiting.append((which, executor.submit(fight_chunk, scenarios[which], chunk_seed, count)))
        if len(waiting) > jobs * _AHEAD:
            which, future = waiting.popleft()
            yield which, future.result()
    for which, future in waiting:
        yield which, future.result()


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    _require_a_guarded_main()
    stop = multiprocessing.Event()
    count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
    with ProcessPoolExecutor(count, initializer=_start_worker, initargs=(stop,)) as pool:
        try:
            yield pool
        finally:
            stop.set()


def _require_a_guarded_main() -> None:
    """Start one idle process, to see that importing the main program does not simulate again.

    A pool would find that out too, but with a traceback from each of its workers.
    """
    probe = multiprocessing.Process()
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


def _staging(scenario: Scenario) -> Staging:
    stagings: dict[str, Staging] = vars(_worker).setdefault("stagings", {})
    if scenario.id not in stagings:
        if len(stagings) >= _MOST_STAGINGS:
            stagings.clear()
        stagings[scenario.id] = Staging(scenario)
    return stagings[scenario.id]


def fight_chunk(scenario: Scenario, seed: str, count: int) -> Tally:
    stop = getattr(_worker, "stop", None)
    return _staging(scenario).fights(seed, count, lambda: not (stop and stop.is_set()))
