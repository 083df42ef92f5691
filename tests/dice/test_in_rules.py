"""Dice mean the same typed alone as they do in a rule, where the checker folds them."""

import pytest

import ccdsl


@pytest.mark.parametrize(
    "text",
    [
        "4d6kh3 + 1",
        "2dFro1 - d%",
        "(1d2)d(1d3 + 1)min2",
        "-(1d6[fire] - 2) / 2 * 1d3",
        "max(1d4, 1d6, 2) + 3d6cs>=5",
    ],
)
def test_the_checker_and_the_reader_give_the_same_odds(text):
    assert ccdsl.odds(f"({text}) if yes else 0") == ccdsl.odds(text)
