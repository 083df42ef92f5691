"""Rest, long waits and temporary gifts in the bundled games."""

import pytest

import ccdsl

CHILL = "condition Chill:\n  at every 1 hour: damage 1 to me\n"


def table(game, script, **options):
    played = ccdsl.Table(game, seed=1, **options)
    played.run(script)
    return played


def test_the_hours_of_a_rest_interleave_with_harm():
    game = table("caverns", CHILL + "add Ana: creature(conditions: [Chill])\nrest 24 by Ana")
    assert game.value("[Ana.hp, clock]") == [10, 24 * 60]


def test_they_do_so_for_everyone_in_a_party():
    game = table("caverns", CHILL + "add 3 creature(side: heroes, conditions: [Chill])")
    game.run("rest 24 by all heroes\nexpect count (creatures where it.hp == 10) == 3")
    game.run("expect clock == 24 * 60 and creature3.conditions == [Chill]")
    game.run("undo\nexpect clock == 0")


def test_rest_ends_with_the_sleepers_death_and_so_does_the_harm():
    script = CHILL.replace("damage 1", "damage 8") + "add Ana: creature(conditions: [Chill])"
    game = table("caverns", script + "\nrest 24 by Ana")
    assert game.value("Ana.dead") and game.value("Ana.hp") == -12


@pytest.mark.parametrize("game", ["caverns", "castles", "darkenfold"])
def test_a_dead_boss_hurts_nobody(game):
    script = """
creature Boss:
  side: monsters
  at start of round: damage 2 to all enemies
add Boss
add Ana: creature(side: heroes)
damage 100 to Boss
start
expect Ana.hp == Ana.max_hp
"""
    table(game, script)


def test_years_pass_for_a_party_of_wizards():
    game = table("darkenfold", "add 10 creature(class: Wizard(level: 3, xp: 6000))")
    full = game.value("creature10.mana[arcane]")
    game.run("set creature10.mana[arcane] = 0\nwait 1 hour\nexpect creature10.mana[arcane] == 3")
    game.run("wait 520 weeks")
    assert game.value("creature10.mana[arcane]") == full > 3


def test_borrowed_armour_gives_way_again_even_after_reopening(tmp_path):
    save = tmp_path / "camp.ccsave"
    with table("castles", 'add Ana: creature(armour: "Mail Shirt")', save=save) as game:
        told = game.run("give Leather to Ana for 1 hour").lines
        assert told[-1] == "Ana gains Leather for 1 hour, and then Mail Shirt comes back"
    with ccdsl.Table(save=save) as game:
        game.run('wait 1 hour\nexpect Ana.armour == "Mail Shirt" and Ana.ac == 14')
        game.run("undo\nexpect Ana.armour == Leather and Ana.ac == 12")


def test_what_is_set_aside_keeps_its_own_end():
    game = table("castles", 'add Ana: creature\ngive "Mail Shirt" to Ana for 2 hours')
    game.run("give Leather to Ana for 1 hour\nwait 1 hour")
    assert game.value("Ana.armour") == "Mail Shirt"
    game.run("wait 1 hour\nexpect Ana.armour == none")


def test_a_shorter_refresh_tells_the_end_that_stands():
    game = table("castles", "condition Cursed\nadd Ana: creature\ngive Cursed to Ana for 7 days")
    assert game.run("give Cursed to Ana for 1 minute").lines == ["Ana gains Cursed anew for 7 days"]


def test_a_growing_list_of_effects_is_saved_and_undone_whole(tmp_path):
    save = tmp_path / "camp.ccsave"
    script = "condition Boon:\n  stacking: separate\nadd Ana: creature\n"
    with table("castles", script + "give Boon to Ana for 1 hour\n" * 4, save=save):
        pass
    with ccdsl.Table(save=save) as game:
        game.run("expect count Ana.conditions == 4\nundo 2\nexpect count Ana.conditions == 2")
        game.run("redo\nexpect count Ana.conditions == 3\nwait 1 hour\nexpect Ana.conditions == []")
