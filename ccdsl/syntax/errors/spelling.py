"""Mistakes in words: slips of spelling, and names or text that need quotes."""

from difflib import get_close_matches

from ccdsl.errors import Diagnostic
from ccdsl.syntax.errors.scene import Scene
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.usage import usage_hint
from ccdsl.syntax.words import COMMAND_WORDS, KEYWORDS, PRONOUNS, RESERVED, STATEMENT_WORDS

# What people bring from English or from other languages, and our words for it.
_OUR_WORDS = {
    "after": "on",
    "def": "define",
    "elif": "else if",
    "elseif": "else if",
    "elsif": "else if",
    "foreach": "for each",
    "function": "define",
    "if": "when",
    "import": "use",
    "include": "use",
    "otherwise": "else",
    "unless": "if not",
    "var": "let",
    "when": "on",
    "whenever": "on",
}
_FILLERS = ("a", "an", "do", "the", "then")
_NEEDED_WORD = {"give": "to", "take": "from", "choose": "from", "for": "each"}


def misspelt_opening(scene: Scene) -> Diagnostic | None:
    first = scene.line[0]
    if not first.is_word or scene.opens_with(scene.first) or scene.is_declared(first):
        return None
    ours = _OUR_WORDS.get(scene.first, "")
    if ours.startswith("else") and scene.opens_with("let"):
        return _not_our_word(scene, first, ours)
    if scene.words[1:2] in ([":"], ["="], ["."]) or scene.first == "if":
        return None
    if ours and scene.opens_with(ours.split()[0]):
        return _not_our_word(scene, first, ours)
    if scene.first == "when" and scene.opens_with("if"):
        return _not_our_word(scene, first, "if")
    if scene.first in KEYWORDS:
        return None
    candidates = scene.opening_words()
    if scene.opens_with("let") and ":" in scene.words:
        candidates = ["after", "at", "else", "for", "if", "may", "offer", "repeat", "while"]
    if scene.opens_with("let") and scene.place > 1:
        # The word was read as an event's name, so suggest only keywords that parse further.
        close = get_close_matches(scene.first, candidates, n=4, cutoff=0.5)
        candidates = [word for word in close if scene.gets_further_with(word)]
    return _slip(scene, first, candidates)


def misspelt_word(scene: Scene) -> Diagnostic | None:
    token, expected = scene.token, scene.expected_words()
    if not token.is_word or not scene.place:
        return None
    if token.text == "if" and "when" in expected:
        return _not_our_word(scene, token, "when")
    for filler in (token, scene.previous):
        if filler.text in _FILLERS and scene.words[1:2] != [":"]:
            ending = " End the condition with a colon." if filler.text in ("do", "then") else ""
            if ending or filler is scene.previous or scene.following.is_word:
                hint = f"Leave it out.{ending}"
                return scene.blame(f"`{filler.text}` is not needed here.", hint, [filler])
    if token.text[0].isupper() or scene.is_keyword(token) or scene.is_declared(token):
        return None
    # A misspelt `when` is first read as the rule's leading role, so look one word back.
    earlier = ["when"] if "when" in expected and scene.place > 2 else []
    return _slip(scene, token, expected) or _slip(scene, scene.previous, earlier)


def _slip(scene: Scene, token: Token, candidates: list[str]) -> Diagnostic | None:
    word = token.text.lower()
    shuffled = [known for known in candidates if sorted(known) == sorted(word)]
    close = shuffled or get_close_matches(word, candidates, n=1, cutoff=0.75)
    if not close or close[0] == word:
        return None
    return scene.blame(
        f"`{token.text}` is not understood here.", f"Did you mean `{close[0]}`?", [token]
    )


def _not_our_word(scene: Scene, token: Token, ours: str) -> Diagnostic:
    return scene.blame(
        f"Write `{ours}` here, not `{token.text}`.", usage_hint(ours.split()[0]), [token]
    )


def missing_word(scene: Scene) -> Diagnostic | None:
    verb = scene.statement[0].text.lower()
    word = _NEEDED_WORD.get(verb)
    if word and word not in scene.words and scene.expects(word):
        return scene.blame(f"`{verb}` needs the word `{word}`.", usage_hint(verb))
    return None


def unquoted_text(scene: Scene) -> Diagnostic | None:
    head = scene.statement[0].text
    start = 2 if scene.words[:2] == ["text", ":"] else 0
    if head == "say":
        start = len(scene.line) - len(scene.statement) + 1
    rest = scene.line[start:]
    if not start or not rest or not rest[0].is_word or scene.token.problem:
        return None
    return scene.blame("Text needs quotes around it.", f'Write "{scene.text(rest)}".', rest)


def unquoted_title(scene: Scene) -> Diagnostic | None:
    """Catch a declaration's name of several words, whatever signs are in it."""
    start = 2 if scene.first in ("change", "replace") else 1
    is_named = scene.opens_with("pack") or scene.first == "rule"
    kind = scene.words[start - 1] if len(scene.words) > start else ""
    titled = kind not in KEYWORDS or kind in ("example", "rule", "table")
    if not (is_named and titled and scene.place >= start):
        return None
    enders = (":", "on") if kind == "table" else (":", "like")
    ends = [place for place, word in enumerate(scene.words) if word in enders and place > start]
    title = scene.line[start : ends[0] if ends else len(scene.line)]
    if len(title) < 2 or scene.token not in title or any('"' in token.text for token in title):
        return None
    return _needs_quotes(scene, title) if ends else None


def unquoted_name(scene: Scene) -> Diagnostic | None:
    token = scene.token
    if token.terminals == ("_POSSESSIVE",) and scene.following.text.islower():
        hint = f"Write `{scene.previous.text}.{scene.following.text}`."
        return scene.blame("A field is read with a dot.", hint)
    run = [] if scene.is_command else scene.name_run()  # Commands need no quotes.
    opens = bool(run) and run[0] is scene.statement[0] and scene.opens_with("let")
    if not run or (opens and run[0].text in STATEMENT_WORDS | COMMAND_WORDS):
        return None
    if scene.first == "formerly" and not any(token.text == "," for token in scene.line):
        return None  # These are more likely the old name and the new.
    if run[0].text in KEYWORDS or (scene.first == "enum" and run[0].text.islower()):
        return None
    return _needs_quotes(scene, run) if _looks_like_name(scene, run) else None


def _looks_like_name(scene: Scene, run: list[Token]) -> bool:
    """A title has a capital, and a field's name is two or three plain words."""
    if run[0].text.lower() in PRONOUNS or run[-1].text in PRONOUNS:
        return False
    if run[0].text[0].isupper() or run[0] is scene.line[0]:
        return True
    is_plain = all(token.text.islower() or not token.text.isalnum() for token in run)
    return is_plain and sum(token.is_word for token in run) <= 3


def _needs_quotes(scene: Scene, run: list[Token]) -> Diagnostic:
    name = scene.text(run)
    hint = f'Write "{name}".'
    if name.islower() and all(token.is_word for token in run):
        hint = f'If it is one name, write `{name.replace(" ", "_")}` or "{name}".'
    return scene.blame("A name of several words needs quotes.", hint, run)


def reserved_word(scene: Scene) -> Diagnostic | None:
    word = scene.token.text
    wants_name = scene.accepts("NAME") and scene.place
    if word not in RESERVED or not wants_name:
        return None
    if scene.wants_value and (scene.following.is_word or scene.following.text[0].isdigit()):
        return None
    message = f"`{word}` is a word of the language; quote it to use it as a name."
    return scene.blame(message, f'Write "{word}", or pick another name.')
