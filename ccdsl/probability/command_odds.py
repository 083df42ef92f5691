"""The odds of values after commands: exact if the budget allows, and otherwise sampled.

The exact method takes one command at a time. From each state that the game may be in, it follows
every path through the command, and then merges paths that end in equal states (`situations`).
Paths also merge inside a command, after each of its parts (`merging`).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import attrs

from ccdsl.dice import FacesNeeded
from ccdsl.dice.distribution import Distribution, TooLarge
from ccdsl.dice.weights import Weights, mixed
from ccdsl.engine.actions.commands import Unmet
from ccdsl.engine.bookkeeping import IDS, TIMER_COUNT
from ccdsl.engine.chance import Diceless, DiceWanted
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Error
from ccdsl.limits import MAX_STEPS
from ccdsl.probability import budgets
from ccdsl.probability.chances import Explored, Sampled, Unattended
from ccdsl.probability.explorer import Explorer
from ccdsl.probability.lazy import Lazy, LazyFlag
from ccdsl.probability.merging import Merger, Sites
from ccdsl.probability.path_search import Unmergeable
from ccdsl.probability.situations import Ending, Situation, merged
from ccdsl.probability.snapshots import Origin, Snapshot
from ccdsl.probability.workbench import Runnable, Workbench
from ccdsl.syntax import nodes

REFUSED = "refused"  # The outcome of a value that cannot be worked out.

_STEP_COST, _COMMAND_COST = 2, 12


class Stage(NamedTuple):
    """A command, if any, and the values to read after it."""

    command: Runnable | None
    values: tuple[nodes.Expr, ...] = ()


@attrs.define
class Setback:
    """How likely it is that a command or value is refused, with the first reason met."""

    node: Runnable
    error: Error
    chance: Fraction = Fraction(0)
    is_certain: bool = False


@attrs.frozen
class Findings:
    """A distribution for each value, in order. `samples` is 0 if they are exact."""

    distributions: list[Distribution]
    setbacks: list[Setback]
    assumed: list[tuple[str, str]]
    samples: int = 0


def find_odds(bench: Workbench, stages: Sequence[Stage]) -> Findings:
    """The bench is left as it was found."""
    try:
        # One plain run finds an endless loop before the whole budget is spent on following it.
        _Sampling(bench, stages, Sampled(0)).play_once()
        sites = Sites()
        with suppress(TooLarge):
            return _exact_findings(bench, stages, sites)
        if sites.merged:  # Merging can cost more than it saves, if a part reads many rolls.
            with suppress(TooLarge):
                return _exact_findings(bench, stages, None)
        return _Sampling(bench, stages, Sampled(0)).findings()
    finally:
        bench.game.rollback(0)


def _exact_findings(bench: Workbench, stages: Sequence[Stage], sites: Sites | None) -> Findings:
    """Start again whenever a rule turns out to need something that was merged away."""
    explorer, keeps_faces = Explorer(budgets.EXACT), False
    while True:
        try:
            return _Exact(bench, stages, explorer).findings(keeps_faces, sites)
        except FacesNeeded:
            if keeps_faces:
                raise
            keeps_faces = True
        except Unmergeable as reason:
            assert sites
            sites.barred.add(reason.site)


def _raise_unless_refused(error: Error) -> None:
    """Check the error's causes too, since a timer wraps any error in a refusal."""
    cause: BaseException | None = error
    while isinstance(cause, Error):
        if isinstance(cause, TooLarge | FacesNeeded | Unmet):
            raise cause
        cause = cause.__context__


class _StageRunner:
    """Runs stages and keeps count of refusals. A place is a stage's number and a step in it."""

    def __init__(self, bench: Workbench, stages: Sequence[Stage], chance: Unattended) -> None:
        self.bench, self.game, self.stages = bench, bench.game, stages
        self.game.rollback(0)  # Takes back what an earlier attempt left.
        self.game.chance = self.chance = chance
        self.steps = 0
        self._setbacks: dict[tuple[int, int], Setback] = {}
        self._passed: set[tuple[int, int]] = set()

    def play(self, number: int) -> tuple[list[Hashable], list[Setback]]:
        """Run a stage. A refused command changes nothing, and neither does reading a value."""
        stage = self.stages[number]
        setbacks: list[Setback] = []
        if stage.command:
            self._attempt(stage.command, (number, 0), setbacks)
        values = []
        for place, node in enumerate(stage.values, 1):
            mark = len(self.game.journal)
            value = self._attempt(node, (number, place), setbacks)
            value = bool(value) if isinstance(value, LazyFlag) else value
            is_plain = value is None or isinstance(value, int | Lazy)
            values.append(value if is_plain else wording(value))
            self.game.rollback(mark)
        return values, setbacks

    def _attempt(self, node: Runnable, place: tuple[int, int], setbacks: list[Setback]) -> Hashable:
        try:
            value: Hashable = self.bench.run(node)
        except Error as error:
            _raise_unless_refused(error)
            if self.game.steps < 0:
                raise  # Running into the limit on every path would take far too long.
            setbacks.append(self._setbacks.setdefault(place, Setback(node, error)))
            return REFUSED
        finally:
            self.steps += abs(MAX_STEPS - self.game.steps)
        self._passed.add(place)
        return value

    def conclude(self, distributions: list[Distribution], samples: int = 0) -> Findings:
        for place, setback in self._setbacks.items():
            setback.is_certain = place not in self._passed
        setbacks = [self._setbacks[place] for place in sorted(self._setbacks)]
        return Findings(distributions, setbacks, sorted(self.chance.assumed), samples)


