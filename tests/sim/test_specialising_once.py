"""One worker compiles the rules for a line-up, and the others take its work from the cache."""

import os
from pathlib import Path

import pytest

from ccdsl import cache
from ccdsl.compile import specialising
from ccdsl.table.simulating.scenario import Staging
from ccdsl.table.sizing.house import House
from ccdsl.table.sizing.set_up import read_scenario

GAME = """
kind creature:
  life: number = 9
  define out = life <= 0
  tactics: enemies.first.life -= 1d6
"""
SCRIPT = "use game\nadd Ana: creature(side: left)\nadd Bo: creature(side: right)\n"


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CCDSL_CACHE", str(tmp_path))


def test_a_worker_fights_on_while_another_builds_and_then_adopts_its_work(monkeypatch):
    Path("game.ccd").write_text(GAME)
    Path("fight.play").write_text(SCRIPT)
    scenario = read_scenario(Path("fight.play"), (), 1, House())
    first, second, build, tallies = Staging(scenario), Staging(scenario), specialising._build, []

    def slow_build(*arguments):
        tallies.append(second.fights("seed", 20, lambda: True))
        assert not second._specialisation.is_in_use
        return build(*arguments)

    monkeypatch.setattr(specialising, "_SECONDS_A_LETTER", -1)
    monkeypatch.setattr(specialising, "_build", slow_build)
    assert first.fights("seed", 20, lambda: True) == second.fights("seed", 20, lambda: True)
    assert tallies == [second.fights("seed", 20, lambda: True)]
    assert first._specialisation.is_in_use and second._specialisation.is_in_use


@pytest.mark.parametrize(("ahead", "is_worth_it"), [(0, False), (10**12, True)])
def test_a_long_run_is_specialised_before_it_has_taken_long(ahead, is_worth_it, monkeypatch):
    Path("game.ccd").write_text(GAME)
    Path("fight.play").write_text(SCRIPT)
    monkeypatch.setattr(specialising, "_SECONDS_A_LETTER", 1)
    staging = Staging(read_scenario(Path("fight.play"), (), 1, House()))
    for _ in range(2):
        staging.fights("seed", 200, lambda: True, ahead)
    assert staging._specialisation.is_in_use == is_worth_it


def test_a_claim_that_was_left_behind_runs_out(tmp_path):
    with cache.claim("line-ups", "key") as is_mine:
        with cache.claim("line-ups", "key") as is_theirs:
            assert (is_mine, is_theirs) == (True, False)
        [claim] = tmp_path.glob("*.claim")
        os.utime(claim, (0, 0))
        with cache.claim("line-ups", "key") as is_theirs:
            assert is_theirs
    assert not claim.exists()
