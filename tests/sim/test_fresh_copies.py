"""A simulation works out a thing's defaults once, but only if each new copy would get the same."""

import pytest

import ccdsl

GAME = """
option depth = 1
kind creature:
  state hp = 10
  state rage = 1
  define out = hp <= 0
condition Moon:
  state phase = round
  state glow = phase + 0
kind missile:
  weight: number = 1
  shared state tide = 1
  state force: number = {force}
  twin: missile? by name = {twin}
missile Spark
event fling(what: missile, to target: creature, by doer: creature):
  target.hp -= {harm}
  {afterwards}
creature Knight:
  tactics: me.rage = 1
creature Ogre:
  side: monsters
  tactics: fling Spark to enemies.first by me
"""


def rounds_of(folder, force, afterwards="doer.hp = 10", twin="none", harm="what.force", set_up=""):
    game = GAME.format(force=force, afterwards=afterwards, twin=twin, harm=harm)
    (folder / "sparks.ccd").write_text(game)
    script = folder / "fight.play"
    script.write_text(f'use "sparks.ccd"\nadd Knight\nadd Ogre\n{set_up}\n')
    return ccdsl.simulate(script, 20, seed=1, jobs=1).tally.rounds


@pytest.mark.parametrize(
    ("force", "afterwards"),
    [
        ("me.rage", "doer.rage += 1"),
        ("round", "doer.hp = 10"),
        ("Moon.glow", "doer.hp = 10"),
        ("tide", "what.tide += 1"),
    ],
)
def test_a_default_that_grows_each_round_does_so_in_every_fight(tmp_path, force, afterwards):
    assert rounds_of(tmp_path, force, afterwards) == {4: 20}


def test_a_change_to_one_copy_is_not_passed_on(tmp_path):
    assert rounds_of(tmp_path, "weight + 1", "what.force += 1") == {5: 20}


def test_a_default_follows_an_option_that_differs_between_fights(tmp_path):
    set_up = "option depth = 1d2"
    assert rounds_of(tmp_path, "depth * weight", set_up=set_up).keys() == {5, 10}


def test_each_copy_rolls_its_own_dice(tmp_path):
    assert len(rounds_of(tmp_path, "weight + 1d6")) > 1


def test_a_copy_that_refers_to_itself_is_its_own_twin(tmp_path):
    harm = "what.twin.force if what.twin != none else 0"
    assert rounds_of(tmp_path, "weight + 1", "what.force += 1", "this", harm) == {5: 20}
