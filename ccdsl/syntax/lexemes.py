"""The regular expressions for words, numbers, dice, signs and quoted text."""

import re
import unicodedata

from ccdsl.dice import MODIFIER_PATTERN

_NO_WIDTH = r"\u00ad\u200b\u200e\u200f\u2060\ufeff"
INVISIBLE = re.compile(f"[{_NO_WIDTH}]")
BLANK = rf"[ \t\u00a0\u2000-\u200a\u202f\u205f\u3000{_NO_WIDTH}]"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
QUOTES = frozenset('"“”„')
REST_OF_LINE = re.compile(r"[^\n]*")
PLAIN_SIGNS = str.maketrans("‐‑–−—×÷－＋＊／", "-----*/-+*/")
PLAIN_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "…": ".."}

# A placeholder may hold quotes of its own. Text closes with its own style of quote if it can, so
# that "she said “no”" keeps its inner pair.
_INSIDE = r"(?:\\[^\n]|\{\{|\{[^{}\n]*+\}|[^%s\n])*+"
TEXT = "|".join(
    [
        '"' + _INSIDE % '"' + '"',
        '["“„”]' + _INSIDE % "”“„" + "”",
        "[“„”]" + _INSIDE % '"“' + '["“]',
    ]
)
DICE_HEAD = re.compile(r"(?P<count>\d*)[dDｄＤ](?P<sides>\d+|%|[fF])")
# The `x` of `1d10x10`. Other letters that touch dice are kept with them, to be refused by name.
TIMES = re.compile(r"[xX](?= ?[\d(])")
_UNKNOWN_MODIFIER = r"(?:!++[^\W\d]\w*+)"
DICE_TAIL = re.compile(rf"(?i:{MODIFIER_PATTERN})?(?:(?!{TIMES.pattern})\w*{_UNKNOWN_MODIFIER}?)?")
# The `#2` of `Owl #2`.
NUMBERED = re.compile(rf"{BLANK}*+#(\d++)(?!\w)")
_PIECE = re.compile(
    rf"""{BLANK}*+(?:
      (?P<dice_open>\d*+[dDｄＤ]\()
    | (?P<dice_word>\d++[dDｄＤ](?:\d++|%|[fF])(?-x:{DICE_TAIL.pattern})
        | [dDｄＤ](?:\d++|%|[fF])(?i-x:{MODIFIER_PATTERN}){_UNKNOWN_MODIFIER}?)
    | (?P<yes_no>yes/no\b)
    | (?P<word>[^\W\d]\w*+)
    | (?P<newline>\n)
    | (?P<decimal>\d++\.\d++)
    | (?P<number>\d++)
    | (?P<comment>\#[^\n]*+)
    | (?P<text>{TEXT})
    | (?P<possessive>(?<![\s(\[,:=])['’‘´][sS]?(?!\w))
    | (?P<operator>[-+*/=!<>‐‑–−—×÷－＋＊／]=|\.\.|[-+*/^=<>.,:;?()\[\]‐‑–−—×÷－＋＊／≤≥≠…])
    | (?P<stray>.)
    | (?P<end>\Z))""",
    re.VERBOSE,
)
_WORD_REST = re.compile(r"\w*")


def lexeme_at(text: str, position: int, limit: int) -> tuple[str, int, int]:
    """Return the kind, start and end of the next lexeme. After the last, the kind is `end`."""
    match = _PIECE.match(text, position, limit)
    assert match and match.lastgroup
    kind = match.lastgroup
    start, end = match.span(kind)
    if kind == "word":
        end = word_end(text, end, limit)
    return kind, start, end


def written_sides(head: re.Match[str]) -> int | None:
    """Return the sides in a match of `DICE_HEAD`. Fudge dice have none."""
    sides = head["sides"]
    return None if sides in "fF" else 100 if sides == "%" else int(sides)


def word_end(text: str, end: int, limit: int) -> int:
    """Extend a word over the accents and joiners that `re` does not count as letters."""
    while end < limit and text[end] > "\x7f" and _joins(text[end]):
        end = end_of(_WORD_REST, text, end + 1, limit)
    return end


def end_of(pattern: re.Pattern[str], text: str, position: int, limit: int) -> int:
    match = pattern.match(text, position, limit)
    return match.end() if match else position


def _joins(letter: str) -> bool:
    return unicodedata.category(letter)[0] == "M" or letter in "\u200c\u200d"
