"""Store a value directly, when tests in place show that it stays within its bounds.

The conditions of the `on change` rules are tested in place too, and most often none holds.
"""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial

import attrs

from ccdsl.compile.passes.building import (
    EVENT,
    GAME,
    NONE,
    all_of,
    any_of,
    block,
    call,
    const,
    dot,
    is_int,
    temporary,
    test,
    when,
)
from ccdsl.compile.passes.constants import decided, folded_test
from ccdsl.compile.passes.effects import ACTING, SETBACK, Effects
from ccdsl.compile.passes.unread import is_idle
from ccdsl.engine.state.fields import storable
from ccdsl.engine.state.resets import reset_later
from ccdsl.engine.state.writes import note_harm, report_change
from ccdsl.engine.values.numbers import SMALL
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import HEALTH, SIDE, EventDef, FieldDef
from ccdsl.model.types import NUMBER

_PLAIN = (ir.Const, ir.Local, ir.Operation, ir.Logic, ir.Not, ir.Inlined)


class DirectWrites:
    def __init__(self, effects: Effects, is_sampled: bool = False) -> None:
        self._is_sampled = is_sampled  # Otherwise a number may be one of exact odds' unknowns.
        self._effects, self._ruleset, self._functions = effects, effects.ruleset, effects.functions

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        event = function.event if isinstance(function, ir.Function) else None
        return ir.rewrite(function, lambda node: node, partial(self._statement, event))

    def _statement(self, event: EventDef | None, node: ir.Statement) -> ir.Statement:
        match node:
            case ir.Store(place=ir.Read(key=ir.Const(value=key), certain=True) as place):
                field = self._simple_field(place.owner, key)
                is_harm = key in self._ruleset.health_fields
                can_blame = event and any(event.cause_slots)
                if field and (not is_harm or (can_blame and self._is_health(place.owner, key))):
                    return self._direct(node, place, field, event if is_harm else None)
        return node

    def _direct(
        self, node: ir.Store, place: ir.Read, field: FieldDef, harmful: EventDef | None
    ) -> ir.Statement:
        span, store, value = node.span, partial(ir.Store, node.span), node.value
        owner = place.owner if isinstance(place.owner, ir.Local) else temporary(place.owner.type)
        new: ir.Expr = temporary()
        old, slot = temporary(place.type), attrs.evolve(place, owner=owner)
        code: ir.Code = [] if owner is place.owner else [store(owner, place.owner)]
        if (
            self._is_sampled
            and value.type == field.type == NUMBER
            and not (_is_whole(value) or isinstance(value, ir.Read))
        ):
            value = test("+", value, const(0))  # A roll loses its faces.
        if isinstance(value, ir.Const):
            new = value
            code.append(store(old, slot))
        elif isinstance(value, ir.Operation) and _is_same(value.left, place) and is_idle(value):
            code += store(old, slot), store(new, attrs.evolve(value, left=old))
        else:
            code += store(new, value), store(old, slot)
        is_plain = field.type.required.tag in ("number", "yes/no", "enum", "thing")
        is_old_read = field.floor or field.ceiling or isinstance(value, ir.Operation)
        kept = new if is_plain else call(storable, new)
        direct = [
            ir.Store(span, slot, kept, previous=old if is_old_read else slot),
            *self._follow_up(span, field, owner, old, new, harmful),
        ]
        is_storable = folded_test(all_of(*self._storable(field, value, old, new)))
        code.append(decided(when(span, is_storable, *direct, otherwise=[store(slot, new)])))
        return block(span, *code)

    def _follow_up(
        self,
        span: Span,
        field: FieldDef,
        owner: ir.Expr,
        old: ir.Expr,
        new: ir.Expr,
        harmful: EventDef | None,
    ) -> Iterator[ir.Statement]:
        key = const(field.key)
        if harmful:
            slots = harmful.cause_slots
            blamed = (ir.Slot(NONE.type, EVENT, harmful, at) if at else NONE for at in slots)
            harm = ir.Do(span, call(note_harm, *blamed, test("-", old, new)))
            is_counted = [dot(GAME, "counts_harm")] * (not self._is_sampled)
            yield when(span, all_of(*is_counted, test("<", new, old)), harm)
        if field.resets:
            yield ir.Do(span, call(reset_later, const(field.resets), owner, key))
        report = ir.Do(span, call(report_change, owner, key, old))
        yield decided(when(span, any_of(*self._hooked(field.key, old, new)), report))

    def _storable(
        self, field: FieldDef, value: ir.Expr, old: ir.Expr, new: ir.Expr
    ) -> Iterator[ir.Expr]:
        """A bound that has to be worked out does not apply to a step away from it."""
        keys = ir.keys_of(value) if isinstance(value, ir.Read) else None
        is_stored = keys and not any(f"field {key}" in self._ruleset.stages for key in keys)
        if field.type.required.tag != "number" or (
            is_stored and not (field.floor or field.ceiling)
        ):
            return
        if not (
            (is_stored or _is_whole(value)) and self._is_sampled and field.type.tag == "number"
        ):
            yield is_int(new)
        for bound, sign, limit in ((field.floor, ">=", -SMALL), (field.ceiling, "<=", SMALL)):
            fixed = bound.constant if bound else limit
            yield test(sign, new, old if fixed is None else const(fixed))

    def _simple_field(self, owner: ir.Expr, key: str) -> FieldDef | None:
        """Return a simple field, if all that have it agree and only bounds and rules guard it."""
        ruleset = self._ruleset
        kind = owner.type.required.name
        fields = [s.fields.get(key) for s in ruleset.members.get(key, ()) if kind in s.ancestry]
        terms = {it and (it.type, it.holds, it.resets, it.floor, it.ceiling) for it in fields}
        is_followed = key == SIDE or key in ruleset.bound_inputs or key in ruleset.modifier_inputs
        if len(terms) != 1 or is_followed or not (field := fields[0]) or field.holds:
            return None
        if (field.floor or field.ceiling or key in ruleset.health_fields) and field.type != NUMBER:
            return None
        return None if f"field {key}" in ruleset.stages else field

    def _is_health(self, owner: ir.Expr, key: str) -> bool:
        """Tell whether `health` is simply this field, for all that the owner may be."""
        kind = owner.type.required.name
        for shape in (it for it in self._ruleset.members[key] if kind in it.ancestry):
            define = shape.defines.get(HEALTH) if shape.is_creature else None
            function = self._functions.get(define.function) if define else None
            match ir.returned_by(function if isinstance(function, ir.Function) else None):
                case ir.Read(owner=ir.Local(name=ir.THIS), key=ir.Const(value=name)) if name == key:
                    continue
            return False
        return True

    def _hooked(self, key: str, old: ir.Expr, new: ir.Expr) -> Iterator[ir.Expr]:
        """For each rule, give those of its conditions that look at the two values alone."""
        rules = self._effects.rules_of(stage := f"change {key}")
        yield from [const(True)] * (stage in self._ruleset.stages and not rules)  # In a command.
        for rule in (it for it in rules if it.body or not all(is_idle(g.test) for g in it.guards)):
            values = dict(zip(rule.parameters[2:], (old, new, old, new), strict=True))
            guards = itertools.takewhile(self._can_be_skipped, rule.guards)
            tests = [guard.test for guard in guards if _is_about(guard.test, values)]
            yield ir.rewrite(all_of(*reversed(tests)), partial(_substituted, values))

    def _can_be_skipped(self, guard: ir.Guard) -> bool:
        return not any(self._effects.may(effect, guard) for effect in (ACTING, SETBACK))


def _is_whole(value: ir.Expr) -> bool:
    """Tell whether a number is sure not to be a roll."""
    return isinstance(value, ir.Operation | ir.Const)


def _is_same(one: ir.Expr, other: ir.Expr) -> bool:
    match one, other:
        case ir.Read(), ir.Read():
            return _is_same(one.key, other.key) and _is_same(one.owner, other.owner)
        case ir.Slot(), ir.Slot():
            return one.index == other.index and _is_same(one.event, other.event)
        case (ir.Local(name=this), ir.Local(name=that)) | (
            ir.Const(value=this),
            ir.Const(value=that),
        ):
            return this == that
    return False


def _is_about(condition: ir.Expr, names: Mapping[str, ir.Expr]) -> bool:
    return all(
        part.name in names if isinstance(part, ir.Local) else isinstance(part, _PLAIN)
        for part in ir.walk(condition)
    )


def _substituted(values: Mapping[str, ir.Expr], node: ir.Expr) -> ir.Expr:
    return values[node.name] if isinstance(node, ir.Local) else node
