"""Builds `give` and `take`, whose goods may come with a count."""

from ccdsl.errors import Span
from ccdsl.syntax import nodes as n

Goods = n.Expr | tuple[n.Expr, n.Expr]


def _count_and_thing(goods: Goods) -> tuple[n.Expr | None, n.Expr]:
    return goods if isinstance(goods, tuple) else (None, goods)


def give(
    span: Span, goods: Goods, source: n.Expr | None, receiver: n.Expr, lasting: tuple[n.Ending, ...]
) -> n.Give:
    count, thing = _count_and_thing(goods)
    return n.Give(span, thing, receiver, lasting, count, source)


def take(span: Span, goods: Goods, holder: n.Expr) -> n.Take:
    count, thing = _count_and_thing(goods)
    return n.Take(span, thing, holder, count)
