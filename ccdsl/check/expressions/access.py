"""Checking `owner.name`, `owner[key]` and `name(arguments)`."""

from __future__ import annotations

from collections.abc import Container

import attrs

from ccdsl.check.conversions import as_typed, convert, describe, present
from ccdsl.check.expressions import arithmetic, inference, lists, lookup, members
from ccdsl.check.scope import FIRES, ROLLS, Scope, constant
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.ruleset import SECRET, DefineDef, EventDef, Ruleset, Shape, blank
from ccdsl.model.types import (
    DICE,
    FRACTION,
    NUMBER,
    TEXT,
    THING,
    UNKNOWN,
    YES_NO,
    Type,
    enum_of,
    list_of,
    optional,
    parted,
    thing_of,
)
from ccdsl.names import listing, suggest
from ccdsl.packs.hiding import HIDDEN
from ccdsl.syntax import nodes

ROLL_PARTS = {"faces": list_of(NUMBER), "natural": NUMBER, "text": TEXT}
_DICE_FUNCTIONS = ("maximum", "minimum", "dice")
_HAVE_MEMBERS = ("thing", "list", "map", "event", "amount")
_VARIABLE = ir.Local | ir.Slot | ir.Shared
_NUMBER_FUNCTIONS = ("max", "min", "abs", *_DICE_FUNCTIONS)
# What each function of two values needs, and how it is written.
_TWO_VALUES = {
    "alike": ("two things", "`alike(A, B)`"),
    "rerolling": ("dice and a number", "`rerolling(2d6, 2)` to roll each 1 or 2 again"),
    "swapping": ("dice and other dice", "`swapping(1d8 + 3, 1d10)` to get `1d10 + 3`"),
}
_YIELDING_FUNCTIONS = ("whole", "sides", "reads", *_TWO_VALUES)
FUNCTION_NAMES = (*_NUMBER_FUNCTIONS, *_YIELDING_FUNCTIONS, *lists.USAGES)


def attribute(scope: Scope, node: nodes.Attr) -> ir.Expr:
    if state := _rule_state(scope, node):
        return state
    owner, name = _owner(scope, node.owner), node.name
    match owner.type.tag:
        case "unknown":
            return ir.MISTAKE
        case "thing":
            found = members.member(scope, owner, name) or _held_copy(scope, owner, name)
            shape = scope.ruleset.shapes[owner.type.name]
            return found or members.no_such_member(scope, shape, name)
        case "event":
            event = scope.ruleset.events[owner.type.name]
            found = members.event_member(scope, owner, event, name)
            if not found and name.key == "under_way" and isinstance(owner, ir.Running):
                running = attrs.evolve(owner, or_finished=False)
                return ir.Operation(YES_NO, "is not", running, constant(None))
            return found or members.no_such_member(scope, event, name)
        case "list" if name.key in ("first", "last"):
            item = lists.item_type(scope, owner.type, node.owner.span)
            return ir.Call(optional(item), name.key, (owner,))
        case "map" if name.key == "keys":
            return ir.Call(list_of(owner.type.key or TEXT), "keys", (owner,))
        case "amount" if name.key in (parts := amount_members(owner.type)):
            return ir.Call(parts[name.key], f"{name.key}_of", (owner,))
        case "dice" if owner.type.name and name.key == "types":
            return ir.Call(amount_members(owner.type)["types"], "types_of_dice", (owner,))
        case "number" if name.key in ROLL_PARTS and isinstance(owner, _VARIABLE):
            return ir.Call(ROLL_PARTS[name.key], f"{name.key}_of_roll", (owner,))
    hints = {
        "list": "A list has `.first` and `.last`, and `count` gives its length.",
        "map": "It has `.keys`; read one value with brackets.",
        "number": "A roll kept by `let` or `result` has `.faces`, `.natural` and `.text`.",
        "amount": "It has `.total` and `.types`; read one part with brackets.",
        "dice": "Roll them first, with `let`.",
        "text": "To keep a thing with `let`, name it without quotes, with `_` for each space.",
    }
    what = f"`{node.owner.span.text}` is {describe(scope.ruleset, owner.type)}"
    hint = hints.get(owner.type.tag)
    return scope.report(name.span, f"{what}, so it has no `{name.text}`.", hint)


