"""Mistakes in a whole line: its indentation, its colon, or where it stands."""

from ccdsl.errors import Diagnostic
from ccdsl.syntax.errors.scene import Scene
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.usage import COMMAND_IN_PACK, usage_hint
from ccdsl.syntax.words import (
    COMMAND_WORDS,
    DECLARATION_WORDS,
    HANDLER_WORDS,
    KEYWORDS,
    PREPOSITIONS,
    STATEMENT_WORDS,
)

EMPTY_BLOCK = "Nothing is indented under this line."
OUTSIDE_ITS_BLOCK = "This line is not inside anything."
_INDENT_IT = 'Indent it under a thing, or under a line such as `rule "Its name":`.'
_TABLE_WIDE = (
    "Indent it under the thing that keeps it. One value for the whole table goes under "
    '`rule "Its name":`, or in a kind as `shared state`.'
)
_CHANGES = frozenset(["+=", "-=", "*=", "/="])
_FLOW_WORDS = frozenset(["for", "if", "while"])
_ACTING_WORDS = (STATEMENT_WORDS | _FLOW_WORDS) - {"at", "define", "shared", "state"}


def indentation(scene: Scene) -> Diagnostic | None:
    is_indent = scene.token.terminals == ("_INDENT",)
    if not is_indent and not scene.accepts("_INDENT"):
        return None
    start, end = scene.line_bounds(scene.stuck.position - 1)
    above = scene.tokens[start:end]
    if not is_indent:
        return _empty_block(scene, above[-1])
    first = above[0].text.lower()
    is_header = start == 0 and first not in KEYWORDS
    if first in ("action", "change", "event", "kind", "may", "offer", "replace") or is_header:
        return _needs_colon(scene, above, scene.previous)
    hint = "Line it up with the line above. Only a line that ends in a colon opens a block."
    return scene.blame("This line is indented too far.", hint, [scene.following])


def _empty_block(scene: Scene, colon: Token) -> Diagnostic:
    hint = "Put what belongs to it on the next lines, indented further than this one."
    return scene.blame(EMPTY_BLOCK, hint, [colon])


def _needs_colon(scene: Scene, line: list[Token], end: Token) -> Diagnostic:
    hint = f"Write `{scene.text(line)}:`."
    return scene.blame("This line needs a colon at its end.", hint, [end])


def stray_else(scene: Scene) -> Diagnostic | None:
    if scene.first != "else":
        return None
    if scene.place == 0:
        hint = "Put it straight after an `if` and its block, lined up with the `if`."
        return scene.blame("This `else` has no `if`.", hint)
    if scene.place == 1 and ":" in scene.words:
        return scene.blame("`else` takes no condition.", "Write `else if …:`, or just `else:`.")
    return None


def misplaced_in_pack(scene: Scene) -> Diagnostic | None:
    if not scene.opens_with("pack") or scene.first in DECLARATION_WORDS:
        return None
    is_member = scene.first in HANDLER_WORDS | {"shared", "state"} or scene.words[1:2] == [":"]
    if is_member:
        hint = "Indent it under the thing that it belongs to."
        if scene.first in HANDLER_WORDS:
            hint = _INDENT_IT
        if scene.first in ("shared", "state"):
            hint = _TABLE_WIDE
        return scene.blame(OUTSIDE_ITS_BLOCK, hint, scene.line)
    if scene.words[1:2] == ["="]:
        hint = f"For a setting, write `option {scene.text(scene.line)}`."
        return scene.blame(OUTSIDE_ITS_BLOCK, hint, scene.line)
    if scene.first in COMMAND_WORDS or _acts(scene):
        return scene.blame(*COMMAND_IN_PACK, scene.line)
    return None


def misplaced_in_thing(scene: Scene) -> Diagnostic | None:
    if not scene.opens_with("modify") or scene.first in HANDLER_WORDS or scene.place > 1:
        return None
    holds_fields, name = scene.opens_with("tactics"), scene.line[0].text
    if holds_fields and scene.token.text == "=":
        hint = f"Write `{name}: {scene.text(scene.line[2:]) or '…'}`."
        return scene.blame("A field takes a colon, not `=`.", hint)
    if _acts(scene) or (not holds_fields and scene.words[1:2] != [":"]):
        hint = "Put it under a line that says when, such as `on EVENT:` or `at start of my turn:`."
        return scene.blame("This line does something, but nothing says when.", hint, scene.line)
    if not holds_fields:
        hint = f"For a value that the rule keeps, write `state {name} = …`."
        return scene.blame("A rule cannot have fields.", hint, scene.line)
    if scene.place and ":" not in scene.words and scene.first not in KEYWORDS:
        hint = f"Write `{name}: {scene.text(scene.line[1:]) or '…'}`."
        return scene.blame(f"`{name}` needs a colon after it.", hint, scene.line[:1])
    return None


