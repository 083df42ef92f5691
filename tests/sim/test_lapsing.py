"""A simulation runs a `while` test only after one of its inputs has changed."""

import pytest

import ccdsl

GAME = """
kind creature:
  state hp = 1
  state focus = 1
  define out = hp <= 0
condition Calm
condition Warded:
  forbid strike to me: "it is warded"
event strike(to target: creature, by doer: creature): target.hp -= 1
event ward(friend: creature, by mage: creature): give Warded to friend while {test}
event falter(by mage: creature): {lapse}
event try_strike(target: creature, by doer: creature): strike to target by doer
creature Knight:
  tactics: me.focus = 1
creature Mage:
  conditions: [Calm]
  hp: 0
creature Ogre:
  side: monsters
  tactics:
    if round == 1: ward enemies.first by (creatures where it is Mage).first
    if round == 3: falter by (creatures where it is Mage).first
    try_strike enemies.first by me
"""


@pytest.mark.parametrize(
    ("test", "lapse"),
    [
        ("mage.focus > 0", "mage.focus = 0"),
        ("mage has Calm", "take Calm from mage"),
        ("mage.focus > 0", "end mage"),
        ("round < 3", "mage.focus = 0"),
    ],
)
def test_a_ward_lapses_in_the_third_round_of_every_fight(tmp_path, test, lapse):
    (tmp_path / "wards.ccd").write_text(GAME.format(test=test, lapse=lapse))
    script = tmp_path / "fight.play"
    script.write_text('use "wards.ccd"\nadd Knight\nadd Mage\nadd Ogre\n')
    assert ccdsl.simulate(script, 5, seed=1, jobs=1).tally.rounds == {3: 5}
