import re
from pathlib import Path

import pytest
from dice.cases import Given

from ccdsl import dice
from ccdsl.errors import Error
from ccdsl.syntax.formulas import read_formula

PAGE = Path(__file__).parents[2] / "docs" / "dice.md"
TEXT = PAGE.read_text(encoding="utf-8")
ROLLS = re.findall(r"`([^`]+)` \| ([-\d ]+) \| `([^`]+)` \| (-?\d+) \|", TEXT)
SECTION = TEXT.split("## What is refused")[1].split("##")[0]
REFUSED = re.findall(r"(?m)^\| `([^`]+)` \|.*\| (.*) \|$", SECTION)


def test_every_example_is_found():
    assert (len(ROLLS), len(REFUSED)) == (29, 14)


@pytest.mark.parametrize(("text", "faces", "shown", "total"), ROLLS)
def test_rolls(text, faces, shown, total):
    given = Given(*map(int, faces.split()))
    roll = dice.roll(read_formula(text), given)
    assert (roll.text, roll.total, given.left) == (shown, int(total), [])


@pytest.mark.parametrize(("text", "advice"), REFUSED)
def test_refusals(text, advice):
    with pytest.raises(Error) as caught:
        read_formula(text)
    for suggestion in advice.split("` or `"):
        assert suggestion.strip("`") in caught.value.diagnostics[0].hint
