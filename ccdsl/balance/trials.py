"""Reading a `trial`: ordinary commands, with a few lines that say what to vary and measure."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

import attrs

from ccdsl import syntax
from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.model.ruleset import Ruleset, Shape
from ccdsl.names import suggest
from ccdsl.syntax import nodes
from ccdsl.syntax.lexemes import TEXT

SUBJECT = "subject"

_WORD = re.compile(r"\w*")
_LINES = {
    "vary": (
        re.compile(r"vary\s+(?P<name>\w+)\s+over\s+(?P<value>.+)", re.I | re.S),
        "vary practice over [0, 10, 20]",
    ),
    "compare": (
        re.compile(r"compare\s+by\s+(?P<name>\w[\w ]*?)\s*:\s*(?P<value>.+)", re.I | re.S),
        "compare by weight: subject.weight",
    ),
    "measure": (
        re.compile(
            rf"measure\s+(?P<name>{TEXT})(\s+it\s+(?P<verb>\w[\w ]*?))?\s*:\s*(?P<value>.+)",
            re.I | re.S,
        ),
        'measure "light an hour" it gives: Room.light per Ana.hours',
    ),
}
_PER = re.compile(rf"{TEXT}|#.*|(?P<per>\bper\b)", re.I)


class Named(NamedTuple):
    name: str
    value: nodes.Expr


@attrs.frozen
class Measure:
    """The mean of `value`, over the mean of `per`. One with a `verb` is something a thing does."""

    name: str
    verb: str | None
    value: nodes.Expr
    per: nodes.Expr | None


@attrs.define
class Trial:
    """`declarations` exist for this trial alone."""

    kind: Shape
    span: Span
    vary: Named | None = None
    compare: Named | None = None
    declarations: list[Source] = attrs.Factory(list)
    steps: list[nodes.Statement | nodes.Option | Measure] = attrs.Factory(list)

    @property
    def measures(self) -> list[Measure]:
        return [step for step in self.steps if isinstance(step, Measure)]


def read_trial(node: nodes.Trial, ruleset: Ruleset) -> Trial:
    """Raise all of a trial's mistakes of wording at once. Its names are checked as it runs."""
    kind = ruleset.kind(node.kind.key)
    if kind is None:
        kinds = (shape.name for shape in ruleset.shapes.values() if shape.is_kind)
        message = f"There is no kind called `{node.kind.text}` to try."
        raise mistake(message, suggest(node.kind.text, kinds), node.kind.span)
    trial = Trial(kind, node.kind.span)
    names = {*ruleset.things, *ruleset.enum_values, *ruleset.tables, *ruleset.events}
    mistakes: list[Diagnostic] = []
    for line in syntax.split_commands(node.lines):
        try:
            _read_line(trial, line, names)
        except Error as error:
            mistakes += error.diagnostics
    if mistakes:
        raise Error(*mistakes)
    if not trial.measures:
        hint = f"Add a line such as `{_LINES['measure'][1]}`."
        raise mistake("This trial measures nothing.", hint, trial.span)
    return trial


def _read_line(trial: Trial, line: Span, names: Container[str]) -> None:
    word = _WORD.findall(line.text)[0].lower()
    found = _LINES[word][0].fullmatch(line.text) if word in _LINES else None
    if found is None:
        if word in _LINES and word not in names:
            hint = f"It is written like `{_LINES[word][1]}`."
            raise mistake(f"This `{word}` line cannot be read.", hint, line)
        _read_command(trial, line, names)
        return
    value = _within(line, *found.span("value"))
    if word == "measure":
        measure = _measure(found["name"][1:-1], found["verb"], value, names)
        if any(measure.name == other.name for other in trial.measures):
            raise mistake(f"`{measure.name}` is measured twice.", "Rename one of them.", line)
        trial.steps.append(measure)
    elif getattr(trial, word):
        raise mistake(f"A trial has only one `{word}` line.", "Keep one of them.", line)
    else:
        setattr(trial, word, Named(found["name"], syntax.parse_expression(value, names)))


def _within(span: Span, start: int, end: int) -> Span:
    return Span(span.source, span.start + start, span.start + end)


def _measure(name: str, verb: str | None, text: Span, names: Container[str]) -> Measure:
    per = next((found for found in _PER.finditer(text.text) if found["per"]), None)
    if per is None:
        return Measure(name, verb, syntax.parse_expression(text, names), None)
    halves = _within(text, 0, per.start()), _within(text, per.end(), len(text.text))
    return Measure(name, verb, *(syntax.parse_expression(half, names) for half in halves))


def _read_command(trial: Trial, line: Span, names: Container[str]) -> None:
    node = syntax.parse_command(line, names)
    if isinstance(node, nodes.Use | nodes.Housekeeping | nodes.QueueDice | nodes.Odds | nodes.Why):
        hint = "A trial only sets a scene, acts and measures."
        raise mistake("This command has no place in a trial.", hint, line)
    if isinstance(node, nodes.Statement | nodes.Option):
        trial.steps.append(node)
    else:
        # With its own lines and columns, so that a mistake in it is shown where it stands.
        text = line.source.text[line.start - line.column + 1 : line.end]
        trial.declarations.append(Source(line.source.name, "\n" * (line.line - 1) + text + "\n"))
