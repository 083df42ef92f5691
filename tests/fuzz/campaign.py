"""A long run that goes on past failures, and prints each distinct one, minimised.

From the `tests` folder: `python -m fuzz.campaign SECONDS FIRST_SEED [SORT…]`.
"""

import itertools
import sys
import time
import traceback
from collections import Counter
from random import Random

from fuzz import edits
from fuzz.cases import SORTS, mended
from fuzz.promises import EDIT, play

SECONDS_TO_MINIMISE = 8


def signature(failure):
    """Return what tells one fault from another: the promise, or the error and its place."""
    if isinstance(failure, AssertionError) and failure.args:
        return str(failure).split("\n")[0]
    frames = traceback.extract_tb(failure.__traceback__)
    place = next(frame for frame in reversed(frames) if frame.filename.endswith(".py"))
    return f"{type(failure).__name__} in {place.name}"


def failure_of(pack, steps):
    try:
        play(pack, steps)
    except Exception as failure:
        return failure
    return None


def minimised(pack, steps, wanted):
    deadline = time.monotonic() + SECONDS_TO_MINIMISE

    def still_fails(pack, steps):
        failure = time.monotonic() < deadline and failure_of(pack, steps)
        return failure and signature(failure) == wanted

    def fewer_steps(steps):
        for size in (16, 4, 1):
            for at in reversed(range(0, len(steps), size)):
                if still_fails(pack, shorter := steps[:at] + steps[at + size :]):
                    steps = shorter
        return steps

    steps = fewer_steps(steps)
    for size in (40, 16, 6, 2, 1):
        for start in reversed(range(0, pack.count("\n"), size)):
            lines = pack.split("\n")
            for at in reversed(range(start, min(start + size, len(lines) - 1))):
                if at < len(lines) and (size <= 6 or lines[at].startswith(" ")):
                    lines = edits.without(lines, at)
            if time.monotonic() < deadline:
                shorter = mended("\n".join(lines))
                pack = shorter if still_fails(shorter, steps) else pack
    return pack, fewer_steps(steps)


def report(pack, steps):
    failure = failure_of(pack, steps)
    script = "\n".join(f"{step}#end" if step.startswith(EDIT) else step for step in steps)
    trace = "".join(traceback.format_exception(failure, limit=-3, chain=False))
    print(f"{pack}--- steps\n{script}\n{trace}".encode(errors="replace").decode(), flush=True)


def main(seconds, first_seed, *sorts):
    deadline, tally, faults = time.monotonic() + int(seconds), Counter(), Counter()
    for seed, sort in zip(itertools.count(int(first_seed)), itertools.cycle(sorts or SORTS)):
        if time.monotonic() > deadline:
            break
        pack, steps = SORTS[sort](Random(seed))
        tally.update({sort: 1, "steps": len(steps)})
        try:
            passed = play(pack, steps)
            tally.update({"steps that ran": passed, "packs that ran": passed > 0})
        except Exception as failure:
            faults[name := signature(failure)] += 1
            if faults[name] == 1:
                print(f"===== {sort} {seed}: {name}")
                report(*minimised(pack, steps, name))
    print(dict(tally), dict(faults))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
