"""Swapping a game's functions for ones compiled for just its line-up, when that pays.

The result of a command is the same either way, so the choice may depend on the clock.
"""

from collections.abc import Set
from functools import lru_cache

import attrs

from ccdsl import cache
from ccdsl.compile.compiler import compile_for_fights
from ccdsl.compile.program import Session, cache_key, checked
from ccdsl.compile.units import LineUp, Unit, is_on, skipped_passes
from ccdsl.engine.bookkeeping import STANDING, TACTICS
from ccdsl.engine.game import Game
from ccdsl.engine.state import schedule
from ccdsl.packs.loading import Sources

Build = tuple[Unit, frozenset[str]]  # The functions, and the shapes that they allow for.

# How long fights must take for specialising to pay, by the length of the packs' text.
_SECONDS_A_LETTER = 6e-6
_FOR_DEFAULT_TACTICS = 10  # Those can reach most rules, so it costs more and saves less.


def line_up_of(game: Game, set_up: Set[str] | None) -> LineUp | None:
    """Return none if a timer or tactics were typed at the table, as the packs lack their code."""
    ruleset, world = game.ruleset, game.world.data
    blocks = {timer.deferred[0] for _, timer in schedule.pending(game) if timer.deferred}
    if not blocks <= ruleset.blocks.keys() or any(map(TACTICS.is_set, game.creatures())):
        return None
    options = (
        (option.slot, world.get(option.slot, option.constant))
        for option in ruleset.options.values()
        if option.slot in world or not option.function
    )
    return LineUp(
        tuple(sorted({*_shapes_in(game), *game.originals})),
        tuple(sorted(ruleset.blocks[block] for block in blocks)),
        tuple((slot, value) for slot, value in options if type(value) in (bool, int, str)),
        set_up is not None or bool(schedule.pending(game)) or STANDING.is_set(game.world),
        tuple(sorted(set_up or ())),
    )


def _shapes_in(game: Game) -> set[str]:
    listed = (thing.shape for things in game.catalogs.values() for thing in things)
    return {shape.id for shape in (*game.shapes_seen, *listed)}


class Specialisation:
    """Create it with the game as each of the runs to come will find it.

    It specialises once the runs promise to repay that, or at once from the cache. If they then
    bring in something unforeseen, it goes back to the general functions until those have earned it.
    """

    def __init__(
        self, session: Session, set_up: Set[str] | None, options_vary: bool, improvises: bool
    ) -> None:
        """`set_up` has the names in the commands that come before each run, if there are any."""
        self._session, self._sources = session, session.program.sources
        is_off = session.program.variant != "sampled" or not is_on("line-up")
        self._line_up = None if is_off else line_up_of(session.game, set_up)
        if self._line_up and options_vary:
            self._line_up = attrs.evolve(self._line_up, options=())
        self._shapes: frozenset[str] | None = None
        self._is_sound = True
        letters = sum(len(file.source.text) for file in self._sources.files)
        self._cost = self._unearned = (
            _SECONDS_A_LETTER * letters * (_FOR_DEFAULT_TACTICS if improvises else 1)
        )
        self._batches, self._was_abandoned = 0, False
        if self._line_up:
            self._adopt_if_stored()
        self._specialise_if_earned()

    @property
    def is_in_use(self) -> bool:
        return self._shapes is not None

    def check_start(self) -> None:
        """Call this after each set-up that can vary, since one may set a timer."""
        if assumed := self._line_up:
            now = line_up_of(self._session.game, None)
            if not (now and set(now.timers) <= set(assumed.timers)):
                self._line_up = None
                self._abandon()

    def accept(self, seconds: float, more: float = 0) -> bool:
        """Count a batch of runs, with `more` like it to come. Return false if it must be rerun."""
        if self._shapes is not None and not self._shapes >= _shapes_in(self._session.game):
            self._abandon()
        is_sound, self._is_sound = self._is_sound, True
        self._unearned -= seconds
        self._batches += 1
        is_typical = self._batches > 1 and not self._was_abandoned  # The first fills the caches.
        self._specialise_if_earned(seconds * more * is_typical)
        return is_sound

    def _specialise_if_earned(self, seconds_ahead: float = 0) -> None:
        """Of workers that earn it together, one builds it while the others go on fighting."""
        if self._unearned < seconds_ahead and self._line_up and not self.is_in_use:
            is_cached = not any(file.typed for file in self._sources.files)
            with cache.claim("line-ups", self._key()) as is_mine:
                if not self._adopt_if_stored() and (is_mine or not is_cached):
                    self._specialise(self._line_up, is_cached)

    def _adopt_if_stored(self) -> bool:
        if stored := cache.load("line-ups", self._key()):
            build: Build = cache.unpickled(stored)
            if build[1] >= _shapes_in(self._session.game):
                self._adopt(build)
        return self.is_in_use

    def _specialise(self, line_up: LineUp, is_cached: bool) -> None:
        shapes = {*line_up.shapes, *_shapes_in(self._session.game)}
        grown = attrs.evolve(line_up, shapes=tuple(sorted(shapes)))
        build = _build(self._sources, grown, skipped_passes())
        if is_cached and not checked(self._sources).excused:
            cache.store("line-ups", self._key(), cache.pickled(build, interning=True))
        self._adopt(build)

    def _key(self) -> str:
        return cache_key(self._sources, self._line_up)

    def _adopt(self, build: Build) -> None:
        unit, self._shapes = build
        self._session.relink(unit)

    def _abandon(self) -> None:
        if self.is_in_use:
            self._shapes, self._is_sound, self._unearned = None, False, self._cost
            self._was_abandoned = True
            self._session.relink(None)


@lru_cache(maxsize=8)
def _build(sources: Sources, line_up: LineUp, skipped: frozenset[str]) -> Build:
    packs = checked(sources)
    return compile_for_fights(packs.functions, packs.ruleset, line_up)
