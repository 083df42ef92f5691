"""From checked IR to a `Unit`: run the passes, emit `ast`, and have Python compile it.

A program from the cache needs none of this, so `program` imports it only on first use.
"""

import ast
import warnings
from collections.abc import Callable, Sequence
from functools import partial

from ccdsl.compile.emitter.builder import Builder
from ccdsl.compile.emitter.functions import emit_function
from ccdsl.compile.passes.fast_paths import FastPaths
from ccdsl.compile.passes.inlining import Inliner
from ccdsl.compile.passes.narration import Silencer
from ccdsl.compile.passes.parts import mark_parts
from ccdsl.compile.passes.provenance import note_arguments, note_sources
from ccdsl.compile.passes.sums import check_sums
from ccdsl.compile.units import Unit, Variant, fresh_file_name
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset

Pass = Callable[[ir.AnyFunction], ir.AnyFunction]

_FUNCTIONS_A_MODULE = 100  # The `ast` of a whole large pack would take gigabytes.


def passes_for(
    functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant
) -> list[Pass]:
    """Return the passes in order. All but `check_sums` and the notes only make the code faster."""
    known = {each.name: each for each in functions if isinstance(each, ir.Function)}
    if variant == "traced":
        inliner = Inliner({name: note_arguments(each) for name, each in known.items()})
        notes = partial(note_sources, ruleset)
        return [note_arguments, inliner, check_sums, notes, FastPaths(ruleset)]
    marking = [mark_parts] if variant in ("plain", "silent") else []
    return [Inliner(known), check_sums, Silencer(ruleset, known), *marking, FastPaths(ruleset)]


def compile_unit(functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant) -> Unit:
    return compile_with(passes_for(functions, ruleset, variant), functions, ruleset, variant)


def compile_with(
    passes: list[Pass], functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant
) -> Unit:
    py, name, modules = Builder(ruleset, variant), fresh_file_name(), []
    for start in range(0, len(functions), _FUNCTIONS_A_MODULE):
        batch = functions[start : start + _FUNCTIONS_A_MODULE]
        for each_pass in passes:
            batch = list(map(each_pass, batch))
        tree = ast.Module([code for each in batch for code in emit_function(py, each)], [])
        with warnings.catch_warnings(action="ignore"):  # Python would remark on `3 != none`.
            modules.append(compile(tree, name, "exec", dont_inherit=True))
    return Unit(modules, py.constants, py.sites)
