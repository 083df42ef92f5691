"""Dice that are valid here, but that books or other rollers read in another way.

These checks are for what people write. Dice that a rule builds or a save holds do not get them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ccdsl.dice.faces import faces_of
from ccdsl.dice.pool_modifiers import Modifier
from ccdsl.errors import refusal

DIGIT_DICE = (66, 666)  # Tables in books read these as six-sided dice, one for each digit.


def check_unambiguous(text: str, sides: int | None, modifiers: Sequence[Modifier]) -> None:
    """Refuse `d66`, and a `<` or `>` that is more likely to be meant as `<=` or `>=`."""
    if sides in DIGIT_DICE and (found := re.search(r"[dDｄＤ](\d+)(?=[^)]*$)", text)):
        count, tail = text[: found.start()], text[found.end() :]
        digits = " + ".join(
            f"{count}d6{scale}" for scale in ("x100", "x10", "")[-len(str(sides)) :]
        )
        raise refusal(
            f"`d{sides}` could be one die with {sides} sides, or a d6 for each digit.",
            f"Write `{count}d({sides}){tail}` for 1 to {sides}, "
            f"or `{digits}` for {sides // 6} to {sides}.",
        )
    for test, passing in _strict_tests(sides, modifiers):
        if len(passing) < 2 and test.number in faces_of(sides):
            raise refusal(
                f"In `{text}`, `{test.comparison}{test.number}` leaves out {test.number} itself, "
                "but some dice rollers count it.",
                _both_spellings(text, test, passing),
            )


def passing_faces(sides: int | None, modifiers: Sequence[Modifier]) -> Iterator[str]:
    """Say which faces pass each `<` or `>`."""
    for test, passing in _strict_tests(sides, modifiers):
        faces = "no face"
        if passing:
            joint = " and " if len(passing) == 2 else " to "
            faces = joint.join(map(str, sorted({passing[0], passing[-1]})))
        yield (
            f"`{test}` passes {faces}, not {test.number}. "
            f"To count {test.number} too, write `{test.kind}{test.comparison}={test.number}`."
        )


def _strict_tests(
    sides: int | None, modifiers: Sequence[Modifier]
) -> Iterator[tuple[Modifier, range]]:
    faces = faces_of(sides)
    for modifier in modifiers:
        for test in modifier.tests:
            if test.comparison == "<":
                yield test, range(faces.start, min(test.number or 0, faces.stop))
            elif test.comparison == ">":
                yield test, range(max((test.number or 0) + 1, faces.start), faces.stop)
        if modifier.kind in ("!!", "min", "max"):
            return  # From here on, a die's value need not be one of its faces.


def _both_spellings(text: str, test: Modifier, passing: range) -> str:
    def with_test(spelling: str) -> str:
        return re.sub(rf"{test.comparison}{test.number}(?!\d)", spelling, text)

    including = f"`{with_test(f'{test.comparison}={test.number}')}` to count {test.number}"
    if not passing:
        return f"As it is, no face passes. Write {including}."
    face = passing[0]
    alone = str(face) if face >= 0 else f"{test.comparison}={face}"
    return f"Write `{with_test(alone)}` for {face} alone, or {including} too."
