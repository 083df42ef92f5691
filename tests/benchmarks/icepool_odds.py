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
