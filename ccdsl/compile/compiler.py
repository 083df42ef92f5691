"""From checked IR to a `Unit`: run the passes, emit `ast`, and have Python compile it.

A program from the cache needs none of this, so `program` imports it only on first use.
"""

import ast
import warnings
from collections.abc import Callable, Sequence
from functools import partial

import attrs

from ccdsl.compile.emitter.builder import Builder
from ccdsl.compile.emitter.functions import emit_function
from ccdsl.compile.passes.arguments import ConstantArguments
from ccdsl.compile.passes.constants import fold_constants
from ccdsl.compile.passes.effects import Effects
from ccdsl.compile.passes.event_inlining import EventInliner
from ccdsl.compile.passes.events import lower_event
from ccdsl.compile.passes.fast_paths import FastPaths
from ccdsl.compile.passes.frames import FrameSinker
from ccdsl.compile.passes.hoisting import Hoister
from ccdsl.compile.passes.hooks import HookInliner
from ccdsl.compile.passes.inlining import Inliner
from ccdsl.compile.passes.limits import drop_limits
from ccdsl.compile.passes.line_up import Specialiser
from ccdsl.compile.passes.merge_points import mark_parts
from ccdsl.compile.passes.moments import moment_functions, settle_in_line
from ccdsl.compile.passes.narration import Silencer
from ccdsl.compile.passes.precautions import drop_precautions
from ccdsl.compile.passes.propagation import propagate
from ccdsl.compile.passes.provenance import note_arguments, note_sources
from ccdsl.compile.passes.purity import Purity
from ccdsl.compile.passes.slots import RolledSlots, in_locals, seen_slots, shared_slots
from ccdsl.compile.passes.sums import check_sums
from ccdsl.compile.passes.unread import drop_unread_values
from ccdsl.compile.passes.writes import DirectWrites
from ccdsl.compile.units import Inputs, LineUp, Unit, Variant, fresh_file_name, is_on
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset

Pass = Callable[[ir.AnyFunction], ir.AnyFunction]

_FUNCTIONS_A_MODULE = 4  # Their `ast` is then freed young, and sets off no full collections.


class Pipeline:
    """The passes for some functions, in order. Those that have names only make the code faster."""

    def __init__(
        self, functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant
    ) -> None:
        self._effects = Effects(ruleset, _by_name(functions))
        self._purity = Purity(self._effects) if variant != "traced" and is_on("memos") else None
        self._known = {each.name: each for each in functions if isinstance(each, ir.Function)}
        self._ruleset, self._variant = ruleset, variant

    def passes(self) -> list[Pass]:
        ruleset, lower = self._ruleset, partial(lower_event, self._ruleset, self._variant)
        if self._variant != "traced":
            writes = DirectWrites(self._effects)
            last = _switched_on({"writes": writes, "fast-paths": FastPaths(ruleset)})
            return [*_switched_on(self.optimiser()), lower, *last]
        inline = Inliner({name: note_arguments(each) for name, each in self._known.items()})
        notes = partial(note_sources, ruleset)
        return [note_arguments, inline, check_sums, notes, lower, FastPaths(ruleset)]

    def optimiser(self) -> dict[str, Pass]:
        passes: dict[str, Pass] = {
            "hooks": HookInliner(self._effects, looks_inside=self._variant != "covered"),
            "defines": Inliner(self._known, self._purity.is_looked_up if self._purity else None),
            "sums": check_sums,
            "narration": Silencer(self._ruleset, self._known),
            "constants": fold_constants,
            "unread": drop_unread_values,
            "precautions": partial(drop_precautions, self._effects),
            "parts": mark_parts,
        }
        if self._variant == "covered":  # Balance asks which statements ran, idle ones too.
            del passes["unread"], passes["parts"]
        if self._variant == "sampled":
            del passes["parts"]  # They are for exact odds.
        return passes

    def memo_inputs(self) -> Inputs:
        return self._purity.dependencies() if self._purity else {}


def _by_name(functions: Sequence[ir.AnyFunction]) -> dict[str, ir.AnyFunction]:
    return {ir.name_of(each): each for each in functions}


