"""Finding packs, and what one pack can do to another, on a made-up game."""

import pytest

import ccdsl

GAME = """\
option prize = 3
enum colour: red, green

kind creature:
  luck: number = 2
  coins: number = 0
  lamps: list of lamp

kind lamp:
  glow: number
  tint: colour = red

lamp Candle:
  glow: 1
  rule "Flicker":
    modify me: luck -= 1
lamp Taper like Candle

define tip(amount: number) = amount + 1

action juggle(by juggler: creature):
  state pay = prize
  juggler.coins += pay

rule "Applause":
  modify juggle: pay += 10

turn order: highest luck

table Weather on 1d2:
  1..2: "sun"
"""


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    (tmp_path / "table").mkdir()
    monkeypatch.chdir(tmp_path / "table")
    monkeypatch.setenv("CCDSL_PACKS", str(tmp_path / "library"))

    def write(name, *lines):
        path = tmp_path / "table" / f"{name}.ccd"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", "utf-8")

    write("fair", GAME)
    return write


def played(*packs):
    table = ccdsl.Table(*packs)
    table.run("add Ana: creature(lamps: [Candle])\nadd Bo: creature\njuggle by Ana\nstart")
    return table


def after_juggling(change):
    return f'rule "Coins {change}":\n  on juggle: juggler.coins {change}'


def mistake(*packs):
    with pytest.raises(ccdsl.Error) as raised:
        ccdsl.Table(*packs)
    [only] = raised.value.diagnostics
    return only


def places(diagnostic):
    spans = [diagnostic.span, *(span for span, _ in diagnostic.related)]
    return [(span.source.name, span.line) for span in spans]


@pytest.mark.parametrize(
    ("rule", "question", "before", "after"),
    [
        ("option prize = 5", "Ana.coins", 13, 15),
        ("change lamp Candle:\n  glow: 4", "[Candle.glow, Taper.glow]", [1, 1], [4, 4]),
        ("change lamp Candle:\n  modify me: luck += 5", "Ana.luck", 1, 6),
        ("change kind lamp:\n  tint: green", "Candle.tint", "red", "green"),
        ("change kind creature:\n  luck: 7", "Bo.luck", 2, 7),
        ("change enum colour: blue", "count catalog colour", 2, 3),
        ('change rule "Applause":\n  on juggle: juggler.coins *= 2', "Ana.coins", 13, 26),
        ("change action juggle:\n  state pay = 0", "Ana.coins", 13, 10),
        ("replace lamp Candle:\n  glow: 4", "Ana.luck", 1, 2),
        ('replace rule "Applause":\n  modify juggle: pay += 1', "Ana.coins", 13, 4),
        ('replace rule "Flicker":\n  modify me: luck += 1', "Ana.luck", 1, 3),
        ("replace define tip(amount: number) = amount * 2", "tip(5)", 6, 10),
        (
            "replace action juggle(by juggler: creature):\n  state pay = 0\n  juggler.coins -= pay",
            "Ana.coins",
            13,
            -10,
        ),
        ("replace turn order: lowest luck", "active", "Bo", "Ana"),
        ('replace table Weather on 1d2:\n  1..2: "rain"', "roll on Weather", "sun", "rain"),
        ('remove rule "Applause"', "Ana.coins", 13, 3),
        ('remove rule "Flicker" from Candle', "Ana.luck", 1, 2),
        ('remove rule "Flicker" from Taper', "Ana.luck", 1, 1),
        ("remove lamp Taper", "catalog lamp", ["Candle", "Taper"], ["Candle"]),
        ("remove turn order", "active", "Bo", "Ana"),
    ],
)
def test_a_house_rule_says_only_what_differs(write, rule, question, before, after):
    write("house", "use fair", rule)
    assert played("house").value(question) == after
    assert played("fair").value(question) == before


