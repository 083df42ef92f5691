"""What the pack's own examples cannot show: its narration, homebrew on top, and whole fights."""

from fractions import Fraction
from pathlib import Path

import pytest

import ccdsl
from ccdsl.table.examples import examples_of, run_example, unfired

EXAMPLES = Path(__file__).parents[2] / "examples"
MARSH = EXAMPLES / "marsh.ccd"
CLASSES = ["Warrior", "Paladin", "Mage", "Warlock", "Ranger", "Berserker"]
GRIM = """
use caverns
option slow_healing = yes
change weapon "Iron Dagger":
  ds: 22
change kind creature:
  scars: number = 0
remove rule "Mercy" from Paladin
replace rule "Fatigue":
  before pay: require actor.ap >= amount else "{actor} is exhausted"
rule "Slow healing":
  modify heal when slow_healing: amount /= 2
"""


def play(script, pack="caverns"):
    """Run a script whose `expect` lines do the checking, and see that it used all its dice."""
    table = ccdsl.Table(pack, seed=1)
    table.run(f"{script}\ndice 100")
    assert table.run("print 1d100").printed == [100]
    return table


def test_every_roll_of_an_attack_can_be_checked_by_eye():
    table = play("""
add Ana: creature(one_handed: 10, weapons: ["Iron Axe"])
add Grik: creature(class: Warrior, endurance: 2)
""")
    table.run("dice 9 14  3 4  5 6  7")
    assert list(table.run("attack Grik by Ana").lines) == [
        "Ana attacks Grik with Iron Axe: 2d20 (9, 14) + 10 = 33 against 29, hit",
        "Grik tries to save: 2d20 (3, 4) + 2 = 9 against 39, failed",
        "Roll the save again? Grik says yes",
        "Grik tries again: 2d20 (5, 6) + 2 = 13 against 39, failed",
        "Ana rolls 1d8 (7) = 7",
        "Grik takes 7 damage and has 18 hp",
    ]


@pytest.mark.parametrize(("answer", "told"), [("tainted", "poison"), ("not tainted", "no poison")])
def test_reveal_poison_answers_only_when_it_works(answer, told):
    table = play('add Ana: creature(spells: ["Reveal Poison"])')
    cast = f'cast "Reveal Poison" by Ana choosing {answer}'
    assert f"Ana senses {told}" in table.run(f"dice 10 10\n{cast}").lines
    assert "senses" not in str(table.run(f"dice 10 9\n{cast}"))


def test_a_victim_saves_once_however_homebrew_deals_to_them():
    play("""
item Ember:
  on attack when passed: deal 2 to target
spell Hail:
  school: destruction
  ds: 10
  ap: 1
  on effect:
    repeat 3 times: deal 1 to target
add Ana: creature(weapons: ["Light Spear"], spells: [Hail], items: [Ember])
add Grik: "Straw Dummy"
dice 10 10  20 20    10 10  20 20
attack Grik by Ana
cast Hail on Grik by Ana
expect Grik.hp == 20
dice 10 10  1 1    10 10  1 1
attack Grik by Ana
cast Hail on Grik by Ana
expect Grik.hp == 20 - 5 - 3
""")


def test_a_doubled_hit_that_is_stopped_is_stopped_whole():
    play("""
item Buckler:
  before hit me once per turn: cancel
weapon Lash like "Wood Axe":
  instead of hit: damage 1 to target
add Ana: creature(class: Warlock, one_handed: 40, weapons: [Lash])
add Grik: "Straw Dummy"
attack Grik by Ana choosing twice
expect Grik.hp == 18
give Buckler to Grik
attack Grik by Ana choosing twice
expect Grik.hp == 18
""")


def test_mercy_covers_what_homebrew_adds_to_a_blow_but_not_thorns():
    play("""
item Smite:
  on hit by me: damage 5 to target
  on effect by me: damage 5 to target
item Thorns:
  on damage to me: damage 5 to source
add Ana: creature(class: Paladin, weapons: ["Iron Dagger"], spells: ["Cast Light"])
add Grik: "Straw Dummy"(hp: 3)
give Smite to Ana
give Thorns to Ana
dice 10 10  1    10 10
attack Grik by Ana choosing spare
cast "Cast Light" on Grik by Ana choosing spare
expect Grik.hp == 1
damage 1 to Ana by Grik choosing spare
expect Grik.hp == -4
""")


def test_a_spell_inside_an_attack_or_a_weapon_inside_a_spell_shares_its_save():
    play("""
weapon Sparker like "Wood Axe":
  on hit: effect on target with Firebolt
spell "Dancing Axe" like "Cast Light":
  on effect:
    repeat 2 times: hit target with "Wood Axe"
add Ana: creature(weapons: [Sparker], spells: ["Dancing Axe"])
add Grik: "Straw Dummy"
dice 10 10  1 1  2  3    10 10  1 1  2  3
attack Grik by Ana
cast "Dancing Axe" on Grik by Ana
expect Grik.hp == 20 - 2 - (3 + 3) - 2 - 3
""")


