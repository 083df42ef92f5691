"""Unrolled dice arithmetic, and the builders that keep it within the limits."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Literal, SupportsIndex

import attrs

from ccdsl.dice.ambiguity import DIGIT_DICE
from ccdsl.dice.guards import (
    calculate,
    check_count,
    check_die,
    too_many_dice,
    within_limit,
    zero_divisor,
)
from ccdsl.dice.pool_modifiers import SELECTING, Modifier, write_modifiers
from ccdsl.errors import refusal
from ccdsl.limits import MAX_DEPTH, MAX_DICE, NUMBER_BOUND

MAX_PARTS = 20_000
_SMALL = 16
_CACHE_SIZE = 1024
# A pool's count, its sides, the part of its sorted faces that is kept, and the number added.
Plain = tuple[int, int | None, slice | None, int]


@attrs.frozen(repr=False)
class Formula:
    """Dice and numbers joined by `+ - * //`. Its `str` is its notation."""

    parts: int = attrs.field(eq=False)
    depth: int = attrs.field(eq=False)
    least_dice: int = attrs.field(eq=False)

    @cached_property
    def plain(self) -> Plain | None:
        """Describe one pool plus a number, for the fast path of `roll`. Otherwise None."""
        dice, offset = split_offset(self)
        if not isinstance(dice, Pool) or not dice.fixed or abs(offset) > NUMBER_BOUND // 2:
            return None
        count, sides = dice.fixed
        if not dice.modifiers:
            return count, sides, None, offset
        if len(dice.modifiers) == 1 and dice.modifiers[0].kind in SELECTING:
            return count, sides, dice.modifiers[0].kept(count), offset
        return None

    @cached_property
    def plain_terms(self) -> tuple[list[tuple[int, Plain]], int] | None:
        """Describe a sum of plain pools as its signed pools and its number. Otherwise None."""
        if not isinstance(self, Chain) or not self.is_sum:
            return None
        terms, offset = [], 0
        for sign, operand in self.signed():
            if isinstance(operand, Constant) and abs(operand.value) < MAX_DICE:
                offset += sign * operand.value
            elif isinstance(operand, Pool | Labelled) and operand.plain and not operand.plain[3]:
                terms.append((sign, operand.plain))
            else:
                return None
        return terms, offset

    def __add__(self, other: Operand) -> Formula:
        return _operate(self, "+", other)

    def __radd__(self, other: Operand) -> Formula:
        return _operate(other, "+", self)

    def __sub__(self, other: Operand) -> Formula:
        return _operate(self, "-", other)

    def __rsub__(self, other: Operand) -> Formula:
        return _operate(other, "-", self)

    def __mul__(self, other: Operand) -> Formula:
        return _operate(self, "*", other)

    def __rmul__(self, other: Operand) -> Formula:
        return _operate(other, "*", self)

    def __floordiv__(self, other: Operand) -> Formula:
        return _operate(self, "/", other)

    def __rfloordiv__(self, other: Operand) -> Formula:
        return _operate(other, "/", self)

    def __neg__(self) -> Formula:
        if isinstance(self, Constant):
            return constant(-self.value)
        return self.operand if isinstance(self, Negated) else Negated(*_measure(self), self)

    def __pos__(self) -> Formula:
        return self

    def __str__(self) -> str:
        return write(self, Pool.notation)

    def __repr__(self) -> str:
        return f"<Formula {self}>"


Operand = Formula | SupportsIndex


@attrs.frozen(repr=False, cache_hash=True)
class Constant(Formula):
    value: int


@attrs.frozen(repr=False, cache_hash=True)
class Pool(Formula):
    count: Formula
    sides: Formula | None
    modifiers: tuple[Modifier, ...]

    @property
    def fixed(self) -> tuple[int, int | None] | None:
        """The count and the sides, unless one of them has to be rolled."""
        if isinstance(self.count, Constant):
            if self.sides is None:
                return self.count.value, None
            if isinstance(self.sides, Constant):
                return self.count.value, self.sides.value
        return None

    @property
    def counts_matches(self) -> bool:
        return bool(self.modifiers) and self.modifiers[-1].kind == "cs"

    def notation(self, inner: Callable[[Formula], str] = str) -> str:
        def size(part: Formula) -> str:
            return str(part.value) if isinstance(part, Constant) else f"({inner(part)})"

        count = size(self.count)
        sides = "F" if self.sides is None else size(self.sides)
        if isinstance(self.sides, Constant) and self.sides.value in DIGIT_DICE:
            sides = f"({sides})"
        return f"{count}d{sides}{write_modifiers(self.modifiers)}"


@attrs.frozen(repr=False, cache_hash=True)
class Chain(Formula):
    """Operators of one precedence, a character each, kept flat so that a long sum is shallow."""

    operators: str
    operands: tuple[Formula, ...]

    @property
    def is_sum(self) -> bool:
        return self.operators[0] in "+-"

    def links(self) -> Iterator[tuple[str, Formula]]:
        return zip(self.operators, self.operands[1:], strict=True)

    def signed(self) -> Iterator[tuple[int, Formula]]:
        """Give each term of a sum with its sign, 1 or -1."""
        signs = [1] + [1 if symbol == "+" else -1 for symbol in self.operators]
        return zip(signs, self.operands, strict=True)


@attrs.frozen(repr=False)
class Negated(Formula):
    operand: Formula


@attrs.frozen(repr=False, cache_hash=True)
class Labelled(Formula):
    operand: Formula
    label: str


@attrs.frozen(repr=False)
class Extreme(Formula):
    which: Literal["max", "min"]
    left: Formula
    right: Formula


def _measure(*children: Formula, dice: int = 0) -> tuple[int, int, int]:
    parts, depth = 1, 0
    for child in children:
        parts += child.parts
        dice += child.least_dice
        depth = child.depth if child.depth > depth else depth
    return _checked(parts, depth + 1, dice)


def _checked(parts: int, depth: int, dice: int) -> tuple[int, int, int]:
    if parts > MAX_PARTS:
        raise refusal(f"A dice formula can have at most {MAX_PARTS:,} parts.", "Join like dice.")
    if depth > MAX_DEPTH:
        raise refusal(f"A dice formula can be nested at most {MAX_DEPTH} deep.")
    if dice > MAX_DICE:
        raise too_many_dice()
    return parts, depth, dice


def constant(value: SupportsIndex) -> Formula:
    return _constant(operator.index(value))


@lru_cache(_CACHE_SIZE)
def _constant(value: int) -> Formula:
    return Constant(1, 0, 0, within_limit(value))


def _formula(value: Operand) -> Formula:
    return value if isinstance(value, Formula) else constant(value)


def pool(count: Operand, sides: Operand | None, modifiers: Iterable[Modifier] = ()) -> Formula:
    """Make `count` dice. With no `sides` they are Fudge dice."""
    return _pool(_formula(count), None if sides is None else _formula(sides), tuple(modifiers))


@lru_cache(_CACHE_SIZE)
def _pool(count: Formula, sides: Formula | None, modifiers: tuple[Modifier, ...]) -> Formula:
    dice = count.value if isinstance(count, Constant) else 0
    check_count(dice)
    if sides is None or isinstance(sides, Constant):
        check_die(None if sides is None else sides.value, modifiers)
    rolled = [part for part in (count, sides) if part and not isinstance(part, Constant)]
    return Pool(*_measure(*rolled, dice=dice), count, sides, modifiers)


def combine(first: Operand, symbol: str, second: Operand) -> Formula:
    """Join two operands by `+ - * /`. Numbers beside dice are not folded: the GM sees each."""
    left, right = _formula(first), _formula(second)
    adding = symbol in "+-"
    if isinstance(right, Constant):
        if isinstance(left, Constant):
            return constant(calculate(left.value, symbol, right.value))
        if right.value == 0 and symbol == "/":
            raise zero_divisor()
        if adding and right.value == 0:
            return left
        if adding and right.value < 0:
            symbol, right = "-" if symbol == "+" else "+", -right
    elif adding and isinstance(left, Constant) and left.value == 0:
        return right if symbol == "+" else -right
    symbols, operands, parts, depth = symbol, (left,), left.parts + 1, left.depth + 1
    more: tuple[Formula, ...] = (right,)
    extra, below = right.parts, right.depth + 1
    if symbol == "+" and isinstance(right, Chain) and right.is_sum:
        symbols, more, extra, below = symbol + right.operators, right.operands, extra - 1, below - 1
    dice = left.least_dice + right.least_dice
    if isinstance(left, Chain) and left.is_sum == adding:
        sizes = _checked(left.parts + extra, max(left.depth, below), dice)
        return Chain(*sizes, left.operators + symbols, left.operands + more)
    return Chain(*_checked(parts + extra, max(depth, below), dice), symbols, operands + more)


_cached_combine = lru_cache(_CACHE_SIZE)(combine)


def _operate(left: Operand, symbol: str, right: Operand) -> Formula:
    """Rules build the same small formulas over and over, so those are memoised."""
    left = left if isinstance(left, Formula) else operator.index(left)
    right = right if isinstance(right, Formula) else operator.index(right)
    small = getattr(left, "parts", 1) + getattr(right, "parts", 1) < _SMALL
    return (_cached_combine if small else combine)(left, symbol, right)


def labelled(formula: Operand, text: str) -> Formula:
    return _shared_label(_formula(formula), text)


@lru_cache(_CACHE_SIZE)
def _shared_label(formula: Formula, text: str) -> Formula:
    """Many things have the same dice. As one object, they are found in a cache at once."""
    return Labelled(*_measure(formula), formula, text)


def extreme(which: Literal["max", "min"], first: Operand, second: Operand) -> Formula:
    left, right = _formula(first), _formula(second)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return constant(calculate(left.value, which, right.value))
    return Extreme(*_measure(left, right), which, left, right)


larger, smaller = partial(extreme, "max"), partial(extreme, "min")


def split_offset(formula: Formula) -> tuple[Formula, int]:
    """Split `X + 3 - 1` into X and 2, without labels. Any other formula has an offset of 0."""
    while isinstance(formula, Labelled):
        formula = formula.operand
    if not isinstance(formula, Chain) or not formula.is_sum:
        return formula, 0
    rest, offset = None, 0
    for sign, operand in formula.signed():
        while isinstance(operand, Labelled):
            operand = operand.operand
        if isinstance(operand, Constant):
            offset += sign * operand.value
        elif rest is None and sign > 0:
            rest = operand
        else:
            return formula, 0
    return rest or constant(0), offset


def write(formula: Formula, write_pool: Callable[[Pool], str]) -> str:
    """Write a formula from left to right, with the parentheses that it needs."""
    match formula:
        case Constant():
            return str(formula.value)
        case Pool():
            return write_pool(formula)
        case Extreme():
            left, right = write(formula.left, write_pool), write(formula.right, write_pool)
            return f"{formula.which}({left}, {right})"
        case Negated():
            text = write(formula.operand, write_pool)
            return f"-({text})" if isinstance(formula.operand, Chain) else f"-{text}"
        case Labelled():
            text = write(formula.operand, write_pool)
            bare = isinstance(formula.operand, Pool | Constant) and text[0] != "-"
            return f"{text if bare else f'({text})'}[{formula.label}]"
    assert isinstance(formula, Chain)
    words = []
    for symbol, operand in zip(" " + formula.operators, formula.operands, strict=True):
        text = write(operand, write_pool)
        bare = not isinstance(operand, Chain) or (formula.is_sum and not operand.is_sum)
        words += [symbol, text if bare else f"({text})"]
    return " ".join(words[1:])
