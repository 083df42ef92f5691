"""Summing up a fight as it ends."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ccdsl.engine.bookkeeping import OUT_AT_START, ROUND
from ccdsl.engine.game import Game
from ccdsl.engine.state import fields
from ccdsl.names import counted, listing
from ccdsl.text_layout import Line

XP_OFFERED = "xp_offered"  # The prelude declares it.


def facts(game: Game) -> dict[str, object]:
    """Those who were out before the fight began did not fall in it."""
    earlier = OUT_AT_START.of(game.world)
    with fields.unexplained(game):
        fallen = [
            one for one in game.creatures() if one not in earlier and fields.is_out(game, one)
        ]
        worth = [fields.member_or_fallback(game, one, XP_OFFERED) for one in fallen]
    return {
        "rounds": ROUND.of(game.world),
        "fallen": tuple(fallen),
        "experience": sum(each for each in worth if isinstance(each, int)),
    }


def lines(summary: Mapping[str, Any]) -> list[Line]:
    names = [one.name for one in summary["fallen"]]
    fallen = f"Fallen: {listing(names, 'and', most=len(names))}" if names else "Nobody fell"
    text = f"It took {counted(summary['rounds'], 'round')}. {fallen}."
    if summary["experience"]:
        text += f" Experience on offer: {summary['experience']}."
    return [Line(text)]
