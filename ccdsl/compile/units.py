"""A batch of compiled functions, and the way from a failure in one back to its pack."""

from __future__ import annotations

import itertools
import marshal
import warnings
from collections.abc import Sequence
from types import CodeType, TracebackType
from typing import TYPE_CHECKING, Any, Literal
from weakref import WeakValueDictionary

import attrs

from ccdsl.errors import Error, Span

if TYPE_CHECKING:
    from ccdsl.model import ir
    from ccdsl.model.ruleset import Ruleset

# All play alike. `traced` feeds `game.trace`, `covered` notes the statements that it reaches, and
# `plain` alone ignores the GM's overrules.
Variant = Literal["traced", "covered", "silent", "plain"]
Site = tuple[Span, str]  # A place, and the rule that it is in.
CONSTANTS = "constants"

_FUNCTIONS_A_MODULE = 100  # The `ast` of a whole large pack would take gigabytes.
_NUMBERS = itertools.count()
_LOADED: WeakValueDictionary[str, Unit] = WeakValueDictionary()


@attrs.define(eq=False)
class Unit:
    modules: list[CodeType]
    constants: list[Any]
    sites: list[Site]

    def __reduce__(self) -> tuple[Any, ...]:
        return _revived, (marshal.dumps(self.modules), self.constants, self.sites)

    def load(self, namespace: dict[str, Any]) -> dict[str, Any]:
        """Return the functions by name. They see `namespace`, but are not put into it."""
        functions: dict[str, Any] = {CONSTANTS: self.constants}
        for module in self.modules:
            _LOADED[module.co_filename] = self
            exec(module, namespace, functions)
        del functions[CONSTANTS]
        for function in functions.values():
            function.unit = self  # Keeps the sites for as long as the function can fail.
        return functions


def _revived(modules: bytes, constants: list[Any], sites: list[Site]) -> Unit:
    # Each living unit needs a file name of its own, by which its failures are traced to it.
    name = _fresh_name()
    return Unit([_renamed(module, name) for module in marshal.loads(modules)], constants, sites)


def _fresh_name() -> str:
    return f"<rules {next(_NUMBERS)}>"


def _renamed(code: CodeType, name: str) -> CodeType:
    parts = (
        _renamed(part, name) if isinstance(part, CodeType) else part for part in code.co_consts
    )
    return code.replace(co_filename=name, co_consts=tuple(parts))


def compile_unit(functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant) -> Unit:
    # A program from the cache needs none of these, and the prompt starts sooner without them.
    import ast

    from ccdsl.compile.functions import FunctionEmitter
    from ccdsl.model import ir

    known = {each.name: each for each in functions if isinstance(each, ir.Function)}
    emitter, name, modules = FunctionEmitter(ruleset, variant, known), _fresh_name(), []
    with warnings.catch_warnings(action="ignore"):  # Python would remark on `3 != none`.
        for start in range(0, len(functions), _FUNCTIONS_A_MODULE):
            batch = functions[start : start + _FUNCTIONS_A_MODULE]
            tree = ast.Module([code for function in batch for code in emitter.emit(function)], [])
            modules.append(compile(tree, name, "exec", dont_inherit=True))
    return Unit(modules, emitter.constants, emitter.sites)


def _sites(traceback: TracebackType | None) -> list[Site]:
    sites = []
    while traceback:
        unit = _LOADED.get(traceback.tb_frame.f_code.co_filename)
        if unit and traceback.tb_lineno:
            sites.append(unit.sites[traceback.tb_lineno - 1])
        traceback = traceback.tb_next
    return sites


def placed(error: Error) -> Error:
    """Point an error from running code at the command, and at the rule where it arose."""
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
