"""Which files a table's packs are read from."""

import os
import shutil
from pathlib import Path

import pytest

import ccdsl


def write(path, luck, more=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"{more}option luck = {luck}\n")


def luck_in(save, script=""):
    with ccdsl.Table(save=save) as table:
        table.run(script)
        return table.value("luck")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("pack", "file", "save"),
    [
        ("house.ccd", "house.ccd", "camp.ccsave"),
        ("house", "house.ccd", "camp.ccsave"),
        ("house", "house/a.ccd", "camp.ccsave"),
        ("packs/house.ccd", "packs/house.ccd", "camp.ccsave"),
        ("packs/house.ccd", "packs/house.ccd", "saves/camp.ccsave"),
        ("house", "house.ccd", "saves/camp.ccsave"),
    ],
)
def test_a_copied_campaign_reads_its_own_packs(pack, file, save):
    write(f"campaign/{file}", 1)
    os.mkdir("campaign/saves")
    os.chdir("campaign")
    ccdsl.Table(pack, save=save).close()
    os.chdir("..")
    shutil.copytree("campaign", "copy")
    write(f"campaign/{file}", 2)
    assert luck_in(f"copy/{save}") == 1
    write(f"copy/{file}", 3)
    assert (luck_in(f"campaign/{save}"), luck_in(f"copy/{save}", "undo 2\nreload")) == (2, 3)


def test_a_copy_whose_pack_is_broken_reads_it_once_it_is_mended():
    write("campaign/house.ccd", 1)
    ccdsl.Table("campaign/house.ccd", save="campaign/camp.ccsave").close()
    shutil.copytree("campaign", "copy")
    write("copy/house.ccd", "= =")
    assert luck_in("copy/camp.ccsave", "condition Glad") == 1
    write("copy/house.ccd", 3)
    assert luck_in("copy/camp.ccsave") == 3


def test_a_pack_chosen_elsewhere_is_not_swapped_for_a_namesake_beside_the_save():
    write("shared/house.ccd", 1)
    write("campaign/house.ccd", 2)
    ccdsl.Table("shared/house.ccd", save="campaign/camp.ccsave").close()
    assert luck_in("campaign/camp.ccsave", "reload") == 1


@pytest.mark.parametrize("is_one_file", [True, False])
def test_two_spellings_of_one_file_load_once(is_one_file):
    Path("house.ccd").write_text("option luck = 1")
    if not os.path.exists("House.ccd"):  # A hard link is what a disk that ignores capitals shows.
        (os.link if is_one_file else shutil.copy)("house.ccd", "House.ccd")
    elif not is_one_file:
        pytest.skip("this disk ignores capitals")
    Path("both.ccd").write_text('use "house.ccd"\nuse "House.ccd"')
    assert len(ccdsl.Table("both.ccd", "House.ccd").sources.files) == (2 if is_one_file else 3)


@pytest.mark.parametrize(
    "command",
    ["use secret", "use secrte", "use secret.ccd", 'use "secret.ccd"', 'use "./secret"', 'use "."',
     'use "{here}/secret.ccd"', "use mine", "use mien", "use other.given", 'reload from "other"'],
)  # fmt: skip
def test_without_files_no_other_pack_is_reached_or_named(command, monkeypatch):
    monkeypatch.setenv("CCDSL_PACKS", "library")
    for path in ("given.ccd", "secret.ccd", "library/mine.ccd", "other/given.ccd"):
        write(path, 1 if path == "given.ccd" else 2)
    table = ccdsl.Table("given.ccd", files=False)
    with pytest.raises(ccdsl.Error, match="this table") as caught:
        table.run(command.format(here=Path.cwd().as_posix()))
    hint = caught.value.diagnostics[0].hint
    assert "secret" not in hint and "mine" not in hint
    assert table.value("luck") == 1


def test_without_files_bundled_packs_and_the_programs_own_still_work():
    write("caves/decoy.ccd", 9)
    write("given.ccd", 1)
    Path("extra.ccd").write_text("option more = 5")
    Path("setup.play").write_text("use extra")
    table = ccdsl.Table("given.ccd", files=False)
    table.run_file("setup.play")
    write("given.ccd", 2)
    assert table.run('use given\nuse "caves"\nreload\nprint [luck, more]').printed == [[2, 5]]
    assert table.run("use caves").lines == ["caves is already in use"]
