from fractions import Fraction

import icepool
import pytest
from dice.cases import ENDLESS, FINITE, assert_agree, brute_force, formulas, pools
from hypothesis import assume, example, given, settings
from icepool import d

from ccdsl import dice
from ccdsl.dice.distribution import Distribution, TooLarge, distribution
from ccdsl.errors import Refusal
from ccdsl.syntax.formulas import read_formula


def odds(text):
    return distribution(read_formula(text))


@given(formulas())
@example("3d3kh2ro1kl1")
@settings(derandomize=True, deadline=None, max_examples=120)
def test_odds_and_bounds_equal_brute_force(text):
    assume(text.count("ro") < 2)
    formula = read_formula(text)
    brute = brute_force(lambda faces: dice.roll(formula, faces).total)
    assert dict(distribution(formula).items()) == brute
    assert (dice.minimum(formula), dice.maximum(formula)) == (min(brute), max(brute))


@given(pools(FINITE + ENDLESS))
@example("2d4!kh2")
@example("2d4!dl1")
@example("2d4!kl1!")
@example("3d4kh2!")
@example("2d4e1dh1")
@example("2d4!!kh1cs>4")
@settings(derandomize=True, deadline=None, max_examples=50)
def test_endless_odds_cover_brute_force(text):
    assume(sum(map(text.count, ["!", "e", "r"])) < 3)
    formula = read_formula(text)
    brute = brute_force(lambda faces: dice.roll(formula, faces).total, 3000)
    assume(sum(brute.values()) > Fraction(3, 4))
    assert_agree(dict(distribution(formula).items()), brute)


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("30d6", lambda: 30 @ d(6)),
        ("7d2", lambda: 7 @ d(2)),
        ("20d20kh10", lambda: d(20).highest(20, 10)),
        ("9d8dl2dh3", lambda: d(8).pool(9)[2:6].sum()),
        ("12d6ro1", lambda: 12 @ d(6).reroll([1], depth=1)),
        ("200d4min2", lambda: 200 @ d(4).clip(2, None)),
        ("6d10rr<3kl2", lambda: d(10).reroll([1, 2], depth="inf").lowest(6, 2)),
        ("40d10cs>=8", lambda: 40 @ icepool.Die({0: 7, 1: 3})),
        ("(2d6)d8 - 5d20", lambda: (2 @ d(6)) @ d(8) - 5 @ d(20)),
        ("1d4*100 + 1d4*100 + 1d4*100", lambda: 3 @ (d(4) * 100)),
        ("4dF", lambda: 4 @ icepool.Die([-1, 0, 1])),
    ],
)
def test_odds_equal_icepool(text, oracle):
    die = oracle()
    assert dict(odds(text).items()) == {each: die.probability(each) for each in die.outcomes()}


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("5d6!", lambda: 5 @ d(6).explode(depth=20)),
        ("4d10!!kh2", lambda: d(10).explode(depth=15).highest(4, 2)),
        ("4d6!kh3", lambda: d(6).explode_to_pool(4, depth=18).highest(3).sum()),
    ],
)
def test_exploding_odds_are_within_the_cut_of_icepool(text, oracle):
    ours, die = odds(text), oracle()
    assert 0 < ours.unresolved < Fraction(1, 10**12)
    assert sum(chance for _, chance in ours.items()) + ours.unresolved == 1
    assert sum(abs(p - die.probability(each)) for each, p in ours.items()) < 2e-12


def test_ranking_explosions_agrees_with_listing_hands():
    ranked, listed = odds("3d6!dl1"), odds("3d6!ro0dl1")
    assert sum(abs(p - listed.chance(each)) for each, p in ranked.items()) < 2e-12


def test_worked_values():
    assert odds("2d20").at_least(30) == Fraction(33, 200)
    assert odds("2d6").at_most(3) == Fraction(1, 12)
    assert odds("4d6kh3").mean == Fraction(15869, 1296)
    assert odds("1d6").variance == Fraction(35, 12)
    assert odds("1d6!").chance(8) == Fraction(1, 36)
    assert odds("1d6rr<3").unresolved == 0
    large = odds("1000d6")
    assert (large.mean, large.chance(1001)) == (3500, Fraction(1000, 6**1000))
    assert large.spread == pytest.approx((1000 * 35 / 12) ** 0.5)
    assert odds("(1d20)d6!").unresolved < Fraction(1, 10**12)


def test_json():
    halves = {"1": "1/2", "2": "1/2"}
    expected = {"exact": True, "mean": "3/2", "distribution": halves, "unresolved": "0"}
    assert odds("1d2").to_json() == expected
    answer = Distribution({True: 1, False: 3}, 4).to_json()
    assert (answer["mean"], answer["distribution"]) == ("1/4", {"false": "3/4", "true": "1/4"})
    sampled = Distribution.from_samples({"rain": 3, "fog": 1}).to_json()
    assert (sampled["exact"], sampled["mean"]) == (False, None)
    assert list(sampled["distribution"]) == ["fog", "rain"]


def test_json_takes_fractions_longer_than_str_does():
    assert len(Distribution({1: 1}, 10**5000).to_json()["distribution"]["1"]) == 5003


@pytest.mark.parametrize(
    "text", ["100000d6", "100000d6kh3", "1000d6!", "100d100kh50", "1d1000!>1", "1d9999*1d9999"]
)
def test_too_large(text):
    with pytest.raises(TooLarge):
        odds(text)


@pytest.mark.parametrize("text", ["1d6/(1d2-1)", "(1d4-2)d6", "1d(1d2)!"])
def test_a_roll_that_may_be_refused_has_no_odds(text):
    with pytest.raises(Refusal):
        odds(text)
