"""Checking `give`, `take`, `end` and `summon`."""

from __future__ import annotations

import attrs

from ccdsl.check.conversions import convert
from ccdsl.check.expressions import access, inference, lookup, unknown
from ccdsl.check.expressions.firing import creature_in_play, require_in_play
from ccdsl.check.scope import FIRES, Scope, constant
from ccdsl.check.statements import assignments, blocks, deferred
from ccdsl.model import ir
from ccdsl.model.types import (
    CREATURE,
    CREATURE_KIND,
    NUMBER,
    SCENE_KIND,
    THING,
    UNKNOWN,
    Type,
    optional,
)
from ccdsl.name_parts import fitting, in_the_singular
from ccdsl.names import a_or_an, name_key, suggest
from ccdsl.syntax import nodes


def _held(scope: Scope, node: nodes.Expr) -> ir.Expr:
    """Check something that a creature can hold."""
    name = inference.as_name(node)
    named = lookup.holdable(scope, name) if name and not lookup.variable(scope, name) else None
    return named or inference.check(scope, node, THING)


def give(scope: Scope, node: nodes.Give) -> ir.Code:
    thing = _held(scope, node.thing)
    if shape := lookup.named_shape(scope, thing):
        access.require_fields(scope, shape, (), node.thing.span)
    if _is_scene(scope, node.receiver):
        return _give_to_scene(scope, node, thing)
    receiver = creature_in_play(scope, node.receiver)
    if UNKNOWN not in (thing.type, receiver.type):
        ruleset = scope.ruleset
        given = ruleset.shapes[thing.type.name]
        holders = (s for s in ruleset.shapes.values() if s.is_creature and s.is_kind)
        if not given.is_kind and not any(holder.home_for(given) for holder in holders):
            kind = ruleset.shapes[given.kind].name
            hint = (
                f"Give creatures a field for it: `change kind creature:` with a `list of {kind}`."
            )
            hint = "Bring it in with `summon` or `add`." if given.is_creature else hint
            hint = f"Write `give {node.thing.span.text} to scene`." if given.is_scenery else hint
            message = f"`{given.name}` is {a_or_an(kind)}, which nobody has a place for."
            scope.report(node.thing.span, message, hint)
    lasting, asked = deferred.lasting(scope, node.lasting), constant(scope.directs)
    return scope.act(FIRES, node.span, "give", thing, receiver, scope.actor(), lasting, asked)


def _is_scene(scope: Scope, node: nodes.Expr) -> bool:
    is_word = isinstance(node, nodes.Var) and node.name.key == "scene"
    return is_word and inference.infer(scope, node).type.name == SCENE_KIND


def _give_to_scene(scope: Scope, node: nodes.Give, thing: ir.Expr) -> ir.Code:
    if thing.type != UNKNOWN and not (given := scope.ruleset.shapes[thing.type.name]).is_scenery:
        hint = "Declare it like `scenery Fog:`, or give it to a creature."
        scope.report(node.thing.span, f"`{given.name}` is not scenery.", hint)
    lasting = deferred.lasting(scope, node.lasting)
    return scope.act(FIRES, node.span, "give_to_scene", thing, scope.actor(), lasting)


def take(scope: Scope, node: nodes.Take) -> ir.Code:
    if _is_scene(scope, node.holder):
        wanted = _held(scope, node.thing)
        return scope.act(FIRES, node.span, "take_from_scene", wanted, constant(scope.directs))
    holder, thing = _holder_and_thing(scope, node.holder, node.thing)
    return scope.act(FIRES, node.span, "take", thing, holder, constant(scope.directs))


def hand_over(scope: Scope, node: nodes.Give, source: nodes.Expr) -> ir.Code:
    holder, thing = _holder_and_thing(scope, source, node.thing)
    receiver = creature_in_play(scope, node.receiver)
    lasting = deferred.lasting(scope, node.lasting)
    return scope.act(FIRES, node.span, "hand_over", thing, holder, receiver, lasting)


def _holder_and_thing(scope: Scope, who: nodes.Expr, what: nodes.Expr) -> tuple[ir.Expr, ir.Expr]:
    before = len(scope.effects)
    holder, name = creature_in_play(scope, who), inference.as_name(what)
    held = None
    is_steady = not scope.effects[before:]
    if name and is_steady and lookup.variable(scope, name) is None:
        held = lookup.held_by_name(scope, holder, name, THING if scope.directs else optional(THING))
    with scope.among_things_of(holder if name and is_steady and scope.in_command else None):
        return holder, held or _held(scope, what)


def end(scope: Scope, node: nodes.End) -> ir.Code:
    found = inference.infer(scope, node.thing, CREATURE if scope.in_command else THING)
    thing = require_in_play(scope, convert(scope, found, THING, node.thing.span), node.thing.span)
    if shape := lookup.named_shape(scope, thing):
        hint = f"Write `take {node.thing.span.text} from X`."
        scope.report(node.thing.span, f"Say whose `{shape.name}` is to end.", hint)
    return scope.act(FIRES, node.span, "end", thing, constant(scope.directs))


