import pytest

from ccdsl import Error, Table

PACK = """
kind creature:
  aim: number = 0
  warmth: number = 50
  pebbles: number = 0
  lamps: list of lamp
  state starts = 0
  state ends = 0
  state naps = 0 resets each day
  at start of my turn: starts += 1
  at end of my turn: ends += 1

kind lamp:
  state oil = 5
  state flashes = 0 resets each day

lamp Wick:
  modify me: warmth += 1

creature Owl:
  aim: 1

turn order: highest aim

action pelt(target: creature, by thrower: creature):
  target.warmth -= 1d20
  say "{target} has {target.warmth}"

action fan(target: creature, by fanner: creature):
  may hard "Hard?" default no: target.warmth -= 7

action volley(target: creature, by thrower: creature):
  repeat 3 times: pelt target by thrower
"""
PARTY = "add Ana: creature(aim: 3, side: red)\nadd Bo: creature(aim: 2)\nadd Cy: Owl"


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yard.ccd").write_text(PACK)
    return tmp_path / "yard.ccd"


@pytest.fixture
def table(pack):
    with Table(pack, seed=1, save="game.ccsave") as table:
        table.run(PARTY)
        yield table


def log(table):
    return [line for line in table.run("log 99").lines if line.style == "heading" and ". " in line]


@pytest.mark.parametrize(
    "command",
    [
        "bench Ana",
        "rename Bo to Old Tom",
        "delay until after Cy",
        "give Wick from Ana to Bo",
        "give 3 Wick to Bo",
        "give 2d6 pebbles to Bo",
        'tag Bo "On fire" for 2 rounds',
        'run "bridge.play"',
        "amend 6: volley Cy",
    ],
)
def test_each_command_is_undone_saved_and_replayed(table, tmp_path, command):
    (tmp_path / "bridge.play").write_text("add 2 Owl\nlamp Stub:\n  oil: 1\npelt Owl1\nnext")
    table.run("give Wick to Ana\nstart\npelt Bo\npelt Cy")
    before, old_log = table.state(), log(table)
    table.run(command)
    after = table.state()
    assert after != before
    table.run("export night.play")
    with Table() as again:
        again.run_file("night.play")
        assert again.state() == after
    with Table.copy_of("game.ccsave") as copy:
        for each in (table, copy):
            assert each.state() == after
            each.run("undo")
            assert (each.state(), log(each)) == (before, old_log)
            each.run("redo")
            assert each.state() == after


def test_the_benched_are_left_out_while_their_timers_run(table):
    table.run('start\ntag Ana "Wet" for 2 rounds\nbench Ana')
    assert (table.state()["order"], table.state()["benched"]) == (["Bo", "Cy"], ["Ana"])
    assert table.value("[creatures, allies, enemies]") == [["Bo", "Cy"], ["Cy"], []]
    table.run("repeat 4 times: next")
    assert table.value("[count Ana.conditions, Ana.starts, Bo.starts]") == [0, 1, 3]
    table.run("unbench Ana\nnext")
    assert table.state()["active"] == "Cy"
    assert "Ana's turn" in table.run("next").lines


def test_a_renamed_creature_keeps_its_timers_and_frees_its_name(table):
    table.run("let pal = Bo\nafter 1 hour: Bo.pebbles += 4\nrename Bo to Skrit\nadd Bo: creature")
    table.run("wait 1 hour")
    assert table.value("[Skrit.pebbles, pal.pebbles, Bo.pebbles]") == [4, 4, 0]
    table.run("undo 3")
    assert table.names()["creature"] == ["Ana", "Bo", "Cy"]


@pytest.mark.parametrize("words", ["delay until after", "delay after"])
def test_a_delayed_turn_starts_and_ends_once(words, table):
    table.run(f"start\n{words} Bo")
    assert table.value("[Ana.starts, Ana.ends, Bo.starts]") == [1, 0, 1]
    assert table.run("next").lines == ["Ana's turn"]
    table.run("next")
    assert table.value("[Ana.starts, Ana.ends, Cy.starts]") == [1, 1, 1]
    table.run("next")
    assert table.state()["order"] == ["Bo", "Ana", "Cy"]


def test_a_thing_is_handed_over_with_its_state_timers_and_references(table):
    table.run("give Wick(oil: 2) to Ana for 2 days\nlet it_ = Ana.lamps[1]\nit_.flashes = 3")
    table.run("give Wick from Ana to Bo\nit_.oil -= 1")
    assert table.value("[Ana.warmth, Bo.warmth, Bo.Wick.oil, Bo.Wick.flashes]") == [50, 51, 1, 3]
    table.run("wait 1 day")
    assert table.value("Bo.Wick.flashes") == 0
    table.run("wait 1 day")
    assert table.value("Bo.lamps") == []


def test_quantities(table):
    assert table.run("give 30 pebbles to Ana").lines == ["Ana gains 30 pebbles, and has 30"]
    table.run("give 10 pebbles from Ana to Bo\ntake 1 pebbles from Bo")
    table.run('give 3 "Wick" to Ana\ngive 2 Wick from Ana to Bo')
    assert table.value("[Ana.pebbles, Bo.pebbles, count Ana.lamps, count Bo.lamps]") == [
        20,
        9,
        1,
        2,
    ]


