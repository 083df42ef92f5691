"""What the sentences of one action, trait or spell add up to.

Each sentence is applied to a copy of the `Effect` so far, so one that turns out to have no meaning
leaves nothing behind. Whatever follows such a sentence may depend on it, and is left to the GM too.
"""

from __future__ import annotations

import copy
import re

import attrs

from ccdsl.importers.pack_text import listed, spelled
from ccdsl.importers.phrasing import Phrase, Speaker, sentences
from ccdsl.importers.records import CONDITIONS, CREATURE_TYPES
from ccdsl.importers.writing.steps import (
    Branch,
    Gift,
    NotUnderstood,
    Save,
    Step,
    dice,
    tests,
    typed_dice,
)

# An opening sentence with none of these only describes, as in "It exhales fire in a cone."
_RULE_WORDS = re.compile(
    r"(?i)\dd\d|\b(DC|AC|if|when\w*|while|until|unless|provided|must|can't|only|damage|hit points?"
    r"|saving|(dis)?advantage|bonus|speed|turns?|lasts?|minutes?|hours?|attacks?|obscured|terrain"
    r"|two|three|four|five|six"
    rf"|duration|pushed|{'|'.join(CONDITIONS)}|(?<!the )(?:{'|'.join(CREATURE_TYPES)})s?)\b"
)
_BURDENS = {
    "no_healing": ['forbid heal to me: "{me} cannot regain hit points"'],
    "no_reactions": ['forbid spend reaction by me: "{me} cannot take reactions"'],
    "half_speed": ["modify me: speed /= 2"],
    "one_attack": [
        "modify me last: attacks = 1",
        'forbid multiattack by me: "{me} can make only one attack"',
    ],
    "one_action": [
        "on spend action by me when round > 0: me.bonus_actions = 0",
        "on spend bonus_action by me when round > 0: me.actions = 0",
    ],
}
_CIRCUMSTANCES = {
    "at_range": "not attack.melee",
    "bloodied": "me.hp * 2 <= me.max_hp",
    "had_advantage": "attack.advantage and not attack.disadvantage",
}
_UNTIL_WOKEN = ("until damage to target", "until wake target")
_ROLLS = {"attacks": "attack", "checks": "check", "saves": "save"}
# These cannot depend on the sentence before, so they are played even if that one is not.
_INDEPENDENT = (
    "repeat_save",
    "inured",
    "until_rested",
    "dies_at_zero",
    "of_objects",
    "hit",
    "upcast",
)


