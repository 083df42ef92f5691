import os
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from ccdsl.cli import main
from ccdsl.packs.locating import bundled_folder, files_in

GAMES = sorted(folder.name for folder in bundled_folder().iterdir() if files_in(folder))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ccdsl(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.parametrize("game", GAMES)
def test_every_games_starter_is_tidy_and_tests_all_its_rules(game):
    ccdsl("new", "frost", "--game", game)
    text = Path("frost.ccd").read_text("utf-8")
    assert f"\npack frost\nuse {game}\n" in text
    assert "warning" not in ccdsl("check", "frost.ccd")
    ccdsl("fmt", "--check", "frost.ccd")
    assert "Every rule fires." in ccdsl("test", "--coverage", "frost.ccd")
    Path("frost.ccd").write_text(text.replace("expect ", "expect not "), "utf-8")
    ccdsl("test", "frost.ccd", status=1)


def test_the_default_game_is_caverns():
    assert ccdsl("new", "frost").startswith("Wrote frost.ccd, for caverns.")


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("My house rules", "My house rules.ccd"),
        ("Zoë's {odd} #1", "Zoë's {odd} #1.ccd"),
        ("$name", "$name.ccd"),
        ("frost.CCD ", "frost.ccd"),
        ("v1.2", "v1.2.ccd"),
        ("d20", "d20.ccd"),
        ("when", "when.ccd"),
        ("test", "test.ccd"),
        ("-x", "-x.ccd"),
        ("packs/氷", "packs/氷.ccd"),
    ],
)
def test_an_odd_name_works_and_so_does_the_next_step(name, file):
    os.mkdir("packs")
    advice = ccdsl("new", "--", name).splitlines()[1]
    assert Path(file).is_file()
    ccdsl(*shlex.split(advice)[1:3])
    ccdsl("fmt", "--check", ".")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "needs a name"),
        ([".ccd"], "needs a name"),
        (["packs/"], "needs a name"),
        ([".frost"], "hidden"),
        (['the "best"'], 'cannot have `"`'),
        (["a\nuse b"], "cannot be shown"),
        (["nowhere/frost"], "no folder `nowhere`"),
        (["x" * 300], "cannot be written"),
        (["Castles"], "--game castles"),
        (["frost", "--game", "cavern"], "Did you mean `caverns`"),
        (["frost", "--game", "default"], "The games are "),
    ],
)
def test_a_name_that_cannot_work_is_explained(arguments, message):
    assert message in ccdsl("new", *arguments, status=1)
    assert os.listdir() == []


def test_nothing_is_overwritten():
    Path("frost.ccd").write_text("# Mine")
    Path("link.ccd").symlink_to("elsewhere.ccd")
    for name in ("frost", "link"):
        assert "already there" in ccdsl("new", name, status=1)
    assert Path("frost.ccd").read_text() == "# Mine"
    assert not Path("elsewhere.ccd").exists()


@pytest.mark.parametrize("rival", ["grim/main.ccd", "packs/grim.ccd", "packs/Grim/main.ccd"])
def test_a_new_pack_never_hides_another(rival, monkeypatch):
    monkeypatch.setenv("CCDSL_PACKS", "packs")
    Path(rival).parent.mkdir(parents=True)
    Path(rival).write_text("use caves")
    assert "already a pack called `grim`" in ccdsl("new", "grim", status=1)
    assert not Path("grim.ccd").exists()
