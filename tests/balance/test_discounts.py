"""A copy of one of the game's own things is caught if it costs much less."""

import pytest

import ccdsl
from ccdsl.balance.judging import balance

PASTED = """spell Mine:
  text: "Makes a friend very quick."
  level: 1
  school: transmutation
  concentration: yes
  on affect: give Hasted to target while me has Concentrating
"""
DUEL = """
kind blade:
  edge: number
  price: number
  weight: number = 1
  sheen: number = 0
kind creature:
  blades: list of blade
  hp: number = 60
  define out = hp <= 0
  define health = hp
  define full_health = 60
action cut(target: creature, by doer: creature, with tool: blade):
  target.hp -= tool.edge + 1d20
blade Keen:
  edge: 12
  price: 100
  weight: 4
blade Blunt:
  edge: 2
  price: 5
trial blade in "a duel":
  discount price: 50
  discount weight: 50
  add Hero: creature(side: us, blades: [subject])
  add Foe: creature(side: them, blades: [Keen])
"""


@pytest.fixture
def report_on(tmp_path):
    def report(text, game='"duel.ccd"'):
        (tmp_path / "duel.ccd").write_text(DUEL)
        (tmp_path / "mine.ccd").write_text(f"use {game}\n{text}\n")
        return balance(tmp_path / "mine.ccd").to_json()

    return report


@pytest.mark.parametrize(
    ("game", "thing", "field", "usual"),
    [
        ("fifth", "spell Mine like Haste:\n  level: 1", "level", "3"),
        ("fifth", 'spell Mine like "Hypnotic Pattern":\n  level: 1', "level", "3"),
        ("fifth", PASTED, "level", "3"),
        ("fifth", "change spell Haste:\n  level: 1", "level", "3"),
        ("castles", 'spell Mine like "Raise Dead":\n  level: 1', "level", "5"),
        ("darkenfold", 'wonder Mine like "Ring of Protection":\n  price: 10', "price", "2000"),
        ("caverns", "spell Mine like Bind:\n  ap: 1", "ap", "3"),
    ],
)
def test_a_cheap_copy_is_caught_with_the_cost_to_change(report_on, game, thing, field, usual):
    report = report_on(thing, game)
    [verdict] = report["verdicts"]
    assert verdict["verdict"] == "strong"
    assert (verdict["change"]["field"], verdict["change"]["new"]) == (field, usual)
    assert verdict["thing"] in {
        it["thing"] for trial in report["trials"] for it in trial["outliers"]
    }


@pytest.mark.parametrize(
    ("lines", "word"),
    [
        (["price: 100"], "in line"),
        (["price: 51"], "in line"),
        (["price: 50"], "strong"),
        (["price: 0"], "strong"),
        (["price: 50", "weight: 9"], "in line"),
        (["price: 50", "edge: 2"], "in line"),
        (["price: 50", "edge: 11"], "not judged"),
        (["price: 50", "sheen: 1"], "strong"),
    ],
)
def test_a_cheaper_thing_must_do_less(report_on, lines, word):
    [verdict] = report_on("\n  ".join(["blade Mine like Keen:", *lines]))["verdicts"]
    assert verdict["verdict"] == word
    assert (verdict["change"] or {}).get("new") == ("100" if word == "strong" else None)


@pytest.mark.parametrize(
    ("line", "said"),
    [("discount prise: 50", "No blade has a `prise`"), ("discount price: 0", "from 1 to 100")],
)
def test_a_mistaken_discount_is_explained(report_on, line, said):
    with pytest.raises(ccdsl.Error, match=said):
        report_on(f'trial blade in "a brawl":\n  {line}')
