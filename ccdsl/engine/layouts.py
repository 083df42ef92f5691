"""Indexes of a thing and all that it holds, which depend only on the shapes of those things.

Conditions come and go all the time, but the same few lists of shapes keep coming back. So each
index is worked out once for a list, and gives positions in it.
"""

from __future__ import annotations

from functools import lru_cache

from ccdsl.model.ruleset import FieldDef, RuleDef, Shape
from ccdsl.model.types import CONDITION_KIND


class Layout:
    def __init__(self, shapes: tuple[Shape, ...]) -> None:
        self._shapes = shapes
        # Where the things are that the first one holds, by the id of their shape.
        self.held: dict[str, list[int]] = {}
        for place, shape in enumerate(shapes[1:], 1):
            self.held.setdefault(shape.id, []).append(place)
        repeated = (shapes[places[0]] for places in self.held.values() if places[1:])
        has_copies = any(CONDITION_KIND in shape.ancestry for shape in repeated)
        # Whether any of them could make another dormant.
        self.has_rivals = has_copies or any(shape.suppresses for shape in shapes)
        self.resetting: dict[str, list[tuple[FieldDef, int]]] = {}  # Fields, by what they reset on.
        for place, shape in enumerate(shapes):
            for occasion, keys in shape.resetting.items():
                fields = self.resetting.setdefault(occasion, [])
                fields += [(shape.fields[key], place) for key in keys]
        self._anchored: dict[tuple[str, int], tuple[list[RuleDef], list[int]]] = {}

    def anchored(self, stage: str, slot: int) -> tuple[list[RuleDef], list[int]]:
        """Return a stage's rules for a slot that the first thing is in, and whose each rule is."""
        if (found := self._anchored.get((stage, slot))) is None:
            rules = [*self._shapes[0].anchored.get((stage, "this", slot), ())]
            places = [0] * len(rules)
            for place, shape in enumerate(self._shapes):
                rules += (own := shape.anchored.get((stage, "me", slot), ()))
                places += [place] * len(own)
            found = self._anchored[stage, slot] = rules, places
        return found


layout_of = lru_cache(1024)(Layout)
