"""Reading a `trial`: ordinary commands, with a few lines that say what to vary and measure."""

from __future__ import annotations

from collections.abc import Container, Sequence

import attrs

from ccdsl import syntax
from ccdsl.check.examining import Checked
from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.model.ruleset import Ruleset, Shape
from ccdsl.names import suggest
from ccdsl.syntax import nodes
from ccdsl.syntax.nodes import Measure
from ccdsl.syntax.parser import parse_trial_line

SUBJECT = "subject"

_EXAMPLES = {
    "vary": "vary practice over [0, 10, 20]",
    "compare": "compare by weight: subject.weight",
    "discount": "discount price: 50",
    "measure": 'measure "light an hour" it gives: Room.light per Ana.hours',
}


@attrs.define(eq=False)
class Trial:
    """`declarations` exist for this trial alone. With a `fight`, the steps are its set-up."""

    kind: Shape
    span: Span
    fight: str | None = None
    vary: nodes.Vary | None = None
    compare: nodes.CompareBy | None = None
    discounts: dict[str, int] = attrs.Factory(dict)  # By field, the percentage that is too much.
    declarations: list[Source] = attrs.Factory(list)
    steps: list[nodes.Statement | nodes.Option | Measure] = attrs.Factory(list)

    @property
    def measures(self) -> list[Measure]:
        return [step for step in self.steps if isinstance(step, Measure)]

    @property
    def rated_by(self) -> str | None:
        return self.compare.name.text if self.compare else None


def trials_of(shape: Shape, trials: Sequence[Trial], in_fights: bool) -> list[Trial]:
    """Return the fights, or else the other trial, of a thing's nearest kind that has any."""
    alike = [trial for trial in trials if bool(trial.fight) == in_fights]
    by_kind = ([it for it in alike if it.kind.id == kind] for kind in shape.ancestry)
    return next(filter(None, by_kind), [])


def discounts_of(shape: Shape, trials: Sequence[Trial]) -> dict[str, int]:
    """A `discount` holds for all things of its trial's kind. The nearest kind's comes first."""
    of_kinds = (it for kind in reversed(shape.ancestry) for it in trials if it.kind.id == kind)
    return {
        key: most for it in of_kinds for key, most in it.discounts.items() if key in shape.fields
    }


def read_trials(packs: Checked) -> list[Trial]:
    declared = (each.node for each in packs.merged.each("trial"))
    trials = [_read_trial(it, packs.ruleset) for it in declared if isinstance(it, nodes.Trial)]
    alike: dict[str, Source] = {}  # Trials that declare the same then share one compiled game.
    for trial in trials:
        trial.declarations = [alike.setdefault(it.text.strip(), it) for it in trial.declarations]
    return trials


def _read_trial(node: nodes.Trial, ruleset: Ruleset) -> Trial:
    """Raise all of a trial's mistakes of wording at once. Its names are checked as it runs."""
    kind = ruleset.kind(node.kind.key)
    if kind is None:
        kinds = (shape.name for shape in ruleset.shapes.values() if shape.is_kind)
        message = f"There is no kind called `{node.kind.text}` to try."
        raise mistake(message, suggest(node.kind.text, kinds), node.kind.span)
    trial = Trial(kind, node.kind.span, node.fight.text if node.fight else None)
    names = {*ruleset.things, *ruleset.enum_values, *ruleset.tables, *ruleset.events}
    mistakes: list[Diagnostic] = []
    for line in syntax.split_commands(node.lines):
        try:
            _read_line(trial, line, names, ruleset)
        except Error as error:
            mistakes += error.diagnostics
    if mistakes:
        raise Error(*mistakes)
    if not (trial.measures or trial.fight):
        hint = f"Add a line such as `{_EXAMPLES['measure']}`."
        raise mistake("This trial measures nothing.", hint, trial.span)
    return trial


def _read_line(trial: Trial, line: Span, names: Container[str], ruleset: Ruleset) -> None:
    word = line.text.split()[0].lower()
    match node := parse_trial_line(line, names):
        case Measure() | nodes.Vary() if trial.fight:
            hint = "A fight is judged by how it ends. Move this to a trial with no `in`."
            raise mistake(f"A fight has no `{word}` line.", hint, line)
        case Measure(name=name) if any(name == other.name for other in trial.measures):
            raise mistake(f"`{name}` is measured twice.", "Rename one of them.", line)
        case Measure():
            trial.steps.append(node)
        case nodes.Vary() if not trial.vary:
            trial.vary = node
        case nodes.CompareBy() if not trial.compare:
            trial.compare = node
        case nodes.Discount():
            trial.discounts[node.name.key] = _percentage(trial, node, ruleset)
        case nodes.Vary() | nodes.CompareBy():
            raise mistake(f"A trial has only one `{word}` line.", "Keep one of them.", line)
        case _ if word not in _EXAMPLES or word in names:
            _read_command(trial, line, names)
        case _:
            hint = f"It is written like `{_EXAMPLES[word]}`."
            raise mistake(f"This `{word}` line cannot be read.", hint, line)


def _percentage(trial: Trial, node: nodes.Discount, ruleset: Ruleset) -> int:
    shapes = (it for it in ruleset.shapes.values() if trial.kind.id in it.ancestry)
    fields = {key: field.name for shape in shapes for key, field in shape.fields.items()}
    if node.name.key not in fields:
        message = f"No {trial.kind.name} has a `{node.name.text}`."
        raise mistake(message, suggest(node.name.text, fields.values()), node.name.span)
    if not (isinstance(node.value, nodes.Number) and 0 < node.value.value <= 100):
        hint = f"`{_EXAMPLES['discount']}` catches a copy at half the price or less."
        raise mistake("A discount is a percentage, from 1 to 100.", hint, node.value.span)
    return node.value.value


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
