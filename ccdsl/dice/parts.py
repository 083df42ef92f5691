"""Telling a formula's dice from its numbers."""

from __future__ import annotations

from ccdsl.dice.formula import (
    Chain,
    Constant,
    Extreme,
    Formula,
    Labelled,
    Negated,
    Pool,
    combine,
    constant,
    extreme,
    labelled,
)


def pools_in(formula: Formula) -> list[Pool]:
    """List the pools in rolling order, leaving out those that only give a count or sides."""
    match formula:
        case Pool():
            return [formula]
        case Chain():
            return [dice for operand in formula.operands for dice in pools_in(operand)]
        case Negated() | Labelled():
            return pools_in(formula.operand)
        case Extreme():
            return pools_in(formula.left) + pools_in(formula.right)
    return []


def only_dice(formula: Formula) -> Formula:
    """Leave out the numbers that are added or taken away. Multipliers and divisors stay."""
    if not pools_in(formula):
        return constant(0)
    match formula:
        case Chain() if formula.is_sum:
            result = only_dice(formula.operands[0])
            for symbol, operand in formula.links():
                result = combine(result, symbol, only_dice(operand))
            return result
        case Chain():
            first = formula.operands[0]
            result = only_dice(first) if pools_in(first) else first
            for symbol, operand in formula.links():
                scaled = symbol == "*" and pools_in(operand)
                result = combine(result, symbol, only_dice(operand) if scaled else operand)
            return result
        case Negated():
            return -only_dice(formula.operand)
        case Labelled():
            return labelled(only_dice(formula.operand), formula.label)
        case Extreme():
            sides = [only_dice(side) for side in (formula.left, formula.right) if pools_in(side)]
            return extreme(formula.which, *sides) if len(sides) == 2 else sides[0]
    return formula


def added_number(formula: Formula) -> int | None:
    """Say by how much a total exceeds the sum of its kept dice, if that is always the same."""
    match formula:
        case Constant():
            return formula.value
        case Pool() if not formula.counts_matches:
            return 0
        case Labelled():
            return added_number(formula.operand)
        case Chain() if formula.is_sum:
            added = 0
            for sign, operand in formula.signed():
                more = added_number(operand)
                if more is None or (sign < 0 and pools_in(operand)):
                    return None
                added += sign * more
            return added
    return None
