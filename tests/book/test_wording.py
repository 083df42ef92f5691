"""Each construct of the language, and the English that it is given."""

import pytest

from ccdsl.book.entries import entries_of
from ccdsl.book.sentences import flattened
from ccdsl.compile.program import checked
from ccdsl.errors import Source
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request, pack_names


def worded(*lines):
    text = "condition Dizzy\ncreature Owl\nlamp Test:\n  glow: 1\n"
    text += "".join(f"  {line}\n" for line in lines)
    sources = Sources().plus(Request.from_argument("village"), Source("test", text))
    rules = entries_of(checked(sources))["thing lamp", "test"].parts.values()
    return [line for rule in rules for line in flattened(rule.steps)]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("on juggle", "After any juggle with this lamp"),
        ("before juggle by me", "Before any juggle by you"),
        ("instead of juggle by anyone", "Instead of any juggle by anyone"),
        ("on juggle by me with lamp", "After any juggle by you with a lamp"),
        ("on juggle by me with Candle", "After any juggle by you with Candle"),
        ("on give Dizzy to me", "Whenever Dizzy is given to you"),
        (
            "on juggle when balls > 2",
            "After any juggle with this lamp, if the balls is more than 2",
        ),
        (
            "on juggle once per round last",
            "After any juggle with this lamp (once per round, after other rules)",
        ),
        ("on change of me.luck", "When your luck changes"),
        ("on change of me.asleep", "When you start or stop being asleep"),
        ("at start of my turn", "At the start of your turn"),
        ("at end of round", "At the end of each round"),
        ("at every 2 hours", "Every 2 hours"),
        ("at every day", "Every day"),
    ],
)
def test_headers(header, words):
    assert worded(f"{header}: me.coins += 1") == [f"{words}: add 1 to your coins."]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("me.luck -= 1d4 + 1", "subtract 1d4 + 1 from your luck"),
        ("me.luck /= 2 rounded up", "divide your luck by 2 rounded up"),
        ("me.luck = me.luck * 1.50", "set your luck to your luck × 1.5"),
        ("me.luck *= 1 * 3", "multiply your luck by 1 × 3"),
        ("me.luck = (glow + 1) * 2", "set your luck to (glow + 1) × 2"),
        ("me.luck = glow - (2 - 1)", "set your luck to glow - (2 - 1)"),
        ("me.luck = max(glow, 2) + 1", "set your luck to (the higher of glow and 2) + 1"),
        ("me.luck = (glow)d6", "set your luck to (glow)d6"),
        ("me.luck = 4d6kh3", "set your luck to 4d6, keeping the highest 3"),
        (
            "me.luck = (me.luck)d6cs>=5",
            "set your luck to (your luck)d6, counting the dice that show 5 or more",
        ),
        (
            "me.luck = juggle.roll.natural",
            "set your luck to the natural result of the juggle's roll",
        ),
        ("me.luck = 1 if me.asleep else 2", "set your luck to 1 if you are asleep, otherwise 2"),
        (
            "me.luck = count (allies where it.coins > 0)",
            "set your luck to the number of (allies where its coins is more than 0)",
        ),
        ("me.luck = sum me.lamps by glow", "set your luck to the sum of glow over your lamps"),
        ("give Dizzy to me for 2 rounds", "you gain Dizzy for 2 rounds"),
        (
            "give Dizzy to juggler until end of juggler's next turn",
            "the juggler gains Dizzy until the end of the juggler's next turn",
        ),
        ("give Dizzy to me while me.asleep", "you gain Dizzy for as long as you are asleep"),
        ("take Candle from me", "you lose Candle"),
        ("end this", "this lamp is removed"),
        ("summon Owl for 1 hour", "summon Owl for 1 hour"),
        ("summon 2 Owl", "summon 2 Owl"),
        ("reroll lowest of roll", "reroll the lowest die of the roll"),
        ("choose friend from allies", "choose friend from allies"),
        (
            "offer flourish: me.luck += 1",
            "you may declare “flourish”; if you do, add 1 to your luck",
        ),
        ('require me has Candle else "No"', "this is allowed only if you have Candle"),
        ('say "{me} bows"', "announce “[your name] bows”"),
    ],
)
def test_statements(statement, words):
    assert worded(f"on juggle: {statement}") == [f"After any juggle with this lamp: {words}."]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("not glow < 2", "glow is at least 2"),
        ("not me.asleep", "you are not asleep"),
        ("not me has Candle", "you do not have Candle"),
        ("juggler not in allies", "the juggler is not among allies"),
        ("me.asleep or glow > 1 and glow < 5", "you are asleep or (glow is more than 1 and glow"),
        ("not (me.asleep or glow == 1)", "not (you are asleep or glow is 1)"),
        ("tool != none", "there is a tool"),
        ("not juggle.tool != none", "the juggle has no tool"),
        ("tint != green", "tint is not green"),
    ],
)
def test_conditions(condition, words):
    [line] = worded(f'forbid juggle when {condition}: "No"')
    assert line.startswith(f"No juggle with this lamp is allowed if {words}")


