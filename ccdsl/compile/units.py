"""A batch of compiled functions, and how an error in one is traced back to its pack.

Each unit has a file name of its own, and each line number in it is an index into its `sites`. So
the traceback of an error lists places in packs, at no cost to code that does not fail.
"""

from __future__ import annotations

import itertools
import marshal
import os
from collections.abc import Callable
from types import CodeType, TracebackType
from typing import Any, Literal
from weakref import WeakValueDictionary

import attrs

from ccdsl.engine.dependents import Dependencies
from ccdsl.engine.game import too_deep
from ccdsl.errors import Error, Span

# The ways to compile the same rules. `traced` records narration in `game.trace`; the others have
# none. `covered` records which statements run, and `plain` ignores the GM's overrules. So does
# `sampled`, which is for real dice alone, and not for the lazy numbers of exact odds.
Variant = Literal["traced", "covered", "silent", "plain", "sampled"]
Site = tuple[Span, str]  # A place, and the rule that it is in.
Compiled = Callable[..., Any]  # The checker, not Python, knows the types of its values.
Inputs = dict[str, Dependencies]  # For each define that can be memoised.
CONSTANTS = "constants"

_NUMBERS = itertools.count()
_LOADED: WeakValueDictionary[str, Unit] = WeakValueDictionary()


def heeds_overrules(variant: Variant) -> bool:
    return variant not in ("plain", "sampled")


def skipped_passes() -> frozenset[str]:
    """Return the optimising passes that have been switched off, by name or as `all`."""
    return frozenset(os.environ.get("CCDSL_SKIP_PASSES", "").replace(",", " ").split())


def is_on(name: str) -> bool:
    return skipped_passes().isdisjoint((name, "all"))


@attrs.frozen
class LineUp:
    """What a game holds: its things' shapes, its timers' functions and its options' values."""

    shapes: tuple[str, ...]
    timers: tuple[str, ...]
    options: tuple[tuple[str, object], ...]
    is_open: bool  # Whether it may have a set-up, timers or standing answers to allow for.
    named: tuple[str, ...] = ()  # Whatever its set-up mentions, which may be shapes or functions.


@attrs.define(eq=False)
class Unit:
    modules: list[CodeType]
    constants: list[object]
    sites: list[Site]
    inputs: Inputs = attrs.Factory(dict)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (marshal.dumps(self.modules), self.constants, self.sites, self.inputs)

    def memo_inputs(self) -> Inputs:
        return self.inputs

    def load(self, namespace: dict[str, object]) -> dict[str, Compiled]:
        """Return the functions by name. They see `namespace`, but are not put into it."""
        functions: dict[str, Any] = {CONSTANTS: self.constants}
        for module in self.modules:
            _LOADED[module.co_filename] = self
            exec(module, namespace, functions)
        del functions[CONSTANTS]
        for function in functions.values():
            function.unit = self  # `_LOADED` is weak, so this keeps the unit alive.
        return functions


def _unpickled(modules: bytes, constants: list[object], sites: list[Site], inputs: Inputs) -> Unit:
    name = fresh_file_name()
    return Unit(
        [_renamed(module, name) for module in marshal.loads(modules)], constants, sites, inputs
    )


def fresh_file_name() -> str:
    return f"<rules {next(_NUMBERS)}>"


def _renamed(code: CodeType, name: str) -> CodeType:
    parts = (
        _renamed(part, name) if isinstance(part, CodeType) else part for part in code.co_consts
    )
    return code.replace(co_filename=name, co_consts=tuple(parts))


def _sites(traceback: TracebackType | None) -> list[Site]:
    sites = []
    while traceback:
        unit = _LOADED.get(traceback.tb_frame.f_code.co_filename)
        if unit and traceback.tb_lineno:
            sites.append(unit.sites[traceback.tb_lineno - 1])
        traceback = traceback.tb_next
    return sites


def placed(error: Error | RecursionError) -> Error:
    """Point an error from running code at the command, and at the rule where it arose."""
    if isinstance(error, RecursionError):  # Python's limit came before the game's.
        error = too_deep().with_traceback(error.__traceback__)
    sites = _sites(error.__traceback__)
    if not sites:
        return error
    first, *rest = error.diagnostics
    command, (origin, label) = sites[0][0], sites[-1]
    origin, related = first.span or origin, first.related
    if not origin.starts_in(command):
        if not related:
            where = f", in {label}" if label and not first.span else ""
            related = ((origin.first_line, f"The rule is here{where}."),)
        origin = command
    return type(error)(attrs.evolve(first, span=origin, related=related), *rest)
