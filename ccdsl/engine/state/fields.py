"""Reading a field through its modifiers, and reading defines and shared state."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ccdsl.engine.bookkeeping import GIVER
from ccdsl.engine.dependents import MODIFIERS
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import clamping
from ccdsl.engine.things import Thing
from ccdsl.engine.trace import Trace
from ccdsl.engine.values.collections import weighed
from ccdsl.engine.values.modifiers import Change, fold
from ccdsl.engine.values.numbers import SMALL, bounded
from ccdsl.errors import refusal
from ccdsl.limits import MAX_DEPTH
from ccdsl.model.ruleset import DEAD, OUT, FieldDef, SharedDef

_STORED_AS_IS = {type(None), bool, Thing}
_EVERY_FIELD = "every field"  # While this is in `game.unmodified`, modifiers are ignored.


@helper(Effect.REFUSES)
def having(thing: Thing, key: str) -> Thing:
    if key not in thing.shape.fields and not thing.shape.member(key):
        hint = "Test what kind of thing it is first, with `is`."
        if thing.shape.is_creature:
            hint = f"To give everyone one, write `change kind creature:` with a `{key}` field."
        raise refusal(f"{thing.name} has no `{key}`.", hint)
    return thing


@helper(Effect.READS | Effect.REFUSES)
def stored(thing: Thing, key: str) -> object:
    return having(thing, key).data[key]


@helper()
def name_of(thing: Thing) -> str:
    return thing.name


@helper(Effect.READS)
def giver_of(thing: Thing) -> Thing | None:
    return GIVER.of(thing)


@operation(Effect.ALL)
def read(game: Game, thing: Thing, key: str) -> Any:
    value, stage = thing.data[key], game.field_stages.get(key)
    # Originals, and things still being made, have no modifiers.
    if stage is None or type(thing.data) is not dict or not (hooks := stage[thing]):
        return value
    mark, open_, depth = (thing, key), game.unmodified, game.depth
    if open_ and (mark in open_ or _EVERY_FIELD in open_):
        return value
    found: list[Change] = []
    game.steps -= len(hooks) + 1
    if game.steps < 0 or depth >= MAX_DEPTH:
        game.exceeded()
    open_.add(mark)
    game.depth = depth + 1
    if trace := game.trace:
        outer = trace.enter("field", thing=thing, key=key, stored=value, value=value)
    try:
        for hook, this in hooks:
            hook(this, thing, found)
        if found:
            value = fold(value, found)
            if key in thing.shape.bounded:
                value = clamping.within(game, thing, thing.shape.fields[key], value)
        return value
    finally:
        game.depth = depth
        open_.discard(mark)
        if trace:
            trace.current.facts["value"] = value
            trace.leave(outer)


def reader_of(key: str) -> str:
    """Name the function through which compiled code reads a field that has modifiers."""
    return f"read {key}"


def reader(game: Game, key: str) -> Callable[[Thing], Any]:
    stage = game.field_stages[key]

    def read_field(thing: Thing) -> Any:
        return read(game, thing, key) if stage.armed and stage.get(thing, True) else thing.data[key]

    return read_field


@contextmanager
def without_modifiers(game: Game) -> Iterator[None]:
    is_outermost = _EVERY_FIELD not in game.unmodified
    game.unmodified.add(_EVERY_FIELD)
    game.memos.forget_all([MODIFIERS])
    try:
        yield
    finally:
        game.memos.forget_all([MODIFIERS])
        if is_outermost:
            game.unmodified.discard(_EVERY_FIELD)


@contextmanager
def unexplained(game: Game) -> Iterator[None]:
    """Keep the engine's own reads out of `why`."""
    trace = game.trace
    game.trace = trace and Trace()
    try:
        yield
    finally:
        game.trace = trace


@operation(Effect.ALL)
def unmodified(game: Game, function: str, *arguments: object) -> object:
    """Work out a define from stored values alone."""
    with without_modifiers(game):
        return game.functions[function](*arguments)


@operation(Effect.ALL)
def member(game: Game, thing: Thing, key: str, *arguments: Any) -> Any:
    """Read a field, define or shared state, whichever this thing's shape has by that key."""
    shape = thing.shape
    if define := shape.defines.get(key):
        return game.functions[define.function](thing, *arguments)
    if key in shape.shared:
        return shared(game, shape.shared[key])
    return read(game, having(thing, key), key)


@operation()
def reads_event_value(game: Game, thing: Thing, key: str) -> bool:
    return any(key in game.ruleset.shapes[each].event_values for each in thing.shape.ancestry)


def shared(game: Game, variable: SharedDef) -> Any:
    if variable.slot in game.world.data:
        return game.world.data[variable.slot]
    return game.functions[variable.function]() if variable.function else variable.constant


def starting_value(game: Game, thing: Thing, field: FieldDef) -> Any:
    return game.functions[field.function](thing) if field.function else field.constant


@operation(Effect.REFUSES)
def storable(game: Game, value: Any) -> Any:
    """Check a value against the limits, and drop a roll's faces, which a field does not keep."""
    if -SMALL < value < SMALL if type(value) is int else type(value) in _STORED_AS_IS:
        return value
    return bounded(+value) if hasattr(value, "__index__") else weighed(game, value)


def member_or_fallback(game: Game, thing: Thing, key: str) -> object:
    """Read a member, taking the prelude's definition if the packs give the thing none."""
    if not thing.shape.member(key) and (fallback := game.ruleset.fallbacks.get(key)):
        return game.functions[fallback.function](thing)
    return member(game, thing, key)


def is_out(game: Game, creature: Thing) -> bool:
    """Tell whether the pack's `out` says that a creature has no more part in the fight."""
    return bool(game.readers[OUT][creature.shape](creature))


@operation(Effect.ALL)
def is_dead(game: Game, creature: Thing) -> bool:
    return bool(game.readers[DEAD][creature.shape](creature))
