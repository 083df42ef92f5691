"""How packs that remove things, and packs that are folders, get along."""

import pytest

import ccdsl

GAME = (
    'kind tool:\n  size: number = 1\ntool Saw\nkind creature:\n  rule "Quiet":\n    on add: stop\n'
)
CHANGE, REMOVE = "change tool Saw:\n  size: 2\n", "remove tool Saw\n"


def table_of(folder, **packs):
    for name, text in {"game": GAME, **packs}.items():
        path = folder / f"{name.replace('_', '/')}.ccd"
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return ccdsl.Table(folder / "top.ccd")


@pytest.mark.parametrize(("one", "other"), [(CHANGE, REMOVE), (REMOVE, CHANGE)])
def test_a_third_pack_settles_a_removal(tmp_path, one, other):
    packs = {"a": f"use game\n{one}", "b": f"use game\n{other}"}
    both = "use a\nuse b\n"
    with pytest.raises(ccdsl.Error, match="disagree"):
        table_of(tmp_path, **packs, top=both)
    assert table_of(tmp_path, **packs, top=both + REMOVE).value("catalog tool") == []
    for verb in ("change", "replace"):
        table = table_of(tmp_path, **packs, top=f"{both}{verb} tool Saw:\n  size: 5\n")
        assert table.value("Saw.size") == 5


@pytest.mark.parametrize("removal", [REMOVE, 'remove rule "Quiet" from creature\n'])
def test_two_packs_may_remove_the_same(tmp_path, removal):
    table = table_of(
        tmp_path, a=f"use game\n{removal}", b=f"use game\n{removal}", top="use a\nuse b"
    )
    assert len(table.names()["thing"] + table.names()["rule"]) == 1


def test_one_use_serves_a_whole_folder(tmp_path):
    packs = {"grim_early": CHANGE, "grim_main": 'use "../game.ccd"\n'}
    assert table_of(tmp_path, **packs, top="use grim").value("Saw.size") == 2
