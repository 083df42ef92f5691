"""`why`, `why all`, `why VALUE` and `why not RULE`."""

from __future__ import annotations

import textwrap

from ccdsl.engine.bookkeeping import DORMANT, STATED
from ccdsl.engine.game import Game
from ccdsl.engine.stages import is_dormant
from ccdsl.engine.things import Thing
from ccdsl.engine.values.texts import wording
from ccdsl.errors import mistake
from ccdsl.model.ruleset import RuleDef
from ccdsl.names import listing, name_key, suggest
from ccdsl.saves.history import Explanation
from ccdsl.syntax import nodes
from ccdsl.table import sheets
from ccdsl.table.commands import Call
from ccdsl.table.outcome import Outcome
from ccdsl.table.telling.explanation import cited, cited_rule, explain, rule_key, tree
from ccdsl.text_layout import Line, wrapped

_COMMANDS_SEARCHED = 200
_LONGEST_COMMAND = 48
_EVENT_STAGES = ("forbid", "modify", "before", "instead of", "on")


def _last(call: Call) -> Explanation | None:
    """Explain the command just refused or now waiting, or else the last one in the history."""
    store = call.play.store
    standing = store.entry(store.position).explanation if store.position else None
    return call.table.runner.unrecorded or standing


def why(call: Call) -> Outcome:
    if isinstance(call.node, nodes.Why) and call.node.value is not None:
        return Outcome(_why_value(call, call.node.value))
    if (last := _last(call)) is None:
        return Outcome([Line("Nothing has happened yet.", "quiet")])
    is_short = call.word == "why" and bool(last.deciding)
    steps = [Line(f"  {line}", line.style) for line in (last.deciding if is_short else last.tree)]
    steps += [Line("`why all` has every step.", "quiet")] * is_short
    return Outcome([*(Line(line, "heading") for line in last.command.split("\n")), *steps])


def _why_value(call: Call, node: nodes.Expr) -> list[Line]:
    value, root = call.evaluate(node)
    steps = tree(root, passed_over=True) or [Line("Nothing modifies it.", "quiet")]
    steps += _origin(call, node) if isinstance(node, nodes.Attr) else []
    title = Line(f"{node.span.text} is {wording(value)}", "heading")
    return [title, *(Line(f"  {line}", line.style) for line in steps)]


def _origin(call: Call, node: nodes.Attr) -> list[Line]:
    """Say where a member is worked out, or which command last wrote it."""
    play, key = call.play, node.name.key
    owner = call.evaluate(node.owner)[0]
    if not isinstance(owner, Thing):
        return []
    if define := owner.shape.defines.get(key):
        return [Line(cited(define.span), "quiet")]
    if shared := owner.shape.shared.get(key):
        owner, key = play.game.world, shared.slot
    if (owner.id, key) in play.uncommitted:
        return [Line("It was last changed by the command that is waiting.")]
    if not owner.id:  # It stands for a pack's declaration, which no command writes to.
        return []
    for number in range(play.store.position, 0, -1)[:_COMMANDS_SEARCHED]:
        entry = play.store.entry(number)
        is_new = owner.id in entry.delta.born
        if is_new or any(write[:2] == (owner.id, key) for write in entry.delta.writes):
            verb = "set" if is_new else "last changed"
            command = textwrap.shorten(entry.text, _LONGEST_COMMAND, placeholder=" ...")
            lines = [Line(f"It was {verb} by command {number}: {command}")]
            field = owner.shape.fields.get(key)
            if is_new and field and field.function and key not in STATED.of(owner):
                lines.append(Line(cited(field.span), "quiet"))
            return lines
    return []


def why_not(call: Call) -> Outcome:
    rules = _rules_named(call)
    last = _last(call) or Explanation("")
    lines = [Line(f"In `{last.command.splitlines()[0]}`:", "heading")] if last.command else []
    for rule in rules:
        lines.append(Line(f"  {cited_rule(rule)}", "note"))
        for verdict in last.verdicts.get(rule_key(rule)) or _absence(call, rule, last):
            lines += wrapped(verdict, "    ")
    return Outcome(lines)


