"""How the formatter writes tokens, and where it puts spaces between them."""

import re

from ccdsl.syntax.lexemes import PLAIN_SIGNS
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.words import RESERVED

_TIGHT_BEFORE = frozenset([")", "]", ",", ":", ";", "?", ".", ".."])
_SUFFIXES = frozenset(["_POSSESSIVE", "LABEL", "DICE_CLOSE", "DICE_SUFFIX", "DICE_OPEN_SUFFIX"])
_SIGNS_IN_NAMES = frozenset(["+", "-", "*", "/", ".", "(", ")", "[", "]", "?", "..", "^"])
_CAPITAL_D = re.compile(r"^([0-9]*)D")


def spelt(token: Token) -> str:
    text = token.text
    if "STRING" in token.terminals and not re.search(r'"|\\[“”]', text[1:-1]):
        return f'"{text[1:-1]}"'
    if token.terminals == ("_POSSESSIVE",):
        return f"'{text[1:]}"
    return _CAPITAL_D.sub(r"\1d", text).translate(PLAIN_SIGNS) if token.is_dice else text


def space_in_rule(before: Token | None, left: Token, right: Token, typed: str) -> str:
    """Return what goes between `left` and `right`, where `typed` is what stands there now."""
    if _SUFFIXES.intersection(right.terminals) and (not typed or "LABEL" in right.terminals):
        return ""
    if right.text in _TIGHT_BEFORE or left.opens or left.text in (".", ".."):
        return ""
    up, sign = (before, left) if left.text == "/" else (left, right)
    if not typed and sign.text == "/" and up and up.text.isdigit() and up.end == sign.start:
        return ""  # A fraction, such as `1/4`.
    after_dot = before is not None and before.text == "."
    if right.text in ("(", "[") and (after_dot or _ends_value(left)):
        return " " if typed else ""  # Touching makes it a call or an index.
    if left.text in ("+", "-"):
        if before is None or not _ends_value(before):
            return ""
        # After a word, `-3` may be a negative number rather than a subtraction.
        if before.is_word and before.end < left.start and not typed:
            return ""
    return " "


def space_in_command(before: Token | None, left: Token, right: Token, typed: str) -> str:
    """Leave alone whatever could be the inside of an unquoted name, such as `will-o'-wisp`."""
    after_dice = left.is_dice or (before and before.is_dice and left.text in "+-*/")
    in_name = any(not token.terminals or token.text in _SIGNS_IN_NAMES for token in (left, right))
    in_number = left.text == "," and right.text[0].isdigit()
    words_touch = not typed and left.text[-1].isalnum() and right.text[0].isalnum()
    possessive = right.terminals == ("_POSSESSIVE",)
    is_safe = after_dice or left.text in (":", "=", "==")
    if ((in_name or in_number or possessive) and not is_safe) or words_touch:
        return " " if typed else ""
    if len(typed) > 1 and right.terminals == ("NUMBER",) == left.terminals:
        return "  "  # Queued faces are often grouped by roll.
    return space_in_rule(before, left, right, typed)


def _ends_value(token: Token) -> bool:
    if token.is_word:
        return token.text not in RESERVED
    return token.text[-1] in ')]"”“%!' or token.text[-1].isalnum()
