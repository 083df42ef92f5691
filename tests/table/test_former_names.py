"""A game goes on under names that its pack has changed, and what was parked comes back right."""

import re

import pytest

import ccdsl

PACK = """
enum element: fire, ice
option luck = 1
kind toy:
  size: number = 1
  state squeaks = 0
  shared state sold = 0
kind breed
breed Plain
breed Fancy
kind creature:
  max_hp: number = 25
  state hp = max_hp
  state naps = 0 resets each day
  bane: element = fire
  wards: number per element
  race: breed = Plain
  toys: list of toy
  define health = hp
toy Ball:
  size: 2
  on poke to me once per day: squeaks += 1
toy "Rag Doll"
toy Top
creature Kitten:
  toys: [Ball]
condition Glow:
  modify me: max_hp += 5
event poke(amount: number, to target: creature):
  may flinch "Flinch?" default no: amount += 1
  target.hp -= amount
rule "Echo":
  state echoes = 0
  on poke once per day:
    echoes += 1
    after 1 hour:
      say "hp ice {echoes}"
      if target.bane == ice and target has "Rag Doll": poke amount to target
"""
SET_UP = """
add Ana: Kitten
give "Rag Doll" to Ana
give Top to Ana
option luck = 3
set Ana.bane = ice
set Ana.wards = [ice: 2]
set Ana.naps = 2
set Ana.toys.first.sold = 4
let mood = Ana.bane
let pet = Ana.toys.first
always flinch
poke 11 to Ana
give Glow to Ana while Ana.hp > 5
"""
LATER = """
print [Ana.hp, Ana.max_hp, Ana.naps, luck, Ana.wards[ice], Ana.toys.first.sold, pet.squeaks]
print [Ana.bane == ice, mood == ice, Ana.toys == [Ball, "Rag Doll", Top], Ana is Kitten]
wait 1 hour
print [Ana.hp, Ana.max_hp, pet.squeaks]
wait 1 day
print Ana.naps
"""
RENAMINGS = [
    ("field", "hp", "life"),
    ("field", "toys", "playthings"),
    ("field", "bane", "weakness"),
    ("state", "naps", "dozes"),
    ("state", "squeaks", "noises"),
    ("state", "sold", "bought"),
    ("state", "echoes", "repeats"),
    ("role", "amount", "force"),
    ("toy", "Ball", "Orb"),
    ("toy", '"Rag Doll"', '"Straw Doll"'),
    ("creature", "Kitten", "Cub"),
    ("condition", "Glow", "Shine"),
    ("kind", "toy", "trinket"),
    ("enum", "element", "humour"),
    ("value", "ice", "frost"),
    ("choice", "flinch", "wince"),
    ("option", "luck", "fortune"),
    ("rule", '"Echo"', '"Second Sound"'),
    ("event", "poke", "prod"),
]


def renamed(text, renamings):
    for _, old, new in renamings:
        text = re.sub(rf"(?<!\w){old}(?!\w)", new, text)
    return text


def without(*lines):
    return "\n".join(line for line in PACK.split("\n") if line not in lines)


@pytest.fixture
def reopened(tmp_path):
    """Open one save again and again, each time on the given text of its pack."""
    tables = []

    def reopen(text, commands=""):
        if tables:
            tables[-1].close()
        (tmp_path / "game.ccd").write_text(text)
        tables.append(ccdsl.Table(tmp_path / "game.ccd", save=tmp_path / "game.ccsave"))
        tables[-1].run(commands)
        return tables[-1]

    yield reopen
    tables[-1].close()


