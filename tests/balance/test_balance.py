import json
from fractions import Fraction
from functools import cache
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.balance.judging import balance
from ccdsl.balance.page import balance_page
from ccdsl.balance.report import balance_lines
from ccdsl.cli import main

GAME = """
kind lamp:
  weight: number = 1
  glow: dice
  oil: number = 1
kind hat
kind creature:
  lamps: list of lamp
  light: number = 0
  burnt: number = 0
action shine(by bearer: creature, with tool: lamp = bearer.lamps.first):
  require bearer.burnt < 2 else "{bearer} is out of oil"
  bearer.burnt += tool.oil
  bearer.light += tool.glow
lamp Candle:
  glow: 1d3
lamp Taper:
  glow: 1
lamp Beacon:
  weight: 9
  glow: 20
"""
TRIAL = """
trial lamp:
  vary practice over [0, 2]
  compare by weight: subject.weight
  add Ana: creature(lamps: [subject])
  require subject.weight < 50 else "{subject} is too heavy to lift"
  shine by Ana
  measure "chance to read by": Ana.light + practice >= 3
  shine by Ana
  shine by Ana
  measure "light" it gives: Ana.light per Ana.burnt
"""

whole_game = cache(balance)  # It takes seconds.


@pytest.fixture
def homebrew(tmp_path):
    def write(text, trial=TRIAL):
        (tmp_path / "game.ccd").write_text(trial + GAME)
        (tmp_path / "mine.ccd").write_text(f"use game\n{text}")
        return tmp_path / "mine.ccd"

    return write


def verdicts(path):
    return balance(path).standings[0].verdicts()


def test_figures_are_exact_and_outliers_are_named(homebrew):
    [trial] = balance(homebrew("lamp Star:\n  glow: 1d4 + 4")).to_json()["trials"]
    things = {thing["name"]: thing for thing in trial["things"]}
    assert [name for name, thing in things.items() if thing["studied"]] == ["Star"]
    assert [f["fraction"] for f in things["Candle"]["figures"]["chance to read by"]] == ["1/3", "1"]
    assert things["Star"]["figures"]["light"][0] == {
        "value": 6.5,
        "exact": True,
        "fraction": "13/2",
    }
    assert trial["outliers"][-1]["peers"] == ["Candle", "Taper"]
    assert trial["outliers"][-1]["sentence"] == (
        "Star gives 3.2 times the light of any lamp of its weight."
    )


def test_a_fair_thing_is_said_to_be_and_a_weak_one_is_named(homebrew):
    assert verdicts(homebrew("lamp Wick:\n  glow: 1d2")) == ["In line with the game's own: Wick."]
    assert verdicts(homebrew("lamp Hog:\n  glow: 8\n  oil: 2\n  weight: 9\n"))[-1:] == [
        "In line with the game's own: Hog."
    ]
    assert "Ember gives 25% of the light of the weakest lamp of its weight." in verdicts(
        homebrew("lamp Ember:\n  glow: 1\n  oil: 4")
    )


def test_nothing_is_dropped_silently(homebrew):
    path = homebrew("lamp Dud:\n  glow: 0\nlamp Sun:\n  glow: 9\n  weight: 99\nhat Cap")
    text = " ".join(balance_lines(balance(path)))
    assert "Not judged, doing nothing that this trial measures: Dud." in text
    assert "Sun cannot be tried: Sun is too heavy to lift" in text
    assert "Not tried, as there is no `trial hat`: Cap." in text


def test_a_changed_thing_is_on_trial_and_a_trial_can_be_replaced(homebrew):
    house = "change lamp Taper:\n  glow: 30\nremove trial lamp\ntrial lamp:\n"
    [standings] = balance(homebrew(house + '  measure "most": maximum(subject.glow)\n')).standings
    assert standings.verdicts() == ["Taper has 1.5 times the most of any lamp in the game."]


def test_an_estimate_is_marked(homebrew):
    report = balance(homebrew("lamp Swarm:\n  glow: 300d300kh150"))
    [swarm] = report.standings[0].studied
    figure = swarm.figures["light"][0]
    assert abs(figure.value - Fraction(33_806)) < 3 * figure.margin
    text = "\n".join(balance_lines(report))
    assert "~33" in text
    assert "Swarm gives over 20 times" in text


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("measure light: 1", 3, "cannot be read"),
        ('measure "x": Ana.lihgt', 20, "lihgt"),
        ('measure "x": 1 per Ana.brunt', 26, "brunt"),
        ('measure "x": Ana.name', 16, "not always a number"),
        ("vary more over [1]", 3, "only one `vary`"),
        ("shien by Ana", 3, "shien"),
        ("undo", 3, "no place in a trial"),
        ("lamp Test: glwo: 1", None, "glwo|lamp"),
    ],
)
def test_a_mistake_in_a_trial_is_placed(homebrew, line, column, message):
    with pytest.raises(ccdsl.Error, match=message) as raised:
        balance(homebrew("", f"{TRIAL}  {line}\n"))
    span = raised.value.diagnostics[0].span
    assert span.source.name.endswith("game.ccd")
    assert (span.line, span.column) == (12, column or span.column)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_the_page_has_charts_needs_nothing_else_and_keeps_text_as_text(homebrew):
    name = "<script>a & b</script>"
    page = Page(balance_page(balance(homebrew(f'lamp "{name}":\n  glow: 9'))))
    assert {"svg", "polyline", "circle", "table"} <= page.tags
    assert "script" not in page.tags
    assert page.attributes.isdisjoint({"src", "href"})
    assert f"{name} gives 4.5 times the light" in page.text


