"""Turning a command's trace into the lines, values and events that tell what it did."""

from __future__ import annotations

from typing import Any, TypeGuard

import attrs

from ccdsl import dice
from ccdsl.dice.parts import pools_in
from ccdsl.engine.chance import Question
from ccdsl.engine.things import Thing
from ccdsl.engine.trace import Step
from ccdsl.engine.values.texts import spaced, wording
from ccdsl.names import counted, listing
from ccdsl.table.outcome import Outcome
from ccdsl.table.plain_data import answer_text, plain
from ccdsl.table.telling import timing
from ccdsl.table.telling.audience import Audience
from ccdsl.table.telling.for_players import lines_for_players
from ccdsl.text_layout import Line, Style

Told = set[tuple[int, str]]  # A step's place in its command, and which part of it has been told.

_REPORTED = {
    *("say", "note", "roll", "add", "remove", "give", "take", "change", "shared", "choice"),
    *("forbidden", "start", "finish", "round", "turn", "wait", "option", "decided"),
    *("hide", "reveal", "bench", "unbench", "rename"),
}
_WORKINGS = ("quoted", "was dead")  # Facts that only narration needs.
# The steps whose line is only their facts, filled into a template.
_TEMPLATES: dict[str, tuple[str, Style]] = {
    "say": ("{text}", "plain"),
    "print": ("{text}", "value"),
    "note": ("Note: {text}", "note"),
    "start": ("The encounter starts", "heading"),
    "finish": ("The encounter is over", "heading"),
    "round": ("Round {number}", "heading"),
    "add": ("{creature.name} joins", "plain"),
    "remove": ("{creature.name} leaves", "plain"),
    "bench": ("{creature.name} goes to the bench", "plain"),
    "unbench": ("{creature.name} comes back from the bench", "plain"),
    "rename": ("{old} is now called {new}", "plain"),
    "gain": ("{holder.name} gains {amount} {name}, and has {now}", "plain"),
    "loss": ("{holder.name} loses {amount} {name}, and has {now}", "plain"),
    "scenery": ("The scene gains {thing.name}", "plain"),
    "cleared away": ("The scene loses {thing.name}", "plain"),
    "hide": ("{thing.held_name} is hidden from the players", "note"),
    "reveal": ("{thing.held_name} is revealed", "plain"),
    "kept": ("{holder.name} already has {thing.name}", "plain"),
    "forbidden": ("{reason}", "warning"),
    "ignored": ("The GM allows it anyway: {reason}", "note"),
    "refused": ("Refused, as expected: {reason}", "note"),
    "reused": ("Using the dice typed before the refusal: {answer}", "quiet"),
    "unused": ("`{name}` did not come up, so it changed nothing", "warning"),
    "own tactics": ("{creature.name} has new tactics", "note"),
    "usual tactics": ("{creature.name} goes back to the usual tactics", "note"),
    "no tactics": ("{creature.name} has no tactics, so this turn is yours to play", "warning"),
    "tactics refused": ("{creature.name} does no more: {reason}", "quiet"),
    "stalled": ("Nobody has won in {rounds} rounds, so `auto` stops here", "warning"),
    "auto off": ("Auto is off: every turn is yours to play and to pass", "note"),
    "auto next": ("A turn now passes as soon as there is nothing left to do in it", "note"),
    "cut short": ("(The rest of this command is too long to narrate.)", "warning"),
}


