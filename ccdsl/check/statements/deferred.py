"""Checking code that runs later: `at` inside a rule, and `until`, `for` or `while` after `give`.

A deferred block becomes a closure: a function of its own, with the variables that it uses captured
by value. Its text and their types go in a `BlockDef`, so that a save can compile it again.
"""

from __future__ import annotations

import attrs

from ccdsl.check.expressions import inference
from ccdsl.check.expressions.firing import creature_in_play
from ccdsl.check.scope import FIRES, WRITES, Scope, constant
from ccdsl.check.statements import blocks
from ccdsl.model import ir
from ccdsl.model.ruleset import MINUTES, BlockDef
from ccdsl.model.types import NUMBER, UNKNOWN, YES_NO, Type
from ccdsl.syntax import nodes

_COMPARISONS = ("same", "same_contents", "contains", "giver_of", "name_of", "allies", "enemies")


def moment(scope: Scope, node: nodes.Moment) -> ir.Expr:
    """Return code for a moment as the engine takes it: (what is counted, how many or whose)."""
    if isinstance(node, nodes.Duration):
        amount = inference.check(scope, node.amount, NUMBER)
        if node.unit in MINUTES:
            amount = ir.Operation(NUMBER, "*", amount, constant(MINUTES[node.unit]))
        unit = "minutes" if node.unit in MINUTES else f"{node.unit}s"
        return ir.Items(UNKNOWN, (constant(unit), amount))
    whose: ir.Expr = constant(None)
    if node.whose:
        whose = creature_in_play(scope, node.whose)
    elif node.next and node.period == "turn":
        hint = "Write `my next turn` or `X's next turn`."
        scope.report(node.span, "Whose next turn is this?", hint)
    name = f"{node.edge} {'next ' * node.next}{node.period}"
    return ir.Items(UNKNOWN, (constant(name), whose))


def lasting(scope: Scope, node: nodes.Moment | nodes.Expr | None) -> ir.Expr:
    if node is None:
        return constant(None)
    if isinstance(node, nodes.Expr):
        return ir.Items(UNKNOWN, (constant("while"), _deferred(scope, node)))
    return moment(scope, node)


def at(scope: Scope, node: nodes.At) -> ir.Code:
    when = moment(scope, node.moment)
    scope.does(WRITES, node.span)
    return [scope.do(node.span, "later", when, _deferred(scope, node))]


def wait(scope: Scope, node: nodes.Wait) -> ir.Code:
    scope.does(FIRES, node.span)
    arguments = moment(scope, node.duration), constant(node.manner == "together")
    return [scope.do(node.span, "wait", *arguments)]


def rerank(scope: Scope, node: nodes.Rerank) -> ir.Code:
    creature = creature_in_play(scope, node.creature)
    scope.does(WRITES, node.span)
    return [scope.do(node.span, "rerank", creature)]


def _deferred(scope: Scope, node: nodes.At | nodes.Expr) -> ir.Expr:
    """Make a function of a block or test, and return code for (block, this, captured values)."""
    inner = Scope(
        scope.checker,
        scope.label,
        scope.shape,
        stage="command" if scope.in_command else "timer",
        rule_state=scope.rule_state,
        roles=scope.roles,
        outer=scope,
    )
    body = deferred_body(inner, node)
    captured = tuple(
        (key, _with_layout(scope, local.type)) for key, (local, _) in inner.captured.items()
    )
    block = BlockDef(
        owner=scope.shape.id if scope.shape else None,
        rule=scope.label,
        text=node.span.text,
        captured=captured,
        roles=tuple(role for role in scope.roles if role[0] in inner.captured),
        is_test=isinstance(node, nodes.Expr),
        in_command=scope.in_command,
    )
    parameters = (ir.THIS, *(local.name for local, _ in inner.captured.values()))
    function = inner.function(scope.checker.unique("timer"), node.span, parameters, body)
    scope.checker.blocks[block] = function.name
    values = ir.Items(UNKNOWN, tuple(seen for _, seen in inner.captured.values()))
    return ir.Items(UNKNOWN, (constant(block), scope.this(), values))


def _with_layout(scope: Scope, of: Type) -> Type:
    return (
        attrs.evolve(of, values=scope.ruleset.events[of.name].layout) if of.tag == "event" else of
    )


def deferred_body(scope: Scope, node: nodes.At | nodes.Expr) -> ir.Block:
    if isinstance(node, nodes.At):
        return scope.reaction(node.span, blocks.block(scope, node.body), None)
    test = inference.check(scope, node, YES_NO)
    scope.must_be_pure("The condition after `while`")
    return (ir.Return(node.span, _while_present(test)),)


def _while_present(test: ir.Expr) -> ir.Expr:
    """Make each part of a test false once a creature that it asks about has left the table."""
    if isinstance(test, ir.Logic):
        return attrs.evolve(test, operands=tuple(map(_while_present, test.operands)))
    parts = list(ir.parts_of(test))
    items = {part.name for part in parts if isinstance(part, ir.Each)}
    asked = (each for part in parts for each in _asked_about(part) if _is_named(each, items))
    here = [ir.Not(YES_NO, ir.Call(YES_NO, "has_left", (each,))) for each in asked]
    return ir.Logic(YES_NO, "and", (*here, test)) if here else test


def _asked_about(part: ir.Expr) -> tuple[ir.Expr, ...]:
    """Return the things whose state this code reads. Comparing a thing does not count."""
    if isinstance(part, ir.Read):
        return (part.owner,)
    if isinstance(part, ir.Call) and part.function not in _COMPARISONS:
        return part.arguments[:1] if part.function == "holds" else part.arguments
    return ()


def _is_named(node: ir.Expr, items: set[str]) -> bool:
    """Tell whether code gives one fixed thing, and is safe to evaluate before the test."""
    if node.type.required.tag != "thing":
        return False
    match node:
        case ir.Local():
            return node.name not in items
        case ir.Slot():
            return ir.is_brief(node.event)
        case ir.Holder(thing=owner) | ir.Call(function="giver_of", arguments=[owner]):
            return _is_named(owner, items)
        case ir.Read(certain=True, key=ir.Const()):
            return node.owner.type.tag == "thing" and _is_named(node.owner, items)
    return isinstance(node, ir.Shared)
