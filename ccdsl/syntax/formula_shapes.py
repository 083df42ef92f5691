"""Parses each shape of dice arithmetic only once, and then fills in its numbers."""

from __future__ import annotations

import bisect
import contextlib
import functools
import itertools
import re
from collections.abc import Callable
from typing import TypeVar

from ccdsl import dice
from ccdsl.dice import Formula
from ccdsl.dice.formula import Constant, combine
from ccdsl.errors import Error, Refusal, Source, Span, refusal
from ccdsl.limits import MAX_SIDES
from ccdsl.syntax import nodes as n
from ccdsl.syntax.parser import parse_expression

# A text cut at its numbers: the odd pieces are the numbers, and the even ones are its shape.
Pieces = list[str]
Template = Callable[[Pieces], Formula]
_Built = TypeVar("_Built")

_NUMBER = re.compile(r"(?<!\d)(\d{1,18})(?!\d)")
_AVERAGED = re.compile(r"\d[^-+*/,\w]*\(")
_MOST_REMEMBERED = 1024
_templates: dict[tuple[str, ...], Template | None] = {}
_read_modifiers = functools.lru_cache(_MOST_REMEMBERED)(dice.read_modifiers)


def read_by_shape(text: str) -> Formula | None:
    pieces = _NUMBER.split(text)
    shape = tuple(pieces[::2])
    if shape in _templates:
        # A template knows only the places in its first text, so a mistake is read afresh.
        with contextlib.suppress(Error):
            known = _templates[shape]
            return known(pieces) if known else None
    expression = parse_expression(Source("<dice>", text))
    try:
        template = _Templates(pieces).of(expression)
    except _NotDice:
        template = None
    if len(_templates) >= _MOST_REMEMBERED:
        _templates.clear()
    if not _AVERAGED.search(text):  # Whether `7 (2d6)` is sound depends on its numbers.
        _templates[shape] = template
    return template(pieces) if template else None


class _NotDice(Exception):
    pass


def _placed(span: Span, build: Callable[..., _Built], *arguments: object) -> _Built:
    try:
        return build(*arguments)
    except Refusal as error:
        [reason] = error.diagnostics
        raise refusal(reason.message, reason.hint, span) from None


class _Templates:
    """Turns the nodes of one text into functions of any text with the same shape."""

    def __init__(self, pieces: Pieces) -> None:
        self._starts = [0, *itertools.accumulate(map(len, pieces))]

    def of(self, node: n.Expr) -> Template:
        match node:
            case n.Number() if node.span.text.isdigit():
                digits = self._text(node.span.start, node.span.end)
                return lambda pieces: dice.constant(int(digits(pieces)))
            case n.Number():
                implied = dice.constant(node.value)
                return lambda pieces: implied
            case n.Dice():
                return self._dice(node)
            case n.Negate():
                negated = self.of(node.operand)
                return lambda pieces: _placed(node.span, Formula.__neg__, negated(pieces))
            case n.Labelled():
                operand, end = self.of(node.operand), node.span.end
                if node.span.text.endswith("]"):
                    label = self._text(node.span.source.text.rindex("[", 0, end) + 1, end - 1)
                else:
                    label = self._text(end - len(node.label), end)
                return lambda pieces: _placed(
                    node.span, dice.labelled, operand(pieces), label(pieces).strip()
                )
            case n.Chain() if all(link.rounding == "down" for link in node.links):
                return self._chain(node)
            case n.Call(owner=None) if node.name.key in ("max", "min"):
                return self._extreme(node)
        raise _NotDice

    def _text(self, start: int, end: int) -> Callable[[Pieces], str]:
        """Find the text that stands, in other pieces, where `start` to `end` stands in these."""
        first = bisect.bisect_right(self._starts, start) - 1
        last = bisect.bisect_left(self._starts, end)
        skipped, spare = start - self._starts[first], self._starts[last] - end
        if first + 1 == last and not skipped and not spare:
            return lambda pieces: pieces[first]
        return lambda pieces: "".join(pieces[first:last])[skipped : -spare or None]

    def _dice(self, node: n.Dice) -> Template:
        span = node.span
        count, sides = self.of(node.count), self.of(node.sides) if node.sides else None
        closed = span.text.rfind(")") + 1
        head_end = span.start + closed
        if node.sides:
            head_end = max(head_end, node.sides.span.end)
        else:
            head_end += span.text[closed:].lower().index("f") + 1
        tail = self._text(head_end, span.end) if node.modifiers else None
        written = self._text(span.start, span.end)

        def build(pieces: Pieces) -> Formula:
            modifiers = _read_modifiers(tail(pieces), "", None) if tail else ()
            die = sides(pieces) if sides else None
            pool = _placed(span, dice.pool, count(pieces), die, modifiers)
            top = None if die is None else die.value if isinstance(die, Constant) else MAX_SIDES
            _placed(span, dice.check_unambiguous, written(pieces), top, modifiers)
            return pool

        return build

    def _chain(self, node: n.Chain) -> Template:
        first = self.of(node.first)
        links = [(link, self.of(link.operand)) for link in node.links]

        def build(pieces: Pieces) -> Formula:
            result = first(pieces)
            for link, operand in links:
                result = _placed(link.span, combine, result, link.operator, operand(pieces))
            return result

        return build

    def _extreme(self, node: n.Call) -> Template:
        if len(node.arguments) < 2 or any(argument.name for argument in node.arguments):
            raise _NotDice
        pick = dice.larger if node.name.key == "max" else dice.smaller
        operands = [self.of(argument.value) for argument in node.arguments]
        return lambda pieces: _placed(
            node.span, functools.reduce, pick, [operand(pieces) for operand in operands]
        )
