"""Which of a command's steps the players are told, and in what words.

A kind of step that is not named here is kept from them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse, repeat
from typing import NamedTuple

import attrs

from ccdsl.engine.provenance import Narration, Placeholder
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.trace import Step, Trace
from ccdsl.engine.values.texts import wording
from ccdsl.errors import printable
from ccdsl.names import name_key
from ccdsl.table.requests import ChoiceRequest, DiceRequest, Pending
from ccdsl.table.telling.audience import Audience
from ccdsl.text_layout import Line

_ANNOUNCED = {
    *("bench", "unbench", "rename"),
    *("start", "finish", "round", "turn", "wait", "reorder", "add", "remove", "reveal"),
    *("give", "take", "kept", "scenery", "cleared away"),
}
_WORDS = re.compile(r"[ ,.;:!?'’-]*[^\W\d_](?:[^\W\d_]|[ ,.;:!?'’-])*")
_NUMBER = re.compile(r"\d+")

_HIDDEN = "\0"  # Stands in a line for whatever the players may not read.
_GUARD = "\1"  # Stands for a piece that must not be cut in two.

_ASIDE = re.compile(rf" ?\([^()]*{_HIDDEN}[^()]*\)")
_SENTENCE = re.compile(r"(.+?)([.!?]+(?: +|$)|$)", re.DOTALL)
_CLAUSE = re.compile(
    r"(?<![,;:])(?=[,;:] | [-–—] (?=[^\W\d])"
    r"| (?:and|but|against|vs|versus|with|for|at|from|leaving) )"
)
_ONLY_A_LABEL = re.compile(rf"(?:.+'s )?[\w{_GUARD}]+")  # As is left of "Bo's luck: 4".


class _Setting(NamedTuple):
    """The rules and events that a step is within."""

    has_secret: bool = False  # Whether any of them is a secret, or is about a secret creature.
    is_secret_rule: bool = False  # Whether the innermost is a secret.
    is_others_rule: bool = False  # Whether the innermost belongs to something of another side.
    is_direct: bool = True  # Whether there are none.


def lines_for_players(
    root: Step, audience: Audience, line_of: Callable[[Step], Line | None]
) -> dict[Step, Line]:
    """Return the players' line for each step that has one. `line_of` gives the GM's."""
    lines, secrecy = {}, 0
    is_plain_roll = any(step.kind == "total" for step in root.children)
    for step, setting in _in_settings(root, audience):
        line = None
        if step.kind == "secretly":
            secrecy += 1 if step.facts["begins"] else -1
        elif secrecy:
            continue
        elif step.kind == "say":
            line = _said(step.facts["text"], setting, audience)
        elif _is_told(step, setting, audience, is_plain_roll):
            line = line_of(_as_asked(step, setting, audience) if step.kind == "choice" else step)
        if line and audience.may_read(line):
            lines[step] = line
    return lines


def _as_asked(choice: Step, setting: _Setting, audience: Audience) -> Step:
    """Return a choice with only as much of its question as the players may read."""
    question = choice.facts["question"]
    text = _said(question.text, setting, audience) or ""
    censored = attrs.evolve(question, text=text if audience.may_read(text) else "")
    return Step(choice.kind, choice.facts | {"question": censored})


def reason_for_players(reason: str, audience: Audience) -> str | None:
    """Return as much of a refusal's message as the players may read, if any."""
    told: str | None
    if isinstance(reason, Narration):
        setting = _setting_at(*reason.place, audience)
        told = _said(reason, setting, audience) if setting else None
    else:  # The engine's own words, whose figures could be anyone's.
        told = _without_hidden([(_NUMBER.sub(_HIDDEN, printable(reason)), False)])
    return told if told and audience.may_read(told) else None


def request_for_players(request: Pending, trace: Trace, audience: Audience) -> Pending | None:
    """Return what a command is asking as it may be put to the players, unless only the GM may."""
    if (setting := _setting_at(trace.root, trace.current, audience)) is None:
        return None
    if isinstance(request, DiceRequest):
        roller = audience.game.present.get(name_key(request.who or ""))
        is_theirs = all(map(audience.knows_figures, (roller, *trace.provenance.so_far())))
        request = attrs.evolve(request, event=None) if setting.has_secret else request
        is_open = is_theirs and not setting.is_secret_rule
        return request if is_open and audience.may_read(request.prompt) else None
    question = request.question
    text = reason_for_players(question.text, audience) if question.text else ""
    has_figures = any(not isinstance(each, Thing | str) for each in question.options)
    if text is None or setting.has_secret or (has_figures and setting.is_others_rule):
        return None
    is_open = audience.knows_figures(question.chooser) and all(
        [*map(audience.sees, _things(question.options)), *map(audience.may_read, request.options)]
    )
    return ChoiceRequest(attrs.evolve(question, text=text)) if is_open else None


def _setting_at(root: object, place: object, audience: Audience) -> _Setting | None:
    """Return the setting inside a step of a trace, or None if it is done `secretly`."""
    if not isinstance(root, Step):
        return None
    secrecy, found = 0, None
    for step, setting in _in_settings(root, audience):
        if step.kind == "secretly":
            secrecy += 1 if step.facts["begins"] else -1
        elif step is place:
            found = _within(step, setting, audience)
    return None if secrecy else found


