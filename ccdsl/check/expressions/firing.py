"""Checking an event's roles: those written when it fires, those left out, and filters on them."""

from __future__ import annotations

import attrs

from ccdsl.check.conversions import convert, describe, fits, may_fit, widened
from ccdsl.check.expressions import comparisons, groups, inference, lists, lookup, members, unknown
from ccdsl.check.scope import FIRES, Scope, constant
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import BUILT_IN_EVENTS, EventDef, SlotDef
from ccdsl.model.types import CREATURE, TEXT, YES_NO, Type, parted
from ccdsl.names import listing, name_key, suggest
from ccdsl.syntax import nodes

STATEMENT_WORDS = (
    *("allot", "cancel", "choose", "end", "give", "let", "may", "offer", "repeat", "require"),
    *("reorder", "reroll", "result", "say", "skip", "stop", "summon", "take", "wait", "while"),
)
COMMAND_WORDS = (
    *("add", "always", "auto", "dice", "expect", "export", "finish", "help", "load", "log", "next"),
    *("note", "odds", "option", "print", "redo", "reload", "remove", "roll", "set"),
    *("show", "start", "undo", "use", "why"),
)
_MISSING_STATEMENTS = {
    "shuffle": "To pick at random, write `random(LIST)`.",
    "roll": "Keep what is rolled, as in `let found = roll on TABLE` or `let harm = 2d6`.",
    "sort": "Write `sorted(LIST, by: FIELD)`.",
}
OMITTED = ...  # Passed for a role that is left to its default.


def event_named(scope: Scope, name: nodes.Name, *others: str) -> EventDef | None:
    events = scope.ruleset.events
    if name.key not in events:
        own = [event.name for event in events.values() if event.key not in BUILT_IN_EVENTS]
        hint = f"The events are {listing(own, 'and', 30)}." if own else "`use` a game first."
        noun = "command" if scope.in_command else "event"
        if scope.in_command and own:
            hint = "`help` lists the commands."
        hint = suggest(name.text, [*own, *others], hint) or hint
        if not scope.in_command and hint.startswith("The events"):
            hint += " A field can be watched too, with `on change of me.FIELD`."
        if name.key in scope.checker.present or name.key in ("me", "being"):
            hint = f"The {'action' if scope.in_command else 'event'} comes first, and then who."
        if name.key in COMMAND_WORDS and not scope.in_command:
            hint = f"`{name.text}` is a command for the table, and has no place in a rule."
        hint = _MISSING_STATEMENTS.get(name.key, hint)
        scope.report(name.span, f"There is no {noun} called `{name.text}`.", hint)
        return None
    scope.checker.refer(name.span, events[name.key])
    return events[name.key]


def matched_roles(
    scope: Scope, event: EventDef, roles: tuple[nodes.Role, ...]
) -> dict[SlotDef, nodes.Expr] | None:
    """Pair each written role with its slot, or report why not."""
    matched: dict[SlotDef, nodes.Expr] = {}
    for role in roles:
        word = role.preposition
        slot = event.role(word.key if word else None)
        if (
            slot
            and slot in matched
            and not word
            and (typed := _typed_amount(scope, matched[slot], role))
        ):
            matched[slot] = typed
            continue
        if slot is None or slot in matched:
            problem = f"takes `{word.text}` only once" if word and slot else None
            problem = problem or (f"takes no `{word.text}`" if word else "takes nothing here")
            message = f"`{event.name}` {problem}."
            if slot and not word:
                message = f"`{role.span.text}` needs a word such as `by` or `on` before it."
                first, extra = matched[slot], inference.as_name(role.value)
                is_unit = extra and extra.text.islower() and extra.key not in scope.checker.present
                if is_unit and isinstance(first, nodes.Number):
                    message = f"`{role.span.text}` is not needed after `{first.span.text}`."
            scope.report((word or role).span, message, f"Write `{event.usage()}`.")
            return None
        matched[slot] = role.value
    return matched


