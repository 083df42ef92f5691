"""What a GM reads in play, and after a slip in homebrew, names things as the GM knows them."""

import pytest

from ccdsl import Error, Table

WEATHER = 'table Weather on 1d6:\n  1..3: "fog"\n  4..6: "sun"'


def mistakes(text):
    with pytest.raises(Error) as caught:
        Table("caverns").run(text)
    return [each.message for each in caught.value.diagnostics]


def test_only_the_gm_is_told_which_table_a_roll_was_on():
    table = Table("caverns")
    table.run(f"{WEATHER}\ndice 2")
    outcome = table.run("roll on Weather")
    assert outcome.lines == ["Weather: 1d6 (2) = 2", "fog"]
    assert not any("Weather" in line for line in outcome.lines_for_players)


def test_a_row_that_does_something_is_explained():
    found = mistakes('table Food on 1d2:\n  1: damage 1d6 to me\n  2: say "Mud"')
    assert set(found) == {"A table's row holds a result, and cannot do anything."}


@pytest.mark.parametrize(
    "header", ["on attacked", "on change of me.hpp", "on hit by anyon when it.hp > 1"]
)
def test_a_bad_header_is_one_mistake(header):
    rules = f'  {header}:\n    may zap "Zap?" default yes\n  modify aim when chose zap: bonus += 1'
    assert len(mistakes(f"item Wand:\n{rules}")) == 1


def test_a_command_cannot_change_an_event():
    assert mistakes("attack.ds = 3") == ["A command cannot change an event."]


def test_a_choice_is_told_by_its_answer():
    lines = Table("castles", seed=1).run("make character Bo choosing people: Gnome").lines
    assert "The GM chooses Gnome" in lines and "the gold goes? The GM says yes" in str(lines)


def test_a_menu_falls_back_on_the_text_of_a_thing_that_needs_state():
    table = Table("darkenfold", asks=True)
    table.run("add Ren: creature(class: Ranger)\nspecialise by Ren")
    assert all(table.pending.details) and "Has +2 with one skill." in table.pending.details


def test_a_monster_has_its_sheet_before_it_is_added():
    sheet = str(Table("darkenfold").run("show Ghoul"))
    assert "9/9 hp, AC 14" in sheet and "Bite: +2 to hit, 1d6 damage" in sheet
    assert "_" not in sheet


def test_a_script_uses_its_packs_quietly(tmp_path):
    (script := tmp_path / "fight.play").write_text("use caves\nadd Goblin")
    assert Table("caves").run_file(script).lines == ["Goblin joins"]


def test_a_penalty_is_told_as_a_subtraction():
    table = Table("caverns")
    table.run("add Ana: creature(agility: -2)\ndice 5 5")
    assert "2d20 (5, 5) - 2 = 8" in str(table.run("feat 20 with agility by Ana"))


def test_a_sheet_gives_a_rule_by_its_text():
    table = Table("caverns")
    table.run('creature Hag:\n  rule "Spite":\n    text: "Bites back."\n    on hit me: say "Snap"')
    assert "  Spite: Bites back." in table.run("show Hag").lines
