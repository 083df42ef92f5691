"""Rolls a formula die by die: the reference that the fast paths and the odds must agree with."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ccdsl.dice.faces import Faces, faces_of
from ccdsl.dice.formula import Chain, Constant, Extreme, Formula, Labelled, Negated, Pool, write
from ccdsl.dice.guards import calculate, check_count, check_die, too_many_dice
from ccdsl.dice.pool_modifiers import BOUNDING, REROLLING, SELECTING, Modifier
from ccdsl.limits import MAX_DICE

_MOST_SHOWN = 100
# Faces by the name of their die and which of its draws they were.
Known = dict[tuple[Hashable, Hashable], int]


class Die:
    """A die on the table. Its `name` is the same whenever its formula is thrown again."""

    __slots__ = ("history", "kept", "name", "value")

    def __init__(self, name: Hashable, face: int) -> None:
        self.name = name
        self.value = face
        self.history = [str(face)]
        self.kept = True

    def __str__(self) -> str:
        return "".join(self.history) + ("" if self.kept else " dropped")


class Throw:
    """Throws a formula. `kept` is the dice that count, and `tape` is every face, in order."""

    def __init__(self, formula: Formula, faces: Faces) -> None:
        self.formula = formula
        self.faces = faces
        self.tape: list[int] = []
        self.kept: list[Die] = []
        self._pools: list[list[Die]] = []
        self.total = self._total(formula)

    def text(self) -> str:
        pools = iter(self._pools)

        def write_pool(dice: Pool) -> str:
            notation = dice.notation(lambda size: write(size, write_pool))
            thrown = next(pools)
            shown = [str(die) for die in thrown[:_MOST_SHOWN]]
            if len(thrown) > _MOST_SHOWN:
                shown.append(f"and {len(thrown) - _MOST_SHOWN:,} more")
            return f"{notation} ({', '.join(shown)})" if shown else notation

        return write(self.formula, write_pool)

    def fetch(self, names: Sequence[Hashable], draw: Hashable, sides: int | None) -> Sequence[int]:
        """Get a face for each named die. `draw` tells one die's several faces apart."""
        return self.faces.draw(len(names), sides)

    def _take(self, names: Sequence[Hashable], draw: Hashable, sides: int | None) -> Sequence[int]:
        if len(self.tape) + len(names) > MAX_DICE:
            raise too_many_dice()
        faces = self.fetch(names, draw, sides) if names else ()
        self.tape += faces
        return faces

    def _total(self, formula: Formula) -> int:
        if isinstance(formula, Constant):
            return formula.value
        if isinstance(formula, Pool):
            return self._pool(formula)
        if isinstance(formula, Chain):
            total = self._total(formula.operands[0])
            for symbol, operand in formula.links():
                total = calculate(total, symbol, self._total(operand))
            return total
        if isinstance(formula, Labelled):
            return self._total(formula.operand)
        if isinstance(formula, Negated):
            return -self._total(formula.operand)
        assert isinstance(formula, Extreme)
        start = len(self.kept)
        left = self._total(formula.left)
        middle = len(self.kept)
        total = calculate(left, formula.which, self._total(formula.right))
        del self.kept[slice(middle, None) if total == left else slice(start, middle)]
        return total

    def _pool(self, formula: Pool) -> int:
        start = len(self.kept)
        count = self._total(formula.count)
        sides = None if formula.sides is None else self._total(formula.sides)
        del self.kept[start:]
        if not formula.fixed:
            check_count(count)
            check_die(sides, formula.modifiers)
        number = len(self._pools)
        names = [(number, place) for place in range(count)]
        dice = list(map(Die, names, self._take(names, None, sides)))
        for stage, modifier in enumerate(formula.modifiers):
            dice = self._modified(dice, modifier, stage, sides)
        self._pools.append(dice)
        kept = [die for die in dice if die.kept]
        self.kept += kept
        if not formula.counts_matches:
            return sum([die.value for die in kept])
        matching = [die for die in kept if formula.modifiers[-1].matches(die.value, 0)]
        for die in matching:
            die.history.append("*")
        return len(matching)

    def _modified(
        self, dice: list[Die], modifier: Modifier, stage: int, sides: int | None
    ) -> list[Die]:
        kept = [die for die in dice if die.kept]
        if modifier.kind in SELECTING:
            kept.sort(key=lambda die: die.value)
            staying = modifier.kept(len(kept))
            for die in kept[: staying.start] + kept[staying.stop :]:
                die.kept = False
        elif modifier.kind in BOUNDING:
            for die in kept:
                if (value := modifier.bounded(die.value)) != die.value:
                    die.value = value
                    die.history.append(f" as {value}")
        elif modifier.kind != "cs":
            top = faces_of(sides)[-1]
            result = []
            for die in dice:
                result.append(die)
                if die.kept and modifier.matches(die.value, top):
                    result += self.chain(die, modifier, stage, sides)
            return result
        return dice

    def chain(self, die: Die, modifier: Modifier, stage: int, sides: int | None) -> list[Die]:
        """Reroll or explode a die that matched until it stops, and return the dice added."""
        top, root = faces_of(sides)[-1], die.name
        added: list[Die] = []
        for link in range(MAX_DICE + 1):
            if modifier.kind == "!":
                name = (root, stage, link)
                [face] = self._take([name], None, sides)
                die.history.append("!")
                die = Die(name, face)
                added.append(die)
            else:
                [face] = self._take([root], (stage, link), sides)
                replacing = modifier.kind in REROLLING
                die.value = face if replacing else die.value + face
                die.history.append(f" -> {face}" if replacing else f"!+{face}")
            if modifier.kind == "ro" or not modifier.matches(face, top):
                break
        return added


class Rethrow(Throw):
    """A throw that uses the `known` faces where it can, and adds those that it has to draw."""

    def __init__(self, formula: Formula, faces: Faces, known: Known) -> None:
        self.known = known
        self.fresh: list[int] = []
        super().__init__(formula, faces)

    def fetch(self, names: Sequence[Hashable], draw: Hashable, sides: int | None) -> Sequence[int]:
        missing = [(name, draw) for name in names if (name, draw) not in self.known]
        if missing:
            faces = self.faces.draw(len(missing), sides)
            self.fresh += faces
            self.known.update(zip(missing, faces, strict=True))
        return [self.known[name, draw] for name in names]


def unchanged_faces(formula: Formula, faces: Faces, which: str) -> Known:
    """Return the faces that a reroll of the first lowest or highest kept die leaves alone."""
    throw = Rethrow(formula, faces, {})
    if not throw.kept:
        return throw.known
    chosen = (min if which == "lowest" else max)(throw.kept, key=lambda die: die.value)
    return {key: face for key, face in throw.known.items() if key[0] != chosen.name}
