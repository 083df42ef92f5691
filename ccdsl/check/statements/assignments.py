"""Checking `=`, `+=` and the like, which store a value or, in a `modify` rule, add a modifier."""

from __future__ import annotations

from fractions import Fraction

import attrs

from ccdsl.check.conversions import convert, describe, present, widened
from ccdsl.check.expressions import access, arithmetic, inference, lookup, members, unknown
from ccdsl.check.expressions.firing import require_in_play
from ccdsl.check.scope import FIRES, ROLLS, WRITES, Scope, constant
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import blank
from ccdsl.model.types import FRACTION, NUMBER, UNKNOWN, YES_NO, Type, list_of, parted
from ccdsl.syntax import nodes

_SUFFIXES = {"dice": "_dice", "amount": "_amount"}

_BONUSES = ("+=", "-=", "*=", "/=")


def assign(scope: Scope, node: nodes.Assign) -> ir.Code:
    mistakes = len(scope.checker.diagnostics)
    code = _assign(scope, node)
    is_stored = code and isinstance(code[-1], ir.Store)
    if node.bonus and is_stored and len(scope.checker.diagnostics) == mistakes:
        hint = f"Leave out `as {node.bonus.span.text}`, or move this into a `modify` rule."
        scope.report(node.bonus.span, "Only a modifier can be a named bonus.", hint)
    return code


def _assign(scope: Scope, node: nodes.Assign) -> ir.Code:
    target = node.target
    if isinstance(target, nodes.Index) and _has_entries(scope, target.owner):
        return _assign_entry(scope, node, target)
    place = place_of(scope, target)
    if place is ir.MISTAKE:
        return []
    if (modified := _modified(scope, place)) is not None:
        return _modify(scope, node, place, modified, contribution(scope, node, place.type))
    code: ir.Code = []
    place = _pinned(scope, place, code, node.span)
    before = len(scope.effects)
    value = _updated(scope, node, place, code)
    # If working out the value fires an event, that event has to see the field with its modifiers.
    is_quiet = all(effect != FIRES for effect, _ in scope.effects[before:])
    if place.type == list_of(UNKNOWN) and isinstance(target, nodes.Var):
        code += _learn_type(scope, target.name, widened(scope.ruleset, value.type))
    return [*code, *store(scope, place, value, node.span, from_unmodified=is_quiet)]


def _learn_type(scope: Scope, name: nodes.Name, of: Type) -> ir.Code:
    """A name that began as `[]` takes its type from the first thing that is put into it."""
    for frame in reversed(scope.frames):
        if name.key in frame:
            frame[name.key] = attrs.evolve(frame[name.key], type=of)
            return []
    if name.key in scope.captured:
        local, seen = scope.captured[name.key]
        scope.captured[name.key] = (attrs.evolve(local, type=of), seen)
        return []
    scope.checker.variables[name.key] = of
    return [_remember(name, of)]


def _remember(name: nodes.Name, of: Type) -> ir.Statement:
    return ir.do(name.span, "declare", constant(name.key), constant(of))


def place_of(scope: Scope, node: nodes.Expr) -> ir.Expr:
    named = node.name if isinstance(node, nodes.Var | nodes.Attr) else node
    scope.checker.written.add(named.span)
    if isinstance(node, nodes.Var):
        is_local = any(node.name.key in frame for frame in scope.frames)
        place = None
        if scope.subject and not is_local:
            place = members.member(scope, scope.subject, node.name)
        place = place or lookup.variable(scope, node.name)
        place = place or unknown.unknown_target(scope, node.name)
    else:
        place = inference.infer(scope, node)
    if isinstance(place, ir.Read):
        if require_in_play(scope, place.owner, node.span) is ir.MISTAKE:
            return ir.MISTAKE
        return attrs.evolve(place, modified=False)
    if isinstance(place, ir.Slot):
        slot = next(slot for slot in place.of.slots.values() if slot.index == place.index)
        if place.maybe_absent and not isinstance(place.event, ir.Running):
            hint = f"Copy it first, with `let {slot.name} = {node.span.text}`."
            return scope.report(node.span, "An event that is over cannot be changed.", hint)
        if scope.in_command:
            hint = f"Write it in a rule, such as `before {place.of.name}:`."
            return scope.report(node.span, "A command cannot change an event.", hint)
        if place.of.key in ("take", "add", "remove"):
            hint = "`cancel` it, and do what you want in its place."
            message = f"The roles of `{place.of.name}` cannot be changed."
            return scope.report(node.span, message, hint)
        scope.checker.reassigned.add((place.of.key, slot.index))
        if isinstance(place.event, ir.Running):  # A finished event is read-only.
            place = attrs.evolve(place, event=attrs.evolve(place.event, or_finished=False))
        return attrs.evolve(place, type=slot.type)
    is_option = isinstance(place, ir.Shared) and place.variable.is_option
    is_context = isinstance(place, ir.Local) and place.name in (ir.THIS, ir.SUBJECT)
    is_variable = isinstance(place, ir.Local | ir.Shared) and not (is_option or is_context)
    if is_variable or place is ir.MISTAKE:
        return place
    hint = "It is worked out from other values; change one of those."
    hint = f"Write `option {node.span.text} = …` outside any rule." if is_option else hint
    return scope.report(node.span, f"`{node.span.text}` cannot be changed here.", hint)


