import json
import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import distributed
import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main
from ccdsl.probability import figures
from ccdsl.table.simulating import simulation

# Whoever goes first wins 2 fights in 3, as each blow lands half the time and one is enough.
GAME = """
kind tool
tool Club
kind creature:
  life: number = 1
  speed: number = 0
  define health = life
  define out = life <= 0
  define dead = life <= 0
  tactics: swing enemies.first
turn order: highest speed
action swing(target: creature, by swinger: creature, with tool: tool = Club):
  may boldly "Boldly?" default yes
  if 1d2 == 2: hurt 1 to target
event hurt(amount: number, to target: creature, by source: creature?, with tool: tool?):
  target.life -= amount
"""
DUEL = "add Ana: creature(side: left, speed: 1)\nadd Bo: creature(side: right)\n"


@pytest.fixture
def script(tmp_path):
    (tmp_path / "game.ccd").write_text(GAME)

    def write(commands=DUEL):
        path = tmp_path / "fight.play"
        path.write_text(f"use game\n{commands}")
        return path

    return write


def within(estimate, truth):
    return abs(estimate.mean - truth) < 2 * estimate.margin


@pytest.mark.parametrize("ending", ["", "start\n"])
def test_the_figures_are_those_worked_out_by_hand(script, ending):
    report = ccdsl.simulate(script(DUEL + ending), 3000, seed=1, jobs=1)
    assert (sum(report.wins.values()), report.draws) == (3000, 0)
    assert within(report.share(report.wins["left"]), 2 / 3)
    assert within(report.rounds, 4 / 3)
    assert report.tally.deaths == {"Ana": report.wins["right"], "Bo": report.wins["left"]}
    assert report.tally.harm == {
        ("Ana", "Club"): report.wins["left"],
        ("Bo", "Club"): report.wins["right"],
    }
    assert "Assumed boldly: yes." in report.lines()


@pytest.mark.parametrize(
    "set_up",
    [
        "add Ana: creature(side: left, speed: 1d2 * 2 - 3)\nadd Bo: creature(side: right)\n",
        DUEL + "rule Dash:\n  at start of encounter: creatures.last.speed = 1d2 * 2 - 2\nstart\n",
        DUEL + 'dice 1\nset Bo.speed = 1d2 + 1d2 * 2 - 3\nrule Later:\n  on hurt: say "ow"\n',
    ],
)
def test_set_up_that_rolls_is_rolled_for_each_fight(script, set_up):
    report = ccdsl.simulate(script(set_up), 2000, seed=1, jobs=1)
    assert within(report.share(report.wins["left"]), 1 / 2)


def test_the_result_depends_on_the_seed_alone(script, monkeypatch):
    def result(seed=5, **where):
        return ccdsl.simulate(script(), 330, seed=seed, **where).to_json()

    expected = result(jobs=1)
    monkeypatch.setattr(simulation, "_WORTH_SHARING", -1)
    assert result(jobs=3) == expected
    with ThreadPoolExecutor(3) as threads:
        assert result(executor=threads) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert result(executor=processes) == expected
    assert result(seed=6, jobs=1)["rounds"] != expected["rounds"]


def test_a_dask_cluster_gives_the_same_result(script):
    with (
        distributed.LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster) as client,
    ):
        report = ccdsl.simulate(script(), 500, seed=5, executor=client.get_executor())
    assert report == ccdsl.simulate(script(), 500, seed=5, jobs=1)


def test_memory_does_not_grow_with_the_runs(script):
    def peak(runs):
        tracemalloc.start()
        ccdsl.simulate(path, runs, seed=1, jobs=1)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    path = script()
    peak(100)
    assert peak(3000) < peak(300) + 100_000


