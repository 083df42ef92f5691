"""Playing a fight to its end by each creature's `tactics`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain

import attrs

from ccdsl.compile.units import placed
from ccdsl.engine.actions import commands, roster, tactics
from ccdsl.engine.bookkeeping import ACTIVE, IDS, LIVE, ROUND, TURNS, WATCHES
from ccdsl.engine.dependents import STANDING
from ccdsl.engine.game import Game
from ccdsl.engine.memos import memoise_defines
from ccdsl.engine.things import Thing
from ccdsl.engine.time import turns
from ccdsl.errors import Error, Refusal, mistake
from ccdsl.limits import MAX_STEPS
from ccdsl.model.ruleset import DEAD, MANUAL, OUT
from ccdsl.probability.chances import Sampled
from ccdsl.sim.harm import Cause, harm_by_cause
from ccdsl.sim.party import Party, Toll

MOST_ROUNDS = tactics.MOST_ROUNDS
_MOST_NEWCOMERS = 1000
_MOST_REASONS = 100  # A reason may quote numbers, and so be different every time.
_OTHER_REASONS = ("", "other reasons")
_ACTIVE, _ROUND, _TURNS, _WATCHES = (each.key for each in (ACTIVE, ROUND, TURNS, WATCHES))

Act = Callable[[Game, Thing], Refusal | None]


@attrs.define
class Tally:
    """Whole-number sums over fights, which take no more room as fights are added."""

    runs: int = 0
    stalled: int = 0  # The draws in which more than one side was still standing.
    wins: Counter[str] = attrs.Factory(Counter)
    began: Counter[str] = attrs.Factory(Counter)  # How many were `over`, or `under way`, already.
    toll: Toll = attrs.Factory(Toll)
    rounds: Counter[int] = attrs.Factory(Counter)
    outs: Counter[str] = attrs.Factory(Counter)
    deaths: Counter[str] = attrs.Factory(Counter)
    losses: Counter[tuple[str, str]] = attrs.Factory(Counter)  # By side, and `out` or `dead`.
    losses_squares: Counter[tuple[str, str]] = attrs.Factory(Counter)
    harm: Counter[Cause] = attrs.Factory(Counter)
    harm_squares: Counter[Cause] = attrs.Factory(Counter)
    refused: Counter[tuple[str, str]] = attrs.Factory(Counter)
    assumed: Counter[tuple[str, str]] = attrs.Factory(Counter)
    held: Counter[tuple[str, str]] = attrs.Factory(Counter)  # Improvised uses, by holder and thing.
    held_back: Counter[tuple[str, str]] = attrs.Factory(Counter)  # Those found to cost their side.
    areas: Counter[int] = attrs.Factory(Counter)  # Moves at several foes, by the most they catch.

    def plus(self, other: Tally) -> Tally:
        total = Tally(self.runs + other.runs, self.stalled + other.stalled)
        total.toll = self.toll.plus(other.toll)
        for field in attrs.fields(Tally):
            if isinstance(counts := getattr(total, field.name), Counter):
                counts.update(getattr(self, field.name))
                counts.update(getattr(other, field.name))
        for reason in [each for each in total.refused if each != _OTHER_REASONS][_MOST_REASONS:]:
            total.refused[_OTHER_REASONS] += total.refused.pop(reason)
        return total


class Arena:
    def __init__(self, game: Game, counts_harm: bool = True) -> None:
        self.game = game
        self.chance = Sampled(0, game.spend_steps)  # Specialised rules count no dice themselves.
        game.counts_harm = counts_harm
        memoise_defines(game)
        self._is_out = game.readers[OUT]
        self._party = Party(game, self._is_out)
        self._most_present = 0

    def start_for_all(self) -> None:
        """Start the encounter once for all fights, if that takes no dice and does no harm.

        The game must then be fixed as it stands, and each fight taken back to there.
        """
        game = self.game
        fighters, made = game.unbenched(), IDS.of(game.world)
        game.chance, game.may_differ = self.chance, False
        # Optimised rules do not note that they have rolled.
        dice = self.chance.generator.getstate()
        with suppress(Error, RecursionError):  # The first fight will report it.
            self._party.fix_start(fighters)
            game.begin()
            turns.start(game)
            commands.settle(game)
            is_alike = game.unbenched() == fighters and IDS.of(game.world) == made
            is_open = ROUND.of(game.world) == 1 and self._is_contested()
            is_certain = self.chance.generator.getstate() == dice and not game.may_differ
            if is_alike and is_open and is_certain and not game.harm:
                game.journal.clear()
        game.rollback(0)
        game.interrupted()

    def fight(self, tally: Tally, act: Act = tactics.act) -> None:
        """Play on from wherever the game stands, and add the result to the tally."""
        game, world = self.game, self.game.world.data
        game.chance = self.chance
        game.harm.clear()
        game.memos.standing.clear()
        fighters, rounds = game.unbenched(), max(world[_ROUND] - 1, 0)
        self._most_present = len(game.present) + _MOST_NEWCOMERS
        try:
            self._party.begin(fighters, tally.toll)
            if not self._goes_on():
                tally.began["over"] += 1
            elif rounds:
                tally.began["under way"] += 1
            self._play(tally, act, rounds + MOST_ROUNDS)
            self._party.end(tally.toll)
        except (Refusal, RecursionError) as failure:
            game.interrupted()
            raise placed(failure) from None
        tally.runs += 1
        tally.rounds[min(world[_ROUND] - rounds, MOST_ROUNDS)] += 1
        self._count_losses(fighters, tally)
        for cause, amount in harm_by_cause(game).items():
            tally.harm[cause] += amount
            tally.harm_squares[cause] += amount * amount
        game.harm.clear()

    def _count_losses(self, fighters: Sequence[Thing], tally: Tally) -> None:
        game, is_dead, standing = self.game, self.game.readers[DEAD], set()
        losses: defaultdict[tuple[str, str], int] = defaultdict(int)
        for creature in dict.fromkeys((*fighters, *game.unbenched())):
            name, side, shape = creature.name, roster.side_of(game, creature), creature.shape
            if name not in tally.outs or side not in tally.wins:
                self._enter(creature, side, creature in fighters, tally)
            if self._is_out[shape](creature) or not creature.data[LIVE.key]:
                tally.outs[name] += 1
                losses[side, "out"] += 1
            elif creature.takes_turns:
                standing.add(side)
            if is_dead[shape](creature):
                tally.deaths[name] += 1
                losses[side, "dead"] += 1
        for key, count in losses.items():
            tally.losses[key] += count
            tally.losses_squares[key] += count * count
        tally.stalled += len(standing) > 1
        if len(standing) == 1:
            tally.wins[standing.pop()] += 1

    def _enter(self, creature: Thing, side: str, was_there: bool, tally: Tally) -> None:
        """Give a creature and its side their rows, even if those stay at zero."""
        if was_there:
            tally.wins[side] += 0
        for counts, fate in ((tally.outs, "out"), (tally.deaths, "dead")):
            if fate == "out" or creature.shape.member(DEAD):
                counts[creature.name] += 0
                tally.losses[side, fate] += 0
                tally.losses_squares[side, fate] += 0

    def _play(self, tally: Tally, act: Act, last_round: int) -> None:
        game = self.game
        if not ROUND.of(game.world):
            game.begin()
            turns.start(game)
            commands.settle(game)
        turns.remember_turns(game)
        try:
            while self._play_turns(tally, act, last_round):
                pass
        except Refusal:
            if ROUND.of(game.world) <= last_round:
                raise  # Otherwise every turn was being skipped, which is a draw.

    def _play_turns(self, tally: Tally, act: Act, last_round: int) -> bool:
        """Play until the fight ends, or else return true once something has passed the turn."""
        game, world, is_out = self.game, self.game.world.data, self._is_out
        steady, goes_on, journal = game.memos.standing, self._goes_on, game.journal
        for creature in chain((world[_ACTIVE],), turns.each_turn(game, None)):
            if world[_WATCHES]:
                commands.settle(game)
                if world[_ACTIVE] is not creature:
                    return True
            if not (steady or goes_on()) or world[_ROUND] > last_round:
                break
            game.steps, game.direction = MAX_STEPS, None  # The little that `begin` would change.
            if is_out[creature.shape](creature):
                continue
            turn, game.settled = creature.data[_TURNS], len(journal)
            refusal = act(game, creature)
            if not (steady or goes_on()):
                break  # A refusal after the last enemy fell is not reported.
            if refusal:
                tally.refused[creature.name, refusal.diagnostics[0].message] += 1
                game.begin()
            if world[_ACTIVE] is not creature or creature.data[_TURNS] != turn:
                return True
        return False

    def _goes_on(self) -> bool:
        """Look over the fighters. That need not be done again until one may have fallen."""
        game = self.game
        if not self._is_contested():
            return False
        if len(game.present) > self._most_present:
            message = f"This fight has grown by more than {_MOST_NEWCOMERS:,} creatures."
            raise mistake(message, "Look for creatures that keep summoning others.")
        self._party.watch()
        game.memos.standing.hold((STANDING,))
        return True

    def _is_contested(self) -> bool:
        """Tell whether two sides stand."""
        is_out = self._is_out
        for creature in self.game.unbenched():
            if not is_out[creature.shape](creature):
                for foe in roster.enemies(self.game, creature):
                    if not is_out[foe.shape](foe):
                        return True
                break
        return False

    def unplayed(self) -> list[tuple[str, str]]:
        """Name each thing that is left to the GM, with the creature that has it."""
        held = ((one, thing) for one in self.game.unbenched() for thing in one.family())
        return list(
            dict.fromkeys(
                (one.name if one.shape.is_kind else one.shape.name, thing.name)
                for one, thing in held
                if thing.data.get(MANUAL) is True
            )
        )

    def require_a_fight(self, always_begins_so: bool) -> None:
        """Say what is missing, rather than report a thousand fights in which nothing happens."""
        creatures = self.game.unbenched()
        if len({roster.side_of(self.game, one) for one in creatures}) < 2:
            hint = "`add` creatures with different values of `side`."
            raise mistake("A fight needs at least two sides.", hint)
        if always_begins_so and not self._is_contested():
            hint = "It has already been played out. Stop while two sides are still standing."
            raise mistake("This fight is over before it begins.", hint)
        if not any(map(tactics.has_tactics, creatures)):
            hint = "Give a creature, or `kind creature`, a `tactics:` block."
            raise mistake("Nobody here has any tactics, so nobody would act.", hint)
