"""Turns Lark's parse tree into nodes, from the leaves up.

A branch is labelled with its rule's alias, or else the rule's name. It is built by the function of
that name in this package or, if there is none, by the node class of that name (`for_each` is
`ForEach`). Either is called with the branch's span and then its children, already built.
"""

import re
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import get_args

import lark

from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.limits import MAX_DEPTH
from ccdsl.syntax import nodes
from ccdsl.syntax.backtracking import MOST_MISTAKES, Stuck
from ccdsl.syntax.builders import commands, common, declarations, expressions, statements, texts
from ccdsl.syntax.grammar import ParseTree, Repetition

Builder = Callable[..., object]

BUILDERS: dict[str, Builder] = {
    re.sub("(?<=.)(?=[A-Z])", "_", name).lower(): node
    for name, node in vars(nodes).items()
    if isinstance(node, type) and issubclass(node, nodes.Node)
} | {
    name: function
    for module in (commands, common, declarations, expressions, statements, texts)
    for name, function in vars(module).items()
    if isinstance(function, FunctionType) and function.__module__ == module.__name__
}
_EXPRESSIONS = frozenset(get_args(nodes.Expr))


def build(
    root: ParseTree, source: Source, builders: Mapping[str, Builder]
) -> tuple[nodes.Node | None, list[Stuck | Diagnostic]]:
    """Return the node, or the mistakes in it. A tree may be too deep to recurse over."""
    values: list[object] = []
    depths: list[int] = []  # How deeply each of `values` nests.
    failures: list[Stuck | Diagnostic] = []
    # A tuple is a branch whose children are done, with the lengths of the lists before them.
    pending: list[ParseTree | lark.Token | tuple[ParseTree, int, int] | None] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Repetition):
            pending += reversed(item.items)
        elif isinstance(item, lark.Tree):
            pending.append((item, len(values), len(failures)))
            pending += reversed(item.children)
        elif isinstance(item, tuple):
            tree, first, earlier_failures = item
            value, depth = None, max(depths[first:] or (0,))
            if len(failures) == earlier_failures:
                try:
                    value, depth = _branch(tree, source, builders[tree.data], values[first:], depth)
                except Error as error:
                    failures += error.diagnostics
            values[first:], depths[first:] = (value,), (depth,)
        else:
            values.append(None if item is None else item.value)
            depths.append(0)
            if isinstance(values[-1], Stuck):
                failures.append(values[-1])
    return values[0] if isinstance(values[0], nodes.Node) else None, failures[:MOST_MISTAKES]


def _branch(
    tree: ParseTree, source: Source, builder: Builder, children: list[object], depth: int
) -> tuple[object, int]:
    if builder is common.inner:
        return children[0], depth
    meta = tree.meta
    span = Span(source, 0, 0) if meta.empty else Span(source, meta.start_pos, meta.end_pos)
    value = builder(span, *children)
    depth += type(value) in _EXPRESSIONS or builder is common.block
    if depth > MAX_DEPTH + 1:  # A bare value is not nested at all.
        message = f"This is nested more than {MAX_DEPTH} deep."
        raise mistake(message, "Work out a part first, with `let`.", span)
    return value, depth
