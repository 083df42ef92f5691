"""What the pack's own examples cannot show: its narration, its odds and whole fights."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main

FIGHT = Path(__file__).parents[2] / "examples" / "caves.play"


def as_json(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_a_check_uses_one_die_to_succeed_and_one_for_exp(tmp_path):
    (script := tmp_path / "climb.play").write_text("""
use caves
add Kit: creature(level: 5)
set Kit.exp["climbing"] = 47
dice 1 4
check "climbing" by Kit
expect stars(Kit, "climbing") == 2 and Kit.fbr == 5
print Kit.exp["climbing"]
""")
    assert as_json("run", script)["printed"] == [51]


def test_the_narration_lets_a_gm_check_each_roll():
    table = ccdsl.Table("caves")
    table.run('add Kit: creature(level: 20, exp: ["fighting": 500])\nadd "Stone Wyrm"')
    table.run("dice 2 2 4 5 1 2 3 4 5")
    assert table.run('attack "Stone Wyrm" by Kit with 1 against 2').lines == [
        "Kit attacks Stone Wyrm",
        "Kit tries fighting, needing 2 or under (3 stars, +1, -2): 1d6 (2)",
        "Kit succeeds",
        "Kit strikes: 3d6 (2, 4, 5) = 11, times 2, less 3 armour",
        "Stone Wyrm takes 19 damage and has 81/100 hp",
        "Kit rolls for EXP: 5d6 (1, 2, 3, 4, 5) = 15",
        "Kit's fighting gains 15 EXP and has 515",
    ]


@pytest.mark.parametrize(
    ("exp", "modifier", "instant_fumble", "chance"),
    [
        (0, 0, "yes", "1/6"),
        (500, 0, "yes", "1/2"),
        (500, -5, "yes", "1/6"),
        (50_000, 3, "yes", "5/6"),
        (500, 0, "no", "5/9"),  # 3/6, or a 6 and then 1 or 2.
        (50_000, 1, "no", "35/36"),  # Anything but two 6s.
    ],
)
def test_the_chance_of_success(tmp_path, exp, modifier, instant_fumble, chance):
    (script := tmp_path / "odds.play").write_text(f"""
use caves
option instant_fumble = {instant_fumble}
add Kit: creature(exp: ["climbing": {exp}])
odds Kit.fbr == 5 after check "climbing" by Kit with {modifier}
""")
    [odds] = as_json("run", script)["printed"]
    assert odds["exact"] and odds["distribution"]["true"] == chance


def test_the_sample_fight_is_fair_and_always_ends():
    report = as_json("sim", FIGHT, "--runs", 300, "--seed", 1, "--jobs", 1)
    assert 120 < report["wins"]["heroes"] < 200 and report["draws"] == 0
