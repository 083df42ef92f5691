"""Amounts and fractions in saves, JSON and exact odds."""

import itertools
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

import ccdsl
from ccdsl.dice import Amount

MEANING = Path(__file__).parent / "meaning"


def test_an_amount_survives_a_save_and_undo(tmp_path):
    with ccdsl.Table(MEANING / "amounts.ccd") as table:
        table.run("add A: creature\nblast 2 rock to A\nblast 3 fire + 4 frost to A")
        table.save_as(tmp_path / "game.ccsave")
    with ccdsl.Table() as table:
        table.load(tmp_path / "game.ccsave")
        assert table.value("A.worst") == {"total": 7, "parts": {"fire": 3, "frost": 4}}
        assert table.run('undo\nprint "{A.worst}"').printed == ["2 rock"]


def test_a_fraction_survives_a_save_and_undo(tmp_path):
    with ccdsl.Table(MEANING / "fractions.ccd") as table:
        table.run("add Dinghy\nset Dinghy.share *= 4")
        table.save_as(tmp_path / "game.ccsave")
    with ccdsl.Table() as table:
        table.load(tmp_path / "game.ccsave")
        assert table.value("Dinghy.share") == 1
        assert "share 1/4" in str(table.run("undo\nshow Dinghy"))
        assert table.value("Dinghy.share") == "1/4"


def chances(table, question):
    [odds] = table.run(f"odds {question}").printed
    assert odds["exact"]
    return {int(value): Fraction(chance) for value, chance in odds["distribution"].items()}


def test_the_odds_of_a_shared_roll_are_those_of_counting_every_face():
    table = ccdsl.Table(MEANING / "amounts.ccd")
    table.run("add A: creature\nadd B: creature(speed: 1)\nadd C: creature(proofed: [fire])")
    faces = list(itertools.product(range(1, 7), range(1, 7), range(1, 5)))
    left = Counter(40 - (a + b + c) // 2 - (a + b) // 2 - c for a, b, c in faces)
    expected = {hull: Fraction(ways, len(faces)) for hull, ways in left.items()}
    assert chances(table, "B.hull + C.hull after broadside by A") == expected


def test_a_random_pick_has_even_odds():
    table = ccdsl.Table()
    assert chances(table, "sum random(2, [1, 2, 4])") == dict.fromkeys((3, 5, 6), Fraction(1, 3))


@pytest.mark.parametrize("seed", range(20))
def test_arithmetic_on_an_amount_agrees_with_its_total(seed):
    generator = random.Random(seed)
    amount = Amount(tuple((label, generator.randrange(12)) for label in "abc"))
    number = generator.randint(1, 15)
    assert (amount // number).total == amount.total // number
    assert (amount * number).total == amount.total * number
    assert (amount - number).total == amount.total - number
    assert all(part >= 0 for _, part in amount.with_total(min(number, amount.total)).parts)


def test_a_refused_phrase_is_given_a_spelling_that_keeps_its_type():
    table = ccdsl.Table(MEANING / "amounts.ccd")
    table.run("add A: creature")
    with pytest.raises(ccdsl.Error, match=r"Write `blast 7\[fire\] to A`"):
        table.run("blast 7 fire damage to A")
    assert str(table.run("blast 7[fire] to A")) == "A takes 7 fire"
