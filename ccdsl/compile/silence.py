"""Which parts of a line of narration must still run when nobody is listening."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import attrs

from ccdsl.check import ir

# These operations change nothing, draw no dice, and cannot refuse a command.
_HARMLESS = frozenset(
    {"abs", "active", "allies", "bounded", "chose", "clock", "contains", "count", "creatures"}
    | {"enemies", "entry", "first", "giver_of", "has_key", "highest", "holds", "is_a", "keys"}
    | {"last", "lowest", "max", "min", "name_of", "negate", "prototype", "round", "same"}
    | {"skipped", "sum", "text", "text_key", "text_of_roll", "faces_of_roll", "natural_of_roll"}
)


def parts_of(node: ir.Expr) -> Iterator[ir.Expr]:
    yield node
    for value in () if isinstance(node, ir.Const) else attrs.astuple(node, recurse=False):
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, ir.Expr):
                yield from parts_of(part)


def returned_by(function: ir.Function | None) -> ir.Expr | None:
    """Return a function's value, if it does nothing but give one."""
    match function.body if function else ():
        case [ir.Return(value=value)]:
            return value
    return None


class Silence:
    def __init__(self, known: Mapping[str, ir.Function]) -> None:
        self._known = known
        self._verdicts: dict[str, bool] = {}

    def needed(self, text: ir.Expr) -> list[ir.Expr]:
        is_joined = isinstance(text, ir.Call) and text.function == "text"
        parts = text.arguments if isinstance(text, ir.Call) and is_joined else (text,)
        return [part for part in parts if self._matters(part)]

    def _matters(self, node: ir.Expr) -> bool:
        return any(map(self._matters_itself, parts_of(node)))

    def _matters_itself(self, node: ir.Expr) -> bool:
        match node:
            case ir.Read():
                return not node.certain
            case ir.Call(function="member", arguments=[_, ir.Const(value=key), *_]):
                versions = [name for name in self._known if name.startswith(f"{key}#")]
                return not self._known or any(map(self._function_matters, versions))
            case ir.Call():
                return node.function not in _HARMLESS and self._function_matters(node.function)
        return False

    def _function_matters(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = True  # Stays so if it leads back to itself.
            value = returned_by(self._known.get(name))
            self._verdicts[name] = value is None or self._matters(value)
        return self._verdicts[name]
