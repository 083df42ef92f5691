import csv
import json
from fractions import Fraction

import icepool
import pytest
from click.testing import CliRunner

import ccdsl
from ccdsl.cli import main
from ccdsl.compile.program import checked
from ccdsl.probability.answers import expression_report

DUEL = """
add Ana: creature(one_handed: 20, weapons: ["Training Rapier"])
add Grik: creature(side: monsters, max_hp: 100, endurance: 25)
"""


def asked(table, question):
    return table.run(question).printed[0]


def chances(answer):
    return {outcome: Fraction(chance) for outcome, chance in answer["distribution"].items()}


def table_with(commands, *packs, seed=1):
    table = ccdsl.Table(*packs, seed=seed)
    table.run(commands)
    return table


def names_of(table, kind):
    rules = checked(table.sources).ruleset
    return [shape.name for shape in rules.catalog(rules.kind(kind).id)]


def test_2d20_reaches_30_with_chance_33_in_200():
    assert ccdsl.odds("2d20").at_least(30) == Fraction(33, 200)
    assert ccdsl.odds("2d20 >= 30").chance(True) == Fraction(33, 200)


def test_six_rapier_attacks_agree_with_icepool():
    def attack(state, hit, saved):
        hp, streak = state
        return (hp if saved or not hit else hp - 2**streak, streak + 1 if hit else 0)

    roll = 2 @ icepool.d20
    state = icepool.Die([(100, 0)])
    for _ in range(6):
        state = icepool.map(attack, state, roll + 20 >= 35, roll + 25 >= 55, star=False)
    hp = state.marginals[0]
    attacks = "; ".join(["attack Grik by Ana"] * 6)
    answer = asked(table_with(DUEL, "caverns"), f"odds Grik.hp after {attacks}")
    assert answer["exact"]
    assert chances(answer) == {str(left): hp.probability(left) for left in hp}


@pytest.mark.parametrize("kind", ["weapon", "spell"])
def test_one_use_of_everything_against_every_class_is_exact(kind):
    table = ccdsl.Table("caverns")
    classes = names_of(table, "class")
    table.run("\n".join(f"add Foe{c}: creature(class: {c}, side: monsters)" for c in classes))
    for name in names_of(table, kind):
        table.run(f'add Ana: creature({kind}s: ["{name}"])')
        table.run(f"let tool = Ana.{kind}s.first\nset Ana[tool.skill] = tool.ds - 20")
        for each in classes:
            use = f"attack Foe{each}" if kind == "weapon" else f'cast "{name}" on Foe{each}'
            try:
                answer = asked(table, f"odds Foe{each}.hp after {use} by Ana")
            except ccdsl.Refusal:
                assert name in ("Mortal Trade", "Spell Stasis")  # These need more of a scene.
                continue
            assert answer["exact"], (name, each)
            assert Fraction(answer["unresolved"]) < Fraction(1, 10**12)
        table.run("remove Ana")


def test_criticals_and_fumbles_are_exact_and_agree_with_play():
    set_up = "add Ana: creature(weapons: [Longsword])\nadd Bo: creature(ac: 12, max_hp: 40)"
    table = table_with(set_up, "darkenfold")
    answer = asked(table, "odds Bo.hp after attack Bo by Ana")
    assert answer["exact"]
    assert min(map(int, answer["distribution"])) < 40 - 8
    table.run(
        "let total = 0\n"
        "repeat 1500 times:\n"
        "  attack Bo by Ana anyway\n"
        "  total += Bo.hp\n"
        "  set Bo.hp = 40\n"
        "  set Ana.conditions = []\n"
        "  set Ana.weapons = [Longsword]\n"
    )
    assert table.value("total") / 1500 == pytest.approx(Fraction(answer["mean"]), abs=0.35)


def test_asking_changes_nothing_and_does_not_see_the_coming_dice():
    question = "odds Grik.hp after attack Grik by Ana; attack Grik by Ana"
    curious, other = table_with(DUEL, "caverns"), table_with(DUEL, "caverns")
    plain = asked(table_with(DUEL, "caverns", seed=2), question)
    for table in (curious, other):
        table.run("dice 20 20")
    assert asked(curious, question) == plain
    assert (curious.records, curious.history_length) == (other.records, other.history_length)
    assert curious.run("attack Grik by Ana").lines == other.run("attack Grik by Ana").lines


def test_it_never_asks_and_lists_what_it_assumed():
    table = ccdsl.Table("caverns", asks=True)
    table.run(DUEL + "add Bo: creature(class: Warrior)\nreal dice on")
    outcome = table.run("odds Bo.hp after attack Bo by Ana")
    assert table.pending is None
    assert outcome.printed[0]["assumed"] == [{"choice": "retry", "answer": "yes"}]
    assert "Assumed retry: yes." in outcome.lines
    assert "assumed" not in asked(table, "odds Bo.hp after attack Bo by Ana choosing not retry")


def test_a_refused_command_changes_nothing_and_its_chance_is_told():
    table = table_with("add Ana: creature", "caverns")
    answer = asked(table, "odds Ana.xp after set Ana.xp = 1d4; set Ana.xp = 12 / (Ana.xp - 1)")
    assert chances(answer) == dict.fromkeys(["1", "4", "6", "12"], Fraction(1, 4))
    assert [(each["chance"], each["reason"]) for each in answer["refused"]] == [
        ("1/4", "This divides by zero.")
    ]


