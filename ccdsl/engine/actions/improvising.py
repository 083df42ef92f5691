"""Handing a turn to the default tactics, which whoever runs the game supplies."""

from __future__ import annotations

from ccdsl.engine.bookkeeping import Key
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.things import Thing
from ccdsl.errors import mistake

_IMPROVISING = Key("@improvising", False)  # On the world, and never there when a command ends.


def mark(game: Game, is_improvising: bool) -> None:
    if is_improvising:
        game.put(game.world, _IMPROVISING, True)
    else:
        game.unset(game.world, _IMPROVISING)


@operation(Effect.READS)
def improvising(game: Game) -> bool:
    """Tell whether the action under way is itself the one that was chosen."""
    return game.depth == 1 and _IMPROVISING.key in game.world.data


@operation(Effect.ALL)
def improvise(game: Game, creature: Thing, most: int | None) -> None:
    if game.improviser is None:
        raise mistake("The default tactics cannot be played here.", "`sim` estimates a fight.")
    mark(game, True)
    try:
        game.improviser(creature, most)
    finally:
        mark(game, False)
    game.settled = len(game.journal)
