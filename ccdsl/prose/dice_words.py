"""Dice modifiers in English, for players who do not read the notation."""

from __future__ import annotations

from ccdsl.dice.pool_modifiers import Modifier
from ccdsl.names import listing

_TESTS = {
    "=": "{}",
    "!=": "anything but {}",
    ">": "more than {}",
    "<": "less than {}",
    ">=": "{} or more",
    "<=": "{} or less",
}
_WORDS = {
    "kh": "keeping the highest {number}",
    "kl": "keeping the lowest {number}",
    "dh": "dropping the highest {number}",
    "dl": "dropping the lowest {number}",
    "!": "adding a die for each that shows {test}",
    "!!": "rolling again and adding to each die that shows {test}",
    "ro": "rerolling once each die that shows {test}",
    "rr": "rerolling each die for as long as it shows {test}",
    "min": "taking each die as at least {number}",
    "max": "taking each die as at most {number}",
    "cs": "counting the dice that show {test}",
}


def modifier_words(modifier: Modifier) -> str:
    tests = (
        _TESTS[test.comparison].format("its top face" if test.number is None else test.number)
        for test in modifier.tests
    )
    return _WORDS[modifier.kind].format(number=modifier.number, test=listing(tests))
