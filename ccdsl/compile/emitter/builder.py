"""Builds `ast` nodes tagged with their place in the pack, and holds the emitter's state."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeGuard

from ccdsl.compile.units import CONSTANTS, Site, Variant, heeds_overrules
from ccdsl.engine.operations import OPERATIONS
from ccdsl.errors import Span
from ccdsl.model.ir import THIS
from ccdsl.model.ruleset import Ruleset

Code = list[ast.stmt]
OWN_DATA = "own data"

_LOAD, _STORE = ast.Load(), ast.Store()
_BINARY: dict[str, ast.operator] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "//": ast.FloorDiv(),
}
_COMPARISONS: dict[str, ast.cmpop] = {
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
    "is": ast.Is(),
    "is not": ast.IsNot(),
    "in": ast.In(),
}


def _is_literal(value: object) -> TypeGuard[int | str | None]:
    if type(value) is tuple:
        return all(map(_is_literal, value))
    return value is None or value is ... or type(value) in (int, float, str, bool)


class Builder:
    """A node's line number is an index into `sites`, so a traceback leads back to the pack."""

    def __init__(
        self, ruleset: Ruleset, variant: Variant, memo_inputs: Container[object] | None = None
    ) -> None:
        self.memo_inputs = memo_inputs  # The keys that memoised defines read, if that is known.
        self.ruleset, self.covered = ruleset, variant == "covered"
        self.traced, self.heeds_overrules = variant == "traced", heeds_overrules(variant)
        self.notes_causes = not self.traced and bool(ruleset.health_fields)
        self.sites: list[Site] = []
        self.constants: list[object] = []
        self._at: dict[str, Any] = {"lineno": 1, "col_offset": 0}
        self._borrowed: dict[int, str] = {}
        self._held = 0

        # These describe the function that is being emitted.
        self.label = ""
        self.noted_span: Span | None = None  # Statements that a pass adds have their parent's.
        self.keeps_data = False  # Whether it has `this.data` in a local.
        self.calls_out = False  # Whether it calls another compiled function.
        self.stop: Callable[[], ast.stmt] = self.returning  # What `stop` compiles to here.
        self.slot_names: dict[int, str] = {}  # What its modifiers can change.

    @contextmanager
    def at(self, span: Span | None) -> Iterator[None]:
        outer = self._at
        if span:
            self.sites.append((span, self.label))
            self._at = {"lineno": len(self.sites), "col_offset": 0}
        yield
        self._at = outer

    def name(self, name: str) -> ast.expr:
        return ast.Name(name, _LOAD, **self._at)

    def constant(self, value: object) -> ast.expr:
        """Embed a value. One that Python cannot embed comes in as a parameter's default."""
        if _is_literal(value):
            return ast.Constant(sys.intern(value) if type(value) is str else value, **self._at)
        self.constants.append(value)
        name = self._borrowed[len(self.constants) - 1] = f"constant {len(self.constants)}"
        return self.name(name)

    def temporary(self) -> str:
        self._held += 1
        return f"temporary {self._held}"

    def bind(self, name: str, value: ast.expr) -> ast.expr:
        return ast.NamedExpr(self._target(name), value, **self._at)

    def after(self, binding: ast.expr, name: str, value: ast.expr) -> ast.expr:
        """Evaluate the binding of a name, then the value. `x is x` is the cheapest true test."""
        return self.either(self.operation(binding, "is", name), value, self.constant(None))

    def attribute(self, owner: ast.expr | str, name: str) -> ast.expr:
        return ast.Attribute(self._expr(owner), name, _LOAD, **self._at)

    def data_of(self, thing: ast.expr) -> ast.expr:
        is_kept = self.keeps_data and isinstance(thing, ast.Name) and thing.id == THIS
        return self.name(OWN_DATA) if is_kept else self.attribute(thing, "data")

    def item(self, owner: ast.expr | str, key: ast.expr) -> ast.expr:
        return ast.Subscript(self._expr(owner), key, _LOAD, **self._at)

    def call(self, function: ast.expr | str, *arguments: ast.expr | str) -> ast.expr:
        return ast.Call(self._expr(function), list(map(self._expr, arguments)), [], **self._at)

    def run(self, name: str, *arguments: ast.expr | str) -> ast.expr:
        """Call one of the engine's operations, checking the call against its declaration."""
        assert name in OPERATIONS, f"There is no operation `{name}`."
        assert OPERATIONS[name].accepts(len(arguments)), f"Wrong arguments for `{name}`."
        return self.call(name, *arguments)

    def trace(self, method: str, *arguments: ast.expr | str) -> ast.expr:
        return self.call(self.attribute(self.attribute("game", "trace"), method), *arguments)

    def is_int(self, value: ast.expr) -> ast.expr:
        return self.operation(self.call("type", value), "is", "int")

    def operation(self, left: ast.expr | str, operator: str, right: ast.expr | str) -> ast.expr:
        left, right = self._expr(left), self._expr(right)
        if operator in _BINARY:
            return ast.BinOp(left, _BINARY[operator], right, **self._at)
        return ast.Compare(left, [_COMPARISONS[operator]], [right], **self._at)

    def logic(self, operator: str, *operands: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.And() if operator == "and" else ast.Or(), list(operands), **self._at)

    def negation(self, operand: ast.expr) -> ast.expr:
        return ast.UnaryOp(ast.Not(), operand, **self._at)

    def either(self, test: ast.expr, chosen: ast.expr, otherwise: ast.expr) -> ast.expr:
        return ast.IfExp(test, chosen, otherwise, **self._at)

    def tuple_of(self, items: Sequence[ast.expr | str]) -> ast.expr:
        return ast.Tuple(list(map(self._expr, items)), _LOAD, **self._at)

    def list_of(self, items: Sequence[ast.expr | str]) -> ast.expr:
        return ast.List(list(map(self._expr, items)), _LOAD, **self._at)

    def each(self, value: ast.expr, name: str, items: ast.expr, *tests: ast.expr) -> ast.expr:
        clause = ast.comprehension(self._target(name), items, list(tests), 0)
        return self.run("tuple", ast.ListComp(value, [clause], **self._at))

    def deferred(self, value: ast.expr) -> ast.expr:
        """Make a function of no arguments, which sees the local names as they are when called."""
        return ast.Lambda(ast.arguments([], [], None, [], [], None, []), value, **self._at)

    def empty_map(self) -> ast.expr:
        return ast.Dict([], [], **self._at)

    def do(self, value: ast.expr) -> ast.stmt:
        return ast.Expr(value, **self._at)

    def assign(self, target: ast.expr | str, value: ast.expr | str) -> ast.stmt:
        return ast.Assign([self._target(target)], self._expr(value), **self._at)

    def increase(self, target: ast.expr, amount: int) -> ast.stmt:
        return ast.AugAssign(self._target(target), ast.Add(), self.constant(amount), **self._at)

    def returning(self, value: ast.expr | str | None = None) -> ast.stmt:
        return ast.Return(None if value is None else self._expr(value), **self._at)

    def breaking(self) -> ast.stmt:
        return ast.Break(**self._at)

    def when(self, test: ast.expr, body: Code, otherwise: Code | None = None) -> ast.stmt:
        return ast.If(test, self._block(body), otherwise or [], **self._at)

    def loop(self, target: ast.expr | str, items: ast.expr, body: Code) -> ast.stmt:
        return ast.For(self._target(target), items, self._block(body), [], **self._at)

    def loop_while(self, test: ast.expr, body: Code) -> ast.stmt:
        return ast.While(test, self._block(body), [], **self._at)

    def attempt(
        self,
        body: Code,
        cleanup: Code | None = None,
        catch: tuple[str, Code] | None = None,
        otherwise: Code | None = None,
    ) -> ast.stmt:
        """Make a `try`. What is caught is known to its handler as `caught`."""
        handlers = []
        if catch:
            handlers = [ast.ExceptHandler(self.name(catch[0]), "caught", catch[1], **self._at)]
        return ast.Try(self._block(body), handlers, otherwise or [], cleanup or [], **self._at)

    def function(self, name: str, parameters: Sequence[str], body: Code) -> Code:
        """Define a global function, which takes in every constant used since the last one."""
        borrowed, self._borrowed, self._held = self._borrowed, {}, 0
        names = [ast.arg(each, **self._at) for each in (*parameters, *borrowed.values())]
        defaults = [self.item(CONSTANTS, self.constant(index)) for index in borrowed]
        arguments = ast.arguments([], names, None, [], [], None, defaults)
        return [ast.FunctionDef(name, arguments, self._block(body), [], **self._at)]

    def _block(self, body: Code) -> Code:
        return body or [ast.Pass(**self._at)]

    def _expr(self, value: ast.expr | str) -> ast.expr:
        return self.name(value) if isinstance(value, str) else value

    def _target(self, target: ast.expr | str) -> Any:
        node: Any = self._expr(target)
        for part in (node, *getattr(node, "elts", ())):
            part.ctx = _STORE
        return node
