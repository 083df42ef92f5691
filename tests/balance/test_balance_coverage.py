"""No verdict is given on rules that the trial did not set off."""

import pytest

from ccdsl.balance.judging import balance
from ccdsl.balance.page import balance_page
from ccdsl.balance.report import balance_lines

GAME = """
kind lamp:
  glow: dice = 1d4
  on snuff with this: me.light = 0
kind creature:
  lamps: list of lamp
  conditions: list of condition
  light: number = 0
  wishes: number = 0
action shine(by bearer: creature, with tool: lamp = bearer.lamps.first):
  state amount: number = tool.glow
  bearer.light += amount
action snuff(by bearer: creature, with tool: lamp):
  bearer.wishes += 1
lamp Candle
lamp Taper
trial lamp:
  add Ana: creature(lamps: [subject])
  shine by Ana
  measure "light" it gives: Ana.light
"""
IN_LINE = "In line with the game's own: Wick."


@pytest.fixture
def report(tmp_path):
    def of(rules):
        (tmp_path / "game.ccd").write_text(GAME)
        (tmp_path / "mine.ccd").write_text(f"use game\nlamp Wick:\n  glow: 1d4\n{rules}\n")
        return balance(tmp_path / "mine.ccd")

    return of


@pytest.mark.parametrize(
    ("rules", "unfired"),
    [
        ("  on snuff: me.light += 100", "`on snuff` (mine.ccd:4)"),
        (
            "  on shine when me.wishes > 0: me.light += 9",
            "`on shine when me.wishes > 0` (mine.ccd:4)",
        ),
        ("  on shine:\n    if me.wishes > 0:\n      me.light += 9", "`on shine` (mine.ccd:6)"),
        ("  modify shine: amount += 100 * me.wishes", "`modify shine` (mine.ccd:4)"),
        ("  on shine:\n    at end of turn:\n      me.light += 9", "`on shine` (mine.ccd:6)"),
        (
            '  on shine:\n    may flare "Flare?" default no: me.light += 9',
            "`on shine` (mine.ccd:5)",
        ),
        ("  action flare():\n    me.light += 9", "`action flare` (mine.ccd:5)"),
        (
            "  on shine: give Lit to me\ncondition Lit:\n  on snuff by me: me.light += 9",
            "`on snuff by me` (mine.ccd:6)",
        ),
        (
            "rule Ember:\n  on snuff with Wick: bearer.light += 9",
            "`Ember: on snuff with Wick` (mine.ccd:5)",
        ),
    ],
)
def test_a_rule_that_did_not_fire_is_named_in_place_of_a_verdict(report, rules, unfired):
    found = report(rules)
    assert found.standings[0].verdicts() == [
        f"Wick is not judged as a whole, as this trial did not set off {unfired}."
    ]
    assert found.omissions() == [] or "condition" in rules


@pytest.mark.parametrize(
    "rules",
    [
        "  on shine when 1d1000 == 1: me.light += 1",
        "  modify shine: amount += 1",
        '  on snuff: say "It smokes"',
        '  before shine:\n    require me.light < 9 else "Too bright"',
    ],
)
def test_rules_that_fired_however_rarely_or_that_only_narrate_leave_the_verdict(report, rules):
    assert report(rules).standings[0].verdicts() == [IN_LINE]


def test_such_a_thing_is_not_called_weak_but_may_be_too_strong_already(report):
    unfired = "\n  on snuff: me.light += 100"
    assert report("  modify shine: amount = 1" + unfired).standings[0].outliers == []
    assert report("  modify shine: amount = 1").standings[0].outliers[0].ratio == 0.4
    assert report("  modify shine: amount = 10" + unfired).standings[0].outliers[0].ratio == 4


def test_a_house_rule_that_never_fired_is_in_every_form_of_the_report(report):
    found = report("rule Dark:\n  on snuff: bearer.light -= 1")
    assert found.to_json()["unfired"] == [{"rule": "Dark: on snuff", "place": "mine.ccd:5"}]
    assert "`Dark: on snuff`" in "\n".join(balance_lines(found))
    assert "<code>Dark: on snuff</code>" in balance_page(found)
