"""Work out the common case of a small operation in place, since a Python call costs more.

Each rewrite gives what the operation itself would, and most call it for the other cases. A value
that is needed twice is bound to a temporary where it is first evaluated.
"""

import operator

import attrs

from ccdsl.compile.passes.building import (
    GAME,
    NONE,
    WORLD,
    WRITES,
    all_of,
    any_of,
    call,
    const,
    dot,
    either,
    index,
    is_int,
    local,
    negation,
    temporary,
    test,
)
from ccdsl.compile.passes.unread import is_idle
from ccdsl.dice.quick import outcomes
from ccdsl.engine.actions import answering, dice_rolls, improvising, performing, roster
from ccdsl.engine.bookkeeping import ACTIVE, DORMANT, LIVE, ROUND, SPENT, STANDING
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.registry import name_of
from ccdsl.engine.state import fields, holdings, resets, writes
from ccdsl.engine.time import turns
from ccdsl.engine.values import collections, numbers, texts
from ccdsl.model import ir
from ccdsl.model.ruleset import DEAD, Ruleset
from ccdsl.model.types import NUMBER, TEXT, UNKNOWN, Type
from ccdsl.names import name_key

_CHANCE = dot(GAME, "chance")
_IS_DIRECTED = any_of(
    test("is not", dot(GAME, "direction"), NONE), test("in", const(STANDING.key), WORLD)
)


