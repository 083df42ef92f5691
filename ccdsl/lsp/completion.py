"""What may be typed at a cursor. The parser knows the keywords, and the ruleset the names."""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import pairwise

import attrs
from lsprotocol.types import CompletionItemKind as Kind

from ccdsl import syntax
from ccdsl.check.ruleset import Checked
from ccdsl.lsp import terms
from ccdsl.lsp.cursor import Cursor
from ccdsl.lsp.documents import Document
from ccdsl.lsp.lines import open_brackets
from ccdsl.lsp.place import Place, in_placeholder
from ccdsl.lsp.terms import Term
from ccdsl.lsp.vocabulary import Vocabulary
from ccdsl.model.ruleset import BUILT_IN_EVENTS, PERIODS, EventDef
from ccdsl.model.types import CREATURE, CREATURE_KIND, THING, UNKNOWN, Type
from ccdsl.names import name_key
from ccdsl.syntax.words import AMENDING_WORDS, PREPOSITIONS

_BEFORE_NEW_NAME = (
    *("action", "allot", "as", "choose", "define", "each", "enum", "event", "example"),
    *("let", "may", "offer", "pack", "result", "rule", "state", "table"),
)
_OPERATORS = frozenset(
    ["catalog", "chose", "count", "highest", "lowest", "not", "roll", "sum", "unmodified"]
)
_QUOTABLE = (Kind.Value, Kind.Struct, Kind.Method, Kind.EnumMember)
_COMPARES = ("==", "!=", "=", "+=", "-=")


def offers(document: Document, checked: Checked, cursor: Cursor) -> list[Term]:
    """Return what fits in the place of the cursor's word, the likeliest first."""
    start = (cursor.text or cursor.word).start
    place = Place.at(document.source, start, checked.ruleset, document.is_script)
    if cursor.placeholder:
        place = in_placeholder(place, cursor.placeholder)
    found = _Completer(place, Vocabulary(place, checked.merged, document.path)).run(
        cursor.is_quoted
    )
    unique: dict[tuple[str, bool], Term] = {}
    for term in found:
        unique.setdefault((name_key(term.name), term.kind == Kind.Event), term)
    return list(unique.values())


