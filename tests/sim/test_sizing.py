"""Sizing a fight: from the prompt or a save, at several values, and by tuning."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main

# Ana strikes first and always fells one foe. Each foe that is left fells her on a 1.
GAME = """
option sides = 4
kind creature:
  life: number = 1
  darts: number = 50
  pace: number = 0
  define health = life
  define out = life <= 0
  define resources_left = ["darts": darts]
  tactics: throw (enemies where not it.out).first
creature Rat:
  side: vermin
turn order: highest pace
action throw(target: creature, by thrower: creature):
  thrower.darts -= 1
  if thrower.pace > 0 or 1d(sides) == 1: target.life -= 1
"""
SCRIPT = "use game\nlet rats = 2\nadd Ana: creature(pace: 1)\nadd rats Rat\n"


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.ccd").write_text(GAME)
    Path("fight.play").write_text(SCRIPT)


def cli(*words):
    return CliRunner().invoke(main, words)


def answer(*words):
    result = cli(*words, "--seed", "1", "--jobs", "1", "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def seated(**options):
    table = ccdsl.Table(seed=1, **options)
    table.run_file("fight.play")
    return table


def test_the_opening_has_the_chances_that_follow_from_the_rules():
    report = answer("sim", "fight.play")
    assert report["any_drops"]["mean"] == pytest.approx(1 / 4, abs=0.04)
    assert report["health_left"] == report["wins"]["neutral"] / 1000
    assert (report["difficulty"], report["any_dies"], report["warnings"]) == ("hard", None, [])
    darts = next(each for each in report["left"] if each["what"] == "darts")
    assert (darts["before"], darts["after"]) == (50, pytest.approx(49 - report["health_left"]))


def test_someone_who_is_back_up_by_the_end_has_dropped():
    table = seated()
    table.run("option sides = 1\nadd Bo: creature(pace: -1, life: 9)\ntactics for Bo: Ana.life = 1")
    [report] = table.run("sim 5").printed
    assert (report["any_drops"]["mean"], report["out"]["Ana"]) == (1, 0)


def test_sim_goes_on_from_the_game_as_it_stands_and_changes_nothing():
    table, other = seated(), seated()
    for each in (table, other):
        each.run("start\nRat2.life = 0")
    assert table.run("sim 20").lines[0].startswith("Trivial: neutral win 100% of fights")
    assert (table.records, table.history_length) == (other.records, other.history_length)


def test_a_copy_is_fought_elsewhere_and_can_be_stopped():
    table, done = seated(), []
    fight = pickle.loads(pickle.dumps(own := table.fight()))
    table.run("remove Ana")
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(own.simulate, seed=1, progress=done.append, stop=lambda: done[1:])
    assert (done, job.result().interrupted) == ([50, 100], True)
    assert job.result().tally == fight.simulate(100, seed=1).tally


def test_a_save_is_fought_while_it_is_open_and_left_as_it_was():
    with seated(save="night.ccsave"):
        assert answer("sim", "night.ccsave") == answer("sim", "fight.play")
        varied = answer("sim", "night.ccsave", "--vary", "sides=1,2", "--runs", "10")
    assert varied["results"][0]["wins"]["vermin"] == 10


def test_a_script_that_plays_the_fight_out_is_warned_of():
    Path("fight.play").write_text(SCRIPT + "throw Ana by Rat1\n" * 30)
    report = answer("sim", "fight.play")
    assert "already played the fight out" in report["warnings"][0]
    assert (report["any_drops"], report["health_left"], report["left"]) == (None, None, [])


@pytest.mark.parametrize(
    ("vary", "edited"),
    [
        ("rats=2..4", SCRIPT.replace("= 2", "= 4")),
        ("sides=9,2", SCRIPT + "option sides = 9"),
    ],
)
def test_varying_is_like_editing_the_script(vary, edited):
    Path("fight.play").write_text(SCRIPT + "option sides = 4\nexpect count creatures == 3")
    Path("edited.play").write_text(edited)
    varied = answer("sim", "fight.play", "--vary", vary, "--runs", "100")
    last = varied["results"][-1]
    assert varied["vary"] == vary.partition("=")[0]
    assert last == {"value": last["value"], **answer("sim", "edited.play", "--runs", "100")}


@pytest.mark.parametrize(
    ("vary", "said"),
    [("rat=1..3", "`rats`"), ("rats=1-3", "not a range"), ("rats=1..999", "at most 200")],
)
def test_what_cannot_be_varied_is_explained(vary, said):
    result = cli("sim", "fight.play", "--vary", vary)
    assert result.exit_code and said in result.output


def test_tuning_finds_the_value_with_a_fraction_of_the_fights():
    # Against n rats, Ana must outlast n(n - 1)/2 throws: 0.75 ^ 3 is 42%.
    found = answer("tune", "fight.play", "--vary", "rats=1..20", "--wins", "42")
    assert (found["value"], found["near"]) == (3, True)
    assert found["wins"] == pytest.approx(0.42, abs=0.05) and found["fights"] < 2500


def test_tuning_works_when_more_is_easier():
    found = answer("tune", "fight.play", "--vary", "sides=1..500", "--wins", "67%")
    assert found["value"] == 3


def test_tuning_says_when_no_value_comes_near():
    found = answer("tune", "fight.play", "--vary", "rats=4..9", "--wins", "90")
    assert (found["value"], found["near"]) == (4, False)
    assert found["summary"].startswith("No value comes near 90%")


@pytest.mark.parametrize("more", [(), ("--vary", "sides=2..3"), ("--against", "house.ccd")])
def test_the_page_has_charts_and_keeps_names_as_text(more):
    Path("house.ccd").write_text("use game\noption sides = 2")
    Path("fight.play").write_text(SCRIPT.replace("Ana", '"<i>Ana"'))
    assert cli("sim", "fight.play", "--runs", "20", *more, "--html").exit_code == 0
    page = Path("sim.html").read_text("utf-8")
    assert "<svg" in page and "&lt;i&gt;Ana" in page and "<i>" not in page


@pytest.mark.parametrize("stated", ["  glow: 70\n", "  state lit = no\n"])
def test_a_figure_is_in_line_between_half_the_worst_peer_and_half_again_the_best(stated):
    lamps = "".join(f"lamp L{glow}:\n  glow: {glow}\n" for glow in (10, 15, 20))
    trial = 'trial lamp:\n  add Ana: creature(lamps: [subject])\n  measure "light": subject.glow\n'
    kinds = "kind lamp:\n  glow: number = 1\nkind creature:\n  lamps: list of lamp\n"
    Path("lamps.ccd").write_text(kinds + lamps + trial)
    Path("new.ccd").write_text(f'use lamps\nlamp "Old Lamp":\n{stated}')
    assert answer("tune", "new.ccd", "--vary", '"Old Lamp".glow=1..50')["range"] == [6, 29]


def test_a_script_may_let_creatures_improvise_before_the_simulation_takes_over():
    Path("game.ccd").write_text(
        GAME.replace("  tactics: throw (enemies where not it.out).first\n", "")
    )
    Path("fight.play").write_text(
        "use game\nadd 2 Rat\nadd Ana: creature(life: 9)\nauto vermin\nstart\n"
    )
    report = ccdsl.simulate("fight.play", 20, seed=1, jobs=1)
    assert report.tally.runs == 20
    assert report.tally.toll.before["Ana", "health"] < 9 * 20  # The rats have had their turns.


def test_a_summons_that_ends_is_no_hero_dropping():
    Path("fight.play").write_text(
        "use game\nadd Ana: creature(side: heroes, life: 99, pace: 1)\nadd Rat(life: 4)\nstart\n"
        "call by Ana\n"
    )
    call = "creature Pet\naction call(by caller: creature): summon Pet for 1 round\n"
    Path("game.ccd").write_text(GAME + call)
    report = ccdsl.simulate("fight.play", 10, seed=1, jobs=1)
    assert report.tally.outs["Pet"] == 10
    assert report.tally.toll.dropped == 0


def test_a_script_named_without_its_ending_is_suggested_whole():
    Path("fight_two.play").write_text(SCRIPT)
    assert "Did you mean `fight.play`?" in cli("sim", "fight").output


def test_a_creatures_figure_is_varied_by_following_the_hint():
    hint = " ".join(cli("sim", "fight.play", "--vary", "Rat.life=2,3").output.split())
    assert "`let life = 2`" in hint
    assert "`life: life`" in hint
    Path("fight.play").write_text("let life = 2\n" + SCRIPT.replace("Rat", "Rat(life: life)"))
    first, second = answer("sim", "fight.play", "--vary", "life=1,5", "--runs", "50")["results"]
    assert first["wins"]["vermin"] < second["wins"]["vermin"]


def test_if_every_value_always_wins_the_nearest_is_the_one_that_costs_most():
    Path("easy.play").write_text("use fifth\nlet n = 1\nadd Brenna\nadd n Kobold\n")
    found = answer("tune", "easy.play", "--vary", "n=1..3", "--wins", "50", "--runs", "50")
    assert (found["value"], found["near"]) == (3, False)


def test_a_save_may_be_named_without_its_ending():
    Path("keep.play").write_text(SCRIPT + "save as night\n")
    assert cli("run", "keep.play").exit_code == 0
    assert answer("sim", "night", "--runs", "5")["runs"] == 5
