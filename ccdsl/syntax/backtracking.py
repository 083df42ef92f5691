"""Feeds tokens to Lark's interactive parser, choosing among each token's readings.

A token can stand for several terminals: `count` is a keyword, and may also be a field's name. The
first reading that the parser accepts is fed to it. If others are possible too, a copy of the parser
is kept, and when the parse gets stuck within the next few tokens it resumes from that copy with the
next reading. Backtracking never crosses the end of a line.

A line that no choice of readings can parse is replaced by the terminal BROKEN, which every indented
block accepts, so that one parse finds the mistakes of many lines.
"""

from collections import deque
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple

import attrs
import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ccdsl.errors import Diagnostic, Source
from ccdsl.syntax import nodes
from ccdsl.syntax.grammar import END, LARK, LARK_NAMES, Branch, Start, accepted_by
from ccdsl.syntax.scanner import Token

MOST_MISTAKES = 50
_MOST_TOKENS_BACK = 12
_MOST_RETRIES = 200

# A parser as it stood before the token at a position, and that token's untried readings.
_Alternative = tuple[InteractiveParser, int, Sequence[lark.Token]]


@attrs.frozen(slots=False, eq=False)
class Stuck:
    """The furthest token that a line's parse reached and could not take."""

    position: int
    _parsers: list[InteractiveParser]  # As they stood before it, for each way of getting there.
    _at_line_start: InteractiveParser

    @cached_property
    def expected(self) -> frozenset[str]:
        return frozenset().union(*map(accepted_by, self._parsers))

    @cached_property
    def openers(self) -> frozenset[str]:
        """The terminals that could have started the line."""
        return accepted_by(self._at_line_start)


class Parse(NamedTuple):
    """The outcome of parsing some tokens: either a `node` or `failures`."""

    source: Source
    tokens: list[Token]
    start: Start
    node: nodes.Node | None
    failures: Sequence[Stuck | Diagnostic]


class Tree(NamedTuple):
    root: Branch | None  # None if a faulty line could not be skipped.
    leaves: list[Token]  # The token for each leaf, in order.
    faults: list[Stuck]  # One for each faulty line, which is a BROKEN leaf.


def parse_tree(tokens: list[Token], start: Start) -> Tree:
    parser = LARK.parse_interactive(start=start)
    position = 0
    leaves: list[Token] = []
    faults: list[Stuck] = []
    while tokens[position].terminals != (END,) or not (root := _finished(parser)):
        outcome = _feed_line(parser, tokens, position)
        if not isinstance(outcome, Stuck):
            leaves += tokens[position : outcome[1]]
            parser, position = outcome
            continue
        # Copying the parser at every token would be slow, so go back for the copies that matter.
        stuck = _feed_line(parser, tokens, position, copy_at=outcome.position)
        assert isinstance(stuck, Stuck)
        faults.append(stuck)
        leaves.append(tokens[position])
        parser = _copy(parser)
        try:
            parser.feed_token(*_readings(("BROKEN",)))
        except lark.UnexpectedToken:
            return Tree(None, leaves, faults)
        if len(faults) == MOST_MISTAKES:
            return Tree(None, leaves, faults)
        position = _after_faulty_line(tokens, position)
    return Tree(root, leaves, faults)


def _feed_line(
    at_line_start: InteractiveParser, tokens: list[Token], position: int, copy_at: int = -1
) -> tuple[InteractiveParser, int] | Stuck:
    """Feed a copy of the parser up to and including the next change of line or indentation."""
    parser = _copy(at_line_start)
    alternatives: deque[_Alternative] = deque(maxlen=_MOST_TOKENS_BACK + 1)
    copies = []
    readings: Sequence[lark.Token] = ()
    furthest, retries = -1, 0
    while True:
        token = tokens[position]
        if not readings:
            if position == copy_at:
                copies.append(_copy(parser))
            readings = _readings(token.terminals)
        if len(readings) > 1:
            choices = parser.choices()  # type: ignore[no-untyped-call]
            readings = [reading for reading in readings if reading.type in choices]
            if len(readings) > 1:
                alternatives.append((_copy(parser), position, readings[1:]))
        if readings:
            try:
                parser.feed_token(readings[0])
            except lark.UnexpectedToken:
                pass
            else:
                position, readings = position + 1, ()
                if token.is_layout or token.terminals == ("BODY",):
                    return parser, position
                continue
        retries = 1 if position > furthest else retries + 1
        furthest = max(furthest, position)
        is_in_reach = alternatives and furthest - alternatives[-1][1] <= _MOST_TOKENS_BACK
        if not is_in_reach or retries > _MOST_RETRIES:
            return Stuck(furthest, copies, at_line_start)
        parser, position, readings = alternatives.pop()


@cache
def _readings(terminals: tuple[str, ...]) -> tuple[lark.Token, ...]:
    """Lark needs only a token's type, so one instance serves for all that have that type."""
    return tuple(lark.Token(LARK_NAMES.get(each, each), each) for each in terminals)


def _finished(parser: InteractiveParser) -> Branch | None:
    try:
        root: Branch = _copy(parser).feed_token(*_readings((END,)))
    except lark.UnexpectedToken:
        return None
    return root


def _copy(parser: InteractiveParser) -> InteractiveParser:
    copy: InteractiveParser = parser.copy(deepcopy_values=False)  # type: ignore[no-untyped-call]
    return copy


def _after_faulty_line(tokens: list[Token], position: int) -> int:
    """Skip a line with its block and its `else` lines."""
    depth = 0
    for after in range(position + 1, len(tokens)):
        previous, token = tokens[after - 1], tokens[after]
        depth += (previous.terminals == ("_INDENT",)) - (previous.terminals == ("_DEDENT",))
        belongs = token.terminals == ("_INDENT",) or token.text in ("else", "elif")
        if previous.is_layout and depth <= 0 and not belongs and not token.problem:
            return after
    return len(tokens) - 1
