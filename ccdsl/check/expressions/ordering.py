"""Checking what has an order: numbers, fractions, and an enum's values as they are declared."""

from __future__ import annotations

from ccdsl.check.conversions import convert, present
from ccdsl.check.scope import Scope, constant
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.types import FRACTION, NUMBER, Type


def enum_of_all(scope: Scope, *types: Type) -> Type | None:
    """Find the one enum that has every value of these types."""
    if any(of.required.tag != "enum" for of in types):
        return None
    values = {value for of in types for value in of.required.values}
    homes = [enum for enum in scope.ruleset.enums.values() if values <= set(enum.values)]
    named = [enum for enum in homes if any(of.required == enum for of in types)]
    return named[0] if named else homes[0] if len(homes) == 1 else None


def rank(scope: Scope, value: ir.Expr, span: Span, enum: Type | None) -> ir.Expr:
    """Return the number or fraction by which a value is put in order."""
    value = convert(scope, value, enum, span) if enum else present(scope, value, span)
    if value is ir.MISTAKE:
        return value
    if enum and isinstance(value, ir.Const):
        return constant(enum.values.index(value.value), NUMBER)
    if enum:
        return ir.Call(NUMBER, "rank", (constant(enum.values), value))
    return value if value.type == FRACTION else convert(scope, value, NUMBER, span)
