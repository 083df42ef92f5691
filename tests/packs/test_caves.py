"""What the pack's own examples cannot show: its narration, its odds and whole fights."""

from pathlib import Path

import ccdsl

FIGHT = Path(__file__).parents[2] / "examples" / "caves.play"


def test_a_check_uses_one_die_to_succeed_and_one_for_exp():
    table = ccdsl.Table(seed=1)
    table.run("""
use caves
add Kit: creature(level: 5)
set Kit.exp["climbing"] = 47
dice 1 4
check "climbing" by Kit
expect stars(Kit, "climbing") == 2 and Kit.fbr == 5
""")
    assert table.value('Kit.exp["climbing"]') == 51
