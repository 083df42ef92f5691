"""Whether a value from other rules, or from a save, is one of a type of the present rules."""

from __future__ import annotations

from fractions import Fraction

from ccdsl.dice import Amount, Formula
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import Ruleset
from ccdsl.model.types import Type

_PYTHON_TYPES: dict[str, type] = {"text": str, "side": str, "yes/no": bool, "dice": Formula}


def conforms(ruleset: Ruleset, value: object, of: Type) -> bool:
    match of.tag:
        case "optional":
            return value is None or conforms(ruleset, value, of.inner)
        case "number":
            return hasattr(value, "__index__") and not isinstance(value, bool)
        case "fraction":
            return isinstance(value, Fraction) or conforms(ruleset, value, Type("number"))
        case "amount":
            return isinstance(value, Amount) and set(value.types) <= set(of.values)
        case "enum":
            return value in of.values
        case "thing":
            shape = value.shape if isinstance(value, Thing) else None
            return shape is not None and shape.id in ruleset.shapes and of.name in shape.ancestry
        case "list":
            return isinstance(value, tuple) and all(conforms(ruleset, v, of.inner) for v in value)
        case "map":
            return isinstance(value, dict) and all(
                conforms(ruleset, key, of.key or of) and conforms(ruleset, each, of.inner)
                for key, each in value.items()
            )
        case "event":
            event = ruleset.events.get(of.name)
            return event is not None and of.values in ((), event.layout)
    return isinstance(value, _PYTHON_TYPES.get(of.tag, object))
