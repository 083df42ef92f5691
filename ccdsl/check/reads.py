"""Dependency analysis: what a define or a default reads, directly or indirectly."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from ccdsl.model import ir
from ccdsl.model.graphs import reachable
from ccdsl.model.ruleset import Ruleset

_GAME_STATE = {
    *("active", "allies", "clock", "creatures", "enemies"),
    *("improvising", "round", "skipped", "state"),
}


class Reads:
    """A graph whose nodes are the names of functions, members, shapes and operations."""

    def __init__(self, ruleset: Ruleset, functions: list[ir.AnyFunction]) -> None:
        self._ruleset = ruleset
        self._known = {each.name: each for each in functions if isinstance(each, ir.Function)}
        self._next = cache(lambda name: set(self._needs(name)))

    def fields_behind(self, *names: str) -> frozenset[str]:
        reached = reachable(names, self._next)
        shapes = self._ruleset.shapes.values()
        return frozenset(reached & {key for shape in shapes for key in shape.fields})

    def looks_at_the_table(self, *names: str) -> bool:
        return not reachable(names, self._next).isdisjoint(_GAME_STATE)

    def tests_holdings(self, *names: str) -> bool:
        return not reachable(names, self._next).isdisjoint(("holds", "held_copy"))

    def looks_at_a_giver(self, *names: str) -> bool:
        return "giver_of" in reachable(names, self._next)

    def unsettled_shapes(self) -> set[str]:
        """Return the shapes whose defaults may depend on the state of the game."""
        users: dict[str, list[str]] = {}
        for name in reachable(self._ruleset.shapes, self._next):
            for needed in self._next(name):
                users.setdefault(needed, []).append(name)
        unsettled = reachable(_GAME_STATE, lambda name: users.get(name, ()))
        return unsettled & self._ruleset.shapes.keys()

    def _needs(self, name: str) -> Iterator[str]:
        for shape in self._ruleset.members.get(name, ()):
            if name in shape.defines:
                yield shape.defines[name].function
        if name in self._ruleset.shapes:
            fields = self._ruleset.shapes[name].fields.values()
            yield from (field.function for field in fields if field.function)
        if value := ir.returned_by(self._known.get(name)):
            yield from names_in(value)


def self_using_shapes(ruleset: Ruleset, functions: list[ir.AnyFunction]) -> frozenset[str]:
    """Name the shapes with a rule that acts with `this`, and is not set off by its own use."""
    actions = [event for event in ruleset.events.values() if event.is_action]
    names = {event.key if event.owners else event.function for event in actions}

    def acts_with_this(call: ir.Call) -> bool:
        if not any(isinstance(it, ir.Local) and it.name == ir.THIS for it in call.arguments):
            return False
        named = (it.value for it in call.arguments[:2] if isinstance(it, ir.Const))
        is_passed_on = call.function in ("perform", "react_with")
        return not names.isdisjoint(named) if is_passed_on else call.function in names

    return frozenset(
        owner
        for each in functions
        if isinstance(each, ir.RuleFunction) and (owner := each.rule.owner)
        if not (each.rule.anchor and each.rule.anchor[0] == "this")
        if any(isinstance(it, ir.Call) and acts_with_this(it) for it in ir.walk(each.body))
    )


def names_in(code: ir.Node) -> Iterator[str]:
    """Yield every name that the code may depend on. Some may be mere text."""
    for part in ir.parts_of(code):
        match part:
            case ir.Call():
                yield part.function
            case ir.Const(value=str(text)):
                yield text
            case ir.Read():
                yield from part.key.type.values
            case ir.Shared():
                yield part.variable.slot.split()[0]
