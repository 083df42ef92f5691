"""One fight at several values of a variable, as a table and a chart."""

from __future__ import annotations

from functools import reduce

import attrs

from ccdsl import text_layout
from ccdsl.engine.values.texts import wording
from ccdsl.probability import figures
from ccdsl.probability.figures import percent
from ccdsl.sim.fights import Tally
from ccdsl.sim.report import FightReport

Value = int | bool | str


@attrs.frozen
class Sweep:
    name: str
    results: list[tuple[Value, FightReport]]
    interrupted: bool = False

    def to_json(self) -> dict[str, object]:
        results = [{"value": value, **report.to_json()} for value, report in self.results]
        return {"vary": self.name, "results": results}

    def rows(self) -> list[list[str]]:
        """The table, headings first."""
        rows = [[self.name, "", "fights", "win", "±", "drop", "death", "health"]]
        for value, report in self.results:
            summary = report.summary
            health = summary.health_left
            rows.append(
                [
                    wording(value),
                    summary.difficulty,
                    f"{report.runs:,}",
                    percent(summary.wins.mean, 0),
                    f"{summary.wins.margin * 100:.0f}",
                    *(percent(it.mean, 0) if it else "-" for it in (summary.drops, summary.deaths)),
                    "-" if health is None else f"{health:.0%}",
                ]
            )
        return rows

    def notes(self) -> list[str]:
        first = self.results[0][1]
        key = (
            f"How often {first.summary.side} win, with the 95% margin in points; how often any of"
            f" them drops or dies; and the health that they have left. Seed {first.seed}."
        )
        warned = (each.summary.warnings() for _, each in self.results)
        stopped = ["Interrupted before all the fights were done."] if self.interrupted else []
        reports = [each for _, each in self.results]
        whole = attrs.evolve(
            first,
            tally=reduce(Tally.plus, (each.tally for each in reports)),
            unplayed=tuple(dict.fromkeys(pair for each in reports for pair in each.unplayed)),
        )
        return [key, *next(filter(None, warned), []), *whole.notes(), *stopped]

    def lines(self) -> list[str]:
        rows = [[text_layout.shortened(name, 16), *rest] for name, *rest in self.rows()]
        bars = ["", *(figures.bar(each.summary.wins.mean, 14) for _, each in self.results)]
        barred = [[*row[:5], bar, *row[5:]] for row, bar in zip(rows, bars, strict=True)]
        return [
            *text_layout.columns(barred, "><>>><>>>"),
            "",
            *text_layout.paragraphs(self.notes()),
        ]