def _rule_state(scope: Scope, node: nodes.Attr) -> ir.Expr | None:
    """Check `Doom.ticks`, where `Doom` is a rule. Anything else that it can mean comes first."""
    rule = inference.as_name(node.owner)
    states = scope.ruleset.rule_state.get(rule.key) if rule else None
    if not (rule and states):
        return None
    state, event = states.get(node.name.key), scope.ruleset.events.get(rule.key)
    if event and (not state or node.name.key in (*event.slots, *event.defines)):
        return None
    other = lookup.variable(scope, rule) or lookup.named_value(scope, rule, None)
    if other and (not state or members.member(scope, other, node.name)):
        return None
    if state:
        return members.shared_value(scope, node.name, state)
    known = [each.name for each in states.values()]
    hint = suggest(node.name.text, known, f"It has {listing((f'`{n}`' for n in known), 'and')}.")
    return scope.report(node.name.span, f"The rule `{rule.text}` has no `{node.name.text}`.", hint)


def amount_members(of: Type) -> dict[str, Type]:
    return {"total": NUMBER, "types": list_of(parted("enum", of))}


def _held_copy(scope: Scope, holder: ir.Expr, name: nodes.Name) -> ir.Expr | None:
    """Check `Ana.Lamp`, the copy that she holds. A bare `Lamp` is the declared original."""
    shape = scope.ruleset.shapes[holder.type.name]
    own = next((thing for thing in shape.inner if thing.key == name.key), None)
    if own is None or shape.is_kind:  # Things of a kind may each have their own.
        if found := lookup.held_by_name(scope, holder, name, None):
            return found
        original = lookup.holdable(scope, name)
    else:
        original = lookup.referred_to(scope, name, own)
        if ir.is_a_name(holder):
            return original
    return original and scope.call(original.type, "held_copy", holder, original, span=name.span)


def _owner(scope: Scope, node: nodes.Expr) -> ir.Expr:
    if isinstance(node, nodes.Var) and node.name.key in scope.ruleset.events:
        found = lookup.variable(scope, node.name)
        if found is None and node.name.key in scope.checker.present:
            found = lookup.named_value(scope, node.name, None)
        is_roll = found and found.type == NUMBER and isinstance(found, ir.Local | ir.Slot)
        if not (is_roll or (found and found.type.required.tag in _HAVE_MEMBERS)):
            scope.checker.tracked_events.add(node.name.key)
            if scope.stage in ("modify", "before", "on", "forbid", "instead of"):
                scope.checker.event_reads.append((scope.cause, node.name))
            scope.checker.refer(node.span, scope.ruleset.events[node.name.key])
            return ir.Running(Type("event", node.name.key), node.name.key, or_finished=True)
    return present(scope, inference.name_or_value(scope, node), node.span)


def index(scope: Scope, node: nodes.Index, want: Type | None) -> ir.Expr:
    owner = present(scope, inference.name_or_value(scope, node.owner), node.owner.span)
    match owner.type.tag:
        case "unknown":
            return ir.MISTAKE
        case "map":
            return entry(owner, inference.check(scope, node.key, owner.type.key or UNKNOWN))
        case "list":
            place = inference.check(scope, node.key, NUMBER)
            item = lists.item_type(scope, owner.type, node.owner.span)
            return scope.call(item, "item", owner, place, span=node.span)
        case "thing":
            return _field_by_name(scope, owner, node.key)
        case "amount":
            return part_of(scope, owner, node.key)
        case "number" | "dice" if enums := scope.ruleset.part_types:
            label = inference.check(scope, node.key, enum_of("", enums))
            if label.type == UNKNOWN:
                return ir.MISTAKE
            return arithmetic.with_type(scope, owner, label, node.span, want)
    what = f"`{node.owner.span.text}` is {describe(scope.ruleset, owner.type)}"
    return scope.report(node.span, f"{what}, so brackets cannot pick from it.", "Remove them.")


def part_of(scope: Scope, amount: ir.Expr, node: nodes.Expr) -> ir.Expr:
    label = inference.check(scope, node, parted("enum", amount.type))
    return ir.Call(NUMBER, "part", (amount, label))


