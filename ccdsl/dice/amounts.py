"""Amounts: numbers made of typed parts, and how labelled dice are rolled into one.

Arithmetic on an amount gives the same total as arithmetic on its total. Whatever has no type joins
the first part. A part may be the odds explorer's lazy number, so this code uses operators alone.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import itemgetter

import attrs

from ccdsl.dice.formula import Chain, Extreme, Formula, Labelled, Negated, combine, labelled
from ccdsl.dice.guards import within_limit, zero_divisor
from ccdsl.dice.parts import minimum, operands_of, pools_in
from ccdsl.names import listing, name_key

Label = str | None
_UNTYPED, _LABEL = (None,), itemgetter(0)


@attrs.frozen
class Amount:
    """Each type has one part. Only the first part can be without a type."""

    parts: tuple[tuple[Label, int], ...] = ()

    @property
    def total(self) -> int:
        return self.parts[0][1] if len(self.parts) == 1 else sum(n for _, n in self.parts)

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(filter(None, map(_LABEL, self.parts)))

    def part(self, label: str) -> int:
        return dict(self.parts).get(label, 0)

    def with_part(self, label: str, number: int) -> Amount:
        """Set a part. It stops at 0, so that it cannot take from the other parts."""
        parts, number = dict(self.parts), max(number, 0)
        return _amount({**parts, label: number}.items()) if label in parts or number else self

    def with_total(self, total: int) -> Amount:
        if len(self.parts) == 1:
            return Amount(((self.parts[0][0], total),))
        return self + (total - self.total)

    def typed(self, label: str) -> Amount:
        """Give a type to the part that has none."""
        if not self.parts or self.parts[0][0]:
            return self
        return Amount(((label, self.parts[0][1]),)) + Amount(self.parts[1:])

    def __add__(self, other: Amount | int) -> Amount:
        parts = dict(self.parts)
        for label, number in other.parts if isinstance(other, Amount) else ((None, other),):
            if label or not parts:
                parts[label] = parts[label] + number if label in parts else number
                continue
            *earlier, last = parts
            for each in earlier:  # What a part cannot lose is taken from the next.
                number += parts[each]
                parts[each], number = (0, number) if number < 0 else (number, 0)
            parts[last] += number
        return _amount(parts.items())

    def __sub__(self, other: Amount | int) -> Amount:
        return self + -other

    def __neg__(self) -> Amount:
        return _amount((label, -number) for label, number in self.parts)

    def __mul__(self, factor: int) -> Amount:
        return _amount((label, number * factor) for label, number in self.parts)

    __rmul__ = __mul__

    def __floordiv__(self, divisor: int) -> Amount:
        """Carry each part's remainder to the next, so that the total is rounded only once."""
        if divisor == 0:
            raise zero_divisor()
        parts, so_far, shared_out = [], 0, 0
        for label, number in self.parts:
            so_far += number
            parts.append((label, so_far // divisor - shared_out))
            shared_out = so_far // divisor
        return Amount(tuple(parts))

    def __str__(self) -> str:
        shown = ((number, label or "") for label, number in self.parts if label or number)
        words = [f"{+number} {label.replace('_', ' ')}".strip() for number, label in shown]
        return listing(words, "and", len(words)) or "0"

    def as_dice(self) -> Formula:
        formula = combine(0, "+", 0)
        for label, number in self.parts:
            formula += labelled(number, label) if label else number
        return formula


def _amount(parts: Iterable[tuple[Label, int]]) -> Amount:
    return Amount(tuple([(label, within_limit(number)) for label, number in parts]))


@lru_cache(1024)
def types_of(formula: Formula) -> tuple[Label, ...]:
    """List the types that a formula's parts will have."""
    found: Iterable[Label]
    match formula:
        case Labelled():
            found = (label or name_key(formula.label) for label in types_of(formula.operand))
        case Chain() if formula.is_sum:
            first, *rest = map(types_of, formula.operands)
            found = (*first, *(label for types in rest for label in types if label))
        case _:
            each = map(types_of, operands_of(formula))
            found = (label for types in each if types != _UNTYPED for label in types)
    return tuple(dict.fromkeys(found)) or _UNTYPED


def with_type(formula: Formula, label: str) -> Formula:
    return labelled(formula, label) if None in types_of(formula) else formula


def by_parts(formula: Formula, roll: Callable[[Formula], int]) -> Amount:
    """Work out a formula, calling `roll` for the dice of each type."""
    types = types_of(formula)
    if len(types) == 1:
        fixed = None if formula.least_dice else _fixed_amount(formula)
        return fixed or Amount(((types[0], +roll(formula)),))
    match formula:
        case Labelled():
            return by_parts(formula.operand, roll).typed(name_key(formula.label))
        case Negated():
            return -by_parts(formula.operand, roll)
        case Extreme():
            left, right = (by_parts(side, roll) for side in operands_of(formula))
            is_left = (left.total >= right.total) == (formula.which == "max")
            won, lost = (left, right) if is_left else (right, left)
            return won if won.types else lost.with_total(won.total)
        case Chain() if formula.is_sum:
            return sum((by_parts(term, roll) for term in _like_terms(formula)), Amount())
    assert isinstance(formula, Chain)
    amount = by_parts(formula.operands[0], roll)
    for symbol, operand in formula.links():
        other = by_parts(operand, roll)
        if symbol == "/":
            amount //= other.total
        else:
            amount = amount * other.total if amount.types else other * amount.total
    return amount


@lru_cache(1024)
def _fixed_amount(formula: Formula) -> Amount | None:
    """Return the amount that a formula of one type comes to, if it has no dice."""
    return None if pools_in(formula) else Amount(((types_of(formula)[0], minimum(formula)),))


@lru_cache(1024)
def _like_terms(formula: Chain) -> tuple[Formula, ...]:
    """Gather a sum's terms by type, so that `1d8[a] + 1d6[b] + 3` makes two rolls."""
    first = types_of(formula)[0]
    terms: dict[Label | int, Formula] = {}
    for place, (sign, operand) in enumerate(formula.signed()):
        label, *others = types_of(operand)
        key = place if others else label or first
        terms[key] = combine(terms.get(key, 0), "+" if sign > 0 else "-", operand)
    return tuple(terms.values())
