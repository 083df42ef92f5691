"""A simulation is the same however it is shared out, and leaves no process behind."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import ccdsl
from ccdsl.table.simulating import simulation
from ccdsl.table.simulating.scenario import Staging
from ccdsl.table.sizing.house import House
from ccdsl.table.sizing.set_up import read_scenario

GAME = """
kind creature:
  life: number = 1
  define health = life
  define out = life <= 0
  tactics: swing enemies.first
turn order: highest life
action swing(target: creature, by swinger: creature):
  target.life -= 1d6
"""
# Enough dice in the set-up that a few fights roll more of them than any one command would.
SCRIPT = """
use game
add Ana: creature(side: left)
add Bo: creature(side: right)
repeat 20 times:
  Ana.life += 1d2 - 1
  Bo.life += 1d2 - 1
"""
METHODS = multiprocessing.get_all_start_methods()
PROGRAM = """
import multiprocessing
import ccdsl
from ccdsl.table.simulating import simulation

simulation._WORTH_SHARING = -1
multiprocessing.set_start_method({method!r}, force=True)
if {guard}:
    try:
        {work}
    except ccdsl.Error as error:
        print(error)
"""
GUARD = '__name__ == "__main__"'


@pytest.fixture(autouse=True)
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.ccd").write_text(GAME)
    Path("fight.play").write_text(SCRIPT)


def program(method, work, guard=GUARD):
    Path("program.py").write_text(PROGRAM.format(method=method, work=work, guard=guard))
    return [sys.executable, "program.py"]


def simulated(**options):
    return ccdsl.simulate("fight.play", 200, seed=1, **options)


def test_fights_do_not_depend_on_those_fought_before():
    scenario = read_scenario(Path("fight.play"), (), 1, House())
    used = Staging(scenario)
    others = used.fights("other", 50, lambda: True)
    fresh = Staging(scenario).fights("same", 50, lambda: True)
    assert used.fights("same", 50, lambda: True) == fresh != others


def test_any_executor_gives_the_report_of_one_job():
    context = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2, context) as processes:
        assert simulated(executor=threads) == simulated(executor=processes) == simulated(jobs=1)


@pytest.mark.parametrize("method", METHODS)
def test_any_start_method_gives_the_report_of_one_job(method):
    work = "print(ccdsl.simulate('fight.play', 200, seed=1, jobs=2).to_json())"
    done = subprocess.run(program(method, work), capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{simulated(jobs=1).to_json()}\n", "")


@pytest.mark.parametrize("method", [method for method in METHODS if method != "fork"])
def test_a_missing_guard_is_explained_once(method):
    command = program(method, "ccdsl.simulate('fight.play', 200, jobs=2)", guard="True")
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.stdout.count(f"`if {GUARD}:`"), done.stderr) == (1, "")


def test_a_daemon_fights_by_itself(monkeypatch):
    monkeypatch.setattr(simulation, "_WORTH_SHARING", -1)
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert simulated().runs == 200


@pytest.mark.skipif(sys.platform == "win32", reason="It has no process groups.")
@pytest.mark.parametrize("method", METHODS)
def test_workers_end_with_a_terminated_parent(method):
    tell = "lambda done: done == 150 and print(flush=True)"
    command = program(method, f"ccdsl.simulate('fight.play', 10**9, jobs=2, progress={tell})")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **pipes) as parent:
        try:
            assert parent.stdout.readline() == b"\n"
            parent.terminate()
            # The output stays open for as long as any worker lives.
            assert parent.communicate(timeout=60)[0] == b""
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(parent.pid, signal.SIGKILL)
