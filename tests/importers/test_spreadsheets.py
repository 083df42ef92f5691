import pytest

OPTIONS = "--game", "caverns", "--kind", "weapon"
CLEAN = "name,type,ds,damage,ap\nEel Whip,one_handed,24,1d4 + 1,1\n"
PACK = (
    'use caverns\n\nweapon "Eel Whip":\n  type: one_handed\n  ds: 24\n  damage: 1d4 + 1\n  ap: 1\n'
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```csv\n{CLEAN}```\n".replace("24", "2.4E+01"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        f"My weapons, by name\n\n{CLEAN}\n,,,,\n",
        '\ufeffName, Type, DS, Damage, AP,\r\n"Eel Whip", One-Handed, 24.0, 1D4+1, +1,\r\n',
    ],
)
def test_each_form_gives_the_same_pack(desk, text):
    assert desk.imports(text, *OPTIONS, name="in.csv") == PACK


def test_an_unknown_column_is_kept_as_text(desk):
    text = CLEAN.replace("ap\n", "ap,Maker\n").replace(",1\n", ",1,{Ana}\n")
    assert 'text: "Maker: {{Ana}}"' in desk.imports(text, *OPTIONS, name="in.csv")
    assert [each["part"] for each in desk.report["other"]] == ["Maker"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("24", "2.400", "in.csv:2: `ds` is `2.400`, but must be a whole number"),
        ("Eel Whip", "Total", "in.csv:2: This row looks like the sheet's total"),
        ("damage", "damge", "Did you mean `damage`?"),
        ("one_handed", "one_haned", "Did you mean `one_handed`?"),
        ("1d4 + 1", "1d4 + me.hp", "must be dice"),
        ("Eel Whip", "Whip, Eel", "in.csv:2: This row has a cell under no heading"),
        ("Eel Whip", '"Eel Whip', "in.csv:2: This row cannot be read"),
        ("1d4 + 1", "", "in.csv:2: `Eel Whip`"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(desk, old, new, message):
    result = desk.attempt(CLEAN.replace(old, new), *OPTIONS, name="in.csv")
    assert result.exit_code == 1 and message in result.output and not desk.pack.exists()
