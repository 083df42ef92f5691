"""Building kinds and things: what each inherits, and the members that it adds."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import PurePath

import attrs

from ccdsl.check.declarations import events, field_bounds, values
from ccdsl.check.scope import RESERVED, Checker, Scope
from ccdsl.errors import Diagnostic
from ccdsl.model.ruleset import (
    DOUBTFUL,
    FIGURES,
    FROM_THE_BOOK,
    INSIDE,
    SECRET,
    FieldDef,
    Ruleset,
    Shape,
    blank,
)
from ccdsl.model.types import CONDITION_KIND, CREATURE_KIND, NUMBER, UNKNOWN, YES_NO, Type
from ccdsl.names import a_or_an, listing, suggest
from ccdsl.packs.declared import Declared, Key, Merged, Removal, key_of, name_of
from ccdsl.packs.hiding import HIDDEN
from ccdsl.syntax import nodes


@attrs.define
class Outline:
    """A shape and its own members, with those copied through `like`, in the order they apply."""

    shape: Shape
    parent: Shape | None
    members: list[nodes.Member]
    model: str | None = None  # The key of the thing that it is `like`.


def new_outliner(checker: Checker, merged: Merged) -> Outliner:
    retired = {key: old for key, (old, _) in merged.retired.items()}
    checker.ruleset.secret_files = merged.secret_files
    checker.ruleset.game_files = merged.game_files
    checker.ruleset.removed = {
        key[1]: f"`{PurePath(place.source.name).name}` removes it, on line {place.line}."
        for key, place in merged.removed.items()
        if key not in merged.declared
    }
    return Outliner(checker, merged, merged.declared | retired)


@attrs.define
class Outliner:
    checker: Checker
    merged: Merged
    declared: dict[Key, Declared]
    done: dict[Key, Outline | None] = attrs.Factory(dict)
    started: set[Key] = attrs.Factory(set)
    # By shape: the inner things that it has, with those of its kinds.
    inner: dict[str, dict[Key, nodes.Thing]] = attrs.Factory(dict)
    bases: set[Key] = attrs.Factory(set)  # What others inherit from, or are `like`.

    def outline_all(self, keys: Iterable[Key]) -> list[Outline]:
        """Declare these kinds and things, parents before children."""
        count = len(self.done)
        for key in keys:
            if key[0].startswith(("kind", "thing ")):
                with self.checker.within_depth(self.declared[key].node.span):
                    self.outline(key)
        outlines = [outline for outline in list(self.done.values())[count:] if outline]
        for outline in outlines:  # The list grows, as inner things may have their own.
            outlines += self.inner_things(outline)
        return outlines

    def without(self, checker: Checker, fresh: Merged) -> Outliner:
        """Return a copy that has yet to outline the `fresh` declarations."""
        declared = self.declared | fresh.declared
        merged = attrs.evolve(self.merged, declared=self.merged.declared | fresh.declared)
        done = {key: each for key, each in self.done.items() if key not in fresh.declared}
        return Outliner(checker, merged, declared, done, set(done), {**self.inner}, {*self.bases})

    def outline(self, key: Key) -> Outline | None:
        if key not in self.started:
            self.started.add(key)
            self.done[key] = self.build(self.declared[key].node, self.declared[key].edits)
        return self.done.get(key)

    def base(self, key: Key, name: nodes.Name, noun: str) -> Outline | None:
        declared = self.declared
        if self.checker.ruleset.in_game(name.span) and (key[0], key[1] + HIDDEN) in declared:
            key = (key[0], key[1] + HIDDEN)
        if key not in declared:
            known = [name_of(d.node).text for k, d in declared.items() if k[0] == key[0]]
            kinds = listing(
                (f"`{kind}`" for kind in known if kind not in ("thing", "the scene")), "and"
            )
            hint = f"The kinds are {kinds}. Is a `use` line or a `kind {name.text}:` missing?"
            hint = hint if noun == "kind" else "Check its spelling, or `use` its pack."
            message = f"There is no {noun} called `{name.text}`."
            hint = suggest(name.text, known) or hint
            namesakes = (each.node for k, each in declared.items() if k[1] == name.key)
            other = next((it for it in namesakes if isinstance(it, nodes.Thing)), None)
            if other and noun != "kind":
                hint = f"It is of another kind, so begin this line with `{other.kind.span.text}`."
            self.checker.report(
                name.span, message, self.checker.ruleset.removed.get(name.key, hint)
            )
            return None
        if key in self.started and key not in self.done:
            hint = "Base one of them on something else."
            self.checker.report(name.span, f"`{name.text}` ends up based on itself.", hint)
        self.bases.add(key)
        if found := self.outline(key):
            self.checker.refer(name.span, found.shape)
        return found

    def inner_things(self, owner: Outline) -> list[Outline]:
        shape = owner.shape
        found: list[Outline] = []
        for node in owner.members:
            if isinstance(node, nodes.Thing) and self.may_be_inside(node, shape):
                found += filter(None, [self.build(node, node.members, shape)])
        own = {(each.shape.kind, each.shape.key) for each in found}
        inherited = owner.parent.inner if owner.parent else ()
        kept = (thing for thing in inherited if (thing.kind, thing.key) not in own)
        shape.inner = (*kept, *(each.shape for each in found))
        return found

    def may_be_inside(self, node: nodes.Thing, owner: Shape) -> bool:
        shapes = self.checker.ruleset.shapes
        kind, holder = self.checker.ruleset.kind(node.kind.key), owner
        if kind and kind.is_creature:
            hint = "Declare it on its own, and bring it in with `summon`."
            self.checker.report(node.name.span, "A creature cannot be inside a thing.", hint)
            return False
        while holder.span != node.span and holder.outer:
            holder = shapes[holder.outer]
        if holder.span == node.span or (kind and owner.id in kind.ancestry):
            message = f"`{node.name.text}` would be inside itself."
            self.checker.report(node.name.span, message, "Declare it on its own.")
            return False
        return True

    def build(
        self,
        node: nodes.Declaration,
        edits: Iterable[nodes.Member | Removal],
        outer: Shape | None = None,
    ) -> Outline | None:
        ruleset = self.checker.ruleset
        assert isinstance(node, nodes.Kind | nodes.Thing)
        kind_name = node.parent if isinstance(node, nodes.Kind) else node.kind
        kind_name = kind_name or nodes.Name(node.name.span, "thing")
        is_root = key_of(node) == ("kind", "thing")
        parent = None if is_root else self.base(("kind", kind_name.key), kind_name, "kind")
        if parent is None and not is_root:
            return None
        ancestry = parent.shape.ancestry if parent else ()
        members: list[nodes.Member] = []
        model = None
        if isinstance(node, nodes.Kind):
            id = kind = f"kind:{node.name.key}"
        else:
            id, kind = f"{node.kind.key}:{node.name.key}", ancestry[0]
            if node.like:
                model = self.base((key_of(node)[0], node.like.key), node.like, node.kind.text)
                if model is None:
                    return None
                members = list(model.members)
        id += f"{INSIDE}{outer.id}" if outer else ""
        inherited = self.inner[parent.shape.id] if parent else {}
        for edit in edits:
            if isinstance(edit, nodes.Change):
                edit = self.changed_inner(edit, inherited | _things_among(members), node.name)
            members = self.edited(members, edit, node.name)
        self.inner[id] = inherited | _things_among(members)
        shape = Shape(node.name.text, node.span, id=id, kind=kind, ancestry=(id, *ancestry))
        shape.original = model.shape.original if model else id
        ruleset.shapes[id] = shape
        if outer:
            shape.outer, shape.is_retired = outer.id, outer.is_retired
            ruleset.things.setdefault(shape.key, [])
            ruleset.inner_things.setdefault(shape.key, []).append(shape)
        elif key_of(node) not in self.merged.declared:
            shape.is_retired = True
            for file in self.merged.retired[key_of(node)][1]:
                self.checker.retired.setdefault((file, shape.key), []).append(shape)
        elif not shape.is_kind:
            ruleset.things.setdefault(shape.key, []).append(shape)
        like = node.like.key if isinstance(node, nodes.Thing) and node.like else None
        return Outline(shape, parent.shape if parent else None, members, like)

    def changed_inner(
        self, change: nodes.Change, known: dict[Key, nodes.Thing], owner: nodes.Name
    ) -> nodes.Thing:
        new = change.declaration
        assert isinstance(new, nodes.Thing)
        old = known.get(key_of(new))
        if old is None:
            names = [thing.name.text for key, thing in known.items() if key[0] == key_of(new)[0]]
            message = f"`{owner.text}` has no {new.kind.text} called `{new.name.text}` inside it."
            hint = suggest(new.name.text, names, f"To add one, leave out `{change.verb}`.")
            self.checker.report(new.name.span, message, hint)
        elif change.verb == "change":
            if new.like:
                message = "`change` cannot alter what something is based on."
                self.checker.report(new.like.span, message, "Use `replace` for that.")
            return attrs.evolve(old, members=old.members + new.members)
        return new

    def edited(
        self, members: list[nodes.Member], edit: nodes.Member | Removal, owner: nodes.Name
    ) -> list[nodes.Member]:
        key = key_of(edit)
        places = [at for at, member in enumerate(members) if key_of(member) == key]
        if isinstance(edit, Removal):
            if not places:
                known = [name_of(member).text for member in members if key_of(member)[0] == key[0]]
                noun = key[0].removeprefix("thing ")
                has = f"It has {listing(known, 'and')}." if known else f"It has no named {noun}s."
                message = f"`{owner.text}` has no {noun} called `{edit.name.text}`."
                self.checker.report(edit.name.span, message, suggest(edit.name.text, known, has))
            return [member for at, member in enumerate(members) if at not in places]
        if places and key[0] != "field":  # A field's earlier lines still give its type.
            return [edit if at in places else member for at, member in enumerate(members)]
        return [*members, edit]


def _things_among(members: list[nodes.Member]) -> dict[Key, nodes.Thing]:
    return {key_of(member): member for member in members if isinstance(member, nodes.Thing)}


def declare_members(checker: Checker, outline: Outline) -> None:
    """Give a shape its fields, state, defines and actions. Their values are checked later."""
    shape, parent = outline.shape, outline.parent
    if shape.outer:
        shape.figures = checker.ruleset.shapes[shape.outer].figures
    if parent:
        shape.fields, shape.shared = dict(parent.fields), dict(parent.shared)
        shape.defines, shape.actions = dict(parent.defines), dict(parent.actions)
    for member in outline.members:
        for part in member.members if isinstance(member, nodes.Rule) else (member,):
            if isinstance(part, nodes.Field) and (source := source_of_figures(shape, part)):
                shape.figures = source
            elif isinstance(part, nodes.Field | nodes.State | nodes.Define):
                _declare_member(checker, shape, part)
            elif isinstance(part, nodes.Event):
                events.declare_event(checker, part, shape)
    shape.holdings = tuple(key for key, field in shape.fields.items() if field.holds)
    shape.bounded = tuple(key for key, f in shape.fields.items() if f.floor or f.ceiling)
    for home in filter(None, map(shape.home_for, shape.inner)):
        if home.required:
            shape.fields[home.key] = attrs.evolve(home, required=False)
    missing = [f for f in shape.fields.values() if f.required and not f.is_state]
    # A required field that was misspelt has been reported already.
    if missing and not shape.is_kind and not _has_a_mistake(checker, shape):
        names = listing((f"`{field.name}`" for field in missing), "and")
        hint = f"Add a line such as `{missing[0].name}: …` under it."
        checker.report(shape.span.first_line, f"`{shape.name}` needs {names}.", hint)
        for field in missing:
            shape.fields[field.key] = attrs.evolve(field, required=False)


def source_of_figures(shape: Shape, node: nodes.Field) -> str | None:
    """Read a line such as `figures: ours`, unless it fills in a pack's own field of that name."""
    if shape.is_kind or node.name.key != FIGURES or not isinstance(node.value, nodes.Var):
        return None
    word, own = node.value.name.key, shape.member(FIGURES)
    is_mark = word in DOUBTFUL or (word == FROM_THE_BOOK and own is None)
    return word if is_mark and not (own and word in own.type.required.values) else None


