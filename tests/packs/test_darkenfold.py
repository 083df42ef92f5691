"""What the examples of `castles` and `darkenfold` cannot show: files alone, odds, whole fights."""

from fractions import Fraction
from pathlib import Path

import pytest

import ccdsl
from ccdsl.table.examples import examples_of, run_example

ROOT = Path(__file__).parents[2]
FILES = sorted(path.stem for path in (ROOT / "stdlib" / "darkenfold").glob("*.ccd"))
CRITICALS = sorted((ROOT / "examples" / "criticals").glob("*.ccd"))
DUEL = """
add Ana: creature(strength: 15, weapons: [Longsword])
add Ogre: creature(max_hp: 60, ac: 14)
"""
MOTLEY_FIGHT = """
add Ilse: creature(class: Wizard, level: 5, intelligence: 16, max_hp: 40)
add Nim: creature(class: Wizard, max_hp: 40)
add Odo: creature(class: Cleric, level: 3, weapons: ["Heavy Mace"])
add Ren: creature(class: Ranger, level: 2, weapons: ["Heavy Crossbow"])
add Pip: creature(class: Rogue, weapons: ["Short Sword", Dagger], two_weapons: yes, max_hp: 40)
add 3 Ogre
add Bandit: creature(side: monsters, weapons: ["Short Bow"])
"""


def failures(pack):
    results = [run_example(example, seed=1) for example in examples_of(str(pack))]
    assert results
    return [f"{r.example.node.name.text}: {r.error}" for r in results if r.error]


def table_with(pack, script=DUEL):
    table = ccdsl.Table(pack, seed=1)
    table.run(script)
    return table


@pytest.mark.parametrize("pack", ["castles", "darkenfold", *CRITICALS], ids=lambda p: Path(p).stem)
def test_examples_pass(pack):
    assert failures(pack) == []


@pytest.mark.parametrize("name", FILES)
def test_each_file_plays_alone_and_passes_its_examples(name):
    # An example that uses another file would be compiled afresh, so it runs only in the whole pack.
    examples = examples_of(f"darkenfold.{name}")
    plain = [each for each in examples if "use darkenfold" not in each.node.commands.text]
    assert [str(error) for each in plain if (error := run_example(each, seed=1).error)] == []
    table = table_with(f"darkenfold.{name}")
    table.run("dice 5 5\nstart\ndice 15 4\nattack Ogre by Ana")
    assert table.value("Ogre.hp") == 60 - 4 - table.value("modifier(15)")


def test_a_critical_and_low_initiative_use_exactly_their_dice():
    table = table_with("darkenfold")
    table.run("dice 20 5\nattack Ogre by Ana\ndice 3 8\nstart\ndice 6")
    assert table.value("Ogre.hp") == 41
    assert table.value("active") == "Ana"
    assert table.run("print 1d100").printed == [6]


def test_criticals_alone_bring_no_other_house_rule():
    table = table_with("darkenfold.criticals")
    table.run("dice 20 5 1 3 8\nattack Ogre by Ana\nattack Ogre by Ana\nstart")
    assert table.value("Ogre.hp") == 60 - (8 + 5 + 2 * 1)
    assert table.value("active") == "Ogre"


def test_an_attack_is_narrated_term_by_term():
    table = table_with("darkenfold")
    lines = table.run("dice 20 5\nattack Ogre by Ana").lines
    assert [line.strip() for line in lines[-4:]] == [
        "Ana attacks Ogre with Longsword: 1d20 (20) + 3 strength = 23 against AC 14.",
        "A critical!",
        "A hit: 1d8 (5) + 8 + 6 bonus = 19.",
        "Ogre takes 19 damage: 41/60 hp.",
    ]


def test_exact_odds_of_an_attack_with_criticals_and_fumbles():
    table = table_with("darkenfold")
    outcome = table.run("odds 60 - Ogre.hp after attack Ogre by Ana")
    d8 = Fraction(9, 2)
    assert Fraction(outcome.printed[0]["mean"]) == (9 * (d8 + 3) + (8 + d8 + 6)) / 20
    outcome = table.run("odds Ana has Longsword after attack Ogre by Ana")
    assert outcome.printed[0]["distribution"]["false"] == "1/400"


def test_house_rules_taken_up_in_mid_game_keep_what_was_earned():
    table = table_with("castles", "add Ana: creature(class: Fighter, level: 3, dexterity: 15)")
    table.run("award 499 to Ana\nuse darkenfold\naward 100 to Ana")
    assert table.value("[Ana.level, Ana.xp, Ana.ac]") == [3, 4600, 13]


@pytest.mark.parametrize("pack", ["castles", "darkenfold"])
def test_default_tactics_end_fights_and_cast_spells(pack, tmp_path):
    script = tmp_path / "fight.play"
    script.write_text(f"use {pack}{MOTLEY_FIGHT}")
    report = ccdsl.simulate(script, 50, seed=1, jobs=1).to_json()
    assert (report["draws"], report["refused"]) == (0, [])
    used = {source["with"] for source in report["damage"]}
    assert used >= {"Fireball", "Magic Missile", "Heavy Crossbow", "Dagger", "Short Bow"}


def test_the_sample_fight_can_go_either_way():
    report = ccdsl.simulate(ROOT / "examples" / "darkenfold.play", 100, seed=1, jobs=1).to_json()
    assert min(report["wins"].values()) >= 10
