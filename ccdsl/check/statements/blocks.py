"""Checking blocks of statements, and the statements that steer a rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ccdsl.check.expressions import inference, lists
from ccdsl.check.scope import FIRES, SPEAKS, WRITES, Scope, constant
from ccdsl.check.statements import assignments, choices, commands, firing, giving, sides, timing
from ccdsl.errors import Span
from ccdsl.limits import MAX_LOOP_DEPTH
from ccdsl.model import ir
from ccdsl.model.types import NUMBER, UNKNOWN, YES_NO
from ccdsl.syntax import nodes

Code = list[ir.Statement]
_COMPOUND = (nodes.If, nodes.ForEach, nodes.Repeat, nodes.While, nodes.May, nodes.Offer)


def block(scope: Scope, body: nodes.Block) -> ir.Block:
    with scope.frame():
        return tuple(code for node in body for code in statement(scope, node))


def statement(scope: Scope, node: nodes.Statement) -> Code:
    if for_each := sides.for_whole_side(scope, node):
        return for_each
    if scope.directs and not isinstance(node, _COMPOUND):
        return commands.command(scope, node)
    return plain(scope, node)


def plain(scope: Scope, node: nodes.Statement) -> Code:
    if type(node) not in _checkers():
        word = node.span.text.split()[0]
        hint = "Use it at the prompt, in a script or in an `example`."
        scope.report(node.span, f"`{word}` is a command, and has no place in a rule.", hint)
        return []
    before = len(scope.effects)
    code = _checkers()[type(node)](scope, node)
    return code if isinstance(node, _COMPOUND) else [*_spend(scope, before, node.span), *code]


def _spend(scope: Scope, before: int, span: Span) -> Code:
    """Use up the rule's `once per` if it has done something since `before`."""
    acted = any(effect in (WRITES, FIRES, SPEAKS) for effect, _ in scope.effects[before:])
    return [ir.Do(span, scope.spend_once)] if scope.spend_once and acted else []


def _condition(scope: Scope, node: nodes.Expr) -> ir.Expr:
    before = len(scope.effects)
    test = inference.check(scope, node, YES_NO)
    if scope.spend_once and _spend(scope, before, node.span):
        return ir.Logic(YES_NO, "or", (scope.spend_once, test))  # Spending gives none.
    return test


def _if(scope: Scope, node: nodes.If) -> Code:
    branches = tuple((_condition(scope, test), block(scope, body)) for test, body in node.branches)
    return [ir.If(node.span, branches, block(scope, node.otherwise))]


@contextmanager
def loop(scope: Scope, span: Span) -> Iterator[None]:
    scope.loops += 1
    if scope.loops == MAX_LOOP_DEPTH + 1:
        hint = "Move the inner ones into an event of their own."
        scope.report(span, f"Loops can be nested at most {MAX_LOOP_DEPTH} deep.", hint)
    with scope.frame():
        yield
    scope.loops -= 1


def _for_each(scope: Scope, node: nodes.ForEach) -> Code:
    items = lists.items(scope, node.items)
    with loop(scope, node.span):
        item = scope.declare(node.name, lists.item_type(scope, items.type, node.items.span))
        assert isinstance(item, ir.Local)
        return [ir.For(node.span, item.name, items, block(scope, node.body))]


def _repeat(scope: Scope, node: nodes.Repeat) -> Code:
    times = ir.Call(UNKNOWN, "times", (inference.check(scope, node.times, NUMBER),))
    with loop(scope, node.span):
        return [ir.For(node.span, scope.checker.unique("time"), times, block(scope, node.body))]


def _while(scope: Scope, node: nodes.While) -> Code:
    condition = _condition(scope, node.condition)
    with loop(scope, node.span):
        return [ir.While(node.span, condition, block(scope, node.body))]


def _fire(scope: Scope, node: nodes.Fire) -> Code:
    outcome = firing.fire(scope, node)
    if node.alias:
        return assignments.bind(scope, node.alias, outcome, node.span)
    return [ir.Do(node.span, outcome)]


def _say(scope: Scope, node: nodes.Say) -> Code:
    scope.does(SPEAKS, node.span)
    before = len(scope.effects)
    text = inference.spoken(scope, node.text)
    if node.is_last and scope.stage not in ("body", "instead of", "on"):
        message = "`say … last` belongs in an event's body, or in an `on` or `instead of` rule."
        scope.report(node.span, message, "Leave out `last`.")
    elif node.is_last:
        for effect, span in scope.effects[before : before + 1]:
            hint = "It is worded twice. Do that on a line before it, with `let`."
            scope.report(span, f"`say … last` cannot {effect}.", hint)
    return [ir.Say(node.span, text, node.is_last)]


def _require(scope: Scope, node: nodes.Require) -> Code:
    scope.requirements.append(node.span)
    unmet = ir.Not(YES_NO, _condition(scope, node.condition))
    refuse = scope.call(UNKNOWN, "unmet", inference.spoken(scope, node.reason).text, span=node.span)
    return [ir.If(node.span, ((unmet, (ir.Do(node.span, refuse),)),))]


def _signal(scope: Scope, node: nodes.Signal) -> Code:
    span = node.span
    if node.word == "stop":
        return [ir.Stop(span)]
    scope.does(WRITES, span)
    if node.word == "cancel":
        if scope.stage not in ("before", "body"):
            hint = "`stop` leaves this rule, and `cancel action` ends the running action."
            scope.report(span, "Only a `before` rule or an event's body can `cancel` it.", hint)
        return [ir.Return(span, constant(True if scope.stage == "before" else None))]
    if node.word == "skip" and scope.stage not in ("start turn", "timer"):
        hint = "Put it in an `at start of my turn:` rule."
        scope.report(span, "A turn can be skipped only as it starts.", hint)
    if scope.directs and node.word == "cancel action":
        scope.report(span, "No action is running here.", "`undo` takes back the last command.")
    by = scope.actor() if scope.stage in ("before", "body") else constant(None)
    arguments = (by,) if node.word == "cancel action" else ()
    return [ir.Do(span, ir.Call(UNKNOWN, node.word.replace(" ", "_"), arguments))]


@cache
def _checkers() -> dict[type, Callable[[Scope, Any], Code]]:
    return {
        nodes.Assign: assignments.assign,
        nodes.Let: assignments.let,
        nodes.Result: assignments.result,
        nodes.Reroll: assignments.reroll,
        nodes.Fire: _fire,
        nodes.Give: giving.give,
        nodes.Take: giving.take,
        nodes.End: giving.end,
        nodes.Summon: giving.summon,
        nodes.Say: _say,
        nodes.Signal: _signal,
        nodes.Require: _require,
        nodes.Choose: choices.choose,
        nodes.May: choices.may,
        nodes.Offer: choices.offer,
        nodes.If: _if,
        nodes.ForEach: _for_each,
        nodes.Repeat: _repeat,
        nodes.While: _while,
        nodes.At: timing.at,
        nodes.Wait: timing.wait,
        nodes.Rerank: timing.rerank,
    }
