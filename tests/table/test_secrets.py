"""Secrets, and the players' view of a game."""

import json
import re
import shutil
from pathlib import Path

import pytest

import ccdsl
from ccdsl.engine.actions.secrecy import is_secret

# Nothing here is written with the players' view in mind.
MARSH = """
option players_side = "heroes"
kind charm
kind creature:
  vigour: number = 50
  guard: number = 10
  venom: number = 0
  charms: list of charm
  define health = vigour
  define full_health = 50
  define cunning = 1

creature Hero:
  side: heroes
creature Toad:
  side: monsters
  guard: 771
  venom: 772
  vigour: 48
  define cunning = 773
  on poke me: resist by poker against venom
  on prod me: say "{me} croaks, and it carries 774 yards."
  modify sneak me: noise += 775
creature Wisp:
  secret: yes
  side: monsters
charm Pebble
charm "Cursed Ring":
  secret: yes
  on wave: say "Something stirs."

action poke(target: creature, by poker: creature):
  state goal = target.guard
  say "{poker} pokes {target}: {1 + 1} against {goal}, a nudge."
action prod(target: creature, by poker: creature)
action resist(by victim: creature, against level: number):
  say "{victim} resists (needing {level})."
action sneak(target: creature):
  state noise = 0
  say "A twig snaps, for {noise} noise."
action size(target: creature):
  let twice = target.guard * 2
  let words = "guard {twice}"
  say "{target} looks wary; {words}. Cunning: {target.cunning}."
  for each figure in [target.venom]: say "Venom is {figure}."
  after 1 minute: say "It was {twice}."
action survey:
  say "The marsh is still, with {sum creatures by guard} guard in all."
action wave(by waver: creature):
  say "A hand waves."
  say "It was noticed." secretly
event hurt(amount: number, to target: creature):
  say "{target} takes {amount} damage and has {target.vigour - amount} left"
  target.vigour -= amount
"""


@pytest.fixture
def pack(tmp_path):
    (path := tmp_path / "marsh.ccd").write_text(MARSH)
    return path


@pytest.fixture
def table(pack):
    table = ccdsl.Table(pack, seed=1)
    table.run("add Ana: Hero\nadd Toad")
    return table


def told(table, text):
    return table.run(text).lines_for_players


def whole_view(table):
    shown = told(table, "show for players")
    return json.dumps([table.state(players=True), table.log_for_players(), shown])


@pytest.mark.parametrize(
    ("command", "lines"),
    [
        ("hurt 4 to Toad", ["Toad takes 4 damage"]),
        ("hurt 4 to Ana", ["Ana takes 4 damage and has 46 left"]),
        ("poke Toad by Ana", ["Ana pokes Toad: 2, a nudge.", "Ana resists."]),
        ("poke Ana by Toad", ["Toad pokes Ana: 2 against 10, a nudge."]),
        ("prod Toad by Ana", ["Toad croaks."]),
        ("sneak Toad", ["A twig snaps."]),
        ("sneak Ana", ["A twig snaps, for 0 noise."]),
        ("size Toad\nwait 1 minute", ["Toad looks wary.", "Time passes: 1 minute"]),
        ("size Ana", ["Ana looks wary; guard 20. Cunning: 1.", "Venom is 0."]),
        ("survey", ["The marsh is still."]),
        ("set Toad.guard = 3\nset Ana.guard = 3", ["Ana: guard 10 -> 3"]),
        ("dice 4\nroll 1d6", ["1d6 (4) = 4"]),
        ("roll 1d6 + Toad.guard\nroll Toad.guard", []),
        ("note the Toad is a prince\nprint Toad.guard\nshow Toad\nwhy\nlog", []),
        ("give Pebble to Toad\ngive Pebble to Ana", ["Ana gains Pebble"]),
        ("secretly roll 1d6\nsecretly hurt 1 to Ana\nsecretly set Ana.guard = 1", []),
        ("for each one in [Ana]: secretly hurt 1 to one", []),
    ],
)
def test_what_the_players_are_told(table, command, lines):
    assert told(table, command) == lines


