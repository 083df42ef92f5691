"""Runs the LALR tables over tokens, building nodes as it goes.

Where a token has two readings that both fit, such as a keyword that is also a field's name, the
second is kept in reserve and tried if the first leads nowhere within a few tokens.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ccdsl.errors import Diagnostic, Error, Source, Span
from ccdsl.limits import MAX_DEPTH
from ccdsl.syntax import nodes

# Importing these registers their builders.
from ccdsl.syntax.builders import commands, declarations, expressions, statements  # noqa: F401
from ccdsl.syntax.builders.aliases import BUILDERS, block
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.tables import END, tables

_REACH = 12
_MOST_RETRIES = 200
MOST_MISTAKES = 50

# A state, its value, the value's start, end and depth, and the frame below. Frames are never
# changed, so going back to an earlier one costs nothing.
Frame = tuple[int, Any, int, int, int, Any]


class Stuck(NamedTuple):
    """The token that nothing fits, with the stacks before it and at the start of its line."""

    position: int
    frames: list[Frame]
    opening: Frame

    def expects(self, terminal: str) -> bool:
        return any(_fits(frame, terminal) for frame in self.frames)

    def could_open_with(self, terminal: str) -> bool:
        return _fits(self.opening, terminal)


class _Spoiled(list[Stuck | Diagnostic]):
    """The value of a part with mistakes in it, and so of every part around it."""


class _Run(list[Any]):
    """The values of a repeated part, which are spliced into the rule that holds it."""


class _Reduction(NamedTuple):
    symbol: str
    length: int
    build: Callable[..., Any] | None
    children: tuple[int | None, ...]
    passes_through: bool


@cache
def _reductions() -> list[_Reduction]:
    return [
        _Reduction(
            symbol,
            length,
            BUILDERS[alias] if alias else None,
            children,
            length == 1 and not alias and not symbol.startswith("_"),
        )
        for symbol, length, alias, children in tables().productions
    ]


class Parser:
    """One parse, which leaves either a `node` or `failures`."""

    def __init__(self, source: Source, tokens: list[Token], start: str) -> None:
        self.source = source
        self.tokens = tokens
        self.start = start
        self.actions = tables().actions
        self.reductions = _reductions()
        value = self.parse()
        self.failures: list[Stuck | Diagnostic] = value if isinstance(value, _Spoiled) else []
        self.node: Any = None if self.failures else value

    def parse(self) -> Any:
        frame: Frame = (tables().starts[self.start], None, 0, 0, 0, None)
        position = 0
        stuck_lines = _Spoiled()
        while not (self.tokens[position].terminals == (END,) and _fits(frame, END)):
            outcome = self.line(frame, position)
            if isinstance(outcome, Stuck):
                stuck_lines.append(outcome)
                broken = self.shift(frame, "BROKEN", self.tokens[position])
                if not broken or len(stuck_lines) == MOST_MISTAKES:
                    return stuck_lines
                frame = (broken[0], _Spoiled([outcome]), *broken[2:])
                position = self.after_line(position)
            else:
                frame, position = outcome
        while True:
            reduction = self.reductions[~self.actions[frame[0]][END]]
            frame = self.reduce(frame, reduction)
            if reduction.symbol == self.start:
                return frame[1]

    def line(self, frame: Frame, position: int) -> tuple[Frame, int] | Stuck:
        """Shift tokens up to and including the next change of line or indentation."""
        reserve: list[tuple[Frame, int, int]] = []
        stuck = Stuck(-1, [], frame)
        reading = retries = 0
        while True:
            token = self.tokens[position]
            terminals = token.terminals
            shifted = None
            while not shifted and reading < len(terminals):
                shifted = self.shift(frame, terminals[reading], token)
                reading += 1
            if shifted:
                if reading < len(terminals):
                    reserve.append((frame, position, reading))
                frame, position, reading = shifted, position + 1, 0
                if token.is_layout or terminals == ("BODY",):
                    return frame, position
                continue
            if position > stuck.position:
                stuck, retries = Stuck(position, [], stuck.opening), 0
            if position == stuck.position:
                stuck.frames.append(frame)
            retries += 1
            if not reserve or stuck.position - reserve[-1][1] > _REACH or retries > _MOST_RETRIES:
                return stuck
            frame, position, reading = reserve.pop()

    def after_line(self, position: int) -> int:
        """Pass over a faulty line with its block and `else` lines, to look for more mistakes."""
        depth = 0
        for after in range(position + 1, len(self.tokens)):
            previous, token = self.tokens[after - 1], self.tokens[after]
            depth += (previous.terminals == ("_INDENT",)) - (previous.terminals == ("_DEDENT",))
            belongs = token.terminals == ("_INDENT",) or token.text in ("else", "elif")
            if previous.is_layout and depth <= 0 and not belongs and not token.problem:
                return after
        return len(self.tokens) - 1

    def shift(self, frame: Frame, terminal: str, token: Token) -> Frame | None:
        """Make the reductions that `terminal` calls for and take it, if it fits."""
        actions, reductions = self.actions, self.reductions
        while (action := actions[frame[0]].get(terminal)) is not None and action < 0:
            reduction = reductions[~action]
            if reduction.passes_through:
                _, value, start, end, depth, below = frame
                frame = (actions[below[0]][reduction.symbol], value, start, end, depth, below)
            else:
                frame = self.reduce(frame, reduction)
        if action is None:
            return None
        return (action, token, token.start, frame[3] if token.is_layout else token.end, 0, frame)

    def reduce(self, frame: Frame, reduction: _Reduction) -> Frame:
        start = end = frame[3]
        depth = 0
        values: list[Any] = [None] * reduction.length
        for place in reversed(range(reduction.length)):
            _, values[place], start, _, child_depth, frame = frame
            if child_depth > depth:
                depth = child_depth
        children = [None if place is None else values[place] for place in reduction.children]
        value: Any
        if _Spoiled in map(type, values):
            spoiled = [part for part in values if type(part) is _Spoiled]
            value = _Spoiled([failure for part in spoiled for failure in part][:MOST_MISTAKES])
        elif reduction.symbol[0] == "_":
            value = _Run(children)
        elif reduction.build:
            value, depth = _built(reduction.build, Span(self.source, start, end), children, depth)
        else:
            value = children[0]
        return (self.actions[frame[0]][reduction.symbol], value, start, end, depth, frame)


def _built(build: Callable[..., Any], span: Span, parts: list[Any], depth: int) -> tuple[Any, int]:
    try:
        value = build(span, *(_spliced(parts) if _Run in map(type, parts) else parts))
    except Error as error:
        return _Spoiled(error.diagnostics), depth
    depth += isinstance(value, nodes.Expr) or build is block
    if depth > MAX_DEPTH + 1:  # A bare value is not nested at all.
        message = f"This is nested more than {MAX_DEPTH} deep."
        value = _Spoiled([Diagnostic(span, message, "Work out a part first, with `let`.")])
    return value, depth


def _fits(frame: Frame, terminal: str) -> bool:
    """Tell whether `terminal` can be shifted after whatever reductions it calls for."""
    actions, productions, starts, _ = tables()
    action = actions[frame[0]].get(terminal)
    pushed: list[int] = []
    while action is not None and action < 0:
        symbol, length, _, _ = productions[~action]
        if symbol in starts and terminal == END:
            return True
        for _ in range(length):
            if pushed:
                pushed.pop()
            else:
                frame = frame[5]
        state = actions[pushed[-1] if pushed else frame[0]][symbol]
        pushed.append(state)
        action = actions[state].get(terminal)
    return action is not None


def _spliced(children: list[Any]) -> list[Any]:
    values = []
    pending = children[::-1]
    while pending:
        child = pending.pop()
        if type(child) is _Run:
            pending += reversed(child)
        else:
            values.append(child)
    return values
