import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = [sys.executable, "-m", "ccdsl"]


def piped(text, *arguments):
    data = text if isinstance(text, bytes) else text.encode()
    done = subprocess.run([*PROGRAM, *arguments], input=data, capture_output=True)
    return done.returncode, done.stdout.decode().splitlines(), done.stderr.decode()


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_blocks_run_and_only_their_output_is_printed(start, newline):
    text = (
        "repeat 2 times:\n  print 1\n\n# remark\n  print 2\nif 1 > 2: print 3\nelse: print 4\n"
        "print sum [\n1,\n4\n]\nrepeat 1 times:\n  print 6"
    )
    assert piped(start + text.replace("\n", newline)) == (0, list("1212456"), "")


def test_a_mistake_has_its_line_and_sets_the_status():
    status, lines, errors = piped("print 1\n\nnxet\nprint 2\n")
    assert (status, lines) == (1, ["1", "2"])
    assert errors.startswith("<stdin>:3:1: error")
    assert "Did you mean `next`?" in errors


def test_a_stray_byte_is_a_mistake_and_no_more():
    status, lines, errors = piped(b'print "Zo\xeb"\nprint 2\n')
    assert (status, lines) == (1, ["2"])
    assert "`<stdin>` is not saved as UTF-8, so a letter on line 1" in errors


def test_no_question_swallows_a_line():
    assert "The game is saved in" in piped("next\n", "yard.play")[2]
    status, lines, _ = piped("real dice\npelt bo\ndare\nprint Ana.warmth\n", "yard.play")
    assert (status, lines[-1]) == (0, "30")


def test_quit_ends_the_input():
    assert piped("print 1\nquit\nprint 2\n") == (0, ["1"], "")


def test_each_command_is_answered_before_the_next_is_read():
    with subprocess.Popen(PROGRAM, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:
        print("print 6 * 7", file=bot.stdin, flush=True)
        assert bot.stdout.readline() == "42\n"


def test_a_save_goes_on_and_a_seed_repeats():
    piped("set Bo.warmth = 7\n", "yard.play", "--save", "night.ccsave")
    assert piped("print Bo.warmth\n", "night.ccsave")[:2] == (0, ["7"])
    assert piped("roll 9d99\n", "--seed=3")[1] == piped("roll 9d99\n", "--seed=3")[1]


@pytest.mark.parametrize("name", ["snwo", "yrad.play", "night.ccsave", "broken.play"])
def test_a_bad_argument_opens_nothing(name, home):
    Path("broken.play").write_text("use snow\nnxet\n")
    status, lines, errors = piped("print 1\n", name)
    assert status == 1 and "1" not in lines and "error" in errors
    assert not list(home.parent.rglob("*.ccsave"))
