"""The LALR(1) tables that Lark makes from the grammar, as plain data.

Keeping them as plain data lets a warm start skip importing Lark, which alone takes longer than
everything else that a roll from the shell does.
"""

import marshal
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ccdsl.cache import cached

END = "$END"
_STARTS = ["declaration", "command_line", "expression_line"]

# A rule's symbol, its length, its builder's name, and the children that the builder gets, each
# as a position or as None for an optional part that is absent.
Production = tuple[str, int, str | None, tuple[int | None, ...]]


class Tables(NamedTuple):
    # For each state and symbol, the next state, or ~n to reduce by production n. A keyword or
    # operator is its own symbol, in quotes.
    actions: list[dict[str, int]]
    productions: list[Production]
    starts: dict[str, int]
    keywords: frozenset[str]


@cache
def tables() -> Tables:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    version = f"{sys.version} {Path(__file__).stat().st_mtime_ns}"
    return Tables(*marshal.loads(cached("grammar", grammar, lambda: _build(grammar), version)))


def _build(grammar: str) -> bytes:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", start=_STARTS)
    spelling = {terminal.name: f'"{terminal.pattern.value}"' for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    table = lark.parse_interactive(start=_STARTS[0]).parser_state.parse_conf.parse_table
    actions = [
        {
            sys.intern(spelling.get(symbol, str(symbol))): (
                target if action is Shift else ~numbers[target]
            )
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    words = (quoted[1:-1] for quoted in spelling.values())
    return marshal.dumps(
        (
            actions,
            [_production(rule) for rule in lark.rules],
            dict(table.start_states),
            frozenset(word for word in words if word.isalpha()),
        )
    )


def _production(rule: Any) -> Production:
    symbols = iter(enumerate(rule.expansion))
    children: list[int | None] = []
    for absent in rule.options.empty_indices or [False] * len(rule.expansion):
        if absent:
            children.append(None)
            continue
        position, symbol = next(symbols)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out):
            children.append(position)
    alias = str(rule.alias) if rule.alias else None
    return sys.intern(str(rule.origin.name)), len(rule.expansion), alias, tuple(children)
