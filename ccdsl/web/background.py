"""Slow work on a copy of the game, in other processes, so that the table never waits for it."""

from __future__ import annotations

import asyncio
import multiprocessing
import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

from ccdsl.engine.records import Record
from ccdsl.errors import mistake
from ccdsl.table.simulating.processes import follow_parent
from ccdsl.table.simulating.scenario import Scenario, Staging
from ccdsl.table.table import Table

Result = TypeVar("Result")


def records_of(table: Table) -> dict[int, Record]:
    """Copy the state now, as the pool sends its arguments later. `deepcopy` is far slower."""
    records: dict[int, Record] = pickle.loads(pickle.dumps(table.records))
    return records


def unplayed(scenario: Scenario) -> list[tuple[str, str]]:
    """This is here, and not beside its caller, so that a worker need not import the pages."""
    return Staging(scenario).require_a_fight()


class Worker:
    """One process, started when first needed. It keeps the rules that it has compiled."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def run(self, function: Callable[..., Result], *arguments: object) -> Result:
        if self._pool is None:
            # A fork would inherit the server's socket and its lock on the save.
            spawn = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(1, spawn, follow_parent)
        try:
            return await asyncio.wrap_future(self._pool.submit(function, *arguments))
        except BrokenExecutor:
            self._pool = None
            raise mistake("The worker stopped before it was done.", "Try again.") from None
