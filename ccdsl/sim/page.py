"""What a simulation's web page shows."""

from __future__ import annotations

from ccdsl.engine.values.texts import wording
from ccdsl.probability import figures
from ccdsl.probability.charts import Chart, Point, chart
from ccdsl.probability.page import rendered
from ccdsl.sim.report import Comparison, FightReport
from ccdsl.sim.sweep import Sweep


def sim_page(name: str, result: FightReport | Comparison | Sweep) -> str:
    comparison = result if isinstance(result, Comparison) else None
    sweep = result if isinstance(result, Sweep) else None
    if isinstance(result, Sweep):
        reports = {f"{result.name} = {wording(value)}": each for value, each in result.results}
    elif isinstance(result, Comparison):
        reports = {f"Without {result.pack}": result.without, f"With {result.pack}": result.changed}
    else:
        reports = {"": result}
    return rendered(
        "sim/sim.html.jinja",
        name=name,
        reports=reports,
        comparison=comparison,
        sweep=sweep,
        overview=sweep and _by_value(sweep),
        by_round=_by_round,
        figures=figures,
    )


def _by_round(report: FightReport) -> Chart:
    counts, points, ended = report.tally.rounds, [], 0
    for rounds in range(max(counts) + 1):
        ended += counts[rounds]
        tip = f"{figures.percent(ended / report.runs, 0)} are over by round {rounds}"
        points.append(Point(rounds, ended / report.runs, tip, True))
    return chart("How long it lasts", "round", {"over by then": points}, {"over by then": 0}, True)


def _by_value(sweep: Sweep) -> Chart:
    curves: dict[str, list[Point]] = {}
    are_numbers = all(type(value) is int for value, _ in sweep.results)
    for row, (value, report) in enumerate(sweep.results, 1):
        summary = report.summary
        shares = {"win": summary.wins, "any drops": summary.drops, "any dies": summary.deaths}
        for label, share in shares.items():
            if share:
                tip = f"{label}: {figures.percent(share.mean, 0)} at {wording(value)}"
                point = Point(int(value) if are_numbers else row, share.mean, tip, True)
                curves.setdefault(label, []).append(point)
    colours = {label: colour for colour, label in enumerate(curves)}
    across = sweep.name if are_numbers else "row of the table"
    return chart(f"By {sweep.name}", across, curves, colours, True)
