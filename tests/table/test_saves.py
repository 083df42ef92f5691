import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from copy import deepcopy
from inspect import CO_GENERATOR
from pathlib import Path

import attrs
import pytest
from table.tables import ORCHARD, copy_of_pack, edit, orchard

import ccdsl
from ccdsl.engine.records import Delta
from ccdsl.saves import autosave


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "a night #1%20.ccsave"


@pytest.fixture
def saved(save):
    with orchard(save=save) as table:
        table.run("give Dizzy to B for 2 rounds\nstart\nat end of round: say B.vim")
    return save


def test_rolled_figures_and_names_come_back_unchanged(save):
    names = ["Warden's Hound", "Épée 2", "Ratling", "Rat"]
    with orchard("add 2 Gnome\nbump 1 to Gnome2", save=save) as table:
        table.run("\n".join(f'add "{name}": Gnome' for name in names))
        state, coming = table.state(), table.run("roll 9d20\nundo").lines[0]
    with ccdsl.Table(save=save) as table:
        assert table.state() == state
        assert list(state["creatures"]) == ["Gnome1", "Gnome2", *names]
        assert (table.notices, table.run("roll 9d20").lines) == ([], [coming])


def test_undo_redo_and_why_outlast_the_evening(saved):
    with ccdsl.Table(save=saved) as table:
        table.run("next\nnext\nundo")
    with ccdsl.Table(save=saved) as table:
        assert "      B: vim 20 -> 17" in table.run("why all").lines
        assert "17" in table.run("redo\nnext").lines
        assert table.run("undo 9\nprint count creatures").printed == [0]


def test_a_plain_copy_of_an_open_save_is_whole(save):
    with orchard(save=save) as table:
        subprocess.run([sys.executable, "-c", COPY, save, "copy.ccsave"], check=True)
        assert ccdsl.Table.copy_of("copy.ccsave").state() == table.state()
        assert ccdsl.Table.copy_of(save).state() == table.state()


COPY = "import shutil, sys; shutil.copy(*sys.argv[1:])"


def test_a_second_writer_is_refused(saved):
    with ccdsl.Table(save=saved):
        with pytest.raises(ccdsl.Error, match="open at another table"):
            ccdsl.Table(save=saved)
        ccdsl.Table.copy_of(saved).close()
        Path("a.play").write_text("next")
        command = [sys.executable, "-m", "ccdsl", "run", "a.play", "--save", saved]
        assert (
            "open at another table" in subprocess.run(command, capture_output=True).stderr.decode()
        )


def test_save_as_and_load_destroy_nothing(saved):
    before = saved.read_bytes()
    with orchard("add Z: creature", save="mine.ccsave") as table:
        with pytest.raises(ccdsl.Error, match="already exists"):
            table.run(f'save as "{saved.name}"')
        with pytest.raises(ccdsl.Error, match="no save"):
            table.run("load nowhere")
        table.run(f'save as other\nadd Y: creature\nload "{saved.name}"')
        assert table.value("creatures") == ["A", "B", "C"]
    assert saved.read_bytes() == before
    assert ccdsl.Table.copy_of("mine.ccsave").value("creatures") == ["Z"]
    assert ccdsl.Table.copy_of("other.ccsave").value("creatures") == ["Z", "Y"]
    with pytest.raises(ccdsl.Error, match="would be lost"):
        orchard(asks=True).run("load other")


def test_edited_packs_apply_and_missing_ones_fall_back_on_the_stored_text(save, tmp_path):
    pack = copy_of_pack(tmp_path)
    with orchard(pack=pack, save=save) as table:
        table.run("give Lucky Feather to A\ngive Dizzy to A")
    edit(pack, "poise += 2", "poise += 7")
    edit(pack, "condition Dizzy", "condition Giddy")
    with ccdsl.Table(save=save) as table:
        assert table.value("A.poise") == 17
        assert "  Dizzy, from `conditions` of A" in table.notices
    for spoil in (lambda: edit(pack, "kind charm", "kind"), pack.unlink):
        spoil()
        with ccdsl.Table(save=save) as table:
            assert table.value("A.poise") == 17
            assert "those kept in the save" in table.notices[0]
    with ccdsl.Table(save=save) as table:
        table.run("undo")
        assert table.value("[A.poise, count (A.conditions)]") == [12, 1]


