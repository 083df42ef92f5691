"""The cached rules of each stage follow the things that come and go, from one fight to the next."""

import gc

import pytest

import ccdsl
from ccdsl.engine.things import Thing

ARENA = """
kind creature:
  state hp = 3
  define out = hp <= 0
event strike(to target: creature, by doer: creature): target.hp -= 1
creature Ogre:
  side: monsters
  tactics: strike to enemies.first by me
"""
GAME = """
condition Warded:
  forbid strike {whom}: "it is warded"
condition Keen:
  forbid strike {other}: "it is too soon"
creature Knight:
  tactics:
    if round == 2: give Warded to me
    if round == 4: take Warded from me
    if round == 5: give Warded to enemies.first
"""


def script_for(folder, game, line_up):
    (folder / "rules.ccd").write_text(ARENA + game)
    script = folder / "fight.play"
    script.write_text(f'use "rules.ccd"\n{line_up}\n')
    return script


@pytest.mark.parametrize("whom", ["to me", "to anyone when target == me"])
@pytest.mark.parametrize("other", ["to me", "by me"])
def test_a_ward_stops_just_the_strikes_made_while_it_is_held(tmp_path, whom, other):
    script = script_for(tmp_path, GAME.format(whom=whom, other=other), "add Knight\nadd Ogre")
    assert ccdsl.simulate(script, 5, seed=1, jobs=1).tally.rounds == {5: 5}


LASTING = """
condition Sore:
  on strike to me: me.hp -= 1
  on give this: me.hp -= 0
creature Knight:
  tactics: if round == 2: give Sore to me
"""


def test_what_was_held_as_one_fight_ended_is_gone_in_the_next(tmp_path):
    script = script_for(tmp_path, LASTING, "add Knight\nadd Ogre")
    assert ccdsl.simulate(script, 5, seed=1, jobs=1).tally.rounds == {2: 5}


def test_a_condition_is_freed_without_the_garbage_collector(tmp_path):
    script = script_for(tmp_path, LASTING, "add Knight\nadd Ogre")
    alive = []

    def count(fights):
        if fights == 20:
            things = (one for one in gc.get_objects() if type(one) is Thing)
            alive.append(sum(one.name == "Sore" for one in things))

    gc.collect()
    gc.disable()
    try:
        ccdsl.simulate(script, 20, seed=1, jobs=1, progress=count)
    finally:
        gc.enable()
    assert alive and alive[0] < 5
