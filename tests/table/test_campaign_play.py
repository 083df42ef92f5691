"""What a campaign in a bundled game asks of names, groups, the bench and `export`."""

import pytest

import ccdsl


@pytest.fixture
def table():
    table = ccdsl.Table("fifth", seed=1)
    table.run('add Brenna\nadd "Adult Red Dragon"\nadd 3 Goblin')
    return table


@pytest.mark.parametrize("name", ["dragon", '"dragon"'])
def test_part_of_a_name_beats_a_meaning_that_cannot_stand_there(table, name):
    assert table.run(f"attack {name} by Brenna").lines[0].startswith("Brenna attacks Adult Red")


def test_an_aura_does_not_reach_to_or_from_the_bench(table):
    def bonus(who):
        table.run(f"dice 10\nsave wisdom against 15 by {who} as rolled\nlet got = rolled.bonus")
        return table.value("got")

    table.run("add Ser: creature(class: Paladin, level: 6, charisma: 16)")
    assert bonus("Brenna") == 3
    table.run("bench Ser")
    assert (bonus("Brenna"), bonus("Ser")) == (0, 3)
    table.run("unbench Ser\nbench Brenna")
    assert bonus("Brenna") == 0


def test_a_benched_creatures_modifier_of_a_field_stops(table):
    table.run("condition Banner:\n  modify anyone: speed += 5")
    table.run("give Banner to Brenna")
    assert table.value("Goblin1.speed") == 35
    table.run("bench Brenna")
    assert table.value("Goblin1.speed") == 30
    table.run("undo")
    assert table.value("Goblin1.speed") == 35


def test_export_names_the_ties_that_it_drops(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.run("Brenna.out_of_aura += Goblin2")
    lines = table.run('export Brenna to "brenna.ccd"').lines
    assert lines[1:] == ["  Not carried over: Brenna's out_of_aura, a tie to Goblin2"]


@pytest.mark.parametrize(
    ("group", "shown"),
    [
        ("Goblin1..Goblin2", ["Goblin1", "Goblin2"]),
        ("Goblin2..3", ["Goblin2", "Goblin3"]),
        ('[bren, Goblin2..3, "Goblin3"]', ["Brenna", "Goblin2", "Goblin3"]),
    ],
)
def test_show_takes_a_list_or_a_range(table, group, shown):
    sheets = ("\n".join(table.run(f"show {name}").lines) for name in shown)
    assert "\n".join(table.run(f"show {group}").lines) == "\n\n".join(sheets)


@pytest.mark.parametrize(
    ("group", "hp"),
    [
        ("[Goblin1, Goblin3]", [5, 7, 5]),
        ("Goblin1..Goblin2", [5, 5, 7]),
        ("Goblin2..3", [7, 5, 5]),
        ("all goblins", [5, 5, 5]),
    ],
)
def test_set_takes_a_group(table, group, hp):
    assert len(table.run(f"set {group}.hp -= 2").lines) == hp.count(5)
    assert list(table.value("[Goblin1.hp, Goblin2.hp, Goblin3.hp]")) == hp


def test_a_things_words_may_come_in_another_order(table):
    lines = table.run('give 3 "Healing Potion" to Brenna').lines
    assert lines == ["Brenna gains Potion of Healing"] * 3


def test_secretly_run_says_what_to_do_instead(table):
    with pytest.raises(ccdsl.Error, match="does not cover a whole script"):
        table.run('secretly run "bridge.play"')
