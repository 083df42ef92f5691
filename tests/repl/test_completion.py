from pathlib import Path

import pytest

from ccdsl import Table, syntax
from ccdsl.errors import Source
from ccdsl.packs.locating import pack_names
from ccdsl.repl.completion import completions


@pytest.fixture
def table():
    with Table() as table:
        table.run_file("yard.play")
        yield table


def offered(table, text):
    return [offer.text for offer in completions(table, text)]


def completed(table, text):
    return [text[: len(text) - each.replaces] + each.text for each in completions(table, text)]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("PE", ["pelt"]),
        ("pelt ", ["Ana", "Bo"]),
        ("pelt bo ", ["by", "with", "choosing", "overruling", "then next", "then auto", "anyway"]),
        ("pelt bo by ana ", ["with", "choosing", "overruling", "then next", "then auto", "anyway"]),
        ("pelt bo with ", ["Iron Pot"]),
        ("pelt ana by bo with ", ["Iron Pan"]),
        ("pelt bo with tw", ['"Two-Way Ladle"']),
        ("pelt bo with [iron pot, iron pa", ["Iron Pan"]),
        ("pelt bo with two-w", ['"Two-Way Ladle"']),
        ("pelt bo by all ", ["neutral"]),
        ("dare choosing ", ["boldly", "guest: "]),
        ("dare choosing not b", ["boldly"]),
        ("invite choosing guest: ", ["Ana", "Bo"]),
        ("pelt bo overruling pelt.t", ["target", "thrower", "tool"]),
        ("add 2 s", ["Snow Owl"]),
        ("add Cy: creature(w", ["warmth: "]),
        ("add Cy: snow owl(warmth: 1, w", []),
        ("add Cy: creature(warmth: 1, mood: ", ["calm", "cross"]),
        ("add Cy: creature(\n  warmth: 1,\n  tools: [Iron Pot, i", ["Iron Pot", "Iron Pan"]),
        ("print bo.wa", ["warmth"]),
        ("print bo.tools.first.", ["weight"]),
        ("set bo.mood = ", ["calm", "cross"]),
        ("give iron pot ", ["to", "from"]),
        ("give iron pot to b", ["Bo"]),
        ("real dice for Ana, ", ["Ana", "Bo"]),
        ("odds Bo.warmth after next; pelt b", ["Bo"]),
        ("option t", ["thaw = "]),
        ("option thaw = ", ["yes", "no"]),
        ("use cave", ["caverns", "caves"]),
        ('use "sn', ['snow.ccd"']),
        ("tool Cup:\n  we", ["weight: "]),
        ("tool Cup:\n  on pe", ["pelt"]),
        ("tool Cup:\n  on pelt with this:\n    thr", ["thrower"]),
        ("note pe", []),
        ("next # pe", []),
    ],
)
def test_what_is_offered(table, text, expected):
    assert offered(table, text) == expected


@pytest.mark.parametrize("typed", ["iron po", "IRON  PO", "pot"])
def test_a_name_of_several_words_is_replaced_whole(table, typed):
    assert completed(table, f"give {typed}") == ["give Iron Pot"]


def test_an_opened_quote_is_closed(table):
    assert completed(table, 'give "iron po') == ['give "Iron Pot"']


def test_a_completed_path_with_spaces_loads(table):
    Path("our games").mkdir()
    Table(save="our games/first night.ccsave").close()
    [folder] = completed(table, "load ou")
    [command] = completed(table, folder)
    assert table.run(command).lines[0] == "Loaded first night.ccsave"


def test_new_rules_and_creatures_are_offered_at_once(table):
    table.run('tool Kettle:\n  weight: 2\nadd "Kit the 2nd": creature')
    assert offered(table, "show k") == ['"Kit the 2nd"', "Kettle"]


def test_a_crowd_is_cut_short_but_all_can_be_reached(table):
    table.run("add 500 Snow Owl")
    assert len(offered(table, "pelt ")) == 50
    assert offered(table, "pelt snow owl499") == ["Snow Owl499"]


@pytest.mark.parametrize("game", pack_names())
def test_every_bundled_thing_is_offered_in_a_form_that_parses(game):
    with Table(game) as table:
        for name in table.names()["thing"]:
            [text] = [o.text for o in completions(table, f"print {name[:-1]}") if o.name == name]
            node = syntax.parse_expression(Source("", text), table.play)
            assert node.span.text == text


def test_no_unfinished_text_breaks_it(table):
    texts = [Path("snow.ccd").read_text(), 'pelt (.) [,] : ; " \n\t= .\n)\n  (x: . choosing :']
    for text in texts:
        for end in range(len(text)):
            assert all(each.replaces <= end for each in completions(table, text[:end]))
    assert table.history_length == 4


@pytest.mark.parametrize(
    "text, expected",
    [
        ("give iron pot to bo ", ["for", "until", "while"]),
        ("give iron pot to bo until ", ["end", "start"]),
        ("give iron pot to bo for 1 r", ["round"]),
        ("give iron pot to bo for 2 r", ["rounds"]),
        ("reload ", ["from"]),
        ("print creatures whe", ["where"]),
        ("tool Cup:\n  at start of my ", ["next", "turn"]),
    ],
)
def test_keywords_come_from_the_grammar(table, text, expected):
    assert offered(table, text) == expected


@pytest.mark.parametrize("text", ["undo ", "show bo ", "wait ", "set bo.warmth = ", "nobody "])
def test_the_menu_stays_shut_where_nothing_is_likely(table, text):
    assert offered(table, text) == []


def test_a_rule_typed_at_the_prompt_is_completed_as_in_a_pack(table):
    rule = "tool Cup:\n  on pelt with this:\n    for each guest in creatures:\n      "
    assert offered(table, f"{rule}say guest.mo") == ["mood"]
    assert offered(table, f"{rule}give Iron Pa") == ['"Iron Pan"']
