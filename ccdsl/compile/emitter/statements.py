"""Emitting statements."""

import ast
from functools import partial
from typing import assert_never

from ccdsl.compile.emitter.builder import Builder, Code
from ccdsl.compile.emitter.expressions import expression, owner_of
from ccdsl.compile.emitter.frames import framed, spend
from ccdsl.model import ir

_LONGEST_NESTED_IF = 20  # Python nests each `else if`, and compiles by recursion.


def block(py: Builder, body: ir.Block) -> Code:
    code: Code = []
    for node in body:
        with py.at(node.span):
            if py.covered and not (isinstance(node, ir.Modify) or node.span == py.noted_span):
                code.append(py.do(py.call("reached", py.constant(node.span))))
            outer, py.noted_span = py.noted_span, node.span
            code += _statement(py, node)
            py.noted_span = outer
    return code


def breakable(py: Builder, body: ir.Block) -> Code:
    outer, py.stop = py.stop, py.breaking
    code = block(py, body)
    py.stop = outer
    return code


def _statement(py: Builder, node: ir.Statement) -> Code:
    emit = partial(expression, py)
    match node:
        case ir.Do():
            return [py.do(emit(node.value))]
        case ir.Store(place=ir.Read() as place, from_unmodified=True) if _has_modifiers(py, place):
            return _store_from_unmodified(py, place, node.value)
        case ir.Store(place=ir.Read() as place) if node.previous:
            return _journalled(py, *map(emit, (place.owner, place.key, node.previous, node.value)))
        case ir.Store():
            return _store(py, node.place, node.value)
        case ir.If():
            return _if(py, node)
        case ir.Say(is_last=True) if py.traced:
            return [py.do(py.trace("say_last", ir.EVENT, py.deferred(emit(node.text))))]
        case ir.Say() if py.traced:
            return [py.do(py.trace("say", emit(node.text)))]
        case ir.Say():
            return [py.do(emit(node.text))]
        case ir.Modify():
            return _modify(py, node)
        case ir.Return():
            return [py.returning(emit(node.value))]
        case ir.Stop():
            return [py.stop()]
        case ir.For():
            steps = spend(py, ir.size(node.body) or 1) * node.takes_steps
            return [py.loop(node.name, emit(node.items), steps + breakable(py, node.body))]
        case ir.While():
            body = [*spend(py, ir.size(node.body) or 1), *breakable(py, node.body)]
            return [py.loop_while(emit(node.condition), body)]
        case ir.Reaction():
            mark = py.temporary()
            begin = py.run("begin_reaction", emit(node.who), emit(node.event))
            terms = py.constant(node.may_refuse), py.constant(node.choice)
            abandon = [py.do(py.run("abandon", mark, "caught", *terms))]
            attempt = py.attempt(block(py, node.body), None, ("Setback", abandon))
            return [py.assign(mark, begin), attempt]
        case ir.Refused():
            mark = py.temporary()
            excused = emit(node.excused) if node.excused else py.constant(None)
            recover = [py.do(py.run("recover", mark, "caught", excused))]
            failed = [] if node.excused else [py.do(py.run("not_refused"))]
            attempt = py.attempt(block(py, node.body), None, ("Refusal", recover), failed)
            return [py.assign(mark, py.run("checkpoint")), attempt]
        case ir.Frame():
            return framed(py, node, block(py, node.body))
    assert_never(node)


def _if(py: Builder, node: ir.If) -> Code:
    if len(node.branches) <= _LONGEST_NESTED_IF:
        code = block(py, node.otherwise)
        for test, body in reversed(node.branches):
            code = [py.when(expression(py, test), block(py, body), code)]
        return code
    undecided = py.temporary()
    code = [py.assign(undecided, py.constant(True))]
    for test, body in node.branches:
        applies = py.logic("and", py.name(undecided), expression(py, test))
        code.append(py.when(applies, [py.assign(undecided, py.constant(False)), *block(py, body)]))
    return [*code, py.when(py.name(undecided), block(py, node.otherwise))]


def _store(py: Builder, place: ir.Expr, node: ir.Expr) -> Code:
    value = expression(py, node)
    match place:
        case ir.Local() | ir.Attribute() | ir.Index():
            return [py.assign(expression(py, place), value)]
        case ir.Slot():
            event, index = expression(py, place.event), py.constant(place.index)
            if place.maybe_absent:
                final = unless_forced(py, "running event", place.index, py.name("value"))
                store = py.assign(py.item("running event", index), final)
                held = [py.assign("value", value), py.assign("running event", event)]
                return [*held, py.when(py.name("running event"), [store])]
            final = unless_forced(py, expression(py, place.event), place.index, value)
            return [py.assign(py.item(event, index), final)]
        case ir.Read():
            return _write(py, place, value)
        case ir.Shared():
            return [py.do(py.run("assign_shared", py.constant(place.variable), value))]
    raise TypeError(place)


def _has_modifiers(py: Builder, place: ir.Read) -> bool:
    return any(f"field {key}" in py.ruleset.stages for key in ir.keys_of(place))


def _store_from_unmodified(py: Builder, place: ir.Read, node: ir.Expr) -> Code:
    """Otherwise `x = max(x - 1, 0)` would store the modifiers of `x` for good."""
    mark, value = py.temporary(), py.temporary()
    work_out = [py.assign(value, expression(py, node))]
    return [
        py.assign(mark, py.tuple_of([owner_of(py, place), expression(py, place.key)])),
        py.do(py.call(py.attribute("unmodified fields", "add"), mark)),
        py.attempt(work_out, [py.do(py.call(py.attribute("unmodified fields", "discard"), mark))]),
        *_write(py, place, py.name(value)),
    ]


def unless_forced(py: Builder, event: ast.expr | str, index: int, value: ast.expr) -> ast.expr:
    if not py.heeds_overrules:
        return value
    return py.run("unless_forced", event, py.constant(index), value)


def _write(py: Builder, place: ir.Read, value: ast.expr) -> Code:
    owner, key = owner_of(py, place), expression(py, place.key)
    may_harm = py.notes_causes and not py.ruleset.health_fields.isdisjoint(ir.keys_of(place))
    return [py.do(py.run("assign", owner, key, value, *[py.constant(True)] * may_harm))]


def _journalled(
    py: Builder, owner: ast.expr, key: ast.expr, old: ast.expr, value: ast.expr
) -> Code:
    code = [
        py.do(py.call("journal", py.tuple_of([owner, key, old]))),
        py.assign(py.item(py.data_of(owner), key), value),
    ]
    if py.memo_inputs is None or (isinstance(key, ast.Constant) and key.value in py.memo_inputs):
        forget = py.call(py.attribute("memos", "forget"), key, py.attribute(owner, "me"))
        code.append(py.when(py.operation(key, "in", "memos"), [py.do(forget)]))
    return code


def _modify(py: Builder, node: ir.Modify) -> Code:
    parts = [py.constant(part) for part in (node.target, node.position, node.operator)]
    change = py.tuple_of([*parts, expression(py, node.value)])
    code = [py.do(py.call(py.attribute("changes", "append"), change))]
    if py.covered:
        latest = py.item("changes", py.constant(-1))
        code.append(py.do(py.call("reached modifier", py.constant(node.span), latest)))
    if py.traced:
        latest = py.item("changes", py.constant(-1))
        code.append(py.do(py.trace("modifier", latest, py.constant(py.slot_names[node.target]))))
    return code
