"""Every bundled spell and monster of fifth is used once, and the ready fight is fought."""

from fractions import Fraction
from pathlib import Path

import pytest

import ccdsl

FIGHT = Path(__file__).parents[2] / "examples" / "fifth.play"


@pytest.fixture
def table():
    return ccdsl.Table("fifth", seed=1)


def test_every_spell_can_be_cast_and_played_out(table):
    spells = "(catalog spell where it != Revivify)"
    [total] = table.run(f"print count {spells}").printed
    assert total >= 60
    for place in range(1, total + 1):
        table.run(f"""
add Ilse: creature(class: Wizard, level: 20, intelligence: 30, max_hp: 900, initiative: 20)
add Foe: creature(side: monsters, cr: 5, max_hp: 900, initiative: 1)
start
let tool = {spells}[{place}]
cast tool on (Foe if tool.harmful else Ilse) by Ilse
expect tool.level == 0 or Ilse.slots_used[tool.level] == 1
repeat 4 times: next
finish
remove all creatures
""")


def test_every_monster_takes_a_turn_that_hurts(table):
    [total] = table.run("print count catalog monster").printed
    assert total >= 40
    for place in range(1, total + 1):
        played = table.run(f"""
add Ana: creature(ac: 1, saves: [dexterity: -20], max_hp: 900)
add Foe: (catalog monster)[{place}]
repeat 3 times: take_action by Foe
print Ana.hp < 900
remove all creatures
""")
        assert played.printed == [True], played.lines


def test_magic_missiles_darts_share_one_roll(table):
    table.run("add Ilse: creature(class: Wizard)\nadd Dummy: creature(max_hp: 50)")
    [odds] = table.run('odds 50 - Dummy.hp after cast "Magic Missile" on Dummy by Ilse').printed
    chances = {int(dealt): Fraction(chance) for dealt, chance in odds["distribution"].items()}
    assert chances == dict.fromkeys((6, 9, 12, 15), Fraction(1, 4))


def test_the_ready_fight_can_be_won():
    report = ccdsl.simulate(FIGHT, runs=10, seed=1, jobs=1).to_json()
    assert report["wins"]["heroes"] > 0
