"""Propagate constants, copies and facts through a function's locals, folding what they settle.

The walk carries what each local is known to equal: a constant, another local, or an inlined event's
record. It also carries what some tests are known to give for it, such as `is_dice`. Where branches
meet, only what they agree on is kept, and a loop forgets whatever it stores. Every store stays in
place, and `unread` then drops those that nothing needs.
"""

from collections.abc import Container, Iterable
from functools import lru_cache, partial

import attrs

from ccdsl.compile.passes.building import const, either, local, negation, when
from ccdsl.compile.passes.constants import decided, folded
from ccdsl.compile.passes.exits import without_exits
from ccdsl.compile.passes.frames import slot_of_record
from ccdsl.engine.actions.dice_rolls import is_dice
from ccdsl.engine.registry import name_of
from ccdsl.engine.state.holdings import in_hand, is_unheld
from ccdsl.engine.values.collections import has_none, missing
from ccdsl.model import ir
from ccdsl.model.ruleset import blank

# By a local's name, or a test's and its arguments': the value, and the locals that it depends on.
Known = dict[str | tuple[str | None, ...], tuple[ir.Expr, frozenset[str]]]

_IS_DICE, _IS_UNHELD = name_of(is_dice), name_of(is_unheld)
_NEVER_NONE = {name_of(each) for each in (has_none, in_hand, missing)}
_PRESENT = "is not none"
_NO = const(False)
_COPIED = (ir.Const, ir.Local, ir.Record, ir.Conditional)


def propagate(tactics: Container[str], function: ir.AnyFunction) -> ir.AnyFunction:
    present = {ir.THIS} if ir.name_of(function) in tactics else set()
    if isinstance(function, ir.Function) and (event := function.event):
        roles = (role for role in event.roles if role.type.tag == "thing" and not role.has_default)
        present = {ir.EVENT, *(ir.role_name(role.index) for role in roles)}
    known: Known = {(_PRESENT, name): _presence(name) for name in present}
    return attrs.evolve(function, body=_Walk().block(function.body, known))


@attrs.frozen
class _Present:
    """The locals that are known not to be none."""

    known: Known

    def __contains__(self, name: object) -> bool:
        return (_PRESENT, name) in self.known


@lru_cache(4096)  # Branches agree on a fact only if it is the very same one.
def _presence(name: str) -> tuple[ir.Expr, frozenset[str]]:
    return _NO, frozenset((name,))


