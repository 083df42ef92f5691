"""A game in progress: its state, the journal that can undo any write, and its step budget.

All state is in things' `data`. Each write first appends the old value to the journal, so `rollback`
restores any earlier point by replaying the journal backwards. The indexes (`present`, `stages`,
`originals`) are derived from the state, and are updated when a thing enters or leaves play.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import compress
from operator import itemgetter
from typing import Any, NoReturn, TypeVar

import attrs

from ccdsl.engine.bookkeeping import (
    ABSENT,
    BENCHED,
    DORMANT,
    IDS,
    LIVE,
    NAME,
    SEEN,
    WORLD_KEYS,
    Key,
    Timer,
)
from ccdsl.engine.causes import Harm, RunningCause
from ccdsl.engine.chance import Chance
from ccdsl.engine.dependents import EVERYTHING, Dependencies, Dependents
from ccdsl.engine.stages import Footprint, Hook, Newcomers, Stage
from ccdsl.engine.things import Duration, Event, Family, Thing
from ccdsl.engine.trace import Trace
from ccdsl.errors import Error, refusal
from ccdsl.limits import MAX_DEPTH, MAX_STEPS
from ccdsl.model.ruleset import GRANTED, SCENERY, SIDE, BlockDef, Ruleset, Shape
from ccdsl.model.types import SCENE_KIND
from ccdsl.names import name_key

WORLD_ID = -1
_MOST_UNMADE = 500  # Things that were rolled back, and that the stages may still be keeping alive.
_KEY = itemgetter(1)
_INDEXED = frozenset((SIDE, LIVE.key, DORMANT.key, NAME.key, BENCHED.key))

T = TypeVar("T")
Write = tuple[Thing, str, Any]  # Where, and what was there before.


@attrs.define
class Direction:
    """The running command's answers, overrules and `anyway`, and which of them were used."""

    answers: dict[str, list[object]] = attrs.Factory(dict)
    answered: set[str] = attrs.Factory(set)
    chosen: set[str] = attrs.Factory(set)
    overrules: dict[str, list[tuple[str, str, object]]] = attrs.Factory(dict)
    overruled: set[str] = attrs.Factory(set)
    anyway: bool = False
    waived: set[str] = attrs.Factory(set)


class CancelAction(Exception):
    """Unwinds to the running action, which ends with what has happened kept.

    If it is `by` a creature who was only reacting, it unwinds just to that reaction.
    """

    def __init__(self, by: Thing | None, depth: int) -> None:
        self.by, self.depth = by, depth


class _NoAction(dict[str, Event | None]):
    """`action_steps` outside an action, where finished events are not recorded."""

    def __setitem__(self, key: str, event: Event | None) -> None:
        pass


def _first_values(writes: list[Write]) -> dict[tuple[Thing, str], object]:
    return {(thing, key): old for thing, key, old in reversed(writes)}


def too_deep() -> Error:
    hint = "Look for a rule, event or `define` that keeps setting itself off."
    return refusal(f"Events can be nested at most {MAX_DEPTH} deep.", hint)


