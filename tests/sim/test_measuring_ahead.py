"""Workers share the measuring that the default tactics need, and it changes no result."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ccdsl
from ccdsl.table.simulating import simulation
from ccdsl.tactics.playbook import Playbook

GAME = """
kind creature:
  life: number = 12
  might: number = 0
  state moves = 1 resets at start of my turn
  define health = life
  define out = life <= 0
turn order: highest might
action swing(target: creature, by swinger: creature):
  require swinger.moves > 0 else "No moves are left."
  swinger.moves -= 1
  target.life -= 1d6 + swinger.might
"""
SCRIPT = """
use game
add Ana: creature(side: left, might: 2)
add Bo: creature(side: right, might: 1)
add Cy: creature(side: right, life: 3)
"""


@pytest.fixture(autouse=True)
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(simulation, "_WORTH_SHARING", -1)
    Path("game.ccd").write_text(GAME)


@pytest.fixture
def simulated(tmp_path_factory, monkeypatch):
    def tally(more="", **where):
        monkeypatch.setenv("CCDSL_CACHE", str(tmp_path_factory.mktemp("cache")))
        Path("fight.play").write_text(SCRIPT + more)
        return ccdsl.simulate("fight.play", 150, seed=1, **where).tally

    return tally


@pytest.fixture
def made(monkeypatch):
    """Count the measurements that are really made, by sort and creature."""
    counts, surveyed, weighed = Counter(), Playbook.surveyed, Playbook.weighed

    def survey(playbook, entrant):
        counts["survey", entrant.name] += entrant not in playbook.measured
        return surveyed(playbook, entrant)

    def weigh(playbook, entrant):
        counts["weigh", entrant.name] += not playbook.surveyed(entrant).is_weighed
        return weighed(playbook, entrant)

    monkeypatch.setattr(Playbook, "surveyed", survey)
    monkeypatch.setattr(Playbook, "weighed", weigh)
    return counts


@pytest.mark.parametrize("more", ["", "Ana.life += 1d4"])
def test_the_result_is_that_of_one_job(simulated, more):
    alone = simulated(more, jobs=1)
    assert 0 < alone.wins["left"] < 150
    assert simulated(more, jobs=2) == alone


def test_nothing_is_measured_twice(simulated, made):
    with ThreadPoolExecutor(3) as threads:
        simulated("tactics for Cy: swing Ana", jobs=3, executor=threads)
    names = "Ana", "Bo", "Cy"
    assert +made == Counter((step, name) for step in ("survey", "weigh") for name in names)


@pytest.mark.parametrize("runs", [1, 120])
@pytest.mark.parametrize("jobs", [1, 2])
def test_the_next_simulation_measures_nothing(tmp_path, monkeypatch, made, runs, jobs):
    monkeypatch.setenv("CCDSL_CACHE", str(tmp_path / "cache"))
    Path("fight.play").write_text(SCRIPT)
    first = ccdsl.simulate("fight.play", runs, seed=1, jobs=jobs)
    made.clear()
    assert ccdsl.simulate("fight.play", runs, seed=1, jobs=1) == first
    assert not +made


def test_a_measurement_that_fails_matters_only_if_a_fight_needs_it(simulated, monkeypatch):
    plan = Playbook.plan

    def failing(playbook, known, key):
        if known.entrant.name == "Cy":
            raise ccdsl.errors.mistake("Cy cannot be measured.")
        return plan(playbook, known, key)

    monkeypatch.setattr(Playbook, "plan", failing)
    before_cy_acts = "Ana.might = 50\nBo.side = left"
    with ThreadPoolExecutor(2) as threads:
        assert simulated(before_cy_acts, jobs=2, executor=threads).wins["left"] == 150
        with pytest.raises(ccdsl.Error, match="Cy cannot be measured"):
            simulated("Cy.life = 100", jobs=2, executor=threads)
