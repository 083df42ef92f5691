"""Drop the precautions that a function takes against what it cannot do.

A reaction saves a checkpoint only if a refusal can follow. A rule is marked as running only if it
could set itself off. A function is noted as the source of harm only if it could do any.
A define counts towards the limits only if it could make many calls.
"""

import attrs

from ccdsl.compile.passes.building import block
from ccdsl.compile.passes.effects import CONTEXT, FIRING, HARM, SETBACK, Effects
from ccdsl.model import ir

_FEW_CALLS = 200


def drop_precautions(effects: Effects, function: ir.AnyFunction) -> ir.AnyFunction:
    def without_checkpoint(node: ir.Statement) -> ir.Statement:
        if isinstance(node, ir.Reaction) and not effects.may(SETBACK, (node.who, node.body)):
            return block(node.span, *node.body)
        return node

    function = ir.rewrite(function, lambda node: node, without_checkpoint)
    if isinstance(function, ir.EventFunction):
        return attrs.evolve(function, may_harm=effects.event_may(HARM, function))
    if isinstance(function, ir.RuleFunction) and not effects.may(FIRING, function):
        function = attrs.evolve(function, busy_key=None)
    if isinstance(function, ir.Function) and function.nests:
        is_long = effects.calls_made(function) > _FEW_CALLS
        function = attrs.evolve(function, nests=is_long or effects.may(CONTEXT, function))
    return attrs.evolve(function, may_harm=function.may_harm and effects.may(HARM, function))
