"""Long actions stay exact, since paths merge inside a command."""

from fractions import Fraction

import pytest

from ccdsl import Table
from ccdsl.errors import Source
from ccdsl.packs.loading import Sources


def made_up(rules):
    table = Table(Sources().plus(Source("made-up", "kind creature:\n  b: number = 3" + rules)))
    table.run("add Bo: creature")
    return table


JAB = """
event jab(target: creature):
  let aim = 1d20
  if aim == 20: target.b += 2d6
  else if aim > 10: target.b += 1d6
action volley(target: creature):
"""


@pytest.mark.parametrize(
    "body",
    [
        "  repeat 12 times: jab target",
        "  jab target\n" * 12,
        "  repeat 4 times:\n    repeat 3 times: jab target",
        "  let thrown = 0\n  repeat 12 times:\n    jab target\n    thrown += 1",
    ],
)
def test_twelve_steps_of_three_paths_each_are_exact(body):
    (answer,) = made_up(JAB + body).run("odds Bo.b after volley Bo").printed
    assert answer["exact"]
    assert Fraction(answer["distribution"]["3"]) == Fraction(1, 2) ** 12
    assert Fraction(answer["distribution"]["147"]) == Fraction(1, 20 * 36) ** 12
