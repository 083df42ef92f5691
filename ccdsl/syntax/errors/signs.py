"""Mistakes in signs, quotes, brackets and dice, many of them habits from other languages."""

import re
import unicodedata

from ccdsl.dice import MODIFIER_PATTERN
from ccdsl.errors import Diagnostic, Span
from ccdsl.syntax.errors.error_site import ErrorSite, open_brackets
from ccdsl.syntax.lexemes import CONTROL, INVISIBLE, QUOTES

_TWO_ROLLS = {
    **dict.fromkeys(("adv", "advantage"), "2d20kh1"),
    **dict.fromkeys(("dis", "disadv", "disadvantage"), "2d20kl1"),
}
_BRACES = "Braces belong only inside text.", "A block is indented, and a list goes in `[ ]`."
_COMMENT = "A comment starts with `#`.", "Write `# like this`."
_FOREIGN_SIGNS: dict[str, tuple[str, str]] = {
    "//": _COMMENT,
    "/*": _COMMENT,
    "```": ("This line marks code in a chat or on a page, and is no part of it.", "Delete it."),
    "{": _BRACES,
    "}": _BRACES,
    "%": ("There are no percentages.", "For 150%, write `* 1.5`."),
    "\\": (
        "A backslash cannot continue a line.",
        "A line goes on for as long as a bracket is open.",
    ),
    **{
        sign: (f"`{sign}` is not a sign of this language.", f"Write `{valid}`.")
        for sign, valid in {
            "...": "..",
            "===": "==",
            "!==": "!=",
            "&&": "and",
            "||": "or",
            "**": "^",
            "=>": ">=",
            "=<": "<=",
            "<>": "!=",
            ":=": "=",
            "&": "and",
            "|": "or",
            "!": "not",
        }.items()
    },
}
_BAD_SIDES = re.compile(r"[0-9]*[dD] ?[-–−] ?[0-9]+")
_SPLIT_DICE = re.compile(r"([0-9]+) *([dD]) *([0-9]+|%|[fF]\b)")
_THOUSANDS = re.compile(r"(?<=[0-9]),[0-9]{3}\b")
_NO_SIDES = re.compile(r"[0-9]+[dD]\b")
_GUILLEMETS = re.compile(r"[«»]([^«»\n]*)[«»]")
_SINGLE_QUOTED = re.compile(r"['‘’`](?!``)([^\n]*?)['’`](?!\w)")


def stray_letter(site: ErrorSite) -> Diagnostic | None:
    token = site.token
    if CONTROL.match(token.text) and len(token.text) == 1:
        message = f"There is an invisible control character here (U+{ord(token.text):04X})."
        return site.error(message, "Delete it, or type the line again.")
    if INVISIBLE.fullmatch(token.text):
        message = f"An invisible character splits this word: {_described(token.text)}."
        return site.error(message, "Type the word again.")
    for each in site.line:
        if quoted := _GUILLEMETS.match(site.source.text, each.start):
            return _double_quotes(site, quoted)
    unclosed = [token for token in site.line if token.text in QUOTES]
    if unclosed:
        quotes = [token for token in site.line if token.text[0] in QUOTES]
        hint = 'End it with `"` on the same line. For a quote inside text, write `\\"`.'
        return site.error("This text has no closing quote.", hint, quotes[:1])
    quoted = _SINGLE_QUOTED.match(site.source.text, token.start)
    if quoted and not (site.previous.is_word and site.previous.end == token.start):
        return _double_quotes(site, quoted)
    return None


def _double_quotes(site: ErrorSite, quoted: re.Match[str]) -> Diagnostic:
    message = "Text and names take double quotes."
    return Diagnostic(Span(site.source, *quoted.span()), message, f'Write "{quoted[1].strip()}".')


def _described(letter: str) -> str:
    return f"{unicodedata.name(letter, 'unnamed').lower()}, U+{ord(letter):04X}"


