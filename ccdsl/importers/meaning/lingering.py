"""Sentences about harm that lingers: diseases, wounds, lost scores and ruined armour."""

from __future__ import annotations

from ccdsl.importers.meaning.afflictions import period, withering
from ccdsl.importers.meaning.effects import Effect
from ccdsl.importers.meaning.steps import Branch, dice
from ccdsl.importers.phrasing import Phrase


def fester(effect: Effect, phrase: Phrase) -> bool:
    match phrase.kind:
        case "worsens":
            disease, save = effect.gift("disease"), effect.failed()
            loss = withering(phrase, disease)
            disease.rules = [
                *(disease.rules or []),
                f"at every {period(phrase)}:",
                f"  if me fails save {save.ability} against {save.dc}: {loss}",
            ]
        case "shakes_off" if (rules := effect.gift("disease").rules) and rules[-1][:4] == "  if":
            rules.append("  else: end this")
        case "until_healthy":
            effect.gift("disease")
        case "deepens":
            effect.gift("Bleeding")
            wounded = "target.suffers(Bleeding, me)"
            deepen = f"deepen target with {dice(phrase.get('DICE'))}"
            effect.steps = [
                f"let was_wounded = {wounded}",
                Branch("was_wounded", [deepen]),
                Branch("not was_wounded", effect.steps),
            ]
        case "stanched":
            effect.gift("Bleeding").settings["dc"] = phrase.get("NUMBER")
        case "closes":
            effect.gift("Bleeding").settings["closes"] = "yes"
        case "armour_gone" if phrase.get("NUMBER") == "10" and "corrode" in str(effect.steps):
            pass
        case "dies_sapped" | "until_napped" if phrase.get("NUMBER") in ("", "0"):
            effect.gift("Sapped")
        case _:
            return False
    return True
