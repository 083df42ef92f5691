"""Whom the default tactics pass over, and what the report says that they left unused."""

import pytest

import ccdsl


@pytest.fixture
def fight(tmp_path):
    def run(*lines, runs=10):
        (tmp_path / "fight.play").write_text("\n".join((*lines, "")))
        return ccdsl.simulate(tmp_path / "fight.play", runs, seed=1, jobs=1)

    return run


@pytest.mark.parametrize(("game", "hiding"), [("fifth", "Hidden"), ("castles", "Invisible")])
def test_a_foe_in_hiding_is_attacked_last(fight, game, hiding):
    lines = (
        f"use {game}",
        "add Troll",
        "add Sly: creature(max_hp: 1)",
        f"give {hiding} to Sly",
        "tactics for Sly: stop",
    )
    wall = "add Wall: creature(max_hp: 100000)", "tactics for Wall: stop"
    assert fight(*lines, *wall, runs=2).tally.outs["Sly"] == 0
    assert fight(*lines, runs=2).tally.outs["Sly"] == 2


HAG = """
use caverns
creature Hag:
  side: monsters
  weapons: ["Iron Dagger"]
  action mutter: say "..."
  action cackle: say "..."
  tactics:
    cackle
    improvise
"""


def test_what_written_tactics_use_is_not_called_unused(fight, tmp_path):
    (tmp_path / "hag.ccd").write_text(HAG)
    lines = 'use "hag.ccd"', "add Hag", "add Hildreth"
    assert [it for who, it in fight(*lines).unused if who == "Hag"] == ["mutter"]
    own = "tactics for Hag:\n  mutter\n  improvise"
    assert [it for who, it in fight(*lines, own).unused if who == "Hag"] == ["cackle"]


@pytest.mark.parametrize("game", ["castles", "darkenfold"])
def test_passive_abilities_are_not_called_unused(fight, game):
    ana = "add Ana: creature(class: Fighter, level: 3, weapons: [Longsword, Dagger])"
    assert fight(f"use {game}", ana, "add Ogre").unused == [("Ana", "Dagger")]


def test_a_monster_uses_a_power_that_pays(fight):
    party = "add 3 Guard: creature(class: Fighter, level: 5, weapons: [Longsword])"
    report = fight("use castles", party, "add Basilisk")
    assert report.tally.held["Basilisk", "Petrifying Gaze"] > 0


def test_no_interval_of_damage_goes_below_nothing(fight):
    report = fight(
        "use castles", "add Ana: creature(weapons: [Dagger], max_hp: 1)", "add Orc", runs=4
    )
    assert min(each["low"] for each in report.to_json()["damage"]) == 0


def test_health_that_was_gained_is_not_shown_as_a_part_of_less(fight):
    ana = "add Ana: creature(max_hp: 50, hp: 1)"
    report = fight(
        "use fifth", ana, "add Orc", "tactics for Orc: stop", "tactics for Ana: heal 60 to me"
    )
    assert "Ana: health 50 up from 1" in "\n".join(report.lines())


def test_a_heal_that_comes_with_a_condition_is_not_wasted_on_someone_who_has_it():
    table = ccdsl.Table("castles", seed=1)
    table.run('add Odo: creature(class: Cleric, level: 5, spells: [Aid, "Cure Light Wounds"])')
    table.run("add Ana: creature(class: Fighter, level: 9, max_hp: 40, weapons: [Longsword])")
    table.run("add Ogre(max_hp: 90)\ngive Aided to Ana\nstart\nset Ana.hp = 0")
    while table.value("active.name") != "Odo":
        table.run("next")
    assert "casts Cure Light Wounds" in str(table.run("auto"))


def test_nobody_heals_a_friend_who_is_only_asleep(fight):
    odo = 'add Odo: creature(class: Cleric, max_hp: 900, spells: ["Cure Light Wounds"])'
    ana = "add Ana: creature(max_hp: 40, hp: 10, conditions: [Asleep])"
    report = fight("use castles", odo, ana, "add Orc", runs=3)
    assert report.tally.held["Odo", "Cure Light Wounds"] == 0


def test_regeneration_does_not_hide_the_worth_of_lasting_harm(fight):
    report = fight("use fifth", "add Odo", "add Brenna", "add 3 Troll")
    assert report.tally.held["Odo", "Spirit Guardians"] > 0


def test_a_song_that_holds_everyone_for_a_while_does_not_win_the_fight(fight):
    party = "add 3 Guard: creature(class: Fighter, level: 7, weapons: [Longsword])"
    assert fight("use castles", party, "add 2 Harpy").wins["heroes"] == 10