def _switched_on(passes: dict[str, Pass]) -> list[Pass]:
    return [each for name, each in passes.items() if name == "sums" or is_on(name)]


def compile_for_fights(
    functions: Sequence[ir.AnyFunction], ruleset: Ruleset, line_up: LineUp | None
) -> tuple[Unit, frozenset[str]]:
    """Compile what a line-up, or else any, can run. Also return the shapes that it allows for."""
    try:
        return _compile_together(functions, ruleset, line_up)
    except (SyntaxError, RecursionError):  # Inlined, it nests deeper than Python allows.
        return compile_unit(functions, ruleset, "sampled", is_pack=True), frozenset(ruleset.shapes)


def _compile_together(
    functions: Sequence[ir.AnyFunction], ruleset: Ruleset, line_up: LineUp | None
) -> tuple[Unit, frozenset[str]]:
    world = Specialiser(ruleset, _by_name(functions), line_up)
    ruleset, kept = world.ruleset, world.functions

    def run(passes: dict[str, Pass]) -> None:
        for each_pass in _switched_on(passes):
            kept[:] = map(each_pass, kept)

    pipeline = Pipeline(kept, ruleset, "sampled")
    general, inputs = pipeline.optimiser(), pipeline.memo_inputs()
    run(general)
    effects = Effects(ruleset, _by_name(kept))
    run({"rolled": RolledSlots(effects), "unread": drop_unread_values})
    shared = set(shared_slots(ruleset, kept))
    if line_up:  # Otherwise code that was typed at the table may look at any event.
        tracked = {node.event for node in ir.walk(tuple(kept)) if isinstance(node, ir.Running)}
        ruleset = attrs.evolve(ruleset, tracked_events=tracked)
    seen = shared | set(seen_slots(kept)) if line_up else None
    sinker = FrameSinker(effects, ruleset.tracked_events, shared, seen)
    kept[:] = (lower_event(ruleset, "sampled", each) for each in kept)
    kept += moment_functions(effects, world) if is_on("turns") else ()
    modified = (key for key in ruleset.members if f"field {key}" in ruleset.stages)
    kept += filter(None, map(HookInliner(effects).reader, modified)) if is_on("hooks") else ()
    run({} if world.is_open else {"arguments": ConstantArguments(kept)})
    run({"writes": DirectWrites(effects, is_sampled=True)})
    run({"searches": Hoister(()), "limits": drop_limits})
    last: dict[str, Pass] = {
        "turns": partial(settle_in_line, world),
        "events": EventInliner(_by_name(kept), world, sinker),
        "locals": partial(in_locals, shared),
        "copies": partial(propagate, world.tactics),
        "unread": drop_unread_values,
        "fast-paths": FastPaths(ruleset, is_sampled=True, is_line_up=bool(line_up)),
    }
    memo_inputs = {key for each in inputs.values() for key in each.inputs}
    unit = compile_with(_switched_on(last), kept, Builder(ruleset, "sampled", memo_inputs))
    unit.inputs = inputs
    return unit, world.shapes


def compile_unit(
    functions: Sequence[ir.AnyFunction], ruleset: Ruleset, variant: Variant, is_pack: bool = False
) -> Unit:
    pipeline = Pipeline(functions, ruleset, variant)
    unit = compile_with(pipeline.passes(), functions, Builder(ruleset, variant))
    unit.inputs = pipeline.memo_inputs() if is_pack else {}
    return unit


def compile_with(passes: list[Pass], functions: Sequence[ir.AnyFunction], py: Builder) -> Unit:
    name, modules = fresh_file_name(), []
    for start in range(0, len(functions), _FUNCTIONS_A_MODULE):
        batch = functions[start : start + _FUNCTIONS_A_MODULE]
        for each_pass in passes:
            batch = list(map(each_pass, batch))
        tree = ast.Module([code for each in batch for code in emit_function(py, each)], [])
        with warnings.catch_warnings(action="ignore"):  # Python would remark on `3 != none`.
            modules.append(compile(tree, name, "exec", dont_inherit=True))
    return Unit(modules, py.constants, py.sites)
