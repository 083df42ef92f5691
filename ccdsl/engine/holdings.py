"""Making copies of things, and putting them into and out of their holders' fields."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

from ccdsl import dice
from ccdsl.check.model import FieldDef, Shape, blank
from ccdsl.engine import fields, timers
from ccdsl.engine.chance import Chance
from ccdsl.engine.registry import operation
from ccdsl.engine.things import GIVER, LIVE, SINCE, Original, Thing, things_in
from ccdsl.engine.trace import Trace
from ccdsl.errors import Refusal, refusal
from ccdsl.limits import MAX_DEPTH
from ccdsl.names import listing

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

STATED = "@stated"  # The fields that were given outright, rather than left to their defaults.
_WAITING = "@waiting"
_STEPS_A_COPY = 8


class _Unfinished(dict[str, Any]):
    """A new thing's data, in which defaults may depend on each other in any order."""

    def __init__(self, game: Game, thing: Thing) -> None:
        self.game, self.thing = game, thing
        self.started: set[str] = set()

    def __missing__(self, key: str) -> Any:
        field = self.thing.shape.fields[key]
        if key in self.started:
            hint = "Give one of the fields in the circle a plain value."
            raise refusal(
                f"`{field.name}` of {self.thing.name} depends on itself.", hint, field.span
            )
        self.started.add(key)
        try:
            self.fill(key, fields.starting_value(self.game, self.thing, field))
        finally:
            self.started.discard(key)
        return self[key]

    def finish(self) -> tuple[str, ...]:
        """Work out the defaults, and return those that have to wait until there is a holder."""
        thing, waiting = self.thing, []
        for key, field in thing.shape.fields.items():
            try:
                self[key]
            except Refusal:
                if thing.me or field.holds or (thing.id and _has_no_blank(field)):
                    raise
                waiting.append(key)
        self.update({key: blank(thing.shape.fields[key].type) for key in waiting})
        return tuple(waiting)

    def fill(self, key: str, value: Any) -> None:
        holds = self.thing.shape.fields[key].holds
        self[key] = (
            _adopted(self.game, self.thing, value) if holds else fields.storable(self.game, value)
        )


def _has_no_blank(field: FieldDef) -> bool:
    return blank(field.type) is None and field.type.tag != "optional"


def _adopted(game: Game, holder: Thing, value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_adopted(game, holder, item) for item in value)
    if value is None:
        return None
    held = copy(game, value, holder)
    dict.__setitem__(held.data, LIVE, True)
    return held


def _holders(thing: Thing | None) -> int:
    return 1 + _holders(thing.parent) if thing else 0


