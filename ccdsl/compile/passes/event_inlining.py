"""Inline the events that only pass work along, with their values in locals.

Such an event has no rule that hooks it and nothing that reads it from outside, which can be known
only for a line-up.
"""

import itertools
from collections.abc import Iterator, Mapping

import attrs

from ccdsl.compile.passes.effects import EVENT_STAGES, HARM, Effects
from ccdsl.compile.passes.narration import mentions
from ccdsl.engine.actions import performing
from ccdsl.engine.registry import name_of
from ccdsl.engine.state.holdings import in_hand
from ccdsl.model import ir
from ccdsl.model.ruleset import EventDef, Ruleset, blank
from ccdsl.model.types import UNKNOWN, YES_NO

_LARGEST = 200  # Nodes.
_DEEPEST = 3
_NEEDING_A_FRAME = (ir.Stop, ir.Return, ir.For, ir.While, ir.Reaction, ir.Refused)
_NEEDING_A_DEPTH = {
    name_of(each) for each in (performing.unmet, performing.cancel_action, performing.assumed)
}


class EventInliner:
    def __init__(self, ruleset: Ruleset, functions: Mapping[str, ir.AnyFunction]) -> None:
        self._ruleset, self._effects = ruleset, Effects(ruleset, functions)
        events = [each for each in functions.values() if isinstance(each, ir.EventFunction)]
        self._naming_causes = {e.name for e in events if e.event.role("by") or e.event.role("with")}
        self._plain = {each.name: each for each in events if self._is_plain(each)}
        self._numbers = itertools.count()

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        for _ in range(_DEEPEST if isinstance(function, ir.EventFunction) else 0):
            function = self._inline_once(function)
        return function

    def _inline_once(self, function: ir.AnyFunction) -> ir.AnyFunction:
        kept: dict[str, str] = {}  # Each local that held an event, to the prefix of its values.

        def inlined(node: ir.Statement) -> ir.Statement:
            prefix = f"event {next(self._numbers)}"
            match node:
                case ir.Do(value=ir.Call() as call) if self._fits(call):
                    pass
                case ir.Store(place=ir.Local(name=name), value=ir.Call() as call) if (
                    self._fits(call) and _other_uses(function, name) == 1
                ):
                    kept[name] = prefix
                case _:
                    return node
            return ir.If(node.span, (), tuple(self._body(call, prefix, node)))

        return _in_locals(ir.rewrite(function, lambda node: node, inlined), kept)

    def _fits(self, call: ir.Call) -> bool:
        asked = call.arguments[-1] if call.function in self._plain else None
        return isinstance(asked, ir.Const) and asked.value is False

    def _body(self, call: ir.Call, prefix: str, site: ir.Statement) -> Iterator[ir.Statement]:
        callee = _in_locals(self._plain[call.function], {ir.EVENT: prefix})
        assert isinstance(callee, ir.EventFunction)
        event, given = callee.event, iter(call.arguments)
        for slot in event.slots.values():
            value = next(given) if slot.form == "role" else ir.Const(slot.type, blank(slot.type))
            yield ir.Store(site.span, _local(prefix, slot.index), value)
        for role in self._ruleset.held_roles(event):
            by = event.role("by")
            assert by
            tool, doer = _local(prefix, role.index), _local(prefix, by.index)
            unheld = ir.Operation(YES_NO, "is", ir.Holder(UNKNOWN, tool), ir.Const(UNKNOWN, None))
            take = ir.Store(site.span, tool, ir.Call(role.type, name_of(in_hand), (tool, doer)))
            yield ir.If(site.span, ((ir.Logic(YES_NO, "and", (tool, unheld)), (take,)),))
        yield from (*callee.states, *callee.body)

    def _is_plain(self, function: ir.EventFunction) -> bool:
        nodes = list(ir.walk(function))
        return not (
            function.has_this
            or function.is_watched
            or self._is_noticed(function.event)
            or len(nodes) > _LARGEST
            or _other_uses(function, ir.EVENT)
            or any(isinstance(node, _NEEDING_A_FRAME) for node in nodes)
            or any(isinstance(n, ir.Call) and n.function in _NEEDING_A_DEPTH for n in nodes)
            or self._effects.may(HARM, ir.rewrite(function, self._without_own_cause))
        )

    def _is_noticed(self, event: EventDef) -> bool:
        ruleset = self._ruleset
        return (
            event.is_action
            or event.key in ruleset.tracked_events | ruleset.resetting
            or any(f"{stage} {event.key}" in ruleset.stages for stage in EVENT_STAGES)
            or any(role.takes_dice or role.has_default for role in event.roles)
        )

    def _without_own_cause(self, node: ir.Expr) -> ir.Expr:
        """Harm within an event that has a `by` or `with` is put down to that one."""
        if isinstance(node, ir.Call) and node.function in self._naming_causes:
            return ir.Items(node.type, node.arguments)
        return node


def _local(prefix: str, index: int) -> ir.Local:
    return ir.Local(UNKNOWN, f"{prefix} value {index}")


def _other_uses(function: ir.AnyFunction, name: str) -> int:
    """Count the mentions of a local that holds an event, besides those of one of its values."""
    holders = tuple(node.event for node in ir.walk(function) if isinstance(node, ir.Slot))
    return mentions(function)[name] - sum(
        isinstance(each, ir.Local) and each.name == name for each in holders
    )


def _in_locals(function: ir.AnyFunction, prefixes: Mapping[str, str]) -> ir.AnyFunction:
    def local(node: ir.Expr) -> ir.Expr:
        match node:
            case ir.Slot(event=ir.Local(name=name)) if name in prefixes:
                return attrs.evolve(_local(prefixes[name], node.index), type=node.type)
        return node

    return ir.rewrite(function, local) if prefixes else function
