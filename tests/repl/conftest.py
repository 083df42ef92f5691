from pathlib import Path

import pytest

PACK = """\
enum mood: calm, cross

kind tool:
  weight: number = 1

tool "Iron Pot":
  weight: 3

tool "Iron Pan":
  weight: 2

tool "Two-Way Ladle":
  weight: 1

kind creature:
  warmth: number = 10
  mood: mood = calm
  tools: list of tool = []
  define status = "{warmth} warmth"

creature "Snow Owl":
  warmth: 4

option thaw = no

turn order: highest warmth

action pelt(target: creature, by thrower: creature, with tool: tool?):
  target.warmth -= 2d6

action dare(by player: creature):
  say "{player} steps up"
  may boldly "Go boldly?" default no: player.warmth += 5

action invite(by host: creature):
  choose guest "Who comes in?" from creatures
  say "{guest} comes in"
"""
SCRIPT = """\
use snow
add Ana: creature(warmth: 30, tools: ["Iron Pot"])
add Bo: creature(warmth: 20, tools: ["Iron Pan"])
start
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Play in a folder that has a small game and a script, with a data folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CCDSL_HOME", str(tmp_path / "home"))
    Path("snow.ccd").write_text(PACK)
    Path("yard.play").write_text(SCRIPT)
    return tmp_path / "home"


@pytest.fixture
def terminal():
    if not hasattr(pytest.importorskip("pexpect"), "spawn"):
        pytest.skip("This system has no pseudo-terminals.")
    from repl.terminal import Terminal

    opened = []

    def open_terminal(*arguments, **options):
        opened.append(Terminal(*arguments, **options))
        return opened[-1]

    yield open_terminal
    for each in opened:
        each.child.close(force=True)


@pytest.fixture
def yard(terminal):
    return terminal("yard.play").at("> ")
