"""Emitting small operations and defines in place, since a Python call costs more than they do."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from ccdsl.compile.expressions import ExpressionEmitter
from ccdsl.compile.units import Variant
from ccdsl.engine.bookkeeping import LIVE, ROUND, STANDING
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset

_LARGEST_INLINED = 40  # Nodes, counting those of the defines that it uses in turn.


class ShortcutEmitter(ExpressionEmitter):
    """Each shortcut gives just what the engine's operation of that name would."""

    def __init__(
        self, ruleset: Ruleset, variant: Variant, known: Mapping[str, ir.Function]
    ) -> None:
        super().__init__(ruleset, variant, known)
        self._sizes: dict[str, int] = {}

    def emit_call(self, node: ir.Call) -> ast.expr:
        if self.can_hold and (shortcut := self._shortcut(node)):
            return shortcut
        self.calls_out |= "#" in node.function or node.function in ("member", "prototype", "make")
        return super().emit_call(node)

    def _shortcut(self, node: ir.Call) -> ast.expr | None:
        name, none = node.function, self.constant(None)
        match name, node.arguments:
            case "first" | "last", [items]:
                first, again = self.held(self.expression(items))
                return self.either(first, self.item(again, self.constant(-(name == "last"))), none)
            case "max" | "min", [left, right]:
                (one, one_again), (other, other_again) = (
                    self.held(self.expression(side)) for side in (left, right)
                )
                beaten = self.operation(one, "<" if name == "max" else ">", other)
                return self.either(beaten, other_again, one_again)
            case "chose" | "offer", _:
                told = self.operation(self.attribute("game", "direction"), "is not", none)
                told = self.logic(
                    "or", told, self.operation(self.constant(STANDING.key), "in", "world")
                )
                return self.logic(
                    "and", told, self.call(name, *map(self.expression, node.arguments))
                )
            case "bounded", [number]:
                first, again = self.held(self.expression(number))
                return self.either(self.is_small(first), again, self.call(name, again))
            case "has_key", [entries, key] if ir.is_brief(key):
                first, again = self.held(self.expression(entries))
                found = self.call(name, again, self.expression(key))
                return self.either(first, found, self.constant(False))
            case "contains", [items, thing] if ir.is_a_name(thing):
                first, again = self.held(self.expression(items))
                found = self.call(name, again, self.expression(thing))
                return self.either(first, found, self.constant(False))
            case "holds", [holder, thing] if ir.is_brief(holder) and thing.type.tag == "thing":
                first, again = self.held(self.expression(thing))
                whose = self.expression(holder)
                is_own = self.operation(self.attribute(first, "parent"), "is", whose)
                live = self.item(self.attribute(again, "data"), self.constant(LIVE.key))
                return self.logic(
                    "or", self.logic("and", is_own, live), self.call(name, whose, again)
                )
            case "member", [owner, ir.Const(value=key), *rest] if self._is_always_a_define(key):
                first, again = self.held(self.expression(owner))
                version = self.item(f"versions of {key}", self.attribute(first, "shape"))
                self.calls_out = True
                return self.call(version, again, *map(self.expression, rest))
            case "entry", [entries, key, absent] if ir.is_brief(key):
                first, again = self.held(self.expression(entries))
                wanted = self.expression(key)
                slow = self.call(name, again, wanted, self.expression(absent))
                is_there = self.operation(wanted, "in", first)
                return self.either(is_there, self.item(again, wanted), slow)
            case "round", []:
                return self.item("world", self.constant(ROUND.key))
            case "is_a", [thing, shape]:
                first, again = self.held(self.expression(thing))
                ancestry = self.attribute(self.attribute(again, "shape"), "ancestry")
                is_one = self.operation(self.expression(shape), "in", ancestry)
                return self.logic("and", self.operation(first, "is not", none), is_one)
            case "same", [left, right] if left.type.required.tag == "thing":
                (one, one_again), (other, other_again) = (
                    self.held(self.expression(side)) for side in (left, right)
                )
                slow = self.call(name, one_again, other_again)
                return self.logic("or", self.operation(one, "is", other), slow)
        return (
            self._inlined(self.known[name], node) if self._size(name) <= _LARGEST_INLINED else None
        )

    def _is_always_a_define(self, key: str) -> bool:
        return all(key in shape.defines for shape in self.ruleset.members[key])

    def _size(self, name: str) -> int:
        if name not in self._sizes:
            self._sizes[name] = _LARGEST_INLINED + 1  # Stays so if it leads back to itself.
            if value := ir.returned_by(self.known.get(name)):
                self._sizes[name] = sum(map(self._weight, ir.parts_of(value)))
        return self._sizes[name]

    def _weight(self, node: ir.Expr) -> int:
        if isinstance(node, ir.Call) and node.function in self.known:
            return self._size(node.function)
        return _LARGEST_INLINED if isinstance(node, ir.Each) else 1

    def _inlined(self, function: ir.Function, call: ir.Call) -> ast.expr:
        arguments = [self.held(self.expression(argument)) for argument in call.arguments]
        outer = self.renamed, self.label
        self.renamed = {
            name: again for name, (_, again) in zip(function.parameters, arguments, strict=True)
        }
        self.label = function.label
        value = self.expression(ir.returned_by(function) or ir.MISTAKE)
        self.renamed, self.label = outer
        for first, again in reversed(arguments):
            if first is not again:  # `x is x` runs the argument once, before the body.
                value = self.either(self.operation(first, "is", again), value, self.constant(None))
        return value
