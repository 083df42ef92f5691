"""Checking what is typed at the table. A command becomes a function, just as a rule does."""

from __future__ import annotations

import attrs

from ccdsl.check.expressions import comparisons, firing, groups, inference, lookup, members
from ccdsl.check.scope import FIRES, RESERVED, Scope, constant
from ccdsl.check.statements import assignments, blocks, choices, deferred, giving
from ccdsl.model import ir
from ccdsl.model.ruleset import SlotDef
from ccdsl.model.types import NUMBER, TEXT, UNKNOWN, YES_NO
from ccdsl.names import listing
from ccdsl.syntax import nodes
from ccdsl.syntax.usage import usage_hint

_READ_ONLY = ("show", "show for players", "log", "help", "why not")
# The prepositions of each command's roles. These commands parse as actions do.
_ROLES = {"bench": [None], "unbench": [None], "rename": [None, "to"]}


def directed(scope: Scope, node: nodes.Directed, code: ir.Code) -> ir.Code:
    if not scope.in_command and (node.overrules or node.anyway):
        scope.report(node.span, "Only the GM can overrule, and only at the table.", "Leave it out.")
    overrules = ir.Items(UNKNOWN, tuple(_overrule(scope, each) for each in node.overrules))
    answers = choices.answers(scope, node.answers)
    # A thing that the command names may be lent for it, and then its choices are in play too.
    named = tuple(part.type.name for part in ir.parts_of(tuple(code)) if ir.is_a_name(part))
    arguments = (answers, overrules, constant(node.anyway), constant(named))
    return [ir.do(node.span, "direct", *arguments), *code]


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
        return members.no_such_member(scope, event, target.name)
    seen = set()
    while isinstance(entry, SlotDef) and entry.is_copy and entry not in seen:
        seen.add(entry)
        [(event, entry)] = entry.reports  # Overrule the value that it is a copy of.
    if isinstance(entry, SlotDef) and entry.reports and not entry.is_copy:
        sources = listing(dict.fromkeys(f"`{of.name}.{slot.name}`" for of, slot in entry.reports))
        message = f"`{target.span.text}` only reports what is over by then."
        return scope.report(target.span, message, f"Overrule {sources}.")
    operator, value = assignments.contribution(scope, node, entry.type)
    return ir.Items(UNKNOWN, (constant(event.key), constant(entry.key), constant(operator), value))


def add(scope: Scope, node: nodes.Add) -> ir.Code:
    first, last = node.count, node.creature
    word = first.name if isinstance(first, nodes.Var) and isinstance(last, nodes.Var) else None
    if word and not lookup.variable(scope.trial(), word):
        span = word.span.to(last.span)  # One name of two words.
        node = nodes.Add(node.span, None, None, nodes.Var(span, nodes.Name(span, span.text)))
    count = inference.check(scope, node.count, NUMBER) if node.count else constant(1, NUMBER)
    model = giving.newcomer(scope, node.creature, is_counted=node.count is not None)
    if node.name and node.name.key in RESERVED:
        message = f"`{node.name.text}` already has a meaning of its own."
        scope.report(node.name.span, message, "Pick another name.")
    if model.type.tag == "thing":
        shape = scope.ruleset.shapes[model.type.name]
        stem = node.name.key if node.name else shape.key
        scope.checker.expected.update({stem: shape, f"{stem}#": shape})
    times = ir.Call(UNKNOWN, "room_for", (count,))
    models = ir.Each(UNKNOWN, scope.checker.unique("time"), times, None, model)
    return [ir.do(node.span, "add", models, constant(node.name and node.name.text))]


def expect(scope: Scope, node: nodes.Expect) -> ir.Code:
    test = node.condition
    parts = test.operands if isinstance(test, nodes.Logic) and test.operator == "and" else (test,)
    return [code for part in parts for code in _expect_one(scope, part)]


def _expect_one(scope: Scope, test: nodes.Expr) -> ir.Code:
    if not isinstance(test, nodes.Compare) or test.operator in ("has", "in"):
        return [ir.do(test.span, "expect", inference.check(scope, test, YES_NO), constant(()))]
    code: ir.Code = []
    held, seen = [], []
    for value, side in zip(comparisons.sides(scope, test), (test.left, test.right), strict=True):
        if not isinstance(value, ir.Const):
            code.append(ir.Store(side.span, local := scope.temporary(value.type), value))
            value = local
            seen.append(ir.Items(UNKNOWN, (constant(side.span.text), value)))
        held.append(value)
    outcome = comparisons.relate(scope, test, *held)
    return [*code, ir.do(test.span, "expect", outcome, ir.Items(UNKNOWN, tuple(seen)))]


