"""`odds` and `log`."""

from __future__ import annotations

from ccdsl.table.commands import Call
from ccdsl.table.outcome import Outcome
from ccdsl.text_layout import Line

_LOG_LENGTH = 10


def odds(call: Call) -> Outcome:
    from ccdsl.probability.answers import rule_odds

    play = call.table.play
    reports = rule_odds(play.sources, play.records_now(), call.node, call.names, call.values)
    lines = [Line(line) for report in reports for line in report.lines()]
    return Outcome(lines, [report.to_json() for report in reports])


def log(call: Call) -> Outcome:
    store, lines = call.table.play.store, []
    for number in range(max(store.position - call.count(_LOG_LENGTH), 0), store.position):
        entry, label = store.entry(number + 1), f"{number + 1}. "
        first, *rest = entry.text.split("\n")
        lines.append(Line(label + first, "heading"))
        lines += [Line(" " * len(label) + line, "heading") for line in rest]
        lines += [Line(" " * len(label) + line, line.style) for line in entry.lines]
    return Outcome(lines or [Line("Nothing has happened yet.", "quiet")])
