"""Made-up stat blocks, and the means to import and play them."""

import json
import textwrap

import pytest
from click.testing import CliRunner

from ccdsl.cli import main

FENWYRM = """\
Fenwyrm
Large monstrosity, unaligned
Armor Class 14 (natural armor)
Hit Points 45 (6d10 + 12)
Speed 30 ft., swim 40 ft.
STR DEX CON INT WIS CHA
16 (+3) 12 (+1) 14 (+2) 3 (-4) 10 (+0) 6 (-2)
Saving Throws Con +4
Skills Stealth +3
Damage Resistances cold; bludgeoning, piercing, and slashing from nonmagical attacks
Condition Immunities poisoned
Senses darkvision 60 ft., passive Perception 10
Challenge 3 (700 XP)
Pack Tactics. The fenwyrm has advantage on attacks against a creature that an ally is beside.
Actions
Multiattack. The fenwyrm makes three attacks: one with its bite and two with its flippers.
Bite. Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 12 (2d8 + 3) piercing damage \
plus 3 (1d6) poison damage. If the target is a creature, it must succeed on a DC 13 Strength \
saving throw or be knocked prone.
Flipper. Melee Weapon Attack: +5 to hit, reach 5 ft., one target. Hit: 1 (1d4 - 1) slashing damage.
Mire Breath (Recharge 5-6). The fenwyrm exhales filth in a 15-foot cone. Each creature in that \
area must make a DC 12 Dexterity saving throw, taking 7 (2d6) acid damage on a failed save, or \
half as much damage on a successful one.
Wallow. The fenwyrm sinks into the mud, and leaves no trace.
"""


class Desk:
    def __init__(self, folder):
        self.folder, self.pack, self.block = folder, folder / "out.ccd", FENWYRM

    def run(self, *words, **options):
        return CliRunner().invoke(main, list(map(str, words)), **options)

    def attempt(self, text, *options, name="in.txt"):
        (self.folder / name).write_text(text, "utf-8", newline="")
        return self.run("import", self.folder / name, "-o", self.pack, "--force", *options)

    def imports(self, text, *options, name="in.txt"):
        """Return the pack's text, and keep the report."""
        result = self.attempt(text, "--json", *options, name=name)
        assert result.exit_code == 0, result.output
        self.report = json.loads(result.stdout)
        return self.pack.read_text("utf-8")

    def plays(self, script):
        """Run a script, with its `expect` lines, over the pack. Return what was told."""
        path = self.folder / "fight.play"
        path.write_text(f'use "out.ccd"\n{textwrap.dedent(script)}\n', "utf-8")
        result = self.run("run", path, "--seed=1")
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
