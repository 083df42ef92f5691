"""Checking a whole set of packs, from merged declarations to a ruleset and its functions.

The passes are: declare every name; check values, defines and event bodies; check rules; check
tactics; build the indexes that the engine uses; audit the result. Declarations may refer to each
other in any order, so declaring one only registers a callback in `Checker.pending`, which runs
when its type is first needed. An error yields `ir.MISTAKE`, whose type fits every other, so
checking goes on and one mistake gives one message.
"""

from __future__ import annotations

import attrs

from ccdsl.check.audits import spending
from ccdsl.check.audits.rivals import rival_rules
from ccdsl.check.audits.warnings import warnings
from ccdsl.check.declarations import contents, events, field_bounds, rules, shapes, values
from ccdsl.check.declarations.formerly import former_names
from ccdsl.check.dispatch import new_checker
from ccdsl.check.expressions import inference
from ccdsl.check.reads import Reads, self_using_shapes
from ccdsl.check.reporting import in_order, not_caused_by
from ccdsl.check.scope import ROLLS, Checker, Scope
from ccdsl.check.statements import blocks, choices, deferred
from ccdsl.errors import Diagnostic, Error, Span
from ccdsl.model import ir
from ccdsl.model.ruleset import HEALTH, SECONDS, Entry, RuleDef, Ruleset, Shape
from ccdsl.model.types import CREATURE_KIND, NUMBER, SCENERY_KIND, UNKNOWN, enum_of
from ccdsl.packs.declared import ROUND_LENGTH, TURN_ORDER, Key, Merged
from ccdsl.packs.hiding import typed_over_games
from ccdsl.packs.loading import Sources, parsed
from ccdsl.packs.merge import merge
from ccdsl.syntax import nodes


@attrs.frozen
class Checked:
    """If there are `diagnostics`, the other fields may be incomplete."""

    ruleset: Ruleset
    functions: list[ir.AnyFunction]
    merged: Merged
    diagnostics: list[Diagnostic]
    warnings: list[Diagnostic]
    references: list[tuple[Span, Entry]]
    excused: list[Diagnostic]  # Errors that are tolerated because the text comes from a save.
    outliner: shapes.Outliner  # With its checker, it lets `revising` carry on from here.


def check_packs(sources: Sources) -> Checked:
    """Check packs together, or raise an `Error` that lists every mistake in them."""
    checked = examine(sources)
    if checked.diagnostics:
        raise Error(*checked.diagnostics)
    return checked


def examine(sources: Sources) -> Checked:
    """Check packs together, and return a partial result if they have errors."""
    checked = _examine(sources, set())
    if not any(each.span and checked.ruleset.in_game(each.span) for each in checked.diagnostics):
        return checked
    # A typed thing replaces the game's, but only hides it if the game's rules cannot use it.
    hidden = typed_over_games(sources.files)
    if not hidden or (best := _examine(sources, hidden)).diagnostics:
        return checked
    for key in sorted(hidden) if len(hidden) > 1 else ():
        if not (attempt := _examine(sources, hidden - {key})).diagnostics:
            best, hidden = attempt, hidden - {key}
    return best


def _examine(sources: Sources, also_hidden: set[Key]) -> Checked:
    merged, checker = merge(sources.files, also_hidden), new_checker(Ruleset())
    outliner = shapes.new_outliner(checker, merged)
    try:
        checker.ruleset.former = former_names(checker, merged, sources.files)
        outlines = outliner.outline_all(outliner.declared)
        check_declarations(checker, merged, outlines)
        conclude(checker, outlines)
    except Error as error:
        checker.diagnostics += error.diagnostics
    rivals = list(rival_rules(checker.functions, sources.files))
    checker.diagnostics += [each for each in rivals if each.severity == "error"]
    unread = [mistake for file in sources.files for mistake in parsed(file.source)[1]]
    later = not_caused_by([*unread, *merged.diagnostics], checker.diagnostics)
    mistakes = in_order([*unread, *not_caused_by(unread, merged.diagnostics), *later])
    saved = {file.source for file in sources.files if file.saved}
    excused = [m for m in mistakes if m.is_playable and m.span and m.span.source in saved]
    mistakes = [mistake for mistake in mistakes if mistake not in excused]
    cautions = [each for each in rivals if each.severity == "warning"]
    cautions = [] if mistakes else in_order(cautions + warnings(checker, merged))
    return Checked(
        checker.ruleset,
        checker.functions,
        merged,
        mistakes,
        cautions,
        checker.references,
        excused,
        outliner,
    )


