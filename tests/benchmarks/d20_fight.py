"""The same fight with its rules as text: dice for `d20`, and formulas for `simpleeval`.

Formulas are parsed once, and `d20` caches its own. Turns and tallies stay in plain Python.
"""

import d20
import plain_fight
from simpleeval import SimpleEval


class Formula:
    def __init__(self, text):
        self.text, self.tree = text, SimpleEval.parse(text)
        self.evaluator = SimpleEval(functions={"roll": lambda dice: d20.roll(dice).total})

    def __call__(self, **names):
        self.evaluator.names = names
        return self.evaluator.eval(self.text, self.tree)


CHECK = Formula("roll('2d20') + bonus >= ds")
SAVE = Formula("roll('2d20') + endurance * (2 if shield and armed else 1) >= ds")


class Dice:
    def check(self, bonus, ds):
        return CHECK(bonus=bonus, ds=ds)

    def save(self, saver, ds, weapon):
        endurance = saver.current_endurance()
        return SAVE(endurance=endurance, shield=saver.shield, armed=weapon is not None, ds=ds)

    def damage(self, weapon):
        return d20.roll(f"1d{weapon.sides}+{weapon.bonus}").total


def simulate(line_up, runs):
    return plain_fight.simulate(line_up, runs, Dice())
