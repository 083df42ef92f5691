"""Running a game's trials on a pack's things, and on the game's own for comparison."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

import attrs

from ccdsl.balance.coverage import Coverage, Unfired
from ccdsl.balance.discounts import Bargain, restored
from ccdsl.balance.homebrew import Homebrew, things_called
from ccdsl.balance.matches import Match, Matchmaker
from ccdsl.balance.measuring import Entrant, Laboratory
from ccdsl.balance.remedies import Probe, find_limit, find_remedy, growing_state, rating_works
from ccdsl.balance.standings import Standings
from ccdsl.balance.trials import Trial, discounts_of, read_trials, trials_of
from ccdsl.balance.verdicts import Verdict
from ccdsl.errors import Span, mistake
from ccdsl.model.ruleset import Ruleset, Shape
from ccdsl.model.types import THING_KIND
from ccdsl.names import words_in
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request, bundled_folder, locate
from ccdsl.probability.figures import all_of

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
        excused = {each.thing for each in self.verdicts if each.is_standard}
        trials = (it for part in (self.standings, self.matches) for it in part)
        discounts = (it.discount.to_json() for it in self.verdicts if it.discount)
        return {
            "pack": self.pack,
            "verdicts": [each.to_json() for each in self.verdicts],
            "trials": [*(each.to_json(excused) for each in trials), *discounts],
            "without_trial": self.without_trial,
            "unfired": [rule._asdict() for rule in self.unfired],
        }


def balance(
    pack: str | os.PathLike[str], progress: Progress | None = None, only: str | None = None
) -> Balance:
    """Try what a pack adds or changes, or `only` the thing of that name.

    For a bundled pack, or one with no things, try all, but not in fights.
    """
    request = Request.from_argument(pack)
    sources = Sources().plus(request)
    home = locate(request).resolve()
    files = () if home.is_relative_to(bundled_folder()) else sources.files
    homebrew = Homebrew(sources, {it.source for it in files if str(home) in (it.id, it.folder)})
    judge = Judge(homebrew, progress)
    if not judge.trials:
        hint = "`use` a game that has one, or write `trial KIND:` with some `measure` lines."
        raise mistake(f"`{request.name}` has no trial to judge its things by.", hint)
    things = homebrew.packs.ruleset.catalog(THING_KIND)
    studied = (
        things_called(only, homebrew.packs) if only else [*filter(homebrew.is_touched, things)]
    )
    report = judge.report(Path(request.name).name or request.name, studied)
    judge.advise(report.verdicts)
    return report


def judge(sources: Sources, name: str, advise: bool = True) -> Verdict:
    """Judge one thing. Finding the figure to change takes longest, and `advise` can turn it off."""
    homebrew, shape = Homebrew.around(sources, name)
    bench = Judge(homebrew)
    verdicts = bench.report(name, [shape]).verdicts
    bench.advise(verdicts if advise else [])
    return verdicts[0]


def _nearest(shapes: list[Shape], studied: Container[str], laboratory: Laboratory) -> list[Shape]:
    ratings = {shape: Fraction(laboratory.rating(shape) or 0) for shape in shapes}
    kept = set()
    for own in {rating for shape, rating in ratings.items() if shape.id in studied}:
        reach = sorted(abs(rating - own) for rating in ratings.values())[_FEWEST_NEAR]
        kept |= {rating for rating in ratings.values() if abs(rating - own) <= reach}
    return [shape for shape, rating in ratings.items() if rating in kept]


class Judge:
    def __init__(self, homebrew: Homebrew, progress: Progress | None = None) -> None:
        self._homebrew, self._progress, self._done = homebrew, progress, 0
        self.trials = read_trials(homebrew.packs)
        self._matchmakers: dict[Trial, Matchmaker] = {}

    def _tick(self) -> None:
        """How many peers must fight is not known beforehand, so the end is kept a little ahead."""
        self._done += 1
        if self._progress:
            self._progress(self._done, self._done + 10)

    def report(self, title: str, studied: Sequence[Shape], is_brief: bool = False) -> Balance:
        """A thing fights until it is found too strong, though at least once unless `is_brief`."""
        ruleset = self._homebrew.packs.ruleset
        coverage = Coverage(self._homebrew.packs, self._homebrew.texts)
        verdicts = {
            shape.id: Verdict(shape, is_standard=not self._homebrew.is_touched(shape))
            for shape in studied or ruleset.catalog(THING_KIND)
        }
        tried = (self._standings(trial, verdicts) for trial in self.trials if not trial.fight)
        standings = list(filter(None, tried))
        reached = {entrant.id: entrant.reached for each in standings for entrant in each.entrants}
        for each in standings:
            for entrant in each.studied:
                verdict = verdicts[entrant.id]
                verdict.standings, verdict.entrant = each, entrant
                if entrant.was_tried and not self._homebrew.is_copy(verdict.shape):
                    entrant.unfired = coverage.unfired_of(verdict.shape, entrant.reached)
        without_trial: dict[str, list[str]] = {}
        for id, verdict in verdicts.items():
            fights = trials_of(verdict.shape, self.trials, in_fights=True)
            if studied:
                reached[id] = reached.get(id, set()) | self._try_further(verdict, fights, is_brief)
            if verdict.matches or (verdict.entrant and verdict.entrant.was_tried):
                if not self._homebrew.is_copy(verdict.shape):
                    verdict.unfired = coverage.unfired_of(verdict.shape, reached[id])
            elif not (verdict.entrant or fights):
                kind = ruleset.shapes[verdict.shape.kind].name
                without_trial.setdefault(kind, []).append(verdict.thing)
        told = {rule for verdict in verdicts.values() for rule in verdict.unfired}
        missed = coverage.unfired_house_rules(set[Span]().union(*reached.values()))
        unfired = [rule for rule in missed if rule not in told]
        judged = list(verdicts.values()) if studied else []
        return Balance(title, judged, standings, without_trial, unfired)

    def _try_further(self, verdict: Verdict, fights: list[Trial], is_brief: bool) -> set[Span]:
        """Set a thing beside its original, and have it fight. Return the statements reached."""
        shape, reached = verdict.shape, set[Span]()
        bargain = Bargain(self._homebrew, shape, self.trials)
        verdict.discount = bargain.as_copy(verdict.is_placed)
        # A creature is still to be told which of the game's own it is most like.
        is_brief = is_brief or bool(verdict.discount and not shape.is_creature)
        for trial in fights:
            if verdict.word == "strong" and (is_brief or verdict.matches):
                break
            match, in_fights = self._matchmaker(trial).match(shape)
            verdict.matches.append(match)
            reached |= in_fights
        # A fight that refuses a thing is not meant for it, unless none will take it.
        verdict.matches = [
            it for it in verdict.matches if not it.subject.obstacle
        ] or verdict.matches
        if verdict.was_compared and not (verdict.discount or verdict.is_placed):
            verdict.discount = bargain.as_copy(is_of_use=True)
            if not (verdict.discount or verdict.word == "strong" or shape.is_creature):
                verdict.discount = bargain.in_fights()
        return reached

    def _matchmaker(self, trial: Trial) -> Matchmaker:
        if trial not in self._matchmakers:
            self._matchmakers[trial] = Matchmaker(self._homebrew, trial, self.trials, self._tick)
        return self._matchmakers[trial]

    def _entering(self, trial: Trial, ruleset: Ruleset) -> list[Shape]:
        of_kind = ruleset.catalog(trial.kind.id)
        return [it for it in of_kind if trial in trials_of(it, self.trials, in_fights=False)]

    def _standings(self, trial: Trial, studied: Container[str]) -> Standings | None:
        """Put all the things of a trial's kind through it, if any of them is studied."""
        homebrew, entrants = self._homebrew, list[Entrant]()
        known = homebrew.packs.ruleset
        shapes = self._entering(trial, known)
        if not any(shape.id in studied for shape in shapes):
            return None
        laboratory = Laboratory(homebrew.sources, trial)
        entering = self._entering(trial, laboratory.game.ruleset)
        yardsticks = [it for it in entering if it.id not in known.shapes]
        if yardsticks and not any(homebrew.is_touched(it) for it in shapes if it.id in studied):
            return None  # They are a measure for homebrew, and not for the game's own.

        def as_peer(shape: Shape) -> Entrant:
            entrant = laboratory.put_through(shape, is_studied=False)
            entrant.reached = {it for it in entrant.reached if it.source in homebrew.texts}
            return entrant

        subjects = {it: laboratory.put_through(it, True) for it in shapes if it.id in studied}
        near = shapes + yardsticks
        singles_out = len(subjects) < len(near)
        scoring = {it.id for it, entrant in subjects.items() if entrant.scored(trial)}
        if singles_out and not scoring:
            near = []
        elif singles_out and len(shapes) > _MOST_ENTRANTS:
            near = _nearest(near, scoring, laboratory)
        has_own = not all(map(homebrew.is_touched, near))

        def joined_by(group: Iterable[Shape]) -> Standings:
            for shape in group:
                if shape in subjects or not (has_own and homebrew.is_touched(shape)):
                    work_out = partial(as_peer, shape)
                    entrant = subjects.get(shape) or homebrew.remembered(trial, shape, work_out)
                    entrant.is_studied, entrant.is_own = shape in subjects, homebrew.is_own(shape)
                    entrants.append(entrant)
                    self._tick()
            ranked = sorted(entrants, key=lambda entrant: entrant.rating or 0)
            assumed = sorted(laboratory.assumed)
            return Standings(
                trial,
                laboratory.levels,
                ranked,
                laboratory.chances,
                assumed,
                singles_out,
                bool(yardsticks),
            )

        standings = joined_by(tried := dict.fromkeys([*near, *subjects]))
        # Something rated lower may yet show that a thing which stands out is not too strong.
        rest = {it: laboratory.rating(it) or 0 for it in shapes if it not in tried}
        for rating in sorted(set(rest.values()), reverse=True):
            strong = {each.thing for each in standings.outliers if each.ratio > 1}
            if any(it.name in strong and 0 < rating < (it.rating or 0) for it in subjects.values()):
                standings = joined_by(it for it in rest if rest[it] == rating)
        # A fresh copy, as the outliers must be found again once the unfired rules are known.
        return attrs.evolve(standings)

    def advise(self, verdicts: list[Verdict]) -> None:
        """Say what to change in each outlier."""
        searches = 0
        for verdict in (each for each in verdicts if each.outliers):
            searches += not (verdict.discount and verdict.discount.is_exact)
            verdict.advice = self._advice(verdict, may_search=searches <= _MOST_REMEDIES)

    def _advice(self, verdict: Verdict, may_search: bool) -> str | None:
        """A figure is only suggested once the thing has been judged in line with it."""
        homebrew, shape, excess = (
            self._homebrew,
            verdict.shape,
            1 if verdict.word == "strong" else -1,
        )
        trials = (it for fights in (False, True) for it in trials_of(shape, self.trials, fights))
        prices = words_in(" ".join(it.compare.value.span.text for it in trials if it.compare))
        failed = {it.trial.fight for it in verdict.matches if it.outlier or verdict.discount}
        others = {it.fight for it in trials_of(shape, self.trials, in_fights=True)} - failed
        probe = Probe(
            partial(self._excess, verdict, excess, failed),
            lambda edited: not (others and self._retry(verdict, others, edited).is_suspect),
        )
        if (discount := verdict.discount) and (
            discount.is_exact or probe.passes(restored(homebrew, shape, discount.cuts))
        ):
            verdict.remedy = discount.cuts[0].remedy
            return ", and ".join(str(cut.remedy) for cut in discount.cuts)
        if (match := verdict.likeness) and match.likeness:
            rating = match.likeness.rating
            is_other = rating is not None and rating != match.subject.rating
            if is_other and rating_works(homebrew, shape, prices, rating or 0, probe):
                return f"give it that {match.trial.rated_by}"
        growing = excess > 0 and growing_state(homebrew, shape)
        if growing and (limit := find_limit(homebrew, shape, growing, probe)):
            return f"its `{growing}` only ever grows, so {limit}"
        if not may_search:
            return "judge it alone, with `--only`, for the figure to change"
        if not homebrew.writing_of(shape):
            return None
        costs = set(discounts_of(shape, self.trials))
        verdict.remedy = find_remedy(homebrew, shape, prices, costs, excess, probe)
        return str(verdict.remedy or "no change that was tried to a single figure is enough")

    def _excess(self, verdict: Verdict, old: int, fights: set[str | None], edited: Homebrew) -> int:
        """A thing that is no longer of any use has been changed too much."""
        new = self._retry(verdict, fights, edited)
        if new.is_suspect:
            return -1 if new.word == "weak" else 1
        return 0 if new.was_compared else -old

    def _retry(self, verdict: Verdict, fights: set[str | None], edited: Homebrew) -> Verdict:
        """Judge the edited thing in these fights, and in its exact trial if that measured it."""
        again = Judge(edited, lambda *_: self._tick())
        is_idle = verdict.standings and verdict.entrant in verdict.standings.idle()
        again.trials = [
            it for it in again.trials if it.fight in fights or not (it.fight or is_idle)
        ]
        shape = edited.packs.ruleset.shapes[verdict.shape.id]
        return again.report("", [shape], is_brief=True).verdicts[0]
