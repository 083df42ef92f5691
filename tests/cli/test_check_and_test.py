import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from table.tables import copy_of_pack

from ccdsl.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_of_pack(tmp_path)


def ccdsl(*arguments, **packs):
    for name, text in packs.items():
        Path(f"{name}.ccd").write_text(f"use orchard\n{text}\n")
    return CliRunner().invoke(main, arguments)


def test_packs_are_checked_together():
    one, two = (f"change toy Pillow:\n  force: {force}" for force in ("1d4", "1d8"))
    assert ccdsl("check", "one.ccd", one=one, two=two).exit_code == 0
    result = ccdsl("check", "one.ccd", "two")
    assert result.exit_code == 1 and "one.ccd:" in result.stderr and "two.ccd:" in result.stderr


def test_check_finds_mistakes_in_examples_but_does_not_judge_them():
    example = 'example "E":\n  add Gnome\n  expect Gnome.vim == 99\n'
    assert ccdsl("check", "mine", mine=example).exit_code == 0
    result = ccdsl("check", "mine", "--json", mine=example + "  print Gnome.sped\n  print (1 +")
    found = json.loads(result.stdout)["diagnostics"]
    assert [each["line"] for each in found if each["severity"] == "error"] == [5, 6]
    assert result.exit_code == 1 and "`speed`" in result.stderr


def test_only_the_named_packs_examples_run_each_under_its_own_rules():
    mine = 'change toy Pillow:\n  force: 1\nexample "Mine":\n  expect maximum(Pillow.force) == 1'
    assert ccdsl("test", "mine.ccd", mine=mine).stdout == "1 example: 1 passed, 0 failed.\n"
    assert "2 passed" in ccdsl("test", "mine.ccd", "orchard").stdout
    assert "1 passed" in ccdsl("test", "mine.ccd", "orchard", "-k", "swat lands").stdout
    assert ccdsl("test", "orchard", "-k", "nothing such").exit_code == 1


def test_a_folder_is_a_pack():
    Path("house").mkdir()
    for name in "ab":
        Path(f"house/{name}.ccd").write_text(f'example "{name}":\n  expect yes\n')
    assert json.loads(ccdsl("test", "house/", "--json").stdout)["passed"] == 2


def test_a_failure_shows_both_values_and_the_narration():
    mine = 'example "E":\n  add 2 P: creature\n  bump 4 to P1\n  expect P1.vim == P2.vim'
    result = ccdsl("test", "mine", mine=mine)
    assert result.exit_code == 1
    for part in ("FAILED: E", "P1 loses 4", "mine.ccd:5:", "is 16", "is 20"):
        assert part in result.stderr


def test_coverage_lists_the_rules_that_never_fire():
    mine = (
        'rule "Used":\n  on add: say "hello"\nrule "Idle":\n  on add when no: say "never"\n'
        'rule "Stern":\n  forbid remove: "Stay"\n'
        'example "E":\n  add Gnome\n  expect refused remove Gnome'
    )
    report = json.loads(ccdsl("test", "mine", "--coverage", "--json", mine=mine).stdout)
    assert report["unfired"] == [{"rule": 'rule "Idle": on add when no', "place": "mine.ccd:5"}]


@pytest.mark.parametrize("command", ["save as loot", "export loot.md", "load loot"])
@pytest.mark.parametrize("subcommand", ["check", "test"])
def test_an_example_cannot_touch_files(subcommand, command):
    result = ccdsl(subcommand, "mine", mine=f'example "E":\n  {command}')
    assert result.exit_code == 1 and "may not touch files" in result.stderr
    assert sorted(os.listdir()) == ["mine.ccd", "orchard.ccd"]


def test_a_script_is_said_to_be_no_pack():
    Path("my fight.play").write_text("use orchard")
    assert "`ccdsl run`" in ccdsl("check", "my fight.play").stderr


def test_warnings_are_about_the_homebrew_and_not_the_bundled_game():
    Path("mine.ccd").write_text(
        'use darkenfold\nremove rule "Step after a kill"\ncondition Odd:\n  state strength = 2\n'
    )
    result = ccdsl("check", "mine.ccd")
    assert "state `strength`" in result.stderr and result.stdout == "No mistakes, 1 warning.\n"


def test_removing_what_a_rule_still_gives_is_warned_of():
    Path("mine.ccd").write_text("use darkenfold\nremove condition Groggy\nremove monster Ogre\n")
    result = ccdsl("check", "mine.ccd")
    assert "`Groggy` is removed, but a rule" in result.stderr and "1 warning" in result.stdout
