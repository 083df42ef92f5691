"""Find the defines that are worth memoising, and what each depends on. See `engine.memos`."""

from functools import cache, cached_property

from ccdsl.compile.passes.building import NONE, call, const
from ccdsl.compile.passes.effects import FOREIGN, HOLDER, VOLATILE, Effects
from ccdsl.engine.dependents import DEFAULT, MODIFIERS, STANDING, Dependencies
from ccdsl.engine.operations import OPERATIONS
from ccdsl.engine.state.fields import member, reader_of
from ccdsl.model import ir
from ccdsl.model.ruleset import OUT, OWN_TURN, SIDE

_LOOKUP, _LOOKUP_BY_TUPLE = 8, 35  # What a lookup costs, in nodes.
_CALL, _SEARCH = 8, 30
_HASHABLE = ("thing", "number", "enum", "yes/no", "side", "text")


class Purity:
    def __init__(self, effects: Effects) -> None:
        self._effects, self._ruleset = effects, effects.ruleset
        self.of_define = cache(self._of_define)

    def dependencies(self) -> dict[str, Dependencies]:
        found = {name: self.of_define(name) for name in self._effects.functions}
        for stage in self._ruleset.stages:
            if stage.startswith(MODIFIERS):
                key = stage.removeprefix(MODIFIERS)
                read = ir.Read(NONE.type, NONE, const(key))
                found[reader_of(key)] = self._of(reader_of(key), read, takes_one_thing=True)
        tests = (name for block, name in self._ruleset.blocks.items() if block.is_test)
        for name in self._effects.functions.keys() & {*tests, self._ruleset.turn_order}:
            found[name] = self._of(name, self._effects.functions[name], takes_one_thing=False)
        standing = tuple(call(member, NONE, const(key)) for key in (OUT, SIDE))
        if not self._effects.may(VOLATILE, standing):
            inputs, compared = self._effects.inputs(standing)
            if inputs.isdisjoint(self._unsettled):
                found[STANDING] = Dependencies(inputs | compared)
        copied = (it for it in self._ruleset.shapes.values() if not it.holdings)
        for default in {field.function for it in copied for field in it.fields.values()}:
            if default and self._is_fixed(default, self._unsettled | {HOLDER}):
                found[DEFAULT + default] = Dependencies(frozenset())
        return {name: each for name, each in found.items() if each}

    def is_looked_up(self, name: str) -> bool:
        """Tell whether a define's memo is so cheap that inlining the define would be a loss."""
        found = self.of_define(name)
        return bool(found and found.takes_one_thing and not found.is_reentrant)

    def _of_define(self, name: str) -> Dependencies | None:
        """Only one whose arguments can be a key counts. Their types show where it uses them."""
        function = self._effects.functions.get(name)
        if not isinstance(function, ir.Function) or name not in self._often_called:
            return None
        parts = list(ir.parts_of(function))
        tags = {each.name: each.type.required.tag for each in parts if isinstance(each, ir.Local)}
        given = [(tags | {ir.THIS: "thing"}).get(each) for each in function.parameters]
        least = _LOOKUP if given == ["thing"] else _LOOKUP_BY_TUPLE
        if sum(map(_cost, parts)) < least or not all(tag in _HASHABLE for tag in given):
            return None
        return self._of(name, function, takes_one_thing=given == ["thing"])

    def _of(self, name: str, code: ir.Node, takes_one_thing: bool) -> Dependencies | None:
        effects = self._effects
        if effects.may(VOLATILE, code):
            return None
        inputs, compared = effects.inputs(code)
        stages = [each for each in inputs if each.startswith(MODIFIERS)]
        is_reentrant = any(name in self._unmodified_in[stage] for stage in stages)
        is_local = takes_one_thing and not effects.may(FOREIGN, code)
        # Health changes so often that only what is asked about most is worth keeping.
        is_often_changed = not (
            inputs.isdisjoint(self._ruleset.health_fields)
            or (is_local and isinstance(code, ir.Function))
        )
        is_often_changed |= not inputs.isdisjoint(self._turn_state)
        if is_often_changed or not inputs.isdisjoint(self._unsettled):
            return None
        inputs |= compared | ({MODIFIERS} if stages else set())
        return Dependencies(inputs, takes_one_thing, is_local, is_reentrant)

    @cached_property
    def _unmodified_in(self) -> dict[str, set[str]]:
        """By a field's stage, what may run while that field ignores its modifiers."""
        stages = (stage for stage in self._ruleset.stages if stage.startswith(MODIFIERS))
        stored: dict[str, list[ir.Expr]] = {stage: [] for stage in stages}
        for function in self._effects.functions.values():
            for node in ir.statements_in(function.body):
                match node:
                    case ir.Store(place=ir.Read() as place, from_unmodified=True):
                        for key in ir.keys_of(place):
                            stored.get(MODIFIERS + key, []).append(node.value)
        return {
            stage: self._effects.within_read(stage.removeprefix(MODIFIERS), tuple(values))
            for stage, values in stored.items()
        }

    @cached_property
    def _often_called(self) -> set[str]:
        """What rules or the engine keep calling. Defaults and the like are worked out only once."""
        ruleset, effects = self._ruleset, self._effects
        fields = {each for shape in ruleset.shapes.values() for each in shape.fields.values()}
        called = [each.function for each in fields if each.resets or each.resets_on]
        called += [it.function for each in fields for it in (each.floor, each.ceiling) if it]
        asked = (call(member, NONE, const(key)) for key in ruleset.fallbacks)
        named = effects.names_in((*effects.functions.values(), *asked))
        return {*named, *filter(None, called)}

    @cached_property
    def _turn_state(self) -> set[str]:
        """The fields that last a turn, and so change about as often as they are read."""
        fields = (each for shape in self._ruleset.shapes.values() for each in shape.fields.values())
        return {each.key for each in fields if each.resets in ("turn", OWN_TURN)}

    @cached_property
    def _unsettled(self) -> set[str]:
        """The fields of originals that go by the state of the game."""
        shapes = map(self._ruleset.shapes.__getitem__, self._ruleset.unsettled)
        defaults = {(key, it.function) for shape in shapes for key, it in shape.fields.items()}
        found: set[str] = set()
        while more := {
            key
            for key, name in defaults
            if name and key not in found and not self._is_fixed(name, found)
        }:
            found |= more
        return found

    def _is_fixed(self, default: str, changeable: set[str]) -> bool:
        """Tell whether a default goes by nothing but options, and inputs other than these."""
        code = ir.Call(NONE.type, default, ())
        if self._effects.may(VOLATILE, code):
            return False
        inputs = frozenset.union(*self._effects.inputs(code))
        shared = map(self._ruleset.shared.__getitem__, inputs & self._ruleset.shared.keys())
        return inputs.isdisjoint(changeable) and all(
            each.is_option and each.type.element.tag != "thing" for each in shared
        )


def _cost(node: ir.Expr) -> int:
    if isinstance(node, ir.Call):
        operation = OPERATIONS.get(node.function)
        return _CALL if not operation or operation.effects else 2
    return _SEARCH if isinstance(node, ir.Each) else 1
