"""Reading a field through its modifiers, and all that writing one entails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ccdsl.engine.game import ABSENT
from ccdsl.engine.registry import Effect, helper, operation
from ccdsl.engine.state import bounds, changes, holdings
from ccdsl.engine.things import ASIDE, GIVER, LIVE, Thing, things_in
from ccdsl.engine.trace import Trace
from ccdsl.engine.values.collections import weighed
from ccdsl.engine.values.modifiers import Change, fold
from ccdsl.engine.values.numbers import SMALL, bounded
from ccdsl.engine.values.texts import wording
from ccdsl.errors import refusal
from ccdsl.limits import MAX_DEPTH
from ccdsl.model.ruleset import PERIODS, FieldDef, SharedDef

if TYPE_CHECKING:
    from ccdsl.engine.game import Game

Running = list[Any] | None  # An event, if it is under way.


def resets_key(period: str) -> str:
    """Return where the world lists what is waiting for a period, or an event, to reset it."""
    return f"@resets {period}"


RESETS = {period: resets_key(period) for period in PERIODS}
_EVERY_FIELD = "every field"  # In `game.busy`, it has them all read as unmodified.


@helper(Effect.REFUSES)
def having(thing: Thing, key: str) -> Thing:
    if key not in thing.shape.fields and not thing.shape.member(key):
        hint = "Test what kind of thing it is first, with `is`."
        if thing.shape.is_creature:
            hint = f"To give everyone one, write `change kind creature:` with a `{key}` field."
        raise refusal(f"{thing.name} has no `{key}`.", hint)
    return thing


@helper(Effect.READS | Effect.REFUSES)
def stored(thing: Thing, key: str) -> Any:
    return having(thing, key).data[key]


@helper()
def name_of(thing: Thing) -> str:
    return thing.name


@helper(Effect.READS)
def giver_of(thing: Thing) -> Any:
    return thing.data.get(GIVER)


@operation(Effect.ALL)
def read(game: Game, thing: Thing, key: str) -> Any:
    value = thing.data[key]
    stage = game.field_stages.get(key)
    # Originals, and things still being made, have no modifiers.
    if stage is None or not stage.armed or type(thing.data) is not dict:
        return value
    hooks = stage[thing,]
    if not hooks or (mark := (thing, key)) in game.busy or _EVERY_FIELD in game.busy:
        return value
    found: list[Change] = []
    game.steps -= len(hooks) + 1
    if game.steps < 0 or game.depth >= MAX_DEPTH:
        game.exceeded()
    game.busy.add(mark)
    game.depth += 1
    trace = game.trace
    outer = trace and trace.enter("field", thing=thing, key=key, stored=value, value=value)
    try:
        for hook, this in hooks:
            hook(this, thing, found)
        if found:
            value = fold(value, found)
            if key in thing.shape.bounded:
                value = bounds.within(game, thing, thing.shape.fields[key], value)
        if trace:
            trace.current.facts["value"] = value
        return value
    finally:
        game.depth -= 1
        game.busy.discard(mark)
        if trace and outer:
            trace.leave(outer)


@contextmanager
def without_modifiers(game: Game) -> Iterator[None]:
    is_outermost = _EVERY_FIELD not in game.busy
    game.busy.add(_EVERY_FIELD)
    try:
        yield
    finally:
        if is_outermost:
            game.busy.discard(_EVERY_FIELD)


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
def unmodified(game: Game, function: str, *arguments: Any) -> Any:
    """Work out a define from stored values alone."""
    with without_modifiers(game):
        return game.functions[function](*arguments)


@operation(Effect.ALL)
def member(game: Game, thing: Thing, key: str, *arguments: Any) -> Any:
    """Read a member whose meaning depends on which thing this turns out to be."""
    shape = thing.shape
    if define := shape.defines.get(key):
        return game.functions[define.function](thing, *arguments)
    if key in shape.shared:
        return shared(game, shape.shared[key])
    return read(game, having(thing, key), key)


def shared(game: Game, variable: SharedDef) -> Any:
    if variable.slot in game.world.data:
        return game.world.data[variable.slot]
    return game.functions[variable.function]() if variable.function else variable.constant


def starting_value(game: Game, thing: Thing, field: FieldDef) -> Any:
    return game.functions[field.function](thing) if field.function else field.constant


@operation(Effect.REFUSES)
def storable(game: Game, value: Any) -> Any:
    """Check a value against the limits, and drop a roll's faces, which a field does not keep."""
    if type(value) is bool:
        return value
    return bounded(+value) if hasattr(value, "__index__") else weighed(game, value)


