"""A condition that someone has when the fight is measured must not idle them once it has ended."""

import pytest

import ccdsl

BANDITS = """use fifth
add Hero: creature(class: Fighter, strength: 16, dexterity: 14, max_hp: 60, weapons: [Longsword])
add 3 Foe: Bandit(ac: 22, max_hp: 4)
start
"""
RING = """
kind spell:
  power: number
kind creature:
  spells: list of spell
  hp: number = 10
  define health = hp
  define out = hp <= 0
action zap(target: creature, by doer: creature, with tool: spell):
  target.hp -= tool.power
spell Spark:
  power: 1
spell Bolt:
  power: 5
condition Hushed:
  forbid zap by me when tool == Bolt: "Hushed"
condition Warded:
  forbid zap me: "Warded"
condition Earthed:
  before zap me when tool == Bolt: cancel
condition Netted:
  forbid zap by me: "Netted"
  action wriggle(by doer: creature): say "It holds."
"""


def fight(tmp_path, script, runs):
    (tmp_path / "ring.ccd").write_text(RING)
    (tmp_path / "fight.play").write_text(script)
    return ccdsl.simulate(tmp_path / "fight.play", runs, seed=1, jobs=1)


@pytest.mark.parametrize(
    "gift", ["Prone to Hero", "Blinded to Hero for 2 rounds", '"Total Cover" to Hero for 3 rounds']
)
def test_both_sides_fight_once_it_has_ended(tmp_path, gift):
    report = fight(tmp_path, f"{BANDITS}give {gift}\n", 60)
    assert min(report.wins.values()) >= 6


@pytest.mark.parametrize(
    ("gift", "rounds"),
    [
        ("Hushed to Ana while Bo.hp > 9", 3),
        ("Warded to Bo while round < 8", 9),
        ("Netted to Ana while round < 8", 9),
        ("Earthed to Bo", 10),
    ],
)
def test_the_best_move_that_works_is_made(tmp_path, gift, rounds):
    script = (
        'use "ring.ccd"\nadd Ana: creature(spells: [Spark, Bolt])\nadd Bo: creature(side: them)\n'
    )
    assert fight(tmp_path, f"{script}give {gift}\n", 1).rounds.mean == rounds


def test_an_escape_that_a_condition_grants_is_not_listed_as_unused(tmp_path):
    script = (
        "use castles\nadd Ana: creature(weapons: [Longsword])\nadd Orc\ngive Entangled to Orc\n"
    )
    assert fight(tmp_path, script, 5).unused == []