def _has_a_mistake(checker: Checker, shape: Shape) -> bool:
    return any(each.span and each.span.starts_in(shape.span) for each in checker.diagnostics)


def _declare_member(
    checker: Checker, shape: Shape, node: nodes.Field | nodes.State | nodes.Define
) -> None:
    key, old = node.name.key, shape.member(node.name.key)
    if isinstance(node, nodes.Field) and key in shape.shared:
        node = nodes.State(node.span, node.name, node.type, node.value, True, None, node.bounds)
    is_shared = isinstance(node, nodes.State) and node.shared
    is_define = isinstance(node, nodes.Define)
    home = shape.defines if is_define else shape.shared if is_shared else shape.fields
    if key in RESERVED or (old and key not in home):
        message = f"`{node.name.text}` already means something else in `{shape.name}`."
        checker.report(node.name.span, message, "Pick another name.")
        return
    scope = Scope(checker, shape.name, shape, stage="define" if is_define else "value")
    if isinstance(node, nodes.Define):
        shape.defines[key] = values.declare_define(scope, node, ("this",), shape.defines.get(key))
    elif isinstance(node, nodes.State) and node.shared:
        shape.shared[key] = values.declare_shared(checker, shape.id, node)
    else:
        _declare_field(scope, shape, node)
    if shape.member(key) and (old is None or is_define):
        checker.ruleset.members.setdefault(key, []).append(shape)


