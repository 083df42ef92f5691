"""What measures well but costs its side the fight is held back, in `sim` and `auto` alike."""

import ccdsl

WIZARD = """use fifth
add Ilse: creature(class: Wizard, level: 3, intelligence: 17, constitution: 14, dexterity: 14,
  spells: ["Magic Missile", "Fire Bolt"])
add 3 Skeleton
"""
ILLUSIONIST = """use castles
add Ilse: creature(class: Illusionist, level: 7, intelligence: 16, weapons: [Staff],
  spells: ["Colour Spray"])
add Bron: creature(class: Barbarian, level: 7, strength: 16, weapons: [Spear])
add Wren: creature(class: Ranger, level: 7, dexterity: 16, weapons: ["Short Bow"], armour: Leather)
add 10 Gnoll
"""


def fight(tmp_path, script, runs=200, jobs=1):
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


def test_a_spell_that_is_held_back_draws_no_blows(tmp_path):
    plain, gifted = (fight(tmp_path, ILLUSIONIST + it) for it in ("", 'give "Dark Chaos" to Ilse'))
    assert gifted.held_back == [("Ilse", "Dark Chaos")]
    assert gifted.wins["heroes"] >= plain.wins["heroes"] - 10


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