def test_a_countered_release_is_spent():
    play("""
item Counter:
  before cast on me: cancel
add Ana: creature(conjuration: 85, destruction: 30, spells: ["Spell Stasis", Firebolt])
add Grik: "Straw Dummy"(items: [Counter])
cast "Spell Stasis" by Ana
release Firebolt on Grik by Ana
expect Grik.hp == 20 and count Ana.spells_in_stasis == 0 and Ana.ap == 30 - 9 - 2 - 1
""")


def test_a_feat_that_a_condition_calls_for_never_holds_up_the_turn():
    play("""
condition Dizzy:
  at end of my turn when me passes (feat 2 with endurance): end this
add Ana: creature(conditions: [Dizzy])
start
pay 3
next
expect round == 2 and Ana has Dizzy
next
expect not (Ana has Dizzy)
""")


def test_a_feat_that_a_spell_calls_for_is_free():
    play("""
spell Grease:
  school: conjuration
  ds: 2
  ap: 1
  on effect when target fails (feat 41 with agility): give Stunned to target
add Ana: creature(spells: [Grease])
add Grik: "Straw Dummy"(actions: 0)
start
cast Grease on Grik
expect Grik has Stunned and Grik.ap == 30
""")


def test_slow_thunder_costs_one_turn_and_lands_later():
    script = """
add Ana: creature(destruction: 60, spells: ["Slow Thunder"])
add Grik: "Straw Dummy"
start
dice 10 10  1 1
cast "Slow Thunder" on Grik
next
expect active == Ana and Grik.hp == 20
dice 1 1
next
expect active == Grik and Grik.hp == 10 and Grik.actions == 3
"""
    play(script, MARSH)


def test_the_marsh_warden_and_its_mire():
    script = """
add Ana: creature(class: Warden, strength: 4, hp: 5, weapons: ["Rusty Broadsword"])
add Bo: creature(conjuration: 45, spells: [Quagmire])
add Bogling
expect Ana.strength == 8 and Ana.endurance == 6 and Ana.max_hp == 35
dice 6 5  1 1  4
attack Bogling by Ana choosing wild
dice 6 5  1 1  4
attack Bogling by Ana choosing relent
expect Bogling.hp == 1
cast Quagmire on Ana by Bo
expect refused attack Bogling by Ana
dice 20 17
wriggle by Ana
expect not (Ana has Mired)
"""
    play(script, MARSH)


def test_grim_house_rules(tmp_path):
    pack = tmp_path / "grim.ccd"
    pack.write_text(GRIM, "utf-8")
    script = """
add Ana: creature(class: Paladin, hp: 1, ap: 1, weapons: ["Iron Dagger"])
add Grik: "Straw Dummy"
heal 9 to Ana
expect Ana.hp == 5 and Ana.scars == 0
expect refused attack Grik by Ana choosing spare
dice 8 8
attack Grik by Ana
expect Grik.hp == 20
expect refused attack Grik by Ana
"""
    play(script, pack)


def test_a_house_rule_can_ban_what_the_ready_party_uses(tmp_path):
    pack = tmp_path / "bans.ccd"
    bans = 'remove class Warlock\nremove spell Fireball\nremove weapon "Training Rapier"'
    pack.write_text(f"use caverns\n{bans}", "utf-8")
    table = ccdsl.Table(pack)
    assert table.value("catalog class") == [name for name in CLASSES if name != "Warlock"]
    assert table.value("[count (catalog weapon), count (catalog spell)]") == [34, 25]
    with pytest.raises(ccdsl.Error, match="Warlock"):
        table.run("add Ana: creature(class: Warlock)")


def chance_of(table, question):
    [odds] = table.run(f"odds {question}").printed
    assert (odds["exact"], odds["unresolved"]) == (True, "0")
    return Fraction(odds["distribution"]["true"])


def reaching(total):
    """The chance that 2d20 comes to this much or more."""
    return Fraction(sum(a + b >= total for a in range(1, 21) for b in range(1, 21)), 400)


@pytest.mark.parametrize("calling", CLASSES)
def test_mortal_trade_has_exact_odds(calling):
    table = play(f"""
add Ana: creature(restoration: 5, actions_per_turn: 5, spells: ["Mortal Trade"])
add Bo: creature(class: {calling}, hp: -3)
start
""")
    traded = 'Bo.hp == Bo.max_hp and Ana.hp == 0 after cast "Mortal Trade" on Bo'
    assert chance_of(table, traded) == reaching(20 - 5)


