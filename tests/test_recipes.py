"""Each recipe stays short. test_docs.py runs their examples."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text("utf-8")
RECIPES = dict(re.findall(r"^## ([^\n]*)\n.*?^```ccd\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


def test_every_heading_has_its_recipe():
    assert len(RECIPES) == PAGE.count("\n## ") >= 14


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_takes_at_most_twelve_lines(title):
    rules, example = RECIPES[title].split("\nexample ")
    lines = [line for line in rules.splitlines() if line and not line.startswith("use ")]
    assert len(lines) <= 12
    assert max(map(len, lines)) <= 100
    assert "expect" in example
