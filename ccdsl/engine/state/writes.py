"""Writing a field, and what follows: `on change` rules, and clamping values to their bounds.

A modified value is computed when read, so no write announces that it has changed. A creature is
therefore reviewed whenever it may have: when a field that a bound or a modifier reads is written,
or when a thing comes or goes whose rules modify a field that a bound or an `on change` rule
follows. `Game.unreviewed` lists those creatures. Values that depend on other creatures are
reviewed as the command ends.
"""

from __future__ import annotations

from collections.abc import Container
from itertools import filterfalse
from typing import Any

from ccdsl.engine.bookkeeping import SEEN, STATED
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import clamping, dormancy, fields, holdings, resets
from ccdsl.engine.things import Thing, things_in
from ccdsl.engine.values.numbers import SMALL
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Refusal, refusal
from ccdsl.model.ruleset import HEALTH, SIDE, FieldDef, SharedDef


def changed(game: Game, thing: Thing, key: str, old: object) -> None:
    """Follow up a write to a field."""
    if key == SIDE:
        game.forget_sides()
    if key in game.inputs:
        game.unreviewed.update((None, thing.me))
    elif key not in thing.shape.holdings:
        report_change(game, thing, key, old)
        return
    holds, woken = key in thing.shape.holdings, False
    if holds:
        for held in filterfalse(set(things_in(old)).__contains__, things_in(thing.data[key])):
            admit(game, held)
        woken = bool(game.may_be_dormant and thing.me and dormancy.update(game, thing.me))
    # The field's own rules go first, since they may keep other fields in step with it.
    report_change(game, thing, key, old)
    if thing.me in game.unreviewed:
        review(game, thing.me)
        if holds and _modifies_others(game, thing.me if woken else (), thing.data[key], old):
            review_all(game)


def _modifies_others(game: Game, *values: object) -> bool:
    """Tell whether any of these things, or what they hold, may modify others' followed fields."""
    return game.may_modify_others and any(
        game.footprint_of(thing.shape).modifies_others
        for value in values
        for held in things_in(value)
        for thing in held.with_contents()
    )


@operation(Effect.ALL)
def report_change(game: Game, thing: Thing, key: str, was_stored: object) -> None:
    if (stage := game.change_stages.get(key)) is None or not stage.armed:
        return
    old = was_stored
    new = stored = thing.data[key]
    if key in game.field_stages:
        old, new = thing.data.get(SEEN[key].key, old), _record_seen(game, thing, key)
    if (hooks := stage[thing]) and (old != new or was_stored != stored):
        game.run_hooks(hooks, thing, old, new, was_stored, stored)


def _record_seen(game: Game, thing: Thing, key: str) -> object:
    value = fields.read(game, thing, key)
    if value == thing.data[key]:
        game.unset(thing, SEEN[key])
    elif not SEEN[key].is_set(thing) or SEEN[key].of(thing) != value:
        game.put(thing, SEEN[key], value)
    return value


def review(game: Game, creature: Thing | None, among: Container[str] | None = None) -> None:
    """Report the watched fields that have moved, and clamp the bounded ones, or those `among`."""
    if creature is None or not creature.in_play:
        return
    watched = [key for key in game.watched_fields if key in game.change_stages]
    for thing in creature.family():
        for key in watched:
            if key in thing.shape.fields:
                report_change(game, thing, key, thing.data[key])
        for key in thing.shape.bounded:
            if (among is not None and key not in among) or thing.data[key] == {}:
                continue
            field, value = thing.shape.fields[key], thing.data[key]
            if (allowed := allowed_value(game, thing, field)) != value:
                # A floor above the ceiling may leave it where it is.
                with fields.unexplained(game):
                    is_moved = clamping.within(game, thing, field, allowed, value) != value
                if is_moved:
                    assign(game, thing, key, allowed)


def allowed_value(game: Game, thing: Thing, field: FieldDef) -> Any:
    if not game.trace:  # A fast path, for simulations.
        return clamping.within(game, thing, field, thing.data[field.key])
    with fields.unexplained(game):
        return clamping.within(game, thing, field, thing.data[field.key])


def review_all(game: Game) -> None:
    for creature in game.creatures():
        review(game, creature)


def settle(game: Game) -> None:
    if game.has_dormancy_tests:
        for creature in game.with_rivals():
            dormancy.update(game, creature)
    ruleset = game.ruleset
    if ruleset.has_unsettled_bounds:
        review_all(game)
    elif game.unreviewed or ruleset.has_unsettled_modifiers:
        waiting, game.unreviewed = game.unreviewed, set()
        is_everyone = None in waiting or ruleset.has_unsettled_modifiers
        for creature in game.creatures() if game.watched_fields else ():
            if creature in waiting:
                review(game, creature)
            elif is_everyone:
                review(game, creature, ruleset.modified_bounds)


