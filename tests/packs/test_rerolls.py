"""In every bundled game, `reroll roll` is all that a second chance needs."""

import pytest

import ccdsl

D20_ROLLS = {
    "aim": "attack Foe by Ana",
    "check": "check strength against {} by Ana",
    "save": "save wisdom against {} by Ana",
}
# The game, the event, a command that makes it, and the face of a failure and of a success.
ROLLS = [
    *(
        (game, event, command.format(difficulty), "2", "19")
        for game, difficulty in {"fifth": 15, "castles": 0, "darkenfold": 0}.items()
        for event, command in D20_ROLLS.items()
    ),
    ("caves", "attempt", 'check "lore" by Ana', "3", "1"),
    ("caves", "attempt", "attack Foe by Ana", "3", "1"),
]


def table_with(game, event, when):
    table = ccdsl.Table(game, seed=1)
    table.run(
        "condition Fated:\n"
        "  state outcome: yes/no?\n"
        f"  on {event} by me when {when}: reroll roll\n"
        f"  on {event} by me last: outcome = passed"
    )
    table.run("add Ana: creature\nadd Foe: creature(side: foes)\ngive Fated to Ana")
    return table


@pytest.mark.parametrize(("game", "event", "command", "low", "high"), ROLLS)
def test_the_new_roll_decides(game, event, command, low, high):
    table = table_with(game, event, "yes")
    for faces, passes in ((f"{high} {low}", False), (f"{low} {high}", True)):
        table.run(f"dice {faces}\n{command}")
        assert table.value("Ana.Fated.outcome") is passes


def test_the_new_roll_is_told_and_can_be_critical():
    told = str(table_with("fifth", "aim", "not passed").run("dice 2 20\nattack Foe by Ana"))
    assert "1d20 (20) + 2 = 22 against AC 10, a critical hit." in told


def test_a_rerolled_death_save_counts_once():
    table = table_with("fifth", "death_save", "not passed")
    table.run("damage Ana.hp to Ana\ndice 1 15\ndeath_save by Ana")
    assert table.value("[Ana.Dying.successes, Ana.Dying.failures]") == [1, 0]


def test_a_second_natural_1_still_fails_in_darkenfold():
    table = table_with("darkenfold", "check", "not passed")
    table.run("dice 1 1 20\ncheck strength against -30 by Ana as attempt")
    assert table.value("attempt.passed") is False


@pytest.mark.parametrize(("faces", "fumbles"), [("6 6 1", False), ("3 6 6", True)])
def test_a_fumble_follows_the_new_roll_in_caves(faces, fumbles):
    table = table_with("caves", "attempt", "not passed")
    table.run(f'option instant_fumble = no\ndice {faces}\ncheck "lore" by Ana as tried')
    assert table.value("tried.fumbled") is fumbles


def test_the_odds_count_the_second_chance():
    table = table_with("fifth", "save", "not passed")
    assert "75" in str(table.run("odds Ana passes save wisdom against 11"))


@pytest.mark.parametrize(("faces", "total"), [("2 15", 19), ("8 2", 14), ("12 3", 14)])
@pytest.mark.parametrize("order", ["first", "last"])
def test_reliable_talent_raises_the_new_roll_and_not_the_old(faces, total, order):
    table = ccdsl.Table("fifth")
    table.run(f"rule Again:\n  on check {order}: reroll roll")
    table.run("add Ana: creature(class: Rogue, level: 11, proficient_skills: [stealth])")
    table.run(f"dice {faces}\ncheck stealth against 14 by Ana as tried")
    assert table.value("tried.total") == total and table.value("tried.passed")


@pytest.mark.parametrize(
    ("game", "defence", "faces"),
    [
        ("fifth", "add Foe: creature\ngive Mirrored to Foe", "2 15 19"),
        ("castles", "add Foe: creature\ndice 4\ngive Mirrored to Foe", "2 19 3"),
        ("darkenfold", "add Foe: creature\ndice 4\ngive Mirrored to Foe", "2 20 3"),
    ],
)
def test_a_reroll_does_not_get_past_a_double(game, defence, faces):
    table = ccdsl.Table(game, seed=1)
    table.run("condition Fated:\n  on aim by me when not passed: reroll roll")
    table.run(f"add Ana: creature\n{defence}\ngive Fated to Ana")
    table.run(f"dice {faces}\nattack Foe by Ana")
    assert table.value("Foe.hp == Foe.max_hp")


def test_inspiration_does_not_get_past_a_double():
    table = ccdsl.Table("fifth", seed=1)
    table.run("add Foe: creature\ngive Mirrored to Foe\nadd Ana: creature\ngive Inspired to Ana")
    table.run("dice 6 15 6\nattack Foe by Ana")
    assert table.value("[Foe.max_hp - Foe.hp, Foe.Mirrored.doubles]") == [0, 2]


@pytest.mark.parametrize(("second", "hits"), [(17, False), (18, True)])
def test_a_parry_counts_against_the_new_roll(second, hits):
    table = ccdsl.Table("fifth", seed=1)
    table.run("rule Again:\n  on aim when not passed last: reroll roll")
    table.run(f"add Ana: creature\nadd Knight\ndice 16 {second}\nattack Knight by Ana")
    assert table.value("Knight.hp < Knight.max_hp") is hits
