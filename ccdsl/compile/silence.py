"""Which parts of a line of narration must still run when nobody is listening."""

from __future__ import annotations

from collections.abc import Mapping

from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset

_ESSENTIAL = Effect.WRITES | Effect.ROLLS | Effect.REFUSES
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
            case ir.Call() if node.function in OPERATIONS:
                return bool(OPERATIONS[node.function].effects & _ESSENTIAL)
            case ir.Call():
                return self._function_matters(node.function)
        return False

    def _function_matters(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = True  # Stays so if it leads back to itself.
            value = ir.returned_by(self._known.get(name)) if self._depth < _DEEPEST else None
            self._depth += 1
            self._verdicts[name] = value is None or self._matters(value)
            self._depth -= 1
        return self._verdicts[name]
