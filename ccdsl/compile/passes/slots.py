"""Who can change an event's values in a fight, and who can see them before they are rolled."""

from collections.abc import Container, Iterator, Sequence
from functools import partial

import attrs

from ccdsl.compile.passes.building import EVENT, block, const, index, local
from ccdsl.compile.passes.effects import CONTEXT, Effects, reading
from ccdsl.model import ir
from ccdsl.model.ruleset import BUILT_IN_EVENTS, Ruleset


class RolledSlots:
    """Drop the test for unrolled dice from each event that rolls them before anything can look."""

    def __init__(self, effects: Effects) -> None:
        self._early: set[str] = set()
        for function in effects.functions.values():
            if isinstance(function, ir.EventFunction):
                key, start = function.event.key, (*function.defaults, *function.states)
                slots = [node for node in ir.walk(start) if isinstance(node, ir.Slot)]
                own = [slot.event for slot in slots if not slot.pending]
                if (
                    f"forbid {key}" in effects.ruleset.stages
                    or any(slot.pending and slot.of.key == key for slot in slots)
                    or ir.mentions(start)[ir.EVENT] > ir.mentions(tuple(own))[ir.EVENT]
                    or any(effects.may(each, start) for each in (CONTEXT, reading(key)))
                ):
                    self._early.add(key)

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        return ir.rewrite(function, self._rolled)

    def _rolled(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Slot) and node.pending and node.of.key not in self._early:
            return attrs.evolve(node, pending=False)
        return node


def in_locals(shared: Container[tuple[str, int]], function: ir.AnyFunction) -> ir.AnyFunction:
    """Have an event read from locals the values that only it can change. It stores to both."""
    if not (isinstance(function, ir.Function) and (event := function.event)):
        return function
    slots = (slot.index for slot in event.slots.values() if (event.key, slot.index) not in shared)
    own = {index: local(f"own value {index}") for index in slots}
    places = {each.name: at for at, each in own.items()}

    def read(node: ir.Expr) -> ir.Expr:
        match node:
            case ir.Slot(event=ir.Local(name=ir.EVENT)) if node.index in own:
                return attrs.evolve(own[node.index], type=node.type)
        return node

    def stored(node: ir.Statement) -> ir.Statement:
        store = partial(ir.Store, node.span)
        match node:
            case ir.Store(place=ir.Local() as place) if place.name in places:
                return block(node.span, node, store(index(EVENT, const(places[place.name])), place))
            case ir.Store(place=ir.Local(name=ir.EVENT), value=ir.Record(items=items) as record):
                values = tuple(own.get(at, each) for at, each in enumerate(items))
                copies = (store(each, items[at]) for at, each in own.items())
                return block(node.span, *copies, store(EVENT, attrs.evolve(record, items=values)))
        return node

    return ir.rewrite(function, read, stored)


def seen_slots(functions: Sequence[ir.AnyFunction]) -> Iterator[tuple[str, int]]:
    """Yield each event's slots that are read, or changed, by way of its list of values."""
    for function in functions:
        own = function.event if isinstance(function, ir.EventFunction) else None
        for node in ir.walk(function):
            if isinstance(node, ir.Slot) and not (node.of is own and _is_event(node.event)):
                yield node.of.key, node.index


def _is_event(node: ir.Expr) -> bool:
    return isinstance(node, ir.Local) and node.name == ir.EVENT


def shared_slots(
    ruleset: Ruleset, functions: Sequence[ir.AnyFunction]
) -> Iterator[tuple[str, int]]:
    """Yield each event's slots that may be changed by code other than the event's own."""
    for key in BUILT_IN_EVENTS:
        yield from ((key, slot.index) for slot in ruleset.events[key].slots.values())
    for function in functions:
        is_event = isinstance(function, ir.EventFunction)
        for node in ir.walk(function):
            match node:
                case ir.Reaction() | ir.Refused():  # A refusal may take its stores back.
                    stores = (each for each in ir.walk(node) if isinstance(each, ir.Store))
                    slots = (each.place for each in stores if isinstance(each.place, ir.Slot))
                    yield from ((slot.of.key, slot.index) for slot in slots)
                case ir.Store(place=ir.Slot() as slot) if not is_event or isinstance(
                    slot.event, ir.Running
                ):
                    yield slot.of.key, slot.index
                case ir.Slot(pending=True):
                    yield node.of.key, node.index
                case ir.Modify() if isinstance(function, ir.RuleFunction) and node.target:
                    yield function.rule.stage.removeprefix("modify "), node.target
                case ir.Call(function="spend", arguments=[*_, ir.Running(event=key)]):
                    yield key, 0
