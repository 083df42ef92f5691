"""State that `resets on` an event, or `resets at` the start or end of its holder's turn.

All of it is worked out again, used or not, since its starting value may have grown meanwhile.
"""

from __future__ import annotations

from functools import partial

from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import resets, writes
from ccdsl.engine.things import Event, Thing


def reset_holdings(game: Game, holder: Thing, occasion: str) -> None:
    family = holder.known_family or holder.family()
    for field, place in family.layout.resetting.get(occasion, ()):
        thing = family[place]
        value = game.functions[field.function](thing) if field.function else field.constant
        if value is not thing.data[field.key]:
            game.run_hooks([(partial(writes.assign, game), thing)], field.key, value)


@operation(Effect.ALL)
def reset_on(game: Game, name: str, event: Event) -> None:
    for holder in (*(resets.happened_to(game, name, event) or game.creatures()), game.world):
        reset_holdings(game, holder, name)
    for slot, shared in game.ruleset.shared.items():
        if name in shared.resets_on:
            game.erase(game.world, slot)
