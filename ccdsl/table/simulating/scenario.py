"""A script as the set-up of a simulation: the part that never varies, and the part that rolls."""

from __future__ import annotations

import os
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

import attrs

from ccdsl import dice, syntax
from ccdsl.compile.specialising import Specialisation
from ccdsl.engine.bookkeeping import DRAWS
from ccdsl.engine.chance import Question
from ccdsl.engine.game import Game
from ccdsl.engine.records import Record
from ccdsl.errors import Span, mistake
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.probability.workbench import Workbench
from ccdsl.sim.fights import Arena, Tally
from ccdsl.syntax import nodes
from ccdsl.syntax.paths import typed_path
from ccdsl.table.commands import command_for
from ccdsl.table.commands.housekeeping import save_to_load
from ccdsl.table.running.table_chance import TableChance
from ccdsl.table.simulating.house import House
from ccdsl.table.table import Table, read_script
from ccdsl.tactics.choosing import Improviser

Pack = str | os.PathLike[str]
Command = tuple[Span, nodes.Node]

_NO_PART_OF_A_FIGHT = ("save as", "export", "seed")


@attrs.frozen
class Scenario:
    """A game, and the commands that each fight must run on it afresh because they roll dice."""

    sources: Sources
    records: dict[int, Record]
    commands: tuple[nodes.Statement | nodes.Option, ...]
    id: str = attrs.Factory(lambda: uuid.uuid4().hex)


def read_scenario(script: Path, packs: Sequence[Pack], seed: int, house: House) -> Scenario:
    """Run a script, with `packs` in use from the start. No file is written.

    Whenever the script sets an option that the `house` sets, the house's line is run after it.
    """
    text, base = read_script(script), script.absolute().parent
    table = Table(*packs, seed=seed, files=False)
    fixed: list[Command] = []
    rolling: list[nodes.Statement | nodes.Option] = []
    waiting = deque(syntax.split_commands(text))
    while waiting:
        node = syntax.parse_command(span := waiting.popleft(), table.play)
        entry = command_for(node)
        word = node.word if isinstance(node, nodes.Housekeeping) else None
        if word in _NO_PART_OF_A_FIGHT or (entry and entry.looks and entry.handler):
            continue
        if word and rolling:
            hint = "Leave it out, or move it before the first command that rolls."
            raise mistake(f"A simulation cannot `{word}` once its set-up has rolled.", hint, span)
        draws = DRAWS.of(table.game.world)
        sources, settings = table.sources, house.settings(table.game, table.sources)
        table = _carry_out(table, (span, node), base, packs)
        if table.sources != sources:
            house.require_in_force(table.sources, span)
        if span.source is text.source:
            now = house.settings(table.game, table.sources).items()
            waiting.extendleft(line.span for line, value in now if value != settings.get(line))
        if (
            not word
            and isinstance(node, nodes.Statement | nodes.Option)
            and (rolling or draws != DRAWS.of(table.game.world))
        ):
            rolling.append(node)
        else:
            fixed.append((span, node))
    table.require_no_queued_faces(text)
    if rolling:
        table = Table(*packs, seed=seed, files=False)
        for command in fixed:
            table = _carry_out(table, command, base, packs)
    return Scenario(table.sources, table.records, tuple(rolling))


def _carry_out(table: Table, command: Command, base: Path, packs: Sequence[Pack]) -> Table:
    span, node = command
    if isinstance(node, nodes.Housekeeping) and node.word == "load" and node.argument:
        # `load` would go on writing to the save.
        table = Table.copy_of(save_to_load(typed_path(base, node.argument.text)))
        for request in map(Request.from_argument, packs):
            name = Path(request.name).as_posix()
            table.run(f'use "{name}"' if request.is_path else f"use {name}")
    else:
        table.run_span(span, base)
    return table


class _SetUpChance(TableChance):
    """The set-up may queue dice, as at the table. Other dice and choices are the fight's."""

    def __init__(self, arena: Arena) -> None:
        super().__init__()
        self.game, self._arena = arena.game, arena

    def decide(self, question: Question) -> object:
        return self._arena.chance.decide(question)

    def generated(self) -> dice.Faces:
        return self._arena.chance.faces


class Staging:
    """A scenario that is ready to be fought, any number of times."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._bench = Workbench(scenario.sources, scenario.records, scenario.commands)
        self._arena = Arena(self._bench.game)
        self._set_up_chance = _SetUpChance(self._arena)
        self._specialisation: Specialisation | None = None
        self._improviser = Improviser(self._bench.game, self._line_up)
        self._bench.game.improviser = self._improviser

    def _line_up(self) -> Game:
        """Set up a copy for the default tactics to measure, with the same dice in every worker."""
        scenario = self.scenario
        bench = Workbench(scenario.sources, scenario.records, scenario.commands)
        bench.game.chance = _SetUpChance(Arena(bench.game))
        bench.game.health_observer = None
        bench.game.improviser = lambda *_: None
        for command in scenario.commands:
            bench.run(command)
        return bench.game

    def require_a_fight(self) -> list[tuple[str, str]]:
        """Also return what the fighters have that a simulation cannot play."""
        try:
            self._set_up()
            self._arena.require_a_fight(always_begins_so=not self.scenario.commands)
            return self._arena.unplayed()
        finally:
            self._bench.game.rollback(0)

    def fights(self, seed: str, count: int, goes_on: Callable[[], bool]) -> Tally:
        """Run `count` fights. The result depends only on the seed."""
        game, chance, tally = self._bench.game, self._arena.chance, Tally()
        chance.generator.seed(seed)
        chance.assumed, started = tally.assumed, time.thread_time()
        self._improviser.held, self._improviser.areas = tally.held, tally.areas
        while tally.runs < count and goes_on():
            try:
                self._set_up()
                self._specialise()
                self._arena.fight(tally)
            finally:
                game.rollback(0)
        if self._specialisation and not self._specialisation.accept(time.thread_time() - started):
            return self.fights(seed, count, goes_on)
        return tally

    def _specialise(self) -> None:
        commands = self.scenario.commands
        if not self._specialisation:
            options_vary = any(isinstance(command, nodes.Option) for command in commands)
            self._specialisation = Specialisation(self._bench.session, options_vary)
        elif commands:
            self._specialisation.check_start()

    def _set_up(self) -> None:
        game = self._bench.game
        if self.scenario.commands:
            game.chance = self._set_up_chance
            for command in self.scenario.commands:
                self._bench.run(command)
