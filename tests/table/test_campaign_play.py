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
