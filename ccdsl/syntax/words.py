"""The keywords, grouped by role. A keyword in none of these sets can also be a name.

The words that open a line are read from the grammar, so a new statement needs no entry here.
"""

from ccdsl.syntax.grammar import LARK_NAMES, keywords_after, keywords_among


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _openers_inside(declaration: str) -> frozenset[str]:
    return keywords_after("declaration", f'"{declaration}"', "NAME", '":"', "_NL", "_INDENT")


KEYWORDS = keywords_among(LARK_NAMES)

PREPOSITIONS = keywords_after("declaration", '"event"', "NAME", '"("')

# These are names only after a dot, before a colon, in quotes, or in a command if declared.
RESERVED = PREPOSITIONS | _words("and or not if else where in is has when while until")

_NOT_OPENERS = RESERVED | keywords_after("expression_line") | _words("after save text")
# A pack may have events with these names, although they are also statements.
_ALSO_EVENT_NAMES = _words("reorder wait")

# These open a statement, so they never fire an event of the same name.
STATEMENT_WORDS = _openers_inside("event") - _NOT_OPENERS - _ALSO_EVENT_NAMES

# These open a command, unless the line parses only as a pack's action of the same name.
COMMAND_WORDS = (keywords_after("command_line") - _NOT_OPENERS - STATEMENT_WORDS) | {"roll"}

# With these, a line that reads either way is the pack's action.
YIELDING_WORDS = _words("auto")

DECLARATION_WORDS = keywords_after("declaration")

HANDLER_WORDS = _openers_inside("rule") - _words("every shared state text")

MEMBER_WORDS = _openers_inside("kind")

AMENDING_WORDS = _words("change option remove replace")

# After dice these are meant to change the roll, so reading one as a label would hide a mistake.
NEVER_A_LABEL = _words(
    "adv advantage dis disadv disadvantage double doubled explode exploding half halved minus mod"
    " plus twice x"
)

PRONOUNS = _words("anyone i it me this")
