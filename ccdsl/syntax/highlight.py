"""Classifies text for syntax highlighting, whether or not it parses."""

from typing import Literal, NamedTuple

from ccdsl.syntax.lexemes import QUOTES, REST_OF_LINE, end_of, lexeme_at
from ccdsl.syntax.words import KEYWORDS

Kind = Literal["keyword", "name", "number", "dice", "text", "comment", "operator"]

_KINDS: dict[str, Kind] = {
    "comment": "comment",
    "decimal": "number",
    "dice_open": "dice",
    "dice_word": "dice",
    "number": "number",
    "possessive": "name",
    "text": "text",
    "word": "name",
    "yes_no": "keyword",
}
_BEFORE_COLON = frozenset(["else", "tactics"])


class Piece(NamedTuple):
    """The characters `text[start:end]`."""

    kind: Kind
    start: int
    end: int


def tokens(text: str) -> list[Piece]:
    """Classify everything but blanks. A keyword that is used as a field counts as a name.

    >>> [piece.kind for piece in tokens("if me.turn > 1d6")]
    ['keyword', 'name', 'operator', 'name', 'operator', 'dice']
    """
    pieces = []
    position, previous = 0, "\n"
    while (lexeme := lexeme_at(text, position, len(text)))[0] != "end":
        found, start, position = lexeme
        kind, word = _KINDS.get(found, "operator"), text[start:position]
        if found == "stray" and word in QUOTES:
            kind, position = "text", end_of(REST_OF_LINE, text, position, len(text))
        elif found == "dice_open":
            pieces.append(Piece(kind, start, position - 1))
            kind, start = "operator", position - 1
        elif found == "word" and _is_keyword(word, previous, text.startswith(":", position)):
            kind = "keyword"
        if not word.isspace():
            pieces.append(Piece(kind, start, position))
        previous = word
    return pieces


def _is_keyword(word: str, previous: str, before_colon: bool) -> bool:
    is_key = before_colon and previous in ("\n", "(", ",") and word not in _BEFORE_COLON
    if is_key or previous == ".":
        return False
    return (word.lower() if previous == "\n" else word) in KEYWORDS