class _Completer:
    def __init__(self, place: Place, known: Vocabulary) -> None:
        self.place, self.known, self.ruleset = place, known, place.ruleset
        self.words = place.words
        self.keys = [word.bare for word in self.words]
        self.last = self.keys[-1] if self.keys else None
        self.stuck = place.expected()

    def run(self, is_quoted: bool) -> list[Term]:
        if self.keys[:1] == ["use"] and "use" not in self.ruleset.events:
            return self.known.pack_files() if is_quoted else self.after_use()
        if not is_quoted:
            return self.unquoted()
        is_prose = self.last in ("say", "note", "else") or self.keys[-2:-1] == ["may"]
        found = [] if is_prose else self.unquoted()
        return [term for term in found if term.kind in _QUOTABLE or term.written != term.name]

    def unquoted(self) -> list[Term]:
        if not self.words:
            return [*self.openers(), *self.keywords(without=_OPERATORS - {"roll"})]
        if self.last == ".":
            return self.known.members(self.place.owner_type(self.words[:-1]))
        for read in (self.after_keyword, self.in_brackets):
            if (found := read()) is not None:
                return found
        for read in (self.in_declaration, self.in_header):
            if (found := read()) is not None:
                return [*found, *self.keywords(without=_OPERATORS)]
        if self.stuck and self.expects("VERB"):
            return [*self.events(), *self.keywords(without=_OPERATORS)]
        if not self.expects("NAME"):
            return list(self.keywords())
        want = self.wanted()
        is_named = want.element.tag in ("enum", "thing")
        return [*self.known.values(want), *self.keywords(without=_OPERATORS if is_named else ())]

    def expects(self, terminal: str) -> bool:
        return self.stuck is None or any(each.expects(terminal) for each in self.stuck)

    def after_use(self) -> list[Term]:
        if self.last == ".":
            return self.known.packs("".join(word.span.text for word in self.words[1:-1]))
        return [] if self.words[1:] else self.known.packs()

    def keywords(self, without: Container[str] = ()) -> Iterable[Term]:
        event, after = self.event()
        unused = {role.preposition for role in event.roles} - set(after) if event else PREPOSITIONS
        fitting = syntax.KEYWORDS - {"list"} if self.stuck else ()
        for word in sorted(word for word in fitting if word not in without):
            if self.expects(f'"{word}"') and (word in unused or word not in PREPOSITIONS):
                role = event.role(word) if event else None
                signature = terms.describe(self.ruleset, role).signature if role else ""
                yield attrs.evolve(terms.keyword(word), signature=signature)

    def event(self) -> tuple[EventDef | None, list[str]]:
        """Return the event whose roles are being written, and the words after its name."""
        keys, events = self.keys, self.ruleset.events
        if self.place.is_header:
            at = 2 if keys[0] == "instead" else 1
            return (None, []) if "when" in keys else (self.place.scope.event, keys[at + 1 :])
        openers = [at for at, key in enumerate(keys) if key in ("passes", "fails", "refused", ";")]
        openers += [at for at, key in enumerate(keys) if key == "after" and keys[0] == "odds"]
        at = max(openers, default=-1) + 1
        if keys[at : at + 1] == ["("]:
            at += 1
        fires = openers or self.place.level in ("steps", "commands")
        if fires and keys[at:] and keys[at] not in BUILT_IN_EVENTS:
            return events.get(self.words[at].key), keys[at + 1 :]
        return None, []

    def events(self) -> list[Term]:
        events = [e for e in self.ruleset.events.values() if e.key not in BUILT_IN_EVENTS]
        if self.last in ("passes", "fails") or self.keys[-2:] in (["passes", "("], ["fails", "("]):
            events = [e for e in events if "passed" in e.defines or "passed" in e.slots]
        is_command = self.place.scope.directs
        return self.known.each(sorted(events, key=lambda event: event.is_action != is_command))

    def openers(self) -> list[Term]:
        place, shape = self.place, self.place.scope.shape
        match place.level:
            case "pack":
                return self.known.kinds()
            case "members":
                return self.known.fields(shape, place.given) if shape else []
            case "rule":
                return []
            case "rows":
                return self.known.values()
        return [*self.events(), *self.known.variables()]

    def in_declaration(self) -> list[Term] | None:
        """Complete the line that opens a declaration, or a field's or a state's own line."""
        place, keys, known = self.place, self.keys, self.known
        amends = keys[0] in AMENDING_WORDS and place.level in ("pack", "commands")
        if amends and keys[0] == "option":
            if len(keys) == 1:
                return known.declared("option")
            option = self.ruleset.options.get(self.words[1].key)
            return known.values(option.type) if option and self.last == "=" else None
        if amends and (keys[0] != "remove" or place.level == "pack"):
            if self.last == "from":
                return known.each(self.ruleset.shapes.values())
            if len(keys) <= 2:
                return known.declared(self.words[1].key) if keys[1:] else known.kinds()
        if place.level == "pack" and not place.is_header:
            if self.last == "like":
                return known.things(self.ruleset.kind(self.words[1 if amends else 0].key))
            if keys in (["trial"], ["kind"]):
                return known.kinds()
            if len(keys) == 1:
                return []
        return self.types()

    def types(self) -> list[Term] | None:
        keys, shape = self.keys, self.place.scope.shape
        declares = keys[0] in ("state", "shared", "event", "action", "define", "change", "replace")
        if self.place.level == "members" and keys[1:2] == [":"]:
            field = shape.fields.get(self.words[0].key) if shape else None
            is_new = field is None or field.span.start == self.words[0].span.start
            declares = self.place.in_kind and is_new and "=" not in keys
        if declares and (self.last in (":", "per") or keys[-2:] == ["list", "of"]):
            return self.known.types()
        in_parameters = keys[0] != "define" or "=" not in keys
        if declares and in_parameters and (self.last in ("(", ",") or self.last in PREPOSITIONS):
            return [] if keys[0] in ("event", "action", "define") else None
        return None

    def after_keyword(self) -> list[Term] | None:
        known, keys, last = self.known, self.keys, self.last
        answering = {"choosing", "always"} & set(keys) and not open_brackets(self.words)
        if last in ("chose", "choosing", "always") or (answering and last in (",", "not", "ask")):
            return known.choices()
        if answering and last == ":" and (choices := self.ruleset.choices.get(self.words[-2].key)):
            return known.values(choices[0].type)
        if keys[-2:] == ["why", "not"]:
            return known.declared("rule")
        if keys[-2:] == ["roll", "on"]:
            return known.declared("table")
        if keys[-2:] in (["once", "per"], ["resets", "each"]):
            events = self.ruleset.events.values() if last == "per" else ()
            return [*map(terms.keyword, PERIODS), *known.each(events)]
        if last == "is" and "kind" in keys[:2]:
            return known.kinds()
        if last in ("is", "catalog") or keys[-2:] == ["is", "not"]:
            return [*known.kinds(), *(known.enums() if last == "catalog" else known.held_things())]
        if last == "has" or keys in (["give"], ["take"]):
            return [*known.held_things(), *known.variables(THING)]
        if keys[0] in ("add", "summon") and not open_brackets(self.words):
            if len(keys) == 1 or last == ":" or self.words[-1].kind == "number":
                creature = self.ruleset.shapes[CREATURE_KIND]
                return [*known.things(creature), *known.each([creature])]
        elif last in _BEFORE_NEW_NAME and (len(keys) == 1 or last in ("as", "each", "state")):
            return []
        return None

    def in_header(self) -> list[Term] | None:
        keys, known = self.keys, self.known
        if not self.place.is_header or "when" in keys:
            return None
        own = ("me", "this", "anyone") if self.place.scope.shape else ("anyone",)
        whose = [terms.keyword(word) for word in own]
        if keys[0] == "at":
            return []
        if keys[1:2] == ["change"]:
            return [*whose, *known.variables()] if self.last == "of" else []
        if len(keys) == (2 if keys[0] == "instead" else 1) or self.last == ",":
            events = known.each(self.ruleset.events.values())
            return [*events, *(whose if keys == ["modify"] else ())]
        event, after = self.event()
        role = event.role(self.last if after else None) if event else None
        if role is None:
            return []
        want = role.type.required
        if want.tag != "thing":
            return known.values(want) if want.tag == "enum" else []
        kinds = [s for s in self.ruleset.shapes.values() if want.name in s.ancestry]
        return [*whose, *known.each(kinds)]

    def in_brackets(self) -> list[Term] | None:
        """Complete the fields of `Thing(field: value)`, and their values."""
        brackets = [at for at in open_brackets(self.words) if at and self.keys[at] == "("]
        if not brackets:
            return None
        at, ruleset = brackets[-1], self.ruleset
        key = self.words[at - 1].key
        shape = next(iter(ruleset.things.get(key, ())), None) or ruleset.kind(key)
        if shape is None or self.words[at - 1].span.end != self.words[at].span.start:
            return None
        inside = self.words[at + 1 :]
        given = [word.key for word, colon in pairwise(inside) if colon.bare == ":"]
        if self.last in ("(", ",") and not open_brackets(inside):
            return self.known.fields(shape, given)
        field = shape.fields.get(given[-1]) if given else None
        return self.known.values(field.type) if field and self.last in (":", "[", ",") else None

    def wanted(self) -> Type:
        place, keys, shape = self.place, self.keys, self.place.scope.shape
        if self.last in _COMPARES and keys[0] not in ("let", "result", "state", "define"):
            of = place.type_of(self.words[:-1])
            if of != UNKNOWN:
                return of
        if place.level == "members" and keys[1:2] == [":"] and shape:
            field = shape.fields.get(self.words[0].key)
            return field.type if field and self.last in (":", "=", "[", ",") else UNKNOWN
        if keys[0] in ("give", "take") and self.last in ("to", "from"):
            return CREATURE
        event, after = self.event()
        role = event.role(self.last if after else None) if event else None
        return role.type if role else UNKNOWN
