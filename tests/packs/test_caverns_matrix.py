"""Every weapon and spell, homebrew too, meets every ability that should not need to know of it."""

from pathlib import Path

import pytest

import ccdsl

MARSH = Path(__file__).parents[2] / "examples" / "marsh.ccd"
# Counts what happens, and makes each damage 3 so that the figures are the same for any dice.
METER = """
change kind creature:
  resolved: number = 0
  saves_made: number = 0
  last_ds: number = 0
rule "Meter":
  on hit: attacker.resolved += 1
  on effect: caster.resolved += 1
  on aim: aimer.last_ds = ds
  on save when tool != none: saver.saves_made += 1
  before damage first: amount = 3
"""
SKILLS = (
    "one_handed two_handed polearms mounted ranged augmentation restoration destruction conjuration"
)
MASTERY = ", ".join(f"{skill}: 500" for skill in SKILLS.split())
RING = 'cast "Ring of Protection" by Grik choosing threat: Ana'
HARMFUL_SPELLS = [
    *("Firebolt", "Fireball", "Irradiate", "Thunder", "Ricochet", "Freeze", "Riftbolt"),
    *("Chain Lightning", "Leech Bolt", "Slow Thunder"),
]


@pytest.fixture(scope="module")
def rules():
    table = ccdsl.Table(MARSH)
    table.run(METER)
    return table.sources


@pytest.fixture(scope="module")
def catalog(rules):
    table = ccdsl.Table(rules)
    weapons, spells = table.value("catalog weapon"), table.value("catalog spell")
    assert (len(weapons), len(spells)) == (35 + 1, 26 + 3)
    return weapons, [spell for spell in spells if spell != "Spell Stasis"]


class Duel:
    """Ana cannot miss, and Grik cannot make a damage save."""

    def __init__(self, rules, tool, calling="Warlock", hp=100):
        self.table = table = ccdsl.Table(rules, seed=1)
        self.tool, self.run, self.value = f'"{tool}"', table.run, table.value
        is_spell = tool not in table.value("catalog weapon")
        self.deed = f"cast {self.tool} on Grik by Ana" if is_spell else "attack Grik by Ana"
        held = "spells: [{}, {}]" if is_spell else "weapons: [{}], spells: [{}]"
        held = held.format(self.tool, '"Spell Stasis"')
        hp = -1 if tool == "Mortal Trade" else hp
        table.run(f"""
add Ana: creature(class: {calling}, actions_per_turn: 20, {MASTERY}, {held})
add Grik: "Straw Dummy"(max_hp: 100, hp: {hp}, restoration: 500, spells: ["Ring of Protection"])
""")

    def use(self, choosing="", before="start"):
        """Use the weapon or spell, and let anything that it delays land."""
        self.run(f"{before}\n{self.deed} {choosing}")
        self.run(f"finish {choosing}" if "spare" in choosing else "finish")
        return self

    def lost(self):
        return self.value("100 - Grik.hp")


def test_a_warlock_doubles_anything(rules, catalog):
    for tool in [*catalog[0], *catalog[1]]:
        once, twice = Duel(rules, tool).use(), Duel(rules, tool).use("choosing twice")
        # Nobody is left dying for a second Mortal Trade.
        assert twice.value("Ana.resolved") == (1 if tool == "Mortal Trade" else 2), tool
        assert twice.value("Ana.last_ds") == 2 * once.value("Ana.last_ds"), tool
        assert twice.value("Ana.ap") == once.value("Ana.ap"), tool
        assert twice.lost() == 2 * once.lost(), tool
        assert (once.lost() == 3) == (tool in [*catalog[0], *HARMFUL_SPELLS]), tool
        if tool != "Slow Thunder":  # It deals after its cast is over, so each blow has a save.
            assert twice.value("Grik.saves_made") == once.value("Grik.saves_made") <= 1, tool


def test_a_paladin_spares_with_anything(rules, catalog):
    for tool in [*catalog[0], *HARMFUL_SPELLS]:
        assert Duel(rules, tool, "Paladin", hp=2).use().value("Grik.hp") == -1, tool
        spared = Duel(rules, tool, "Paladin", hp=2).use("choosing spare")
        assert spared.value("Grik.hp") == 1, tool


def test_a_ring_stops_anything(rules, catalog):
    for tool in [*catalog[0], *HARMFUL_SPELLS]:
        duel = Duel(rules, tool)
        duel.run("\n".join(("start", RING, duel.deed, "while round < 3: next")))
        assert (duel.value("Ana.resolved"), duel.lost()) == (1, 0), tool


@pytest.mark.parametrize("spell", ["Thunder", "Slow Thunder"])
def test_a_ring_stops_late_damage_while_it_lasts(rules, spell):
    """Raised on the turn of the spell, the ring ends at the very moment that the damage lands."""
    deed = f'cast "{spell}" on Grik by Ana'
    a_round_earlier = (RING, "while round < 2: next", deed)
    for order, lost in (((RING, deed), 0), ((deed, RING), 0), (a_round_earlier, 3)):
        duel = Duel(rules, spell)
        duel.run("\n".join(("start", *order, "while round < 4: next")))
        assert duel.lost() == lost, order


def test_stasis_holds_any_spell(rules, catalog):
    for spell in catalog[1]:
        plain, kept = Duel(rules, spell).use(), Duel(rules, spell)
        kept.run('cast "Spell Stasis" by Ana\nset Ana.resolved = 0\nlet before = Ana.ap\nstart')
        kept.run(f"release {kept.tool} on Grik\nfinish")
        assert kept.value("[Ana.resolved, before - Ana.ap]") == [1, 1], spell
        for outcome in ("Grik.hp", "Grik.conditions", "Grik.saves_made", "Ana.conditions"):
            assert kept.value(outcome) == plain.value(outcome), spell


def test_a_wall_or_a_bind_stops_anything_harmful(rules, catalog):
    hindrances = ("give Bound to Ana", 'give "Holding a Wall"(behind: [Grik]) to Grik')
    for tool in [*catalog[0], *HARMFUL_SPELLS, "Bind", "Distress", "Quagmire"]:
        for hindrance, reason in zip(hindrances, ("is bound", "wall stands"), strict=True):
            with pytest.raises(ccdsl.Error, match=reason):
                Duel(rules, tool).use(before=hindrance)