@attrs.define
class Effect:
    title: str  # What a condition of its own would be called.
    fields: dict[str, str] = attrs.Factory(dict)
    rules: list[str] = attrs.Factory(list)
    steps: list[Step] = attrs.Factory(list)  # What happens to each target.
    own_steps: list[Step] = attrs.Factory(list)  # What happens once, to the user.
    filters: list[str] = attrs.Factory(list)  # Tests of `it`, for who can be affected.
    gifts: list[Gift] = attrs.Factory(list)
    save: Save | None = None
    is_attack: bool = False
    is_second_save: bool = False
    unread: list[str] = attrs.Factory(list)

    @property
    def is_empty(self) -> bool:
        acts = self.is_attack or self.fields.keys() & {"healing", "strikes"}
        return not (acts or self.steps or self.own_steps)

    def apply(self, phrase: Phrase) -> None:
        match phrase.kind:
            case "attack_roll":
                self._attack_roll(phrase)
            case "hit":
                self._hit(phrase)
            case "casts_spell":
                self._spell_attack(phrase)
            case "targeting":
                self._aim_at(phrase)
                self.filters += ["it in me.captives"] * phrase.has("captives")
                if phrase.has("hands_free"):
                    self.rules.append(
                        'forbid activate when count me.captives > 0: "{me} is grappling"'
                    )
            case "throw_2024":
                self._aim_at(phrase)
                self._saving(phrase, self.steps)
            case "statement":
                self._statement(phrase, self.steps)
            case "failure" if self.is_second_save:
                self._second_failure(phrase)
            case "failure":
                save = self._failed()
                save.damage += typed_dice(*phrase.all("harm"))
                self._effects(phrase, save.steps)
                save.half = phrase.has("halves")
            case "success" if self._failed().damage:
                self._failed().half = True
            case "meanwhile":
                self._meanwhile(phrase)
            case "badly":
                save = self._failed()
                save.is_named = True
                if not save.dc.isdigit():
                    raise NotUnderstood
                low = [int(each.get("NUMBER")) for each in phrase.all("low")]
                most = low[0] if low else int(save.dc) - int(phrase.get("NUMBER"))
                worse = Branch(f"attempt.total <= {most}")
                save.steps.append(worse)
                self._effects(phrase, worse.steps)
            case _:
                self._amend(phrase)

    def _amend(self, phrase: Phrase) -> None:
        match phrase.kind:
            case "repeat_save":
                save = self._failed()
                self._main().settings |= {"save": save.ability, "dc": save.dc}
            case "lasts":
                self._main().ends += self._ends(phrase)
            case "wakes" if self.gifts:
                self.gifts[-1].ends += _UNTIL_WOKEN
            case "rouses" if self.gifts:
                self.gifts[-1].ends.append("until wake target")
            case "purifies" if "healing" in self.fields:
                self.steps.append("purge target against [Poisoned]")
            case "grapples_instead" if self.is_attack and not self.steps:
                self.rules += ["before hit:", "  offer grapple: harm = 0"]
                self.steps.append(branch := Branch("chose grapple"))
                self._give(
                    Gift("Grappled", {"escape_dc": phrase.parts[-1].get("NUMBER")}), branch.steps
                )
            case "inured" if not self.is_attack and self.save:
                inured = "Inured(by_whom: me, source_name: this.name)"
                events = "affect, withstand" if phrase.has("or_over") else "withstand"
                span = f"{phrase.get('NUMBER')} {phrase.get('UNIT')}s"
                self.filters.append(f"not it has {inured}")
                self.rules += [f"on {events}:", f"  give {inured} to target for {span}"]
            case "grips" if self._main().name == "Grappled":
                self._limit_grip(phrase.get("NUMBER"))
            case "second_save" if self._main().name == "Restrained":
                self.is_second_save = True
            case "second_failure" if self.is_second_save or "save" in self._main().settings:
                pass
            case "breaks_free" if phrase.get("ABILITY") == "strength":
                self._main().settings["escape_dc"] = phrase.get("NUMBER")
            case "doused" if self._main().rules == []:
                self._burden(phrase, self.steps)
                self._main().ends.append("until douse target")
            case "knocked_out" if self.save and self.save.damage:
                first, second, _ = (name.title() for name in phrase.values("CONDITION"))
                gifts = [Gift(first, ends=self._ends(phrase))]
                gifts.append(Gift(second, ends=[f"while target has {first}"]))
                self.steps.insert(0, "let was_up = target.hp > 0")
                self.steps.append(
                    Branch("was_up and target has Dying", ["stabilise target", *gifts])
                )
            case "until_cured" if self._main().name == "Drained":
                self._main().name = "Withered"
            case "until_cured" if not self._main().ends:
                pass
            case "dies_at_zero" if self._main().kind == "curse":
                pass
            case "until_rested" | "dies_at_zero" if self._main().name in ("Drained", "Withered"):
                pass
            case "upcast" if "level" in self.fields and self._has_one_roll():
                self.fields["upcast"] = dice(phrase.get("DICE"))
            case "of_objects":
                pass
            case _:
                self._swallowing(phrase)

    def _swallowing(self, phrase: Phrase) -> None:
        gift = next((each for each in self.gifts if each.name == "Swallowed"), None)
        match phrase.kind:
            case "gulps" if "strikes" in self.fields:
                self._give(Gift("Swallowed"), self.steps)
            case "inside" if gift and phrase.values("CONDITION")[-2:] == ["blinded", "restrained"]:
                (recurring,) = phrase.all("recurring")
                if not (recurring.has("theirs") and recurring.has("turn_start")):
                    raise NotUnderstood
                gift.settings["digestion"] = typed_dice(*recurring.all("harm"))
            case "one_inside" if gift:
                self.filters.append(f"count me.meals < {phrase.get('NUMBER')}")
            case "disgorges" if gift and phrase.get("ABILITY") == "constitution":
                gift.settings |= dict(zip(("retch_at", "dc"), phrase.values("NUMBER"), strict=True))
            case "corpse" if gift:
                pass
            case _:
                self._own_effect(phrase)

    def _own_effect(self, phrase: Phrase) -> None:
        match phrase.kind:
            case "strikes" if not (
                self.is_attack or self.steps or "strikes" in self.fields
            ) and phrase.get("NUMBER") in ("", "1"):
                self._aim_at(phrase)
                self.fields["strikes"] = spelled(phrase.get("OWN"))
            case "strikes_again" if "strikes" in self.fields:
                self.steps.append(f"attack target with {spelled(phrase.get('OWN'))}")
            case "flurry":
                attack = f"attack target with {spelled(phrase.get('OWN'))}"
                self.steps += [
                    f"repeat {dice(phrase.get('DICE'))} times:",
                    f"  if not target.dead: {attack}",
                ]
            case "checks_skill":
                self.own_steps.append(f"check {phrase.get('SKILL')} by me")
            case "moves":
                how = f"teleports up to {feet}" if (feet := phrase.get("DISTANCE")) else "may move"
                self.own_steps.append(f'say "{{me}} {how.rstrip(".")}."')
            case "mends":
                self.own_steps.append(f"heal {dice(phrase.get('DICE', 'NUMBER'))} to me")
            case "vanishes" if phrase.get("CONDITION") == "invisible":
                ends = "until attack by me" + " until cast by me" * phrase.has("or_casts")
                for use in phrase.all("or_uses"):
                    if not use.has("OWN"):
                        raise NotUnderstood
                    ends += f" until effect by me with {spelled(use.get('OWN'))}"
                for limit in phrase.all("time_limit"):
                    ends += f" for {limit.get('NUMBER')} {limit.get('UNIT')}s"
                self.own_steps += [
                    "take Concentrating from me",
                    f"give Concentrating to me {ends}",
                    "give Invisible to me while me has Concentrating",
                ]
            case "thorns":
                harm = typed_dice(*phrase.all("harm"))
                self.rules.append(
                    f"on hit me when attack.melee and attack.near: damage {harm} to attacker by me"
                )
            case "parries":
                test = f"passed and not critical and total < me.ac + {phrase.get('NUMBER')}"
                self.rules += [
                    f"on aim me when {test} and attack.melee and me.can_spend(reaction):",
                    '  may parry "Parry?" default yes:',
                    "    spend reaction by me",
                    "    passed = no",
                ]
            case "parry_terms" if self.rules:
                pass
            case _:
                raise NotUnderstood

    def _attack_roll(self, phrase: Phrase) -> None:
        if not self.is_empty:
            raise NotUnderstood
        self.is_attack = True
        self.fields["to_hit"] = str(int(phrase.get("BONUS").replace(" ", "")))
        if phrase.has("spell_attack"):
            self.fields["magical"] = "yes"
        if phrase.has("ranged"):
            self.fields |= {"properties": "[thrown]"} if phrase.has("melee") else {"ranged": "yes"}
        for better in phrase.all("better_aim"):
            gain = int(better.get("BONUS").replace(" ", "")) - int(self.fields["to_hit"])
            self.rules.append(f"before attack when {self._case(better.parts[-1])}: bonus += {gain}")
        allowed = [" and ".join(tests(whom, "target")) for whom in phrase.all("whom")]
        if states := tests(phrase, "target"):  # Or "one willing creature", which the GM can allow.
            allowed = [*states, self._case(Phrase("", parts=(Phrase("WORD", "willing"),)))]
        if allowed and all(allowed):
            test = " or ".join(allowed)
            self.rules.append(
                f'before attack: require {test} else "{{this}} cannot target {{target}}"'
            )

    def _case(self, phrase: Phrase) -> str:
        """Offer a circumstance that only the GM knows of, and return the test for it."""
        name = phrase.get("WORD") or f"{phrase.get('SIZE')}_form"
        if spelled(name.replace("_", "")).startswith('"'):
            raise NotUnderstood
        if (offer := f"before attack first: offer {name}") not in self.rules:
            self.rules.append(offer)
        return f"chose {name}"

    def _spell_attack(self, phrase: Phrase) -> None:
        if phrase.has("melee", "ranged") and self.is_empty:
            self.is_attack = True
            self.fields |= {"attack_roll": "yes"} | (
                {"ranged": "no"} if phrase.has("melee") else {}
            )
        else:
            self._hit(phrase)
            self._effects(phrase, self.steps)

    def _hit(self, phrase: Phrase) -> None:
        if not self.is_attack or "damage" in self.fields:
            raise NotUnderstood
        added = [each for each in phrase.all("extra") if len(each.parts) == 1]
        always = [each.parts[0] for each in added]
        if phrase.has("harm"):
            self.fields["damage"] = typed_dice(*phrase.all("harm"), *always)
        for each in phrase.all("otherwise", "extra"):
            harm, when = each.parts[0], each.parts[-1]
            if each in added:
                continue
            if each.kind == "otherwise" and when.kind == "two_handed":
                self.fields["versatile"] = typed_dice(harm, *always)
            elif each.kind == "otherwise" and when.kind == "named_case":
                test = self._case(when)
                self.rules.append(
                    f"before hit when {test} first: harm = {typed_dice(harm, *always)}"
                )
            elif not (test := _CIRCUMSTANCES.get(when.kind) or " and ".join(tests(when, "target"))):
                raise NotUnderstood
            elif each.kind == "extra":
                self.rules.append(f"modify hit when {test}: harm += {typed_dice(harm)}")
            else:
                self.rules.append(
                    f"modify hit when {test} first: harm = {typed_dice(harm, *always)}"
                )
        for each in phrase.all("either_type"):
            self.rules += [
                "before hit:",
                f"  choose element from {listed(each.values('TYPE'))}",
                f"  harm += ({dice(each.get('DICE'))})[element]",
            ]
        for statement in phrase.all("statement"):
            self._statement(statement, self.steps)

    def _aim_at(self, phrase: Phrase) -> None:
        for whom in phrase.all("whom"):
            if self.is_attack or self.steps:
                raise NotUnderstood  # These are other creatures than the target so far.
            self.filters += tests(whom, "it")
            if whom.has("several"):
                self.fields["area"] = "yes"

    def _statement(self, phrase: Phrase, into: list[Step]) -> None:
        self._aim_at(phrase)
        required = [test for each in phrase.all("test") for test in tests(each, "target")]
        if required and (self.is_attack or self.steps):
            into.append(branch := Branch(" and ".join(required)))
            into = branch.steps
        else:
            self.filters += [test.replace("target", "it") for test in required]
        for part in phrase.all("saving"):
            self._saving(part, into)
        for part in phrase.all("contest"):
            skill = part.get("ABILITY")
            into.append(lost := Branch(f"target fails contest {skill} against me with {skill}"))
            self._effects(part, lost.steps)
        for part in phrase.all("drain_subject"):
            self._drain(part, into)
        if phrase.has("effects") and self.gifts and self._main().rules is not None and not required:
            self._meanwhile(phrase)  # As in "The cursed target can't regain hit points."
            return
        if phrase.has("effects") and (self.gifts or self.save):
            raise NotUnderstood  # It may or may not hang on the save or condition before it.
        self._effects(phrase, into)

    def _saving(self, phrase: Phrase, into: list[Step]) -> None:
        if not phrase.has("NUMBER") and "level" not in self.fields:
            raise NotUnderstood  # Only a spell has a DC without saying so.
        self.save = save = Save(phrase.get("ABILITY"), phrase.get("NUMBER") or "effect.dc")
        into.append(save)
        if phrase.has("against_magic") and not self.is_attack:
            self.fields["magical"] = "yes"
        for halved in phrase.all("halved"):
            save.damage, save.half = typed_dice(*halved.all("harm")), True
        self._effects(phrase, save.steps)

    def _effects(self, phrase: Phrase, into: list[Step], ends: tuple[str, ...] = ()) -> None:
        for part in (part for effects in phrase.all("effects") for part in effects.parts):
            match part.kind:
                case "afflict":
                    self._afflict(part, into, ends)
                case "burden":
                    self._burden(part, into, ends)
                case "only_one" if self._main().name == "Grappled":
                    self.rules.append(
                        "forbid attack when count me.captives > 0 and target not in me.captives: "
                        '"{me} has hold of someone else"'
                    )
                case "sure_hit":
                    self.rules.append("on aim when target in me.captives: passed = yes")
                case "favoured":
                    self.rules.append("modify attack when target in me.captives: advantage = yes")
                case "WORD" | "CONDITION" | "OWN":
                    pass  # It describes the target, as in "the frightened creature".
                case _ if ends:
                    raise NotUnderstood
                case _:
                    self._instant(part, into)

    def _instant(self, part: Phrase, into: list[Step]) -> None:
        match part.kind:
            case "hurt" if self.save and into is self.save.steps and not self.save.damage:
                self.save.damage = typed_dice(*part.parts)
            case "hurt":
                into.append(f"damage {typed_dice(*part.parts)} to target")
            case "healed" if not (self.is_attack or self.save):
                self.fields["healing"] = dice(part.get("DICE", "NUMBER"))
                bonus = "modify effect: healing += me.spell_mod"
                self.rules += [bonus] * part.has("casting_modifier")
            case "moved":
                way = "pushed" if part.has("pushed") else "pulled"
                into.append(f'say "{{target}} is {way} up to {part.get("DISTANCE").rstrip(".")}."')
            case "drained":
                self._drain(part, into)
            case "cursed":
                name = " ".join(part.values("WORD", "SELF", "OWN")).title()
                name = f"{self.title} ({name or 'Curse'})"
                self._give(Gift(name, ends=self._ends(part), rules=[], kind="curse"), into)
            case "freed":
                into.append("purge target against [Poisoned, Blinded, Deafened] for yes")
            case "drops" if part.get("NUMBER") == "0":
                into.append("target.hp = 0")
            case "dies":
                into.append("die target")
            case "swallowed":
                self._give(Gift("Swallowed"), into)
            case "ignites":
                self._give(Gift(self.title, rules=[]), into)
            case _:
                raise NotUnderstood

    def _drain(self, phrase: Phrase, into: list[Step]) -> None:
        if not self.is_attack:
            raise NotUnderstood
        sort = phrase.get("TYPE")
        if sort:
            self.rules += ["state drawn = 0", f"on damage by me with this: drawn = amount[{sort}]"]
        amount = "drawn" if sort else "dealt"
        self._give(Gift("Drained", {"amount": amount}), into)
        into += [f"heal {amount} to me"] * phrase.has("feeds")

    def _afflict(self, phrase: Phrase, into: list[Step], ends: tuple[str, ...]) -> None:
        own_ends = [*ends, *self._ends(phrase)]
        if required := [test for each in phrase.all("test") for test in tests(each, "target")]:
            into.append(branch := Branch(" and ".join(required)))
            into = branch.steps
        for name in phrase.values("CONDITION"):
            gift = Gift(name.title(), ends=[] if name == "prone" else list(own_ends))
            if name == "grappled":
                for escape in phrase.all("escape"):
                    gift.settings["escape_dc"] = escape.get("NUMBER")
            elif not own_ends and self.gifts and self.gifts[-1].name == "Grappled":
                gift.ends = [] if name == "prone" else ["while target has Grappled"]
            self._give(gift, into)
        for limit in phrase.all("if_free"):
            self._limit_grip(limit.get("NUMBER") or "1")

    def _limit_grip(self, most: str) -> None:
        steps = self._holder_of(self._main(), self.steps)
        index = next(i for i, step in enumerate(steps) if step is self._main())
        steps[index:] = [Branch(f"count me.captives < {most}", steps[index:])]

    def _burden(self, phrase: Phrase, into: list[Step], ends: tuple[str, ...] = ()) -> None:
        own_ends = [*ends, *self._ends(phrase)]
        gift = next((each for each in self.gifts if each.rules is not None), None)
        if gift and own_ends == [f"while target has {spelled(gift.name)}"]:
            own_ends = []
        if gift is None:
            self._give(gift := Gift(self.title, ends=own_ends, rules=[]), into)
        elif own_ends and gift.ends not in ([], own_ends):
            raise NotUnderstood
        gift.ends = gift.ends or own_ends
        rules = gift.rules = gift.rules or []
        for part in phrase.parts:
            rules += _BURDENS.get(part.kind, [])
            for roll in part.all("roll"):
                test = f" when stat == {roll.get('ABILITY')}" if roll.has("ABILITY") else ""
                rules.append(
                    f"modify {_ROLLS[roll.parts[-1].kind]} by me{test}: disadvantage = yes"
                )
            if part.kind == "withering":
                period = f"{part.get('NUMBER')} {part.get('UNIT')}s"
                loss = f"give Withered(amount: {dice(part.get('DICE'))}) to me"
                rules.append(f"at every {period}: {loss}")
            if part.kind == "recurring":
                edge = "start" if part.has("turn_start") else "end"
                turn = "anyone's turn when it == giver" if part.has("theirs") else "my turn"
                harm = typed_dice(*part.all("harm"))
                rules.append(f"at {edge} of {turn}: damage {harm} to me by giver")

    def _meanwhile(self, phrase: Phrase) -> None:
        main = self._main()
        ends = tuple(self._ends(phrase) or [f"while target has {spelled(main.name)}"])
        self._effects(phrase, self._holder_of(main, self.steps), ends)

    def _second_failure(self, phrase: Phrase) -> None:
        """Turn the first condition into one that grants it, and gives way to a worse one."""
        first, save = self._main(), self._failed()
        match [part for effects in phrase.all("effects") for part in effects.parts]:
            case [Phrase(kind="afflict") as worse]:
                gift = " ".join(
                    [f"give {worse.get('CONDITION').title()} to me", *self._ends(worse)]
                )
            case _:
                raise NotUnderstood
        first.rules = [
            f"grants {first.name}",
            "at end of my turn:",
            f"  if me fails save {save.ability} against {save.dc}: {gift}",
            "  end this",
        ]
        first.name, self.is_second_save = self.title, False

    def _ends(self, phrase: Phrase) -> list[str]:
        ends = []
        for span in phrase.parts:
            match span.kind:
                case "lasting":
                    count = dice(span.get("NUMBER", "DICE"))
                    ends.append(f"for {count} {span.get('UNIT')}{'s' * (count != '1')}")
                case "until_turn":
                    whose = "my" if span.has("theirs", "yours") else "target's"
                    edge = "start" if span.has("turn_start") else "end"
                    ends.append(f"until {edge} of {whose} next turn")
                case "until_woken":
                    ends += _UNTIL_WOKEN
                case "during":
                    name = span.get("CONDITION").title() or self._main().name
                    ends.append(f"while target has {spelled(name)}")
                case "until_spell_ends" if "concentration" in self.fields:
                    ends.append("while me has Concentrating")
                case "until_spell_ends":
                    raise NotUnderstood
        return ends

    def _has_one_roll(self) -> bool:
        save = self.save
        is_plain_save = save and save.damage and self.steps == [save] and not save.is_named
        return bool(is_plain_save or self.fields.keys() & {"damage", "healing"})

    def _give(self, gift: Gift, into: list[Step]) -> None:
        self.gifts.append(gift)
        if self.save and gift.name in ("Charmed", "Frightened", "Poisoned"):
            self.fields["inflicts"] = listed([gift.name])  # Some have advantage on such saves.
        into.append(gift)

    def _failed(self) -> Save:
        if self.save is None:
            raise NotUnderstood
        return self.save

    def _main(self) -> Gift:
        """Return the condition that "the effect" means."""
        for gift in self.gifts:
            if gift.name != "Prone":
                return gift
        raise NotUnderstood

    def _holder_of(self, gift: Gift, steps: list[Step]) -> list[Step]:
        for step in steps:
            if step is gift:
                return steps
            if isinstance(step, Branch | Save) and (found := self._holder_of(gift, step.steps)):
                return found
        return []


