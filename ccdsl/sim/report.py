"""What many fights came to, and whether a change of rules made a real difference."""

from __future__ import annotations

from typing import Any

import attrs

from ccdsl import text_layout
from ccdsl.names import listing
from ccdsl.probability import figures
from ccdsl.probability.figures import Estimate, all_of, decimal, percent
from ccdsl.sim.fights import MOST_ROUNDS, Tally
from ccdsl.sim.harm import Cause
from ccdsl.sim.summary import Summary

Pair = tuple[Estimate, Estimate]  # Without a pack, and with it.

_MOST_ROWS = 20
_NAME_WIDTH = 28


@attrs.frozen
class FightReport:
    """Every figure is an estimate with a 95% interval. `interrupted` means fewer runs were made."""

    tally: Tally
    seed: int
    interrupted: bool = False
    unplayed: tuple[tuple[str, str], ...] = ()  # Each creature, and a thing left to the GM.

    @property
    def runs(self) -> int:
        return self.tally.runs

    @property
    def wins(self) -> dict[str, int]:
        return dict(self.tally.wins)

    @property
    def draws(self) -> int:
        return self.runs - sum(self.tally.wins.values())

    @property
    def rounds(self) -> Estimate:
        counts = self.tally.rounds.items()
        total, squares = (sum(rounds**power * n for rounds, n in counts) for power in (1, 2))
        return figures.average(total, squares, self.runs)

    @property
    def damage(self) -> dict[Cause, Estimate]:
        """The harm done in a fight, by who did it and with what, the greatest first."""
        means = {
            cause: figures.average(total, self.tally.harm_squares[cause], self.runs)
            for cause, total in self.tally.harm.most_common()
        }
        return {cause: mean._replace(low=max(mean.low, 0)) for cause, mean in means.items()}

    @property
    def unused(self) -> list[tuple[str, str]]:
        """Each creature that improvised, with a thing that it held and never chose."""
        struck = {means for _, means in self.tally.harm}  # As one part of another action.
        idle = (pair for pair, count in self.tally.held.items() if not count)
        return sorted(pair for pair in idle if pair[1] not in struck)

    @property
    def held_back(self) -> list[tuple[str, str]]:
        """Those whose side did better without them when the fight was rehearsed."""
        return [pair for pair in self.unused if pair in self.tally.held_back]

    @property
    def summary(self) -> Summary:
        return Summary(self.tally, self.rounds.mean)

    def losses(self, key: tuple[str, str]) -> Estimate:
        """How many are lost when a fight ends. The key is a side, and `out` or `dead`."""
        tally = self.tally
        return figures.average(tally.losses[key], tally.losses_squares[key], self.runs)

    def share(self, count: int) -> Estimate:
        return figures.share(count, self.runs)

    def to_json(self) -> dict[str, Any]:
        tally = self.tally

        def intervals(counts: dict[str, int]) -> dict[str, tuple[float, ...]]:
            return {name: self.share(count)[1:] for name, count in counts.items()}

        return {
            **self.summary.to_json(),
            "runs": self.runs,
            "wins": self.wins,
            "draws": self.draws,
            "rounds": self.rounds.to_json(),
            "stalled": tally.stalled,
            "out": dict(tally.outs),
            "deaths": dict(tally.deaths),
            "intervals": {
                "wins": intervals(tally.wins),
                "draws": self.share(self.draws)[1:],
                "out": intervals(tally.outs),
                "deaths": intervals(tally.deaths),
            },
            "damage": [
                {"by": doer, "with": means, **amount.to_json()}
                for (doer, means), amount in self.damage.items()
            ],
            "refused": [
                {"creature": name, "reason": reason, "count": count}
                for (name, reason), count in tally.refused.most_common()
            ],
            "assumed": [
                {"choice": name, "answer": answer, "count": count}
                for (name, answer), count in sorted(tally.assumed.items())
            ],
            "manual": [{"creature": name, "thing": thing} for name, thing in self.unplayed],
            "unused": [{"creature": name, "thing": thing} for name, thing in self.unused],
            "held_back": [{"creature": name, "thing": thing} for name, thing in self.held_back],
            "foes_in_area": max(tally.areas, default=None),
            "exact": False,
            "seed": self.seed,
            "interrupted": self.interrupted,
        }

    def lines(self) -> list[str]:
        tally = self.tally
        results = [
            [name, *_rate(rate), figures.bar(rate.mean, 20)]
            for name, rate in self.results().items()
        ]
        lines = [*self.summary.lines(), "", self.heading(), ""]
        lines += text_layout.columns(results, "<><<")
        lines += ["", f"Rounds: {' '.join(_amount(self.rounds))}", "", *self._fates()]
        if damage := [[_cause(cause), *_amount(each)] for cause, each in self.damage.items()]:
            lines += ["", "Damage in a fight", *_abridged(text_layout.columns(damage, "<><"))]
        if refused := tally.refused.most_common():
            lines += ["", "Refused tactics, each of which ended a turn"]
            reasons = (f"{n:,} × {name}: {reason}" for (name, reason), n in refused[:_MOST_ROWS])
            lines += text_layout.paragraphs(reasons, "  ")
        notes = self.notes()
        return [*lines, "", *text_layout.paragraphs(notes)] if notes else lines

    def notes(self) -> list[str]:
        tally = self.tally
        notes = figures.assumptions(sorted(tally.assumed))
        if tally.areas:
            notes.append(
                f"An area is taken to catch up to {max(tally.areas)} foes, and no friends."
            )
        if kept := [f"{name}'s {thing}" for name, thing in self.held_back]:
            notes.append(f"Held back, as trial fights went better without: {all_of(kept)}.")
        if unused := [f"{it[0]}'s {it[1]}" for it in self.unused if it not in tally.held_back]:
            notes.append(f"Held but never used when improvising: {all_of(unused)}.")
        if left := [f"{name}'s {thing}" for name, thing in self.unplayed]:
            notes.append(f"Left to the GM, and so not played in full: {all_of(left)}.")
        if tally.stalled:
            stalled = f"{tally.stalled:,} {'fight was' if tally.stalled == 1 else 'fights were'}"
            notes.append(f"{stalled} called a draw after {MOST_ROUNDS} rounds.")
        return notes

    def heading(self) -> str:
        stopped = "Interrupted after " if self.interrupted else ""
        fights = f"{self.runs:,} fight{'' if self.runs == 1 else 's'}"
        return f"{stopped}{fights}, seed {self.seed}. Estimates, with 95% intervals."

    def results(self) -> dict[str, Estimate]:
        counts = {
            f"{text_layout.shortened(side, _NAME_WIDTH)} win": n
            for side, n in self.tally.wins.items()
        }
        return {name: self.share(n) for name, n in {**counts, "draws": self.draws}.items()}

    def _fates(self) -> list[str]:
        outs, deaths = self.tally.outs, self.tally.deaths
        rows = [["At the end", "out", "", *(["dead", ""] if deaths else [])]]
        for name, count in outs.items():
            dead = _rate(self.share(deaths[name])) if deaths else []
            rows.append([f"  {text_layout.shortened(name, 24)}", *_rate(self.share(count)), *dead])
        return text_layout.columns(rows, "<><><")


