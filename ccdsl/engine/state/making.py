"""Making things: computing their defaults, and copying them with all that they hold.

Defaults may depend on each other in any order, so a new thing's `data` starts as a dict that
computes a missing field when it is first read, and detects cycles. A default that needs a holder
is left blank, listed under `WAITING`, and computed when the thing is copied to a holder.
"""

from __future__ import annotations

from functools import lru_cache

from ccdsl.engine.bookkeeping import HIDDEN, IDS, LIVE, SECOND, SINCE, STATED, TIME, WAITING
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields
from ccdsl.engine.things import Original, Thing
from ccdsl.errors import Refusal, refusal
from ccdsl.limits import MAX_DEPTH
from ccdsl.model.ruleset import SECRET, FieldDef, Shape, blank
from ccdsl.model.types import Type
from ccdsl.names import listing

_STEPS_A_COPY = 8


class _Plan:
    """How to make things of one shape, worked out once."""

    def __init__(self, shape: Shape, is_original: bool) -> None:
        fields = shape.fields
        self.required = [field.name for field in fields.values() if field.required]
        # Each copy has to be given these, so an original has no value for them.
        self.unset = {
            k for k, f in fields.items() if is_original and f.required and _has_no_blank(f)
        }
        self.constants = {
            key: field.constant
            for key, field in fields.items()
            if not (field.function or (field.holds and field.constant) or key in self.unset)
        }
        self.computed = [key for key in fields if key not in self.constants]
        # What has to be given, for there to be nothing to work out or to copy.
        self.enough = None if shape.holdings else frozenset(self.computed)
        computed = [fields[key] for key in self.computed]
        is_own = is_original or shape.holdings or any(_may_hold(f.type, shape) for f in computed)
        # The defaults that have to be fixed, for each new copy to start like the last.
        self.defaults = None if is_own else {field.function for field in computed}
        self.steps = _STEPS_A_COPY + len(fields) // 2
        self.repeats = any(rule.period for rule in shape.rules)


def _may_hold(of: Type | None, shape: Shape) -> bool:
    if of is None or of.tag == "thing":
        return of is not None and of.name in shape.ancestry
    return _may_hold(of.item, shape) or _may_hold(of.key, shape)


plan_for = lru_cache(1024)(_Plan)


class _Unfinished(dict[str, object]):
    """A new thing's data, in which defaults may depend on each other in any order."""

    def __init__(self, game: Game, thing: Thing, plan: _Plan, given: dict[str, object]) -> None:
        self.update(plan.constants | given)
        self.game, self.thing, self.plan = game, thing, plan
        self.started: set[str] = set()
        self.to_copy = {key: self.pop(key) for key in thing.shape.holdings if given.get(key)}

    def __missing__(self, key: str) -> object:
        game, thing = self.game, self.thing
        field = thing.shape.fields[key]
        if key in self.started:
            hint = "Give one of the fields in the circle a plain value."
            raise refusal(f"`{field.name}` of {thing.name} depends on itself.", hint, field.span)
        if key in self.plan.unset and key not in self.to_copy:
            raise refusal(f"`{thing.name}` here is the original, which has no `{key}` yet.")
        self.started.add(key)
        try:
            value = self.to_copy.get(key) or fields.starting_value(game, thing, field)
            self[key] = (
                _adopted(game, thing, value) if field.holds else fields.storable(game, value)
            )
        finally:
            self.started.discard(key)
        return self[key]

    def finish(self) -> tuple[str, ...]:
        """Work out the defaults, and return those that have to wait until there is a holder."""
        thing, waiting = self.thing, []
        for key in self.to_copy:
            self[key]
        for key in self.plan.computed:
            try:
                self[key]
            except Refusal:
                field = thing.shape.fields[key]
                if (
                    thing.me
                    or (field.holds and not self.plan.unset)
                    or (thing.id and _has_no_blank(field))
                ):
                    raise
                waiting.append(key)
        for key in waiting:
            self[key] = blank(thing.shape.fields[key].type)
        return tuple(waiting)


