"""What other programs, and a kill, can do to the file of a game that is being played."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from table.tables import orchard

import ccdsl

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows keeps an open file in place")
SAVE, KEPT, BACKUP = Path("camp.ccsave"), Path("camp-kept.ccsave"), Path("backup")
JOURNAL = Path("camp.ccsave-journal")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setenv("CCDSL_HOME", str(tmp_path / "home"))
    (tmp_path / "games").mkdir()
    monkeypatch.chdir(tmp_path / "games")
    with orchard(save=SAVE) as table:
        shutil.copy(SAVE, BACKUP)
        table.run("set A.vim = 7")
        yield table


def assert_has_whole_game(path, table):
    copy = ccdsl.Table.copy_of(path)
    assert (copy.state(), copy.history_length) == (table.state(), table.history_length)
    assert copy.run(f"undo {copy.history_length}\nprint count creatures").printed == [0]


def play_on(table):
    return table.run("set B.vim = 5").lines


def play_a_script(table):
    with table.all_or_nothing():
        table.run("set B.vim = 5\nset C.vim = 4")
    return table.last.lines


def leave(table):
    table.close()
    return table.notices


MISHAPS = {
    "deleted": (SAVE.unlink, SAVE),
    "moved": (lambda: SAVE.rename("elsewhere"), SAVE),
    "replaced": (lambda: BACKUP.replace(SAVE), KEPT),
    "overwritten": (lambda: shutil.copy(BACKUP, SAVE), KEPT),
    "emptied": (lambda: SAVE.write_bytes(b""), KEPT),
    "scribbled on": (lambda: SAVE.write_text("Dear diary"), KEPT),
}


@pytest.mark.parametrize("then", [play_on, play_a_script, leave, lambda t: t.run("undo").lines])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_whole_game_is_kept_and_the_gm_is_told_where(table, mishap, then):
    happen, home = MISHAPS[mishap]
    happen()
    theirs = SAVE.read_bytes() if home == KEPT else None
    assert sum(f"goes on in `{home.absolute()}`" in line for line in then(table)) == 1
    assert table.save == home.absolute()
    assert_has_whole_game(home, table)
    assert theirs is None or SAVE.read_bytes() == theirs


def test_an_identical_copy_put_in_its_place_is_played_in_and_held(table):
    os.replace(shutil.copy(SAVE, "t"), SAVE)
    assert play_on(table) == ["B: vim 20 -> 5"]
    assert_has_whole_game(SAVE, table)
    with pytest.raises(ccdsl.Error, match="open at another table"):
        ccdsl.Table(save=SAVE)


def test_a_mishap_in_mid_script_loses_none_of_it(table):
    with table.all_or_nothing():
        table.run("set B.vim = 5")
        shutil.copy(BACKUP, SAVE)
        table.run("set C.vim = 4")
    assert ccdsl.Table.copy_of(KEPT).value("[A.vim, B.vim, C.vim]") == [7, 5, 4]


def test_a_game_whose_folder_is_gone_goes_to_the_autosaves(table, tmp_path):
    os.chdir(tmp_path)
    shutil.rmtree("games")
    play_on(table)
    assert table.save.parent == tmp_path / "home" / "autosaves"
    assert_has_whole_game(table.save, table)


def test_with_nowhere_to_write_the_command_is_refused_and_save_as_keeps_the_game(table, tmp_path):
    os.chdir(tmp_path)
    shutil.rmtree("games")
    Path("home").write_text("not a folder")
    for _ in range(2):
        with pytest.raises(ccdsl.Error, match="no new file can be written"):
            play_on(table)
    table.run("save as safe")
    assert ccdsl.Table.copy_of("safe.ccsave").value("[A.vim, B.vim]") == [7, 20]


def test_a_backup_restored_under_an_open_game_can_be_loaded(table):
    shutil.copy(BACKUP, SAVE)
    assert table.run("load camp\nprint A.vim").printed == [20]
    assert ccdsl.Table.copy_of(KEPT).value("A.vim") == 7


def test_a_backup_by_the_same_program_lets_no_second_writer_in(table):
    shutil.copy(SAVE, BACKUP)
    code = "import ccdsl; ccdsl.Table(save='camp.ccsave')"
    second = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "open at another table" in second.stderr


def kill_in_mid_commit(table):
    """The system kills a process that writes past its limit, which the growing save soon does."""
    table.run("add 9 Gnome\nset A.vim = 8")
    table.close()
    code = """if True:
        import ccdsl, os, resource, signal
        table = ccdsl.Table(save="camp.ccsave")
        with table.all_or_nothing():
            table.run("add 200 Gnome")
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(table.save) + 8192,) * 2)
    """
    before = SAVE.read_bytes()
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGXFSZ
    assert JOURNAL.exists() and SAVE.read_bytes() != before


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_journal_mends_its_own_save_and_spares_a_restored_backup(table, is_restored):
    kill_in_mid_commit(table)
    if is_restored:
        shutil.copy(BACKUP, SAVE)
    expected, files = [20, 3] if is_restored else [8, 12], (SAVE.read_bytes(), JOURNAL.read_bytes())
    assert ccdsl.Table.copy_of(SAVE).value("[A.vim, count creatures]") == expected
    assert (SAVE.read_bytes(), JOURNAL.read_bytes()) == files
    with ccdsl.Table(save=SAVE) as again:
        assert again.value("[A.vim, count creatures]") == expected
        assert not is_restored or SAVE.read_bytes() == BACKUP.read_bytes()
        play_on(again)
        assert_has_whole_game(SAVE, again)
    assert not JOURNAL.exists()


def test_a_damaged_save_with_a_journal_is_left_as_it_is(table):
    kill_in_mid_commit(table)
    SAVE.write_bytes(torn := BACKUP.read_bytes()[:9000])
    with pytest.raises(ccdsl.Error, match="damaged"):
        ccdsl.Table(save=SAVE)
    assert SAVE.read_bytes() == torn and JOURNAL.exists()