@attrs.define(eq=False, repr=False)
class Game:
    """`compile` links one to a program, by filling in `functions` and `compile_block`."""

    ruleset: Ruleset
    chance: Chance
    trace: Trace | None = None
    functions: dict[str, Any] = attrs.Factory(dict)
    # For each member, the function that reads it for each shape. `readers` heed the prelude too.
    versions: dict[str, dict[Shape, Callable[..., Any]]] = attrs.Factory(dict)
    readers: dict[str, dict[Shape, Callable[[Thing], Any]]] = attrs.Factory(dict)
    compile_block: Callable[[BlockDef], Callable[..., object]] = attrs.field(init=False)
    ask_table: Callable[..., None] = lambda *_: None
    improviser: Callable[[Thing, int | None], None] | None = None
    counts_harm: bool = False
    memo_inputs: Callable[[], Mapping[str, Dependencies]] = dict
    world: Thing = attrs.field(init=False)
    journal: list[Write] = attrs.Factory(list)
    harm: list[Harm] = attrs.Factory(list)  # For a simulation. A rollback takes it back too.

    # Derived from the state, and updated whenever it changes.
    present: dict[str, Thing] = attrs.Factory(dict)
    _creatures: tuple[Thing, ...] | None = ()
    _unbenched: tuple[Thing, ...] | None = ()
    _with_rivals: list[Thing] | None = None
    foes: dict[Thing, tuple[Thing, ...]] = attrs.Factory(dict)  # Each one's, once asked for.
    friends: dict[Thing, tuple[Thing, ...]] = attrs.Factory(dict)
    movements: int = 0  # Goes up when a thing comes, goes or is renamed, to key a cache.
    # Whether anything has existed that can make things dormant, and do so at any time.
    may_be_dormant: bool = False
    has_dormancy_tests: bool = False
    may_modify_others: bool = False  # Has anything existed that `Footprint.modifies_others`?
    originals: dict[str, Thing] = attrs.Factory(dict)
    has_original_creature: bool = False  # Until then, a creature equals only itself.
    catalogs: dict[str, tuple[Thing, ...]] = attrs.Factory(dict)
    watch_tests: dict[int, tuple[Timer, Callable[..., object]]] = attrs.Factory(dict)  # By number.
    stages: dict[str, Stage] = attrs.field(init=False)
    field_stages: dict[str, Stage] = attrs.field(init=False)
    change_stages: dict[str, Stage] = attrs.field(init=False)
    followed: set[str] = attrs.field(init=False)  # The fields whose writes are followed up.
    inputs: frozenset[str] = attrs.field(init=False)  # Of bounds and watched fields.
    watched_fields: list[str] = attrs.field(init=False)
    _holdings: set[str] = attrs.field(init=False)
    _reviewed: set[str] = attrs.field(init=False)  # The keys whose writes call for a review.
    _tracked: set[str] = attrs.field(init=False)  # The keys that `write` has more to do for.
    _noticed: set[str] = attrs.field(init=False)  # The keys that an index depends on.
    # Whose bounds or watched fields may have moved unnoticed. None stands for everyone.
    unreviewed: set[Thing | None] = attrs.Factory(lambda: {None})
    memos: Dependents = attrs.Factory(Dependents)
    _unmade: int = 0
    _newcomers: Newcomers = attrs.Factory(Newcomers)
    _starts: dict[Thing, tuple[dict[str, object], Family]] | None = None
    _unreviewed_at_start: frozenset[Thing | None] = frozenset()
    shapes_seen: set[Shape] = attrs.Factory(set)
    footprint_of: Callable[[Shape], Footprint] = attrs.field(init=False)

    # These last no longer than a command.
    running: dict[str, Event | None] = attrs.field(init=False)
    action_steps: dict[str, Event | None] = attrs.Factory(_NoAction)  # The latest of each name.
    doer: Thing | None = None  # Whose command this is.
    is_doer_assumed: bool = False
    cause: RunningCause = attrs.Factory(RunningCause)
    busy: set[object] = attrs.Factory(set)
    unmodified: set[object] = attrs.Factory(set)  # The fields that ignore modifiers for now.
    givings: list[Sequence[Duration] | None] = attrs.Factory(list)  # The ends of each `give`.
    just_ended: dict[str, Event] = attrs.Factory(dict)  # What `until` timers are tested on.
    direction: Direction | None = None
    steps: int = MAX_STEPS
    depth: int = 0
    settled: int = 0
    settled_steps: int = 0  # How much of the trace goes with the `settled` journal.
    phase: str = ""
    skipping: bool = False
    may_differ: bool = False  # Set by dice, questions and the clock.

    def __attrs_post_init__(self) -> None:
        ruleset, shapes = self.ruleset, self.ruleset.shapes.values()
        self.world = Thing(WORLD_ID, ruleset.shapes[SCENE_KIND], "")
        self.world.data = {each.key: each.default for each in WORLD_KEYS} | {SCENERY: ()}
        self.running = dict.fromkeys(ruleset.events)
        self.stages = {
            name: Stage(name, slots, self.functions, self._newcomers)
            for name, slots in ruleset.stages.items()
        }
        self.field_stages = self._stages_of("field ")
        self.change_stages = self._stages_of("change ")
        self.inputs = ruleset.bound_inputs | ruleset.modifier_inputs
        self.followed = {SIDE, *self.change_stages, *self.inputs}
        self._holdings = {key for shape in shapes for key in shape.holdings}
        self._noticed = {*self._holdings, *_INDEXED, *ruleset.shared}
        self.footprint_of = cache(partial(Footprint, stages=self.stages, ruleset=ruleset))
        self._reviewed = {*self.inputs, *(key for shape in shapes for key in shape.bounded)}
        self._reviewed.update(
            each for key in ruleset.followed_fields for each in (key, SEEN[key].key)
        )
        self._tracked = {SIDE, *self._reviewed, *self._holdings}
        for rule in ruleset.rules:
            self.stages[rule.stage].listen((rule, None), True)
            self.stages[rule.stage].armed = True
        self.watched_fields = self._watched_fields()

    def _stages_of(self, prefix: str) -> dict[str, Stage]:
        named = self.stages.items()
        return {
            name.removeprefix(prefix): stage for name, stage in named if name.startswith(prefix)
        }

    def _watched_fields(self) -> list[str]:
        """Return the fields that have modifiers, and that a bound or `on change` rule follows."""
        return [key for key in self.ruleset.followed_fields if self.field_stages[key].armed]

    def begin(self) -> int:
        """Get ready for a command, and return the mark to `rollback` to if it is refused."""
        self.steps, self.depth, self.phase = MAX_STEPS, 0, ""
        self.direction = self.doer = None
        self.is_doer_assumed = False
        self.settled = mark = len(self.journal)
        return mark

    def interrupted(self) -> None:
        """Forget what was running. Needed after Ctrl-C, which can arrive inside a `finally`."""
        self.busy.clear()
        self.unmodified.clear()
        self.cause.roles = self.cause.source = None
        self.action_steps = _NoAction()
        self.givings.clear()
        self.running.update(dict.fromkeys(self.running))

    def write(self, thing: Thing, key: str, value: object) -> None:
        self.journal.append((thing, key, thing.data.get(key, ABSENT)))
        thing.data[key] = value
        if key in self.memos:
            self.memos.forget(key, thing.me)
        if key in self._tracked:
            if key in self._reviewed:
                self._review_later(thing, key in self.inputs)
            if key in self._holdings:
                self._forget_family(thing)
            elif key == SIDE:
                self.forget_sides()

    def forget_sides(self) -> None:
        self.foes.clear()
        self.friends.clear()

    def _review_later(self, thing: Thing, may_reach_others: bool) -> None:
        self.unreviewed.update((thing.me, None) if may_reach_others else (thing.me,))

    def erase(self, thing: Thing, key: str) -> None:
        if key in thing.data:
            self.journal.append((thing, key, thing.data[key]))
            del thing.data[key]
            if key in self.memos:
                self.memos.forget(key, thing.me)
            if key in self._holdings:
                self._forget_family(thing)

    def _forget_family(self, holder: Thing) -> None:
        holder.forget_family()
        self.movements += 1

    def put(self, thing: Thing, key: Key[T], value: T) -> None:
        self.journal.append((thing, key.key, thing.data.get(key.key, ABSENT)))
        thing.data[key.key] = value

    def unset(self, thing: Thing, key: Key[T]) -> None:
        self.erase(thing, key.key)

    def put_or_unset(self, thing: Thing, key: Key[T], value: T) -> None:
        """Store a value, or remove the key if the value is empty."""
        if value:
            self.put(thing, key, value)
        else:
            self.unset(thing, key)

    def set_live(self, thing: Thing, live: bool) -> None:
        self.put(thing, LIVE, live)
        self.reindex(thing)

    def rollback(self, mark: int) -> None:
        made = self.world.data[IDS.key]
        writes, starts = self.journal[mark:], self._starts if not mark else None
        del self.journal[mark:]
        while self.harm and self.harm[-1][0] > mark:
            self.harm.pop()
        keys = {*map(_KEY, writes)} if self.memos or starts else set()
        self.memos.forget_all(keys)
        if starts:  # Only what an index depends on, and has not come back, is undone one by one.
            if noticed := self._noticed & keys:
                is_noticed = map(noticed.__contains__, map(_KEY, writes))
                before = _first_values(list(compress(writes, is_noticed))).items()
                self.put_back(
                    [(t, k, old) for (t, k), old in before if t.data.get(k, ABSENT) != old]
                )
            for thing in starts.keys() & {*map(itemgetter(0), writes)}:
                data, thing.known_family = starts[thing]
                thing.data.clear()
                thing.data.update(data)
            self.unreviewed = {*self._unreviewed_at_start}
            self._newcomers.forget()
        else:
            self.put_back(writes[::-1])
            if not self._starts:
                self._unmade += made - self.world.data[IDS.key]
            if self._unmade > _MOST_UNMADE:
                self.forget_hooks()

    def overwritten(self, mark: int) -> dict[tuple[Thing, str], object]:
        """Return what each place that has been written since a mark held then."""
        return _first_values(self.journal[mark:])

    def fix_start(self, things: Iterable[Thing]) -> None:
        """Copy the state of all things, for a game that will only ever be rolled back to here."""
        assert not self.journal
        self._starts = {thing: (dict(thing.data), thing.family()) for thing in things if thing.id}
        self._unreviewed_at_start = frozenset(self.unreviewed)
        self._newcomers.last_old_id = IDS.of(self.world)

    def link(self, functions: Mapping[str, Callable[..., Any]]) -> None:
        """Replace functions by others that do the same, while none is running."""
        self.functions.update(functions)
        self.forget_hooks()
        self.watch_tests.clear()
        for known in (*self.readers.values(), *self.versions.values()):
            known.clear()

    def forget_hooks(self) -> None:
        self._unmade = 0
        for stage in self.stages.values():
            stage.forget_all()

    def put_back(self, writes: list[Write]) -> None:
        """Store values without journalling them, then update the indexes."""
        moved: dict[Thing, None] = {}
        for thing, key, value in writes:
            if key in self._reviewed:
                self._review_later(thing, key in self.inputs)
            if key in self._noticed:
                if key == NAME.key:
                    self.forget_name(thing)
                if key in _INDEXED:
                    moved[thing] = None
                    thing.forget_family()  # It notes whether anything is dormant.
                elif key in thing.shape.holdings:
                    self._forget_family(thing)
                elif thing is self.world:
                    self.unreviewed.add(None)
                    self.forget_originals()
            if value is ABSENT:
                thing.data.pop(key, None)
            elif thing.id:  # An original refused the write.
                thing.data[key] = value
        for thing in moved:
            self.reindex(thing)

    def forget_originals(self) -> None:
        """Clear the originals' cached fields, since an option may have changed."""
        self.memos.forget_all()
        for original in self.originals.values():
            original.data.clear()
            original.data.update({LIVE.key: False})

    def forget_name(self, creature: Thing) -> None:
        if self.present.get(key := name_key(creature.name)) is creature:
            del self.present[key]

    def reindex(self, moved: Thing) -> None:
        """Update the indexes after a thing has entered or left play."""
        me = moved.me
        if me is moved or self.ruleset.any_holding_matters:
            self._review_later(moved, True)
        self.movements += 1
        self._with_rivals = None
        if (changed := EVERYTHING if me is moved else LIVE.key) in self.memos:
            self.memos.forget(changed, me)
        if me is moved:
            if is_live := LIVE.of(moved):
                self.present[name_key(moved.name)] = moved
            else:
                self.forget_name(moved)
            moved.takes_turns = is_live and not BENCHED.is_set(moved)
            self._creatures = self._unbenched = None
            self.forget_sides()
        for thing in moved.with_contents() if moved.shape.holdings else (moved,):
            footprint = self.footprint_of(thing.shape)
            for each in self.memos.keys() & footprint.memo_inputs:
                self.memos.forget(each, me)
            if footprint.needs_review:
                self._review_later(thing, footprint.reaches_others)
            for stage, rule in footprint.unanchored:
                stage.listen((rule, thing), thing.in_play)
            for slot in footprint.by_holder:
                slot.forget(me)
            for slot in footprint.by_itself if self.may_be_dormant else ():
                slot.forget(thing)

    def arm(self, shape: Shape) -> None:
        if shape in self.shapes_seen:
            return
        self.shapes_seen.add(shape)
        self.may_modify_others |= self.footprint_of(shape).modifies_others
        if shape.has_dormancy_test:
            self.may_be_dormant = self.has_dormancy_tests = True
        elif GRANTED in shape.fields:
            self.may_be_dormant = True
        for rule in shape.rules:
            self.stages[rule.stage].armed = True
        self.watched_fields = self._watched_fields()

    def creatures(self) -> tuple[Thing, ...]:
        if self._creatures is None:
            self._creatures = tuple(sorted(self.present.values(), key=lambda thing: thing.id))
        return self._creatures

    def unbenched(self) -> tuple[Thing, ...]:
        """Return the creatures that take turns, and that rules count as being there."""
        if self._unbenched is None:
            self._unbenched = tuple(one for one in self.creatures() if one.takes_turns)
        return self._unbenched

    def with_rivals(self) -> list[Thing]:
        """Return the creatures that hold something dormant, or something that could be made so."""
        if self._with_rivals is None:
            self._with_rivals = [
                one for one in self.creatures() if (one.known_family or one.family()).has_rivals
            ]
        return self._with_rivals

    def scenery(self) -> tuple[Thing, ...]:
        things: tuple[Thing, ...] = self.world.data[SCENERY]
        return things

    def record(self, kind: str, /, **facts: object) -> None:
        if self.trace:
            self.trace.add(kind, **facts)

    def spend_steps(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.exceeded()

    def exceeded(self) -> NoReturn:
        if self.steps < 0:
            hint = "Look for a loop that never ends, or rules that keep setting each other off."
            raise refusal(f"A command can take at most {MAX_STEPS:,} steps.", hint)
        raise too_deep()

    def run_hooks(self, hooks: Iterable[Hook], *arguments: Any) -> Any:
        """Run hooks or a timer that no event surrounds, so that `cancel action` ends just one."""
        self.steps -= 1
        value, depth = None, self.depth
        if depth >= MAX_DEPTH or self.steps < 0:
            self.exceeded()
        self.depth = depth + 1
        try:
            for hook, this in hooks:
                try:
                    value = hook(this, *arguments)
                except CancelAction:
                    value = None
        finally:
            self.depth = depth
        return value
