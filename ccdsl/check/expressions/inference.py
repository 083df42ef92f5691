"""The ways to check an expression, which everything else in the checker uses.

Checking is bidirectional. `infer` works out a type from the bottom up, with the expected type only
as a hint: it decides, say, whether `"Lamp"` is text or a thing. `check` then converts the result
to the expected type, which may roll dice or test for `none`, or reports that it does not fit.
"""

from __future__ import annotations

from collections.abc import Callable

from ccdsl.check.conversions import (
    as_is,
    common,
    convert,
    describe,
    may_fit,
    present,
    rolled,
    totalled,
)
from ccdsl.check.expressions import lookup, unknown
from ccdsl.check.scope import Scope, constant
from ccdsl.model import ir
from ccdsl.model.types import NONE, SIDE, TEXT, YES_NO, Type
from ccdsl.names import name_key
from ccdsl.syntax import nodes


def infer(scope: Scope, node: nodes.Expr, want: Type | None = None) -> ir.Expr:
    """Check an expression. `want` is only a hint: the result may be of another type."""
    return scope.checker.dispatch_expression(scope, node, want)


def check(scope: Scope, node: nodes.Expr, want: Type) -> ir.Expr:
    return convert(scope, infer(scope, node, want), want, node.span)


def value(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check an expression of any type, and roll it if it is dice."""
    return rolled(scope, infer(scope, node), node.span)


def figure(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Like `value`, but an amount or dice with types give only their total."""
    return totalled(scope, infer(scope, node), node.span)


def shown(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check a value that is only to be looked at: a field's dice are shown, not rolled."""
    found = infer(scope, node)
    return found if isinstance(found, ir.Read | ir.Slot) else rolled(scope, found, node.span)


def as_name(node: nodes.Expr) -> nodes.Name | None:
    """Return the name that a bare word, or quoted text without placeholders, could be."""
    if isinstance(node, nodes.Text) and all(isinstance(part, str) for part in node.parts):
        return nodes.Name(node.span, "".join(map(str, node.parts)))
    return node.name if isinstance(node, nodes.Var) else None


def name_or_value(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check an expression in a place where quotes can only mean a name."""
    if isinstance(node, nodes.Text) and (name := as_name(node)):
        return bare_name(scope, name, None)
    return infer(scope, node)


def text(scope: Scope, node: nodes.Text, want: Type | None) -> ir.Expr:
    name, wanted = as_name(node), want.required if want else TEXT
    if name is None:
        return _joined(scope, node, shown)
    if wanted.tag in ("thing", "enum"):
        if scope.outer or scope.checker.is_saved_timer:  # What a timer captured is a variable.
            return bare_name(scope, name, want)
        return _fitting(scope, name, lookup.named_value(scope, name, want), want)
    return constant(name_key(name.text), SIDE) if wanted == SIDE else constant(name.text, TEXT)


def spoken(scope: Scope, node: nodes.Expr) -> ir.Spoken:
    return ir.Spoken(TEXT, _joined(scope, node, _said))


def _said(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """An enum's value is said with spaces. Other texts keep it as written, as they may be keys."""
    found = shown(scope, node)
    of = found.type.required
    words = (of.item if of.tag == "list" and of.item else of).values
    return ir.Call(TEXT, "spaced", (found,)) if any("_" in word for word in words) else found


def _joined(
    scope: Scope, node: nodes.Expr, placeholder: Callable[[Scope, nodes.Expr], ir.Expr]
) -> ir.Call:
    parts = tuple(
        constant(part, TEXT) if isinstance(part, str) else placeholder(scope, part)
        for part in (node.parts if isinstance(node, nodes.Text) else (node,))
    )
    return ir.Call(TEXT, "text", parts, node.span)


def logic(scope: Scope, node: nodes.Logic) -> ir.Expr:
    operands: list[ir.Expr] = []
    for each in node.operands:
        with scope.assuming(*(operands if node.operator == "and" else ())):
            operands.append(check(scope, each, YES_NO))
    return ir.Logic(YES_NO, node.operator, tuple(operands))


def conditional(scope: Scope, node: nodes.Conditional, want: Type | None) -> ir.Expr:
    condition = check(scope, node.condition, YES_NO)
    with scope.assuming(condition):
        chosen = infer(scope, node.chosen, want)
    return _either(scope, node, condition, chosen, want)


def or_else(scope: Scope, node: nodes.OrElse, want: Type | None) -> ir.Expr:
    """Test each step of `a.b.c` that may be none, starting from `a`."""
    steps = [node.chosen]
    while isinstance(steps[0], nodes.Attr | nodes.Index | nodes.Call) and steps[0].owner:
        steps.insert(0, steps[0].owner)
    value, before = infer(scope, node.chosen, want), len(scope.effects)
    doubtful = [step for step in steps if as_is(infer(scope.trial(), step)).type.tag == "optional"]
    if not doubtful and value is not ir.MISTAKE:
        message = f"`{node.chosen.span.text}` is never `none`."
        return scope.report(node.span, message, f"Write `{node.chosen.span.text}` by itself.")
    tests = [
        ir.Operation(YES_NO, "is not", as_is(infer(scope, s)), constant(None)) for s in doubtful
    ]
    # It would be worked out twice.
    scope.forbid_effects(before, "A value before `or else`", "Work it out first, with `let`.")
    condition = tests[0] if len(tests) == 1 else ir.Logic(YES_NO, "and", tuple(tests))
    return _either(scope, node, condition, present(scope, value, node.chosen.span), want)


def _either(
    scope: Scope,
    node: nodes.Conditional | nodes.OrElse,
    condition: ir.Expr,
    chosen: ir.Expr,
    want: Type | None,
) -> ir.Expr:
    otherwise = infer(scope, node.otherwise, want or chosen.type)
    of = common(scope.ruleset, chosen.type, otherwise.type)
    if of is None:
        one, other = (describe(scope.ruleset, side.type) for side in (chosen, otherwise))
        word = "or else" if isinstance(node, nodes.OrElse) else "if"
        message = f"This is {other}, but the value before `{word}` is {one}."
        return scope.report(node.otherwise.span, message, "Make the two alike.")
    chosen = convert(scope, chosen, of, node.chosen.span)
    return ir.Conditional(of, condition, chosen, convert(scope, otherwise, of, node.otherwise.span))


def bare_name(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr:
    """Resolve a name. Where it has several meanings, the wanted type may pick a later one."""
    references = scope.checker.references
    before = len(references)
    found = lookup.variable(scope, name)
    if found and (want is None or found.type == NONE or may_fit(scope.ruleset, found.type, want)):
        return found
    if want and want.required == SIDE and not (found and found.type.tag == "thing"):
        return constant(name.key, SIDE)
    if found and want and want.required.tag not in ("enum", "thing"):
        return found
    passed_over = slice(before, len(references))
    if named := lookup.named_value(scope, name, want):
        # Checking the first match may have checked other declarations, whose references stand.
        references[passed_over] = [r for r in references[passed_over] if r[0] != name.span]
    return _fitting(scope, name, named or found, want)


def _fitting(scope: Scope, name: nodes.Name, found: ir.Expr | None, want: Type | None) -> ir.Expr:
    """Take a name as part of another, unless what it means by itself will do here."""
    if found and (want is None or found.type == NONE or may_fit(scope.ruleset, found.type, want)):
        return found
    # Only a creature can be meant in place of something else, as a wrong thing is a likelier slip.
    may_be_part = not found or (want and scope.ruleset.is_creature(want.required))
    part = unknown.completed(scope, name, want) if may_be_part else None
    return part or found or unknown.unknown_name(scope, name, want)
