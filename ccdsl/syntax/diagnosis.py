"""Says why a line does not parse."""

from ccdsl.errors import Diagnostic, Span
from ccdsl.syntax.driver import Stuck
from ccdsl.syntax.scanner import Token


def explain(span: Span, tokens: list[Token], stuck: Stuck, start: str) -> Diagnostic:
    token = tokens[stuck.position]
    found = (
        "The line cannot end here." if token.text == "\n" else f"`{token.text}` does not fit here."
    )
    return token.problem or Diagnostic(Span(span.source, token.start, token.end), found)
