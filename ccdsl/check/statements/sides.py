"""Checking `all SIDE`, which turns a statement into a loop over that side."""

from __future__ import annotations

import attrs

from ccdsl.check.expressions import inference
from ccdsl.check.scope import Scope, constant
from ccdsl.check.statements import blocks
from ccdsl.model import ir
from ccdsl.model.ruleset import GROUPS
from ccdsl.model.types import CREATURE, YES_NO, list_of
from ccdsl.syntax import nodes


def _first_all(node: nodes.Statement) -> tuple[nodes.Everyone, nodes.Name | None] | None:
    """Return a statement's first `all` and, if that fills the role `by`, the event's name."""
    match node:
        case nodes.Directed():
            return _first_all(node.command)
        case nodes.Fire():
            for role in node.roles:
                if isinstance(role.value, nodes.Everyone):
                    is_doer = role.preposition and role.preposition.key == "by"
                    return role.value, node.event if is_doer else None
        case nodes.Give(receiver=party) | nodes.Take(holder=party) | nodes.End(thing=party):
            return (party, None) if isinstance(party, nodes.Everyone) else None
    return None


def _replaced(node: nodes.Statement, everyone: nodes.Expr, one: nodes.Expr) -> nodes.Statement:
    match node:
        case nodes.Directed():
            return attrs.evolve(node, command=_replaced(node.command, everyone, one))
        case nodes.Fire():
            roles = (attrs.evolve(r, value=one) if r.value is everyone else r for r in node.roles)
            return attrs.evolve(node, roles=tuple(roles))
        case nodes.Give():
            return attrs.evolve(node, receiver=one)
        case nodes.Take():
            return attrs.evolve(node, holder=one)
    return nodes.End(node.span, one)


def _members(scope: Scope, everyone: nodes.Everyone) -> ir.Expr:
    side, of = everyone.side, list_of(CREATURE)
    if side.key in GROUPS:
        return inference.check(scope, nodes.Var(everyone.span, side), of)
    return scope.call(of, "side", constant(side.key), constant(scope.in_command), span=side.span)


def for_whole_side(scope: Scope, node: nodes.Statement) -> ir.Code | None:
    if not (found := _first_all(node)):
        return None
    everyone, done = found
    members = _members(scope, everyone)
    name = nodes.Name(everyone.span, scope.checker.unique("member"))
    with blocks.loop(scope, node.span):
        member = scope.declare(name, CREATURE)
        assert isinstance(member, ir.Local)
        body = tuple(blocks.statement(scope, _replaced(node, everyone, nodes.Var(name.span, name))))
    if done and scope.directs:
        body = (ir.Refused(node.span, body, excused=member),)
    loop = ir.For(node.span, member.name, members, body)
    event = scope.ruleset.events.get(done.key) if done else None
    return _together(scope, loop) if event and event.is_action else [loop]


def _together(scope: Scope, loop: ir.For) -> ir.Code:
    """Defer each `wait … together` until every member of the side has started the action."""
    span, is_outermost = loop.span, ir.Local(YES_NO, scope.checker.unique("together"))
    finish = scope.do(span, "end_together")
    return [
        ir.Store(span, is_outermost, ir.Call(YES_NO, "begin_together", ())),
        loop,
        ir.If(span, ((is_outermost, (finish,)),)),
        *([ir.do(span, "settle")] if scope.directs else []),
    ]


def misplaced(scope: Scope, node: nodes.Everyone) -> ir.Expr:
    group = node.side.text
    if node.side.key not in GROUPS:
        group = f"creatures where it.side == {group}"
    hint = f"Go through them with `for each one in {group}: …`."
    return scope.report(node.span, "`all` can name only those who do or get something.", hint)
