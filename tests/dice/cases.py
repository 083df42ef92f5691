"""Generated formulas, and the brute force that odds are checked against."""

from collections import Counter
from fractions import Fraction

from hypothesis import strategies as st

from ccdsl.dice import check_face
from ccdsl.dice.faces import faces_of


class OutOfFaces(Exception):
    pass


class Given:
    """Gives the listed faces, and then says which die was wanted."""

    def __init__(self, *faces):
        self.left = list(faces)

    def draw(self, count, sides):
        if count > len(self.left):
            raise OutOfFaces(faces_of(sides))
        drawn, self.left = self.left[:count], self.left[count:]
        for face in drawn:
            check_face(face, sides)
        return drawn


def brute_force(run, longest_odds=10**9):
    """Run on every sequence of faces. Sequences rarer than one in `longest_odds` are left out."""
    chances, waiting = Counter(), [((), 1)]
    while waiting:
        faces, odds = waiting.pop()
        try:
            chances[run(Given(*faces))] += Fraction(1, odds)
        except OutOfFaces as wanted:
            [die] = wanted.args
            if odds < longest_odds:
                waiting += [((*faces, face), odds * len(die)) for face in die]
    return chances


def assert_agree(exact, brute):
    """Each side may lack an endless tail. Where neither does, this demands equality."""
    exact_lacks, brute_lacks = 1 - sum(exact.values()), 1 - sum(brute.values())
    assert 0 <= exact_lacks < Fraction(1, 10**12)
    excess = sum(max(chance - exact.get(outcome, 0), 0) for outcome, chance in brute.items())
    assert excess <= exact_lacks
    assert brute_lacks < Fraction(1, 4)


FINITE = ["kh1", "kh2", "kl1", "kl2", "dl1", "dh1", "kh0", "ro1", "ro>=3", "min2", "max2"]
ENDLESS = ["!", "!!", "e1", "!!2", "rr1", "rr>=3"]


def pools(modifiers=FINITE):
    return st.builds(
        "{}d{}{}{}".format,
        st.sampled_from(["0", "1", "2", "2", "3", "3", "(1d2)"]),
        st.sampled_from(["3", "3", "4", "F", "(1d2+2)"]),
        st.lists(st.sampled_from(modifiers), max_size=3).map("".join),
        st.sampled_from(["", "", "", "cs>=2", "cs1"]),
    )


def formulas():
    small = st.sampled_from(["1d2", "1d3", "2d2kh1", "dF", "1d3[x]", "-2", "3"])
    shapes = ["{} + {}", "{} - {}", "({}) * {}", "({}) / (1d2 + 1) - {}", "-({}) / 2 + {}"]
    shapes += ["max({}, {})", "min({}, {})"]
    shape = st.sampled_from(shapes)
    inner = small | st.builds(str.format, shape, small, small)
    return pools() | st.builds(str.format, shape, inner, small)
