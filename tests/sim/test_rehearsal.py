"""What measures well but costs its side the fight is held back, in `sim` and `auto` alike."""

import pytest

import ccdsl

WIZARD = """use fifth
add Ilse: creature(class: Wizard, level: 3, intelligence: 17, constitution: 14, dexterity: 14,
  spells: ["Magic Missile", "Fire Bolt"])
add 3 Skeleton
"""
GAME = """
kind creature:
  life: number = 10
  might: number = 0
  tricks: list of trick
  state moves = 1 resets at start of my turn
  define health = life
  define out = life <= 0
kind trick:
  harm: number = 0
  cure: number = 0
  charges: number = 1
trick Flare:
  harm: 90
trick Salve:
  cure: 9
  charges: 9
turn order: highest might
action swing(target: creature, by doer: creature):
  require doer.moves > 0 else "No moves are left."
  doer.moves -= 1
  if 1d6 > 2: target.life -= 1 + doer.might
action play(tool: trick, on target: creature, by doer: creature):
  require doer.moves > 0 and tool.charges > 0 else "It cannot be played now."
  doer.moves -= 1
  tool.charges -= 1
  target.life += tool.cure - tool.harm
"""
CELLAR = """use "game.ccd"
add Tor: creature(side: heroes, life: 24, might: 11)
add Ilse: creature(side: heroes, life: 8, might: 1)
add 11 Rat: creature(side: rats, life: 2)
"""


def fight(tmp_path, script, runs=200, jobs=1):
    (tmp_path / "game.ccd").write_text(GAME)
    (tmp_path / "fight.play").write_text(script)
    return ccdsl.simulate(tmp_path / "fight.play", runs, seed=1, jobs=jobs)


def test_a_spell_that_costs_the_fight_is_held_back_and_named(tmp_path):
    plain, gifted = (fight(tmp_path, WIZARD + it) for it in ("", "give Grease to Ilse\n"))
    assert gifted.wins == plain.wins
    assert gifted.held_back == [("Ilse", "Grease")]
    assert gifted.to_json()["held_back"] == [{"creature": "Ilse", "thing": "Grease"}]
    notes = " ".join(gifted.notes())
    assert "went better without: Ilse's Grease." in notes
    assert notes.count("Grease") == 1


def test_what_is_held_back_draws_no_blows(tmp_path):
    """The flare fells no more rats than a swing, but they would all turn on its frail holder."""
    plain, gifted = (fight(tmp_path, CELLAR + it) for it in ("", "give Flare to Ilse"))
    assert 40 < plain.wins["heroes"] < 190
    assert gifted.held_back == [("Ilse", "Flare")]
    assert gifted.wins == plain.wins


def test_foes_go_for_a_healer_even_under_written_tactics(tmp_path):
    medic = CELLAR + "give Salve to Ilse\ntactics for Ilse: play Salve on Tor"
    idle = CELLAR + "tactics for Ilse: stop"
    few = "add 11", "add 6"
    assert fight(tmp_path, idle.replace(*few), runs=20).tally.outs["Ilse"] < 6
    assert fight(tmp_path, medic.replace(*few), runs=20).tally.outs["Ilse"] > 10


def test_a_spell_that_pays_is_still_cast(tmp_path):
    report = fight(tmp_path, WIZARD, runs=20)
    assert report.held_back == []
    assert report.tally.held["Ilse", "Magic Missile"] > 20


def test_workers_hold_back_the_same(tmp_path):
    alone, shared = (
        fight(tmp_path, WIZARD + f"give Grease to Ilse\nlet n = {n}", jobs=n) for n in (1, 2)
    )
    assert shared.tally == alone.tally


def test_auto_holds_it_back_too():
    table = ccdsl.Table("fifth", seed=1)
    table.run(WIZARD.removeprefix("use fifth\n") + "give Grease to Ilse\nauto all creatures")
    told = str(table.run("start"))
    assert "Magic Missile" in told
    assert "Grease" not in told


def test_a_change_of_shape_opens_the_fight_when_that_pays(tmp_path):
    druid = 'use fifth\nadd Fern: creature(class: Druid, level: 4, spells: ["Produce Flame"])\n'
    report = fight(tmp_path, druid + "add Orc\n", runs=50)
    plain = fight(tmp_path, druid + 'add Orc\ntake "Wild Shape" from Fern\n', runs=50)
    assert report.tally.held["Fern", "wild_shape"] >= 40
    assert report.wins["heroes"] > plain.wins["heroes"] + 10


@pytest.mark.parametrize(
    "line",
    [
        "if round == 9: play Flare on enemies.first\n  improvise",
        "if round == 1: play tricks.first on enemies.first\n  improvise",
        "if round == 9: improvise",
    ],
)
def test_what_written_tactics_may_use_cannot_be_hidden_from_the_foes(tmp_path, line):
    script = f"{CELLAR}give Flare to Ilse\ntactics for Ilse:\n  {line}"
    assert not fight(tmp_path, script, runs=1).tally.held_back
