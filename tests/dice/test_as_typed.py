"""Dice as books print them and people type them mean the same wherever dice are read."""

import re
from fractions import Fraction

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl import dice, syntax
from ccdsl.cli.roll import command as roll_command
from ccdsl.errors import Source
from ccdsl.syntax.formulas import read_formula

SPELLINGS = [
    ("1d10x10", "1d10 * 10"),
    ("1d10×10", "1d10 * 10"),
    ("d10X10", "1d10 * 10"),
    ("3d6 x 10", "3d6 * 10"),
    ("4d6kh3x10 + 1", "4d6kh3 * 10 + 1"),
    ("(1d4+1)x10", "(1d4 + 1) * 10"),
    ("1d(4)x(1d3)", "1d4 * 1d3"),
    ("1d6max5x2", "1d6max5 * 2"),
    ("7 (2d6)", "2d6"),
    ("10 (2d6 + 3)", "2d6 + 3"),
    ("1(1d4 − 1)", "1d4 - 1"),
    ("1d8 + 3 slashing", "(1d8 + 3)[slashing]"),
    ("1d8 + 3 slashing + 2d6 fire + 1", "(1d8 + 3)[slashing] + 2d6[fire] + 1"),
    ("1d6[fire] + 1d8 + 3 Cold", "1d6[fire] + (1d8 + 3)[Cold]"),
    ("1d8 fire - 1d4 + 1 cold", "1d8[fire] + (-1d4 + 1)[cold]"),
    ("1d8 fire - 1 cold", "1d8[fire] - 1[cold]"),
    ("1d4 + (1d6 fire)", "1d4 + 1d6[fire]"),
    ("7 (1d8 + 3) slashing + 3 (1d6) fire", "(1d8 + 3)[slashing] + 1d6[fire]"),
    ("２d６+３", "2d6 + 3"),
    ("４ｄ６ｋｈ３＋１", "4d6kh3 + 1"),
    ("d２０ro１", "1d20ro1"),
    ("d(66)", "1d(66)"),
    ("d6x10 + d6", "1d6 * 10 + 1d6"),
    ("3d6cs1cs6", "3d6cs1cs6"),
]


def table_with(tmp_path, text, **settings):
    (pack := tmp_path / "mine.ccd").write_text(text, encoding="utf-8")
    return ccdsl.Table(pack, **settings)


def refusal_of(read, text):
    with pytest.raises(ccdsl.Error) as caught:
        read(text)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(("typed", "plain"), SPELLINGS)
def test_a_spelling_means_the_same_everywhere(typed, plain, tmp_path):
    assert str(ccdsl.roll(typed).formula) == plain
    assert list(ccdsl.odds(typed).items()) == list(ccdsl.odds(plain).items())
    pack = f"define haul = {typed}\n"
    tidy = syntax.format_source(Source("mine.ccd", pack))
    for text, command in [(pack, "roll haul"), (tidy, "roll haul"), ("", typed)]:
        rolled = table_with(tmp_path, text, seed=1).run(command)
        assert str(rolled) == str(ccdsl.Table(seed=1).run(f"roll {plain}"))


@pytest.mark.parametrize(
    ("typed", "spellings"),
    [
        ("d66", ["d(66)", "d6x10 + d6"]),
        ("1 + 2D66", ["2d(66)", "2d6x10 + 2d6"]),
        ("d666", ["d(666)", "d6x100 + d6x10 + d6"]),
        ("2d6ro<2", ["2d6ro1", "2d6ro<=2"]),
        ("3d6!>5", ["3d6!6", "3d6!>=5"]),
        ("3d6!>6", ["3d6!>=6"]),
        ("5d10cs>9", ["5d10cs10", "5d10cs>=9"]),
        ("2dFro<0", ["2dFro<=-1", "2dFro<=0"]),
        ("1d(1d4+4)rr<2", ["1d(1d4+4)rr1", "1d(1d4+4)rr<=2"]),
        ("3 (2d6)", ["2d6", "3 * (2d6)"]),
        ("4d6 kh3", ["4d6kh3"]),
        ("1d20 advantage", ["2d20kh1"]),
    ],
)
def test_what_has_two_readings_is_refused_with_spellings_that_work(typed, spellings, tmp_path):
    for same_shape in ("2d6ro<3", "3d6!>4", "7 (2d6)", "1 + 2D6"):
        read_formula(same_shape)
    readers = [ccdsl.roll, ccdsl.odds, ccdsl.Table().run]
    for read in [*readers, lambda text: table_with(tmp_path, f"define haul = {text}")]:
        assert re.findall("`(.*?)`", refusal_of(read, typed).hint) == spellings
    for spelling in spellings:
        ccdsl.roll(spelling)


def test_tens_and_units_has_36_equal_outcomes():
    expected = {tens * 10 + units: Fraction(1, 36) for tens in range(1, 7) for units in range(1, 7)}
    assert dict(ccdsl.odds("d6x10 + d6").items()) == expected


@pytest.mark.parametrize("typed", ["5d6!p", "d6!p", "5d6!!p", "5d6!P>4"])
def test_penetrating_dice_are_named(typed):
    assert "penetrating" in refusal_of(ccdsl.roll, typed).message


def test_the_way_to_penetrate_works():
    *_, first, second = re.findall("`(.*?)`", refusal_of(ccdsl.roll, "2d6!p").hint)
    assert ccdsl.Table().run(f"dice 6 2 6 3\n{first}\nprint {second}").printed == [6 + 2 + 5 + 2]


