"""Multiattacks: each way in which a sentence lets a creature combine its actions."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations, combinations_with_replacement, product

import attrs

from ccdsl.importers.meaning.steps import NotUnderstood
from ccdsl.importers.phrasing import Phrase, Speaker, sentences

_MOST_STEPS = 20
_MOST_ROUTINES = 30

_MISSING = ""  # Stands for an attack that the creature does not have.

Routine = tuple[str, ...]


@attrs.frozen
class Arsenal:
    """The names of a creature's attacks, the hardest hitting first."""

    melee: list[str]
    ranged: list[str]
    has_other_forms: bool  # Whether its text also covers forms with stat blocks of their own.

    @property
    def weapons(self) -> list[str]:
        return self.melee + self.ranged


def read_routines(text: str, speaker: Speaker, arsenal: Arsenal) -> tuple[list[Routine], list[str]]:
    """Return the routines, the usual one first, and the sentences that were not understood."""
    routines: list[Routine] = []
    unread = []
    for sentence in sentences(text):
        try:
            routines = _amended(routines, speaker.parse(sentence, "routine"), sentence, arsenal)
        except NotUnderstood:
            unread.append(sentence)
    usable = [each for each in dict.fromkeys(routines) if _MISSING not in each]
    if len(usable) < len(set(routines)) and not arsenal.has_other_forms:
        unread = [text]
    return usable, unread if usable else [text]


def _amended(
    routines: list[Routine], phrase: Phrase | None, sentence: str, arsenal: Arsenal
) -> list[Routine]:
    if phrase is None:
        raise NotUnderstood
    match phrase.kind:
        case "routines" | "another":
            options = [each for part in phrase.all("sequence") for each in _ways(part, arsenal)]
            if routines and " then " in sentence:
                return _joined([routines, options])
            return _within_limit(routines + options)
        case "as_well" if routines:
            return [(*each, phrase.values("OWN")[-1]) for each in routines] + routines
        case "instead" if routines and not phrase.all("replaced")[0].has("WORD"):
            return _within_limit(routines + _swapped(routines, phrase))
    raise NotUnderstood


def _ways(phrase: Phrase, arsenal: Arsenal) -> list[Routine]:
    count = int(phrase.get("NUMBER") or 1)
    if count > _MOST_STEPS:
        raise NotUnderstood
    names = phrase.values("OWN") + [_MISSING] * phrase.has("WORD")
    match phrase.kind:
        case "sequence" | "shares":
            return _joined(_ways(part, arsenal) for part in phrase.parts if part.parts)
        case "split":
            return [each for part in phrase.all("shares") for each in _ways(part, arsenal)]
        case "use":
            times = [int(each.get("NUMBER") or 2) for each in phrase.all("times")] or [1]
            return _within_limit([(names[0],) * times[0]])
    if not names:
        names = arsenal.melee if phrase.has("melee") else arsenal.weapons
        names = arsenal.ranged if phrase.has("ranged") else names
    for limit in phrase.all("at_most_one"):
        rare = limit.get("OWN")
        others = [(name,) * (count - 1) for name in names if name != rare]
        return _within_limit([(*each, last) for each in others for last in (each[0], rare) if each])
    for swap in phrase.all("any_swapped"):
        choices = [*names, swap.get("OWN")]
        return _within_limit(list(combinations_with_replacement(choices[:3], count)))
    if phrase.has("all_different"):
        return _within_limit(list(combinations(dict.fromkeys(names[:6]), count)))
    return _within_limit([(name,) * count for name in names])


def _swapped(routines: list[Routine], phrase: Phrase) -> list[Routine]:
    (newcomer,), (replaced,) = phrase.all("newcomer"), phrase.all("replaced")
    count = int(replaced.get("NUMBER") or 1)
    swapped = []
    for routine in routines:
        for name in replaced.values("OWN") or dict.fromkeys(routine):
            if routine.count(name) >= count:
                kept = list(routine)
                for _ in range(count):
                    kept.remove(name)
                swapped.append((*kept, newcomer.get("OWN")))
    return _within_limit(swapped)


def _joined(choices: Iterable[list[Routine]]) -> list[Routine]:
    routines: list[Routine] = [()]
    for options in choices:
        routines = _within_limit([first + then for first, then in product(routines, options)])
    return routines


def _within_limit(routines: list[Routine]) -> list[Routine]:
    if not 0 < len(routines) <= _MOST_ROUTINES or max(map(len, routines)) > _MOST_STEPS:
        raise NotUnderstood
    return routines
