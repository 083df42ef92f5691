import logging
import re
from typing import get_args

import pytest
from lark import Lark
from syntax.trees import command, expression

from ccdsl.names import name_key
from ccdsl.syntax import words
from ccdsl.syntax.builders.tree import BUILDERS
from ccdsl.syntax.grammar import GRAMMAR, LARK, Start
from ccdsl.syntax.parser import expected_after
from ccdsl.syntax.splitting import carries_on

ROLE_OPENERS = {"AGAINST", "BY", "FOR", "FROM", "ON", "TO", "WITH", "_GAP"}

# Each shift/reduce conflict: the rule that could end, and the terminals that extend it instead.
CONFLICTS = {
    # An attempt's roles have no closing word, so the attempt takes all that follow it.
    "attempted : VERB": ROLE_OPENERS,
    "attempted : VERB REPEATED": ROLE_OPENERS,
    "attempted : VERB lead{sum}": ROLE_OPENERS,
    "attempted : VERB lead{sum} REPEATED": ROLE_OPENERS,
    # `odds` can stand among the commands of another `odds`, and the inner one takes the `;`.
    "command : ODDS commas{expr} AFTER command": {"SEMICOLON"},
    "command : ODDS commas{expr} AFTER command REPEATED": {"SEMICOLON"},
    # An assignment can end in `rounded` too, but a division just before it comes first.
    "factor : times_or_over unary": {"ROUNDED"},
    # `by` also opens a role, but a summary just before it comes first.
    "unsigned : extreme OF unsigned": {"BY"},
    "unsigned : extreme unsigned": {"BY"},
    "unsigned : total unsigned": {"BY"},
}


def test_the_grammar_has_only_the_conflicts_that_it_means_to(caplog):
    with caplog.at_level(logging.WARNING, "lark"):
        Lark(GRAMMAR, parser="lalr", lexer="basic", debug=True, start=list(get_args(Start)))
    found = {}
    for terminal, rule in re.findall(r"terminal (\w+): .*\n.*\* <(.*)>", caplog.text):
        found.setdefault(re.sub(r"__\w+", "REPEATED", rule), set()).add(terminal)
    assert found == CONFLICTS


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("warm me passes climb 3 to Ana", "warm (me passes climb 3 to Ana)"),
        ("speed *= 3 / 2 rounded up", "speed *= (3 / 2 rounded up)"),
        ("warm sum allies by speed", "warm (sum allies by speed)"),
        ("warm highest of allies by speed", "warm (highest of allies by speed)"),
    ],
)
def test_a_conflict_goes_to_the_nearest_part(typed, meant):
    assert command(typed) == command(meant)


def test_a_semicolon_goes_to_the_nearest_odds():
    (inner,) = command("odds 1 after odds 2 after next; next").commands
    assert len(inner.commands) == 2


def test_every_rule_has_a_builder():
    for rule in LARK.rules:
        label = rule.alias or rule.options.template_source or rule.origin.name
        is_only_part = not rule.alias and rule.options.expand1 and len(rule.expansion) == 1
        assert is_only_part or label.startswith("_") or label in BUILDERS, rule


def test_backtracking_leaves_no_trace_in_a_repetition():
    assert expression("1 + 2 + count + 3") == expression("1 + 2 + (count) + 3")
    assert len(expression("[1, 2, sum, lowest - 1, 3]").items) == 5


def test_the_words_that_open_a_line_are_read_from_the_grammar():
    assert {"give", "may", "state"} <= words.STATEMENT_WORDS - words.COMMAND_WORDS
    assert {"odds", "roll", "wait"} <= words.COMMAND_WORDS - words.STATEMENT_WORDS
    assert {"count", "save", "text"}.isdisjoint(words.STATEMENT_WORDS | words.COMMAND_WORDS)


def test_what_may_follow_a_prefix():
    assert expected_after("give Lamp to Ana until end", "command_line") >= {'"of"'}
    assert '"modify"' in expected_after("lamp Old:\n  ", "declaration")
    assert '"with"' in expected_after("wave at will Bo", "command_line", {name_key("wave at will")})
    assert not expected_after("give ) to", "command_line")


@pytest.mark.parametrize(
    ("before", "line", "joined"),
    [
        ("x = max(1,  # or (", "2", True),
        ("x = (1", "  + 2", True),
        ("x = [1,\n2", "]", True),
        ("x = (1", "y = 2", False),
        ('say "(" +', "2", False),
    ],
)
def test_a_line_carries_on_only_inside_a_bracket(before, line, joined):
    assert carries_on(before, line) == joined


def test_square_brackets_in_the_grammar_hold_one_symbol():
    """Lark gives a builder one None for each symbol that is absent, keywords included."""
    rules = re.sub(r'//.*|"[^"]+"|\{.*?\}+', "x", GRAMMAR)
    assert not re.findall(r"\[[^\]]* .*?\]", rules)