def test_a_refused_tactic_ends_the_turn_and_keeps_what_went_before(script):
    clumsy = """
action flail(target: creature, by doer: creature):
  hurt 50 to target
  require no else "Too wild"
creature Oaf:
  tactics:
    hurt 1 to enemies.first
    flail enemies.first
    hurt 1 to enemies.first
creature Post:
  life: 3
  tactics: say "..."
add Oaf(side: left)
add Post(side: right)
"""
    report = ccdsl.simulate(script(clumsy), 10, seed=1)
    assert (report.wins, report.rounds.mean) == ({"left": 10, "right": 0}, 3)
    assert report.tally.refused == {("Oaf", "Too wild"): 20}
    assert report.tally.harm == {("Oaf", None): 30}


def test_harm_from_a_condition_is_credited_to_it_and_healing_is_not_harm(script):
    sting = "condition Sting:\n  at start of my turn:\n    me.life += 1\n    hurt 2 to me by none\n"
    report = ccdsl.simulate(script(sting + DUEL + "give Sting to Ana\n"), 5, seed=1)
    assert report.tally.harm == {(None, "Sting"): 10}


@pytest.mark.parametrize(
    "rule", ['forbid hurt: "No"', "at start of anyone's turn when round > 1: skip"]
)
def test_a_fight_that_cannot_end_is_a_draw(script, rule):
    commands = f"rule Peace:\n  {rule}\n{DUEL}set Ana.life = 5\nset Bo.life = 5\n"
    report = ccdsl.simulate(script(commands), 3, seed=1)
    assert (report.draws, report.tally.stalled, report.rounds.mean) == (3, 3, 100)


def test_endless_tactics_are_refused_at_their_line(script):
    commands = "creature Loop:\n  tactics:\n    while yes: me.speed += 0\nadd Loop(speed: 9)\n"
    with pytest.raises(ccdsl.Refusal, match="at most 1,000,000 steps"):
        ccdsl.simulate(script(commands + DUEL), seed=1)


def test_one_side_is_no_fight(script):
    with pytest.raises(ccdsl.Error, match="two sides"):
        ccdsl.simulate(script("add Ana: creature\nadd Bo: creature\n"))
    with pytest.raises(ccdsl.Error, match="over before it begins"):
        ccdsl.simulate(script(DUEL + "set Bo.life = 0\n"))


def test_an_interruption_reports_what_is_done(script):
    def interrupt(done):
        if done >= 100:
            raise KeyboardInterrupt

    report = ccdsl.simulate(script(), 10**12, seed=1, jobs=1, progress=interrupt)
    assert (report.runs, report.interrupted) == (100, True)
    assert report.heading().startswith("Interrupted after 100 fights")


def test_no_file_is_written(script, tmp_path):
    with ccdsl.Table(tmp_path / "game.ccd", save=tmp_path / "night.ccsave") as table:
        table.run(DUEL)
    before = (tmp_path / "night.ccsave").read_bytes()
    path = script('load "night.ccsave"\nset Bo.life = 500\nsave as "other.ccsave"\n')
    assert ccdsl.simulate(path, 20, seed=1).wins == {"left": 0, "right": 20}
    assert (tmp_path / "night.ccsave").read_bytes() == before
    assert not (tmp_path / "other.ccsave").exists()


@pytest.mark.parametrize(
    ("rule", "is_real"),
    [
        ("change kind creature:\n  life: 4\n", True),
        ('rule Shout:\n  on swing: say "Ha"\n', False),
    ],
)
def test_against_tells_whether_a_difference_is_real(script, tmp_path, rule, is_real):
    (tmp_path / "house.ccd").write_text(f"use game\n{rule}")
    arguments = ["sim", str(script()), "--seed", "1", "--against", str(tmp_path / "house.ccd")]
    answer = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert (answer["real"], answer["runs"], answer["against"]["runs"]) == (is_real, 1000, 1000)
    assert ("The difference is real" in CliRunner().invoke(main, arguments).stdout) == is_real


def test_against_a_pack_in_use_is_a_mistake(script, tmp_path):
    with pytest.raises(ccdsl.Error, match="already in use"):
        ccdsl.simulate(script(), against=tmp_path / "game.ccd")


