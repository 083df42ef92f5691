"""What a creature does to itself, or with its other actions."""

from __future__ import annotations

from ccdsl.importers.meaning.afflictions import period, roll_rules
from ccdsl.importers.meaning.consequences import aim_at
from ccdsl.importers.meaning.net_effect import Effect
from ccdsl.importers.meaning.steps import Gift, NotUnderstood, dice, typed_dice
from ccdsl.importers.pack_text import quoted, spelled
from ccdsl.importers.phrasing import Phrase


def own_effect(effect: Effect, phrase: Phrase) -> bool:
    match phrase.kind:
        case "strikes" if not (
            effect.is_attack or effect.steps or "strikes" in effect.fields
        ) and phrase.get("NUMBER") in ("", "1"):
            aim_at(effect, phrase)
            effect.fields["strikes"] = spelled(phrase.get("OWN"))
        case "strikes_again" if "strikes" in effect.fields:
            effect.steps.append(f"attack target with {spelled(phrase.get('OWN'))}")
        case "flurry":
            attack = f"attack target with {spelled(phrase.get('OWN'))}"
            effect.steps += [
                f"repeat {dice(phrase.get('DICE'))} times:",
                f"  if not target.dead: {attack}",
            ]
        case "checks_skill":
            effect.own_steps.append(f"check {phrase.get('SKILL')} by me")
        case "moves":
            how = f"teleports up to {feet}" if (feet := phrase.get("DISTANCE")) else "may move"
            effect.own_steps.append(f'say "{{me}} {how.rstrip(".")}."')
        case "mends":
            effect.own_steps.append(f"heal {dice(phrase.get('DICE', 'NUMBER'))} to me")
        case "vanishes" if phrase.get("CONDITION") == "invisible":
            ends = "until attack by me" + " until cast by me" * phrase.has("or_casts")
            for use in phrase.all("or_uses"):
                if not use.has("OWN"):
                    raise NotUnderstood
                ends += f" until effect by me with {spelled(use.get('OWN'))}"
            for limit in phrase.all("time_limit"):
                ends += f" for {period(limit)}"
            effect.own_steps += [
                "take Concentrating from me",
                f"give Concentrating to me {ends}",
                "give Invisible to me while me has Concentrating",
            ]
        case "thorns":
            harm = typed_dice(*phrase.all("harm"))
            effect.rules.append(
                f"on hit me when attack.melee and attack.near: damage {harm} to attacker by me"
            )
        case "parries":
            guard = phrase.get("NUMBER")
            test = f"passed and not critical and total < me.ac + {guard}"
            effect.rules += [
                f"on aim me when {test} and attack.melee and me.can_spend(reaction):",
                '  may parry "Parry?" default yes:',
                "    spend reaction by me",
                f"    attack.bonus -= {guard}",
                f"    total -= {guard}",
                "    passed = no",
            ]
        case "parry_terms" if effect.rules:
            pass
        case "strikes_too" if effect.own_steps and phrase.get("NUMBER") == "1":
            effect.steps.append(f"attack target with {spelled(phrase.get('OWN'))}")
        case "quickens":
            _quicken(effect, phrase)
        case _:
            return False
    return True


def _quicken(effect: Effect, phrase: Phrase) -> None:
    rules = []
    for part in phrase.parts:
        if part.kind == "warded":
            rules.append(f"modify me: ac += {int(part.get('BONUS').replace(' ', ''))}")
        elif part.kind == "favoured_on":
            rules += roll_rules(part, "advantage")
        elif part.kind == "bonus_attack":
            test = f"tool.name == {quoted(part.get('OWN'))} and cost == action"
            rules.append(
                f"modify attack by me when {test} and not me.can_spend(action): cost = bonus_action"
            )
    edge = "start" if phrase.parts[0].has("turn_start") else "end"
    effect.gifts.append(Gift(effect.title, rules=rules, kind="condition"))
    effect.own_steps.append(f"give {spelled(effect.title)} to me until {edge} of my next turn")
