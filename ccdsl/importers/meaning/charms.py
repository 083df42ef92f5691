"""Sentences about a creature that has been charmed."""

from __future__ import annotations

from ccdsl.importers.meaning.afflictions import period
from ccdsl.importers.meaning.effects import Effect
from ccdsl.importers.phrasing import Phrase


def charm(effect: Effect, phrase: Phrase) -> bool:
    match phrase.kind:
        case "attitude":
            steps = effect.holder_of(effect.gift("Charmed"), effect.steps)
            if (told := 'say "Play it as written: {this.text}" secretly') not in steps:
                steps.append(told)
        case "saves_if_harmed":
            save, name = effect.failed(), effect.gift("Charmed").name
            test = f"target.suffers({name}, me)"
            test += " and source != none and source.side == me.side" * phrase.has("by_friends")
            effect.rules += [
                f"on damage to anyone when {test}:",
                f"  if target passes save {save.ability} against {save.dc}: "
                "release target from Charmed",
            ]
        case "lasts_unless":
            ends = [f"for {period(phrase)}", "until die me", "until dismiss by me"]
            effect.gift("Charmed").ends += ends
        case "one_thrall" if phrase.get("CONDITION") == "charmed":
            effect.filters.append(f"count me.thralls < {phrase.get('NUMBER')}")
        case "last_thrall" if (limit := "count me.thralls < 1") in effect.filters:
            effect.filters.remove(limit)
            steps = effect.holder_of(effect.gift("Charmed"), effect.steps)
            steps.insert(0, "for each thrall in me.thralls: release thrall from Charmed")
        case "thralls" if phrase.get("CONDITION") == "charmed":
            for quota in phrase.all("quota"):
                kind = quota.get("KIND")
                room = f"me.thralls_of({kind}) < {quota.get('NUMBER')}"
                effect.filters.append(f"(it.type != {kind} or {room})")
        case _:
            return False
    return True