def _things(values: Iterable[object]) -> list[Thing]:
    return [thing for value in values for thing in things_in(value)]


def _in_settings(root: Step, audience: Audience) -> Iterator[tuple[Step, _Setting]]:
    waiting = [(root, _Setting())]
    while waiting:
        step, setting = waiting.pop()
        yield step, setting
        if step.children:
            inner = _within(step, setting, audience)
            waiting += zip(reversed(step.children), repeat(inner))


def _within(step: Step, outer: _Setting, audience: Audience) -> _Setting:
    facts, ruleset = step.facts, audience.game.ruleset
    if step.kind == "rule":
        this = facts["this"]
        is_secret = not audience.sees(this) if this else ruleset.in_secret_pack(facts["rule"].span)
        is_others = bool(this) and not audience.knows_figures(this)
        return _Setting(outer.has_secret or is_secret, is_secret, is_others, False)
    if step.kind == "event":
        roles = _things([facts["values"][role.index] for role in facts["event"].roles])
        has_secret = any(each.shape.is_creature for each in filterfalse(audience.sees, roles))
        return _Setting(outer.has_secret or has_secret, False, False, False)
    return outer


def _is_told(step: Step, setting: _Setting, audience: Audience, is_plain_roll: bool) -> bool:
    facts = step.facts
    match step.kind:
        case "roll" | "total" if is_plain_roll and setting.is_direct:
            return all(map(audience.knows_figures, facts["sources"]))
        case "roll":
            is_theirs = all(map(audience.knows_figures, (facts["roller"], *facts["sources"])))
            return is_theirs and not setting.is_secret_rule
        case "choice":
            is_figure = not isinstance(facts["answer"], bool | Thing) and setting.is_others_rule
            is_theirs = audience.knows_figures(facts["question"].chooser)
            return is_theirs and not (setting.has_secret or is_figure)
        case "change":
            return audience.knows_figures(facts["thing"]) and facts["key"] != "secret"
        case "gain" | "loss":
            return audience.knows_figures(facts["holder"])
        case "reveal":
            return audience.sees(facts["thing"])
    if step.kind not in _ANNOUNCED:
        return False
    return all(audience.notices(each) for each in facts.values() if isinstance(each, Thing))


def _said(line: str, setting: _Setting, audience: Audience) -> Line | None:
    if setting.is_secret_rule or not isinstance(line, Narration):
        return None
    if setting.has_secret:
        values = [part.value for part in line.parts if isinstance(part, Placeholder)]
        creatures = [each for each in _things(values) if each.shape.is_creature]
        if not (creatures and all(map(audience.sees, creatures))):
            return None  # Even "A miss." would give away that someone is there.

    def literal(words: str) -> str:
        return (
            _NUMBER.sub(_HIDDEN, printable(words)) if setting.is_others_rule else printable(words)
        )

    pieces = [
        (_shown(part, audience), True) if isinstance(part, Placeholder) else (literal(part), False)
        for part in line.parts
    ]
    return Line(_without_hidden(pieces))


def _shown(part: Placeholder, audience: Audience) -> str:
    """Names and plain words, such as a verdict, may come from anyone. Figures may not."""
    value, text = part.value, printable(wording(part.value))
    if things := things_in(value):
        is_shown = all(map(audience.sees, things))
    elif isinstance(value, str) and _WORDS.fullmatch(text):
        is_shown = all(map(audience.sees, filter(None, part.sources)))
    else:
        is_shown = all(map(audience.knows_figures, part.sources))
    return text if is_shown and audience.may_read(text) else _HIDDEN


def _without_hidden(pieces: Sequence[tuple[str, bool]]) -> str:
    """Join pieces of text, each marked if it is a value, less the clauses that hold `_HIDDEN`.

    A sentence goes whole if its first clause does.

    >>> _without_hidden([("Bo is hit and has ", False), (_HIDDEN, True), (" left.", False)])
    'Bo is hit.'
    """
    if _HIDDEN not in (whole := "".join([text for text, _ in pieces])):
        return whole.rstrip()
    values, line = [], ""
    for text, is_value in pieces:
        if is_value and text != _HIDDEN:
            values.append(text)
            text = f"{_GUARD}{len(values) - 1}{_GUARD}"
        line += text
    sentences = _SENTENCE.findall(_ASIDE.sub("", line))
    kept = "".join(words + stop for each, stop in sentences if (words := _shortened(each)))
    parts = kept.split(_GUARD)
    return "".join(values[int(part)] if at % 2 else part for at, part in enumerate(parts)).rstrip()


def _shortened(sentence: str) -> str:
    if _HIDDEN not in sentence:
        return sentence
    first, *rest = _CLAUSE.split(sentence)
    words = first + "".join(clause for clause in rest if _HIDDEN not in clause)
    return "" if _HIDDEN in first or _ONLY_A_LABEL.fullmatch(words) else words
