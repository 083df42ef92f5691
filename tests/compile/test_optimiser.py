"""The optimising passes change nothing but speed: seed for seed, the results are the same."""

import random
import re
from pathlib import Path

import pytest
from fuzz import cases, random_rules
from fuzz.promises import AT_A_LIMIT
from fuzz.values import PEOPLE

import ccdsl
from ccdsl.compile import specialising
from ccdsl.compile.program import compile_packs

ROOT = Path(__file__).parents[2]
FIGHTS = [ROOT / "tests/benchmarks/fights/party.play"]
FIGHTS += [ROOT / f"examples/{name}.play" for name in ("caves", "darkenfold", "fifth")]
CASTLES = """use castles
add Ada: creature(class: Fighter, level: 3, weapons: [Longsword])
add Bo: creature(class: Cleric, level: 3, weapons: ["Heavy Mace"])
add 3 Orc
"""
DUEL = Path(__file__).with_name("duel.ccd").read_text()
DUELLISTS = "add Ada: Hero(side: red)\nadd Bo: creature(side: blue)\n"
HAZARDS = dict(
    re.findall(r"=== (.*)\n((?:.+\n)+)", Path(__file__).with_name("hazards.txt").read_text())
)
BELL = """
kind creature:
  state hp = 12
  define out = hp <= 0
  define health = hp
  tactics: knock enemies.first
option force = 1
action knock(target: creature, by doer: creature):
  target.hp -= 1d4 + force
condition Dazed:
  on knock by me: me.hp -= 2
condition Unused:
  before knock by me: cancel
"""


@pytest.fixture
def outcomes(monkeypatch):
    """Return a function that runs a job unoptimised, optimised, and specialised from the start."""

    def under(job, skipped, cost):
        monkeypatch.setenv("CCDSL_SKIP_PASSES", skipped)
        monkeypatch.setattr(specialising, "_SECONDS_A_LETTER", cost)
        compile_packs.cache_clear()
        try:
            return job()
        except ccdsl.Error as error:
            return error.diagnostics[0].message

    yield lambda job, off="all": [under(job, *how) for how in [(off, 1), ("line-up", 1), ("", -1)]]
    compile_packs.cache_clear()


@pytest.fixture
def builds(monkeypatch):
    """Collect each specialisation that a simulation makes."""
    made = []

    class Noted(specialising.Specialisation):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            made.append(self)

    monkeypatch.setattr("ccdsl.table.simulating.scenario.Specialisation", Noted)
    return made


def fights(script, runs, seed=1):
    return lambda: ccdsl.simulate(script, runs, seed=seed, jobs=1).tally


def script_of(folder, text, pack=""):
    (folder / "pack.ccd").write_text(pack)
    (folder / "fight.play").write_text(f'use "pack.ccd"\n{text}' if pack else text)
    return folder / "fight.play"


@pytest.mark.parametrize("path", [*FIGHTS, None], ids=lambda path: path.stem if path else "castles")
def test_bundled_games_fight_alike(path, outcomes, builds, tmp_path):
    plain, optimised, specialised = outcomes(fights(path or script_of(tmp_path, CASTLES), 8))
    assert plain.runs == 8
    assert plain == optimised == specialised
    assert builds[-1].is_in_use
    assert not builds[0].is_in_use


@pytest.mark.parametrize("held", ["", "Warm", "Thorny", "Eager, Thorny", "Dazzled"])
def test_inlined_events_behave_as_called_ones(held, outcomes, builds, tmp_path):
    text = f"add Ada: creature(side: red, conditions: [{held}])\n"
    text += "add 2 creature(side: blue, hp: 22)\n"
    pack = Path(__file__).with_name("forge.ccd").read_text()
    plain, optimised, specialised = outcomes(fights(script_of(tmp_path, text, pack), 60))
    assert plain.toll.after["Ada", "tally"] > 0
    assert plain == optimised == specialised
    assert builds[-1].is_in_use


@pytest.mark.parametrize("hazard", HAZARDS)
def test_hazards_are_allowed_for(hazard, outcomes, builds, tmp_path):
    pack, _, set_up = HAZARDS[hazard].partition("---\n")
    script = script_of(tmp_path, set_up or DUELLISTS, DUEL + pack)
    plain, optimised, specialised = outcomes(fights(script, 12, seed=3))
    assert plain.runs == 12
    assert plain == optimised == specialised
    assert builds[-1].is_in_use


def test_endless_rolling_is_stopped_when_specialised_too(outcomes, tmp_path):
    pack = DUEL + "creature Hero:\n  tactics:\n    while hp > 0: tally = 20000d6\n"
    plain, optimised, specialised = outcomes(fights(script_of(tmp_path, DUELLISTS, pack), 1))
    assert "steps" in plain
    assert plain == optimised == specialised


def test_a_timer_gives_a_place_to_someone_who_left_long_ago(tmp_path):
    pack = """creature Imp:
  tactics: end me
creature Hero:
  state pet: creature? = none
  at start of encounter:
    summon Imp as imp
    pet = imp
  at start of my turn when round == 4:
    at start of pet's next turn: tally += 1
"""
    assert fights(script_of(tmp_path, DUELLISTS, DUEL + pack), 5)().toll.after["Ada", "tally"] == 5