class FastPaths:
    def __init__(
        self, ruleset: Ruleset, is_sampled: bool = False, is_line_up: bool = False
    ) -> None:
        """Only for a line-up is it known that whatever rolls the dice also counts them as steps."""
        self._is_sampled, self._is_line_up, self._has_tables = is_sampled, is_line_up, False
        self._notes_rolls = is_sampled and "every" in ruleset.stages  # Only the clock asks.
        self._ruleset = ruleset

    def __call__(self, function: ir.AnyFunction) -> ir.AnyFunction:
        is_busy = isinstance(function, ir.Function) and (function.event or function.keeps_data)
        self._has_tables = self._is_sampled and bool(is_busy)  # They take room in the cache.
        if self._must_note(function.body):
            note = ir.Store(function.body[0].span, dot(GAME, "may_differ"), const(True))
            function = attrs.evolve(function, body=(note, *function.body))
        fast = ir.rewrite(function, self._expression)
        match function, fast:
            case ir.RuleFunction(guards=guards), ir.RuleFunction() if self._must_note(guards):
                return attrs.evolve(fast, guards=guards)  # They run before the note is made.
        return fast

    def _must_note(self, code: object) -> bool:
        return self._notes_rolls and name_of(dice_rolls.roll) in ir.calls_in(code)

    def _expression(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Call) and node.function in OPERATIONS and (fast := self._fast(node)):
            return ir.Inlined(node.type, fast, node.span)
        if isinstance(node, ir.Read) and not node.certain and isinstance(node.key, ir.Const):
            owner = self._expression(call(fields.having, node.owner, node.key))
            return attrs.evolve(node, owner=owner, certain=True)
        return node

    def _fast(self, node: ir.Call) -> ir.Expr | None:
        def slow(*arguments: ir.Expr) -> ir.Expr:
            return attrs.evolve(node, arguments=arguments)

        function = OPERATIONS[node.function].function
        match function, node.arguments:
            case collections.first | collections.last, [items]:
                first, again = _twice(items)
                return either(first, index(again, const(-(function is collections.last))), NONE)
            case _, [left, right] if function in (max, min):
                (one, one_again), (other, other_again) = _twice(left), _twice(right)
                beaten = test("<" if function is max else ">", one, other)
                return either(beaten, other_again, one_again)
            case answering.is_directed, []:
                return _IS_DIRECTED
            case answering.chose | answering.offer, _:
                return all_of(_IS_DIRECTED, node)
            case improvising.improvising, []:
                is_chosen = test("in", const(improvising.IMPROVISING.key), WORLD)
                return all_of(test("==", dot(GAME, "depth"), const(1)), is_chosen)
            case turns.active, []:
                first, again = _twice(index(WORLD, const(ACTIVE.key)))
                return either(all_of(first, dot(again, "takes_turns")), again, NONE)
            case numbers.natural_of_roll, [roll]:
                first, again = _twice(roll)
                return ir.Invoke(node.type, local("getattr"), (first, const("natural"), again))
            case collections.need, [value, what]:
                first, again = _twice(value)
                return either(test("is", first, NONE), slow(again, what), again)
            case fields.having, [thing, ir.Const() as key]:
                first, again = _twice(thing)
                has_it = test("in", key, dot(dot(first, "shape"), "fields"))
                return either(has_it, again, slow(again, key))
            case collections.same_contents, [value, ir.Const(value="") as empty]:
                first, again = _twice(value)
                return any_of(test("==", first, empty), slow(again, empty))
            case dice_rolls.roll, [ir.Const(value=formula), roller] if (
                self._has_tables and is_idle(roller) and (table := outcomes(formula))
            ):
                uniform, again = _twice(dot(_CHANCE, "uniform"))
                scaled = test("*", ir.Invoke(UNKNOWN, again, ()), const(float(len(table))))
                drawn = index(const(table), ir.Invoke(UNKNOWN, local("floor"), (scaled,)))
                rolled = ir.Invoke(node.type, dot(_CHANCE, "roll"), node.arguments)
                return either(uniform, drawn, rolled)
            case dice_rolls.roll, _ if self._is_line_up:
                return ir.Invoke(node.type, dot(_CHANCE, "roll"), node.arguments)
            case dice_rolls.is_dice, [value] if ir.is_brief(value):
                return all_of(test("is not", value, NONE), negation(is_int(value)), node)
            case holdings.is_unheld, [thing, holder] if ir.is_brief(thing):
                return all_of(thing, test("is", ir.Holder(UNKNOWN, thing), NONE), holder)
            case collections.narrow, [value, ir.Const(value=Type(tag="thing", name=kind)), _]:
                first, again = _twice(value)
                fits = all_of(first, test("in", const(kind), dot(dot(again, "shape"), "ancestry")))
                return either(fits, again, slow(again, *node.arguments[1:]))
            case resets.is_spent, [this, ir.Const(value=rule), _, ir.Const(value=None)]:
                return test(
                    "in", const(SPENT[rule].key), dot(any_of(this, dot(GAME, "world")), "data")
                )
            case performing.assumed, []:
                return all_of(dot(GAME, "is_doer_assumed"), node)
            case operator.neg, [number] if number.type == NUMBER:
                return test("-", const(0), number)
            case numbers.bounded, [number]:
                first, again = _twice(number)
                above = test(">", first, const(-numbers.SMALL))
                below = test("<", again, const(numbers.SMALL))
                return either(all_of(above, below), again, slow(again))
            case collections.contains, [
                ir.Call(function="range", arguments=[low, high]),
                value,
            ] if isinstance(low, ir.Const) and isinstance(value, ir.Local) and value.type == NUMBER:
                return all_of(test(">=", high, value), test(">=", value, low))
            case collections.has_key, [entries, key] if ir.is_brief(key):
                first, again = _twice(entries)
                return either(first, slow(again, key), const(False))
            case collections.contains, [ir.Items(items=names), thing] if (
                thing.type.required.tag == "thing" and all(map(ir.is_a_name, names))
            ):
                return _has_shape(thing, *names)
            case collections.same, [thing, name] if (
                ir.is_a_name(name) and thing.type.required.tag == "thing"
            ):
                return _has_shape(thing, name)
            case fields.is_dead, [creature]:
                first, again = _twice(creature)
                readers = index(dot(GAME, "readers"), const(DEAD))
                return negation(
                    negation(ir.Invoke(node.type, index(readers, dot(first, "shape")), (again,)))
                )
            case collections.contains, [items, thing] if ir.is_a_name(thing):
                first, again = _twice(items)
                return either(first, slow(again, thing), const(False))
            case collections.contains, [items, value] if _is_exact(items, value):
                return test("in", value, items)
            case collections.contains, [ir.Const(value=tuple(words)), value] if (
                value.type == TEXT and all(type(word) is str for word in words)
            ):
                key = ir.Call(TEXT, name_of(name_key), (value,))
                return test("in", key, const(frozenset(map(name_key, words))))
            case texts.text, [value] if value.type.tag == "enum":
                return value
            case holdings.holds, [who, ir.Call(arguments=[shape]) as name] if ir.is_a_name(name):
                first, again = _twice(who)
                found = ir.Invoke(UNKNOWN, dot(again, "family"), ())
                family, things = _twice(any_of(dot(first, "known_family"), found))
                copy = index(things, index(index(dot(things, "held"), shape), const(0)))
                awake = ir.Not(node.type, test("in", const(DORMANT.key), dot(copy, "data")))
                counts = any_of(awake, slow(again, name))
                return all_of(test("in", shape, dot(family, "held")), counts)
            case collections.item, [items, place]:
                (all_, all_again), (at, at_again) = _twice(items), _twice(place)
                size = ir.Call(UNKNOWN, "count", (all_,))
                fits = all_of(test(">=", size, at), test(">", at_again, const(0)))
                chosen = index(all_again, test("-", at_again, const(1)))
                return either(fits, chosen, slow(all_again, at_again))
            case holdings.holds, [who, thing] if ir.is_brief(who) and thing.type.tag == "thing":
                first, again = _twice(thing)
                is_own = test("is", dot(first, "parent"), who)
                live = index(dot(again, "data"), const(LIVE.key))
                awake = ir.Not(node.type, test("in", const(DORMANT.key), dot(again, "data")))
                return any_of(all_of(is_own, live, awake), slow(who, again))
            case fields.member, [owner, ir.Const(value=name), *rest] if self._is_a_define(name):
                first, again = _twice(owner)
                version = index(local(f"versions of {name}"), dot(first, "shape"))
                return ir.Invoke(node.type, version, (again, *rest))
            case collections.entry, [entries, key, ir.Const() as absent] if (
                key.type.tag in ("enum", "number") and entries.type.key == key.type
            ):
                return ir.Invoke(node.type, dot(entries, "get"), (key, absent))
            case collections.entry, [entries, key, absent] if ir.is_brief(key):
                first, again = _twice(entries)
                is_there = test("in", key, first)
                return either(is_there, index(again, key), slow(again, key, absent))
            case writes.note_harm, [by, means, fall]:
                source, at = dot(local("cause"), "source"), ir.Call(UNKNOWN, "count", (WRITES,))
                entry = ir.Items(UNKNOWN, (at, by, any_of(means, source), fall))
                return ir.Invoke(node.type, local("harm"), (entry,))
            case roster.enemies, [ir.Local() as me]:
                known = ir.Invoke(node.type, dot(dot(GAME, "foes"), "get"), (me,))
                return any_of(known, node)
            case turns.round_, []:
                return index(WORLD, const(ROUND.key))
            case collections.is_a, [thing, shape]:
                first, again = _twice(thing)
                is_one = test("in", shape, dot(dot(again, "shape"), "ancestry"))
                return all_of(test("is not", first, NONE), is_one)
            case collections.same, [left, right] if (
                left.type.required.tag == right.type.required.tag == "thing"
            ):
                (one, one_again), (other, other_again) = _twice(left), _twice(right)
                given: list[ir.Expr] = [
                    test("is not", each, NONE) for each in (one_again, other_again)
                ]
                alike: ir.Expr = test("is", dot(one_again, "shape"), dot(other_again, "shape"))
                if self._ruleset.is_creature(left.type.required):  # Equal only to its original.
                    given.insert(0, dot(GAME, "has_original_creature"))
                    alike = negation(all_of(dot(one_again, "id"), dot(other_again, "id")))
                equal = all_of(*given, alike, slow(one_again, other_again))
                return any_of(test("is", one, other), equal)
        return None

    def _is_a_define(self, key: str) -> bool:
        return all(key in shape.defines for shape in self._ruleset.members[key])


def _twice(value: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    """Return code that evaluates a value, and code that reads it again afterwards."""
    if isinstance(value, ir.Local | ir.Const):
        return value, value
    again = temporary(value.type)
    return ir.Bind(value.type, again.name, value), again


def _has_shape(thing: ir.Expr, *names: ir.Expr) -> ir.Expr:
    """A declared thing equals all its copies."""
    first, again = _twice(thing)
    ids = tuple(id.value for id in ir.walk(names) if isinstance(id, ir.Const))
    return all_of(
        test("is not", first, NONE), test("in", dot(dot(again, "shape"), "id"), const(ids))
    )


def _is_exact(items: ir.Expr, value: ir.Expr) -> bool:
    """Tell whether Python's `in` will do, as it does for values that have one spelling."""
    return items.type.inner.tag == value.type.tag == "enum" and (
        isinstance(items, ir.Const) or is_idle(value)
    )
