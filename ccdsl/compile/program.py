"""A checked and compiled ruleset, and a game that runs on one.

The checker and the compiler are imported on first use, since a program from the cache needs
neither and the prompt opens sooner without them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

import attrs

from ccdsl import cache
from ccdsl.compile.units import Compiled, Unit, Variant, placed, skipped_passes
from ccdsl.engine import operations
from ccdsl.engine.bookkeeping import VARIABLES
from ccdsl.engine.chance import Chance
from ccdsl.engine.game import CancelAction, Game
from ccdsl.engine.memos import memoise_defines
from ccdsl.engine.records import Codec, Record
from ccdsl.engine.trace import Trace
from ccdsl.engine.values.modifiers import Change
from ccdsl.errors import Error, Span
from ccdsl.model.ruleset import BlockDef, Ruleset
from ccdsl.model.types import Names
from ccdsl.packs.loading import Sources

if TYPE_CHECKING:
    from ccdsl.check.examining import Checked
    from ccdsl.check.typed import CheckedCommand, Surroundings
    from ccdsl.compile.on_demand import OnDemand
    from ccdsl.syntax import nodes

_NEUTRAL = {"+=": 0, "-=": 0, "*=": 1, "/=": 1}


@attrs.frozen(eq=False)
class Program:
    sources: Sources
    ruleset: Ruleset
    unit: Unit | OnDemand
    variant: Variant


@lru_cache(maxsize=4)
def checked(sources: Sources) -> Checked:
    from ccdsl.check.examining import check_packs
    from ccdsl.check.revising import remember

    packs = check_packs(sources)
    remember(sources, packs)
    return packs


def cache_key(sources: Sources, build: object) -> str:
    parts = [(f.id, f.source.name, f.source.text, f.uses, f.folder) for f in sources.files]
    skipped = () if build == "traced" else skipped_passes() - {"line-up"}  # Those that alter it.
    return repr((build, sorted(skipped), parts))


@lru_cache(maxsize=16)
def compile_packs(sources: Sources, variant: Variant = "traced", is_edit: bool = False) -> Program:
    """Check and compile packs, or find them compiled in the cache, which is keyed by their text.

    After an edit the GM is waiting, so each function is compiled only when play first needs it.
    """
    is_cached = not any(file.typed for file in sources.files)  # Those typed in rarely recur.
    key = cache_key(sources, variant)
    if is_cached and (stored := cache.load("packs", key)):
        ruleset, unit = cache.unpickled(stored)
        return Program(sources, ruleset, unit, variant)
    from ccdsl.check.revising import revise
    from ccdsl.compile.compiler import compile_for_fights, compile_unit
    from ccdsl.compile.on_demand import OnDemand

    if variant == "traced" and (revision := revise(sources)):
        ruleset = revision.moved(revision.checker.ruleset)
        on_demand = OnDemand(revision.checker.functions, ruleset, variant, revision.moved)
        return Program(sources, ruleset, on_demand, variant)
    packs = checked(sources)
    if is_edit or (variant == "traced" and not is_cached):
        on_demand = OnDemand(packs.functions, packs.ruleset, variant)
        return Program(sources, packs.ruleset, on_demand, variant)
    if variant == "sampled":
        unit, _ = compile_for_fights(packs.functions, packs.ruleset, None)
    else:
        unit = compile_unit(packs.functions, packs.ruleset, variant, is_pack=True)
    if is_cached and not packs.excused:  # Errors excused in a save must still be raised elsewhere.
        cache.store("packs", key, cache.pickled((packs.ruleset, unit), variant != "traced"))
    return Program(sources, packs.ruleset, unit, variant)


class Session:
    """A game linked to its program. It starts from `records`, which it does not change."""

    def __init__(
        self, program: Program, chance: Chance, records: dict[int, Record] | None = None
    ) -> None:
        self.program = program
        self.game = game = Game(program.ruleset, chance)
        game.trace = Trace() if program.variant == "traced" else None
        game.functions.update(operations.namespace(game))
        self.reached: set[Span] = set()  # Filled by the `covered` variant.
        game.functions["reached"] = self.reached.add
        game.functions["reached modifier"] = self._reach_modifier
        self._general = dict(game.functions) | program.unit.load(game.functions)
        self._blocks: dict[BlockDef, Compiled] = {}
        self.relink(None)
        game.compile_block = self._block
        self.codec = Codec(game, {} if records is None else records)

    def relink(self, unit: Unit | None) -> None:
        """Use a unit's functions in place of the program's, or go back to those."""
        game = self.game
        functions = self._general | (unit.load(game.functions) if unit else {})
        game.memo_inputs = (unit or self.program.unit).memo_inputs
        game.link(functions)
        if game.memos:
            game.memos.clear()
            memoise_defines(game)
        for block, name in game.ruleset.blocks.items():
            self._blocks[block] = functions[name]

    def _reach_modifier(self, span: Span, change: Change) -> None:
        """A modifier that only ever adds 0 or multiplies by 1 has not shown what it does."""
        _, _, operator, value = change
        if type(value) is not int or value != _NEUTRAL.get(operator):
            self.reached.add(span)

    def surroundings(self, names: Names = ()) -> Surroundings:
        from ccdsl.check.typed import Surroundings

        game = self.game
        return Surroundings(game.ruleset, game.present, VARIABLES.of(game.world), names)

    def command(self, node: nodes.Statement | nodes.Option, names: Names = ()) -> Compiled:
        """Compile a command, to be called in a `transaction` with the values of `names`."""
        from ccdsl.check.typed import check_command

        return self._load(check_command(node, self.surroundings(names)))

    def expression(self, node: nodes.Expr, names: Names = (), roll: bool = False) -> Compiled:
        from ccdsl.check.typed import check_expression

        return self._load(check_expression(node, self.surroundings(names), roll))

    def _load(self, command: CheckedCommand) -> Compiled:
        from ccdsl.compile.compiler import compile_unit

        unit = compile_unit(command.functions, self.game.ruleset, self.program.variant)
        functions = unit.load(self.game.functions)
        self._blocks.update({block: functions[name] for block, name in command.blocks.items()})
        return functions["command"]

    def _block(self, block: BlockDef) -> Compiled:
        if block not in self._blocks:
            from ccdsl.check.typed import check_block

            self._blocks[block] = self._load(check_block(block, self.game.ruleset))
        return self._blocks[block]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run a command whole or not at all. What it wrote is left in the game's journal."""
        game = self.game
        mark = game.begin()
        try:
            yield
        except CancelAction:
            pass  # No action was running, so it ends the command and keeps what has happened.
        except BaseException as failure:
            game.rollback(mark)
            game.interrupted()
            if isinstance(failure, Error | RecursionError):
                raise placed(failure) from None
            raise