def role_test(
    scope: Scope, event: EventDef, slot: SlotDef, role: ir.Expr, node: nodes.Expr
) -> ir.Expr:
    """Return a test of whether the value in a role is what the filter names."""
    word = node.name.key if isinstance(node, nodes.Var) else ""
    if word == "anyone":
        return ir.Operation(YES_NO, "is not", role, constant(None))
    if isinstance(node, nodes.Var) and scope.ruleset.kind(word) and word not in event.slots:
        return comparisons.kind_test(scope, role, nodes.Is(node.span, node, node.name))
    # Hide the event's own names, or `to target` would compare a role with itself.
    value = inference.infer(attrs.evolve(scope, event=None), node, slot.type)
    have = widened(scope.ruleset, value.type)
    if word != "none" and not may_fit(scope.ruleset, have, slot.type):
        what = f"`{slot.name}` of `{event.name}` is {describe(scope.ruleset, slot.type)}"
        hint = f"It goes `{event.usage()}`."
        return scope.report(node.span, f"{what}, so it is never `{node.span.text}`.", hint)
    return comparisons.equal(scope, role, value)


def _typed_amount(scope: Scope, amount: nodes.Expr, role: nodes.Role) -> nodes.Labelled | None:
    """Join the `7` and `fire` that end a command, which the parser reads as two roles."""
    word = role.value
    if not isinstance(word, nodes.Var) or word.name.key not in scope.ruleset.part_types:
        return None
    span = Span(amount.span.source, amount.span.start, word.span.end)
    is_number = isinstance(amount, nodes.Number)
    return nodes.Labelled(span, amount, word.name.text, word.span, False) if is_number else None


def _with_quantity(event: EventDef, roles: tuple[nodes.Role, ...]) -> tuple[nodes.Role, ...]:
    """Read `fetch 3 Lamp` as `fetch Lamp for 3`, if the event has a role `for quantity`."""
    if not ((slot := event.role("for")) and slot.key == "quantity"):
        return roles
    match roles:
        case (nodes.Role(_, None, nodes.Labelled(_, nodes.Number() as count) as both), *rest):
            span = both.label_span
            thing = nodes.Role(span, None, nodes.Var(span, nodes.Name(span, both.label)))
        case (nodes.Role(_, None, nodes.Number() as count), nodes.Role(_, None) as thing, *rest):
            pass
        case _:
            return roles
    return thing, nodes.Role(count.span, nodes.Name(count.span, "for"), count), *rest


def fire(
    scope: Scope, node: nodes.Fire, by: ir.Expr | None = None, is_rehearsal: bool = False
) -> ir.Expr:
    """Return code that runs the event. Its value is the event, or none if it did not happen.

    The value of a rehearsal is whether the event would be allowed.
    """
    earlier = len(scope.effects)
    words = (*STATEMENT_WORDS, *(COMMAND_WORDS if scope.in_command else ()))
    if hint := _reworded(scope, node):
        return scope.report(node.span, f"A command cannot be written as `{node.span.text}`.", hint)
    event = event_named(scope, node.event, *words)
    if event and event.key in BUILT_IN_EVENTS:
        hint = "Write `give THING to X`, `take THING from X`, `summon X` or `end X`."
        return scope.report(node.span, f"`{event.name}` cannot be written this way here.", hint)
    matched = matched_roles(scope, event, _with_quantity(event, node.roles)) if event else None
    if event is None or matched is None:
        return ir.MISTAKE
    given = _given_roles(scope, event, matched, by)
    if by:
        slot = event.role("by")
        if slot is None or slot in given:
            problem = "is already done `by` someone" if slot else "is not done `by` anyone"
            verbs = "`can` or `cannot`" if is_rehearsal else "`passes` or `fails`"
            hint = f"The creature before {verbs} fills the event's `by` role."
            return scope.report(node.span, f"`{event.name}` {problem}.", hint)
        given[slot] = convert(scope, by, slot.type, node.span)
    arguments = [given.get(slot) or _omitted(scope, event, slot, node.span) for slot in event.roles]
    if is_rehearsal:
        scope.forbid_effects(earlier, "A test with `can`", "Work this out first, with `let`.")
    scope.does(FIRES, node.span)
    scope.checker.leads_to.setdefault(scope.cause, set()).add(event.key)
    scope.checker.fired.setdefault(event.key, []).append([each.type for each in arguments])
    asked = constant(scope.directs and by is None)
    of = Type("event", event.key)
    function, named = ("perform", [constant(event.key)]) if event.owners else (event.function, [])
    doer = event.role("by")
    if is_rehearsal and doer:
        call = constant(function), constant(len(named) + doer.index - 1), *named, *arguments
        return scope.call(YES_NO, "is_allowed", *call, span=node.span)
    if event.is_action and not (scope.directs or scope.in_choice):
        # An action fired after the event is a reaction. Before it, only another creature's is.
        follows = scope.event is None or scope.stage == "on"
        if follows or (doer and (doer in given or scope.stage == "before")):
            place = None if follows or not doer else len(named) + doer.index - 1
            function, named = "react_with", [constant(function), constant(place), *named]
    return scope.call(of, function, *named, *arguments, asked, span=node.span)


