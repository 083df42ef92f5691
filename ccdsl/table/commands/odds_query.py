"""`odds`, asked of the game as it stands."""

from __future__ import annotations

from ccdsl.probability.answers import rule_odds
from ccdsl.syntax import nodes
from ccdsl.table.commands import Call
from ccdsl.table.outcome import Outcome
from ccdsl.text_layout import Line


def odds(call: Call) -> Outcome:
    assert isinstance(call.node, nodes.Odds)
    play = call.play
    reports = rule_odds(play.sources, play.records_now(), call.node, call.names, call.values)
    lines = [Line(line) for report in reports for line in report.lines()]
    return Outcome(lines, [report.to_json() for report in reports])
