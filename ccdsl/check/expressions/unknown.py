"""Names that are not known: part of one stands for the whole, or else gets a suggestion."""

from __future__ import annotations

from collections.abc import Iterator

from ccdsl.check.conversions import as_typed, describe, may_fit, someone
from ccdsl.check.expressions import lookup
from ccdsl.check.expressions.members import member_names
from ccdsl.check.scope import Present, Scope, constant
from ccdsl.model import ir
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import CREATURE, CREATURE_KIND, NUMBER, TEXT, UNKNOWN, Type, thing_of
from ccdsl.name_parts import fitting, in_the_singular
from ccdsl.names import listing, name_key, suggest
from ccdsl.syntax import nodes

_NUMBER_WORDS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "ten": 10}
_OTHER_LANGUAGES = {"true": "yes", "false": "no", "null": "none", "self": "me", "my": "me"}


def unknown_name(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr:
    ruleset, key = scope.ruleset, name.key
    wanted = want.required if want else UNKNOWN
    message = f"There is nothing called `{name.text}` here."
    near = list(_names_in_reach(scope))
    hint = None
    if wanted.tag == "enum":
        near = list(wanted.values)
        message = f"`{name.text}` is not {describe(ruleset, wanted)}."
        hint = f"Write {listing(f'`{value}`' for value in near)}."
    elif wanted.tag == "thing" and wanted.name == CREATURE_KIND and scope.in_command:
        if scope.expects_refusal:  # Who is at the table is a matter of play, not of spelling.
            return scope.call(CREATURE, "named", constant(name.text), span=name.span)
        near = [creature.name for creature in scope.checker.present.values()]
        message = f"Nobody called `{name.text}` is at the table."
        hint = f"Here are {listing(near, 'and')}." if near else "Bring someone in with `add`."
    elif wanted.tag == "thing":
        message = f"There is no {ruleset.shapes[wanted.name].name} called `{name.text}`."
        near += [shape.name for shape in ruleset.catalog(wanted.name)]
    else:
        if wanted == UNKNOWN:
            near += [shapes[0].name for shapes in ruleset.things.values() if shapes]
            near += ruleset.enum_values.values()
        hint = "Put it in quotes if it is text." if wanted == TEXT else None
    if key in _OTHER_LANGUAGES:
        return scope.report(name.span, message, f"Write `{_OTHER_LANGUAGES[key]}`.")
    if key in _NUMBER_WORDS and wanted == NUMBER:
        return scope.report(name.span, message, f"Write `{_NUMBER_WORDS[key]}`.")
    if key in ruleset.removed and not (wanted.required == CREATURE and scope.in_command):
        hint = ruleset.removed[key]
    elif owners := ruleset.inner_things.get(key):
        owner = ruleset.shapes[owners[0].outer or ""]
        whose = someone(scope) if owner.is_kind or owner.outer else as_typed(owner.name)
        hint = f"Say whose it is, as in `{whose}.{name.span.text}`."
    elif key == "it":
        hint = "`it` is for `where`, and for rules about `anyone`."
    elif key == "anyone":
        hint = "That word is only for the header of a rule. Name a creature here."
    elif key in ruleset.defines:
        wanted_names = ", ".join(parameter for parameter, _ in ruleset.defines[key].parameters)
        hint = f"Give it what it needs: `{name.text}({wanted_names})`."
    elif (key == "name" or ruleset.shapes[CREATURE_KIND].member(key)) and wanted.tag != "enum":
        hint = f"Say whose it is, as in `{someone(scope)}.{name.text}`."
    elif ruleset.kind(key):
        hint = f"`{name.text}` is a kind. Name one of them, or test with `is {name.text}`."
    else:
        hint = hint or _within_events(scope, key) or "Check its spelling, or declare it."
        hint = _with_a_role(scope, name, wanted) or suggest(name.text, near, hint)
    return scope.report(name.span, message, hint)


def unknown_target(scope: Scope, name: nodes.Name) -> ir.Expr:
    """Report an assignment to an unknown name, which most often lacks its `let`."""
    ruleset, key, near = scope.ruleset, name.key, list(_names_in_reach(scope))
    hint: str | None = f"To make a new name, write `let {name.text} = …`."
    if ruleset.shapes[CREATURE_KIND].member(key):
        hint = f"Say whose it is, as in `{someone(scope)}.{name.text}`."
    elif key not in (*near, *ruleset.removed, *_OTHER_LANGUAGES) and not ruleset.kind(key):
        if scope.event and _events_having(scope, key):
            hint = _within_events(scope, key)
        hint = suggest(name.text, near, hint)
    return scope.report(name.span, f"There is nothing called `{name.text}` here.", hint)


def _events_having(scope: Scope, key: str) -> list[str]:
    events = scope.ruleset.events.values()
    return [f"`{event.name}`" for event in events if key in event.slots or key in event.defines]


def _within_events(scope: Scope, key: str) -> str | None:
    if scope.event is None:
        return None
    own = listing((f"`{name}`" for name in (*scope.event.slots, *scope.event.defines)), "and", 20)
    others = _events_having(scope, key)
    elsewhere = f" `{key}` is in rules about {listing(others, most=5)}." if others else ""
    return f"This event has {own}.{elsewhere}" if own else elsewhere.strip()


def _with_a_role(scope: Scope, name: nodes.Name, wanted: Type) -> str | None:
    """Spot two names joined by a word that is no preposition, as in `lamp at ana`."""
    words = name.text.split()
    for place in range(1, len(words) - 1) if wanted.tag == "thing" else ():
        first, rest = " ".join(words[:place]), " ".join(words[place + 1 :])
        is_named = name_key(first) in (*scope.ruleset.things, *scope.checker.present)
        if is_named and name_key(rest) in scope.checker.present:
            return f"`{words[place]}` is not a word for a role: try `on`, `to`, `by` or `with`."
    return None


def _names_in_reach(scope: Scope) -> Iterator[str]:
    for frame in scope.frames:
        yield from frame
    if scope.event:
        yield from (*scope.event.slots, *scope.event.defines)
    if scope.outer:
        yield from _names_in_reach(scope.outer)
    for owner in (scope.this(), scope.subject, *scope.items):
        if owner and owner.type.tag == "thing":
            members = member_names(scope.ruleset.shapes[owner.type.name])
            yield from (each for each in members if each != "name")  # That one needs its owner.
    yield from (*scope.rule_state, *scope.ruleset.options, *scope.ruleset.defines)
    yield from (*scope.checker.variables, *lookup.BUILT_IN_NAMES)
    yield from (creature.name for creature in scope.checker.present.values())


def _is_typed(scope: Scope) -> bool:
    """Whether a name was typed at the table. After `expect refused`, it must be whole."""
    if scope.outer:
        return _is_typed(scope.outer)
    return scope.in_command and not scope.expects_refusal


def _candidates(scope: Scope, name: nodes.Name, want: Type | None) -> list[str]:
    """Those at the table come first, then what they hold, and then all that the packs declare."""
    ruleset, present = scope.ruleset, scope.checker.present.values()
    may_be_creature = want is None or may_fit(ruleset, CREATURE, want)
    if may_be_creature and (found := fitting(name.text, (one.name for one in present))):
        return found
    # A timer is checked again after loading, when the part might fit something else.
    if want is None or scope.outer or scope.checker.is_saved_timer:
        return []
    held = [thing.shape.name for thing in _held(scope, want)]
    shapes = (each for alike in ruleset.things.values() for each in alike)
    declared = [each.name for each in shapes if _would_do(scope, each, want)]
    if whole := in_the_singular(name.text, [*held, *declared]):
        return whole
    return fitting(name.text, held, plural=True) or fitting(name.text, declared, plural=True)


def _would_do(scope: Scope, shape: Shape, want: Type) -> bool:
    return not shape.is_creature and may_fit(scope.ruleset, thing_of(shape.id), want)


def _held(scope: Scope, want: Type) -> list[Present]:
    """Return what anyone holds that would do, if the name is that of somebody's thing."""
    holders = scope.checker.present.values() if scope.holder else ()
    return [each for one in holders for each in one.family() if _would_do(scope, each.shape, want)]


def _holders_own(scope: Scope, name: nodes.Name, want: Type, found: list[str]) -> ir.Expr | None:
    """Leave it to play to find which held thing is meant, as only play knows who the holder is."""
    ruleset, held = scope.ruleset, _held(scope, want)
    # A whole name in the plural, or a creature's name, comes before anything held.
    is_settled = in_the_singular(name.text, found) or any(
        name_key(each) in scope.checker.present for each in found
    )
    if is_settled or not scope.holder or scope.outer or scope.checker.is_saved_timer:
        return None
    names = fitting(name.text, (thing.name for thing in held), plural=True)
    kind = ruleset.kind(name.key)
    meant = [t for t in held if t.name in names or (kind and kind.id in t.shape.ancestry)]
    names = list(dict.fromkeys(thing.name for thing in meant))
    if not meant or (names == found and not found[1:]):
        return None
    of = next(id for id in meant[0].shape.ancestry if all(id in t.shape.ancestry for t in meant))
    arguments = scope.holder, constant(name.text), constant(tuple(names))
    return scope.call(thing_of(of), "only_one_held", *arguments, span=name.span)


def completed(scope: Scope, name: nodes.Name, want: Type | None) -> ir.Expr | None:
    """Find what a name that is not known could be part of."""
    ruleset = scope.ruleset
    if not _is_typed(scope) or (want and want.required.tag != "thing"):
        return None
    is_member = want is None and ruleset.shapes[CREATURE_KIND].member(name.key)
    if is_member or name.key in ruleset.removed:
        return None
    found = _candidates(scope, name, want)
    if want and (own := _holders_own(scope, name, want, found)):
        return own
    if len(found) != 1:
        return several(scope, name, found) if found else None
    whole = nodes.Name(name.span, found[0])
    if scope.outer and (seen := lookup.variable(scope, whole)):
        scope.captured[name.key] = scope.captured.pop(whole.key)  # By the name in the kept text.
        return seen
    return lookup.named_value(scope, whole, want)


def several(scope: Scope, name: nodes.Name, found: list[str]) -> ir.Expr:
    return scope.report(name.span, f"`{name.text}` could be {listing(found)}.", "Say which.")