def _pinned(scope: Scope, place: ir.Expr, code: ir.Code, span: Span) -> ir.Expr:
    """Evaluate a field's owner and key into temporaries, as the place is both read and written."""

    def pin(part: ir.Expr) -> ir.Expr:
        if ir.is_brief(part):
            return part
        code.append(ir.Store(span, held := scope.temporary(part.type), part))
        return held

    if isinstance(place, ir.Read):
        return attrs.evolve(place, owner=pin(place.owner), key=pin(place.key))
    return place


def store(
    scope: Scope, place: ir.Expr, value: ir.Expr, span: Span, from_unmodified: bool = False
) -> ir.Code:
    if not isinstance(place, ir.Local):
        scope.does(WRITES, span)
    if isinstance(place, ir.Read):
        scope.does(FIRES, span)  # An `on change` rule may run.
    return [ir.Store(span, place, value, from_unmodified)]


def _updated(scope: Scope, node: nodes.Assign, current: ir.Expr, code: ir.Code) -> ir.Expr:
    """Return the value after the operator. Code that has to run first is added to `code`."""
    of, op, span = current.type, node.operator, node.value.span
    arithmetic.require_whole(scope, node.value, of, scales=op in ("*=", "/="))
    if op in ("+=", "-=") and (enum := arithmetic.enum_of_all(scope, of)):
        return arithmetic.step_along(scope, current, enum, op[0], node.value)
    if op == "=":
        return inference.check(scope, node.value, of)
    if of.required.tag in ("list", "text") and op in ("+=", "-="):
        return convert(scope, arithmetic.combine_lists(scope, current, op[0], node.value), of, span)
    if not _is_numeric(scope, node, of):
        return ir.MISTAKE
    current = present(scope, current, node.target.span)
    scale, rounding = _scale(node)
    if op in ("*=", "/=") and (ratio := _ratio(scope, scale, current.type)):
        up, down = ratio[:: 1 if op == "*=" else -1]
        current = arithmetic.combine(scope, current, "*", up, span)
        return arithmetic.combine(scope, current, "/", down, span, rounding)
    assert not isinstance(scale, Fraction)
    before = len(scope.effects)
    value = inference.check(scope, scale, _operand_type(current.type, op))
    if any(effect != ROLLS for effect, _ in scope.effects[before:]):
        code.append(ir.Store(span, held := scope.temporary(value.type), value))
        value = held
    if op in ("at least", "at most"):
        function = "max" if op == "at least" else "min"
        return ir.Call(of, function + _SUFFIXES.get(current.type.tag, ""), (current, value))
    return arithmetic.combine(scope, current, op[0], value, span, rounding)


def _operand_type(of: Type, op: str) -> Type:
    return NUMBER if of.tag == "amount" and op not in ("+=", "-=") else of


def _is_numeric(scope: Scope, node: nodes.Assign, of: Type) -> bool:
    if of.required.tag not in (*arithmetic.NUMERIC, "unknown"):
        what = f"`{node.target.span.text}` is {describe(scope.ruleset, of)}"
        scope.report(node.span, f"{what}, so `{node.operator}` cannot change it.", "Use `=`.")
    return of.required.tag in arithmetic.NUMERIC


def _scale(node: nodes.Assign) -> tuple[nodes.Expr | Fraction, str]:
    """Return what `*=` or `/=` scales by, and how the outcome is rounded."""
    value, rounding = node.value, "down"
    if node.operator not in ("*=", "/="):
        return value, rounding
    if isinstance(value, nodes.Chain) and len(value.links) == 1:
        link = value.links[0]
        if link.operator == "*" and value.first == nodes.Number(node.span, 1):
            value, rounding = link.operand, link.rounding
    fraction = arithmetic.fraction(value)
    return value if fraction is None else fraction, rounding


def _ratio(scope: Scope, scale: nodes.Expr | Fraction, of: Type) -> list[ir.Expr]:
    """Split a factor into its numerator and denominator, if it is a fraction."""
    if isinstance(scale, Fraction):
        return [constant(part, NUMBER) for part in scale.as_integer_ratio()]
    if of == FRACTION or inference.infer(scope.trial(), scale).type.required != FRACTION:
        return []
    before = len(scope.effects)
    exact = inference.check(scope, scale, FRACTION)
    # It is worked out once for each half.
    scope.forbid_effects(before, "A factor that is a fraction", "Work it out first, with `let`.")
    return [ir.Call(NUMBER, half, (exact,)) for half in ("numerator", "denominator")]


def _modified(scope: Scope, place: ir.Expr) -> int | None:
    """Return the slot (or 0 for a field) if assigning to this place is a modifier."""
    if scope.subject and isinstance(place, ir.Read):
        owner, subject = place.owner, scope.subject
        is_holder = isinstance(owner, ir.Holder) and isinstance(subject, ir.Holder)
        names = (getattr(owner, "name", 0), getattr(subject, "name", 1))
        return 0 if is_holder or names[0] == names[1] else None
    if scope.stage == "modify" and isinstance(place, ir.Slot) and place.of is scope.event:
        return place.index
    return None


