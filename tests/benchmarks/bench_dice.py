"""Rolls beside `d20`."""

import math
import random

from measuring import Disagreement, Row, Worker, benchmark, best_of, peer_python

REPEATS = 7
SHAPES = [
    "{n}d{s}+{b}",
    "{n}d{s} - {b}",
    "{m}d{s}kh{n}+{b}",
    "{n}d{s}+1d{t}+{b}",
    "({n}d{s}+{b})*2",
]


def beside_d20(batches, faster):
    """Each side rolls each batch of texts once."""
    totals = {}
    with Worker() as ours, Worker(peer_python()) as peer:

        def trial(worker, function):
            waiting = iter(batches)

            def once():
                texts = next(waiting)
                seconds, total = worker.call(function, texts)
                totals[function] = totals.get(function, 0) + total
                return seconds / len(texts)

            return once

        trials = trial(ours, "our_dice.roll_all"), trial(peer, "d20_dice.roll_all")
        times = best_of(len(batches), *trials)
    if not math.isclose(*totals.values(), rel_tol=0.02):
        raise Disagreement(f"The rolls add up differently: {totals}")
    return Row("d20", *times, faster=faster)


@benchmark("roll: 100d6, repeated", "100d6", 300)
@benchmark("roll: 4d6kh3, repeated", "4d6kh3", 3000)
@benchmark("roll: 2d20+13, repeated", "2d20+13", 3000)
def repeated(text, count):
    yield beside_d20([[text] * count] * REPEATS, faster=10)


@benchmark("roll: never-seen expressions")
def never_seen():
    """No text comes twice. They have five everyday shapes, as a dice bot's traffic would."""
    generator, texts, size = random.Random(0), {}, 500
    while len(texts) < size * REPEATS:
        count, (sides, other) = generator.randint(1, 6), generator.choices(range(2, 101), k=2)
        shape, bonus = generator.choice(SHAPES), generator.randint(1, 50)
        texts[shape.format(n=count, m=count + 1, s=sides, t=other, b=bonus)] = None
    yield beside_d20([list(texts)[start::REPEATS] for start in range(REPEATS)], faster=2)
