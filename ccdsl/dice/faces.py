"""Sources of die faces: a random generator, or a replay of faces drawn before."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Protocol

from ccdsl.errors import refusal

_FUDGE = range(-1, 2)
_BYTE_TABLES: dict[int | None, tuple[bytes, bytes]] = {}


class Faces(Protocol):
    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        """Give `count` faces of a die. Fudge dice have no `sides`."""


def faces_of(sides: int | None) -> range:
    return _FUDGE if sides is None else range(1, sides + 1)


def check_face(face: int, sides: int | None) -> int:
    """Check a face and return its value. A real d10 shows `0` for 10, and a d100 `00` for 100."""
    if face == 0 and (sides == 10 or sides == 100):
        return sides
    faces = faces_of(sides)
    if not faces[0] <= face <= faces[-1]:
        raise refusal(
            f"A d{sides or 'F'} has no face {face}.", f"Its faces are {faces[0]} to {faces[-1]}."
        )
    return face


def _byte_table(sides: int) -> tuple[bytes, bytes]:
    """Map random bytes to faces, and list the bytes that would favour the low faces."""
    faces = bytes(byte % sides + 1 for byte in range(256))
    return faces, bytes(range(256 - 256 % sides, 256))


class RandomFaces:
    """Fair dice. The generator holds all the state, so restoring it restores the dice."""

    def __init__(self, generator: random.Random) -> None:
        self.generator = generator

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        try:
            table, unfair = _BYTE_TABLES[sides]
        except KeyError:
            if sides is None:
                return [face - 2 for face in self.draw(count, 3)]
            if sides > 255:
                return [self.generator.randrange(sides) + 1 for _ in range(count)]
            table, unfair = _BYTE_TABLES[sides] = _byte_table(sides)
        faces = self.generator.getrandbits(8 * count).to_bytes(count).translate(table, unfair)
        while len(faces) < count:
            faces += self.generator.randbytes(count - len(faces)).translate(table, unfair)
        return faces


class Replay:
    """Faces that were drawn before, in the same order."""

    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = iter(faces)

    def draw(self, count: int, sides: int | None) -> Sequence[int]:
        return list(islice(self._faces, count))