def test_what_is_always_refused_gives_the_refusal():
    with pytest.raises(ccdsl.Refusal, match="does not carry"):
        table_with(DUEL, "caverns").run('odds Grik.hp after attack Grik by Ana with "Iron Axe"')


def test_overruling_is_heeded():
    question = "odds Grik.hp after attack Grik by Ana overruling aim.bonus += 50"
    answer = asked(table_with(DUEL, "caverns"), question)
    assert answer["exact"]
    assert chances(answer)["100"] == Fraction(33, 200)


def test_a_question_in_a_block_sees_its_names():
    table = table_with(DUEL, "caverns")
    printed = table.run("for each one in creatures: odds one.hp after damage 1d2 to one").printed
    assert [answer["mean"] for answer in printed] == ["17/2", "197/2"]


def test_a_let_is_one_roll_and_keeps_its_faces():
    table = table_with(DUEL, "caverns")
    twice = "odds Grik.hp after let x = 10d6; damage x to Grik; heal x to Grik"
    assert chances(asked(table, twice)) == {"100": 1}
    highest = asked(table, "odds highest x.faces after let x = 2d6; wait 1 hour")
    assert highest["exact"]
    assert chances(highest)["6"] == Fraction(11, 36)


def test_creatures_added_in_the_question_can_be_named():
    answer = asked(ccdsl.Table("castles"), "odds Orc.hp after add Orc; damage 1 to Orc")
    assert answer["mean"] == "7/2"


@pytest.mark.parametrize("text", ["1000d1000kh500", "sum (1..30) by 1d1000 * 1d1000"])
def test_too_large_a_question_gets_a_labelled_estimate(text):
    report = expression_report(text)
    answer = report.to_json()
    assert answer["exact"] is False
    assert answer["runs"] > 100
    expected = 375_125 if "kh" in text else 30 * 500.5**2
    assert abs(Fraction(answer["mean"]) - expected) < 2 * answer["margin"]["mean"]
    assert "estimate" in " ".join(report.lines())


def test_too_much_work_in_a_timer_is_not_taken_for_a_refusal():
    table = table_with(DUEL + "start", "caverns")
    table.run("at end of round: Ana.xp = 1 if 1d1000 * 1d1000 * 1d1000 > 5000 else 0")
    answer = asked(table, "odds Ana.xp after finish")
    assert (answer["exact"], "refused" in answer) == (False, False)


@pytest.mark.parametrize("text", ["1000d6", "1d6!", "20d20kh10", "1d100 * 10 ^ 40", "3d6 > 10"])
def test_a_histogram_fits_the_screen(text):
    lines = expression_report(text).lines()
    assert len(lines) < 46
    assert max(map(len, lines)) <= 80


def run(*arguments):
    result = CliRunner().invoke(main, ["odds", *arguments])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_has_the_documented_form():
    assert json.loads(run("1d2", "--json")) == {
        "exact": True,
        "mean": "3/2",
        "distribution": {"1": "1/2", "2": "1/2"},
        "unresolved": "0",
    }


@pytest.mark.parametrize(
    ("arguments", "expressions"),
    [
        ("2d6 + 3 1d12", ["2d6 + 3", "1d12"]),
        ("2d6 -1 d8", ["2d6 -1", "d8"]),
        ("2d6, max(1d4, 2)", ["2d6", "max(1d4, 2)"]),
        ("1d6! 3d6 > 10", ["1d6!", "3d6 > 10"]),
    ],
)
def test_words_split_by_the_shell_are_joined_again(arguments, expressions):
    answers = json.loads(run(*arguments.split(), "--json"))["odds"]
    assert [answer["expression"] for answer in answers] == expressions


def test_tails_and_csv():
    assert run("2d20", "--at-least", "30") == "2d20 is at least 30: 16.50% (33/200)\n"
    assert json.loads(run("1d6", "--at-most", "2", "--json"))["at_most"] == "1/3"
    rows = list(csv.DictReader(run("1d4", "2d2", "--csv").splitlines()))
    assert (len(rows), rows[5]["fraction"], rows[5]["at_least"]) == (7, "1/2", "0.75")


def test_a_value_that_cannot_be_read_is_not_called_a_refused_command():
    table = ccdsl.Table()
    table.run("add Ana: creature\ncondition Wet:\n  stacking: keep")
    table.run("action wade(one: creature):\n  if 1d2 == 1: give Wet to one")
    text = str(table.run("odds Ana.conditions.first.name after wade Ana"))
    assert "`Ana.conditions.first.name` cannot be read with chance 50.00%" in text


@pytest.mark.parametrize("dice", ["10 ^ 10 + 1d6", "10 ^ 14 + 1d6 * 10 ^ 9", "10 ^ 30 + 1d6"])
def test_huge_outcomes_keep_their_labels_apart(dice):
    rows = ccdsl.Table().run(f"odds {dice}").lines[-6:]
    assert len({row.split()[0] for row in rows}) == 6