def test_the_gm_is_told_a_secret_command_in_full(table):
    assert table.run("secretly hurt 4 to Toad").lines == ["Toad takes 4 damage and has 44 left"]
    assert table.run("wave by Ana").lines[:2] == ["A hand waves.", "It was noticed."]
    assert table.run("secretly set Ana.guard = 1").lines == ["Ana: guard 10 -> 1"]


def test_an_events_text_define_keeps_the_sources_of_its_figures(table):
    table.run(
        "action spit(by spitter: creature):\n"
        '  define sum = "{spitter.venom} + {spitter.guard}"\n'
        '  say "{spitter} spits: {sum}."'
    )
    assert told(table, "spit by Toad") == ["Toad spits."]
    assert told(table, "spit by Ana") == ["Ana spits: 0 + 10."]


def test_the_state_has_one_side_in_full(table):
    creatures = table.state(players=True)["creatures"]
    assert creatures["Ana"] == table.state()["creatures"]["Ana"]
    outline = {"side": "monsters", "conditions": [], "health": "hurt", "out": False}
    assert creatures["Toad"] == outline


def test_secret_things_are_absent_until_revealed(table):
    table.run('add Wisp\ngive "Cursed Ring" to Ana\nstart\nwave by Wisp\nnext\nnext')
    for word in ("Wisp", "Ring", "waves", "stirs"):
        assert word not in whole_view(table)
    assert told(table, "reveal Wisp") == ["Wisp is revealed"]
    table.run('reveal "Cursed Ring"')
    view = table.state(players=True)
    assert (view["active"], view["creatures"]["Ana"]["charms"]) == ("Wisp", ["Cursed Ring"])
    assert told(table, "wave by Ana") == ["A hand waves.", "Something stirs."]
    table.run("undo 3")
    assert "Wisp" not in whole_view(table)


def test_hide_takes_a_group_or_one_copy(table):
    table.run("give Pebble to Ana\ngive Pebble to Ana\nhide Ana.charms.first\nhide all monsters")
    creatures = table.state(players=True)["creatures"]
    assert (list(creatures), creatures["Ana"]["charms"]) == (["Ana"], ["Pebble"])


def test_one_copy_can_be_secret_from_the_start(table):
    assert told(table, "add 2 Toad(secret: yes)\ngive Pebble(secret: yes) to Ana") == []
    assert list(table.state(players=True)["creatures"]) == ["Ana", "Toad"]


def test_nobody_is_a_player_until_the_game_says_who_is():
    table = ccdsl.Table()
    table.run("change kind creature:\n  luck: number = 7\nadd Bo: creature")
    assert "luck" not in whole_view(table)
    assert "players_side" in table.run("show for players").lines[-1]


def test_a_secret_name_within_a_known_one_hides_nothing(table):
    assert told(table, 'add "Wisp Hunter": Hero') == ["Wisp Hunter joins"]


def test_a_whole_pack_can_be_secret(pack):
    crypt = pack.with_name("crypt.ccd")
    crypt.write_text(
        "use marsh\nsecret: yes\ncreature Ghoul\ncharm Bone:\n  secret: no\n"
        'rule Dread:\n  on wave: say "It grows cold."\n'
    )
    table = ccdsl.Table(crypt)
    lines = told(table, "add Ana: Hero\nadd Ghoul\ngive Bone to Ana\nwave by Ana")
    assert lines == ["Ana joins", "Ana gains Bone", "A hand waves."]
    rules = table.game.ruleset
    secret = {shape.name for shape in rules.shapes.values() if rules.is_secret(shape)}
    assert secret == {"Ghoul", "Wisp", "Cursed Ring"}
    table.run("reveal Ghoul")
    assert not is_secret(table.game, table.game.present["ghoul"])


def test_a_pack_keeps_its_own_actions_of_these_names(table):
    table.run('action hide(by hider: creature): say "{hider} ducks"')
    table.run('action reveal(clue: number): say "Clue {clue}"')
    table.run('action secretly(who: creature): say "Psst, {who}"')
    lines = table.run("hide by Ana\nreveal 3\nsecretly Ana\nhide Toad").lines
    assert lines == ["Ana ducks", "Clue 3", "Psst, Ana", "Toad is hidden from the players"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("hide", "takes one creature or thing"),
        ("reveal 3", "is not a creature or a thing"),
        ("export night.play for players", "only for the GM"),
    ],
)
def test_mistakes(table, command, message):
    with pytest.raises(ccdsl.Error, match=message):
        table.run(command)


