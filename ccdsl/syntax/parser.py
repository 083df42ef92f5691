"""Parses packs, commands and expressions."""

from collections.abc import Collection
from typing import Any

from ccdsl.errors import Diagnostic, Error, Source, Span
from ccdsl.names import name_key
from ccdsl.syntax import nodes as n
from ccdsl.syntax.driver import Parser, Stuck
from ccdsl.syntax.layout import split_commands, whole
from ccdsl.syntax.scanner import Token, scan
from ccdsl.syntax.words import DECLARATION_WORDS


class _Attempt:
    def __init__(self, span: Span, tokens: list[Token], start: str) -> None:
        self.span, self.start = span, start
        self.parser = Parser(span.source, tokens)
        self.node: Any = self.parser.parse(start)

    def mistakes(self) -> list[Diagnostic]:
        if not self.parser.failures:
            return []
        from ccdsl.syntax.diagnosis import explain

        return [
            explain(self.span, self.parser.tokens, failure, self.start)
            if isinstance(failure, Stuck)
            else failure
            for failure in self.parser.failures
        ]


def parse_pack(source: Source) -> tuple[tuple[n.Declaration, ...], list[Diagnostic]]:
    """Return the declarations that are sound, and the mistakes in the others."""
    declarations: list[n.Declaration] = []
    mistakes: list[Diagnostic] = []
    for span in split_commands(whole(source)):
        attempt = _Attempt(span, scan(span), "declaration")
        mistakes += attempt.mistakes()
        if attempt.node:
            declarations.append(attempt.node)
    return tuple(declarations), mistakes


def parse_command(span: Span, names: Collection[str] = ()) -> n.Statement | n.Declaration:
    """Parse one command. `names` holds the keys of the names that need no quotes in it."""
    tokens = scan(span, names)
    starts = ["command_line", "declaration"]
    if _opens_declaration(tokens, names):
        starts.reverse()
    attempts = []
    for start in starts:
        attempt = _Attempt(span, tokens if start == "command_line" else scan(span), start)
        node: n.Statement | n.Declaration | None = attempt.node
        if isinstance(node, n.Thing) and not (node.members or node.like):
            continue
        if node:
            return node
        attempts.append(attempt)
    raise Error(*max(attempts, key=lambda attempt: attempt.parser.reached).mistakes())


def _opens_declaration(tokens: list[Token], names: Collection[str]) -> bool:
    first = tokens[0].text.lower()
    return first in DECLARATION_WORDS and first != "remove" and name_key(first) not in names


def parse_expression(source: Source | Span, names: Collection[str] = ()) -> n.Expr:
    span = whole(source) if isinstance(source, Source) else source
    attempt = _Attempt(span, scan(span, names), "expression_line")
    if mistakes := attempt.mistakes():
        raise Error(*mistakes)
    node: n.Expr = attempt.node
    return node
