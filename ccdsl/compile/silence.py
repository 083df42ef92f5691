"""Which parts of a line of narration must still run when nobody is listening."""

from __future__ import annotations

from collections.abc import Mapping

from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset

# These operations change nothing, draw no dice, and cannot refuse a command.
_HARMLESS = frozenset(
    {"abs", "bounded", "max", "min", "negate", "sum", "text", "text_of_roll"}
    | {"faces_of_roll", "natural_of_roll", "chose", "clock", "round", "skipped"}
    | {"active", "allies", "creatures", "enemies", "giver_of", "holds", "is_a", "name_of"}
    | {"contains", "count", "entry", "first", "has_key", "highest", "keys", "last", "lowest"}
    | {"prototype", "same", "same_contents"}
)
_DEEPEST = 8  # Defines that lead further than this are simply run.


class Silence:
    def __init__(self, ruleset: Ruleset, known: Mapping[str, ir.Function]) -> None:
        self._members, self._known = ruleset.members, known
        self._verdicts: dict[str, bool] = {}
        self._depth = 0

    def needed(self, text: ir.Expr) -> list[ir.Expr]:
        is_joined = isinstance(text, ir.Call) and text.function == "text"
        parts = text.arguments if isinstance(text, ir.Call) and is_joined else (text,)
        return [part for part in parts if self._matters(part)]

    def _matters(self, node: ir.Expr) -> bool:
        return any(map(self._matters_itself, ir.parts_of(node)))

    def _matters_itself(self, node: ir.Expr) -> bool:
        match node:
            case ir.Read():
                return not node.certain
            case ir.Call(function="member", arguments=[_, ir.Const(value=key), *_]):
                versions = (s.defines[key] for s in self._members[key] if key in s.defines)
                return any(self._function_matters(version.function) for version in versions)
            case ir.Call():
                return node.function not in _HARMLESS and self._function_matters(node.function)
        return False

    def _function_matters(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = True  # Stays so if it leads back to itself.
            value = ir.returned_by(self._known.get(name)) if self._depth < _DEEPEST else None
            self._depth += 1
            self._verdicts[name] = value is None or self._matters(value)
            self._depth -= 1
        return self._verdicts[name]
