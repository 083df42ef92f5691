"""Compiling each function when it is first called, so that an edit in mid-game is quick."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from ccdsl.compile.compiler import Pass, Pipeline, compile_with
from ccdsl.compile.emitter.builder import Builder
from ccdsl.compile.units import Compiled, Unit, Variant
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset


class OnDemand:
    """Serves as a `Unit`. Games that share it also share what it has compiled."""

    def __init__(
        self, functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant, *last: Pass
    ) -> None:
        self._functions = {ir.name_of(each): each for each in functions}
        pipeline = Pipeline(functions, ruleset, variant)
        self._passes = [*pipeline.passes(), *last]
        self._ruleset, self._variant = ruleset, variant
        self._units: dict[str, Unit] = {}
        self.memo_inputs = cache(pipeline.memo_inputs)

    def load(self, namespace: dict[str, object]) -> dict[str, Compiled]:
        """Return stand-ins by name. Each puts the real function into `namespace` when called."""
        return {name: self._stand_in(name, namespace) for name in self._functions}

    def _stand_in(self, name: str, namespace: dict[str, Any]) -> Compiled:
        loaded = cache(lambda: self._unit(name).load(namespace)[name])

        def call(*arguments: object) -> object:
            if namespace[name] is call:
                namespace[name] = loaded()
            return loaded()(*arguments)

        call.__name__ = name
        return call

    def _unit(self, name: str) -> Unit:
        if name not in self._units:
            job = (self._passes, [self._functions[name]], Builder(self._ruleset, self._variant))
            # The first call may come deep in a game, and Python's recursion limit counts by thread.
            with ThreadPoolExecutor(1) as thread:
                self._units[name] = thread.submit(compile_with, *job).result()
        return self._units[name]
