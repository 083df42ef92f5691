"""Measure ccdsl beside its peers: `run.py` for everything, `run.py WORD...` for matching rows.

Times are CPU time unless a row says otherwise, and the best of several interleaved repeats.
The exit status is 1 if a row could not be measured, or its two sides gave different answers.
"""

import compileall
import importlib
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from importlib.metadata import version
from pathlib import Path

from measuring import BENCHMARKS, PEERS, ROOT

SUBJECTS = ["dice", "odds", "fights", "start", "growth", "import", "web"]
LINE = "{:<50} {:>9}  {:<17} {:>9}  {:>13}  {:<9} {:<5}  {}"


def machine():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    libraries = [f"{name} {version(name)}" for name in ("ccdsl", "lark", "icepool")]
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{platform.system()}, load {os.getloadavg()[0]:.1f}\n"
        f"Python {platform.python_version()}, {', '.join(libraries + PEERS).replace('==', ' ')}"
    )


def figure(value, unit):
    if unit != "s":
        return f"{value:.0f} {unit}"
    scale, name = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:.{1 if value * scale >= 10 else 2}f} {name}"


def line(name, row):
    ratio = f"{row.ratio:.2f}× {'faster' if row.faster else 'as much'}"
    target = f"≥ {row.faster:g}×" if row.faster else f"≤ {row.within:g}×" if row.within else ""
    verdict = "SHORT" if row.is_short else "met" if target else ""
    ours, peer = figure(row.ours, row.unit), figure(row.peer, row.unit)
    return LINE.format(name, ours, row.beside, peer, ratio, target, verdict, row.note).rstrip()


def measure(names):
    """Print each row as it is measured, and return how many benchmarks failed."""
    rows, failed, started = [], 0, time.monotonic()
    print(machine(), end="\n\n")
    print(LINE.format("work", "ours", "beside", "its", "ratio", "target", "", "").rstrip())
    for name in names:
        try:
            for row in BENCHMARKS[name]():
                rows.append(row)
                print(line(f"{name}{row.step and ': '}{row.step}", row), flush=True)
        except Exception:
            failed += 1
            print(f"{name}: not measured\n{traceback.format_exc()}", flush=True)
    short, seconds = sum(row.is_short for row in rows), time.monotonic() - started
    print(f"\n{len(rows)} rows in {seconds:.0f} s: {short} short, {failed} not measured")
    return failed


def main(words):
    os.chdir(ROOT)
    for subject in SUBJECTS:
        importlib.import_module(f"bench_{subject}")
    names = [n for n in BENCHMARKS if not words or any(w.lower() in n.lower() for w in words)]
    if not names:
        sys.exit("No benchmark matches. They are:\n  " + "\n  ".join(BENCHMARKS))
    # Installing compiles a package, as it has the peers, but a checkout may never have been.
    compileall.compile_dir(ROOT / "ccdsl", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        # The user's own cache, saves and packs are neither used nor touched.
        for folder in ("CACHE", "HOME", "PACKS"):
            os.environ[f"CCDSL_{folder}"] = f"{scratch}/{folder.lower()}"
        tempfile.tempdir = scratch
        return 1 if measure(names) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
