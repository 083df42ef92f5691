"""`ccdsl.simulate`: the fight that a script or save sets up, alone, compared or varied."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor
from pathlib import Path

import attrs

from ccdsl.arguments import as_path, wrong_type
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Error, mistake
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.sim.report import Comparison, FightReport
from ccdsl.sim.sweep import Sweep, Value
from ccdsl.sim.tuning import Tuning, expected_fights, tuned
from ccdsl.table.simulating.scenario import Scenario
from ccdsl.table.simulating.simulation import CHUNK, RUNS, Progress, Simulator
from ccdsl.table.sizing.house import House
from ccdsl.table.sizing.set_up import Pack, Setting, read_scenario
from ccdsl.table.sizing.variable import Variable

_MOST_VALUES = 200


def simulate(
    script: Pack,
    runs: int = RUNS,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    packs: Sequence[Pack] = (),
    against: Pack | None = None,
    progress: Progress | None = None,
) -> FightReport | Comparison:
    """Take a script or a save as set-up, then fight to the end by `tactics`, `runs` times.

    The work goes to `jobs` processes, one for each core by default, or to `executor`, which is
    kept busy as if it had `jobs` workers and is left open. With `against`, the fight is also run
    with that pack, and the two are compared. `progress` is called with the fights done so far.
    After Ctrl-C the report has those that were finished, and is marked `interrupted`.
    """
    script = as_path("script", script)
    if isinstance(packs, str) or not isinstance(packs, Collection):
        raise wrong_type("packs", packs, "a list of names or paths")
    if against is not None:
        as_path("against", against)
    with Simulator(runs, seed, jobs, executor, progress) as simulator:
        plain = read_scenario(script, packs, simulator.seed, House())
        if against is None:
            return simulator.reports([plain])[0]
        files = Sources().plus(Request.from_argument(against)).texts.keys()
        if not (own := frozenset(files - plain.sources.texts.keys())):
            hint = "Take it out of the script, so that the fight can be run without it too."
            raise mistake(f"`{against}` is already in use, so there is nothing to compare.", hint)
        housed = read_scenario(script, [*packs, against], simulator.seed, House(own))
        without, changed = simulator.reports([plain, housed])
        return Comparison(without, changed, str(against))


def sweep(
    script: Path, vary: Variable, runs: int, seed: int | None, jobs: int | None, progress: Progress
) -> Sweep:
    """Each report is the one that `simulate` would give with that value written in."""
    if len(vary.values) > _MOST_VALUES:
        hint = f"Take bigger steps, as in `{vary.name}=10..1000 by 50`, or use `ccdsl tune`."
        raise mistake(f"A table can have at most {_MOST_VALUES} values.", hint)
    results: list[tuple[Value, FightReport]] = []
    with Simulator(runs, seed, jobs, progress=progress) as simulator:
        try:
            for value in vary.values:
                results.append((value, _fighting(script, vary.name, simulator)(value, runs)))
                if results[-1][1].interrupted:
                    return Sweep(vary.name, results, interrupted=True)
        except KeyboardInterrupt:
            if not results:
                raise
    return Sweep(vary.name, results, interrupted=len(results) < len(vary.values))


def tune(
    script: Path,
    vary: Variable,
    wins: float,
    runs: int,
    seed: int | None,
    jobs: int | None,
    progress: Callable[[int, int], object],
) -> Tuning:
    """`progress` gets the fights done, and those expected in all."""
    counts = range(CHUNK, runs)

    def show(done: int) -> None:
        progress(done, expected_fights(vary.values, counts, done))

    with Simulator(runs, seed, jobs, progress=show) as simulator:
        fight = _fighting(script, vary.name, simulator)
        return tuned(vary.name, vary.values, wins, fight, counts)


def _fighting(script: Path, name: str, simulator: Simulator) -> Callable[[Value, int], FightReport]:
    """Return a function that brings the fights at a value up to a count."""
    fought: dict[Value, tuple[Scenario, FightReport]] = {}

    def fight(value: Value, count: int) -> FightReport:
        try:
            if value in fought:
                scenario, report = fought[value]
                [report] = simulator.extended([scenario], [report], count)
            else:
                scenario = read_scenario(script, (), simulator.seed, House(), Setting(name, value))
                [report] = simulator.reports([scenario], count)
        except Error as error:
            first, *rest = error.diagnostics
            message = f"With {name} = {wording(value)}: {first.message}"
            raise type(error)(attrs.evolve(first, message=message), *rest) from None
        fought[value] = scenario, report
        return report

    return fight
