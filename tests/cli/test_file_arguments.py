"""A save given where it does not belong, and names that Windows would misread."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, arguments)


@pytest.mark.parametrize("name", ["camp.ccsave", "camp.bak", "camp", "camp.ccd", "camp.play"])
@pytest.mark.parametrize(
    "command",
    [
        "odds",
        "roll",
        "run",
        "check",
        "test",
        "fmt",
        "balance",
        "diff",
        "book -o b.md",
        "diff caves --against",
    ],
)
def test_every_command_recognises_a_save(command, name):
    ccdsl.Table(save=name).close()
    before = Path(name).read_bytes()
    result = run(*command.split(), name)
    assert result.exit_code == 1
    assert f"`{name}` is a saved game" in result.stderr
    assert "editor" not in result.stderr
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", ["camp.ccsave", "camp.bak", "camp.play"])
def test_a_save_of_any_name_is_simulated_and_left_as_it_is(name):
    with ccdsl.Table("caves", save=name) as table:
        table.run("add Ana: creature\nadd Goblin")
    before = Path(name).read_bytes()
    result = run("sim", name, "--runs", "5", "--jobs", "1")
    assert result.exit_code == 0 and "5 fights" in result.stdout
    assert Path(name).read_bytes() == before


def test_the_prompt_opens_a_save_of_any_name():
    with ccdsl.Table(save="camp.bak") as table:
        table.run("let gold = 7")
    command = [sys.executable, "-m", "ccdsl", "camp.bak"]
    assert subprocess.run(command, input=b"print gold", capture_output=True).stdout.strip() == b"7"


MISREAD = ["con", "AUX", "nul.old", "com1", "LPT³", "con .x", "night 1: the bridge", "why?", "a|b"]


@pytest.mark.parametrize("name", MISREAD)
@pytest.mark.parametrize("command", ['save as "{}"', 'export "{}.md"', 'export "{}.play"'])
def test_a_name_that_windows_misreads_is_refused_with_one_that_works(command, name):
    with ccdsl.Table() as table:
        with pytest.raises(ccdsl.Error, match="on Windows") as raised:
            table.run(command.format(name))
        assert not list(Path().iterdir())
        better = re.match("`(.*)`", raised.value.diagnostics[0].hint)[1]
        table.run(f'{command.partition(chr(34))[0]}"{better}"')
        assert Path(better).is_file()


@pytest.mark.parametrize("name", MISREAD)
@pytest.mark.parametrize(
    "command",
    [
        "new {}",
        "--save {}.ccsave",
        "run any.play --save {}.ccsave",
        "book caves -o {}.md",
        "balance caves --html {}.html",
    ],
)
def test_the_command_line_refuses_such_names_too(command, name):
    result = run(*(word.format(name) for word in command.split()))
    assert (result.exit_code, "on Windows" in result.stderr) == (1, True)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["conan", "aux 2", "com10", "night 1.5"])
def test_names_that_only_look_reserved_are_fine(name):
    with ccdsl.Table() as table:
        table.run(f'save as "{name}"')
    assert Path(f"{name}.ccsave").is_file()
