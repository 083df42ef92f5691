"""What people write first, and the words that should lead them to what works."""

import pytest
from syntax.trees import commands, pack, sketch

import ccdsl
from ccdsl.errors import Error
from ccdsl.syntax import parse_pack, text_source

NAMES = ["Ana", "Old Owl", "Lamp", "rest", "deal", "damage", "attack", "test"]

STEPS = [
    ("in 3 rounds: stop", "Write `after 3 rounds:`"),
    ("at end of 3 rounds: stop", "Write `after 3 rounds:`"),
    ("at the start of 1d4 turns: stop", "Write `after 1d4 turns:`"),
    ("deal 2 hit points to Ana", "Write `deal 2 to Ana`"),
    ("deal 2d6 fire damage to Ana", "Leave out `damage`"),
    ("Ana takes double damage", "`modify EVENT to me: amount *= 2`"),
    ("Ana takes 5 damage", "`EVENT 2 to Ana`"),
    ("Ana is stunned", "`give Stunned to Ana`"),
    ("Ana is not stunned", "`take Stunned from Ana`"),
    ("give Ana 100 xp", "`set Ana.xp += 100`"),
    (
        "all heroes.xp += 1",
        "`for each one in creatures where it.side == heroes: set one.xp += 1`",
    ),
    ("all enemies.hp = 1", "`for each one in enemies: set one.hp = 1`"),
    ("let a = lowest allies where it.hp > 0 by hp", "`lowest (allies where it.hp > 0) by hp`"),
    ("let a = shuffle 1..10", "random(LIST)"),
    ("attack random enemies", "random(LIST)"),
    ("if any allies where it.hp > 0: stop", "write `count ("),
    ("let a = sort allies by hp", "`sorted(LIST"),
    ("let a = Ana.hp mod 2", "`Ana.hp - Ana.hp / 2 * 2`"),
    ("let a = Ana.hp % 2", "`Ana.hp - Ana.hp / 2 * 2`"),
    ("let a = 50% of 8", "no percentages"),
    ("let d6 = 2", "`d6` reads as dice"),
    ("let a = (n)d6cs>=tn", "`count (pool.faces where it >= tn)`"),
    ("wait 4 months", "days or weeks"),
    ("give Lamp to Ana for 2 years", "days or weeks"),
    ("say 1, 2", "put them in text"),
    ("reslt total = 3", "Did you mean `result`?"),
]


def said_in_pack(text):
    (found,) = parse_pack(text_source("test.ccd", f"{text}\n"))[1]
    return f"{found.message} {found.hint}"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        *STEPS,
        ("rest 8 hours", "Write `rest 8`"),
        ("rest 8 hours by all heroes", "Write `rest 8 by all heroes`"),
        ("odds attack old owl", "`odds VALUE after attack old owl`"),
        ("test 3 by Ana choosing push as t", "Put `as t` before `choosing`"),
        ("print Ana.hp, Ana.ap", "put them in text"),
        ("state deck = 1..10", "`shared state`"),
    ],
)
def test_in_a_command(line, advice):
    with pytest.raises(Error) as caught:
        commands(line, NAMES)
    (found,) = caught.value.diagnostics
    assert advice in f"{found.message} {found.hint}"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        *STEPS,
        ("heal me 5", "Write `heal 5 to me`"),
        ("heal target 1d6 + 1", "Write `heal 1d6 + 1 to target`"),
        ("rest 8 hours", "Leave it out"),
        ("me.max hp += 1", "`max_hp`"),
    ],
)
def test_in_a_rule(line, advice):
    assert advice in said_in_pack(f"lamp X:\n  on flicker:\n    {line}")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("lamp X:\n  when I am hit: stop", "Write `on hit me:`"),
        ("lamp X:\n  on I am hit: stop", "Write `on hit me:`"),
        ("lamp X:\n  whenever I hit: stop", "Write `on hit by me:`"),
        ("lamp X:\n  me takes double damage", "amount *= 2"),
        ("lamp X:\n  after 3 rounds: stop", "inside the rule that starts the wait"),
        ("lamp X:\n  d6: 3", "`d6` reads as dice"),
        ("action d(target: creature): stop", "`d` reads as dice"),
        ("define d1 = 2", "`d1` reads as dice"),
        ("state deck = 1..10", "`shared state`"),
    ],
)
def test_in_a_declaration(text, advice):
    assert advice in said_in_pack(text)


def test_a_rule_can_put_a_block_off():
    (lamp,) = pack("lamp X:\n  on flicker:\n    after 3 rounds: end this")
    assert "At(Duration(3, round), [End(this)])" in sketch(lamp)


def test_a_word_that_a_pack_declares_is_not_called_foreign():
    with pytest.raises(Error) as caught:
        commands("print random 3 4 +", ["random"])
    assert "not a word of this language" not in str(caught.value)


def test_a_modifier_after_a_space_is_not_taken_for_a_label():
    with pytest.raises(ccdsl.Error, match="Leave out the space: `4d6kh3`"):
        ccdsl.roll("4d6 kh3")


def test_only_a_command_can_set_a_field_of_a_group():
    advice = "`for each one in creatures where it.side == heroes: set one.xp += 1`"
    assert advice in said_in_pack("lamp X:\n  on flicker:\n    set all heroes.xp += 1")
    assert len(commands("set all heroes.xp += 1", NAMES)) == 1
