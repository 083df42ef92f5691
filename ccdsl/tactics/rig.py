"""A private copy of a line-up, in which moves are tried and taken back.

Each trial starts from the same state, with dice that depend on its number alone. So no measurement
depends on which others were made first, and all workers of a simulation agree.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from ccdsl.engine.actions import commands, improvising, roster, transfers
from ccdsl.engine.bookkeeping import ACTIVE, LIVE, ROUND
from ccdsl.engine.game import CancelAction, Direction, Game
from ccdsl.engine.memos import memoise_defines
from ccdsl.engine.state import ending, fields, making, originals, writes
from ccdsl.engine.things import Thing
from ccdsl.engine.time import turns
from ccdsl.errors import Refusal
from ccdsl.model.ruleset import FULL_HEALTH, HEALTH
from ccdsl.model.types import CONDITION_KIND
from ccdsl.tactics import moves
from ccdsl.tactics.moves import Label, Move
from ccdsl.tactics.spread_dice import SpreadDice

FOES_IN_AREA = "foes_in_area"  # The option that says how many an area catches.
_USUAL_AREA = 3
_LONGEST_WAIT = 4  # In rounds, for a creature whose turns are being skipped.


def health(game: Game, creature: Thing) -> int:
    value = game.readers[HEALTH][creature.shape](creature)
    return value if isinstance(value, int) else 0


def vigour(game: Game, creature: Thing) -> int:
    """Return its health, of which none counts while it is out, as when asleep or in flight."""
    return (
        min(health(game, creature), 0) if fields.is_out(game, creature) else health(game, creature)
    )


def full_health(game: Game, creature: Thing) -> int:
    value = game.readers[FULL_HEALTH][creature.shape](creature)
    return max(value if isinstance(value, int) else health(game, creature), 1)


def health_left(game: Game, creatures: Sequence[Thing]) -> float:
    """Return the share of their full health that they have between them."""
    game.begin()
    left = sum(max(vigour(game, one), 0) for one in creatures if one.in_play)
    return left / max(sum(full_health(game, one) for one in creatures), 1)


def side_of(game: Game, creature: Thing) -> str:
    side: str = fields.read(game, creature, "side")
    return side


def conditions_of(creature: Thing) -> list[Thing]:
    own = (each for each in creature.family() if each.parent is creature)
    return [each for each in own if CONDITION_KIND in each.shape.ancestry]


def area_size(game: Game) -> int:
    option = game.ruleset.options.get(FOES_IN_AREA)
    value = fields.shared(game, option) if option else None
    return max(value, 1) if isinstance(value, int) else _USUAL_AREA


def _comparable(value: object, owner: Thing) -> object:
    """Return a key for a value that a creature has, which its twin's value would share."""
    match value:
        case Thing():
            return "itself" if value is owner else moves.label(value)
        case dict():
            return frozenset(_comparable(pair, owner) for pair in value.items())
        case tuple() | list():
            return tuple(_comparable(each, owner) for each in value)
    return value


HeldCondition = tuple[str, Label]  # A condition in the line-up, and the name of its holder.


class Entrant(NamedTuple):
    """Who is to be measured: someone in the line-up, or else a newcomer of this shape and side."""

    name: str | None
    shape: str
    side: str
    gained: tuple[Label, ...] = ()  # The things that it has come to hold since.
    shed: tuple[HeldCondition, ...] = ()  # The conditions that it is measured without.


