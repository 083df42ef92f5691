"""The bundled games keep their pools within bounds, and modifiers out of lasting figures."""

import gzip
from pathlib import Path

import pytest

import ccdsl

CONDITIONS = """
condition Aid:
  modify me: max_hp += 5
condition Frail:
  modify me: max_hp /= 2
condition Sapped:
  modify me: level -= 1
"""
AID, LATER = "give Aid to Ana for 1 hour", "wait 2 hours"
FIGHTER = "add Ana: creature(class: Fighter)"
WIZARD = "add Ana: creature(class: Wizard)"
HP = "[Ana.hp, Ana.max_hp]"
MANA = "[Ana.mana[arcane], Ana.pool(arcane)]"


def rolling(intelligence="3 3 3"):
    return f"dice {'3 ' * 9}{intelligence}{' 3' * 6}\nroll_attributes by Ana"


def played(game, *commands):
    table = ccdsl.Table(game, seed=1)
    table.run("\n".join([CONDITIONS, *commands]))
    return table


@pytest.mark.parametrize(
    ("game", "commands", "figures", "expected"),
    [
        (
            "darkenfold",
            ["add Ana: creature(class: Fighter, level: 3, xp: 4500)", AID, "drain Ana", LATER],
            HP,
            [16, 16],
        ),
        ("darkenfold", [FIGHTER, AID, rolling(), LATER], HP, [10, 10]),
        ("darkenfold", [WIZARD, rolling("6 6 6")], MANA, [9, 9]),
        ("darkenfold", [WIZARD, rolling("1 1 2")], MANA, [1, 1]),
        ("darkenfold", [WIZARD, "set Ana.intelligence = 4"], MANA, [1, 1]),
        (
            "darkenfold",
            ["add Ana: creature(class: Fighter, level: 3, conditions: [Sapped])"],
            "[Ana.level, unmodified Ana.level, Ana.class.level]",
            [2, 3, 3],
        ),
        (
            "castles",
            ["add Ana: creature(class: Fighter, level: 2)", "give Sapped to Ana", "award 1 to Ana"],
            "unmodified Ana.level",
            2,
        ),
        ("caves", ["add Ana: creature", "give Sapped to Ana"], HP, [25, 25]),
        ("caves", ["add Ana: creature", "set Ana.level = 4"], HP, [20, 20]),
        ("caverns", ["add Ana: creature(hp: 3)", AID, "rest 8 by Ana"], HP, [10, 10]),
        ("caverns", ["add Ana: creature", "give Frail to Ana for 1 hour"], HP, [5, 5]),
        ("caverns", ["add Ana: creature", "give Frail to Ana for 1 hour", LATER], HP, [5, 10]),
        ("caverns", ["add Ana: creature(ap: 40)"], "[Ana.ap, Ana.max_ap]", [40, 40]),
        *(
            (game, ["add Ana: creature(hp: 30)"], HP, [30, 30])
            for game in ("castles", "caverns", "caves", "darkenfold")
        ),
    ],
)
def test_figures(game, commands, figures, expected):
    assert played(game, *commands).value(figures) == expected


def test_the_gm_is_told_when_a_bound_stops_a_set():
    table = played("caverns", "add Ana: creature(hp: 3)")
    assert table.run("set Ana.hp = 99").lines == ["Ana's hp stops at 10.", "Ana: hp 3 -> 10"]


@pytest.mark.parametrize(
    ("game", "field"),
    [
        *(("castles", field) for field in ("hp", "gold")),
        *(("caverns", field) for field in ("hp", "ap", "actions", "xp")),
        *(("caves", field) for field in ("hp", "fbr", "level_exp", "unspent_exp")),
        ("darkenfold", "silver"),
    ],
)
def test_what_is_spent_takes_no_modifier(game, field):
    with pytest.raises(ccdsl.Error, match=f"Rules spend `{field}`"):
        ccdsl.Table(game).run(f"condition Boon:\n  modify me: {field} += 5")


@pytest.mark.parametrize(
    ("name", "figures", "expected", "told"),
    [
        # Ana was added as `creature(hp: 30)` and hurt, and Bo was set to 25 of 10.
        ("past_maximum", "[Ana.hp, Ana.max_hp, Bo.hp]", [26, 26, 10], "Bo: hp 25 -> 10"),
        # A condition halves Ana's maximum for an hour, and Bo was set to 14 of 10.
        ("halved_maximum", "[Ana.hp, Bo.hp]", [5, 10], "Ana: hp 10 -> 5"),
        # W rolled an intelligence of 4.
        ("excess_mana", "W.mana[arcane]", 1, "W: mana[arcane] 4 -> 1"),
    ],
)
def test_a_save_by_0_1_0_is_brought_within_bounds_once(tmp_path, name, figures, expected, told):
    old, save = Path(__file__).with_name(f"{name}.ccsave.gz"), tmp_path / "old.ccsave"
    save.write_bytes(gzip.decompress(old.read_bytes()))
    with ccdsl.Table(save=save) as table:
        assert told in "\n".join(table.notices)
        assert table.value(figures) == expected
    with ccdsl.Table(save=save) as table:
        assert (table.notices, table.value(figures)) == ([], expected)