def check_declarations(checker: Checker, merged: Merged, outlines: list[shapes.Outline]) -> None:
    """Run the passes that look at one declaration at a time."""
    _declare(checker, merged, outlines)
    _finish_pending(checker)
    contents.check_contents(checker, outlines)
    _check_rules(checker, merged, outlines)
    for outline in outlines:  # Tactics answer choices, so every choice must be declared first.
        _check_tactics(checker, outline)
    choices.require_declared(checker, checker.chosen)
    values.check_reset_events(checker)


def conclude(checker: Checker, outlines: list[shapes.Outline]) -> None:
    """Run the passes that look at the whole ruleset. Only the outlined shapes may be changed."""
    for outline in outlines:
        _index_shape(outline.shape)
    _index(checker)
    spending.check_modifiers(checker)


def _declare(checker: Checker, merged: Merged, outlines: list[shapes.Outline]) -> None:
    ruleset = checker.ruleset
    for declared in merged.each("enum"):
        enum = declared.node
        assert isinstance(enum, nodes.Enum)
        ruleset.enums[enum.name.key] = enum_of(enum.name.text, (value.key for value in enum.values))
        ruleset.enum_values.update({value.key: value.text for value in enum.values})
    memories = events.remembered_results(each.node for each in merged.each("event"))
    for declared in (*merged.declared.values(), *(old for old, _ in merged.retired.values())):
        match declared.node:
            case nodes.Event() as event:
                events.declare_event(checker, event, memories=memories.get(event.name.key, ()))
            case nodes.Define() as define:
                scope = Scope(checker, f"define {define.name.text}", stage="define")
                ruleset.defines[define.name.key] = values.declare_define(scope, define, ())
            case nodes.Table() as table:
                values.declare_table(checker, table)
            case nodes.Option():
                values.declare_option(checker, declared)
            case nodes.Rule() as rule:
                ruleset.rule_state[rule.name.key] = {
                    member.name.key: values.declare_shared(checker, _label(rule), member)
                    for member in rule.members
                    if isinstance(member, nodes.State)
                }
    for outline in outlines:
        shapes.declare_members(checker, outline)
    for fallback in merged.fallbacks:
        scope = Scope(checker, "creature", ruleset.shapes[CREATURE_KIND], stage="define")
        ruleset.fallbacks[fallback.name.key] = values.declare_define(scope, fallback, (ir.THIS,))


def _finish_pending(checker: Checker) -> None:
    while checker.pending:
        for entry in list(checker.pending):
            with checker.within_depth(entry.span):
                checker.resolved(entry)


def _check_rules(checker: Checker, merged: Merged, outlines: list[shapes.Outline]) -> None:
    ruleset = checker.ruleset
    for rule in merged.each("rule"):
        ruleset.rules += _rules_of(checker, None, rule.node)
    for outline in outlines:
        shape = outline.shape
        # Rules for every `thing` may need a holder, which scenery lacks.
        shape.rules = (
            list(outline.parent.rules) if outline.parent and shape.id != SCENERY_KIND else []
        )
        for member in outline.members:
            shape.rules += _rules_of(checker, shape, member)
    if declared := merged.declared.get(TURN_ORDER):
        assert isinstance(declared.node, nodes.TurnOrder)
        _check_turn_order(checker, declared.node)
    if declared := merged.declared.get(ROUND_LENGTH):
        assert isinstance(declared.node, nodes.RoundLength)
        _check_round_length(checker, declared.node.length)
    _finish_pending(checker)


