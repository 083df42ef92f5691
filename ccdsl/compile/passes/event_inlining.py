"""Inline the events that tactics, common rules and events set off, with their values in locals.

An inlined event has no list of values: `ir.Record` stands for one, and names its locals. Whatever
asks for the innermost such event under way gets that record. `frames` then builds the real list
where something outside needs it. This is sound only where every rule is known.
"""

from collections.abc import Mapping
from functools import cache, partial

import attrs

from ccdsl.compile.passes.building import EVENT, NONE, block, const, either, local
from ccdsl.compile.passes.constants import fold_constants
from ccdsl.compile.passes.events import ASKED
from ccdsl.compile.passes.exits import has_exit, without_exits
from ccdsl.compile.passes.frames import FrameSinker
from ccdsl.compile.passes.hoisting import Hoister
from ccdsl.compile.passes.line_up import Specialiser
from ccdsl.model import ir
from ccdsl.model.graphs import reachable
from ccdsl.model.ruleset import EventDef, RuleDef
from ccdsl.model.types import UNKNOWN

_LARGEST = 3000  # Nodes, counting those of the events that it sets off in turn.
_LARGEST_IN_A_RULE = 700  # There are many rules, and each copy takes time to compile.
_MOST_FRAMES = 4  # With more places that need its frame, an event does better to keep it.


class EventInliner:
    def __init__(
        self, functions: Mapping[str, ir.AnyFunction], world: Specialiser, sinker: FrameSinker
    ) -> None:
        self._tactics, self._shapes, self._sinker = world.tactics, world.ruleset.shapes, sinker
        events = {n: f for n, f in functions.items() if isinstance(f, ir.Function) and f.event}
        calls = {name: ir.calls_in(each) & events.keys() for name, each in events.items()}
        # A copy of an event within itself would share its locals.
        acyclic = (name for name in events if name not in reachable(calls[name], calls.__getitem__))
        simple = {name: events[name] for name in acyclic if self._is_simple(events[name])}
        self._actions = {name: it for name, it in simple.items() if it.event and it.event.is_action}
        self._events = {name: each for name, each in simple.items() if name not in self._actions}
        self._hoist, self._body = Hoister(self._events), cache(self._inlined_body)

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if ir.name_of(function) in self._tactics:
            function = ir.rewrite(function, lambda node: node, self._commanded)
            return self._sinker(fold_constants(function))
        if isinstance(function, ir.RuleFunction) and self._is_common(function.rule):
            called = ir.calls_in(function.body) & self._events.keys()
            if called and all(_size(self._body(name)) <= _LARGEST_IN_A_RULE for name in called):
                return self._sinker(fold_constants(self._expanded(function)))
        if not (isinstance(function, ir.Function) and function.event):
            return function
        body = _resolved(self._expanded(function).body, function.event, EVENT)
        return self._sinker(fold_constants(attrs.evolve(function, body=body)))

    def _is_common(self, rule: RuleDef) -> bool:
        return not rule.owner or self._shapes[rule.owner].is_kind

    def _is_simple(self, function: ir.Function) -> bool:
        nodes, event = list(ir.walk(function)), function.event
        assert event
        loops = (node for node in nodes if isinstance(node, ir.For))
        return not (
            any(isinstance(node, ir.While | ir.Reaction | ir.Refused) for node in nodes)
            or any(
                isinstance(node, ir.Slot) and node.pending and node.of is event for node in nodes
            )
            or any(has_exit(node, ir.Return) for loop in loops for node in loop.body)
            or self._sinker.count(function.body, event) > _MOST_FRAMES * _allowance(event)
        )

    def _commanded(self, node: ir.Statement) -> ir.Statement:
        """Tactics give commands, with nothing else under way."""
        match node:
            case ir.Do(value=ir.Call(function=name, arguments=[*given, ir.Const(value=True)])) if (
                name in self._actions and (body := self._body(name))
            ):
                return block(node.span, *_called(name, body, given))
        return node

    def _expanded(self, function: ir.AnyFunction) -> ir.AnyFunction:
        def inlined(node: ir.Statement) -> ir.Statement:
            match node:
                case ir.Store(
                    place=ir.Local() as result,
                    value=ir.Call(function=name, arguments=[*given, ir.Const(value=False)]),
                ) if name in self._events and (body := self._body(name)):
                    keep = ir.Store(node.span, result, local(f"{name} result"))
                    return block(node.span, *_called(name, body, given), keep)
            return node

        return ir.rewrite(self._hoist(function), lambda node: node, inlined)

    def _inlined_body(self, name: str) -> ir.Block | None:
        """Return an event's code as it stands in a caller, unless that is too large."""
        function = self._events.get(name) or self._actions[name]
        assert function.event
        body = _in_locals(self._expanded(function).body, name, function.event)
        most = _LARGEST * _allowance(function.event)
        return body if _size(body) <= most else None


def _size(body: ir.Block | None) -> int:
    return sum(1 for _ in ir.walk(body))


def _allowance(event: EventDef) -> int:
    """An action holds its steps' code too, and stands in few places."""
    return 2 if event.is_action else 1


def _resolved(body: ir.Block, event: EventDef, values: ir.Expr) -> ir.Block:
    """Within its own frame an event is the innermost of its name. After it, another may be."""

    def own(node: ir.Expr) -> ir.Expr:
        return values if isinstance(node, ir.Running) and node.event == event.key else node

    return tuple(ir.rewrite(node, own) if isinstance(node, ir.Frame) else node for node in body)


def _in_locals(body: ir.Block, name: str, event: EventDef) -> ir.Block:
    slots = tuple(local(f"{name} value {index}") for index in range(len(event.slots) + 1))
    record, going = ir.Record(UNKNOWN, slots, name), local(f"{name} happens")
    known: dict[str, ir.Expr] = {ir.EVENT: record, ASKED.name: const(event.is_action)}
    known |= {ir.role_name(r.index): local(f"{name} role {r.index}") for r in event.roles}

    def renamed(node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Attribute) and node.name == "depth":
            return const(1)  # It is asked only whether this is a command.
        return known.get(node.name, node) if isinstance(node, ir.Local) else node

    making, *rest, _ = _resolved(body, event, record)
    assert isinstance(making, ir.Store) and isinstance(making.value, ir.Record)
    if event.is_action:  # Nothing outside a command can look back at it.
        rest = rest[: [type(node) for node in rest].index(ir.Frame) + 1]
    filling = map(partial(ir.Store, making.span), slots, making.value.items)
    body = tuple(ir.rewrite(node, renamed) for node in (*filling, *rest))
    may_cancel = any(has_exit(node, ir.Return) for node in body)
    result = ir.Store(
        making.span, local(f"{name} result"), either(going, record, NONE) if may_cancel else record
    )
    return (*without_exits(body, ir.Return, going), result)


def _called(name: str, body: ir.Block, given: list[ir.Expr]) -> ir.Block:
    span = body[0].span
    passing = (ir.Store(span, local(f"{name} role {at}"), each) for at, each in enumerate(given, 1))
    return (*passing, *body)
