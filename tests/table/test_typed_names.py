"""Names and notes, as a GM types them."""

import pytest

import ccdsl
from ccdsl import syntax
from ccdsl.errors import Source


@pytest.fixture
def table():
    table = ccdsl.Table("caverns")
    table.run("add Goblin: creature\nadd Goblin2: creature")
    table.run("add 2 Wolf: creature\nadd 2 Giant Rat: creature")
    return table


@pytest.mark.parametrize(
    ("command", "hurt"),
    [
        ("damage 4 to Goblin #2", "Goblin2"),
        ("damage 4 to goblin#2 by Wolf #1  # the archer", "Goblin2"),
        ("damage 4 to Giant Rat #2", "Giant Rat2"),
        ('damage 4 to "Giant Rat" #2', "Giant Rat2"),
        ("for each one in [Goblin #2]:\n  damage 4 to one\nshow Goblin #2", "Goblin2"),
        ("set Goblin #2.hp -= 4", "Goblin2"),
        ("damage 4 to Goblin # 2 arrows", "Goblin"),
        ("damage 4 to Goblin #2nd arrow", "Goblin"),
    ],
)
@pytest.mark.parametrize("tidied", [False, True])
def test_a_hash_and_a_number_belong_to_the_name(table, command, hurt, tidied):
    table.run(syntax.format_source(Source("a.play", command)) if tidied else command)
    assert table.value("creatures where it.hp == 6") == [hurt]


def test_a_number_that_nobody_has_is_refused(table):
    with pytest.raises(ccdsl.Error, match="Goblin7"):
        table.run("damage 4 to Goblin #7")


@pytest.mark.parametrize(
    "name", ["Goblin #1", "Goblin #2", "goblin#1", "Goblin # 2", "Goblin # 1 by Goblin1"]
)
def test_a_number_that_could_mean_another_is_refused(name):
    table = ccdsl.Table("castles")
    table.run("add Goblin(max_hp: 9)\nadd Goblin(max_hp: 20)")
    with pytest.raises(ccdsl.Error, match="as `show` lists it"):
        table.run(f"damage 4 to {name}")
    table.run("damage 1 to Goblin\ndamage 2 to Goblin1")
    assert table.value("[Goblin.hp, Goblin1.hp]") == [8, 18]


def test_a_name_may_have_its_own_hash(table):
    table.run('add "Goblin #2": creature\ndamage 4 to Goblin #2')
    assert table.value("creatures where it.hp == 6") == ["Goblin #2"]


@pytest.mark.parametrize(
    "text",
    [
        "=== Night 2 ===",
        '"Hello" she said',
        '"Hello" and "goodbye"',
        '"never closed (',
        "= 3 gold each",
        "+= 1 to morale",
        ":( they lost",
        "== to do:",
        "Goblin #2 rolled 2d6ro<3",
    ],
)
def test_a_note_takes_any_text(table, text):
    assert syntax.is_complete(f"note {text}")
    assert table.run(f"note {text}\nnote: {text}").lines == [f"Note: {text}"] * 2


def test_a_note_that_is_all_in_quotes_has_placeholders(table):
    assert table.run('note "{Goblin.hp} left"  # of 10').lines == ["Note: 10 left"]


@pytest.mark.parametrize(
    "name", ["Jean-Luc", "St. John", "R2-D2", "Goblin-King", "Anne of the Marsh", "Sir Bo Jr."]
)
def test_add_takes_all_before_the_colon_as_the_name(table, name):
    table.run(f"add {name}: creature(hp: 9)\ndamage 4 to {name}\nadd 2 {name}: creature")
    assert table.value("creatures where it.hp == 5") == [name]
    assert table.value("creatures")[-1] == f"{name}2"


@pytest.mark.parametrize("opening", ["tactics for Ana", "at start of round"])
def test_a_quoted_name_in_a_block_passes_over_a_define_that_does_not_fit(opening):
    table = ccdsl.Table("caverns")
    table.run("define bound = 3\nadd Ana: creature\nadd Bo: creature(side: monsters)")
    table.run(f'{opening}: give "Bound" to Bo\nstart\nauto')
    assert table.value("Bo has Bound")