def narrate(root: Step, told: Told | None = None, is_setting: bool = False) -> Outcome:
    """Tell the steps that are not yet in `told`, and add them to it.

    Changes of fields are left to the rules' own `say`. With `is_setting`, those that the command
    makes directly are narrated too.
    """
    told = set() if told is None else told
    steps, outcome = list(root.walk()), Outcome()
    quoted = {id(roll) for step in steps if step.kind == "say" for roll in step.facts["quoted"]}
    by_hand = set(root.children if is_setting else ())
    arrivals: dict[object, int] = {}
    passed_turns = {*[step for step in steps if step.kind == "turn"][:-1]}

    def own_line(step: Step) -> Line | None:
        if step.kind in ("change", "shared"):
            return Line(change_text(step)) if step in by_hand else None
        if step in passed_turns and step.facts["was dead"] and step.facts.get("skipped"):
            return None
        return None if step.kind == "roll" and id(step.facts["roll"]) in quoted else line_of(step)

    public = lines_for_players(root, Audience(root.facts["game"]), own_line)
    for place, step in enumerate(steps):
        facts = step.facts
        # A line that was told before a pause may have been corrected since.
        part = (place, facts["text"] if step.kind == "say" else step.kind)
        is_new = part not in told
        told.add(part)
        if step.kind == "turn" and facts.get("skipped") and (place, "skipped") not in told:
            told.add((place, "skipped"))
            is_new = True
        if step.kind == "event" and facts["happened"] and (place, "happened") not in told:
            told.add((place, "happened"))
            outcome.events.append(_event(step))
        if not is_new:
            continue
        if step.kind in _REPORTED:
            outcome.events.append(_event(step))
        if step in public:
            outcome.lines_for_players.append(public[step])
        if step.kind == "told":
            outcome.extend(attrs.evolve(facts["outcome"], lines_for_players=[]))
        elif step.kind == "timer set" and (at := arrivals.get(facts["timer"].target)) is not None:
            outcome.lines[at] = Line(f"{outcome.lines[at]} {facts['when']}")
        elif line := own_line(step):
            # Only the GM's line names a random table, which may be a secret.
            named = Line(f"{facts['table']}: {line}", "roll") if "table" in facts else line
            outcome.lines.append(named)
        if step.kind in ("give", "add", "scenery"):
            arrivals[facts.get("thing") or facts["creature"]] = len(outcome.lines) - 1
        elif step.kind == "finish" and "rounds" in facts:
            outcome.lines.append(_fight_summary(step))
        elif step.kind == "print":
            outcome.printed.append(plain(facts["value"]))
    return outcome


def _fight_summary(finish: Step) -> Line:
    names, experience = [one.name for one in finish.facts["fallen"]], finish.facts["experience"]
    fallen = f"Fallen: {listing(names, 'and', most=len(names))}" if names else "Nobody fell"
    text = f"It took {counted(finish.facts['rounds'], 'round')}. {fallen}."
    return Line(f"{text} Experience on offer: {experience}." if experience else text)


def has_dice(value: object) -> TypeGuard[dice.Roll]:
    return isinstance(value, dice.Roll) and bool(value.cost or pools_in(value.formula))


def change_text(step: Step) -> str:
    facts = step.facts
    key, old, new = facts.get("key") or facts["name"], facts["old"], facts["new"]
    if isinstance(old, dict) and isinstance(new, dict):
        changed = [each for each in old | new if old.get(each) != new.get(each)]
        if len(changed) == 1:
            key = f"{key}[{wording(changed[0])}]"
            old, new = old.get(changed[0]), new.get(changed[0])
    whose = facts["thing"].held_name if "thing" in facts else "Shared"
    return f"{whose}: {key} {wording(old)} -> {wording(new)}"


def line_of(step: Step) -> Line | None:
    """Return the line for a step that a GM should see."""
    facts = step.facts
    if step.kind in _TEMPLATES:
        template, style = _TEMPLATES[step.kind]
        return Line(template.format_map(facts), style)
    match step.kind:
        case "total" if not has_dice(facts["value"]):
            return Line(facts["text"], "value")
        case "roll" if has_dice(facts["roll"]):
            verb = "rerolls" if "again" in facts else "rolls"
            who = f"{facts['roller'].name} {verb} " if facts["roller"] else ""
            return Line(f"{who}{facts['roll'].text} = {facts['roll'].total}", "roll")
        case "choice":
            return _choice(facts["question"], facts["answer"])
        case "turn":
            skipped = " is skipped" if facts.get("skipped") else ""
            return Line(f"{facts['creature'].name}'s turn{skipped}", "heading")
        case "modified":
            who = listing(dict.fromkeys(facts["by"]), "and")
            what = f"{facts['event'].name} {facts['name']}"
            old, new = wording(facts["old"]), wording(facts["new"])
            return Line(f"With {who or 'modifiers'}, the {what} is {new} instead of {old}", "quiet")
        case "give":
            anew = " anew" if facts["again"] else ""
            return Line(f"{facts['holder'].name} gains {facts['thing'].name}{anew}")
        case "take":
            holder = facts["holder"] or facts["thing"].parent
            return Line(f"{holder.name} loses {facts['thing'].name}")
        case "wait":
            return Line(f"Time passes: {timing.duration(facts['seconds'])}")
        case "timer set":
            verb = "lasts" if facts["timer"].target else "is due"
            return Line(f"{facts['what']} {verb} {facts['when']}")
    return Line(text, "note") if (text := _ruling(step)) else None


