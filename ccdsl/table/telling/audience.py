"""What the players may know of each thing."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from ccdsl.engine.actions.secrecy import is_secret, players_side
from ccdsl.engine.bookkeeping import GIVER
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
from ccdsl.model.ruleset import Shape
from ccdsl.model.types import CONDITION_KIND

_NO_SIDE = "neutral"  # The prelude's default, which a foe may have just as well as a player.


class Audience:
    """Answers for the game as it stands, so make a new one after the game has changed."""

    def __init__(self, game: Game) -> None:
        self.game, side = game, players_side(game)
        self.side = None if side == _NO_SIDE else side

    def sees(self, thing: Thing) -> bool:
        return not is_secret(self.game, thing)

    def knows_figures(self, thing: Thing | None) -> bool:
        """They know those of their side and what it holds, and what the rules print of things."""
        if thing is None or not self.sees(thing) or thing.is_in_scene:
            return False
        giver = GIVER.of(thing) if CONDITION_KIND in thing.shape.ancestry else None
        if giver and giver.me and not self._is_theirs(giver.me):
            return False  # Its figures may be the giver's, such as how hard it is to shake off.
        return self._is_theirs(thing.me) if thing.me else not thing.shape.is_creature

    def notices(self, thing: Thing) -> bool:
        """Of what others hold, they notice only conditions."""
        is_plain = thing.me in (None, thing) or CONDITION_KIND in thing.shape.ancestry
        return self.sees(thing) and (is_plain or self.knows_figures(thing.me))

    def may_read(self, text: str) -> bool:
        """Tell whether text is free of the names of secrets."""
        # Only the names in the text are looked into, as a big game has thousands of others.
        found = sorted(filter(text.__contains__, self._bearers), key=len, reverse=True)
        secret = set(filter(self._is_secret_name, found))
        either = "|".join(map(re.escape, found))
        return not secret or secret.isdisjoint(re.findall(rf"(?<!\w)(?:{either})(?!\w)", text))

    def _is_secret_name(self, name: str) -> bool:
        """A name is no secret while the players can see anything in play that bears it."""
        bearers = self._bearers[name]
        if in_play := [each for each in bearers if isinstance(each, Thing)]:
            return not any(map(self.sees, in_play))
        return any(is_secret(self.game, shape) for shape in bearers)

    @cached_property
    def _bearers(self) -> dict[str, list[Thing | Shape]]:
        """The things in play and the declarations, by name."""
        game = self.game
        bearers: defaultdict[str, list[Thing | Shape]] = defaultdict(list)
        for shape in game.ruleset.shapes.values():
            if not shape.is_kind:
                bearers[shape.name].append(shape)
        for one in (game.world, *game.creatures()):
            for thing in one.family():
                bearers[thing.name].append(thing)
        bearers.pop("", None)
        return bearers

    def _is_theirs(self, creature: Thing) -> bool:
        return self.side is not None and creature.data.get("side") == self.side
