"""`ccdsl import` of a bestiary, and of one ten times as long, as whole processes."""

import functools
import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import ROOT, Row, benchmark, best_of

MONSTERS, SECONDS, IN_PROPORTION = 334, 5, 12
# A sentence of a new shape costs a parse, so these make about as many shapes as the SRD has.
RIDERS = itertools.product(
    ("The target", "If the target is a creature, it", "If the target is Large or smaller, it"),
    ("be poisoned", "fall unconscious", "take 3 (1d6) fire damage and be blinded", "be cursed"),
    (" for 1 minute", " until the end of its next turn", " until the start of its next turn"),
    ("", " against this magic", " against disease", " against being petrified"),
    ("", " and be knocked prone", " and be pushed 10 feet away"),
)


def bestiary(path, count, riders):
    block = (ROOT / "examples/import/fen.txt").read_text("utf-8")
    with path.open("w", encoding="utf-8") as file:
        for number, (who, what, span, why, more) in zip(range(count), itertools.cycle(riders)):
            file.write(
                f"Fenwyrm {number}{block.removeprefix('Fenwyrm')}Sting. Melee Weapon Attack: +4 to "
                f"hit, reach 5 ft., one target. Hit: 3 (1d6) piercing damage. {who} must succeed "
                f"on a DC 11 Wisdom saving throw{why} or {what}{span}{more}.\n"
            )


def time_import(path):
    words = ["import", path, "-o", path.with_suffix(".ccd"), "--force"]
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "ccdsl", *words], check=True, capture_output=True)
    return time.perf_counter() - started


@benchmark("import, 334 and 3,340 monsters")
def importing():
    riders = list(RIDERS)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{count}.txt") for count in (MONSTERS, 10 * MONSTERS)]
        for path in paths:
            bestiary(path, int(path.stem), riders)
        small, large = best_of(2, *(functools.partial(time_import, path) for path in paths))
    yield Row("the time allowed", small, SECONDS, within=1, step="334")
    yield Row("334 monsters", large, small, within=IN_PROPORTION, step="3,340")
