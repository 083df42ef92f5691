"""What a line-up can lead to: the shapes that it can come to hold, and the code that can run.

A `catalog` would bring in everything of its kind, and seldom runs in a fight. So it is not
followed, and whoever relies on the result must check that the game kept within its shapes.
"""

from collections.abc import Iterator, Mapping

from ccdsl.compile.passes.effects import EVENT_STAGES
from ccdsl.compile.units import LineUp
from ccdsl.engine.actions import commands, improvising, performing, reactions, roster, tactics
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.state import fields, holdings, making, originals
from ccdsl.engine.values import collections
from ccdsl.model import ir
from ccdsl.model.graphs import reachable
from ccdsl.model.ruleset import BUILT_IN_EVENTS, BlockDef, Ruleset, Shape
from ccdsl.model.types import SCENE_KIND

ANY_COMMAND = name_of(improvising.improvise)  # Once this is reached, any command may be given.
_NAMING = (name_of(originals.prototype), name_of(making.make))
_TESTS = {name_of(each) for each in (holdings.holds, collections.contains, collections.same)}
_PERFORM = name_of(performing.perform)
_COMMANDING = {name_of(each) for each in (roster.unbench, tactics.auto_turn, tactics.play_on)}
# These may run the packs' code, but set off no event of their own accord.
_PASSING_ON = {
    name_of(each)
    for each in (
        *(commands.settle, fields.is_dead, fields.member, fields.unmodified, making.make),
        *(performing.perform, performing.unmet, reactions.react_with),
    )
}


def reach(
    ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction], line_up: LineUp | None
) -> set[str]:
    """Name the shapes, functions and operations. An action that things grant counts as an event."""
    if line_up is None:
        return {*ruleset.shapes, *functions, *OPERATIONS}

    def needs(name: str) -> Iterator[str]:
        if name in reached:
            return
        if shape := ruleset.shapes.get(name):
            yield from filter(None, _parts_of(shape))
        elif name == ANY_COMMAND:
            yield from (event.function for event in ruleset.events.values())
        elif name in _COMMANDING:
            yield ANY_COMMAND
        elif name in OPERATIONS:
            if Effect.FIRES in OPERATIONS[name].effects and name not in _PASSING_ON:
                yield from (ruleset.events[key].function for key in BUILT_IN_EVENTS)
        else:
            yield from _named_in(ruleset, functions, functions.get(name))

    reached: set[str] = set()
    waiting = {*filter(None, _roots(ruleset, line_up))}
    while waiting:
        reached |= reachable(waiting, needs)
        waiting = {*_set_off(ruleset, reached)} - reached
    return reached


def _roots(ruleset: Ruleset, line_up: LineUp) -> Iterator[str | None]:
    yield from (*line_up.shapes, *line_up.timers, *line_up.named, SCENE_KIND)
    yield from (ruleset.turn_order, ruleset.round_length)
    yield from (define.function for define in ruleset.fallbacks.values())
    yield from (shared.function for shared in ruleset.shared.values())
    yield ANY_COMMAND if line_up.is_open else None


def _set_off(ruleset: Ruleset, reached: set[str]) -> Iterator[str]:
    """Yield the rules and granted actions whose owners and events have both been reached."""
    shapes = [ruleset.shapes[id] for id in reached & ruleset.shapes.keys()]
    for rule in (*ruleset.rules, *(rule for shape in shapes for rule in shape.rules)):
        stage, _, key = rule.stage.rpartition(" ")
        if stage not in EVENT_STAGES or ruleset.events[key].function in reached:
            yield from filter(None, (rule.function, rule.period))
    for shape in shapes:
        granted = shape.actions.items()
        yield from (each for key, each in granted if ruleset.events[key].function in reached)


def _named_in(
    ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction], function: ir.AnyFunction | None
) -> Iterator[str]:
    tested: set[ir.Expr] = set()
    for node in ir.walk(function):  # Parents come first, so a test before what it names.
        match node:
            case ir.Call(arguments=[ir.Const(value=id), *_]) if node.function in _NAMING:
                yield from () if node in tested else (id,)
            case ir.Call() if node.function in _TESTS:
                tested.update(filter(None, [tested_name(node)]))
            case ir.Call():
                words = [it.value for it in node.arguments if isinstance(it, ir.Const)]
                events = (each for key, each in ruleset.events.items() if key in words)
                is_granted = node.function == _PERFORM or _PERFORM in words[:1]
                yield from (node.function, *(each.function for each in events if is_granted))
            case ir.Const(value=BlockDef() as block):
                yield ruleset.blocks[block]
            case ir.Const(value=str(text)) if text in functions:
                yield text


def tested_name(node: ir.Call) -> ir.Call | None:
    """Return the name that a test looks for. That alone brings nothing into play."""
    sought = node.arguments[node.function != name_of(collections.same) :]
    names = (each for each in reversed(sought) if isinstance(each, ir.Call) and ir.is_a_name(each))
    return next(names, None) if node.function in _TESTS else None


def _parts_of(shape: Shape) -> Iterator[str | None]:
    """Yield the functions that the engine may call for a thing, rules and actions apart."""
    yield from (define.function for define in shape.defines.values())
    yield from (*shape.suppresses, shape.tactics or (ANY_COMMAND if shape.is_creature else None))
    for field in shape.fields.values():
        yield field.function
        yield from (bound.function for bound in (field.floor, field.ceiling) if bound)
