import json

import pytest
from click.testing import CliRunner
from table.tables import copy_of_pack

from ccdsl import Table
from ccdsl.cli import main

OPENING = 'use "orchard.ccd"\nadd Ana: creature\n'


@pytest.fixture
def run(tmp_path):
    def run_script(text, *options):
        (script := tmp_path / "night.play").write_text(text)
        return CliRunner().invoke(main, ["run", str(script), *map(str, options)])

    copy_of_pack(tmp_path)
    return run_script


def test_json_is_one_object(run):
    result = json.loads(run(OPENING + "print Ana.vim\nprint yes\nodds 1d2", "--json").stdout)
    assert result["printed"][:2] == [20, True]
    assert result["printed"][2]["mean"] == "3/2"
    assert result["state"]["creatures"]["Ana"]["vim"] == 20
    assert {"kind": "add", "creature": "Ana"} in result["events"]


def test_the_seed_decides_the_dice(run):
    first, again, other = (run("roll 9d20", "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other


def test_a_failure_stops_the_script_after_its_narration(run):
    result = run(OPENING + "expect Ana.vim == 3\nsay 1")
    assert (result.exit_code, result.stdout) == (1, "Using orchard\nAna joins\n")
    assert "night.play:3:" in result.stderr and "`Ana.vim` is 20" in result.stderr


@pytest.mark.parametrize("ending", ["expect no", "dice 1", "save as other", "undo 2\nundo 99"])
def test_a_script_is_saved_whole_or_not_at_all(run, tmp_path, ending):
    save = tmp_path / "game.ccsave"
    assert run(OPENING + ending, "--save", save).exit_code == 1
    assert not save.exists()
    assert run(OPENING, "--save", save).exit_code == 0
    before = save.read_bytes()
    assert run(f"bump 5 to Ana\n{ending}", "--save", save, "--seed", 3).exit_code == 1
    assert save.read_bytes() == before
    assert run("bump 2 to Ana", "--save", save).exit_code == 0
    assert Table.copy_of(save).value("Ana.vim") == 18