def entry(whole: ir.Expr, key: ir.Expr) -> ir.Expr:
    absent = blank(whole.type.inner)
    of = optional(whole.type.inner) if absent is None else whole.type.inner
    return ir.Call(of, "entry", (whole, key, constant(absent)))


def _field_by_name(scope: Scope, owner: ir.Expr, node: nodes.Expr) -> ir.Expr:
    ruleset, shape = scope.ruleset, scope.ruleset.shapes[owner.type.name]
    name = inference.as_name(node) if isinstance(node, nodes.Text) else None
    if name and shape.member(name.key):
        return members.member(scope, owner, name) or ir.MISTAKE
    any_value = Type("enum", values=tuple(ruleset.enum_values))
    key = present(scope, inference.infer(scope, node, any_value), node.span)
    if key.type == UNKNOWN:
        return ir.MISTAKE
    fields = [shape.fields[value] for value in key.type.values if value in shape.fields]
    types = {scope.checker.resolved(field).type for field in fields}
    if len(types) != 1:
        message = f"`{node.span.text}` does not name one sort of field of this {shape.name}."
        hint = "In the brackets goes a value of an enum whose values are fields' names."
        return scope.report(node.span, message, hint)
    scope.checker.refer(node.span, *fields)
    certain = len(fields) == len(key.type.values)
    return ir.Read(types.pop(), owner, key, certain)


def call(scope: Scope, node: nodes.Call, want: Type | None) -> ir.Expr:
    ruleset, key = scope.ruleset, node.name.key
    is_thing = not node.owner and node.arguments and scope.things_named(node.name)

    def defined(by: Shape | EventDef | Ruleset | None) -> DefineDef | None:
        """One that takes no values yields to a thing of the same name."""
        define = by.defines.get(key) if by else None
        return define if define and (define.parameters or not is_thing) else None

    if node.owner or defined(scope.shape):
        return _method(scope, node)
    if define := defined(scope.event):
        arguments = (scope.own_event(), *_arguments(scope, node, define))
        return members.call_define(scope, define, arguments, node.name.span)
    if define := defined(ruleset):
        return members.call_define(scope, define, _arguments(scope, node, define), node.name.span)
    if key in _NUMBER_FUNCTIONS:
        return _built_in(scope, node, want)
    if shape := shape_named(scope, node.name, want):
        return make(scope, shape, node.arguments, node.span)
    if key in FUNCTION_NAMES:  # These yield to a thing of the same name.
        return (_built_in if key in _YIELDING_FUNCTIONS else lists.function)(scope, node, want)
    known = [*ruleset.defines, *FUNCTION_NAMES, *(shape.name for shape in ruleset.shapes.values())]
    hint = suggest(node.name.text, known, "Declare it with `define`, or `use` its pack.")
    if key in ruleset.events:
        hint = f"An event takes no brackets: `{ruleset.events[key].usage()}`."
    return scope.report(node.name.span, f"There is nothing called `{node.name.text}` here.", hint)


def shape_named(scope: Scope, name: nodes.Name, want: Type | None) -> Shape | None:
    """Find a thing, or else a kind, by name."""
    ruleset = scope.ruleset
    things = scope.things_named(name)
    fitting = [shape for shape in things if want and want.required.name in shape.ancestry]
    kinds = filter(None, [ruleset.kind(name.key)])
    found = next(iter(ruleset.nearest(name.span, [*(fitting or things), *kinds])), None)
    if found:
        scope.checker.refer(name.span, found)
    return found


def _method(scope: Scope, node: nodes.Call) -> ir.Expr:
    owner = _owner(scope, node.owner) if node.owner else scope.this()
    if owner.type == UNKNOWN:
        return ir.MISTAKE
    if owner.type.tag == "thing":
        shape = scope.ruleset.shapes[owner.type.name]
        entries = members.declarations_of(scope, owner, node.name.key)
        if not entries:
            return members.no_such_member(scope, shape, node.name)
        if isinstance(entries[0], DefineDef):
            arguments = _arguments(scope, node, entries[0])
            return members.member(scope, owner, node.name, arguments) or ir.MISTAKE
    return _takes_no_brackets(scope, node.name.text, node.name.span)


