"""`ccdsl odds`"""

from __future__ import annotations

import csv
import re
import sys
from fractions import Fraction

import click

from ccdsl.cli.output import EXPRESSION_SETTINGS, joined, json_option, print_json, print_lines
from ccdsl.dice.outcomes import fraction_text, outcome_text
from ccdsl.errors import printable
from ccdsl.probability.answers import expression_report
from ccdsl.probability.report import OddsReport, side_by_side
from ccdsl.text_layout import paragraphs

_WORDS = "and|or|not|if|else|in"
_UNFINISHED = re.compile(rf"([-+*/^<>=,]|\b({_WORDS}))\s*$")
_CARRIES_ON = re.compile(rf"\s*([+*/^<>=\[,]|!=|-(\s|$|\d+$)|({_WORDS}|rounded|up|down)\b)")
_TAILS = ("at_least", "at_most")


def _expressions(ctx: click.Context, param: click.Parameter, words: tuple[str, ...]) -> list[str]:
    """Each argument is an expression, unless the shell has split one, as in `2d6 + 3`."""
    joined(ctx, param, words)
    expressions: list[str] = []
    for word in words:
        last = expressions[-1] if expressions else ""
        is_open = last.count("(") > last.count(")") or last.count("[") > last.count("]")
        if last.endswith(",") and not is_open:
            expressions[-1:] = [last[:-1], word]
        elif last and (is_open or _UNFINISHED.search(last) or _CARRIES_ON.match(word)):
            expressions[-1] += f" {word}"
        else:
            expressions.append(word)
    return expressions


@click.command("odds", context_settings=EXPRESSION_SETTINGS)
@click.argument("expressions", nargs=-1, required=True, callback=_expressions)
@click.option("--at-least", type=int, metavar="N", help="Give only the chance of N or more.")
@click.option("--at-most", type=int, metavar="N", help="Give only the chance of N or less.")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each outcome.")
def command(expressions: list[str], as_json: bool, as_csv: bool, **limits: int | None) -> None:
    """Work out the exact odds of dice, as in `ccdsl odds 4d6kh3`. Several go side by side."""

    marks = {tail: mark for tail in _TAILS if (mark := limits[tail]) is not None}
    if as_csv and (as_json or marks):
        raise click.UsageError("`--csv` has every outcome, and goes with no other option.")
    reports = [expression_report(text) for text in expressions]
    if as_csv:
        _print_csv(reports)
    elif as_json:
        results = [_json(report, marks) for report in reports]
        named = [{"expression": r.label, **data} for r, data in zip(reports, results, strict=True)]
        print_json({"odds": named} if results[1:] else results[0])
    elif marks:
        for report in reports:
            chances = (
                f"{report.label} is {tail.replace('_', ' ')} {mark}: "
                + report.chance_text(getattr(report.distribution, tail)(mark))
                for tail, mark in marks.items()
            )
            print_lines(paragraphs([*chances, *report.notes()]))
    else:
        print_lines(side_by_side(reports) if reports[1:] else reports[0].lines())


def _json(report: OddsReport, marks: dict[str, int]) -> dict[str, object]:
    odds = report.distribution
    return report.to_json() | {
        tail: fraction_text(getattr(odds, tail)(mark)) for tail, mark in marks.items()
    }


def _print_csv(reports: list[OddsReport]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["expression", "outcome", "chance", *_TAILS, "fraction", "exact"])
    for report in reports:
        odds, below = report.distribution, Fraction(0)
        for outcome, chance in odds.items():
            above, below = 1 - below, below + chance
            tails = [float(above), float(below)] if type(outcome) is int else ["", ""]
            name = outcome if type(outcome) is int else _as_cell_text(outcome_text(outcome))
            rest = [fraction_text(chance) if odds.exact else "", outcome_text(odds.exact)]
            writer.writerow([_as_cell_text(report.label), name, float(chance), *tails, *rest])


def _as_cell_text(text: str) -> str:
    """A spreadsheet would take `-1d4` for a formula."""

    return printable(f" {text}" if text.startswith(("=", "+", "-", "@")) else text)
