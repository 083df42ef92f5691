"""Inline small defines, since a Python call costs more than their bodies do."""

from collections.abc import Callable, Mapping

import attrs

from ccdsl.compile.passes.building import temporary
from ccdsl.model import ir

_LARGEST = 40  # Nodes, counting those of the defines that it uses in turn.


class Inliner:
    def __init__(
        self, known: Mapping[str, ir.Function], is_spared: Callable[[str], bool] | None = None
    ) -> None:
        self._known, self._is_spared = known, is_spared or (lambda _: False)
        self._sizes: dict[str, int] = {}

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        return ir.rewrite(function, self._inline)

    def _inline(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Call) or self._size(node.function) > _LARGEST:
            return node
        callee = self._known[node.function]
        arguments = dict(zip(callee.parameters, node.arguments, strict=True))
        bindings = {
            name: ir.Bind(value.type, temporary().name, value)
            for name, value in arguments.items()
            if not isinstance(value, ir.Local)
        }

        def substitute(part: ir.Expr) -> ir.Expr:
            if isinstance(part, ir.Local) and part.name in arguments:
                given = bindings.get(part.name) or arguments[part.name]
                assert isinstance(given, ir.Local | ir.Bind)
                return attrs.evolve(part, name=given.name)
            return self._inline(part)

        value = ir.returned_by(ir.rewrite(callee, substitute))
        assert value
        return ir.Inlined(node.type, value, node.span, callee.label, tuple(bindings.values()))

    def _size(self, name: str) -> int:
        if name not in self._sizes:
            self._sizes[name] = _LARGEST + 1  # Stays so if the define is recursive.
            if (value := ir.returned_by(self._known.get(name))) and not self._is_spared(name):
                self._sizes[name] = sum(map(self._weight, ir.parts_of(value)))
        return self._sizes[name]

    def _weight(self, node: ir.Expr) -> int:
        if isinstance(node, ir.Call) and node.function in self._known:
            return 1 if self._is_spared(node.function) else self._size(node.function)
        return _LARGEST if isinstance(node, ir.Each) else 1
