"""Dice mean the same typed alone as they do in a rule, where the checker folds them."""

from dice.cases import formulas
from hypothesis import given, settings

import ccdsl


@given(formulas())
@settings(derandomize=True, deadline=None, max_examples=25)
def test_the_checker_and_the_reader_give_the_same_odds(text):
    assert ccdsl.odds(f"({text}) if yes else 0") == ccdsl.odds(text)
