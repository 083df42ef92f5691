"""Mistakes in signs, quotes, brackets and dice, many of them habits from other languages."""

import re
import unicodedata

from ccdsl.dice import MODIFIER_PATTERN
from ccdsl.errors import Diagnostic, Span
from ccdsl.syntax.errors.scene import Scene, open_brackets
from ccdsl.syntax.lexemes import CONTROL, INVISIBLE, QUOTES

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
        sign: (f"`{sign}` is not a sign of this language.", f"Write `{ours}`.")
        for sign, ours in {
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


def stray_letter(scene: Scene) -> Diagnostic | None:
    token = scene.token
    if CONTROL.match(token.text) and len(token.text) == 1:
        message = f"There is an invisible control character here (U+{ord(token.text):04X})."
        return scene.blame(message, "Delete it, or type the line again.")
    if INVISIBLE.fullmatch(token.text):
        message = f"An invisible character splits this word: {_described(token.text)}."
        return scene.blame(message, "Type the word again.")
    for each in scene.line:
        if quoted := _GUILLEMETS.match(scene.source.text, each.start):
            return _double_quotes(scene, quoted)
    unclosed = [token for token in scene.line if token.text in QUOTES]
    if unclosed:
        quotes = [token for token in scene.line if token.text[0] in QUOTES]
        hint = 'End it with `"` on the same line. For a quote inside text, write `\\"`.'
        return scene.blame("This text has no closing quote.", hint, quotes[:1])
    quoted = _SINGLE_QUOTED.match(scene.source.text, token.start)
    if quoted and not (scene.previous.is_word and scene.previous.end == token.start):
        return _double_quotes(scene, quoted)
    return None


def _double_quotes(scene: Scene, quoted: re.Match[str]) -> Diagnostic:
    message = "Text and names take double quotes."
    return Diagnostic(Span(scene.source, *quoted.span()), message, f'Write "{quoted[1].strip()}".')


def _described(letter: str) -> str:
    return f"{unicodedata.name(letter, 'unnamed').lower()}, U+{ord(letter):04X}"


def pasted_sign(scene: Scene) -> Diagnostic | None:
    """Name a character that may look like one of ours, or like nothing at all."""
    sign = scene.token.text
    if scene.token.terminals or len(sign) != 1 or sign.isascii():
        return None
    plain = unicodedata.normalize("NFKC", sign)
    hint = f"Write `{plain}`." if plain.isascii() else "Leave it out, or put it inside quotes."
    return scene.blame(f"`{sign}` ({_described(sign)}) is not a sign of this language.", hint)


def foreign_sign(scene: Scene) -> Diagnostic | None:
    text, token = scene.source.text, scene.token
    for sign, (message, hint) in _FOREIGN_SIGNS.items():
        for start in (scene.previous.start, token.start):
            if text.startswith(sign, start, scene.line[-1].end) and start + len(sign) > token.start:
                return Diagnostic(Span(scene.source, start, start + len(sign)), message, hint)
    if token.text in (";", ",", ".") and scene.following.is_layout:
        return scene.blame(f"A line does not end with `{token.text}`.", "Leave it out.")
    if token.is_layout and scene.previous.text == "." and scene.place > 1:
        return scene.blame("A line does not end with `.`.", "Leave it out.", [scene.previous])
    if token.is_layout and scene.words[-2:] in (["+", "+"], ["-", "-"]):
        sign = scene.previous.text
        message = f"`{sign * 2}` is not a sign of this language."
        return scene.blame(message, f"Write `{sign}= 1`.", scene.line[-2:])
    return None


def bracket(scene: Scene) -> Diagnostic | None:
    token, opener = scene.token, scene.open_bracket
    if opener:
        closer = "]" if opener.text == "[" else ")"
        if token.text in (")", "]") and token.text != closer:
            return scene.blame(
                f"This `{token.text}` does not match its `{opener.text}`.", f"Write `{closer}`."
            )
        if opener in open_brackets(scene.line):
            hint = f"Add `{closer}` where it ends."
            return scene.blame(f"This `{opener.text}` is never closed.", hint, [opener])
    elif token.text in (")", "]"):
        return scene.blame(f"This `{token.text}` closes nothing.", "Remove it, or open it earlier.")
    return None


def dice_as_name(scene: Scene) -> Diagnostic | None:
    token = scene.token
    if not (token.is_dice and token.text[0] in "dD" and scene.accepts("NAME")):
        return None
    name = token.text.rstrip("(")
    hint = f"Pick another, such as `{name[0]}_{name[1:] or 1}`."
    return scene.blame(f"`{name}` reads as dice, so it cannot be a name.", hint)


def dice(scene: Scene) -> Diagnostic | None:
    text, token = scene.source.text, scene.token
    for start in (scene.previous.start, token.start):
        if found := _BAD_SIDES.match(text, start):
            message, hint = "A die needs at least one side.", "Give it 1 or more, as in `4d6`."
        elif (found := _SPLIT_DICE.match(text, start)) and " " in found[0]:
            message, hint = (
                "Dice are written without spaces.",
                f"Write `{''.join(found.groups())}`.",
            )
        elif found := _NO_SIDES.match(text, start):
            message, hint = f"`{found[0]}` does not say how many sides.", "Add them, as in `2d6`."
        else:
            continue
        return Diagnostic(Span(scene.source, *found.span()), message, hint)
    if token.is_dice and token.text[0] in "dD" and scene.previous.is_word:
        hint = f"Write `({scene.previous.text}){token.text}`."
        return scene.blame("A worked-out number of dice goes in brackets.", hint)
    if scene.previous.is_dice and token.is_word and scene.following.text in ("\n", "+", "-"):
        hint = f"To label the dice, write `{scene.previous.text}[{token.text}]`."
        if re.fullmatch(MODIFIER_PATTERN, token.text, re.IGNORECASE):
            hint = f"Leave out the space: `{scene.previous.text}{token.text}`."
        return scene.blame(f"`{token.text}` does not fit after dice.", hint)
    is_number = token.text.isdigit()
    times = scene.previous.text + token.text if is_number else token.text
    if re.fullmatch("[xX][0-9]+", times) or (times == "x" and scene.following.text.isdigit()):
        return scene.blame("Multiply with `*`.", "Write it like `speed * 2`.")
    return None


def equals(scene: Scene) -> Diagnostic | None:
    sign, line = scene.token.text, scene.line
    if sign == "=" and scene.open_bracket and scene.stuck.position > 1:
        before = scene.tokens[scene.stuck.position - 2]
        if before.text in ("(", ",") and scene.open_bracket.terminals[0] == "_CALL":
            hint = f"Write `{scene.previous.text}: {scene.following.text.strip() or '…'}`."
            return scene.blame("A field takes a colon, not `=`.", hint)
    if sign == "=" and scene.expects("=="):
        return scene.blame("To compare, write `==`.", "A single `=` changes a value.")
    if sign == "==" and scene.expects("="):
        hint = "To test it, put `if` or `expect` first."
        return scene.blame("To change a value, write a single `=`.", hint)
    if sign == ":" and scene.expects("=") and scene.first in ("define", "let", "option", "result"):
        return scene.blame(f"`{scene.first}` takes `=`, not a colon.", _with_equals(scene, 0))
    if "state" in scene.words[:2] and scene.previous.text == ":" and not scene.token.is_layout:
        return scene.blame("A state's starting value follows `=`.", _with_equals(scene, 1))
    comparisons = ("<", "<=", ">", ">=", "==", "!=")
    if sign in comparisons and any(token.text in comparisons for token in line[: scene.place]):
        if scene.wants_value:
            hint = "Name it each time, as in `speed > 1 and speed < 5`."
            return scene.blame(f"`{sign}` has nothing before it to compare.", hint)
        hint = "Join them with `and`, as in `1 < speed and speed < 5`."
        return scene.blame("Comparisons cannot be chained.", hint)
    if scene.previous.text in ("is", "not") and "is" in scene.words[: scene.place][-2:]:
        return scene.blame("`is` only tests a kind.", "To compare, write `==`, `!=`, `<` or `>`.")
    return None


def _with_equals(scene: Scene, back: int) -> str:
    colon = scene.place - back
    return f"Write `{scene.text(scene.line[:colon])} = {scene.text(scene.line[colon + 1 :])}`."


def comma(scene: Scene) -> Diagnostic | None:
    # After a field's value the parser takes a comma, expecting a bound to follow.
    token = scene.previous if scene.previous.text == "," and scene.expects("at") else scene.token
    if _THOUSANDS.match(scene.source.text, token.start):
        return scene.blame("A number is written without commas.", "Leave the comma out.", [token])
    if token.text == "," and scene.words[1:2] == [":"] and not scene.open_bracket:
        hint = f"Write `{scene.line[0].text}: [{scene.text(scene.line[2:])}]`."
        return scene.blame("A list goes in square brackets.", hint, scene.line[2:])
    starts_value = (
        token.is_word or token.is_dice or token.terminals[:1] in (("STRING",), ("NUMBER",))
    )
    if starts_value and scene.expects(",") and (scene.open_bracket or scene.first == "enum"):
        return scene.blame(f"A comma is missing before `{scene.text([token])}`.", "Add it.")
    return None