@operation(Effect.ALL)
def assign(
    game: Game, thing: Thing, key: str, value: Any, by: Any = None, means: Any = None
) -> None:
    """Write a field. The last two are for a simulation, which listens in."""
    field, old = thing.shape.fields[key], thing.data[key]
    if field.holds:
        holdings.refill(game, thing, key, value)
    else:
        value = value if type(value) is int and -SMALL < value < SMALL else storable(game, value)
        if field.floor or field.ceiling:
            wanted, value = value, bounds.within(game, thing, field, value, old)
            if game.trace and not game.depth and value != wanted:
                game.trace.say(f"{thing.name}'s {field.name} stops at {wording(value)}.")
        game.journal.append((thing, key, old))
        thing.data[key] = value
    if field.resets:
        reset_later(game, field.resets, thing, key)
    if game.trace:
        game.trace.add("change", thing=thing, key=key, old=old, new=thing.data[key])
    if key in game.followed or field.holds:
        changes.changed(game, thing, key, old)


@operation(Effect.ALL)
def assign_shared(game: Game, variable: SharedDef, value: Any) -> None:
    is_let = variable.slot.startswith("let ")
    if game.trace and not (is_let or variable.is_option):
        old = game.world.data.get(variable.slot, variable.constant)
        game.record("shared", name=variable.name, old=old, new=value)
    game.write(
        game.world,
        variable.slot,
        value if is_let and hasattr(value, "formula") else storable(game, value),
    )
    if variable.is_option:
        game.forget_originals()
        game.record("option", name=variable.name, value=value)
        changes.review_all(game)
    if variable.resets:
        reset_later(game, variable.resets, game.world, variable.slot)


def reset_later(game: Game, period: str, thing: Thing, key: str) -> None:
    waiting = game.world.data.get(listed := resets_key(period), ())
    if (thing, key) not in waiting:
        game.write(game.world, listed, (*waiting, (thing, key)))


def reset(game: Game, *periods: str) -> None:
    """Restore the state that `resets`, and hand back what was spent `once per`, these periods."""
    for period in periods:
        if waiting := game.world.data.get(RESETS[period]):
            game.erase(game.world, RESETS[period])
            for thing, key in waiting:
                if key in thing.shape.fields and not (thing.in_play or ASIDE in thing.data):
                    continue
                if field := thing.shape.fields.get(key):
                    game.write(thing, key, storable(game, starting_value(game, thing, field)))
                else:
                    game.erase(thing, key)


@operation(Effect.READS)
def is_spent(game: Game, this: Thing | None, rule: str, period: str, event: Running) -> bool:
    if event:
        return bool(event[0] and (this, rule) in event[0])
    return f"@spent {rule}" in (this or game.world).data


@operation(Effect.WRITES)
def spend(game: Game, this: Thing | None, rule: str, period: str, event: Running) -> None:
    """Use up a `once per`, for the event that is under way or else until the period comes round."""
    if event:
        event[0] = {**(event[0] or {}), (this, rule): ABSENT}
    elif not is_spent(game, this, rule, period, None):
        game.write(this or game.world, f"@spent {rule}", True)
        reset_later(game, period, this or game.world, f"@spent {rule}")


@operation(Effect.ALL)
def renew(game: Game, name: str, event: list[Any]) -> None:
    """Hand back what was spent `once per` this event by those to whom it has now happened."""
    shapes, roles = game.ruleset.shapes, game.ruleset.events[name].roles
    parties = {
        role.preposition: things_in(event[role.index])
        for role in roles
        if role.type.element.tag == "thing" and shapes[role.type.element.name].is_creature
    }
    whom = parties.get("to") or parties.get(None) or [c for all_ in parties.values() for c in all_]
    waiting = []
    for thing, key in game.world.data[resets_key(name)]:
        if whom and thing.me and thing.me not in whom:
            waiting += [(thing, key)] * thing.me.data[LIVE]
        else:
            game.erase(thing, key)
    game.write(game.world, resets_key(name), tuple(waiting))
    if not waiting:
        game.erase(game.world, resets_key(name))
