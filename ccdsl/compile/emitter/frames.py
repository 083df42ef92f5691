"""Emitting what must be undone on the way out: the depth, the events under way, and the cause."""

import ast
from collections.abc import Callable
from functools import partial

from ccdsl.compile.emitter.builder import Builder, Code
from ccdsl.compile.emitter.expressions import expression
from ccdsl.limits import MAX_DEPTH
from ccdsl.model import ir


def framed(py: Builder, frame: ir.Frame, body: Code) -> Code:
    enter: Code = []
    leave: Code = []

    def swap(place: Callable[[], ast.expr], value: ast.expr, old: ast.expr | None = None) -> None:
        kept = py.temporary()
        enter.extend((py.assign(kept, old or place()), py.assign(place(), value)))
        leave.append(py.assign(place(), kept))

    steps, cause = partial(py.attribute, "game", "action_steps"), partial(py.attribute, "cause")
    roles, catch = None, None
    if frame.is_action:
        swap(steps, py.empty_map())
        catch = "CancelAction", [py.returning() if frame.events else py.do(py.constant(None))]
    for event, record in frame.events:
        key, values = py.constant(event.key), expression(py, record)
        if event.key in py.ruleset.tracked_events:
            swap(partial(py.item, "running", key), values)
        if event.key in py.ruleset.tracked_events and not event.is_action:
            swap(partial(py.item, steps(), key), values, py.call(py.attribute(steps(), "get"), key))
        if py.traced:
            enter.append(py.assign("outer", py.trace("enter_event", py.constant(event), values)))
            leave.append(py.do(py.trace("leave", "outer")))
        if any(event.cause_slots):
            roles = py.tuple_of([values, *map(py.constant, event.cause_slots)])
    if py.notes_causes and frame.may_harm and roles:
        swap(partial(cause, "roles"), roles)
    if py.notes_causes and frame.has_source:
        is_no_creature = py.operation(py.attribute(ir.THIS, "me"), "is not", ir.THIS)
        is_source = py.logic("and", py.name(ir.THIS), is_no_creature)
        swap(partial(cause, "source"), py.either(is_source, py.name(ir.THIS), cause("source")))
    depth = partial(py.attribute, "game", "depth")
    if frame.levels:
        enter.append(py.increase(depth(), frame.levels))
        leave.append(py.increase(depth(), -frame.levels))
    if frame.steps:
        body = [*spend(py, frame.steps, py.operation(depth(), ">", py.constant(MAX_DEPTH))), *body]
    return [*enter, py.attempt(body, leave, catch)] if leave else body


def spend(py: Builder, steps: int, *other_limits: ast.expr) -> Code:
    spent = py.operation(py.attribute("game", "steps"), "<", py.constant(0))
    stop = py.do(py.call(py.attribute("game", "exceeded")))
    exceeded = py.logic("or", spent, *other_limits) if other_limits else spent
    return [py.increase(py.attribute("game", "steps"), -steps), py.when(exceeded, [stop])]
