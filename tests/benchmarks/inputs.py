"""Large inputs, made to order."""

HOMEBREW = """\
weapon "Blade {n}":
  type: one_handed
  ds: {ds}
  damage: 1d6 + {bonus}
  ap: 2
  state streak = 0 resets each encounter
  modify damage: amount += streak
  on hit: streak += 1
  on miss: streak = 0

condition Curse{n}:
  text: "Saps the strength of whoever bears it."
  modify me when me.hp <= {ds}: strength -= {bonus}
  at start of my turn: damage 1d4 to me by giver

spell "Hex {n}":
  school: destruction
  ds: {ds}
  ap: 2
  on effect:
    deal 1d6 + {bonus} to target
    if target fails save {ds}: give Curse{n} to target for 2 rounds

creature Beast{n}:
  side: monsters
  max_hp: {ds}
  weapons: ["Blade {n}"]
  rule "Hide {n}":
    before damage to me when amount > {bonus}: amount -= 1

"""

AURAS = """\
item Banner:
  modify anyone when it.side == me.side: endurance += 1
condition Blessed:
  modify aim by me: bonus += 1
  at start of my turn: heal 1 to me
"""

# Neither tires nor falls, so that the last of many attacks costs what the first did.
DUELLISTS = """\
add Ana: Hildreth(max_hp: 100000000, max_ap: 100000000, actions_per_turn: 100000)
add Bo: Ulgar(side: monsters, max_hp: 100000000)
"""
ATTACK = "attack Bo by Ana"


def homebrew(lines):
    """Return a Caverns pack of about this many lines."""
    count = lines // HOMEBREW.count("\n")
    parts = (HOMEBREW.format(n=n, ds=20 + n % 30, bonus=1 + n % 5) for n in range(count))
    return "use caverns\n\n" + "".join(parts)
