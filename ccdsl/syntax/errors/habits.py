"""Mistakes of phrasing: constructs borrowed from English or from programming languages."""

import re

from ccdsl.errors import Diagnostic
from ccdsl.syntax.errors.scene import Scene
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.words import HANDLER_WORDS, PREPOSITIONS, PRONOUNS, RESERVED

_SUMMARIES = ("highest", "lowest", "sum")
_BEING = ("am", "are", "get", "gets", "is")
_UNDERGOING = ("becomes", "gains", "gets", "loses", "receives", "suffers", "take", "takes")
_PICK = "Pick by a die, as in `allies[1d(count allies)]`."
_SORT = "Pick one with `highest allies by speed` or `lowest allies by speed`."
_BORROWED = {
    "any": "To test whether there are some, write `count (allies where it.speed > 3) > 0`.",
    "random": _PICK,
    "shuffle": _PICK,
    "shuffled": _PICK,
    "sort": _SORT,
    "sorted": _SORT,
}
_CHANGE = re.compile(r"(?:set )?(?P<whose>[\w .]+)\.(?P<what>\w+ *[-+*/]?= *.+)")
_ALLOWANCE = re.compile(r"(?:state )?(\w+) *[:=] *(\d+) (?:per|a|each) (turn|round|encounter|day)")
_LAST_VALUE = re.compile(r"[\w.]+$")


def phrasing(scene: Scene) -> Diagnostic | None:
    for diagnose in (
        _delay,
        _trigger_as_sentence,
        _step_as_sentence,
        _remainder,
        _borrowed_word,
        _several_things,
        _long_label,
        _everyone_at_once,
        _odds_of_action,
        _misplaced_part,
        _change_for_a_time,
        _uses_per_period,
    ):
        if diagnostic := diagnose(scene):
            return diagnostic
    return None


def _is_amount(token: Token) -> bool:
    return token.is_dice or token.terminals == ("NUMBER",)


def _delay(scene: Scene) -> Diagnostic | None:
    opening = re.fullmatch(
        r"(?i:after|in|at(?: the)? (?:start|end) of) "
        r"(.+ (?:turn|round|minute|hour|day|week)s?) ?:.*",
        scene.source.text[scene.statement[0].start : scene.line[-1].end],
    )
    if not opening or not re.match(r"[0-9(]|\w+ \w+s$", opening[1]):
        return None
    if scene.opens_with("modify") and scene.statement[0] is scene.line[0]:
        hint = (
            f"Put `after {opening[1]}:` inside the rule that starts the wait. "
            f"For something that recurs, write `at every {opening[1]}:`."
        )
        return scene.blame("This does not say what the time is counted from.", hint, scene.line)
    if scene.statement_words[0] == "after":
        return None
    hint = f"Write `after {opening[1]}:`."
    return scene.blame("A delay starts with `after`.", hint, scene.statement[:1])


def _trigger_as_sentence(scene: Scene) -> Diagnostic | None:
    """Catch `when I am warmed:`."""
    words = scene.words
    is_trigger = scene.first in HANDLER_WORDS | {"after", "if", "when", "whenever"}
    if not (is_trigger and scene.opens_with("modify") and ":" in words[3:]):
        return None
    if words[1] not in PRONOUNS or scene.place > words.index(":") or words[2] in RESERVED - {"is"}:
        return None
    is_passive = words[2] in _BEING + _UNDERGOING
    event = scene.line[3 if is_passive else 2]
    if not event.is_word or (scene.first, words[1]) == ("modify", "me"):
        return None
    stage = scene.first if scene.first in ("before", "forbid", "modify") else "on"
    whom = "me" if words[1] == "i" else words[1]
    hint = (
        f"Write `{stage} {event.text} {whom}:`, with `to` or `by` before `{whom}` if it needs one."
    )
    if not is_passive:
        hint = f"Write `{stage} {event.text} by {whom}:`."
    return scene.blame("A rule names its event first, and then who is in it.", hint, scene.line[:2])


