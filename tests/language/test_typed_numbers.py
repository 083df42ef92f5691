"""A number with a type, such as `7 fire`, at the end of a command."""

import pytest

import ccdsl

RULES = """
enum element: fire, frost
event burn(amount: amount of element, to target: creature)
event glow(amount: amount of element): say "{amount[frost]} of frost"
"""


def test_a_missing_role_after_it_is_named():
    table = ccdsl.Table()
    table.run(RULES)
    with pytest.raises(ccdsl.Error, match="needs `to TARGET`"):
        table.run("burn 7 fire")


def test_it_can_end_a_command():
    table = ccdsl.Table()
    table.run(RULES)
    assert list(table.run("glow 7 frost").lines) == ["7 of frost"]