def settle_start(game: Game) -> None:
    """Review a state that many fights start from, so that each need not if nothing is amiss."""
    try:
        settle(game)
    except Refusal:
        game.unreviewed.add(None)
    game.rollback(0)


def admit(game: Game, newcomer: Thing) -> None:
    """Clamp a newcomer's fields to their bounds, without running `on change` rules."""
    if game.may_be_dormant and newcomer.me is newcomer:
        dormancy.update(game, newcomer)
    for thing in newcomer.with_contents():
        for key in thing.shape.bounded:
            make_room(game, thing, thing.shape.fields[key])
        for key in thing.shape.bounded:
            field, value = thing.shape.fields[key], thing.data[key]
            if (allowed := allowed_value(game, thing, field)) == value:
                continue
            if key in STATED.of(thing) and _is_past_unmodified(game, thing, field):
                message = f"{thing.name}'s `{field.name}` cannot be {wording(value)}."
                hint = f"The nearest that its bounds allow is {wording(allowed)}."
                raise refusal(message, hint)
            game.write(thing, key, allowed)
        for key in game.watched_fields:
            if key in thing.shape.fields and key in game.change_stages:
                with fields.unexplained(game):
                    _record_seen(game, thing, key)


def _is_past_unmodified(game: Game, thing: Thing, field: FieldDef) -> bool:
    value = thing.data[field.key]
    with fields.without_modifiers(game):
        return bool(clamping.within(game, thing, field, value) != value)


def make_room(game: Game, thing: Thing, field: FieldDef) -> None:
    """Raise the field that caps a starting value to meet it, unless that one was given too."""
    maximum = field.ceiling and field.ceiling.field
    if not maximum or maximum in STATED.of(thing) or field.type.tag != "number":
        return
    if field.mirrors and field.key not in STATED.of(thing):
        return
    stored = thing.data[maximum]
    with fields.unexplained(game):
        excess = thing.data[field.key] - max(stored, fields.read(game, thing, maximum))
    if excess > 0:
        game.write(thing, maximum, stored + excess)


@operation(Effect.WRITES)
def note_harm(game: Game, by: Thing | None, means: Thing | None, fall: int) -> None:
    game.harm.append((len(game.journal), by, means or game.cause.source, fall))


@operation(Effect.ALL)
def assign(game: Game, thing: Thing, key: str, value: object, may_harm: bool = False) -> None:
    field, old, health = thing.shape.fields[key], thing.data[key], None
    if may_harm and game.counts_harm and key in game.ruleset.health_fields and (me := thing.me):
        health_of = game.readers[HEALTH][me.shape]
        health = health_of(me)
    if field.holds:
        holdings.refill(game, thing, key, value)
    else:
        if not (type(value) is int and -SMALL < value < SMALL):
            value = fields.storable(game, value)
        if field.floor or field.ceiling:
            wanted, value = value, clamping.within(game, thing, field, value, old)
            if game.trace and not game.depth and value != wanted:
                game.trace.say(f"{thing.name}'s {field.name} stops at {wording(value)}.")
        game.journal.append((thing, key, old))
        thing.data[key] = value
        if key in game.memos:
            game.memos.forget(key, thing.me)
    if health is not None and me and (fall := health - (health_of(me) or 0)) > 0:
        note_harm(game, *game.cause.things(), fall)
    if field.resets:
        resets.reset_later(game, field.resets, thing, key)
    if game.trace:
        game.trace.add("change", thing=thing, key=key, old=old, new=thing.data[key])
    if key in game.followed or field.holds:
        changed(game, thing, key, old)


@operation(Effect.ALL)
def assign_shared(game: Game, variable: SharedDef, value: object) -> None:
    is_let = variable.slot.startswith("let ")
    if game.trace and not (is_let or variable.is_option):
        old = game.world.data.get(variable.slot, variable.constant)
        game.record("shared", name=variable.name, old=old, new=value)
    game.write(
        game.world,
        variable.slot,
        value if is_let and hasattr(value, "formula") else fields.storable(game, value),
    )
    if variable.is_option:
        game.forget_originals()
        game.record("option", name=variable.name, value=value)
        review_all(game)
    if variable.resets:
        resets.reset_later(game, variable.resets, game.world, variable.slot)
