"""Inner, granted and suppressed things at the table: in saves, edits, odds and explanations."""

import pytest

import ccdsl
from ccdsl.repl.completion import completions

GAME = """
kind tool:
  power: dice = 1
  weight: number = 1
kind creature:
  tools: list of tool
  marks: number = 0
  guard: number = 10
action poke(target: creature, by poker: creature, with tool: tool):
  target.marks += tool.power
creature Owl:
  tool Beak:
    power: 1d4
    on poke: me.marks -= 1
condition Slow:
  modify me: guard -= 2
condition Dazed:
  grants Slow
condition Hushed:
  suppresses it is condition
"""


@pytest.fixture
def pack(tmp_path):
    (path := tmp_path / "game.ccd").write_text(GAME)
    return path


@pytest.fixture
def table(pack):
    table = ccdsl.Table(pack, seed=1)
    table.run("add Owl\nadd Ana: creature\ngive Dazed to Ana")
    return table


def edit(table, pack, old, new):
    assert old in GAME
    pack.write_text(GAME.replace(old, new))
    return "\n".join(table.run("reload").lines)


def test_a_save_keeps_them(table, tmp_path):
    table.run(f'give Hushed to Ana\nsave as "{tmp_path / "one.ccsave"}"')
    table.run(f'save as "{tmp_path / "two.ccsave"}"\nload "{tmp_path / "one.ccsave"}"')
    assert table.value("Ana.guard") == 10
    table.run("undo\ndice 3\npoke Ana by Owl with Beak")
    assert table.value("[Ana.guard, Ana.marks, Owl.marks]") == [8, 3, -1]


def test_those_in_play_get_a_new_inner_thing(table, pack):
    edit(table, pack, "    power: 1d4\n", "    power: 7\n  tool Talon:\n    power: 2\n")
    table.run("poke Ana by Owl with Beak\npoke Ana by Owl with Talon")
    assert table.value("Ana.marks") == 9


@pytest.mark.parametrize("line", ["grants []", "stacking: keep"])
def test_what_is_no_longer_granted_goes(table, pack, line):
    assert "Slow" not in edit(table, pack, "grants Slow", line)
    assert table.value("Ana.guard") == 10
    table.run("undo")
    assert table.value("Ana.guard") == 8


def test_what_is_no_longer_suppressed_wakes(table, pack):
    table.run("give Hushed to Ana")
    edit(table, pack, "suppresses it is condition", "stacking: keep")
    assert table.value("Ana.guard") == 8


def test_odds_use_the_held_thing(table):
    assert "mean 2.5" in table.run("odds Ana.marks after poke Ana by Owl with Beak").lines[0]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("show Ana", "Slow (suppressed)"),
        ("why not Slow", "Slow is suppressed."),
        ("show Beak", "Beak (tool, of Owl)"),
        ("help Beak", "power: 1d4"),
        ("why not Beak", "There was no `poke`."),
    ],
)
def test_the_table_explains_them(table, command, words):
    assert words in "\n".join(table.run(f"give Hushed to Ana\n{command}").lines)


def test_two_house_rules_clash_only_over_one_line_of_an_inner_thing(pack):
    def house(name, line):
        path = pack.with_name(f"{name}.ccd")
        path.write_text(f'use "game.ccd"\nchange creature Owl:\n  change tool Beak: {line}\n')
        return path

    sharp, heavy = house("sharp", "power: 9"), house("heavy", "weight: 5")
    assert ccdsl.Table(sharp, heavy).value("Owl.Beak.weight + Owl.Beak.power") == 14
    with pytest.raises(ccdsl.Error, match="disagree about `power` of `Owl`"):
        ccdsl.Table(sharp, house("blunt", "power: 0"))


def test_named_bonuses_are_explained_and_have_exact_odds(table):
    table.run("""
event jab(amount: number, to target: creature): target.marks += amount
condition Frail:
  stacking: separate
  modify jab: amount += 1d2 as frailty
give Frail to Ana
give Frail to Ana
""")
    assert "mean 1.75" in table.run("odds Ana.marks after jab 0 to Ana").lines[0]
    lines = [line.strip() for line in table.run("dice 1 2\njab 0 to Ana\nwhy all").lines]
    assert "amount += 1 as frailty, which does not count beside another of that name" in lines
    assert "amount += 2 as frailty" in lines


def test_a_simulated_rule_does_not_see_a_suppressed_copy(table):
    table.run("""
condition Numb: suppresses it is tool
event feel(tool: tool, by owner: creature): if owner has tool: owner.marks += 1
give Numb to Owl
""")
    told = table.run("odds Owl.marks == 0 after feel Beak by Owl").lines[0]
    assert "100" in told


def test_completion_offers_what_the_actor_holds(table):
    assert [each.text for each in completions(table, "poke Ana by Owl with B")] == ["Beak"]
    assert not completions(table, "poke Owl by Ana with B")
