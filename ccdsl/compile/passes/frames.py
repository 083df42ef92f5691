"""Enter an inlined event's frame only around the statements that can tell (shrink-wrapping).

A frame is what lets other code find an event under way: its list of values, its place in
`game.running`, the cause of any harm, and the depth. Most statements call nothing that looks. For
one that may, the lists are built from the locals, and whatever it may change is read back after.
"""

from collections.abc import Container, Iterator

import attrs

from ccdsl.compile.passes.building import NONE, const, index, local, temporary, when
from ccdsl.compile.passes.effects import CONTEXT, Effects, reading
from ccdsl.model import ir
from ccdsl.model.ruleset import EventDef

Slots = Container[tuple[str, int]]
Stack = tuple[tuple[EventDef, ir.Record], ...]  # The inlined events under way, outermost first.


def slot_of_record(node: ir.Expr) -> ir.Expr:
    if isinstance(node, ir.Slot) and isinstance(node.event, ir.Record):
        return attrs.evolve(node.event.items[node.index], type=node.type)
    return node


class FrameSinker:
    def __init__(
        self, effects: Effects, tracked: Container[str], shared: Slots, seen: Slots | None
    ) -> None:
        """`shared` has each event's slots that code outside it may change, and `seen` may read."""
        self._effects, self._tracked, self._shared, self._seen = effects, tracked, shared, seen

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        return attrs.evolve(function, body=self._block((), function.body))

    def count(self, body: ir.Block, event: EventDef) -> int:
        """Count the calls, but for those of other events, that would need this event's frame."""
        calls = (node for node in ir.walk(body) if isinstance(node, ir.Call))
        others = (call for call in calls if not call.function.startswith("event "))
        return sum(self._looks(call, [event]) for call in others)

    def _looks(self, code: ir.Node, events: list[EventDef]) -> bool:
        sought = CONTEXT, *(reading(event.key) for event in events)
        return any(self._effects.may(each, code) for each in sought)

    def _block(self, stack: Stack, body: ir.Block) -> ir.Block:
        return tuple(each for node in body for each in self._statement(stack, node))

    def _statement(self, stack: Stack, node: ir.Statement) -> Iterator[ir.Statement]:
        def value(expression: ir.Expr) -> ir.Expr:
            match self._simple(stack, ir.Store(node.span, result := temporary(), expression)):
                case [ir.Store(value=unframed)]:
                    return unframed
                case framed:
                    before.extend(framed)
                    return result

        before: ir.Code = []
        match node:
            case ir.Frame(events=[(event, ir.Record() as record)]):
                body = self._block((*stack, (event, record)), node.body)
                if node.is_action:  # That much of its frame is needed throughout.
                    body = (ir.Frame(node.span, body, levels=0, is_action=True),)
                yield from body
                return
            case ir.If(branches=[(condition, body), *others]) if stack:
                rest = self._block(stack, (ir.If(node.span, tuple(others), node.otherwise),))
                condition = value(condition)
                after: ir.Statement = when(
                    node.span, condition, *self._block(stack, body), otherwise=rest
                )
            case ir.For() if stack:
                after = attrs.evolve(
                    node, items=value(node.items), body=self._block(stack, node.body)
                )
            case ir.Store(place=ir.Slot(event=ir.Record()) as place):
                after = ir.Store(node.span, slot_of_record(place), value(node.value))
            case ir.Store() | ir.Do() | ir.Say() if stack:
                *before, after = self._simple(stack, node)
            case _:
                after = ir.with_blocks(node, lambda body: self._block(stack, body))
        yield from (*before, after)

    def _simple(self, stack: Stack, node: ir.Statement) -> ir.Code:
        """Return a statement that has no blocks, within the frames that it needs."""
        events = [event for event, _ in stack]
        looks, in_locals = stack and self._looks(node, events), ir.rewrite(node, slot_of_record)
        mentioned = _records_in(node if looks else in_locals)
        causes = [event for event in events if any(event.cause_slots)][-1:]
        found = [(e, r) for e, r in stack if looks and (e.key in self._tracked or e in causes)]
        built = [(e, r) for e, r in stack if r.name in mentioned or (e, r) in found]
        if not (looks or built):
            return [in_locals]
        lists = {record.name: local(f"{record.name} values") for _, record in built}

        def in_list(part: ir.Expr) -> ir.Expr:
            return lists.get(part.name, part) if isinstance(part, ir.Record) else part

        def unless_shared(part: ir.Expr) -> ir.Expr:
            is_own = isinstance(part, ir.Slot) and (part.of.key, part.index) not in self._shared
            return slot_of_record(part) if is_own else part

        span, node = node.span, ir.rewrite(node, unless_shared)
        node = ir.rewrite(ir.rewrite(node, in_list), slot_of_record)
        if looks:
            entered = tuple((event, lists[record.name]) for event, record in found)
            node = ir.Frame(span, (node,), entered, steps=0, levels=len(stack))
        building = (ir.Store(span, lists[r.name], self._list_of(e, r)) for e, r in built)
        reading_back = (
            ir.Store(span, value, index(lists[record.name], const(at)))
            for event, record in built
            for at, value in enumerate(record.items)
            if (event.key, at) in self._shared
        )
        return [*building, node, *reading_back]

    def _list_of(self, event: EventDef, record: ir.Record) -> ir.Record:
        if self._seen is None:
            return ir.Record(record.type, record.items)
        hidden = {slot.index for slot in event.slots.values() if slot.form != "role"}
        items = (
            NONE if at in hidden and (event.key, at) not in self._seen else each
            for at, each in enumerate(record.items)
        )
        return ir.Record(record.type, tuple(items))


def _records_in(node: ir.Statement) -> set[str]:
    return {part.name for part in ir.walk(node) if isinstance(part, ir.Record)}
