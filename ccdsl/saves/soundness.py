"""Validating an untrusted save before any rule runs on it.

`check_records` looks at the raw JSON, before it is decoded. `check_game` looks at the decoded
things, whose values must have the types that the engine and the compiled rules assume.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import islice
from types import UnionType

from ccdsl.dice import Amount, Formula
from ccdsl.engine import bookkeeping as keys
from ccdsl.engine.bookkeeping import Timer, is_bookkeeping
from ccdsl.engine.game import WORLD_ID
from ccdsl.engine.records import Codec, Delta, Record
from ccdsl.engine.things import Thing
from ccdsl.limits import MAX_CREATURES, NUMBER_BOUND
from ccdsl.model.ruleset import BlockDef, Ruleset
from ccdsl.model.types import Type

_NONE = type(None)
Form = type | UnionType | tuple[type] | list["Form"]
# The form of each of the engine's own values, by key or prefix. `(X,)` is a list of X, and `[X, Y]`
# is either.
_FORMS: dict[str, Form] = {
    **{each.key: int for each in (keys.IDS, keys.ROUND, keys.ROUNDS, keys.TIME, keys.TOGETHER)},
    **{each.key: int for each in (keys.TURNS, keys.ACTED, keys.SEED, keys.DRAWS, keys.TIMER_COUNT)},
    **{each.key: (Thing,) for each in (keys.ORDER, keys.DEPARTED, keys.OUT_AT_START)},
    **{each.key: (Timer,) for each in (keys.TIMERS, keys.WATCHES)},
    **{each.key: (int,) for each in (keys.QUEUE, keys.RANK)},
    **{each.key: Thing | None for each in (keys.ACTIVE, keys.GIVER, keys.DISPLACED)},
    **{each.key: dict for each in (keys.ALWAYS, keys.VARIABLES)},
    **{each.key: bool for each in (keys.AUTO, keys.AUTO_NEXT)},
    keys.AUTO_SIDES.key: (str,),
    keys.PLAYED.key: Thing | None,
    keys.TACTICS.key: tuple,
    keys.SECOND.key: int,
    keys.NAME.key: str,
    keys.MOVES.key: (tuple,),
    keys.SINCE.key: int | None,
    keys.TIMED_BY.key: [Thing | None, (Thing,)],
    keys.STATED.key: (str,),
    keys.NUMBERED.prefix: int,
    keys.RESETS.prefix: (tuple,),
}
_FIELD_FORMS: dict[str, type | UnionType] = {
    **dict.fromkeys(("text", "side", "enum"), str),
    **{"number": int | Formula, "yes/no": int, "dice": Formula | int, "thing": Thing, "map": dict},
    **{"fraction": Fraction | int, "amount": Amount},
}
_WORLD_KEYS = {each.key for each in (*keys.WORLD_KEYS, keys.SEED)}


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("this is not the state of a game")


def _has_form(value: object, form: Form) -> bool:
    if isinstance(form, list):
        return any(_has_form(value, each) for each in form)
    if isinstance(form, tuple):
        return isinstance(value, tuple) and all(isinstance(item, form) for item in value)
    return isinstance(value, form)


def _is_stored_as(value: object, of: Type) -> bool:
    """Looser than `conforms`, since a sound game may store none, or dice for a number."""
    if of.required.tag == "list" and value is not None:
        return isinstance(value, tuple) and all(
            _is_stored_as(item, of.required.inner) for item in value
        )
    return value is None or isinstance(value, _FIELD_FORMS.get(of.required.tag, object))


def _check_data(data: object) -> None:
    _require(isinstance(data, _NONE | str | int | list | dict))
    if isinstance(data, int):
        _require(abs(data) < NUMBER_BOUND**2)  # A timer's moment can pass the bound.
    elif isinstance(data, list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            _check_data(item)


def _held_ids(data: object) -> list[int]:
    if isinstance(data, list):
        return [id for item in data for id in _held_ids(item)]
    return [data["thing"]] if isinstance(data, dict) and "thing" in data else []


def check_records(
    records: dict[int, Record], ruleset: Ruleset, only: Iterable[int] | None = None
) -> None:
    """Raise `ValueError` unless the records are plain data, and no thing holds itself."""

    @cache
    def family_size(id: int) -> int:
        record = records[id]
        own, kind = (ruleset.shapes.get(ruleset.shape_id(record[k])) for k in ("shape", "kind"))
        shape = own or kind
        held = _held_ids([record["data"].get(key) for key in shape.holdings] if shape else [])
        return 1 + sum(map(family_size, held))

    _require(records[WORLD_ID]["data"].keys() >= _WORLD_KEYS)
    for id in records if only is None else only:
        record = records[id]
        _require(type(id) is int and id)
        _require(all(isinstance(record[key], str) for key in ("shape", "kind", "name")))
        _check_data(record["data"])
        _require(family_size(id) <= 2 * len(records))


def check_game(codec: Codec, only: Iterable[Thing] | None = None) -> None:
    """Raise `ValueError` unless each value has the form that the engine and the rules expect."""
    game = codec.game
    _require(len(game.present) <= MAX_CREATURES)
    for thing in codec.things.values() if only is None else only:
        for key, value in thing.data.items():
            if is_bookkeeping(key):
                form = _FORMS.get(key) or _FORMS.get(key.partition(" ")[0] + " ", object)
                _require(_has_form(value, form))
        for timer in (*keys.TIMERS.of(thing), *keys.WATCHES.of(thing)):
            _check_timer(timer)
        if keys.TACTICS.is_set(thing):
            _check_deferred(thing.data[keys.TACTICS.key])
        if thing.in_play:
            fields = thing.shape.fields.items()
            _require(all(_is_stored_as(thing.data[key], field.type) for key, field in fields))
    _require(_has_form(game.scenery(), (Thing,)))
    for slot, variable in game.ruleset.shared.items():
        _require(_is_stored_as(game.world.data.get(slot), variable.type))
    _require(all(isinstance(of, Type) for of in keys.VARIABLES.of(game.world).values()))


def replay_checked(codec: Codec, delta: Delta, forward: bool) -> None:
    """Undo or redo a command from a save, checking what it touches and not the whole game."""
    records, touched = codec.records, set()
    delta.apply_to(records, forward)
    for id in (*delta.born, *(write[0] for write in delta.writes)):
        while id is not None and id not in touched:
            touched.add(id)
            id = records[id]["parent"]
    check_records(records, codec.game.ruleset, touched)
    known = len(codec.things) - len(delta.born)
    codec.replay(delta, forward)
    newly_loaded = islice(reversed(codec.things.values()), max(len(codec.things) - known, 0))
    changed = (codec.things[id] for id in touched if id in codec.things)
    check_game(codec, {*newly_loaded, *(each for thing in changed for each in thing.family())})


def _check_timer(timer: Timer) -> None:
    _require(
        _has_form((timer.number, timer.due, timer.place), (int,))
        and isinstance(timer.target, Thing | None)
    )
    _require(timer.second is not None or timer.is_watch or len(timer.moment.split()) > 1)
    _require(timer.target or timer.deferred)
    if timer.deferred:
        _check_deferred(timer.deferred)


def _check_deferred(deferred: keys.Deferred) -> None:
    block, this, values = deferred
    _require(isinstance(block, BlockDef) and isinstance(this, Thing | None))
    _require(_has_form((block.rule, block.text), (str,)))
    pairs = zip(block.captured, values, strict=True)
    _require(all(isinstance(name, str) and _is_stored_as(value, of) for (name, of), value in pairs))
