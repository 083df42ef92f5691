"""What a command is likely to do to its targets, by the same `odds` as at the prompt."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

import attrs

from ccdsl import syntax
from ccdsl.complete.terms import quoted
from ccdsl.errors import Error
from ccdsl.probability.answers import rule_odds
from ccdsl.probability.figures import decimal, percent
from ccdsl.probability.report import OddsReport
from ccdsl.syntax import nodes
from ccdsl.syntax.splitting import whole
from ccdsl.table.table import Table
from ccdsl.web.background import Worker, records_of

_ASKED = ("{}.health", "{}.out", "count {}.conditions")
_worker = Worker()


@attrs.frozen
class Forecast:
    """Each of `figures` is a number, and what it is the number of."""

    target: str
    figures: list[tuple[str, str]]
    is_exact: bool


async def _odds(table: Table, question: str) -> list[OddsReport]:
    node = syntax.parse_command(whole(syntax.text_source("<command>", question)), table.play)
    assert isinstance(node, nodes.Odds)
    return await _worker.run(rule_odds, table.sources, records_of(table), node)


async def warm_up(table: Table) -> None:
    """Have the worker compile the rules before the first real question."""
    with suppress(Error):
        await _odds(table, "odds round")


async def forecasts(table: Table, command: str, targets: Sequence[str]) -> list[Forecast]:
    asked = [[each.format(quoted(name)) for each in _ASKED] for name in targets]
    before = [[table.value(each) for each in row] for row in asked]
    values = ", ".join(each for row in asked for each in row)
    reports = iter(await _odds(table, f"odds {values} after {command}"))
    found = []
    for name, (health, is_out, held) in zip(targets, before, strict=True):
        after, out, conditions = (next(reports) for _ in _ASKED)
        figures = _change(after, health) if isinstance(health, int) else []
        if not is_out and (chance := out.distribution.chance(True)):
            figures.append((_percent(chance), "to drop"))
        if chance := conditions.distribution.at_least(held + 1):
            figures.append((_percent(chance), "to gain a condition"))
        found.append(Forecast(name, figures, not after.samples))
    return found


def _change(report: OddsReport, now: int) -> list[tuple[str, str]]:
    odds = report.distribution
    if odds.mean is None or odds.chance(now) == 1:
        return []
    if odds.mean > now:
        gain = decimal(odds.mean - now, 1)
        return [(_percent(odds.at_least(now + 1)), "to heal"), (gain, "health gained on average")]
    loss = decimal(now - odds.mean, 1)
    return [(_percent(odds.at_most(now - 1)), "to hurt"), (loss, "health lost on average")]


def _percent(chance: Fraction) -> str:
    return percent(chance, 1).replace(".0%", "%")
