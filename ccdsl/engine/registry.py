"""The operations that compiled code may call. Nothing else is within a pack's reach."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

PURE: dict[str, Callable[..., Any]] = {"max": max, "min": min, "abs": abs, "count": len}
WITH_GAME: dict[str, Callable[..., Any]] = {}


def pure(function: Function) -> Function:
    PURE[function.__name__.rstrip("_")] = function
    return function


def operation(function: Function) -> Function:
    """Register a function whose first argument is the game; compiled code gives the rest."""
    WITH_GAME[function.__name__.rstrip("_")] = function
    return function
