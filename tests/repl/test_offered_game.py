"""Which game is offered for resuming."""

import subprocess
import sys
from pathlib import Path

import pytest
from repl.terminal import CTRL_D

from ccdsl import Table
from ccdsl.repl import autosaving

RESUME = "Resume it? yes or no [yes]: "
ENCOUNTER = Path(__file__).parents[2] / "examples" / "encounter.play"


def pipe(data, *arguments):
    command = [sys.executable, "-m", "ccdsl", *arguments]
    return subprocess.run(command, input=data, capture_output=True)


@pytest.mark.parametrize("arguments", [["snow"], ["yard.play"], ["snow", "--save", "bot.ccsave"]])
def test_a_piped_game_is_kept_but_never_offered(yard, arguments):
    yard.enter("next").press(CTRL_D).ended()
    campaign = autosaving.last_game([], None)
    told = pipe(b"add Cy: creature\n", *arguments).stderr.decode()
    with Table.copy_of(told.removeprefix("The game is saved in ").strip()) as table:
        assert table.run("print Cy.warmth").printed == [10]
    ways = [([], None), (["snow"], None), ([], Path("yard.play"))]
    assert campaign and [autosaving.last_game(*way) for way in ways] == [campaign] * 3


def test_the_ready_encounter_runs_and_only_its_own_game_is_offered_for_it(terminal):
    Table("snow", save="other.ccsave").close()
    first = terminal(ENCOUNTER).at("> ").sees("The encounter starts").enter("note ours")
    first.enter("load other").enter("add Cy: creature").press(CTRL_D).ended()
    again = terminal(ENCOUNTER).at(RESUME).enter("").sees("Hildreth")
    assert "ending with `note ours`" in " ".join(again.text.split())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("print 1\nnote Zoë\n", "latin-1"), ("print 1\n", "utf-16"), ("print 1\n", "utf-16-le")],
)
def test_piped_text_that_is_not_utf8_gets_the_message_of_a_file(text, encoding):
    Path("bad.play").write_bytes(text.encode(encoding))
    piped, filed = pipe(text.encode(encoding)), pipe(b"", "run", "bad.play")
    assert (piped.returncode, piped.stderr) == (1, filed.stderr.replace(b"bad.play", b"<stdin>"))
    assert b"UTF-8" in piped.stderr
