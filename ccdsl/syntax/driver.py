"""Runs the LALR tables over tokens, building nodes as it goes.

Where a token has two readings that both fit, such as a keyword that is also a field's name, the
second is kept in reserve and tried if the first leads nowhere within a few tokens.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ccdsl.errors import Diagnostic, Error, Source, Span, mistake
from ccdsl.limits import MAX_DEPTH

# Importing these registers their builders.
from ccdsl.syntax import commands, declarations, expressions, nodes, statements  # noqa: F401
from ccdsl.syntax.builders import BUILDERS
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.tables import END, tables

_LOOKAHEAD = 12
_MOST_RETRIES = 200
_MOST_MISTAKES = 50

# A state, its value, the value's start, end and depth, and the frame below. Frames are never
# changed, so going back to an earlier one costs nothing.
Frame = tuple[int, Any, int, int, int, Any]


class Stuck(NamedTuple):
    """The token that nothing fits, and the parser's stacks as they stood before it."""

    position: int
    frames: list[Frame]

    def expects(self, terminal: str) -> bool:
        return any(_fits(frame, terminal) for frame in self.frames)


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
    """One parse. Afterwards `failures` lists what went wrong, with at most one for each line."""

    def __init__(self, source: Source, tokens: list[Token]) -> None:
        self.source = source
        self.tokens = tokens
        self.actions = tables().actions
        self.reductions = _reductions()
        self.failures: list[Stuck | Diagnostic] = []
        self.reached = 0  # How far the parse got before its first failure.

    def parse(self, start: str) -> Any:
        tokens = self.tokens
        frame: Frame | None = (tables().starts[start], None, 0, 0, 0, None)
        position = 0
        while frame and len(self.failures) < _MOST_MISTAKES:
            try:
                if tokens[position].terminals == (END,) and _fits(frame, END):
                    return self.finish(frame, start)
                frame, position = self.line(frame, position)
            except _LineFailed as failed:
                self.failures.append(failed.args[0])
                frame, position = self.skip(frame, position)
            except Error as error:
                self.failures.append(error.diagnostics[0])
                self.reached = self.reached or len(tokens)
                frame, position = self.skip(frame, position)
        return None

    def finish(self, frame: Frame, start: str) -> Any:
        while True:
            reduction = self.reductions[~self.actions[frame[0]][END]]
            frame = self.reduce(frame, reduction)
            if reduction.symbol == start:
                return frame[1]

    def line(self, frame: Frame, position: int) -> tuple[Frame, int]:
        """Shift tokens up to and including the next change of line or indentation."""
        tokens = self.tokens
        reserve: list[tuple[Frame, int, int]] = []
        stuck = Stuck(-1, [])
        reading = retries = 0
        while True:
            token = tokens[position]
            terminals = token.terminals
            while reading < len(terminals) and not _fits(frame, terminals[reading]):
                reading += 1
            if reading < len(terminals):
                if reading + 1 < len(terminals):
                    reserve.append((frame, position, reading + 1))
                frame = self.shift(frame, terminals[reading], token)
                position, reading = position + 1, 0
                if token.text == "\n" or terminals == ("BODY",):
                    return frame, position
                continue
            if position > stuck.position:
                stuck, retries = Stuck(position, []), 0
            if position == stuck.position:
                stuck.frames.append(frame)
            retries += 1
            if (
                not reserve
                or stuck.position - reserve[-1][1] > _LOOKAHEAD
                or retries > _MOST_RETRIES
            ):
                self.reached = self.reached or stuck.position
                raise _LineFailed(stuck)
            frame, position, reading = reserve.pop()

    def shift(self, frame: Frame, terminal: str, token: Token) -> Frame:
        actions, reductions = self.actions, self.reductions
        while (action := actions[frame[0]][terminal]) < 0:
            reduction = reductions[~action]
            if reduction.passes_through:
                _, value, start, end, depth, below = frame
                frame = (actions[below[0]][reduction.symbol], value, start, end, depth, below)
            else:
                frame = self.reduce(frame, reduction)
        end = frame[3] if token.text == "\n" else token.end
        return (action, token, token.start, end, 0, frame)

    def reduce(self, frame: Frame, reduction: _Reduction) -> Frame:
        start = end = frame[3]
        depth = 0
        values = [None] * reduction.length
        for place in reversed(range(reduction.length)):
            _, values[place], start, _, child_depth, frame = frame
            depth = max(depth, child_depth)
        children = [None if place is None else values[place] for place in reduction.children]
        value: Any
        if reduction.symbol[0] == "_":
            value = _Run(children)
        elif self.failures:
            value = None  # Parts are missing, and only further mistakes are wanted.
        elif reduction.build:
            span = Span(self.source, start, end)
            value = reduction.build(span, *_spliced(children))
            depth += isinstance(value, nodes.Expr) or reduction.build.__name__ == "block"
            if depth > MAX_DEPTH + 1:
                message = f"This is nested more than {MAX_DEPTH} deep."
                raise mistake(message, "Work out a part first, with `let` or `define`.", span)
        else:
            value = children[0]
        return (self.actions[frame[0]][reduction.symbol], value, start, end, depth, frame)

    def skip(self, frame: Frame, position: int) -> tuple[Frame | None, int]:
        """Pass over a faulty line with its block and `else` lines, to look for more mistakes."""
        if not _fits(frame, "BROKEN"):
            return None, position
        try:
            frame = self.shift(frame, "BROKEN", self.tokens[position])
        except Error:
            return None, position
        depth = 0
        for after in range(position + 1, len(self.tokens)):
            previous, token = self.tokens[after - 1], self.tokens[after]
            depth += (previous.terminals == ("_INDENT",)) - (previous.terminals == ("_DEDENT",))
            belongs = token.terminals == ("_INDENT",) or token.text in ("else", "elif")
            if previous.text == "\n" and depth <= 0 and not belongs and not token.problem:
                return frame, after
        return None, position


class _LineFailed(Exception):
    pass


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
