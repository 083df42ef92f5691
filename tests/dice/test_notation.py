import json
import pickle
import random
import re

import pytest
from dice.cases import ENDLESS, FINITE, Given, formulas, pools
from hypothesis import given, settings
from hypothesis import strategies as st

from ccdsl import dice
from ccdsl.errors import Error, Refusal, Source
from ccdsl.syntax import formulas as reader
from ccdsl.syntax import parse_expression
from ccdsl.syntax.dice_reader import formula_of
from ccdsl.syntax.formulas import read_formula

EXAMPLES = """
2d6+1: 3 5 = 9
0d6: = 0
d%: 37 = 37
4dF: 1 -1 0 1 = 1
(1d4)d6: 2 6 3 = 9
1d(2*3): 5 = 5
(1d2)d(1d4+2)kh1: 2 3 5 4 = 5
4d6kh3: 2 6 1 4 = 12
4D6K3: 2 6 1 4 = 12
2d20kl: 17 4 = 4
4d6d1: 2 6 1 4 = 12
4d6pl1: 2 6 1 4 = 12
4d6dh1dl1: 2 6 1 4 = 6
3d6ph1pl1: 4 4 4 = 4
2d6kh5: 1 2 = 3
2d6dl5: 1 2 = 0
2d6!kh2: 6 3 6 2 = 12
2d6!!kh1: 6 6 2 6 1 = 13
1d6e3: 3 3 6 = 12
1d6!>4: 5 4 = 9
2d6ro<3: 1 5 2 = 7
2d6rr<3: 1 5 2 4 = 9
3d6mi3: 1 2 5 = 11
3d6max4: 6 2 5 = 10
4d10cs>=8: 8 3 10 7 = 2
4d6cs>4: 3 4 5 6 = 2
3d6cs=6: 6 1 6 = 2
2dFro=-1: -1 0 1 = 1
-(1d8+3)*2: 4 = -14
1d6/2*2: 5 = 4
-7/2: = -4
1d6[fire]+2: 4 = 6
1d20 # to hit: 11 = 11
3d4kh2!: 4 3 1 2 = 9
3d4!kh2: 4 3 1 2 = 7
2d6!!kh1: 6 3 4 = 10
2d6!kh1: 6 3 4 = 6
2d6ro1!+1d4: 1 6 6 6 2 3 4 = 27
2d6kh1ro<3: 1 2 5 = 5
3d6ro1+1: 6 1 4 5 = 16
(1d8+3) + 1d8: 4 2 = 9
max(1d4, 1d6, 3): 2 1 = 3
"""


