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


FUSS = """
action fuss(by one: creature):
  one.vim -= 1
  give Dizzy to one for 2 rounds
  summon Gnome
  may again "Again?" default no: one.vim -= 1
"""


def test_a_look_at_a_question_sees_what_the_command_has_done_so_far(table):
    table.run(FUSS)
    before = deepcopy(table.records)
    table.run("fuss by A")
    assert table.run("print A.vim\nprint Gnome.speed").printed == [19, 0]
    assert "19/20 vim; Dizzy" in str(table.run("show"))
    assert "by the command that is waiting" in str(table.run("why A.vim"))
    assert table.run("odds A.vim").lines[0].startswith("A.vim: mean 19,")
    assert (table.value("A.vim"), table.records) == (19, before)
    table.cancel()
    assert (table.value("A.vim"), table.records) == (20, before)
    table.run("fuss by A\nshow")
    table.run("show")
    table.answer("yes")
    unwatched = orchard()
    unwatched.run(f"{FUSS}\nfuss by A choosing again")
    assert table.records == unwatched.records


def test_shares_of_nothing_are_not_told(table):
    assert table.run("share by A choosing friend: B, helpers: [A, B]").pending.default == "A: 3"
    assert table.answer("B 3").lines == ["A chooses apples: B: 3"]


def test_a_reroll_says_that_it_is_one_and_of_which_die(real):
    real.run("action redo_it(by one: creature):\n  let r = 2d6\n  reroll lowest of r\n  reroll r")
    real.run("redo_it by A")
    assert real.answer("5 2").pending.prompt.startswith("A rerolls the lowest die (the 2) of 2d6")
    assert real.answer("4").pending.prompt.startswith("A rerolls 2d6")


@pytest.mark.parametrize("real_dice", ["on", "off"])
def test_a_queued_face_that_does_not_fit_is_named_and_can_be_cleared(table, real_dice):
    table.run(f"real dice {real_dice}\ndice 20")
    with pytest.raises(ccdsl.Refusal, match=r"(?s)queued with `dice`.*`dice none`") as raised:
        table.run("juggle by A")
    assert raised.value.diagnostics[0].span.text == "juggle by A"
    assert "Queued faces: 20" in table.run("show").lines
    assert table.run("dice none").lines == ["No longer queued: 20"]
    assert table.run("dice 1 2 3\njuggle by A").lines[-1] == "A catches 3"


def test_several_places_may_be_typed_with_spaces():
    table = orchard(asks=True)
    table.run("share by A")
    table.answer("A")
    table.answer("1 3")
    table.answer("")
    assert table.value("[A.breath - B.breath, C.breath - B.breath]") == [1, 1]
