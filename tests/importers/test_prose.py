"""Each phrase of the grammar, played. One bestiary serves for all, since loading is slow."""

import textwrap

import pytest

HIT = "Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) piercing damage"
SAVE = "must succeed on a DC 12 Constitution saving throw or"
CONE = f"The grub spews mist in a 15-foot cone. Each creature in that area {SAVE}"
AGAIN = (
    "The target can repeat the saving throw at the end of each of its turns, ending the effect on "
    "itself on a success."
)
CASES = {
    "Coil": (
        f"{HIT}, and the target is grappled (escape DC 13). Until this grapple ends, the target is "
        "restrained, and the grub can't coil another target.",
        """dice 15 1
        attack Ana by Grub with Coil
        expect Ana has Restrained
        expect refused attack Bo by Grub with Coil
        dice 13
        escape by Ana
        expect not Ana has Restrained""",
    ),
    "Gulp": (
        "The grub makes one coil attack against a Medium or smaller target it is grappling. If the "
        "attack hits, the target is swallowed, and the grapple ends. The swallowed target is "
        "blinded and restrained, it has total cover against attacks and other effects outside the "
        "grub, and it takes 3 (1d6) acid damage at the start of each of the grub's turns.",
        """dice 15 1  15 15 1  6
        attack Ana by Grub with Coil
        activate Gulp on Ana by Grub
        start
        expect Ana.hp == 88 and Ana has Blinded and not Ana has Grappled
        expect refused attack Ana by Bo
        die Grub
        expect Ana has Prone and not Ana has Blinded""",
    ),
    "Barb": (
        f"{HIT}, and the target must make a DC 12 Constitution saving throw, taking 7 (2d6) poison "
        "damage on a failed save, or half as much damage on a successful one.",
        """dice 15 1 4 5 12
        attack Ana by Grub with Barb
        expect Ana.hp == 100 - 3 - 4""",
    ),
    "Dart": (
        f"{HIT}, and the target {SAVE} be poisoned for 1 hour. If the saving throw fails by 5 or "
        "more, the target is also unconscious while poisoned in this way. The target wakes up if "
        "it takes damage or if another creature takes an action to shake it awake.",
        """dice 15 1 8  15 1 7
        attack Ana by Grub with Dart
        attack Bo by Grub with Dart
        expect Ana has Poisoned and not Ana has Unconscious and Bo has Unconscious
        wake Bo by Ana
        expect Bo has Poisoned and not Bo has Unconscious""",
    ),
    "Fester": (
        f"{HIT}. The target {SAVE} become poisoned. While poisoned in this way, the target can't "
        f"regain hit points. {AGAIN}",
        """dice 15 1 1  12
        attack Ana by Grub with Fester
        expect refused heal 3 to Ana
        start
        next
        next
        heal 3 to Ana
        expect Ana.hp == 100""",
    ),
    "Leech": (
        f"{HIT} plus 3 (1d6) necrotic damage. The target's hit point maximum is reduced by an "
        "amount equal to the necrotic damage taken, and the grub regains hit points equal to that "
        "amount.",
        """set Grub.hp = 1
        dice 15 1 4
        attack Ana by Grub with Leech
        expect Ana.max_hp == 96 and Ana.hp == 93 and Grub.hp == 5""",
    ),
    "Prod": (
        f"{HIT}, or 2 (1d4) piercing damage if the grub has half of its hit points or fewer.",
        """set Grub.hp = 1
        dice 15 4
        attack Ana by Grub with Prod
        expect Ana.hp == 96""",
    ),
    "Wail": (
        f"{CONE} be frightened for 1 minute. If a creature's saving throw is successful, the "
        "creature is immune to the grub's Wail for the next 24 hours.",
        """dice 12 11
        activate Wail against [Ana, Bo] by Grub
        repeat 20 times: activate Wail against [Ana] by Grub
        expect Bo has Frightened and not Ana has Frightened""",
    ),
    "Glaze": (
        f"{CONE.removesuffix(' or')}. On a failed save, a target begins to turn to stone and is "
        "restrained. It must repeat the saving throw at the end of its next turn. On a success, "
        "the effect ends. On a failure, the creature is petrified for 24 hours.",
        """start
        dice 1 1
        activate Glaze against [Ana] by Grub
        expect Ana has Restrained and not Ana has Petrified
        next
        next
        expect Ana has Petrified and not Ana has Restrained""",
    ),
    "Mists": (
        f"The grub uses one of the following mists.\nGrey Mist. {CONE} be blinded for 1 minute.\n"
        f"Red Mist. {CONE} have disadvantage on Strength checks for 1 minute. {AGAIN}",
        """dice 1  5
        activate "Red Mist" against [Ana] by Grub
        expect Ana has "Grub's Red Mist"
        expect refused activate "Grey Mist" against [Ana] by Grub
        start
        activate "Grey Mist" against [Ana] by Grub""",
    ),
    "Multiattack": (
        "The grub makes two prod attacks. It can use its Leech in place of one prod attack.",
        """dice 15 1  15 1 1
        multiattack Ana by Grub with "1 Prod and 1 Leech"
        expect Ana.hp == 93""",
    ),
}
PARTLY = {
    "Gnaw": f"{HIT}, and the target's boots rot away. The target {SAVE} be knocked prone.",
}


def grub(desk):
    actions = {name: text for name, (text, _) in CASES.items()} | PARTLY
    head = desk.block.replace("Fenwyrm", "Grub").partition("Pack Tactics")[0]
    lines = [f"{name}. {text}" for name, text in actions.items()]
    desk.imports(f"{head}Actions\n" + "\n".join(lines).replace("Mists.", "Mists (Recharge 5-6)."))
    return textwrap.dedent("""
        add Grub(initiative: 20)
        add Ana: creature(max_hp: 100, initiative: 10)
        add Bo: creature(max_hp: 100, initiative: 5)
    """)


@pytest.mark.parametrize("name", CASES)
def test_an_action_plays_as_written(desk, name):
    set_up = grub(desk)
    assert [each["part"] for each in desk.report["manual"]] == list(PARTLY)
    desk.plays(set_up + "\n".join(map(str.strip, CASES[name][1].splitlines())))


def test_what_follows_an_unknown_clause_is_shown_and_not_guessed(desk):
    script = "dice 15 1\nattack Ana by Grub with Gnaw\nexpect Ana.hp == 97 and not Ana has Prone"
    assert "apply: and the target's boots rot away. The target must" in desk.plays(
        grub(desk) + script
    )


@pytest.fixture(autouse=True)
def _one_folder(desk, tmp_path_factory):
    """The compiled pack is cached by its path."""
    desk.folder = tmp_path_factory.getbasetemp() / "grub"
    desk.folder.mkdir(exist_ok=True)
    desk.pack = desk.folder / "out.ccd"