def _modify(
    scope: Scope, node: nodes.Assign, place: ir.Expr, target: int, change: tuple[str, ir.Expr]
) -> ir.Code:
    operator, value = change
    if node.bonus:
        if node.operator not in _BONUSES or value.type.tag == "list":
            message = "A named bonus adds to, takes from, multiplies or divides a number."
            scope.report(node.bonus.span, message, f"Leave out `as {node.bonus.span.text}`.")
        named = ir.Items(UNKNOWN, (constant(node.bonus.key), constant(operator), value))
        operator, value = "as", named
    modify = ir.Modify(node.span, target, operator, value, scope.position)
    if not isinstance(place, ir.Read):
        scope.does(WRITES, node.span)
        return [modify]
    scope.checker.modifiers[node.span] = place
    # A field modifier is compiled once for each field that it touches.
    if isinstance(place.key, ir.Const):
        scope.modified_fields[place.key.value] = None
        return [modify] if place.key.value == scope.subject_field else []
    scope.modified_fields.update(dict.fromkeys(place.key.type.values))
    is_this_field = ir.Operation(YES_NO, "==", place.key, constant(scope.subject_field))
    return [ir.If(node.span, ((is_this_field, (modify,)),))]


def contribution(scope: Scope, node: nodes.Assign, of: Type) -> tuple[str, ir.Expr]:
    """Return a modifier's operator and value. A factor is (multiplier, divisor, rounding)."""
    op = node.operator
    arithmetic.require_whole(scope, node.value, of, scales=op in ("*=", "/="))
    if op == "=":
        return op, inference.check(scope, node.value, of)
    if of.tag == "list" and op in ("+=", "-="):
        items = arithmetic.combine_lists(scope, constant((), of), "+", node.value)
        return op, convert(scope, items, of, node.value.span)
    if not _is_numeric(scope, node, of):
        return op, ir.MISTAKE
    if op not in ("*=", "/="):
        return op, inference.check(scope, node.value, _operand_type(of.required, op))
    scale, rounding = _scale(node)
    if not (parts := _ratio(scope, scale, of)):
        assert not isinstance(scale, Fraction)
        parts = [inference.check(scope, scale, FRACTION if of == FRACTION else NUMBER), constant(1)]
    return "*=", ir.Items(UNKNOWN, (*parts[:: 1 if op == "*=" else -1], constant(rounding)))


def _has_entries(scope: Scope, node: nodes.Expr) -> bool:
    return inference.name_or_value(scope.trial(), node).type.tag in ("map", "amount")


def _assign_entry(scope: Scope, node: nodes.Assign, target: nodes.Index) -> ir.Code:
    code: ir.Code = []
    whole = _pinned(scope, place_of(scope, target.owner), code, node.span)
    if whole is ir.MISTAKE:
        return []
    is_amount = whole.type.tag == "amount"
    key_type = parted("enum", whole.type) if is_amount else whole.type.key or UNKNOWN
    key = inference.check(scope, target.key, key_type)
    if (modified := _modified(scope, whole)) is not None:
        operator, operand = contribution(scope, node, NUMBER if is_amount else whole.type.inner)
        if is_amount:
            change = ir.Items(UNKNOWN, (key, constant(operator), operand))
            return _modify(scope, node, whole, modified, ("part", change))
        absent = constant(blank(whole.type.inner))
        change = ir.Items(UNKNOWN, (key, absent, constant(operator), operand))
        code += _modify(scope, node, whole, modified, ("entry", change))
        if node.span in scope.checker.modifiers:
            scope.checker.modifiers[node.span] = access.entry(whole, key)
        return code
    code.append(ir.Store(node.span, held := scope.temporary(key.type), key))
    before = len(scope.effects)
    old = ir.Call(NUMBER, "part", (whole, held)) if is_amount else access.entry(whole, held)
    value = _updated(scope, node, old, code)
    is_quiet = all(effect != FIRES for effect, _ in scope.effects[before:])
    replace = "with_part" if is_amount else "with_entry"
    changed = scope.call(whole.type, replace, whole, held, value, span=node.span)
    return [*code, *store(scope, whole, changed, node.span, from_unmodified=is_quiet)]


def bind(scope: Scope, name: nodes.Name | None, value: ir.Expr, span: Span) -> ir.Code:
    """Declare a variable with this value. With no name, work it out for its effect alone."""
    if name is None:
        return [ir.Do(span, value)]
    place = scope.declare(name, widened(scope.ruleset, value.type))
    remembered = [_remember(name, place.type)] if isinstance(place, ir.Shared) else []
    return [ir.Store(span, place, value), *remembered]


def let(scope: Scope, node: nodes.Let) -> ir.Code:
    value = inference.value(scope, node.value)
    if value.type.tag == "none":
        hint = "Start it with a value of the sort that it will hold."
        value = scope.report(node.value.span, "`none` does not say what this will hold.", hint)
    return bind(scope, node.name, value, node.span)
