"""A private copy of a game, on which commands are tried many times and taken back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from ccdsl.check.reads import names_in
from ccdsl.check.typed import check_command, check_expression
from ccdsl.compile.compiler import compile_unit
from ccdsl.compile.program import Session, compile_packs
from ccdsl.compile.units import Unit, Variant, heeds_overrules
from ccdsl.engine.bookkeeping import VARIABLES
from ccdsl.engine.chance import Chance
from ccdsl.engine.records import Record
from ccdsl.engine.state import originals
from ccdsl.engine.things import Thing
from ccdsl.engine.trace import Trace
from ccdsl.errors import Span
from ccdsl.model import ir
from ccdsl.model.types import UNKNOWN, Names, Type
from ccdsl.packs.loading import Sources
from ccdsl.syntax import nodes
from ccdsl.syntax.trees import nodes_in

Runnable = nodes.Statement | nodes.Option | nodes.Expr

_CACHE_SIZE = 512
_units: dict[Hashable, tuple[Unit, Type, frozenset[str]]] = {}


class Workbench:
    """`commands` are those to be run. If one overrules, the variant has to heed that."""

    def __init__(
        self,
        sources: Sources,
        records: dict[int, Record],
        commands: Iterable[object] = (),
        variant: Variant = "plain",
        on_demand: bool = False,
    ) -> None:
        overrules = any(
            isinstance(part, nodes.Directed) and part.overrules
            for part in nodes_in(tuple(commands))
        )
        variant = "silent" if overrules and not heeds_overrules(variant) else variant
        program = (
            compile_packs(sources, variant, is_edit=True)
            if on_demand
            else compile_packs(sources, variant)
        )
        self.session = Session(program, Chance(), dict(records))
        self.game = self.session.game
        self._scene: Hashable = None
        self._seen: tuple[object, object] = (None, None)
        self._functions: dict[Hashable, Callable[[], object]] = {}
        self._types: dict[Span, Type] = {}
        self.named: set[str] = set()  # All that the commands so far mention, in any branch.

    def bind(self, names: Names, values: Sequence[object]) -> None:
        """Bind values to names, as `let` does. They may come from the game that was copied."""
        world = self.game.world.data
        for (key, of), value in zip(names, values, strict=True):
            world[VARIABLES.key] = {**world.get(VARIABLES.key, {}), key: of}
            world[f"let {key}"] = self._copied(value)

    def _copied(self, value: object) -> object:
        match value:
            case Thing(id=0):
                return originals.prototype(self.game, value.shape.id)
            case Thing():
                return self.session.codec.decode({"thing": value.id})
            case tuple() | list():
                return type(value)(map(self._copied, value))
            case dict():
                return {self._copied(key): self._copied(each) for key, each in value.items()}
        return value

    def run(self, node: Runnable) -> object:
        """Carry out a command, or work out an expression, whole or not at all."""
        function = self._function(node)
        if self.game.trace:
            self.game.trace = Trace()
        with self.session.transaction():
            return function()

    def enum_order(self, node: nodes.Expr) -> tuple[str, ...]:
        """Return the declared values of the enum that an expression gave, if it gave one."""
        found = self._types.get(node.span, UNKNOWN).required
        if found.name or not found.values:
            return found.values
        # Values that are written out, as in `calm if … else cross`, do not name their enum.
        enums = (enum.values for enum in self.game.ruleset.enums.values())
        return next((values for values in enums if set(found.values) <= set(values)), ())

    def _function(self, node: Runnable) -> Callable[[], object]:
        """Compile a node once for each set of creatures and variables, since names depend on it."""
        game = self.game
        creatures, variables = game.creatures(), VARIABLES.of(game.world)
        if creatures is not self._seen[0] or variables is not self._seen[1]:
            self._seen = (creatures, variables)
            cast = tuple([(creature.name, creature.shape) for creature in creatures])
            self._scene = (cast, tuple((variables or {}).items()))
        key: Hashable = (node.span, type(node).__name__, self._scene)
        if key not in self._functions:
            if len(self._functions) >= _CACHE_SIZE:
                self._functions.clear()
            unit, self._types[node.span], named = self._unit(node, key)
            self.named |= named
            self._functions[key] = unit.load(game.functions)["command"]
        return self._functions[key]

    def _unit(self, node: Runnable, key: Hashable) -> tuple[Unit, Type, frozenset[str]]:
        program = self.session.program
        compiled = _units.get((program, key))
        if compiled is None:
            around = self.session.surroundings()
            if isinstance(node, nodes.Expr):
                checked = check_expression(node, around, roll=True)
            else:
                checked = check_command(node, around)
            if len(_units) >= _CACHE_SIZE:
                _units.clear()
            unit = compile_unit(checked.functions, program.ruleset, program.variant)
            function = checked.functions[-1]
            value = ir.returned_by(function) if isinstance(function, ir.Function) else None
            named = frozenset(name for each in checked.functions for name in names_in(each))
            compiled = _units[program, key] = unit, value.type if value else UNKNOWN, named
        return compiled
