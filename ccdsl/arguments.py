"""Checking what a program passes in, so that a wrong type is an `Error` that names the argument."""

from __future__ import annotations

import os
from pathlib import Path
from types import UnionType

from ccdsl.errors import Error, mistake


def wrong_type(name: str, value: object, wanted: str) -> Error:
    return mistake(f"`{name}` must be {wanted}, not {type(value).__name__}.")


def require(name: str, value: object, form: type | UnionType, wanted: str) -> None:
    if not isinstance(value, form):
        raise wrong_type(name, value, wanted)


def require_text(name: str, value: object) -> None:
    require(name, value, str, "a str")


def require_seed(seed: object) -> None:
    require("seed", seed, int | None, "an int or None")


def as_path(name: str, value: object) -> Path:
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    require(name, text, str, "a str or a Path")
    if "\0" in str(text):
        raise mistake(f"`{name}` has a null character in it, which no file's name can.")
    return Path(str(text))
