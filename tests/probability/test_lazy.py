import operator
from collections import Counter
from fractions import Fraction

import pytest
from dice.cases import Given, assert_agree, brute_force
from hypothesis import given, settings
from hypothesis import strategies as st

from ccdsl import dice
from ccdsl.dice.distribution import Distribution, TooLarge
from ccdsl.errors import Refusal
from ccdsl.probability.explorer import Explorer
from ccdsl.probability.lazy import Lazy
from ccdsl.syntax.formulas import read_formula as formula


class Real:
    def __init__(self, faces):
        self.faces = faces

    def roll(self, formula):
        return dice.roll(formula, self.faces)

    def reroll(self, old, which):
        return dice.reroll(old, which, self.faces)


def explored(program):
    """Give the odds of a program that returns what it saw and a number, and its count of paths."""
    explorer, chances, paths = Explorer(), Counter(), 0
    for weight, (seen, number) in explorer.paths(lambda: program(explorer)):
        paths += 1
        for value, chance in Distribution(*explorer.weights_of(number)).items():
            chances[seen, value] += weight * chance
    assert sum(chances.values()) + explorer.unresolved == 1
    return chances, paths


def enumerated(program, longest_odds=10**9):
    return brute_force(lambda faces: program(Real(faces)), longest_odds)


ARITHMETIC = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.floordiv,
    operator.mod,
    max,
    min,
    lambda a, b: abs(a - 2) - b,
    lambda a, b: 3 - +a,
    lambda a, b: -a // 2,
    lambda a, b: (a - 3) ** 2,
    lambda a, b: (-2) ** (b % 3),
    lambda a, b: 7 // (b - 2),
    lambda a, b: a * Fraction(3, 2) // 1,
]
QUESTIONS = [
    *(operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne),
    lambda a, b: a >= 3,
    lambda a, b: a + 1 == 4,
    lambda a, b: Fraction(5, 2) < a,
    lambda a, b: bool(a),
    lambda a, b: str(a),
]
DICE = ["1d3", "2d3", "2d2+1", "3d2kh2", "1d2+1d3", "1d3-1d2", "2d2ro1", "(1d2)d2", "2dFcs1", "4"]
PLACES = st.integers(-4, -1)
STEPS = st.one_of(
    st.tuples(st.just("calculate"), st.sampled_from(ARITHMETIC), PLACES, PLACES),
    st.tuples(st.just("ask"), st.sampled_from(QUESTIONS), PLACES, PLACES),
    st.tuples(
        st.sampled_from(["natural", "faces", "lowest", "highest", "all"]), st.none(), PLACES, PLACES
    ),
)


def perform(texts, steps, chance):
    rolls = [chance.roll(formula(text)) for text in texts]
    numbers, seen, rerolls = list(rolls), [], 0
    for kind, function, one, other in steps:
        a, b, roll = (
            numbers[one % len(numbers)],
            numbers[other % len(numbers)],
            rolls[one % len(rolls)],
        )
        if kind == "calculate":
            try:
                numbers.append(function(a, b))
            except ZeroDivisionError:
                seen.append("zero")
        elif kind == "ask":
            seen.append(function(a, b))
            if not seen[-1]:
                numbers.reverse()
        elif kind == "natural":
            numbers.append(roll.natural)
        elif kind == "faces":
            seen.append(roll.faces)
        elif (rerolls := rerolls + 1) < 3:
            rolls.append(chance.reroll(roll, kind))
            numbers.append(rolls[-1])
    return tuple(seen), numbers[-1] + numbers[0]


@given(
    st.lists(st.sampled_from(DICE), min_size=2, max_size=2), st.lists(STEPS, min_size=3, max_size=9)
)
@settings(derandomize=True, deadline=None, max_examples=80)
def test_generated_programs_equal_brute_force(texts, steps):
    def program(chance):
        return perform(texts, steps, chance)

    assert explored(program)[0] == enumerated(program)


@pytest.mark.parametrize("text", ["3d3+1", "3d3kh2", "3d3kl2", "2d3ro1", "max(1d3, 1d3)", "2dF"])
@pytest.mark.parametrize("look", [False, True])
def test_rerolls_of_single_dice_stay_tied_to_the_first_roll(text, look):
    def program(chance):
        first = chance.roll(formula(text))
        seen = [first >= 3]
        raised = chance.reroll(first, "lowest")
        seen.append(raised > first)
        lowered = chance.reroll(first if look else raised, "highest")
        seen += [lowered.natural > 2, look and raised.faces, look and first.faces]
        return tuple(seen), lowered - raised

    assert explored(program)[0] == enumerated(program)


