"""Coverage-guided fuzzing of any bytes as a pack and its commands. It needs `atheris`.

From the `tests` folder: `python -m fuzz.guided CORPUS_FOLDER -max_total_time=300`. An empty folder
is first filled with the language's own examples. Other options are libFuzzer's.
"""

import sys
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["ccdsl"]):
    from fuzz import cases, edits, promises

    import ccdsl.check.typed  # noqa: F401  (It is otherwise imported too late to be instrumented.)

DIVIDER = "\n---\n"  # Between the pack and the commands.


def try_bytes(data):
    pack, _, script = data.decode(errors="replace").partition(DIVIDER)
    promises.play(pack, cases.steps_of(script)[:30])


def mutate(data, max_size, seed):
    """Most changes to single bytes stop at the scanner, so change words and lines too."""
    random = Random(seed)
    if random.random() < 0.3:
        return atheris.Mutate(data, max_size)
    text = data.decode(errors="replace")
    donor = random.choice([text, "".join(random.choice(cases.written_packs())[1])])
    return edits.mutated(random, text, donor).encode(errors="replace")[:max_size]


def fill(corpus):
    corpus.mkdir(parents=True, exist_ok=True)
    if not any(corpus.iterdir()):
        small = {pack: examples for pack, examples in cases.written_packs() if len(pack) < 6000}
        texts = (pack + DIVIDER + example for pack in small for example in small[pack])
        for number, text in enumerate(texts):
            (corpus / f"example{number}").write_text(text, "utf-8")


if __name__ == "__main__":
    fill(Path(sys.argv[1]))
    atheris.Setup(sys.argv, try_bytes, custom_mutator=mutate)
    atheris.Fuzz()
