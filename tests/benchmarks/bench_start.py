"""Whole processes, by the wall clock. The best time is one with the caches warm."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pexpect
from measuring import Row, benchmark, best_of, peer_python, timed

CCDSL = str(Path(sys.executable).with_name("ccdsl"))
REPEATS = 7
# A terminal is put into bracketed paste as the prompt starts to read keys.
READY = "\x1b[?2004h"


def process(*command):
    def run():
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    return lambda: timed(run, clock=time.perf_counter)


@benchmark("start: ccdsl roll 1d20")
def roll():
    ours = process(CCDSL, "roll", "1d20")
    peer = process(peer_python(), "-c", "import d20; d20.roll('1d20')")
    yield Row("d20", *best_of(REPEATS, ours, peer), within=1)


def until_the_prompt():
    started = time.perf_counter()
    with pexpect.spawn(CCDSL, ["caverns"], env={**os.environ, "TERM": "xterm"}) as terminal:
        terminal.expect_exact(READY)
        terminal.expect_exact(">")
        return time.perf_counter() - started


@benchmark("start: prompt ready with Caverns")
def prompt():
    peer = process(sys.executable, "-c", "import lark, prompt_toolkit")
    yield Row("its two imports", *best_of(REPEATS, until_the_prompt, peer), within=2.2)
