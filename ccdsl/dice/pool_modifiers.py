"""What may follow a die's sides: keeping, dropping, exploding, rerolling, bounding, counting."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import attrs

from ccdsl.errors import mistake
from ccdsl.limits import NUMBER_DIGITS

MAX_MODIFIERS = 20
SELECTING = frozenset({"kh", "kl", "dh", "dl"})
EXPLODING = frozenset({"!", "!!"})
REROLLING = frozenset({"ro", "rr"})
BOUNDING = frozenset({"min", "max"})
_TESTING = EXPLODING | REROLLING | {"cs"}

_SPELLINGS = {"k": "kh", "d": "dl", "pl": "dl", "ph": "dh", "e": "!", "mi": "min", "ma": "max"}
_NUMBERED = "k[hl]?|d[hl]?|p[hl]|min?|max?"
_TESTED = "!!|!(?!!)|e|ro|rr|r(?![ro])|cs"
_COMPARISON = "[<>]=?|==?"
MODIFIER_PATTERN = (
    rf"(?:(?:(?:{_NUMBERED})\d*|(?:{_TESTED})(?:(?:{_COMPARISON})-?\d+|\d*)"
    r"|!=|[<>]=?-?\d+)*(?:(?!\w)|(?<!ma)(?=x ?[\d(])))"
)
_PIECE = re.compile(
    rf"({_NUMBERED})()([0-9]*)"
    rf"|({_TESTED}|(?=[<>]))({_COMPARISON}|(?<=cs)!=|)((?<=[<>=])-[0-9]+|[0-9]*)"
)


@attrs.frozen
class Modifier:
    """`kind` is its usual spelling. An explosion with no `number` is on the top face.

    `also` has any further tests, as in `rr1rr2`. A die matches if it passes one of the tests.
    """

    kind: str
    number: int | None = None
    comparison: str = "="
    also: tuple[Modifier, ...] = ()

    @property
    def tests(self) -> tuple[Modifier, ...]:
        return (attrs.evolve(self, also=()), *self.also) if self.also else (self,)

    def matches(self, value: int, top: int) -> bool:
        if self.also and any(test.matches(value, top) for test in self.also):
            return True
        number = top if self.number is None else self.number
        if value == number:
            return self.comparison in ("=", "<=", ">=")
        return self.comparison[0] in ("<!" if value < number else ">!")

    def boundary_values(self, values: range, top: int) -> list[int]:
        """Return the ends of `values` and those around each test, where a match can change."""
        numbers = [top if test.number is None else test.number for test in self.tests]
        near = (values[0], *(each + step for each in numbers for step in (-1, 0, 1)), values[-1])
        return [value for value in near if value in values]

    def kept(self, count: int) -> slice:
        """Say which of `count` dice, sorted from low to high, a keep or a drop leaves."""
        taken = min(self.number or 0, count)
        cut = taken if self.kind[1] == "l" else count - taken
        return slice(cut, count) if self.kind in ("kh", "dl") else slice(0, cut)

    def bounded(self, value: int) -> int:
        return (max if self.kind == "min" else min)(value, self.number or 0)

    def __str__(self) -> str:
        if self.also:
            return write_modifiers(self.tests)
        if self.number is None:
            return self.kind
        if self.comparison != "=":
            return f"{self.kind}{self.comparison}{self.number}"
        if self.number >= 0:
            return f"{self.kind}{self.number}"
        return f"{'e' if self.kind == '!' else self.kind}={self.number}"


def write_modifiers(modifiers: Sequence[Modifier]) -> str:
    words = [str(test) for modifier in modifiers for test in modifier.tests]
    for place, following in enumerate(words[1:]):
        if words[place] == "!" and following[0] == "!":  # Side by side they would read as `!!`.
            words[place] = "e"
    return "".join(words)


def read_modifiers(text: str, head: str = "") -> tuple[Modifier, ...]:
    """Read the modifiers after dice. `head` is the dice before them, for the hints."""
    joined: list[Modifier] = []
    for modifier in read_unjoined(text, head):
        if joined and modifier.kind == joined[-1].kind and modifier.kind in _TESTING:
            joined[-1] = attrs.evolve(joined[-1], also=(*joined[-1].also, modifier))
        else:
            joined.append(modifier)
    return tuple(joined)


def read_unjoined(text: str, head: str = "") -> tuple[Modifier, ...]:
    """Read the modifiers after dice, without merging adjacent tests such as `rr1rr2`."""
    text = unicodedata.normalize("NFKC", text).lower()
    modifiers: list[Modifier] = []
    place = 0
    while place < len(text):
        piece = _PIECE.match(text, place)
        if not piece and text[place] == "p" and modifiers and modifiers[-1].kind in EXPLODING:
            thrown = head.lower().rpartition("d")[0] or "1"
            raise mistake(
                "There is no modifier for penetrating dice, which lose 1 on each added die.",
                f"Write `{head}{text[:place]}` to explode without the loss. For the loss, write "
                f"`let pool = {head}!` and then `pool - count pool.faces + {thrown}`.",
            )
        if not piece:
            raise mistake(
                f"`{text[place : place + 20]}` is not a dice modifier.",
                "The modifiers are kh, kl, dh, dl, !, !!, ro, rr, min, max and cs.",
            )
        word, comparison, digits = piece.group(1, 2, 3) if piece[1] else piece.group(4, 5, 6)
        modifier = _read_one(word, comparison, digits, head + text[:place])
        if modifiers and modifiers[-1].kind == "cs" != modifier.kind:
            count = modifiers.pop()
            better = head + write_modifiers([*modifiers, modifier]) + text[piece.end() :]
            raise mistake(
                f"`{count}` turns the dice into a count, so no modifier can follow it.",
                f"Put the count last: `{better}{count}`.",
            )
        modifiers.append(modifier)
        if len(modifiers) > MAX_MODIFIERS:
            raise mistake(f"Dice can have at most {MAX_MODIFIERS} modifiers.")
        place = piece.end()
    return tuple(modifiers)


def _read_one(word: str, comparison: str, digits: str, dice: str) -> Modifier:
    if len(digits) > NUMBER_DIGITS:
        raise mistake(f"A number can have at most {NUMBER_DIGITS} digits.")
    test = comparison + digits
    kind = _SPELLINGS.get(word, word)
    if not word:
        raise mistake(
            f"`{dice}{test}` could compare the total or count the dice.",
            f"Write `{dice} {comparison} {digits}` to compare, or `{dice}cs{test}` to count.",
        )
    if word in EXPLODING and comparison.startswith("="):
        face = digits or "1"
        exploding = "e" if word == "!" else word
        raise mistake(
            f'`{dice}{word}{test}` could mean "is not {face}" or "explode on {face}".',
            f"Write `{dice}{word[1:]} != {face}` to compare, "
            f"or `{dice}{exploding}{face}` to explode.",
        )
    if word == "r":
        test = test or "1"
        raise mistake(
            "`r` could reroll once or again and again.",
            f"Write `{dice}ro{test}` to reroll once, "
            f"or `{dice}rr{test}` to reroll until it no longer matches.",
        )
    if digits:
        return Modifier(kind, int(digits), "=" if comparison in ("", "==") else comparison)
    if kind in SELECTING:
        return Modifier(kind, 1)
    if kind in EXPLODING and not comparison:
        return Modifier(kind)
    needed = "a number" if kind in BOUNDING else "a face or a comparison"
    example = {"min": "2", "max": "5", "cs": ">=5"}.get(kind, "1")
    raise mistake(f"`{word}` needs {needed} after it.", f"For example `{dice}{word}{example}`.")
