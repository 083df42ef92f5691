"""Line-ups on which the default tactics are held against careful written ones.

`python tests/tactics/line_ups.py [RUNS] [GAME...]` prints the whole comparison.
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import ccdsl

CAREFUL = Path(__file__).parent / "careful"


class LineUp(NamedTuple):
    game: str
    heroes: tuple[str, ...]
    foes: tuple[str, ...]
    gifts: tuple[str, ...] = ()  # Each is one more thing to `give` a hero, or a skill to `set`.


FIGHTER = (
    "F: creature(class: Fighter, level: 4, strength: 16, "
    'weapons: [Longsword], armour: "Mail Shirt")'
)
CLERIC = (
    'C: creature(class: Cleric, level: 4, wisdom: 16, weapons: ["Heavy Mace"], armour: Leather)'
)
WIZARD = (
    "W: creature(class: Wizard, level: 5, intelligence: 16, "
    'weapons: [Staff], spells: ["Magic Missile"])'
)
ARCHER = (
    'A: creature(class: Rogue, level: 4, dexterity: 16, weapons: ["Short Bow"], armour: Leather)'
)
MEDIC = 'M: creature(exp: ["fighting": 250, "medicine": 300])'
BRAWLER = 'B: creature(armour: 1, exp: ["fighting": 450])'
MAGE = (
    'I: creature(class: Mage, destruction: 24, restoration: 12, spells: [Fireball, "Healing Ray"])'
)
RAGER = (
    "R: creature(class: Barbarian, level: 4, strength: 17, constitution: 16, weapons: [Greataxe])"
)
MONK = "K: creature(class: Monk, level: 4, dexterity: 17, wisdom: 15, weapons: [Shortsword])"
PALADIN = (
    "P: creature(class: Paladin, level: 4, strength: 17, "
    'weapons: [Longsword], armour: "Chain Mail")'
)

LINE_UPS = [
    LineUp("caves", (MEDIC, BRAWLER), ("3 Goblin",)),
    LineUp("caves", (MEDIC, BRAWLER), ("2 Goblin", '3 "Cave Rat"')),
    LineUp(
        "caverns",
        (MAGE, "Hildreth"),
        ('2 "Barrow Sentry"', '2 "Tunnel Imp"'),
        ("Bind to I", '"Summon Wall" to I', '"Iron Dagger" to I'),
    ),
    LineUp(
        "caverns",
        (MAGE, "Ulgar", "Tamsel"),
        ('2 "Quarry Troll"', '"Gloom Archer"'),
        ('"Chain Lightning" to I', '"Ring of Protection" to I'),
    ),
    LineUp(
        "castles", (FIGHTER, CLERIC, WIZARD), ("Ogre", "5 Orc"), ("Fireball to W", "Dagger to F")
    ),
    LineUp("castles", (FIGHTER, ARCHER, CLERIC), ("6 Wolf",)),
    LineUp("darkenfold", (FIGHTER, CLERIC, WIZARD), ("3 Ogre",), ("Fireball to W", "Sling to C")),
    LineUp("darkenfold", (FIGHTER, ARCHER, CLERIC), ("7 Orc", "Wolf")),
    LineUp("fifth", (RAGER, MONK, PALADIN), ("2 Ogre", "4 Wolf"), ("Dagger to R",)),
    LineUp("fifth", ("Odo", "Maelis"), ("2 Ogre", "6 Orc"), ("Sleep to Maelis", "Bane to Odo")),
    LineUp("fifth", ("Brenna", "Odo", "Pip", "Maelis"), ("2 Troll", "2 Ogre")),
    LineUp(
        "caves",
        (
            'S: creature(level: 5, armour: 1, exp: ["fighting": 500])',
            'D: creature(level: 5, exp: ["fighting": 300, "medicine": 500])',
            'G: creature(level: 5, armour: 2, exp: ["fighting": 350])',
        ),
        ('"Flint Crab"', '"Blood Bat"'),
    ),
    LineUp(
        "caves",
        (
            'S: creature(level: 10, armour: 1, exp: ["fighting": 500])',
            'D: creature(level: 10, exp: ["fighting": 500, "medicine": 200])',
            'G: creature(level: 10, exp: ["fighting": 500])',
        ),
        ('"Quill Lizard"', '2 "Cave Bear"'),
    ),
    LineUp(
        "caverns",
        (
            (
                "Z: creature(class: Warlock, destruction: 18, restoration: 16, "
                'spells: [Firebolt, "Healing Ray"])'
            ),
            "Osmund",
            "Tamsel",
        ),
        ('3 "Ridgeback Wolf"', '"Spore Shambler"'),
        ("Thunder to Z", '"Healing Aura" to Z'),
    ),
    LineUp(
        "castles",
        (
            (
                "B: creature(class: Barbarian, level: 3, strength: 16, "
                "weapons: [Spear], armour: Leather)"
            ),
            "K: creature(class: Monk, level: 3, strength: 14)",
            (
                "C: creature(class: Cleric, level: 3, wisdom: 16, "
                'weapons: [Staff], armour: "Mail Shirt")'
            ),
        ),
        ('"Giant Spider"', "4 Gnoll"),
        ("Longsword to B",),
    ),
    LineUp(
        "darkenfold",
        (
            (
                "P: creature(class: Paladin, level: 4, strength: 16, "
                'weapons: [Longsword], armour: "Mail Shirt")'
            ),
            (
                "S: creature(class: Assassin, level: 4, dexterity: 16, "
                'weapons: ["Short Bow"], armour: Leather)'
            ),
            (
                "C: creature(class: Cleric, level: 5, wisdom: 15, "
                'weapons: [Staff], armour: "Mail Shirt")'
            ),
        ),
        ('"Brown Bear"', "2 Bugbear"),
        ("Dagger to S", "Sling to C"),
    ),
    LineUp(
        "fifth",
        (
            (
                "F: creature(class: Fighter, level: 3, strength: 16, constitution: 14, "
                'weapons: [Greatsword], armour: "Chain Mail")'
            ),
            (
                "G: creature(class: Rogue, level: 3, dexterity: 16, "
                "weapons: [Shortsword], armour: Leather)"
            ),
            (
                "D: creature(class: Druid, level: 3, wisdom: 16, "
                'weapons: [Quarterstaff], spells: ["Produce Flame", "Healing Word", Thunderwave])'
            ),
        ),
        ('"Dire Wolf"', "2 Hobgoblin"),
        ("Entangle to D", "Javelin to F"),
    ),
    LineUp(
        "fifth",
        (
            (
                "B: creature(class: Barbarian, level: 5, "
                "strength: 18, constitution: 15, weapons: [Greataxe])"
            ),
            (
                "S: creature(class: Sorcerer, level: 5, "
                'charisma: 17, constitution: 14, spells: ["Ray of Frost", "Scorching Ray"])'
            ),
            "Odo",
        ),
        ("Ettin", "4 Thug"),
        ("Shatter to S",),
    ),
]

# These were written after the default tactics, and sized by the careful ones alone. To keep them
# a fair test, move any that the tactics are then tuned on to the list above.
HELD_OUT = [
    LineUp(
        "caves",
        (
            'A: creature(level: 15, armour: 2, exp: ["fighting": 700])',
            'H: creature(level: 15, exp: ["fighting": 400, "medicine": 700])',
            'T: creature(level: 15, armour: 1, exp: ["fighting": 550, "medicine": 150])',
        ),
        ('"Gloom Stalker"', '"Flint Crab"'),
        ('set A.exp = ["fighting": 700, "medicine": 500]',),
    ),
    LineUp(
        "caverns",
        (
            "V: creature(class: Mage, destruction: 26, spells: [Firebolt])",
            "Corvane",
            "Ulgar",
        ),
        ('"Rust Crawler"', '3 "Bat Swarm"'),
        ("Fireball to V",),
    ),
    LineUp(
        "castles",
        (
            (
                "P: creature(class: Paladin, level: 6, "
                'strength: 16, weapons: [Longsword], armour: "Mail Shirt")'
            ),
            ("D: creature(class: Druid, level: 6, wisdom: 16, weapons: [Spear], armour: Leather)"),
            (
                "W: creature(class: Wizard, level: 6, "
                'intelligence: 16, weapons: [Staff], spells: ["Magic Missile"])'
            ),
        ),
        ("Minotaur", "4 Gnoll"),
        ('"Lightning Bolt" to W',),
    ),
    LineUp(
        "darkenfold",
        (
            (
                "F: creature(class: Fighter, level: 5, "
                'strength: 17, weapons: [Spear], armour: "Mail Shirt")'
            ),
            "K: creature(class: Monk, level: 5, strength: 15)",
            (
                "W: creature(class: Wizard, level: 5, "
                'intelligence: 16, weapons: [Staff], spells: ["Magic Missile"])'
            ),
        ),
        ("Owlbear", "3 Hobgoblin"),
        ("Longsword to F",),
    ),
    LineUp(
        "caverns",
        ("Ysolde", "Hildreth", "Osmund"),
        ('"Grave Wight"', '2 "Cinder Hexer"'),
        ("Freeze to Ysolde for 99 rounds", "Bind to Ysolde for 99 rounds"),
    ),
    LineUp(
        "castles",
        (
            (
                "N: creature(class: Knight, level: 5, strength: 16, "
                'weapons: [Longsword], armour: "Mail Shirt")'
            ),
            (
                "R: creature(class: Ranger, level: 5, strength: 14, dexterity: 15, "
                'weapons: ["Short Bow"], armour: Leather)'
            ),
            (
                "W: creature(class: Wizard, level: 5, intelligence: 16, "
                'weapons: [Staff], spells: ["Magic Missile", "Lightning Bolt"])'
            ),
        ),
        ("Manticore", "Hobgoblin", "2 Worg"),
        ("Web to W", "Dagger to N"),
    ),
    LineUp(
        "darkenfold",
        (
            (
                "R: creature(class: Ranger, level: 6, strength: 16, "
                'weapons: [Longsword], armour: "Mail Shirt")'
            ),
            (
                "N: creature(class: Knight, level: 6, strength: 15, "
                'weapons: [Spear], armour: "Mail Shirt")'
            ),
            (
                "W: creature(class: Wizard, level: 6, intelligence: 17, "
                'weapons: [Dagger], spells: ["Acid Arrow", Fireball])'
            ),
        ),
        ('"Hill Giant"', '3 "Wild Boar"'),
        ("Sleep to W", "Haste to W"),
    ),
    LineUp(
        "fifth",
        (
            (
                "L: creature(class: Warlock, level: 5, charisma: 17, "
                'spells: ["Chill Touch", Shatter])'
            ),
            (
                "R: creature(class: Ranger, level: 5, dexterity: 17, "
                'weapons: [Longbow], armour: Leather, spells: ["Cure Wounds"])'
            ),
            "Brenna",
        ),
        ("Minotaur", "4 Worg"),
        ('"Hold Person" to L', '"Hunter\'s Mark" to R'),
    ),
]


def wins(line_up, runs, careful=False, gift=None):
    """Return the share of fights that the heroes win. Their foes always improvise."""
    lines = [f"use {line_up.game}", *(f"add {one}" for one in (*line_up.heroes, *line_up.foes))]
    rules = "castles" if line_up.game == "darkenfold" else line_up.game
    if careful:
        lines.insert(1, f'use "{CAREFUL.as_posix()}/careful_{rules}.ccd"')
    if gift:
        lines.append(gift if gift.startswith("set ") else f"give {gift}")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "fight.play")
        script.write_text("\n".join(lines) + "\n", "utf-8")
        report = ccdsl.simulate(script, runs, seed=1, jobs=1)
    assert not report.tally.refused
    return report.wins["heroes"] / runs


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    for each in (*LINE_UPS, *HELD_OUT):
        if each.game in sys.argv[2:] or not sys.argv[2:]:
            default, written = wins(each, count), wins(each, count, careful=True)
            print("held out: " * (each in HELD_OUT), end="")
            print(f"{each.game}, {' and '.join(each.foes)}: {default:.1%}, careful {written:.1%}")
            for thing in each.gifts:
                print(f"  with {thing}: {wins(each, count, gift=thing):.1%}", flush=True)
