"""Finding a thing that is one of the game's own at a much lower cost.

A few fights cannot show all that a thing is good for, but the game has already put a price on it.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

import attrs

from ccdsl.balance.fighting import Fighter, Ring
from ccdsl.balance.homebrew import Homebrew, place_of
from ccdsl.balance.measuring import Rating, rating_json
from ccdsl.balance.remedies import Remedy
from ccdsl.balance.standings import Outlier
from ccdsl.balance.trials import Trial, discounts_of, trials_of
from ccdsl.engine.state import originals
from ccdsl.model.ruleset import Shape
from ccdsl.names import listing
from ccdsl.probability.workbench import Workbench
from ccdsl.syntax import nodes

_DESCRIPTIONS = {"text", "figures"}
_ALIKE = 0.85  # The share of their words that a pasted copy and its original have in common.


class Cut(NamedTuple):
    """A cost that is much lower than the original's. `remedy` puts it back."""

    cost: Rating
    usual: Rating
    remedy: Remedy


@attrs.frozen
class Discount:
    """A thing that costs much less than its `original`. It `is_proven` if it does no less."""

    shape: Shape
    original: str
    cuts: list[Cut]
    is_exact: bool  # Whether its costs are all that differs.
    is_proven: bool

    @property
    def costs(self) -> str:
        remedies = (cut.remedy for cut in self.cuts)
        return listing((f"its {it.field} is {it.old} against {it.new}" for it in remedies), "and")

    @property
    def outlier(self) -> Outlier | None:
        if not self.is_proven:
            return None
        name, (cost, usual, remedy) = self.shape.name, self.cuts[0]
        does = "does all that" if self.is_exact else "does as much in a fight as"
        sentence = f"{name} {does} the game's {self.original} does, yet {self.costs}."
        ratio = float(usual / cost) if cost > 0 else math.inf
        return Outlier(name, remedy.field or "", ratio, [self.original], sentence)

    def to_json(self) -> dict[str, object]:
        """Give it the form of a trial, whose measures are the costs."""

        def entry(name: str, values: list[Rating], is_studied: bool) -> dict[str, object]:
            figures = {
                cut.remedy.field: [{"value": rating_json(value), "exact": True}]
                for cut, value in zip(self.cuts, values, strict=True)
            }
            blanks: dict[str, object] = {"rating": None, "obstacle": None, "unfired": []}
            return {"name": name, "studied": is_studied, **blanks, "figures": figures}

        return {
            "kind": self.shape.kind.removeprefix("kind:"),
            "fight": None,
            "vary": None,
            "compare": None,
            "measures": [cut.remedy.field for cut in self.cuts],
            "things": [
                entry(self.shape.name, [cut.cost for cut in self.cuts], True),
                entry(self.original, [cut.usual for cut in self.cuts], False),
            ],
            "outliers": [self.outlier.to_json()] if self.outlier else [],
            "unmeasured": [] if self.outlier else [self.shape.name],
            "assumed": [],
        }


class Listing:
    """A thing as some packs have it, with all that it takes from those that it is `like`."""

    def __init__(self, homebrew: Homebrew, shape: Shape, costs: dict[str, int]) -> None:
        self.homebrew, self.shape = homebrew, shape
        self.fields: dict[str, nodes.Expr] = {}
        rules: list[nodes.Node] = []
        for member in homebrew.members_of(shape):
            if isinstance(member, nodes.Field) and member.value:
                self.fields[member.name.key] = member.value
            else:
                rules.append(member)
        keys = sorted(self.fields.keys() - costs.keys() - _DESCRIPTIONS)
        parts = [*(f"{key} {self.written(key)}" for key in keys), *(it.span.text for it in rules)]
        self.words = re.findall(r"\w+|\S", "\n".join(parts).casefold())

    def written(self, key: str) -> str | None:
        return self.fields[key].span.text if key in self.fields else None

    def cost(self, key: str) -> Rating:
        value = originals.prototype(self._bench.game, self.shape.id).data[key]
        return value if isinstance(value, Rating) else 0

    @cached_property
    def _bench(self) -> Workbench:
        return Workbench(self.homebrew.sources, {}, variant="covered", on_demand=True)


