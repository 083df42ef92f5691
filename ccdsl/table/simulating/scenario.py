"""The set-up of a simulation, and a private game on which it is fought again and again."""

from __future__ import annotations

import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import attrs

from ccdsl import dice
from ccdsl.compile.program import cache_key
from ccdsl.compile.specialising import Specialisation
from ccdsl.compile.units import is_on
from ccdsl.engine.bookkeeping import DRAWS, SEED
from ccdsl.engine.chance import Question
from ccdsl.engine.game import WORLD_ID, Game
from ccdsl.engine.records import Record
from ccdsl.engine.state import writes
from ccdsl.packs.loading import Sources
from ccdsl.probability.chances import Sampled
from ccdsl.probability.workbench import Workbench
from ccdsl.sim.fights import Arena, Tally
from ccdsl.sim.paired_fights import PairedFights, Result, Series
from ccdsl.syntax import nodes
from ccdsl.table.running.table_chance import TableChance
from ccdsl.table.simulating.measurements import Measurements
from ccdsl.tactics.choosing import Improviser, Overrides, may_improvise


@attrs.frozen
class Scenario:
    """A game, and the commands that each fight must run on it afresh because they roll dice."""

    sources: Sources
    records: dict[int, Record]
    commands: tuple[nodes.Statement | nodes.Option, ...]
    id: str = attrs.Factory(lambda: uuid.uuid4().hex)

    def key(self) -> str:
        """Identify the line-up, whatever the seed of the table at which it was set up."""
        world = self.records.get(WORLD_ID, {}).get("data", {})
        state = {key: value for key, value in world.items() if key not in (SEED.key, DRAWS.key)}
        things = [record for id, record in self.records.items() if id != WORLD_ID]
        return cache_key(self.sources, (state, things, [it.span.text for it in self.commands]))


class _SetUpChance(TableChance):
    """The set-up may queue dice, as at the table. Other dice and choices are the fight's."""

    def __init__(self, game: Game, fight: Sampled) -> None:
        super().__init__()
        self.game, self._fight = game, fight

    def decide(self, question: Question) -> object:
        return self._fight.decide(question)

    def generated(self) -> dice.Faces:
        return self._fight.faces


class Staging:
    """A scenario that is ready to be fought, any number of times."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._bench = Workbench(scenario.sources, scenario.records, scenario.commands, "sampled")
        writes.settle_start(self._bench.game)
        self._arena = Arena(self._bench.game)
        if not scenario.commands and is_on("turns"):
            self._arena.start_for_all()
        self._bench.game.fix_start(self._bench.session.codec.things.values())
        self._set_up_chance = _SetUpChance(self._bench.game, self._arena.chance)
        self._specialisation: Specialisation | None = None
        self.measurements = Measurements(self._line_up, scenario.key())

    def _line_up(self) -> Game:
        """Set up a copy for the default tactics to measure, with the same dice in every worker."""
        scenario = self.scenario
        bench = Workbench(scenario.sources, scenario.records, scenario.commands, "sampled")
        bench.game.chance = _SetUpChance(bench.game, Sampled(0))
        bench.game.improviser = lambda *_: None
        for command in scenario.commands:
            bench.run(command)
        return bench.game

    def require_a_fight(self) -> list[tuple[str, str]]:
        """Also return what the fighters have that a simulation cannot play."""
        with self._set_up_once():
            self._arena.require_a_fight(always_begins_so=not self.scenario.commands)
            return self._arena.unplayed()

    def improvises(self) -> bool:
        """Tell whether anyone seems to use the default tactics."""
        with self._set_up_once() as game:
            return any(map(may_improvise, game.unbenched()))

    def rehearse(self, series: Series) -> list[Result]:
        """This must come before any `fights`, which may specialise the rules."""
        with self.measurements.in_use():
            return PairedFights(self._arena, self.measurements.playbook, self._set_up).play(series)

    @contextmanager
    def _set_up_once(self) -> Iterator[Game]:
        """Set up for a look at the line-up, always with the same dice. It may use `auto`."""
        game = self._bench.game
        self._arena.chance.generator.seed(0)
        self._arena.chance.assumed = Counter()
        game.improviser = Improviser(game, self.measurements.playbook, Counter(), Counter())
        try:
            self._set_up()
            yield game
        finally:
            game.rollback(0)

    def fights(self, seed: str, count: int, goes_on: Callable[[], bool], ahead: int = 0) -> Tally:
        """Run `count` fights before about `ahead` more. The result depends only on the seed."""
        game, chance, tally = self._bench.game, self._arena.chance, Tally()
        if self.measurements.overrides is None and not self.improvises():
            self.measurements.overrides = Overrides()
        overrides = self.measurements.rehearse(partial(map, self.rehearse))
        # Specialising replaces functions that an improviser keeps, so it must come first.
        specialisation = self._specialisation = self._specialisation or self._specialise()
        chance.generator.seed(seed)
        chance.assumed, started = tally.assumed, time.thread_time()
        improviser = Improviser(
            game, self.measurements.playbook, tally.held, tally.areas, overrides
        )
        game.improviser = improviser
        while tally.runs < count and goes_on():
            try:
                self._set_up()
                if self.scenario.commands:
                    specialisation.check_start()
                self._arena.fight(tally)
            except Exception:
                if specialisation.accept(0):
                    raise
                game.rollback(0)  # The failure may come from functions that no longer fit.
                game.interrupted()
                return self.fights(seed, count, goes_on, ahead)
            finally:
                game.rollback(0)
        improviser.count_reactions(tally.assumed)
        tally.held_back.update(improviser.held_back)
        seconds = time.thread_time() - started
        if not specialisation.accept(seconds, ahead / count):
            return self.fights(seed, count, goes_on, ahead)
        if not ahead:  # Nearly every batch adds a little, which is not worth storing each time.
            self.measurements.keep()
        return tally

    def _specialise(self) -> Specialisation:
        commands = self.scenario.commands
        improvises = self.improvises()
        with self._set_up_once():
            options_vary = any(isinstance(command, nodes.Option) for command in commands)
            set_up = self._bench.named if commands else None
            return Specialisation(self._bench.session, set_up, options_vary, improvises)

    def _set_up(self) -> None:
        game = self._bench.game
        if self.scenario.commands:
            game.chance = self._set_up_chance
            for command in self.scenario.commands:
                self._bench.run(command)