def _choice(question: Question, answer: object) -> Line | None:
    if question.form not in ("may", "offer") and not question.options:
        return None
    who, name = question.chooser.name if question.chooser else "The GM", spaced(question.name)
    if isinstance(answer, bool) and question.form in ("may", "offer"):
        if question.text:
            return Line(f"{question.text} {who} says {wording(answer)}", "quiet")
        return Line(f"{who} {'chooses' if answer else 'declines'} {name}", "quiet")
    words = answer_text(question.form, answer).replace("_", " ")
    is_clear = answer and any(isinstance(each, Thing | str) for each in question.options)
    if question.text and not is_clear:
        return Line(f"{question.text} {who} chooses {words}", "quiet")
    return Line(f"{who} chooses {words if is_clear else f'{name}: {words}'}", "quiet")


def _ruling(step: Step) -> str | None:
    """Word what the GM does by hand."""
    facts = step.facts
    match step.kind:
        case "option":
            return f"Option {facts['name']} is now {wording(facts['value'])}"
        case "overrule":
            change = operation_text(facts["operator"], facts["value"])
            return f"The GM overrules: {facts['event'].name}.{facts['name']} {change}"
        case "reorder":
            side = "before" if facts["before"] else "after"
            return f"{facts['creature'].name} now acts {side} {facts['other'].name}"
        case "timer ended":
            return f"Timer {facts['timer'].number} ({facts['what']}) is ended"
        case "queue cleared":
            faces = listing(map(str, facts["faces"]), "and")
            return f"No longer queued: {faces}" if faces else "No faces are queued"
        case "auto":
            text = f"Auto is {'on' if facts['on'] else 'off'} for {listing(facts['names'], 'and')}"
            waiting = facts["waiting"]
            return f"{text}. It is {waiting.name}'s turn, which `auto` plays" if waiting else text
        case "decided":
            return victory(facts["side"])
        case "real dice":
            who = listing((one.name for one in facts["creatures"]), "and") or "everyone"
            return f"Real dice are {'on' if facts['on'] else 'off'} for {who}"
        case "always":
            answers = ", ".join(f"{name}: {wording(value)}" for name, value in facts["answers"])
            return f"{_whoever(facts['creature'])} always answers {answers}"
        case "ask again":
            names = listing(facts["names"], "and")
            return f"{_whoever(facts['creature'])} will be asked about {names} again"
    return None


def victory(side: str | None) -> str:
    who = f"Only one side is still standing: {wording(side)}" if side else "Nobody is left standing"
    return f"{who}. `finish` ends the encounter."


def _whoever(creature: Thing | None) -> str:
    return creature.name if creature else "Everyone"


def operation_text(operator: str, value: Any) -> str:
    if operator == "as":
        return f"{operation_text(*value[1:])} as {value[0].replace('_', ' ')}"
    if operator == "entry":
        return f"[{wording(value[0])}] {operation_text(*value[2:])}"
    if operator == "part":
        return f"({value[0]}) {operation_text(*value[1:])}"
    if operator != "*=":
        return f"{operator} {wording(value)}"
    up, down, rounding = value
    rounded = {"down": "", "nearest": " rounded", "up": " rounded up"}[rounding]
    factor = f"*= {up}" if down == 1 else f"/= {down}" if up == 1 else f"*= {up}/{down}"
    return factor + rounded


def _event(step: Step) -> dict[str, object]:
    facts = step.facts
    match step.kind:
        case "event":
            slots = facts["event"].slots.values()
            values = {slot.name: plain(facts["values"][slot.index]) for slot in slots}
            return {"kind": "event", "name": facts["event"].name, "values": values}
        case "roll":
            rolled, who = facts["roll"], plain(facts["roller"])
            return {"kind": "roll", "roller": who, "text": rolled.text, "total": rolled.total}
        case "choice":
            question, answer = facts["question"], plain(facts["answer"])
            who = plain(question.chooser)
            return {"kind": "choice", "name": question.name, "chooser": who, "answer": answer}
    return {"kind": step.kind} | {k: plain(v) for k, v in facts.items() if k not in _WORKINGS}
