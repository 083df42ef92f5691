"""A single member may follow its thing's colon."""

import pytest

import ccdsl
from ccdsl import syntax
from ccdsl.errors import Source

DECLARATIONS = """\
condition Aid: modify me: max_hp += 5
creature Mole: max_hp: 3
kind creature: luck: number = 2
rule "Dulled": modify damage: amount -= 1
"""


@pytest.mark.parametrize("in_a_pack", [False, True])
def test_a_member_on_the_headers_line(tmp_path, in_a_pack):
    pack = tmp_path / "brew.ccd"
    pack.write_text("use caverns\n" + DECLARATIONS * in_a_pack, "utf-8")
    table = ccdsl.Table(pack)
    table.run("" if in_a_pack else DECLARATIONS)
    table.run("change creature Mole: luck: 7\nadd Mole\ngive Aid to Mole\ndamage 2 to Mole")
    assert table.value("[Mole.hp, Mole.max_hp, Mole.luck]") == [2, 8, 7]


def test_the_formatter_keeps_it_on_one_line():
    line = "condition Aid: modify me: max_hp += 5\n"
    assert syntax.format_source(Source("a.ccd", line.replace(" += ", "+="))) == line
