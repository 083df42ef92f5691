"""Finding the values of one figure at which a thing is in line with its peers.

The ends and the middle of the range are judged, and then the value halfway between any two
neighbours whose verdicts differ. Values between two with the same verdict are taken to share it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import attrs

from ccdsl import syntax, text_layout
from ccdsl.balance.judging import judge
from ccdsl.engine.values.texts import wording
from ccdsl.errors import mistake
from ccdsl.names import listing, name_key, suggest
from ccdsl.packs.loading import Sources, is_bundled, parsed
from ccdsl.packs.locating import Request
from ccdsl.sim.sweep import Value
from ccdsl.syntax import nodes

IN_LINE, STRONG, WEAK, UNJUDGED = "in line", "too strong", "too weak", "not judged"
_WORDS = {"in line": IN_LINE, "strong": STRONG, "weak": WEAK, "not judged": UNJUDGED}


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
        return [each for each in self.stretches if each.verdict == IN_LINE]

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


def tune_figure(
    pack: str, path: str, values: Sequence[Value], progress: Callable[[int], object]
) -> FigureTuning:
    """`path` is like `Lamp.glow`. `progress` is called with how many values have been judged."""
    name, _, figure = (part.strip().strip("\"“”'") for part in path.rpartition("."))
    if not (name and figure):
        hint = """For a pack, name a thing and its figure, as in `--vary '"Old Lamp".glow=1..9'`."""
        raise mistake(f"`{path}` is not a figure of a thing.", hint)
    sources = Sources().plus(Request.from_argument(pack))
    thing = _declaration(sources, name)
    last, are_ordered = len(values) - 1, type(values[0]) is int
    waiting = {0, last // 2, last} if are_ordered else set(range(last + 1))
    verdicts: dict[int, str] = {}
    while waiting:
        place = waiting.pop()
        edited = _with_figure(sources, thing, figure, values[place])
        verdicts[place] = _WORDS[judge(edited, thing.name.text, advise=False).word]
        progress(len(verdicts))
        pairs = pairwise(sorted(verdicts))
        waiting |= {(a + b) // 2 for a, b in pairs if verdicts[a] != verdicts[b] and b - a > 1}
    alike = groupby(sorted(verdicts), verdicts.get if are_ordered else None)
    runs = [list(places) for _, places in alike]
    stretches = [Stretch(values[run[0]], values[run[-1]], verdicts[run[0]]) for run in runs]
    return FigureTuning(thing.name.text, figure, stretches)


def _declaration(sources: Sources, name: str) -> nodes.Thing:
    files = [file for file in sources.files if not is_bundled(file)]
    declared = (node for file in files for node in parsed(file.source)[0])
    changed = (node.declaration if isinstance(node, nodes.Change) else node for node in declared)
    things = {node.name.key: node for node in changed if isinstance(node, nodes.Thing)}
    if name_key(name) not in things:
        hint = suggest(name, [thing.name.text for thing in things.values()])
        raise mistake(f"This pack neither adds nor changes a thing called `{name}`.", hint)
    return things[name_key(name)]


def _with_figure(sources: Sources, thing: nodes.Thing, figure: str, value: Value) -> Sources:
    """Edit the pack's text as its author would, in memory."""
    source = thing.span.source
    stated = (each for each in thing.members if isinstance(each, nodes.Field))
    old = next((each.value for each in stated if each.name.key == name_key(figure)), None)
    if old:
        text = source.text[: old.span.start] + wording(value) + source.text[old.span.end :]
    else:
        heading = f"change {thing.kind.span.text} {thing.name.span.text}"
        text = f"{source.text}\n{heading}:\n  {figure}: {wording(value)}\n"
    edited = syntax.text_source(source.name, text)
    files = (attrs.evolve(f, source=edited) if f.source == source else f for f in sources.files)
    return attrs.evolve(sources, files=tuple(files))
