"""The odds of one pool of dice, by the cheapest method that its modifiers allow.

With no keep or drop, the dice are independent: one die's distribution is convolved with itself.
With one, `_kept_sum` works on order statistics. If other modifiers can reorder the dice between
two keeps, every sorted hand is enumerated. Explosions stop once their chance is below a tolerance.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from fractions import Fraction

from ccdsl.dice.faces import faces_of
from ccdsl.dice.pool_modifiers import BOUNDING, SELECTING, Modifier
from ccdsl.dice.weights import (
    Weights,
    Work,
    added,
    certain,
    mixed,
    pack,
    paired,
    product_cost,
    repeated,
    slot_bytes,
    unpack,
)

Modifiers = tuple[Modifier, ...]
Hand = tuple[int, ...]
Join = Callable[[Weights, Weights], Weights]


class PoolOdds:
    """The odds for any number of one kind of die."""

    def __init__(self, sides: int | None, work: Work) -> None:
        faces = faces_of(sides)
        work.spend(10 + len(faces) * 0.2)
        self._work = work
        self._top = faces[-1]
        self._fresh = Weights(dict.fromkeys(faces, 1), len(faces))
        self._add: Join = functools.partial(added, work=work)
        self._tails: dict[tuple[Modifiers, Join], Weights] = {}

    def total(self, count: int, modifiers: Modifiers) -> Weights:
        places = [place for place, each in enumerate(modifiers) if each.kind in SELECTING]
        if not count:
            return certain(0)
        if not places:
            return repeated(self._follow(self._fresh, modifiers, self._add), count, self._work)
        before, after = modifiers[: places[0]], modifiers[places[0] :]
        # Raising and lowering dice leaves them in the same order, so they can wait until last.
        if all(each.kind in SELECTING | BOUNDING for each in modifiers[places[0] : places[-1]]):
            if all(each.kind != "!" for each in before):
                die = self._follow(self._fresh, before, self._add)
                return self._ranked(die, count, _kept(count, after), after)
            going, stopping = self._split(self._fresh, before[0])
            if len(before) == 1 and min(going.ways, default=0) > max(stopping.ways):
                return self._ranked_explosions(going, stopping, count, after)
        return self._by_hands(count, modifiers)

    def _split(self, die: Weights, modifier: Modifier) -> tuple[Weights, Weights]:
        self._work.spend(3 + len(die.ways) * 0.4)
        matching, others = Weights({}, die.total), Weights({}, die.total)
        for value, ways in die.ways.items():
            (matching if modifier.matches(value, self._top) else others).ways[value] = ways
        return matching, others

    def _follow(self, die: Weights, modifiers: Modifiers, join: Join) -> Weights:
        """Follow one die, and any that it adds, through modifiers that look at single dice.

        The result is their sum, or with any `join` but addition, their sorted values.
        """
        for place, modifier in enumerate(modifiers):
            if modifier.kind == "!" and die.ways:
                matching, others = self._split(die, modifier)
                later = modifiers[place + 1 :]
                cases = [self._follow(others, later, join)]
                if matching.ways:
                    tail = self._tail(modifier, later, join)
                    cases.append(join(self._follow(matching, later, join), tail))
                return mixed(cases, self._work)
            die = self._altered(die, modifier)
        return die if join is self._add else die.mapped(lambda value: (value,))

    def _altered(self, die: Weights, modifier: Modifier) -> Weights:
        if modifier.kind in BOUNDING or modifier.kind == "cs":
            self._work.spend(len(die.ways) * 0.6)
            if modifier.kind == "cs":
                return die.mapped(lambda value: int(modifier.matches(value, self._top)))
            return die.mapped(modifier.bounded)
        matching, others = self._split(die, modifier)
        if not matching.ways:
            return die
        if modifier.kind == "!!":
            matching = self._add(matching, self._tail(modifier, (), self._add))
        elif modifier.kind == "ro":
            matching = self._fresh.times(matching.mass)
        else:
            standing = self._split(self._fresh, modifier)[1]
            matching = standing.times(matching.mass / standing.mass)
        return mixed([others, matching], self._work)

    def _tail(self, modifier: Modifier, later: Modifiers, join: Join) -> Weights:
        """Follow the faces that an explosion adds, until the chance of more is negligible."""
        key = ((modifier, *later), join)
        if key not in self._tails:
            matching, others = self._split(self._fresh, modifier)
            going, cases = self._follow(matching, later, join), [self._follow(others, later, join)]
            chance = again = float(matching.mass)
            if again:
                self._work.require(math.log(self._work.tolerance, again) ** 2 / 2)
            while chance >= self._work.tolerance:
                cases.append(join(going, cases[-1]))
                chance *= again
            self._tails[key] = mixed(cases, self._work)
        return self._tails[key]

    def _ranked(self, die: Weights, count: int, kept: range, modifiers: Modifiers) -> Weights:
        later = tuple(each for each in modifiers if each.kind not in SELECTING)

        def worth(value: int) -> Weights:
            return self._follow(certain(value), later, self._add)

        return _kept_sum(die, count, kept, worth, self._work)

    def _ranked_explosions(
        self, going: Weights, stopping: Weights, count: int, modifiers: Modifiers
    ) -> Weights:
        """Rank the `count` dice that ended the chains below however many dice exploded."""
        ranked = functools.cache(lambda kept: self._ranked(stopping, count, kept, modifiers))
        self._work.spend(count * count / 100)
        cases, missing, chance = [], Fraction(1), stopping.mass**count
        for extra in itertools.count():
            kept = _kept(count + extra, modifiers)
            low = ranked(range(kept.start, min(kept.stop, count)))
            above = range(max(kept.start - count, 0), max(kept.stop - count, 0))
            orders = math.comb(count + extra - 1, extra)
            cases.append(self._add(low, self._ranked(going, extra, above, modifiers)).times(orders))
            missing -= chance * orders
            chance *= going.mass
            self._work.spend(30 + chance.denominator.bit_length() / 10)
            if missing < self._work.tolerance:
                break
        return mixed(cases, self._work)

    def _by_hands(self, count: int, modifiers: Modifiers) -> Weights:
        """List every sorted hand of dice, from one keep or drop to the next."""
        hands: Weights | None = None
        run: Modifiers = ()
        for modifier in modifiers:
            if modifier.kind not in SELECTING:
                run += (modifier,)
                continue
            join = self._hand_joiner(modifier)
            if hands is None:
                one = self._follow(self._fresh, run, join)
                hands = functools.reduce(join, itertools.repeat(one, count))
            elif run:
                hands = self._each_die(hands, run, join, certain(()))
            hands, run = hands.mapped(functools.partial(_select, modifier)), ()
        assert hands is not None
        return self._each_die(hands, run, self._add, certain(0)) if run else hands.mapped(sum)

    def _hand_joiner(self, selection: Modifier) -> Join:
        def merge(left: Hand, right: Hand) -> Hand:
            hand = tuple(sorted(left + right))
            # A die that is not among the best so far can never be kept.
            return _select(selection, hand) if selection.kind[0] == "k" else hand

        def join(left: Weights, right: Weights) -> Weights:
            longest = max(map(len, left.ways), default=0) + max(map(len, right.ways), default=0)
            return paired(left, right, merge, self._work, 1.3 + longest * 0.04)

        return join

    def _each_die(self, hands: Weights, run: Modifiers, join: Join, nothing: Weights) -> Weights:
        follow = functools.cache(lambda value: self._follow(certain(value), run, join))
        cases = [
            functools.reduce(join, map(follow, hand), nothing).times(Fraction(ways, hands.total))
            for hand, ways in hands.ways.items()
        ]
        return mixed(cases, self._work)


def _select(selection: Modifier, hand: Hand) -> Hand:
    return hand[selection.kept(len(hand))]


def _kept(count: int, modifiers: Modifiers) -> range:
    kept = range(count)
    for modifier in modifiers:
        if modifier.kind in SELECTING:
            kept = kept[modifier.kept(len(kept))]
    return kept


def _kept_sum(
    die: Weights, count: int, kept: range, worth: Callable[[int], Weights], work: Work
) -> Weights:
    """Roll `count` dice, sort them from low to high, and add the `worth` of those at `kept`.

    This is dynamic programming over the faces in order, choosing how many dice show each one.
    """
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