def _step_as_sentence(scene: Scene) -> Diagnostic | None:
    """Catch `Ana is tired` and `me takes double cold`."""
    statement, words = scene.statement, scene.statement_words
    if len(words) < 3 or not statement[0].is_word or scene.is_keyword(statement[0]):
        return None
    if scene.opens_with("pack") or ":" in words or scene.is_declared(statement[1]):
        return None
    subject = statement[0].text
    if words[1] in ("is", "becomes") and statement[-1].is_word:
        thing = scene.text(statement[-1:]).capitalize()
        hint = f"Write `give {thing} to {subject}`."
        if words[2] in ("no", "not"):
            hint = f"Write `take {thing} from {subject}`."
        return scene.blame("A step starts with what is done, not with who.", hint, statement)
    if words[1] in _UNDERGOING:
        hint = f"Name the event first, as in `EVENT 2 to {subject}`."
        if not any(map(_is_amount, statement)):
            hint = (
                "To alter an event's figure, write a rule like `modify EVENT to me: amount *= 2`."
            )
        return scene.blame("A step starts with what is done, not with who.", hint, statement)
    return None


def _remainder(scene: Scene) -> Diagnostic | None:
    if scene.token.text not in ("%", "mod", "modulo") or scene.is_declared(scene.token):
        return None
    left = _LAST_VALUE.search(scene.text(scene.line[: scene.place]))
    if not scene.expects("*") or not (_is_amount(scene.following) or scene.following.is_word):
        return None
    if scene.following.text in RESERVED | {"of"}:
        return None
    x, by = left[0] if left else "x", scene.following.text
    hint = f"Division rounds down, so write `{x} - {x} / {by} * {by}`."
    return scene.blame("There is no sign for a remainder.", hint)


def _borrowed_word(scene: Scene) -> Diagnostic | None:
    word, token = scene.previous, scene.token
    opens_value = token.is_word or token.opens or _is_amount(token)
    if word.text not in _BORROWED or scene.is_declared(word) or not opens_value:
        return None
    message = f"`{word.text}` is not a word of this language."
    return scene.blame(message, _BORROWED[word.text], [word])


def _several_things(scene: Scene) -> Diagnostic | None:
    """Catch `summon 2 Owl` and `give 100 stamps to Ana`."""
    statement, verb = scene.statement, scene.statement_words[0]
    if verb not in ("give", "summon", "take") or len(statement) < 3:
        return None
    place = 1 if _is_amount(statement[1]) else 2
    if place + 1 >= len(statement) or not _is_amount(statement[place]):
        return None
    amount, what, rest = statement[place].text, statement[place + 1], statement[place + 2 :]
    if scene.token not in statement[place : place + 2] or what.text in RESERVED:
        return None
    if not (what.is_word or "STRING" in what.terminals) or (place == 2 and verb != "give"):
        return None
    whom = scene.text(statement[1:2] if place == 2 else rest[1:]) or "Ana"
    if verb != "summon" and what.text.islower() and not scene.is_declared(what):
        hint = f"Write `set {whom}.{what.text} {'+' if verb == 'give' else '-'}= {amount}`."
        return scene.blame(f"`{verb}` is for things, not for figures.", hint, statement)
    one = scene.text(statement[place + 1 :]) + (f" to {whom}" if place == 2 else "")
    hint = f"Write `repeat {amount} times: {verb} {one}`."
    return scene.blame(f"`{verb}` is for one at a time.", hint, statement[place : place + 1])


def _long_label(scene: Scene) -> Diagnostic | None:
    """Catch `1d6 cold iron`."""
    label, word = scene.previous, scene.token
    if "LABEL_WORD" not in label.terminals or not word.is_word or scene.is_keyword(word):
        return None
    if scene.statement_words[0] == "add" or word.text[0].isupper():
        return None
    hint = f"Leave out `{word.text}`, or write `[{label.text} {word.text}]`."
    return scene.blame("A label of several words goes in square brackets.", hint)


def _everyone_at_once(scene: Scene) -> Diagnostic | None:
    start = int(scene.statement_words[0] == "set")
    words, line = scene.statement_words[start:], scene.statement[start:]
    if words[:1] != ["all"] or words[2:3] != ["."]:
        return None
    group = line[1].text
    if words[1] not in ("allies", "creatures", "enemies"):
        group = f"creatures where it.side == {group}"
    hint = f"Write `for each one in {group}: set one{scene.text(line[2:])}`."
    return scene.blame("A field is changed for one creature at a time.", hint, line[:2])


