"""Emitting statements."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping

from ccdsl.compile.building import Code
from ccdsl.compile.expressions import checked_size
from ccdsl.compile.shortcuts import ShortcutEmitter
from ccdsl.compile.units import Variant
from ccdsl.model import ir
from ccdsl.model.ruleset import EventDef, Ruleset

_LONGEST_NESTED_IF = 20  # Python nests each `else if`, and compiles by recursion.


def size(block: ir.Block) -> int:
    """Count the written statements that one pass may run. Loops count their own."""
    by_place = {node.span.start: node for node in block[::-1]}
    return sum(
        max(size(body) for body in (*(b for _, b in node.branches), node.otherwise)) or 1
        if isinstance(node, ir.If)
        else size(node.body)
        if isinstance(node, ir.Reaction)
        else 1
        for node in by_place.values()
    )


def stops(block: ir.Block) -> bool:
    return any(
        any(map(stops, (*(body for _, body in node.branches), node.otherwise)))
        if isinstance(node, ir.If)
        else stops(node.body)
        if isinstance(node, ir.Reaction)
        else isinstance(node, ir.Stop)
        for node in block
    )


class StatementEmitter(ShortcutEmitter):
    def __init__(
        self, ruleset: Ruleset, variant: Variant, known: Mapping[str, ir.Function]
    ) -> None:
        super().__init__(ruleset, variant, known)
        self.stop: Callable[[], ast.stmt] = self.returning
        self.slot_names: dict[int, str] = {}
        self.within: EventDef | None = None  # The event whose body this is.
        self._flags = 0
        self._is_covered = variant == "covered"

    def block(self, block: ir.Block) -> Code:
        code: Code = []
        for node in block:
            with self.at(node.span):
                if self._is_covered and not isinstance(node, ir.Modify):
                    code.append(self.do(self.call("reached", self.constant(node.span))))
                code += self._statement(node)
        return code

    def breakable(self, block: ir.Block) -> Code:
        outer, self.stop = self.stop, self.breaking
        code = self.block(block)
        self.stop = outer
        return code

    def spend(self, steps: int) -> Code:
        spent = self.operation(self.attribute("game", "steps"), "<", self.constant(0))
        stop = self.do(self.call(self.attribute("game", "exceeded")))
        return [self.increase(self.attribute("game", "steps"), -steps), self.when(spent, [stop])]

    def _statement(self, node: ir.Statement) -> Code:
        emit = self.expression
        match node:
            case ir.Do():
                return [self.do(emit(node.value))]
            case ir.Store(place=ir.Read() as place, from_unmodified=True) if self._has_modifiers(
                place
            ):
                return self._store_from_unmodified(place, node.value)
            case ir.Store():
                return self._store(node.place, node.value)
            case ir.If():
                return self._if(node)
            case ir.Say(is_last=True) if self.traced:
                return [self.do(self.trace("say_last", ir.EVENT, self.deferred(emit(node.text))))]
            case ir.Say() if self.traced:
                return [self.do(self.trace("say", emit(node.text)))]
            case ir.Say():
                return [self.do(emit(part)) for part in self.silence.needed(node.text.text)]
            case ir.Modify():
                return self._modify(node)
            case ir.Return():
                return [self.returning(emit(node.value))]
            case ir.Stop():
                return [self.stop()]
            case ir.For():
                body = [*self.spend(size(node.body) or 1), *self.breakable(node.body)]
                return [self.loop(node.name, emit(node.items), body)]
            case ir.While():
                body = [*self.spend(size(node.body) or 1), *self.breakable(node.body)]
                return [self.loop_while(emit(node.condition), body)]
            case ir.Reaction():
                mark = self._flag()
                begin = self.call("begin_reaction", emit(node.who), emit(node.event))
                terms = self.constant(node.may_refuse), self.constant(node.choice)
                abandon = [self.do(self.call("abandon", mark, "caught", *terms))]
                attempt = self.attempt(self.block(node.body), None, ("Setback", abandon))
                return [self.assign(mark, begin), attempt]
            case ir.Refused():
                mark = self._flag()
                excused = emit(node.excused) if node.excused else self.constant(None)
                recover = [self.do(self.call("recover", mark, "caught", excused))]
                failed = [] if node.excused else [self.do(self.call("not_refused"))]
                attempt = self.attempt(self.block(node.body), None, ("Refusal", recover), failed)
                return [self.assign(mark, self.call("checkpoint")), attempt]
        raise TypeError(node)

    def _flag(self) -> str:
        self._flags += 1
        return f"flag {self._flags}"

    def _if(self, node: ir.If) -> Code:
        if len(node.branches) <= _LONGEST_NESTED_IF:
            code = self.block(node.otherwise)
            for test, body in reversed(node.branches):
                code = [self.when(self.expression(test), self.block(body), code)]
            return code
        undecided = self._flag()
        code = [self.assign(undecided, self.constant(True))]
        for test, body in node.branches:
            applies = self.logic("and", self.name(undecided), self.expression(test))
            code.append(
                self.when(
                    applies, [self.assign(undecided, self.constant(False)), *self.block(body)]
                )
            )
        return [*code, self.when(self.name(undecided), self.block(node.otherwise))]

    def _store(self, place: ir.Expr, node: ir.Expr) -> Code:
        value = self.expression(node if isinstance(place, ir.Read) else checked_size(node))
        match place:
            case ir.Local():
                return [self.assign(place.name, value)]
            case ir.Slot():
                event, index = self.expression(place.event), self.constant(place.index)
                if place.maybe_absent:
                    final = self.unless_forced("running event", place.index, self.name("value"))
                    store = self.assign(self.item("running event", index), final)
                    held = [self.assign("value", value), self.assign("running event", event)]
                    return [*held, self.when(self.name("running event"), [store])]
                final = self.unless_forced(self.expression(place.event), place.index, value)
                return [self.assign(self.item(event, index), final)]
            case ir.Read():
                return self._write(place, value)
            case ir.Shared():
                return [self.do(self.call("assign_shared", self.constant(place.variable), value))]
        raise TypeError(place)

    def _has_modifiers(self, place: ir.Read) -> bool:
        return any(f"field {key}" in self.ruleset.stages for key in self.keys(place))

    def _store_from_unmodified(self, place: ir.Read, node: ir.Expr) -> Code:
        """Otherwise `x = max(x - 1, 0)` would store the modifiers of `x` for good."""
        mark, value = self._flag(), self._flag()
        work_out = [self.assign(value, self.expression(node))]
        return [
            self.assign(mark, self.tuple_of([self.owner(place), self.expression(place.key)])),
            self.do(self.call(self.attribute("busy", "add"), mark)),
            self.attempt(work_out, [self.do(self.call(self.attribute("busy", "discard"), mark))]),
            *self._write(place, self.name(value)),
        ]

    def unless_forced(self, event: ast.expr | str, index: int, value: ast.expr) -> ast.expr:
        if not self.heeds_overrules:
            return value
        return self.call("unless_forced", event, self.constant(index), value)

    def _write(self, place: ir.Read, value: ast.expr) -> Code:
        owner, key = self.owner(place), self.expression(place.key)
        is_guarded = self.traced or not self.ruleset.guarded_fields.isdisjoint(self.keys(place))
        if is_guarded or not isinstance(place.key, ir.Const):
            return [self.do(self.call("assign", owner, key, value, *self._cause(place)))]
        is_plain = self.logic(
            "and", self.is_int(self.name("value")), self.is_small(self.name("value"))
        )
        stored = self.either(is_plain, self.name("value"), self.call("storable", "value"))
        entry = self.tuple_of(["thing", key, self.item(self.attribute("thing", "data"), key)])
        return [
            self.assign("thing", owner),
            self.assign("value", value),
            self.assign("value", stored),
            self.do(self.call("journal", entry)),
            self.assign(self.item(self.attribute("thing", "data"), key), "value"),
        ]

    def _cause(self, place: ir.Read) -> list[ast.expr]:
        """Say who changes someone's health and with what, which a simulation wants to know."""
        roles = [self.within.role(word) for word in ("by", "with")] if self.within else []
        things = [role for role in roles if role and role.type.required.tag == "thing"]
        if len(things) < 2 or self.ruleset.health_fields.isdisjoint(self.keys(place)):
            return []
        return [self.item(ir.EVENT, self.constant(role.index)) for role in things]

    def _modify(self, node: ir.Modify) -> Code:
        parts = [self.constant(part) for part in (node.target, node.position, node.operator)]
        change = self.tuple_of([*parts, self.expression(node.value)])
        code = [self.do(self.call(self.attribute("changes", "append"), change))]
        if self._is_covered:
            latest = self.item("changes", self.constant(-1))
            code.append(self.do(self.call("reached modifier", self.constant(node.span), latest)))
        if self.traced:
            latest = self.item("changes", self.constant(-1))
            code.append(
                self.do(self.trace("modifier", latest, self.constant(self.slot_names[node.target])))
            )
        return code

    def name_slots(self, event: EventDef | None, field: str) -> None:
        self.slot_names = (
            {slot.index: slot.name for slot in event.slots.values()} if event else {0: field}
        )
