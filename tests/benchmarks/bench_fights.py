"""Simulated fights, and a single attack, on the bundled Caverns pack."""

import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import plain_fight
from measuring import (
    HERE,
    ROOT,
    Disagreement,
    Row,
    Worker,
    benchmark,
    best_of,
    fifth_peer_python,
    peer_python,
    timed,
)

import ccdsl

REPEATS = 5
WARM_UP = {"duel": 4000, "party": 2000, "fifth": 8000}
DARKENFOLD = ROOT / "examples" / "darkenfold.play"
DARKENFOLD_BEFORE = 4.6e-3  # Seconds a fight in version 0.1.0, on the machine of docs/speed.md.
MOST_STANDARD_ERRORS = 4


def script_of(line_up):
    return HERE / "fights" / f"{line_up}.play"


def simulate(line_up, runs, jobs=1):
    return ccdsl.simulate(script_of(line_up), runs, seed=random.getrandbits(32), jobs=jobs)


class Side:
    """One way of playing the fight, with every result that it has given."""

    def __init__(self, name, runs, play):
        self.name, self.runs, self.play = name, runs, play
        self.samples = {"win rate": [], "rounds": []}

    def __call__(self):
        seconds, totals = self.play(self.runs)
        self.samples["win rate"] += [1] * totals["wins"] + [0] * (self.runs - totals["wins"])
        self.samples["rounds"] += [rounds for rounds, n in totals["rounds"] for _ in range(n)]
        return seconds / self.runs

    def summary(self):
        wins, rounds = map(statistics.fmean, self.samples.values())
        return f"{wins:.1%} won in {rounds:.2f} rounds"

    def require_agreement(self, other):
        for figure, mine in self.samples.items():
            theirs = other.samples[figure]
            error = math.sqrt(sum(statistics.variance(each) / len(each) for each in (mine, theirs)))
            if (
                abs(statistics.fmean(mine) - statistics.fmean(theirs))
                > MOST_STANDARD_ERRORS * error
            ):
                raise Disagreement(
                    f"{self.name}: {self.summary()}; {other.name}: {other.summary()}"
                )


def warm_up(line_up):
    """Run for long enough that the rules are specialised to the line-up, and cached so."""
    simulate(line_up, WARM_UP[line_up])


def our_fights(script, runs):
    """Time the fights after the first batch, which also pays for the set-up, and scale that up."""
    marks = []
    report = ccdsl.simulate(
        script,
        runs,
        seed=random.getrandbits(32),
        jobs=1,
        progress=lambda done: marks.append((done, time.process_time())),
    )
    (first, began), (last, ended) = marks[0], marks[-1]
    return (ended - began) * runs / (last - first), plain_fight.totals(report.tally)


@benchmark("sim: a party fight", "party", 300)
@benchmark("sim: a duel", "duel", 400)
def simulated_fight(line_up, runs):
    warm_up(line_up)
    with Worker() as python, Worker(peer_python()) as peer:
        sides = [
            Side("ccdsl", runs, lambda n: our_fights(script_of(line_up), n)),
            Side("d20", runs, lambda n: peer.call("d20_fight.simulate", line_up, n)),
            Side("Python", runs * 4, lambda n: python.call("plain_fight.simulate", line_up, n)),
        ]
        ours, on_d20, direct = best_of(REPEATS, *sides)
    for other in sides[1:]:
        sides[0].require_agreement(other)
    notes = [f"{sides[0].summary()}; peer {other.summary()}" for other in sides[1:]]
    yield Row("d20 + simpleeval", ours, on_d20, faster=5, note=notes[0])
    yield Row("plain Python", ours, direct, within=6, note=notes[1])


@benchmark("sim: fifth, four against six")
def fifth_fight():
    """The two play different editions, so the rounds are shown and need not agree."""
    runs, peer_runs, rounds = 1000, 12, {}

    def ours():
        seconds, totals = our_fights(script_of("fifth"), runs)
        rounds["ours"] = sum(length * n for length, n in totals["rounds"]) / runs
        return seconds / runs

    def theirs():
        seconds, fights = peer.call("dnd5e_fight.simulate", peer_runs)
        rounds["peer"] = statistics.fmean(length for _, length in fights)
        return seconds / peer_runs

    warm_up("fifth")
    with Worker(fifth_peer_python()) as peer:
        times = best_of(3, ours, theirs)
    note = f"{rounds['ours']:.1f} rounds; peer {rounds['peer']:.1f}"
    yield Row("dnd5e-engine", *times, faster=50, note=note)


