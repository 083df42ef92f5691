"""The exact odds of a formula."""

from __future__ import annotations

import functools
import operator
from collections import Counter
from fractions import Fraction

from ccdsl.dice.formula import Chain, Constant, Extreme, Formula, Labelled, Negated, Pool
from ccdsl.dice.guards import calculate, check_count, check_die, within_limit
from ccdsl.dice.outcomes import Distribution
from ccdsl.dice.pool_odds import PoolOdds
from ccdsl.dice.weights import (
    TooLarge,
    Weights,
    Work,
    added,
    certain,
    mixed,
    paired,
    product_cost,
    repeated,
)

__all__ = ["Distribution", "TooLarge", "distribution"]

MOST_UNRESOLVED = Fraction(1, 10**12)


def distribution(formula: Formula) -> Distribution:
    """Raise TooLarge if this would take long, and a Refusal if any roll would be refused."""
    work = Work()
    weights = weigh(formula, MOST_UNRESOLVED, work)
    bits = weights.total.bit_length()
    work.spend(len(weights.ways) * product_cost(bits, bits) / 2)  # For reducing the fractions.
    return Distribution(weights.ways, weights.total)


def weigh(formula: Formula, most_unresolved: Fraction, work: Work) -> Weights:
    work.tolerance = float(most_unresolved) / (formula.least_dice + 1)
    while True:
        weights = _weigh(formula, work)
        unresolved = 1 - weights.mass
        if unresolved < most_unresolved:
            return weights
        work.tolerance *= float(most_unresolved / unresolved) / 10


def _weigh(formula: Formula, work: Work) -> Weights:
    match formula:
        case Pool():
            return _pool(formula, work)
        case Constant():
            return certain(formula.value)
        case Labelled():
            return _weigh(formula.operand, work)
        case Negated():
            return _weigh(formula.operand, work).mapped(operator.neg)
        case Extreme():
            left, right = _weigh(formula.left, work), _weigh(formula.right, work)
            return _joined(left, formula.which, right, work)
    assert isinstance(formula, Chain)
    if formula.is_sum:
        return _sum(formula, work)
    result = _weigh(formula.operands[0], work)
    for symbol, operand in formula.links():
        result = _joined(result, symbol, _weigh(operand, work), work)
    return result


def _joined(left: Weights, symbol: str, right: Weights, work: Work) -> Weights:
    return paired(left, right, lambda one, other: calculate(one, symbol, other), work, 0.7)


def _sum(formula: Chain, work: Work) -> Weights:
    terms = []
    for (sign, operand), count in Counter(formula.signed()).items():
        term = repeated(_weigh(operand, work), count, work)
        terms.append(term if sign > 0 else term.mapped(operator.neg))
    terms.sort(key=lambda term: len(term.ways))
    result = functools.reduce(functools.partial(added, work=work), terms)
    within_limit(max(map(abs, result.ways)))
    return result


def _pool(dice: Pool, work: Work) -> Weights:
    if dice.fixed:
        count, sides = dice.fixed
        return PoolOdds(sides, work).total(count, dice.modifiers)
    counts = _weigh(dice.count, work)
    kinds = _weigh(dice.sides, work) if dice.sides else certain(None)
    check_count(min(counts.ways))
    check_count(max(counts.ways))
    cases = []
    for sides, sides_ways in kinds.ways.items():
        check_die(sides, dice.modifiers)
        odds = PoolOdds(sides, work)
        for count, ways in counts.ways.items():
            chance = Fraction(ways * sides_ways, counts.total * kinds.total)
            case = odds.total(count, dice.modifiers)
            work.spend(10 + len(case.ways) * 0.2)
            cases.append(case.times(chance))
    return mixed(cases, work)