class _Exact(_StageRunner):
    def __init__(self, bench: Workbench, stages: Sequence[Stage], explorer: Explorer) -> None:
        self.explorer, self.explored = explorer, Explored(explorer)
        super().__init__(bench, stages, self.explored)

    def findings(self, keeps_faces: bool, sites: Sites | None) -> Findings:
        """Run the first commands only once if they roll nothing, and explore from there."""
        game, first = self.game, 0
        while (
            first < len(self.stages) - 1
            and not self.stages[first].values
            and self._ran_without_dice(first)
        ):
            first += 1
        commands = (getattr(stage.command, "command", stage.command) for stage in self.stages)
        names_timers = any(isinstance(command, nodes.EndTimer) for command in commands)
        last_id, last_timer = IDS.of(game.world), TIMER_COUNT.of(game.world)
        self.origin = Origin(last_id, last_timer, keeps_faces, names_timers)
        if sites:
            self.explored.merger = Merger(game, self.explorer, self.origin, sites)
        fixed = game.journal[:]
        game.journal.clear()
        try:
            return self._explore(first)
        finally:
            game.journal[:0] = fixed

    def _ran_without_dice(self, number: int) -> bool:
        """Run a command if it needs no dice."""
        self.game.chance = Diceless(self.chance)
        try:
            for setback in self.play(number)[1]:
                setback.chance = Fraction(1)
        except DiceWanted:
            return False
        finally:
            self.game.chance = self.chance
        return True

    def _explore(self, first: int) -> Findings:
        explorer, game = self.explorer, self.game
        situations, distributions = [Situation(Fraction(1), {})], []
        for number, stage in enumerate(self.stages[first:], first):
            explorer.work.require(len(situations) * 100)
            cases: list[list[Weights]] = [[] for _ in stage.values]
            endings = []
            for situation in situations:
                situation.enter(game)
                run = partial(self._run, number, len(game.journal))
                for share, (values, setbacks, snapshot) in explorer.paths(run):
                    chance = situation.chance * share
                    for setback in setbacks:
                        setback.chance += chance
                    for case, value in zip(cases, values, strict=True):
                        case.append(explorer.weights_of(value).times(chance))
                    if snapshot:
                        rows = explorer.joint_weights(list(snapshot.lazy.values()))
                        endings.append(Ending(snapshot, rows.times(chance)))
                game.rollback(0)
            distributions += [
                Distribution(*mixed(case, explorer.work), order=self.bench.enum_order(value))
                for case, value in zip(cases, stage.values, strict=True)
            ]
            situations = merged(endings, explorer)
        return self.conclude(distributions)

    def _run(self, number: int, mark: int) -> tuple[list[Hashable], list[Setback], Snapshot | None]:
        self.game.rollback(mark)
        self.game.unreviewed = {None}  # Each path must review the same bounds as the last.
        self.steps = 0
        values, setbacks = self.play(number)
        self.explorer.work.spend(self.steps * budgets.LAZY_STEP + _COMMAND_COST * (1 + len(values)))
        if number == len(self.stages) - 1:
            return values, setbacks, None
        self.explorer.work.spend(30 + len(self.game.journal) * 3)
        return values, setbacks, Snapshot(self.game, self.origin, self.game.overwritten(0))


class _Sampling(_StageRunner):
    def play_once(self) -> list[Hashable]:
        seen = []
        for number in range(len(self.stages)):
            values, setbacks = self.play(number)
            seen += values
            for setback in setbacks:
                setback.chance += 1
        return seen

    def findings(self) -> Findings:
        counts: list[Counter[Hashable]] = [Counter() for stage in self.stages for _ in stage.values]
        overhead = (len(self.stages) + len(counts)) * _COMMAND_COST
        samples = 0
        while budgets.affords_a_sample(samples, samples * overhead + self.steps * _STEP_COST):
            samples += 1
            for count, value in zip(counts, self.play_once(), strict=True):
                count[getattr(value, "total", value)] += 1
            self.game.rollback(0)
        orders = (self.bench.enum_order(value) for stage in self.stages for value in stage.values)
        findings = self.conclude(list(map(Distribution.from_samples, counts, orders)), samples)
        for setback in findings.setbacks:
            setback.chance /= samples
        return findings
