"""Verdicts on underrated things, and advice that works when it is followed to the letter."""

import re

import pytest

from ccdsl.balance.judging import judge
from ccdsl.balance.standings import proportion
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

KING = """creature Mine:
  side: monsters
  level: 1
  max_hp: 90
  one_handed: 30
  weapons: ["Iron Shortsword"]
"""
RING = """item Mine:
  modify aim by me: bonus += 20
  modify save by me: bonus += 20
  modify feat by me: bonus += 20
"""
GLUTTON = """weapon Mine like "Iron Shortsword":
  state kills = 0
  on damage when target.out: kills += 1
  modify damage: amount += kills
"""


@pytest.fixture
def verdict_on(tmp_path):
    def verdict(text, game="caverns", advise=False):
        (tmp_path / "mine.ccd").write_text(f"use {game}\n{text}")
        return judge(Sources().plus(Request.from_argument(tmp_path / "mine.ccd")), "Mine", advise)

    return verdict


def test_a_creature_like_those_rated_well_above_it_is_given_their_rating(verdict_on):
    verdict = verdict_on(KING, advise=True)
    assert verdict.word == "strong"
    assert verdict.sentence.endswith("(level 4); give it that level.")
    assert verdict_on(KING.replace("level: 1", "level: 4")).word == "in line"


def test_a_rating_that_would_strengthen_the_creature_is_not_suggested(verdict_on):
    verdict = verdict_on(KING.replace("90", "level * level * 90"), advise=True)
    assert verdict.word == "strong"
    assert "give it that" not in verdict.sentence


@pytest.mark.parametrize(
    "copy",
    [
        'creature Mine like "Quarry Troll"',
        "creature Mine like Ulgar",
        'item Mine like "Hawk\'s Eye Charm"',
    ],
)
def test_a_copy_of_the_best_of_its_rating_is_in_line(verdict_on, copy):
    assert verdict_on(f"{copy}\n").word == "in line"


@pytest.mark.parametrize(("game", "event"), [("caverns", "aim"), ("fifth", "attack")])
@pytest.mark.parametrize(("bonus", "word"), [(3, "in line"), (20, "strong")])
def test_a_great_bonus_to_hit_counts_in_full(verdict_on, game, event, bonus, word):
    assert verdict_on(f"item Mine:\n  modify {event} by me: bonus += {bonus}\n", game).word == word


def test_advice_names_every_place_to_change(verdict_on):
    verdict = verdict_on(RING, advise=True)
    new = verdict.remedy.new
    assert verdict.advice == f"change every 20 to {new} in its rules (lines 3, 4 and 5)"
    assert verdict.to_json()["change"]["lines"] == [3, 4, 5]
    assert not verdict_on(RING.replace("20", new)).outliers


def test_the_limit_for_a_growing_state_works(verdict_on):
    [bound] = re.findall("add `(.*)` to line 3", verdict_on(GLUTTON, advise=True).advice)
    assert verdict_on(GLUTTON.replace("kills = 0", f"kills = 0{bound}")).word == "in line"


@pytest.mark.parametrize(
    ("ratio", "is_exact", "words"),
    [
        (1896.5, False, "over 20 times"),
        (12.34, False, "about 12 times"),
        (1896.6, True, "1897 times"),
        (2.24, True, "2.2 times"),
        (0.4, False, "about 40%"),
        (0.0005, False, "under 5%"),
    ],
)
def test_ratios_are_worded_plainly(ratio, is_exact, words):
    assert proportion(ratio, is_exact) == words


@pytest.mark.parametrize(("level", "word"), [(1, "strong"), (4, "in line"), (6, "in line")])
def test_a_higher_rating_does_not_make_a_thing_too_strong(verdict_on, level, word):
    spell = f"spell Mine:\n  level: {level}\n  casters: [Wizard]\n  damage: 6d8\n"
    assert verdict_on(spell, "castles").word == word


def test_a_figure_is_found_that_is_far_below_the_one_written(verdict_on):
    cure = 'spell Mine like "Cure Light Wounds":\n  healing: 10d8\n'
    assert verdict_on(cure, "castles", advise=True).remedy.new == "1d8"


def test_a_plain_copy_is_in_line_though_a_rule_of_the_original_never_fires(verdict_on):
    assert (
        verdict_on('class Mine like Fighter:\n  text: "A soldier."\n', "castles").word == "in line"
    )
    assert verdict_on("class Mine like Fighter:\n  hit_die: 8\n", "castles").word == "not judged"
