from contextlib import contextmanager

import pytest

from ccdsl import Error, Table

YARD = """
kind creature:
  hp: number = 10
  state throws = 1 resets each turn
  define out = hp <= 0
  define turn_done = throws == 0
  tactics: pelt lowest (enemies where not it.out) by hp

action pelt(target: creature, by thrower: creature):
  require thrower.throws > 0 else "No snow is left"
  thrower.throws -= 1
  target.hp -= 1
  say "{thrower} pelts {target}"

action drench(targets: list of creature, by thrower: creature):
  say "Soaked: {count targets}"

creature "Barn Owl":
  side: owls

creature "Snow Hare":
  side: owls

condition "Frost Bitten"

condition Wary:
  before pelt me:
    let luck = 1d6
    may duck "Duck?" default no: cancel
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "yard.ccd").write_text(YARD)
    with Table(tmp_path / "yard.ccd", seed=1, asks=True, save=tmp_path / "game.ccsave") as table:
        table.run('add Ana: creature(side: heroes)\nadd 3 "Barn Owl"\nadd "Snow Hare"')
        table.run("add Bo: creature(side: heroes, hp: 20)")
        yield table


def state(table, *values):
    return [table.value(each) for each in ("active", *values)]


def test_auto_plays_one_turn(table):
    assert table.run("start\nauto").lines[-2:] == ["Ana pelts Barn Owl1", "Barn Owl1's turn"]


def test_a_stretch_is_one_step_to_undo(table):
    table.run("auto owls\nstart")
    before = table.state()
    table.run("next")
    assert state(table, "Ana.hp") == ["Bo", 6]
    table.run("undo")
    assert table.state() == before
    table.run("auto off\nnext")
    assert state(table, "Ana.hp") == ["Barn Owl1", 10]


def test_a_side_includes_newcomers_and_can_have_exceptions(table):
    table.run("auto owls\nadd owl\nauto off for hare\nstart\nnext")
    assert state(table, "Ana.hp") == ["Snow Hare", 7]
    table.run("next\nnext")
    assert state(table, "Ana.hp") == ["Ana", 6]


def test_a_turn_passes_by_itself_only_when_asked_to(table):
    table.run("auto owls\nstart\npelt hare")
    assert table.status().turn_done and state(table) == ["Ana"]
    table.run("undo\nauto next\npelt hare\npelt hare")
    assert state(table, "round", "hare.hp") == ["Ana", 2, 8]


def test_play_stops_when_the_fight_is_decided(table):
    outcome = table.run("auto owls\nauto heroes\nstart")
    assert [each for each in outcome.events if each["kind"] == "decided"] == [
        {"kind": "decided", "side": "owls"}
    ]


def test_play_stops_when_nobody_can_win(table):
    outcome = table.run("tactics for all creatures: stop\nauto all creatures\nstart")
    assert "Nobody has won in 100 rounds" in outcome.lines[-1]


def test_only_players_are_asked(table):
    table.run("give Wary to [Ana, hare]\nreal dice\nauto all hares\nstart\npelt hare")
    assert table.pending is None
    table.run("next\nnext\nnext\nnext")
    assert table.pending.prompt.startswith("Ana")
    assert table.answer("4").pending.name == "duck"
    lines = table.answer("no").lines
    assert "Snow Hare pelts Ana" in lines and state(table, "Ana.hp") == ["Bo", 9]


def test_a_refused_step_ends_the_turn_and_leaves_no_trace(table):
    table.run('tactics for Ana:\n  pelt hare\n  pelt owl2\n  say "never"\nstart')
    assert table.run("auto").lines == [
        "Ana pelts Snow Hare",
        "Ana does no more: No snow is left",
        "Barn Owl1's turn",
    ]


def test_own_tactics_are_saved_and_replayed(table, tmp_path):
    table.run("tactics for all barn owls: pelt Bo\ntactics off for owl3\nauto owls\nauto next")
    table.run("tactics for Ana: pelt hare\nstart")
    with Table.copy_of(table.save) as copy:
        copy.run("auto")
        assert state(copy, "Ana.hp", "Bo.hp", "hare.hp") == ["Bo", 8, 18, 9]
    table.run(f'auto\nexport "{(tmp_path / "night.play").as_posix()}"')
    with Table() as again:
        again.run_file(tmp_path / "night.play")
        assert again.state() == table.state()


@pytest.mark.parametrize(
    ("group", "meant"),
    [
        ("[owl1, owl 3]", "Owl1 Owl3"),
        ("Owl2..Owl9", "Owl2 Owl3"),
        ("Barn Owl1..Barn Owl2", "Owl1 Owl2"),
        ("[owl1..2, hare, owl1]", "Owl1 Owl2 Hare"),
        ('all "Barn Owl"', "Owl1 Owl2 Owl3"),
        ("all barn owls", "Owl1 Owl2 Owl3"),
        ("all owls", "Owl1 Owl2 Owl3 Hare"),
    ],
)
def test_groups(table, group, meant):
    table.run(f"give frost to {group}")
    bitten = table.value('creatures where it has "Frost Bitten"')
    assert [name.split()[-1] for name in bitten] == meant.split()
    assert table.run(f"drench {group} by Ana").lines == [f"Soaked: {len(bitten)}"]


def test_those_who_cannot_act_are_passed_over(table):
    table.run("start\npelt Bo by owl2")
    assert table.run("pelt Bo by owl1..owl2").lines == [
        "Barn Owl1 pelts Bo",
        "Barn Owl2 is passed over: No snow is left",
    ]
    with pytest.raises(Error, match="None of them can `pelt`"):
        table.run("pelt Bo by owl1..owl2")


def test_part_of_a_name_must_fit_just_one(table):
    with pytest.raises(Error, match="could be Barn Owl1, Barn Owl2 or Barn Owl3"):
        table.run("pelt owl by Ana")
    table.run('let n = 9\nadd n "Barn Owl"\nremove owl1')
    assert table.value("owl12") == "Barn Owl12"
    with pytest.raises(Error, match="Nobody called `owl1`"):
        table.run("pelt owl1 by Ana")


def test_a_pack_keeps_an_action_called_auto(table):
    table.run('action auto(target: creature, by driver: creature):\n  say "Honk at {target}"')
    assert table.run("start\nauto Bo").lines[-1] == "Honk at Bo"


@pytest.mark.parametrize(
    ("game", "hero", "monster"),
    [
        ("caverns", "Hildreth", '"Tunnel Imp"'),
        ("castles", "creature(class: Fighter, side: heroes)", "Goblin"),
        ("darkenfold", "creature(class: Fighter, side: heroes)", "Goblin"),
        ("caves", "creature(side: heroes)", "Goblin"),
        ("fifth", "Brenna", "Goblin"),
    ],
)
def test_a_round_takes_one_command_for_each_hero(game, hero, monster):
    with Table(game, seed=2) as table:
        table.run(f"add 4 Hero: {hero}\nadd 8 Foe: {monster}")
        table.run("for each one in creatures:\n  one.max_hp = 500\n  one.hp = 500")
        table.run("auto monsters\nstart")
        first, played = table.value("active"), []
        for _ in range(4):
            played.append(table.value("active"))
            table.run("attack foe1 then auto")
        assert first in played and len(set(played)) == 4 and table.value("round") == 2


def test_groups_can_be_benched_and_tagged(table):
    table.run('bench owl1..owl2\ntag all barn owls "Ringed"\nauto owls\nstart\nnext')
    assert state(table, "Ana.hp") == ["Bo", 8]
    table.run("unbench all owls")
    assert table.value("count creatures") == 6


def test_delaying_plays_the_turns_that_follow(table):
    table.run("auto owls\nstart\ndelay until after hare")
    assert state(table, "Ana.hp") == ["Ana", 6]


@pytest.mark.parametrize(("short", "whole"), [("hare", "Snow Hare"), ("frost", "Frost Bitten")])
def test_show_takes_part_of_a_name(table, short, whole):
    assert table.run(f"show {short}").lines == table.run(f"show {whole}").lines
    assert table.run("show all hares").lines == table.run("show hare").lines


def test_auto_for_all_creatures_covers_those_who_come_later(table):
    table.run("auto all creatures\nauto off for heroes\nadd Fox: creature(side: foxes)")
    table.run("start\nnext")
    assert state(table) == ["Bo"]
    assert any(line.startswith("Fox pelts") for line in table.run("next").lines)
    table.run("auto off")
    assert not any("pelts" in line for line in table.run("next\n" * 8).lines)


@pytest.mark.parametrize("everyone", ["all", "everyone", "all creatures"])
def test_everyone_can_be_handed_over_in_a_word(everyone):
    table = Table("caverns", seed=1)
    table.run(f'add Hildreth\nadd Imp: "Tunnel Imp"\nauto {everyone}\nstart')
    assert table.value("Hildreth.out or Imp.out")


def test_tactics_may_name_a_declared_thing_where_a_text_is_wanted():
    table = Table("fifth", seed=1)
    table.run("add Fern: creature(class: Druid, level: 2)\nadd Orc\ntactics for Orc: stop")
    table.run("tactics for Fern: wild_shape Wolf\nstart\nauto\nauto")
    assert table.value("Fern.speed") == 40


def test_the_wait_for_the_first_improvised_turn_is_shown():
    table, labels = Table("caverns", seed=1), []

    @contextmanager
    def bar(label):
        yield lambda done, total: labels.append(label)

    table.progress_bar = bar
    table.run('add Hildreth\nadd Imp: "Tunnel Imp"\nstart\nauto')
    assert set(labels) == {"Weighing up the moves"}
