"""A bound is reviewed only when one of its inputs moves, so each kind of input is tried here."""

import pytest

import ccdsl

GAME = """
kind charm
kind creature:
  max_hull: number = 20
  hull: number = max_hull, at most max_hull
  rowing: number = 0
  charms: list of charm
  state seen: number = 0
charm Plain
charm Cursed:
  modify me: max_hull -= 5
action mark(by boat: creature):
  give Cursed to boat
  boat.seen = boat.hull
"""
OARS = "charm Oars:\n  modify me: max_hull += rowing\ncharm Cramp:\n  modify me: rowing -= 3\n"
FOG = "charm Fog:\n  modify anyone: max_hull -= 4\n"


def table_of(folder, rules, commands):
    (folder / "game.ccd").write_text(GAME + rules)
    table = ccdsl.Table(folder / "game.ccd")
    table.run(f"add A: creature\nadd B: creature\n{commands}")
    return table


@pytest.mark.parametrize(
    ("rules", "commands", "hull"),
    [
        ("", "give Plain to A", 20),
        ("", "give Cursed to A", 15),
        ("", "give Cursed to A\ntake Cursed from A\nA.hull = 99\nundo\nundo\nA.hull = 99", 15),
        (OARS, "give Oars to A\ngive Cramp to A", 17),
        (OARS, "give Oars to A\nA.rowing = -2", 18),
        (FOG, "give Fog to B", 16),
        (FOG, "add C: creature(charms: [Fog])", 16),
        (FOG, "bench B\ngive Fog to B\nunbench B", 16),
        ("charm Chest:\n  grants Cursed\n", "give Chest to A", 15),
        (
            "charm Rot:\n  modify anyone when me has Plain: max_hull -= 6\n",
            "give Rot to B\ngive Plain to B",
            14,
        ),
        (
            "charm Ward:\n  suppresses it is Cursed\n",
            "give Ward to A\ngive Cursed to A\nA.hull = 20\ntake Ward from A",
            15,
        ),
        (
            "change kind creature:\n  hull: 20, at most 7 if me has Plain else 20\n",
            "give Plain to A",
            7,
        ),
        (
            "charm Leak:\n  state size = 1\n  modify me: max_hull -= size\n",
            "give Leak to A\nA.Leak.size = 9",
            11,
        ),
    ],
)
def test_a_value_follows_its_bound(tmp_path, rules, commands, hull):
    assert table_of(tmp_path, rules, commands).value("A.hull") == hull


def test_a_bound_follows_whoever_gave_the_thing(tmp_path):
    rules = (
        "charm Loan:\n  state left = 9, at most (giver.rowing if giver != none else 9)\n"
        "action lend(friend: creature, by boat: creature): give Loan to friend\n"
    )
    table = table_of(tmp_path, rules, "B.rowing = 9\nlend A by B\nB.rowing = 4")
    assert table.value("A.Loan.left") == 4


def test_the_rest_of_an_action_sees_the_new_value(tmp_path):
    assert table_of(tmp_path, "", "mark by A").value("A.seen") == 15


def test_the_rest_of_an_action_sees_what_a_gift_did_to_a_bystander(tmp_path):
    rules = FOG + "action blur(other: creature, by boat: creature):\n"
    rules += "  give Fog to boat\n  boat.seen = other.hull\n"
    assert table_of(tmp_path, rules, "blur B by A").value("A.seen") == 16


def test_what_a_creature_is_given_can_read_a_later_field_that_is_given_too(tmp_path):
    rules = "change kind creature:\n  age: number = 1\ncharm Heirloom:\n  state worth = me.age\n"
    table = table_of(tmp_path, rules, "add C: creature(charms: [Heirloom], age: 9)")
    assert (table.value("C.age"), table.value("C.Heirloom.worth")) == (9, 9)


def test_a_value_between_crossed_bounds_is_reported_once(tmp_path):
    rules = "kind creature:\n  oars: number = 3, at least 0, at most max_hull - 17\n"
    table = table_of(tmp_path, rules.replace("kind", "change kind"), "give Cursed to A")
    assert table.value("A.oars") == 0
    assert "oars" not in str(table.run("A.max_hull += 1"))