@pytest.mark.parametrize("renamings", [*([each] for each in RENAMINGS), RENAMINGS], ids=str)
def test_a_game_goes_on_as_if_nothing_had_been_renamed(reopened, renamings):
    was = reopened(PACK, SET_UP).state()
    lines = "".join(f"formerly {what} {old}, now {new}\n" for what, old, new in renamings)
    table = reopened(renamed(PACK, renamings) + lines)
    assert table.notices == ["Reloaded game"]
    now = table.state()
    table.run("undo")
    assert table.state() == was
    table.run("redo")
    assert table.state() == now
    outcome = table.run(renamed(LATER, renamings))
    assert outcome.printed == [[13, 30, 2, 3, 2, 4, 1], [True] * 4, [0, 25, 1], 0]
    assert "hp ice 1" in outcome.lines


def test_one_renaming_leads_to_another_and_may_be_declared_late(reopened):
    reopened(PACK, "add Ana: creature(toys: [Ball, Top])\npoke 12 to Ana")
    pack = renamed(PACK, [("", "hp", "life"), ("", "Ball", "Orb")])
    table = reopened(pack)
    assert table.notices[-2:] == ["These figures have changed:", "  Ana: health 13 -> 25"]
    assert table.run("show").lines[-3:] == [
        "Parked",
        "  `hp` of Ana (13)",
        "  Ball, from `toys` of Ana",
    ]
    lines = "formerly field hp, now vim\nformerly field vim, now life\nformerly toy Ball, now Orb"
    table = reopened(pack + lines)
    assert (table.value("Ana.life"), table.value("Ana.toys")) == (13, ["Orb", "Top"])
    assert "Parked" not in table.run("show").lines


def test_in_keeps_a_renaming_to_one_owner_and_its_copies(reopened):
    pack = "toy Drum:\n  state {0} = 0\ntoy Gong like Drum\ntoy Bell:\n  state {0} = 0\n"
    setting = "".join(f"set Ana.toys[{at}].beats = 7\n" for at in (1, 2, 3))
    reopened(PACK + pack.format("beats"), f"add Ana: creature(toys: [Drum, Gong, Bell])\n{setting}")
    table = reopened(PACK + pack.format("booms") + "formerly state beats in Drum, now booms")
    assert [toy.fields["booms"] for toy in table.sheet("Ana").held["toys"]] == [7, 7, 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("formerly feild vim, now hp", "Did you mean `field`"),
        ("formerly toy Orb, now Bal", "no toy called `Bal`"),
        ("formerly state a in Bal, now squeaks", "nothing called `Bal`"),
        ("formerly toy Ball, now Top", "`Ball` is still the name"),
    ],
)
def test_mistakes(tmp_path, line, message):
    (tmp_path / "game.ccd").write_text(PACK + line)
    with pytest.raises(ccdsl.Error, match=message):
        ccdsl.Table(tmp_path / "game.ccd")


def test_a_house_rule_may_remove_what_was_renamed(reopened):
    table = reopened(PACK + "formerly toy Spinner, now Top", "remove toy Top")
    assert "Top" not in table.names()["thing"]


def test_opening_tells_the_figures_that_changed(reopened):
    reopened(PACK, SET_UP)
    table = reopened(PACK.replace("size: 2", "size: 3").replace("max_hp += 5", "max_hp += 6"))
    assert table.notices[2:] == ["  Ana: max_hp 30 -> 31", "  Ana's Ball: size 2 -> 3"]


@pytest.mark.parametrize("lasting", ["for 1 hour", "while Ana.naps > 0"])
@pytest.mark.parametrize(("meanwhile", "max_hp"), [("wait 1 day", 25), ("wait 1 minute", 30)])
def test_a_parked_condition_keeps_its_time(reopened, lasting, meanwhile, max_hp):
    reopened(PACK, f"add Ana: creature\nset Ana.naps = 1\ngive Glow to Ana {lasting}")
    table = reopened(without("condition Glow:", "  modify me: max_hp += 5"), meanwhile)
    assert ("Parked" in table.run("show").lines) == (max_hp == 30)
    table = reopened(PACK)
    assert table.value("Ana.max_hp") == max_hp
    table.run("wait 1 day")
    assert table.value("Ana.conditions") == []


