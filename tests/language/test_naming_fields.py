"""Fields that name things without holding them."""

import pytest

import ccdsl

PACK = """
change kind creature:
  speed: number = 6
  immune: list of condition by name
  dreads: condition by name = Slow
condition Slow:
  modify me: speed -= 2
condition Dizzy
creature Golem:
  immune: [Slow]
rule Immunity:
  forbid give when thing in target.immune: "{target} is immune."
"""


def table_of(folder, text, **options):
    (folder / "game.ccd").write_text(text)
    return ccdsl.Table(folder / "game.ccd", **options)


def test_what_is_named_is_not_in_force(tmp_path):
    table = table_of(tmp_path, PACK)
    table.run("add Golem\nadd Ana: creature\ngive Ana.dreads to Ana\ngive Dizzy to Golem")
    assert [table.value(f"{who}.speed") for who in ("Golem", "Ana")] == [6, 4]
    assert not table.value("Golem has Slow")
    with pytest.raises(ccdsl.Error, match="Golem is immune"):
        table.run("give Slow to Golem")


@pytest.mark.parametrize("field", ["immune: list of condition", "dreads: condition"])
def test_holding_conditions_by_a_slip_is_refused(tmp_path, field):
    with pytest.raises(ccdsl.Error, match=f"write `{field} by name`"):
        table_of(tmp_path, PACK.replace(f"{field} by name", field))
