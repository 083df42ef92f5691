"""A homebrew class whose tables stop before level 7."""

import pytest

import ccdsl

HEDGE = """
class Hedge like Wizard:
  thresholds: [0, 100, 200]
  slots: [[2, 1], [2, 2]]

add Ana: creature(class: Hedge)
"""


@pytest.mark.parametrize("pack", ["castles", "darkenfold.multiclass"])
def test_levels_stop_at_the_last_threshold(pack):
    table = ccdsl.Table(pack, seed=1)
    table.run(f"{HEDGE}award 199 to Ana")
    assert table.value("Ana.level") == 2
    table.run("award 100000 to Ana")
    assert table.value("Ana.level") == 3
    assert table.value("Ana.slot_row(Hedge)") == [2, 2]
