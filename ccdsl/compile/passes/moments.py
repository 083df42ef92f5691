"""Generate what the turn loop calls: each moment's rules in line, and the end of each command."""

from collections.abc import Iterator
from functools import partial

from ccdsl.compile.passes.building import (
    GAME,
    NONE,
    SUBJECT,
    WORLD,
    WRITES,
    all_of,
    call,
    const,
    dot,
    index,
    local,
    temporary,
    test,
    when,
)
from ccdsl.compile.passes.effects import CONTEXT, FIRING, SETBACK, Effects
from ccdsl.compile.passes.events import review_timers
from ccdsl.compile.passes.exits import without_exits
from ccdsl.compile.passes.line_up import Specialiser
from ccdsl.engine.actions import commands
from ccdsl.engine.bookkeeping import ACTIVE
from ccdsl.engine.registry import name_of
from ccdsl.engine.time import turns
from ccdsl.model import ir
from ccdsl.model.types import UNKNOWN


def moment_functions(effects: Effects, line_up: Specialiser) -> Iterator[ir.Function]:
    """Yield one for each moment that has rules. Things' rules are left to the engine."""
    for moment in turns.MOMENTS:
        if not (first := next(iter(effects.rules_of(moment)), None)):
            continue
        rules, span = effects.game_rules(moment), first.rule.header
        is_told = any(effects.may(each, tuple(rules)) for each in (CONTEXT, FIRING, SETBACK))
        if is_told or ir.mentions(tuple(rules))[ir.THIS]:
            continue
        body = list(map(_in_line, rules))
        if line_up.is_watched:
            body += [review_timers(span)]
        if moment in line_up.owned_stages:
            hooks = ir.Call(UNKNOWN, "count", (index(local(f"stage {moment}"), SUBJECT),))
            general = ir.Do(span, call(turns.run_moment, const(moment), SUBJECT))
            body = [when(span, test("==", hooks, const(len(rules))), *body, otherwise=[general])]
        yield ir.Function(moment, first.label, span, (ir.SUBJECT,), tuple(body))


def _in_line(rule: ir.RuleFunction) -> ir.Statement:
    body = without_exits(rule.body, ir.Stop, temporary())
    tests = (ir.Inlined(UNKNOWN, guard.test, guard.span, rule.label) for guard in rule.guards)
    return when(rule.rule.header, all_of(*tests), *body)


def settle_in_line(line_up: Specialiser, function: ir.AnyFunction) -> ir.AnyFunction:
    """Between the commands of tactics, do only the little that is left when nothing can be due."""
    ruleset = line_up.ruleset
    if (
        line_up.is_watched
        or ruleset.has_unsettled_bounds
        or any(f"field {key}" in ruleset.stages for key in ruleset.followed_fields)
        or any(shape.has_dormancy_test for shape in line_up.possible)
        or ir.name_of(function) not in line_up.tactics
    ):
        return function

    def in_line(node: ir.Statement) -> ir.Statement:
        match node:
            case ir.Do(value=ir.Call(function=name)) if name == name_of(commands.settle):
                store, active = partial(ir.Store, node.span), index(WORLD, const(ACTIVE.key))
                return when(
                    node.span,
                    all_of(test("is", active, local(ir.THIS)), dot(local(ir.THIS), "takes_turns")),
                    store(dot(GAME, "doer"), NONE),
                    store(dot(GAME, "direction"), NONE),
                    *[store(dot(GAME, "is_doer_assumed"), const(False))] * line_up.may_assume,
                    store(dot(GAME, "settled"), ir.Call(UNKNOWN, "count", (WRITES,))),
                    otherwise=[node],
                )
        return node

    return ir.rewrite(function, lambda node: node, in_line)
