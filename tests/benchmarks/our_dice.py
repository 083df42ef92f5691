"""Our side of the dice and odds rows. Each has its peer in d20_dice.py or icepool_odds.py."""

import ccdsl

# Loaded now, so that no timing includes an import or the parser's tables.
ccdsl.roll("max(1d2, 1)")
ccdsl.odds("1d2")
tables = []


def roll_all(texts):
    return sum(ccdsl.roll(text).total for text in texts)


def summary(odds):
    if not odds.exact:
        raise ValueError("The answer is an estimate.")
    return [len(odds.outcomes), str(odds.mean)]


def dice_odds(text):
    return summary(ccdsl.odds(text))


def set_up(script, game="caverns"):
    tables.append(ccdsl.Table(game))
    tables[-1].run(f"{script}\nodds Foe.hp after set Foe.hp = 1d2")


def rule_odds(command):
    (answer,) = tables[-1].run(command).printed
    if not answer["exact"]:
        raise ValueError("The answer is an estimate.")
    return answer["distribution"]
