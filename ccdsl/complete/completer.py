"""Decides what fits at a place.

The words before the cursor are tried against each sort of context in turn: after a dot, inside
`Thing(...)`, in a header, and so on. The first that applies picks the names. Keywords come from the
parser, an event's words from its roles, and a command's arguments from `COMMANDS`, so new syntax
needs a case here only if it takes a particular sort of name.

The answer is in tiers, the likeliest first, each worked out only when it is read. An editor lists
them all; a menu stops at the first tier that has a match.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, pairwise

from ccdsl import syntax
from ccdsl.complete.candidates import Candidates, Tiers
from ccdsl.complete.place import Place, value_keywords
from ccdsl.complete.prefix import Word, open_brackets
from ccdsl.complete.terms import Term, Terms, keywords
from ccdsl.engine.things import Thing
from ccdsl.engine.time import turns
from ccdsl.model.ruleset import BUILT_IN_EVENTS, PERIODS, SECONDS, EventDef
from ccdsl.model.types import UNKNOWN, Type
from ccdsl.syntax.words import AMENDING_WORDS, PREPOSITIONS
from ccdsl.table.commands import COMMANDS, DIRECTIONS
from ccdsl.table.table import Table

_KEYWORDS = sorted(syntax.KEYWORDS - {"list"})
_BEFORE_NEW_NAME = (
    *("action", "allot", "as", "choose", "define", "each", "enum", "event", "example"),
    *("let", "may", "offer", "pack", "result", "rule", "state", "table"),
)
_BEFORE_COMMAND = (("odds", "after"), ("expect", "refused"))
_AFTER_ANYTHING = (*DIRECTIONS, "at", "then")  # The grammar allows these after most commands.
_COMPARES = ("==", "!=", "=", "+=", "-=")


def fitting(
    place: Place, table: Table | None = None, typed: str = "", is_quoted: bool = False
) -> Tiers:
    """Return what can follow the place's words. Terms whose keys lack `typed` may be left out."""
    completer = _Completer(Candidates(place, table, typed))
    if not is_quoted:
        return completer.tiers()
    if completer.last in ("say", "note", "else") or completer.keys[-2:-1] == ["may"]:
        return []  # The quotes hold prose.
    return ((term for term in tier if term.fits_in_quotes) for tier in completer.tiers())


def _innermost(words: list[Word]) -> list[Word]:
    """Drop whatever leads up to the command that is being typed."""
    for at, word in enumerate(words):
        if word.bare == ";" or (words[0].bare, word.bare) in _BEFORE_COMMAND:
            return _innermost(words[at + 1 :])
    return words


