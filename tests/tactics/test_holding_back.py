"""Moves that a game's own hints must neither hide from the default tactics nor waste."""

import ccdsl

STUPOR = """
use castles
spell Stupor:
  level: 1
  casters: [Wizard]
  area: yes
  gives: Held
  turns: 5
"""


def fight(tmp_path, *lines, runs):
    (tmp_path / "fight.play").write_text("\n".join((*lines, "")))
    return ccdsl.simulate(tmp_path / "fight.play", runs, seed=1, jobs=1)


def test_a_curse_with_no_save_is_cast_on_foes(tmp_path):
    (tmp_path / "stupor.ccd").write_text(STUPOR)
    report = fight(
        tmp_path,
        'use "stupor.ccd"',
        "add Brand: creature(class: Fighter, level: 2, weapons: [Longsword])",
        "add Ilse: creature(class: Wizard, level: 2, max_hp: 30, spells: [Stupor])",
        "add 3 Orc",
        runs=20,
    )
    assert ("Ilse", "Stupor") not in report.unused
    assert report.wins["heroes"] >= 18


def test_a_caves_medic_keeps_fbr_for_treatments(tmp_path):
    lines = (
        "use caves",
        'add 2 Kit: creature(level: 8, exp: ["fighting": 500])',
        'add Mo: creature(level: 8, exp: ["fighting": 5, "medicine": 500])',
        'add 2 "Flint Crab"',
        "add Goblin",
    )
    careful = (
        "tactics for Mo:",
        "  let patient = lowest (allies + [me]) by hp",
        "  if patient.hp * 2 <= patient.max_hp: treat patient",
    )
    usual, written = (fight(tmp_path, *lines, *it, runs=200) for it in ((), careful))
    assert usual.wins["heroes"] >= written.wins["heroes"] - 10
