"""One sentence for a thing, drawn from all its trials."""

from __future__ import annotations

import math
from typing import Literal

import attrs

from ccdsl.balance.coverage import Unfired
from ccdsl.balance.discounts import Discount
from ccdsl.balance.matches import Match
from ccdsl.balance.measuring import Entrant
from ccdsl.balance.remedies import Remedy
from ccdsl.balance.standings import Outlier, Standings
from ccdsl.model.ruleset import Shape
from ccdsl.probability.figures import all_of

Word = Literal["strong", "weak", "in line", "not judged"]


@attrs.define
class Verdict:
    """`unfired` has the rules that neither its trial nor its fights set off.

    One of the game's own things, unchanged, `is_standard`: it is in line however it stands out.
    """

    shape: Shape
    is_standard: bool = False
    standings: Standings | None = None
    entrant: Entrant | None = None
    matches: list[Match] = attrs.Factory(list)
    discount: Discount | None = None
    unfired: list[Unfired] = attrs.Factory(list)
    remedy: Remedy | None = None
    advice: str | None = None

    @property
    def thing(self) -> str:
        return self.shape.name

    @property
    def outliers(self) -> list[Outlier]:
        return [] if self.is_standard else self.extremes

    @property
    def extremes(self) -> list[Outlier]:
        """A discount comes first, then those in which it is too strong, from the furthest."""
        in_trial = self.standings.outliers if self.standings else []
        found = [each for each in in_trial if each.thing == self.thing]
        if self.standings and any(match.is_judged for match in self.matches):
            # A poor chance, say, is no weakness if what it does and its fights make up for it.
            deeds = {each.name for each in self.standings.trial.measures if each.verb}
            found = [each for each in found if each.ratio > 1 or each.measure in deeds]
        found += [match.outlier for match in self.matches if match.outlier]
        found.sort(key=lambda it: (it.ratio < 1, -abs(math.log(it.ratio or 1e-9))))
        return [self.discount.outlier, *found] if self.discount and self.discount.outlier else found

    @property
    def word(self) -> Word:
        if outliers := self.outliers:
            return "strong" if outliers[0].ratio > 1 else "weak"
        is_measured = self.was_compared and not (self.unfired or self.discount or self.suspicion)
        return "in line" if is_measured or self.is_standard else "not judged"

    @property
    def suspicion(self) -> Outlier | None:
        return next((match.suspicion for match in self.matches if match.suspicion), None)

    @property
    def is_suspect(self) -> bool:
        return bool(self.outliers or self.suspicion)

    @property
    def is_placed(self) -> bool:
        """Whether an exact trial set it among peers."""
        return bool(self.standings and self.entrant and self.standings.has_peers(self.entrant))

    @property
    def was_compared(self) -> bool:
        return self.is_placed or any(match.is_judged for match in self.matches)

    @property
    def likeness(self) -> Match | None:
        return next((match for match in self.matches if match.likeness), None)

    @property
    def sentence(self) -> str:
        clauses = [self._finding()]
        if (match := self.likeness) and match.likeness:
            by = match.trial.rated_by
            rating = f" ({by} {match.likeness.rating})" if by else ""
            clauses.append(f"in strength it is most like {match.likeness.name}{rating}")
            if (peer := match.precedent) and self.word == "in line" and not self.extremes:
                clauses[-1] += f", but not far beyond {peer.name} ({by} {peer.rating})"
        if self.advice:
            clauses.append(self.advice)
        return f"{self.thing} {'; '.join(clauses)}."

    def _finding(self) -> str:
        if extremes := self.extremes:
            claim = extremes[0].sentence.removeprefix(self.thing).removesuffix(".")
            if self.is_standard:
                return f"is one of the game's own, and so in line, though it{claim}"
            return f"is too {self.word}: it{claim}"
        if self.is_standard:
            return "is one of the game's own, and so in line"
        if self.word == "in line":
            return "is in line with the game's own"
        if self.discount:
            return (
                f"is not judged, as the fights cannot tell whether it does less than the game's"
                f" {self.discount.original}, yet {self.discount.costs}"
            )
        if self.suspicion:
            claim = self.suspicion.sentence.removeprefix(self.thing).removesuffix(".")
            return f"is not judged, as its fights vary too much to be sure that it{claim}"
        if self.was_compared:
            rules = all_of([str(rule) for rule in self.unfired])
            return f"is not judged as a whole, as nothing set off {rules}, but the rest is in line"
        scores = [match.subject for match in self.matches]
        obstacles = [self.entrant and self.entrant.obstacle, *(each.obstacle for each in scores)]
        if any(each.is_unused for each in scores):
            return "is not judged, as nobody found a use for it in a fight"
        if obstacle := next(filter(None, obstacles), None):
            return f"cannot be tried: {obstacle.removesuffix('.')}"
        if not (self.entrant or self.matches):
            return "is not judged, as the game has no trial for its kind"
        return "is not judged, as nothing that it does can be set beside the game's own"

    def to_json(self) -> dict[str, object]:
        like = self.likeness and self.likeness.likeness
        return {
            "thing": self.thing,
            "verdict": self.word,
            "sentence": self.sentence,
            "outliers": [each.to_json() for each in self.outliers],
            "change": self.remedy and self.remedy.to_json(),
            "most_like": like and like.to_reference(),
            "unfired": [rule._asdict() for rule in self.unfired],
        }
