import re
import sys

from repl.terminal import CTRL_C, CTRL_D, CTRL_R, ENTER, RIGHT, TAB, UP

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])(?:;\d+)*m")
YES_OR_NO = "yes or no [no]: "


def with_a_fault(body):
    """Return the program with a `log` command that does something else."""
    patch = f"import ccdsl.table.commands.housekeeping as q\ndef log(call): {body}\nq.log = log"
    return [sys.executable, "-c", f"{patch}\nfrom ccdsl.cli import main\nmain()"]


def test_the_status_bar_follows_the_turn(yard):
    yard.sees("Round 1 | Ana's turn | 30 warmth")
    yard.enter("next").sees("Round 1 | Bo's turn | 20 warmth")
    yard.enter("finish").sees("No encounter | 2 creatures at the table")


def test_with_no_pack_the_welcome_names_the_games(terminal):
    assert "`use` and a game (castles, caverns" in terminal().at("> ").text


def test_the_menu_shows_usage_and_tab_takes_from_it(yard):
    yard.press("pe").sees("pelt TARGET [by THROWER] [with TOOL]")
    yard.press(TAB).at("> pelt").press(" bo with ir").sees("Iron Pot")
    yard.press(TAB).at("> pelt bo with Iron Pot").enter("").sees("Ana rolls 2d6")


def test_a_slip_gets_a_suggestion_and_the_session_goes_on(yard):
    yard.enter("pelt Anna").sees("Did you mean `Ana`?")
    assert "<typed>" not in yard.text
    yard.enter("print 1000 + Ana.warmth").sees("1030")
    assert yard.press("quit" + ENTER).ended() == 0


def test_a_refusal_is_brief(yard):
    yard.enter('action hop(by hopper: creature): require 1 > 2 else "Too icy"').enter("hop")
    assert "> hop\nRefused: Too icy\n" in yard.text
    assert "^" not in yard.text


def test_a_block_indents_itself_and_ends_at_an_empty_line(yard):
    yard.enter("action hug(friend: creature):", ".   ").enter("if friend.warmth > 25:", ".     ")
    yard.enter('say "warm"', ".     ").enter("else:", ".     ").enter(
        'say "{1 + 1} cold"', ".     "
    )
    yard.enter("").enter("hug bo").sees("2 cold")


def test_a_block_may_be_typed_with_its_indentation(yard):
    yard.enter("repeat 2 times:", ".   ").enter("  Bo.warmth += 1", ".   ").enter(
        "  Bo.warmth += 2", ".   "
    )
    yard.enter("").enter("print 1000 + Bo.warmth").sees("1026")


def test_a_paste_runs_each_command_as_far_as_a_mistake(yard):
    yard.paste(
        "repeat 2 times:\r\n  Bo.warmth += 1\r\n\r\n  Bo.warmth += 2\r\nnxet\r\nremove Bo\r\n"
    )
    yard.press(ENTER).sees("1 command after that did not run").at("> ")
    yard.enter("print 1000 + Bo.warmth").sees("1026")


def test_a_paste_works_where_the_terminal_does_not_mark_it(yard):
    yard.press("repeat 2 times:\r  Bo.warmth += 1\r\r  Bo.warmth += 2\rprint 1000 + Bo.warmth\r")
    yard.sees("1026")


def test_history_outlasts_the_session(terminal):
    terminal().at("> ").enter("print 111 * 3").enter("print 5").press(CTRL_D).ended()
    later = terminal().at("> ")
    later.press("print 11").sees("print 111 * 3").press(RIGHT).at("> print 111 * 3")
    later.press(CTRL_C).at("> ").press(CTRL_R + "111" + ENTER).at("> print ")
    later.enter("").sees("333")
    terminal().at("> ").press(UP).at("> print 111 * 3")


def test_a_question_names_who_decides_and_allows_a_look(yard):
    yard.enter("dare", YES_OR_NO).sees("Ana steps up\nAna: Go boldly?")
    yard.enter("perhaps", YES_OR_NO).sees("Type `yes` or `no`.")
    yard.enter("print 1000 + Ana.warmth", YES_OR_NO).sees("1030")
    yard.enter("y").sees("35 warmth")
    assert yard.text.count("Ana steps up") == 1


