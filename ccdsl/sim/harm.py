"""Who or what caused the falls in creatures' `health`, from the list that the engine keeps."""

from collections import defaultdict

from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing

Cause = tuple[str | None, str | None]  # The names of who did it, and with what.


def harm_by_cause(game: Game) -> dict[Cause, int]:
    by_things: dict[tuple[Thing | None, Thing | None], int] = defaultdict(int)
    for _, by, means, fall in game.harm:
        by_things[by, means] += fall
    totals: dict[Cause, int] = defaultdict(int)
    for (by, means), fall in by_things.items():
        totals[by.name if by else None, means.name if means else None] += fall
    return totals
