"""How things compare in fights, with as few of the game's own fighting as will settle it."""

from __future__ import annotations

import bisect
import difflib
import itertools
import math
from collections.abc import Callable, Container, Iterator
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
_USUAL_PEERS = 6  # No more are shown, nor tried for a thing that is far beyond them all.
_FAR = 6  # In times their strength. A game's best can be three times its usual.
_NEIGHBOURS = 2  # On each side of a creature's place among the ratings.
_WELL_ABOVE = 2  # In steps among the ratings that the game's creatures have.
_STRONG_IF_UNDERRATED = 1.2  # Times the best of its rating, if it is like one rated well above.


@attrs.frozen
class Match:
    """One thing on trial in one fight. For a creature, `likeness` is the nearest in strength.

    If that is rated well above it and yet it is in line, `precedent` is the peer that shows so.
    """

    trial: Trial
    subject: Fighter
    peers: list[Fighter]
    outlier: Outlier | None = None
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
        peers, outlier = self._place(shape, subject)
        if not shape.is_creature:
            return Match(self._trial, subject, peers, outlier), reached
        peers = list(dict.fromkeys([*peers, *self._near_in_strength(shape, subject)]))
        like = min(
            (each for each in peers if each.counts),
            key=lambda each: _distance(each.strength, subject.strength),
            default=None,
        )
        match = Match(self._trial, subject, peers, outlier, like)
        return match if outlier else self._check_rating(shape, match), reached

    def _check_rating(self, shape: Shape, match: Match) -> Match:
        """Hold a creature that is like one rated well above it to the best of its own rating.

        One of the game's own may be that best itself, so it is held to the next rating as well.
        """
        subject, own, rivals = match.subject, match.subject.rating, self._rivals(shape)
        if own is None or not match.likeness:
            return match
        ratings = {self._own[each] or 0 for each in rivals}
        above = sorted(it for it in ratings if own < it <= (match.likeness.rating or 0))
        if len(above) < _WELL_ABOVE:
            return match
        near = {own} if own in ratings and not self._homebrew.is_own(shape) else {own, above[0]}
        peers, outlier, precedent = list[Fighter](), None, None
        for peer in (self._fighter(it) for it in rivals if self._own[it] in near):
            peers.append(peer)
            outlier = self._outlier(subject, peers, _STRONG_IF_UNDERRATED)
            if peer.counts and not (outlier and outlier.ratio > 1):
                outlier, precedent = None, peer
                break
        peers = list(dict.fromkeys([*match.peers, *peers]))
        return attrs.evolve(match, peers=peers, outlier=outlier, precedent=precedent)

    def _place(self, shape: Shape, subject: Fighter) -> tuple[list[Fighter], Outlier | None]:
        """Try whole ratings of peers, the most alike first, until they show it in line."""
        peers: list[Fighter] = []
        for group in self._by_rating(shape, subject.rating):
            for peer in group:
                peers.append(self._fighter(peer))
                able, outlier = sum(each.counts for each in peers), self._outlier(subject, peers)
                if able and not outlier:
                    return peers, None
                if outlier and able >= _USUAL_PEERS and not 1 / _FAR < outlier.ratio < _FAR:
                    break
            if sum(each.counts for each in peers) >= _FEWEST_PEERS:
                break
        return peers, self._outlier(subject, peers)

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
        """A trial of any `thing` compares only within a kind, and with what it declares itself."""
        known, homebrew = self._homebrew.packs.ruleset.shapes, self._homebrew
        rivals = [
            other
            for other in self._own
            if other.id != shape.id
            and (
                self._trial.kind.id != THING_KIND
                or shape.kind == other.kind
                or other.id not in known
            )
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
        """Yield those of the same rating, then of the next above and below, and so on."""
        rivals, own = self._rivals(shape), rating or 0
        ratings = sorted({own, *(self._own[each] or 0 for each in rivals)})

        def steps(other: Shape) -> int:
            return abs(ratings.index(self._own[other] or 0) - ratings.index(own))

        for _, group in itertools.groupby(sorted(rivals, key=steps), steps):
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

    def _outlier(
        self, subject: Fighter, peers: list[Fighter], strong: float = STRONG
    ) -> Outlier | None:
        """Only a rated thing can be too weak. Others may be meant to do harm."""
        able = sorted((it for it in peers if it.counts), key=lambda it: it.strength)
        if not able:
            return None
        is_strong = subject.strength > able[-1].strength
        other = able[-1] if is_strong else able[0]
        ratio = subject.strength / other.strength if other.strength else math.inf
        if not subject.differs_from(other):
            return None
        if ratio < strong if is_strong else ratio > WEAK or self._trial.compare is None:
            return None
        rated = f" near its {self._trial.rated_by}" if self._trial.compare else ""
        if math.isinf(ratio):
            claim = f"does harm in {self._trial.fight}, where none of its peers{rated} does any"
        else:
            extreme = "best" if is_strong else "weakest"
            claim = (
                f"is {proportion(ratio, is_exact=False)} as strong in {self._trial.fight}"
                f" as {other.name}, the {extreme} of its peers{rated}"
            )
        names = [each.name for each in able]
        return Outlier(subject.name, MEASURE, ratio, names, f"{subject.name} {claim}.")


def _distance(one: float, other: float) -> float:
    return abs(one - other) / ((one + other) or 1)
