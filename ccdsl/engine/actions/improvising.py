"""Handing a turn to the default tactics, which whoever runs the game supplies."""

from __future__ import annotations

from ccdsl.engine.bookkeeping import Key
from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.things import Thing
from ccdsl.errors import mistake

IMPROVISING = Key("@improvising", False)  # On the world, and never there when a command ends.


@operation(Effect.READS)
def improvising(game: Game) -> bool:
    """Tell whether the action under way is itself the one that was chosen."""
    return game.depth == 1 and IMPROVISING.key in game.world.data


@operation(Effect.ALL)
def improvise(game: Game, creature: Thing, most: int | None) -> None:
    if game.improviser is None:
        raise mistake("The default tactics cannot be played here.", "`sim` estimates a fight.")
    game.world.data[IMPROVISING.key] = True  # It needs no journal, as it is always taken off again.
    try:
        game.improviser(creature, most)
    finally:
        game.world.data.pop(IMPROVISING.key, None)
    game.settled = len(game.journal)
