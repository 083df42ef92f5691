"""Builds statements and moments."""

import re
from typing import Any

from ccdsl.errors import Span, mistake
from ccdsl.syntax import nodes as n
from ccdsl.syntax.builders import texts
from ccdsl.syntax.builders.aliases import BUILDERS, builder, spelling
from ccdsl.syntax.scanner import Token

_LONE_SIGN = re.compile(r"\s*(\+|-\s)\s*(.+)")

BUILDERS.update(
    at=n.At,
    end=n.End,
    for_each=n.ForEach,
    give=n.Give,
    let=n.Let,
    repeat=n.Repeat,
    require=n.Require,
    rerank=n.Rerank,
    result=n.Result,
    role=n.Role,
    say=n.Say,
    summon=n.Summon,
    take=n.Take,
    wait=n.Wait,
    while_loop=n.While,
)


@builder
def say_last(span: Span, text: n.Expr) -> n.Say:
    return n.Say(span, text, is_last=True)


@builder
def assign(
    span: Span, target: n.Expr, operator: n.AssignOperator, value: n.Expr, rounding: Any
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


@builder
def lead(span: Span, value: n.Expr) -> n.Role:
    return n.Role(span, None, value)


@builder
def attempted(span: Span, verb: Token, *roles: n.Role) -> n.Fire:
    return n.Fire(span, texts.name(span, verb), roles)


@builder
def fire(span: Span, verb: Token, *parts: Any) -> n.Fire:
    roles, alias = parts[:-1], parts[-1]
    slip = _LONE_SIGN.fullmatch(span.source.text, verb.end, span.end)
    if slip and len(roles) == 1 and not roles[0].value.span.text.startswith("+"):
        hint = f"To change it, write `{verb.text} {slip[1][0]}= {slip[2]}`."
        raise mistake("This works out a value but does nothing with it.", hint, span)
    return n.Fire(span, texts.name(span, verb), roles, alias)


@builder
def signal(span: Span, *words: Token) -> n.Signal:
    return n.Signal(span, spelling(*words))


@builder
def reroll(span: Span, target: n.Expr) -> n.Reroll:
    match target:
        case n.Summary(operator="lowest" | "highest" as which, by=None):
            return n.Reroll(span, target.items, which)
    return n.Reroll(span, target, "all")


@builder
def choose(span: Span, *parts: Any) -> n.Choose:
    return n.Choose(span, "choose", *parts)


@builder
def allot(span: Span, *parts: Any) -> n.Choose:
    return n.Choose(span, "allot", *parts)


@builder
def may(span: Span, name: n.Name, question: n.Text, default: n.Expr, body: n.Block = ()) -> n.May:
    return n.May(span, name, question, default, body)


@builder
def offer(span: Span, name: n.Name, body: n.Block = ()) -> n.Offer:
    return n.Offer(span, name, body)


@builder
def if_chain(span: Span, *parts: Any) -> n.If:
    *branches, otherwise = parts
    return n.If(span, tuple(branches), otherwise or ())


@builder
def inline_if(span: Span, branch: tuple[n.Expr, n.Block]) -> n.If:
    return n.If(span, (branch,), ())


@builder
def if_else(span: Span, condition: n.Expr, chosen: n.Statement, otherwise: n.Block) -> n.If:
    return n.If(span, ((condition, (chosen,)),), otherwise)


@builder
def duration(span: Span, amount: n.Expr, unit: Token) -> n.Duration:
    return n.Duration(span, amount, spelling(unit).removesuffix("s"))


@builder
def one_unit(span: Span, unit: Token) -> n.Duration:
    return duration(span, n.Number(span, 1), unit)


@builder
def my(span: Span) -> n.Var:
    return n.Var(span, n.Name(span, "me"))


@builder
def boundary(
    span: Span, edge: Token, whose: n.Expr | None, upcoming: Token | None, turn: Token
) -> n.Boundary:
    return n.Boundary(span, spelling(edge), "turn", whose, upcoming is not None)


@builder
def plain_boundary(span: Span, edge: Token, period: Token) -> n.Boundary:
    return n.Boundary(span, spelling(edge), spelling(period))
