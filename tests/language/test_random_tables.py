"""A random table needs a row for each total that its dice can give, and for no other."""

import pytest

import ccdsl


def table(dice, rows):
    return f"table Omen on {dice}:\n" + "".join(f'  {row}: "{row}"\n' for row in rows)


def test_tens_and_units_need_no_rows_between_the_tens():
    game = ccdsl.Table()
    game.run(table("d6x10 + d6", [f"{tens}1..{tens}6" for tens in range(1, 7)]))
    assert game.run("dice 3 5\nprint roll on Omen").printed == ["31..36"]


@pytest.mark.parametrize(
    ("dice", "rows", "gap"),
    [
        ("d6x10 + d6", ["11..26", "41..66"], "31..36"),
        ("d6x10 + d6", ["11..65"], "66"),
        ("1d4 * 10", ["10", "20", "40"], "30"),
        ("2d6", ["3..12"], "2"),
    ],
)
def test_a_total_without_a_row_is_a_mistake(dice, rows, gap):
    with pytest.raises(ccdsl.Error, match=rf"no row for {gap}\.\s"):
        ccdsl.Table().run(table(dice, rows))
