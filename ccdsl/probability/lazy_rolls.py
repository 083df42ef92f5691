"""Lazy numbers straight from a roll, whose single dice are worked out only if a rule looks."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from fractions import Fraction

import attrs

from ccdsl.dice import Formula, Roll, pool, roll
from ccdsl.dice.distribution import weigh
from ccdsl.dice.faces import Replay, faces_of
from ccdsl.dice.parts import added_number
from ccdsl.dice.tapes import Tape, all_tapes
from ccdsl.dice.throw import unchanged_faces
from ccdsl.dice.weights import Weights, Work, repeated
from ccdsl.probability.lazy import Lazy
from ccdsl.probability.lazy_world import Operation, Unknown, World, whole
from ccdsl.probability.path_search import PathSearch

# Far below what is promised for a whole question, which may hold many rolls.
_MOST_UNRESOLVED = Fraction(1, 10**15)
# What is cached has a budget of its own, so that no answer depends on what was asked before.
_ONE_ROLL = 500_000


@functools.lru_cache(128)
def _odds(formula: Formula) -> Weights:
    return weigh(formula, _MOST_UNRESOLVED, Work(_ONE_ROLL))


def _replayed(tape: Tape, formula: Formula) -> Roll:
    return roll(formula, Replay(tape))


def _total(tape: Tape, formula: Formula) -> int:
    return _replayed(tape, formula).total


def _faces(tape: Tape, formula: Formula) -> tuple[int, ...]:
    return tape if _is_bare(formula) else _replayed(tape, formula).faces


def _natural(tape: Tape, formula: Formula) -> int:
    return _replayed(tape, formula).natural


def _is_bare(formula: Formula) -> bool:
    return formula.plain is not None and formula.plain[2] is None


class Total(Unknown):
    """A roll's total, with its tape and extreme dice. `serial` separates equal formulas."""

    def __init__(self, serial: int, formula: Formula) -> None:
        self.odds = _odds(formula)
        self.serial, self.formula = serial, formula
        self.low, self.high = min(self.odds.ways), max(self.odds.ways)
        self.is_cut = sum(self.odds.ways.values()) != self.odds.total
        self.tape = _FirstTape(self)
        self.extremes: dict[str, _Extreme] = {}

    def place(self, world: World) -> None:
        world.begin(self, self.odds)


class _FirstTape(Unknown):
    def __init__(self, total: Total) -> None:
        self.total, self.serial = total, total.serial
        self._tapes: dict[int, Weights] = {}

    def place(self, world: World) -> None:
        total = self.total
        self._tapes = self._tapes or self._by_total(world.work)
        for seen in total.extremes.values():
            if seen in world.tables:
                world.refine([total, seen], [self], functools.partial(self._agreeing, seen, world))
                return
        world.refine([total], [self], self._tapes.__getitem__)

    def _by_total(self, work: Work) -> dict[int, Weights]:
        odds, formula = self.total.odds, self.total.formula
        tapes = all_tapes(formula, {}, work)
        groups: dict[int, dict[tuple[Tape], int]] = {total: {} for total in odds.ways}
        for tape, ways in tapes.ways.items():
            groups.get(_total(tape, formula), {})[tape,] = ways * odds.total
        # Tapes and totals cut an endless tail in different places. What no tape covers is lost.
        return {
            total: Weights(group, max(sum(group.values()), odds.ways[total] * tapes.total))
            for total, group in groups.items()
        }

    def _agreeing(self, seen: _Extreme, world: World, total: int, face: int) -> Weights:
        ways = self._tapes[total].ways
        world.work.spend(len(ways) * 0.5)
        return whole({row: count for row, count in ways.items() if seen.pick(row[0]) == face})


class _Extreme(Unknown):
    """The lowest or highest die of a bare pool, found without listing the pool's tapes."""

    def __init__(self, total: Total, which: str) -> None:
        assert total.formula.plain
        self._total, self.serial = total, total.serial
        self._count, sides, _, self._offset = total.formula.plain
        faces = faces_of(sides)
        self.low, self.high = faces[0], faces[-1]
        self.pick = min if which == "lowest" else max
        self._faces = faces[::-1] if which == "lowest" else faces
        total.extremes[which] = self

    def place(self, world: World) -> None:
        total = self._total
        if any(seen in world.tables for seen in (total.tape, *total.extremes.values())):
            world.derive(self, total.tape, self.pick)
        else:
            given = _last_face_by_sum(self._count, self._faces)
            world.refine([total], [self], lambda value: given[value - self._offset])


