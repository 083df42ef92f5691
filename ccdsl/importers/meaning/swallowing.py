"""Sentences about a creature that has been swallowed."""

from __future__ import annotations

from ccdsl.importers.meaning.effects import Effect
from ccdsl.importers.meaning.steps import (
    Gift,
    NotUnderstood,
    typed_dice,
)
from ccdsl.importers.pack_text import spelled
from ccdsl.importers.phrasing import Phrase


def swallowing(effect: Effect, phrase: Phrase) -> bool:
    gift = next((each for each in effect.gifts if each.name == "Swallowed"), None)
    match phrase.kind:
        case "gulps" if "strikes" in effect.fields:
            effect.give(Gift("Swallowed"), effect.steps)
        case "inside" if gift and phrase.values("CONDITION")[-2:] == ["blinded", "restrained"]:
            (recurring,) = phrase.all("recurring")
            if not (recurring.has("theirs") and recurring.has("turn_start")):
                raise NotUnderstood
            gift.settings["digestion"] = typed_dice(*recurring.all("harm"))
        case "one_inside" if gift:
            effect.filters.append(f"count me.meals < {phrase.get('NUMBER')}")
        case "one_inside" if effect.main().rules is not None:
            inside = f"creatures where it.suffers({spelled(effect.main().name)}, me)"
            effect.rules.append(
                f"forbid activate when count ({inside}) >= {phrase.get('NUMBER')}: "
                '"{me} has no room for another"'
            )
        case "disgorges" if gift and phrase.get("ABILITY") == "constitution":
            gift.settings |= dict(zip(("retch_at", "dc"), phrase.values("NUMBER"), strict=True))
        case "corpse" if gift:
            pass
        case _:
            return False
    return True
