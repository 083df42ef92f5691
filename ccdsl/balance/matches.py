"""How things compare in fights, with as few of the game's own fighting as will settle it."""

from __future__ import annotations

import bisect
import difflib
import itertools
import math
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property

import attrs

from ccdsl.balance.fighting import MEASURE, Fighter, Ring
from ccdsl.balance.homebrew import Homebrew
from ccdsl.balance.measuring import Rating
from ccdsl.balance.standings import STRONG, WEAK, Outlier, proportion
from ccdsl.balance.trials import Trial, trials_of
from ccdsl.errors import Span
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import THING_KIND

_FEWEST_PEERS = 4  # That were of use in the fight, before a thing is called an outlier.
_USUAL_PEERS = 6  # No more are shown, nor tried for an unrated thing far beyond them all.
_MOST_PEERS = 25  # After so many, no more that are rated lower are tried.
_FAR = 6  # In times their strength. A game's best can be three times its usual.
_NEIGHBOURS = 2  # On each side of a creature's place among the ratings.
_WELL_ABOVE = 2  # In steps among the ratings that the game's creatures have.
_STRONG_IF_UNDERRATED = 1.2  # Times the best of its rating, if it is like one rated well above.


@attrs.frozen
class Match:
    """One thing on trial in one fight. For a creature, `likeness` is the nearest in strength.

    If that is rated well above it and yet it is in line, `precedent` is the peer that shows so.
    A `suspicion` is what would make it an outlier, but for the margin.
    """

    trial: Trial
    subject: Fighter
    peers: list[Fighter]
    outlier: Outlier | None = None
    suspicion: Outlier | None = None
    likeness: Fighter | None = None
    precedent: Fighter | None = None

    @property
    def title(self) -> str:
        return f"{self.subject.name} in {self.trial.fight}, and its peers in its place"

    @property
    def ranking(self) -> list[Fighter]:
        """The subject, the peers that are nearest to it in strength, and the next stronger."""
        own, able = self.subject, (each for each in self.peers if each.counts)
        near = sorted(able, key=lambda each: _distance(each.strength, own.strength))
        stronger = [each for each in near if each.strength > own.strength][:1]
        shown = dict.fromkeys([*stronger, *near])
        fought = [] if own.obstacle else [own, *itertools.islice(shown, _USUAL_PEERS)]
        return sorted(fought, key=lambda each: -each.strength)

    @property
    def is_judged(self) -> bool:
        return self.subject.counts and any(peer.counts for peer in self.peers)

    def to_json(self, excused: Container[str] = ()) -> dict[str, object]:
        like, outlier = self.likeness, None if self.subject.name in excused else self.outlier
        return {
            "kind": self.trial.kind.name,
            "fight": self.trial.fight,
            "vary": None,
            "compare": self.trial.rated_by,
            "measures": [MEASURE],
            "things": [
                {**each.to_json(), "studied": each is self.subject, "unfired": []}
                for each in (self.subject, *self.peers)
            ],
            "outliers": [outlier.to_json()] if outlier else [],
            "unmeasured": [] if self.is_judged else [self.subject.name],
            "assumed": [],
            "most_like": like and like.to_reference(),
        }