def _reworded(scope: Scope, node: nodes.Fire) -> str | None:
    """Say what was meant by `Ana`, `Ana waves Bo` or `remove Lamp from Ana`."""
    events, key = scope.ruleset.events, node.event.key
    rest = node.span.text.removeprefix(node.event.span.text).strip()
    if not scope.in_command:
        return None
    if key == "remove" and any(r.preposition and r.preposition.key == "from" for r in node.roles):
        return f"Write `take {rest}`."
    if key in events or key not in scope.checker.present:
        return None
    if not rest:
        return f"Write `show {node.event.span.text}`."
    verb, *others = rest.split()
    for stem in (name_key(verb), name_key(verb).removesuffix("s")):
        if stem in events and events[stem].role("by") and "by" not in others:
            command = " ".join([events[stem].name, *others, "by", node.event.span.text])
            return f"The action comes first. Write `{command}`."
    return None


def _given_roles(
    scope: Scope, event: EventDef, matched: dict[SlotDef, nodes.Expr], by: ir.Expr | None
) -> dict[SlotDef, ir.Expr]:
    """Check the written roles. The others look for names among what the `by` creature holds."""
    slot, given, before = event.role("by"), {}, len(scope.effects)
    if slot and slot in matched:
        by = given[slot] = _given(scope, slot, matched[slot])
    elif slot and by is None:
        by = ir.Call(slot.type, "active", ()) if scope.in_command else scope.actor()
    is_steady = by and by.type.required.tag == "thing" and not scope.effects[before:]
    with scope.among_things_of(by if is_steady else None):
        return {role: given.get(role) or _given(scope, role, v) for role, v in matched.items()}


def _given(scope: Scope, slot: SlotDef, node: nodes.Expr) -> ir.Expr:
    if slot.type.tag == "list":
        is_listed = isinstance(node, nodes.ListOf | nodes.Range) and slot.type.inner == CREATURE
        if isinstance(node, nodes.Everyone) or (is_listed and scope.in_command):
            return convert(scope, groups.members(scope, node), slot.type, node.span)
        items = lists.one_or_many(scope, node, slot.type)
        names_creatures = scope.ruleset.is_creature(slot.type.inner)
        return ir.Call(slot.type, "each_once", (items,)) if names_creatures else items
    is_word = isinstance(node, nodes.Var) and scope.in_command and slot.type.required == TEXT
    if isinstance(node, nodes.Var) and is_word and not lookup.variable(scope, node.name):
        return constant(node.name.text, TEXT)  # At the table a word needs no quotes.
    value = inference.infer(scope, node, slot.type)
    if slot.type.required == TEXT and (shape := lookup.named_shape(scope, value)):
        return constant(shape.name, TEXT)
    if slot.takes_dice and value.type.required.tag == "dice":
        return convert(scope, value, parted("dice", slot.type.required), node.span)
    return convert(scope, require_in_play(scope, value, node.span), slot.type, node.span)


