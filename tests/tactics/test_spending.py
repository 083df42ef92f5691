"""How the default tactics spend a turn and their supplies, and what the report calls unused."""

import pytest

import ccdsl
from ccdsl.sim.sweep import Sweep

BREW = """
use caverns
condition Keen:
  modify damage by me: amount += 4
spell "War Song":
  school: augmentation
  ds: 20
  ap: 1
  needs_target: yes
  on effect: give Keen to target for 3 rounds
spell Riposte:
  school: destruction
  ds: 0
  ap: 0
  needs_target: yes
  on effect: say "A flash"
  on damage to me when source != none: cast this on source
spell Candle:
  school: conjuration
  ds: 10
  ap: 1
  on effect: say "A light"
"""
PAX = (
    "add Pax: creature(class: Paladin, augmentation: 20, one_handed: 8, "
    'weapons: ["Iron Dagger"], spells: ["War Song"])'
)


@pytest.fixture
def fight(tmp_path):
    def run(*lines, runs=10):
        (tmp_path / "brew.ccd").write_text(BREW)
        (tmp_path / "fight.play").write_text("\n".join((*lines, "")))
        return ccdsl.simulate(tmp_path / "fight.play", runs, seed=1, jobs=1)

    return run


def test_a_buff_that_takes_part_of_a_turn_does_as_well_as_writing_it_in(fight):
    lines = 'use "brew.ccd"', "add Hildreth", PAX, 'add 3 "Tunnel Imp"'
    written = 'tactics for Pax:\n  if not me has Keen: cast "War Song" on me\n  improvise'
    default, careful = (fight(*it, runs=600).wins["heroes"] for it in (lines, (*lines, written)))
    assert default >= careful - 600 * 0.05


@pytest.mark.parametrize("spell", ["Spiritual Weapon", "Call Lightning"])
def test_a_spell_in_play_is_sustained_and_not_cast_again(spell):
    table = ccdsl.Table("fifth", seed=1)
    table.run(f'add Nia: creature(class: Cleric, level: 5, wisdom: 16, spells: ["{spell}"])')
    table.run("add Wall: creature(side: monsters, max_hp: 900)\ntactics for Wall: stop\nstart")
    told = [str(table.run("auto")) for _ in range(8)]
    assert sum(f"casts {spell}" in turn for turn in told) == 1
    assert sum("Wall" in turn and "rolls" in turn for turn in told) > 1


def test_a_reaction_is_not_called_unused(fight):
    zed = "add Zed: creature(class: Wizard, level: 4, intelligence: 16, "
    report = fight("use fifth", zed + 'spells: [Shield, "Fire Bolt", "Hold Monster"])', "add Orc")
    assert ("Zed", "Hold Monster") in report.unused
    assert ("Zed", "Shield") not in report.unused


def test_a_homebrew_reaction_that_asks_nothing_is_not_called_unused(fight):
    ana = 'add Ana: creature(weapons: ["Iron Dagger"], spells: [Riposte, Candle])'
    assert fight('use "brew.ccd"', ana, 'add "Tunnel Imp"').unused == [("Ana", "Candle")]


def test_a_table_of_fights_names_only_what_none_of_them_used(fight):
    ana = 'add Ana: creature(one_handed: 20, weapons: ["Iron Dagger"], spells: [Candle], '
    lines = 'use "brew.ccd"', ana + 'items: ["Healing Potion"])'
    easy = fight(*lines, 'add "Tunnel Imp"', "tactics for Tunnel_Imp: stop")
    hard = fight(*lines, 'add 2 "Tunnel Imp"')
    assert ("Ana", "Healing Potion") in easy.unused
    notes = Sweep("imps", [(1, easy), (2, hard)]).notes()
    assert "Held but never used when improvising: Ana's Candle." in notes
