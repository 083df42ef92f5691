import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ccdsl.cli import main

PROGRAM = [sys.executable, "-m", "ccdsl"]


def ccdsl(*arguments):
    return CliRunner().invoke(main, arguments)


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        (["2d1", "+", "3"], "2d1 (1, 1) + 3 = 5\n"),
        (["-1d1+3"], "-1d1 (1) + 3 = 2\n"),
        (["-2d1kh1", "--seed", "3", "-", "1"], "-2d1kh1 (1 dropped, 1) - 1 = -2\n"),
        (["3d1 > 10"], "3d1 (1, 1, 1) > 10 = no\n"),
    ],
)
def test_roll(arguments, output):
    assert ccdsl("roll", *arguments).output == output


def test_roll_as_json():
    printed = json.loads(ccdsl("roll", "2d1", "+", "3", "--json").stdout)
    assert printed == {"total": 5, "text": "2d1 (1, 1) + 3"}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["roll", "2d"], 1, "<dice>:1:"),
        (["roll"], 2, "EXPRESSION"),
        (["roll", "1d6", "--sed", "1"], 2, "--seed"),
        (["rol", "1d6"], 2, "Did you mean `ccdsl roll`?"),
        (["run", "nowhere.play"], 1, "There is no file `nowhere.play`"),
        (["check", "nowhere"], 1, "There is no pack called `nowhere`"),
    ],
)
def test_mistakes_go_to_standard_error(arguments, status, message):
    result = ccdsl(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("failure", "status", "message"),
    [(KeyboardInterrupt, 130, "Interrupted"), (ZeroDivisionError, 1, "a fault in ccdsl")],
)
def test_there_is_never_a_traceback(monkeypatch, failure, status, message):
    def fail(*arguments):
        raise failure

    monkeypatch.delenv("CCDSL_DEBUG", raising=False)
    monkeypatch.setattr("ccdsl.cli.roll.cached", fail)
    result = ccdsl("roll", "1d6")
    assert result.exit_code == status and message in result.stderr


def test_version_and_help():
    assert ccdsl("--version").stdout.startswith("ccdsl 0.")
    assert "Run a .play script." in ccdsl("-h").stdout


def test_a_closed_pipe_ends_quietly(tmp_path):
    (script := tmp_path / "long.play").write_text('repeat 20000 times: say "and again and again"')
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "run", script], **pipes) as child:
        child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""


def test_a_locale_without_the_letters_still_prints(tmp_path):
    (script := tmp_path / "a.play").write_text('say "Épée 龍"', "utf-8")
    env = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert (
        subprocess.check_output([*PROGRAM, "run", script], env=env).strip() == b"\xc9p\xe9e \\u9f8d"
    )
