"""Says why a line does not parse, in a GM's words.

Each diagnosis looks for one common mistake in the faulty line, and returns a message or None. If
none applies, the message is made from the terminals that the parser expected.
"""

from ccdsl.errors import Diagnostic
from ccdsl.names import listing
from ccdsl.syntax.errors import habits, lines, signs, spelling
from ccdsl.syntax.errors.scene import Scene
from ccdsl.syntax.usage import usage_hint

# The first match wins, so the most specific diagnoses come first.
_DIAGNOSES = (
    lines.indentation,
    signs.stray_letter,
    spelling.unquoted_text,
    habits.phrasing,
    signs.foreign_sign,
    signs.bracket,
    signs.dice_as_name,
    lines.stray_else,
    spelling.misspelt_opening,
    lines.misplaced_in_pack,
    lines.misplaced_in_thing,
    lines.misplaced_in_block,
    spelling.unquoted_title,
    signs.dice,
    lines.idle_value,
    signs.equals,
    spelling.misspelt_word,
    habits.unit_of_time,
    habits.roles_run_together,
    lines.unfinished,
    spelling.missing_word,
    spelling.unquoted_name,
    spelling.reserved_word,
    signs.comma,
    signs.pasted_sign,
)
_MOST_WORDS_LISTED = 6


def explain(scene: Scene) -> Diagnostic:
    if scene.token.problem:
        return scene.token.problem
    for diagnose in _DIAGNOSES:
        if diagnostic := diagnose(scene):
            return diagnostic
    return _last_resort(scene)


def _last_resort(scene: Scene) -> Diagnostic:
    token, wanted = scene.token, _wanted(scene)
    hint = usage_hint(scene.statement[0].text.lower())
    if token.is_layout and not scene.stuck.position:
        return scene.blame("There is nothing here.", None)
    if token.is_layout and wanted:
        after = scene.text([scene.previous])
        return scene.blame(f"This line needs {wanted} after `{after}`.", hint)
    if token.is_layout:
        return scene.blame("This line ends too soon.", hint)
    found = scene.text([token])
    if not scene.place:
        if "NUMBER" in scene.stuck.openers and not scene.opens_with("("):
            hint = 'A row is written like `1..3: "fog"`.'
        return scene.blame(f"A line cannot start with `{found}` here.", hint)
    if scene.accepts("_NL") or not wanted:
        if token.is_word and scene.expects("with"):
            hint = hint or "Leave it out, or put a word such as `by`, `to` or `with` before it."
        hint = hint or "Remove it, or add the sign or word that is missing before it."
        return scene.blame(f"`{found}` does not fit after `{scene.text([scene.previous])}`.", hint)
    return scene.blame(f"This needs {wanted} before `{found}`.", hint)


def _wanted(scene: Scene) -> str | None:
    if scene.expects("let"):
        return "something to do"
    if scene.wants_value and not scene.expects("my") and not scene.expects("hour"):
        return "a value"
    if scene.expects("hours"):
        return "a unit of time, such as `rounds` or `hours`,"
    if scene.expects("my"):
        return "`my turn`, `round` or `encounter`"
    if scene.expects("+="):
        return "`=`, `+=` or `-=`"
    if scene.accepts("NAME"):
        return "a type" if scene.accepts("YESNO") else "a name"
    if scene.accepts("STRING"):
        return "text in quotes"
    if scene.expects("times"):
        return "`times`"
    for sign, name in ((":", "a colon"), ("=", "`=`")):
        if scene.expects(sign):
            return name
    words = scene.expected_words()
    if 0 < len(words) <= _MOST_WORDS_LISTED:
        return listing(f"`{word}`" for word in words)
    return "a number" if scene.accepts("NUMBER") else None