def pasted_sign(site: ErrorSite) -> Diagnostic | None:
    """Name a non-ASCII character, which may be invisible or look like a valid sign."""
    sign = site.token.text
    if site.token.terminals or len(sign) != 1 or sign.isascii():
        return None
    plain = unicodedata.normalize("NFKC", sign)
    hint = f"Write `{plain}`." if plain.isascii() else "Leave it out, or put it inside quotes."
    return site.error(f"`{sign}` ({_described(sign)}) is not a sign of this language.", hint)


def foreign_sign(site: ErrorSite) -> Diagnostic | None:
    text, token = site.source.text, site.token
    for sign, (message, hint) in _FOREIGN_SIGNS.items():
        for start in (site.previous.start, token.start):
            if text.startswith(sign, start, site.line[-1].end) and start + len(sign) > token.start:
                return Diagnostic(Span(site.source, start, start + len(sign)), message, hint)
    if token.text in (";", ",", ".") and site.following.is_layout:
        return site.error(f"A line does not end with `{token.text}`.", "Leave it out.")
    if token.is_layout and site.previous.text == "." and site.place > 1:
        return site.error("A line does not end with `.`.", "Leave it out.", [site.previous])
    if token.is_layout and site.words[-2:] in (["+", "+"], ["-", "-"]):
        sign = site.previous.text
        message = f"`{sign * 2}` is not a sign of this language."
        return site.error(message, f"Write `{sign}= 1`.", site.line[-2:])
    return None


def bracket(site: ErrorSite) -> Diagnostic | None:
    token, opener = site.token, site.open_bracket
    if opener:
        closer = "]" if opener.text == "[" else ")"
        if token.text in (")", "]") and token.text != closer:
            return site.error(
                f"This `{token.text}` does not match its `{opener.text}`.", f"Write `{closer}`."
            )
        if opener in open_brackets(site.line):
            hint = f"Add `{closer}` where it ends."
            return site.error(f"This `{opener.text}` is never closed.", hint, [opener])
    elif token.text in (")", "]"):
        return site.error(f"This `{token.text}` closes nothing.", "Remove it, or open it earlier.")
    return None


def dice_as_name(site: ErrorSite) -> Diagnostic | None:
    token = site.token
    if not (token.is_dice and token.text[0] in "dD" and site.accepts("NAME")):
        return None
    name = token.text.rstrip("(")
    hint = f"Pick another, such as `{name[0]}_{name[1:] or 1}`."
    return site.error(f"`{name}` reads as dice, so it cannot be a name.", hint)


def dice(site: ErrorSite) -> Diagnostic | None:
    text, token = site.source.text, site.token
    for start in (site.previous.start, token.start):
        if found := _BAD_SIDES.match(text, start):
            message, hint = "A die needs at least one side.", "Give it 1 or more, as in `4d6`."
        elif (found := _SPLIT_DICE.match(text, start)) and " " in found[0]:
            message = "Dice are written without spaces."
            hint = f"Write `{''.join(found.groups())}`."
        elif found := _NO_SIDES.match(text, start):
            message, hint = f"`{found[0]}` does not say how many sides.", "Add them, as in `2d6`."
        else:
            continue
        return Diagnostic(Span(site.source, *found.span()), message, hint)
    if token.is_dice and token.text[0] in "dD" and site.previous.is_word:
        hint = f"Write `({site.previous.text}){token.text}`."
        return site.error("A worked-out number of dice goes in brackets.", hint)
    if site.previous.is_dice and token.is_word and site.following.text in ("\n", "+", "-"):
        hint = f"To label the dice, write `{site.previous.text}[{token.text}]`."
        if re.fullmatch(MODIFIER_PATTERN, token.text, re.IGNORECASE):
            hint = f"Leave out the space: `{site.previous.text}{token.text}`."
        if site.previous.text.lower() in ("d20", "1d20") and token.text.lower() in _TWO_ROLLS:
            hint = f"Write `{_TWO_ROLLS[token.text.lower()]}`."
        at = [site.previous, token] if hint.startswith("Write") else None
        return site.error(f"`{token.text}` does not fit after dice.", hint, at)
    is_number = token.text.isdigit()
    times = site.previous.text + token.text if is_number else token.text
    if re.fullmatch("[xX][0-9]+", times) or (times == "x" and site.following.text.isdigit()):
        return site.error("Multiply with `*`.", "Write it like `speed * 2`.")
    return None


