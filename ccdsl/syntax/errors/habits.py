"""Mistakes of phrasing: constructs borrowed from English or from programming languages."""

import re

from ccdsl.errors import Diagnostic
from ccdsl.syntax.errors.error_site import ErrorSite
from ccdsl.syntax.scanner import Token
from ccdsl.syntax.words import HANDLER_WORDS, PREPOSITIONS, PRONOUNS, RESERVED

_SUMMARIES = ("highest", "lowest", "sum")
_BEING = ("am", "are", "get", "gets", "is")
_UNDERGOING = ("becomes", "gains", "gets", "loses", "receives", "suffers", "take", "takes")
_PICK = "Write `random(LIST)`, or `random(2, LIST)` for several."
_SORT = "Write `sorted(LIST, by: FIELD)`, or pick one with `highest LIST by FIELD`."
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


def phrasing(site: ErrorSite) -> Diagnostic | None:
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
        if diagnostic := diagnose(site):
            return diagnostic
    return None


def _is_amount(token: Token) -> bool:
    return token.is_dice or token.terminals == ("NUMBER",)


def _delay(site: ErrorSite) -> Diagnostic | None:
    opening = re.fullmatch(
        r"(?i:after|in|at(?: the)? (?:start|end) of) "
        r"(.+ (?:turn|round|second|minute|hour|day|week)s?) ?:.*",
        site.source.text[site.statement[0].start : site.line[-1].end],
    )
    if not opening or not re.match(r"[0-9(]|\w+ \w+s$", opening[1]):
        return None
    if site.opens_with("modify") and site.statement[0] is site.line[0]:
        hint = (
            f"Put `after {opening[1]}:` inside the rule that starts the wait. "
            f"For something that recurs, write `at every {opening[1]}:`."
        )
        return site.error("This does not say what the time is counted from.", hint, site.line)
    if site.statement_words[0] == "after":
        return None
    hint = f"Write `after {opening[1]}:`."
    return site.error("A delay starts with `after`.", hint, site.statement[:1])


def _trigger_as_sentence(site: ErrorSite) -> Diagnostic | None:
    """Catch `when I am warmed:`."""
    words = site.words
    is_trigger = site.first in HANDLER_WORDS | {"after", "if", "when", "whenever"}
    if not (is_trigger and site.opens_with("modify") and ":" in words[3:]):
        return None
    if words[1] not in PRONOUNS or site.place > words.index(":") or words[2] in RESERVED - {"is"}:
        return None
    is_passive = words[2] in _BEING + _UNDERGOING
    event = site.line[3 if is_passive else 2]
    if not event.is_word or (site.first, words[1]) == ("modify", "me"):
        return None
    stage = site.first if site.first in ("before", "forbid", "modify") else "on"
    whom = "me" if words[1] == "i" else words[1]
    hint = (
        f"Write `{stage} {event.text} {whom}:`, with `to` or `by` before `{whom}` if it needs one."
    )
    if not is_passive:
        hint = f"Write `{stage} {event.text} by {whom}:`."
    return site.error("A rule names its event first, and then who is in it.", hint, site.line[:2])


def _step_as_sentence(site: ErrorSite) -> Diagnostic | None:
    """Catch `Ana is tired` and `me takes double cold`."""
    statement, words = site.statement, site.statement_words
    if len(words) < 3 or not statement[0].is_word or site.is_keyword(statement[0]):
        return None
    if site.opens_with("pack") or ":" in words or site.is_declared(statement[1]):
        return None
    subject = statement[0].text
    if words[1] in ("is", "becomes") and statement[-1].is_word:
        thing = site.text(statement[-1:]).capitalize()
        hint = f"Write `give {thing} to {subject}`."
        if words[2] in ("no", "not"):
            hint = f"Write `take {thing} from {subject}`."
        return site.error("A step starts with what is done, not with who.", hint, statement)
    if words[1] in _UNDERGOING:
        hint = f"Name the event first, as in `EVENT 2 to {subject}`."
        if not any(map(_is_amount, statement)):
            hint = (
                "To alter an event's figure, write a rule like `modify EVENT to me: amount *= 2`."
            )
        return site.error("A step starts with what is done, not with who.", hint, statement)
    return None


