import pytest

import ccdsl
from ccdsl.probability import budgets

PACK = """
enum mood: hostile, wary, calm, friendly
kind creature:
  mood: mood = calm
table Reaction on 1d4:
  1: friendly
  2: calm
  3: wary
  4: hostile
action meet(other: creature):
  other.mood = roll on Reaction
"""
DECLARED = ["hostile", "wary", "calm", "friendly"]


def rows(tmp_path, question):
    (tmp_path / "moods.ccd").write_text(PACK)
    table = ccdsl.Table(tmp_path / "moods.ccd")
    table.run("add Ana: creature")
    lines = table.run(question).lines
    return [line.split()[0] for line in lines if "%" in line]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("odds roll on Reaction", DECLARED),
        ("odds Ana.mood after meet Ana", DECLARED),
        ("odds calm if 1d2 == 1 else wary", ["wary", "calm"]),
        ('odds "wary" if 1d2 == 1 else "calm"', ["calm", "wary"]),
    ],
)
def test_an_enum_comes_in_its_declared_order(tmp_path, question, expected):
    assert rows(tmp_path, question) == expected


def test_an_estimate_has_that_order_too(tmp_path, monkeypatch):
    monkeypatch.setattr(budgets, "EXACT", 1)
    monkeypatch.setattr(budgets, "affords_a_sample", lambda samples, spent: samples < 100)
    assert rows(tmp_path, "odds Ana.mood after meet Ana") == DECLARED
