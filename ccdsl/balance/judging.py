"""Running a game's trials on a pack's things, and on the game's own for comparison."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

import attrs

from ccdsl.balance.coverage import Coverage, Unfired
from ccdsl.balance.homebrew import Homebrew
from ccdsl.balance.matches import Match, Matchmaker
from ccdsl.balance.measuring import Entrant, Laboratory, Results
from ccdsl.balance.remedies import find_remedy, growing_state
from ccdsl.balance.standings import Standings
from ccdsl.balance.trials import Trial, read_trial, trials_of
from ccdsl.balance.verdicts import Verdict
from ccdsl.check.examining import Checked
from ccdsl.compile.program import checked
from ccdsl.errors import Span, mistake
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import THING_KIND
from ccdsl.names import name_key, suggest, words_in
from ccdsl.packs.loading import Sources, is_bundled
from ccdsl.packs.locating import Request, bundled_folder, locate
from ccdsl.probability.figures import all_of
from ccdsl.syntax import nodes

Progress = Callable[[int, int], object]

_MOST_ENTRANTS, _FEWEST_NEAR = 45, 10  # A larger kind is tried only near the ratings on trial.
_MOST_REMEDIES = 4  # Each takes some seconds to find.


@attrs.frozen
class Balance:
    """`without_trial` has, by kind, the pack's things for which the game declares no trial.

    `unfired` has those of its other rules that no trial set off. A whole game has no `verdicts`.
    """

    pack: str
    verdicts: list[Verdict]
    standings: list[Standings]
    without_trial: dict[str, list[str]]
    unfired: list[Unfired]

    @property
    def matches(self) -> list[Match]:
        return [match for verdict in self.verdicts for match in verdict.matches]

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
            "verdicts": [each.to_json() for each in self.verdicts],
            "trials": [
                *(it.to_json() for it in self.standings),
                *(it.to_json() for it in self.matches),
            ],
            "without_trial": self.without_trial,
            "unfired": [rule._asdict() for rule in self.unfired],
        }


def balance(
    pack: str | os.PathLike[str],
    progress: Progress | None = None,
    only: str | None = None,
) -> Balance:
    """Try what a pack adds or changes, or `only` the thing of that name.

    For a bundled pack, or one with no things, try all, but not in fights.
    """
    request = Request.from_argument(pack)
    sources = Sources().plus(request)
    home = locate(request).resolve()
    files = () if home.is_relative_to(bundled_folder()) else sources.files
    homebrew = Homebrew(sources, {it.source for it in files if str(home) in (it.id, it.folder)})
    judge = _Judge(homebrew, progress)
    if not judge.trials:
        hint = "`use` a game that has one, or write `trial KIND:` with some `measure` lines."
        raise mistake(f"`{request.name}` has no trial to judge its things by.", hint)
    things = homebrew.packs.ruleset.catalog(THING_KIND)
    studied = _called(only, homebrew.packs) if only else [*filter(homebrew.is_touched, things)]
    report = judge.report(Path(request.name).name or request.name, studied)
    judge.advise(report.verdicts)
    return report


def judge(
    sources: Sources, name: str, advise: bool = True, progress: Progress | None = None
) -> Verdict:
    """Judge one thing. Finding the figure to change takes longest, and `advise` can turn it off.

    Nothing in the files that declare or change the thing is taken for the game's own.
    """
    packs = checked(sources)
    shape = _called(name, packs)[-1]
    files = (file.source for file in sources.files if not is_bundled(file))
    texts = {text for text in files if Homebrew(sources, {text}).writing_of(shape)}
    bench = _Judge(Homebrew(sources, texts), progress)
    verdicts = bench.report(name, [shape]).verdicts
    if advise:
        bench.advise(verdicts)
    return verdicts[0]


def read_trials(packs: Checked) -> list[Trial]:
    declared = (each.node for each in packs.merged.each("trial"))
    return [read_trial(node, packs.ruleset) for node in declared if isinstance(node, nodes.Trial)]


def _called(name: str, packs: Checked) -> list[Shape]:
    things = packs.ruleset.catalog(THING_KIND)
    if found := [shape for shape in things if shape.key == name_key(name)]:
        return found
    raise mistake(f"There is nothing called `{name}`.", suggest(name, (it.name for it in things)))


def _nearest(entrants: list[Entrant], laboratory: Laboratory) -> list[Entrant]:
    ratings = [Fraction(laboratory.rating(each.shape) or 0) for each in entrants]
    kept = set()
    for own in {rating for rating, it in zip(ratings, entrants, strict=True) if it.is_studied}:
        reach = sorted(abs(rating - own) for rating in ratings)[_FEWEST_NEAR]
        kept |= {rating for rating in ratings if abs(rating - own) <= reach}
    return [it for rating, it in zip(ratings, entrants, strict=True) if rating in kept]


class _Judge:
    def __init__(self, homebrew: Homebrew, progress: Progress | None) -> None:
        self._homebrew, self._progress, self._done = homebrew, progress, 0
        self.trials = read_trials(homebrew.packs)
        self._matchmakers: dict[Trial, Matchmaker] = {}

    def _tick(self) -> None:
        """How many peers must fight is not known beforehand, so the end is kept a little ahead."""
        self._done += 1
        if self._progress:
            self._progress(self._done, self._done + 10)

    def _trials_of(self, shape: Shape, in_fights: bool) -> list[Trial]:
        return trials_of(shape, self.trials, in_fights)

    def report(self, title: str, studied: Sequence[Shape]) -> Balance:
        ruleset, coverage = (
            self._homebrew.packs.ruleset,
            Coverage(self._homebrew.packs, self._homebrew.texts),
        )
        verdicts = {shape.id: Verdict(shape) for shape in studied or ruleset.catalog(THING_KIND)}
        reached: dict[str, set[Span]] = {id: set() for id in verdicts}
        standings = []
        for trial in self.trials:
            if not trial.fight and (found := self._standings(trial, verdicts.keys(), reached)):
                standings.append(found)
                for entrant in found.studied:
                    verdict = verdicts[entrant.shape.id]
                    verdict.standings, verdict.entrant = found, entrant
                    if entrant.was_tried:
                        entrant.unfired = coverage.unfired_of(
                            entrant.shape, reached[entrant.shape.id]
                        )
        without_trial: dict[str, list[str]] = {}
        for id, verdict in verdicts.items():
            for trial in self._trials_of(verdict.shape, in_fights=True) if studied else ():
                match, in_fights = self._matchmaker(trial).match(verdict.shape)
                verdict.matches.append(match)
                reached[id] |= in_fights
            if verdict.matches or (verdict.entrant and verdict.entrant.was_tried):
                verdict.unfired = coverage.unfired_of(verdict.shape, reached[id])
            elif not (verdict.entrant or self._trials_of(verdict.shape, in_fights=True)):
                kind = ruleset.shapes[verdict.shape.kind].name
                without_trial.setdefault(kind, []).append(verdict.thing)
        told = {rule for verdict in verdicts.values() for rule in verdict.unfired}
        missed = coverage.unfired_house_rules(set[Span]().union(*reached.values()))
        unfired = [rule for rule in missed if rule not in told]
        return Balance(
            title, [*verdicts.values()] if studied else [], standings, without_trial, unfired
        )

    def _matchmaker(self, trial: Trial) -> Matchmaker:
        if trial not in self._matchmakers:
            self._matchmakers[trial] = Matchmaker(self._homebrew, trial, self.trials, self._tick)
        return self._matchmakers[trial]

    def _standings(
        self, trial: Trial, studied: Iterable[str], reached: dict[str, set[Span]]
    ) -> Standings | None:
        """Put all the things of a trial's kind through it, if any of them is studied."""
        homebrew, ids = self._homebrew, set(studied)
        entrants = [
            Entrant(shape, shape.id in ids, homebrew.is_own(shape))
            for shape in homebrew.packs.ruleset.catalog(trial.kind.id)
            if trial in self._trials_of(shape, in_fights=False)
        ]
        if not any(entrant.is_studied for entrant in entrants):
            return None
        laboratory = Laboratory(homebrew.sources, trial)
        if len(entrants) > _MOST_ENTRANTS:
            entrants = _nearest(entrants, laboratory)
        for entrant in entrants:
            if entrant.is_studied:
                reached[entrant.shape.id] = laboratory.put_through(entrant)
            else:
                work_out = partial(self._results, laboratory, entrant)
                results = homebrew.remembered(trial, entrant.shape, work_out)
                entrant.rating, entrant.figures, entrant.obstacle, entrant.boundless = results[:4]
                reached[entrant.shape.id] = results.reached
            self._tick()
        ranked = sorted(entrants, key=lambda entrant: entrant.rating or 0)
        assumed = sorted(laboratory.assumed)
        return Standings(trial, laboratory.levels, ranked, laboratory.chances, assumed)

    def _results(self, laboratory: Laboratory, entrant: Entrant) -> Results:
        reached = {
            it for it in laboratory.put_through(entrant) if it.source in self._homebrew.texts
        }
        return Results(
            entrant.rating, entrant.figures, entrant.obstacle, entrant.boundless, reached
        )

    def advise(self, verdicts: list[Verdict]) -> None:
        """Say what to change in each outlier."""
        for place, verdict in enumerate(each for each in verdicts if each.outliers):
            shape, like = verdict.shape, verdict.likeness
            growing = verdict.word == "strong" and growing_state(self._homebrew, shape)
            if like and like.likeness and like.likeness.rating not in (None, like.subject.rating):
                verdict.advice = f"give it that {like.rated_by}"
            elif growing:
                verdict.advice = (
                    f"its `{growing}` only ever grows, so give that a limit with `at most`"
                )
            elif place >= _MOST_REMEDIES:
                verdict.advice = "judge it alone, with `--only`, for the figure to change"
            elif self._homebrew.writing_of(shape):
                excess = 1 if verdict.word == "strong" else -1
                probe = partial(self._probe, verdict, excess)
                verdict.remedy = find_remedy(
                    self._homebrew, shape, self._prices(shape), excess, probe
                )
                verdict.advice = str(
                    verdict.remedy or "no change that was tried to a single figure is enough"
                )

    def _prices(self, shape: Shape) -> set[str]:
        trials = [*self._trials_of(shape, False), *self._trials_of(shape, True)]
        return words_in(" ".join(it.compare.value.span.text for it in trials if it.compare))

    def _probe(self, verdict: Verdict, excess: int, edited: Homebrew) -> int:
        """Judge the edited thing. One that is no longer of any use has been changed too much."""
        again = _Judge(edited, lambda *_: self._tick())
        shape = edited.packs.ruleset.shapes[verdict.shape.id]
        if not any(match.outlier for match in verdict.matches):
            again.trials = [trial for trial in again.trials if not trial.fight]
        [new] = again.report("", [shape]).verdicts
        if new.outliers:
            return 1 if new.word == "strong" else -1
        return 0 if new.was_compared else -excess