def test_a_move_that_has_run_out_is_used_again_in_the_next_fight(fight):
    ana = "add Ana: creature(class: Fighter, level: 2, max_hp: 300, weapons: [Longsword])"
    report = fight("use fifth", ana, "add Dummy: creature(side: monsters, max_hp: 60)")
    assert report.tally.held["Ana", "action_surge"] == 10


def played(game, who, *lines):
    """Return what someone does with their first turn."""
    table = ccdsl.Table(game, seed=1)
    table.run("\n".join((*lines, "start")))
    while table.value("active.name") != who:
        table.run("next")
    return str(table.run("auto"))


def test_a_foe_who_would_get_up_again_is_left_to_those_who_can_keep_it_down():
    foes = "add Troll(hp: 60)", "add Ogre"
    assert "attacks Troll" not in played("fifth", "Brenna", "add Brenna", *foes)
    ana = 'add Ana: creature(class: Wizard, level: 5, intelligence: 18, spells: ["Fire Bolt"])'
    assert "attacks Troll" in played("fifth", "Ana", ana, *foes)


@pytest.mark.parametrize(("who", "deed"), [("Doc", "tries medicine"), ("Gus", "attacks")])
def test_those_who_differ_only_in_a_map_are_measured_apart(who, deed):
    lines = (
        'add Doc: creature(level: 10, exp: ["fighting": 500, "medicine": 500])',
        'add Gus: creature(level: 10, exp: ["fighting": 500])',
        'add Ana: creature(level: 10, hp: 0, exp: ["fighting": 500])',
        'add "Cave Bear"',
    )
    assert f"{who} {deed}" in played("caves", who, *lines)


def test_those_who_differ_only_in_a_figure_of_a_weapon_are_measured_apart(fight):
    report = fight(
        "use castles",
        "add Ana: creature(class: Fighter, weapons: [Longsword, Dagger])",
        "add Bo: creature(class: Fighter, weapons: [Longsword, Dagger(damage: 5d6)])",
        "add Dummy: creature(side: monsters, max_hp: 60)",
        "tactics for Dummy: stop",
    )
    uses = report.tally.held
    assert uses["Ana", "Longsword"] > uses["Ana", "Dagger"]
    assert uses["Bo", "Dagger"] > uses["Bo", "Longsword"]


def test_a_poor_medic_fights_on_beside_a_wounded_friend():
    lines = (
        'add Doc: creature(level: 10, exp: ["fighting": 500, "medicine": 200])',
        'add Ana: creature(level: 10, hp: 10, exp: ["fighting": 500])',
        'add 2 "Quill Lizard"',
    )
    assert "Doc attacks" in played("caves", "Doc", *lines)


def wizard(spells, level=7):
    scores = "intelligence: 18, dexterity: 14, constitution: 14"
    return f"add Wiz: creature(class: Wizard, level: {level}, {scores}, spells: [{spells}])"


@pytest.mark.parametrize("spell", ["Web", "Slow", "Polymorph"])
def test_what_a_blow_would_end_is_not_cast_by_someone_whom_all_attack(fight, spell):
    party = wizard(f'"Scorching Ray", {spell}'), "add Brenna", "add Pip"
    assert ("Wiz", spell) in fight("use fifth", *party, "add 2 Ettin", "add Ogre").unused


def test_it_is_still_cast_when_it_pays(fight):
    party = wizard('"Fire Bolt", Web'), "add Brenna", "add Pip"
    report = fight("use fifth", *party, 'add "Stone Giant"', "add 2 Ogre")
    assert ("Wiz", "Web") not in report.unused


@pytest.mark.parametrize("spell", ["False Life", "Sleep"])
def test_what_one_foe_uses_up_is_not_counted_against_them_all(fight, spell):
    report = fight("use fifth", wizard(f'Fireball, "{spell}"', 5), "add 4 Orc", runs=20)
    assert report.tally.held["Wiz", "Fireball"] > 2 * report.tally.held["Wiz", spell]


def test_a_caster_with_no_list_uses_the_class_list(fight):
    report = fight("use fifth", "add Wy: creature(class: Warlock, charisma: 16)", "add Zombie")
    assert ("Wy", "Eldritch Blast") in report.tally.harm


def test_someone_whom_their_own_turn_would_kill_can_be_measured(fight):
    doom = "condition Doom:\n  at start of my turn when round == 1: damage 99 to me"
    ana = "add Ana: creature(weapons: [Longsword], dexterity: 18)"
    lines = "use darkenfold", doom, ana, "add Orc", "start", "give Doom to Ana", "next", "next"
    assert fight(*lines).runs == 10