def _remainder(site: ErrorSite) -> Diagnostic | None:
    if site.token.text not in ("%", "mod", "modulo") or site.is_declared(site.token):
        return None
    left = _LAST_VALUE.search(site.text(site.line[: site.place]))
    if not site.expects("*") or not (_is_amount(site.following) or site.following.is_word):
        return None
    if site.following.text in RESERVED | {"of"}:
        return None
    x, by = left[0] if left else "x", site.following.text
    hint = f"Division rounds down, so write `{x} - {x} / {by} * {by}`."
    return site.error("There is no sign for a remainder.", hint)


def _borrowed_word(site: ErrorSite) -> Diagnostic | None:
    word, token = site.previous, site.token
    opens_value = token.is_word or token.opens or _is_amount(token)
    if word.text not in _BORROWED or site.is_declared(word) or not opens_value:
        return None
    message = f"`{word.text}` is not a word of this language."
    return site.error(message, _BORROWED[word.text], [word])


def _several_things(site: ErrorSite) -> Diagnostic | None:
    """Catch `give 100 stamps to Ana`."""
    statement, verb = site.statement, site.statement_words[0]
    if verb not in ("give", "take") or len(statement) < 3:
        return None
    place = 1 if _is_amount(statement[1]) else 2
    if place + 1 >= len(statement) or not _is_amount(statement[place]):
        return None
    amount, what, rest = statement[place].text, statement[place + 1], statement[place + 2 :]
    if site.token not in statement[place : place + 2] or what.text in RESERVED:
        return None
    if not (what.is_word or "STRING" in what.terminals) or (place == 2 and verb != "give"):
        return None
    whom = site.text(statement[1:2] if place == 2 else rest[1:]) or "Ana"
    if what.text.islower() and not site.is_declared(what):
        hint = f"Write `set {whom}.{what.text} {'+' if verb == 'give' else '-'}= {amount}`."
        return site.error(f"`{verb}` is for things, not for figures.", hint, statement)
    one = site.text(statement[place + 1 :]) + (f" to {whom}" if place == 2 else "")
    hint = f"Write `repeat {amount} times: {verb} {one}`."
    return site.error(f"`{verb}` is for one at a time.", hint, statement[place : place + 1])


def _long_label(site: ErrorSite) -> Diagnostic | None:
    """Catch `1d6 cold iron`."""
    label, word = site.previous, site.token
    if "LABEL_WORD" not in label.terminals or not word.is_word or site.is_keyword(word):
        return None
    if site.statement_words[0] == "add" or word.text[0].isupper():
        return None
    hint = f"Leave out `{word.text}`, or write `[{label.text} {word.text}]`."
    return site.error("A label of several words goes in square brackets.", hint)


def _everyone_at_once(site: ErrorSite) -> Diagnostic | None:
    start = int(site.statement_words[0] == "set")
    words, line = site.statement_words[start:], site.statement[start:]
    if words[:1] != ["all"] or words[2:3] != ["."]:
        return None
    group = line[1].text
    if words[1] not in ("allies", "creatures", "enemies"):
        group = f"creatures where it.side == {group}"
    hint = f"Write `for each one in {group}: set one{site.text(line[2:])}`."
    return site.error("A field is changed for one creature at a time.", hint, line[:2])


def _odds_of_action(site: ErrorSite) -> Diagnostic | None:
    if not site.is_command or site.first != "odds" or site.place != 2 or "after" in site.words:
        return None
    if not site.is_declared(site.line[1]) or site.token.is_layout:
        return None
    hint = f"Write `odds VALUE after {site.text(site.line[1:])}`, with a value like `Ana.speed`."
    return site.error("`odds` needs a value to measure.", hint, site.line[1:])


