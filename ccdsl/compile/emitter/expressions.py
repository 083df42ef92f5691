"""Emitting expressions."""

import ast
from functools import partial
from typing import assert_never

from ccdsl.compile.emitter.builder import Builder
from ccdsl.engine.registry import name_of
from ccdsl.engine.state import fields, making, originals
from ccdsl.model import ir
from ccdsl.model.ruleset import blank

# These run a pack's defines or defaults, and so can recurse.
_CALLING_BACK = {name_of(each) for each in (fields.member, originals.prototype, making.make)}


def expression(py: Builder, node: ir.Expr) -> ast.expr:
    emit = partial(expression, py)
    match node:
        case ir.Const():
            return py.constant(node.value)
        case ir.Local():
            return py.name(node.name)
        case ir.Slot():
            return _slot(py, node)
        case ir.Read():
            return _read(py, node)
        case ir.Call():
            with py.at(node.span):
                return _call(py, node)
        case ir.Operation():
            return py.operation(emit(node.left), node.operator, emit(node.right))
        case ir.Logic():
            return py.logic(node.operator, *map(emit, node.operands))
        case ir.Not():
            return py.negation(emit(node.operand))
        case ir.Holder():
            return py.attribute(emit(node.thing), "me")
        case ir.Running():
            return _running(py, node)
        case ir.Shared():
            return _shared(py, node)
        case ir.Conditional():
            return py.either(emit(node.condition), emit(node.chosen), emit(node.otherwise))
        case ir.Items():
            return py.tuple_of([emit(item) for item in node.items])
        case ir.Record():
            return py.list_of([emit(item) for item in node.items])
        case ir.Each():
            tests = [emit(node.condition)] if node.condition else []
            # Python allows no `:=` in a comprehension's iterable, so it is evaluated first.
            name = py.temporary()
            items = py.bind(name, py.run("counted", emit(node.items)))
            each = py.each(emit(node.value), node.name, py.name(name), *tests)
            return py.after(items, name, each)
        case ir.Spoken():
            return emit(node.text)
        case ir.Attribute():
            return py.attribute(emit(node.owner), node.name)
        case ir.Index():
            return py.item(emit(node.owner), emit(node.key))
        case ir.Invoke():
            py.calls_out = True
            return py.call(emit(node.function), *map(emit, node.arguments))
        case ir.Bind():
            return py.bind(node.name, emit(node.value))
        case ir.Inlined():
            with py.at(node.span):
                return _inlined(py, node)
        case ir.Overruled() if py.heeds_overrules:
            arguments = emit(node.event), py.constant(node.key), emit(node.value)
            if node.result_of:
                return py.run("overruled_result", py.constant(node.result_of), *arguments)
            return py.run("overruled", *arguments)
        case ir.Overruled():
            return emit(node.value)
    assert_never(node)


def _call(py: Builder, node: ir.Call) -> ast.expr:
    name, arguments = node.function, [expression(py, each) for each in node.arguments]
    py.calls_out |= "#" in name or name in _CALLING_BACK
    is_compiled = "#" in name or " " in name  # No operation has either in its name.
    return py.call(name, *arguments) if is_compiled else py.run(name, *arguments)


def _inlined(py: Builder, node: ir.Inlined) -> ast.expr:
    arguments = [(expression(py, each), each.name) for each in node.arguments]
    outer = py.label
    py.label = outer if node.label is None else node.label
    value = expression(py, node.value)
    py.label = outer
    for binding, name in reversed(arguments):
        value = py.after(binding, name, value)
    return value


def _running(py: Builder, node: ir.Running) -> ast.expr:
    running = py.item("running", py.constant(node.event))
    if not node.or_finished:
        return running
    steps = py.attribute(py.attribute("game", "action_steps"), "get")
    step = py.call(steps, py.constant(node.event))
    # This action's own step comes before one that is under way in an action further out.
    is_action = py.ruleset.events[node.event].is_action
    return py.logic("or", *((running, step) if is_action else (step, running)))


def _slot(py: Builder, node: ir.Slot) -> ast.expr:
    event, index = expression(py, node.event), py.constant(node.index)
    if not (node.pending or node.maybe_absent):
        return py.item(event, index)
    if node.pending:
        rolled = py.run(
            "pending", event, py.constant(node.of), index, py.constant(blank(node.type))
        )
        if node.maybe_absent:
            return rolled
        return py.either(py.is_int(py.item(event, index)), py.item(event, index), rolled)
    name = py.temporary()
    return py.either(py.bind(name, event), py.item(name, index), py.constant(blank(node.type)))


def owner_of(py: Builder, node: ir.Read) -> ast.expr:
    owner = expression(py, node.owner)
    return owner if node.certain else py.run("having", owner, expression(py, node.key))


def _read(py: Builder, node: ir.Read) -> ast.expr:
    stages = [f"field {key}" for key in ir.keys_of(node) if f"field {key}" in py.ruleset.stages]
    modified = node.modified and bool(stages)
    if not (node.certain or isinstance(node.key, ir.Const)):
        owner, key = expression(py, node.owner), expression(py, node.key)
        return py.run("member" if modified else "stored", owner, key)
    owner, key = owner_of(py, node), expression(py, node.key)
    if not modified:
        return py.item(py.data_of(owner), key)
    if isinstance(node.key, ir.Const):
        return py.call(fields.reader_of(node.key.value), owner)
    return py.run("read", owner, key)


def _shared(py: Builder, node: ir.Shared) -> ast.expr:
    variable = node.variable
    py.calls_out |= variable.function is not None
    start = py.call(variable.function) if variable.function else py.constant(variable.constant)
    is_set = py.operation(py.constant(variable.slot), "in", "world")
    return py.either(is_set, py.item("world", py.constant(variable.slot)), start)
