"""Checking `all SIDE`, which turns a statement into a loop over that side."""

from __future__ import annotations

from typing import Any

import attrs

from ccdsl.check.expressions import inference
from ccdsl.check.scope import Scope, constant
from ccdsl.check.statements import blocks
from ccdsl.model import ir
from ccdsl.model.ruleset import GROUPS
from ccdsl.model.types import CREATURE, UNKNOWN, YES_NO, list_of
from ccdsl.syntax import nodes

_PARTY_OF: dict[type, str] = {
    nodes.Directed: "command",
    nodes.Fire: "roles",
    nodes.Role: "value",
    nodes.Give: "receiver",
    nodes.Take: "holder",
    nodes.End: "thing",
}


def _path_to_everyone(node: object) -> list[Any]:
    """Return the nodes from a statement down to its first `all`, or none if it has none."""
    if isinstance(node, nodes.Everyone):
        return [node]
    party = getattr(node, _PARTY_OF[type(node)]) if type(node) in _PARTY_OF else ()
    for part in party if isinstance(party, tuple) else (party,):
        if path := _path_to_everyone(part):
            return [node, *path]
    return []


def _replaced(path: list[Any], replacement: nodes.Node) -> Any:
    node, *below = path
    if not below:
        return replacement
    field, new = _PARTY_OF[type(node)], _replaced(below, replacement)
    if isinstance(old := getattr(node, field), tuple):
        new = tuple(new if part is below[0] else part for part in old)
    return attrs.evolve(node, **{field: new})


def _members(scope: Scope, everyone: nodes.Everyone) -> ir.Expr:
    side, of = everyone.side, list_of(CREATURE)
    if side.key in GROUPS:
        return inference.check(scope, nodes.Var(everyone.span, side), of)
    return scope.call(of, "side", constant(side.key), constant(scope.in_command), span=side.span)


def for_whole_side(scope: Scope, node: nodes.Statement) -> ir.Code | None:
    path = _path_to_everyone(node)
    if not path:
        return None
    role, everyone = path[-2:]
    members = _members(scope, everyone)
    name = nodes.Name(everyone.span, scope.checker.unique("member"))
    with blocks.loop(scope, node.span):
        member = scope.declare(name, CREATURE)
        assert isinstance(member, ir.Local)
        body = tuple(blocks.statement(scope, _replaced(path, nodes.Var(name.span, name))))
    is_doer = isinstance(role, nodes.Role) and role.preposition and role.preposition.key == "by"
    if is_doer and scope.directs:
        body = (ir.Refused(node.span, body, excused=member),)
    loop = ir.For(node.span, member.name, members, body)
    event = scope.ruleset.events.get(path[-3].event.key) if is_doer else None
    return _together(scope, loop) if event and event.is_action else [loop]


def _together(scope: Scope, loop: ir.For) -> ir.Code:
    """Put off each `wait … together` until everyone has begun."""
    span, is_outermost = loop.span, ir.Local(YES_NO, scope.checker.unique("together"))
    finish = ir.Do(span, scope.call(UNKNOWN, "end_together", span=span))
    return [
        ir.Store(span, is_outermost, ir.Call(YES_NO, "begin_together", ())),
        loop,
        ir.If(span, ((is_outermost, (finish,)),)),
        *([ir.Do(span, ir.Call(UNKNOWN, "settle", ()))] if scope.directs else []),
    ]


def misplaced(scope: Scope, node: nodes.Everyone) -> ir.Expr:
    group = node.side.text
    if node.side.key not in GROUPS:
        group = f"creatures where it.side == {group}"
    hint = f"Go through them with `for each one in {group}: …`."
    return scope.report(node.span, "`all` can name only those who do or get something.", hint)