def test_the_view_survives_reopening_and_replay(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.run("save as night\nhurt 4 to Toad\nsecretly hurt 1 to Ana\nnote a prince\nhide Toad")
    before = whole_view(table)
    table.close()
    with ccdsl.Table(save="night.ccsave") as again:
        assert whole_view(again) == before
        again.run("export night.md for players\nexport night.play")
    log = "# Game log\n\n- Ana joins\n\n- Toad joins\n\n- Toad takes 4 damage\n"
    assert Path("night.md").read_text() == log
    replayed = ccdsl.Table()
    replayed.run_file("night.play")
    assert whole_view(replayed) == before


def test_the_commands_of_a_format_1_save_are_for_the_gm(tmp_path):
    save = shutil.copy(Path(__file__).with_name("format1.ccsave"), tmp_path)
    with ccdsl.Table(save=save) as table:
        assert table.history_length
        assert table.log_for_players() == []


FIGHTS = {
    "caverns": ('creature(max_hp: 90, weapons: ["Iron Dagger"])', '"Tunnel Imp"'),
    "castles": ("creature(max_hp: 90)", "Goblin"),
    "darkenfold": ("creature(max_hp: 90)", "Goblin"),
    "caves": ("creature(max_hp: 90)", '"Cave Rat"'),
    "fifth": ("creature(max_hp: 90)", "Wolf"),
}


@pytest.mark.parametrize("game", FIGHTS)
def test_no_roll_of_a_foe_is_in_the_view(game):
    hero, foe = FIGHTS[game]
    table = ccdsl.Table(game, seed=5)
    table.run(f"add Ana: {hero}\nadd Foe: {foe}")
    outcome = table.run("attack Ana by Foe anyway")
    roll = re.compile(r"d\d+ \(")
    assert any(map(roll.search, outcome.lines))
    assert outcome.lines_for_players
    assert all(line.startswith("Ana") for line in filter(roll.search, outcome.lines_for_players))


def outcomes_and_view(table, change):
    """Play a fight. Its outcomes are read from what the GM is told, and the game is put back."""
    start, outcomes = table.history_length, []
    table.run(f"secretly {change}")
    for command in ("start", *["attack Foe by Ana anyway", "attack Ana by Foe anyway", "next"] * 3):
        for event in table.run(command).events:
            if event["kind"] == "event":
                keeps_all = event["name"] in ("damage", "heal")
                values = event["values"].items()
                outcomes.append(
                    [event["name"]]
                    + [v for k, v in values if isinstance(v, bool) or (keeps_all and k == "amount")]
                )
            elif event["kind"] in ("give", "take", "turn") or event.get("roller") == "Ana":
                outcomes.append(event)
    now, full = table.value("[Foe.health, Foe.full_health]")
    outcomes += [table.state()["creatures"]["Ana"], now >= full, 2 * now > full, now > 0]
    result = outcomes, whole_view(table), table.state()["creatures"]["Foe"]
    table.run(f"undo {table.history_length - start}")
    return result


@pytest.mark.parametrize("game", FIGHTS)
def test_a_hidden_figure_that_alters_no_outcome_never_changes_the_view(game):
    hero, foe = FIGHTS[game]
    table = ccdsl.Table(game, seed=5)
    table.run(f"add Ana: {hero}\nadd Foe: {foe}(max_hp: 80)\ndamage 5 to Foe")
    fields = table.state()["creatures"]["Foe"]
    outcomes, view, sheet = outcomes_and_view(table, "note nothing changes")
    assert "Ana attacks Foe" in view
    compared = set()
    for name in (name for name, value in fields.items() if type(value) is int):
        other_outcomes, other_view, other = outcomes_and_view(table, f"Foe.{name} += 1")
        if other_outcomes == outcomes and other != sheet:
            assert other_view == view, name
            compared.add(name)
    assert {"hp", "max_hp"} < compared