class _Walk:
    def value(self, node: ir.Expr, known: Known) -> ir.Expr:
        simplify = partial(self.simplified, known)
        return simplify(ir.rewrite(node, simplify))

    def simplified(self, known: Known, node: ir.Expr) -> ir.Expr:
        match node:
            case ir.Local() if node.name in known:
                return attrs.evolve(known[node.name][0], type=node.type)
            case ir.Call() if _key_of(node) in known:
                return known[_key_of(node)][0]
            case ir.Slot(event=ir.Record()):
                return slot_of_record(node)
            case ir.Slot(event=ir.Conditional(chosen=ir.Record(name=name)) as maybe) if name:
                found = slot_of_record(attrs.evolve(node, event=maybe.chosen))
                return either(maybe.condition, found, const(blank(node.type)))
            case ir.Operation(
                operator="is",
                left=ir.Conditional(chosen=ir.Record(name=name)) as maybe,
                right=ir.Const(value=None),
            ) if name:
                return negation(maybe.condition)
            case ir.Conditional(condition=ir.Not(operand=ir.Local(name=flag))):
                return attrs.evolve(
                    node, otherwise=ir.rewrite(node.otherwise, partial(_given, flag))
                )
        simpler = folded(node, _Present(known))
        is_new = isinstance(node, ir.Inlined) and node.arguments and simpler is not node
        return self.value(simpler, known) if is_new else simpler

    def block(self, body: Iterable[ir.Statement], known: Known) -> ir.Block:
        """Update `known` to what holds after the block."""
        code: ir.Code = []
        for each in (each for node in body for each in self.statement(node, known)):
            merged = _merged(code[-1], each) if code else None
            code[len(code) - bool(merged) :] = [merged or each]
        return tuple(code)

    def statement(self, node: ir.Statement, known: Known) -> ir.Block:
        match node:
            case ir.Store(place=ir.Local(name=name)):
                _learn(name, value := self.value(node.value, known), known)
                return (ir.Store(node.span, node.place, value),)
            case ir.If(branches=[(ir.Call(arguments=[ir.Local(name=name), _]) as test, _)]):
                code = self.branches(node, known)
                function, *_, holder = _key_of(ir.rewrite(test, partial(self.simplified, known)))
                if function == _IS_UNHELD and holder and name not in known:
                    # Trying it again in the same hands would change nothing.
                    known[function, name, holder] = _NO, frozenset((name, holder))
                return code
            case ir.If():
                return self.branches(node, known)
            case ir.Frame():
                return (attrs.evolve(node, body=self.block(node.body, known)),)
            case ir.For():
                match items := self.value(node.items, known):
                    case ir.Call(function="times", arguments=[ir.Const(value=1)]):
                        once = without_exits(node.body, ir.Stop, local(f"{node.name} goes on"))
                        start = ir.Store(node.span, local(node.name), const(0))
                        return self.block((start, *once), known)
                _forget_stored(node, known)
                return (attrs.evolve(node, items=items, body=self.block(node.body, dict(known))),)
            case ir.While() | ir.Reaction() | ir.Refused():
                _forget_stored(node, known)
                return (ir.with_blocks(node, lambda body: self.block(body, dict(known))),)
        return (decided(ir.rewrite(node, partial(self.simplified, known))),)

    def branches(self, node: ir.If, known: Known) -> ir.Block:
        def walked(body: ir.Block) -> ir.Block:
            body = self.block(body, outcome := dict(known))
            if not (body and isinstance(body[-1], ir.Return | ir.Stop)):
                outcomes.append(outcome)
            return body

        outcomes: list[Known] = []
        tested = tuple((self.value(test, known), body) for test, body in node.branches)
        choice = ir.with_blocks(decided(attrs.evolve(node, branches=tested)), walked)
        first, *others = outcomes or [{}]
        known.clear()
        known |= {k: v for k, v in first.items() if all(each.get(k) is v for each in others)}
        return (choice,) if ir.blocks_of(choice)[1:] else ir.blocks_of(choice)[0]


def _merged(first: ir.Statement, second: ir.Statement) -> ir.Statement | None:
    """Join two blocks that depend on one flag, if the first leaves the flag alone."""
    match first, second:
        case (
            ir.If(branches=[(ir.Local(name=flag) as test, one)], otherwise=[]),
            ir.If(branches=[(ir.Local(name=again), other)], otherwise=[]),
        ) if flag == again and not ir.mentions(one)[flag]:
            return when(first.span, test, *one, *other)
    return None


def _key_of(test: ir.Call) -> tuple[str | None, ...]:
    return test.function, *(it.name if isinstance(it, ir.Local) else None for it in test.arguments)


def _given(flag: str, node: ir.Expr) -> ir.Expr:
    match node:
        case ir.Conditional(condition=ir.Local(name=name)) if name == flag:
            return node.chosen
    return node


def _learn(name: str, value: ir.Expr, known: Known) -> None:
    match value:
        case (
            ir.Logic(operator="or", operands=[*_, ir.Call(function=last)]) | ir.Call(function=last)
        ):
            is_present = last in _NEVER_NONE
        case _:
            is_present = isinstance(value, ir.Local) and value.name in _Present(known)
    _forget(name, known)
    parts = list(ir.walk(value))
    names = frozenset(part.name for part in parts if isinstance(part, ir.Local))
    record = value.chosen if isinstance(value, ir.Conditional) else value
    is_copy = not parts[1:] or (isinstance(record, ir.Record) and record.name)
    if is_copy and name not in names and all(isinstance(part, _COPIED) for part in parts):
        known[name] = value, names | {name}
    if is_present:
        known[_PRESENT, name] = _presence(name)
    if value.type.tag in ("number", "dice"):
        tested = _IS_DICE, value.name if isinstance(value, ir.Local) else name
        known[tested] = const(value.type.tag == "dice"), names | {name}


def _forget_stored(node: ir.Statement, known: Known) -> None:
    for part in ir.statements_in((node,)):
        match part:
            case ir.For(name=name) | ir.Store(place=ir.Local(name=name)):
                _forget(name, known)


def _forget(name: str, known: Known) -> None:
    for key in [key for key, (_, names) in known.items() if name in names]:
        del known[key]