@pytest.mark.parametrize("example", EXAMPLES.strip().splitlines())
def test_examples(example):
    text, faces, total = re.fullmatch(r"(.*):(.*)= (.*)", example).groups()
    faces = tuple(map(int, faces.split()))
    rolled = dice.roll(read_formula(text), Given(*faces))
    assert (rolled, rolled.drawn, rolled.cost) == (int(total), faces, len(faces))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3d6>3", ["3d6 > 3", "3d6cs>3"]),
        ("5d10>=8", ["5d10 >= 8", "5d10cs>=8"]),
        ("2d20kh1>=15", ["2d20kh1 >= 15"]),
        ("1d6!=3", ["1d6 != 3", "1d6e3"]),
        ("2d6r1", ["2d6ro1", "2d6rr1"]),
        ("d6r", ["d6ro1", "d6rr1"]),
        ("1d1!", ["some face fails"]),
        ("1d6!>0", ["some face fails"]),
        ("1d6rr<7", ["narrower", "`ro`"]),
        ("10/0", ["cannot be 0"]),
        ("1d6/(2-2)", ["cannot be 0"]),
        ("6d0", ["1 or more"]),
        ("4d-6", ["1 or more"]),
        ("(-1)d6", ["0 or more"]),
        ("d6min", ["d6min2"]),
        ("d6cs", ["d6cs>=5"]),
        ("d6ro", ["d6ro1"]),
        ("5d10cs>=8!", ["5d10!cs>=8"]),
        ("2d6x", ["not a dice modifier"]),
        ("100001d6", ["100,000 dice"]),
        ("60000d6 + 60000d6", ["100,000 dice"]),
        ("1d1000001", ["1,000,000 sides"]),
        ("1d6kh" + "9" * 5000, ["100 digits"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_have_a_place_and_a_way_out(text, words):
    with pytest.raises(Error) as caught:
        read_formula(text)
    [diagnostic] = caught.value.diagnostics
    assert diagnostic.span.source.text == text
    for word in words:
        assert word in f"{diagnostic.message} {diagnostic.hint}"


@pytest.mark.parametrize("text", ["1d6 + luck", "3d6 > 3", "1d6 / 2 rounded up", "1.5 * 1d6"])
def test_more_than_dice_is_not_a_formula(text):
    assert read_formula(text) is None


@pytest.mark.parametrize("word", ["damage", "drain", "d6x", "d6rate"])
def test_words_are_not_dice(word):
    assert not re.fullmatch(rf"d[0-9]+{dice.MODIFIER_PATTERN}", word, re.IGNORECASE)


def test_a_known_shape_takes_new_numbers_without_the_parser(monkeypatch):
    read_formula("40d60kh30ro<4[ray 11] + (20)d(8)dl11 - d% * 2dFkh1 # 11")
    monkeypatch.setattr(reader, "parse_expression", None)
    again = read_formula("14d10kh12ro<3[ray 22] + (30)d(4)dl10 - d% * 3dFkh2 # 77")
    assert str(again) == "14d10kh12ro<3[ray 22] + 30d4dl10 - 1d100 * 3dFkh2"


def test_a_mistake_in_a_known_shape_has_its_own_place():
    read_formula("1111 * 22d6")
    with pytest.raises(Refusal) as caught:
        read_formula("1000 * 20d0")
    assert caught.value.diagnostics[0].span.text == "20d0"


def uncached(text):
    source = Source("<dice>", text)
    return formula_of(parse_expression(source), source)


def test_an_average_is_checked_whatever_was_read_before():
    assert str(read_formula("7 (2d6)")) == "2d6"
    with pytest.raises(Error, match="not the average"):
        read_formula("2 (2d6)")


def reading(read, text):
    try:
        return str(formula := read(text)), formula
    except Error as error:
        return str(error)


@given(
    st.from_regex(
        r"[0-9]{0,3}(d[0-9]{1,3}(k[hl][0-9]{1,2})?)?( ?[-+] {0,2}[0-9]{0,6}(d[0-9]{1,7})?){0,4}",
        fullmatch=True,
    )
)
@settings(derandomize=True, deadline=None, max_examples=300)
def test_plain_sums_read_as_the_grammar_reads_them(text):
    reading(read_formula, re.sub("[0-9]", "1", text))
    assert reading(read_formula, text) == reading(uncached, text)


def test_remembered_shapes_are_bounded(monkeypatch):
    monkeypatch.setattr(reader, "_CACHE_SIZE", 3)
    for label in "abcdefg":
        read_formula(f"1d6[{label}]")
    assert len(reader._trees) <= 3


@given(formulas() | pools(FINITE + [each for each in ENDLESS if each != "!"]))
@settings(derandomize=True, deadline=None, max_examples=200)
def test_formulas_survive_notation_saves_and_pickling(text):
    formula = read_formula(text)
    saved = dice.from_data(json.loads(json.dumps(dice.to_data(formula))))
    for copy in (read_formula(str(formula)), saved, pickle.loads(pickle.dumps(formula))):
        assert copy == formula
        assert hash(copy) == hash(formula)


@pytest.mark.parametrize("text", ["1d6e!", "1d6e!!", "1d6!!!", "2dFe=-1", "1d4 - (1d6 - 1)"])
def test_awkward_notation_is_written_as_it_was_read(text):
    assert str(read_formula(text)) == text


@pytest.mark.parametrize(
    "data",
    [
        None,
        True,
        1.5,
        "1d6",
        10**100,
        ["dice", 1, 0, ""],
        ["dice", 1, 6, "rr<7"],
        ["dice", 1, 6, "zap"],
        ["chain", "^", 1, 2],
        ["chain", "++", 1, 2],
        ["label", 1, 2],
        json.loads('["negate",' * 300 + "1" + "]" * 300),
    ],
    ids=lambda data: str(data)[:24],
)
def test_bad_saved_data_is_a_value_error(data):
    with pytest.raises(ValueError):
        dice.from_data(data)


def test_operators_keep_numbers_apart_and_drop_only_zero():
    d4 = dice.pool(1, 4)
    assert str(0 + d4 + 2 + -3 + 0) == "1d4 + 2 - 3"
    assert str(10 - 2 * (d4 + 1) // d4) == "10 - 2 * (1d4 + 1) / 1d4"
    assert str(dice.larger(-d4, dice.constant(2) * 3)) == "max(-1d4, 6)"


def test_long_sums_are_shallow_and_deep_ones_are_refused():
    d1 = dice.pool(1, 1)
    long = read_formula(" + ".join(["1d1"] * 3000))
    assert long == sum([d1] * 3000) == pickle.loads(pickle.dumps(long))
    assert dice.roll(long, dice.RandomFaces(random.Random(1))) == 3000
    deep = d1
    with pytest.raises(Refusal, match="nested"):
        for _ in range(100):
            deep = (deep + 1) * 1
            assert pickle.loads(pickle.dumps(deep)) == dice.from_data(dice.to_data(deep))
    with pytest.raises(Refusal, match="parts"):
        for _ in range(30):
            long += long


@pytest.mark.parametrize(
    ("text", "least", "most", "bare"),
    [
        ("2d6+3", 5, 15, "2d6"),
        ("5", 5, 5, "0"),
        ("3 - 1d4", -1, 2, "-1d4"),
        ("(1d8+3)*2", 8, 22, "1d8 * 2"),
        ("2d6![x] + 1", 3, 13, "2d6![x]"),
        ("4d6rr6kh3", 3, 15, "4d6rr6kh3"),
        ("(1d4)d6cs>4", 0, 4, "(1d4)d6cs>4"),
        ("max(1d4 - 2, 1)", 1, 2, "1d4"),
    ],
)
def test_bounds_and_bare_dice(text, least, most, bare):
    formula = read_formula(text)
    assert (dice.minimum(formula), dice.maximum(formula)) == (least, most)
    assert str(dice.only_dice(formula)) == bare
