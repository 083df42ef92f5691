"""Encounters: rounds, the order of turns, and who has the turn now.

The order is sorted by rank at the start of each round. The next turn goes to the first creature in
it that has not acted this round, so creatures can join, leave or move in mid-round without losing
or gaining a turn. One that is removed or benched keeps its place while it owns timers, which fire
there.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter

from ccdsl.engine.bookkeeping import (
    ABSENT,
    ACTED,
    ACTIVE,
    DELAYED,
    DEPARTED,
    LIVE,
    MOVES,
    ORDER,
    OUT_AT_START,
    RANK,
    RESETS,
    ROUND,
    ROUNDS,
    TIMER_COUNT,
    TIMERS,
    TURNS,
    WATCHES,
)
from ccdsl.engine.game import Game, Write
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import fields, renewals, resets
from ccdsl.engine.things import Thing
from ccdsl.engine.time import calendar, timers
from ccdsl.errors import refusal
from ccdsl.model.ruleset import OUT, OWN_TURN

_MOST_IDLE_ROUNDS = 100
MOMENTS = ("start round", "start turn", "end turn", "end round")  # Each has a function of its name.
_ACTED, _ACTIVE, _DELAYED, _MOVES, _ORDER = (
    it.key for it in (ACTED, ACTIVE, DELAYED, MOVES, ORDER)
)
_RANK, _ROUND, _ROUNDS, _TURNS = (it.key for it in (RANK, ROUND, ROUNDS, TURNS))
_TIMER_COUNT, _TIMERS, _WATCHES = (it.key for it in (TIMER_COUNT, TIMERS, WATCHES))
_TURN_RESETS, _ROUND_RESETS = RESETS["turn"].key, RESETS["round"].key
_MOMENT, _TURN_EDGES = attrgetter("moment"), frozenset(("start turn", "end turn"))
_WHOLE = frozenset((int,))
_COUNTS = (_ACTIVE, _ROUND, _ROUNDS)


@operation(Effect.READS)
def active(game: Game) -> Thing | None:
    creature: Thing | None = game.world.data[_ACTIVE]
    return creature if creature and creature.takes_turns else None


@operation(Effect.READS | Effect.REFUSES)
def acting(game: Game, word: str) -> Thing:
    if creature := active(game):
        return creature
    if word in game.ruleset.events:
        raise refusal(f"Who is to `{word}`?", "It is nobody's turn, so add `by NAME`.")
    raise refusal(
        f"`{word}` goes by whose turn it is, and it is nobody's.", "Name someone instead."
    )


@operation(Effect.READS)
def round_(game: Game) -> int:
    return ROUND.of(game.world)


@operation(Effect.WRITES)
def skip(game: Game) -> None:
    game.skipping = True


@operation(Effect.READS)
def skipped(game: Game) -> bool:
    return game.skipping and game.phase.endswith("turn")


@operation(Effect.ALL)
def run_moment(game: Game, moment: str, creature: Thing | None = None) -> None:
    stage = game.stages.get(moment)
    if stage is not None and (hooks := stage[creature]):
        game.run_hooks(hooks, creature)
    if game.world.data[_WATCHES] and not game.memos.lasting:
        timers.review(game)


def need_encounter(game: Game, word: str, running: bool = True) -> None:
    if game.depth:
        raise refusal(f"A timer cannot say `{word}`.", "Type it yourself when the time comes.")
    if running and not ROUND.of(game.world):
        raise refusal("No encounter is running.", "`start` begins one.")
    if not running and ROUND.of(game.world):
        raise refusal(
            "An encounter is already running.", "`next` passes the turn; `finish` ends it."
        )


@operation(Effect.ALL)
def start(game: Game) -> None:
    need_encounter(game, "start", running=False)
    if not game.unbenched():
        word = "unbench" if game.present else "add"
        raise refusal("There is nobody to take a turn.", f"`{word}` someone first.")
    resets.reset(game, "turn", "round", "encounter", OWN_TURN)
    game.record("start")
    if game.trace:  # Only the table sums a fight up.
        with fields.unexplained(game):
            out = tuple(one for one in game.creatures() if fields.is_out(game, one))
        if out:
            game.put(game.world, OUT_AT_START, out)
    game.phase = "start encounter"
    game.put(game.world, ROUND, 1)
    timers.fire_due(game, game.world, "start encounter", 0)
    run_moment(game, "start encounter")
    game.put(game.world, ROUNDS, ROUNDS.of(game.world) + 1)
    _begin_round(game)
    pass_turn(game)


@operation(Effect.ALL)
def next_(game: Game) -> None:
    need_encounter(game, "next")
    game.spend_steps(len(game.present) // 20)  # For searching the order.
    pass_turn(game)


@operation(Effect.ALL)
def finish(game: Game) -> None:
    need_encounter(game, "finish")
    world = game.world
    game.record("finish")
    game.unset(world, OUT_AT_START)
    game.put(world, ACTIVE, None)
    calendar.count_round(game)
    timers.put_rounds_on_clock(game)
    game.phase = ""
    game.put(world, ROUND, 0)
    game.put(world, ORDER, ())
    game.memos.ranked.clear()
    game.unset(world, MOVES)
    timers.run_out(game)
    run_moment(game, "end encounter")
    timers.fire_due(game, world, "end encounter", 0)
    resets.reset(game, "turn", "round", "encounter", OWN_TURN)


def pass_turn(game: Game) -> None:
    """End the running turn, if any, and go on until someone has a turn to play."""
    next(each_turn(game, game.journal), None)


def remember_turns(game: Game) -> None:
    """Journal all that passing turns will write, so that `each_turn` need not."""
    game.journal += [
        (creature, key, creature.data.get(key, ABSENT))
        for creature in (*game.creatures(), *DEPARTED.of(game.world))
        for key in (_ACTED, _TURNS)
    ]
    game.journal += [(game.world, key, game.world.data[key]) for key in _COUNTS]


def each_turn(game: Game, journal: list[Write] | None) -> Iterator[Thing]:
    """Pass the turn again and again. Go on only while the turn last yielded is still running.

    A simulation spends much of its time here, so the usual case is in line.
    """
    world, run_start_rules, trace = game.world.data, game.functions["start turn"], game.trace
    has_renewals, lasting = "start turn" in game.ruleset.resetting, game.memos.lasting
    has_end_renewals, end_rules = "end turn" in game.ruleset.resetting, game.stages.get("end turn")
    idle_rounds, able, is_out = 0, None, game.readers[OUT]
    if world[_ACTIVE]:
        _end_turn(game, world[_ACTIVE], is_skipped=False)
    while True:
        order, this_round, has_gaps = world[_ORDER], world[_ROUNDS], False
        if (untimed := world.get(_TIMERS)) and not _TURN_EDGES.isdisjoint(map(_MOMENT, untimed)):
            untimed = ()  # Otherwise the world's timers can be ignored until they change.
        for creature in order:
            data = creature.data
            if data.get(_ACTED) == this_round:
                continue
            if not (creature.takes_turns or _has_place(creature)):
                has_gaps = True  # A timer may yet give it one.
                continue
            if _DELAYED in data and data[_DELAYED] == this_round:
                _resume_turn(game, creature)
            else:
                if journal is not None:
                    journal += [(creature, key, data.get(key, ABSENT)) for key in (_ACTED, _TURNS)]
                    journal.append((game.world, _ACTIVE, world[_ACTIVE]))
                world[_ACTIVE] = creature
                data[_ACTED] = this_round
                data[_TURNS] = data.get(_TURNS, 0) + 1
                game.phase = "start turn"
                game.skipping = False
                step = trace and creature.takes_turns and trace.add("turn", creature=creature)
                if has_renewals and (creature.known_family or creature.family()).layout.resetting:
                    renewals.reset_holdings(game, creature, "start turn")
                if _TIMER_COUNT in world and (_TIMERS in data or world.get(_TIMERS) is not untimed):
                    _fire_timers(game, creature, "start turn")
                if creature.takes_turns:
                    run_start_rules(creature)
                if _TIMERS in data:
                    _fire_timers(game, creature, "after start turn")
                if step:
                    step.facts["skipped"] = game.skipping
            if is_skipped := game.skipping:
                if not (able and able.takes_turns and not is_out[able.shape](able)):
                    able = next((it for it in game.unbenched() if not is_out[it.shape](it)), None)
                is_skipped = able is not None  # If all are out, nobody is left to skip to.
            if not is_skipped and creature.takes_turns:
                game.phase = ""
                idle_rounds = 0
                yield creature
            if (
                _TURN_RESETS in world
                or has_end_renewals
                or (end_rules is not None and end_rules.armed and end_rules[creature])
                or (
                    _TIMER_COUNT in world
                    and (
                        _TIMERS in data
                        or world.get(_TIMERS) is not untimed
                        or (world[_WATCHES] and not lasting)
                    )
                )
            ):
                _end_turn(game, creature, is_skipped)
            if has_gaps or order is not world[_ORDER]:
                break
        else:
            if not _next_round(game, journal, idle_rounds):
                return
            idle_rounds += 1


def _next_round(game: Game, journal: list[Write] | None, idle_rounds: int) -> bool:
    """Return false if nobody is there to take a turn in it."""
    world = game.world.data
    if journal is not None:
        journal += [(game.world, key, world[key]) for key in _COUNTS]
    world[_ACTIVE] = None
    if not game.unbenched():
        game.phase = ""
        return False
    if idle_rounds > _MOST_IDLE_ROUNDS:
        message = f"Every turn for over {_MOST_IDLE_ROUNDS} rounds would be skipped."
        raise refusal(message, "`finish` the encounter, or end what is stopping them.")
    game.phase = "end round"
    if "end round" in game.stages or world[_WATCHES]:
        game.functions["end round"](None)
    if _TIMERS in world:
        timers.fire_due(game, game.world, "end round", world[_ROUNDS])
    if game.ruleset.round_length:
        calendar.count_round(game)
    if _TURN_RESETS in world or _ROUND_RESETS in world:
        resets.reset(game, "turn", "round")
    world[_ROUND] += 1
    world[_ROUNDS] += 1
    _begin_round(game)
    return True


def _has_place(creature: Thing) -> bool:
    return creature.takes_turns or bool(TIMERS.of(creature))


def _fire_timers(game: Game, creature: Thing, moment: str) -> None:
    for owner in (creature, game.world):
        data = owner.data
        if _TIMERS in data and moment in map(_MOMENT, data[_TIMERS]):
            timers.fire_due(game, owner, moment, data.get(_TURNS, 0))


@operation(Effect.ALL)
def delay(game: Game, other: Thing) -> None:
    """Put off the rest of the running turn, which neither ends now nor starts again."""
    need_encounter(game, "delay")
    creature, world = acting(game, "delay"), game.world
    if not (_can_move(game, creature, other) and other.takes_turns):
        raise refusal("Name someone else who is in the order.", "`show` lists them.")
    if ACTED.of(other) == ROUNDS.of(world):
        hint = f"For later rounds, write `reorder {creature.name} after {other.name}`."
        raise refusal(f"{other.name} has had this round's turn.", hint)
    _move(game, creature, False, other)
    game.unset(creature, ACTED)
    game.put(creature, DELAYED, ROUNDS.of(world))
    game.put(world, ACTIVE, None)
    resets.reset(game, "turn")
    pass_turn(game)


def _resume_turn(game: Game, creature: Thing) -> None:
    game.unset(creature, DELAYED)
    game.put(creature, ACTED, ROUNDS.of(game.world))
    game.put(game.world, ACTIVE, creature)
    game.phase, game.skipping = "", False
    if creature.takes_turns:
        game.record("turn", creature=creature, skipped=False)


def _end_turn(game: Game, creature: Thing, is_skipped: bool) -> None:
    world = game.world.data
    game.phase, game.skipping = "end turn", is_skipped
    if ("end turn" in game.stages or world[_WATCHES]) and creature.takes_turns:
        game.functions["end turn"](creature)
    if _TIMERS in creature.data or _TIMERS in world:
        _fire_timers(game, creature, "end turn")
    if "end turn" in game.ruleset.resetting:
        renewals.reset_holdings(game, creature, "end turn")
    if _TURN_RESETS in world:
        resets.reset(game, "turn")


def _begin_round(game: Game) -> None:
    world = game.world.data
    game.phase = "start round"
    if game.trace:
        game.record("round", number=world[_ROUND])
    if _TIMERS in world:
        timers.fire_due(game, game.world, "start round", world[_ROUNDS])
    if "start round" in game.stages or world[_WATCHES]:
        game.functions["start round"](None)
    game.phase = ""
    if not game.memos.ranked:
        _sort(game)
    if _MOVES in world:
        moves = world[_MOVES]
        game.unset(game.world, MOVES)
        for move in moves:
            reorder_if_able(game, *move)


def _sort(game: Game) -> None:
    """Sort the order again only if a rank has changed, so that the GM's `reorder` is kept."""
    world, seated = game.world, game.unbenched()
    is_reranked = _rank(game, seated)
    if len(seated) != len(game.present):
        seated = tuple(filter(_has_place, game.creatures()))
    if departed := world.data.get(DEPARTED.key):
        game.put(world, DEPARTED, departed := tuple(filter(_has_place, departed)))
        seated += departed
    game.steps -= 2 * len(seated)
    order = world.data[_ORDER]
    if is_reranked or {*order} != {*seated}:
        is_stale = is_reranked or {*(order := tuple(filter(_has_place, order)))} != {*seated}
        game.put(world, ORDER, tuple(sorted(seated, key=_place_of)) if is_stale else order)
    if not departed and len(game.unbenched()) == len(game.present):
        game.memos.ranked.hold((game.ruleset.turn_order,))


