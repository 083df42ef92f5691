"""Charms, diseases, wounds, bonds and other shapes, played from one made-up stat block."""

import pytest

HIT = "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 3 (1d6) piercing damage"
SAVE = "must succeed on a DC 12 Constitution saving throw"
CASES = {
    "Lure": (
        f"One humanoid the mog can see {SAVE} or be charmed. The charmed target obeys the mog's "
        "spoken commands. Each time the mog or its allies do anything harmful to the target, it "
        "can repeat the saving throw, ending the effect on a success. The mog can have only one "
        "target charmed at a time. If it charms another, the effect on the previous target ends.",
        """dice 1 1 20
        activate Lure on Ana by Mog
        activate Lure on Bo by Mog
        damage 1 to Bo by Ana
        expect Bo has Charmed and not Ana has Charmed
        damage 1 to Bo by Mog
        expect not Bo has Charmed""",
    ),
    "Nip": (
        f"{HIT}. The target {SAVE} against disease or become poisoned until the disease is cured. "
        "Every 2 hours that elapse, the target must repeat the saving throw, reducing its hit "
        "point maximum by 2 (1d4) on a failure. The disease is cured on a success.",
        """dice 15 1 1  1 4  20
        attack Ana by Mog with Nip
        wait 2 hours
        expect Ana has Poisoned and Ana.max_hp == 96
        wait 2 hours
        expect not Ana has Poisoned and Ana.max_hp == 100""",
    ),
    "Hook": (
        f"{HIT}. The target {SAVE} or lose 2 (1d4) hit points at the start of each of its turns "
        "due to a ragged wound. Each time the mog hits the wounded target with this attack, the "
        "damage dealt by the wound increases by 2 (1d4). Any creature can take an action to "
        "stanch the wound with a successful DC 14 Wisdom (Medicine) check.",
        """dice 15 1 1  15 1  3 4  14
        attack Ana by Mog with Hook
        attack Ana by Mog with Hook
        start
        next
        expect Ana.hp == 91
        stanch Ana by Ana
        expect not Ana has Bleeding""",
    ),
    "Slime": (
        f"{HIT}. In addition, nonmagical armor worn by the target is partly melted and takes a "
        "permanent and cumulative -1 penalty to the AC it offers.",
        """give "Chain Mail" to Ana
        dice 15 1
        attack Ana by Mog with Slime
        expect Ana.ac == 15""",
    ),
    "Sap": (
        f"{HIT}, and the target's Dexterity score is reduced by 1d4.",
        """dice 15 1 3
        attack Ana by Mog with Sap
        expect Ana.dexterity == 7
        short_rest by Ana
        expect Ana.dexterity == 10""",
    ),
    "Silk": (
        f"{HIT}, and the target is restrained by silk. The silk has AC 10, 3 hit points, is "
        "vulnerable to fire damage and immune to poison damage.",
        """give Club to Bo
        dice 15 1  15 2  15 1
        attack Ana by Mog with Silk
        sever Ana by Bo
        expect Ana has Restrained
        sever Ana by Bo
        expect not Ana has Restrained and count creatures == 3""",
    ),
    "Grab": (
        f"{HIT}, and the target is grappled (escape DC 12). If the mog scores a critical hit, it "
        "rolls damage dice three times, instead of twice.",
        """dice 20 1 2 3
        attack Ana by Mog with Grab
        expect Ana.hp == 94""",
    ),
    "Wrap": (
        "The mog engulfs a creature grappled by it. The engulfed target is blinded and unable to "
        f"breathe, and it {SAVE} at the start of each of the mog's turns or take 3 (1d6) acid "
        "damage.",
        """dice 15 1  1 5  20
        attack Ana by Mog with Grab
        activate Wrap on Ana by Mog
        start
        expect Ana.hp == 94 and Ana has Blinded and Ana has Breathless
        next
        escape by Ana
        expect not Ana has Blinded and not Ana has Breathless""",
    ),
    "Toss": (
        "One creature grappled by the mog is thrown up to 30 feet in a random direction and "
        "knocked prone. If a thrown target strikes a solid surface, the target takes 3 (1d6) "
        "bludgeoning damage for every 10 feet it was thrown.",
        """dice 15 1  2 3
        attack Ana by Mog with Grab
        activate Toss on Ana by Mog choosing flight: 2
        expect Ana.hp == 94 and Ana has Prone and not Ana has Grappled""",
    ),
    "Fade": (
        "The mog and one willing creature enter the Ethereal Plane from the Material Plane, or "
        "vice versa.",
        """activate Fade on Ana by Mog
        expect Ana has Ethereal and Bo cannot attack Mog and Mog can attack Ana
        activate Fade on Ana by Mog
        expect not Ana has Ethereal and Bo can attack Mog""",
    ),
    "Morph": (
        "The mog polymorphs into a beast that has a challenge rating no higher than its own, or "
        "back into its true form. In a new form, the mog retains its alignment, hit points, Hit "
        "Dice, ability to speak, proficiencies, Legendary Resistance, lair actions, and "
        "Intelligence, Wisdom, and Charisma scores, as well as this action.",
        """activate Morph by Mog choosing form: Boar
        expect Mog.strength == 13 and Mog.hp == 45 and Mog has Tusk and not Mog has Nip
        dice 15 1
        attack Ana by Mog with Tusk
        activate Morph by Mog
        expect Mog.strength == 16 and Mog has Nip and not Mog has Tusk""",
    ),
    "Shrink": (
        "The mog polymorphs into a Small humanoid, or back into its true form. Its statistics are "
        "the same in each form.",
        """activate Shrink by Mog
        expect Mog.size == small and Mog.strength == 16""",
    ),
    "Hurry": (
        "Until the end of its next turn, the mog gains a +3 bonus to its AC and can use its nip "
        "attack as a bonus action.",
        """start
        activate Hurry by Mog
        dice 1
        attack Ana by Mog with Nip
        expect Mog.ac == 17 and Mog cannot attack Ana""",
    ),
    "Touch": (
        f"{HIT}. If the target is a creature other than an elf, it {SAVE} or be stunned.",
        """add Fay: creature(race: "High Elf")
        dice 15 1  15 1 1
        attack Fay by Mog with Touch
        attack Ana by Mog with Touch
        expect Ana has Stunned and not Fay has Stunned""",
    ),
    "Leech": (
        f"The mog kisses a creature charmed by it or a willing creature. The target {SAVE} or take "
        "3 (1d6) psychic damage. The target's hit point maximum is reduced by an amount equal to "
        "the damage taken.",
        """dice 4 1
        activate Leech on Ana by Mog choosing willing
        activate Leech on Bo by Mog
        expect Ana.max_hp == 96 and Bo.hp == 100""",
    ),
}
SET_UP = """add Mog(initiative: 20)
add Ana: creature(max_hp: 100, initiative: 10)
add Bo: creature(max_hp: 100, initiative: 5)
"""


@pytest.mark.parametrize("name", CASES)
def test_an_action_plays_as_written(desk, tmp_path_factory, name):
    desk.folder = tmp_path_factory.getbasetemp() / "mog"  # The compiled pack is cached by path.
    desk.folder.mkdir(exist_ok=True)
    desk.pack = desk.folder / "out.ccd"
    head = desk.block.replace("Fenwyrm", "Mog").partition("Pack Tactics")[0]
    desk.imports(f"{head}Actions\n" + "\n".join(f"{n}. {text}" for n, (text, _) in CASES.items()))
    assert [each for each in desk.report["manual"] if each["part"] == name] == []
    desk.plays(SET_UP + "\n".join(map(str.strip, CASES[name][1].splitlines())))


def test_a_page_number_is_not_part_of_an_action(desk):
    assert desk.imports(desk.block.replace("\nWallow", "\n47\nWallow")) == desk.imports(desk.block)
