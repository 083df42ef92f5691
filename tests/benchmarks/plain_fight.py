"""A Caverns & Chameleons fight written directly in Python, with the tallies of `ccdsl sim`.

This is the baseline, so it is written for speed: it rolls with `random()`, several times quicker
than `randint`, and works out beforehand whatever a fight cannot change.
"""

from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter
from random import random

FATIGUE_DS = 36
MOST_ROUNDS = 100
HP, AGILITY = attrgetter("hp"), attrgetter("agility")


@dataclass(frozen=True)
class Weapon:
    name: str
    type: str
    ds: int
    ap: int
    sides: int
    bonus: int = 0
    allows_save: bool = True


SHORTSWORD = Weapon("Iron Shortsword", "one_handed", ds=31, ap=2, sides=6, bonus=3)
DAGGER = Weapon("Iron Dagger", "one_handed", ds=20, ap=1, sides=4, allows_save=False)
AXE = Weapon("Iron Axe", "one_handed", ds=29, ap=2, sides=8)
BROADSWORD = Weapon("Bronze Broadsword", "two_handed", ds=30, ap=2, sides=4, bonus=3)
CLAYMORE = Weapon("Reforged Claymore", "two_handed", ds=30, ap=3, sides=4, bonus=6)
SPEAR = Weapon("Sturdy Spear", "polearms", ds=24, ap=2, sides=4, bonus=4)
WOODEN_BOW = Weapon("Wooden Bow", "ranged", ds=21, ap=2, sides=4)
STRUNG_BOW = Weapon("Well Strung Bow", "ranged", ds=45, ap=2, sides=6)


class Dice:
    """Every roll of the game. d20_fight.py has the same three on a dice library."""

    def check(self, bonus, ds):
        return int(random() * 20) + int(random() * 20) + 2 + bonus >= ds

    def save(self, saver, ds, weapon):
        shielded = saver.shield and weapon is not None
        bonus = saver.current_endurance() * (2 if shielded else 1)
        return int(random() * 20) + int(random() * 20) + 2 + bonus >= ds

    def damage(self, weapon):
        return int(random() * weapon.sides) + 1 + weapon.bonus


class Tally:
    def __init__(self):
        self.wins, self.rounds = defaultdict(int), defaultdict(int)
        self.outs, self.deaths = defaultdict(int), defaultdict(int)
        self.harm, self.harm_squares = defaultdict(int), defaultdict(int)
        self.assumed = defaultdict(int)


@dataclass(eq=False)
class Creature:
    name: str
    side: str
    weapon: Weapon
    skills: dict
    max_hp: int
    agility: int = 0
    endurance: int = 0
    shield: bool = False
    ap: int = 30
    actions_per_turn: int = 3

    def __post_init__(self):
        self.hp = self.max_hp
        self.skill = self.skills.get(self.weapon.type, 0)
        self.cause = self.name, self.weapon.name
        self.actions = 0
        self.unconscious = self.dead = False

    def current_endurance(self):
        return self.endurance

    def start_turn(self):
        self.actions = self.actions_per_turn

    def pay(self, amount, fight):
        self.actions -= amount
        if self.ap >= amount:
            self.ap -= amount
        elif self.save(FATIGUE_DS, None, fight):
            self.ap = 0
        else:
            return False
        return True

    def save(self, ds, weapon, fight):
        return fight.dice.save(self, ds, weapon)

    def attack(self, target, fight):
        weapon, skill = self.weapon, self.skill
        if not self.pay(weapon.ap, fight) or not fight.dice.check(skill, weapon.ds):
            return
        can_save = weapon.allows_save and not target.unconscious
        if not (can_save and target.save(weapon.ds + skill, weapon, fight)):
            self.wound(target, fight.dice.damage(weapon), fight)

    def wound(self, target, amount, fight):
        target.hp -= amount
        fight.harm[self.cause] += amount
        if target.hp < 0:
            target.unconscious, target.dead = True, target.hp <= -target.max_hp
            fight.standing[target.side].remove(target)


class Warrior(Creature):
    retried = False

    def current_endurance(self):
        return self.endurance * 2 if self.hp <= 5 else self.endurance

    def start_turn(self):
        self.actions, self.retried = self.actions_per_turn, False

    def save(self, ds, weapon, fight):
        if fight.dice.save(self, ds, weapon):
            return True
        if self.retried or weapon is None:
            return False
        if self.skills.get(weapon.type, 0) < max(self.skills.values()):
            return False
        self.retried = fight.assume("retry", True)
        return self.retried and fight.dice.save(self, ds, weapon)


class Paladin(Creature):
    def wound(self, target, amount, fight):
        if 0 < target.hp <= amount and fight.assume("spare", False):
            amount = target.hp - 1
        super().wound(target, amount, fight)


class Ranger(Creature):
    def save(self, ds, weapon, fight):
        passed = fight.dice.save(self, ds, weapon)
        if not passed and weapon is not None and self.ap > 0:
            fight.assume("dodge", False)
        return passed


class Troll(Creature):
    def start_turn(self):
        self.actions = self.actions_per_turn
        self.hp = min(self.hp + 2, self.max_hp)


class Fight:
    def __init__(self, creatures, dice, tally):
        self.creatures, self.dice, self.tally = creatures, dice, tally
        self.harm = defaultdict(int)
        self.standing = {"heroes": [], "monsters": []}
        for creature in creatures:
            self.standing[creature.side].append(creature)

    def assume(self, choice, answer):
        self.tally.assumed[choice, answer] += 1
        return answer

    def play(self):
        """Return the number of rounds."""
        foes_of = {"heroes": self.standing["monsters"], "monsters": self.standing["heroes"]}
        order = sorted(self.creatures, key=AGILITY, reverse=True)
        turns = [(creature, creature.weapon.ap, foes_of[creature.side]) for creature in order]
        for number in range(1, MOST_ROUNDS + 1):
            for creature, cost, foes in turns:
                if creature.unconscious:
                    continue
                creature.start_turn()
                while creature.actions >= cost:
                    creature.attack(min(foes, key=HP) if len(foes) > 1 else foes[0], self)
                    if not foes:
                        return number
        return MOST_ROUNDS

    def play_and_count(self):
        tally = self.tally
        tally.rounds[self.play()] += 1
        standing = [side for side, creatures in self.standing.items() if creatures]
        if len(standing) == 1:
            tally.wins[standing.pop()] += 1
        for creature in self.creatures:
            tally.outs[creature.name] += creature.unconscious
            tally.deaths[creature.name] += creature.dead
        for cause, amount in self.harm.items():
            tally.harm[cause] += amount
            tally.harm_squares[cause] += amount * amount


def hildreth(max_hp=25, one_handed=20):
    skills = {"one_handed": one_handed, "two_handed": 5, "polearms": 10}
    return Warrior("Hildreth", "heroes", SHORTSWORD, skills, max_hp, 3, 6, shield=True)


def ulgar(side, max_hp=35):
    skills = {"two_handed": 25, "mounted": 10}
    return Creature("Ulgar", side, BROADSWORD, skills, max_hp, 2, 10, ap=35, actions_per_turn=4)


def duel():
    return [hildreth(max_hp=80, one_handed=28), ulgar("monsters", max_hp=50)]


def party():
    return [
        hildreth(),
        ulgar("heroes"),
        Ranger("Tamsel", "heroes", STRUNG_BOW, {"ranged": 30}, 15, 8, 3, actions_per_turn=4),
        Paladin("Perrin", "heroes", SPEAR, {"polearms": 12}, 20, 1, 6),
        Troll("Quarry Troll", "monsters", CLAYMORE, {"two_handed": 16}, 40, 0, 5),
        Creature("Barrow Sentry", "monsters", SPEAR, {"polearms": 8}, 14, 0, 4, shield=True),
        Creature("Gloom Archer", "monsters", WOODEN_BOW, {"ranged": 9}, 10, 4, actions_per_turn=4),
        Creature("Imp", "monsters", DAGGER, {"one_handed": 4}, 7, 5),
        Creature("Bandit", "monsters", AXE, {"one_handed": 30}, 30, 7, actions_per_turn=4),
    ]


def simulate(line_up, runs, dice=None):
    """Return the totals that the benchmark compares: the heroes' wins, and the rounds."""
    creatures, dice, tally = {"duel": duel, "party": party}[line_up], dice or Dice(), Tally()
    for _ in range(runs):
        Fight(creatures(), dice, tally).play_and_count()
    return totals(tally)


def totals(tally):
    return {
        "wins": tally.wins["heroes"],
        "rounds": list(tally.rounds.items()),
    }
