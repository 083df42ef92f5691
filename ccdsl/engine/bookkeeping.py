"""The state that the engine keeps for itself: each value's key, type and default.

These values are stored in a thing's `data` beside its fields, so the journal, undo and saves treat
both alike. Their keys start with `@`, which no field's can, and are part of the save format.
Read one with `ROUND.of(game.world)`, and write it with `game.put` or `game.unset`. Compiled code,
and the few loops that a simulation spends its time in, index `data` with `ROUND.key` directly.
"""

from __future__ import annotations

from collections.abc import Mapping
from sys import intern
from typing import Generic, TypeVar

import attrs

from ccdsl.engine.things import DORMANT_KEY, LIVE_KEY, NAME_KEY, Thing
from ccdsl.model.ruleset import BlockDef
from ccdsl.model.types import Type

T = TypeVar("T")

MARK = "@"
ABSENT = object()  # Stands for a key that has no value, where `None` is a value.

Deferred = tuple[BlockDef, Thing | None, tuple[object, ...]]  # A block, its `this`, its captures.


@attrs.frozen
class Key(Generic[T]):
    key: str = attrs.field(converter=intern)  # Dictionaries then match it by identity.
    default: T

    def of(self, thing: Thing) -> T:
        value: T = thing.data.get(self.key, self.default)
        return value

    def is_set(self, thing: Thing) -> bool:
        return self.key in thing.data


@attrs.frozen
class KeyFamily(Generic[T]):
    """One key for each name, as in `RESETS["day"]`."""

    prefix: str
    default: T

    def __getitem__(self, name: str) -> Key[T]:
        return Key(self.prefix + name, self.default)

    def among(self, thing: Thing) -> list[Key[T]]:
        return [Key(key, self.default) for key in thing.data if key.startswith(self.prefix)]


def is_bookkeeping(key: str) -> bool:
    return key.startswith(MARK)


@attrs.frozen
class Timer:
    """At `moment`, once its count reaches `due`, this ends `target` or else runs `deferred`.

    The moments are `start turn`, `after start turn`, `end turn`, `start round`, `end round`,
    `start encounter`, `end encounter`, `clock` (due in seconds), and `while` and `until`, for which
    `deferred` is the test. A format 1 save has `time` (due in minutes) in place of `clock`.
    """

    number: int
    moment: str
    due: int
    target: Thing | None
    deferred: Deferred | None
    place: int = 0  # Among endings that were combined, from 1. Those have consecutive numbers.

    @property
    def lead(self) -> int:
        """The number of the first of the timers that were set together with this one."""
        return self.number - max(self.place - 1, 0)

    @property
    def second(self) -> int | None:
        """When it is due, if it goes by the clock."""
        if self.moment == "time":
            return self.due * 60
        return self.due if self.moment == "clock" else None

    @property
    def is_watch(self) -> bool:
        return self.moment in ("while", "until")


# On any thing.
LIVE = Key(LIVE_KEY, False)  # A creature is at the table; any other thing is held.
DORMANT = Key(DORMANT_KEY, "")  # Why its rules are off: `suppressed` or `outranked`.
GIVER = Key[Thing | None]("@giver", None)
SINCE = Key[int | None]("@since", None)  # The minute from which its `every` rules count.
SECOND = Key("@second", 0)  # Past the minute in `SINCE` or, on the world, in `TIME`.
STATED = Key[tuple[str, ...]]("@stated", ())  # The fields that were given a value explicitly.
WAITING = Key[tuple[str, ...]]("@waiting", ())  # The fields whose defaults need a holder.
DISPLACED = Key[Thing | None]("@displaced", None)  # What this temporary thing replaced.
ASIDE = Key("@aside", False)  # It has been displaced, and will get its place back.
TIMED_BY = Key[tuple[Thing, ...]]("@timed by", ())  # The owner of each timer that would end it.
HIDDEN = Key[bool | None]("@hidden", None)  # The latest `hide` or `reveal`, if any.
SEEN = KeyFamily[object]("@seen ", ABSENT)  # By field: the modified value that `on change` saw.
SPENT = KeyFamily("@spent ", False)  # By `once per` rule.

# On a creature.
NAME = Key(NAME_KEY, "")  # What it has been renamed to.
BENCHED = Key("@benched", False)  # Set only while it is.
DELAYED = Key[int | None]("@delayed", None)  # The value of `ROUNDS` when it put off its turn.
TURNS = Key("@turns", 0)  # How many turns it has begun.
ACTED = Key[int | None]("@acted", None)  # The value of `ROUNDS` at its last turn.
RANK = Key[tuple[int, ...]]("@rank", ())  # Its sort key in the turn order.
AUTO = Key("@auto", False)  # Whether it plays itself. If set, this goes before its side's.
TACTICS = Key[Deferred | None]("@tactics", None)  # Set at the table, in place of its kind's.

# On a creature or the world.
TIMERS = Key[tuple[Timer, ...]]("@timers", ())
ALWAYS = Key[Mapping[str, object]]("@always", {})  # Standing answers, by choice.
REAL_DICE = Key("@real dice", False)

# On the world.
IDS = Key("@ids", 0)  # The highest id so far.
ROUND = Key("@round", 0)  # 0 outside an encounter.
ROUNDS = Key("@rounds", 0)  # Counted over all encounters.
TIME = Key("@time", 0)  # In minutes.
TOGETHER = Key("@together", 0)  # While several act at once, the second when the last is done.
ACTIVE = Key[Thing | None]("@active", None)
ORDER = Key[tuple[Thing, ...]]("@order", ())
DEPARTED = Key[tuple[Thing, ...]]("@departed", ())  # Removed, but a timer waits for their turn.
WATCHES = Key[tuple[Timer, ...]]("@watches", ())  # The `while` and `until` timers.
OUT_AT_START = Key[tuple[Thing, ...]]("@out-at-start", ())  # Of the running encounter.
MOVES = Key[tuple[tuple[Thing, bool, Thing], ...]]("@moves", ())  # Awaiting the round's order.
AUTO_SIDES = Key[tuple[str, ...]]("@auto sides", ())  # Those that play themselves.
AUTO_NEXT = Key("@auto next", False)  # Whether a turn with nothing left in it passes by itself.
PLAYED = Key[Thing | None]("@played", None)  # Whose turn `auto` is in the middle of.
TIMER_COUNT = Key("@timer count", 0)
STANDING = Key("@standing", False)  # Whether anyone has ever had a standing answer.
VARIABLES = Key[Mapping[str, Type]]("@variables", {})  # Those made by `let` at the prompt.
SEED = Key("@seed", 0)
DRAWS = Key("@draws", 0)  # How many times the seeded generator has been used.
QUEUE = Key[tuple[int, ...]]("@queued faces", ())
HIDDEN_SHAPES = KeyFamily[bool | None]("@hidden ", None)  # The same, for all copies, by shape.
NUMBERED = KeyFamily("@numbered ", 0)  # By name: the last number put after it.
RESETS = KeyFamily[tuple[tuple[Thing, str], ...]]("@resets ", ())  # By period or event.

WORLD_KEYS = (IDS, ROUND, ROUNDS, TIME, ACTIVE, ORDER, WATCHES)  # Stored from the start.


def now(world: Thing) -> int:
    """Return the game time in seconds."""
    seconds: int = world.data[TIME.key] * 60 + world.data.get(SECOND.key, 0)
    return seconds