@pytest.mark.parametrize("moment", ["start", "end"])
def test_an_until_is_heeded_after_a_time_with_none(moment, tmp_path):
    """Ada's own knock would end it, but is taken back. So Bo's does, in round 2."""
    pack = f"""condition Calm
condition Dozing:
  on take this when round == 2: me.tally += 1
action feint(by doer: creature):
  knock enemies_of(doer).first by doer
  require round != 2 else "It slips."
define enemies_of(who: creature) = creatures where it != who
creature Hero:
  at start of encounter: give Calm to me while hp > -50
  at {moment} of my turn when round == 2: give Dozing to me until knock anyone
  tactics: feint
"""
    assert fights(script_of(tmp_path, DUELLISTS, DUEL + pack), 5)().toll.after["Ada", "tally"] == 5


def test_a_timer_for_whichever_turn_is_next_outlasts_the_round(tmp_path):
    pack = "rule Later:\n  at end of round when round == 1:\n"
    pack += "    at end of turn: creatures.first.tally += round\ncreature Hero\n"
    assert fights(script_of(tmp_path, DUELLISTS, DUEL + pack), 5)().toll.after["Ada", "tally"] == 10


def test_a_fight_has_an_order_after_a_set_up_that_finishes_another(tmp_path):
    text = DUELLISTS + "Ada.might = 1d6\nstart\nfinish\n"
    assert fights(script_of(tmp_path, text, DUEL + "creature Hero\n"), 5)().wins.total() == 5


def test_harm_in_a_refused_step_is_not_counted(tmp_path):
    pack = 'creature Hero:\n  on knock by me: require no else "It slips."\n'
    tally = fights(script_of(tmp_path, DUELLISTS, DUEL + pack), 5)()
    assert tally.refused["Ada", "It slips."] > 0
    assert list(tally.harm) == [("Bo", None)]


def test_events_too_deep_to_inline_are_called(outcomes, tmp_path):
    loops = "".join(f"{'  ' * depth}for each x{depth} in [who]:\n" for depth in range(1, 13))
    pack = "creature Hero:\n  on knock by me: outer\n"
    for name, innermost in (("inner", "who.tally += 1"), ("outer", "inner")):
        pack += f"event {name}(by who: creature):\n{loops}{'  ' * 13}{innermost}\n"
    plain, optimised, specialised = outcomes(fights(script_of(tmp_path, DUELLISTS, DUEL + pack), 2))
    assert plain.toll.after["Ada", "tally"] > 0
    assert plain == optimised == specialised


def test_searches_and_events_do_not_share_temporaries(outcomes, tmp_path):
    kept = "doer.hp, " * 12  # Each is put in a temporary of its own before the search runs.
    force = f"min({kept}(2 if doer passes luck else 1), count (creatures where it.hp > 0))"
    pack = BELL.replace("1d4 + force", force)
    pack += "event luck(by who: creature):\n  result roll = 1d6\n  define passed = roll > 3\n"
    text = "add Ada: creature(side: red)\nadd Bo: creature(side: blue)\n"
    plain, _, specialised = outcomes(fights(script_of(tmp_path, text, pack), 20))
    assert plain.runs == 20
    assert plain == specialised


@pytest.mark.parametrize("seed", range(6))
def test_generated_packs_fight_alike(seed, outcomes, tmp_path):
    generator = random.Random(seed)
    pack, _ = cases.generated(generator)
    adding = "add {0}: creature(side: {0}, kit: [Rope], charms: [Bead])\n"
    script = script_of(tmp_path, "".join(map(adding.format, PEOPLE)), pack)
    results = outcomes(fights(script, 2, seed))
    if not any(isinstance(each, str) and AT_A_LIMIT.search(each) for each in results):
        assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("seed", range(2, 21))
def test_random_rules_fight_alike(seed, outcomes, tmp_path):
    pack = random_rules.pack(generator := random.Random(seed))
    script = script_of(tmp_path, random_rules.set_up(generator), pack)
    plain, optimised, specialised = outcomes(fights(script, 6, seed))
    assert plain.runs == 6
    assert plain == optimised == specialised


@pytest.mark.parametrize(
    "varying",
    [
        "if 1d20 == 7: give Dazed to Ada",
        "if 1d20 == 7: give (catalog condition).last to Ada",
        "if 1d6 == 1:\n  after 1 round: Ada.hp -= 9",
        "let luck = 1d6\ntactics for Ada:\n  give Dazed to Bo while Bo.hp > 6\n  knock Bo",
    ],
)
def test_a_set_up_that_outgrows_its_line_up_is_fought_again(varying, outcomes, builds, tmp_path):
    text = f"add Ada: creature(side: red)\nadd Bo: creature(side: blue)\n{varying}\n"
    plain, _, specialised = outcomes(fights(script_of(tmp_path, text, BELL), 150))
    assert plain.runs == 150
    assert plain == specialised
    assert builds[-1].is_in_use == ("\n" not in varying)  # Typed code rules it out for good.


def test_an_option_that_the_set_up_changes_is_not_a_constant(outcomes, builds, tmp_path):
    text = "add Ada: creature(side: red)\nadd Bo: creature(side: blue)\n"
    text += "knock Bo by Ada\noption force = 4\n"
    plain, _, specialised = outcomes(fights(script_of(tmp_path, text, BELL), 60))
    assert plain.runs == 60
    assert plain == specialised
    assert builds[-1].is_in_use


def test_odds_are_alike(outcomes):
    def odds():
        table = ccdsl.Table("caverns", seed=1)
        table.run("add Hildreth\nadd Ulgar")
        return str(table.run("odds Ulgar.hp after attack Ulgar by Hildreth"))

    # Without `narration` and `parts` there are too many paths, and the answer is an estimate.
    plain, optimised, _ = outcomes(odds, "hooks,defines,constants,unread,precautions,fast-paths")
    assert "4677/160" in plain
    assert plain == optimised
