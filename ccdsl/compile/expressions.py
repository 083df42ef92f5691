"""Emitting expressions."""

from __future__ import annotations

import ast

from ccdsl.check import ir
from ccdsl.check.model import Ruleset, blank
from ccdsl.compile.building import Builder


class ExpressionEmitter(Builder):
    """The traced variant also feeds `game.trace` and heeds overrules; the plain one does not."""

    def __init__(self, ruleset: Ruleset, traced: bool) -> None:
        super().__init__()
        self.ruleset, self.traced = ruleset, traced

    def trace(self, method: str, *arguments: ast.expr | str) -> ast.expr:
        return self.call(self.attribute(self.attribute("game", "trace"), method), *arguments)

    def expression(self, node: ir.Expr) -> ast.expr:
        emit = self.expression
        match node:
            case ir.Const():
                return self.constant(node.value)
            case ir.Local():
                return self.name(node.name)
            case ir.Slot():
                return self._slot(node)
            case ir.Read():
                return self._read(node)
            case ir.Call():
                with self.at(node.span):
                    return self.call(node.function, *map(emit, node.arguments))
            case ir.Operation():
                return self.operation(emit(node.left), node.operator, emit(node.right))
            case ir.Logic():
                return self.logic(node.operator, *map(emit, node.operands))
            case ir.Not():
                return self.negation(emit(node.operand))
            case ir.Holder():
                return self.attribute(emit(node.thing), "me")
            case ir.Running():
                return self.item("running", self.constant(node.event))
            case ir.Shared():
                return self._shared(node)
            case ir.Conditional():
                return self.either(emit(node.condition), emit(node.chosen), emit(node.otherwise))
            case ir.Items():
                return self.tuple_of([emit(item) for item in node.items])
            case ir.Each():
                tests = [emit(node.condition)] if node.condition else []
                items = self.call("counted", emit(node.items))
                return self.each(emit(node.value), node.name, items, *tests)
            case ir.Spoken():
                return self._spoken(node)
            case ir.Overruled() if self.traced:
                return self.call(
                    "overruled", emit(node.event), self.constant(node.key), emit(node.value)
                )
            case ir.Overruled():
                return emit(node.value)
        raise TypeError(node)

    def _slot(self, node: ir.Slot) -> ast.expr:
        event, index = self.expression(node.event), self.constant(node.index)
        if node.pending:
            by = node.of.role("by")
            roller = self.constant(by.index if by else 0)
            return self.call("pending", event, index, roller, self.constant(blank(node.type)))
        if node.maybe_absent:
            return self.call("slot_of", event, index, self.constant(blank(node.type)))
        return self.item(event, index)

    def owner(self, node: ir.Read) -> ast.expr:
        owner = self.expression(node.owner)
        return owner if node.certain else self.call("having", owner, self.expression(node.key))

    def keys(self, node: ir.Read) -> tuple[str, ...]:
        return (node.key.value,) if isinstance(node.key, ir.Const) else node.key.type.values

    def _read(self, node: ir.Read) -> ast.expr:
        modified = node.modified and any(
            f"field {k}" in self.ruleset.stages for k in self.keys(node)
        )
        if node.certain or isinstance(node.key, ir.Const):
            owner, key = self.owner(node), self.expression(node.key)
            return (
                self.call("read", owner, key)
                if modified
                else self.item(self.attribute(owner, "data"), key)
            )
        owner, key = self.expression(node.owner), self.expression(node.key)
        return self.call("member" if modified else "stored", owner, key)

    def _shared(self, node: ir.Shared) -> ast.expr:
        variable = node.variable
        start = (
            self.call(variable.function) if variable.function else self.constant(variable.constant)
        )
        is_set = self.operation(self.constant(variable.slot), "in", "world")
        return self.either(is_set, self.item("world", self.constant(variable.slot)), start)

    def _spoken(self, node: ir.Spoken) -> ast.expr:
        if self.traced:
            return self.expression(node.text)
        if not node.needed:
            return self.constant("")
        parts = [*map(self.expression, node.needed), self.constant("")]
        return self.item(self.tuple_of(parts), self.constant(-1))
