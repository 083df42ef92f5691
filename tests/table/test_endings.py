"""Combined endings, scenery and the clock, as they are told, saved and given odds."""

import pytest

import ccdsl

PACK = """
round length: 6 seconds
kind creature:
  hp: number = 10
  state parries = 1 resets at start of my turn
event hurt(amount: number, to target: creature): target.hp -= amount
condition "Deep Focus"
condition Dozing
condition Tether:
  state slack = 2
  on give this: give Dozing to me while slack > 0 and me.hp >= 5
scenery Fog:
  state thickness = 0
  at end of round: thickness += 1
  modify hurt: amount -= 1
action lull(target: creature, by caster: creature):
  give "Deep Focus" to caster
  give Dozing to target for 1 minute while caster has "Deep Focus" until hurt to target
action scuffle(target: creature, by bully: creature):
  if 1d4 == 1: hurt 1 to target
"""
LULLED = "for 1 minute or until the next hurt to Orc, while Ilse has Deep Focus"


@pytest.fixture
def pack(tmp_path):
    (path := tmp_path / "dreams.ccd").write_text(PACK)
    return path


@pytest.fixture
def table(pack):
    with ccdsl.Table(pack) as table:
        table.run("add Ilse: creature\nadd Orc: creature")
        yield table


def reopened(table, tmp_path):
    table.run(f'save as "{tmp_path / "night.ccsave"}"')
    table.run(f'load "{tmp_path / "night.ccsave"}"')
    table.run("reload")


def test_endings_are_told_once_with_real_names(table):
    assert f"Orc gains Dozing {LULLED}" in str(table.run("lull Orc by Ilse"))
    assert "caster" not in str(table.run("why"))
    assert table.state()["timers"] == [{"number": 1, "what": "Orc's Dozing", "when": LULLED}]


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (
            "give Tether to Orc",
            "while Orc's Tether's slack is more than 0 and Orc's hp is at least 5",
        ),
        ("give Dozing to Orc while not ilse has deep focus", "while Ilse does not have Deep Focus"),
        ("for each foe in [Orc]: after 1 hour: hurt 1 to foe", "hurt 1 to Orc is due in 1 hour"),
        ("give Fog to scene for 2 rounds", "The scene gains Fog for 12 seconds"),
    ],
)
def test_a_test_is_told_in_plain_words(table, command, told):
    assert told in str(table.run(command))


def test_a_reset_is_not_narrated(table):
    table.run("start\nOrc.parries = 0")
    assert "parries" not in str(table.run("next"))


def test_giving_again_does_not_pile_up_timers(table):
    table.run("repeat 3 times: lull Orc by Ilse")
    assert [timer["when"] for timer in table.state()["timers"]] == [LULLED]


def test_endings_scenery_and_seconds_are_saved(table, tmp_path):
    table.run("give Fog to scene\ngive Dozing to Ilse until hurt to Ilse\nlull Orc by Ilse")
    table.run("start\nfinish")
    before = table.state()
    reopened(table, tmp_path)
    assert table.state() == before
    assert before["scene"] == [{"name": "Fog", "fields": {"thickness": 0}}]
    assert "6 seconds on the clock" in (shown := str(table.run("show"))) and "Fog" in shown
    table.run("hurt 3 to Ilse\nexpect Ilse.hp == 8 and not Ilse has Dozing and Orc has Dozing")


def test_scenery_that_the_rules_lose_is_parked_and_comes_back(table, pack):
    table.run("give Fog(thickness: 4) to scene")
    pack.write_text(PACK.replace("scenery Fog", "scenery Mist"))
    assert "Fog, from the scene" in str(table.run("reload"))
    assert "holds nothing" in str(table.run("show scene"))
    pack.write_text(PACK)
    table.run("reload\nhurt 3 to Orc\nexpect Orc.hp == 8")
    assert "thickness 4" in str(table.run("show scene"))


def test_odds_see_endings_and_scenery(table):
    commands = "give Fog to scene; lull Orc by Ilse; scuffle Orc by Ilse"
    assert "75" in str(table.run(f"odds Orc has Dozing and Orc.hp == 10 after {commands}"))


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("leave by Ana", "until Ana leaves"),
        ("parry Bo by Ana", "until Ana parries Bo"),
        ("long_rest by Ana", "until the next long rest by Ana"),
    ],
)
def test_an_awaited_action_is_told_as_a_verb(ending, words):
    table = ccdsl.Table()
    table.run(
        "condition Held\naction leave(by mover: creature)\naction long_rest(by mover: creature)\n"
        "action parry(foe: creature, by mover: creature)\nadd Ana: creature\nadd Bo: creature"
    )
    assert table.run(f"give Held to Bo until {ending}").lines[-1] == f"Bo gains Held {words}"
