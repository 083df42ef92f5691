import os
import signal
from pathlib import Path

import pytest
from repl.terminal import CTRL_D, ENTER

from ccdsl import Table

RESUME = "Resume it? yes or no [yes]: "


def saves(home):
    return sorted(home.rglob("*.ccsave"))


def test_a_kill_loses_nothing_that_was_shown(yard, terminal):
    yard.enter("set Bo.warmth = 7").enter("next").enter("dare", "yes or no [no]: ")
    yard.child.kill(signal.SIGKILL)
    yard.ended()
    again = terminal("yard.play").at(RESUME)
    assert "snow, round 1, 6 commands, ending with `next`" in " ".join(again.text.split())
    again.enter("").sees("Round 1 | Bo's turn | 7 warmth").enter("undo").sees("Undid: next")
    assert "Ana joins" not in again.text


@pytest.mark.parametrize("keys", ["quit" + ENTER, "EXIT" + ENTER, CTRL_D])
def test_leaving_says_where_the_game_is(yard, home, keys):
    assert yard.enter("next").press(keys).ended() == 0
    [save] = saves(home)
    assert f"The game is saved in home/autosaves/{save.name}" in yard.text


def test_declining_leaves_the_old_game_alone(yard, terminal, home):
    yard.enter("next").press(CTRL_D).ended()
    [old] = saves(home)
    before = old.read_bytes()
    again = terminal("yard.play").at(RESUME).enter("no").sees(old.name)
    again.sees("Round 1 | Ana's turn").enter("note new").press(CTRL_D).ended()
    assert old.read_bytes() == before
    assert len(saves(home)) == 2


def test_only_a_fitting_game_is_offered(yard, terminal):
    Path("other.ccd").write_text("option rain = no\n")
    yard.enter("next").press(CTRL_D).ended()
    terminal("other").at("> ").enter("note elsewhere").press(CTRL_D).ended()
    terminal("snow.ccd").at(RESUME).sees("`next`").press(CTRL_D).ended()
    terminal().at(RESUME).sees("other, 1 command")


def test_an_edited_script_starts_afresh_unless_told_otherwise(yard, terminal, home):
    yard.enter("next").press(CTRL_D).ended()
    os.utime(saves(home)[0], (0, 0))
    again = terminal("yard.play").at("Resume it? yes or no [no]: ").enter("")
    again.sees("Round 1 | Ana's turn").press("load ").sees("snow, round 1")


def test_a_session_that_only_looks_leaves_no_save(yard, home):
    assert (
        yard.enter("show").enter("nxet").enter("roll 2d6").enter("load lost").press(CTRL_D).ended()
        == 0
    )
    assert saves(home) == []


def test_a_game_is_resumed_under_the_name_it_was_given(yard, terminal):
    yard.enter("next").enter("save as night").enter("note late").press(CTRL_D).ended()
    again = terminal("yard.play").at(RESUME).enter("y")
    again.press(CTRL_D).sees("The game is saved in night.ccsave")


def test_load_works_straight_after_a_script(yard):
    with Table(save="old.ccsave") as old:
        old.run("add Cy: creature")
    yard.enter("load old").sees("1 creature at the table")


def test_a_second_writer_is_refused(terminal):
    first = terminal("snow", "--save", "night.ccsave").at("> ").enter("note mine")
    second = terminal("--save", "night.ccsave")
    assert second.ended() == 1
    assert "is open at another table" in second.text
    terminal("snow").at("> ").sees("This is a new game")
    first.enter("undo").sees("Undid: note mine")


def test_a_script_is_not_run_twice_in_a_save_unasked(terminal):
    terminal("yard.play", "--save=night.ccsave").at("> ").enter("next").press(CTRL_D).ended()
    again = terminal("yard.play", "--save=night.ccsave")
    again.at("Run yard.play in it as well? yes or no [no]: ").enter("").sees("| Bo's turn")


def test_with_nowhere_to_save_it_says_so_once(terminal):
    Path("blocked").touch()
    table = terminal("yard.play", CCDSL_HOME="blocked").at("> ").enter("next").enter("next")
    table.sees("NOT SAVED | Round 2").enter("quit").sees("This game is not saved.")
    assert table.text.count("Nothing is being saved.") == 1
    table.enter("save as night").until(lambda: "NOT SAVED" not in table.text)
    assert table.press(CTRL_D).ended() == 0
    with Table(save="night.ccsave") as kept:
        assert kept.value("round") == 2


def test_the_game_left_last_is_the_one_offered(yard, terminal):
    yard.enter("note the real one")
    terminal("yard.play").at("> ").sees("This is a new game").enter("next").press(CTRL_D).ended()
    yard.press(CTRL_D).ended()
    terminal("yard.play").at(RESUME).sees("the real one")
