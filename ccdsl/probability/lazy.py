"""A symbolic whole number that depends on dice, which rules use just as they use an int.

Arithmetic builds an expression graph and decides nothing. Only a comparison or a conversion to
`int` asks the path search to branch, and not even then if interval bounds settle the answer.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from ccdsl.engine.values.texts import wording
from ccdsl.probability.lazy_world import Function, Operation, Unknown
from ccdsl.probability.path_search import PathSearch

_LOOK_EVERY = 40  # Evaluating a long calculation in stages avoids the recursion limit.
_MOST_POWER_BITS = 4096
_INEXACT = (Fraction, float)
Number: TypeAlias = "Lazy | int | Fraction | float"
# As in typeshed, the result's type depends on the operands, and may be NotImplemented.
_Method = Callable[["Lazy", Number], Any]


def _magnitude(value: int, _: object) -> int:
    return abs(value)


class _Arithmetic(Operation):
    def __init__(self, function: Function, left: Unknown | int, right: Unknown | int) -> None:
        super().__init__(function, left, right)
        lefts, rights = _bounds(left), _bounds(right)
        size, other_size = max(map(abs, lefts)), max(map(abs, rights))
        if math.inf in (size, other_size):
            return
        corners: list[Any]
        if function is _magnitude:
            corners = [0, size]
        elif function is operator.mod:
            corners = [-other_size, other_size]
        elif function is operator.pow:
            most = max(size, 1) ** max(rights[1], 0)
            corners = [-most, most]
        elif function is operator.floordiv and rights[0] <= 0 <= rights[1]:
            corners = [-size, size]
        else:
            corners = [function(one, other) for one in lefts for other in rights]
        self.low, self.high = min(corners), max(corners)


def _bounds(operand: Unknown | int) -> tuple[float, float]:
    return (operand.low, operand.high) if isinstance(operand, Unknown) else (operand, operand)


def _operators(function: Function) -> tuple[_Method, _Method]:
    return (
        lambda self, other: self._calculate(function, self, other),
        lambda self, other: self._calculate(function, other, self),
    )


def _comparison(holds: Function) -> Callable[[Lazy, object], bool]:
    equality = holds in (operator.eq, operator.ne)

    def compare(self: Lazy, other: object) -> Any:
        if isinstance(other, Lazy):
            self, other = self._minus(other), 0
        elif not isinstance(other, int) and not isinstance(other, _INEXACT):
            return NotImplemented
        unknown, mark = self.unknown, other - self.offset
        at_low = holds(unknown.low, mark)
        if at_low == holds(unknown.high, mark) and not (
            equality and unknown.low < mark < unknown.high
        ):
            return at_low
        return self.explorer.ask(unknown, holds, mark)

    return compare


class Lazy:
    """`unknown + offset`. A comparison splits the path in two; `int` splits it into values."""

    __slots__ = ("explorer", "offset", "unknown")

    def __init__(self, explorer: PathSearch, unknown: Unknown, offset: int = 0) -> None:
        self.explorer = explorer
        self.unknown = unknown
        self.offset = offset

    def __add__(self, other: Number) -> Number:
        if isinstance(other, int):
            return Lazy(self.explorer, self.unknown, self.offset + other)
        if isinstance(other, Lazy):
            return self._apply(
                operator.add, self.unknown, other.unknown, self.offset + other.offset
            )
        return int(self) + other if isinstance(other, _INEXACT) else NotImplemented

    def __sub__(self, other: Number) -> Number:
        if isinstance(other, Lazy):
            return self._minus(other)
        return self + -other if isinstance(other, (int, *_INEXACT)) else NotImplemented

    def _minus(self, other: Lazy) -> Lazy:
        return self._apply(operator.sub, self.unknown, other.unknown, self.offset - other.offset)

    def __rsub__(self, other: Number) -> Number:
        return (-self).__add__(other)

    def __neg__(self) -> Lazy:
        return self._apply(operator.sub, 0, self.unknown, -self.offset)

    def __pos__(self) -> Lazy:
        return Lazy(self.explorer, self.unknown, self.offset)

    def __abs__(self) -> Lazy:
        return self._apply(_magnitude, self.operand(), 0)

    __radd__ = __add__
    __mul__, __rmul__ = _operators(operator.mul)
    __floordiv__, __rfloordiv__ = _operators(operator.floordiv)
    __mod__, __rmod__ = _operators(operator.mod)
    __pow__, __rpow__ = _operators(operator.pow)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        value: int = self.explorer.ask(self.unknown)
        return value + self.offset

    def __hash__(self) -> int:
        return hash(int(self))

    def __str__(self) -> str:
        return str(int(self))

    def __format__(self, layout: str) -> str:
        return format(int(self), layout)

    def __repr__(self) -> str:
        return f"<Lazy from {self.unknown.low} to {self.unknown.high}, plus {self.offset}>"

    def operand(self) -> Unknown:
        """Give the whole number as one unknown, with its offset."""
        if not self.offset:
            return self.unknown
        return self._apply(operator.add, self.unknown, self.offset).unknown

    def _apply(
        self, function: Function, left: Unknown | int, right: Unknown | int, offset: int = 0
    ) -> Lazy:
        result = self.explorer.unknown(_Arithmetic, function, left, right)
        if result.depth % _LOOK_EVERY == 0:
            self.explorer.look(result)
        return Lazy(self.explorer, result, offset)

    def _calculate(self, function: Function, left: Number, right: Number) -> object:
        if not isinstance(left, _NUMBERS) or not isinstance(right, _NUMBERS):
            return NotImplemented
        if function in (operator.floordiv, operator.mod) and right == 0:
            raise ZeroDivisionError("integer division or modulo by zero")
        if isinstance(left, _INEXACT) or isinstance(right, _INEXACT):
            return function(_settled(left), _settled(right))
        first, second = (
            each.operand() if isinstance(each, Lazy) else int(each) for each in (left, right)
        )
        if function is operator.pow and (right < 0 or not _is_modest_power(first, second)):
            return function(int(left), int(right))
        return self._apply(function, first, second)


class LazyFlag:
    """A yes or no that depends on dice. The path splits only if something reads it."""

    __slots__ = ("number",)

    def __init__(self, number: Lazy) -> None:
        self.number = number

    def __bool__(self) -> bool:
        return bool(self.number)

    def __eq__(self, other: object) -> bool:
        return other is not None and bool(self) == other

    def __hash__(self) -> int:
        return hash(bool(self))

    def __str__(self) -> str:
        return wording(bool(self))


_NUMBERS = (Lazy, int, Fraction, float)


def _settled(number: Number) -> int | Fraction | float:
    return int(number) if isinstance(number, Lazy) else number


def _is_modest_power(base: Unknown | int, exponent: Unknown | int) -> bool:
    size, times = max(map(abs, _bounds(base))), _bounds(exponent)[1]
    return times < _MOST_POWER_BITS / math.log2(size + 2)