def newcomer(scope: Scope, node: nodes.Expr, is_counted: bool = False) -> ir.Expr:
    """Check what a new creature is made from. Here a name means the kind of creature."""
    name = inference.as_name(node)
    variable = name and lookup.variable(scope, name)
    shape = access.shape_named(scope, name, CREATURE) if name and not variable else None
    if shape and not shape.is_creature:
        home = scope.ruleset.shapes[CREATURE_KIND].home_for(shape)
        held = f"[{node.span.text}]" if home and home.type.tag == "list" else node.span.text
        hint = f"Write `creature({home.name}: {held})`." if home else "Write `creature`."
        return scope.report(node.span, f"`{shape.name}` is not a creature.", hint)
    if shape:
        return convert(scope, access.make(scope, shape, (), node.span), CREATURE, node.span)
    is_known = name and (variable or name.key in scope.checker.present)
    if name and scope.in_command and not is_known:
        known = [shape.name for shape in scope.ruleset.catalog(CREATURE_KIND)]
        # Whole words only, since `add Bo` is more likely someone new than a Boar.
        found = in_the_singular(name.text, known) if is_counted else []
        if found := found or fitting(name.text, known, whole_words=True, plural=is_counted):
            whole = nodes.Var(node.span, nodes.Name(node.span, found[0]))
            return unknown.several(scope, name, found) if found[1:] else newcomer(scope, whole)
        message = f"There is no creature called `{name.text}`."
        head, _, last = name.text.rpartition(" ")
        if last.isdigit() and name_key(head) in map(name_key, known):
            return scope.report(node.span, message, f"For several, write `add {last} {head}`.")
        if head and name_key(last) == "creature":
            return scope.report(node.span, message, f"Write `add {head}: {last}`.")
        hint = f"For someone new, write `add {node.span.text}: creature`."
        return scope.report(node.span, message, suggest(name.text, known, hint))
    return inference.check(scope, node, CREATURE)


def summon(scope: Scope, node: nodes.Summon) -> ir.Code:
    count = inference.check(scope, node.count, NUMBER) if node.count else None
    model = newcomer(scope, node.creature, is_counted=count is not None)
    scope.does(FIRES, node.span)
    terms = scope.actor(), deferred.lasting(scope, node.lasting), constant(scope.directs)
    of = Type("list" if count else "optional", item=model.type)
    of = UNKNOWN if model.type == UNKNOWN else of
    if count:
        times = ir.Call(UNKNOWN, "times", (count,))
        model = ir.Each(UNKNOWN, scope.checker.unique("time"), times, None, model)
    summoned = scope.call(of, "summon_all" if count else "summon", model, *terms, span=node.span)
    return assignments.bind(scope, node.alias, summoned, node.span)


def counted(scope: Scope, node: nodes.Give | nodes.Take, count: nodes.Expr) -> ir.Code:
    """Rewrite a count of things as a `repeat`, and a count of a number field as an assignment."""
    span, name = node.span, inference.as_name(node.thing)
    fields = _number_fields(scope)
    is_field = name is not None and name.key in fields
    things = [shape.name for shape in scope.ruleset.shapes.values() if not shape.is_kind]
    is_meant = name and fitting(name.text, things, whole_words=True, plural=True)
    if name and not (is_field or is_meant or _is_thing(scope, node.thing)):
        otherwise = f'For a trinket, write `tag NAME "{count.span.text} {name.text}"`.'
        scope.checker.no_such("thing or number field", name, [*fields, *things], otherwise)
        return []
    with scope.frame():
        amount = nodes.Var(count.span, nodes.Name(count.span, scope.checker.unique("count")))
        checked = scope.call(NUMBER, "quantity", inference.check(scope, count, NUMBER), span=span)
        code = assignments.bind(scope, amount.name, checked, span)
        if name and is_field:
            return code + _move_figure(scope, node, name, amount)
        one = attrs.evolve(node, count=None)
        return code + blocks.statement(scope, nodes.Repeat(span, amount, (one,)))


def _number_fields(scope: Scope) -> set[str]:
    shapes = (shape for shape in scope.ruleset.shapes.values() if CREATURE_KIND in shape.ancestry)
    fields = (field for shape in shapes for field in shape.fields.values())
    return {field.key for field in fields if scope.checker.resolved(field).type == NUMBER}


def _is_thing(scope: Scope, node: nodes.Expr) -> bool:
    name, trial = inference.as_name(node), scope.trial()
    is_declared = name and (scope.things_named(name) or name.key in scope.ruleset.inner_things)
    return bool(is_declared) or inference.infer(trial, node).type.required.tag == "thing"


def _move_figure(
    scope: Scope, node: nodes.Give | nodes.Take, field: nodes.Name, amount: nodes.Var
) -> ir.Code:
    span, code = node.span, ir.Code()
    payer, receiver = (
        (node.source, node.receiver) if isinstance(node, nodes.Give) else (node.holder, None)
    )
    if isinstance(node, nodes.Give) and node.lasting:
        hint = "Give a thing or condition that modifies it."
        scope.report(span, f"A change of `{field.text}` cannot be given for a while.", hint)
    for party, sign in ((payer, "-="), (receiver, "+=")):
        if party is None:
            continue
        who = nodes.Var(party.span, nodes.Name(party.span, scope.checker.unique("party")))
        code += assignments.bind(scope, who.name, creature_in_play(scope, party), span)
        figure = (inference.infer(scope, who), constant(field.key), inference.infer(scope, amount))
        if sign == "-=":
            code.append(scope.do(span, "require_enough", *figure))
        target = nodes.Attr(field.span, who, field)
        change = nodes.Assign(span, target, "-=" if sign == "-=" else "+=", amount)
        code += assignments.assign(scope, change)
        code.append(scope.do(span, "tell_figure", *figure, constant(sign == "+=")))
    return code
