"""Asking whether a command would be allowed, and who is asked a question."""

from pathlib import Path

import pytest

import ccdsl

PACK = Path(__file__).parents[1] / "language/meaning/asking.ccd"


@pytest.fixture
def table():
    table = ccdsl.Table(PACK, seed=1, asks=True)
    table.run("add A: creature\nadd B: creature")
    return table


def test_the_reason_is_given_and_nothing_changes(table):
    table.run("give Fogbound to B\ngive Rival to B\ndice 4")
    before = table.state(), table.history_length
    assert table.why_refused("signal B by A") is None
    assert table.why_refused("signal A by B") == "B cannot be seen"
    assert table.why_refused("signal A by B anyway") is None
    assert table.why_refused("toll by A") == "A is short"
    assert table.why_refused("start") is None
    assert table.why_refused("next")
    assert (table.state(), table.history_length) == before
    assert not table.pending
    table.run("signal B by A")
    assert table.value("B.coins") == 4


@pytest.mark.parametrize("command", ["undo", "save as x", "sginal B", "toll by A\ntoll by B", ""])
def test_only_one_command_of_play_can_be_tried_out(table, command):
    with pytest.raises(ccdsl.Error):
        table.why_refused(command)


def test_a_reaction_is_offered_only_while_it_can_be_paid_for(table):
    table.run("give Lookout to B")
    assert table.run("hail B by A").pending.who == "B"
    table.answer("yes")
    outcome = table.run("hail B by A")
    assert not outcome.pending
    assert not any("flag" in line for line in outcome.lines)


def test_the_question_goes_to_the_chooser(table):
    assert table.run("board B by A").pending.prompt == "B: Strike your colours?"
    assert table.answer("no").pending.who == "B"


@pytest.mark.parametrize(("answer", "coins"), [("none", 0), ([], 0), ("B", 1), ("", 1)])
def test_up_to_asks_even_with_one_option(table, answer, coins):
    assert table.run("treat by A").pending.prompt == "A: Whom? (pick up to 1)"
    table.answer(answer)
    table.run("undo\nredo")
    assert table.value("B.coins") == coins


def test_odds_see_the_reaction_once(table):
    table.run("give Lookout to B")
    lines = table.run("odds A.coins == 6 after hail B by A; hail B by A").lines
    assert "1/6" in lines[0]
