"""The groups of names that can be offered at one place."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import attrs
from lsprotocol.types import CompletionItemKind as Kind

from ccdsl.check.conversions import may_fit
from ccdsl.check.expressions import lookup
from ccdsl.check.expressions.access import FUNCTION_NAMES, ROLL_PARTS
from ccdsl.errors import Error, Source, Span
from ccdsl.lsp import terms
from ccdsl.lsp.place import Place
from ccdsl.lsp.terms import Term
from ccdsl.model.ruleset import DefineDef, Entry, Ruleset, Shape
from ccdsl.model.types import NUMBER, SIMPLE_TYPES, TEXT, UNKNOWN, Type, list_of, thing_of
from ccdsl.names import name_key
from ccdsl.packs import loading
from ccdsl.packs.declarations import Merged
from ccdsl.syntax import nodes
from ccdsl.table.vocabulary import fields_left

_NOWHERE = Span(Source("", ""), 0, 0)


@attrs.frozen
class Vocabulary:
    place: Place
    merged: Merged
    path: Path

    @property
    def ruleset(self) -> Ruleset:
        return self.place.ruleset

    def each(self, entries: Iterable[Entry]) -> list[Term]:
        return [terms.describe(self.ruleset, entry) for entry in entries]

    def kinds(self) -> list[Term]:
        return self.each(shape for shape in self.ruleset.shapes.values() if shape.is_kind)

    def enums(self) -> list[Term]:
        return [enum for enum, _ in terms.enums(self.merged)]

    def types(self) -> list[Term]:
        simple = [Term(name, Kind.TypeParameter) for name in (*SIMPLE_TYPES, "list of")]
        return [*simple, *self.kinds(), *self.enums()]

    def things(self, kind: Shape | None) -> list[Term]:
        return self.each(self.ruleset.catalog(kind.id)) if kind else []

    def held_things(self) -> list[Term]:
        shapes = self.ruleset.shapes.values()
        return self.each(shape for shape in shapes if not shape.is_kind and not shape.is_creature)

    def choices(self) -> list[Term]:
        return [terms.choice(each[0]) for each in self.ruleset.choices.values()]

    def declared(self, what: str) -> list[Term]:
        """Return the names that `change`, `replace` or `remove` can take after this word."""
        ruleset = self.ruleset
        groups: dict[str, Iterable[Entry]] = {
            "action": [event for event in ruleset.events.values() if event.is_action],
            "event": [event for event in ruleset.events.values() if not event.is_action],
            "define": ruleset.defines.values(),
            "option": ruleset.options.values(),
            "table": ruleset.tables.values(),
        }
        if what in groups:
            return self.each(groups[what])
        if what == "rule":
            return list(terms.rules(self.merged))
        if what in ("kind", "enum"):
            return self.kinds() if what == "kind" else self.enums()
        return self.things(ruleset.kind(what))

    def fields(self, shape: Shape, given: Iterable[str]) -> list[Term]:
        return [attrs.evolve(term, ending=": ") for term in self.each(fields_left(shape, given))]

    def members(self, of: Type) -> list[Term]:
        of, ruleset = of.required, self.ruleset
        found: list[Term] = []
        built_in: dict[str, Type] = {}
        if of.tag == "thing":
            shape = ruleset.shapes[of.name]
            heirs = [s for s in ruleset.shapes.values() if s.is_kind and shape.id in s.ancestry[1:]]
            found = self.each(
                entry for owner in (shape, *heirs) for entry in terms.members_of(owner)
            )
            built_in = {"name": TEXT}
        elif of.tag == "event":
            found = self.each(terms.members_of(ruleset.events[of.name]))
        elif of.tag == "list":
            built_in = {"first": of.inner, "last": of.inner}
        elif of.tag == "map":
            built_in = {"keys": list_of(of.key or TEXT)}
        elif of == NUMBER:
            built_in = ROLL_PARTS
        return [*found, *(terms.value(ruleset, name, each) for name, each in built_in.items())]

    def values(self, want: Type = UNKNOWN) -> list[Term]:
        """Return what may be written where a value of this type is needed."""
        want, ruleset = want.element, self.ruleset
        enums = (value for _, values in terms.enums(self.merged) for value in values)
        if want.tag == "enum":
            named = [value for value in enums if name_key(value.name) in want.values]
        elif want.tag == "thing":
            # A role takes a creature at the table, never the name of a sort of creature.
            kind = ruleset.shapes[want.name]
            named = [] if kind.is_creature else self.things(kind)
        elif want == UNKNOWN:
            named = [*enums, *self.held_things()]
        else:
            named = []
        nearby = self.variables(want if want.tag in ("enum", "thing") else UNKNOWN)
        if want.tag == "enum" or (want.tag == "thing" and self.place.level == "members"):
            return [*named, *nearby]
        functions = [] if want.tag == "thing" else [Term(f, Kind.Function) for f in FUNCTION_NAMES]
        return [*nearby, *named, *functions]

    def variables(self, want: Type = UNKNOWN) -> list[Term]:
        """Return the bare names in reach, nearest first, as the checker itself resolves them."""
        scope, ruleset, locals = self.place.scope, self.ruleset, self.place.locals
        checker = scope.checker
        subject = ruleset.shapes[scope.subject.type.name] if scope.subject else None
        owners = (owner for owner in (scope.event, scope.shape, subject) if owner)
        entries = [
            *(entry for owner in owners for entry in terms.members_of(owner)),
            *scope.rule_state.values(),
            *ruleset.options.values(),
            *ruleset.defines.values(),
        ]
        found = []
        known = {entry.key: entry for entry in reversed(entries)}
        spellings = [name.text for name in locals.values()] + [entry.name for entry in entries]
        for spelling in dict.fromkeys([*spellings, *scope.frames[0], *lookup.BUILT_IN_NAMES]):
            name = nodes.Name(_NOWHERE, spelling)
            local, entry = locals.get(name.key), known.get(name.key)
            if local and name.key in checker.expected:
                of = thing_of(checker.expected[name.key].id)
            elif isinstance(entry, DefineDef) and entry.parameters:
                of = entry.type
            elif (code := lookup.variable(scope, name)) and (local or code.type != UNKNOWN):
                of = code.type
            else:
                continue
            if may_fit(ruleset, of, want) or may_fit(ruleset, of.element, want):
                plain = terms.value(ruleset, spelling, of, local.span if local else None)
                found.append(terms.describe(ruleset, entry) if entry and not local else plain)
        return found

    def packs(self, within: str = "") -> list[Term]:
        """Return the packs that `use` finds by name, or the files of one of them."""
        base = self.path.parent
        if not within:
            names = loading.pack_names(base)
            return [Term(name, Kind.Module) for name in names if name != self.path.stem]
        try:
            folder = loading.locate(loading.Request(within, False, str(base)))
        except Error:
            return []
        return [Term(file.stem, Kind.Module) for file in loading.files_in(folder)]

    def pack_files(self) -> list[Term]:
        files = loading.files_in(self.path.parent)
        return [Term(file.name, Kind.File) for file in files if file != self.path]