def test_a_house_rule_can_join_a_game_in_play_and_be_undone(write):
    write("house", "use fair", 'remove rule "Flicker" from Candle')
    table = played("fair")
    table.run("use house")
    assert table.value("[Ana.luck, Ana.coins]") == [2, 13]
    table.run("undo")
    assert table.value("Ana.luck") == 1


@pytest.mark.parametrize("packs", [["second"], ["first", "second"], ["second", "first", "fair"]])
def test_a_pack_loads_once_and_after_those_it_uses(write, packs):
    write("first", "use fair", "option prize = 4", after_juggling("*= 2"))
    write("second", "use first", "option prize = 5", after_juggling("+= 1"))
    assert played(*packs).value("Ana.coins") == 31


def test_rules_of_unrelated_packs_run_in_the_order_named(write):
    write("double", "use fair", after_juggling("*= 2"))
    write("extra", "use fair", after_juggling("+= 1"))
    assert played("double", "extra").value("Ana.coins") == 27
    assert played("extra", "double").value("Ana.coins") == 28


def test_a_folder_is_a_pack_whose_files_load_in_name_order(write):
    write("house/b", after_juggling("+= bonus"))
    write("house/a", "use fair", after_juggling("*= 2"))
    write("house/c", "option bonus = 1")
    write("../library/fair", GAME)
    assert played("house").value("Ana.coins") == 27


def test_one_file_of_a_folder_can_be_taken_alone(write):
    write("house/prizes", 'use "../fair.ccd"', "option prize = 5")
    write("house/silence", 'use "../fair.ccd"', 'remove rule "Applause"')
    assert played("house.prizes").value("Ana.coins") == 15
    assert played("house").value("Ana.coins") == 5


def test_a_path_is_relative_to_the_file_that_names_it(write):
    write("deep/er/house", 'use "../../fair.ccd"', "option prize = 5")
    assert played("deep/er/house.ccd").value("Ana.coins") == 15


def test_the_users_own_folder_is_searched_last(write):
    write("../library/shelved", 'use "../table/fair.ccd"', "option prize = 5")
    assert played("shelved").value("Ana.coins") == 15
    write("shelved", "use fair", "option prize = 6")
    assert played("shelved").value("Ana.coins") == 16


def test_a_missing_pack(write):
    write("house", "# Ours.", "use fiar")
    found = mistake("house")
    assert (found.message, found.hint) == (
        "There is no pack called `fiar`.",
        "Did you mean `fair`?",
    )
    assert places(found) == [("house.ccd", 2)]


def test_a_cycle_shows_each_use(write):
    write("one", "use two")
    write("two", "use fair", "use one")
    found = mistake("one")
    assert "`one` uses `two` uses `one`" in found.message
    assert places(found) == [("two.ccd", 2), ("one.ccd", 1)]


@pytest.mark.parametrize(
    ("rule", "meant"),
    [
        ("change lamp Candel:\n  glow: 2", "Candle"),
        ("change lamp Candle: \n  glwo: 2", "glow"),
        ('replace rule "Aplause":\n  modify juggle: pay += 1', "Applause"),
        ("remove action jugle", "juggle"),
        ('remove rule "Flickr" from Candle', "Flicker"),
        ('remove rule "Flicker" from Candel', "Candle"),
    ],
)
def test_a_change_to_a_name_that_does_not_exist(write, rule, meant):
    write("house", "use fair", rule)
    found = mistake("house")
    assert found.hint == f"Did you mean `{meant}`?" and found.span.source.name == "house.ccd"


def test_declaring_a_name_again_needs_change_or_replace(write):
    write("house", "use fair", "lamp Candle:", "  glow: 2")
    found = mistake("house")
    assert "`change` or `replace`" in found.hint
    assert places(found) == [("house.ccd", 2), ("fair.ccd", 13)]


def test_a_pack_cannot_change_one_that_it_does_not_use(write):
    write("house", "change lamp Candle:", "  glow: 2")
    assert "does not use its pack" in mistake("fair", "house").message


