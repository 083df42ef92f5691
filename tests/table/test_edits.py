"""What becomes of a game's values when their declarations are edited."""

import pytest

import ccdsl


@pytest.fixture
def played(tmp_path):
    """Play under the first members of `kind creature`, and go on under each edit of them."""

    def play(*steps):
        pack, table, lines = tmp_path / "game.ccd", None, []
        for members, commands in steps:
            pack.write_text("kind creature:\n  hp: number = 10\n" + members + "\n")
            if table is None:
                table = ccdsl.Table(pack)
                table.run("add Ana: creature")
            lines += table.run(f"reload\n{commands}").lines
        return table, "\n".join(lines)

    return play


@pytest.mark.parametrize("word", ["state", "shared state"])
@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        (" resets each day", "", [5, 5]),
        (" resets each round", " resets each day", [5, 0]),
        ("", " resets each day", [5, 0]),
    ],
)
def test_a_value_resets_as_it_is_now_declared(played, word, before, after, left):
    table, _ = played(
        (f"  {word} gold = 0{before}", "start\nset Ana.gold = 5"),
        (f"  {word} gold = 0{after}", "next\nfinish"),
    )
    soon = table.value("Ana.gold")
    table.run("wait 1 day")
    assert [soon, table.value("Ana.gold")] == left


@pytest.mark.parametrize("word", ["state", "shared state"])
@pytest.mark.parametrize("meanwhile", ['pot = "x"', "jar = 0"])
def test_a_parked_value_is_listed_and_comes_back(played, word, meanwhile):
    first = f"  {word} pot = 0"
    table, told = played((first, "set Ana.pot = 50"), (f"  {word} {meanwhile}", ""), (first, ""))
    assert "(50)" in told and table.value("Ana.pot") == 50


def test_nothing_that_comes_back_overwrites_what_is_newer(played):
    members = "  wards: number per element\n  bane: element = fire\nenum element: fire, rot"
    table, told = played(
        (members + ", ice", "set Ana.wards = [fire: 1, ice: 2]\nset Ana.bane = ice"),
        (members, "expect Ana.wards[fire] == 1\nset Ana.wards[rot] = 7\nset Ana.bane = rot"),
        (members + ", ice", ""),
    )
    assert "ice: 2, from `wards` of Ana" in told
    assert table.value("Ana.wards") == {"fire": 1, "rot": 7, "ice": 2}
    assert table.value("Ana.bane") == "rot"


def test_a_timer_keeps_a_creature_that_was_named_in_quotes(played):
    event = "event hurt(amount: number, to target: creature):\n  target.hp -= amount"
    table, told = played((event, 'after 1 hour: hurt 3 to "Ana"'), (event + " * 2", ""))
    assert "Parked" not in told
    assert table.run("odds Ana.hp after wait 1 hour").printed[0]["distribution"] == {"4": "1"}


def test_shared_state_is_told_like_any_other(played):
    table, told = played(("  shared state pot = 0", "set Ana.pot = 50"))
    assert "Shared: pot 0 -> 50" in told
    assert table.last.events == [{"kind": "shared", "name": "pot", "old": 0, "new": 50}]
    assert table.state()["creatures"]["Ana"]["pot"] == 50
    assert "pot 50 (shared)" in " ".join(table.run("show Ana").lines)
    assert "set Ana.pot = 50" in table.run("why Ana.pot").lines[-1]


def test_two_creatures_of_one_name_keep_their_entries(played):
    commands = (
        "add Bo: creature\nAna.debts[Bo] = 3\nremove Bo\nadd Bo: creature\nAna.debts[Bo] += 1"
    )
    table, _ = played(("  debts: number per creature", commands))
    assert table.value("Ana.debts") == {"Bo": 3, "Bo #2": 1}
