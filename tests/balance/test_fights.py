"""Things are judged by what they do to fights."""

import pytest

import ccdsl
from ccdsl.balance.fighting import Ring
from ccdsl.balance.judging import balance, judge
from ccdsl.balance.report import balance_lines
from ccdsl.balance.tuning import tune_figure
from ccdsl.packs.loading import Sources
from ccdsl.packs.locating import Request

BROKEN = """
spell Daze:
  school: conjuration
  ds: 20
  ap: 1
  needs_target: yes
  always_hostile: yes
  on effect: give Stunned to target
item Ring:
  modify me:
    strength += 20
    agility += 20
    endurance += 20
    one_handed += 20
weapon Reaper like "Iron Shortsword":
  state kills = 0
  on damage when target.out: kills += 1
  modify damage: amount += kills
"""


def sources(path):
    return Sources().plus(Request.from_argument(path))


def test_broken_things_are_caught_and_their_verdicts_come_first(pack):
    report = balance(pack(BROKEN))
    data = report.to_json()
    caught = {each["thing"] for trial in data["trials"] for each in trial["outliers"]}
    assert caught == {"Daze", "Ring", "Reaper"}
    daze, ring, reaper = report.verdicts
    assert (daze.remedy.field, ring.remedy.old) == ("ap", "20")
    assert int(ring.remedy.new) < 20
    assert "`kills` only ever grows" in reaper.sentence
    assert balance_lines(report)[0].startswith("Daze is too strong")


@pytest.mark.parametrize(
    ("game", "originals"),
    [
        ("caverns", ["spell Bind", 'weapon "Reforged Claymore"', "class Berserker"]),
        ("castles", ["spell Fireball", 'armour "Full Plate"', "monster Ogre"]),
        ("caves", ['creature "Cave Bear"']),
    ],
)
def test_copies_of_the_games_own_are_not_caught(pack, game, originals):
    pairs = (each.split(" ", 1) for each in originals)
    copies = "".join(f"{kind} Copy{n} like {name}\n" for n, (kind, name) in enumerate(pairs))
    verdicts = balance(pack(copies, game)).verdicts
    assert [each.outliers for each in verdicts] == [[]] * len(originals)
    assert all(each.matches for each in verdicts)


def test_a_monster_gets_a_challenge_rating(pack):
    verdict = judge(sources(pack("monster Hulk like Ogre:\n  cr: 1/4\n", "fifth")), "hulk")
    assert verdict.word == "strong"
    assert verdict.to_json()["most_like"]["rating"] == 2


def test_the_games_own_things_fight_only_once(pack, monkeypatch):
    judge(sources(pack("item Ring:\n  modify me: one_handed += 1\n")), "Ring")
    fought, score = [], Ring.score
    monkeypatch.setattr(Ring, "score", lambda ring, it: fought.append(it.name) or score(ring, it))
    verdict = judge(sources(pack("item Ring:\n  modify me: one_handed += 2\n")), "Ring")
    assert (verdict.word, set(fought)) == ("in line", {"Ring"})


def test_a_fight_takes_no_measures(pack):
    with pytest.raises(ccdsl.Error, match="A fight has no `measure` line"):
        balance(pack('trial item in "a raid":\n  measure "x": 1\n'))


DUEL = """
kind blade:
  edge: number
kind creature:
  blades: list of blade
  hp: number = 60
  define out = hp <= 0
  define health = hp
  define full_health = 60
action cut(target: creature, by doer: creature, with tool: blade):
  target.hp -= tool.edge
blade Blunt:
  edge: 2
blade Keen:
  edge: 12
trial blade in "a duel":
  add Hero: creature(side: us, blades: [subject])
  add Foe: creature(side: them, blades: [Blunt])
"""


@pytest.mark.parametrize(("edge", "word"), [(6, "in line"), (30, "strong")])
def test_a_thing_between_its_peers_is_in_line(tmp_path, pack, edge, word):
    (tmp_path / "duel.ccd").write_text(DUEL)
    path = pack(f"blade Mine like Blunt:\n  edge: {edge}\n", '"duel.ccd"')
    assert judge(sources(path), "Mine", advise=False).word == word


def test_a_figure_of_a_bundled_games_weapon_is_tuned(pack):
    path = pack('weapon Mine like "Iron Shortsword"\n')
    found = tune_figure(str(path), "Mine.damage", ["1d4 + 2", "9d6"], lambda *_: None)
    assert [each.verdict for each in found.stretches] == ["in line", "too strong"]