def _takes_no_brackets(scope: Scope, name: str, span: Span) -> ir.Expr:
    return scope.report(span, f"`{name}` takes no brackets.", "Remove them.")


def _arguments(scope: Scope, node: nodes.Call, define: DefineDef) -> tuple[ir.Expr, ...]:
    names = [name for name, _ in define.parameters]
    given = {
        argument.name.key if argument.name else names[place]: argument.value
        for place, argument in enumerate(node.arguments[: len(names)])
    }
    if len(node.arguments) != len(names) or set(given) != set(names):
        if names:
            usage = f"Write `{define.name}({', '.join(names)})`."
            scope.report(node.span, f"`{define.name}` needs {len(names)} in its brackets.", usage)
        else:
            _takes_no_brackets(scope, define.name, node.span)
        return (ir.MISTAKE,) * len(names)
    return tuple(inference.check(scope, given[name], of) for name, of in define.parameters)


def _built_in(scope: Scope, node: nodes.Call, want: Type | None) -> ir.Expr:
    key, values = node.name.key, [argument.value for argument in node.arguments]
    if key in ("max", "min"):
        if len(values) < 2:
            hint = f"For a list, write `{'highest' if key == 'max' else 'lowest'} LIST`."
            return scope.report(node.span, f"`{key}` needs two or more numbers.", hint)
        return _extreme(scope, key, values, want.required if want else NUMBER)
    if key == "reads":
        return _reads(scope, node, values)
    needs, usage = _TWO_VALUES.get(key, ("one value", f"`{key}(…)`"))
    if len(values) != (2 if key in _TWO_VALUES else 1):
        return scope.report(node.span, f"`{key}` needs {needs}.", f"Write {usage}.")
    if key == "alike":
        things = tuple(inference.check(scope, each, optional(THING)) for each in values)
        return ir.Call(YES_NO, key, things)
    if key == "whole":
        exact = inference.check(scope, values[0], FRACTION)
        return ir.Call(NUMBER, "divide", (exact, constant(1), constant("down")))
    if key == "abs":
        return ir.Call(NUMBER, key, (inference.check(scope, values[0], NUMBER),))
    formula = inference.check(scope, values[0], DICE)
    if key in _TWO_VALUES:
        change = inference.check(scope, values[1], DICE if key == "swapping" else NUMBER)
        return scope.call(formula.type, key, formula, change, span=node.span)
    if formula.type.name and key in ("maximum", "minimum"):
        of = parted("amount", formula.type)
        return scope.call(of, f"{key}_of_parts", formula, span=node.span)
    of = formula.type if key == "dice" else NUMBER
    return scope.call(of, f"{key}_of_dice", formula, span=node.span)


def _reads(scope: Scope, node: nodes.Call, values: list[nodes.Expr]) -> ir.Expr:
    name = inference.as_name(values[1]) if len(values) == 2 else None
    if name is None:
        message = "`reads` needs a thing and the name of one of an event's values."
        return scope.report(node.span, message, "Write `reads(THING, NAME)`.")
    known = {key for event in scope.ruleset.events.values() for key in event.slots}
    if name.key not in known:
        hint = suggest(name.text, sorted(known), "Name a role, state or result of an event.")
        return scope.report(name.span, f"No event has a value called `{name.text}`.", hint)
    thing = inference.check(scope, values[0], THING)
    return scope.call(YES_NO, "reads_event_value", thing, constant(name.key), span=node.span)


def _extreme(scope: Scope, key: str, values: list[nodes.Expr], want: Type) -> ir.Expr:
    """Check `max` or `min`. Where an amount is wanted, the first one keeps its types."""
    if want.tag == "dice":
        return ir.Call(want, f"{key}_dice", tuple(inference.check(scope, v, want) for v in values))
    hint = want if want.tag in ("amount", "fraction") else NUMBER
    found = [(inference.infer(scope, value, hint), value) for value in values]
    if any(each.type.required == FRACTION for each, _ in found):
        exact = ((arithmetic.written_fraction(v) or each, v.span) for each, v in found)
        return ir.Call(FRACTION, key, tuple(convert(scope, e, FRACTION, at) for e, at in exact))
    kept = next((pair for pair in found if want.tag == "amount" and pair[0].type.name), None)
    numbers = [convert(scope, pair[0], NUMBER, pair[1].span) for pair in found if pair is not kept]
    if kept:
        return ir.Call(
            want, f"{key}_amount", (convert(scope, kept[0], want, kept[1].span), *numbers)
        )
    return ir.Call(NUMBER, key, tuple(numbers))