def _build(
    game: Game,
    shape: Shape,
    name: str,
    given: dict[str, Any],
    parent: Thing | None,
    is_original: bool,
) -> Thing:
    game.spend_steps(_STEPS_A_COPY + len(shape.fields) // 2)
    if game.depth >= MAX_DEPTH or _holders(parent) >= MAX_DEPTH:
        raise refusal(
            f"Things can be inside each other at most {MAX_DEPTH} deep.",
            f"Does {name} hold itself? Use `state` to refer to a thing.",
        )
    if not is_original:
        game.write(game.world, "@ids", game.world.data["@ids"] + 1)
    thing = Thing(0 if is_original else game.world.data["@ids"], shape, name, parent)
    data = thing.data = _Unfinished(game, thing)
    game.arm(shape)
    game.depth += 1
    try:
        for key, field in shape.fields.items():
            if key in given and key not in data:
                data.fill(key, given[key])
            elif field.function is None and not field.holds:
                data[key] = field.constant
        waiting = data.finish()
    finally:
        game.depth -= 1
    thing.data = {LIVE: False, **data}
    if waiting:
        thing.data[_WAITING] = waiting
    if any(rule.period for rule in shape.rules):
        thing.data[SINCE] = game.world.data["@time"]
    if is_original:
        unset = [k for k, f in shape.fields.items() if data[k] is None and _has_no_blank(f)]
        thing.data = Original({key: value for key, value in thing.data.items() if key not in unset})
        thing.data.name = name
    return thing


@operation
def make(game: Game, shape_id: str, keys: tuple[str, ...], values: tuple[Any, ...]) -> Thing:
    """Make a thing that nobody holds yet."""
    shape, given = game.ruleset.shapes[shape_id], dict(zip(keys, values, strict=True))
    name = shape.name if "name" in shape.fields else given.pop("name", shape.name)
    thing = _build(game, shape, name, given, None, is_original=False)
    if given:
        thing.data[STATED] = tuple(given)
    return thing


def copy(game: Game, model: Thing, parent: Thing | None, name: str | None = None) -> Thing:
    """Copy a thing as it is now. A copy of an original starts afresh, rolling its own dice."""
    shape = model.shape
    waiting = model.data.get(_WAITING, ())
    given = {key: model.data[key] for key in shape.fields if model.id and key not in waiting}
    if needed := [f"`{f.name}`" for f in shape.fields.values() if f.required and not model.id]:
        hint = f"Write `{shape.name}(…)` with a value for each."
        raise refusal(f"{shape.name} needs {listing(needed, 'and')}.", hint)
    thing = _build(game, shape, name or model.name, given, parent, bool(parent and not parent.id))
    if thing.id and STATED in model.data:
        thing.data[STATED] = model.data[STATED]
    return thing


class _Average(Chance):
    """Looking at an original must not use up anyone's dice."""

    def roll(self, formula: dice.Formula, roller: Thing | None) -> dice.Roll:
        self.drawn = itertools.count()
        return dice.roll(formula, self)

    def draw(self, count: int, sides: int | None) -> list[int]:
        # Middling faces, in a fixed sequence that varies enough to end any rerolling.
        middle = [(sides + 1) // 2, sides // 2 + 1] if sides else [0, 0]
        if count == 1 and (drawn := next(self.drawn)) > 1:
            return [drawn % sides + 1 if sides else drawn % 3 - 1]
        return [middle[die % 2] for die in range(count)]


@operation
def prototype(game: Game, shape_id: str) -> Thing:
    """Return a thing's original. It is kept, unless its defaults look at the game."""
    if shape_id in game.originals:
        return game.originals[shape_id]
    shape, mark = game.ruleset.shapes[shape_id], len(game.journal)
    chance, trace = game.chance, game.trace
    game.chance, game.trace = _Average(), trace and Trace()
    try:
        original = _build(game, shape, shape.name, {}, None, is_original=True)
    finally:
        game.chance, game.trace = chance, trace
        game.rollback(mark)
    if shape_id not in game.ruleset.unsettled:
        game.originals[shape_id] = original
    return original


@operation
def catalog(game: Game, kind: str) -> tuple[Thing, ...]:
    game.spend_steps(len(game.ruleset.shapes) // 10)
    return tuple(prototype(game, shape.id) for shape in game.ruleset.catalog(kind))


def family_of(game: Game, holder: Thing) -> list[Thing]:
    game.spend_steps(len(family := holder.family()))
    return family


def find_held(game: Game, holder: Thing, wanted: Thing) -> Thing | None:
    """Return this very copy if the holder has it, or else the first of the same thing."""
    alike = [t for t in family_of(game, holder) if t.shape is wanted.shape and t is not holder]
    return wanted if wanted in alike else next(iter(alike), None)


@operation
def holds(game: Game, holder: Thing, wanted: Thing | None) -> bool:
    return wanted is not None and find_held(game, holder, wanted) is not None


@operation
def in_hand(game: Game, thing: Thing, holder: Thing | None) -> Thing:
    """Turn a thing's bare name into the holder's copy, or into one lent for a single event."""
    if holder is None or holder.me is None or thing.shape.is_creature:
        return thing
    own = None if thing.id else find_held(game, holder, thing)
    if own is None and not thing.id and any(f.required for f in thing.shape.fields.values()):
        return thing
    return own or copy(game, thing, holder)


def refill(game: Game, holder: Thing, key: str, value: Any) -> None:
    """Set a field that holds things: keep the copies that stay, and copy the rest."""
    leaving = dict.fromkeys(things_in(holder.data[key]))
    game.spend_steps(len(leaving))
    arriving: list[Thing] = []

    def placed(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(placed, item))
        if item in leaving:
            del leaving[item]
        elif item is not None:
            arriving.append(item := copy(game, item, holder))
        return item

    game.write(holder, key, placed(value))
    for thing in leaving:
        retire(game, thing)
    for thing in arriving:
        game.set_live(thing, True)


def retire(game: Game, thing: Thing) -> None:
    """Take a thing out of play, with the timers that would have ended it or anything in it."""
    for each in thing.family():
        if each is thing or thing.me is not thing:  # A leaver's things still serve its timers.
            game.set_live(each, False)
        timers.keep_forever(game, each)


def with_giver(thing: Thing, giver: Thing | None) -> Thing:
    for each in thing.family() if giver else ():
        each.data[GIVER] = giver
    return thing
