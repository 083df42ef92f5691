"""A command's trace as a tree of text. It is kept in the history, so `why` outlasts the evening."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import attrs

from ccdsl.check.model import RuleDef
from ccdsl.engine.collections import wording
from ccdsl.engine.things import Thing
from ccdsl.engine.trace import Step
from ccdsl.errors import Span
from ccdsl.table import timing
from ccdsl.table.narration import change_text, line_of, operation_text
from ccdsl.table.outcome import Line

_MOST_LINES = 1000
_MOST_NOTES = 8
_WIDEST = 400


@attrs.define
class Explanation:
    """`verdicts` says, by a rule's place, how it fared; `stages` says when each stage came up."""

    command: str
    tree: list[Line] = attrs.Factory(list)
    verdicts: dict[str, list[str]] = attrs.Factory(dict)
    stages: dict[str, list[str]] = attrs.Factory(dict)

    def to_data(self) -> Any:
        return [self.command, [(t, t.style) for t in self.tree], self.verdicts, self.stages]

    @classmethod
    def from_data(cls, data: Any) -> Explanation:
        command, tree, *notes = data
        verdicts, stages = ({k: list(map(str, v)) for k, v in each.items()} for each in notes)
        return cls(str(command), [Line.from_data(line) for line in tree], verdicts, stages)


def place(span: Span) -> str:
    return f"{span.source.name}:{span.line}"


def header(rule: RuleDef) -> str:
    return " ".join(rule.header.text.split("\n")[0].split()).rstrip(":")


@lru_cache(maxsize=4096)
def rule_key(rule: RuleDef) -> str:
    """Identify a rule in a way that a save can keep, and that moving its lines does not change."""
    return f"{rule.owner} {rule.name} {rule.stage} {header(rule)}"


@lru_cache(maxsize=4096)
def _cited(rule: RuleDef) -> str:
    return f"{header(rule)}  [{place(rule.header)}]"


def rule_title(rule: RuleDef) -> str:
    return f'rule "{rule.name}": {header(rule)}' if rule.name else header(rule)


def _rule_text(rule: RuleDef, this: Thing | None) -> str:
    names = [timing.held_name(this)] if this else []
    names += [f'rule "{rule.name}"'] * bool(rule.name)
    return f"{', '.join(names) or 'a rule'}: {_cited(rule)}"


def _event_text(step: Step) -> str:
    event, values = step.facts["event"], step.facts["values"]
    roles = [(role, values[role.index]) for role in event.roles]
    given = [(role, value) for role, value in roles if value is not None and value is not ...]
    words = [f"{role.preposition or ''} {wording(value)}".strip() for role, value in given]
    return " ".join([event.name, *words])


def _line(step: Step) -> Line | None:
    facts = step.facts
    match step.kind:
        case "event":
            slots = [slot for slot in facts["event"].slots.values() if slot.form != "role"]
            results = ", ".join(f"{s.name} {wording(facts['values'][s.index])}" for s in slots)
            ending = results if facts["happened"] else "did not finish"
            text = _event_text(step) + (f" ({ending})" if ending else "")
            return Line(f"{text[:_WIDEST]}  [{_declared(facts['event'])}]", "heading")
        case "rule":
            return Line(_rule_text(facts["rule"], facts["this"]), "note")
        case "modifier":
            turn = ("first: ", "", "last: ")[facts["position"]]
            change = operation_text(facts["operator"], facts["value"])
            return Line(f"{turn}{facts['name']} {change}")
        case "field" if any(child.kind == "rule" for child in step.children):
            read = f"{timing.held_name(facts['thing'])}: {facts['key']} reads as"
            return Line(f"{read} {wording(facts['value'])}, from {wording(facts['stored'])}")
        case "change":
            return Line(change_text(step))
        case "timer":
            return Line(f"timer {facts['timer'].number}: {timing.subject(facts['timer'])}", "note")
        case "say":
            return Line(f'"{facts["text"][:_WIDEST]}"', "quiet")
    return line_of(step)


@lru_cache(maxsize=4096)
def _declared(event: Any) -> str:
    return place(event.span)


def tree(root: Step) -> list[Line]:
    lines: list[Line] = []
    waiting = [(step, 0) for step in reversed(root.children)]
    while waiting and len(lines) < _MOST_LINES:
        step, depth = waiting.pop()
        if line := _line(step):
            lines.append(Line("  " * depth + line, line.style))
        waiting += [(child, depth + bool(line)) for child in reversed(step.children)]
    if waiting:
        lines.append(Line(f"(Only the first {_MOST_LINES:,} steps are kept.)", "quiet"))
    return lines


def _note(notes: dict[str, list[str]], key: str, text: str) -> None:
    kept = notes.setdefault(key, [])
    if len(kept) < _MOST_NOTES and text not in kept:
        kept.append(text[:_WIDEST])


def explain(command: str, root: Step, refusal: str | None = None) -> Explanation:
    result = Explanation(command, tree(root))
    if refusal:
        result.tree.append(Line(f"Refused: {refusal}", "warning"))
    for step in root.walk():
        facts = step.facts
        match step.kind:
            case "rule" | "passed over":
                whose = (
                    f" for {facts['this'].me.name}" if facts["this"] and facts["this"].me else ""
                )
                verdict = f"It did fire{whose}."
                if step.kind != "rule":
                    verdict = f"It did not fire{whose}, because {facts['reason']}."
                _note(result.verdicts, rule_key(facts["rule"]), verdict)
            case "event" if len(result.stages.get(facts["event"].key, ())) < _MOST_NOTES:
                stopped = "" if facts["happened"] else " (which did not finish)"
                _note(result.stages, facts["event"].key, f"`{_event_text(step)}`{stopped}")
            case "change" | "field":
                whose = f"{timing.held_name(facts['thing'])}'s `{facts['key']}`"
                _note(result.stages, f"{step.kind} {facts['key']}", whose)
            case "turn":
                _note(result.stages, "start turn", f"the start of {facts['creature'].name}'s turn")
    return result
