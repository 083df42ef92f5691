"""Parses packs, commands and expressions."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from ccdsl.errors import Diagnostic, Error, Source, Span
from ccdsl.names import name_key
from ccdsl.syntax import nodes as n
from ccdsl.syntax import words
from ccdsl.syntax.driver import MOST_MISTAKES, Parser, Stuck
from ccdsl.syntax.scanner import Token, scan
from ccdsl.syntax.splitting import split_commands, whole

_NEVER_A_KIND = words.RESERVED | words.STATEMENT_WORDS | words.COMMAND_WORDS
_MOST_UNKNOWN_NAMES = 4


def parse_pack(source: Source) -> tuple[tuple[n.Declaration, ...], list[Diagnostic]]:
    """Return the declarations that are sound, and the mistakes in the others."""
    declarations: list[n.Declaration] = []
    mistakes: list[Diagnostic] = []
    latest: list[Diagnostic] = []
    for span in split_commands(whole(source)):
        parser = declaration_parser(span)
        if parser.node:
            declarations.append(parser.node)
            latest = []
        elif len(mistakes) < MOST_MISTAKES:
            earlier, latest = latest, _mistakes(parser)
            mistakes += [] if _is_same_mistake(earlier, latest) else latest
        else:
            message = "There are more mistakes from here on."
            mistakes.append(Diagnostic(span, message, "Mend those above first."))
            break
    return tuple(declarations), mistakes


def _is_same_mistake(earlier: list[Diagnostic], later: list[Diagnostic]) -> bool:
    """A block that was left unindented is one mistake, however many lines it has."""
    from ccdsl.syntax.errors.lines import EMPTY_BLOCK, OUTSIDE_ITS_BLOCK

    carries_on = bool(earlier) and earlier[-1].message in (EMPTY_BLOCK, OUTSIDE_ITS_BLOCK)
    return carries_on and later[0].message == OUTSIDE_ITS_BLOCK


def parse_command(span: Span, names: Container[str] = ()) -> n.Statement | n.Declaration:
    """Parse one command. `names` holds the keys of the names that need no quotes in it."""
    node: n.Statement | n.Declaration = _node(command_parser(span, names), names)
    return node


def parse_expression(source: Source | Span, names: Container[str] = ()) -> n.Expr:
    span = whole(source) if isinstance(source, Source) else source
    node: n.Expr = _node(Parser(span.source, scan(span, names, is_command=True), "expression_line"))
    return node


def declaration_parser(span: Span, names: Container[str] = ()) -> Parser:
    return Parser(span.source, scan(span, names, is_command=False), "declaration")


def command_parser(span: Span, names: Container[str]) -> Parser:
    """Return the reading of a command that works, or else the one that got furthest."""
    tokens = scan(span, names, is_command=True)
    failed = []
    for start in _readings(tokens, names):
        if start == "declaration":
            parser = declaration_parser(span, names)
        else:
            parser = Parser(span.source, tokens, start)
        if isinstance(parser.node, n.Thing) and not (parser.node.members or parser.node.like):
            continue
        if parser.node:
            return parser
        failed.append(parser)
    furthest = max(failed, key=_progress)
    if furthest.tokens is not tokens:
        return furthest
    return _with_unknown_names(span, names, furthest) or _with_gap(names, furthest) or furthest


def _readings(tokens: list[Token], names: Container[str]) -> list[str]:
    first = tokens[0].text.lower()
    line = next(tokens[:end] for end, token in enumerate(tokens) if token.is_layout)
    if first == "remove":
        return ["command_line", "declaration"]
    if first == "define":
        return ["declaration"]
    if first in _NEVER_A_KIND or not line or not line[0].is_word:
        return ["command_line"]
    # A pack may have an action called `use` or `change`.
    acts = first in names and len(line) > 1 and name_key(line[1].text) in names
    if line[-1].text == ":" or (first in words.DECLARATION_WORDS and not acts):
        return ["declaration", "command_line"]
    return ["command_line", "declaration"]


def _progress(parser: Parser) -> int:
    failure = parser.failures[0]
    return (
        parser.tokens[failure.position].start
        if isinstance(failure, Stuck)
        else parser.tokens[-1].end
    )


class _AlsoNamed:
    def __init__(self, names: Container[str], key: str) -> None:
        self.names, self.key = names, key

    def __contains__(self, key: object) -> bool:
        return key == self.key or key in self.names


def _with_unknown_names(span: Span, names: Container[str], failed: Parser) -> Parser | None:
    """Read words that fit no other way as one name: a new one, or a slip for a declared one."""
    from ccdsl.syntax.errors.habits import phrasing
    from ccdsl.syntax.errors.scene import Scene
    from ccdsl.syntax.errors.spelling import misspelt_word

    parser = failed
    for _ in range(_MOST_UNKNOWN_NAMES):
        if not isinstance(stuck := parser.failures[0], Stuck):
            break
        scene = Scene(parser, stuck, names)
        run = scene.name_run()
        if not run or run[0] is scene.statement[0] or misspelt_word(scene) or phrasing(scene):
            break
        is_call = span.source.text.startswith("(", run[-1].end)
        if is_call or all(name_key(token.text) in names for token in run):
            break
        names = _AlsoNamed(names, name_key(span.source.text[run[0].start : run[-1].end]))
        parser = Parser(span.source, scan(span, names, is_command=True), "command_line")
        if parser.node:
            return parser
    return None


def _with_gap(names: Container[str], failed: Parser) -> Parser | None:
    """Let a role without its word through, since the checker can say how the action is written."""
    from ccdsl.syntax.errors.habits import phrasing, roles_run_together
    from ccdsl.syntax.errors.scene import Scene
    from ccdsl.syntax.errors.spelling import misspelt_word

    if not isinstance(stuck := failed.failures[0], Stuck):
        return None
    scene = Scene(failed, stuck, names)
    if not scene.is_declared(scene.statement[0]) or scene.is_keyword(scene.statement[0]):
        return None
    if phrasing(scene) or misspelt_word(scene) or roles_run_together(scene):
        return None
    tokens = failed.tokens.copy()
    tokens.insert(stuck.position, scene.token._replace(terminals=("_GAP",)))
    parser = Parser(failed.source, tokens, "command_line")
    return parser if parser.node else None


def _node(parser: Parser, names: Container[str] = ()) -> Any:
    if parser.failures:
        raise Error(*_mistakes(parser, names))
    return parser.node


def _mistakes(parser: Parser, names: Container[str] = ()) -> list[Diagnostic]:
    from ccdsl.syntax.errors.diagnosis import explain
    from ccdsl.syntax.errors.scene import Scene

    return [
        explain(Scene(parser, failure, names)) if isinstance(failure, Stuck) else failure
        for failure in parser.failures
    ]
