"""Checking what is typed at the table. A command becomes a function, just as a rule does."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import attrs

from ccdsl.check.conversions import rolled
from ccdsl.check.expressions import access, comparisons, inference
from ccdsl.check.scope import RESERVED, Scope, constant
from ccdsl.check.statements import assignments, blocks, choices, firing, giving
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import SlotDef
from ccdsl.model.types import NUMBER, UNKNOWN, YES_NO
from ccdsl.names import listing
from ccdsl.syntax import nodes

Code = list[ir.Statement]
_READ_ONLY = ("show", "log", "help", "why not")


def _do(span: Span, operation: str, *arguments: ir.Expr) -> ir.Statement:
    return ir.Do(span, ir.Call(UNKNOWN, operation, arguments))


def command(scope: Scope, node: nodes.Statement) -> Code:
    """Check one command, followed by what has to happen between any two of them."""
    if isinstance(node, nodes.Directed) and isinstance(node.command, nodes.ExpectRefused):
        node = nodes.ExpectRefused(node.span, attrs.evolve(node, command=node.command.command))
    if isinstance(node, nodes.Signal | nodes.Let) and not scope.in_command:
        return blocks.plain(scope, node)
    return [*_unsettled(scope, node), _do(node.span, "settle")]


def _unsettled(scope: Scope, node: nodes.Statement) -> Code:
    if type(node) in _checkers() and (scope.in_command or isinstance(node, nodes.Directed)):
        return _checkers()[type(node)](scope, node)
    return blocks.plain(scope, node)


def _directed(scope: Scope, node: nodes.Directed) -> Code:
    code = _unsettled(scope, node.command)
    if not scope.in_command and (node.overrules or node.anyway):
        scope.report(node.span, "Only the GM can overrule, and only at the table.", "Leave it out.")
    overrules = ir.Items(UNKNOWN, tuple(_overrule(scope, each) for each in node.overrules))
    answers = choices.answers(scope, node.answers)
    return [_do(node.span, "direct", answers, overrules, constant(node.anyway)), *code]


def _overrule(scope: Scope, node: nodes.Assign) -> ir.Expr:
    target = node.target
    if not (isinstance(target, nodes.Attr) and isinstance(target.owner, nodes.Var)):
        hint = "Write `overruling EVENT.VALUE += 2`; `why` shows a command's events."
        return scope.report(target.span, "Say which event's value to overrule.", hint)
    event = firing.event_named(scope, target.owner.name)
    if event is None:
        return ir.MISTAKE
    entry = event.slots.get(target.name.key) or event.defines.get(target.name.key)
    if entry is None:
        return access.no_such_slot(scope, event, target.name)
    seen = set()
    while isinstance(entry, SlotDef) and entry.is_copy and entry not in seen:
        seen.add(entry)
        [(event, entry)] = entry.reports  # Only there can it still make a difference.
    if isinstance(entry, SlotDef) and entry.reports and not entry.is_copy:
        sources = listing(dict.fromkeys(f"`{of.name}.{slot.name}`" for of, slot in entry.reports))
        message = f"`{target.span.text}` only reports what is over by then."
        return scope.report(target.span, message, f"Overrule {sources}.")
    operator, value = assignments.contribution(scope, node, entry.type)
    return ir.Items(UNKNOWN, (constant(event.key), constant(entry.key), constant(operator), value))


def _add(scope: Scope, node: nodes.Add) -> Code:
    count = inference.check(scope, node.count, NUMBER) if node.count else constant(1, NUMBER)
    model = giving.newcomer(scope, node.creature)
    if node.name and node.name.key in RESERVED:
        message = f"`{node.name.text}` already has a meaning of its own."
        scope.report(node.name.span, message, "Pick another name.")
    if model.type.tag == "thing":
        shape = scope.ruleset.shapes[model.type.name]
        stem = node.name.key if node.name else shape.key
        scope.checker.expected.update({stem: shape, f"{stem}#": shape})
    times = ir.Call(UNKNOWN, "room_for", (count,))
    models = ir.Each(UNKNOWN, scope.checker.unique("time"), times, None, model)
    return [_do(node.span, "add", models, constant(node.name and node.name.text))]


def _advance(scope: Scope, node: nodes.Advance) -> Code:
    return [_do(node.span, node.word)]


def _queue(scope: Scope, node: nodes.QueueDice) -> Code:
    return [_do(node.span, "queue_dice", constant(node.faces))]


def _roll(scope: Scope, node: nodes.RollDice) -> Code:
    return [_do(node.span, "show_roll", inference.value(scope, node.value))]


def _print(scope: Scope, node: nodes.Print) -> Code:
    return [_do(node.span, "print", inference.shown(scope, node.value))]


def _expect(scope: Scope, node: nodes.Expect) -> Code:
    test = node.condition
    parts = test.operands if isinstance(test, nodes.Logic) and test.operator == "and" else (test,)
    return [code for part in parts for code in _expect_one(scope, part)]


def _expect_one(scope: Scope, test: nodes.Expr) -> Code:
    if not isinstance(test, nodes.Compare) or test.operator in ("has", "in"):
        return [_do(test.span, "expect", inference.check(scope, test, YES_NO), constant(()))]
    code: Code = []
    held, seen = [], []
    for value, side in zip(comparisons.sides(scope, test), (test.left, test.right), strict=True):
        if not isinstance(value, ir.Const):
            code.append(ir.Store(side.span, local := scope.temporary(value.type), value))
            value = local
            seen.append(ir.Items(UNKNOWN, (constant(side.span.text), value)))
        held.append(value)
    outcome = comparisons.relate(scope, test, *held)
    return [*code, _do(test.span, "expect", outcome, ir.Items(UNKNOWN, tuple(seen)))]


def _expect_refused(scope: Scope, node: nodes.ExpectRefused) -> Code:
    if scope.expects_refusal:
        scope.report(node.span, "This is already expected to be refused.", "Say so only once.")
        return []
    scope = attrs.evolve(scope, expects_refusal=True)
    return [ir.Refused(node.span, blocks.block(scope, (node.command,)))]


def _creature(scope: Scope, node: nodes.Expr | None) -> ir.Expr:
    return constant(None) if node is None else firing.seated_creature(scope, node)


def _always(scope: Scope, node: nodes.Always) -> Code:
    for answer in node.answers:
        if not choices.declared(scope.checker, answer.name.key):
            choices.report_unknown(scope.checker, answer.name)
    answers = choices.answers(scope, node.answers)
    return [_do(node.span, "always", answers, _creature(scope, node.creature))]


def _ask_again(scope: Scope, node: nodes.AskAgain) -> Code:
    names = constant(tuple(name.key for name in node.names))
    return [_do(node.span, "ask_again", names, _creature(scope, node.creature))]


def _real_dice(scope: Scope, node: nodes.RealDice) -> Code:
    creatures = ir.Items(UNKNOWN, tuple(_creature(scope, each) for each in node.creatures))
    return [_do(node.span, "real_dice", constant(node.on), creatures)]


def _reorder(scope: Scope, node: nodes.Reorder) -> Code:
    moved, other = _creature(scope, node.creature), _creature(scope, node.other)
    return [_do(node.span, "reorder", moved, constant(node.before), other)]


def _end_timer(scope: Scope, node: nodes.EndTimer) -> Code:
    return [_do(node.span, "end_timer", constant(node.number))]


def _note(scope: Scope, node: nodes.Note) -> Code:
    return [_do(node.span, "note", inference.spoken(scope, node.text).text)]


def _ask_table(scope: Scope, node: nodes.Odds | nodes.Why | nodes.Housekeeping) -> Code:
    """Hand a question asked inside a block to the table, with the block's names."""
    if isinstance(node, nodes.Housekeeping) and node.word not in _READ_ONLY:
        hint = "Put it on a line of its own, outside the block."
        scope.report(node.span, f"`{node.word}` cannot be part of another command.", hint)
    names = {key: value for frame in scope.frames for key, value in frame.items()}
    types = constant(tuple((key, value.type) for key, value in names.items()))
    return [
        _do(node.span, "ask_table", constant(node), types, ir.Items(UNKNOWN, tuple(names.values())))
    ]


def observed(scope: Scope, node: nodes.Expr, roll: bool) -> ir.Expr:
    """Check an expression whose value is wanted by the table or an analysis."""
    found = inference.shown(scope, node)
    return rolled(scope, found, node.span) if roll else found


@cache
def _checkers() -> dict[type, Callable[[Scope, Any], Code]]:
    return {
        nodes.Directed: _directed,
        nodes.Add: _add,
        nodes.Advance: _advance,
        nodes.QueueDice: _queue,
        nodes.RollDice: _roll,
        nodes.Print: _print,
        nodes.Expect: _expect,
        nodes.ExpectRefused: _expect_refused,
        nodes.Always: _always,
        nodes.AskAgain: _ask_again,
        nodes.RealDice: _real_dice,
        nodes.Reorder: _reorder,
        nodes.EndTimer: _end_timer,
        nodes.Note: _note,
        nodes.Odds: _ask_table,
        nodes.Why: _ask_table,
        nodes.Housekeeping: _ask_table,
    }
