"""The functions that the grammar names after its arrows. Each gets a span and the rule's parts."""

from collections.abc import Callable
from typing import Any, TypeVar

from ccdsl.errors import Span
from ccdsl.syntax.scanner import Token

_Builder = TypeVar("_Builder", bound=Callable[..., Any])

BUILDERS: dict[str, Callable[..., Any]] = {}


def builder(function: _Builder) -> _Builder:
    BUILDERS[function.__name__] = function
    return function


def spelling(*tokens: Token) -> Any:
    """Return keywords as the grammar writes them, however they were typed."""
    return " ".join(token.text.lower() for token in tokens)


def span_of(token: Token, within: Span) -> Span:
    return Span(within.source, token.start, token.end)


@builder
def several(span: Span, *parts: Any) -> tuple[Any, ...]:
    return parts


@builder
def block(span: Span, *lines: Any) -> tuple[Any, ...]:
    """Like `several`, but counted as a level of nesting."""
    return lines


@builder
def words(span: Span, *tokens: Token) -> Any:
    return spelling(*tokens)
