"""The sheet tells a GM which ranks a character has yet to choose."""

import ccdsl


def test_the_sheet_lists_ranks_until_they_are_chosen():
    table = ccdsl.Table("darkenfold", seed=1)
    table.run("add Bo: creature(class: Fighter, race: Dwarf)")
    sheet = "\n".join(table.run("show Bo").lines)
    assert "unchosen primes 1" in sheet
    assert "unchosen secondaries 2" in sheet
    table.run("choose_ranks by Bo")
    assert "unchosen" not in "\n".join(table.run("show Bo").lines)
