"""Builds statements and moments."""

import re
from functools import partial
from typing import Any, Literal

import attrs

from ccdsl.errors import Span, mistake
from ccdsl.syntax import nodes as n
from ccdsl.syntax.builders import texts
from ccdsl.syntax.builders.common import gathering, takes_keywords
from ccdsl.syntax.scanner import Token

Goods = n.Expr | tuple[n.Expr, n.Expr]  # A thing, or a count and a thing.
_LONE_SIGN = re.compile(r"\s*(\+|-\s)\s*(.+)")


say_last = partial(n.Say, is_last=True)
say_secretly = partial(n.Say, is_secret=True)
until = gathering(n.Until, 1)
inline_if = gathering(partial(n.If, otherwise=()))


def assign(
    span: Span,
    target: n.Expr,
    operator: n.AssignOperator,
    value: n.Expr,
    rounding: n.Rounding | None,
) -> n.Assign:
    if isinstance(target, n.Text) and len(target.parts) == 1 and isinstance(target.parts[0], str):
        target = n.Var(target.span, n.Name(target.span, target.parts[0]))
    if not isinstance(target, n.Var | n.Attr | n.Index):
        message = f"`{target.span.text}` is not something that can be changed."
        raise mistake(message, f"Put a name or a field before `{operator}`.", target.span)
    if rounding:
        if operator not in ("*=", "/="):
            hint = "Write it straight after the division, as in `total / 2 rounded up`."
            raise mistake("`rounded` must follow a division or a multiplication.", hint, span)
        link = n.Link(value.span, "*", value, rounding)
        value = n.Chain(value.span, n.Number(value.span, 1), (link,))
    return n.Assign(span, target, operator, value)


def named_bonus(span: Span, change: n.Assign, name: n.Name) -> n.Assign:
    return attrs.evolve(change, span=span, bonus=name)


def lead(span: Span, value: n.Expr) -> n.Role:
    return n.Role(span, None, value)


def attempted(span: Span, verb: Token, *roles: n.Role) -> n.Fire:
    return n.Fire(span, texts.name(span, verb), roles)


def fire(span: Span, verb: Token, *parts: n.Role | n.Name | None) -> n.Fire:
    roles = tuple(part for part in parts if isinstance(part, n.Role))
    alias = parts[-1] if isinstance(parts[-1], n.Name) else None
    slip = _LONE_SIGN.fullmatch(span.source.text, verb.end, span.end)
    if slip and len(roles) == 1 and not roles[0].value.span.text.startswith("+"):
        hint = f"To change it, write `{verb.text} {slip[1][0]}= {slip[2]}`."
        raise mistake("This works out a value but does nothing with it.", hint, span)
    return n.Fire(span, texts.name(span, verb), roles, alias)


def give(
    span: Span, goods: Goods, source: n.Expr | None, receiver: n.Expr, lasting: tuple[n.Ending, ...]
) -> n.Give:
    count, thing = goods if isinstance(goods, tuple) else (None, goods)
    return n.Give(span, thing, receiver, lasting, count, source)


def take(span: Span, goods: Goods, holder: n.Expr) -> n.Take:
    count, thing = goods if isinstance(goods, tuple) else (None, goods)
    return n.Take(span, thing, holder, count)


def summon(
    span: Span, goods: Goods, lasting: tuple[n.Ending, ...], alias: n.Name | None
) -> n.Summon:
    count, creature = goods if isinstance(goods, tuple) else (None, goods)
    return n.Summon(span, creature, lasting, alias, count)


def reroll(span: Span, target: n.Expr) -> n.Reroll:
    match target:
        case n.Summary(operator="lowest" | "highest" as which, by=None):
            return n.Reroll(span, target.items, which)
    return n.Reroll(span, target, "all")


def reorder(span: Span, creature: n.Expr, side: str, other: n.Expr) -> n.Reorder:
    return n.Reorder(span, creature, side == "before", other)


def if_chain(span: Span, *parts: Any) -> n.If:
    *branches, otherwise = parts
    return n.If(span, tuple(branches), otherwise or ())


def if_else(span: Span, condition: n.Expr, chosen: n.Statement, otherwise: n.Block) -> n.If:
    return n.If(span, ((condition, (chosen,)),), otherwise)


@takes_keywords
def singular(span: Span, unit: Token) -> str:
    return unit.text.lower().removesuffix("s")


def one_unit(span: Span, unit: n.Unit) -> n.Duration:
    return n.Duration(span, n.Number(span, 1), unit)


def my(span: Span) -> n.Var:
    return n.Var(span, n.Name(span, "me"))


def turn_boundary(
    span: Span, edge: Literal["start", "end"], whose: n.Expr | None, upcoming: str | None
) -> n.Boundary:
    return n.Boundary(span, edge, "turn", whose, upcoming is not None)
