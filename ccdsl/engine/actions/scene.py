"""Things that belong to the scene, which the world holds as a creature holds its own.

They come and go without the `give` and `take` events, whose rules expect a creature.
"""

from __future__ import annotations

from ccdsl.engine.game import Game
from ccdsl.engine.registry import Effect, operation
from ccdsl.engine.state import ending, holdings, writes
from ccdsl.engine.things import Duration, Thing
from ccdsl.engine.time import timers
from ccdsl.errors import refusal
from ccdsl.model.ruleset import SCENERY


@operation(Effect.READS)
def scene(game: Game) -> Thing:
    return game.world


@operation(Effect.ALL)
def give_to_scene(
    game: Game, model: Thing, giver: Thing | None, lasting: tuple[Duration, ...] | None
) -> None:
    thing = holdings.gift(game, model, game.world, giver)
    game.spend_steps(len(game.scenery()) // 10 + 1)
    game.write(game.world, SCENERY, (*game.scenery(), thing))
    game.set_live(thing, True)
    game.record("scenery", thing=thing)
    writes.admit(game, thing)
    if None in game.unreviewed:
        writes.review_all(game)
    if lasting:
        timers.expire_later(game, thing, None, lasting)


@operation(Effect.ALL)
def take_from_scene(game: Game, wanted: Thing, asked: bool) -> None:
    if held := holdings.find_held(game, game.world, wanted):
        ending.end(game, held, asked)
    elif asked:
        hint = "`show scene` lists what it has."
        raise refusal(f"The scene has no {holdings.described(wanted)}.", hint)