def _misplaced_part(site: ErrorSite) -> Diagnostic | None:
    token, statement = site.token, site.statement
    before = [each for each in statement if each.end <= token.start]
    words = [each.text for each in before]
    summaries = [place for place, word in enumerate(words) if word in _SUMMARIES]
    if token.text == "by" and summaries and "where" in words[summaries[-1] :]:
        summary, *items = before[summaries[-1] :]
        hint = f"Write `{summary.text} ({site.text(items)}) by {site.following.text.strip()}`."
        return site.error("A list with `where` needs brackets before `by`.", hint, items)
    directions = [word for word in words if word in ("anyway", "choosing", "overruling")]
    if token.text == "as" and directions:
        hint = f"Put `as {site.following.text.strip() or '…'}` before `{directions[0]}`."
        return site.error("`as` comes too late.", hint)
    if token.text == "," and words[:1] in (["print"], ["say"]) and not site.open_bracket:
        hint = f'For several, put them in text: `{words[0]} "{{Ana.speed}}, {{Bo.speed}}"`.'
        return site.error(f"`{words[0]}` takes one value.", hint)
    return None


def _change_for_a_time(site: ErrorSite) -> Diagnostic | None:
    """Catch `Ana.speed += 2 for 3 rounds`. Dropping the duration would make it permanent."""
    statement, token = site.statement, site.token
    if token.text not in ("for", "until", "while") or token not in statement:
        return None
    place = statement.index(token)
    change = _CHANGE.fullmatch(site.text(statement[:place]))
    if not change:
        return None
    hint = (
        f"Declare a condition with `modify me: {change['what']}`, "
        f"and write `give NAME to {change['whose']} {site.text(statement[place:])}`."
    )
    return site.error("A change to a field does not wear off.", hint, statement[place:])


def _uses_per_period(site: ErrorSite) -> Diagnostic | None:
    found = _ALLOWANCE.fullmatch(site.text(site.line))
    if not found or not site.opens_with("modify"):
        return None
    hint = f"Write `state {found[1]} = {found[2]} resets each {found[3]}`."
    return site.error("Something that is used up and comes back is a state.", hint, site.line)


def unit_of_time(site: ErrorSite) -> Diagnostic | None:
    word = site.token
    if not (word.is_word and word.text.islower() and site.expects("hours")):
        return None
    if site.is_keyword(word) or not _is_amount(site.previous):
        return None
    hint = "Count in turns, rounds, seconds, minutes, hours, days or weeks."
    return site.error(f"`{word.text}` is not a unit of time here.", hint)


def roles_run_together(site: ErrorSite) -> Diagnostic | None:
    """Catch `warm 2 degrees to Ana` and `warm me 2`."""
    statement, token = site.statement, site.token
    if site.is_keyword(statement[0]) and not site.is_declared(statement[0]):
        return None
    if token not in statement[2:3] or not site.expects("with"):
        return None
    verb, lead, *rest = statement
    if _is_amount(token) and not site.is_command and lead.is_word and lead.text.islower():
        hint = f"Write `{verb.text} {site.text(rest)} to {lead.text}`."
        return site.error("The amount comes first.", hint, [lead, token])
    ends = [place for place, each in enumerate(rest) if each.text in RESERVED]
    extra = rest[: ends[0]] if ends else rest
    if not (_is_amount(lead) and extra and all(e.is_word and e.text.islower() for e in extra)):
        return None
    may_be_someone = token.text in PRONOUNS or site.is_declared(token) or not site.is_command
    if may_be_someone and "to" not in site.statement_words:
        return None
    if ends and rest[ends[0]].text not in PREPOSITIONS:
        return None
    if site.is_declared(extra[0]):  # It may be the amount's type, which must not be lost.
        typed = f"{verb.text} {lead.text}[{extra[0].text}] {site.text(rest[len(extra) :])}".strip()
        return site.error(f"`{site.text(extra)}` does not fit here.", f"Write `{typed}`.", extra)
    kept = f"{verb.text} {lead.text} {site.text(rest[len(extra) :])}".strip()
    message = f"`{site.text(extra)}` is not needed after `{lead.text}`."
    return site.error(message, f"Write `{kept}`.", extra)
