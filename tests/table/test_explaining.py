import re

import pytest
from table.tables import orchard

import ccdsl


def told(table, command):
    return re.sub(r"\[[^\]\n]*orchard", "[orchard", str(table.run(command)))


def flowed(table, command):
    return " ".join(told(table, command).split())


@pytest.fixture
def table():
    table = orchard()
    table.run("give Second Thoughts to A\nstart")
    return table


def test_show_has_order_bars_conditions_and_timers(table):
    table.run("set B.vim = 1\nset C.vim = 0\ngive Dizzy to B for 2 hours\nreorder C before B")
    assert table.run("real dice for A\nshow").lines[1:] == [
        "Round 1, A's turn",
        "> A  neutral  [##########] 20/20 vim",
        "  C  neutral  [----------] 0/20 vim; out",
        "  B  neutral  [#---------] 1/20 vim; Dizzy",
        "Timers",
        "  1. B's Dizzy, for 2 hours",
        "Real dice for A",
    ]


def test_sheets_show_what_modifiers_do(table):
    table.run("give Lucky Feather to A")
    assert "poise 12 (base 10)" in told(table, "show a")
    assert (table.sheet("a").fields["poise"], table.sheet("a").stored) == (12, {"poise": 10})
    assert table.status().active.figures == "20/20 vim"
    assert "Soft, and full of feathers." in told(table, "show pillow")
    with pytest.raises(ccdsl.Error, match="Did you mean `Pillow`"):
        table.run("show pilow")


@pytest.mark.parametrize("command", ["show", "show A", "help", "help actions", "help options"])
def test_views_fit_80_columns(table, command):
    table.run(f'add "{"Long " * 9}Name": creature\nrepeat 9 times: give Pillow to A')
    assert max(map(len, table.run(command).lines)) <= 80


def test_why_is_a_tree_with_places(table):
    table.run("set B.vim = 2\ndice 6 6 5\nswat B choosing spare\nprint B.vim")
    assert told(table, "why all").split("\n") == [
        "swat B choosing spare",
        "  swat B by A with Pillow (bonus 0, roll 12)  [orchard.ccd:26]",
        "    A rolls 2d6 (6, 6) = 12",
        '    "A swats at B: 2d6 (6, 6) + 0"',
        "    bump 1 to B by A  [orchard.ccd:34]",
        "      A rolls 1d6 (5) = 5",
        '      A\'s Second Thoughts, rule "Kindness": before bump by me when amount >= target.vim'
        "  [orchard.ccd:59]",
        "        Leave B standing? A says yes",
        "      B: vim 2 -> 1",
        '      "B loses 1"',
    ]


def test_why_after_a_refusal_and_after_undo(table):
    table.run("give Napping to A")
    with pytest.raises(ccdsl.Refusal):
        table.run("swat B")
    assert re.search(r"forbid swat.*\n +Refused: A is asleep", told(table, "why all"))
    table.run("undo")
    assert told(table, "why all").startswith("start\n")


def test_why_a_value_lists_each_modifier(table):
    table.run("give Velvet Cloak to A\ngive Lucky Feather to A\nset A.poise = 11\nnext")
    text = flowed(table, "why A.poise")
    assert text.startswith("A.poise is 26 A: poise reads as 26, from 11")
    assert "A's Lucky Feather: modify me [orchard.ccd:54] poise += 2" in text
    assert "poise *= 2" in text and "since `me.vim < 5` was not so" in text
    assert text.endswith("last changed by command 8: set A.poise = 11")


@pytest.mark.parametrize(
    ("command", "name", "reason"),
    [
        ("bump 1 to B by A", "Kindness", "because `amount >= target.vim` was not so."),
        ("bump 30 to C by B", "Kindness", "but this rule concerns only A, as its `swatter`."),
        ("bump 30 to C by A", "spare", "It did fire for A; Leave C standing? A says no."),
        ("next", "Kindness", "There was no `bump`."),
        ("take Second Thoughts from A", "Kindness", "Nobody at the table is or has Second"),
        ("next", "Cornered", "because `me.vim < 5` was not so."),
        ("give Dizzy to C\nnext", "Dizzy", "start of B's turn, but this rule concerns only C."),
    ],
)
def test_why_not(table, command, name, reason):
    table.run(command)
    assert reason in flowed(table, f'why not "{name}"')


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("swat", "swat TARGET [by SWATTER] [with TOOL] Swing a toy at someone."),
        ("options", "soft_grass = yes Whether a rest mends anyone."),
        ("lucky feather", "modify me: poise += 2"),
        ("kindness", 'rule "Kindness": before bump by me'),
        ("charms", "Lucky Feather, Velvet Cloak, Second Thoughts"),
        ("breath", "breath: number = 9"),
    ],
)
def test_help_comes_from_declarations(table, topic, text):
    assert text in flowed(table, f"help {topic}")


def test_the_log_has_what_stands(table):
    table.run("note One\nnote Two\nundo")
    assert table.run("log 1").lines == ["6. note One", "   Note: One"]


def test_a_modified_role_is_narrated_once():
    table = orchard()
    told = table.run("charm Pad:\n  modify bump to me: amount -= 2\ngive Pad to A\nbump 5 to A")
    assert told.lines[0] == "Into the rules: charm Pad"
    assert told.lines[2:] == ["With Pad, the bump amount is 3 instead of 5", "A loses 3"]
    assert not any("instead of" in line for line in table.run("why all").lines)


def test_why_leaves_out_empty_defaults_and_the_rest_of_a_map():
    table = orchard()
    table.run('kind creature:\n  tally: number per text = ["a": 1, "b": 2]')
    table.run('action nod(by who: creature, with force: number = 0): who.tally["b"] += 1')
    _, event, change = table.run("nod by A\nwhy").lines
    assert event.startswith("  nod by A  [") and change.strip() == "A: tally[b] 2 -> 3"


def test_a_huge_command_is_played_whole_and_narrated_in_part(monkeypatch):
    monkeypatch.setattr("ccdsl.table.telling.tracing.MOST_STEPS_KEPT", 3)
    told = orchard().run("if yes:\n  repeat 9 times: A.vim += 1\n  print A.vim")
    assert told.lines[3:] == ["(The rest of this command is too long to narrate.)", "29"]
