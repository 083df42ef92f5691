from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ccdsl

MEANING = Path(__file__).with_name("meaning")
quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)

CHARMS = ["Ring", "Cloak", "Leak", "Late Cloak", "Kind Leak", "Low", "High", "Cap", "Echo"]
MODIFIERS = ["+= 3", "-= 1", "*= 2", "/= 3", "*= 1.5", "= 4", "= 11", "at least 6", "at most 9"]


@quick
@given(st.lists(st.sampled_from(CHARMS), max_size=6), st.integers(-9, 30), st.randoms())
def test_equipping_in_any_order_gives_the_same_number(charms, cargo, random):
    table = ccdsl.Table(MEANING / "modifiers.ccd")
    table.run(f"add A: creature(cargo: {cargo}, charms: [{', '.join(charms)}])")
    table.run(f"add B: creature(cargo: {cargo})")
    for charm in random.sample(charms, len(charms)):
        table.run(f"give {charm} to B")
    assert table.value("A.cargo") == table.value("B.cargo")


@pytest.fixture(scope="module")
def house_rules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packs")
    game = (MEANING.parent / "regatta.ccd").as_posix()
    for number, modifier in enumerate(MODIFIERS):
        rule = f'rule "Rule {number}":\n  modify dent: amount {modifier}\n'
        (folder / f"rule{number}.ccd").write_text(f'use "{game}"\n{rule}', "utf-8")
    return sorted(folder.iterdir())


@settings(quick, max_examples=15)
@given(st.data())
def test_loading_in_any_order_gives_the_same_number(house_rules, data):
    packs = data.draw(st.lists(st.sampled_from(house_rules), min_size=2, max_size=5, unique=True))
    hulls = []
    for order in (packs, packs[::-1]):
        table = ccdsl.Table(*order)
        table.run("add A: creature\ndent 7 to A")
        hulls.append(table.value("A.hull"))
    assert hulls[0] == hulls[1]


COMMANDS = [
    *("bump B by A", "bump A by B", "dent 1d4 to B by A", "give Becalmed to B for 2 rounds"),
    *("give Barbs to B", "give Luck to A", "take Beak from A", "add Skiff", "remove B"),
    *("start", "next", "finish", "wait 1 hour", "dice 2", "let x = 1d6"),
]


@quick
@given(
    st.lists(st.sampled_from(COMMANDS), max_size=6), st.lists(st.sampled_from(COMMANDS), max_size=4)
)
def test_a_refused_command_leaves_no_mark(before, within):
    refused, untouched = (ccdsl.Table(MEANING / "events.ccd", seed=3) for _ in range(2))
    for table in (refused, untouched):
        table.run("add A: creature(rams: [Spike, Beak])\nadd B: creature(rams: [Beak])")

    def play(commands):
        for command in commands:
            for table in (refused, untouched):
                try:
                    table.run(command)
                except ccdsl.Error:
                    continue

    play(before)
    with pytest.raises(ccdsl.Error):
        refused.run("\n  ".join(["if yes:", *within, 'require no else "no"']))
    play(COMMANDS)
    assert refused.records == untouched.records


@quick
@given(
    st.lists(
        st.tuples(st.sampled_from(["next", "next", "add", "remove"]), st.integers(0, 5)),
        max_size=30,
    )
)
def test_whoever_stays_for_a_round_gets_one_turn_in_it(steps):
    table = ccdsl.Table(MEANING / "time.ccd")
    table.run('rule "Diary":\n  at start of anyone\'s turn: it.diary += ["{round}"]')
    table.run("add Keeper: creature(speed: 2)\nadd C0: creature(speed: 4)\nstart")
    joined = {"Keeper": 0, "C0": 0}
    for count, (step, number) in enumerate(steps, 1):
        others = [name for name in joined if name != "Keeper"]
        if step == "add":
            table.run(f"add C{count}: creature(speed: {number})")
            joined[f"C{count}"] = table.value("round")
        elif step == "remove" and others:
            del joined[leaver := others[number % len(others)]]
            table.run(f"remove {leaver}")
        else:
            table.run("next")
        for name, arrival in joined.items():
            rounds = list(map(int, table.value(f"{name}.diary")))
            assert len(rounds) == len(set(rounds))
            assert set(range(arrival + 1, table.value("round"))) <= set(rounds)
