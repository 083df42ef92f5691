"""Parses packs, commands and expressions.

`splitting` cuts the text into declarations or commands, and `scanner` cuts each into tokens.
`backtracking` feeds those to Lark, `builders` turns Lark's tree into nodes, and `errors` explains
mistakes. A typed line may be a command or a declaration, so both are tried, the likelier first.
"""

from __future__ import annotations

from collections.abc import Container
from functools import partial
from itertools import takewhile

from ccdsl.errors import Diagnostic, Error, Source, Span
from ccdsl.moving import fields_in, mover, shifted
from ccdsl.names import name_key
from ccdsl.syntax import nodes as n
from ccdsl.syntax import words
from ccdsl.syntax.backtracking import MOST_MISTAKES, Parse, Stuck, parse_tree
from ccdsl.syntax.builders import texts
from ccdsl.syntax.builders.tree import BUILDERS, build
from ccdsl.syntax.errors.diagnosis import explain
from ccdsl.syntax.errors.error_site import ErrorSite
from ccdsl.syntax.errors.habits import phrasing, roles_run_together
from ccdsl.syntax.errors.lines import EMPTY_BLOCK, OUTSIDE_ITS_BLOCK
from ccdsl.syntax.errors.spelling import misspelt_word
from ccdsl.syntax.grammar import Start
from ccdsl.syntax.scanner import Token, scan
from ccdsl.syntax.splitting import split_commands, whole

_ALWAYS_COMMAND = words.RESERVED | words.STATEMENT_WORDS | words.COMMAND_WORDS
_MOST_UNKNOWN_NAMES = 4
_NODES = fields_in(n)
_CURSOR = "§"  # No rule of the grammar takes this, so a parse stops at it.


Known = dict[tuple[str, str], tuple[Span, n.Declaration]]  # By indentation and text.


def parse_pack(
    source: Source, known: Known | None = None
) -> tuple[tuple[n.Declaration, ...], list[Diagnostic]]:
    """Return the declarations that are sound, and the mistakes in the others.

    Those in `known` are not parsed again. It is left holding the ones in this text.
    """
    known = {} if known is None else known
    before = known.copy()
    known.clear()
    declarations: list[n.Declaration] = []
    mistakes: list[Diagnostic] = []
    latest: list[Diagnostic] = []
    for span in split_commands(whole(source)):
        key = (source.text[span.start - span.column + 1 : span.start], span.text)
        if found := before.get(key):
            node: n.Node | None = mover(partial(shifted, old=found[0], new=span), _NODES)(found[1])
        else:
            parse = declaration_parser(span)
            node = parse.node
        if isinstance(node, n.Declaration):
            declarations.append(node)
            known[key] = (span, node)
            latest = []
        elif len(mistakes) < MOST_MISTAKES:
            earlier, latest = latest, _mistakes(parse)
            mistakes += [] if _is_same_mistake(earlier, latest) else latest
        else:
            message = "There are more mistakes from here on."
            mistakes.append(Diagnostic(span, message, "Mend those above first."))
            break
    return tuple(declarations), mistakes


def _is_same_mistake(earlier: list[Diagnostic], later: list[Diagnostic]) -> bool:
    """A block that was left unindented is one mistake, however many lines it has."""
    carries_on = bool(earlier) and earlier[-1].message in (EMPTY_BLOCK, OUTSIDE_ITS_BLOCK)
    return carries_on and later[0].message == OUTSIDE_ITS_BLOCK


def parse_command(span: Span, names: Container[str] = ()) -> n.Statement | n.Declaration:
    """Parse one command. `names` holds the keys of the names that need no quotes in it."""
    node = _node(try_command(span, names), names)
    assert isinstance(node, n.Statement | n.Declaration)
    return node


def parse_expression(source: Source | Span, names: Container[str] = ()) -> n.Expr:
    span = whole(source) if isinstance(source, Source) else source
    node = _node(_parse(span.source, scan(span, names, is_command=True), "expression_line"))
    assert isinstance(node, n.Expr)
    return node


def parse_ending(span: Span, names: Container[str] = ()) -> n.Until | n.Expr:
    """Parse what a timer keeps of an ending: `until` an event, or the test after `while`."""
    tokens = scan(span, names, is_command=True)
    start: Start = "until_line" if '"until"' in tokens[0].terminals else "expression_line"
    node = _node(_parse(span.source, tokens, start))
    assert isinstance(node, n.Until | n.Expr)
    return node


def parse_trial_line(span: Span, names: Container[str]) -> n.Node | None:
    """Return None unless the line reads as one of a trial's own, up to its value."""
    # With the keyword's own terminal, `a per b` here would clash with the type `number per text`.
    tokens = [
        token.read_as("_PER", *token.terminals) if '"per"' in token.terminals else token
        for token in scan(span, names, is_command=True)
    ]
    parse = _parse(span.source, tokens, "trial_line")
    read = (token.text.lower() for token in parse.tokens)
    if parse.failures and isinstance(stuck := parse.failures[0], Stuck):
        read = (token.text.lower() for token in parse.tokens[: stuck.position])
    return None if {":", "over"}.isdisjoint(read) else _node(parse)


_BUILDERS = BUILDERS | {"text": partial(texts.text_with, parse_expression)}


def expected_after(text: str, start: Start, names: Container[str] = ()) -> frozenset[str]:
    """Return the terminals that can follow `text`: none, if a mistake in it stops the parse.

    >>> sorted(expected_after("turn", "declaration"))
    ['"order"']
    """
    marked = f"{text} {_CURSOR}" if text.rpartition("\n")[2].strip() else text + _CURSOR
    is_command = start != "declaration"
    tokens = scan(whole(Source("", marked)), names if is_command else (), is_command=is_command)
    faults = parse_tree(tokens, start).faults
    at_cursor = (each for each in faults if tokens[each.position].start == len(marked) - 1)
    return next((each.expected for each in at_cursor), frozenset())


