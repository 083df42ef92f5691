"""Finding the values of one figure at which a thing is in line with its peers.

The ends and the middle of the range are judged, and then the value halfway between any two
neighbours whose verdicts differ. Values between two with the same verdict are taken to share it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, pairwise

import attrs

from ccdsl import text_layout
from ccdsl.balance.homebrew import Homebrew, place_of
from ccdsl.balance.judging import Judge, Progress
from ccdsl.engine.values.texts import wording
from ccdsl.errors import mistake
from ccdsl.names import listing, name_key, suggest
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.sim.sweep import Value

_WORDS = {"strong": "too strong", "weak": "too weak"}


@attrs.frozen
class Stretch:
    low: Value
    high: Value
    verdict: str

    def __str__(self) -> str:
        return " to ".join(map(wording, dict.fromkeys((self.low, self.high))))


@attrs.frozen
class FigureTuning:
    thing: str
    figure: str
    stretches: list[Stretch]

    @property
    def in_line(self) -> list[Stretch]:
        return [each for each in self.stretches if each.verdict == "in line"]

    def sentence(self) -> str:
        if not self.in_line:
            return f"No value of {self.figure} among these brings {self.thing} into line."
        values = listing(map(str, self.in_line), "or", most=len(self.in_line))
        return f"{self.thing} is in line when its {self.figure} is {values}."

    def lines(self) -> list[str]:
        rows = [[f"  {each}", each.verdict] for each in self.stretches]
        return [*text_layout.paragraphs([self.sentence()]), "", *text_layout.columns(rows, "<<")]

    def to_json(self) -> dict[str, object]:
        return {
            "summary": self.sentence(),
            "thing": self.thing,
            "figure": self.figure,
            "range": next(([each.low, each.high] for each in self.in_line), None),
            "results": [attrs.asdict(each) for each in self.stretches],
        }


def tune_figure(pack: str, path: str, values: Sequence[Value], progress: Progress) -> FigureTuning:
    """`path` is like `Lamp.glow`. `progress` gets the values judged, and those expected in all."""
    name, _, figure = (part.strip().strip("\"“”'") for part in path.rpartition("."))
    if not (name and figure):
        hint = """For a pack, name a thing and its figure, as in `--vary '"Old Lamp".glow=1..9'`."""
        raise mistake(f"`{path}` is not a figure of a thing.", hint)
    homebrew, shape = Homebrew.around(Sources().plus(Request.from_argument(pack)), name)
    if not (writing := homebrew.writing_of(shape)):
        raise mistake(f"This pack neither adds nor changes a thing called `{name}`.")
    if name_key(figure) not in shape.fields:
        names = [each.name for each in shape.fields.values()]
        known = f"It has {listing((f'`{each}`' for each in names), 'and')}."
        raise mistake(f"{shape.name} has no `{figure}`.", suggest(figure, names, known))
    span, lead = place_of(writing[-1], figure)
    last, are_ordered = len(values) - 1, type(values[0]) is int
    waiting = {0, last // 2, last} if are_ordered else set(range(last + 1))
    verdicts: dict[int, str] = {}
    while waiting:
        place = waiting.pop()
        edited = homebrew.edited([span], f"{lead}{wording(values[place])}")
        thing = edited.packs.ruleset.shapes[shape.id]
        [verdict] = Judge(edited).report(name, [thing], is_brief=True).verdicts
        verdicts[place] = _WORDS.get(verdict.word, verdict.word)
        pairs = pairwise(sorted(verdicts))
        gaps = [(a, b) for a, b in pairs if verdicts[a] != verdicts[b] and b - a > 1]
        waiting |= {(a + b) // 2 for a, b in gaps}
        halvings = sum((b - a - 1).bit_length() - 1 for a, b in gaps)
        if are_ordered and not gaps and waiting:
            halvings = (last // 2).bit_length()  # The verdict is expected to change once.
        progress(len(verdicts), len(verdicts) + len(waiting) + halvings)
    alike = groupby(sorted(verdicts), verdicts.get if are_ordered else None)
    runs = [list(places) for _, places in alike]
    stretches = [Stretch(values[run[0]], values[run[-1]], verdicts[run[0]]) for run in runs]
    return FigureTuning(shape.name, figure, stretches)