@pytest.mark.parametrize(
    ("several", "one"),
    [
        ("1d6rr1rr2", "1d6rr<=2"),
        ("1d6rr2rr1", "1d6rr<=2"),
        ("2d6ro1ro2", "2d6ro<=2"),
        ("1d6e5e6", "1d6!>=5"),
        ("1d6e5!", "1d6!>=5"),
        ("2d6!!5!!6kh1", "2d6!!>=5kh1"),
        ("3d6cs5cs6", "3d6cs>=5"),
    ],
)
def test_adjacent_tests_are_one_test(several, one):
    assert list(ccdsl.odds(several).items()) == list(ccdsl.odds(one).items())
    assert dice.minimum(read_formula(several)) == dice.minimum(read_formula(one))
    assert all(ccdsl.roll(several, seed) == ccdsl.roll(one, seed) for seed in range(30))


def test_tests_that_cover_every_face_between_them_never_end():
    assert "without end" in refusal_of(ccdsl.roll, "1d6rr<=3rr>=4").message


@pytest.mark.parametrize(
    ("tail", "faces", "total"),
    [("rr1rr2", [2, 1], 1), ("rr1rr2", 1, 1), ("ro1ro2", [1, 2, 6], 6), ("e5e6", [6, 5], 11)],
)
def test_a_roll_saved_when_tests_ran_in_turn_keeps_its_total(tail, faces, total):
    rolled = dice.roll_from_data([["dice", 1, 6, tail], faces])
    assert rolled == dice.roll_from_data(dice.roll_to_data(rolled)) == total


@pytest.mark.parametrize(
    ("typed", "note"),
    [
        ("2d6ro<3", "`ro<3` passes 1 and 2, not 3. To count 3 too, write `ro<=3`."),
        ("5d10cs>7 + 1", "`cs>7` passes 8 to 10, not 7. To count 7 too, write `cs>=7`."),
    ],
)
def test_a_typed_strict_test_says_which_faces_pass(typed, note):
    assert CliRunner().invoke(roll_command, [typed]).output.splitlines()[0] == note
    assert ccdsl.Table().run(typed).lines[1:] == [note]
    assert len(ccdsl.Table().run(re.sub("[<>]", r"\g<0>=", typed)).lines) == 1


@pytest.mark.parametrize("command", ["roll 2d6 Ana", "roll 1d6 + 1 bonus"])
def test_a_known_name_is_not_taken_for_a_label(command):
    table = ccdsl.Table("caverns")
    table.run("add Ana: creature\nlet bonus = 2")
    assert "does not fit after dice" in refusal_of(table.run, command).message


def test_a_label_may_come_before_a_role():
    table = ccdsl.Table("caverns")
    table.run("add Ana: creature\ndice 4\ndamage 1d8 + 3 slashing to Ana")
    assert table.value("Ana.hp") == 3


@pytest.mark.parametrize(
    ("formula", "typed", "total"),
    [
        ("1d10", "0", 10),
        ("3d10", "0 4 0", 24),
        ("1d10!", "0 3", 13),
        ("1d20", "１７", 17),
        ("d%", "70 3", 73),
        ("d%", "3 70", 73),
        ("d%", "7 3", 73),
        ("d%", "70 0", 70),
        ("d%", "00 0", 100),
        ("d%", "00 7", 7),
        ("d%", "00", 100),
        ("d% + 5", "10, 0", 15),
        ("2d100", "70 3", 73),
        ("2d100", "70 3 00 0", 173),
        ("d% + d6", "70 3 4", 77),
        ("d% + d6", "73 4", 77),
    ],
)
def test_real_dice_are_typed_as_they_fall(formula, typed, total):
    table = ccdsl.Table(asks=True)
    table.run(f"real dice\nroll {formula}")
    assert table.answer(typed).lines[-1].endswith(f" = {total}")
    script = ccdsl.Table().run(f'real dice\nanswer "{typed}"\nroll {formula}')
    assert script.lines[-1].endswith(f" = {total}")


@pytest.mark.parametrize(("formula", "typed"), [("1d6", "0"), ("d%", "73 4"), ("d% + d6", "70 3")])
def test_real_dice_that_are_impossible_or_ambiguous_are_refused(formula, typed):
    table = ccdsl.Table(asks=True)
    table.run(f"real dice\nroll {formula}")
    refusal_of(table.answer, typed)
    assert table.pending


def test_queued_zeros_are_top_faces():
    table = ccdsl.Table()
    assert table.run("dice 0 00\nprint 1d10 + d% + 0 == 110").printed == [True]
    assert "units" in refusal_of(table.run, "dice 00 7\nroll d%").message


@pytest.mark.parametrize(
    ("die", "rows", "face"),
    [
        ("d%", ["01–05", "06–98", "99–00"], 100),
        ("d%", ["01-99", "00"], 100),
        ("1d10", ["1–8", "9–0"], 10),
        ("d% + 0", ["01–95", "96–00"], 100),
        ("1d10 - 1", ["1..9", "0"], 1),
        ("1d4x10", ["20", "30", "40", "10"], 1),
    ],
)
def test_table_rows_as_books_print_them(die, rows, face, tmp_path):
    pack = f"table Loot on {die}:\n" + "".join(f'  {row}: "{row}"\n' for row in rows)
    for text in (pack, syntax.format_source(Source("mine.ccd", pack))):
        table = table_with(tmp_path, text)
        assert table.run(f"dice {face}\nprint roll on Loot").printed == [rows[-1]]