def _has_no_blank(field: FieldDef) -> bool:
    return blank(field.type) is None and field.type.tag != "optional"


def _adopted(game: Game, holder: Thing, value: object) -> object:
    if isinstance(value, tuple):
        return tuple(_adopted(game, holder, item) for item in value)
    if not isinstance(value, Thing):
        return value
    held = copy(game, value, holder)
    dict.__setitem__(held.data, LIVE.key, True)
    return held


def _worked_out(
    game: Game, thing: Thing, plan: _Plan, given: dict[str, object]
) -> dict[str, object]:
    memos, shape = game.memos, thing.shape
    is_alike = not given and plan.defaults is not None and thing.name == shape.name
    if is_alike and shape in memos.fresh:
        return dict(memos.fresh[shape])
    data = thing.data = _Unfinished(game, thing, plan, given)
    game.depth += 1
    try:
        waiting = data.finish()
    finally:
        game.depth -= 1
    finished = {LIVE.key: False, **data}
    if waiting:
        finished[WAITING.key] = waiting
    elif is_alike and memos.fixed_defaults.issuperset(plan.defaults or ()):
        memos.fresh[shape] = finished.copy()
    return finished


def build(
    game: Game,
    shape: Shape,
    name: str,
    given: dict[str, object],
    parent: Thing | None,
    is_original: bool,
) -> Thing:
    id, plan = 0, plan_for(shape, is_original)
    game.spend_steps(plan.steps)
    if game.depth >= MAX_DEPTH or (
        parent and parent.parent and len(parent.holders) + 1 >= MAX_DEPTH
    ):
        raise refusal(
            f"Things can be inside each other at most {MAX_DEPTH} deep.",
            f"Does {name} hold itself? Use `state` to refer to a thing.",
        )
    if not is_original:
        game.put(game.world, IDS, id := game.world.data[IDS.key] + 1)
    thing = Thing(id, shape, name, parent)
    game.arm(shape)
    if plan.enough is not None and plan.enough <= given.keys():
        data = thing.data = {LIVE.key: False, **plan.constants, **given}
    else:
        data = thing.data = _worked_out(game, thing, plan, given)
    if plan.repeats:
        data[SINCE.key] = TIME.of(game.world)
        data[SECOND.key] = SECOND.of(game.world)
    if is_original:
        unset = [k for k, f in shape.fields.items() if data[k] is None and _has_no_blank(f)]
        thing.data = Original(name, {k: v for k, v in data.items() if k not in unset})
    return thing


@operation(Effect.ALL)
def make(game: Game, shape_id: str, keys: tuple[str, ...], values: tuple[object, ...]) -> Thing:
    """Make a thing that nobody holds yet."""
    shape, given = game.ruleset.shapes[shape_id], dict(zip(keys, values, strict=True))
    name = shape.name if "name" in shape.fields else str(given.pop("name", shape.name))
    is_secret = None if SECRET in shape.fields else given.pop(SECRET, None)
    for key in given.keys() - shape.holdings:
        given[key] = fields.storable(game, given[key])
    thing = build(game, shape, name, given, None, is_original=False)
    if is_secret is not None:
        thing.data[HIDDEN.key] = is_secret
    if given:
        thing.data[STATED.key] = tuple(given)
    return thing


def copy(game: Game, model: Thing, parent: Thing | None, name: str | None = None) -> Thing:
    """Copy a thing as it is now. A copy of an original starts afresh, rolling its own dice."""
    shape, given, notes = model.shape, {}, {}
    if model.id:
        data, waiting = model.data, WAITING.of(model)
        given = {key: data[key] for key in shape.fields if key not in waiting}
        notes = {key: data[key] for key in (STATED.key, HIDDEN.key) if key in data}
    elif required := plan_for(shape, True).required:
        needed = listing([f"`{each}`" for each in required], "and")
        hint = f"Write `{shape.name}(…)` with a value for each."
        raise refusal(f"{shape.name} needs {needed}.", hint)
    thing = build(game, shape, name or model.name, given, parent, bool(parent and not parent.id))
    if notes and thing.id:
        thing.data.update(notes)
    return thing
