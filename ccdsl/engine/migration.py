"""Fitting a game's state to rules that have changed. What no longer fits is parked, not lost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ccdsl.check.model import FieldDef, SharedDef
from ccdsl.check.types import Type
from ccdsl.engine import fields, holdings, originals, timers
from ccdsl.engine.collections import same
from ccdsl.engine.commands import VARIABLES
from ccdsl.engine.conformance import conforms
from ccdsl.engine.game import ABSENT
from ccdsl.engine.texts import wording
from ccdsl.engine.things import STATED, WATCHES, Thing, things_in
from ccdsl.errors import Error, refusal

if TYPE_CHECKING:
    from ccdsl.engine.records import Codec

PARKED = "@parked "


class _Lacking(dict[str, Any]):
    """A thing's data while it gains new fields, whose defaults may depend on each other."""

    def __init__(self, migration: Migration, thing: Thing) -> None:
        super().__init__(thing.data)
        self.migration, self.thing = migration, thing

    def __missing__(self, key: str) -> Any:
        self.migration.start(self.thing, self.thing.shape.fields[key])
        return self[key]


def _items(value: Any) -> list[Any]:
    return list(value.items() if isinstance(value, dict) else value)


class Migration:
    """Mends `codec`'s game by journalled writes, given the game as it was under the old rules."""

    def __init__(self, codec: Codec, before: Codec) -> None:
        self.codec, self.game, self.before = codec, codec.game, before
        self.parked: list[str] = []
        self._to_copy: list[tuple[Thing, str, Any]] = []
        self._starting: set[tuple[Thing, str]] = set()

    def run(self) -> list[str]:
        """Return a line for each thing that was parked."""
        self._mend_world()
        things = [thing for id, thing in sorted(self.codec.things.items()) if id > 0]
        known = [thing for thing in things if thing.shape.id in self.game.ruleset.shapes]
        for thing in known:
            self._mend(thing)
        self._fill(known)
        for thing in known:  # Only now can an original's defaults read anything that they like.
            self._follow_packs(thing)
        self._fill(known)
        for thing, key, value in self._to_copy:
            holdings.refill(self.game, thing, key, value)
        for creature in self.game.creatures():
            self.game.reindex(creature)
        self._reschedule_resets(known)
        self._check_timers()
        return self.parked

    def _reschedule_resets(self, things: list[Thing]) -> None:
        """What has been written waits for the period that it had then, which may have changed."""
        game, world = self.game, self.game.world
        periods: dict[tuple[Thing, str], str | None] = {
            (world, slot): variable.resets for slot, variable in game.ruleset.shared.items()
        }
        fresh = [place for place in periods if place[1] in world.data]
        for thing in things:
            old = self.before.things.get(thing.id)
            for key, field in thing.shape.fields.items():
                periods[thing, key] = field.resets
                if old and key in old.shape.fields and old.shape.fields[key].resets != field.resets:
                    fresh.append((thing, key))
        for period, key in fields.RESETS.items():
            waiting = world.data.get(key, ())
            due = [place for place in (*waiting, *fresh) if periods.get(place, period) == period]
            if (mended := tuple(dict.fromkeys(due))) != waiting:
                game.write(world, key, mended)

    def _check_timers(self) -> None:
        """A `while` is tested after every command, so a broken one cannot be left in place."""
        game, world = self.game, self.game.world
        watches = world.data[WATCHES] + world.data.get(PARKED + WATCHES, ())
        broken = tuple(watch for watch in watches if not self._works(watch))
        if (working := tuple(w for w in watches if w not in broken)) != world.data[WATCHES]:
            game.write(world, PARKED + WATCHES, broken)
            game.write(world, WATCHES, working)
            self.parked += [f"the `while` that ends {wording(watch.gift)}" for watch in broken]
        for _, timer in timers.pending(game):
            if not self._works(timer):
                self.parked.append(f"timer {timer.number}, to be mended or ended before it is due")

    def _works(self, timer: timers.Timer) -> bool:
        try:
            return not timer.deferred or bool(timers.runnable(self.game, timer.deferred))
        except Error:
            return False

    def _mend_world(self) -> None:
        game, world = self.game, self.game.world
        for slot, variable in game.ruleset.shared.items():
            self._fit(world, slot, variable, f"`{variable.name}`")
        for slot, variable in self.before.game.ruleset.shared.items():
            if slot in world.data and slot not in game.ruleset.shared:
                self.parked.append(f"`{variable.name}` ({wording(world.data[slot])})")
        variables = world.data.get(VARIABLES, {})
        kept = {
            name: of
            for name, of in variables.items()
            if of.element.tag != "event"
            and (of.element.tag != "thing" or of.element.name in game.ruleset.shapes)
            and conforms(game.ruleset, world.data.get(f"let {name}"), of)
        }
        if kept != variables:
            self.parked += [f"`{name}`, made by `let`" for name in variables.keys() - kept.keys()]
            game.write(world, VARIABLES, kept)

    def _fit(self, thing: Thing, key: str, declared: FieldDef | SharedDef, what: str) -> None:
        """Park what no longer fits its type, and bring back what fits again."""
        game, of = self.game, declared.type
        value, parked = thing.data.get(key, ABSENT), thing.data.get(PARKED + key, ABSENT)
        if (of.tag, type(value)) in (("list", tuple), ("map", dict)):
            return self._sort_items(thing, key, of, what)
        misfits = value is not ABSENT and not conforms(game.ruleset, value, of)
        is_newer = value is not ABSENT and not declared.function and value != declared.constant
        if (
            parked is not ABSENT
            and conforms(game.ruleset, parked, of)
            and (misfits or not is_newer)
        ):
            game.write(thing, key, parked)
            game.erase(thing, PARKED + key)
        elif misfits:
            game.erase(thing, key)
        if misfits and (is_newer or parked is ABSENT):
            game.write(thing, PARKED + key, value)
            self.parked.append(f"{what} ({wording(value)})")
        return None

    def _mend(self, thing: Thing) -> None:
        old = self.before.things.get(thing.id)
        who = (
            f"{thing.me.name}'s {thing.name}" if thing.me and thing.me is not thing else thing.name
        )
        if old and thing.in_play:
            lost = [key for key in old.shape.fields if key not in thing.shape.fields]
            self.parked += [f"`{key}` of {who} ({wording(thing.data.get(key))})" for key in lost]
            if old.shape.id != thing.shape.id and not old.shape.is_kind:
                self.parked.append(f"the rules of {old.shape.name}, for {who}")
        for key, field in thing.shape.fields.items():
            self._fit(thing, key, field, f"`{key}` of {who}")
            if old and key in old.shape.fields and old.shape.fields[key].holds != field.holds:
                self._rehold(thing, field)

    def _fill(self, known: list[Thing]) -> None:
        for thing in known:
            thing.data = _Lacking(self, thing)
        try:
            for thing in known:
                for key in thing.shape.fields:
                    thing.data[key]
        finally:
            for thing in known:
                thing.data = dict(thing.data)
        self._starting.clear()

    def _follow_packs(self, thing: Thing) -> None:
        old = self.before.things.get(thing.id)
        for key, field in thing.shape.fields.items():
            if old and self._follows_its_pack(old, thing, key):
                for held in things_in(thing.data[key]) if field.holds else ():
                    holdings.retire(self.game, held)
                self.game.erase(thing, key)

    def _rehold(self, thing: Thing, field: FieldDef) -> None:
        """Mend a field that used to refer and now holds copies, or the other way about."""
        value = thing.data.get(field.key)
        if field.holds and things_in(value):
            self.game.write(thing, field.key, None)
            self._to_copy.append((thing, field.key, value))
        elif not field.holds:
            for held in things_in(value):
                self.game.set_live(held, False)

    def _sort_items(self, thing: Thing, key: str, of: Type, what: str) -> None:
        """A list or map is parked item by item. A map's newer entry stays."""
        game, value = self.game, thing.data[key]
        whole, waiting = type(value), thing.data.get(PARKED + key)
        own, old = _items(value), _items(waiting) if isinstance(waiting, whole) else []
        if whole is dict:
            old = [entry for entry in old if entry[0] not in value]
        fitting = [item for item in own + old if conforms(game.ruleset, whole([item]), of)]
        if fitting != own:
            lost = [item for item in own if item not in fitting]
            self.parked += [f"{wording(whole([item]))}, from {what}" for item in lost]
            game.write(thing, key, whole(fitting))
            game.write(thing, PARKED + key, whole(i for i in own + old if i not in fitting))

    def _follows_its_pack(self, old: Thing, new: Thing, key: str) -> bool:
        """Tell whether a field is still as its pack set it, and the pack now sets it otherwise."""
        field, was = new.shape.fields[key], old.shape.fields.get(key)
        if was is None or field.is_state or new.shape.is_creature or old.shape.id != new.shape.id:
            return False
        if key in new.data.get(STATED, ()):
            return False
        first = originals.prototype(self.before.game, old.shape.id).data.get(key)
        latest = originals.prototype(self.game, new.shape.id).data.get(key)
        return same(old.data.get(key), first) and wording(first) != wording(latest)

    def start(self, thing: Thing, field: FieldDef) -> None:
        game = self.game
        if (thing, field.key) in self._starting:
            raise refusal(f"`{field.name}` of {thing.name} depends on itself.", span=field.span)
        self._starting.add((thing, field.key))
        value = fields.starting_value(game, thing, field)
        if value is None and field.type.tag != "optional":
            hint = f"Give it a default, as in `{field.name}: TYPE = …`."
            raise refusal(f"{thing.name} is in play, and has no `{field.name}`.", hint, field.span)
        game.write(thing, field.key, None if field.holds else fields.storable(game, value))
        if field.holds:
            holdings.refill(game, thing, field.key, value)
