"""Who a thing is set beside: heroes and monsters, summons, and those rated lower or higher."""

import pytest

from ccdsl.balance.fighting import Fighter, Ring
from ccdsl.balance.judging import judge
from ccdsl.balance.tuning import tune_figure
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request
from ccdsl.table.sizing.sizing import tune
from ccdsl.table.sizing.variable import Variable

DAZE = """spell Mine:
  school: augmentation
  ds: 50
  ap: 1
  needs_target: yes
  on effect: give Stunned to target
"""


def verdict_on(path, advise=False):
    return judge(Sources().plus(Request.from_argument(path)), "Mine", advise)


def test_a_hero_is_no_peer_for_a_monster(pack):
    verdict = verdict_on(pack('creature Mine like "Tunnel Imp":\n  max_hp: 150'))
    assert verdict.word == "strong"
    assert "Ulgar" not in {peer.name for peer in verdict.matches[0].peers}


def test_a_copy_of_a_harmless_creature_is_in_line(pack):
    assert verdict_on(pack('creature Mine like "Straw Dummy"')).word == "in line"


def test_a_hero_far_below_the_games_own_is_not_judged(pack):
    path = pack("creature Mine like Pip:\n  level: 1\n  max_hp: 200", "fifth")
    assert verdict_on(path).word == "not judged"


def calling(game, rating, creature):
    if game == "castles":
        lines = f"level: {rating}\n  casters: [Druid]\n  rounds_per_level: 1\n  summons: {creature}"
    else:
        cost = f"level: {rating}" if game == "fifth" else f"ds: {rating}\n  ap: 3"
        lines = f"school: conjuration\n  {cost}\n  on effect: summon {creature} for 5 rounds"
    return f"spell Mine:\n  {lines}"


@pytest.mark.parametrize(
    ("game", "rating", "creature", "word"),
    [
        ("castles", 1, '"Hill Giant"', "strong"),
        ("castles", 1, "Troll", "strong"),
        ("castles", 1, "Wolf", "in line"),
        ("fifth", 1, "Ogre", "strong"),
        ("fifth", 1, "Wolf", "in line"),
        ("caverns", 55, '"Grave Wight"', "strong"),
        ("caverns", 55, '"Tunnel Imp"', "in line"),
    ],
)
def test_a_spell_is_judged_by_what_it_summons(pack, game, rating, creature, word):
    assert verdict_on(pack(calling(game, rating, creature), game)).word == word


@pytest.mark.parametrize(("number", "word"), [("8", "strong"), ("1d3", "in line")])
def test_the_number_summoned_counts(pack, number, word):
    spell = f'spell Mine like "Summon Wolves":\n  number_summoned: {number}'
    assert verdict_on(pack(spell, "darkenfold")).word == word


def test_a_fight_that_refuses_a_thing_is_left_out(pack):
    fights = [it.trial.fight for it in verdict_on(pack("spell Mine like Firebolt")).matches]
    assert fights == ["a skirmish", "a fight with one brute"]


def test_a_dearer_thing_is_no_worse_and_a_far_dearer_peer_is_no_excuse(pack):
    steps = []
    found = tune_figure(str(pack(DAZE)), "Mine.ds", range(40, 81, 5), lambda *at: steps.append(at))
    assert [(it.low, it.high, it.verdict) for it in found.stretches] == [
        (40, 65, "too strong"),
        (70, 80, "in line"),
    ]
    assert all(done < total for done, total in steps[:-1])
    assert steps[-1] == (len(steps), len(steps))


def test_a_peer_rated_well_below_is_a_precedent(pack):
    for ds in (40, 55, 65):
        assert verdict_on(pack(f"spell Mine like Fireball:\n  ds: {ds}")).word != "strong"


def test_a_lead_within_the_margin_is_not_called_in_line(pack, monkeypatch):
    def score(ring, shape):
        strength, margin = (3, 9) if shape.name == "Mine" else (1, 0.1)
        return Fighter(shape.name, ring.rating(shape), strength, margin), set()

    monkeypatch.setattr(Ring, "score", score)
    monkeypatch.setattr("ccdsl.cache.cached", lambda _, __, make, *___: make())
    verdict = verdict_on(pack(DAZE))
    assert verdict.word == "not judged"
    assert "vary too much to be sure that it is about 3 times" in verdict.sentence


def test_tuning_a_fight_tells_how_far_it_has_come(tmp_path):
    script, steps = tmp_path / "imps.play", []
    script.write_text('use caverns\nlet imps = 1\nadd Hildreth\nadd (imps) "Tunnel Imp"\n')
    tune(script, Variable("imps", range(1, 5)), 0.5, 150, 1, 1, lambda *at: steps.append(at))
    shares = [done / total for done, total in steps]
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] < 1
