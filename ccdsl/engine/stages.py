"""Finding the rules that apply to an event, without visiting every creature.

Most rules are anchored: they apply only when a given role is their own thing (`this`) or its holder
(`me`). A stage therefore looks only at the things in those roles and at what they hold, adds the
unanchored rules, sorts the result and caches it. `Game.reindex` invalidates the cache.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from operator import itemgetter
from typing import Any

from ccdsl.engine.bookkeeping import DORMANT
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import RuleDef

Hook = tuple[Callable[..., object], Thing | None]
BoundRule = tuple[RuleDef, Thing | None]
Subjects = tuple[Thing | None, ...] | Thing | None  # One alone needs no tuple, which is quicker.
_Entry = tuple[tuple[int, int, int, int], Hook, BoundRule]  # A hook, after its running order.
_ORDER, _HOOK = itemgetter(0), itemgetter(1)
_MOST_CACHED = 50_000


class Stage(dict[Subjects, tuple[Hook, ...]]):
    """A cache from the values in a stage's anchor slots to its hooks, in running order.

    It is `armed` once anything with a rule for it has existed. Until then, callers skip it.
    """

    __slots__ = (
        "_heard",
        "_held",
        "_is_of_a_field",
        "_keys",
        "anchors",
        "armed",
        "functions",
        "listeners",
        "name",
    )

    def __init__(self, name: str, anchors: tuple[int, ...], functions: Mapping[str, Any]) -> None:
        self.name = name
        self.anchors = anchors
        self.functions = functions
        self.armed = False
        self.listeners: dict[BoundRule, None] = {}  # The rules in play that have no anchor.
        self._is_of_a_field = name.startswith(("field ", "change "))
        self._keys: dict[Thing | None, set[Subjects]] = defaultdict(set)  # That each thing is in.
        # The parts that hooks are put together from: the listeners', and a creature's in a slot.
        self._heard: list[_Entry] | None = None
        self._held: dict[tuple[int, tuple[Thing, ...]], list[_Entry]] = {}

    def __missing__(self, key: Subjects) -> tuple[Hook, ...]:
        if len(self) > _MOST_CACHED or len(self._held) > _MOST_CACHED:
            self.forget_all()
        subjects = key if isinstance(key, tuple) else (key,)
        if self._heard is None:
            self._heard = _awake(self._entries(self.listeners))
        is_heard = not self._is_of_a_field or (subjects[0] and subjects[0].shape.is_creature)
        found = [*self._heard] if is_heard else []
        for slot, subject in zip(self.anchors, subjects, strict=False):
            if subject is None:
                continue
            self._keys[subject].add(key)
            if subject.me is subject:
                family = subject.known_family or subject.family()
                rules, places = family.layout.anchored(self.name, slot)
                if not rules:
                    continue
                owners = tuple(map(family.__getitem__, places))
                if (held := self._held.get((slot, owners))) is None:
                    held = self._held[slot, owners] = self._entries(zip(rules, owners, strict=True))
                found += _awake(held) if family.has_rivals else held
            elif (own := subject.shape.anchored.get((self.name, "this", slot))) and (
                subject.me or subject.is_in_scene
            ):
                found += _awake(self._entries(zip(own, repeat(subject))))
        found.sort(key=_ORDER)
        hooks = self[key] = tuple(map(_HOOK, found))
        return hooks

    def _entries(self, rules: Iterable[BoundRule]) -> list[_Entry]:
        return [
            (running_order(bound), (self.functions[bound[0].function], bound[1]), bound)
            for bound in rules
        ]

    def listen(self, bound: BoundRule, is_in_play: bool) -> None:
        """Add or drop a rule that has no anchor, or allow for its thing waking or going dormant."""
        if is_in_play:
            self.listeners[bound] = None
        else:
            self.listeners.pop(bound, None)
        self._forget_hooks()

    def forget(self, subject: Thing | None) -> None:
        """Drop the cached hooks of a creature whose holdings have changed."""
        for key in self._keys.pop(subject, ()):
            self.pop(key, None)

    def forget_all(self) -> None:
        self._held.clear()
        self._forget_hooks()

    def _forget_hooks(self) -> None:
        self.clear()
        self._keys.clear()
        self._heard = None


def _awake(entries: list[_Entry]) -> list[_Entry]:
    return [entry for entry in entries if not is_dormant(entry[2])]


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