def _acts(scene: Scene) -> bool:
    words = set(scene.words)
    if scene.first in _ACTING_WORDS:
        return True
    return ":" not in words and bool(words & (PREPOSITIONS | _CHANGES | {"="}))


def misplaced_in_block(scene: Scene) -> Diagnostic | None:
    """Catch a declaration that is indented under something that cannot hold it."""
    if scene.opens_with(scene.first) or scene.place > 4 or not scene.line[0].is_word:
        return None
    in_block, has_colon = scene.opens_with("let"), ":" in scene.words[2:]
    if in_block and (scene.first in ("define", "state") or scene.first in HANDLER_WORDS):
        if not scene.line_start:
            hint = _TABLE_WIDE if scene.first == "state" else _INDENT_IT
            return scene.blame(OUTSIDE_ITS_BLOCK, hint, scene.line)
        message = f"`{scene.first}` cannot start a line inside this block."
        return scene.blame(message, "Indent it less, level with the fields.", scene.line[:1])
    is_thing = scene.place == 1 and scene.token.terminals[:1] == ("STRING",)
    if scene.line_start and has_colon and (scene.first in DECLARATION_WORDS or is_thing):
        hint = "Start it at the left margin."
        return scene.blame("This cannot be declared inside something else.", hint, scene.line)
    if in_block and scene.place == 1 and scene.token.text == ":" and len(scene.line) > 2:
        hint = f"Write `{scene.line[0].text} = {scene.text(scene.line[2:])}`."
        return scene.blame("Here a value is changed with `=`, not a colon.", hint)
    return None


def unfinished(scene: Scene) -> Diagnostic | None:
    verb = scene.statement[0].text.lower()
    if verb == "may" and scene.expects("default"):
        hint = "After the question, add `default yes` or `default no`."
        return scene.blame("This choice needs a default, for when nobody is there to ask.", hint)
    if scene.first == "forbid" and not scene.wants_value and _lacks_reason(scene):
        return scene.blame("`forbid` needs a colon and a reason in quotes.", usage_hint("forbid"))
    if scene.first in ("action", "define", "event") and scene.open_bracket and scene.expects(":"):
        name = scene.previous.text
        hint = f"Write `{name}: number`, `{name}: creature` or the like."
        return scene.blame(f"`{name}` needs a colon and a type.", hint, [scene.previous])
    if not scene.token.is_layout:
        return None
    if scene.expects(":") and scene.first not in ("add", "state") and ":" not in scene.words:
        return _needs_colon(scene, scene.line, scene.token)
    if verb == "require" and scene.expects("else"):
        hint = 'Add `else "…"`, with what to say when it is not so.'
        return scene.blame("`require` needs a reason.", hint)
    if scene.previous.text == ":" and scene.wants_value:
        hint = "Put its value on the same line. A list goes in square brackets."
        return scene.blame(f"`{scene.line[0].text}` has no value.", hint)
    if scene.previous.text == ":" and scene.accepts("BODY"):
        return _empty_block(scene, scene.previous)
    return None


def _lacks_reason(scene: Scene) -> bool:
    return scene.previous.text == ":" or (scene.token.is_layout and scene.expects(":"))


def idle_value(scene: Scene) -> Diagnostic | None:
    """Catch `+3` or `speed * 2` where something has to happen."""
    head = scene.statement[0]
    is_bare = head.text in _CHANGES | {"+", "-", "*", "/"} or head.text[0].isdigit()
    if is_bare and scene.token is head and scene.expects("let") and scene.stuck.position:
        sign = head.text[0] if head.text[0] in "+-*/" else "+"
        value = scene.text(scene.statement[not head.text[0].isdigit() :])
        hint = f"Name it first, as in `amount {sign}= {value}`."
        return scene.blame("This does not say what to change.", hint, scene.statement)
    compares = scene.token.text in ("<", "<=", ">", ">=", "==", "!=")
    if compares and scene.is_command and (head.is_dice or head.text.isdigit()):
        hint = "Put `print` before it to try it once, or `odds` for its chance."
        return scene.blame("A comparison is not a whole command.", hint, scene.statement)
    if scene.first == "show" and scene.token.text == ".":
        hint = f"To see one value, write `print {scene.text(scene.line[1:])}`."
        return scene.blame("`show` takes only a name.", hint)
    if scene.token.text in ("*", "/", "+", "-") and scene.expects("+="):
        after = scene.text(scene.line[scene.place + 1 :]).lstrip("+-= ") or "1"
        before = scene.text([token for token in scene.statement if token.end <= scene.token.start])
        hint = f"To change it, write `{before} {scene.token.text}= {after}`."
        return scene.blame("This works out a value but does nothing with it.", hint)
    return None
