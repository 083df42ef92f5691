"""Running and checking the `example` blocks of packs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from ccdsl import syntax
from ccdsl.compile.program import checked
from ccdsl.engine.actions.commands import Unmet
from ccdsl.errors import Diagnostic, Error, Refusal
from ccdsl.model.ruleset import RuleDef
from ccdsl.packs.loading import PackFile, Sources
from ccdsl.packs.locating import Request, bundled_folder, locate
from ccdsl.syntax import nodes
from ccdsl.syntax.splitting import command_text
from ccdsl.table.table import Table
from ccdsl.text_layout import Line


@attrs.frozen
class Example:
    """An example, with the rules that it runs under: its own pack and what that uses."""

    node: nodes.Example
    file: PackFile
    sources: Sources


@attrs.define
class Result:
    """`transcript` has each command and its narration, as far as any `error`."""

    example: Example
    transcript: list[Line] = attrs.Factory(list)
    error: Error | None = None
    fired: set[tuple[str, int]] = attrs.Factory(set)


def _path(file: PackFile) -> Path:
    return (bundled_folder() / file.id).resolve()


def own_files(pack: str) -> tuple[Sources, list[PackFile]]:
    """Load a pack, and tell its own files from those of the packs that it uses."""
    request = Request.from_argument(pack)
    sources, place = Sources().plus(request), locate(request).resolve()
    return sources, [file for file in sources.files if place in (_path(file), _path(file).parent)]


def examples_of(pack: str, together: Sources | None = None) -> list[Example]:
    """Return a pack's own examples. One that cannot stand alone may run `together` with others."""
    sources, own = own_files(pack)
    try:
        found = checked(sources).merged.examples
    except Error:
        if together is None:
            raise
        sources, found = together, checked(together).merged.examples
    return [Example(node, file, sources) for file, node in found if file in own]


def run_example(example: Example, seed: int) -> Result:
    result, commands = Result(example), example.node.commands
    with Table(example.sources, seed=seed, files=False) as table:
        try:
            for command in syntax.split_commands(commands):
                lines = command_text(command).split("\n")
                result.transcript += [Line(f"> {line}", "heading") for line in lines]
                result.transcript += table.run_span(command, _path(example.file).parent).lines
                result.fired.update(map(rule_place, table.runner.fired))
            table.require_no_queued_faces(commands)
        except Error as error:
            result.error = error
    return result


def rule_place(rule: RuleDef) -> tuple[str, int]:
    return rule.header.source.text, rule.header.start


def unfired(pack: str, results: Sequence[Result]) -> list[RuleDef]:
    """Return the pack's rules that fired in none of these examples, in reading order."""
    sources, own = own_files(pack)
    order = {file.source: place for place, file in enumerate(own)}
    fired = {place for result in results for place in result.fired}
    rules = {
        rule_place(rule): rule
        for rule in checked(sources).ruleset.all_rules()
        if rule.header.source in order and rule_place(rule) not in fired
    }
    return sorted(rules.values(), key=lambda rule: (order[rule.header.source], rule.header.start))


def mistakes_in(example: Example) -> Iterator[Diagnostic]:
    """Find the commands that cannot be read or that name something wrongly.

    A command's names depend on what those before it did, so they are run. Failed expectations
    are left to `ccdsl test`. After a refusal, only the syntax of the rest can be checked.
    """
    with Table(example.sources, seed=0, files=False) as table:
        can_run = True
        for command in syntax.split_commands(example.node.commands):
            try:
                node = syntax.parse_command(command, table.play)
                if can_run and not isinstance(node, nodes.Odds):
                    table.run_span(command, _path(example.file).parent)
            except Unmet:
                continue
            except Error as error:
                can_run = False
                if not isinstance(error, Refusal):
                    yield from error.diagnostics
