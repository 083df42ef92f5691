"""Yes/no expressions as English clauses, which can follow "if"."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ccdsl.book.english import (
    AND,
    OR,
    PARTICIPLE,
    PRODUCT,
    SUM,
    TEST,
    WORD,
    clause,
    flag_clause,
    series,
    spaced,
)
from ccdsl.model.ruleset import Entry, Shape, SharedDef
from ccdsl.names import a_or_an
from ccdsl.syntax import nodes

if TYPE_CHECKING:
    from ccdsl.book.phrases import Phrases

_COMPARISONS = {
    "==": ("", "not "),
    "!=": ("not ", ""),
    "<": ("less than ", "at least "),
    "<=": ("at most ", "more than "),
    ">": ("more than ", "at most "),
    ">=": ("at least ", "less than "),
    "in": ("among ", "not among "),
}
_NO_NOUNS = ("it", "me", "this", "old", "new", "first", "last", "active")
_VERBS = ("is_", "can_", "may_", "has_")


def is_option(meaning: Entry | None) -> bool:
    return isinstance(meaning, SharedDef) and meaning.is_option


def _sort(phrases: Phrases, name: nodes.Name) -> str:
    meaning = phrases.meanings.get(name.span)
    is_thing = isinstance(meaning, Shape) and not meaning.is_kind
    return spaced(name.text) if is_thing else a_or_an(spaced(name.text))


def _presence(phrases: Phrases, node: nodes.Expr, is_there: bool) -> str | None:
    """Word a comparison with `none`, if what is compared has a name that says what it is."""
    if not isinstance(node, nodes.Attr | nodes.Var) or node.name.key in _NO_NOUNS:
        return None
    name = spaced(node.name.text)
    is_local = isinstance(node, nodes.Var) and node.name.span not in phrases.meanings
    if is_local or PARTICIPLE.fullmatch(name):
        return None
    some = a_or_an(name) if is_there else f"no {name}"
    if isinstance(node, nodes.Var):
        return f"there is {some}"
    return clause(phrases.value(node.owner, WORD), "has", some)


def as_clause(phrases: Phrases, node: nodes.Expr, holds: bool) -> tuple[str, int]:
    """Say that an expression `holds`, or that it does not, and how tightly those words bind."""
    negation = "" if holds else "not "
    match node:
        case nodes.Not():
            return as_clause(phrases, node.operand, not holds)
        case nodes.Logic() if holds:
            # Bracketing `and` inside `or` too spares the reader from knowing which is first.
            clauses = (phrases.test(operand, TEST) for operand in node.operands)
            return f" {node.operator} ".join(clauses), OR if node.operator == "or" else AND
        case nodes.Compare(operator="==" | "!=", right=nodes.Var(name=nodes.Name(key="none"))) if (
            words := _presence(phrases, node.left, (node.operator == "!=") == holds)
        ):
            return words, TEST
        case nodes.Var() if phrases.watched and node.name.key in ("old", "new"):
            # The field has just changed, so it was yes exactly if it is now no.
            return as_clause(phrases, phrases.watched, holds == (node.name.key == "new"))
        case nodes.Call(owner=nodes.Expr() as owner) if node.name.key.startswith(_VERBS):
            values = series(phrases.value(argument.value, SUM) for argument in node.arguments)
            flag = flag_clause(phrases.value(owner, WORD), spaced(node.name.text), holds)
            return f"{flag} ({values})" if values else flag, TEST
        case nodes.Compare():
            left, right = phrases.value(node.left, TEST), phrases.value(node.right, TEST)
            if node.operator != "has":
                if_so, if_not = _COMPARISONS[node.operator]
                return clause(left, "is", (if_so if holds else if_not) + right), TEST
            verb, rest = ("has", right) if holds else ("does", f"not have {right}")
            return clause(left, verb, rest), TEST
        case nodes.Is():
            kind = negation + _sort(phrases, node.kind)
            return clause(phrases.value(node.operand, WORD), "is", kind), TEST
        case nodes.Attempt() if holds:
            subject = phrases.value(node.subject, WORD)
            verb = "passes" if node.passes else "fails"
            return clause(subject, verb, phrases.fired(node.event)), TEST
        case nodes.Chose():
            return f"{spaced(node.name.text)} was {negation}chosen", TEST
        case nodes.Attr():
            return flag_clause(phrases.value(node.owner, WORD), spaced(node.name.text), holds), TEST
        case nodes.Var() if is_option(phrases.meanings.get(node.name.span)):
            return f"the option {node.name.text} is {'on' if holds else 'off'}", TEST
        case nodes.Logic() | nodes.Attempt():
            return f"not ({phrases.test(node)})", TEST
        case nodes.Conditional() if holds:
            return phrases.phrase(node)
    return negation + phrases.value(node, PRODUCT), TEST