def test_tags_stand_side_by_side_and_are_not_doubled(table):
    table.run('tag Bo "On fire"\ntag Bo "Odd key"\ntag Bo "on fire" for 1 hour')
    assert table.value("Bo.conditions") == ["Odd key", "on fire"]
    table.run('untag Bo "Odd key"\nwait 1 hour')
    assert table.value("Bo.conditions") == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("unbench Ana", "not on the bench"),
        ("bench", "bench Ana"),
        ("rename Ana to bo", "already at the table"),
        ("rename Ana to me", "meaning of its own"),
        ("delay until after Bo", "No encounter"),
        ("give Wick from Ana to Bo", "Ana has no Wick"),
        ("give 3 pebbles from Ana to Bo", "only 0 pebbles"),
        ("give 3 pebles to Bo", "`pebbles`"),
        ('untag Bo "Wet"', "no tag"),
        ("amend 9: next", "no command 9"),
        ("amend 1: undo", "Only a command that is played"),
        ('run "missing.play"', "missing.play"),
        ("export Nobody to x.ccd", "Nobody called"),
    ],
)
def test_refusals(table, command, message):
    with pytest.raises(Error, match=message):
        table.run(command)
    assert table.history_length == 3


@pytest.mark.parametrize("last", ["pelt Nobody", "undo", 'run "bad.play"'])
def test_a_script_that_fails_leaves_nothing_behind(table, tmp_path, last):
    (tmp_path / "bad.play").write_text(f"add 2 Owl\nstart\n{last}")
    table.run("undo")
    before = table.state()
    with pytest.raises(Error, match="has been kept"):
        table.run("run bad.play")
    assert table.state() == before
    assert table.run("redo").lines == ["Redid: add Cy: Owl"]


def test_a_script_can_ask_and_be_cancelled(pack, tmp_path):
    (tmp_path / "ask.play").write_text(f"{PARTY}\nfan Bo by Ana\npelt Cy by Ana")
    with Table(pack, asks=True) as table:
        assert table.run("run ask.play").pending
        table.cancel()
        assert table.state()["creatures"] == {}
        table.run("run ask.play")
        table.answer("yes")
        assert (table.history_length, table.value("Bo.warmth")) == (1, 43)


def test_later_commands_keep_their_dice_and_answers(table):
    table.run('pelt Bo by Ana\npelt Cy by Ana\nanswer "yes"\nfan Cy by Ana\ndice 9\npelt Cy by Bo')
    warmth, first = table.value("Cy.warmth"), table.state()
    lines = table.run("amend 4: volley Ana by Bo").lines
    assert any(line.startswith("  Bo: warmth") and line.endswith("-> 50") for line in lines)
    assert table.value("Cy.warmth") == warmth
    table.run("amend 4: note Nothing happened")
    assert table.value("[Ana.warmth, Bo.warmth, Cy.warmth]") == [50, 50, warmth]
    table.run("export night.play\nundo 2")
    assert table.state() == first


def test_a_print_that_used_queued_faces_is_played_again(table):
    table.run("dice 4 9\nprint 1d6\npelt Bo by Ana\namend 3: add Di: Owl")
    assert table.value("Bo.warmth") == 41


def test_amending_queued_faces_changes_the_roll(table):
    table.run("dice 9\npelt Bo by Ana\namend 4: dice 2")
    assert table.value("Bo.warmth") == 48


def test_an_amendment_that_breaks_a_later_command_changes_nothing(table):
    table.run("pelt Cy by Ana")
    before = table.state(), log(table)
    with pytest.raises(Error, match="Command 4, `pelt Cy by Ana`, would no longer work"):
        table.run("amend 3: add Di: Owl")
    assert (table.state(), log(table)) == before


def test_an_exported_character_joins_another_game(table):
    table.run('lamp Stub:\n  oil: 1\ngive Stub to Cy\ngive Wick(oil: 2) to Cy\ntag Cy "Odd key"')
    table.run('Cy.naps = 2\nCy.warmth = 9\nrename Cy to Old Tom\nexport Old Tom to "tom.ccd"')
    with Table() as other:
        other.run('use "tom.ccd"\nadd Old Tom')
        assert other.sheet("Old Tom") == table.sheet("Old Tom")
        other.run("wait 1 day")
        assert other.sheet("Old Tom").fields["naps"] == 0


def test_files_are_out_of_reach_of_a_shared_table(pack):
    with Table(pack, files=False) as table:
        table.run(PARTY)
        for command in ("run x.play", "export Ana to a.ccd", 'amend 1: use "yard.ccd"'):
            with pytest.raises(Error, match=r"touch files|Only a command"):
                table.run(command)


def test_clear_is_no_part_of_the_history(table):
    assert table.run("clear").clears
    assert table.history_length == 3


@pytest.mark.parametrize(
    "word", ["bench", "unbench", "rename", "delay", "tag", "untag", "run", "amend", "clear"]
)
def test_a_packs_own_action_or_kind_keeps_its_word(table, tmp_path, word):
    own = f'kind {word}\n{word} Mine\naction {word}(target: creature):\n  say "mine"\n'
    (tmp_path / "own.ccd").write_text(own)
    table.run('use "own.ccd"')
    assert table.run(f"{word} Bo").lines == ["mine"]
