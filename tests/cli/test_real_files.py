"""Files as editors, word processors and other systems save them."""

import json
import os
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from click.testing import CliRunner

from ccdsl.cli import main

PACK = """\
# Snow
kind creature:
  warmth: number = 10
  define out = warmth <= 0
  tactics:
    pelt enemies.first by me
condition "Très Chilled":
  at start of anyone's turn: me.warmth -= 1
action pelt(target: creature, by thrower: creature):
  if 1d6 - 1 in 3..5:
    target.warmth -= 4
"""
SCRIPT = """\
# A fight
use "snow.ccd"
add Ana: creature(side: red)
add Bo: creature(side: blue)
give "Très Chilled" to Bo
start
dice 6
pelt Bo
print Bo.warmth
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (place := tmp_path / "Zoé's games #1").mkdir()
    monkeypatch.chdir(place)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())


def ccdsl(*arguments):
    return CliRunner().invoke(main, arguments)


def printed(script="fight.play"):
    result = ccdsl("run", script, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["printed"]


def swap(old, new):
    return lambda text: text.replace(old, new)


FORMS = {
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    **{f"lines end in {end!a}": swap("\n", end) for end in "\r\v\f\u2028\u2029"},
    **{f"minus as {dash!a}": swap("-", dash) for dash in "\u2010\u2011–—−"},
    **{f"apostrophe as {mark!a}": swap("'", mark) for mark in "’‘´"},
    **{f"{mark!a} by a break": swap("\n", f"{mark}\n{mark}") for mark in "\u200b\u200e\ufeff"},
    "curly quotes": lambda text: re.sub('"(.*)"', r"“\1”", text),
    "no-break spaces": swap(" ", "\xa0"),
    "ellipsis": swap("..", "…"),
    "tabs": swap("  ", "\t"),
    "no last newline": str.rstrip,
    "capitals": lambda text: re.sub(r"(?m)^ *\w", lambda first: first[0].upper(), text),
    "split accents": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_plays_the_same_before_and_after_tidying(form):
    write("snow.ccd", FORMS[form](PACK))
    write("fight.play", FORMS[form](SCRIPT))
    assert printed() == [5]
    assert ccdsl("fmt", ".").exit_code == 0
    assert printed() == [5]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("target.warmth", "target.war\xadmth", "soft hyphen"),
        ("10", "1\u200b0", "zero width space"),
        ('"Très Chilled"', "« Très Chilled »", 'Write "Très Chilled"'),
        ("number =", "number ＝", "Write `=`"),
        ("3..5", "3...5", "Write `..`"),
        ("# Snow", "```", "marks code"),
        ("# Snow", "<!DOCTYPE html>", "web page"),
    ],
)
def test_another_form_gets_its_cause(old, new, cause):
    write("snow.ccd", PACK.replace(old, new))
    assert cause in ccdsl("check", "snow.ccd").stderr


@pytest.mark.parametrize(
    ("file", "typed"),
    [
        ("snow.ccd.txt", "snow"),
        ("snow.ccd.txt", "snow.ccd"),
        ("snow.ccd.txt", "snow.ccd.txt"),
        ("snow.rtf", "snow"),
        ("mine/snow.ccd.txt", "mine"),
    ],
)
def test_an_ending_that_an_editor_added_is_named(file, typed):
    write("mine/other.ccd", "")
    write(file, PACK)
    assert f"`{Path(file).name}` ends in" in ccdsl("check", typed).stderr


@pytest.mark.parametrize(
    ("file", "typed"),
    [
        ("cafe\u0301/ne\u0301ve\u0301.ccd", '"café/névé.ccd"'),
        ("Packs/Snow.CCD", r'".\packs\snow.ccd"'),
        ("packs/snow.ccd", "packs"),
        ("snow.v2.ccd", "snow.v2"),
    ],
)
def test_a_path_from_another_system_is_found(file, typed):
    write(file, PACK)
    write(Path(file).with_name("._snow.ccd"), "\0\5\26\7")
    write("Me\u0302le\u0301e.play", SCRIPT.replace('"snow.ccd"', typed))
    assert printed("mêlée.play") == [5]


def python(*arguments, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    return subprocess.check_output([sys.executable, *arguments], env=env | variables)


def test_output_to_a_file_keeps_every_letter_in_any_locale():
    write("a.play", 'say "Épée 龍"')
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert python("-m", "ccdsl", "run", "a.play", **ascii_only).decode().strip() == "Épée 龍"


SPAWNED = """
import ccdsl, multiprocessing, ccdsl.table.simulating.simulation as simulation
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    simulation._WORTH_SHARING = -1
    one, two = (ccdsl.simulate("fight.play", 150, seed=1, jobs=n).to_json() for n in (1, 2))
    print(one == two, two["runs"])
"""


def test_workers_can_be_spawned_as_on_windows_and_macos():
    for name, text in {"snow.ccd": PACK, "fight.play": SCRIPT, "main.py": SPAWNED}.items():
        write(name, text)
    assert python("main.py").split() == [b"True", b"150"]


def test_a_user_with_no_home_can_play(monkeypatch):
    def no_home(*arguments, **options):
        raise RuntimeError

    for variable in ("CCDSL_HOME", "CCDSL_PACKS", "CCDSL_CACHE"):
        monkeypatch.delenv(variable)
    for sort in ("cache", "data"):
        monkeypatch.setattr(f"platformdirs.user_{sort}_dir", no_home)
    write("homeless.ccd", PACK + "# Never compiled before")
    assert ccdsl("check", "homeless").exit_code == 0
    assert "no pack called" in ccdsl("check", "nowhere").stderr


def test_a_mistake_after_a_hidden_line_break_names_the_break():
    write("snow.ccd", "# a\u2028b\n")
    result = ccdsl("check", "snow.ccd")
    assert result.exit_code == 1 and "word processor's line break" in result.output
