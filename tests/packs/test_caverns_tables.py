"""The figures of the book's weapon, spell and class tables, and its odds."""

from fractions import Fraction

import pytest

import ccdsl

WEAPONS = """
Rusty Shortsword      | one_handed | 12 | 1d4        | 2
Iron Shortsword       | one_handed | 31 | 1d6+3      | 2
Gilded Shortsword     | one_handed | 45 | 1d6+5      | 2
Rusty Dagger          | one_handed | 10 | 1          | 1
Iron Dagger           | one_handed | 20 | 1d4        | 1
Gilded Dagger         | one_handed | 35 | 1d6        | 1
Dueling Saber         | one_handed | 50 | 1d4        | 1
Training Rapier       | one_handed | 35 | 1          | 1
Gilded Rapier         | one_handed | 50 | 1d4+2      | 1
Wood Axe              | one_handed | 20 | 1d6        | 2
Iron Axe              | one_handed | 29 | 1d8        | 2
Double-Bladed Axe     | one_handed | 31 | 1d8        | 2
Rusty Broadsword      | two_handed | 16 | 1d4        | 2
Bronze Broadsword     | two_handed | 30 | 1d4+3      | 2
Iron Broadsword       | two_handed | 50 | 1d4+6      | 2
Steel Broadsword      | two_handed | 70 | 1d6+8      | 2
Used Claymore         | two_handed | 16 | 1d4+3      | 3
Reforged Claymore     | two_handed | 30 | 1d4+6      | 3
Light Battle Hammer   | two_handed | 18 | 1d6+1      | 3
Sturdy Battle Hammer  | two_handed | 32 | 1d6+3      | 3
Heavy Battle Hammer   | two_handed | 55 | 1d8+4      | 3
Brass Battle Hammer   | two_handed | 65 | 2d4+3      | 3
Thunder Hammer        | two_handed | 50 | 1d4+9      | 4
Light Spear           | polearms   | 18 | 3          | 2
Sturdy Spear          | polearms   | 24 | 1d4+4      | 2
Heavy Spear           | polearms   | 45 | 1d6+5      | 2
Rusty Sleeve-Blade    | mounted    | 15 | 1          | 1
Iron Sleeve-Blade     | mounted    | 25 | 1d4+1      | 1
Gilded Sleeve-Blade   | mounted    | 40 | 1d6+1      | 1
Power Gauntlet        | mounted    | 45 | strength   | 2
Power Gauntlets       | mounted    | 75 | strength*2 | 2
Wooden Bow            | ranged     | 21 | 1d4        | 2
Well Strung Bow       | ranged     | 45 | 1d6        | 2
Winged Bow            | ranged     | 55 | 1d8        | 2
Compound Bow          | ranged     | 65 | 1d10       | 2
"""
SPELLS = """
Cast Light           | augmentation | 10 | 1
Project Voice        | augmentation | 30 | 1
Change Property      | augmentation | 30 | 1
Project Image        | augmentation | 45 | 2
Warp World           | augmentation | 50 | 3
Distress             | augmentation | 65 | 3
Healing Ray          | restoration  | 20 | 2
Reveal Poison        | restoration  | 20 | 2
Healing Aura         | restoration  | 30 | 3
Ring of Protection   | restoration  | 40 | 3
Energizing Ray       | restoration  | 40 | 4
Mortal Trade         | restoration  | 20 | 5
Sphere of Protection | restoration  | 70 | 6
Firebolt             | destruction  | 30 | 2
Fireball             | destruction  | 40 | 2
Irradiate            | destruction  | 80 | 2
Thunder              | destruction  | 85 | 2
Ricochet             | destruction  | 25 | 2
Freeze               | destruction  | 85 | 3
Riftbolt             | destruction  | 75 | 3
Chain Lightning      | destruction  | 50 | 4
Summon Wall          | conjuration  | 30 | 2
Summon Weapon        | conjuration  | 40 | 2
Bind                 | conjuration  | 50 | 3
Cast Shield          | conjuration  | 50 | 3
Spell Stasis         | conjuration  | 85 | 9
"""
CLASS_FIELDS = """
hp ap actions_per_turn weapon_slots spell_slots one_handed two_handed polearms mounted ranged
augmentation restoration destruction conjuration
"""
CLASSES = """
Warrior   | 25 | 30 | 3 | 3 | 0 | 10 |  5 |  5 |  0 |  0 |  0 |  0 |  0 |  0
Paladin   | 20 | 30 | 3 | 2 | 2 |  5 |  0 |  5 |  0 |  0 |  0 |  5 |  0 |  5
Mage      | 15 | 30 | 3 | 1 | 5 |  0 |  0 |  5 |  0 |  0 |  5 |  5 |  0 |  5
Warlock   | 20 | 30 | 3 | 2 | 4 |  0 |  5 |  0 |  5 |  0 |  0 |  0 | 10 |  0
Ranger    | 15 | 30 | 4 | 3 | 0 |  0 |  0 |  0 |  5 | 15 |  0 |  0 |  0 |  0
Berserker | 35 | 35 | 4 | 1 | 0 |  0 | 10 |  0 | 10 |  0 |  0 |  0 |  0 |  0
"""
STRENGTH = 7


def rows(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


def each_row(table):
    return pytest.mark.parametrize("row", rows(table), ids=lambda row: row[0])


@pytest.fixture
def table():
    return ccdsl.Table("caverns", seed=1)


@pytest.mark.parametrize(
    ("kind", "printed"), [("weapon", WEAPONS), ("spell", SPELLS), ("class", CLASSES)]
)
def test_the_pack_has_just_what_the_book_lists(table, kind, printed):
    assert sorted(table.value(f"catalog {kind}")) == sorted(row[0] for row in rows(printed))


@each_row(WEAPONS)
def test_weapon_figures(table, row):
    name, kind, ds, damage, ap = row
    table.run(f'''
add Ana: creature({kind}: 100, strength: {STRENGTH}, weapons: ["{name}"])
add Grik: "Straw Dummy"(max_hp: 100)
let tool = Ana.weapons.first
''')
    assert table.value("[tool.ds, tool.ap]") == [int(ds), int(ap)]
    assert table.value("tool.type") == kind
    [dealt] = table.run("odds 100 - Grik.hp after attack Grik by Ana").printed
    [wanted] = table.run(f"odds {damage.replace('strength', str(STRENGTH))}").printed
    assert dealt["distribution"] == wanted["distribution"]


@each_row(SPELLS)
def test_spell_figures(table, row):
    name, school, ds, ap = row
    table.run(f'add Ana: creature(spells: ["{name}"])\nlet tool = Ana.spells.first')
    assert table.value("[tool.ds, tool.ap]") == [int(ds), int(ap)]
    assert table.value("tool.school") == school


@each_row(CLASSES)
def test_class_figures(table, row):
    table.run(f"add Ana: creature(class: {row[0]})")
    assert [table.value(f"Ana.{field}") for field in CLASS_FIELDS.split()] == [*map(int, row[1:])]


@pytest.mark.parametrize(
    ("ds", "of_400"),
    [(10, 364), (15, 309), (20, 229), (21, 210), (30, 66), (35, 21), (36, 15), (40, 1)],
)
def test_the_dice_govern_the_chance_to_hit(table, ds, of_400):
    table.run(f"""
add Ana: creature(weapons: ["Rusty Dagger"(ds: {ds})])
add Grik: "Straw Dummy"
""")
    [odds] = table.run("odds Grik.hp < 20 after attack Grik by Ana").printed
    assert Fraction(odds["distribution"]["true"]) == Fraction(of_400, 400)