def _place_of(creature: Thing) -> tuple[tuple[int, ...], int]:
    return (creature.data.get(_RANK, ()), creature.id)


def _rank(game: Game, creatures: Iterable[Thing]) -> bool:
    """Work out where creatures go, and tell whether that has changed."""
    ranking, is_changed = game.functions.get(game.ruleset.turn_order or ""), False
    for creature in creatures:
        rank = ranking(creature) if ranking else ()
        if rank != creature.data.get(_RANK, ()):
            is_plain = _WHOLE.issuperset(map(type, rank))
            game.put(
                creature,
                RANK,
                rank if is_plain else tuple([fields.storable(game, key) for key in rank]),
            )
            is_changed = True
    return is_changed


def seat(game: Game, newcomers: list[Thing]) -> None:
    """Give joiners their sorted places. One whose place has passed waits for the next round."""
    world = game.world
    if not ROUND.of(world) or game.phase in ("start encounter", "start round"):
        return
    order = list(ORDER.of(world))
    current = order.index(playing) if (playing := ACTIVE.of(world)) else len(order)
    for newcomer in newcomers:
        _rank(game, [newcomer] * newcomer.takes_turns)
        place = bisect_right(order, _place_of(newcomer), key=_place_of)
        order.insert(place, newcomer)
        if place <= current:
            game.put(newcomer, ACTED, ROUNDS.of(world))
            current += 1
    game.spend_steps(len(order) // 100)
    game.put(world, ORDER, tuple(order))


def seat_again(game: Game, creature: Thing) -> None:
    """Put someone back in the order. As for a joiner, a place that has passed means no turn."""
    world = game.world
    order, playing = ORDER.of(world), ACTIVE.of(world)
    if creature not in order:
        seat(game, [creature])
    elif playing and order.index(creature) < order.index(playing):
        game.put(creature, ACTED, ROUNDS.of(world))


@operation(Effect.ALL)
def rerank(game: Game, creature: Thing) -> None:
    """Sort someone again in mid-round, if their turn is still to come."""
    world = game.world
    is_waiting = creature in ORDER.of(world) and ACTED.of(creature) != ROUNDS.of(world)
    if (
        not is_waiting
        or game.phase == "start round"
        or not _rank(game, [creature] * creature.takes_turns)
    ):
        return
    order = [one for one in ORDER.of(world) if one is not creature]
    game.spend_steps(len(order) // 100)
    place = bisect_right(order, _place_of(creature), key=_place_of)
    if ORDER.of(world)[place] is not creature:
        game.put(world, ORDER, (*order[:place], creature, *order[place:]))
        game.record("reorder", creature=creature, before=not place, other=order[max(place - 1, 0)])


@operation(Effect.ALL)
def reorder(game: Game, creature: Thing, before: bool, other: Thing) -> None:
    """Move someone. Whoever has had this round's turn gets no other, and nobody loses theirs."""
    need_encounter(game, "reorder")
    if not _can_move(game, creature, other):
        raise refusal("That takes two different creatures in the order.", "`show` lists them.")
    _move(game, creature, before, other)


@operation(Effect.ALL)
def reorder_if_able(game: Game, creature: Thing, before: bool, other: Thing) -> None:
    """Move someone for a rule, which cannot know whether there is an order to change."""
    world = game.world
    if game.phase in ("start encounter", "start round", "end round", "clock"):
        game.put(world, MOVES, (*MOVES.of(world), (creature, before, other)))
    elif _can_move(game, creature, other):
        _move(game, creature, before, other)
        order, playing = ORDER.of(world), ACTIVE.of(world)
        if playing and not TURNS.of(creature) and order.index(creature) > order.index(playing):
            game.unset(creature, ACTED)  # A newcomer's place has not gone by after all.


def _can_move(game: Game, creature: Thing, other: Thing) -> bool:
    order = ORDER.of(game.world)
    return creature is not other and LIVE.of(creature) and creature in order and other in order


def _move(game: Game, creature: Thing, before: bool, other: Thing) -> None:
    order = [one for one in ORDER.of(game.world) if one is not creature]
    order.insert(order.index(other) + (not before), creature)
    if tuple(order) != ORDER.of(game.world) or not game.depth:
        game.put(game.world, ORDER, tuple(order))
        game.record("reorder", creature=creature, before=before, other=other)
