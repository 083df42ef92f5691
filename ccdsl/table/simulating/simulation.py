"""Simulating a fight many times.

The runs are split into chunks of a fixed size, each with its own seed, so the result is the same
however they are shared out. Workers are started as soon as a sample of the work shows that the
rest would take long. They first share the measuring that the default tactics need, and then the
chunks. Each worker builds a scenario's game once and reuses it.
"""

from __future__ import annotations

import copy
import math
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, closing
from functools import partial
from itertools import cycle
from typing import TypeVar

import attrs

from ccdsl.arguments import require, require_seed, wrong_type
from ccdsl.errors import mistake
from ccdsl.sim import paired_fights
from ccdsl.sim.fights import Tally
from ccdsl.sim.paired_fights import Series
from ccdsl.sim.report import FightReport
from ccdsl.table.running.stored_game import Play
from ccdsl.table.simulating import processes
from ccdsl.table.simulating.scenario import Scenario, Staging
from ccdsl.tactics.rig import Entrant

Progress = Callable[[int], object]
Result = TypeVar("Result")

RUNS = 1000
CHUNK = 50  # Fixed, so that the result does not depend on how many workers there are.
_WORTH_SHARING = 0.5  # Seconds of work below which starting processes would only slow it down.
_FORKING = 0.1  # What forking them costs, beside starting them afresh.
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
        self._jobs, self._executor = jobs or processes.cores(), executor
        self._progress, self._stop = progress, stop
        self._done, self._workers, self._stack = 0, 1, ExitStack()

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
        self._workers = min(self._jobs, math.ceil(self.runs / CHUNK) * len(scenarios))
        try:
            with closing(self._results(scenarios, range(tallies[0].runs, runs))) as results:
                for which, tally in zip(cycle(range(len(scenarios))), results):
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
    ) -> Generator[Tally, None, None]:
        """Yield a chunk's tally for each scenario in turn."""
        measured = list(map(self._measured, scenarios))

        def chunk(which: int, first: int, most: int = CHUNK) -> Callable[[], Tally]:
            seed, count = f"{self.seed} {which} {first}", min(most, fights.stop - first)
            ahead = (fights.stop - first - count) // self._workers if most == CHUNK else 0
            return partial(fight_chunk, scenarios[which], seed, count, measured[which], ahead)

        chunks = (chunk(it, first) for first in fights[::CHUNK] for it in range(len(scenarios)))
        left = (fights.stop - fights.start) * len(scenarios)
        if left > CHUNK and self._workers > 1 and not self._executor:
            first_fight = chunk(0, fights.start, 1)
            first_fight()  # This time is no guide, as much is worked out once and kept.
            self._sampled(first_fight, left)
        while not self._executor and (task := next(chunks, None)):
            left -= CHUNK
            yield self._sampled(task, left / CHUNK)
        yield from self._shared(chunks)

    def _measured(self, scenario: Scenario) -> bytes:
        """Measure and rehearse for the default tactics first, or each worker would do all of it."""
        staging = _staging(scenario)
        if not staging.improvises():
            return b""
        measurements = staging.measurements
        for weighed in (False, True) if self._workers > 1 else ():
            waiting = measurements.missing(weighed)
            while waiting and not self._executor:
                self._sampled(partial(measurements.make, waiting.pop(), weighed), len(waiting))
            measure = partial(_measure, scenario, measurements.pickled(), weighed)
            with closing(self._shared(partial(measure, each) for each in waiting)) as results:
                for result in results:
                    measurements.merge(result)
        measurements.rehearse(partial(self._rehearsed, scenario, measurements.pickled()))
        return measurements.pickled()

    def _rehearsed(
        self, scenario: Scenario, measured: bytes, waiting: list[Series]
    ) -> list[list[paired_fights.Result]]:
        tasks, done = deque(partial(_rehearse, scenario, measured, it) for it in waiting), []
        while tasks and not self._executor:
            done.append(self._sampled(tasks.popleft(), len(tasks)))
        return [*done, *self._shared(tasks)]

    def _sampled(self, task: Callable[[], Result], more: float) -> Result:
        """Do a task in this process, and start workers if `more` like it would take long."""
        started = time.process_time()
        result = task()
        ahead = (time.process_time() - started) * more
        least = _WORTH_SHARING * (_FORKING if processes.start_method() == "fork" else 1)
        if self._workers > 1 and ahead > least:
            self._executor = self._stack.enter_context(processes.pool(self._workers))
        return result

    def _shared(self, tasks: Iterable[Callable[[], Result]]) -> Generator[Result, None, None]:
        """Yield the workers' results in order, with only a few tasks under way at a time."""
        waiting: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                assert self._executor
                waiting.append(self._executor.submit(task))
                if len(waiting) > self._jobs * _AHEAD:
                    yield waiting.popleft().result()
            for future in waiting:
                yield future.result()
        finally:
            for future in waiting:
                future.cancel()


def _staging(scenario: Scenario, measured: bytes = b"") -> Staging:
    stagings: dict[str, Staging] = vars(_worker).setdefault("stagings", {})
    if scenario.id not in stagings:
        if len(stagings) >= _MOST_STAGINGS:
            del stagings[next(iter(stagings))]
        stagings[scenario.id] = Staging(scenario)
    staging = stagings[scenario.id] = stagings.pop(scenario.id)  # The least recently used is first.
    staging.measurements.merge(measured)
    return staging


def _measure(scenario: Scenario, measured: bytes, weighed: bool, entrant: Entrant) -> bytes:
    measurements = _staging(scenario, measured).measurements
    measurements.make(entrant, weighed)
    return measurements.pickled()


def _rehearse(scenario: Scenario, measured: bytes, series: Series) -> list[paired_fights.Result]:
    return _staging(scenario, measured).rehearse(series)


def fight_chunk(
    scenario: Scenario, seed: str, count: int, measured: bytes = b"", ahead: int = 0
) -> Tally:
    return _staging(scenario, measured).fights(seed, count, processes.is_wanted, ahead)
