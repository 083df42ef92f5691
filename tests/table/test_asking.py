from copy import deepcopy

import pytest
from table.tables import orchard

import ccdsl


@pytest.fixture
def table():
    return orchard(asks=True)


@pytest.fixture
def real(table):
    table.run("real dice on")
    return table


KIND = "give Second Thoughts to A\nset B.vim = 2\ndice 6 6 5"


def test_with_nobody_there_choices_take_defaults_and_the_table_rolls():
    table = orchard()
    assert table.run(f"{KIND}\nreal dice on\nswat B by A\nroll 1d6").pending is None
    assert table.value("B.vim") == 0


def test_a_choice_waits_and_nothing_is_told_twice(table):
    table.run(KIND)
    before = deepcopy(table.records)
    first = table.run("swat B by A\nprint B.vim")
    assert first.lines == ["A swats at B: 2d6 (6, 6) + 0", "A rolls 1d6 (5) = 5"]
    assert (first.pending.prompt, first.pending.options) == ("A: Leave B standing?", ["yes", "no"])
    assert table.run("print B.vim\nprint 1d6 + 0").printed[0] == 2
    with pytest.raises(ccdsl.Error, match="still waiting"):
        table.run("next")
    with pytest.raises(ccdsl.Error, match="`yes` or `no`"):
        table.answer("perhaps")
    assert table.records == before
    rest = table.answer(True)
    assert (rest.lines, rest.pending) == (["A chooses spare", "B loses 1", "1"], None)
    assert [event["name"] for event in rest.events if event["kind"] == "event"] == ["swat", "bump"]


def test_cancelling_drops_the_command_and_those_after_it(table):
    table.run(KIND)
    before = deepcopy(table.records)
    table.run("swat B by A\nremove C")
    table.cancel()
    table.run("show")
    assert (table.pending, table.records) == (None, before)


@pytest.mark.parametrize(
    "answers", [("b", "1, C", "A 1, c: 2"), ("2", ["A", "C"], {"A": 1, "C": 2})]
)
def test_plural_choices(table, answers):
    table.run("share by A")
    for wrong, answer in zip(("Z", "A", "A 9"), answers, strict=True):
        with pytest.raises(ccdsl.Refusal):
            table.answer(wrong)
        table.answer(answer)
    assert table.value("[B.vim, A.breath, B.breath, C.poise]") == [21, 10, 9, 12]


def test_a_standing_answer_is_not_asked_for(table):
    assert table.run(f"{KIND}\nalways spare for A\nswat B by A").pending is None
    assert table.run("always ask spare\ndice 6 6 5\nswat B by A").pending.name == "spare"


def test_a_reroll_asks_for_just_one_die(real):
    assert real.run("roll 3d6ro1+1").pending.count == 3
    assert real.answer("6 1 4").pending.count == 1
    with pytest.raises(ccdsl.Refusal, match="no face 7"):
        real.answer("7")
    assert real.answer("5").lines == ["3d6ro1 (6, 1 -> 5, 4) + 1 = 16"]


@pytest.mark.parametrize(
    ("dice", "answers", "total"),
    [
        ("2d6 + 3", ["11"], 11),
        ("2d6 + 3", [[5, 6]], 14),
        ("1d20 + 5", [12], 17),
        ("1d20 + 5", ["total 12"], 12),
        ("1d8 + 2d6", ["8, 1, 2"], 11),
        ("1d8 + 2d6", ["8", "1+2"], 11),
        ("2dF", ["−1 -1"], -2),
        ("3d1", [""], 3),
    ],
)
def test_faces_or_a_total(real, dice, answers, total):
    real.run(f"print {dice} + 0")
    assert [real.answer(answer) for answer in answers][-1].printed == [total]


@pytest.mark.parametrize("answer", ["1 2", "1 2 3 4", "19", "2", "0 1 2", "six", "1.5 2 3"])
def test_dice_that_cannot_be_are_asked_for_again(real, answer):
    asked = real.run("roll 3d6").pending
    with pytest.raises(ccdsl.Refusal):
        real.answer(answer)
    assert real.pending == asked


def test_a_rule_that_needs_faces_asks_again_for_them(real):
    real.run("juggle by A")
    assert not real.answer(10).pending.takes_total
    assert real.answer("2 5 3").lines[-1] == "A catches 5"


def test_typed_faces_survive_a_refusal(real):
    real.run("set A.breath = 0\nswat B by A")
    with pytest.raises(ccdsl.Refusal, match="out of breath"):
        real.answer("6 5")
    outcome = real.run("set A.breath = 1\nswat B by A")
    assert outcome.lines[-2:] == [
        "Using the dice typed before the refusal: 6 5",
        "A swats at B: 2d6 (6, 5) + 0",
    ]
    real.answer(4)
    assert real.value("B.vim") == 16
    assert real.run("swat B by A").pending.count == 2


def test_real_dice_for_one_creature_and_queued_faces_come_first(table):
    table.run("real dice for B")
    assert table.run("swat C by A").pending is None
    assert table.run("dice 6\nswat C by B").pending.count == 1
    assert table.answer(5).lines == ["B swats at C: 2d6 (6, 5) + 0"]


def test_a_script_can_answer_beforehand():
    table = orchard()
    table.run(f'{KIND}\nanswer "yes"\nswat B by A')
    assert table.value("B.vim") == 1
    with pytest.raises(ccdsl.Error, match="did not ask"):
        table.run('answer "yes"\nremove C')
    assert table.value("count creatures") == 3
