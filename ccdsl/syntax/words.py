"""The part that each keyword plays. Any keyword not listed here is also free to be a name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = _words("by to on with from against for")

# Names only after a dot, before a colon, in quotes, or in a command that knows them as names.
RESERVED = PREPOSITIONS | _words("and or not if else where in is has when while until")

# These open a statement, so they never fire an event of the same name.
STATEMENT_WORDS = _words(
    "allot at cancel choose define end give let may offer repeat require reroll result say set"
    " shared skip state stop summon take"
)

# These open a command, and yield to a pack's action of the same name where the rest fits only that.
COMMAND_WORDS = _words(
    "add always answer dice expect export finish help load log next note odds print real redo"
    " reload remove reorder roll seed show start undo wait why"
)

DECLARATION_WORDS = _words(
    "action change define enum event example formerly kind option pack remove replace rule"
    " table trial turn use"
)

AMENDING_WORDS = _words("change option remove replace")

# After dice these ask for another roll or sum, so taking one as a label would hide a mistake.
NEVER_A_LABEL = _words(
    "adv advantage dis disadv disadvantage double doubled explode exploding half halved minus mod"
    " plus twice x"
)

PRONOUNS = _words("anyone i it me this")

HANDLER_WORDS = _words("at before forbid instead modify on")