def test_the_strongest_peer_is_not_missed_among_many(tmp_path, pack):
    blunt = "".join(f"blade Blunt{n} like Blunt:\n  edge: 3\n" for n in range(7))
    (tmp_path / "duel.ccd").write_text(DUEL + blunt)
    path = pack("blade Mine like Blunt:\n  edge: 11\n", '"duel.ccd"')
    assert judge(sources(path), "Mine", advise=False).word == "in line"


@pytest.mark.parametrize("name", ["Sump Hydra", "Vault Vampire", "Crypt Lich"])
def test_a_monster_that_fights_alone_is_not_too_strong_beside_bands(pack, name):
    assert not judge(sources(pack("")), name, advise=False).extremes


@pytest.mark.parametrize(
    ("game", "thing"),
    [
        ("caverns", "condition Mine:\n  modify aim by me: bonus += 20"),
        ("castles", "condition Mine:\n  modify aim by me: bonus += 20"),
        ("castles", "spell Mine:\n  level: 1\n  casters: [Wizard]\n  gives: Dazed\n  turns: 10"),
        ("caves", "item Mine:\n  modify me: armour += 20"),
    ],
)
def test_what_an_even_skirmish_would_hide_is_caught(pack, game, thing):
    assert judge(sources(pack(f"{thing}\n", game)), "Mine", advise=False).word == "strong"


def test_one_of_the_games_own_is_never_caught_but_is_said_to_stand_out():
    data = balance("caverns", only="Ulgar").to_json()
    [verdict] = data["verdicts"]
    assert (verdict["verdict"], verdict["outliers"]) == ("in line", [])
    assert "though it is about" in verdict["sentence"]
    assert not any(trial["outliers"] for trial in data["trials"])


def test_the_peer_that_shows_a_thing_in_line_is_listed(tmp_path, pack):
    near = "".join(f"blade Mine{n} like Blunt:\n  edge: 3\n" for n in range(7))
    (tmp_path / "duel.ccd").write_text(DUEL.replace("edge: 12", "edge: 60") + near)
    path = pack("blade Mine like Blunt:\n  edge: 6\n", '"duel.ccd"')
    [match] = judge(sources(path), "Mine", advise=False).matches
    assert [each.name for each in match.ranking[:2]] == ["Keen", "Mine"]


def test_a_stun_that_leaves_its_side_almost_unhurt_is_caught_despite_the_margin(pack):
    daze = BROKEN.partition("item Ring")[0].replace("ds: 20", "ds: 30")
    assert balance(pack(daze)).verdicts[0].word == "strong"


@pytest.mark.parametrize(
    ("game", "original", "condition"),
    [
        ("caverns", '"Iron Shortsword"', "Stunned"),
        ("castles", "Longsword", "Held"),
        ("fifth", "Longsword", "Paralyzed"),
    ],
)
def test_a_weapon_whose_every_hit_costs_a_turn_is_caught(pack, game, original, condition):
    numb = f"weapon Numb like {original}:\n  on hit: give {condition} to target for 1 turns\n"
    assert balance(pack(numb, game)).verdicts[0].word == "strong"


@pytest.mark.parametrize("game", ["caverns", "caves", "castles", "darkenfold", "fifth"])
def test_a_condition_that_deals_great_damage_is_caught(pack, game):
    path = pack("condition Doom:\n  at start of my turn: damage 30 to me\n", game)
    assert judge(sources(path), "Doom", advise=False).word == "strong"


def test_a_slight_harm_is_judged_on_a_foe_and_is_not_too_weak(pack):
    path = pack("condition Itch:\n  at start of my turn: damage 1 to me\n", "caves")
    verdict = judge(sources(path), "Itch", advise=False)
    assert verdict.word == "in line"
    assert verdict.matches[-1].trial.fight == "a fight with a cursed brute"


@pytest.mark.parametrize(
    "rule",
    ["modify me: armour += 20", "modify damage to me: amount *= 10", "modify me: armour -= 20"],
)
def test_a_condition_that_decides_a_fight_in_caves_is_caught(pack, rule):
    path = pack(f"condition Mine:\n  {rule}\n", "caves")
    assert judge(sources(path), "Mine", advise=False).word == "strong"


def test_tuning_a_figure_that_is_not_there_names_those_that_are(pack):
    with pytest.raises(ccdsl.Error, match="Daze has no `cost`") as caught:
        tune_figure(str(pack(BROKEN)), "Daze.cost", [1, 2], lambda *_: None)
    assert "`ap`" in caught.value.diagnostics[0].hint


def test_a_ring_is_tried_on_top_of_armour_and_not_beside_potions(pack):
    report = balance(pack("item Band:\n  modify me: ac += 6\n", "fifth"))
    assert report.verdicts[0].word == "strong"
    assert "Potion" not in str(report)
