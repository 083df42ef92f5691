"""Timing two pieces of work side by side, and judging their ratio."""

import functools
import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
PEERS = ["d20==1.1.2", "simpleeval==1.0.8"]

FIFTH_PEERS = ["dnd5e-engine==0.7.0"]

BENCHMARKS = {}


def benchmark(name, *arguments):
    """Register a function that yields rows. `run.py WORD` looks for the word in `name`."""

    def register(function):
        BENCHMARKS[name] = functools.partial(function, *arguments)
        return function

    return register


class Disagreement(Exception):
    """The two sides did not do the same job, so their times say nothing."""


@dataclass
class Row:
    """Two measurements. The target is to be `faster` times faster, or `within` times the peer."""

    beside: str
    ours: float
    peer: float
    faster: float | None = None
    within: float | None = None
    note: str = ""
    unit: str = "s"
    step: str = ""

    @property
    def ratio(self):
        return self.peer / self.ours if self.faster else self.ours / self.peer

    @property
    def is_short(self):
        if self.faster:
            return self.ratio < self.faster
        return self.within is not None and self.ratio > self.within


def timed(function, *arguments, clock=time.process_time):
    started = clock()
    function(*arguments)
    return clock() - started


def best_of(repeats, *trials):
    """Return each trial's least time. They take turns, so that a busy moment hits them alike."""
    rounds = [[trial() for trial in trials] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


@functools.cache
def peer_python():
    """`d20` overwrites `lark` when installed, so it has an environment of its own."""
    return environment(".venv-peers", sys.executable, PEERS)


@functools.cache
def fifth_peer_python():
    """Return a Python that has dnd5e-engine, which needs 3.12 or later."""
    base = sys.executable if sys.version_info >= (3, 12) else shutil.which("python3.12")
    if not base:
        raise FileNotFoundError("dnd5e-engine needs `python3.12` on the PATH.")
    return environment(".venv-fifth-peer", base, FIFTH_PEERS)


def environment(folder, base, packages):
    home = ROOT / folder
    python, stamp = home / "bin" / "python", home / "installed.txt"
    wanted = "\n".join([sys.version, *packages])
    if not stamp.exists() or stamp.read_text() != wanted:
        subprocess.run([base, "-m", "venv", "--clear", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        stamp.write_text(wanted)
    return python


class Worker(subprocess.Popen):
    """Another Python process, in which `call` runs a function of one of these files."""

    def __init__(self, python=sys.executable):
        pipe = subprocess.PIPE
        super().__init__([python, HERE / "worker.py"], stdin=pipe, stdout=pipe, text=True)

    def call(self, name, *arguments):
        """Return the CPU seconds that `module.function` took, and its result."""
        print(json.dumps([*name.split("."), arguments]), file=self.stdin, flush=True)
        reply = self.stdout.readline()
        if not reply:
            raise ChildProcessError(f"{name} failed")
        return json.loads(reply)
