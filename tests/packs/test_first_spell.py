"""Giving a first spell takes the class list away, which the GM must be told."""

import pytest

import ccdsl


@pytest.mark.parametrize("game", ["castles", "fifth"])
def test_only_the_first_spell_given_is_remarked_on(game):
    table = ccdsl.Table(game)
    table.run("add Ilse: creature(class: Wizard, level: 5)\nadd Bo: creature(class: Fighter)")
    gifts = "Fireball to Ilse", "Web to Ilse", "Web to Bo"
    told = [str(table.run(f"give {gift}")) for gift in gifts]
    assert "now knows only the spells given: Fireball." in told[0]
    assert ["knows only" in each for each in told] == [True, False, False]
