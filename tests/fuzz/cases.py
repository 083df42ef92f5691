"""Each sort of case, as a function from a random generator to a pack and its steps."""

import re
import tempfile
import textwrap
from functools import cache
from pathlib import Path

from fuzz import edits
from fuzz.games import Game
from fuzz.promises import EDIT, FIGHT, FORESEE, REOPEN, mistakes_in
from fuzz.values import PEOPLE

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"^(?:example|trial) .*\n((?:[ \t].*\n|\n)+)", re.MULTILINE)
USE = re.compile(r"^(?:use|pack) .*\n", re.MULTILINE)


def mended(text):
    """Drop lines until a pack passes the checker, or one breaks it."""
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(12):
            try:
                error = mistakes_in(Path(folder) / "pack.ccd", text)
            except Exception:  # Playing the pack raises this again, and reports it.
                break
            if error is None:
                break
            text = edits.pruned(text, error)
    return text


def generated(random):
    game = Game(random)
    pack, steps = mended(game.pack()), game.script(40)
    steps.insert(random.randrange(len(steps) // 2, len(steps)), REOPEN)
    return pack, steps


def reloaded(random):
    pack, steps = generated(random)
    text = pack
    for at in sorted(random.sample(range(12, len(steps)), 3)):
        text = random.choice([pack, text, text])
        text = pack if text != pack and random.random() < 0.3 else edits.revised(random, text)
        steps.insert(at, EDIT + (text := mended(text)))
    return pack, steps


def analysed(random):
    game = Game(random)
    pack, steps = mended(game.pack()), game.script(4)
    names = dict.fromkeys(PEOPLE, "creature")
    for _ in range(6):
        command = game.one(game.directed(names), game.simple(dict(names)), "next")
        steps.append(f"{FORESEE}{game.one(*PEOPLE)}.{game.one('pull', 'steer')}\n{command}")
    setup = [f"add {name}: creature(side: {name}, kit: [Rope], charms: [Bead])" for name in PEOPLE]
    return pack, [*steps, FIGHT + "\n".join(setup)]


@cache
def written_packs():
    """Return the rules and the examples of each pack that people wrote, as one text each."""
    language = ROOT / "tests" / "language"
    groups = [[language / "regatta.ccd", path] for path in sorted(language.glob("meaning/*.ccd"))]
    groups = groups * 3 + [
        sorted((ROOT / "stdlib" / name).glob("*.ccd")) for name in ("caves", "caverns", "castles")
    ]
    texts = [USE.sub("", "\n".join(p.read_text("utf-8") for p in group)) for group in groups]
    return [
        (EXAMPLE.sub("", text), [textwrap.dedent(body) for body in EXAMPLE.findall(text)])
        for text in texts
    ]


def steps_of(script):
    """Split a script into commands. `odds` is left out, since it may take seconds."""
    steps = re.split(r"\n+(?=\S)(?!else)", script.strip())
    return [step for step in steps if not step.startswith(("odds", "#"))]


def mutated(random):
    pack, examples = random.choice(written_packs())
    donor = random.choice([pack, pack, random.choice(written_packs())[0]])
    for _ in range(random.randint(1, 8)):
        pack = edits.mutated(random, pack, donor)
    script = "".join(random.choices(examples, k=4))
    for _ in range(random.randint(0, 12)):
        script = edits.mutated(random, script, random.choice([pack, *examples[:3]]))
    return mended(pack), steps_of(script)


def garbled(random):
    game = Game(random)
    pack, steps = game.pack(), game.script(25)
    for _ in range(30):
        pack = edits.mutated(random, pack, pack)
    return mended(pack), [*steps[:9], *(edits.mutated(random, step, pack) for step in steps[9:])]


SORTS = {sort.__name__: sort for sort in (generated, reloaded, analysed, mutated, garbled)}
