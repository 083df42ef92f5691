"""What the players may know of each thing."""

from __future__ import annotations

import re
from functools import cached_property

from ccdsl.engine.actions.secrecy import is_secret
from ccdsl.engine.bookkeeping import GIVER
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.model.types import CONDITION_KIND

PLAYERS_SIDES = ("heroes", "players")


class Audience:
    """Answers for the game as it stands, so make a new one after the game has changed."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def sees(self, thing: Thing) -> bool:
        return not is_secret(self.game, thing)

    def knows_figures(self, thing: Thing | None) -> bool:
        """They know those of their side and what it holds, and what the rules print of things."""
        if thing is None or not self.sees(thing) or thing.is_in_scene:
            return False
        giver = GIVER.of(thing) if CONDITION_KIND in thing.shape.ancestry else None
        if giver and giver.me and not _is_theirs(giver.me):
            return False  # Its figures may be the giver's, such as how hard it is to shake off.
        return _is_theirs(thing.me) if thing.me else not thing.shape.is_creature

    def notices(self, thing: Thing) -> bool:
        """Of what others hold, they notice only conditions."""
        is_plain = thing.me in (None, thing) or CONDITION_KIND in thing.shape.ancestry
        return self.sees(thing) and (is_plain or self.knows_figures(thing.me))

    def may_read(self, text: str) -> bool:
        """Tell whether text is free of the names of secrets."""
        return not (self._secret_names and self._secret_names.search(text))

    @cached_property
    def _secret_names(self) -> re.Pattern[str] | None:
        game = self.game
        things = [each for one in (game.world, *game.creatures()) for each in one.family()]
        shapes = (shape for shape in game.ruleset.shapes.values() if not shape.is_kind)
        names = {shape.name for shape in shapes if is_secret(game, shape)}
        names |= {each.name for each in things if not self.sees(each)}
        names -= {each.name for each in things if self.sees(each)}
        either = "|".join(map(re.escape, names))
        return re.compile(rf"(?<!\w)(?:{either})(?!\w)") if names else None


def _is_theirs(creature: Thing) -> bool:
    return creature.data.get("side") in PLAYERS_SIDES
