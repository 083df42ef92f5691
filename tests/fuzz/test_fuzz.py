"""A quick seeded run. Set CCDSL_FUZZ to a number of cases for a longer one with fresh seeds."""

import os
from random import Random

import pytest
from fuzz import cases, promises
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

CASES = int(os.environ.get("CCDSL_FUZZ", 0))


@pytest.mark.parametrize("sort", cases.SORTS)
@settings(
    max_examples=CASES or 4,
    derandomize=not CASES,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # A smaller seed is no smaller case; `campaign` minimises them.
    suppress_health_check=[HealthCheck.too_slow],
)
@given(seed=st.integers(0, 2**32))
def test_any_game_keeps_every_promise(sort, seed):
    note(f"To minimise it, in tests/: python -m fuzz.campaign 1 {seed} {sort}")
    promises.play(*cases.SORTS[sort](Random(seed)))


def test_generated_games_get_past_the_checker():
    assert sum(promises.play(*cases.generated(Random(seed))) for seed in range(3)) > 40


def test_a_variant_that_strays_is_noticed(monkeypatch):
    honest = promises.by_variant

    def straying(*arguments):
        records, error = honest(*arguments)
        return records.replace("neutral", "other"), error

    monkeypatch.setattr(promises, "by_variant", straying)
    with pytest.raises(AssertionError, match="ends in another state"):
        promises.play("", ["add Ana: creature"])
