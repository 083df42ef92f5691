"""Emitting whole functions: defines, and rules with their guards."""

import ast

from ccdsl.compile.emitter.builder import OWN_DATA, Builder, Code
from ccdsl.compile.emitter.expressions import expression
from ccdsl.compile.emitter.frames import framed, spend
from ccdsl.compile.emitter.statements import block
from ccdsl.engine.bookkeeping import LIVE
from ccdsl.model import ir
from ccdsl.model.ruleset import RuleDef


def emit_function(py: Builder, node: ir.AnyFunction) -> Code:
    assert not isinstance(node, ir.EventFunction), "Events are lowered first."
    py.stop, py.label, py.noted_span = py.returning, node.label, None
    py.keeps_data = isinstance(node, ir.Function) and node.keeps_data
    if isinstance(node, ir.RuleFunction):
        with py.at(node.rule.header):
            return _rule(py, node)
    with py.at(node.span):
        py.calls_out, py.noted_span = False, node.span if node.event else None
        body = [py.assign(OWN_DATA, py.attribute(ir.THIS, "data"))] * py.keeps_data
        body += block(py, node.body)
        nests = int(node.nests and py.calls_out)
        has_source = ir.THIS in node.parameters and node.may_harm and not node.event
        frame = ir.Frame(node.span, (), steps=nests, has_source=has_source, levels=nests)
        return py.function(node.name, node.parameters, framed(py, frame, body))


def _rule(py: Builder, node: ir.RuleFunction) -> Code:
    rule = node.rule
    stage, _, subject = rule.stage.rpartition(" ")
    py.slot_names = {0: subject}
    if stage == "modify":
        py.slot_names = {s.index: s.name for s in py.ruleset.events[subject].slots.values()}
    tests = _still_applies(py, rule, stage, subject) if rule.owner and stage != "field" else []
    code = [py.when(py.negation(test), [py.returning()]) for test in tests]
    handled = stage == "instead of"
    if handled:
        py.stop = lambda: py.returning(py.constant(True))
    body = block(py, node.body)
    if ir.size(node.body) > ir.STATEMENTS_A_STEP:
        body = [*spend(py, ir.size(node.body) // ir.STATEMENTS_A_STEP), *body]
    if py.traced:
        enter = py.assign("outer", py.trace("enter_rule", py.constant(rule), ir.THIS))
        body = [enter, py.attempt(body, [py.do(py.trace("leave", "outer"))])]
    body += [py.stop()] * handled
    guards = [_guard(py, node, guard) for guard in node.guards]
    quiet = next((at for at, guard in enumerate(node.guards) if guard.fires), len(guards))
    body = [*guards[quiet:], *body]
    if rule.owner and not py.ruleset.shapes[rule.owner].is_creature:
        body = framed(py, ir.Frame(rule.span, (), has_source=node.may_harm, levels=0), body)
    rest = _once_at_a_time(py, node, body)
    return py.function(rule.function, node.parameters, [*code, *guards[:quiet], *rest])


def _still_applies(py: Builder, rule: RuleDef, stage: str, subject: str) -> list[ast.expr]:
    """An earlier rule of the stage may have taken this thing away, or redirected the event."""
    owner = py.ruleset.shapes[rule.owner or ""]
    whose = {"this": py.name(ir.THIS), "me": py.attribute(ir.THIS, "me")}
    live = {
        word: py.item(py.attribute(thing, "data"), py.constant(LIVE.key))
        for word, thing in whose.items()
    }
    if rule.anchor is None:
        return (
            [live["this"]] if owner.is_creature or owner.is_scenery else [live["this"], live["me"]]
        )
    word, slot = rule.anchor
    tests = [live["this"]] if word == "me" and not owner.is_creature else []
    if stage in ("before", "instead of", "on") and (subject, slot) in py.ruleset.reassigned:
        tests.append(py.operation(py.item(ir.EVENT, py.constant(slot)), "is", whose[word]))
    return tests


def _guard(py: Builder, node: ir.RuleFunction, guard: ir.Guard) -> ast.stmt:
    with py.at(guard.span):
        return py.when(py.negation(expression(py, guard.test)), _pass_over(py, node, guard))


def _pass_over(py: Builder, node: ir.RuleFunction, guard: ir.Guard | None = None) -> Code:
    if not py.traced:
        return [py.returning()]
    span, reason = (
        (guard.span, guard.failure) if guard else (node.rule.header, "it was already running")
    )
    facts = (
        py.constant(node.rule),
        py.name(ir.THIS),
        py.constant(span),
        py.constant(reason),
    )
    return [py.do(py.trace("passed_over", *facts)), py.returning()]


def _once_at_a_time(py: Builder, node: ir.RuleFunction, body: Code) -> Code:
    if node.busy_key is None:
        return body
    return [
        py.assign("copy", py.tuple_of([ir.THIS, py.constant(node.busy_key)])),
        py.when(py.operation("copy", "in", "busy"), _pass_over(py, node)),
        py.do(py.call(py.attribute("busy", "add"), "copy")),
        py.attempt(body, [py.do(py.call(py.attribute("busy", "discard"), "copy"))]),
    ]
