"""How the things in one trial compare, and which of them are outliers.

A thing's peers are the game's own things that score in the same measures and have the same or a
neighbouring rating. It is an outlier if it is far above the best peer or far below the worst, by
more than the margin of any estimate.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Container
from fractions import Fraction
from typing import NamedTuple

import attrs

from ccdsl.balance.measuring import Entrant, Figure, rating_json
from ccdsl.balance.trials import Trial
from ccdsl.dice.outcomes import fraction_text
from ccdsl.names import listing
from ccdsl.probability import figures
from ccdsl.probability.figures import all_of
from ccdsl.syntax.nodes import Measure

STRONG, WEAK = 1.5, 0.5  # Times the best peer, and times the worst.
_FEWEST_PEERS = 2
_STRONG_BESIDE_ONE = 2  # Times a lone peer of the same rating, which is a less reliable guide.
_LEAST_GAP = Fraction(1, 20)  # Thrice a chance of 1% is not worth a sentence.
_VAST = 20  # An estimated ratio beyond this is mostly the noise in the smaller figure.


class Outlier(NamedTuple):
    thing: str
    measure: str
    ratio: float  # Infinite if no peer has any.
    peers: list[str]
    sentence: str

    def to_json(self) -> dict[str, object]:
        return {**self._asdict(), "ratio": self.ratio if math.isfinite(self.ratio) else None}


@attrs.frozen(slots=False)
class Standings:
    trial: Trial
    levels: list[int]
    entrants: list[Entrant]  # In order of rating.
    chances: set[str]
    assumed: list[tuple[str, str]]
    singles_out: bool  # Whether some things are on trial among others, rather than all alike.
    has_yardstick: bool  # That stands for the most that a thing should do, so none is too weak.

    @property
    def kind(self) -> str:
        return self.trial.kind.name

    @property
    def varied(self) -> str | None:
        return self.trial.vary.name.text.replace("_", " ") if self.trial.vary else None

    @functools.cached_property
    def studied(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.is_studied]

    def method(self) -> str:
        if not self.varied:
            return ""
        return f"Averaged over {self.varied} {listing(map(str, self.levels), 'and')}."

    def average(self, entrant: Entrant, measure: Measure) -> Figure | None:
        known = [figure for figure in entrant.figures[measure.name] if figure]
        if not known:
            return None
        margins = [figure.margin for figure in known if figure.margin is not None]
        mean = sum((figure.value for figure in known), Fraction(0)) / len(known)
        return Figure(mean, sum(margins) / len(known) if margins else None)

    def scoring(self, measure: Measure) -> list[tuple[Entrant, Figure]]:
        """Return the things for which a measure is more than nothing, each with its average."""
        averages = ((entrant, self.average(entrant, measure)) for entrant in self.entrants)
        return [(entrant, mean) for entrant, mean in averages if mean and mean.value]

    def text(self, figure: Figure | None, measure: Measure) -> str:
        if figure is None:
            return "-"
        is_chance = measure.name in self.chances
        shown = figures.percent(figure.value, 1) if is_chance else figures.decimal(figure.value)
        return shown if figure.margin is None else f"~{shown}"

    @functools.cached_property
    def _scored(self) -> dict[str, set[str]]:
        return {entrant.name: entrant.scored(self.trial) for entrant in self.entrants}

    @functools.cached_property
    def _eligible(self) -> list[Entrant]:
        """Peers are the game's own unchanged things or, if it has none, those of the pack."""
        own = [each for each in self.entrants if each.is_own]
        return (
            [it for it in own if not (self.singles_out and it.is_studied)] if own else self.entrants
        )

    def peers(self, entrant: Entrant, measure: Measure) -> list[Entrant]:
        """Find the game's own things that do the same and are rated the same, or next to it."""
        scored = self._scored[entrant.name]
        scored = scored & {measure.name} if measure.verb else scored
        others = [
            it for it in self._eligible if it is not entrant and scored & self._scored[it.name]
        ]
        own, ratings = entrant.rating or 0, [other.rating or 0 for other in others]
        near = {own}
        if ratings.count(own) < _FEWEST_PEERS:
            near.add(max((rating for rating in ratings if rating < own), default=own))
            near.add(min((rating for rating in ratings if rating > own), default=own))
        return [other for other, rating in zip(others, ratings, strict=True) if rating in near]

    def has_peers(self, entrant: Entrant) -> bool:
        return any(self.peers(entrant, measure) for measure in self.trial.measures)

    @functools.cached_property
    def outliers(self) -> list[Outlier]:
        """A thing is named once for measures in which it has the very same figures."""
        found: dict[object, Outlier] = {}
        for entrant in self.studied:
            for measure in self.trial.measures:
                outlier = self._outlier(entrant, measure)
                if outlier and not (outlier.ratio > 1 and self._is_matched_below(entrant, measure)):
                    found.setdefault((entrant.name, *entrant.figures[measure.name]), outlier)
        return list(found.values())

    def _is_matched_below(self, entrant: Entrant, measure: Measure) -> bool:
        """A thing that would be in line at a lower rating is not too strong at its own.

        What is rated 0 or less may simply have no price, so it is left out.
        """
        if not self.singles_out or measure.name in entrant.boundless:
            return False
        lower = (it for it in self._eligible if 0 < (it.rating or 0) < (entrant.rating or 0))
        return any(_ratio(_shared(entrant, each, measure)) < STRONG for each in lower)

    def _outlier(self, entrant: Entrant, measure: Measure) -> Outlier | None:
        """Also compare with equal ratings alone, as a higher-rated peer can hide an outlier."""
        peers = self.peers(entrant, measure)
        if measure.name in entrant.boundless and self.singles_out:
            if any(measure.name in peer.boundless for peer in peers):
                return None
            sentence = f"{entrant.name} has no limit to its {measure.name}."
            return Outlier(entrant.name, measure.name, math.inf, [p.name for p in peers], sentence)
        outlier = self._among(peers, entrant, measure)
        if outlier or not (self.singles_out and measure.verb):
            return outlier
        equals = [peer for peer in peers if peer.rating == entrant.rating]
        outlier = self._among(equals, entrant, measure)
        return outlier if outlier and outlier.ratio >= _STRONG_BESIDE_ONE else None

    def _among(self, peers: list[Entrant], entrant: Entrant, measure: Measure) -> Outlier | None:
        average = self.average(entrant, measure)
        if not peers or not average or average.value < 0 or (measure.verb and not average.value):
            return None
        ratings = [peer.rating or 0 for peer in peers]
        if not (self.singles_out or min(ratings) <= (entrant.rating or 0) <= max(ratings)):
            return None  # A game's lowest- and highest-rated things have peers on one side only.
        pairs = sorted((_shared(entrant, peer, measure) for peer in peers), key=_ratio)
        is_strong = _ratio(pairs[0]) >= STRONG
        own, other, margin = pair = pairs[0] if is_strong else pairs[-1]
        least = max(margin or 0, _LEAST_GAP if measure.name in self.chances else 0)
        if not (is_strong or _ratio(pair) <= WEAK) or abs(own - other) <= least:
            return None
        if self.has_yardstick and not is_strong:
            return None
        if entrant.unfired and not is_strong:
            return None  # What did not fire may be what makes up for it.
        ratio = _ratio(pair)
        like = f"{self.kind}{self._likeness(entrant, peers)}"
        if other <= 0:
            claim = f"a {measure.name} of {self.text(average, measure)}, and no {like} has any"
        elif not own:
            claim = f"no {measure.name}, and every {like} has some"
        elif is_strong:
            claim = f"{proportion(ratio, margin is None)} the {measure.name} of any {like}"
        else:
            amount = proportion(ratio, margin is None)
            claim = f"{amount} of the {measure.name} of the weakest {like}"
        verb = measure.verb if measure.verb and other > 0 else "has"
        names = [peer.name for peer in peers]
        return Outlier(entrant.name, measure.name, ratio, names, f"{entrant.name} {verb} {claim}.")

    def _likeness(self, entrant: Entrant, peers: list[Entrant]) -> str:
        ratings = sorted({peer.rating or 0 for peer in peers})
        if not self.trial.rated_by:
            return " in the game"
        if ratings == [entrant.rating]:
            return f" of its {self.trial.rated_by}"
        reach = " to ".join(map(str, dict.fromkeys((ratings[0], ratings[-1]))))
        return f" near its {self.trial.rated_by} ({reach})"

    def idle(self) -> list[Entrant]:
        """Return the things that were tried, but score nothing in what a thing is said to do."""
        return [each for each in self.studied if each.was_tried and not self._scored[each.name]]

    def verdicts(self) -> list[str]:
        """Say something of every thing on trial that cannot simply be read from the figures."""
        outliers, idle = self.outliers, [entrant.name for entrant in self.idle()]
        verdicts = [outlier.sentence for outlier in outliers]
        partial = [each for each in self.studied if each.unfired and each.name not in idle]
        spoken_of = {*idle, *(each.name for each in partial), *(each.thing for each in outliers)}
        rest = [each for each in self.studied if each.was_tried and each.name not in spoken_of]
        usual = [each.name for each in rest if self.has_peers(each)]
        if usual and self.singles_out:
            verdicts.append(f"In line with the game's own: {all_of(usual)}.")
        elif usual:
            verdicts.append(f"No {'other ' if outliers or partial else ''}{self.kind} stands out.")
        if alone := [each.name for each in rest if each.name not in usual]:
            verdicts.append(f"With nothing to be compared to: {all_of(alone)}.")
        if idle:
            verdicts.append(f"Not judged, doing nothing that this trial measures: {all_of(idle)}.")
        verdicts += [
            f"{each.name} is not judged as a whole, as this trial did not set off "
            f"{all_of([str(rule) for rule in each.unfired])}."
            for each in partial
        ]
        for each in self.studied:
            if each.obstacle:
                when = f" at every {self.varied}" if each.was_tried else ""
                verdicts.append(f"{each.name} cannot be tried{when}: {each.obstacle}")
            elif gaps := self._gaps(each):
                why = "it divides by 0, or is sometimes refused"
                verdicts.append(f"{each.name} has gaps in its {all_of(gaps)}: {why}.")
        return verdicts

    def _gaps(self, entrant: Entrant) -> list[str]:
        told = entrant.boundless if self.singles_out else ()
        return [name for name, row in entrant.figures.items() if None in row and name not in told]

    def notes(self) -> list[str]:
        every = (
            figure for each in self.entrants for row in each.figures.values() for figure in row
        )
        if any(figure and figure.margin is not None for figure in every):
            exactness = "Figures marked ~, or drawn hollow, are estimates. The others are exact."
        else:
            exactness = "The figures are worked out exactly, and then rounded."
        notes = [exactness, *figures.assumptions(self.assumed)]
        if ruled := [each.name for each in self.studied if self.singles_out and each.has_rules]:
            notes.append(f"For whatever else the rules of {all_of(ruled)} do, try `ccdsl sim`.")
        return notes

    def to_json(self, excused: Container[str] = ()) -> dict[str, object]:
        return {
            "kind": self.kind,
            "fight": None,
            "vary": self.varied and {"name": self.varied, "values": self.levels},
            "compare": self.trial.rated_by,
            "measures": [measure.name for measure in self.trial.measures],
            "things": [
                {
                    "name": each.name,
                    "studied": each.is_studied,
                    "rating": rating_json(each.rating),
                    "obstacle": each.obstacle,
                    "unfired": [rule._asdict() for rule in each.unfired],
                    "figures": {name: [*map(_json, row)] for name, row in each.figures.items()},
                }
                for each in self.entrants
            ],
            "outliers": [each.to_json() for each in self.outliers if each.thing not in excused],
            "unmeasured": [each.name for each in self.idle()],
            "assumed": figures.assumptions_json(self.assumed),
        }


