"""Two packs that know nothing of each other, each with an `instead of` rule."""

import pytest

import ccdsl
from ccdsl.check.examining import examine
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

GAME = """
enum mood: glad, sad
kind gift
gift Rose
gift Lily
event greet(guest: creature, with flower: gift = Rose, for feeling: mood = glad):
  say "Hello"
"""


@pytest.fixture
def packs(tmp_path):
    def write(one, other, uses="game"):
        (tmp_path / "game.ccd").write_text(GAME)
        for name, used, header in (("One", "game", one), ("Two", uses, other)):
            text = f'use "{used}.ccd"\nrule {name}:\n  instead of {header}: say "{name}"\n'
            (tmp_path / f"{name.lower()}.ccd").write_text(text)
        return [tmp_path / "one.ccd", tmp_path / "two.ccd"]

    return write


def findings(paths):
    checked = examine(Sources().plus(*map(Request.from_argument, paths)))
    assert all("instead of" in each.message for each in checked.diagnostics)
    found = [*checked.diagnostics, *checked.warnings]
    return [each.severity for each in found if "instead of" in each.message]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("greet", "greet", ["error"]),
        ("greet", "greet with Rose", ["error"]),
        ("greet with Rose", "greet when flower == Rose and round > 1", ["error"]),
        ("greet when round > 1", "greet when clock > 1", ["warning"]),
        ("greet with Rose", "greet with Lily", []),
        ("greet for glad", "greet for sad", []),
        ("greet when skipped", "greet when not skipped", []),
        ("greet first", "greet", []),
    ],
)
def test_a_shared_case_is_reported_in_either_order(packs, one, other, expected):
    paths = packs(one, other)
    assert findings(paths) == findings(paths[::-1]) == expected


def test_a_pack_that_uses_the_other_is_no_rival(packs):
    assert findings(packs("greet", "greet", uses="one")) == []


@pytest.mark.parametrize("step", [1, -1])
def test_first_picks_the_winner(packs, step):
    table = ccdsl.Table(*packs("greet", "greet first")[::step])
    table.run("add Ana: creature")
    assert table.run("greet Ana").lines == ["Two"]
