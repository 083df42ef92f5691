"""What code may lead to, through the functions that it calls and the rules that it sets off."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from ccdsl.compile.passes.events import HOOKS
from ccdsl.engine.actions.improvising import improvising
from ccdsl.engine.actions.performing import assumed, cancel_action, unmet
from ccdsl.engine.actions.rehearsals import is_allowed
from ccdsl.engine.bookkeeping import LIVE
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.state.fields import is_dead, member, reader_of
from ccdsl.engine.state.holdings import held_copy, holds
from ccdsl.engine.state.originals import catalog, prototype
from ccdsl.engine.time.timers import has_left
from ccdsl.engine.values.collections import (
    contains,
    has_none,
    missing,
    need,
    same,
    same_contents,
    without,
)
from ccdsl.model import ir
from ccdsl.model.graphs import reachable
from ccdsl.model.ruleset import DEAD, OUT, SIDE, Ruleset
from ccdsl.model.types import Type

# What can be asked about. These are leaves of the graph, and no function's name has a bracket.
SETBACK = "(setback)"  # A refusal or a `cancel action`, which a reaction would catch.
FIRING = "(firing)"  # Running an event, or a rule that is not a modifier.
HARM = "(harm)"  # A write to a field that `health` depends on.
CONTEXT = "(context)"  # Looking at the depth, or at whatever events are under way.
ACTING = "(acting)"  # Writing, rolling or narrating: whatever must not be done twice.
VOLATILE = "(volatile)"  # That, or reading what `inputs` cannot name.
FOREIGN = "(foreign)"  # Reading beyond the thing given, its holder and what they hold.
HOLDER = "@holder"  # Among the `inputs` of code that asks who holds a thing.
_ANYTHING = (SETBACK, FIRING, HARM, CONTEXT, ACTING, VOLATILE, FOREIGN)
_INPUT, _COMPARED, _READER = "(input) ", "(compared) ", reader_of("")

_DEEPEST = 10

EVENT_STAGES = ("forbid", "modify", "before", "instead of", "on")

_SETTING_BACK = {name_of(each) for each in (cancel_action, has_none, missing, need, unmet)}
_READING_DEPTH = {name_of(each) for each in (assumed, cancel_action, improvising, unmet)}
_COMPARING = {name_of(each) for each in (contains, held_copy, holds, same, same_contents, without)}
_STEADY = {name_of(each) for each in (catalog, prototype)}
_MEMBER, _IS_DEAD, _IS_ALLOWED = name_of(member), name_of(is_dead), name_of(is_allowed)


def reading(event: str) -> str:
    """Name the effect of calling a function that looks for this event among those under way."""
    return f"(reading {event})"


def _has_things(of: Type | None) -> bool:
    return of is not None and (of.tag == "thing" or _has_things(of.item) or _has_things(of.key))


class Effects:
    """Searches the call graph on demand. Code that it has not been given may do anything."""

    def __init__(self, ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction]) -> None:
        self.ruleset, self.functions = ruleset, functions
        self._links: dict[str, set[str]] = {}
        self._clear: dict[str, set[str]] = defaultdict(set)
        self._is_reference: dict[str, bool] = {}  # Whether a field names things held elsewhere.
        self._calls: dict[str, float] = {}
        self._rules: dict[str, list[ir.RuleFunction]] = {}
        for each in functions.values():
            if isinstance(each, ir.RuleFunction):
                self._rules.setdefault(each.rule.stage, []).append(each)

    def may(self, effect: str, code: object) -> bool:
        return self._leads_to(effect, list(self.names_in(code)))

    def event_may(self, effect: str, function: ir.EventFunction) -> bool:
        """Ask about an event together with its rules, and the timers and resets that await it."""
        key = function.event.key
        if function.is_watched or key in self.ruleset.resetting:
            return True
        hooks = [name for stage in EVENT_STAGES for name in self._stage(f"{stage} {key}")]
        return self._leads_to(effect, [*hooks, *self.names_in(function)])

    def inputs(self, code: object) -> tuple[frozenset[str], frozenset[str]]:
        """Name the keys that code may read, and the shapes and stages that it may look for.

        Then name the fields that it reads only if it meets a described thing, as `Mark(score: 2)`.
        """
        names = reachable(self.names_in(code), self._links_of)
        read, kinds = (
            frozenset(name.removeprefix(mark) for name in names if name.startswith(mark))
            for mark in (_INPUT, _COMPARED)
        )
        return read, frozenset(key for kind in kinds for key in self._fields_by_kind[kind])

    def game_rules(self, stage: str) -> list[ir.RuleFunction]:
        """Return the rules of a stage that are outside any thing, in running order."""
        rules = (each for each in self.rules_of(stage) if not each.rule.owner)
        return sorted(rules, key=lambda each: (each.rule.position, each.rule.sequence))

    def rules_of(self, stage: str) -> list[ir.RuleFunction]:
        return self._rules.get(stage, [])

    def calls_made(self, function: ir.AnyFunction, depth: int = 0) -> float:
        """Count the calls that a define leads to, but for those of loops and of modifiers."""
        total = 0.0
        for name in self.names_in(function):
            if name.startswith(("(", _READER)):
                total += math.inf if name == FIRING else 0
                continue
            if name not in self._calls:
                self._calls[name] = math.inf  # Stays so if it is recursive.
                if (callee := self.functions.get(name)) and depth < _DEEPEST:
                    self._calls[name] = 1 + self.calls_made(callee, depth + 1)
            total += self._calls[name]
        return total

    def within_read(self, key: str, code: object) -> set[str]:
        """Name what may run in some code, or while a field's modifiers are being applied."""
        starts = *self.names_in(code), *self._links_of(reader_of(key))
        return reachable(starts, self._links_of)

    def _leads_to(self, effect: str, waiting: list[str]) -> bool:
        seen, clear = set(), self._clear[effect]
        while waiting:
            if (name := waiting.pop()) not in seen and name not in clear:
                if name == effect or effect in (links := self._links_of(name)):
                    return True
                seen.add(name)
                waiting += links
        clear |= seen
        return False

    def _links_of(self, name: str) -> set[str]:
        if name.startswith("("):
            return set()
        if name not in self._links and name.startswith(_READER):
            key = name.removeprefix(_READER)
            self._links[name] = {*self._stage(f"field {key}"), *self._bounds(key)}
        elif name not in self._links:
            function = self.functions.get(name)
            is_opaque = function is None or isinstance(function, ir.EventFunction)
            self._links[name] = set(_ANYTHING if is_opaque else self.names_in(function))
            read = (node.event for node in ir.walk(function) if isinstance(node, ir.Running))
            self._links[name].update(() if is_opaque else map(reading, read))
        return self._links[name]

    def names_in(self, code: object) -> Iterator[str]:
        for node in ir.walk(code):
            match node:
                case ir.Call():
                    yield from self._called(node)
                case ir.RuleFunction() if node.rule.owner and not node.rule.anchor:
                    yield FOREIGN
                case ir.Read():
                    for key in ir.keys_of(node):
                        yield from self._field(key) if node.certain else self._member(key)
                case ir.Shared(variable=variable):
                    yield from filter(None, (_INPUT + variable.slot, variable.function))
                    yield from [FOREIGN] * (not variable.is_option)
                case ir.Holder():
                    yield _INPUT + HOLDER
                case ir.Slot() | ir.Running() | ir.Overruled():
                    yield VOLATILE
                case ir.Reaction():
                    yield CONTEXT
                case ir.Store(place=ir.Read() as place, previous=None):
                    yield from (ACTING, VOLATILE)
                    for key in ir.keys_of(place):
                        yield from self._written(key)
                case ir.Store(place=ir.Shared(variable=variable)):
                    yield from _ANYTHING if variable.is_option else (ACTING, VOLATILE)
                case ir.Invoke():
                    yield from _ANYTHING

    def _called(self, node: ir.Call) -> Iterator[str]:
        yield from [CONTEXT] * (node.function in _READING_DEPTH)
        if node.function in _COMPARING and not any(map(ir.is_a_name, node.arguments)):
            yield _COMPARED + node.arguments[-1].type.element.name
        match node.function, node.arguments:
            case _, [ir.Local(name=hooks), _, *_] if hooks.startswith(HOOKS):
                yield from (*self._stage(hooks.removeprefix(HOOKS)), *self._member(OUT))
            case name, _ if name not in OPERATIONS:
                yield name
            case name, _ if name in _SETTING_BACK:
                yield from (SETBACK, VOLATILE) if name in _READING_DEPTH else (SETBACK,)
            case "holds" | "held_copy", [_, ir.Call(arguments=[ir.Const(value=id)]) as thing] if (
                ir.is_a_name(thing)
            ):
                yield _INPUT + id
            case "holds" | "held_copy", _:
                yield from (_INPUT + LIVE.key,)
            case name, [_, ir.Const(value=key), *_] if name == _MEMBER:
                yield from self._member(key)
            case name, _ if name == name_of(has_left):
                yield from (_INPUT + LIVE.key, FOREIGN)
            case name, _ if name == _IS_DEAD:
                yield from self._member(DEAD)
            case name, _ if name == _IS_ALLOWED or Effect.FIRES in OPERATIONS[name].effects:
                yield from _ANYTHING
            case name, _ if OPERATIONS[name].effects & ~(Effect.READS | Effect.REFUSES):
                yield from (ACTING, VOLATILE)
            case name, _ if Effect.READS in OPERATIONS[name].effects and name not in _STEADY:
                yield from (VOLATILE, *self._field(SIDE))  # Some go by sides, which have modifiers.

    @cached_property
    def _fields_by_kind(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for shape in self.ruleset.shapes.values():
            for kind in () if shape.is_creature else shape.ancestry:
                found[kind].update(shape.fields)
        return found

    def _stage(self, stage: str) -> Iterator[str]:
        if stage in self.ruleset.stages:
            yield from (_INPUT + stage, *([*map(ir.name_of, self.rules_of(stage))] or _ANYTHING))

    def _field(self, key: str) -> Iterator[str]:
        yield _INPUT + key
        if key not in self._is_reference:
            fields = (shape.fields.get(key) for shape in self.ruleset.members.get(key, ()))
            self._is_reference[key] = any(f and not f.holds and _has_things(f.type) for f in fields)
        if self._is_reference[key]:
            yield FOREIGN
        if f"field {key}" in self.ruleset.stages:
            yield reader_of(key)

    def _member(self, key: str) -> Iterator[str]:
        yield from self._field(key)
        for shape in self.ruleset.members.get(key, ()):
            if key not in shape.fields and (found := shape.member(key)) and found.function:
                yield found.function
            if key in shape.shared:
                yield from (_INPUT + shape.shared[key].slot, FOREIGN)

    def _bounds(self, key: str) -> Iterator[str]:
        for shape in self.ruleset.members.get(key, ()):
            if field := shape.fields.get(key):
                yield from (bound.function for bound in (field.floor, field.ceiling) if bound)

    def _written(self, key: str) -> Iterator[str]:
        ruleset = self.ruleset
        is_holding = any(key in shape.holdings for shape in ruleset.members.get(key, ()))
        is_followed = key in ruleset.bound_inputs or key in ruleset.modifier_inputs
        if is_holding or is_followed or f"change {key}" in ruleset.stages:
            yield from _ANYTHING
        if key in ruleset.health_fields:
            yield from _ANYTHING  # A simulation then works out `health`.
        yield from self._bounds(key)