def _label(rule: nodes.Rule) -> str:
    return f'rule "{rule.name.text}"'


def _rules_of(checker: Checker, shape: Shape | None, node: nodes.Declaration) -> list[RuleDef]:
    if shape and isinstance(node, nodes.Handler):
        return rules.check_handler(Scope(checker, shape.name, shape), "", node)
    if not isinstance(node, nodes.Rule):
        return []
    scope = Scope(checker, _label(node), shape)
    if shape is None:
        scope.rule_state = checker.ruleset.rule_state[node.name.key]
    handlers = (member for member in node.members if isinstance(member, nodes.Handler))
    name, text = node.name.text, events.plain_text(node.text)
    return [rule for h in handlers for rule in rules.check_handler(scope, name, h, text)]


def _check_turn_order(checker: Checker, node: nodes.TurnOrder) -> None:
    scope = Scope(checker, "turn order", checker.ruleset.shapes[CREATURE_KIND], stage="define")
    scope.frames[0]["it"] = scope.this()
    keys = []
    for highest_first, key in node.keys:
        value = inference.check(scope, key, NUMBER)
        keys.append(ir.Call(NUMBER, "negate", (value,)) if highest_first else value)
    scope.must_be_pure("The turn order", ROLLS)
    rank = ir.Items(UNKNOWN, tuple(keys))
    checker.ruleset.turn_order = scope.function("turn order", node.span, (ir.THIS,), rank)


def _check_round_length(checker: Checker, length: nodes.Duration) -> None:
    scope = Scope(checker, "round length", stage="define")
    if length.unit not in SECONDS:
        hint = "Write it like `round length: 6 seconds`."
        scope.report(length.span, "A round's length is in time on the clock.", hint)
        return
    seconds = deferred.seconds(scope, length)
    scope.must_be_pure("The round length")
    checker.ruleset.round_length = scope.function("the round length", length.span, (), seconds)


def _check_tactics(checker: Checker, outline: shapes.Outline) -> None:
    shape = outline.shape
    if parent := outline.parent:
        shape.tactics, shape.tactics_text = parent.tactics, parent.tactics_text
    for member in outline.members:
        if isinstance(member, nodes.Tactics):
            scope = Scope(checker, f"tactics of {shape.name}", shape, stage="tactics")
            body = blocks.block(scope, member.body)
            scope.nests = False  # Its statements are commands, so they add no call depth.
            shape.tactics = scope.function(checker.unique("tactics"), member.span, (ir.THIS,), body)
            shape.tactics_text = member.span.text


def _index_shape(shape: Shape) -> None:
    for rule in shape.rules:
        if rule.anchor:
            shape.anchored.setdefault((rule.stage, *rule.anchor), []).append(rule)
    for key, field in shape.fields.items():
        for occasion in field.resets_on:
            shape.resetting.setdefault(occasion, []).append(key)


def _index(checker: Checker) -> None:
    ruleset = checker.ruleset
    ruleset.stages, ruleset.resetting = {}, set()
    ruleset.choices, ruleset.blocks = checker.choices, checker.blocks
    ruleset.tracked_events, ruleset.reassigned = checker.tracked_events, checker.reassigned
    ruleset.uses = frozenset(checker.limited_rules)
    reads = Reads(ruleset, checker.functions)
    ruleset.health_fields, ruleset.unsettled = reads.fields_behind(HEALTH), reads.unsettled_shapes()
    ruleset.self_using = self_using_shapes(ruleset, checker.functions)
    for rule in ruleset.all_rules():
        anchors = {*ruleset.stages.get(rule.stage, ()), *(rule.anchor[1:] if rule.anchor else ())}
        ruleset.stages[rule.stage] = tuple(sorted(anchors))
    for shape in ruleset.shapes.values():
        ruleset.resetting.update(shape.resetting)
    ruleset.resetting.update(*(shared.resets_on for shared in ruleset.shared.values()))
    field_bounds.index(checker, reads)