def make(scope: Scope, shape: Shape, arguments: tuple[nodes.Argument, ...], span: Span) -> ir.Expr:
    """Check `Thing(field: value)`, which makes a fresh copy."""
    given: dict[str, ir.Expr] = {}
    for argument in arguments:
        name = argument.name
        if name is None:
            return scope.report(argument.span, "Say which field this is.", "Write `field: value`.")
        if name.key in given:
            return scope.report(name.span, f"`{name.text}` is given twice.", "Keep one of them.")
        if name.key in shape.fields:
            scope.checker.refer(name.span, shape.fields[name.key])
            scope.checker.written.add(name.span)
            of = scope.checker.resolved(shape.fields[name.key]).type
        elif name.key == "name":
            of = TEXT
        elif name.key == SECRET and not shape.member(SECRET):
            of = YES_NO
        elif shape.member(name.key):
            message = f"`{name.text}` is not something that each copy can be given."
            return scope.report(name.span, message, "Leave it out.")
        else:
            return members.no_such_member(scope, shape, name)
        arithmetic.require_whole(scope, argument.value, of)
        given[name.key] = inference.check(scope, argument.value, of)
    for key in given.keys() & shape.holdings:
        given[key] = lookup.with_inner_things(shape, shape.fields[key], given[key])
    require_fields(scope, shape, given, span)
    scope.does(ROLLS, span)  # Its fields' defaults may roll dice.
    values = ir.Items(UNKNOWN, tuple(given.values()))
    of = thing_of(shape.id)
    return scope.call(of, "make", constant(shape.id), constant(tuple(given)), values, span=span)


def require_fields(scope: Scope, shape: Shape, given: Container[str], span: Span) -> None:
    if missing := [f for key, f in shape.fields.items() if f.required and key not in given]:
        needs = listing((f"`{field.name}`" for field in missing), "and")
        written = as_typed(shape.name)
        example = ", ".join(f"{field.name}: …" for field in missing)
        scope.report(span, f"`{shape.name}` needs {needs}.", f"Write `{written}({example})`.")


def unmodified(scope: Scope, node: nodes.Unmodified) -> ir.Expr:
    before = len(scope.effects)
    field = inference.infer(scope, node.operand)
    if isinstance(field, ir.Call) and ("#" in field.function or field.function == "member"):
        if any(effect == FIRES for effect, _ in scope.effects[before:]):
            message = "A define that sets off an event cannot be unmodified."
            return scope.report(node.span, message, "Leave out `unmodified`.")
        arguments = constant(field.function), *field.arguments
        return scope.call(field.type, "unmodified", *arguments, span=node.span)
    if isinstance(field, ir.Read):
        return attrs.evolve(field, modified=False)
    if field is ir.MISTAKE:
        return field
    hint = "Write `unmodified me.FIELD`."
    return scope.report(node.span, "Only a field or a define can be unmodified.", hint)


def roll_on(scope: Scope, node: nodes.RollOn) -> ir.Expr:
    tables, key = scope.ruleset.tables, node.table.key
    if scope.ruleset.in_game(node.span) and key + HIDDEN in tables:
        key += HIDDEN
    if key not in tables:
        names = [table.name for table in tables.values()]
        hint = 'Declare it with `table "NAME" on 1d6:`.'
        return scope.checker.no_such("table", node.table, names, hint)
    given = node.arguments or ()
    if given[1:] or any(each.name and each.name.key != "bonus" for each in given):
        hint = f"Write `roll on {node.table.span.text}(bonus: 2)`."
        return scope.report(node.span, "A roll on a table takes only a bonus.", hint)
    bonus = inference.check(scope, given[0].value, NUMBER) if given else constant(0, NUMBER)
    return members.call_define(scope, tables[key], (bonus,), node.span)
