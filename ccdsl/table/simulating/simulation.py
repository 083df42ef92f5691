"""Simulating a fight many times.

The runs are split into chunks of a fixed size, each with its own seed, so the result is the same
however they are shared out. The first chunk is timed in this process, and workers are started only
if the rest would take long. Each worker builds a scenario's game once and reuses it.
"""

from __future__ import annotations

import copy
import multiprocessing
import os
import random
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

import attrs

from ccdsl.arguments import require, require_seed, wrong_type
from ccdsl.errors import mistake
from ccdsl.sim.fights import Tally
from ccdsl.sim.report import FightReport
from ccdsl.table.running.stored_game import Play
from ccdsl.table.simulating.scenario import Scenario, Staging

if TYPE_CHECKING:
    from multiprocessing.synchronize import Event

Progress = Callable[[int], object]
Chunk = tuple[int, str, int]  # Which scenario, the seed, and how many fights.

RUNS = 1000
CHUNK = 50  # Fixed, so that the result does not depend on how many workers there are.
_WORTH_SHARING = 0.5  # Seconds of work below which starting processes would only slow it down.
_MOST_ON_WINDOWS = 61
_MOST_STAGINGS = 4
_AHEAD = 4

_worker = threading.local()  # A game cannot be shared between threads.


@attrs.frozen
class Fight:
    """A copy of a game as it stood, which can be handed to another thread or process."""

    scenario: Scenario

    @classmethod
    def of(cls, play: Play) -> Fight:
        return cls(Scenario(play.sources, copy.deepcopy(play.records_now()), ()))

    def simulate(
        self,
        runs: int = RUNS,
        *,
        seed: int | None = None,
        jobs: int | None = 1,
        executor: Executor | None = None,
        progress: Progress | None = None,
        stop: Callable[[], object] | None = None,
    ) -> FightReport:
        """Do as `ccdsl.simulate` does. If `stop()` is ever true, report the fights so far."""
        with Simulator(runs, seed, jobs, executor, progress, stop) as simulator:
            return simulator.reports([self.scenario])[0]


class Simulator:
    """Fights any number of scenarios, with one seed and one set of workers."""

    def __init__(
        self,
        runs: int,
        seed: int | None,
        jobs: int | None,
        executor: Executor | None = None,
        progress: Progress | None = None,
        stop: Callable[[], object] | None = None,
    ) -> None:
        require("runs", runs, int, "an int")
        require_seed(seed)
        require("jobs", jobs, int | None, "an int or None")
        if executor is not None and not hasattr(executor, "submit"):
            raise wrong_type("executor", executor, "an Executor or None")
        for name, function in (("progress", progress), ("stop", stop)):
            if function is not None and not callable(function):
                raise wrong_type(name, function, "a function or None")
        if runs < 1 or (jobs is not None and jobs < 1):
            raise mistake("A simulation needs at least one run and one job.")
        self.runs, self.seed = runs, random.getrandbits(32) if seed is None else seed
        self._jobs, self._executor = jobs or _cores(), executor
        self._progress, self._stop = progress, stop
        self._done, self._stack = 0, ExitStack()

    def __enter__(self) -> Simulator:
        return self

    def __exit__(self, *failure: object) -> None:
        vars(_worker).pop("stagings", None)
        self._stack.close()

    def reports(self, scenarios: Sequence[Scenario], runs: int | None = None) -> list[FightReport]:
        """Fight the scenarios side by side, each on its own dice."""
        unplayed = (tuple(_staging(scenario).require_a_fight()) for scenario in scenarios)
        blank = [FightReport(Tally(), self.seed, False, left) for left in unplayed]
        return self.extended(scenarios, blank, runs or self.runs)

    def extended(
        self, scenarios: Sequence[Scenario], reports: Sequence[FightReport], runs: int
    ) -> list[FightReport]:
        """Bring reports up to `runs` fights. Each must have the same number of whole chunks."""
        tallies, interrupted = [report.tally for report in reports], False
        try:
            with closing(self._results(scenarios, range(tallies[0].runs, runs))) as results:
                for which, tally in results:
                    tallies[which] = tallies[which].plus(tally)
                    self._done += tally.runs
                    if self._progress:
                        self._progress(self._done)
                    if self._stop and self._stop() and tallies[-1].runs:
                        interrupted = tallies[-1].runs < runs
                        break
        except KeyboardInterrupt:
            if not all(tally.runs for tally in tallies):
                raise KeyboardInterrupt("No fights had finished, so there is no report.") from None
            interrupted = True
        except BrokenExecutor:
            hint = "It may have run out of memory, or been killed. Try again with fewer jobs."
            raise mistake("A worker stopped before its fights were done.", hint) from None
        return [
            attrs.evolve(report, tally=tally, interrupted=interrupted)
            for report, tally in zip(reports, tallies, strict=True)
        ]

    def _results(
        self, scenarios: Sequence[Scenario], fights: range
    ) -> Generator[tuple[int, Tally], None, None]:
        """Yield each chunk's tally, in order, with only a few chunks under way at a time."""
        chunks: Iterator[Chunk] = (
            (which, f"{self.seed} {which} {first}", min(CHUNK, fights.stop - first))
            for first in fights[::CHUNK]
            for which in range(len(scenarios))
        )
        if self._executor is None:
            total = (fights.stop - fights.start) * len(scenarios)
            for which, seed, count in chunks:
                started = time.process_time()
                yield which, fight_chunk(scenarios[which], seed, count)
                ahead = (time.process_time() - started) / count * (total - count)
                if self._jobs > 1 and ahead > _WORTH_SHARING:
                    break
            else:
                return
            most = min(self._jobs, self.runs * len(scenarios) // CHUNK + 1)
            self._executor = self._stack.enter_context(_processes(most))
        waiting: deque[tuple[int, Future[Tally]]] = deque()
        try:
            for which, seed, count in chunks:
                future = self._executor.submit(fight_chunk, scenarios[which], seed, count)
                waiting.append((which, future))
                if len(waiting) > self._jobs * _AHEAD:
                    which, future = waiting.popleft()
                    yield which, future.result()
            for which, future in waiting:
                yield which, future.result()
        finally:
            for _, future in waiting:
                future.cancel()


def _cores() -> int:
    if multiprocessing.current_process().daemon:
        return 1  # Such a process, as in a `multiprocessing.Pool`, may not start others.
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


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
