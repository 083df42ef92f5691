"""Give an event the arguments that are the same constant wherever a line-up sets it off."""

from collections.abc import Sequence

from ccdsl.model import ir
from ccdsl.model.ruleset import BUILT_IN_EVENTS


class ConstantArguments:
    def __init__(self, functions: Sequence[ir.AnyFunction]) -> None:
        self._calls: dict[str, list[ir.Call]] = {}
        self._named: set[str] = set()  # The engine calls these, with arguments of its own.
        for node in ir.walk(tuple(functions)):
            if isinstance(node, ir.Call):
                self._calls.setdefault(node.function, []).append(node)
            elif isinstance(node, ir.Const) and isinstance(node.value, str):
                self._named.add(node.value)

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        if not (isinstance(function, ir.Function) and function.event):
            return function
        if function.name in self._named or function.event.key in BUILT_IN_EVENTS:
            return function
        calls = (call.arguments for call in self._calls.get(function.name, ()))
        by_parameter = zip(function.parameters, zip(*calls, strict=True), strict=False)
        known = {
            name: first
            for name, (first, *others) in by_parameter
            if isinstance(first, ir.Const)
            and all(isinstance(each, ir.Const) and each.value is first.value for each in others)
        }

        def substituted(node: ir.Expr) -> ir.Expr:
            return known.get(node.name, node) if isinstance(node, ir.Local) else node

        return ir.rewrite(function, substituted)
