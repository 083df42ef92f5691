"""Reading a script or a save as a fight's set-up: the part that never varies, and what rolls."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from ccdsl import syntax
from ccdsl.engine.bookkeeping import DRAWS
from ccdsl.engine.values.texts import wording
from ccdsl.errors import Span, mistake
from ccdsl.names import listing, name_key
from ccdsl.packs.locating import Request
from ccdsl.sim.sweep import Value
from ccdsl.syntax import nodes
from ccdsl.syntax.paths import typed_path
from ccdsl.syntax.sources import is_save
from ccdsl.syntax.splitting import whole
from ccdsl.table.commands import command_for
from ccdsl.table.commands.housekeeping import save_to_load
from ccdsl.table.simulating.scenario import Scenario
from ccdsl.table.sizing.house import House
from ccdsl.table.table import Table, read_script

Pack = str | os.PathLike[str]
Command = tuple[Span, nodes.Node]

_NO_PART_OF_A_FIGHT = ("save as", "export", "seed")


@attrs.define
class Setting:
    """A value to use in place of that of the script's first `let NAME`, or else of an option."""

    name: str
    value: Value
    _lets: list[str] = attrs.Factory(list)

    def in_place_of(self, node: nodes.Node) -> Span | None:
        if not isinstance(node, nodes.Let) or self._has_let():
            return None
        self._lets.append(node.name.text)
        return self._line("let") if self._has_let() else None

    def after(self, node: nodes.Node | None, table: Table) -> Iterator[Span]:
        """Set the option again after whatever may have declared or changed it."""
        may_set = node is None or isinstance(node, nodes.Use | nodes.Option | nodes.Housekeeping)
        if may_set and name_key(self.name) in table.game.ruleset.options:
            yield self._line("option")

    def require_used(self, table: Table) -> None:
        options = table.game.ruleset.options
        if not self._has_let() and name_key(self.name) not in options:
            known = [f"`{name}`" for name in (*self._lets, *(o.name for o in options.values()))]
            owner, _, figure = self.name.rpartition(".")
            name = "_".join(figure.split())
            use = f"write `{name}: {name}` in the brackets of the `add`. Then vary `{name}`"
            hint = f"Put `let {name} = {wording(self.value)}` in the script, and "
            hint += f"{use if owner else 'use that name below it'}."
            hint += f" Or vary {listing(known, 'or')}." if known else ""
            raise mistake(f"There is no `let` or option called `{self.name}` to vary.", hint)

    def _has_let(self) -> bool:
        return name_key(self.name) in map(name_key, self._lets)

    def _line(self, word: str) -> Span:
        return whole(syntax.text_source("--vary", f"{word} {self.name} = {wording(self.value)}"))


def read_scenario(
    script: Path, packs: Sequence[Pack], seed: int, house: House, setting: Setting | None = None
) -> Scenario:
    """Run a script or open a save, with `packs` in use from the start. No file is written.

    Whenever the script sets an option that the `house` sets, the house's line is run after it.
    """
    if not os.path.exists(script) and os.path.isfile(named := save_to_load(script)):
        script = named
    is_saved, base = is_save(script), script.absolute().parent
    text = whole(syntax.text_source(script.name, "")) if is_saved else read_script(script)

    def opened() -> Table:
        return _copy_of(script, packs) if is_saved else Table(*packs, seed=seed, files=False)

    table = opened()
    fixed: list[Command] = []
    rolling: list[nodes.Statement | nodes.Option] = []
    waiting = deque(syntax.split_commands(text))
    if is_saved:
        kept = house.settings(table.game, table.sources).items()
        waiting.extend(line.span for line, value in kept if value is not None)
    if setting:
        waiting.extendleft(setting.after(None, table))
    while waiting:
        node = syntax.parse_command(span := waiting.popleft(), table.play)
        if setting and (instead := setting.in_place_of(node)):
            node = syntax.parse_command(span := instead, table.play)
        entry = command_for(node)
        word = node.word if isinstance(node, nodes.Housekeeping) else None
        if word in _NO_PART_OF_A_FIGHT or (entry and entry.looks and entry.handler):
            continue
        if setting and isinstance(node, nodes.Expect | nodes.ExpectRefused):
            continue  # It was written for the script's own value.
        if word and rolling:
            hint = "Leave it out, or move it before the first command that rolls."
            raise mistake(f"A simulation cannot `{word}` once its set-up has rolled.", hint, span)
        draws = DRAWS.of(table.game.world)
        sources, settings = table.sources, house.settings(table.game, table.sources)
        table = _carry_out(table, (span, node), base, packs)
        if table.sources != sources:
            house.require_in_force(table.sources, span)
        if span.source is text.source:
            now = house.settings(table.game, table.sources).items()
            waiting.extendleft(line.span for line, value in now if value != settings.get(line))
            if setting:
                waiting.extendleft(setting.after(node, table))
        if (
            not word
            and isinstance(node, nodes.Statement | nodes.Option)
            and (rolling or draws != DRAWS.of(table.game.world))
        ):
            rolling.append(node)
        else:
            fixed.append((span, node))
    if not is_saved:
        table.require_no_queued_faces(text)
    if setting:
        setting.require_used(table)
    if rolling:
        table = opened()
        for command in fixed:
            table = _carry_out(table, command, base, packs)
    return Scenario(table.sources, table.records, tuple(rolling))


def _carry_out(table: Table, command: Command, base: Path, packs: Sequence[Pack]) -> Table:
    span, node = command
    if isinstance(node, nodes.Housekeeping) and node.word == "load" and node.argument:
        # `load` would go on writing to the save.
        return _copy_of(save_to_load(typed_path(base, node.argument.text)), packs)
    table.run_span(span, base)
    return table


def _copy_of(save: Path, packs: Sequence[Pack]) -> Table:
    table = Table.copy_of(save)
    for request in map(Request.from_argument, packs):
        name = Path(request.name).as_posix()
        table.run(f'use "{name}"' if request.is_path else f"use {name}")
    return table