def test_the_command_writes_a_page_but_never_over_a_pack(homebrew, tmp_path):
    pack = str(homebrew("lamp Star:\n  glow: 9"))
    page = tmp_path / "page.html"
    result = CliRunner().invoke(main, ["balance", pack, "--json", "--html", str(page)])
    assert json.loads(result.stdout)["pack"] == "mine.ccd"
    assert "<svg" in page.read_text("utf-8")
    assert CliRunner().invoke(main, ["balance", "caves", "--html", pack]).exit_code == 2


@pytest.mark.parametrize("game", ["caverns", "castles", "caves", "darkenfold"])
def test_each_game_tries_all_its_things_exactly(game):
    report = whole_game(game)
    entrants = [entrant for standings in report.standings for entrant in standings.entrants]
    assert all(entrant.is_studied for entrant in entrants)
    assert {e.name for e in entrants if e.obstacle} <= {
        "Mortal Trade",
        "Spell Stasis",
        "Raise Dead",
    }
    lines = balance_lines(report)
    assert max(map(len, lines)) <= 80
    assert "~" not in "".join(lines)


def test_darkenfold_credits_a_spell_with_its_own_healing_only():
    [spells] = (each for each in whole_game("darkenfold").standings if each.kind == "spell")
    healing = {each.name: each.figures["healing"][0] for each in spells.entrants}
    assert healing["Cure Light Wounds"].value == Fraction(9, 2)
    assert healing["Magic Missile"].value == 0


def test_harm_that_lingers_counts_in_caverns(tmp_path):
    (tmp_path / "mine.ccd").write_text(
        "use caverns\n"
        "condition Burning:\n  at start of my turn: damage 4 to me\n"
        'weapon Torch like "Iron Dagger":\n  on hit: give Burning to target\n'
    )
    [torch] = balance(tmp_path / "mine.ccd").standings[0].studied
    assert torch.figures["damage per action point"][-1].value == Fraction(5, 2) + 4


@pytest.mark.parametrize(
    ("game", "fields", "amount"),
    [
        ("caverns", "school: destruction\n  ds: 30\n  ap: 2", "deal 1d4 + 3"),
        ("castles", "level: 1\n  traditions: [arcane]\n  purpose: harm", "damage 3d6"),
    ],
)
def test_a_spell_that_strikes_every_foe_stands_out(tmp_path, game, fields, amount):
    (pack := tmp_path / "wide.ccd").write_text(
        f"use {game}\nspell Wave:\n  {fields}\n"
        f"  on effect:\n    for each foe in enemies: {amount} to foe\n"
    )
    [standings] = balance(pack).standings
    [outlier] = standings.outliers
    assert (outlier.thing, "three foes" in outlier.measure) == ("Wave", True)
    assert standings.assumed == []


def test_something_for_nothing_stands_out(homebrew):
    assert verdicts(homebrew("lamp Moon:\n  glow: 1d3\n  oil: 0")) == [
        "Moon has no limit to its light."
    ]


def test_an_offer_that_goes_untried_is_listed(homebrew):
    path = homebrew("lamp Flare like Candle:\n  on shine:\n    offer blaze: me.light += 99")
    assert balance(path).standings[0].assumed == [("blaze", "no")]


def test_what_is_like_a_changed_thing_is_on_trial_and_no_yardstick(tmp_path):
    (pack := tmp_path / "mine.ccd").write_text(
        'use caverns\nchange weapon "Training Rapier":\n  modify damage: amount *= 9\n'
    )
    named = {outlier.thing for outlier in balance(pack).standings[0].outliers}
    assert named == {"Training Rapier", "Gilded Rapier"}


def test_a_creature_that_cannot_be_felled_stands_out(tmp_path):
    (pack := tmp_path / "mine.ccd").write_text(
        "use caves\ncreature Tank like Goblin:\n  max_hp: 500\n"
    )
    assert "staying power" in {each.measure for each in balance(pack).standings[0].outliers}


def test_every_shot_and_all_that_lingers_count_in_darkenfold(tmp_path):
    (pack := tmp_path / "mine.ccd").write_text(
        "use darkenfold.attacks\n"
        "condition Burning:\n  at start of my turn: damage 4 to me\n"
        "weapon Single like Sling:\n  shots: 1\n"
        "weapon Volley like Sling:\n  shots: 6\n"
        "weapon Torch like Single:\n  on hit: give Burning to target\n"
    )
    rows = {each.name: each.figures for each in balance(pack).standings[0].studied}
    single, volley, torch = (
        rows[n]["damage in a turn"][0].value for n in ("Single", "Volley", "Torch")
    )
    assert volley == 6 * single
    assert torch == single + 3 * 4 * rows["Torch"]["chance to hit"][0].value


def test_a_kill_without_damage_counts_and_the_rest_is_owned_up_to(tmp_path):
    (pack := tmp_path / "mine.ccd").write_text(
        "use darkenfold\nweapon Beheader like Longsword:\n  on hit: target.dead = yes\n"
    )
    [standings] = balance(pack).standings
    assert [each.measure for each in standings.outliers] == ["chance to drop a typical foe"]
    assert "whatever else the rules of Beheader do" in standings.notes()[-1]


def test_a_thing_that_a_house_rule_names_is_on_trial(homebrew):
    house = "lamp Wick:\n  glow: 1d2\nrule Trim:\n  on shine with Taper: bearer.light += 50"
    assert "Taper" in {each.thing for each in balance(homebrew(house)).standings[0].outliers}
