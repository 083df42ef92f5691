"""Refusing modifiers on fields that rules spend.

Spending lowers the stored value, which excludes modifiers, so added points would be shown but could
never be spent. A field is spent if a rule subtracts from it and it is a
supply: it starts as or is capped by another field, stops at 0, makes up `health`, or is a price
that the subtracting rule demands first. A score that a rule merely lowers, as a poison might, keeps
its modifiers.
"""

from __future__ import annotations

from collections.abc import Iterator

from ccdsl.check.reads import names_in
from ccdsl.check.scope import Checker
from ccdsl.errors import Diagnostic, Span
from ccdsl.model import ir
from ccdsl.model.ruleset import FieldDef, Ruleset

# The shape that declares a field, its key, and whether single entries of it are meant.
_Identity = tuple[str, str, bool]


def check_modifiers(checker: Checker) -> None:
    ruleset = checker.ruleset
    spent: dict[_Identity, tuple[FieldDef, Span]] = {}
    for function in checker.functions:
        for store in ir.statements_in(function.body):
            if isinstance(store, ir.Store) and _subtracts(store):
                for field in _fields_at(ruleset, store.place):
                    if _is_a_supply(ruleset, field) or field.key in _demanded(checker, function):
                        identity = field.owner, field.key, field.type.tag == "map"
                        spent.setdefault(identity, (field, store.span))
    for span, place in checker.modifiers.items():
        whole = _without_key(place)
        for modified in _fields_at(ruleset, whole):
            if found := spent.get((modified.owner, modified.key, whole is not place)):
                checker.diagnostics.append(_mistake(span, *found))
                break


def _without_key(place: ir.Expr) -> ir.Expr:
    return place.arguments[0] if isinstance(place, ir.Call) and place.function == "entry" else place


def _fields_at(ruleset: Ruleset, place: ir.Expr) -> Iterator[FieldDef]:
    if isinstance(place, ir.Read) and isinstance(place.key, ir.Const):
        key, whose = place.key.value, ruleset.shapes[place.owner.type.required.name]
        heirs = [shape for shape in ruleset.members[key] if whose.id in shape.ancestry]
        yield from (shape.fields[key] for shape in (whose, *heirs) if key in shape.fields)


def _subtracts(store: ir.Store) -> bool:
    match store.place:
        case ir.Read(key=ir.Const(value=key)):
            for part in ir.parts_of(store.value):
                if isinstance(part, ir.Operation) and part.operator == "-":
                    match _without_key(part.left):
                        case ir.Read(key=ir.Const() as read) if read.value == key:
                            return True
    return False


def _maximum(field: FieldDef) -> str | None:
    return (field.ceiling and field.ceiling.field) or field.mirrors


def _is_a_supply(ruleset: Ruleset, field: FieldDef) -> bool:
    runs_out = field.floor is not None and field.floor.constant == 0
    is_health = field.key in ruleset.health_fields - ruleset.bound_inputs
    return bool(_maximum(field)) or runs_out or is_health


def _demanded(checker: Checker, function: ir.AnyFunction) -> set[str]:
    """Return the names read by a function's `require` lines and its event's `forbid` rules."""
    tests = [
        test
        for statement in ir.statements_in(function.body)
        if isinstance(statement, ir.If)
        for test, body in statement.branches
        if any(map(_refuses, body))
    ]
    if isinstance(function, ir.EventFunction):
        rules = (each for each in checker.functions if isinstance(each, ir.RuleFunction))
        stage = f"forbid {function.event.key}"
        tests += [guard.test for each in rules if each.rule.stage == stage for guard in each.guards]
    return {name for test in tests for name in names_in(test)}


def _refuses(statement: ir.Statement) -> bool:
    return isinstance(statement, ir.Do) and "unmet" in names_in(statement)


def _mistake(span: Span, field: FieldDef, spending: Span) -> Diagnostic:
    change = span.text[span.text.lower().find(field.key) + len(field.key) :].partition(" as ")[0]
    hint = f"To change it once, write `on give this: me.{field.name}{change}`."
    if maximum := _maximum(field):
        hint = f"Modify its maximum, with `{maximum}{change}`. {hint}"
    message = f"Rules spend `{field.name}`, so a modifier cannot change it."
    return Diagnostic(span, message, hint, ((spending, "It is spent here."),), is_playable=True)
