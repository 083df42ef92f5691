"""Who counts as whose ally, and as the same creature, while the table changes."""

import ccdsl


def test_allies_follow_arrivals_changes_of_side_and_undo():
    table = ccdsl.Table()
    table.run("kind creature:\n  define friends = count allies")
    table.run("add Ana: creature(side: red)\nadd Bo: creature(side: blue)")
    counts = [table.value("Ana.friends")]
    for command in ("add Cy: creature(side: red)", "set Bo.side = red", "undo", "bench Cy"):
        table.run(command)
        counts.append(table.value("Ana.friends"))
    assert counts == [0, 1, 2, 1, 0]


def test_a_creature_equals_its_original_from_the_first_mention():
    table = ccdsl.Table()
    table.run("creature Imp:\n  side: red")
    table.run("define alike(one: creature, other: creature) = one == other")
    table.run("add 2 Imp")
    assert table.value("alike(Imp1, Imp2)") is False
    assert table.value("alike(Imp1, Imp)") is True
