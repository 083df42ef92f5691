"""Emitting expressions."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from ccdsl.compile.building import Builder
from ccdsl.compile.silence import Silence
from ccdsl.compile.units import Variant
from ccdsl.model import ir
from ccdsl.model.ruleset import EventDef, Ruleset, blank
from ccdsl.model.types import NUMBER


def checked_size(node: ir.Expr) -> ir.Expr:
    """A sum can pass the limit on numbers only slightly, so it is checked only where it is kept."""
    is_sum = isinstance(node, ir.Operation) and node.type == NUMBER
    return ir.Call(NUMBER, "bounded", (node,)) if is_sum else node


class ExpressionEmitter(Builder):
    def __init__(
        self, ruleset: Ruleset, variant: Variant, known: Mapping[str, ir.Function]
    ) -> None:
        super().__init__()
        self.ruleset, self.known, self.silence = ruleset, known, Silence(ruleset, known)
        self.traced, self.heeds_overrules = variant == "traced", variant != "plain"
        self.calls_out = False  # Whether the function being emitted calls another.
        self.renamed: dict[str, ast.expr] = {}  # The arguments of a define emitted in place.

    def emit_call(self, node: ir.Call) -> ast.expr:
        is_kept = node.function in ("perform", "react_with") or node.function.startswith("event ")
        arguments = map(checked_size, node.arguments) if is_kept else node.arguments
        return self.call(node.function, *map(self.expression, arguments))

    def trace(self, method: str, *arguments: ast.expr | str) -> ast.expr:
        return self.call(self.attribute(self.attribute("game", "trace"), method), *arguments)

    def expression(self, node: ir.Expr) -> ast.expr:
        emit = self.expression
        match node:
            case ir.Const():
                return self.constant(node.value)
            case ir.Local():
                return self.renamed.get(node.name) or self.name(node.name)
            case ir.Slot():
                return self._slot(node)
            case ir.Read():
                return self._read(node)
            case ir.Call():
                with self.at(node.span):
                    return self.emit_call(node)
            case ir.Operation():
                return self.operation(emit(node.left), node.operator, emit(node.right))
            case ir.Logic():
                return self.logic(node.operator, *map(emit, node.operands))
            case ir.Not():
                return self.negation(emit(node.operand))
            case ir.Holder():
                return self.attribute(emit(node.thing), "me")
            case ir.Running():
                return self._running(node)
            case ir.Shared():
                return self._shared(node)
            case ir.Conditional():
                return self.either(emit(node.condition), emit(node.chosen), emit(node.otherwise))
            case ir.Items():
                return self.tuple_of([emit(checked_size(item)) for item in node.items])
            case ir.Each():
                tests = [emit(node.condition)] if node.condition else []
                could_hold, self.can_hold = self.can_hold, False
                items = self.call("counted", emit(node.items))
                self.can_hold = could_hold
                return self.each(emit(node.value), node.name, items, *tests)
            case ir.Spoken():
                return self._spoken(node)
            case ir.Overruled() if self.heeds_overrules:
                arguments = emit(node.event), self.constant(node.key), emit(node.value)
                if node.result_of:
                    return self.call("overruled_result", self.constant(node.result_of), *arguments)
                return self.call("overruled", *arguments)
            case ir.Overruled():
                return emit(node.value)
        raise TypeError(node)

    def _running(self, node: ir.Running) -> ast.expr:
        running = self.item("running", self.constant(node.event))
        if not node.or_finished:
            return running
        steps = self.attribute(self.attribute("game", "action_steps"), "get")
        step = self.call(steps, self.constant(node.event))
        # This action's own step comes before one that is under way in an action further out.
        is_action = self.ruleset.events[node.event].is_action
        return self.logic("or", *((running, step) if is_action else (step, running)))

    def _slot(self, node: ir.Slot) -> ast.expr:
        event, index = self.expression(node.event), self.constant(node.index)
        if not (node.pending or node.maybe_absent):
            return self.item(event, index)
        absent = self.constant(blank(node.type))
        if node.pending:
            rolled = self.pending(event, node.of, node.index, blank(node.type))
            if node.maybe_absent:
                return rolled
            return self.either(
                self.is_int(self.item(event, index)), self.item(event, index), rolled
            )
        if not self.can_hold:
            return self.call("slot_of", event, index, absent)
        event, again = self.held(event)
        return self.either(event, self.item(again, index), absent)

    def pending(self, event: ast.expr, of: EventDef, index: int, absent: object = None) -> ast.expr:
        by = of.role("by")
        by = by if by and by.type.required.tag == "thing" else None
        return self.call(
            "pending", event, *map(self.constant, (index, by.index if by else 0, absent))
        )

    def is_int(self, value: ast.expr) -> ast.expr:
        return self.operation(self.call("type", value), "is", "int")

    def owner(self, node: ir.Read) -> ast.expr:
        owner = self.expression(node.owner)
        return owner if node.certain else self.call("having", owner, self.expression(node.key))

    def keys(self, node: ir.Read) -> tuple[str, ...]:
        return (node.key.value,) if isinstance(node.key, ir.Const) else node.key.type.values

    def _read(self, node: ir.Read) -> ast.expr:
        stages = [
            f"field {key}" for key in self.keys(node) if f"field {key}" in self.ruleset.stages
        ]
        modified = node.modified and bool(stages)
        if not (node.certain or isinstance(node.key, ir.Const)):
            owner, key = self.expression(node.owner), self.expression(node.key)
            return self.call("member" if modified else "stored", owner, key)
        owner, key = self.owner(node), self.expression(node.key)
        stored = self.item(self.attribute(owner, "data"), key)
        if not modified:
            return stored
        if stages[1:] or not all(map(ir.is_brief, (node.owner, node.key))):
            return self.call("read", owner, key)
        armed = self.attribute(f"stage {stages[0]}", "armed")
        return self.either(armed, self.call("read", owner, key), stored)

    def _shared(self, node: ir.Shared) -> ast.expr:
        variable = node.variable
        self.calls_out |= variable.function is not None
        start = (
            self.call(variable.function) if variable.function else self.constant(variable.constant)
        )
        is_set = self.operation(self.constant(variable.slot), "in", "world")
        return self.either(is_set, self.item("world", self.constant(variable.slot)), start)

    def _spoken(self, node: ir.Spoken) -> ast.expr:
        if self.traced:
            return self.expression(node.text)
        parts = [*map(self.expression, self.silence.needed(node.text)), self.constant("")]
        return self.item(self.tuple_of(parts), self.constant(-1)) if parts[1:] else parts[0]
