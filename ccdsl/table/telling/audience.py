"""What the players may know of each thing."""

from __future__ import annotations

import re
from functools import cached_property

from ccdsl.engine.actions.secrecy import is_secret, players_side
from ccdsl.engine.bookkeeping import GIVER
from ccdsl.engine.game import Game
from ccdsl.engine.things import Thing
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
        pattern, secret = self._names
        return not secret or secret.isdisjoint(pattern.findall(text))

    @cached_property
    def _names(self) -> tuple[re.Pattern[str], set[str]]:
        """Return a pattern that finds whole names, the longest first, and which are secret."""
        game = self.game
        things = [each for one in (game.world, *game.creatures()) for each in one.family()]
        shapes = (shape for shape in game.ruleset.shapes.values() if not shape.is_kind)
        names = {shape.name for shape in shapes if is_secret(game, shape)}
        names |= {each.name for each in things if not self.sees(each)}
        known = {each.name for each in things if names and each.name and self.sees(each)}
        either = "|".join(map(re.escape, sorted(names | known, key=len, reverse=True)))
        return re.compile(rf"(?<!\w)(?:{either})(?!\w)"), names - known

    def _is_theirs(self, creature: Thing) -> bool:
        return self.side is not None and creature.data.get("side") == self.side
