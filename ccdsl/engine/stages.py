"""Finding the rules that apply to an event, without visiting every creature.

Most rules are anchored: they apply only when a given role is their own thing (`this`) or its holder
(`me`). A stage therefore looks only at the things in those roles and at what they hold, adds the
unanchored rules, sorts the result and caches it. Each of those parts is cached too, so that little
is done again when a thing comes or goes. `Game.reindex` invalidates the caches.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from operator import getitem, itemgetter
from typing import Any

from ccdsl.engine.dependents import MODIFIERS
from ccdsl.engine.things import DORMANT_KEY, Thing
from ccdsl.model.ruleset import RuleDef, Ruleset, Shape

Hook = tuple[Callable[..., object], Thing | None]
BoundRule = tuple[RuleDef, Thing | None]
Subjects = tuple[Thing | None, ...] | Thing | None  # One alone needs no tuple, which is quicker.
# Hooks, each after its running order.
_Entries = tuple[tuple[tuple[int, int, int, int], Hook], ...]
_ORDER, _HOOK = itemgetter(0), itemgetter(1)
_MOST_CACHED = 50_000


class Stage(dict[Subjects, tuple[Hook, ...]]):
    """A cache from the values in a stage's anchor slots to its hooks, in running order.

    It is `armed` once anything with a rule for it has existed. Until then, callers skip it.
    """

    __slots__ = (
        "_heard",
        "_heard_hooks",
        "_is_of_a_field",
        "anchors",
        "armed",
        "functions",
        "listeners",
        "name",
        "slots",
    )

    def __init__(
        self,
        name: str,
        anchors: tuple[int, ...],
        functions: Mapping[str, Any],
        newcomers: Newcomers,
    ) -> None:
        self.name = name
        self.anchors = anchors
        self.functions = functions
        self.armed = False
        self.listeners: dict[BoundRule, None] = {}  # The rules in play that have no anchor.
        # The stage of a field or a turn has a subject, even if no rule is anchored to it.
        self.slots = [AnchorSlot(self, index, newcomers) for index in anchors or (0,)]
        self._is_of_a_field = name.startswith(("field ", "change "))
        self._heard: _Entries | None = None  # Those of the listeners.
        self._heard_hooks: tuple[Hook, ...] = ()

    def __missing__(self, key: Subjects) -> tuple[Hook, ...]:
        if len(self) > _MOST_CACHED:
            self.clear()
        if (heard := self._heard) is None:
            heard = self._heard = self.entries(self.listeners)
            self._heard_hooks = _in_order(heard)
        if isinstance(key, tuple):
            found = sum(map(getitem, self.slots, key), heard)
        elif self._is_of_a_field and not (key and key.shape.is_creature):
            found = self.slots[0][key]
        else:
            found = heard + self.slots[0][key]
        # Adding an empty tuple gives back the same tuple, and most subjects add nothing.
        hooks = self[key] = self._heard_hooks if found is heard else _in_order(found)
        return hooks

    def entries(self, rules: Iterable[BoundRule]) -> _Entries:
        found = []
        for bound in rules:
            rule, this = bound
            if not (this and DORMANT_KEY in this.data and is_dormant(bound)):
                found.append((running_order(bound), (self.functions[rule.function], this)))
        return tuple(found)

    def listen(self, bound: BoundRule, is_in_play: bool) -> None:
        """Add or drop a rule that has no anchor, or allow for its thing waking or going dormant."""
        if is_in_play:
            self.listeners[bound] = None
        else:
            self.listeners.pop(bound, None)
        self.clear()
        self._heard = None

    def forget_all(self) -> None:
        self.clear()
        self._heard = None
        for slot in self.slots:
            slot.clear()


def _in_order(entries: _Entries) -> tuple[Hook, ...]:
    return tuple(map(_HOOK, sorted(entries, key=_ORDER) if entries[1:] else entries))


class AnchorSlot(dict[Thing | None, _Entries]):
    """A cache of the hooks that each thing brings to a stage by being in one of its slots.

    The stage has a key with a thing in this slot only while that thing is a key here.
    """

    __slots__ = ("_index", "_newcomers", "_stage")

    def __init__(self, stage: Stage, index: int, newcomers: Newcomers) -> None:
        self._stage, self._index, self._newcomers = stage, index, newcomers

    def __missing__(self, subject: Thing | None) -> _Entries:
        stage = self._stage
        found: _Entries = ()
        if len(self) > _MOST_CACHED:
            self.clear()
            stage.clear()
        if subject:
            if subject.id > self._newcomers.last_old_id:
                self._newcomers.append((self, subject))
            if subject.me is subject:
                family = subject.known_family or subject.family()
                rules, places = family.layout.anchored(stage.name, self._index)
                if rules:
                    found = stage.entries(zip(rules, map(family.__getitem__, places), strict=True))
            elif (own := subject.shape.anchored.get((stage.name, "this", self._index))) and (
                subject.me or subject.is_in_scene
            ):
                found = stage.entries(zip(own, repeat(subject)))
        self[subject] = found
        return found

    def forget(self, subject: Thing | None) -> None:
        """Drop the cached hooks of a thing whose rules, or whose holdings, have changed."""
        if subject in self:
            del self[subject]
            if len(self._stage.slots) > 1:
                self._stage.clear()
            else:
                self._stage.pop(subject, None)


class Newcomers(list[tuple[AnchorSlot, Thing]]):
    """Where the things are cached that have been made since a game's fixed start, if it has one."""

    last_old_id = sys.maxsize

    def forget(self) -> None:
        """Let them go at once. The garbage collector is slow to free what has lived for long."""
        for slot, thing in self:
            slot.forget(thing)
        self.clear()


class Footprint:
    """Where the rules of one shape are indexed, and so what the coming or going of one changes."""

    def __init__(self, shape: Shape, stages: Mapping[str, Stage], ruleset: Ruleset) -> None:
        followed = {MODIFIERS + key for key in ruleset.followed_fields}
        modifiers = [rule for rule in shape.rules if rule.stage in followed]
        self.needs_review = bool(modifiers)  # It may move a bound, or set off `on change` rules.
        self.modifies_others = not all(rule.anchor for rule in modifiers)
        is_chained = not ruleset.modifier_inputs.isdisjoint(ruleset.followed_fields)
        self.reaches_others = self.modifies_others or is_chained
        self.memo_inputs = frozenset((shape.id, *(rule.stage for rule in shape.rules)))
        self.unanchored = [(stages[rule.stage], rule) for rule in shape.rules if not rule.anchor]
        self.by_holder: list[AnchorSlot] = []
        self.by_itself: list[AnchorSlot] = []
        for name, word, index in shape.anchored:
            slot = stages[name].slots[stages[name].anchors.index(index)]
            (self.by_holder if word == "me" else self.by_itself).append(slot)


def is_dormant(bound: BoundRule) -> bool:
    rule, this = bound
    if this is None or DORMANT_KEY not in this.data:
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