def _parse(source: Source, tokens: list[Token], start: Start) -> Parse:
    return Parse(source, tokens, start, *build(parse_tree(tokens, start), source, _BUILDERS))


def declaration_parser(span: Span, names: Container[str] = ()) -> Parse:
    return _parse(span.source, scan(span, names, is_command=False), "declaration")


def try_command(span: Span, names: Container[str]) -> Parse:
    """Return the reading of a command that works, or else the one that got furthest."""
    tokens = scan(span, names, is_command=True)
    failed = []
    for start in _readings(tokens, names):
        if start == "declaration":
            parse = declaration_parser(span, names)
        else:
            parse = _parse(span.source, tokens, start)
        if isinstance(parse.node, n.Thing) and not (parse.node.members or parse.node.like):
            continue
        if parse.node:
            return parse
        failed.append(parse)
    furthest = max(failed, key=_progress)
    if furthest.tokens is not tokens:
        return furthest
    mended = _with_count(span, names, furthest) or _with_unknown_names(span, names, furthest)
    return mended or _with_gap(names, furthest) or furthest


def _readings(tokens: list[Token], names: Container[str]) -> list[Start]:
    first = tokens[0].text.lower()
    line = next(tokens[:end] for end, token in enumerate(tokens) if token.is_layout)
    if first in ("remove", "tag", "delay"):  # A pack may have a kind called `tag`.
        return ["command_line", "declaration"]
    if first == "define":
        return ["declaration"]
    if first in _ALWAYS_COMMAND or not line or not line[0].is_word:
        return ["command_line"]
    # A pack may have an action called `use` or `change`.
    acts = first in names and len(line) > 1 and name_key(line[1].text) in names
    if line[-1].text == ":" or (first in words.DECLARATION_WORDS and not acts):
        return ["declaration", "command_line"]
    return ["command_line", "declaration"]


def _progress(parse: Parse) -> int:
    failure = parse.failures[0]
    return (
        parse.tokens[failure.position].start if isinstance(failure, Stuck) else parse.tokens[-1].end
    )


class _AlsoNamed:
    def __init__(self, names: Container[str], key: str) -> None:
        self.names, self.key = names, key

    def __contains__(self, key: object) -> bool:
        return key == self.key or key in self.names


def _with_unknown_names(span: Span, names: Container[str], failed: Parse) -> Parse | None:
    """Read words that fit no other way as one name: a new one, or a typo of a declared one."""
    parse = failed
    for _ in range(_MOST_UNKNOWN_NAMES):
        if not isinstance(stuck := parse.failures[0], Stuck):
            break
        site = ErrorSite(parse, stuck, names)
        run = site.name_run()
        if not run or run[0] is site.statement[0] or misspelt_word(site) or phrasing(site):
            break
        is_call = span.source.text.startswith("(", run[-1].end)
        if is_call or all(name_key(token.text) in names for token in run):
            break
        names = _AlsoNamed(names, name_key(span.source.text[run[0].start : run[-1].end]))
        parse = _parse(span.source, scan(span, names, is_command=True), "command_line")
        if parse.node:
            return parse
    return None


def _with_count(span: Span, names: Container[str], failed: Parse) -> Parse | None:
    """Read the words after a count as one name, as in `fetch 2 brass lamps by Ana`."""
    if not isinstance(stuck := failed.failures[0], Stuck):
        return None
    site = ErrorSite(failed, stuck, names)
    if len(site.statement) < 3 or "to" in site.statement_words:  # As in `warm 2 degrees to Ana`.
        return None
    verb, count, *rest = site.statement
    run = [
        *takewhile(lambda t: t.is_word and (t.text == "of" or t.text not in words.RESERVED), rest)
    ]
    if not (site.is_declared(verb) and count.terminals == ("NUMBER",) and site.token in run):
        return None
    if site.is_keyword(verb) or all(map(site.is_keyword, run)):  # As in `doze 8 hours`.
        return None
    key = name_key(span.source.text[run[0].start : run[-1].end])
    tokens = scan(span, _AlsoNamed(names, key), is_command=True)
    place = next(at for at, token in enumerate(tokens) if token.start >= run[0].start)
    tokens.insert(place, run[0].read_as("_GAP"))
    parse = _parse(span.source, tokens, "command_line")
    return parse if parse.node else None


def _with_gap(names: Container[str], failed: Parse) -> Parse | None:
    """Accept a role with no preposition, since the checker gives a better message for it."""
    if not isinstance(stuck := failed.failures[0], Stuck):
        return None
    site = ErrorSite(failed, stuck, names)
    if not site.is_declared(site.statement[0]) or site.is_keyword(site.statement[0]):
        return None
    if phrasing(site) or misspelt_word(site) or roles_run_together(site):
        return None
    tokens = failed.tokens.copy()
    tokens.insert(stuck.position, site.token.read_as("_GAP"))
    parse = _parse(failed.source, tokens, "command_line")
    return parse if parse.node else None


def _node(parse: Parse, names: Container[str] = ()) -> n.Node:
    if parse.node is None:
        raise Error(*_mistakes(parse, names))
    return parse.node


def _mistakes(parse: Parse, names: Container[str] = ()) -> list[Diagnostic]:
    return [
        explain(ErrorSite(parse, failure, names)) if isinstance(failure, Stuck) else failure
        for failure in parse.failures
    ]
