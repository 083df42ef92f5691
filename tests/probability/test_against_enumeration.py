"""Exact odds must equal what comes of rolling every sequence of faces, on generated rules."""

import re
from collections import Counter
from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ccdsl import Refusal, Table, dice, syntax
from ccdsl.compile.program import Session, compile_packs
from ccdsl.engine.chance import Chance
from ccdsl.errors import Source
from ccdsl.packs.loading import Sources
from ccdsl.probability.answers import rule_odds
from ccdsl.syntax.splitting import whole

GAME = """
kind creature:
  a: number = 2
  b: number = 1
  c: number? = none
  notes: list of number
  scores: number per text
condition Glow:
  state power = 1
  modify me: a += power
  at start of my turn: me.b += power
condition Mark:
  stacking: separate
  state size = 0
  before poke me: size += amount
creature Sprite:
  b: 1d2
event poke(target: creature, with amount: number):
  target.b += amount
rule "Echo":
  on change of anyone.a when new > 4: it.b -= 1
"""

DICE = st.sampled_from(["1d2", "1d3", "2d2", "2d2kh1", "1d3 - 1d2"])
NUMBERS = st.sampled_from(["r", "r", "me.a", "me.b", "other.b", "2", "r.natural", "r * me.b"])
TESTS = st.builds("{} {} {}".format, NUMBERS, st.sampled_from([">", "==", "<=", "!="]), NUMBERS)
FIELDS = st.sampled_from(["me.a", "me.b", "other.b"])
EFFECTS = st.one_of(
    st.builds("{} {} {}".format, FIELDS, st.sampled_from(["=", "+=", "-=", "*="]), NUMBERS),
    st.builds(
        lambda template, number: template.replace("N", number),
        st.sampled_from(
            [
                "me.a = max(N, other.b) / 2",
                "me.b = 6 / (N)",
                "me.c = N",
                "me.notes += [N]",
                'me.scores["x"] += N',
                "give Glow(power: N) to other",
                "give Glow to me until end of other's next turn",
                "give Mark to me",
                "take Glow from other",
                "poke me with N",
                "summon Sprite",
                "at end of round: me.a += N",
                "at start of other's next turn: other.b -= r",
                'require N > 1 else "too low"',
                "reroll lowest of r",
                "me.b += count (r.faces where it == 2)",
                'may bold "Bold?" default N > 1: me.a += 1',
            ]
        ),
        NUMBERS,
    ),
)
STATEMENTS = st.one_of(EFFECTS, st.builds("if {}: {}".format, TESTS, EFFECTS))
COMMANDS = st.sampled_from(["act Bo by Ana", "act Ana by Bo", "act Ana by Ana", "next"])
QUESTIONS = (
    "Ana.a, Ana.b + Bo.b, Bo.a > Ana.b, count creatures, sum Ana.notes, Ana.c, "
    'Bo.scores["x"], count Ana.conditions'
)
MOST_TAPES = 1500


class Odometer(Chance):
    """Gives the faces of one sequence after another."""

    def __init__(self):
        self.tape, self.place = [], 0

    def roll(self, formula, roller):
        return dice.roll(formula, self)

    def reroll(self, roll, which, roller):
        return dice.reroll(roll, which, self)

    def draw(self, count, sides):
        self.place += count
        self.tape += [[1, sides] for _ in range(self.place - len(self.tape))]
        return [face for face, _ in self.tape[self.place - count : self.place]]

    def advance(self):
        self.place = 0
        while self.tape and self.tape[-1][0] == self.tape[-1][1]:
            self.tape.pop()
        if self.tape:
            self.tape[-1][0] += 1
        return bool(self.tape)


def enumerated(table, question):
    odometer = Odometer()
    session = Session(compile_packs(table.sources, "plain"), odometer, table.records)
    commands = [session.command(command) for command in question.commands]
    values = [session.expression(value) for value in question.values]
    odds, refused = [Counter() for _ in values], [Counter() for _ in commands]
    for _ in range(MOST_TAPES):
        failed = []
        for command in commands:
            try:
                with session.transaction():
                    command()
                failed.append(False)
            except Refusal:
                failed.append(True)
        chance = Fraction(1)
        for _, sides in odometer.tape:
            chance /= sides
        for counts, outcome in zip(
            [*odds, *refused], [*(v() for v in values), *failed], strict=True
        ):
            counts[outcome] += chance
        session.game.rollback(0)
        if not odometer.advance():
            return odds, [counts[True] for counts in refused if counts[True]]
    return None, None