def test_each_otherwise_stays_with_its_own_condition():
    assert worded(
        "on juggle:",
        "  if glow > 1:",
        "    if me.asleep: me.luck += 1",
        "  else: me.luck -= 1",
    ) == [
        "After any juggle with this lamp:",
        "  If glow is more than 1:",
        "    If you are asleep, add 1 to your luck.",
        "  Otherwise, subtract 1 from your luck.",
    ]


def test_narration_is_left_out_unless_it_is_the_result():
    assert worded(
        "on juggle:",
        "  me.luck += 1",
        '  say "Lucky!"',
        '  say "Found {1d6} pins"',
        '  if roll == 1: say "The lamp cracks"',
    ) == [
        "After any juggle with this lamp:",
        "  Add 1 to your luck.",
        "  Announce “Found 1d6 pins”.",
        "  If the roll is 1, announce “The lamp cracks”.",
    ]


def test_a_field_picked_in_play_is_not_given_the_name_of_one_it_might_be():
    text = """
enum knack: luck, coins
rule "Pick":
  on juggle:
    choose best from catalog knack
    juggler[best] += 1
"""
    sources = Sources().plus(Request.from_argument("village"), Source("test", text))
    steps = entries_of(checked(sources))["rule", "pick"].steps
    assert list(flattened(steps))[-1] == "  Add 1 to the juggler's value for best."


def test_old_and_new_are_named_after_the_field_that_changed():
    assert worded("on change of me.luck when new > old: me.coins += 1") == [
        "When your luck changes, if the new luck is more than the old luck: add 1 to your coins."
    ]
    [line] = worded("on change of anyone.asleep when old: me.coins += 1")
    assert line.startswith("When anyone starts or stops being asleep, if it is not asleep:")


def test_whoever_is_acted_on_is_not_confused_with_the_amount():
    text = """
event jostle(victim: creature, by rowdy: creature):
  result spent = 2
event fine(amount: number, to payer: creature)
condition Prickly:
  on jostle me: fine spent to rowdy
"""
    sources = Sources().plus(Request.from_argument("village"), Source("test", text))
    rules = entries_of(checked(sources))["thing condition", "prickly"].parts.values()
    assert [line for rule in rules for line in flattened(rule.steps)] == [
        "After any jostle where you are the victim: fine (the amount spent) to the rowdy."
    ]


def test_every_bundled_rule_has_words():
    for pack in pack_names():
        entries = entries_of(checked(Sources().plus(Request.from_argument(pack)))).values()
        rules = [e for top in entries for e in (top, *top.parts.values()) if e.form == "rule"]
        assert rules and all(rule.steps or rule.is_passage for rule in rules), pack


def test_a_length_of_time_that_an_option_sets_names_the_option():
    text = Source("test", "option beat = 6\nround length: beat seconds\n")
    entries = entries_of(checked(Sources().plus(Request.from_argument("village"), text)))
    steps = [str(step).lower() for entry in entries.values() for step in entry.steps]
    assert any("a round takes as many seconds as this table's beat" in step for step in steps)
