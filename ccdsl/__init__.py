"""A rules language, interpreter and prompt for tabletop game masters.

Each name is imported when first used, so that a program that only rolls dice starts quickly.
"""

TYPE_CHECKING = False  # Importing `typing` for this would be most of the cost of importing ccdsl.
if TYPE_CHECKING:
    from ccdsl.errors import Error, Refusal
    from ccdsl.probability.answers import expression_odds as odds
    from ccdsl.table.rolling import roll
    from ccdsl.table.sizing.sizing import simulate
    from ccdsl.table.table import Table

__all__ = ["Error", "Refusal", "Table", "odds", "roll", "simulate"]

_HOMES = {
    "Error": "errors.Error",
    "Refusal": "errors.Refusal",
    "Table": "table.table.Table",
    "odds": "probability.answers.expression_odds",
    "roll": "table.rolling.roll",
    "simulate": "table.sizing.sizing.simulate",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        module, _, attribute = _HOMES[name].rpartition(".")
        globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), attribute)
        return value
