"""A made-up game and some house rules for it."""

from click.testing import CliRunner

from ccdsl.cli import main

GAME = """\
pack village "Village Fair"

option prize = 3

enum colour: red, green

kind thing:
  text: text = ""

kind creature:
  side: locals
  luck: number = 2
  coins: number = 0
  asleep: yes/no = no
  lamps: list of lamp

kind lamp:
  glow: number
  tint: colour = red

lamp Candle:
  text: "Small but cheap."
  glow: 1
  rule "Flicker":
    on juggle: me.luck -= 1

lamp Lantern:
  glow: 4

lamp Beacon like Lantern:
  tint: green

lamp Ember:
  glow: 0

action juggle(balls: number, by juggler: creature, with tool: lamp?):
  text: "Keeps some balls in the air."
  state bonus = juggler.luck
  result roll = 1d6
  say "{juggler} juggles"
  if roll + bonus > balls: juggler.coins += prize

rule "Beginner's luck":
  text: "The penniless juggle better."
  modify juggle when juggler.coins == 0: bonus += 1

rule "Closing time":
  at end of round: wait 1 hour

table Weather on 1d6:
  1..4: "sun"
  5..6: "rain"
"""

HOUSE = """\
pack winter "Winter Fair"
use village

option prize = 5

change lamp Lantern:
  glow: 6
change lamp Candle:
  tint: green
remove rule "Flicker" from Candle
remove lamp Ember
remove rule "Closing time"

replace rule "Beginner's luck":
  text: "The penniless juggle much better."
  modify juggle when juggler.coins == 0: bonus += 2

replace table Weather on 1d6:
  1..2: "sun"
  3..4: "snow"
  5..6: "rain"

lamp Brazier:
  text: "Warms cold hands."
  glow: 3
  modify me: luck += 1
"""


def write(folder, **packs):
    for name, text in {"village": GAME, "winter": HOUSE, **packs}.items():
        (folder / f"{name}.ccd").write_text(text, "utf-8")


def ccdsl(*arguments, status=0):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout
