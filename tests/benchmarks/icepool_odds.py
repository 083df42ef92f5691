"""The same questions of odds, as one would put them to icepool."""

from fractions import Fraction

import icepool
from icepool import d

DICE = {
    "2d20+13": lambda: 2 @ d(20) + 13,
    "4d6kh3": lambda: d(6).highest(4, 3),
    "20d10kh5": lambda: d(10).highest(20, 5),
    "8d6+4d8+2d12": lambda: 8 @ d(6) + 4 @ d(8) + 2 @ d(12),
    "100d6": lambda: 100 @ d(6),
    "50d20": lambda: 50 @ d(20),
}


def dice_odds(text):
    die = DICE[text]()
    return [len(die), str(die.mean())]


def chances(die):
    return {str(outcome): str(Fraction(ways, die.denominator())) for outcome, ways in die.items()}


def rerolled_save():
    """An Iron Shortsword, at proficiency 20, against a Warrior with a shield and endurance 10."""

    def hp_after(aim, save, retry, damage):
        if aim + 20 < 31 or save + 20 >= 51 or retry + 20 >= 51:
            return 25
        return 25 - damage

    two = 2 @ d(20)
    return chances(icepool.map(hp_after, two, two, two, d(6) + 3))


def rerolled_save_reduced():
    """The same, by someone who first reduces each roll to yes or no."""
    two = 2 @ d(20)
    fails = two + 20 < 51
    return chances(((two + 20 >= 31) & fails & fails).if_else(25 - (d(6) + 3), 25))


def rapier_attacks():
    """Six thrusts of a Gilded Rapier, at proficiency 30, against 100 hp and endurance 50."""

    def thrust(hp, streak):
        hit = 2 @ d(20) + 30 >= 50
        saved = 2 @ d(20) + 50 >= 80
        wounded = (d(4) + 2).map(lambda damage: (hp - damage * 2**streak, streak + 1))
        struck = saved.if_else((hp, streak + 1), wounded) if hp >= 0 else wounded
        return hit.if_else(struck, (hp, 0))

    return chances(icepool.Die([(100, 0)]).map(thrust, repeat=6).marginals[0])


def multiattack():
    """A Troll's bite and two claws, at +7, against AC 16 and 44 hp."""

    def hp_after(hp, aim, damage, critical_damage):
        if aim == 20:
            return max(hp - damage - critical_damage - 4, 0)
        return max(hp - damage - 4, 0) if aim + 7 >= 16 else hp

    hp = icepool.Die([44])
    for dice in (d(6), 2 @ d(6), 2 @ d(6)):
        hp = icepool.map(hp_after, hp, d(20), dice, dice)
    return chances(hp)


def multiattack_reduced():
    """The same, by someone who sees that the three attacks can simply be added up."""

    def attack(count):
        hit, critical = count @ d(6) + 4, (2 * count) @ d(6) + 4
        return d(20).map(lambda aim: critical if aim == 20 else hit if aim + 7 >= 16 else 0)

    return chances((44 - attack(1) - 2 @ attack(2)).clip(0, None))


def fireball():
    """The damage of one Fireball, at DC 14, to six Goblins who have 7 hp and save at +2."""

    def burn(blast, total):
        return blast, total + (d(20) + 2).map(
            lambda save: min(blast // 2 if save >= 14 else blast, 7)
        )

    start = icepool.Die([(8 @ d(6), 0)])
    return chances(start.map(burn, repeat=6).marginals[1])


def fireball_reduced():
    """The same, by someone who sees that the Goblins are independent once the blast is rolled."""
    saved = d(20) + 2 >= 14
    return chances((8 @ d(6)).map(lambda blast: 6 @ saved.if_else(min(blast // 2, 7), 7)))
