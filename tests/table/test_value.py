import ccdsl


def test_a_value_reads_queued_faces_and_leaves_them():
    table = ccdsl.Table(seed=1)
    assert len({table.value("1d1000000") for _ in range(3)}) == 3
    table.run("dice 3 5")
    assert table.value("2d6 + 1") == 9
    assert table.run("print 2d6").printed == [8]