def read_effect(text: str, speaker: Speaker, effect: Effect) -> Effect:
    """Apply each sentence in turn. Those that cannot be are left in `unread`."""
    for sentence in filter(None, sentences(text)):
        phrase = speaker.parse(sentence)
        is_usable = phrase and (not effect.unread or phrase.kind in _INDEPENDENT)
        if phrase and is_usable and (applied := _applied(effect, phrase)):
            effect = applied
            effect.unread += [f"It does not affect any {word}." for word in _exempt(phrase)]
        elif effect.is_empty and not effect.unread and not _RULE_WORDS.search(sentence):
            continue
        else:
            effect = _salvaged(effect, sentence, speaker)
    if effect.is_second_save:
        effect.unread.append("It repeats the saving throw at the end of its next turn.")
    if effect.is_empty and not effect.rules:
        effect.unread = [text] if text else ["(no text)"]
    return effect


def _exempt(phrase: Phrase) -> list[str]:
    """Return the sorts of creature that a sentence spares, but the game cannot tell."""
    own = phrase.values("WORD") if phrase.kind == "excepting" else []
    return own + [word for part in phrase.parts for word in _exempt(part)]


def _applied(effect: Effect, phrase: Phrase) -> Effect | None:
    trial = copy.deepcopy(effect)
    try:
        trial.apply(phrase)
    except NotUnderstood:
        return None
    return trial


def _salvaged(effect: Effect, sentence: str, speaker: Speaker) -> Effect:
    """Play the longest opening of an attack's sentence that is understood, and leave the rest."""
    is_roll = effect.is_empty and re.match(r"(?i)(melee|ranged) ", sentence)
    if is_roll or (effect.is_attack and sentence.startswith("Hit")):
        bare = re.sub(r"(?<=to hit) \(.*?\)", "", sentence)
        cuts = [cut.start() for cut in re.finditer(r",|$|(?<=damage) (?:plus|or|and) ", bare)]
        for cut in reversed(cuts[:8]):
            phrase = speaker.parse(bare[:cut])
            if phrase and (applied := _applied(effect, phrase)):
                applied.unread.append(bare[cut:].strip(", ") if bare == sentence else sentence)
                return applied
    effect.unread.append(sentence)
    return effect