@pytest.mark.parametrize("command", ["add 200 Gnome", 'toy Big:\n  text: "{noise}"', "undo 3"])
def test_a_full_disk_changes_nothing(saved, command):
    with ccdsl.Table(save=saved) as table:
        if command.startswith("undo"):
            table.run("add 200 Gnome\nundo")
            command = "redo"
            table.play.store.database.file.database.execute("VACUUM")
            table.play.store.database.file.note_contents()
        before = (deepcopy(table.records), table.sources)
        database = table.play.store.database.file.database
        database.execute("PRAGMA max_page_count = 1")
        command = command.format(noise=random.Random(1).randbytes(20_000).hex())
        with pytest.raises(ccdsl.Error, match=r"cannot be written.*full"):
            table.run(command)
        assert (table.records, table.sources) == before
        database.execute("PRAGMA max_page_count = 100000")
        table.run(command)
        state = table.state()
    assert ccdsl.Table.copy_of(saved).state() == state


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_write_that_the_system_refuses_changes_nothing(saved):
    code = """if True:
        import ccdsl, resource, sys
        table = ccdsl.Table(save=sys.argv[1])
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        for command in ("next", "save as other"):
            try: table.run(command)
            except ccdsl.Error as error: print("cannot be written" in str(error))
        print(table.value("active"))
    """
    assert (
        subprocess.check_output([sys.executable, "-c", code, saved]).split()
        == b"True True A".split()
    )
    assert ccdsl.Table.copy_of(saved).value("active") == "A"
    assert not os.path.exists("other.ccsave")


def test_ctrl_c_at_any_moment_keeps_memory_and_file_alike(saved):
    def interrupt(frame, event, argument):
        nonlocal calls
        code = frame.f_code  # Python ignores what a generator raises as it is thrown away.
        if (
            "ccdsl" in code.co_filename
            and not code.co_flags & CO_GENERATOR
            and not (calls := calls - 1)
        ):
            raise KeyboardInterrupt

    with ccdsl.Table(save=saved) as table:
        for moment in range(1, 10_000, 13):
            calls = moment
            sys.settrace(interrupt)
            try:
                table.run("repeat 2 times: set A.speed += 1\nundo\nredo")
                break
            except KeyboardInterrupt:
                assert table.records == table.play.store.load()
                assert (
                    table.value("A.speed")
                    == table.records[table.game.present["a"].id]["data"]["speed"]
                )
                assert table.value("A.speed") % 2 == 1
            finally:
                sys.settrace(None)
    assert moment > 200


def test_a_kill_loses_at_most_the_unfinished_command(saved):
    code = """if True:
        import ccdsl, sys
        table = ccdsl.Table(save=sys.argv[1])
        while True:
            table.run("for each one in creatures: one.breath += 1")
            print(table.value("A.breath"), flush=True)
    """
    for delay in (0, 0.003, 0.011, 0.029):
        with subprocess.Popen([sys.executable, "-c", code, saved], stdout=subprocess.PIPE) as child:
            shown = child.stdout.readline()
            time.sleep(delay)
            child.kill()
            last = int((shown + child.stdout.read()).split()[-1])
        with ccdsl.Table(save=saved) as table:
            assert table.value("[A.breath, C.breath]") in ([last] * 2, [last + 1] * 2)
            assert table.history_length == 6 + table.value("A.breath") - 9