def test_a_bound_mage_does_not_struggle_with_actions_kept_for_spells(fight):
    mage = "add Ilse: creature(class: Mage, spells: [Firebolt])"
    lines = "use caverns", mage, 'add "Straw Dummy"(side: monsters)', "start", "next", "next"
    assert not fight(*lines, "give Bound(score: 200) to Ilse", runs=2).tally.refused


def test_someone_whom_the_foes_pass_over_still_concentrates(fight):
    party = wizard('"Scorching Ray"', 5), "add Brenna", "add Odo(max_hp: 150)"
    report = fight("use fifth", *party, "add Ettin", "add 4 Thug")
    assert ("Odo", "Spirit Guardians") not in report.unused


def test_a_guard_is_raised_in_an_even_fight_but_not_in_place_of_the_only_hope(fight):
    pair = wizard('"Scorching Ray", "Mirror Image"', 5), "add Brenna"
    assert ("Wiz", "Mirror Image") not in fight("use fifth", *pair, "add 4 Bugbear").unused
    alone = fight("use fifth", wizard('Fireball, "Mirror Image"', 5), "add 4 Orc")
    assert alone.tally.held["Wiz", "Fireball"] > 2 * alone.tally.held["Wiz", "Mirror Image"]


def test_a_crowd_is_controlled_though_any_one_of_them_could_be_felled(fight):
    party = (
        "add 2 F: creature(class: Fighter, level: 7, strength: 16, weapons: [Longsword])",
        'add W: creature(class: Wizard, level: 9, spells: ["Magic Missile", Confusion])',
    )
    assert fight("use darkenfold", *party, "add 6 Bugbear").tally.held["W", "Confusion"] >= 5


def test_a_move_for_later_turns_is_worth_less_to_someone_about_to_fall(fight):
    party = wizard('"Fire Bolt", "Scorching Ray", "Spiritual Weapon"', 9), "add Brenna"
    held = fight("use fifth", *party, "add Owlbear", "add 4 Bugbear").tally.held
    assert held["Wiz", "Scorching Ray"] > held["Wiz", "Spiritual Weapon"]


def test_a_reaction_is_unused_only_if_it_never_fires(fight):
    lines = "use fifth", wizard('"Fire Bolt", Shield, Counterspell', 5), "add 2 Orc"
    assert {"Shield", "Counterspell"} & {it for _, it in fight(*lines).unused} == {"Counterspell"}


def test_a_bind_is_not_counted_on_against_a_foe_who_soon_struggles_free(fight):
    skills = "destruction: 28, conjuration: 28, max_hp: 20, spell_slots: 2"
    mage = f"add W: creature(class: Mage, {skills}, spells: [Firebolt, Bind])"
    assert ("W", "Bind") in fight("use caverns", mage, 'add 2 "Ridgeback Wolf"').unused


RAGER = (
    "add R: creature("
    "class: Barbarian, level: 9, strength: 17, constitution: 15, weapons: [Greataxe])"
)


def test_the_blows_that_an_area_helps_are_counted_once(fight):
    scores = "wisdom: 17, constitution: 14, dexterity: 14"
    druid = f'add D: creature(class: Druid, level: 9, {scores}, spells: ["Guiding Bolt", Web])'
    assert ("D", "Web") in fight("use fifth", druid, RAGER, "add 7 Ghoul").unused


def test_a_guard_is_not_raised_by_someone_who_will_fall_at_once(fight):
    party = wizard('Fireball, "Fire Shield"', 9), RAGER, "add Brenna"
    assert ("Wiz", "Fire Shield") in fight("use fifth", *party, "add 16 Wolf").unused


def test_a_foe_who_is_tripped_is_expected_to_stand_up(fight):
    party = wizard('"Scorching Ray", Grease', 9), RAGER
    assert fight("use fifth", *party, "add 5 Ogre").tally.held["Wiz", "Grease"] < 3


def test_a_spell_is_not_cast_at_those_whom_it_cannot_affect(fight):
    party = wizard('"Hold Person", "Fire Bolt"', 5), "add 2 Brenna", "set Wiz.max_hp = 900"
    foes = "add 2 Ogre", "add Orc(strength: 30, attacks: 4, max_hp: 60)"
    lines = "use fifth", *party, "set Wiz.hp = 900", *foes
    assert fight(*lines).tally.held["Wiz", "Hold Person"] > 0
    assert (
        fight(*lines, "set Orc.initiative = 99", "tactics for Orc: die me").tally.held[
            "Wiz", "Hold Person"
        ]
        == 0
    )