QUARRELS = [
    ("option prize = {}", "prize"),
    ("change lamp Candle:\n  glow: {}", "Candle.glow"),
    ("replace lamp Candle:\n  glow: {}", "Candle.glow"),
    ("replace define tip(amount: number) = {}", "tip(0)"),
    ('replace rule "Flicker":\n  modify me: luck = {}', "Ana.luck"),
]


@pytest.mark.parametrize(("rule", "question"), QUARRELS)
def test_two_packs_that_disagree_until_a_third_settles_it(write, rule, question):
    write("east", "use fair", rule.format(4))
    write("west", "use fair", rule.format(5))
    write("silent", "use east", "use west")
    write("umpire", "use east", "use west", rule.format(9))
    for packs in (["east", "west"], ["west", "east"], ["silent"]):
        found = mistake(*packs)
        assert "disagree" in found.message
        assert sorted(name for name, _ in places(found)) == ["east.ccd", "west.ccd"]
    assert played("umpire").value(question) == 9
    assert played("west", "east", "umpire").value(question) == 9


@pytest.mark.parametrize("packs", [("east", "west"), ("west", "east")])
def test_removing_what_another_pack_changes_is_a_disagreement(write, packs):
    write("east", "use fair", "change lamp Taper:", "  glow: 4")
    write("west", "use fair", "remove lamp Taper")
    assert sorted(name for name, _ in places(mistake(*packs))) == ["east.ccd", "west.ccd"]


def test_packs_that_agree_or_change_different_fields_get_along(write):
    write("east", "use fair", "option prize = 5", "change lamp Candle:", "  glow: 4")
    write("west", "use fair", "option prize = 5", "change lamp Candle:", "  tint: green")
    table = played("east", "west")
    assert (table.value("[prize, Candle.glow]"), table.value("Candle.tint")) == ([5, 4], "green")


@pytest.mark.parametrize("packs", [("ban", "zoo"), ("zoo", "ban")])
def test_a_ban_spares_an_unrelated_pack_in_any_order(write, packs):
    write("ban", "use fair", "remove lamp Taper", "remove lamp Candle")
    write("zoo", "use fair", "lamp Stub like Taper", "creature Moth:", "  lamps: [Taper]")
    table = ccdsl.Table(*packs)
    table.run("add Moth")
    assert (table.value("catalog lamp"), table.value("Moth.luck")) == (["Stub"], 1)
    assert table.names()["thing"] == ["Stub"]
    with pytest.raises(ccdsl.Error, match=r"`ban\.ccd` removes it, on line 2"):
        table.run("give Taper to Moth")


@pytest.mark.parametrize("packs", [("east", "west"), ("west", "east")])
def test_a_rule_inside_a_thing_is_removed_and_fought_over_like_any_other(write, packs):
    write("east", "use fair", 'remove rule "Flicker"')
    write("west", "use fair", 'remove rule "Flicker"')
    assert played(*packs).value("Ana.luck") == 2
    write("west", "use fair", 'replace rule "Flicker":', "  modify me: luck = 5")
    assert "disagree about `Flicker`" in mistake(*packs).message
    uses = [f"use {pack}" for pack in packs]
    write("umpire", *uses, 'replace rule "Flicker":', "  modify me: luck = 9")
    assert played("umpire").value("Ana.luck") == 9
    write("umpire", *uses, 'remove rule "Flicker"')
    assert played("umpire").value("Ana.luck") == 2


@pytest.mark.parametrize(
    ("rule", "subject"),
    [
        ('change rule "Applause":\n  text: "{}"', "`text` of `Applause`"),
        ('change kind creature:\n  tactics: say "{}"', "`tactics` of `creature`"),
    ],
)
def test_a_disagreement_over_a_part_with_no_name(write, rule, subject):
    write("east", "use fair", rule.format("Loud"))
    write("west", "use fair", rule.format("Soft"))
    assert mistake("east", "west").message.endswith(f"disagree about {subject}.")
