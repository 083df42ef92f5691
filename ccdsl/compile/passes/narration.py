"""Remove narration from the variants that nobody reads, except the parts that affect play.

A part is kept if it can write, roll or refuse. Operations declare that of themselves; a define
does whatever its body does.
"""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import attrs

from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import Effect, name_of
from ccdsl.engine.state.fields import member
from ccdsl.engine.values.texts import text
from ccdsl.model import ir
from ccdsl.model.ruleset import Ruleset
from ccdsl.model.types import TEXT

_AFFECTS_PLAY = Effect.WRITES | Effect.ROLLS | Effect.REFUSES
_DEEPEST = 8  # Defines that are nested deeper than this are kept without being examined.


def _flat(node: ir.Expr) -> list[ir.Expr]:
    if isinstance(node, ir.Items):
        return [part for item in node.items for part in _flat(item)]
    return [] if isinstance(node, ir.Const) else [node]


class Silencer:
    def __init__(self, ruleset: Ruleset, known: Mapping[str, ir.Function]) -> None:
        self._members, self._known = ruleset.members, known
        self._verdicts: dict[str, bool] = {}
        self._depth = 0

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        silenced = ir.rewrite(function, self._silence)
        if silenced is function:
            return function
        counts = ir.mentions(silenced)
        return ir.rewrite(silenced, lambda node: node, partial(self._skip_unread, counts))

    def _skip_unread(self, counts: Counter[str], node: ir.Statement) -> ir.Statement:
        """Silence a `let` that only narration used, as wording a roll splits exact odds by face."""
        match node:
            case ir.Store(place=ir.Local(name=name, type=of)) if of == TEXT and counts[name] == 1:
                return attrs.evolve(node, value=self._silence(ir.Spoken(of, node.value)))
        return node

    def _silence(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Spoken):
            return node
        empty = ir.Const(node.type, "")
        if not self._matters(node.text):
            return ir.Spoken(node.type, empty)
        both = ir.Items(node.type, (*_flat(self._unworded(node.text, ())), empty))
        return ir.Spoken(node.type, ir.Index(node.type, both, ir.Const(node.type, -1)))

    def _unworded(self, node: ir.Expr, within: tuple[str, ...]) -> ir.Expr:
        """Keep what a value does and not the value, so that one part need not keep them all."""
        unworded = partial(self._unworded, within=within)
        match node:
            case _ if not self._matters(node):
                return ir.Const(node.type, "")
            case ir.Call() if node.function == name_of(text):
                return ir.Items(node.type, tuple(map(unworded, node.arguments)))
            case ir.Call(function=name) if name in self._known and not self._function_matters(name):
                return ir.Items(node.type, tuple(map(unworded, node.arguments)))
            case ir.Conditional():
                branches = map(unworded, (node.chosen, node.otherwise))
                return ir.Conditional(node.type, node.condition, *branches)
            case ir.Inlined() | ir.Overruled() if node.type == TEXT:
                value = unworded(node.value)
                return attrs.evolve(node, value=value) if isinstance(node, ir.Inlined) else value
            case ir.Call(function=name, arguments=[ir.Local(name=given)]) if name not in within:
                callee = self._known.get(name)
                if callee and callee.parameters == (given,) and (body := ir.returned_by(callee)):
                    return self._unworded(body, (*within, name)) if node.type == TEXT else node
        return node

    def _matters(self, node: ir.Expr) -> bool:
        return any(map(self._matters_itself, ir.parts_of(node)))

    def _matters_itself(self, node: ir.Expr) -> bool:
        match node:
            case ir.Read():
                return not node.certain
            case ir.Call(arguments=[_, ir.Const(value=key), *_]) if node.function == name_of(
                member
            ):
                versions = (s.defines[key] for s in self._members[key] if key in s.defines)
                return any(self._function_matters(version.function) for version in versions)
            case ir.Call() if node.function in OPERATIONS:
                return bool(OPERATIONS[node.function].effects & _AFFECTS_PLAY)
            case ir.Call():
                return self._function_matters(node.function)
        return False

    def _function_matters(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = True  # Stays so if the define is recursive.
            value = ir.returned_by(self._known.get(name)) if self._depth < _DEEPEST else None
            self._depth += 1
            self._verdicts[name] = value is None or self._matters(value)
            self._depth -= 1
        return self._verdicts[name]
