"""What the players are told of questions, refusals and sheets."""

import pickle

import pytest

import ccdsl
from ccdsl.table import players_view
from ccdsl.table.telling.audience import Audience
from ccdsl.table.telling.for_players import reason_for_players

RULES = """\
option players_side = "heroes"
kind charm
kind creature:
  grit: number = 4
  charms: list of charm
  define charms_on_sheet(each: charm) = "worn"
action shove(target: creature, by doer: creature):
  require target.grit < 5 else "{target} is too sturdy, with {target.grit} grit"
  require doer.grit > 4 else "{doer} has only {doer.grit} grit"
action dare(target: creature, by doer: creature):
  may press "Press on, against {target.grit}?" default yes by doer: say "On"
action pick(by doer: creature):
  choose mark from creatures by doer
  say "{mark}"
action leap(by doer: creature):
  let far = 1d20
  say "{far}"
action hum(by doer: creature):
  say "Hum"
charm Bead
charm Hex:
  secret: yes
  forbid leap by me: "The curse holds you"
  on hum by me:
    may yield "Give in to the curse?" default no: say "Lost"
charm Lead:
  forbid leap by me: "{me} is weighed down"
"""
SET_UP = """\
add Ana: creature(side: heroes)
add Ogre: creature(side: monsters, grit: 917)
real dice
"""


@pytest.fixture
def table(tmp_path):
    (pack := tmp_path / "yard.ccd").write_text(RULES)
    with ccdsl.Table(pack, seed=1, asks=True) as table:
        table.run(SET_UP)
        yield table


@pytest.mark.parametrize(
    ("before", "command", "told"),
    [
        ("", "shove Ogre by Ana", "Ogre is too sturdy"),
        ("", "shove Ana by Ana", "Ana has only 4 grit"),
        ("give Lead to Ana", "leap by Ana", "Ana is weighed down"),
        ("give Hex to Ana", "leap by Ana", None),
    ],
)
def test_a_refusal_loses_what_is_hidden(table, before, command, told):
    table.run(before)
    reason = table.why_refused(command)
    assert reason_for_players(reason, Audience(table.game)) == told
    assert pickle.loads(pickle.dumps(reason)) == reason


@pytest.mark.parametrize(
    ("command", "prompt"),
    [
        ("dare Ogre by Ana", "Ana: Press on?"),
        ("dare Ana by Ana", "Ana: Press on, against 4?"),
        ("dare Ana by Ogre", None),
        ("secretly dare Ana by Ana", None),
        ("pick by Ana", "Ana: Choose mark"),
        ("hide Ogre\npick by Ana", None),
        ("give Hex to Ana\nhum by Ana", None),
        ("leap by Ana", "Ana rolls 1d20 for leap: type the d20's face"),
        ("leap by Ogre", None),
        ("secretly leap by Ana", None),
    ],
)
def test_a_question_loses_what_is_hidden_or_is_left_to_the_gm(table, command, prompt):
    assert table.run(command).pending
    request = table.pending_for_players
    assert (request and request.prompt) == prompt


def test_a_sheet_leaves_out_a_hidden_copy_of_a_known_thing(table):
    table.run("give Bead to Ana\ngive Bead to Ana\ngive Hex to Ana\nhide Ana.charms.first")
    audience = Audience(table.game)
    ana, ogre = table.game.creatures()
    [charms] = players_view.sheet(audience, ana)
    assert [(each.label, each.text) for each in charms.figures] == [("Bead", "worn")]
    assert players_view.sheet(audience, ogre) == []
