"""Running a game's trials on a pack's things, and on the game's own for comparison."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import attrs

from ccdsl.balance.coverage import Coverage, Unfired
from ccdsl.balance.measuring import Entrant, Laboratory
from ccdsl.balance.standings import Standings
from ccdsl.balance.trials import Trial, read_trial
from ccdsl.check.examining import Checked
from ccdsl.compile.program import checked
from ccdsl.errors import Source, Span, mistake
from ccdsl.model.graphs import reachable
from ccdsl.model.types import THING_KIND
from ccdsl.names import words_in
from ccdsl.packs.loading import Sources, parsed
from ccdsl.packs.locating import Request, bundled_folder, locate
from ccdsl.probability.figures import all_of
from ccdsl.syntax import nodes


@attrs.frozen
class Balance:
    """`without_trial` has, by kind, the pack's things for which the game declares no trial.

    `unfired` has those of its other rules that no trial set off.
    """

    pack: str
    standings: list[Standings]
    without_trial: dict[str, list[str]]
    unfired: list[Unfired]

    def omissions(self) -> list[str]:
        sentences = [
            f"Not tried, as there is no `trial {kind}`: {all_of(names)}."
            for kind, names in self.without_trial.items()
        ]
        if rules := [str(rule) for rule in self.unfired]:
            sentences.append(f"Not measured, as no trial set them off: {all_of(rules)}.")
        return sentences

    def to_json(self) -> dict[str, object]:
        return {
            "pack": self.pack,
            "trials": [each.to_json() for each in self.standings],
            "without_trial": self.without_trial,
            "unfired": [rule._asdict() for rule in self.unfired],
        }


def balance(
    pack: str | os.PathLike[str],
    progress: Callable[[int, int], object] | None = None,
    edited: Sources | None = None,
) -> Balance:
    """Try what a pack adds or changes. For a bundled pack, or one with no things, try all.

    `edited` is text to judge in place of that in the files.
    """
    request = Request.from_argument(pack)
    sources = edited or Sources().plus(request)
    packs = checked(sources)
    trials = {trial.kind.id: trial for trial in read_trials(packs)}
    if not trials:
        hint = "`use` a game that has one, or write `trial KIND:` with some `measure` lines."
        raise mistake(f"`{request.name}` has no trial to judge its things by.", hint)
    things = packs.ruleset.catalog(THING_KIND)
    home = locate(request).resolve()
    is_bundled = home.is_relative_to(bundled_folder())
    homebrew = set() if is_bundled else _texts_at(home, sources)
    new, touched = _touched_by(packs, homebrew)
    studied = {shape.id for shape in things if f"{shape.kind} {shape.key}" in touched}
    entered: dict[str, list[Entrant]] = {kind: [] for kind in trials}
    without_trial: dict[str, list[str]] = {}
    for shape in things:
        is_own = f"{shape.kind} {shape.key}" not in new
        entrant = Entrant(shape, shape.id in studied or not studied, is_own)
        if kind := next(filter(trials.__contains__, shape.ancestry), None):
            entered[kind].append(entrant)
        elif entrant.is_studied:
            without_trial.setdefault(packs.ruleset.shapes[shape.kind].name, []).append(shape.name)
    entered = {kind: all_ for kind, all_ in entered.items() if any(e.is_studied for e in all_)}
    standings, done, total = [], 0, sum(map(len, entered.values()))
    coverage, reached_by_any = Coverage(packs, homebrew), set[Span]()
    for kind, entrants in entered.items():
        laboratory = Laboratory(sources, trials[kind])
        for entrant in entrants:
            reached_by_any |= (reached := laboratory.put_through(entrant))
            if entrant.is_studied and entrant.was_tried:
                entrant.unfired = coverage.unfired_of(entrant.shape, reached)
            done += 1
            if progress:
                progress(done, total)
        ranked = sorted(entrants, key=lambda entrant: entrant.rating or 0)
        levels, assumed = laboratory.levels, sorted(laboratory.assumed)
        standings.append(Standings(trials[kind], levels, ranked, laboratory.chances, assumed))
    told = {
        rule for entrants in entered.values() for entrant in entrants for rule in entrant.unfired
    }
    unfired = [rule for rule in coverage.unfired_house_rules(reached_by_any) if rule not in told]
    return Balance(Path(request.name).name or request.name, standings, without_trial, unfired)


def read_trials(packs: Checked) -> list[Trial]:
    declared = (each.node for each in packs.merged.each("trial"))
    return [read_trial(node, packs.ruleset) for node in declared if isinstance(node, nodes.Trial)]


def _texts_at(home: Path, sources: Sources) -> set[Source]:
    """Return the files of the pack itself, without those of the packs that it uses."""
    return {file.source for file in sources.files if str(home) in (file.id, file.folder)}


def _is_general_rule(node: nodes.Declaration) -> bool:
    """A top-level rule that names a thing counts as a change to that thing."""
    return isinstance(node.declaration if isinstance(node, nodes.Change) else node, nodes.Rule)


def _touched_by(packs: Checked, texts: set[Source]) -> tuple[set[str], set[str]]:
    """Return the things that these files declare, and all that they affect, by kind and key."""
    new, changed, heirs = set(), set(), defaultdict(list)
    declarations = (node for text in texts for node in parsed(text)[0])
    rules = (node.span.text for node in declarations if _is_general_rule(node))
    named = {word for text in rules for word in words_in(text)}
    for declared in packs.merged.each("thing"):
        node = declared.node
        if isinstance(node, nodes.Thing) and (kind := packs.ruleset.kind(node.kind.key)):
            edits = (edit if isinstance(edit, nodes.Node) else edit.name for edit in declared.edits)
            thing = f"{kind.id} {node.name.key}"
            if node.span.source in texts:
                new.add(thing)
            elif node.name.key in named or any(edit.span.source in texts for edit in edits):
                changed.add(thing)
            elif node.like:
                heirs[f"{kind.id} {node.like.key}"].append(thing)
    return new, reachable(new | changed, lambda model: heirs[model])
