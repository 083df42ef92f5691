"""Mistakes in words: typos, and names or text that need quotes."""

from difflib import get_close_matches

from ccdsl.errors import Diagnostic
from ccdsl.syntax.errors.error_site import ErrorSite
from ccdsl.syntax.grammar import keywords_among
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.usage import usage_hint
from ccdsl.syntax.words import COMMAND_WORDS, KEYWORDS, PRONOUNS, RESERVED, STATEMENT_WORDS

# Words from English or from other languages, and the keyword to write for each.
_EQUIVALENTS = {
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


def misspelt_opening(site: ErrorSite) -> Diagnostic | None:
    first = site.line[0]
    if not first.is_word or site.opens_with(site.first) or site.is_declared(first):
        return None
    keyword = _EQUIVALENTS.get(site.first, "")
    if keyword.startswith("else") and site.opens_with("let"):
        return _wrong_keyword(site, first, keyword)
    if site.words[1:2] in ([":"], ["="], ["."]) or site.first == "if":
        return None
    if keyword and site.opens_with(keyword.split()[0]):
        return _wrong_keyword(site, first, keyword)
    if site.first == "when" and site.opens_with("if"):
        return _wrong_keyword(site, first, "if")
    if site.first in KEYWORDS:
        return None
    candidates = sorted(keywords_among(site.stuck.openers))
    if site.opens_with("let") and ":" in site.words:
        candidates = ["after", "at", "else", "for", "if", "may", "offer", "repeat", "while"]
    if site.opens_with("let") and site.place > 1:
        # The word was read as an event's name, so suggest only keywords that parse further.
        close = get_close_matches(site.first, candidates, n=4, cutoff=0.5)
        candidates = [word for word in close if site.gets_further_with(word)]
    return _typo(site, first, candidates)


def misspelt_word(site: ErrorSite) -> Diagnostic | None:
    token, expected = site.token, sorted(keywords_among(site.stuck.expected))
    if not token.is_word or not site.place:
        return None
    if token.text == "if" and "when" in expected:
        return _wrong_keyword(site, token, "when")
    for filler in (token, site.previous):
        if filler.text in _FILLERS and site.words[1:2] != [":"]:
            ending = " End the condition with a colon." if filler.text in ("do", "then") else ""
            if ending or filler is site.previous or site.following.is_word:
                hint = f"Leave it out.{ending}"
                return site.error(f"`{filler.text}` is not needed here.", hint, [filler])
    if token.text[0].isupper() or site.is_keyword(token) or site.is_declared(token):
        return None
    # A misspelt `when` is first read as the rule's leading role, so look one word back.
    earlier = ["when"] if "when" in expected and site.place > 2 else []
    return _typo(site, token, expected) or _typo(site, site.previous, earlier)


def _typo(site: ErrorSite, token: Token, candidates: list[str]) -> Diagnostic | None:
    word = token.text.lower()
    shuffled = [known for known in candidates if sorted(known) == sorted(word)]
    close = shuffled or get_close_matches(word, candidates, n=1, cutoff=0.75)
    if not close or close[0] == word:
        return None
    return site.error(
        f"`{token.text}` is not understood here.", f"Did you mean `{close[0]}`?", [token]
    )


def _wrong_keyword(site: ErrorSite, token: Token, keyword: str) -> Diagnostic:
    return site.error(
        f"Write `{keyword}` here, not `{token.text}`.", usage_hint(keyword.split()[0]), [token]
    )


def missing_word(site: ErrorSite) -> Diagnostic | None:
    verb = site.statement[0].text.lower()
    word = _NEEDED_WORD.get(verb)
    if word and word not in site.words and site.expects(word):
        return site.error(f"`{verb}` needs the word `{word}`.", usage_hint(verb))
    return None


def unquoted_text(site: ErrorSite) -> Diagnostic | None:
    head = site.statement[0].text
    start = 2 if site.words[:2] == ["text", ":"] else 0
    if head == "say":
        start = len(site.line) - len(site.statement) + 1
    rest = site.line[start:]
    if not start or not rest or not rest[0].is_word or site.token.problem:
        return None
    return site.error("Text needs quotes around it.", f'Write "{site.text(rest)}".', rest)


def unquoted_title(site: ErrorSite) -> Diagnostic | None:
    """Catch a declaration's name of several words, whatever signs are in it."""
    start = 2 if site.first in ("change", "replace") else 1
    is_named = site.opens_with("pack") or site.first == "rule"
    kind = site.words[start - 1] if len(site.words) > start else ""
    titled = kind not in KEYWORDS or kind in ("example", "rule", "table")
    if not (is_named and titled and site.place >= start):
        return None
    enders = (":", "on") if kind == "table" else (":", "like")
    ends = [place for place, word in enumerate(site.words) if word in enders and place > start]
    title = site.line[start : ends[0] if ends else len(site.line)]
    if len(title) < 2 or site.token not in title or any('"' in token.text for token in title):
        return None
    return _needs_quotes(site, title) if ends else None


def unquoted_name(site: ErrorSite) -> Diagnostic | None:
    token = site.token
    if token.terminals == ("_POSSESSIVE",) and site.following.text.islower():
        verb = "print " if site.is_command and len(site.line) == 3 else ""
        hint = f"Write `{verb}{site.previous.text}.{site.following.text}`."
        return site.error("A field is read with a dot.", hint)
    run = [] if site.is_command else site.name_run()  # Commands need no quotes.
    opens = bool(run) and run[0] is site.statement[0] and site.opens_with("let")
    if not run or (opens and run[0].text in STATEMENT_WORDS | COMMAND_WORDS):
        return None
    if site.first == "formerly" and not any(token.text == "," for token in site.line):
        return None  # These are more likely the old name and the new.
    if run[0].text in KEYWORDS or (site.first == "enum" and run[0].text.islower()):
        return None
    return _needs_quotes(site, run) if _looks_like_name(site, run) else None


def _looks_like_name(site: ErrorSite, run: list[Token]) -> bool:
    """A title has a capital, and a field's name is two or three plain words."""
    if run[0].text.lower() in PRONOUNS or run[-1].text in PRONOUNS:
        return False
    if run[0].text[0].isupper() or run[0] is site.line[0]:
        return True
    is_plain = all(token.text.islower() or not token.text.isalnum() for token in run)
    return is_plain and sum(token.is_word for token in run) <= 3


def _needs_quotes(site: ErrorSite, run: list[Token]) -> Diagnostic:
    name = site.text(run)
    hint = f'Write "{name}".'
    if name.islower() and all(token.is_word for token in run):
        hint = f'If it is one name, write `{name.replace(" ", "_")}` or "{name}".'
    return site.error("A name of several words needs quotes.", hint, run)


def reserved_word(site: ErrorSite) -> Diagnostic | None:
    word = site.token.text
    wants_name = site.accepts("NAME") and site.place
    if word not in RESERVED or not wants_name:
        return None
    if site.wants_value and (site.following.is_word or site.following.text[0].isdigit()):
        return None
    message = f"`{word}` is a word of the language; quote it to use it as a name."
    return site.error(message, f'Write "{word}", or pick another name.')
