"""In caves, which has no `dead`, it is `down` that stops recurring rules."""

import pytest

import ccdsl


@pytest.mark.parametrize(
    ("qualifier", "boss", "lost"),
    [
        ("", "hp: 0", 0),
        ("", "fbr: 0", 2),
        (" even when down", "hp: 0", 2),
        (" when me.down", "hp: 0", 2),
    ],
)
def test_the_aura_of_a_downed_boss(qualifier, boss, lost):
    table = ccdsl.Table("caves")
    table.run(f"creature Boss:\n  at start of round{qualifier}: damage 2 to all enemies")
    table.run(f"add Kit: creature\nadd Boss(side: foes, {boss})\nstart")
    assert table.value("Kit.max_hp - Kit.hp") == lost