def compare(rules, text):
    table = Table(Sources().plus(Source("made-up", GAME + rules)))
    table.run("add Ana: creature\nadd Bo: creature(b: 3)\nstart")
    question = syntax.parse_command(whole(Source("question", text)))
    odds, refused = enumerated(table, question)
    assume(odds)
    try:
        reports = rule_odds(table.sources, table.records, question)
    except Refusal:
        assert 1 in refused
        return
    assert [dict(report.distribution.items()) for report in reports] == odds
    assert [each.chance for each in reports[0].refused] == refused
    assert all(report.distribution.exact for report in reports)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(DICE, st.lists(STATEMENTS, min_size=1, max_size=4), st.lists(COMMANDS, max_size=3))
def test_generated_rules(formula, statements, commands):
    body = "".join(f"  {line}\n" for line in [f"let r = {formula}", *statements])
    action = "action act(other: creature, by doer: creature):\n" + re.sub(r"\bme\b", "doer", body)
    compare(action, f"odds {QUESTIONS} after {'; '.join(['act Bo by Ana', *commands])}")


# Actions of several parts, whose paths merge.
PARTS = """
kind creature:
  hurt: yes/no = no
  shaken: yes/no = no
event flip(target: creature, with power: number):
  result face = 1d2
  if face > 1: target.a += power
event strike(target: creature, by doer: creature, with power: number):
  let r = 1d2
  if {}: {}
  else: {}
  {}
action flurry(target: creature, by doer: creature):
  state tally = 0
  let power = {}
  let total = 0
{}
  {}
"""
PART_NUMBERS = st.sampled_from(["r", "r", "power", "r + power", "target.a", "target.b", "doer.b"])
PART_TESTS = st.one_of(
    st.just("r > 1"),
    st.builds("r {} {}".format, st.sampled_from([">", "==", "<"]), PART_NUMBERS),
    st.sampled_from(["r > 1 and target.hurt", "r == 1 or target.hurt == doer.shaken"]),
)
PART_EFFECTS = st.builds(
    lambda template, number: template.replace("N", number),
    st.sampled_from(
        [
            "target.b += N",
            "target.b = max(target.b - (N), 0)",
            "target.a += N",
            "doer.b *= N",
            "target.hurt = yes",
            "target.hurt = N > 1",
            "doer.shaken = target.hurt",
            "target.c = N",
            "target.notes += [N]",
            'target.scores["x"] += N',
            "give Glow(power: N) to target",
            "take Glow from target",
            "give Mark to target",
            "poke target with N",
            "for each one in [target, doer]: flip one with N",
            "at end of round: target.a += N",
            'require N > 1 else "too low"',
            "if N > 1: cancel action",
            "flurry.tally += N",
            'may bold "Bold?" default N > 1: target.a += 1',
        ]
    ),
    PART_NUMBERS,
)
STRIKE = "strike target with power"
SEQUENCES = st.sampled_from(
    [
        f"  repeat 3 times: {STRIKE}",
        f"  {STRIKE}\n  total = target.b\n  {STRIKE}",
        f"  give Mark to target\n  {STRIKE}\n  {STRIKE}",
        "  for each one in [target, doer, target]: strike one with power",
        f"  repeat 3 times:\n    if target.hurt: stop\n    {STRIKE}\n    total += target.a",
        f"  repeat 2 times:\n    flip target with 1 as toss\n    if toss.face > 1: {STRIKE}",
        f"  repeat 2 times: flip target with power\n  total = flip.face\n  {STRIKE}",
    ]
)
ENDINGS = st.sampled_from(["doer.a += total + tally", "doer.a = power", "doer.notes += [total]"])
PART_COMMANDS = st.sampled_from(
    [
        "flurry Bo by Ana",
        "flurry Bo by Ana; next; next",
        "flurry Ana by Ana choosing bold",
        "strike Bo by Ana with 1d2; flurry Bo by Ana",
    ]
)
PART_QUESTIONS = (
    "Ana.a * 100 + Bo.b, Ana.b - Bo.a, Bo.hurt, [Ana.hurt, Ana.shaken] == [yes, no], Bo.c, "
    'sum Bo.notes + sum Ana.notes, Bo.scores["x"], count Bo.conditions, '
    "sum (Bo.conditions where it is Mark) by it.size"
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.tuples(PART_TESTS, *[PART_EFFECTS] * 3, st.sampled_from(["1d3", "2"]), SEQUENCES, ENDINGS),
    PART_COMMANDS,
)
def test_generated_actions_of_several_parts(pieces, commands):
    compare(PARTS.format(*pieces), f"odds {PART_QUESTIONS} after {commands}")
