"""The context of a syntax error: the faulty line, its tokens, and what the parser expected."""

from collections.abc import Container
from functools import cached_property

from ccdsl.errors import Diagnostic, Span
from ccdsl.names import name_key
from ccdsl.syntax.backtracking import Parse, Stuck, parse_tree
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.words import KEYWORDS, RESERVED

_LONGEST_QUOTE = 60
_ENDS_NAME = RESERVED | {
    "anyway",
    "as",
    "choosing",
    "default",
    "like",
    "once",
    "overruling",
    "then",
}


class ErrorSite:
    """`token` is the one that did not fit, and `place` is its index in `line`."""

    def __init__(self, parse: Parse, stuck: Stuck, names: Container[str] = ()) -> None:
        self.names = names
        tokens = parse.tokens
        self.source, self.tokens, self.stuck = parse.source, tokens, stuck
        self.start = parse.start
        self.is_command = parse.start == "command_line"
        self.token = tokens[stuck.position]
        self.previous = tokens[max(stuck.position - 1, 0)]
        self.following = tokens[min(stuck.position + 1, len(tokens) - 1)]
        self.line_start, end = self.line_bounds(stuck.position)
        self.line = tokens[self.line_start : end] or [self.token]
        self.place = stuck.position - self.line_start
        self.words = [token.text.lower() for token in self.line]
        self.first = self.words[0]

    def line_bounds(self, position: int) -> tuple[int, int]:
        start = end = position
        while start and not self.tokens[start - 1].is_layout:
            start -= 1
        while not self.tokens[end].is_layout:
            end += 1
        return start, end

    def accepts(self, terminal: str) -> bool:
        return terminal in self.stuck.expected

    def expects(self, spelling: str) -> bool:
        return self.accepts(f'"{spelling}"')

    def opens_with(self, spelling: str) -> bool:
        return f'"{spelling}"' in self.stuck.openers

    def is_declared(self, token: Token) -> bool:
        return name_key(token.text) in self.names

    def is_keyword(self, token: Token) -> bool:
        return token.text.lower() in KEYWORDS

    def gets_further_with(self, keyword: str) -> bool:
        """Tell whether the line would parse further if it opened with this keyword."""
        tokens = self.tokens.copy()
        tokens[self.line_start] = self.line[0].read_as(f'"{keyword}"')
        faults = parse_tree(tokens, self.start).faults
        read = range(self.line_start, self.stuck.position + 1)
        return not any(each.position in read for each in faults)

    @property
    def wants_value(self) -> bool:
        return self.accepts("DECIMAL")

    @cached_property
    def statement(self) -> list[Token]:
        """The innermost one-line statement around the stuck token, as far as the line's end."""
        start = depth = 0
        opens_block = self.first in KEYWORDS and self.first not in ("add", "state")
        for place, token in enumerate(self.line[: self.place]):
            depth += token.opens - token.closes
            if token.text == ":" and not depth and opens_block:
                start = place + 1
        return self.line[start:] or self.line

    @cached_property
    def statement_words(self) -> list[str]:
        return self.words[-len(self.statement) :]

    @cached_property
    def open_bracket(self) -> Token | None:
        brackets = open_brackets(self.line[: self.place])
        return brackets[-1] if brackets else None

    def name_run(self) -> list[Token]:
        """Return the words around the stuck token that look like one unquoted name."""
        if not self.place or not _in_name(self.token) or self.token.text == "-":
            return []
        start = end = self.place
        while start and _in_name(self.line[start - 1]) and self._joins_name(start):
            start -= 1
        while end < len(self.line) and _in_name(self.line[end]):
            if self.words[end] == "-" and self.line[end - 1].end != self.line[end].start:
                break
            end += 1
        return self.line[start:end] if start < self.place and self.line[start].is_word else []

    def _joins_name(self, place: int) -> bool:
        before, after = self.line[place - 1], self.line[place]
        return place == self.place or (before.end == after.start and before.text != ")")

    def text(self, tokens: list[Token]) -> str:
        """Return tokens as they were typed, shortened if they are too long for a message."""
        text = self.source.text[tokens[0].start : tokens[-1].end] if tokens else ""
        text = " ".join(text.split())
        return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"

    def error(self, message: str, hint: str | None, at: list[Token] | None = None) -> Diagnostic:
        at = at or [self.token]
        return Diagnostic(Span(self.source, at[0].start, at[-1].end), message, hint)


def open_brackets(tokens: list[Token]) -> list[Token]:
    brackets = []
    for token in tokens:
        if token.opens:
            brackets.append(token)
        elif token.closes and brackets:
            brackets.pop()
    return brackets


def _in_name(token: Token) -> bool:
    if token.is_word:
        return token.text not in _ENDS_NAME
    return token.terminals in (("NUMBER",), ("_POSSESSIVE",)) or token.text in ("-", "'", "’")