@attrs.frozen
class Comparison:
    """The same set-up fought without a pack and with it, on independent dice."""

    without: FightReport
    changed: FightReport
    pack: str

    @property
    def interrupted(self) -> bool:
        return self.without.interrupted or self.changed.interrupted

    def rates(self) -> dict[str, Pair]:
        first, second = self.without.results(), self.changed.results()
        return {
            name: (first.get(name, self.without.share(0)), second.get(name, self.changed.share(0)))
            for name in {**first, **second}
        }

    def amounts(self) -> dict[str, Pair]:
        first, second = self.without, self.changed
        amounts = {"rounds": (first.rounds, second.rounds)}
        for side, fate in {**first.tally.losses, **second.tally.losses}:
            name = f"{text_layout.shortened(side, _NAME_WIDTH)} {fate}"
            amounts[name] = first.losses((side, fate)), second.losses((side, fate))
        return amounts

    def changes(self) -> dict[str, Estimate]:
        """The intervals are wide enough to hold all together, or luck would often seem real."""
        pairs = self.rates() | self.amounts()
        tests = len(pairs) - 1  # The results add up to 1, so one of them tells nothing new.
        return {name: figures.difference(*pair, tests) for name, pair in pairs.items()}

    def real(self) -> list[str]:
        """Name the figures that differ by more than luck explains."""
        return [name for name, each in self.changes().items() if not each.low <= 0 <= each.high]

    def to_json(self) -> dict[str, Any]:
        real = self.real()
        changes = {
            name: {**change.to_json(), "real": name in real}
            for name, change in self.changes().items()
        }
        against = {"pack": self.pack, **self.changed.to_json()}
        return {
            **self.without.to_json(),
            "against": against,
            "changes": changes,
            "real": bool(real),
        }

    def rows(self) -> list[list[str]]:
        """The table of changes, headings first."""
        real, changes = self.real(), self.changes()
        rows = [["", "without", "with", "change", "", ""]]
        amounts = self.amounts()
        for name, pair in (self.rates() | amounts).items():
            show, scale, places = (_amount, 1, 2) if name in amounts else (_rate, 100, 1)
            change, low, high = (f"{each * scale:+.{places}f}" for each in changes[name])
            figure = [show(each)[0] for each in pair]
            rows.append(
                [name, *figure, change, f"({low} to {high})", "real" if name in real else ""]
            )
        return rows

    def verdict(self) -> str:
        if real := listing((f"“{name}”" for name in self.real()), "and"):
            return f"The difference is real: luck does not explain the change in {real}."
        return "No real difference shows: it could be luck, or too small for this many runs."

    def lines(self) -> list[str]:
        return [
            *text_layout.paragraphs([f"Without {self.pack}"]),
            *self.without.lines(),
            "",
            *text_layout.paragraphs([f"With {self.pack}"]),
            *self.changed.lines(),
            "",
            *text_layout.columns(self.rows(), "<>>><<"),
            "",
            *text_layout.paragraphs([self.verdict()]),
        ]


def _rate(rate: Estimate) -> list[str]:
    return [percent(rate.mean, 1), f"({rate.low * 100:.1f} to {rate.high * 100:.1f})"]


def _amount(amount: Estimate) -> list[str]:
    return [decimal(amount.mean), f"({decimal(amount.low)} to {decimal(amount.high)})"]


def _cause(cause: Cause) -> str:
    return "  " + (text_layout.shortened(" with ".join(filter(None, cause)), 48) or "no source")


def _abridged(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_ROWS
    if more <= 0:
        return lines
    return [*lines[:_MOST_ROWS], f"  and {more:,} more, which `--json` lists"]