@pytest.mark.parametrize("text", ["1d4!", "2d4!!", "2d4rr1"])
def test_faces_and_rerolls_of_endless_dice(text):
    def program(chance):
        first = chance.roll(formula(text))
        if first > 6:
            return None, first
        return first.faces, chance.reroll(first, "lowest")

    assert_agree(explored(program)[0], enumerated(program, 20_000))


def test_a_roll_splits_only_at_comparisons():
    def strike(chance):
        if chance.roll(formula("2d20")) + 10 < 29:
            return "missed", 0
        saving = chance.roll(formula("2d20"))
        if saving + 3 < 25:
            saving = chance.reroll(saving, "all")
        if saving + 3 >= 25:
            return "saved", 0
        return "hurt", chance.roll(formula("3d6")) * 2 + 1

    chances, paths = explored(strike)
    assert paths == 4
    assert chances["hurt", 37] == Fraction(247, 400) * Fraction(210, 400) ** 2 / 216


def test_decided_comparisons_and_a_rolls_details_do_not_split():
    def program(chance):
        roll = chance.roll(formula("2d6+1"))
        assert -(10**100) < roll * roll < 10**100
        assert roll - roll.natural == 1 and roll.total - roll // 2 >= roll // 2
        assert (roll.text, roll.cost) == ("2d6 + 1", 2)
        assert isinstance(roll + 0, Lazy) and not hasattr(roll + 0, "faces")
        assert roll != "seven"
        return None, roll

    assert explored(program)[1] == 1


def test_one_die_of_a_large_pool_is_rerolled_without_listing_faces():
    chances, paths = explored(lambda c: (None, c.reroll(c.roll(formula("12d6")), "lowest")))
    assert paths == 1
    assert chances[None, 72] == Fraction(1 + 12 * 5, 6**13)


def test_a_settled_roll_can_be_rerolled():
    old = dice.roll(formula("2d6"), Given(2, 5))
    chances, _ = explored(lambda chance: (None, chance.reroll(old, "lowest")))
    assert chances == {(None, 5 + face): Fraction(1, 6) for face in range(1, 7)}


def test_a_lazy_number_in_a_formula_is_settled():
    def program(chance):
        number = chance.roll(formula("1d3"))
        return None, chance.roll(number + dice.pool(number, 2))

    assert explored(program)[0] == enumerated(program)


def test_only_the_faces_that_lead_to_a_refusal_are_refused():
    def program(chance):
        try:
            return "rolled", chance.roll(formula("6/(1d3-1)"))
        except Refusal:
            return "refused", 0

    assert explored(program)[0] == enumerated(program)


def test_a_long_running_total():
    chances, paths = explored(lambda c: (None, sum(c.roll(formula("1d2")) for _ in range(600))))
    assert (paths, chances[None, 601]) == (1, Fraction(600, 2**600))


def test_an_endless_loop_is_cut():
    def program(chance):
        tries = 1
        while chance.roll(formula("1d6")) != 1:
            tries += 1
        return None, tries

    chances, _ = explored(program)
    assert chances[None, 3] == Fraction(25, 216)
    assert 0 < 1 - sum(chances.values()) < 1e-12


def test_too_many_paths():
    explorer = Explorer(budget=50_000)
    with pytest.raises(TooLarge):
        list(explorer.paths(lambda: [int(explorer.roll(formula("1d20"))) for _ in range(9)]))
    with pytest.raises(TooLarge):
        explored(lambda chance: (chance.roll(formula("20d6")).faces, 0))


def test_misuse_fails_loudly():
    explorer, texts = Explorer(), iter(["1d6", "1d8"])
    with pytest.raises(RuntimeError, match="did not repeat"):
        list(explorer.paths(lambda: explorer.roll(formula(next(texts))) > 3))
    with pytest.raises(RuntimeError, match="has ended"):
        [int(roll) for _, roll in explorer.paths(lambda: explorer.roll(formula("1d6")))]