def equals(site: ErrorSite) -> Diagnostic | None:
    sign, line = site.token.text, site.line
    if sign == "=" and site.open_bracket and site.stuck.position > 1:
        before = site.tokens[site.stuck.position - 2]
        if before.text in ("(", ",") and site.open_bracket.terminals[0] == "_CALL":
            hint = f"Write `{site.previous.text}: {site.following.text.strip() or '…'}`."
            return site.error("A field takes a colon, not `=`.", hint)
    if sign == "=" and site.expects("=="):
        return site.error("To compare, write `==`.", "A single `=` changes a value.")
    if sign == "==" and site.expects("="):
        hint = "To test it, put `if` or `expect` first."
        return site.error("To change a value, write a single `=`.", hint)
    if sign == ":" and site.expects("=") and site.first in ("define", "let", "option", "result"):
        return site.error(f"`{site.first}` takes `=`, not a colon.", _with_equals(site, 0))
    if site.first == "option" and site.place == 2 and site.expects("=") and len(line) == 3:
        hint = f"Write `{site.text(line[:2])} = {site.text(line[2:])}`."
        return site.error("An option's value follows `=`.", hint)
    if sign == ":" and site.is_command and site.expects("+=") and site.line[site.place + 1 :]:
        return site.error("A value is changed with `=`, not a colon.", _with_equals(site, 0))
    if site.previous.text == "can" and sign in ("'", "’") and site.following.text == "t":
        at = [site.previous, site.following]
        return site.error("`can't` is not shortened here.", "Write `cannot`.", at)
    if "state" in site.words[:2] and site.previous.text == ":" and not site.token.is_layout:
        return site.error("A state's starting value follows `=`.", _with_equals(site, 1))
    comparisons = ("<", "<=", ">", ">=", "==", "!=")
    if sign in comparisons and any(token.text in comparisons for token in line[: site.place]):
        if site.wants_value:
            hint = "Name it each time, as in `speed > 1 and speed < 5`."
            return site.error(f"`{sign}` has nothing before it to compare.", hint)
        hint = "Join them with `and`, as in `1 < speed and speed < 5`."
        return site.error("Comparisons cannot be chained.", hint)
    if site.previous.text in ("is", "not") and "is" in site.words[: site.place][-2:]:
        at = line[site.place - 1 - (site.previous.text == "not") : site.place]
        hint = f"To compare, write `{'!=' if len(at) > 1 else '=='}`."
        return site.error("`is` only tests a kind.", hint, at)
    return None


def _with_equals(site: ErrorSite, back: int) -> str:
    colon = site.place - back
    return f"Write `{site.text(site.line[:colon])} = {site.text(site.line[colon + 1 :])}`."


def comma(site: ErrorSite) -> Diagnostic | None:
    # After a field's value the parser takes a comma, expecting a bound to follow.
    token = site.previous if site.previous.text == "," and site.expects("at") else site.token
    if _THOUSANDS.match(site.source.text, token.start):
        return site.error("A number is written without commas.", "Leave the comma out.", [token])
    if token.text == "," and site.words[1:2] == [":"] and not site.open_bracket:
        hint = f"Write `{site.line[0].text}: [{site.text(site.line[2:])}]`."
        return site.error("A list goes in square brackets.", hint, site.line[2:])
    starts_value = (
        token.is_word or token.is_dice or token.terminals[:1] in (("STRING",), ("NUMBER",))
    )
    if starts_value and site.expects(",") and (site.open_bracket or site.first == "enum"):
        return site.error(f"A comma is missing before `{site.text([token])}`.", "Add it.")
    return None
