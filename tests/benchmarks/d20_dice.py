import d20

d20.roll("1d2")


def roll_all(texts):
    return sum(d20.roll(text).total for text in texts)
