"""What the pack's own examples cannot show: its narration, its odds and whole fights."""

from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main

HOUSE_RULES = sorted((Path(__file__).parents[2] / "examples" / "fifth_house_rules").iterdir())
DUEL = """
add Ana: creature(class: Fighter, level: 5, strength: 16, weapons: [Longsword])
add Dummy: creature(ac: 15, max_hp: 500, side: monsters)
"""


@pytest.fixture
def table():
    table = ccdsl.Table("fifth", seed=1)
    table.run(DUEL)
    return table


@pytest.mark.parametrize("pack", ["fifth", *HOUSE_RULES], ids=lambda pack: Path(pack).stem)
def test_the_examples_pass(pack):
    result = CliRunner().invoke(main, ["test", str(pack)])
    assert result.exit_code == 0, result.output


def test_the_narration_lets_a_gm_check_each_roll(table):
    lines = table.run("dice 9 4\nattack Dummy by Ana").lines
    assert lines[0] == ("Ana attacks Dummy with Longsword: 1d20 (9) + 6 = 15 against AC 15, a hit.")
    assert lines[-1] == "Dummy takes 7 slashing damage: 493/500 hp."


@pytest.mark.parametrize(
    ("choice", "hit", "critical"),
    [
        ("", Fraction(12, 20), Fraction(1, 20)),
        ("choosing advantage", 1 - Fraction(8, 20) ** 2, 1 - Fraction(19, 20) ** 2),
        ("choosing disadvantage", Fraction(12, 20) ** 2, Fraction(1, 20) ** 2),
    ],
)
def test_an_attacks_mean_damage_is_as_worked_out_by_hand(table, choice, hit, critical):
    die = Fraction(9, 2)
    [odds] = table.run(f"odds 500 - Dummy.hp after attack Dummy by Ana {choice}").printed
    mean = sum(int(dealt) * Fraction(chance) for dealt, chance in odds["distribution"].items())
    assert mean == hit * (die + 3) + critical * die


def test_a_rider_leaves_the_dead_alone(table):
    lines = table.run("add Wolf\nadd Goblin\ndice 15 4 4\nattack Goblin by Wolf").lines
    assert lines[-1] == "Goblin dies."


def test_two_foes_conditions_end_separately(table):
    table.run("""
weapon Fang:
  on hit: give Poisoned to target for 1 hour
add 2 Snake: creature(weapons: [Fang])
dice 15 15
attack Ana by Snake1
wait 30 minutes
attack Ana by Snake2
wait 30 minutes
""")
    assert table.run("print Ana has Poisoned").printed == [True]
    assert table.run("wait 30 minutes\nprint Ana has Poisoned").printed == [False]