class _Completer:
    def __init__(self, known: Candidates) -> None:
        self.known, self.place, self.ruleset = known, known.place, known.ruleset
        self.words = _innermost(self.place.words)
        self.keys = [word.bare for word in self.words]
        self.last = self.keys[-1] if self.keys else None
        self.brackets = open_brackets(self.words)

    def tiers(self) -> Tiers:
        if not self.words:
            return self.openers()
        if self.last == ".":
            return self.known.members(self.place.owner_type(self.words[:-1]))
        if self.keys[0] == "note" and self.place.scope.in_command and not self.event()[0]:
            return []
        for read in (self.in_brackets, self.in_direction, self.after_keyword, self.in_command):
            if (found := read()) is not None:
                return found
        for read in (self.in_declaration, self.in_header):
            if (found := read()) is not None:
                return chain(found, [self.keywords()])
        return self.in_statement()

    def keywords(self, unlikely: bool = False) -> Terms:
        """Yield the keywords that the parser expects: the statement's own, or else the others."""
        begun = [word for word in _KEYWORDS if word.startswith(self.known.typed)]
        if not begun or not (expected := self.place.expected):
            return
        event, after = self.event()
        unused = {role.preposition for role in event.roles} - set(after) if event else PREPOSITIONS
        is_count = (self.last or "").isdigit()
        for word in begun:
            if f'"{word}"' not in expected or (word in PREPOSITIONS and word not in unused):
                continue
            other_number = word.removesuffix("s") if self.last == "1" else f"{word}s"
            if is_count and other_number != word and f'"{other_number}"' in expected:
                continue  # Offer `1 hour` and `2 hours`.
            is_unlikely = word in value_keywords() or (self.words and word in _AFTER_ANYTHING)
            if (bool(is_unlikely) and word not in PREPOSITIONS) == unlikely:
                yield Term(word, "keyword")

    def event(self) -> tuple[EventDef | None, list[str]]:
        """Return the event whose roles are being written, and the words after its name."""
        keys = self.keys
        if self.place.is_header:
            at = 2 if keys[0] == "instead" else 1
            return (None, []) if "when" in keys else (self.place.scope.event, keys[at + 1 :])
        tests = [at for at, key in enumerate(keys) if key in ("passes", "fails", "can", "cannot")]
        at = max(tests, default=-1) + 1
        if keys[at : at + 1] == ["("]:
            at += 1
        fires = tests or self.place.level in ("steps", "commands")
        if fires and keys[at:] and keys[at] not in BUILT_IN_EVENTS:
            return self.ruleset.events.get(self.words[at].key), keys[at + 1 :]
        return None, []

    def events(self) -> Terms:
        events = [e for e in self.ruleset.events.values() if e.key not in BUILT_IN_EVENTS]
        if self.last in ("passes", "fails") or self.keys[-2:] in (["passes", "("], ["fails", "("]):
            events = [e for e in events if "passed" in e.defines or "passed" in e.slots]
        is_command = self.place.scope.directs
        return self.known.declared(sorted(events, key=lambda event: event.is_action != is_command))

    def actor(self) -> Thing | None:
        """Return the creature at the table on whose behalf this command is typed."""
        if self.known.table is None:
            return None
        game = self.known.table.game
        named = (word.key for by, word in pairwise(self.words) if by.bare == "by")
        return game.present.get(key) if (key := next(named, None)) else turns.active(game)

    def openers(self) -> Iterator[Terms]:
        place, known = self.place, self.known
        match place.level:
            case "pack":
                yield known.named("kind")
            case "members" if place.scope.shape:
                fields, states = known.fields(place.scope.shape, place.given)
                yield chain(fields, self.keywords())
                yield states
            case "rows":
                yield from known.values()
            case "steps":
                yield chain(self.events(), known.variables(), self.keywords())
            case "commands":
                kinds = known.declared(known.kinds())
                kinds = (kind._replace(meaning=f"Declare a new {kind.name}") for kind in kinds)
                actions, events = known.events(actions=True), known.events(actions=False)
                yield chain(actions, known.commands(COMMANDS.values()), kinds, events)
                yield chain(known.creatures(), known.variables(), self.keywords())
        yield self.keywords()

    def in_brackets(self) -> Tiers | None:
        """Complete the fields of `Thing(field: value)`, and their values."""
        at = next((at for at in reversed(self.brackets) if self.keys[at] == "("), 0)
        if not at:
            return None
        name, ruleset = self.words[at - 1], self.ruleset
        shape = next(iter(ruleset.things.get(name.key, ())), None) or ruleset.kind(name.key)
        if shape is None or name.span.end != self.words[at].span.start:
            return None
        given = [word.key for word, colon in pairwise(self.words[at:]) if colon.bare == ":"]
        if self.last in ("(", ",") and at == self.brackets[-1]:
            return self.known.fields(shape, given)
        field = shape.fields.get(given[-1]) if given else None
        return self.known.values(field.type) if field and self.last in (":", "[", ",") else None

    def in_direction(self) -> Tiers | None:
        """Complete the answers of `choosing` or `always`, and the events of `overruling`."""
        keys, known = self.keys, self.known
        word = next((key for key in reversed(keys[1:]) if key in DIRECTIONS), keys[0])
        if word not in DIRECTIONS and (word != "always" or "for" in keys):
            return None
        if self.last in (word, ",", "not", "ask") and not self.brackets:
            sorts = (DIRECTIONS.get(word) or COMMANDS[word]).completes[""]
            if "choice" not in sorts:
                return known.of_sorts(sorts) if sorts else None
            return [
                known.choices(self.actor(), "" if "ask" in keys or self.last == "not" else ": "),
                self.keywords(),
            ]
        asked = [name.key for name, colon in pairwise(self.words) if colon.bare == ":"]
        if asked and self.last in (":", "[", ","):
            choices = self.ruleset.choices.get(asked[-1], ())
            return chain.from_iterable(known.values(choice.type) for choice in choices)
        return None

    def after_keyword(self) -> Tiers | None:
        known, keys, last = self.known, self.keys, self.last
        if last == "chose":
            return [known.choices()]
        if last == "all":
            return [known.sides()]
        if keys[-2:] == ["roll", "on"]:
            return [known.named("table")]
        if keys[-2:] == ["resets", "on"]:
            return [known.declared(self.ruleset.events.values())]
        if last == "until":
            return [keywords(("end", "start")), known.declared(self.ruleset.events.values())]
        if keys[-2:] in (["once", "per"], ["resets", "each"]):
            events = self.ruleset.events.values() if last == "per" else ()
            return [chain(keywords(PERIODS), self.known.declared(events))]
        if last == "is" and "kind" in keys[:2]:
            return [known.named("kind")]
        if last in ("is", "catalog") or keys[-2:] == ["is", "not"]:
            return [
                chain(known.named("kind"), known.named("enum" if last == "catalog" else "thing"))
            ]
        if last == "has" or (keys[0] == "grants" and last in ("grants", ",")):
            return known.of_sorts(["thing"])
        if keys[0] in ("add", "summon") and not self.brackets:
            if len(keys) == 1 or last == ":" or self.words[-1].kind in ("number", "dice"):
                return [known.named("model")]
        elif last in _BEFORE_NEW_NAME and (len(keys) == 1 or last in ("as", "each", "state")):
            return None if keys[0] in self.ruleset.events and len(keys) == 1 else []
        return None

    def in_command(self) -> Tiers | None:
        """Complete an argument of one of the table's commands, some of which rules use too."""
        keys = self.keys
        command = COMMANDS.get(" ".join(keys[:2])) or COMMANDS.get(keys[0])
        is_in_rule = self.place.level == "steps" and keys[0] in ("give", "take")
        if not command or not (self.place.level == "commands" or is_in_rule) or self.event()[0]:
            return None
        rest = keys[len(command.word.split()) :]
        before = rest[-1] if rest else None
        if command.word == "wait" and before and before.isdigit():  # Rounds cannot be waited.
            return [keywords(unit if before == "1" else f"{unit}s" for unit in SECONDS)]
        joining = [word for word in command.completes if word]
        if len(rest) == 1 and self.words[-1].ends_value and "value" not in command.completes[""]:
            return chain([keywords(joining, command.usage)], self.keyword_tiers())
        if before == ",":
            before = next((key for key in reversed(rest) if key and key in command.completes), ",")
        sorts = command.completes.get(before) if before else None if rest else command.completes[""]
        return chain(self.known.of_sorts(sorts), [self.keywords()]) if sorts else None

    def in_declaration(self) -> Tiers | None:
        """Complete the line that opens a declaration, or a field's or a state's own line."""
        place, keys, known = self.place, self.keys, self.known
        amends = keys[0] in AMENDING_WORDS and place.level in ("pack", "commands")
        amends = amends and keys[0] not in self.ruleset.events.keys() - BUILT_IN_EVENTS
        if amends and keys[0] == "option":
            if len(keys) == 1:
                return [known.named("option")]
            option = self.ruleset.options.get(self.words[1].key)
            return known.values(option.type) if option and self.last == "=" else None
        if amends and (keys[0] != "remove" or place.level == "pack"):
            if self.last == "from":
                return [self.known.declared(self.ruleset.shapes.values())]
            if len(keys) <= 2:
                what = self.words[1].key if keys[1:] else "kind"
                return [known.things(what) if self.ruleset.kind(what) else known.named(what)]
        if self.last == "like":
            return [known.things(self.words[1 if amends else 0].key)]
        if place.level == "pack" and not place.is_header and len(keys) == 1:
            return [known.named("kind")] if keys[0] in ("trial", "kind") else []
        return self.types()

    def types(self) -> Tiers | None:
        keys, shape = self.keys, self.place.scope.shape
        declares = keys[0] in ("state", "shared", "event", "action", "define", "change", "replace")
        if self.place.level == "members" and keys[1:2] == [":"]:
            field = shape.fields.get(self.words[0].key) if shape else None
            is_new = field is None or field.span.start == self.words[0].span.start
            declares = self.place.in_kind and is_new and "=" not in keys
        if declares and (self.last in (":", "per") or keys[-2:] == ["list", "of"]):
            return [self.known.types()]
        in_parameters = keys[0] != "define" or "=" not in keys
        if declares and in_parameters and (self.last in ("(", ",") or self.last in PREPOSITIONS):
            return [] if keys[0] in ("event", "action", "define") else None
        return None

    def in_header(self) -> Tiers | None:
        keys, known = self.keys, self.known
        if not self.place.is_header or "when" in keys:
            return None
        whose = keywords(("me", "this", "anyone") if self.place.scope.shape else ("anyone",))
        if keys[0] == "at":
            return []
        if keys[1:2] == ["change"]:
            return [chain(whose, known.variables())] if self.last == "of" else []
        if len(keys) == (2 if keys[0] == "instead" else 1) or self.last == ",":
            events = self.known.declared(self.ruleset.events.values())
            return [chain(events, whose if keys == ["modify"] else ())]
        event, after = self.event()
        role = event.role(self.last if after else None) if event else None
        want = role.type.required if role else UNKNOWN
        if want.tag != "thing":
            return known.values(want) if want.tag == "enum" else [self.roles_left()]
        kinds = (s for s in self.ruleset.shapes.values() if want.name in s.ancestry)
        return [chain(whose, self.roles_left(), self.known.declared(kinds))]

    def roles_left(self) -> Terms:
        """Yield the word of each role that the event being written still lacks."""
        event, after = self.event()
        if event and self.last not in PREPOSITIONS:
            for role in event.roles:
                if role.preposition and role.preposition not in after:
                    yield Term(role.preposition, "keyword", role)

    def in_statement(self) -> Iterator[Terms]:
        """Complete an event's roles, or else whatever the parser expects."""
        event, after = self.event()
        if self.known.is_unasked and not event and [word.kind for word in self.words] == ["name"]:
            return  # The grammar would take any unknown name for an event.
        if event and self.brackets and self.last in ("[", ","):  # A role may take a list.
            after = after[: self.brackets[0] - len(self.keys)] if "[" in after else after
        role = event.role(after[-1] if after else None) if event else None
        is_directed = event and self.place.scope.directs
        directions = (
            each for word, each in DIRECTIONS.items() if is_directed and word not in after
        )
        left = chain(self.roles_left(), self.known.commands(directions))
        if role:
            tiers = iter(self.known.values(role.type, self.actor()))
            is_optional = not after and (role.has_default or role.type.tag == "optional")
            sides = keywords(["all"] if role.preposition in ("by", "to") else [], "A whole side")
            yield chain(next(tiers), sides, left if is_optional else ())
            yield from tiers
        elif event and (not after or self.words[-1].ends_value) and not self.brackets:
            yield left
        elif not (self.known.is_unasked and self.may_be_finished()):
            expected = self.place.expected
            if expected and "VERB" in expected:
                yield self.events()
            elif expected is None or "NAME" in expected:
                yield from self.known.values(self.wanted())
        yield from self.keyword_tiers()

    def keyword_tiers(self) -> Iterator[Terms]:
        yield self.keywords()
        if not self.known.is_unasked:
            yield self.keywords(unlikely=True)

    def may_be_finished(self) -> bool:
        is_command = any(word.split()[:1] == self.keys for word in COMMANDS)
        return is_command or self.words[-1].ends_value

    def wanted(self) -> Type:
        place, keys, shape = self.place, self.keys, self.place.scope.shape
        if self.last in _COMPARES and keys[0] not in ("let", "result", "state", "define"):
            of = place.type_of(self.words[:-1])
            if of != UNKNOWN:
                return of
        if place.level == "members" and keys[1:2] == [":"] and shape:
            field = shape.fields.get(self.words[0].key)
            return field.type if field and self.last in (":", "=", "[", ",") else UNKNOWN
        return UNKNOWN
