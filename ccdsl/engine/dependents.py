"""Which memoised results depend on what, so that a change forgets just those. See `memos`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs

from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import Shape

EVERYTHING = ""  # An input of every define.
MODIFIERS = "field "  # An input of those that read a field through its modifiers.
STANDING = "who is standing"  # Stands among the defines for `out` and `side` together.
DEFAULT = "fixed "  # Before the name of a default that is the same for every new copy.

Results = dict[Any, object]


@attrs.frozen
class Dependencies:
    inputs: frozenset[str]
    takes_one_thing: bool = False
    is_local: bool = False  # It reads only that thing, its holder and what they hold.
    is_reentrant: bool = False  # It may run while a field that it reads ignores its modifiers.


class Verdict(Results):
    """Not empty for as long as a check that has passed would pass again."""

    def __init__(self) -> None:
        self.followed: set[str] | None = None  # The functions whose inputs can empty it.

    def hold(self, functions: Iterable[str | None]) -> None:
        """Note that the check has passed, going by these functions."""
        if self.followed is not None and self.followed.issuperset(filter(None, functions)):
            self[None] = None


class Dependents(dict[str, tuple[list[Results], list[Results]]]):
    """By input, the results that depend on it: those kept for each creature, and the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.standing = Verdict()  # Nobody has fallen or changed sides.
        self.lasting = Verdict()  # No `while` timer has lapsed.
        self.unawaited = Verdict()  # There is no `until` timer.
        self.ranked = Verdict()  # The turn order needs no sorting.
        self.fixed_defaults: set[str] = set()
        self.fresh: dict[Shape, Any] = {}  # A new copy's data, if all its defaults are fixed.

    def follow(self, results: Results, inputs: Iterable[str], by_creature: bool) -> None:
        for each in (EVERYTHING, *inputs):
            self.setdefault(each, ([], []))[not by_creature].append(results)

    def forget(self, changed: str, creature: Thing | None) -> None:
        """Allow for a change to one of these inputs, on a creature or on something it holds."""
        own, common = self[changed]
        for results in own:
            results.pop(creature, None)
        for results in common:
            results.clear()

    def forget_all(self, inputs: Iterable[str] = (EVERYTHING,)) -> None:
        for each in self.keys() & inputs:
            for group in self[each]:
                for results in group:
                    results.clear()
