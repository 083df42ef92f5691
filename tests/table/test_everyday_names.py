"""Plurals, short names for what someone holds, and the names of creatures summoned together."""

import pytest

import ccdsl

STALL = """
kind ware
kind brew is ware
kind creature:
  wares: list of ware

ware Torch
ware "Torch Holder"
ware Knife
ware Staff
ware Ruby
ware "Jar of Oil"
brew "Red Brew"
brew "Blue Brew"
brew Tonic
creature Wolf
creature "Dire Wolf"

action buy(what: ware, by buyer: creature, for quantity: number = 1):
  repeat quantity times: give what to buyer

action sip(what: brew, by sipper: creature): take what from sipper
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "stall.ccd").write_text(STALL)
    table = ccdsl.Table(tmp_path / "stall.ccd", seed=1)
    table.run('add Ana: creature\nadd Bo: creature(wares: ["Blue Brew", "Torch Holder"])')
    return table


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("torches", "Torch"),
        ("Knives", "Knife"),
        ("staves", "Staff"),
        ("rubies", "Ruby"),
        ("Red Brews", "Red Brew"),
        ("jars", "Jar of Oil"),
        ("oil jars", "Jar of Oil"),
        ("jars of oil", "Jar of Oil"),
        ('"jars of oil"', "Jar of Oil"),
    ],
)
def test_things_can_be_in_the_plural(table, typed, meant):
    table.run(f"buy 2 {typed} by Ana\ngive 3 {typed} to Ana\ntake 2 {typed} from Ana")
    table.run(f"give 2 {typed} from Ana to Bo")
    assert table.value("Ana.wares") == [meant]
    assert table.value("Bo.wares")[2:] == [meant, meant]


@pytest.mark.parametrize("command", ["buy 2 torches", "repeat 2 times: buy 1 torch holders"])
def test_a_plural_can_end_a_command(table, command):
    table.run(f"start\n{command}")
    assert table.value("count Ana.wares") == 2


def test_a_unit_after_a_number_is_still_called_needless(table):
    table.run("action tip(coins: number, by tipper: creature)")
    with pytest.raises(ccdsl.Error, match="`gold pieces` is not needed after `2`"):
        table.run("tip 2 gold pieces by Ana")


def test_a_plural_that_fits_several_is_refused(table):
    with pytest.raises(ccdsl.Error, match="could be Red Brew or Blue Brew"):
        table.run("give 2 brews to Ana")


def test_creatures_are_in_the_plural_only_after_a_count(table):
    table.run("add 2 wolves\nadd 2 dire wolves")
    assert table.value("creatures")[2:] == ["Wolf1", "Wolf2", "Dire Wolf1", "Dire Wolf2"]
    for command in ("add wolves", "give Torch to wolves"):
        with pytest.raises(ccdsl.Error, match="wolves"):
            table.run(command)


@pytest.mark.parametrize("held", ['"Red Brew"', "Tonic", 'brew(name: "Sap")'])
@pytest.mark.parametrize(
    "command",
    [
        "sip brew by Ana",
        "start\nsip brew",
        "for each one in [Ana]: sip brew by one",
        "take brew from Ana",
        "give brew from Ana to Bo",
    ],
)
def test_a_short_name_means_the_holders_own(table, held, command):
    table.run(f"give 2 {held} to Ana\n{command}")
    assert table.value('count Ana.wares == 1 and Bo has "Blue Brew"')


def test_a_holder_of_two_sorts_or_none_is_refused(table):
    table.run("give Tonic to Bo")
    with pytest.raises(ccdsl.Error, match="could be Blue Brew or Tonic"):
        table.run("sip brew by Bo")
    with pytest.raises(ccdsl.Error, match="Ana has no brew"):
        table.run("sip brew by Ana")


@pytest.mark.parametrize(
    ("count", "names"), [("0", []), ("1", ["Wolf"]), ("(1 + 1)", ["Wolf1", "Wolf2"])]
)
def test_creatures_summoned_together_are_numbered_as_those_added(table, count, names):
    table.run(f"summon {count} Wolf for 1 hour as pack")
    assert table.value("creatures")[2:] == table.value("pack") == names
    table.run("wait 1 hour")
    assert table.value("creatures") == ["Ana", "Bo"]