@pytest.mark.parametrize(
    ("toys", "meanwhile", "after"),
    [
        ("Top, Ball", "", ["Top", "Ball"]),
        ("Top", "give Ball to Ana", ["Top", "Ball"]),
        ('Ball, Top, "Rag Doll"', "", ["Ball", "Top", "Rag Doll"]),
        ('Ball, Top, "Rag Doll"', "take Ball from Ana", ["Top", "Rag Doll"]),
    ],
)
def test_a_parked_item_returns_to_its_place(reopened, toys, meanwhile, after):
    reopened(PACK, f"add Ana: creature(toys: [{toys}])")
    reopened(without("toy Top"), meanwhile)
    assert reopened(PACK).value("Ana.toys") == after


@pytest.mark.parametrize(
    ("meanwhile", "race"),
    [("", "Odd"), ("set Ana.race = Fancy", "Fancy"), ("give Plain to Ana", "Plain")],
)
def test_a_parked_value_yields_to_one_set_since(reopened, meanwhile, race):
    reopened(PACK + "breed Odd", "add Ana: creature(race: Odd)")
    reopened(PACK, meanwhile)
    table = reopened(PACK + "breed Odd")
    assert table.value("Ana.race") == race and "Parked" not in table.run("show").lines


def test_a_parked_let_comes_back(reopened):
    reopened(PACK, "add Ana: creature(toys: [Top])\nlet pet = Ana.toys.first")
    assert "  `pet`, made by `let`" in reopened(without("toy Top")).notices
    assert reopened(PACK).value("pet") == "Top"


def test_a_standing_answer_to_a_lost_choice_is_listed_and_can_be_cleared(reopened):
    reopened(PACK, "add Ana: creature\nalways flinch for Ana")
    table = reopened(PACK.replace("flinch", "wince"))
    assert table.run("show").lines[-1] == "  Ana's standing answer to `flinch`"
    assert "Parked" not in table.run("always ask flinch\nshow").lines
    with pytest.raises(ccdsl.Error, match="no choice called `flinch`"):
        table.run("always ask flinch")


@pytest.mark.parametrize(("meanwhile", "race"), [("wait 1 minute", "Odd"), ("wait 1 day", "Fancy")])
def test_a_parked_loan_leaves_what_it_displaced(reopened, meanwhile, race):
    reopened(PACK + "breed Odd", "add Ana: creature(race: Fancy)\ngive Odd to Ana for 1 hour")
    assert reopened(PACK, meanwhile).value("Ana.race") == "Fancy"
    table = reopened(PACK + "breed Odd")
    assert table.value("Ana.race") == race
    table.run("wait 1 hour")
    assert table.value("Ana.race") == "Fancy"


def test_a_condition_given_for_good_outlasts_its_parked_while(reopened):
    reopened(PACK, "add Ana: creature\ngive Glow to Ana while Ana.naps == 0")
    reopened(without("  state naps = 0 resets each day"), "give Glow to Ana")
    assert reopened(PACK, "set Ana.naps = 1").value("Ana.conditions") == ["Glow"]


def test_a_use_stays_spent_until_its_renamed_event(reopened):
    pack = PACK + "event nap(by sleeper: creature)\nrule Yawn:\n  on poke once per nap: say 1\n"
    reopened(pack, "add Ana: creature\npoke 1 to Ana")
    table = reopened(renamed(pack, [("", "nap", "doze")]) + "formerly event nap, now doze")
    assert "1" not in table.run("poke 1 to Ana").lines
    assert "1" in table.run("doze by Ana\npoke 1 to Ana").lines


def test_a_value_follows_its_maximum_down_on_opening(reopened):
    pack = PACK.replace("state hp = max_hp", "hp: number = max_hp, at most max_hp")
    reopened(pack, "add Ana: creature\ngive Glow to Ana\nset Ana.hp = 30")
    table = reopened(pack.replace("max_hp += 5", "max_hp += 2"))
    assert table.notices[-1] == "  Ana: max_hp 30 -> 27, hp 30 -> 27, health 30 -> 27"
