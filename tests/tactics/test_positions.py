"""The default tactics in games that track where people stand, which no bundled game does."""

import pytest

import ccdsl

COMMON = """
kind weapon:
  damage: dice = 1d6
  shoots: yes/no = no
weapon Sword:
  damage: 1d6 + 2
weapon Bow:
  shoots: yes

kind creature:
  max_hp: number = 20
  hp: number = max_hp, at least 0
  weapons: list of weapon
  state blows = 1 resets at start of my turn
  state steps = 1 resets at start of my turn
  define out = hp <= 0
  define health = hp
  define full_health = max_hp

action strike(target: creature, by doer: creature, with tool: weapon):
  require doer.blows > 0 else "{doer} has struck already"
  require tool.shoots or doer.reaches(target) else "{target} is out of reach"
  doer.blows -= 1
  if 1d20 > 6: target.hp -= tool.damage

event step(by doer: creature):
  require doer.steps > 0 else "{doer} has moved already"
  doer.steps -= 1
"""

RANKS = """
kind creature:
  behind: yes/no = no
  define screened = behind and count (allies where not (it.out or it.behind)) > 0
  define reaches(foe: creature) = not (screened or foe.screened)

action fall_back(by doer: creature):
  require not doer.behind else "{doer} is at the back already"
  step by doer
  doer.behind = yes

action advance(by doer: creature):
  require doer.behind else "{doer} is in front already"
  step by doer
  doer.behind = no
"""

DISTANCE = """
kind creature:
  place: number = 0, at least 0, at most 9
  speed: number = 1
  define reaches(foe: creature) = abs(place - foe.place) <= 1

action approach(foe: creature, by doer: creature):
  step by doer
  let gap = foe.place - doer.place
  doer.place += min(max(gap, -doer.speed), doer.speed)

action retreat(foe: creature, by doer: creature):
  step by doer
  doer.place += doer.speed if doer.place >= foe.place else -doer.speed
"""


BOWSHOT = 'rule Range: forbid strike when abs(doer.place - target.place) > 8: "Too far"\n'
NOT_FRIENDS = 'rule Loyalty: forbid strike when target.side == doer.side: "That is a friend"'


@pytest.fixture(params=["", NOT_FRIENDS], ids=["anyone", "foes only"])
def table(tmp_path, request):
    def start(rules, *creatures):
        (tmp_path / "game.ccd").write_text(COMMON + rules + request.param)
        table = ccdsl.Table(str(tmp_path / "game.ccd"), seed=1)
        for each in creatures:
            table.run(f"add {each}")
        table.run("start")
        return table

    return start


def one(name, side, weapon, more=""):
    return f"{name}: creature(side: {side}, max_hp: 60, weapons: [{weapon}], {more})"


def play(table, turns):
    for _ in range(turns):
        table.run("auto")


def test_an_archer_gets_behind_the_line_and_stays_there(table):
    archer = "Ana: creature(side: us, weapons: [Bow])"
    game = table(RANKS, archer, one("Bo", "us", "Sword"), one("Foe", "them", "Sword"))
    for _ in range(4):
        play(game, 3)
        game.run("expect Ana.behind and not Bo.behind and Ana.hp == 20")
    game.run("expect Foe.hp < 45 and Bo.hp < 60")


def test_a_swordsman_at_the_back_steps_up(table):
    game = table(
        RANKS,
        one("Ana", "us", "Sword", "behind: yes"),
        one("Bo", "us", "Sword"),
        one("Foe", "them", "Sword"),
    )
    for _ in range(3):
        play(game, 3)
        game.run("expect not Ana.behind")


def test_the_back_rank_is_attacked_once_the_front_has_fallen(table):
    game = table(
        RANKS,
        one("Foe", "them", "Sword"),
        one("Ana", "us", "Bow", "behind: yes"),
        "Bo: creature(side: us, max_hp: 1, weapons: [Sword])",
    )
    play(game, 15)
    game.run("expect Bo.out and Ana.hp < 60")


def test_a_swordsman_crosses_the_field(table):
    game = table(DISTANCE, one("Ana", "us", "Sword"), one("Foe", "them", "", "place: 7, speed: 0"))
    play(game, 22)
    game.run("expect Foe.hp < 60 and Ana.place >= 6")


def test_an_archer_keeps_ahead_of_a_swordsman(table):
    game = table(DISTANCE, one("Ana", "us", "Bow", "place: 2"), one("Foe", "them", "Sword"))
    play(game, 12)
    game.run("expect Ana.hp == 60 and Foe.hp < 60 and Foe.place >= 5")


def test_a_simulated_archer_does_better_for_being_faster(tmp_path):
    (tmp_path / "game.ccd").write_text(COMMON + DISTANCE)

    def wins(speed):
        ana = f"add Ana: creature(side: us, weapons: [Bow], place: 2, speed: {speed})"
        lines = 'use "game.ccd"', ana, "add Foe: creature(side: them, weapons: [Sword])"
        (tmp_path / "fight.play").write_text("\n".join(lines))
        return ccdsl.simulate(tmp_path / "fight.play", 20, seed=1, jobs=1).wins["us"]

    assert wins(0) < 10
    assert wins(1) > 16


def test_an_archer_lets_a_faster_swordsman_come_and_then_backs_away(table):
    field = DISTANCE.replace(", at least 0, at most 9", "") + BOWSHOT
    game = table(field, one("Ana", "us", "Bow"), one("Foe", "them", "Sword", "place: 13, speed: 3"))
    places = []
    for _ in range(4):
        play(game, 2)
        places.append(game.value("Ana.place"))
    assert places == [0, 0, -1, -2]


def test_an_archer_goes_after_a_foe_who_will_not_come(table):
    field = DISTANCE + BOWSHOT
    game = table(field, one("Ana", "us", "Bow"), one("Foe", "them", "Sword", "place: 9"))
    game.run("tactics for Foe: stop")
    play(game, 12)
    game.run("expect Foe.hp < 60")
