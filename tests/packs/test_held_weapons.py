"""What a weapon deals when a feature changes its die, and which is used when one is off."""

import pytest

import ccdsl

BRAND = """
weapon Brand like Longsword:
  damage: 1d8[radiant] + 2d6[fire]
weapon Icicle like Dagger:
  damage: 1d4[piercing] + 1d6[cold]
weapon Spelt like Longsword:
  damage: 1d8[slashing] + 1d6[fire]
  versatile: 1d10[slashing] + 1d6[fire]
add Dummy: creature(max_hp: 100, side: monsters)
"""


@pytest.mark.parametrize(
    ("fields", "faces", "choice", "harm"),
    [
        ("class: Monk, level: 5, weapons: [Icicle]", "6 5", "", "6 piercing and 5 cold"),
        ("class: Monk, level: 5", "6", "", "6 bludgeoning"),
        ("weapons: [Brand]", "10 3 4", "choosing two_handed", "10 radiant and 7 fire"),
        ("weapons: [Spelt]", "10 3", "choosing two_handed", "10 slashing and 3 fire"),
        (
            'class: Fighter, styles: ["Great Weapon Fighting"], weapons: [Brand]',
            "1 10 3 4",
            "choosing two_handed",
            "10 radiant and 7 fire",
        ),
    ],
)
def test_a_larger_die_keeps_the_other_dice(fields, faces, choice, harm):
    table = ccdsl.Table("fifth")
    table.run(f"{BRAND}add Ana: creature({fields})\ndice 15 {faces}")
    assert f"takes {harm} damage" in table.run(f"attack Dummy by Ana {choice}").lines[-1]


@pytest.mark.parametrize(
    ("game", "fists"), [("fifth", "Unarmed Strike"), ("castles", "Fist"), ("darkenfold", "Fist")]
)
def test_a_suppressed_weapon_is_passed_over(game, fists):
    table = ccdsl.Table(game, seed=1)
    table.run(
        "condition Rusted:\n  suppresses it == Longsword\n"
        "add Ana: creature(weapons: [Longsword, Dagger], conditions: [Rusted])\n"
        "add Bo: creature(max_hp: 100)\nexpect refused attack Bo by Ana with Longsword"
    )
    assert "Dagger" in " ".join(table.run("attack Bo by Ana").lines)
    table.run("take Dagger from Ana")
    assert fists in " ".join(table.run("attack Bo by Ana").lines)


@pytest.mark.parametrize("game", ["fifth", "castles", "darkenfold"])
def test_a_suppressed_spell_cannot_be_cast(game):
    table = ccdsl.Table(game)
    table.run(
        "condition Muted:\n  suppresses it is spell\nadd Bo: creature\n"
        'add Ana: creature(class: Wizard, level: 3, spells: ["Magic Missile"])\n'
        'expect Ana can cast "Magic Missile" on Bo\ngive Muted to Ana'
    )
    with pytest.raises(ccdsl.Refusal):
        table.run('cast "Magic Missile" on Bo by Ana')