class Bargain:
    """Sets one thing beside the game's own that it was made from, if it costs much less."""

    def __init__(self, homebrew: Homebrew, shape: Shape, trials: Sequence[Trial]) -> None:
        self._homebrew, self._shape, self._trials = homebrew, shape, trials
        self._costs = discounts_of(shape, trials)
        self._own = Listing(homebrew, shape, self._costs)

    def as_copy(self, is_of_use: bool) -> Discount | None:
        """Find whether only its costs differ. If no trial has a use for it, its text counts."""
        own, originals = self._own, self._originals
        if not originals or (original := originals[0]).words != own.words:
            return None
        is_alike = is_of_use or self._is_derived or original.written("text") == own.written("text")
        cuts = self._cuts if is_alike else []
        return Discount(self._shape, original.shape.name, cuts, True, True) if cuts else None

    def in_fights(self) -> Discount | None:
        """Give it the original's costs, so that the fights show whatever else differs."""
        if not self._cuts:
            return None
        original, edited = self._originals[0], restored(self._homebrew, self._shape, self._cuts)
        trials = trials_of(self._shape, self._trials, in_fights=True)
        pairs = [
            (_fighter(edited, self._shape, it), _fighter(original.homebrew, original.shape, it))
            for it in trials
        ]
        pairs = [(own, other) for own, other in pairs if other.counts]
        lower = [(own, other) for own, other in pairs if own.strength < other.strength]
        if not pairs or any(own.differs_from(other) for own, other in lower):
            return None
        is_proven = all(
            own.counts and (own.strength == other.strength or own.differs_from(other))
            for own, other in pairs
        )
        return Discount(self._shape, original.shape.name, self._cuts, False, is_proven)

    @property
    def _is_derived(self) -> bool:
        return self._homebrew.is_own(self._shape) or bool(self._homebrew.model_of(self._shape))

    @cached_property
    def _originals(self) -> list[Listing]:
        """Return what it was made from. For a pasted copy, several may be equally like it."""
        homebrew, shape, costs = self._homebrew, self._shape, self._costs
        members = (it for node in homebrew.writing_of(shape) for it in node.members)
        if not any(isinstance(it, nodes.Field) and it.name.key in costs for it in members):
            return []
        if homebrew.is_own(shape):
            game = homebrew.game_alone()
            return [Listing(game, game.packs.ruleset.shapes[shape.id], costs)]
        if model := homebrew.model_of(shape):
            return [Listing(homebrew, model, costs)]
        likeness = {
            (other := Listing(homebrew, each, costs)): _likeness(self._own, other)
            for each in homebrew.packs.ruleset.catalog(shape.kind)
            if each.kind == shape.kind and not homebrew.is_touched(each)
        }
        best = max([_ALIKE, *likeness.values()])
        return [other for other, share in likeness.items() if share == best]

    @cached_property
    def _cuts(self) -> list[Cut]:
        """It must undercut all that are equally like it."""
        return min(([*self._undercuts(it)] for it in self._originals), key=len, default=[])

    def _undercuts(self, original: Listing) -> Iterator[Cut]:
        """One higher cost may make up for another that is lower. The trials judge that."""
        own = self._own
        keys = [it for it in self._costs if own.written(it) not in (None, original.written(it))]
        if any(own.cost(key) > original.cost(key) for key in keys):
            return
        for key in keys:
            cost, usual, span = own.cost(key), original.cost(key), own.fields[key].span
            if usual > 0 and (usual - cost) * 100 >= usual * self._costs[key]:
                name, new = self._shape.fields[key].name, original.written(key) or str(usual)
                yield Cut(cost, usual, Remedy(name, span.text, new, (span.line,)))


def restored(homebrew: Homebrew, shape: Shape, cuts: list[Cut]) -> Homebrew:
    for _, _, remedy in cuts:
        span, lead = place_of(homebrew.writing_of(shape)[-1], remedy.field or "")
        homebrew = homebrew.edited([span], lead + remedy.new)
    return homebrew


def _likeness(one: Listing, other: Listing) -> float:
    return SequenceMatcher(None, one.words, other.words, autojunk=False).ratio()


def _fighter(homebrew: Homebrew, shape: Shape, trial: Trial) -> Fighter:
    def fight() -> Fighter:
        ring = Ring(homebrew.sources, trial)
        return ring.score(ring.game.ruleset.shapes[shape.id])[0]

    return homebrew.remembered(trial, shape, fight)