def _odds_of_action(scene: Scene) -> Diagnostic | None:
    if not scene.is_command or scene.first != "odds" or scene.place != 2 or "after" in scene.words:
        return None
    if not scene.is_declared(scene.line[1]) or scene.token.is_layout:
        return None
    hint = f"Write `odds VALUE after {scene.text(scene.line[1:])}`, with a value like `Ana.speed`."
    return scene.blame("`odds` needs a value to measure.", hint, scene.line[1:])


def _misplaced_part(scene: Scene) -> Diagnostic | None:
    token, statement = scene.token, scene.statement
    before = [each for each in statement if each.end <= token.start]
    words = [each.text for each in before]
    summaries = [place for place, word in enumerate(words) if word in _SUMMARIES]
    if token.text == "by" and summaries and "where" in words[summaries[-1] :]:
        summary, *items = before[summaries[-1] :]
        hint = f"Write `{summary.text} ({scene.text(items)}) by {scene.following.text.strip()}`."
        return scene.blame("A list with `where` needs brackets before `by`.", hint, items)
    directions = [word for word in words if word in ("anyway", "choosing", "overruling")]
    if token.text == "as" and directions:
        hint = f"Put `as {scene.following.text.strip() or '…'}` before `{directions[0]}`."
        return scene.blame("`as` comes too late.", hint)
    if token.text == "," and words[:1] in (["print"], ["say"]) and not scene.open_bracket:
        hint = f'For several, put them in text: `{words[0]} "{{Ana.speed}}, {{Bo.speed}}"`.'
        return scene.blame(f"`{words[0]}` takes one value.", hint)
    return None


def _change_for_a_time(scene: Scene) -> Diagnostic | None:
    """Catch `Ana.speed += 2 for 3 rounds`. Without its last words it would last for ever."""
    statement, token = scene.statement, scene.token
    if token.text not in ("for", "until", "while") or token not in statement:
        return None
    place = statement.index(token)
    change = _CHANGE.fullmatch(scene.text(statement[:place]))
    if not change:
        return None
    hint = (
        f"Declare a condition with `modify me: {change['what']}`, "
        f"and write `give NAME to {change['whose']} {scene.text(statement[place:])}`."
    )
    return scene.blame("A change to a field does not wear off.", hint, statement[place:])


def _uses_per_period(scene: Scene) -> Diagnostic | None:
    found = _ALLOWANCE.fullmatch(scene.text(scene.line))
    if not found or not scene.opens_with("modify"):
        return None
    hint = f"Write `state {found[1]} = {found[2]} resets each {found[3]}`."
    return scene.blame("Something that is used up and comes back is a state.", hint, scene.line)


def unit_of_time(scene: Scene) -> Diagnostic | None:
    word = scene.token
    if not (word.is_word and word.text.islower() and scene.expects("hours")):
        return None
    if scene.is_keyword(word) or not _is_amount(scene.previous):
        return None
    hint = "Count in turns, rounds, minutes, hours, days or weeks."
    return scene.blame(f"`{word.text}` is not a unit of time here.", hint)


def roles_run_together(scene: Scene) -> Diagnostic | None:
    """Catch `warm 2 degrees to Ana` and `warm me 2`."""
    statement, token = scene.statement, scene.token
    if scene.is_keyword(statement[0]) and not scene.is_declared(statement[0]):
        return None
    if token not in statement[2:3] or not scene.expects("with"):
        return None
    verb, lead, *rest = statement
    if _is_amount(token) and not scene.is_command and lead.is_word and lead.text.islower():
        hint = f"Write `{verb.text} {scene.text(rest)} to {lead.text}`."
        return scene.blame("The amount comes first.", hint, [lead, token])
    ends = [place for place, each in enumerate(rest) if each.text in RESERVED]
    extra = rest[: ends[0]] if ends else rest
    if not (_is_amount(lead) and extra and all(e.is_word and e.text.islower() for e in extra)):
        return None
    may_be_someone = token.text in PRONOUNS or scene.is_declared(token) or not scene.is_command
    if may_be_someone and "to" not in scene.statement_words:
        return None
    if ends and rest[ends[0]].text not in PREPOSITIONS:
        return None
    kept = f"{verb.text} {lead.text} {scene.text(rest[len(extra) :])}".strip()
    message = f"`{scene.text(extra)}` is not needed after `{lead.text}`."
    return scene.blame(message, f"Write `{kept}`.", extra)