def _written_type(checker: Checker, node: nodes.Field | nodes.State, shape: Shape) -> Type | None:
    if node.type:
        return values.read_type(checker, node.type)
    if isinstance(node, nodes.Field) and shape.is_kind and isinstance(node.value, nodes.Var):
        name = node.value.name
        if node.name.key not in shape.fields or values.type_named(checker, name.key):
            return values.read_type(checker, nodes.TypeName(name.span, name))
    return None


def _for_a_missing_field(ruleset: Ruleset, shape: Shape, node: nodes.Field) -> str | None:
    """Return a hint for an unknown field. `state` comes last, as it would silently do nothing."""
    name, value = node.name, node.value.span.text if node.value else "1"
    if name.key == FIGURES:
        return "To say where its figures come from, write `ours`, `unconfirmed` or `book`."
    if name.key in ruleset.events:
        rule = f"on {next(iter(ruleset.events_with(shape)), 'EVENT')}"
        usage = ruleset.events[name.key].usage().partition(" [")[0]
        return f"`{name.text}` is an event. Set it off in a rule, as in `{rule}: {usage}`."
    holders = ruleset.shapes[CREATURE_KIND].fields.get(name.key)
    if holders and holders.type == NUMBER and not shape.is_creature:
        change = f"-= {value[1:].strip()}" if value.startswith("-") else f"+= {value.lstrip('+')}"
        return f"To alter its holder's, write `modify me: {name.text} {change}`."
    hint = f"For a value of its own, write `state {name.text} = …`."
    return suggest(name.text, (field.name for field in shape.fields.values()), hint)