class Rig:
    def __init__(self, game: Game) -> None:
        self.game, self.dice = game, SpreadDice()
        game.chance = self.dice
        memoise_defines(game)
        self.dice.begin(0)
        self._originals: dict[Label, Thing] = {}
        self._likeness: dict[Thing, object] = {}
        with self._unfailing():
            if ROUND.of(game.world):
                turns.finish(game)
        for one in game.unbenched():
            if not fields.is_dead(game, one):
                self.set_health(one, full_health(game, one))
                self._likeness[one] = self._figures(one)
        game.put(game.world, improvising.IMPROVISING, True)
        with self._unfailing():
            turns.start(game)
        self.line_up = [one for one in self._likeness if not fields.is_out(game, one)]
        self.named = {one.name: one for one in self.line_up}
        firsts: dict[object, str] = {}
        # The first of those who are alike stands for them all.
        self.model_of = {it: firsts.setdefault(self._likeness[it], it.name) for it in self.line_up}
        self.sides = {one: side_of(game, one) for one in self.line_up}

    def _figures(self, one: Thing) -> object:
        """Return all that is declared of a creature and its things, but for its health."""
        pools = [one.shape.fields.get(key) for key in self.game.ruleset.health_fields]
        ignored = {key for pool in pools if pool for key in (pool.key, pool.mirrors) if key}
        values = (
            thing.data.get(field.key)
            for thing in one.family()
            for field in thing.shape.fields.values()
            if thing is not one or ignored.isdisjoint((field.key, field.mirrors))
        )
        return one.shape.id, _comparable((*one.family(), *values), one)

    @contextmanager
    def _unfailing(self) -> Iterator[None]:
        """Staging that the rules refuse is left undone, and the trial goes ahead without it."""
        mark = self.game.begin()
        try:
            with suppress(CancelAction):
                yield
            commands.settle(self.game)
        except Refusal:
            self.game.rollback(mark)
            self.game.interrupted()

    @contextmanager
    def undone(self) -> Iterator[None]:
        game = self.game
        mark, state = len(game.journal), (game.phase, game.skipping, {*game.unreviewed})
        try:
            yield
        finally:
            game.rollback(mark)
            game.phase, game.skipping, game.unreviewed = state

    @contextmanager
    def turn_of(self, entrant: Entrant) -> Iterator[Thing | None]:
        """Go on to the start of someone's turn. Give none if they cannot be brought in."""
        with self.undone():
            self.dice.begin(0)
            doer = self._enter(entrant)
            if doer and ACTIVE.of(self.game.world) is not doer:
                self.wait(doer)
            yield doer

    def _enter(self, entrant: Entrant) -> Thing | None:
        game = self.game
        for holder, wanted in entrant.shed:
            for condition in conditions_of(self.named[holder]):
                if moves.label(condition) == wanted:
                    self.end(condition)
        doer = self.named.get(entrant.name or "")
        if doer is None:
            with self._unfailing():
                model = making.copy(game, originals.prototype(game, entrant.shape), None)
                game.write(model, "side", entrant.side)
                doer = roster.summon(game, model, None, None, False)
        for shape, name in entrant.gained if doer else ():
            if doer and (shape, name) not in map(moves.label, doer.family()):
                with self._unfailing():
                    item = making.copy(game, originals.prototype(game, shape), doer, name)
                    transfers.fire_give(game, item, doer, None, asked=False)
        return doer if doer and LIVE.of(doer) else None

    def end(self, condition: Thing) -> None:
        with self._unfailing():
            ending.end(self.game, condition, False)

    def pass_turn(self) -> bool:
        before = len(self.game.journal)
        with self._unfailing():
            turns.pass_turn(self.game)
        return len(self.game.journal) > before

    def wait(self, doer: Thing) -> None:
        """Go on to the doer's next turn, while nobody does anything."""
        world = self.game.world
        last = ROUND.of(world) + _LONGEST_WAIT
        self.dice.begin(0, scene="waiting")
        while ROUND.of(world) and self.pass_turn():
            if ACTIVE.of(world) is doer or ROUND.of(world) > last:
                return

    def set_health(self, creature: Thing, wanted: int) -> None:
        """Move each number behind `health` in turn, until it is as wanted."""
        game = self.game
        for key in sorted(game.ruleset.health_fields & creature.shape.fields.keys()):
            for direction in (1, -1):
                gap = wanted - health(game, creature)
                if not gap or type(creature.data[key]) is not int:
                    break
                mark = len(game.journal)
                with self._unfailing():
                    writes.assign(game, creature, key, creature.data[key] + gap * direction)
                if abs(wanted - health(game, creature)) >= abs(gap):
                    game.rollback(mark)

    def fell(self, creature: Thing) -> bool:
        """Lower someone's health until they are out, and tell whether they are still alive."""
        for wanted in (0, -1):
            if not fields.is_out(self.game, creature):
                self.set_health(creature, wanted)
        return fields.is_out(self.game, creature) and not fields.is_dead(self.game, creature)

    def is_out_at_nothing(self, creature: Thing) -> bool:
        with self.undone():
            self.dice.begin(None)
            self.set_health(creature, 0)
            return fields.is_out(self.game, creature)

    def gets_up(self, creature: Thing) -> bool:
        """Tell whether someone is standing after a round in which nobody helps them."""
        with self.undone():
            for _ in self.line_up:
                self.dice.begin(None)
                if not (fields.is_out(self.game, creature) and self.pass_turn()):
                    break
            return not fields.is_out(self.game, creature)

    def rises(self, creature: Thing) -> bool:
        """Tell whether someone who falls for want of health gets up again unaided."""
        with self.undone():
            self.dice.begin(None)
            return self.fell(creature) and self.gets_up(creature)

    def others(self, doer: Thing, are_foes: bool) -> list[Thing]:
        """Return the doer's foes, or its side with itself, the sturdiest first."""
        game, side = self.game, side_of(self.game, doer)
        found = (one for one in self.line_up if (self.sides[one] != side) == are_foes)
        return sorted(found, key=lambda one: -full_health(game, one))

    def targets(self, move: Move, doer: Thing, lead: Thing) -> Sequence[Thing]:
        if move.aim == "self":
            return ()
        rest = self.others(doer, move.aim == "foe") if move.reach > 1 else []
        return [lead, *(one for one in rest if one is not lead)][: move.reach]

    def _tool(self, doer: Thing, wanted: Label) -> Thing | None:
        """A `repertoire` can be slow to work out, so the originals in it are remembered."""
        for each in doer.family().copies_of(wanted[0]):
            if each.name == wanted[1]:
                return each
        if wanted in self._originals:
            return self._originals[wanted]
        listed = {moves.label(each): each for each in moves.at_hand(self.game, doer)}
        self._originals |= {label: each for label, each in listed.items() if not each.id}
        return listed.get(wanted)

    def make(self, move: Move, doer: Thing, targets: Sequence[Thing]) -> bool:
        return self.refusal(move, doer, targets) is None

    def refusal(
        self, move: Move, doer: Thing, targets: Sequence[Thing], told: Direction | None = None
    ) -> str | None:
        """Make a move, or else say why it cannot be made."""
        game = self.game
        tool = self._tool(doer, move.tool) if move.tool else None
        if move.tool and not tool:
            return "It is not at hand."
        mark, game.direction = game.begin(), told
        try:
            return moves.attempt(game, move, doer, tool, targets)
        except (Refusal, RecursionError):
            game.rollback(mark)
            game.interrupted()
            return "It never ends."
