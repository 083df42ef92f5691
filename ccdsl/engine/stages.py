"""Finding the rules that apply to an event, without visiting every creature.

Most rules are anchored: they apply only when a given role is their own thing (`this`) or its holder
(`me`). A stage therefore looks only at the things in those roles and at what they hold, adds the
unanchored rules, sorts the result and caches it. `Game.reindex` invalidates the cache.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from ccdsl.engine.bookkeeping import DORMANT
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import RuleDef

Hook = tuple[Callable[..., object], Thing | None]
BoundRule = tuple[RuleDef, Thing | None]
Subjects = tuple[Thing | None, ...] | Thing | None  # One alone needs no tuple, which is quicker.
_MOST_CACHED = 50_000


class Stage(dict[Subjects, tuple[Hook, ...]]):
    """A cache from the values in a stage's anchor slots to its hooks, in running order.

    It is `armed` once anything with a rule for it has existed. Until then, callers skip it.
    """

    __slots__ = ("_entries", "_is_of_a_field", "anchors", "armed", "functions", "listeners", "name")

    def __init__(self, name: str, anchors: tuple[int, ...], functions: Mapping[str, Any]) -> None:
        self.name = name
        self.anchors = anchors
        self.functions = functions
        self.armed = False
        self.listeners: dict[BoundRule, None] = {}  # The rules in play that have no anchor.
        self._is_of_a_field = name.startswith(("field ", "change "))
        # The keys that each thing is in.
        self._entries: dict[Thing | None, set[Subjects]] = defaultdict(set)

    def __missing__(self, key: Subjects) -> tuple[Hook, ...]:
        if len(self) > _MOST_CACHED:
            self.forget_all()
        subjects = key if isinstance(key, tuple) else (key,)
        hooks = []
        for bound in self._rules(subjects):
            rule, this = bound
            if not (this and DORMANT.key in this.data and is_dormant(bound)):
                hooks.append((self.functions[rule.function], this))
        self[key] = found = tuple(hooks)
        for subject in subjects:
            self._entries[subject].add(key)
        return found

    def forget(self, subject: Thing | None) -> None:
        """Drop the cached hooks of a creature whose holdings have changed."""
        for key in self._entries.pop(subject, ()):
            self.pop(key, None)

    def forget_all(self) -> None:
        self.clear()
        self._entries.clear()

    def _rules(self, subjects: tuple[Thing | None, ...]) -> list[BoundRule]:
        is_heard = not self._is_of_a_field or (subjects[0] and subjects[0].shape.is_creature)
        found = [*self.listeners] if is_heard else []
        for slot, subject in zip(self.anchors, subjects, strict=False):
            if subject is None:
                continue
            if subject.me is subject:
                family = subject.known_family or subject.family()
                for rule, place in family.layout.anchored(self.name, slot):
                    found.append((rule, family[place]))
            elif subject.me or subject.is_in_scene:
                for rule in subject.shape.anchored.get((self.name, "this", slot), ()):
                    found.append((rule, subject))
        return sorted(found, key=running_order) if found[1:] else found


def is_dormant(bound: BoundRule) -> bool:
    rule, this = bound
    if this is None or DORMANT.key not in this.data:
        return False
    if this.shape.is_creature:  # The rules of its kind are the game's own.
        return rule.owner == this.shape.id != this.shape.kind
    # These come in pairs, so skipping one would leave the other's work standing for ever.
    return not (rule.stage in ("on give", "on take") and rule.anchor == ("this", 1))


def running_order(bound: BoundRule) -> tuple[int, int, int, int]:
    """Game rules, then creatures as they were added, then each one's things as they were given."""
    rule, this = bound
    if this is None:
        return (rule.position, 0, 0, rule.sequence)
    return (rule.position, this.me.id if this.me else 0, this.id, rule.sequence)
