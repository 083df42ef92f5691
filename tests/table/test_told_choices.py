"""A choice is told in the words of its question, less what the players may not know."""

import pytest

import ccdsl

RULES = """
option players_side = "guild"

kind creature:
  guile: number = 17

action haggle(seller: creature, by buyer: creature):
  may walk_off "Walk away from the stall, against a guile of {seller.guile}?" default no
  choose tip_size "How many coins as a tip?" from [2, 3]
  may best_guess "Is it {seller.guile}?" default yes
"""


@pytest.fixture
def outcome(tmp_path):
    (tmp_path / "market.ccd").write_text(RULES)
    table = ccdsl.Table(tmp_path / "market.ccd")
    table.run("add Ana: creature(side: guild)\nadd Bo: creature(side: traders)")
    return table.run("haggle Bo by Ana")


def test_the_gm_reads_each_question_with_its_answer(outcome):
    assert outcome.lines == [
        "Walk away from the stall, against a guile of 17? Ana says no",
        "How many coins as a tip? Ana chooses 2",
        "Is it 17? Ana says yes",
    ]


def test_the_players_read_no_figure_of_another_side(outcome):
    assert outcome.lines_for_players == [
        "Walk away from the stall? Ana says no",
        "How many coins as a tip? Ana chooses 2",
        "Ana chooses best guess",
    ]
