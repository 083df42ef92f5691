"""How much work a question may take, in rough microseconds.

Work is counted rather than timed, so that every machine gives the same answer.
"""

from __future__ import annotations

from ccdsl.dice import Roll

EXACT = 1_200_000
LAZY_STEP = 4
_SAMPLING = 600_000
_FEWEST_SAMPLES, _MOST_SAMPLES = 2, 20_000
_MOST_SIDES_IN_BULK = 255


def affords_a_sample(samples: int, spent: float) -> bool:
    return samples < _FEWEST_SAMPLES or (samples < _MOST_SAMPLES and spent < _SAMPLING)


def cost_of(roll: Roll) -> float:
    """Plain small dice are drawn in bulk, and far more quickly than any others."""
    plain = roll.formula.plain
    is_bulk = plain and plain[2] is None and (plain[1] or 0) <= _MOST_SIDES_IN_BULK
    return roll.cost * (0.02 if is_bulk else 1)
