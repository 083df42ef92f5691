"""Finding `instead of` rules from unrelated packs that claim the same case.

Only the first such rule that applies runs. Between two in one thing, or two outside any thing,
"first" would be a matter of load order, which must never pick a winner.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product, starmap

from ccdsl.errors import Diagnostic, Span
from ccdsl.model import ir
from ccdsl.packs.conflicts import Ledger
from ccdsl.packs.loading import PackFile

_STAGE = "instead of "


def rival_rules(
    functions: Sequence[ir.AnyFunction], files: tuple[PackFile, ...]
) -> Iterator[Diagnostic]:
    """Report rules that surely share a case as mistakes, and those that may as warnings."""
    groups: dict[tuple[object, ...], list[ir.RuleFunction]] = {}
    file_of = {file.source.name: file for file in files}
    for each in functions:
        if isinstance(each, ir.RuleFunction) and each.rule.stage.startswith(_STAGE):
            rule = each.rule
            groups.setdefault((rule.stage, rule.owner, rule.position), []).append(each)
    ledger = Ledger(files)
    for first, second in (pair for group in groups.values() for pair in combinations(group, 2)):
        one, other = (file_of[each.rule.span.source.name] for each in (first, second))
        is_related = ledger.sees(one, other) or ledger.sees(other, one)
        agree = _wording(first.rule.span) == _wording(second.rule.span)
        pairs = product(_conditions(first), _conditions(second))
        if not (is_related or agree or any(starmap(_contradicts, pairs))):
            yield _conflict(first, second)


def _wording(span: Span) -> str:
    return " ".join(span.text.casefold().split())


def _conditions(function: ir.RuleFunction) -> set[object]:
    tests = (_required_value(guard.test) or _wording(guard.span) for guard in function.guards)
    return {*tests, *filter(None, [function.rule.anchor])}


def _required_value(test: ir.Expr) -> tuple[int, object] | None:
    """Return the role and the value, if this tests a role against a fixed value or named thing."""
    match test:
        case ir.Operation(operator="==", left=ir.Slot(index=role), right=ir.Const(value=value)):
            return role, value
        case ir.Call(function="same", arguments=[ir.Slot(index=role), thing]):
            return (role, thing.type.name) if ir.is_a_name(thing) else None
    return None


def _contradicts(one: object, other: object) -> bool:
    match one, other:
        case (int(role), value), (int(other_role), other_value):
            return role == other_role and value != other_value
    return one == f"not {other}" or other == f"not {one}"


def _conflict(first: ir.RuleFunction, second: ir.RuleFunction) -> Diagnostic:
    is_sure = _conditions(first) <= _conditions(second) or _conditions(second) <= _conditions(first)
    names = f"`{first.rule.span.source.name}` and `{second.rule.span.source.name}`"
    case = "the same case" if is_sure else "cases that may overlap"
    return Diagnostic(
        second.rule.header,
        f"{names} both have an `{first.rule.stage}` rule for {case}, and only one can run.",
        "Leave one out, or put `first` before the colon of the one that is to win.",
        ((first.rule.header, "The other rule is here."),),
        severity="error" if is_sure else "warning",
        is_playable=True,
    )