def expect_refused(scope: Scope, node: nodes.ExpectRefused) -> ir.Code:
    if scope.expects_refusal:
        message = "This is already expected to be refused."
        return scope.reject(node.span, message, "Say so only once.")
    scope = attrs.evolve(scope, expects_refusal=True)
    return [ir.Refused(node.span, blocks.block(scope, (node.command,)))]


def _creature(scope: Scope, node: nodes.Expr | None) -> ir.Expr:
    return constant(None) if node is None else firing.creature_in_play(scope, node)


def always(scope: Scope, node: nodes.Always) -> ir.Code:
    choices.require_declared(scope.checker, [answer.name for answer in node.answers])
    answers = choices.answers(scope, node.answers)
    return [ir.do(node.span, "always", answers, _creature(scope, node.creature))]


def ask_again(scope: Scope, node: nodes.AskAgain) -> ir.Code:
    names = constant(tuple(name.key for name in node.names))
    return [ir.do(node.span, "ask_again", names, _creature(scope, node.creature))]


def real_dice(scope: Scope, node: nodes.RealDice) -> ir.Code:
    creatures = groups.members(scope, nodes.ListOf(node.span, node.creatures))
    return [ir.do(node.span, "real_dice", constant(node.on), creatures)]


def ask_table(scope: Scope, node: nodes.Odds | nodes.Why | nodes.Housekeeping) -> ir.Code:
    """Pass `odds`, `why` or `show` inside a block to the table, with the block's variables."""
    if isinstance(node, nodes.Housekeeping) and node.word not in _READ_ONLY:
        hint = "Put it on a line of its own, outside the block."
        scope.report(node.span, f"`{node.word}` cannot be part of another command.", hint)
    names = {key: value for frame in scope.frames for key, value in frame.items()}
    types = constant(tuple((key, value.type) for key, value in names.items()))
    values = ir.Items(UNKNOWN, tuple(names.values()))
    return [ir.do(node.span, "ask_table", constant(node), types, values)]


def changes_roster(scope: Scope, node: nodes.Fire) -> bool:
    """A pack's own event of the same name comes first."""
    key = node.event.key
    return scope.in_command and key in _ROLES and key not in scope.ruleset.events


def change_roster(scope: Scope, node: nodes.Fire) -> ir.Code:
    word = node.event.key
    prepositions = [role.preposition and role.preposition.key for role in node.roles]
    if prepositions != _ROLES[word] or node.alias:
        return scope.reject(node.span, f"This is not how `{word}` is written.", usage_hint(word))
    creature = _creature(scope, node.roles[0].value)
    scope.does(FIRES, node.span)
    if word != "rename":
        return [scope.do(node.span, word, creature)]
    written = node.roles[1].value
    name = inference.as_name(written)
    if name is None:
        return scope.reject(written.span, "This is not a name.", f'Write `"{written.span.text}"`.')
    if name.key in (*lookup.BUILT_IN_NAMES, *scope.checker.variables, "anyone"):
        message = f"`{name.text}` already has a meaning of its own."
        scope.report(name.span, message, "Pick another name.")
    return [scope.do(node.span, "rename", creature, constant(name.text))]


def delay(scope: Scope, node: nodes.Delay) -> ir.Code:
    return scope.act(FIRES, node.span, "delay", _creature(scope, node.other))


def tag(scope: Scope, node: nodes.Tag) -> ir.Code:
    creature, label = _creature(scope, node.party), inference.check(scope, node.label, TEXT)
    lasting = deferred.lasting(scope, node.lasting)
    return scope.act(FIRES, node.span, "tag", creature, label, lasting, constant(scope.is_secret))


def untag(scope: Scope, node: nodes.Untag) -> ir.Code:
    creature, label = _creature(scope, node.party), inference.check(scope, node.label, TEXT)
    return scope.act(FIRES, node.span, "untag", creature, label)
