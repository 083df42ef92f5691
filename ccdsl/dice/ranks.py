"""The odds of keeping some dice by rank, found face by face and not hand by hand."""

from __future__ import annotations

import math
from collections.abc import Callable

from ccdsl.dice.weights import Weights, Work, certain, pack, product_cost, slot_bytes, unpack


def kept_sum(
    die: Weights, count: int, kept: range, worth: Callable[[int], Weights], work: Work
) -> Weights:
    """Roll `count` dice, sort them from low to high, and add the `worth` of those at `kept`."""
    if not kept:
        return certain(0).times(die.mass**count)
    values = sorted(die.ways)
    start, stop = kept.start, kept.stop
    if count - start < stop:  # Begin at the end that reaches the last kept die sooner.
        values.reverse()
        start, stop = count - stop, count - start
    work.spend(len(values) * (8 + stop * stop * 0.5))
    worths = [worth(value) for value in values]
    scale = math.lcm(*(each.total for each in worths))
    low = min(min(each.ways) for each in worths)
    span = max(max(each.ways) for each in worths) - low
    factor_bits = count * math.log2(die.total)
    bits = factor_bits + len(kept) * math.log2(scale) + 8
    size = (span * len(kept) + 1) * bits
    steps = len(values) * stop * (stop + 1) / 2
    work.spend(steps * (product_cost(size / 3, factor_bits / 2) + size / 60_000))
    work.spend(len(values) * stop * product_cost(factor_bits, factor_bits) * 3 + size / bits)
    total = die.total**count * scale ** len(kept)
    width = slot_bytes(total)

    # placed[n] packs the sums so far, when n dice show the values already passed.
    placed, finished, later = [1] + [0] * (stop - 1), 0, sum(die.ways.values())
    for value, gain in zip(values, worths, strict=True):
        weight, least = die.ways[value], min(gain.ways)
        later -= weight
        shift = (least - low) * width * 8
        factor = pack(gain.ways, least, width) * (scale // gain.total)
        if factor != 1:
            reach = factor.bit_length() * len(kept)
            work.spend(stop * stop / 2 * product_cost(size / 3, reach / 3))
        powers = [factor**taken for taken in range(len(kept) + 1)]
        following = [0] * stop
        for done, sums in enumerate(placed):
            if not sums:
                continue
            left, first_kept = count - done, max(done, start)
            enough = (weight + later) ** left
            for showing in range(stop - done):
                ways = math.comb(left, showing) * weight**showing
                enough -= ways * later ** (left - showing)
                taken = max(done + showing - first_kept, 0)
                following[done + showing] += sums * (ways * powers[taken]) << shift * taken
            taken = stop - first_kept
            finished += sums * (enough * powers[taken]) << shift * taken
        placed = following
    return Weights(unpack(finished, low * len(kept), width), total)