def proportion(ratio: float, is_exact: bool) -> str:
    """Word a ratio, such as "about 2.5 times" or "40%", with no more digits than mean anything."""
    if ratio > _VAST and not is_exact:
        return f"over {_VAST} times"
    if ratio < 1 / _VAST and not is_exact:
        return f"under {figures.percent(1 / _VAST, 0)}"
    about = "" if is_exact else "about "
    if ratio < 1:
        return about + figures.percent(ratio, 0)
    return f"{about}{figures.decimal(ratio if ratio < 10 else round(ratio), 1)} times"


def _json(figure: Figure | None) -> dict[str, object] | None:
    if figure and figure.margin is None:
        return {
            "value": float(figure.value),
            "exact": True,
            "fraction": fraction_text(figure.value),
        }
    return figure and {"value": float(figure.value), "exact": False, "margin": figure.margin}


Shared = tuple[Fraction, Fraction, float | None]


def _shared(one: Entrant, other: Entrant, measure: Measure) -> Shared:
    """Average two things over the levels at which both have a figure, with the joint margin."""
    rows = zip(one.figures[measure.name], other.figures[measure.name], strict=True)
    pairs = [(first, second) for first, second in rows if first and second]
    count = len(pairs) or 1
    own, theirs = (sum((pair[at].value for pair in pairs), Fraction(0)) / count for at in (0, 1))
    margins = [each.margin for pair in pairs for each in pair if each.margin is not None]
    return own, theirs, sum(margins) / count if margins else None


def _ratio(shared: Shared) -> float:
    return float(shared[0] / shared[1]) if shared[1] > 0 else math.inf
