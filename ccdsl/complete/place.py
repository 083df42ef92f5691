"""What surrounds a cursor: the sort of line that it is in, and the checker's scope there.

The line being typed seldom parses, so the scope is rebuilt from the lines that lead up to it. Each
enclosing line moves the place one level inwards, and each earlier line of those blocks that binds a
name is parsed and checked by itself. The enclosing lines and the cursor's form an outline, which is
parsed to learn what the grammar allows next.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from typing import Literal

import attrs

from ccdsl import syntax
from ccdsl.check.declarations import values
from ccdsl.check.dispatch import new_checker
from ccdsl.check.expressions import inference, lists
from ccdsl.check.scope import Present, Scope
from ccdsl.check.statements import blocks
from ccdsl.complete.prefix import (
    Line,
    Word,
    lead_up,
    open_brackets,
    spanning,
    trailing_value,
    with_names_joined,
    words_in,
)
from ccdsl.errors import Error, Source, Span
from ccdsl.model import ir
from ccdsl.model.ruleset import INSIDE, Ruleset, Shape
from ccdsl.model.types import CREATURE, CREATURE_KIND, UNKNOWN, Type
from ccdsl.names import name_key
from ccdsl.syntax import nodes
from ccdsl.syntax.grammar import Start, keywords_among
from ccdsl.syntax.parser import expected_after
from ccdsl.syntax.splitting import whole
from ccdsl.syntax.words import DECLARATION_WORDS, HANDLER_WORDS

Level = Literal["pack", "members", "rule", "steps", "commands", "rows"]

_BINDERS = (nodes.Let, nodes.Fire, nodes.Choose, nodes.Summon, nodes.Add)
_BLOCK_WORDS = ("if", "else", "for", "repeat", "while", "may", "offer", "at")


@cache
def value_keywords() -> frozenset[str]:
    """Return the keywords that begin or continue a value, such as `not` and `where`."""
    expected = (expected_after(text, "declaration") for text in ("define x =", "define x = x"))
    return keywords_among(each for terminals in expected for each in terminals)


@attrs.define
class Place:
    """`words` are those of the cursor's own statement or header, up to the cursor.

    `key in place` tells whether a name needs no quotes in a command there.
    """

    scope: Scope
    level: Level
    words: list[Word] = attrs.Factory(list)
    locals: dict[str, nodes.Name] = attrs.Factory(dict)
    given: set[str] = attrs.Factory(set)  # The fields that this block has already set.
    in_kind: bool = False
    outline: list[str] = attrs.Factory(list)  # The enclosing lines, then the cursor's.

    @classmethod
    def after(
        cls,
        lines: list[Line],
        ruleset: Ruleset,
        is_script: bool,
        present: Mapping[str, Present] | None = None,
    ) -> Place:
        """Return the place at the end of these lines. `present` holds a table's creatures."""
        place = cls(Scope(attrs.evolve(new_checker(ruleset), present=present or {})), "pack")
        if is_script:
            place._start_commands()
        for line, encloses in lead_up(lines):
            if encloses:
                place._read(line.words)
            else:
                place._pass(line.words)
        place._read(lines[-1].words)
        if place.is_header:
            place._enter_header(place.words)
        return place

    def in_placeholder(self, code: Span) -> Place:
        """Move to the expression between a text's braces."""
        outline = [f"define x = {code.text}"]
        return attrs.evolve(self, level="rows", words=words_in(code), outline=outline)

    def __contains__(self, key: object) -> bool:
        rules, present = self.ruleset, self.scope.checker.present
        known = (present, self.locals, rules.things, rules.events, rules.enum_values, rules.tables)
        return any(key in names for names in known)

    @property
    def ruleset(self) -> Ruleset:
        return self.scope.ruleset

    @property
    def is_header(self) -> bool:
        return self._is_header(self.words)

    def type_of(self, words: list[Word]) -> Type:
        """Return the type of the value that these words end with."""
        if not (words := trailing_value(words)):
            return UNKNOWN
        try:
            node = syntax.parse_expression(spanning(words), self)
        except Error:
            return UNKNOWN
        return inference.name_or_value(self.scope, node).type

    def owner_type(self, words: list[Word]) -> Type:
        """Return the type of what stands before a dot, which may be a running event's name."""
        of, owner = self.type_of(words), trailing_value(words)
        has_members = of.required.tag in ("thing", "list", "map", "event")
        if len(owner) == 1 and owner[0].key in self.ruleset.events and not has_members:
            return Type("event", owner[0].key)
        return of

    @cached_property
    def expected(self) -> set[str] | None:
        """The terminals that may come next, unless the parser stops at an earlier mistake."""
        text = "\n".join(" " * depth + line for depth, line in enumerate(self.outline))
        starts: list[Start] = ["command_line"] if self.scope.in_command else []
        if not starts or not (self.outline[1:] or (self.words and not self._declares(self.words))):
            starts.append("declaration")
        return {each for start in starts for each in expected_after(text, start, self)} or None

    def _is_header(self, words: list[Word]) -> bool:
        has_headers = self.level in ("pack", "members", "rule")
        is_field = [word.bare for word in words[1:2]] == [":"]
        return has_headers and bool(words) and words[0].bare in HANDLER_WORDS and not is_field

    def _start_commands(self) -> None:
        self.level, self.scope.stage = "commands", "command"
        self.outline.clear()

    def _read(self, words: list[Word]) -> None:
        """Step into each block that a line opens, and keep the words after the last."""
        self.outline.append(spanning(words).text if words else "")
        self.words = []
        for word in words:
            self.words.append(word)
            if word.bare == ":" and not open_brackets(self.words) and self._enter(self.words):
                self.words = []
        if self.scope.in_command:
            self.words = with_names_joined(self.words, self)
        self._bind_parameters(self.words)
        if any(word.bare == "where" for word in self.words):
            last = max(at for at, word in enumerate(self.words) if word.bare == "where")
            self._bind("it", self.type_of(self.words[:last]).element)

    def _enter(self, words: list[Word]) -> bool:
        first = words[0].bare
        if self.level == "commands" and len(self.outline) == 1 and self._declares(words):
            self.level, self.scope.stage = "pack", ""
        if self._is_header(words):
            self._enter_header(words)
            self.level = "steps"
        elif self.level in ("steps", "commands"):
            if first == "for" and isinstance(node := self._parse(words, " stop"), nodes.ForEach):
                self._bind(node.name.key, lists.items(self.scope, node.items).type.inner)
                self._note(node.name, words)
            return first in _BLOCK_WORDS
        elif self.level == "members" and first == "tactics":
            self.level, self.scope.stage = "steps", "tactics"
        elif len(words) == 2 or first in ("state", "shared") or self.level in ("rule", "rows"):
            return False
        else:
            self._enter_declaration(words[1:] if first in ("change", "replace") else words)
        return True

    def _declares(self, words: list[Word]) -> bool:
        first = words[0].bare
        opens = first in DECLARATION_WORDS | HANDLER_WORDS - {"at"} or self.ruleset.kind(first)
        return bool(opens) and first not in self.ruleset.events

    def _enter_declaration(self, words: list[Word]) -> None:
        what, name = words[0].bare, words[1].key
        if what in ("event", "action"):
            self.level, self.scope.stage = "steps", "body"
            self.scope.event = self.ruleset.events.get(name)
        elif what in ("example", "trial"):
            self._start_commands()
        elif what == "rule":
            self.level = "rule"
            for slot, shared in self.ruleset.shared.items():
                if name_key(slot) == name_key(f'state rule "{name}" {shared.key}'):
                    self.scope.rule_state[shared.key] = shared
        elif what in ("enum", "table"):
            self.level = "rows"
        elif what == "turn":
            self.level, self.scope.shape = "rows", self.ruleset.shapes[CREATURE_KIND]
        else:
            self.level, self.scope.shape = "members", self._shape(words)
            self.in_kind = what == "kind"

    def _shape(self, words: list[Word]) -> Shape | None:
        """Find what is being declared or, if it cannot be read yet, what it is based on."""
        what, shapes = words[0].key, self.ruleset.shapes
        ids = [f"{what}:{word.key}" for word in words[1:4:2]]
        if outer := self.scope.shape:
            ids.insert(0, f"{ids[0]}{INSIDE}{outer.id}")
        return next((shapes[id] for id in (*ids, f"kind:{what}") if id in shapes), None)

    def _enter_header(self, words: list[Word]) -> None:
        scope, keys = self.scope, [word.bare for word in words]
        subject = words[2:3] if keys[0] == "instead" else words[1:2]
        scope.stage = keys[0]
        if "anyone" in keys:
            self._bind("it", CREATURE)
        if keys[:3] == ["on", "change", "of"]:
            path = words[3 : 6 if keys[4:5] == ["."] else 4]
            for name in ("old", "new"):
                self._bind(name, self.type_of(path))
        elif keys[:2] in (["modify", "me"], ["modify", "anyone"]):
            scope.subject = ir.Local(CREATURE, ir.SUBJECT)
        elif subject and keys[0] != "at":
            scope.event = self.ruleset.events.get(subject[0].key)

    def _bind_parameters(self, words: list[Word]) -> None:
        keys = [word.bare for word in words]
        if "define" in keys[:2] and "=" in keys:
            header = words[keys.index("define") : keys.index("=") + 1]
            node = next(iter(syntax.parse_pack(Source("", f"{spanning(header).text} 0"))[0]), None)
            for parameter in node.parameters if isinstance(node, nodes.Define) else ():
                self._bind(parameter.name.key, values.read_type(self.scope.checker, parameter.type))
                self._note(parameter.name, header)

    def _pass(self, words: list[Word]) -> None:
        """Take note of whatever an earlier line of an enclosing block has named."""
        keys = [word.bare for word in words]
        may_bind = keys[0] in ("let", "choose", "allot", "add") or "as" in keys
        if self.level == "members":
            self.given.add(words[0].key)
        elif self.level in ("steps", "commands") and may_bind:
            node = self._parse(words)
            if isinstance(node, nodes.Directed):
                node = node.command
            if isinstance(node, _BINDERS):
                blocks.statement(self.scope, node)
                if name := _bound_by(node):
                    self._note(name, words)

    def _parse(self, words: list[Word], ending: str = "") -> nodes.Node | None:
        with suppress(Error):
            line = whole(Source("", spanning(words).text + ending))
            return syntax.parse_command(line, self)
        return None

    def _note(self, name: nodes.Name, words: list[Word]) -> None:
        """Keep a name that was parsed from a copy of these words, with its place in the file."""
        line = words[0].span
        span = Span(line.source, line.start + name.span.start, line.start + name.span.end)
        self.locals[name.key] = nodes.Name(span, name.text)

    def _bind(self, key: str, of: Type) -> None:
        self.scope.frames[-1][key] = ir.Local(of, key)


def _bound_by(node: nodes.Statement) -> nodes.Name | None:
    match node:
        case nodes.Add(name=None, creature=nodes.Call(name=name)):
            return name
        case nodes.Add(name=None):
            return inference.as_name(node.creature)
    return getattr(node, "alias", None) or getattr(node, "name", None)