@pytest.mark.parametrize("calling", CLASSES)
def test_spell_stasis_has_exact_odds(calling):
    table = play(f"""
add Ana: creature(conjuration: 55, destruction: 10, spells: ["Spell Stasis", Fireball])
add Bo: creature(class: {calling}, side: monsters, endurance: 20)
""")
    hurt = 'Bo.hp < Bo.max_hp after cast "Spell Stasis" by Ana; release Fireball on Bo by Ana'
    stored, saved = reaching(85 - 55) * reaching(40 - 10), reaching(40 + 10 - 20)
    assert chance_of(table, hurt) == stored * (1 - saved)


@pytest.mark.parametrize("calling", CLASSES)
def test_a_character_made_on_the_defaults_can_fight(calling):
    table = play(f"""
make_character "Ana" choosing calling: {calling}
add Grik: "Straw Dummy"
start
dice 20 20  1 1
attack Grik
expect Grik.hp < 20
""")
    assert table.value("count Ana.spells") == table.value("Ana.spell_slots")
    assert table.value("sum (catalog skill) by Ana[it]") == 20 + 15


@pytest.mark.parametrize("hero", ["Hildreth", "Osmund", "Ysolde", "Corvane", "Tamsel", "Ulgar"])
def test_the_ready_party_is_made_by_the_book(hero):
    play(f"""
add Ana: {hero}
expect sum (catalog skill) by Ana[it] == 20 + 15
expect (sum (catalog core_stat) by Ana[it]) - Ana.class.endurance in 13..16
expect Ana[Ana.weapons.first.type] == Ana.best_weapon_skill
expect count Ana.spells <= Ana.spell_slots
""")


@pytest.mark.parametrize("seed", range(12))
def test_the_ambush_is_fought_to_its_end(seed):
    table = ccdsl.Table(seed=seed)
    table.run_file(EXAMPLES / "ambush.play")
    assert table.value("round") == 0
    sides = {table.value(f"{name}.side") for name in table.value("creatures where not it.out")}
    assert len(sides) == 1


def test_the_opening_encounter_is_a_fair_fight():
    report = ccdsl.simulate(EXAMPLES / "encounter.play", runs=200, seed=1, jobs=1).to_json()
    assert report["draws"] == 0
    assert 80 <= report["wins"]["heroes"] <= 150


@pytest.mark.parametrize(
    "pack", ["marsh", "venom", "trinkets", "potions", "duelist", "harsh_table"]
)
def test_the_teaching_packs_pass_their_examples(pack):
    results = [run_example(each, seed=1) for each in examples_of(str(EXAMPLES / f"{pack}.ccd"))]
    assert results
    assert [result.error for result in results if result.error] == []


def test_the_examples_pass_and_fire_every_rule():
    results = [run_example(example, seed=1) for example in examples_of("caverns")]
    assert [str(result.error) for result in results if result.error] == []
    assert [rule.header.text for rule in unfired("caverns", results)] == []


@pytest.mark.parametrize(
    ("face", "outcome"),
    [(1, "loses 10 hp"), (2, "still unconscious"), (5, "still unconscious"), (6, "Ana wakes")],
)
def test_a_mortality_save_states_its_outcome(face, outcome):
    table = play("add Ana: creature(max_hp: 20, hp: -1)")
    assert outcome in table.run(f"dice {face}\nmortality by Ana").lines[-1]


def test_regaining_nothing_is_not_told_as_a_gain():
    table = play("add Ana: creature")
    assert table.run("rest 1 by Ana").lines == [
        *("Ana rests for 1 hour", "Ana gains Resting for 1 hour"),
        *("Time passes: 1 hour", "Ana loses Resting"),
    ]
    assert table.run("heal 5 to Ana").lines == ["Ana is unhurt"]


def test_the_level_up_question_says_what_each_gain_gives():
    table = ccdsl.Table("caverns", asks=True)
    table.run("add Ana: creature(class: Mage, xp: 100)")
    prompt = table.run("level up Ana choosing not swift").pending.prompt
    assert "more_hp is 5 hp" in prompt
    assert "more_spells two spell slots" in prompt


def test_a_new_character_needs_a_name():
    table = ccdsl.Table("caverns", seed=1)
    with pytest.raises(ccdsl.Error, match="needs `NAME`"):
        table.run("make character")
    table.run("make character Wren")
    assert table.value("Wren.name") == "Wren"


def test_an_action_allowed_anyway_leaves_no_debt():
    table = play('add Ana: creature(class: Mage, agility: 9)\nadd Bo: "Straw Dummy"\nstart')
    usual = table.value("Ana.actions")
    table.run(f"pay {usual + 1} by Ana anyway")
    assert table.value("Ana.status").endswith(f" 0/{usual} actions")
    table.run("next\nnext")
    assert table.value("Ana.actions") == usual