def test_options_are_numbered_and_complete(yard):
    yard.enter("invite", "choice: ").sees("  1. Ana\n  2. Bo\n").sees("Enter alone takes Ana.")
    yard.press("b" + TAB).at("choice: Bo").enter("").sees("Bo comes in")
    yard.enter("invite", "choice: ").enter("1").sees("Ana comes in")


def test_ctrl_c_at_a_question_cancels_only_that_command(yard):
    yard.enter("note before").enter("dare", YES_OR_NO)
    yard.press(CTRL_C).sees("Cancelled. Nothing has changed.").at("> ")
    yard.enter("undo").sees("Undid: note before")


def test_leaving_at_a_question_says_what_is_dropped_and_asks_first(yard):
    leave = "Drop it and leave? yes or no [no]: "
    yard.enter("dare", YES_OR_NO).enter("quit", leave).sees("`dare` is not finished.")
    yard.enter("", YES_OR_NO).enter("yes").sees("35 warmth").enter("dare", YES_OR_NO)
    assert yard.press(CTRL_D).at(leave).press("y" + ENTER).ended() == 0
    assert "Dropped `dare`." in yard.text


def test_a_long_menu_is_in_columns_above_its_question(yard):
    yard.enter('action pick(by one: creature): choose size "How many?" from 101..140')
    yard.enter("pick", "choice: ").sees("140\nAna: How many?")
    assert len([line for line in yard.text.split("\n") if line.startswith("  #")]) == 8


def test_real_dice_take_faces_or_a_total(yard):
    yard.enter("real dice").enter("pelt bo", "dice: ").sees("Ana rolls 2d6 for pelt: type 2 faces")
    yard.enter("1 7", "dice: ").sees("A d6 has no face 7.").enter("1 2")
    yard.enter("pelt bo", "dice: ").enter("11").enter("print 1000 + Bo.warmth").sees("1006")


def test_ctrl_c_stops_a_long_command_and_no_more(terminal):
    endless = "print('working', flush=True); __import__('threading').Event().wait()"
    table = terminal("yard.play", program=with_a_fault(endless)).at("> ").enter("note before")
    table.paste("repeat 1 times:\n  Bo.warmth = 1\n  log\n").press(ENTER).sees("working")
    table.press(CTRL_C).sees("Stopped. Nothing has changed.").at("> ")
    table.enter("print 1000 + Bo.warmth").sees("1020").enter("undo").sees("Undid: note before")


def test_a_fault_in_the_program_does_not_end_the_game(terminal):
    table = terminal("yard.play", program=with_a_fault("1 / 0")).at("> ")
    table.enter("log").sees("This is a fault in ccdsl").enter("next").sees("Bo's turn")
    assert "Traceback" not in table.text


def test_text_is_never_markup(yard):
    yard.enter('add "<b>[red]Cy": creature(warmth: 99)').enter("finish").enter("start")
    yard.sees("Round 1 | <b>[red]Cy's turn")
    yard.paste('print "\x1b]0;title\x07"').enter("")
    assert "\x1b]0;title" not in yard.raw


def test_colour_is_left_out_on_request(terminal):
    def coloured(**variables):
        table = terminal("snow", "--seed=1", **variables).at("> ").enter("roll 2d6").enter("nxet")
        return bool(COLOUR.search(table.raw))

    assert coloured()
    assert not coloured(NO_COLOR="1")


def test_a_dumb_terminal_gets_no_control_codes(terminal):
    table = terminal("yard.play", TERM="dumb").at("> ")
    table.enter("repeat 2 times:", ". ").enter("  Bo.warmth += 1", ". ").enter("")
    table.enter("dare", YES_OR_NO).enter("yes").enter("show").sees("22 warmth").sees("35 warmth")
    assert table.press(CTRL_D).ended() == 0
    assert "\x1b" not in table.raw


def test_the_end_of_a_fight_is_pointed_out_once(yard):
    yard.enter("set Bo.side = owls").enter("remove Bo").sees("Only one side is still standing")
    assert yard.enter("next").text.count("Only one side") == 1
