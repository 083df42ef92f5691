"""Exact distributions as integer weights, and their arithmetic.

A sum of independent numbers is a convolution. Each function estimates the cost of its methods,
picks the cheapest, and charges a `Work` budget first, so that a huge question fails at once.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from ccdsl.errors import Diagnostic, Error


class TooLarge(Error):
    """An exact answer would take too long. Not a refusal: the command itself may be fine."""


class Work:
    """A budget in rough microseconds, counted and not timed, so every machine answers alike.

    An endless tail is cut where its chance falls below `tolerance`.
    """

    def __init__(self, budget: float = 1_500_000, tolerance: float = 1e-15) -> None:
        self.left = budget
        self.tolerance = tolerance

    def spend(self, cost: float) -> None:
        self.require(cost)
        self.left -= cost

    def require(self, cost: float) -> None:
        """Fail now if work that is sure to come cannot be paid for."""
        if cost > self.left:
            message = "There are too many possibilities to work out exact odds."
            raise TooLarge(Diagnostic(None, message, "Ask about fewer or smaller dice."))


class Weights(NamedTuple):
    """Each outcome has the chance `ways[outcome] / total`. These may add up to less than 1."""

    ways: dict[Any, int]
    total: int

    @property
    def mass(self) -> Fraction:
        return Fraction(sum(self.ways.values()), self.total)

    def times(self, factor: Fraction | int) -> Weights:
        top, bottom = factor.as_integer_ratio()
        ways = {outcome: count * top for outcome, count in self.ways.items() if top}
        return Weights(ways, self.total * bottom)

    def mapped(self, change: Callable[[Any], Hashable]) -> Weights:
        ways: dict[Hashable, int] = {}
        for outcome, count in self.ways.items():
            changed = change(outcome)
            ways[changed] = ways.get(changed, 0) + count
        return Weights(ways, self.total)


def certain(outcome: Hashable) -> Weights:
    return Weights({outcome: 1}, 1)


def product_cost(bits: float, other_bits: float) -> float:
    """Estimate one multiplication, as CPython does it: by rows, or by Karatsuba when large."""
    small, large = sorted((bits / 30 + 1, other_bits / 30 + 1))
    return float(large * (small * 0.002 if small < 70 else small**0.585 * 0.012))


def mixed(parts: Iterable[Weights], work: Work) -> Weights:
    """Add up the chances of mutually exclusive cases."""
    cases = [part for part in parts if part.ways]
    total = math.lcm(*(case.total for case in cases))
    ways: dict[Hashable, int] = {}
    for case in cases:
        scale = total // case.total
        each = product_cost(case.total.bit_length(), scale.bit_length())
        work.spend(3 + len(case.ways) * (0.2 + each))
        for outcome, count in case.ways.items():
            ways[outcome] = ways.get(outcome, 0) + count * scale
    return Weights(ways, total)


def _pairs_cost(left: Weights, right: Weights, each: float) -> float:
    each += product_cost(left.total.bit_length(), right.total.bit_length())
    return 3 + len(left.ways) * len(right.ways) * each


def paired(
    left: Weights,
    right: Weights,
    join: Callable[[Any, Any], Hashable],
    work: Work,
    each: float = 0.4,
) -> Weights:
    """Join every pair of outcomes of two independent things, at a cost of `each`."""
    work.spend(_pairs_cost(left, right, each))
    ways: dict[Hashable, int] = {}
    for one, count in left.ways.items():
        for other, other_count in right.ways.items():
            outcome = join(one, other)
            ways[outcome] = ways.get(outcome, 0) + count * other_count
    return Weights(ways, left.total * right.total)


# Kronecker substitution: with weights packed into one integer, a product is a convolution.


def slot_bytes(total: int) -> int:
    return total.bit_length() // 8 + 1


def pack(ways: dict[int, int], low: int, width: int) -> int:
    values = range(low, max(ways) + 1)
    slots = [ways.get(value, 0).to_bytes(width, "little") for value in values]
    return int.from_bytes(b"".join(slots), "little")


def unpack(packed: int, low: int, width: int) -> dict[int, int]:
    data = packed.to_bytes(packed.bit_length() // 8 + 1, "little")
    return {
        value: count
        for value, start in enumerate(range(0, len(data), width), low)
        if (count := int.from_bytes(data[start : start + width], "little"))
    }


def _span(weights: Weights) -> int:
    return int(max(weights.ways) - min(weights.ways))


def added(left: Weights, right: Weights, work: Work) -> Weights:
    """Add two independent numbers."""
    total = left.total * right.total
    if min(len(left.ways), len(right.ways)) > 3:
        width, spans = slot_bytes(total), (_span(left), _span(right))
        cost = sum(spans) * 0.6 + product_cost(spans[0] * width * 8, spans[1] * width * 8)
        if cost < _pairs_cost(left, right, 0.2):
            work.spend(cost)
            low, other_low = min(left.ways), min(right.ways)
            packed = pack(left.ways, low, width) * pack(right.ways, other_low, width)
            return Weights(unpack(packed, low + other_low, width), total)
    return paired(left, right, int.__add__, work, 0.2)


def repeated(one: Weights, count: int, work: Work) -> Weights:
    """Add `count` independent copies of a number."""
    if count < 2:
        return one if count else certain(0)
    bits, span, low = math.log2(one.total) * count + 8, _span(one), min(one.ways)
    size = span * count + 1
    work.spend(product_cost(bits, bits))
    if span > 20 * len(one.ways):
        half = repeated(one, count // 2, work)
        return added(added(half, half, work), repeated(one, count % 2, work), work)
    if one.total == len(one.ways) == span + 1:
        work.spend(size * (0.6 + bits / 800))
        return Weights(dict(enumerate(_fair_sum(count, span + 1), low * count)), one.total**count)
    term_cost = 0.2 + 2 * product_cost(bits, one.total.bit_length() + 30)
    packed_cost = size * 0.5 + product_cost(size * bits / 2, size * bits / 2) * 1.5
    if one.mass == 1 and packed_cost < size * len(one.ways) * term_cost:
        work.spend(packed_cost)
        total = one.total**count
        width = slot_bytes(total)
        return Weights(unpack(pack(one.ways, low, width) ** count, low * count, width), total)
    return _power(one, count, term_cost, work)


def _fair_sum(count: int, sides: int) -> list[int]:
    """Expand ((1 - x^sides) / (1 - x))^count by the recurrence that its derivative gives."""
    last = count * (sides - 1)
    ways = [1]
    for k in range(last // 2):
        following = (count + k) * ways[k]
        if k + 1 >= sides:
            following += (k + 1 - sides - count * sides) * ways[k + 1 - sides]
        if k >= sides:
            following += (last - k + sides) * ways[k - sides]
        ways.append(following // (k + 1))
    return ways + ways[: (last + 1) // 2][::-1]


def _power(one: Weights, count: int, term_cost: float, work: Work) -> Weights:
    """Use J. C. P. Miller's recurrence, which can stop early in a tail that was cut anyway."""
    (low, first), *rest = sorted(one.ways.items())
    terms = [(value - low, weight) for value, weight in rest]
    mean = sum(step * weight for step, weight in terms) / one.total
    work.require(int(mean * count) * len(terms) * term_cost / 2)
    total, ways = one.total**count, [first**count]
    missing = sum(one.ways.values()) ** count - ways[0]
    negligible = 0 if one.mass == 1 else total * Fraction(work.tolerance) // 1
    while missing > negligible:
        k = len(ways)
        products = [((count + 1) * j - k) * weight * ways[k - j] for j, weight in terms if j <= k]
        work.spend(1 + len(products) * term_cost)
        ways.append(sum(products) // (k * first))
        missing -= ways[-1]
    return Weights({value: ways for value, ways in enumerate(ways, low * count) if ways}, total)