class Matchmaker:
    """Sets things among their peers in one trial's fight."""

    def __init__(
        self, homebrew: Homebrew, trial: Trial, trials: list[Trial], tick: Callable[[], object]
    ) -> None:
        self._homebrew, self._trial, self._trials, self._tick = homebrew, trial, trials, tick
        self._ring = Ring(homebrew.sources, trial)
        self._fought: dict[str, Fighter] = {}

    def match(self, shape: Shape) -> tuple[Match, set[Span]]:
        """Also return the statements that the thing's fights reached."""
        subject, reached = self._ring.score(shape)
        self._tick()
        if not subject.counts:
            return Match(self._trial, subject, []), reached
        match = self._too_strong(subject, self._precedents(shape, subject.rating), STRONG)
        if not (match.outlier or match.suspicion):
            match = self._too_weak(shape, match)
        if not shape.is_creature:
            return match, reached
        peers = list(dict.fromkeys([*match.peers, *self._near_in_strength(shape, subject)]))
        like = min(
            (each for each in peers if each.counts),
            key=lambda each: _distance(each.strength, subject.strength),
            default=None,
        )
        match = attrs.evolve(match, peers=peers, likeness=like)
        return match if match.outlier else self._check_rating(shape, match), reached

    def _check_rating(self, shape: Shape, match: Match) -> Match:
        """Hold a creature that is like one rated well above it closer to its precedents.

        One of the game's own may be the best of them itself, so the next rating counts as well.
        """
        subject, own = match.subject, match.subject.rating
        if own is None or not match.likeness:
            return match
        ratings = {self._own[each] or 0 for each in self._rivals(shape)}
        above = sorted(it for it in ratings if own < it <= (match.likeness.rating or 0))
        if len(above) < _WELL_ABOVE:
            return match
        precedents = self._precedents(shape, above[0] if self._homebrew.is_own(shape) else own)
        closer = self._too_strong(subject, precedents, _STRONG_IF_UNDERRATED)
        peers = list(dict.fromkeys([*match.peers, *closer.peers]))
        if closer.outlier:
            return attrs.evolve(match, peers=peers, outlier=closer.outlier, suspicion=None)
        best = max(closer.peers, key=lambda each: each.counts * each.strength, default=None)
        return attrs.evolve(match, peers=peers, precedent=best)

    def _too_strong(self, subject: Fighter, precedents: Iterable[Fighter], bar: float) -> Match:
        """Try precedents until one shows that it is less than `bar` times as strong."""
        peers, able = list[Fighter](), list[Fighter]()
        for peer in precedents:
            peers.append(peer)
            if not peer.counts:
                continue
            able.append(peer)
            ratio = min(_ratio(subject, each) for each in able)
            if ratio < bar:
                return Match(self._trial, subject, peers)
            if self._trial.compare is None and len(able) >= _USUAL_PEERS and ratio >= _FAR:
                break
        if not able:
            return Match(self._trial, subject, peers)
        best = max(able, key=lambda each: each.strength)
        outlier = self._outlier(subject, best, able)
        if subject.differs_from(best):
            return Match(self._trial, subject, peers, outlier)
        return Match(self._trial, subject, peers, suspicion=outlier)

    def _too_weak(self, shape: Shape, match: Match) -> Match:
        """An unrated thing may be meant to do harm, and a yardstick says nothing of the least."""
        subject, peers, able = match.subject, match.peers, list[Fighter]()
        if self._trial.compare is None or any(map(self._is_yardstick, self._own)):
            return match
        for group in self._by_rating(shape, subject.rating):
            for peer in map(self._fighter, group):
                peers = list(dict.fromkeys([*peers, peer]))
                if not peer.counts or (subject.strength and not peer.strength):
                    continue  # A harmless thing, such as a practice dummy, sets no floor.
                if _ratio(subject, peer) > WEAK or not subject.differs_from(peer):
                    return attrs.evolve(match, peers=peers)
                able.append(peer)
            if len(able) >= _FEWEST_PEERS:
                break
        weakest = min(able, key=lambda each: each.strength, default=None)
        outlier = weakest and self._outlier(subject, weakest, able)
        return attrs.evolve(match, peers=peers, outlier=outlier)

    def _precedents(self, shape: Shape, rating: Rating | None) -> Iterator[Fighter]:
        """Yield the peers that could show a thing not to be too strong, the likeliest first.

        They are those of the nearest rating and all below it, so a dearer thing only has more.
        Higher ratings make up for too few. What is rated below 0 has no price to go by.
        """
        own, tried, able = rating or 0, 0, list[Shape]()
        higher: list[list[Shape]] = []
        for group in self._by_rating(shape, rating):
            theirs = self._own[group[0]] or 0
            if theirs > own and able:
                higher.append(group)
                continue
            is_nearest = not able
            for peer in group if theirs >= min(own, 0) else ():
                if tried >= _MOST_PEERS and len(able) >= _FEWEST_PEERS and not is_nearest:
                    return
                yield (fighter := self._fighter(peer))
                tried += not fighter.obstacle
                able += [peer] if fighter.counts else []
        for group in higher:
            if len(able) >= _FEWEST_PEERS or any(map(self._is_yardstick, able)):
                return
            yield from map(self._fighter, group)
            able += [peer for peer in group if self._fighter(peer).counts]

    def _is_yardstick(self, shape: Shape) -> bool:
        return shape.id not in self._homebrew.packs.ruleset.shapes

    @cached_property
    def _own(self) -> dict[Shape, Rating | None]:
        """Rate the game's unchanged things and the trial's own, or failing those the pack's."""
        homebrew, trial = self._homebrew, self._trial
        shapes = [
            shape
            for shape in self._ring.game.ruleset.catalog(trial.kind.id)
            if trial in trials_of(shape, self._trials, in_fights=True)
        ]
        own = [shape for shape in shapes if not homebrew.is_touched(shape)]
        return {shape: self._ring.rating(shape) for shape in own or shapes}

    def _rivals(self, shape: Shape) -> list[Shape]:
        """A trial of any `thing` compares only within a kind, and with what it declares itself.

        The players' characters are rated on a scale of their own, so they are no peers for a foe.
        """
        homebrew, is_player = self._homebrew, self._ring.is_player
        is_any_kind = self._trial.kind.id == THING_KIND
        rivals = [
            other
            for other in self._own
            if other.id != shape.id
            and (not is_any_kind or shape.kind == other.kind or self._is_yardstick(other))
            and (not is_player(other) or is_player(shape))
        ]
        node = homebrew.node_of(shape)

        def unlikeness(other: Shape) -> float:
            if not (node and (its := homebrew.node_of(other))):
                return 0
            if node.like and node.like.key == other.key:
                return -2
            own, others = node.span.text.split(), its.span.text.split()
            return -difflib.SequenceMatcher(None, own, others).ratio()

        return sorted(rivals, key=unlikeness)

    def _by_rating(self, shape: Shape, rating: Rating | None) -> Iterator[list[Shape]]:
        """Yield the peers of each rating, from the nearest. Of two as near, the higher is first."""
        own = rating or 0

        def nearness(other: Shape) -> tuple[Rating, Rating]:
            theirs = self._own[other] or 0
            return max(theirs - own, own - theirs), -theirs

        for _, group in itertools.groupby(sorted(self._rivals(shape), key=nearness), nearness):
            yield list(group)

    def _fighter(self, shape: Shape) -> Fighter:
        if shape.id not in self._fought:
            remembered = self._homebrew.remembered
            self._fought[shape.id] = remembered(
                self._trial, shape, lambda: self._ring.score(shape)[0]
            )
            self._tick()
        return self._fought[shape.id]

    def _near_in_strength(self, shape: Shape, subject: Fighter) -> list[Fighter]:
        """Strength rises with rating, if roughly, so search by halves and then look around."""
        rivals = self._rivals(shape)
        if self._trial.compare is None:
            return [*map(self._fighter, rivals)]
        ranked = sorted(rivals, key=lambda each: (self._own[each] or 0, each.id))
        place = bisect.bisect(
            ranked, subject.strength, key=lambda each: self._fighter(each).strength
        )
        near = ranked[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        return [*map(self._fighter, [*rivals[:1], *near])]

    def _outlier(self, subject: Fighter, other: Fighter, able: list[Fighter]) -> Outlier:
        ratio = _ratio(subject, other)
        rated = f" near its {self._trial.rated_by}" if self._trial.compare else ""
        if math.isinf(ratio):
            claim = f"does harm in {self._trial.fight}, where none of its peers{rated} does any"
        else:
            extreme = "best" if ratio > 1 else "weakest"
            claim = (
                f"is {proportion(ratio, is_exact=False)} as strong in {self._trial.fight}"
                f" as {other.name}, the {extreme} of its peers{rated}"
            )
        names = [each.name for each in sorted(able, key=lambda each: each.strength)]
        return Outlier(subject.name, MEASURE, ratio, names, f"{subject.name} {claim}.")


def _ratio(one: Fighter, other: Fighter) -> float:
    if not other.strength:
        return math.inf if one.strength else 1
    return one.strength / other.strength


def _distance(one: float, other: float) -> float:
    return abs(one - other) / ((one + other) or 1)
