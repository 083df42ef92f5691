import pickle
import random
import subprocess
import sys
from collections import Counter

import pytest
from dice.cases import Given

from ccdsl import dice
from ccdsl.dice.distribution import distribution
from ccdsl.errors import Refusal
from ccdsl.syntax.formulas import read_formula


def rolled(text, *faces):
    return dice.roll(read_formula(text), Given(*faces))


@pytest.mark.parametrize(
    ("text", "drawn", "shown", "faces"),
    [
        ("2d20+3", (9, 5), "2d20 (9, 5) + 3", (9, 5)),
        ("7", (), "7", ()),
        ("4d6kh3", (2, 6, 1, 4), "4d6kh3 (2, 6, 1 dropped, 4)", (2, 6, 4)),
        ("2d6ro1!", (1, 3, 6, 2), "2d6ro1! (1 -> 6!, 2, 3)", (6, 2, 3)),
        ("1d6!!", (6, 6, 1), "1d6!! (6!+6!+1)", (13,)),
        ("2d6min3[x]", (1, 5), "2d6min3 (1 as 3, 5)[x]", (3, 5)),
        ("2d10cs>=8", (8, 3), "2d10cs>=8 (8*, 3)", (8, 3)),
        ("(1d4)d6", (2, 6, 3), "(1d4 (2))d6 (6, 3)", (6, 3)),
        ("max(1d20, 1d20)", (4, 20), "max(1d20 (4), 1d20 (20))", (20,)),
    ],
)
def test_a_roll_can_be_checked_by_eye(text, drawn, shown, faces):
    roll = pickle.loads(pickle.dumps(rolled(text, *drawn)))
    assert (roll.text, roll.faces, roll.natural) == (shown, faces, sum(faces))


def test_a_roll_is_an_int_that_cannot_be_changed():
    roll = rolled("1d6+1", 4)
    assert (str(roll), type(roll + 0), type(roll.total)) == ("5", int, int)
    with pytest.raises(AttributeError):
        roll.faces = (6,)


def test_only_huge_pools_are_shortened():
    assert rolled("100d1", *[1] * 100).text.count(",") == 99
    assert rolled("2000d1", *[1] * 2000).text.endswith("1, and 1,900 more)")


@pytest.mark.parametrize(
    ("text", "first", "which", "fresh", "shown"),
    [
        ("3d6+1", (2, 5, 2), "lowest", (6,), "3d6 (6, 5, 2) + 1"),
        ("2d6", (2, 5), "all", (1, 1), "2d6 (1, 1)"),
        ("2d20kh1", (4, 17), "lowest", (2,), "2d20kh1 (4, 2 dropped)"),
        ("1d4+1d8", (3, 7), "highest", (8,), "1d4 (3) + 1d8 (8)"),
        ("2d6!", (1, 3), "lowest", (6, 2), "2d6! (6!, 2, 3)"),
        ("2d6!", (6, 3, 2), "highest", (1,), "2d6! (1, 3)"),
        ("5", (), "lowest", (), "5"),
    ],
)
def test_rerolls(text, first, which, fresh, shown):
    again = dice.reroll(rolled(text, *first), which, Given(*fresh))
    assert (again.text, again.drawn, again.cost) == (shown, fresh, len(fresh))
    assert again == dice.roll(again.formula, again.replay())


@pytest.mark.parametrize(
    ("text", "total", "faces"),
    [
        ("1d20+3", 23, (20,)),
        ("2d6", 12, (6, 6)),
        ("1d6*2", 8, (4,)),
        ("2d20kh1+1", 18, (17,)),
        ("1d6!!", 200, (200,)),
    ],
)
def test_a_stated_total_gives_the_faces_that_it_forces(text, total, faces):
    roll = dice.stated(read_formula(text), total)
    assert (roll, roll.faces) == (total, faces)


def test_a_stated_total_asks_for_other_faces():
    roll = dice.stated(read_formula("2d20+1d4+3"), 17)
    assert (roll.natural, roll.text) == (14, "2d20 + 1d4 + 3 (total 17)")
    with pytest.raises(dice.FacesNeeded):
        _ = roll.faces
    with pytest.raises(dice.FacesNeeded):
        dice.reroll(roll, "lowest", Given(1))


@pytest.mark.parametrize(
    ("text", "total"),
    [("2d6", 13), ("2d6*2", 7), ("1d6!", 6), ("1d6!", 0), ("30d6!", 29), ("1d6rr3", 3), ("4", 5)],
)
def test_an_impossible_total_is_refused(text, total):
    with pytest.raises(Refusal, match="cannot total"):
        dice.stated(read_formula(text), total)


@pytest.mark.parametrize(("face", "sides"), [(7, 6), (0, 6), (2, None)])
def test_a_face_that_the_die_lacks_is_refused(face, sides):
    with pytest.raises(Refusal, match=f"no face {face}"):
        dice.check_face(face, sides)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("(1000d1000)d6", "100,000 dice"),
        ("1d1000000!>1 + 99999d2", "100,000 dice"),
        ("1d(1d1 - 1)", "one side"),
        ("1d(1d1)!", "without end"),
        ("1/(1d1 - 1)", "zero"),
        (f"1d1 * {10**60} * {10**60}", "100 digits"),
    ],
)
def test_limits_that_only_a_roll_reveals(text, reason):
    formula = read_formula(text)
    with pytest.raises(Refusal, match=reason):
        dice.roll(formula, dice.RandomFaces(random.Random(1)))


def plain_roller(generator):
    return lambda formula: dice.roll(formula, dice.RandomFaces(generator))


@pytest.mark.parametrize("roller", [plain_roller, dice.quick_roller])
@pytest.mark.parametrize("text", ["1d100", "1d300", "4d6kh3", "2dF-1d4", "1d6ro1"])
def test_rollers_are_fair(roller, text):
    formula, roll, runs = read_formula(text), roller(random.Random(7)), 10_000
    seen, odds = Counter(roll(formula) for _ in range(runs)), dict(distribution(formula).items())
    assert set(seen) <= set(odds)
    chi_squared = sum((seen[total] - runs * p) ** 2 / (runs * p) for total, p in odds.items())
    assert chi_squared < len(odds) + 4 * (2 * len(odds)) ** 0.5


def test_quick_rolls_depend_on_the_seed_alone():
    def texts():
        roll = dice.quick_roller(random.Random(3))
        return [roll(dice.pool(2, 6) + bonus % 300).text for bonus in range(700)]

    assert texts() == texts()


def test_rolling_does_not_import_the_odds():
    code = "import sys, ccdsl.dice; sys.exit('ccdsl.dice.weights' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