def _rules_named(call: Call) -> list[RuleDef]:
    ruleset, key = call.play.game.ruleset, name_key(call.argument)
    rules = [rule for rule in ruleset.all_rules() if name_key(rule.name) == key]
    held = {thing.shape for one in call.play.game.creatures() for thing in one.family()}
    inner = ruleset.inner_things.get(key, [])
    inner = [shape for shape in inner if shape in held] or inner
    for shape in (*ruleset.things.get(key, ()), *inner):
        rules += [rule for rule in shape.rules if rule.owner == shape.id]
    choices = [choice.span for choice in ruleset.choices.get(key, ())]
    rules = rules or [
        r for r in ruleset.all_rules() if any(span.starts_in(r.span) for span in choices)
    ]
    if rules:
        return list(dict.fromkeys(rules))
    if choices:
        message = f"`{call.argument}` is a choice within an event, not within a rule."
        raise mistake(message, f"`help {call.argument}` finds it, and `why` the events.", call.span)
    if key in ruleset.things:
        raise mistake(f"`{call.argument}` has no rules of its own.", None, call.span)
    names = call.table.names()
    hint = suggest(call.argument, [*names["rule"], *names["thing"]], "`help rules` lists them.")
    raise mistake(f"There is no rule called `{call.argument}`.", hint, call.span)


def _holders(game: Game, rule: RuleDef) -> list[Thing]:
    everyone = (*game.creatures(), *game.scenery())
    return [one for one in everyone if any(rule in each.shape.rules for each in one.family())]


def _absence(call: Call, rule: RuleDef, last: Explanation) -> list[str]:
    """Say why a rule was not even tried."""
    game = call.play.game
    holders = _holders(game, rule)
    owner = game.ruleset.shapes[rule.owner].name if rule.owner else ""
    if owner and not holders:
        return [f"Nobody at the table is or has {owner}."]
    copies = [each for one in holders for each in one.family() if rule in each.shape.rules]
    if copies and all(is_dormant((rule, each)) for each in copies):
        return [f"{each.held_name} is {DORMANT.of(each)}." for each in copies]
    stage, _, subject = rule.stage.rpartition(" ")
    if stage == "field":
        with call.play.aside() as root:
            for holder in (*game.creatures(), *game.scenery()):
                for thing in holder.family():
                    sheets.reading(game, thing, subject)
        now = explain("", root).verdicts.get(rule_key(rule), [])
        return [f"Nothing read a `{subject}` that it modifies.", *(f"Now: {each}" for each in now)]
    happened = last.stages.get(subject if stage in _EVENT_STAGES else rule.stage)
    if not happened:
        return [_never(stage, subject)]
    seen = f"There was {listing(happened, 'and')}"
    if rule.anchor is None or any(each.endswith("finish)") for each in happened):
        return [f"{seen}, but this rule's moment in it never came."]
    whose = listing(
        one.name + (f"'s {owner}" if rule.anchor[0] == "this" and one.me else "") for one in holders
    )
    return [f"{seen}, but this rule concerns only {whose}{_role(game, rule)}."]


def _never(stage: str, subject: str) -> str:
    if stage in _EVENT_STAGES:
        return f"There was no `{subject}`."
    if stage == "change":
        return f"No `{subject}` changed."
    return f"No {subject} {stage}ed." if stage else "Not enough time passed."


def _role(game: Game, rule: RuleDef) -> str:
    stage, _, subject = rule.stage.rpartition(" ")
    if stage not in _EVENT_STAGES or rule.anchor is None:
        return ""
    slots = game.ruleset.events[subject].slots.values()
    return "".join(f", as its `{slot.name}`" for slot in slots if slot.index == rule.anchor[1])