def test_intervals_are_students_wilsons_and_newcombes():
    assert figures.around(0, 3, 10).margin == pytest.approx(2.262, abs=2e-3)
    assert figures.share(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    change = figures.difference(figures.share(48, 80), figures.share(56, 70), 1)
    assert change[1:] == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(
    "set_up",
    [
        'use caverns\nadd Ana: creature(class: Warrior, weapons: ["Iron Axe"])\nadd "Tunnel Imp"',
        "use castles\nadd Ana: creature(class: Wizard)\nadd Orc",
        "use darkenfold\nadd Ana: creature(class: Fighter, weapons: [Longsword])\nadd Orc",
        'use caves\nadd Ana: creature(level: 3, exp: ["fighting": 50])\nadd Goblin',
    ],
)
def test_each_game_can_fight_by_its_default_tactics(tmp_path, set_up):
    (tmp_path / "fight.play").write_text(set_up)
    report = ccdsl.simulate(tmp_path / "fight.play", 100, seed=1, jobs=1)
    assert report.tally.stalled == 0
    assert "Ana" in {doer for doer, _ in report.damage}
    assert max(map(len, report.lines())) <= 80


SLOW = "option slow = no\nrule Slow:\n  before swing when slow and swinger.speed > 0: cancel\n"


@pytest.mark.parametrize("place", ["first", "after a roll", "in a save"])
def test_a_house_rule_wins_over_the_scripts_own_option(script, tmp_path, place):
    (tmp_path / "game.ccd").write_text(GAME + SLOW)
    (tmp_path / "house.ccd").write_text("use game\noption slow = no")
    path = script(DUEL + "let x = 1d6\n" * (place == "after a roll") + "option slow = yes\n")
    if place == "in a save":
        with ccdsl.Table(save=tmp_path / "night.ccsave") as table:
            table.run_file(path)
        path.write_text("load night")
    answer = ccdsl.simulate(path, 200, seed=1, jobs=1, against=tmp_path / "house.ccd").to_json()
    assert answer["real"]


@pytest.mark.parametrize(
    ("house", "typed"),
    [
        ("change kind creature:\n  life: 4", "change kind creature:\n  life: 2"),
        ("remove tool Stick", "tool Stick:\n  state notches = 0"),
        ("rule Cry:\n  on swing: cancel action", "rule Cry:\n  on swing: stop"),
    ],
)
def test_a_script_may_not_type_over_a_house_rule(script, tmp_path, house, typed):
    (tmp_path / "game.ccd").write_text(GAME + "tool Stick")
    (pack := tmp_path / "house.ccd").write_text(f"use game\n{house}")
    with pytest.raises(ccdsl.Error, match="overrides the house rule"):
        ccdsl.simulate(script(f"{typed}\n{DUEL}"), 1, against=pack)
    assert ccdsl.simulate(script(f"change kind creature:\n  speed: 0\n{DUEL}"), 1, against=pack)


@pytest.mark.parametrize("command", ["sim", "run"])
def test_a_pack_is_not_taken_for_a_script(script, tmp_path, command):
    result = CliRunner().invoke(main, [command, str(tmp_path / "game.ccd")])
    assert (result.exit_code, "is a pack, not a script" in result.output) == (1, True)


def test_a_fight_that_keeps_growing_is_a_mistake(script):
    path = script("creature Gull:\n  tactics: summon Gull\n" + DUEL.replace("creature", "Gull"))
    with pytest.raises(ccdsl.Error, match="grown by more than"):
        ccdsl.simulate(path, 1)


def test_against_sees_deaths_that_change_no_result(script, tmp_path):
    (tmp_path / "house.ccd").write_text("use game\nreplace define dead = life < 0")
    comparison = ccdsl.simulate(script(), seed=1, jobs=1, against=tmp_path / "house.ccd")
    assert comparison.real() == ["left dead", "right dead"]
    assert within(comparison.changes()["right dead"], -2 / 3)


def test_against_takes_one_pack_and_drops_none(script):
    result = CliRunner().invoke(main, ["sim", str(script()), "--against", "a", "--against", "b"])
    assert result.exit_code == 2 and "takes one pack" in result.stderr
