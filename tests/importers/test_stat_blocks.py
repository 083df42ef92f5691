import re
import textwrap

import pytest

ROW = "STR DEX CON INT WIS CHA\n16 (+3) 12 (+1) 14 (+2) 3 (-4) 10 (+0) 6 (-2)"
COLUMN = "STR\n16 (+3)\nDEX\n12 (+1)\nCON\n14 (+2)\nINT\n3 (-4)\nWIS\n10 (+0)\nCHA\n6 (-2)"
TABLE = "|STR|DEX|CON|INT|WIS|CHA|\n|:-:|:-:|\n|16 (+3)|12 (+1)|14 (+2)|3 (-4)|10 (+0)|6 (-2)|"
LABELS = (
    r"(?m)^(Armor Class|Hit Points|Speed|Saving Throws|Skills|\w+ \w+(?:ces|ies)|Senses|Challenge)"
)


def wrapped(width):
    return lambda text: "\n".join(textwrap.fill(line, width) for line in text.splitlines())


def markdown(text):
    text = re.sub(LABELS, r"- **\1**", text.replace(ROW, f"___\n{TABLE}\n___"))
    text = re.sub(r"(?m)^([A-Z][\w ()-]{1,26}\.) ", r"\n***\1*** ", text)
    text = text.replace("Actions", "### Actions").replace("Hit:", "*Hit:*")
    return "___\n" + textwrap.indent(f"## {text}", "> ", lambda line: True)


MESSES = {
    **{f"wrapped at {width}": wrapped(width) for width in (24, 31, 40, 53)},
    "hyphens": lambda text: text.replace("piercing", "pierc-\ning"),
    "ligatures": lambda text: text.replace("fl", "ﬂ").replace("fi", "ﬁ"),
    "dashes": lambda text: text.replace("5-6", "5–6").replace("(-", "(−").replace(" - ", " – "),
    "column": lambda text: text.replace(ROW, COLUMN),
    "markdown": markdown,
    "curly markdown": lambda text: "{{monster,frame\n" + re.sub(LABELS, r"**\1** ::", text) + "}}",
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
    "capitals": lambda text: text.replace("Fenwyrm", "FENWYRM").replace("Actions", "ACTIONS"),
}


@pytest.mark.parametrize("mess", MESSES.values(), ids=MESSES)
def test_a_messy_paste_gives_the_clean_pack(desk, mess):
    assert desk.imports(mess(desk.block)) == desk.imports(desk.block)


def test_the_pack_is_tidy_and_plays_as_printed(desk):
    pack = desk.imports(desk.block)
    assert pack.startswith("use fifth\n") and 'traits: ["Pack Tactics"]' in pack
    assert [desk.report[key] for key in ("things", "actions", "automated")] == [1, 5, 4]
    assert [(each["part"], each["place"][-9:]) for each in desk.report["manual"]] == [
        ("Wallow", "in.txt:20")
    ]
    assert desk.run("fmt", "--check", desk.pack).exit_code == 0
    told = desk.plays("""
        add Fenwyrm
        add Dummy: creature(ac: 15, max_hp: 100)
        expect Fenwyrm.hp == 45 and Fenwyrm.ac == 14 and Fenwyrm.save_bonus(constitution) == 4
        dice 10 4 5 6 13  9  10 4
        multiattack Dummy by Fenwyrm
        expect Dummy.hp == 100 - 18 - 3 and not Dummy has Prone
        dice 3 4 12
        activate "Mire Breath" against [Dummy] by Fenwyrm
        expect Dummy.hp == 76
        expect refused activate "Mire Breath" against [Dummy] by Fenwyrm
        damage 9 cold to Fenwyrm
        expect Fenwyrm.hp == 41
        activate Wallow by Fenwyrm
    """)
    assert "For the GM to apply: The fenwyrm sinks into the mud" in told


def test_a_simulation_names_what_it_cannot_play(desk):
    desk.imports(desk.block)
    desk.plays("add Fenwyrm\nadd Ana: creature")
    result = desk.run("sim", desk.folder / "fight.play", "--runs=2", "--jobs=1")
    assert "not played in full: Fenwyrm's Wallow." in result.output


def test_the_2024_layout(desk):
    desk.imports(
        "Wolf\nMedium or Small Beast, Unaligned\nAC 12 Initiative +4 (14)\nHP 11 (2d8 + 2)\n"
        "Speed 40 ft.\nMOD SAVE MOD SAVE MOD SAVE\nStr 14 +2 +2 Dex 15 +2 +4 Con 12 +1 +1\n"
        "Int 3 −4 −4 Wis 12 +1 +1 Cha 6 −2 −2\nImmunities Fire; Charmed\nCR 1/4 (XP 50; PB +2)\n"
        "Actions\nNip. Melee Attack Roll: +4, reach 5 ft. Hit: 5 (1d6 + 2) Piercing damage. If "
        "the target is a Medium or smaller creature, it has the Prone condition.\n"
        "Howl (Recharge 6). Constitution Saving Throw: DC 11, each creature in a 15-foot Cone. "
        "Failure: 7 (2d6) Thunder damage. Success: Half damage.\n"
    )
    assert desk.report["automated"] == 2
    desk.plays("""
        add Wolf
        add Dummy: creature(max_hp: 50)
        expect Wolf.cr == 1/4 and Wolf.save_bonus(dexterity) == 4 and fire in Wolf.immunities
        dice 6 3  4 5 11
        attack Dummy by Wolf with Nip
        activate Howl against [Dummy] by Wolf
        expect Dummy.hp == 50 - 5 - 4 and Dummy has Prone
    """)


def test_quotes_and_braces_stay_text(desk):
    name = 'Old "Maw" {hp} \\'
    desk.imports(desk.block.replace("Fenwyrm", name).replace("no trace", '{1d6} "traces"'))
    told = desk.plays('add Maw: "Old \\"Maw\\" {{hp}} \\\\"\nactivate Wallow by Maw')
    assert '{1d6} "traces"' in told


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Class 14", "Class 1.4", "in.txt:3: `Fenwyrm` has `1.4 (natural armor)` for its armor"),
        (" 6 (-2)", "", "in.txt:6: `Fenwyrm` has 5 ability scores"),
        ("Hit Points 45 (6d10 + 12)\n", "", "in.txt:1: `Fenwyrm` has no hit points"),
        ("Large monstrosity, unaligned\n", "", "in.txt:1: No stat block"),
    ],
)
def test_a_broken_block_is_refused_with_its_line(desk, old, new, message):
    result = desk.attempt(desk.block.replace(old, new))
    assert result.exit_code == 1 and message in result.output and not desk.pack.exists()


def test_a_second_block_that_has_lost_its_head_is_refused(desk):
    result = desk.attempt(desk.block + desk.block.replace("Large monstrosity, unaligned\n", ""))
    assert result.exit_code == 1 and "in.txt:22" in result.output


def test_standard_input_and_an_existing_pack(desk):
    text = desk.block + desk.block.replace("Fenwyrm", "Bog Wyrm")
    assert "Wrote 2 things" in desk.run("import", "-", "-o", desk.pack, input=text).output
    before = desk.pack.read_text("utf-8")
    result = desk.run("import", "-", "-o", desk.pack, input=desk.block)
    assert "--force" in result.output and desk.pack.read_text("utf-8") == before