def _holds_conditions(node: nodes.Field | nodes.State) -> Diagnostic:
    declared = node.name.span.to((node.type or node.value or node).span)
    return Diagnostic(
        declared,
        f"The conditions in `{node.name.text}` would be in force on whoever holds it.",
        f"To name them only, write `{declared.text} by name`. To put one in force, `give` it.",
        is_playable=True,
    )


def _declare_field(scope: Scope, shape: Shape, node: nodes.Field | nodes.State) -> None:
    checker, name = scope.checker, node.name
    old = shape.fields.get(name.key)
    is_yes_or_no = isinstance(node.value, nodes.Var) and node.value.name.key in ("yes", "no")
    if name.key == SECRET and old is None and is_yes_or_no:  # Anything may say it, undeclared.
        old = FieldDef(name.text, node.span, owner=shape.id, type=YES_NO)
        old.is_state, shape.fields[SECRET] = isinstance(node, nodes.State), old
    if isinstance(node, nodes.Field) and old is None and not shape.is_kind:
        kind = checker.ruleset.shapes[shape.kind].name
        hint = _for_a_missing_field(checker.ruleset, shape, node)
        checker.report(name.span, f"{a_or_an(kind).capitalize()} has no `{name.text}`.", hint)
        return
    written = _written_type(checker, node, shape)
    value = None if written and not node.type else node.value
    if written is None and old is None and isinstance(node, nodes.Field):
        example = f"{name.text}: number = {value.span.text if value else 0}"
        hint = f"Write its type first, as in `{example}`."
        written = checker.report(name.span, f"`{name.text}` needs a type.", hint).type
    if old is None:
        field = FieldDef(name.text, node.span, owner=shape.id, type=written or UNKNOWN)
        field.is_state = isinstance(node, nodes.State)
        element = field.type.element
        is_held = element.tag == "thing" and not checker.ruleset.is_creature(element)
        field.holds = is_held and isinstance(node, nodes.Field) and not node.by_name
        field.holds &= not shape.is_scenery  # What it held would have no `me` for its rules.
        if field.holds and element.name == CONDITION_KIND and name.key != "conditions":
            checker.diagnostics.append(_holds_conditions(node))
    else:
        if written and UNKNOWN not in (old.type, written) and written != old.type:
            hint = "Pick another name, or leave out the type to give it a new starting value."
            checker.report(name.span, f"`{name.text}` already has another type.", hint)
        checker.refer(name.span, old)
        checker.written.add(name.span)
        field = attrs.evolve(old, span=node.span, constant=None, function=None, mirrors=None)
    if isinstance(node, nodes.State):
        values.declare_resets(checker, field, node)
    field.required = value is None and field.type.tag not in ("list", "map", "optional", "unknown")
    if (field.resets or field.resets_on) and field.required and blank(field.type) is not None:
        field.required = False
    shape.fields[name.key] = field
    values.start_with(scope, field, value, old if old and old.type == UNKNOWN else None)
    field_bounds.declare_bounds(scope, field, node.bounds)