def creature_in_play(scope: Scope, node: nodes.Expr) -> ir.Expr:
    return require_in_play(scope, inference.check(scope, node, CREATURE), node.span)


def require_in_play(scope: Scope, value: ir.Expr, span: Span) -> ir.Expr:
    """Report a declared creature's name used where a creature at the table is needed."""
    shape = lookup.named_shape(scope, value)
    if shape is None or not shape.is_creature:
        return value
    if scope.expects_refusal:
        return scope.call(value.type, "named", constant(shape.name), span=span)
    here = [c.name for c in scope.checker.present.values() if c.shape is shape]
    if len(here) < 2 and (one := unknown.completed(scope, nodes.Name(span, shape.name), CREATURE)):
        return one
    hint = f"Did you mean {listing(here)}?" if here else f"Bring one in with `add {span.text}`."
    hint = hint if scope.in_command else "Name a role, or bring one in with `summon`."
    return scope.report(span, f"Nobody called `{shape.name}` is at the table.", hint)


def _omitted(scope: Scope, event: EventDef, slot: SlotDef, span: Span) -> ir.Expr:
    ruleset, word = scope.ruleset, slot.preposition
    own = {"by": scope.me() if scope.has_holder else None, "with": scope.this()}.get(word or "")
    if scope.shape and own and fits(ruleset, own.type, slot.type):
        return own
    is_optional = slot.type.tag == "optional"
    by_name = [name for name, _ in scope.roles if word and name == slot.key]
    by_word = [name for name, preposition in scope.roles if word and preposition == word]
    for name in by_word + by_name if word == "by" else by_name + by_word:
        value = inference.bare_name(scope, nodes.Name(span, name), None)
        suits = fits if is_optional else may_fit
        if suits(ruleset, value.type, slot.type):
            return convert(scope, value, slot.type, span)
    by_creature = word == "by" and fits(ruleset, CREATURE, slot.type)
    if scope.in_command and by_creature and not slot.has_default:
        if not is_optional:
            acting = scope.call(CREATURE, "acting", constant(event.name), span=span)
            return ir.Call(CREATURE, "assume", (acting,))
        if event.is_action:
            return ir.Call(slot.type, "assume", (ir.Call(slot.type, "active", ()),))
    if slot.has_default or is_optional:
        return constant(OMITTED if slot.has_default else None)
    phrase = f"{word or ''} {slot.name.upper()}".strip()
    message = f"`{event.name}` needs `{phrase}`."
    if scope.expects_refusal:
        return scope.call(slot.type, "refuse", constant(message), span=span)
    return scope.report(span, message, f"Write `{event.usage()}`.")


def attempt(scope: Scope, node: nodes.Attempt) -> ir.Expr:
    subject = creature_in_play(scope, node.subject)
    outcome = fire(scope, node.event, subject, is_rehearsal=node.verb in ("can", "cannot"))
    if outcome is ir.MISTAKE or node.verb == "can":
        return outcome
    if node.verb == "cannot":
        return ir.Not(YES_NO, outcome)
    event = scope.ruleset.events[outcome.type.name]
    passed = members.event_member(scope, outcome, event, nodes.Name(node.span, "passed"))
    if passed is None:
        hint = "Give the event a line such as `define passed = roll >= needed`."
        return scope.report(node.event.event.span, f"`{event.name}` has no `passed`.", hint)
    passed = convert(scope, passed, YES_NO, node.span)
    return passed if node.verb == "passes" else ir.Not(YES_NO, passed)