def sql(statement):
    def spoil(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.executescript(statement)

    return spoil


def forged(key, value):
    def spoil(path):
        with ccdsl.Table(save=path) as table, table.play.store.writing():
            id = table.game.present["a"].id
            stored = json.loads(json.dumps(value).replace('"A"', str(id)))
            delta = Delta({}, [(-1 if key[0] == "@" else id, key, None, stored)])
            table.play.store.apply(delta, forward=True)

    return spoil


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("Dear diary, " * 99), "not a ccdsl save"),
        (lambda path: path.write_text("x"), "not a ccdsl save"),
        (sql("PRAGMA application_id = 7; PRAGMA journal_mode = WAL"), "not a ccdsl save"),
        (sql("PRAGMA user_version = 2"), "newer ccdsl"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"vim20", b"vim21")), "damaged"),
        (sql("CREATE TRIGGER t AFTER UPDATE ON head BEGIN DELETE FROM state; END"), "damaged"),
        (sql("UPDATE texts SET text = x'00'"), "damaged"),
        (sql("UPDATE head SET position = 99"), "damaged"),
        (sql("DELETE FROM head"), "damaged"),
        (forged("vim", "many"), "damaged"),
        (forged("vim", 1.5), "damaged"),
        (forged("vim", {"os.system": ["ls"]}), "damaged"),
        (forged("toys", [{"thing": "A"}]), "damaged"),
        (forged("toys", [{"thing": 999}]), "damaged"),
        (forged("@order", [7]), "damaged"),
        (forged("@timers", [{"timer": [1, "time", 0, None, [1, 2, 3]]}]), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(saved, spoil, message):
    spoil(saved)
    before = saved.read_bytes()
    for open_it in (lambda: ccdsl.Table(save=saved), lambda: ccdsl.Table().load(saved)):
        with pytest.raises(ccdsl.Error, match=message):
            open_it()
    assert (saved.read_bytes(), os.listdir()) == (before, [saved.name])


@pytest.mark.parametrize("command", ["undo", "export log.play"])
def test_a_forged_history_is_refused(saved, command):
    with ccdsl.Table(save=saved) as table, (store := table.play.store).writing():
        delta = Delta({}, [(table.game.present["a"].id, "vim", "many", 20)])
        store.append(attrs.evolve(store.entry(1), delta=delta, text="save as planted"))
    with ccdsl.Table(save=saved) as table:
        with pytest.raises(ccdsl.Error, match="damaged"):
            table.run(command)
        assert table.value("A.vim") == 20
    assert os.listdir() == [saved.name]


def test_a_command_and_an_opening_touch_the_same_rows_however_long_the_history(save):
    def statements():
        with ccdsl.Table(save=save) as table:
            steps = []
            table.play.store.database.set_progress_handler(lambda: steps.append(1), 1)
            table.play.store.load()
            table.run("set A.speed += 1")
            return len(steps)

    orchard(save=save).close()
    few = statements()
    with ccdsl.Table(save=save) as table, table.all_or_nothing():
        table.run("set A.speed += 1\n" * 200)
    assert statements() == few


def test_undoing_an_earlier_evening_leaves_those_who_left_unread(save):
    orchard("add Z: Gnome\nremove Z\n" * 20 + "add A: creature\nset A.vim = 3", save=save).close()
    with ccdsl.Table(save=save) as table:
        # Any look at the first who left would now fail.
        table.records[min(table.records.keys() - {-1})]["data"] = None
        assert table.run("undo\nprint A.vim\nundo 2\nprint creatures").printed == [20, ["Z"]]


def test_a_save_of_format_1_opens_whole(tmp_path):
    fixture = Path(__file__).with_name("format1.ccsave")
    with ccdsl.Table(save=shutil.copy(fixture, tmp_path)) as table:
        assert table.state() == json.loads(fixture.with_suffix(".json").read_text("utf-8"))
        assert table.run("redo\nnext\nnext").lines.count("The gate creaks for Épée 2") == 1
        count, state = table.history_length, table.state()
        assert table.run(f"log {count}\nundo {count}\nprint count creatures").printed == [0]
        table.run(f"redo {count}")
        assert table.state() == state


def test_the_latest_game_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("CCDSL_HOME", str(tmp_path))
    assert autosave.latest() is None
    first, second, named = autosave.new_autosave(), autosave.new_autosave(), tmp_path / "n.ccsave"
    assert first != second and autosave.latest() is None
    for age, path in enumerate((second, first, named)):
        ccdsl.Table(ORCHARD, save=path).close()
        os.utime(path, (age, age))
    assert autosave.latest() == first
    autosave.remember(named)
    assert autosave.latest() == named


def test_a_closed_table_says_so_and_its_save_is_sound(tmp_path):
    with orchard(save=tmp_path / "night.ccsave") as table:
        pass
    for attempt in (lambda: table.run("next"), table.answer, lambda: table.save_as(tmp_path / "b")):
        with pytest.raises(ccdsl.Error, match="This table is closed"):
            attempt()
    with ccdsl.Table(save=tmp_path / "night.ccsave") as again:
        assert again.value("A.speed") == 3
