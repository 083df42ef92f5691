"""Making amounts from numbers and dice, and checking that their labels are types."""

from __future__ import annotations

from functools import lru_cache, partial
from operator import attrgetter

from ccdsl import dice
from ccdsl.dice import Amount, Formula
from ccdsl.engine.registry import Effect, helper, helpers
from ccdsl.errors import refusal
from ccdsl.model.types import Type, unknown_label

helpers(total_of=attrgetter("total"), types_of=attrgetter("types"), part=Amount.part)
helpers(
    Effect.REFUSES,
    with_part=Amount.with_part,
    with_type=Amount.typed,
    dice_with_type=dice.with_type,
    amount_as_dice=Amount.as_dice,
    maximum_of_parts=lru_cache(1024)(partial(dice.by_parts, roll=dice.maximum)),
    minimum_of_parts=lru_cache(1024)(partial(dice.by_parts, roll=dice.minimum)),
)


@helper()
def types_of_dice(formula: Formula) -> tuple[str, ...]:
    return tuple(label for label in dice.types_of(formula) if label)


@helper(Effect.REFUSES)
def typed_dice(formula: Formula, of: Type) -> Formula:
    if problem := unknown_label(dice.types_of(formula), of):
        raise refusal(*problem)
    return formula


@helper(Effect.REFUSES)
def as_amount(number: int, of: Type) -> Amount:
    """A roll of plain dice still has its labels, but not a total for each of several."""
    if (formula := getattr(number, "formula", None)) is None:
        return Amount(((None, number),))
    label, *others = dice.types_of(typed_dice(formula, of))
    if others:
        hint = f"Declare these dice as `dice of {of.name}`."
        raise refusal(f"{formula} was rolled as one number, so its parts are lost.", hint)
    return Amount(((label, +number),))


@helper(Effect.REFUSES)
def max_amount(amount: Amount, *others: int) -> Amount:
    least = max(others)
    return amount.with_total(least) if amount.total < least else amount


@helper(Effect.REFUSES)
def min_amount(amount: Amount, *others: int) -> Amount:
    most = min(others)
    return amount.with_total(most) if amount.total > most else amount
