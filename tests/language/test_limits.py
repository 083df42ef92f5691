"""Each limit, just under it and just past it. A refusal leaves the game as it was."""

import copy
from pathlib import Path

import pytest

import ccdsl

GAME = Path(__file__).with_name("regatta.ccd").as_posix()
RULES = """
event dive(depth: number):
  if depth > 1: dive depth - 1
event fork(depth: number):
  if depth > 0:
    repeat 2 times: fork depth - 1
define ever(n: number) = ever(n + 1)
define branches(n: number) = 1 if n < 2 else branches(n - 1) + branches(n - 2)
charm Rivalry:
  modify anyone: cargo += me.cargo
kind box is charm:
  inner: list of box
box Nest:
  inner: [Nest]
"""


def nested(header, depth, innermost):
    return "".join(f"{' ' * level}{header}:\n" for level in range(depth)) + " " * depth + innermost


def table_with(folder, rules):
    (folder / "limits.ccd").write_text(f'use "{GAME}"\n{rules}', "utf-8")
    table = ccdsl.Table(folder / "limits.ccd", seed=1)
    table.run("add A: creature(rams: [Beak])")
    return table


@pytest.fixture
def table(tmp_path):
    return table_with(tmp_path, RULES)


TENFOLD = "if yes:\n  let l0 = 1..1000\n" + "".join(
    f"  let l{n + 1} = [{', '.join([f'l{n}'] * 10)}]\n" for n in range(8)
)
LONG, ENDLESSLY = "if yes:\n  let ", "\n  while yes: print t"
PAST = {
    "dice": ("print 100001d6", "100,000 dice"),
    "sides": ("print 1d1000001", "1,000,000 sides"),
    "number": ("set A.hull = 10 ^ 99 * 10", "100 digits"),
    "tower of powers": ("print 9 ^ 9 ^ 9", "100 digits"),
    "doubling": ("while yes: A.hull *= 2", "100 digits"),
    "steps": ("repeat 1000001 times:\n  let x = 1", "1,000,000 steps"),
    "big rolls": ("repeat 11 times:\n  let x = 100000d6", "1,000,000 steps"),
    "depth": ("dive 101", "100 deep"),
    "forking events": ("fork 60", "1,000,000 steps"),
    "endless define": ("print ever(1)", "100 deep"),
    "forking define": ("print branches(60)", "1,000,000 steps"),
    "mutual auras": ("if yes:\n  add 14 creature(charms: [Rivalry])\n  print A.cargo", "steps"),
    "loops": (nested("repeat 1 times", 16, "print 1"), "15 deep"),
    "creatures": ("add 10000 Skiff", "10,000 creatures"),
    "list": ("print count (1..1000001)", "1,000,000 long"),
    "lists in lists": (f"{TENFOLD}  print l8 == l8", "1,000,000 long"),
    "text": ('if yes:\n  let t = "a"\n  while yes: t = "{t}{t}"', "1,000,000 long"),
    "printing a text": (f'{LONG}t = "x"\n  repeat 19 times: t = "{{t}}{{t}}"{ENDLESSLY}', "steps"),
    "printing a list": (f"{LONG}t = 1..100000{ENDLESSLY}", "steps"),
    "holdings": ("while yes: give Beak to A", "1,000,000 steps"),
    "timers": ('while yes:\n  at end of round: say "now"', "1,000,000 steps"),
    "a thing in itself": ("give Nest to A", "100 deep"),
}
UNDER = {
    "dice": ("set A.hull = 100000d1", 100_000),
    "sides": ("dice 1000000\nset A.hull = 1d1000000", 1_000_000),
    "number": ("set A.hull = (10 ^ 99 - 1) * 10 + 9", 10**100 - 1),
    "steps": ("if yes:\n  let x = 0\n  repeat 999000 times: x += 1\n  A.hull = x", 999_000),
    "depth": ("dive 100", 20),
    "loops": (nested("repeat 1 times", 15, "A.hull = 15"), 15),
    "branches": (nested("if yes", 95, "A.hull = 95"), 95),
    "brackets": (f"A.hull = {'(1 + ' * 95}A.hull{')' * 95}", 115),
    "a long sum": (f"A.hull = {' + '.join(['A.hull'] * 2000)}", 40_000),
    "a long choice": (
        "".join(f"if A.hull == {n}: A.hull = -1\nelse " for n in range(999))[:-5],
        -1,
    ),
    "list": ("A.hull = count (1..1000000)", 1_000_000),
}


@pytest.mark.parametrize(("command", "named"), PAST.values(), ids=PAST)
def test_past_a_limit(table, command, named):
    before = copy.deepcopy(table.records)
    with pytest.raises(ccdsl.Error, match=named) as refused:
        table.run(command)
    assert refused.value.diagnostics[0].span
    assert table.records == before


@pytest.mark.parametrize(("command", "hull"), UNDER.values(), ids=UNDER)
def test_under_a_limit(table, command, hull, tmp_path):
    table.run(command)
    table.save_as(tmp_path / "big.ccsave")
    table.close()
    with ccdsl.Table(save=tmp_path / "big.ccsave") as reopened:
        assert reopened.run("print A.hull").printed == [hull]


@pytest.mark.parametrize("link", ["define n{0} = n{1} + 1", "ram n{0} like n{1}"])
def test_a_long_chain_of_declarations(tmp_path, link):
    with pytest.raises(ccdsl.Error, match="100 deep"):
        table_with(tmp_path, "\n".join(link.format(n, n + 1) for n in range(3000)))