@benchmark("sim: Darkenfold's example")
def darkenfold_fight():
    ccdsl.simulate(DARKENFOLD, 8000, jobs=1)  # So that it is measured and specialised.
    (seconds,) = best_of(3, lambda: our_fights(DARKENFOLD, 1000)[0])
    yield Row("version 0.1.0", seconds / 1000, DARKENFOLD_BEFORE, faster=5)


@benchmark("whole: `ccdsl sim`, 1,000 fights of fifth", HERE / "fights" / "fifth.play")
@benchmark("whole: `ccdsl sim`, 1,000 fights of Darkenfold", DARKENFOLD)
def whole_process(script):
    """Wall time on all cores. The first run is of a new line-up, whose tactics must be measured."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, script.name)
        copy.write_text(f"{script.read_text()}\nlet edition = {random.getrandbits(32)}\n")
        command("sim", script, "--runs", "1")
        for step in ("first time", "again"):
            yield Row("the target", command("sim", copy, "--runs", "1000"), 2, within=1, step=step)


NEEDLE = 'use caverns\nweapon Needle like "Iron Dagger":\n  damage: 2d6\n'
BOLT = 'use darkenfold\nspell Rime like "Burning Hands":\n  damage: 2d6\n'


@benchmark("whole: `ccdsl tune` of a Caverns weapon", NEEDLE, "tune", "--vary", "Needle.ds=20..90")
@benchmark("whole: `ccdsl balance` of a Darkenfold spell", BOLT, "balance")
@benchmark("whole: `ccdsl balance` of a Caverns weapon", NEEDLE, "balance")
def judged(pack, subcommand, *arguments):
    """Wall time for a pack that has just been edited, and so is in no cache."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "homebrew.ccd")).write_text(pack)
        yield Row("the target", command(subcommand, path, *arguments), 10, within=1)


def command(*arguments):
    run = partial(subprocess.run, check=True, capture_output=True)
    return timed(run, [sys.executable, "-m", "ccdsl", *arguments], clock=time.perf_counter)


@benchmark("cores: a simulation on two")
def two_cores():
    """Wall time, with the set-up and the starting of workers, for about 5 seconds of work."""
    simulate("party", 1)
    runs = round(5 * 300 / our_fights(script_of("party"), 300)[0])
    with Worker() as first, Worker() as second, ThreadPoolExecutor() as threads:

        def plain(*workers):
            list(threads.map(lambda w: w.call("plain_fight.simulate", "party", 3000), workers))

        two, one, together, alone = best_of(
            2,
            lambda: timed(simulate, "party", runs, 2, clock=time.perf_counter),
            lambda: timed(simulate, "party", runs, 1, clock=time.perf_counter),
            lambda: timed(plain, first, second, clock=time.perf_counter),
            lambda: timed(plain, first, clock=time.perf_counter),
        )
    # A busy machine has no second core to give, and this shows it.
    note = f"{runs:,} fights; two plain Python processes gain {2 * alone / together:.2f}×"
    yield Row("one core", two, one, faster=1.7, note=note)


@benchmark("attack: through Table.run")
def attack():
    """The table also parses, narrates and keeps history, so this row has no target."""
    count, plenty = 300, 10**6
    table = ccdsl.Table("caverns", seed=1)
    table.run(f"add Hildreth: Hildreth(max_ap: {plenty})\nadd Ulgar: Ulgar(max_hp: {plenty})")
    attacker, target = creatures = plain_fight.duel()
    attacker.ap = target.hp = target.max_hp = plenty
    fight = plain_fight.Fight(creatures, plain_fight.Dice(), plain_fight.Tally())
    ours, direct = best_of(
        REPEATS,
        lambda: timed(lambda: [table.run("attack Ulgar by Hildreth") for _ in range(count)]),
        lambda: timed(lambda: [attacker.attack(target, fight) for _ in range(count)]),
    )
    yield Row("plain Python", ours / count, direct / count)
