"""The opening of a report: how hard the fight is for the players' side, and what it costs them."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from ccdsl import text_layout
from ccdsl.model.ruleset import HEALTH
from ccdsl.names import counted
from ccdsl.probability import figures
from ccdsl.probability.figures import Estimate, decimal, percent
from ccdsl.sim.fights import Tally

# A fight has the first word for which it wins less often, or sees a drop or a death more often.
_DIFFICULTIES = (
    ("hopeless", 0.20, 1.0, 1.0),
    ("deadly", 0.70, 1.0, 0.25),
    ("hard", 0.90, 0.50, 0.10),
    ("moderate", 0.98, 0.15, 0.02),
)
_TRIVIAL_HEALTH = 0.9  # A fight that is otherwise easy is trivial if this much is left.


class Left(NamedTuple):
    """The means, over all the fights, of one creature's health or of one of its resources."""

    creature: str
    what: str
    before: float
    after: float


@attrs.frozen
class Summary:
    tally: Tally
    rounds: float

    @property
    def side(self) -> str:
        return self.tally.toll.sides.most_common(1)[0][0]

    @property
    def wins(self) -> Estimate:
        return figures.share(self.tally.wins[self.side], self.tally.runs)

    @property
    def is_played_out(self) -> bool:
        """If so, what the fight cost is unknown, since counting begins where the script ends."""
        return self.tally.began["over"] * 2 > self.tally.runs

    @property
    def drops(self) -> Estimate | None:
        if self.is_played_out:
            return None
        return figures.share(self.tally.toll.dropped, self.tally.runs)

    @property
    def deaths(self) -> Estimate | None:
        """Also none if the game does not say who is dead."""
        if self.is_played_out or not self.tally.deaths:
            return None
        return figures.share(self.tally.toll.died, self.tally.runs)

    @property
    def health_left(self) -> float | None:
        """The share that is left of the health that the side began with."""
        toll = self.tally.toll
        before, after = (
            sum(amount for (_, what), amount in sums.items() if what == HEALTH)
            for sums in (toll.before, toll.after)
        )
        return after / before if before and not self.is_played_out else None

    @property
    def difficulty(self) -> str:
        if self.is_played_out:
            return "played out"
        if self.tally.stalled * 2 > self.tally.runs:
            return "stalemate"
        dropped, died = (each.mean if each else 0 for each in (self.drops, self.deaths))
        for word, wins, drops, deaths in _DIFFICULTIES:
            if self.wins.mean < wins or dropped > drops or died > deaths:
                return word
        return "trivial" if (self.health_left or 0) >= _TRIVIAL_HEALTH else "easy"

    def left(self) -> list[Left]:
        toll, runs = self.tally.toll, self.tally.runs
        return [
            Left(*supply, toll.before[supply] / runs, toll.after[supply] / runs)
            for supply in ({} if self.is_played_out else {**toll.before, **toll.after})
        ]

    def sentence(self) -> str:
        side = text_layout.shortened(self.side, 28)
        return (
            f"{self.difficulty.capitalize()}: {side} win {percent(self.wins.mean, 0)} of fights,"
            f" which last about {counted(round(self.rounds), 'round')}."
        )

    def warnings(self) -> list[str]:
        if not (over := self.tally.began["over"]):
            return []
        return [
            "Warning: the script has already played the fight out, in"
            f" {percent(over / self.tally.runs, 0)} of these runs, so they measure its commands"
            " and not tactics. End it after the last `add`."
        ]

    def sentences(self) -> list[str]:
        """All but the first."""
        if not self.drops:
            return []
        chance = f"The chance that any of them drops is {percent(self.drops.mean, 0)}"
        chance += f", and that any dies, {percent(self.deaths.mean, 0)}." if self.deaths else "."
        sentences = [chance]
        if self.health_left is not None:
            sentences.append(f"They end with {self.health_left:.0%} of the health they began with.")
        if self.tally.began["under way"]:
            sentences.append("The fight is already under way, and is played on from there.")
        return sentences

    def spent(self) -> list[Left]:
        """Each creature's health, and those of its resources that changed."""
        return [each for each in self.left() if each.what == HEALTH or each.before != each.after]

    def lines(self) -> list[str]:
        lines = text_layout.paragraphs([self.sentence(), *self.warnings(), *self.sentences()])
        parts: dict[str, list[str]] = {}
        for name, what, before, after in self.spent():
            of = "up from" if after > before else "of"
            figure = f"{what} {decimal(after, 1)} {of} {decimal(before, 1)}"
            parts.setdefault(name, []).append(figure)
        if parts:
            left = (f"{name}: {', '.join(each)}" for name, each in parts.items())
            lines += ["", "Left at the end, on average", *text_layout.paragraphs(left, "  ")]
        return lines

    def to_json(self) -> dict[str, object]:
        return {
            "summary": self.sentence(),
            "difficulty": self.difficulty,
            "side": self.side,
            "any_drops": self.drops and self.drops.to_json(),
            "any_dies": self.deaths and self.deaths.to_json(),
            "health_left": self.health_left,
            "left": [each._asdict() for each in self.left()],
            "warnings": self.warnings(),
        }