@functools.lru_cache(32)
def _last_face_by_sum(count: int, faces: range) -> dict[int, Weights]:
    """Weigh the extreme face for each sum: allow one more face at a time, and count new ways."""
    work = Work(_ONE_ROLL)
    groups: dict[int, dict[tuple[int], int]] = {}
    before: dict[int, int] = {}
    for allowed, face in enumerate(faces, 1):
        within = repeated(whole(dict.fromkeys(faces[:allowed], 1)), count, work).ways
        work.spend(len(within) * 0.5)
        for natural, ways in within.items():
            if more := ways - before.get(natural, 0):
                groups.setdefault(natural, {})[face,] = more
        before = within
    return {natural: whole(group) for natural, group in groups.items()}


@attrs.frozen
class _Replace:
    """Puts a new face in place of a plain pool's first lowest or highest kept die."""

    formula: Formula
    which: str

    def __call__(self, tape: Tape, face: int) -> Tape:
        assert self.formula.plain
        kept = self.formula.plain[2]
        places: Sequence[int] = range(len(tape))
        if kept:
            places = sorted(sorted(places, key=tape.__getitem__)[kept])
        if not places:
            return tape
        place = (min if self.which == "lowest" else max)(places, key=tape.__getitem__)
        return (*tape[:place], face, *tape[place + 1 :])


class _NextTape(Unknown):
    """The tape after one die of any formula is rolled again."""

    def __init__(self, serial: int, tape: Unknown, formula: Formula, which: str) -> None:
        self._tape, self._formula, self._which = tape, formula, which
        self._found: dict[Tape, Weights] = {}
        self.depth, self.serial, self.sources = tape.depth + 1, serial, (tape,)

    def place(self, world: World) -> None:
        def following(tape: Tape) -> Weights:
            if tape not in self._found:
                known = unchanged_faces(self._formula, Replay(tape), self._which)
                tapes = all_tapes(self._formula, known, world.work)
                self._found[tape] = tapes.mapped(lambda tape: (tape,))
            return self._found[tape]

        world.refine([self._tape], [self], following)


class LazyRoll(Lazy):
    """The lazy form of `Roll`. Its text names no faces, so reading it splits nothing."""

    __slots__ = ("formula", "tape")
    drawn = ()

    def __init__(self, total: Lazy, formula: Formula, tape: Unknown) -> None:
        super().__init__(total.explorer, total.unknown, total.offset)
        self.formula = formula
        self.tape = tape

    @property
    def total(self) -> Lazy:
        return +self

    @property
    def cost(self) -> int:
        return self.formula.least_dice

    @property
    def text(self) -> str:
        return str(self.formula)

    @property
    def natural(self) -> Lazy:
        added = added_number(self.formula)
        if added is not None:
            return Lazy(self.explorer, self.unknown, self.offset - added)
        return Lazy(
            self.explorer, self.explorer.unknown(Operation, _natural, self.tape, self.formula)
        )

    @property
    def faces(self) -> tuple[int, ...]:
        unknown = self.explorer.unknown(Operation, _faces, self.tape, self.formula)
        faces: tuple[int, ...] = self.explorer.ask(unknown)
        return faces


def reroll_one(explorer: PathSearch, formula: Formula, tape: Unknown, which: str) -> LazyRoll:
    if not formula.plain:
        tape = explorer.unknown(_NextTape, explorer.serial(), tape, formula, which)
        explorer.look(tape)
    else:
        die = explorer.unknown(Total, explorer.serial(), pool(1, formula.plain[1]))
        first = tape.total if isinstance(tape, _FirstTape) else None
        tape = explorer.unknown(Operation, _Replace(formula, which), tape, die)
        if first and _is_bare(formula):
            old = Lazy(explorer, explorer.unknown(_Extreme, first, which))
            changed = Lazy(explorer, first) - old + Lazy(explorer, die)
            assert isinstance(changed, Lazy)
            return LazyRoll(changed, formula, tape)
        explorer.look(tape)
    total = explorer.unknown(Operation, _total, tape, formula)
    return LazyRoll(Lazy(explorer, total), formula, tape)
