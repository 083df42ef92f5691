import pytest
from table.tables import copy_of_pack, edit, orchard

import ccdsl


def test_a_script_replays_to_the_same_state(tmp_path):
    table = orchard(pack=copy_of_pack(tmp_path), seed=None, asks=True)
    table.run("add 2 Gnome\nstart\nswat B\nundo\ngive Dizzy to C for 9 rounds")
    table.run("charm Ribbon:\n  modify me: speed += 4\ngive Ribbon to C")
    table.run("give Second Thoughts to A\nreal dice for A\nset B.vim = 2\nswat B")
    for answer in ("11", "6", "yes"):
        table.answer(answer)
    table.run("repeat 2 times: share by B")
    for answer in ("C", "A, B", "B 3", "Gnome2", "", "A 1, C 2"):
        table.answer(answer)
    table.run("swat C by Gnome1\ndice 1 2 3\nroll 1d6")
    (tmp_path / "logs").mkdir()
    script = tmp_path / "logs" / "night.play"
    assert len(table.run(f'export "{script.as_posix()}"').lines) == 1
    assert 'use "../orchard.ccd"' in script.read_text()
    again = ccdsl.Table(seed=99)
    again.run_file(script)
    assert again.state() == table.state()


@pytest.mark.parametrize("name", ["orchard", "mine/house.ccd", "mine"])
def test_a_script_carries_the_packs_that_were_edited_midway(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    pack = copy_of_pack(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "house.ccd").write_text('use "../orchard.ccd"')
    table = orchard(pack=name)
    for old, new in [("- amount,", "- amount * 2,"), ("amount * 2", "amount * 3")]:
        table.run("bump 1 to A")
        edit(pack, old, new)
        table.run("reload")
    table.run("bump 1 to A")
    pack.unlink()
    assert "night.packs" in table.run("export night.play").lines[0]
    table.run("note Later\nexport night.play")
    again = ccdsl.Table()
    again.run_file("night.play")
    assert again.value("A.vim") == 20 - 1 - 2 - 3
    assert again.state() == table.state()


def test_a_script_that_would_go_astray_is_not_written(tmp_path):
    table = orchard()
    with table.play.store.writing():
        table.play.store.first_seed += 1
    table.run("add 9 Gnome")
    with pytest.raises(ccdsl.Error, match="would not replay"):
        table.run(f'export "{tmp_path}/night.play"')
    assert not list(tmp_path.iterdir())


def test_an_export_is_as_readable_as_any_new_file(tmp_path):
    orchard().run(f'export "{tmp_path}/log.md"')
    (tmp_path / "plain").touch()
    assert (tmp_path / "log.md").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_markdown_keeps_users_text_as_text(tmp_path):
    table = orchard('add "<b>*Bo*</b>": creature\nsay "# [x](y) `z`"\nsay "1. one"')
    table.run(f'export "{tmp_path.as_posix()}/log.md"')
    lines = (tmp_path / "log.md").read_text().splitlines()
    assert r"- \<b\>\*Bo\*\</b\> joins" in lines
    assert r"- \# \[x\](y) \`z\`" in lines
    assert r"- 1\. one" in lines


def test_export_replaces_only_what_it_extends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = orchard()
    table.run("export log.md\nnote More\nexport log.md")
    assert "More" in (tmp_path / "log.md").read_text()
    for name in ("log.md", "mine.play", "pack.ccd"):
        (tmp_path / name).write_text("# Mine\n")
        with pytest.raises(ccdsl.Error):
            table.run(f"export {name}")
        assert (tmp_path / name).read_text() == "# Mine\n"
