"""The state as JSON data, for history, saves and other processes.

Each thing has one record, and values refer to things by id. After a command, `Codec.delta` reduces
the journal to the first and last value of each key, plus a record for each thing not seen before.
Undo and redo apply that delta backwards or forwards, to the records and to the game.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from sys import intern
from typing import Any

import attrs

from ccdsl import dice
from ccdsl.engine.bookkeeping import ABSENT, LIVE, Timer
from ccdsl.engine.game import WORLD_ID, Game, Write
from ccdsl.engine.state import originals
from ccdsl.engine.things import Original, Thing
from ccdsl.errors import Source, Span
from ccdsl.model.ruleset import BlockDef, Shape
from ccdsl.model.types import CREATURE_KIND, THING_KIND, Type
from ccdsl.names import name_key

Json = Any
Record = dict[str, Json]  # A thing's `shape`, `kind`, `name`, `parent` and `data`.
NOTHING: Json = {"absent": True}
_STRUCTURES: dict[str, type[attrs.AttrsInstance]] = {
    "timer": Timer,
    "block": BlockDef,
    "type": Type,
    "amount": dice.Amount,
}
_TAGS = {structure: tag for tag, structure in _STRUCTURES.items()}


@attrs.frozen
class Delta:
    """What one command did: the things first seen in it, and each (id, key, old, new)."""

    born: dict[int, Record]
    writes: list[tuple[int, str, Json, Json]]

    def apply_to(self, records: dict[int, Record], forward: bool = True) -> None:
        if forward:
            records.update(
                {id: {**born, "data": dict(born["data"])} for id, born in self.born.items()}
            )
        for id, key, old, new in self.writes:
            value = new if forward else old
            if value == NOTHING:
                records[id]["data"].pop(key, None)
            else:
                records[id]["data"][key] = value


def joined(deltas: Iterable[Delta], records: dict[int, Record]) -> Delta:
    """Return one delta for several in a row. `records` is the state that they have led to."""
    born: dict[int, Record] = {}
    writes: dict[tuple[int, str], tuple[Json, Json]] = {}
    for delta in deltas:
        born |= {id: {**records[id], "data": dict(records[id]["data"])} for id in delta.born}
        for id, key, old, new in delta.writes:
            writes[id, key] = writes.get((id, key), (old,))[0], new
    return Delta(born, [(*place, *values) for place, values in writes.items()])


class Codec:
    """Turns one game's values into data and back. Things are loaded from `records` on demand.

    The records hold no Python objects and need no ruleset, so the same records can be opened
    under other rules; `migration` then mends whatever no longer fits.
    """

    def __init__(self, game: Game, records: dict[int, Record]) -> None:
        self.game, self.records = game, records
        self.things: dict[int, Thing] = {WORLD_ID: game.world}
        self._born: dict[int, Thing] = {}
        self._unfilled: list[Thing] = []
        self._stand_ins: dict[str, Shape] = {}
        if WORLD_ID not in records:
            records[WORLD_ID] = self._record(game.world)
        self._unfilled.append(game.world)
        present = [self._thing(id) for id, record in records.items() if _is_present(record)]
        self._fill()
        for thing in (*present, *game.scenery()):
            game.reindex(thing)

    def encode(self, value: Any) -> Json:
        match value:
            case None | bool() | str():
                return value
            case dice.Roll():
                return {"roll": dice.roll_to_data(value)}
            case int():
                return +value
            case tuple():
                return [self.encode(item) for item in value]
            case Thing(id=0):
                return {"original": value.shape.id, "kind": value.shape.kind, "name": value.name}
            case Thing():
                if self.things.get(value.id) is not value:
                    self.things[value.id] = self._born[value.id] = value
                return {"thing": value.id}
            case dict():
                return {"map": [[self.encode(k), self.encode(v)] for k, v in value.items()]}
            case list():
                return {"event": [None, *map(self.encode, value[1:])]}
            case dice.Formula():
                return {"dice": dice.to_data(value)}
            case Fraction():
                return {"fraction": [value.numerator, value.denominator]}
        if value is ABSENT:
            return NOTHING
        return {_TAGS[type(value)]: self.encode(attrs.astuple(value, recurse=False))}

    def decode(self, data: Json) -> Any:
        value = self._decode(data)
        self._fill()
        return value

    def _decode(self, data: Json) -> Any:
        match data:
            case list():
                return tuple(map(self._decode, data))
            case {"thing": int(id)}:
                return self._thing(id)
            case {"original": str(shape)}:
                return self._original(self.game.ruleset.shape_id(shape), data)
            case {"map": list(pairs)}:
                return {self._decode(key): self._decode(value) for key, value in pairs}
            case {"event": list(values)}:
                return list(map(self._decode, values))
            case {"dice": formula}:
                return dice.from_data(formula)
            case {"fraction": [int(up), int(down)]} if down:
                return Fraction(up, down)
            case {"roll": roll}:
                return dice.roll_from_data(roll)
            case {"absent": True}:
                return ABSENT
            case dict():
                ((tag, parts),) = data.items()
                return _STRUCTURES[tag](*self._decode(parts))
        return data

    def _original(self, shape: str, data: Json) -> Thing:
        if shape in self.game.ruleset.shapes:
            return originals.prototype(self.game, shape)
        stand_in = Thing(0, self._shape(shape, data["kind"], data["name"], False), data["name"])
        stand_in.data = Original(stand_in.name, {LIVE.key: False})
        return stand_in

    def _shape(self, id: str, kind: str, name: str, is_creature: bool) -> Shape:
        """Find a shape. One that the rules have lost gets a stand-in, with no rules of its own."""
        rules = self.game.ruleset
        shapes, id, kind = rules.shapes, rules.shape_id(id), rules.shape_id(kind)
        if id in shapes and shapes[id].is_creature == is_creature:
            return shapes[id]
        if is_creature:
            return shapes[kind if kind in shapes and shapes[kind].is_creature else CREATURE_KIND]
        nowhere = Span(Source("", ""), 0, 0)
        stand_in = Shape(name, nowhere, id=id, kind=kind, ancestry=(id, THING_KIND))
        return self._stand_ins.setdefault(id, stand_in)

    def _thing(self, id: int) -> Thing:
        if id not in self.things:
            record = self.records[id]
            shape = self._shape(record["shape"], record["kind"], record["name"], record["creature"])
            parent = None if record["parent"] is None else self._thing(record["parent"])
            name = record["name"]
            if not shape.is_creature and name_key(name) == record["shape"].partition(":")[2]:
                name = name if name_key(name) == shape.key else shape.name  # It has been renamed.
            self.things[id] = Thing(id, shape, name, parent)
            self.game.arm(shape)
            self._unfilled.append(self.things[id])
        return self.things[id]

    def _fill(self) -> None:
        while self._unfilled:  # A loop, since things may refer to each other in long chains.
            thing = self._unfilled.pop()
            stored = self.records[thing.id]["data"]
            thing.data.update({intern(key): self._decode(value) for key, value in stored.items()})

    def _record(self, thing: Thing) -> Record:
        return {
            "shape": thing.shape.id,
            "kind": thing.shape.kind,
            "creature": thing.shape.is_creature,
            "name": thing.name,
            "parent": self.encode(thing.parent)["thing"] if thing.parent else None,
            "data": {key: self.encode(value) for key, value in thing.data.items()},
        }

    def delta(self, journal: Iterable[Write]) -> Delta:
        """Summarise a command's writes. The records change only when the delta is applied."""
        first: dict[tuple[Thing, str], object] = {}
        for thing, key, old in journal:
            first.setdefault((thing, key), old)
        writes = []
        for (thing, key), old in first.items():
            before, after = self._encode_change(thing, key, old)
            if before != after or type(before) is not type(after):
                writes.append((self.encode(thing)["thing"], key, before, after))
        born = {}
        while self._born:
            id, thing = self._born.popitem()
            born[id] = self._record(thing)
        return Delta(born, writes)

    def _encode_change(self, thing: Thing, key: str, old: object) -> tuple[Json, Json]:
        """Encode a value as it was and as it is. A list reuses the items that are on record."""
        new = thing.data.get(key, ABSENT)
        is_recorded = self.things.get(thing.id) is thing and thing.id in self.records
        before = self.records[thing.id]["data"].get(key) if is_recorded else None
        if not (
            type(before) is list and type(old) is type(new) is tuple and len(old) == len(before)
        ):
            return self.encode(old), self.encode(new)
        known = dict(zip(map(id, old), before, strict=True))
        return before, [known.get(id(item)) or self.encode(item) for item in new]

    def forget(self, delta: Delta) -> None:
        """Drop the things of a command that was undone, or that could not be committed."""
        for id in delta.born:
            self.things.pop(id, None)

    def replay(self, delta: Delta, forward: bool) -> None:
        """Redo or undo a command, in the records and in the game."""
        delta.apply_to(self.records, forward)
        writes = [(id, key, new if forward else old) for id, key, old, new in delta.writes]
        decoded = [(self._thing(id), key, self._decode(value)) for id, key, value in writes]
        self._fill()
        self.game.put_back(decoded)
        if not forward:
            self.forget(delta)


def _is_present(record: Record) -> bool:
    return bool(record["creature"] and record["data"].get(LIVE.key))
