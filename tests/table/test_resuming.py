"""Opening a save whose packs have changed, or that a stranger made."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path, PureWindowsPath

import attrs
import pytest
from table.tables import copy_of_pack, edit, orchard

import ccdsl
from ccdsl.engine.records import Delta
from ccdsl.errors import Source
from ccdsl.packs.locating import Request
from ccdsl.saves.connections import address_of

SAVE = Path("home", "night.ccsave")
PACK = Path("home", "orchard.ccd")


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("home")
    with orchard(pack=copy_of_pack(tmp_path / "home"), save=SAVE) as table:
        table.run("give Lucky Feather to A\nbump 1 to A\nbump 2 to A\nbump 4 to A\nundo 3")


def rewrite_rules(change):
    with ccdsl.Table(save=SAVE) as table, (store := table.play.store).writing():
        store.rules = store.add_rules(change(table.sources))


def with_file(**parts):
    return lambda rules: attrs.evolve(rules, files=(attrs.evolve(rules.files[0], **parts),))


def test_redo_outlasts_edits_to_the_packs():
    for old, new in [("poise += 2", "poise += 5"), ("poise += 5", "poise += 7")]:
        edit(PACK, old, new)
        ccdsl.Table(save=SAVE).close()
    with ccdsl.Table(save=SAVE) as table:
        assert table.run("redo").lines[:2] == ["Redid: bump 1 to A", "Reloaded orchard"]
        assert table.value("[A.vim, A.poise]") == [19, 17]
        table.run("undo 2")
        assert table.value("[A.vim, A.poise]") == [20, 12]
        table.run("redo 4")
        assert table.value("[A.vim, A.poise]") == [13, 17]
        with pytest.raises(ccdsl.Error, match="nothing to redo"):
            table.run("redo")
        assert table.records == table.play.store.load()


def test_kept_rules_that_no_longer_check_give_way_to_the_mended_pack():
    rewrite_rules(with_file(source=Source("orchard.ccd", "kind creature:\n  vim: nonsense")))
    edit(PACK, "kind charm", "kind")
    before = SAVE.read_bytes()
    with pytest.raises(ccdsl.Error, match=r"(?s)Mend the packs.*orchard.ccd:9"):
        ccdsl.Table(save=SAVE)
    assert SAVE.read_bytes() == before
    copy_of_pack(PACK.parent)
    edit(PACK, "  breath:", "  luck: number = 3\n  breath:")
    with ccdsl.Table(save=SAVE) as table:
        assert table.notices == ["Reloaded orchard"]
        with pytest.raises(ccdsl.Error, match="cannot go back"):
            table.run("undo")
        assert table.value("[A.poise, A.luck]") == [12, 3]


def test_a_mended_packs_bounds_are_met_and_told():
    rewrite_rules(with_file(source=Source("orchard.ccd", "kind creature:\n  vim: nonsense")))
    edit(PACK, "  breath:", "  luck: number = 3, at most 2\n  breath:")
    with ccdsl.Table(save=SAVE) as table:
        assert "  A: luck 3 -> 2" in table.notices
        assert table.value("A.luck") == 2


def test_packs_that_moved_with_the_save_are_found():
    os.rename("home", "laptop")
    edit(Path("laptop", PACK.name), "poise += 2", "poise += 7")
    with ccdsl.Table(save=Path("laptop", SAVE.name)) as table:
        assert (table.notices[-1], table.value("A.poise")) == ("  A: poise 12 -> 17", 17)


def test_a_pack_is_found_beside_a_save_from_windows():
    request = Request("orchard.ccd", True, r"C:\Users\gm\games")
    rewrite_rules(lambda rules: attrs.evolve(rules, requests=(request,)))
    edit(PACK, "poise += 2", "poise += 7")
    assert ccdsl.Table.copy_of(SAVE).value("A.poise") == 17


def test_reload_from_another_folder():
    edit(Path(shutil.copytree("home", "copy"), PACK.name), "poise += 2", "poise += 7")
    with ccdsl.Table(save=SAVE) as table:
        with pytest.raises(ccdsl.Error, match="None of the packs"):
            table.run('reload from "nowhere"')
        assert table.run('reload from "copy"\nreload\nprint A.poise').printed == [17]


@pytest.mark.parametrize("name", ["diary.txt", "link.ccd", "pipe.ccd"])
def test_a_save_can_name_only_packs(name):
    Path("diary.txt").write_text("my secret")
    with suppress(OSError, AttributeError):  # Windows may have neither.
        os.symlink("diary.txt", "link.ccd")
        os.mkfifo("pipe.ccd")
    request = Request(name, True, os.getcwd())
    rewrite_rules(lambda rules: attrs.evolve(rules, requests=(request,)))
    with ccdsl.Table(save=SAVE) as table:
        assert "kept in the save" in table.notices[0]
        assert "secret" not in "".join(table.notices)


def test_a_save_or_pack_cannot_name_another_computer(monkeypatch):
    request = Request("orchard.ccd", True, r"\\elsewhere.invalid\packs")
    rewrite_rules(lambda rules: attrs.evolve(rules, requests=(request,)))
    monkeypatch.setattr("ccdsl.packs.loading.locate", pytest.fail)
    monkeypatch.setattr("ccdsl.packs.locating.locate", pytest.fail)
    assert "If you trust that computer" in ccdsl.Table.copy_of(SAVE).notices[-1]
    monkeypatch.undo()
    monkeypatch.setattr("ccdsl.packs.locating.as_on_disk", pytest.fail)
    with pytest.raises(ccdsl.Error, match="other computers"):
        ccdsl.Table().run('use "//elsewhere.invalid/packs/a.ccd"')


def test_a_timer_in_a_save_cannot_write():
    with ccdsl.Table(save=SAVE) as table:
        table.run("start\nat end of round: say 12345")
        with (store := table.play.store).writing():
            for id, record in table.records.items():
                if timers := record["data"].get("@timers"):
                    block = timers[0]["timer"][4][0]["block"]
                    block[:] = [
                        "at end of round: export planted.md" if "12345" in str(part) else part
                        for part in block
                    ]
                    store.apply(Delta({}, [(id, "@timers", None, timers)]), forward=True)
    with ccdsl.Table(save=SAVE) as table, pytest.raises(ccdsl.Error, match="cannot be part"):
        table.run("next\nnext\nnext")
    assert os.listdir() == ["home"]


@pytest.mark.parametrize("id", ["/a/../../../planted.ccd", "/a/planted.sh"])
def test_a_save_cannot_make_an_export_write_elsewhere(id):
    rewrite_rules(with_file(id=id))
    PACK.unlink()
    with ccdsl.Table(save=SAVE) as table, suppress(ccdsl.Error):
        table.run("export home/night.play")
    planted = list(Path().rglob("planted*"))
    assert planted in ([], [Path("home/night.packs/1/planted.ccd")])


def test_a_journal_that_names_another_file_is_not_obeyed():
    name = os.fsencode(victim := Path("diary.txt").absolute())
    victim.write_text("mine")
    mark = bytes.fromhex("d9d505f920a163d7")
    tail = name + len(name).to_bytes(4) + sum(name).to_bytes(4) + mark
    Path(f"{SAVE}-journal").write_bytes(mark.ljust(1024, b"\0") + tail)
    with pytest.raises(ccdsl.Error, match="not made by ccdsl"):
        ccdsl.Table(save=SAVE)
    assert victim.exists()


def test_a_save_left_in_wal_mode_goes_back_to_one_file():
    with closing(sqlite3.connect(SAVE)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    with ccdsl.Table(save=SAVE) as table:
        table.run("note Later")
        assert not os.path.exists(f"{SAVE}-wal")


def test_nested_blocks_roll_back_whole():
    table = orchard()
    with table.all_or_nothing(), suppress(ZeroDivisionError), table.all_or_nothing():
        table.run("set A.vim = 1")
        with suppress(KeyError), table.all_or_nothing():
            raise KeyError
        raise ZeroDivisionError
    assert table.value("A.vim") == 20


def test_a_save_on_a_network_share_has_an_address_that_sqlite_takes():
    assert address_of(PureWindowsPath(r"\\nas\games\a b")) == "file:////nas/games/a%20b"
    assert address_of(PureWindowsPath(r"C:\a")) == "file:///C:/a"
